/* A chain of references as a person reads it: without plumbing, and with repeats folded. */
#ifndef HF_HEAPSNAP_RETAINERS_PATH_H
#define HF_HEAPSNAP_RETAINERS_PATH_H

#include "heapsnap/heap.h"
#include "heapsnap/owners/nouns.h"

typedef struct {
    const hf_heap *heap; /* with its classes */
    bool internals;      /* show every node and edge as the file has it */
    bool exact;          /* about one object, so indexes are given */
    hf_nouns nouns;
    hf_slot_cache slots;
} hf_path_writer;

void hf_path_writer_clear(hf_path_writer *writer);

typedef struct {
    hf_sink text;      /* "server.js > bus._events.update[] > onUpdate() > res: ServerResponse" */
    hf_table *steps;   /* edge, class, id, repeat, location */
    hf_indexes placed; /* its nodes that have a place in the app's or a package's source */
    hf_indexes weak_steps; /* its steps to WeakMap values */
    /* It goes from a file or a global by names alone: through no entry, list or running call. */
    bool is_lasting;
} hf_path;

/* The path from its anchor to a step. */
hf_path hf_path_to(hf_path_writer *writer, const hf_reach *reach, uint32_t step);

/* The path to `fork`, and then a gap, for objects like `example` that lie on many paths below. */
hf_path hf_path_below(hf_path_writer *writer, const hf_reach *reach, uint32_t fork,
                      uint32_t example);
void hf_path_clear(hf_path *path);

enum { HF_FEWEST_REPEATS = 3 }; /* that a path folds */

typedef struct {
    uint64_t hash; /* equal for steps that a path about many objects words alike */
    bool is_shown; /* in the middle of a path */
} hf_wording;

/* `before` is the hash of the last step shown before it. */
hf_wording hf_wording_of(hf_path_writer *writer, const hf_reach *reach, uint32_t step,
                         uint64_t before);

/* The first step of this node; HF_NONE if it has none. It scans. */
uint32_t hf_step_of(const hf_reach *reach, uint32_t node);

#endif
