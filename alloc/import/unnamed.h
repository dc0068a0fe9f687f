/* Stacks of ids or addresses, for formats that say what those are only after the stacks. */
#ifndef HF_ALLOC_IMPORT_UNNAMED_H
#define HF_ALLOC_IMPORT_UNNAMED_H

#include "alloc/profile.h"

typedef struct {
    hf_profile *tree; /* has the weights; in place of a frame, a node has its key's number */
    hf_strings keys;
} hf_unnamed;

hf_unnamed hf_unnamed_new(void);
void hf_unnamed_clear(hf_unnamed *stacks);

uint32_t hf_unnamed_child(hf_unnamed *stacks, uint32_t parent, uint64_t key);

/* Keys are numbered from 0, in the order that they were first seen. */
uint32_t hf_unnamed_key_count(const hf_unnamed *stacks);
uint64_t hf_unnamed_key(const hf_unnamed *stacks, uint32_t number);

typedef struct {
    /* Appends the frames, outermost first, of the key with this number. There may be none. */
    void (*name)(void *context, uint32_t number, hf_indexes *frames);
    /* Whether a function and its callees count as its caller. May be NULL. */
    bool (*is_dropped)(void *context, hf_text function);
    void *context;
} hf_namer;

/* Adds the stacks to a profile that has the same metrics. */
void hf_unnamed_copy(hf_profile *profile, const hf_unnamed *stacks, hf_namer namer);

#endif
