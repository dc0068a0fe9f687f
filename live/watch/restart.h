/*
 * Finds the process that a supervisor has started in place of one that ended. It is a newer Node
 * with the same command and folder, as far below the nearest ancestor that still runs.
 */
#ifndef HF_LIVE_WATCH_RESTART_H
#define HF_LIVE_WATCH_RESTART_H

#include "record/program/recorder.h"

typedef struct {
    HF_ARRAY(hf_relative) lineage; /* the process, its parent, and so on */
    char *command, *folder;
    uint64_t newest_ticks; /* when the last of its instances started, which are no restarts */
} hf_service;

/* The caller clears it. */
hf_service hf_service_of(int pid);
void hf_service_clear(hf_service *service);

bool hf_service_runs(const hf_service *service);

/* The id of the process that has taken its place, or 0. */
int hf_find_restart(const hf_service *service);

#endif
