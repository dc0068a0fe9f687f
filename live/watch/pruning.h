/* A service may start processes and workers without end, and a family keeps each for ever. */
#ifndef HF_LIVE_WATCH_PRUNING_H
#define HF_LIVE_WATCH_PRUNING_H

#include "record/process/process.h"

/* Frees those that have ended and were last heard before then. The first process stays. */
void hf_prune_family(hf_process_family *family, double before_seconds);

#endif
