/* A graph and its analyses, each computed only when a command asks for it. */
#ifndef HF_HEAPSNAP_HEAP_H
#define HF_HEAPSNAP_HEAP_H

#include "heapsnap/devtools/categories.h"
#include "heapsnap/devtools/classes.h"
#include "heapsnap/owners/tree.h"
#include "heapsnap/reverse.h"

/* Each is named for the members of hf_heap that it fills in. */
enum {
    HF_NEED_SIZES = 1 << 0,
    HF_NEED_DOMINATORS = 1 << 1, /* with retained sizes, and so the sizes too */
    HF_NEED_CLASSES = 1 << 2,
    HF_NEED_CATEGORIES = 1 << 3,
    HF_NEED_DISTANCES = 1 << 4,
    HF_NEED_PROGRAM = 1 << 5,
    HF_NEED_OWNERS = 1 << 6,  /* and `reach`; with dominators, the notes get retained sizes */
    HF_NEED_REVERSE = 1 << 7, /* which changes no answer, but makes `why` faster */
    HF_NEED_NAMES = 1 << 8,   /* the graph's own names; the others imply it */
};

typedef struct hf_heap {
    hf_graph *graph;
    unsigned available;
    hf_files files;
    hf_bits *detached;
    hf_wide_column sizes;
    hf_dominators *dominators;
    hf_classes *classes;
    hf_categories categories;
    uint32_t *distances;
    hf_program *program;
    hf_reverse_index reverse;
    hf_reach reach;
    hf_owners owners;
    hf_owners dominator_view; /* empty until hf_heap_dominator_owners */
    bool show_strings;        /* set before asking for owners, to label strings by content */
    bool hides_values;        /* even from the queries about single objects and strings */
    bool as_devtools;         /* set before asking for classes; see hf_class_options */
    hf_shape_labels *borrowed_labels; /* set before asking for classes, to compare two heaps */
} hf_heap;

/* Takes over the graph. */
hf_heap *hf_heap_new(hf_graph *graph);
void hf_heap_free(hf_heap *heap);

/* Ask for everything at once: the analyses then share the cores. */
void hf_heap_need(hf_heap *heap, unsigned needs);

/*
 * Computes the classes, categories and dominators in the least memory, by freeing the objects'
 * details on the way. After that, only the totals and the table of classes may be asked for.
 */
void hf_heap_condense(hf_heap *heap);

/* Frees `reach`, after which nothing that gives a path or finds a target may be asked. */
void hf_heap_drop_paths(hf_heap *heap);

/* Frees the classes, until they are needed again. */
void hf_heap_drop_classes(hf_heap *heap);

/* Hands over the owner tree's profile, after which the heap has no owners. */
hf_profile *hf_heap_take_owners(hf_heap *heap);

/* Whether labels have the contents of strings. A change discards the trees that have labels. */
void hf_heap_show_strings(hf_heap *heap, bool show_strings);

/* The dominator tree, labelled like the owner tree. The heap keeps it. */
const hf_owners *hf_heap_dominator_owners(hf_heap *heap);

/* Hands over its profile. */
hf_profile *hf_heap_dominator_view(hf_heap *heap);

static inline uint64_t hf_shallow(const hf_heap *heap, uint32_t node)
{
    return hf_wide_get(&heap->sizes, node);
}

static inline hf_text hf_node_class(const hf_heap *heap, uint32_t node)
{
    return hf_class_name(heap->classes, heap->classes->class_of[node]);
}

/* Node marks some of its own natives as detached, which is of no interest. */
static inline bool hf_is_detached_dom(const hf_heap *heap, uint32_t node)
{
    return hf_bits_has(heap->detached, node) &&
           hf_node_word(heap->graph, node) != HF_WORD_NODE_NATIVE &&
           heap->program->roles[node] != HF_ROLE_BROWSER &&
           heap->program->roles[node] != HF_ROLE_STORE;
}

#endif
