/* Recognizes what Promise.all keeps until the last of its promises is settled. */
#ifndef HF_HEAPSNAP_LEAKS_GATHERING_H
#define HF_HEAPSNAP_LEAKS_GATHERING_H

#include "heapsnap/leaks/inspection.h"

/*
 * If the finding's pile is among such results, sets `is_gathered`, and `app_code` to the call. If
 * the pile only leads to them, it also sets `entries` to their frame.
 */
void hf_find_gathering(hf_finding *finding, hf_explainer *explainer);

#endif
