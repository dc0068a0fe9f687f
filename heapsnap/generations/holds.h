/*
 * The references that keep old generations alive. The paths to the generations form a tree, and its
 * shape tells what to blame: where it fans out, a container has an entry for each; where it forms a
 * ladder, each generation refers to the one before. That reference is cut and the paths are found
 * again, until the generations are free.
 */
#ifndef HF_HEAPSNAP_GENERATIONS_HOLDS_H
#define HF_HEAPSNAP_GENERATIONS_HOLDS_H

#include "heapsnap/generations/family.h"

typedef enum {
    HF_HOLD_CONTAINER, /* `from` has an entry for each generation, such as `to` */
    HF_HOLD_LINK,      /* each generation has a reference like this one to another */
    HF_HOLD_CHAIN,     /* the same between realms, where the chain's head is known */
    HF_HOLD_RUNTIME,   /* the runtime keeps an object like `from` for each, as it does a timer */
} hf_hold_type;

/* One of the references, as an example of all that are like it. */
typedef struct {
    hf_hold_type type;
    uint32_t from, edge, to;
    uint32_t function;        /* the first of the app's or a package's on the way in, or HF_NONE */
    uint32_t kept;            /* how many generations this one keeps, if all the others are cut */
    uint32_t head, head_edge; /* of a chain: what has the newest counterpart of `to`; or HF_NONE */
} hf_hold;

typedef HF_ARRAY(hf_hold) hf_hold_list;

typedef struct {
    hf_hold_list list;    /* in the order found, so the nearest to the roots is first */
    uint32_t freed_count; /* of generations, if all are cut */
    hf_bits *survivors;   /* the nodes that would then be left; NULL without holds */
} hf_holds;

/* The last id of each snapshot, oldest first, by which the age of an object is known. */
typedef struct {
    const uint64_t *last_ids;
    size_t count; /* 0 if ids cannot be compared */
} hf_ages;

hf_holds hf_find_holds(const hf_program *program, const hf_family *family, hf_ages ages);
void hf_holds_clear(hf_holds *holds);

#endif
