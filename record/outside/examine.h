/* After the snapshots, watches the one process whose memory outside the heap needs explaining. */
#ifndef HF_RECORD_OUTSIDE_EXAMINE_H
#define HF_RECORD_OUTSIDE_EXAMINE_H

#include "record/pacing/observe.h"

/*
 * Fills that process's `outside_log`, and sets *grows if some kind of memory keeps growing. It does
 * nothing if no process gives cause. `may_hook` lets it load our addon into the program. After a
 * failure, the log has what was seen until then.
 */
hf_status hf_examine_outside(bool *grows, hf_observation *observation, bool may_hook,
                             hf_error *err);

#endif
