/* Leaks under the noise floor, which show when it is known how often the work ran. */
#ifndef HF_HEAPSNAP_LEAKS_PER_CALL_H
#define HF_HEAPSNAP_LEAKS_PER_CALL_H

#include "heapsnap/leaks/leaks.h"

/*
 * What hf_find_leaks finds; or else the holders that keep pace with the `calls` of each interval,
 * however small their entries are. `calls` is 0 where it is unknown.
 */
hf_growth hf_find_leaks_per_call(const hf_history *history, hf_leak_options options, int64_t calls);

#endif
