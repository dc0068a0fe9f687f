/*
 * A family is the generations of one thing that a program sets up again and again: the realm of
 * each test file, or the server that each restart makes.
 */
#ifndef HF_HEAPSNAP_GENERATIONS_FAMILY_H
#define HF_HEAPSNAP_GENERATIONS_FAMILY_H

#include "heapsnap/compare/history.h"
#include "heapsnap/heap.h"

/* Zeroed, it has no generations. */
typedef struct {
    uint32_t count;
    bool has_realms;
    /*
     * Per node: the generation that it is known to be part of, or HF_NONE. A realm is known by all
     * of its objects, and any other generation by a single one.
     */
    uint32_t *generation_of;
    hf_indexes marks; /* per generation: its realm, or that single object */
} hf_family;

void hf_family_clear(hf_family *family);

/* The same for a class's instances, or a function's closures, in whichever generation. */
uint64_t hf_kind_of_node(const hf_program *program, uint32_t node);

/* The vm contexts of a Node process, without the realm that Node itself runs in. */
hf_family hf_find_realms(const hf_program *program);

typedef struct {
    hf_family family;
    int64_t *counts;   /* per snapshot */
    hf_indexes frames; /* of the history: for each of the largest classes that a generation has */
} hf_copies;

/*
 * Where many different classes and functions all gain the same number of instances, a whole part of
 * the program is being made again. `newest` has its owners. The caller frees each member.
 */
hf_copies hf_find_copies(const hf_history *history, const hf_heap *newest);

#endif
