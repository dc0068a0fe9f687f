/* After the snapshots, watches the one process whose memory outside the heap needs explaining. */
#ifndef HF_LIVE_OUTSIDE_EXAMINE_H
#define HF_LIVE_OUTSIDE_EXAMINE_H

#include "live/pacing/observe.h"

/*
 * Fills that process's `outside_log`, and sets *grows if some kind of memory keeps growing. It does
 * nothing if no process gives cause. `may_hook` lets it load our addon into the program. It fails
 * if that memory may be growing and could not be examined; the log then has what was seen.
 */
hf_status hf_examine_outside(bool *grows, hf_observation *observation, bool may_hook,
                             hf_error *err);

/*
 * Call it before the first snapshot. Where malloc cannot be seen into, the room that V8's snapshots
 * leave there would hide a leak for minutes, so this examines it now. Says whether it grows.
 */
bool hf_examine_outside_first(hf_observation *observation, bool may_hook);

#endif
