/* Sorts objects by how they are held, so that one path is true of each group. */
#ifndef HF_HEAPSNAP_RETAINERS_GROUPS_H
#define HF_HEAPSNAP_RETAINERS_GROUPS_H

#include "heapsnap/retainers/path.h"

typedef struct {
    hf_indexes nodes;
    hf_retained_sum retained;
    uint32_t example; /* a step; in a chain the farthest, whose path shows all of it */
    uint32_t fork;    /* as in a tree: the step after which their paths differ; else HF_NONE */
} hf_group;

typedef struct {
    HF_ARRAY(hf_group) all; /* no two read alike */
    int64_t unheld_count;   /* objects in no group, since no path leads to them */
    int64_t retained_bytes; /* of all the objects together */
} hf_groups;

/* `owners` is the tree of `reach`. */
hf_groups hf_group_by_path(hf_path_writer *writer, const hf_reach *reach, const hf_owners *owners,
                           const hf_indexes *nodes);
void hf_groups_clear(hf_groups *groups);

#endif
