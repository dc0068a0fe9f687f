/* One leak under examination: its frames, and its objects in the newest heap. */
#ifndef HF_HEAPSNAP_LEAKS_INSPECTION_H
#define HF_HEAPSNAP_LEAKS_INSPECTION_H

#include "heapsnap/leaks/finding.h"
#include "heapsnap/leaks/leaks.h"
#include "heapsnap/owners/nouns.h"
#include "heapsnap/source/sources.h"

/* What the inspections of one series share. */
typedef struct {
    const hf_heap *heap;
    const hf_history *history;
    const hf_size_tree *sizes;
    const uint32_t *frames; /* per frame of the heap's owner tree: the size tree's */
    uint32_t *first_steps;  /* per frame of the size tree: its nearest object's step, or HF_NONE */
    hf_sources *sources;
    hf_slot_cache slots;
    hf_nouns nouns;
    bool shows_strings;
} hf_explainer;

typedef struct {
    hf_explainer *explainer;
    const hf_graph *graph;
    const hf_step *steps;
    const hf_leak *leak;
    hf_finding *out;

    /* Frames. */
    hf_indexes path;     /* from the pile up */
    hf_indexes contents; /* see hf_entry_frames */

    /* Steps. */
    hf_indexes newest;      /* some of the newest entries, the very newest first */
    uint32_t example;       /* a recent entry, or HF_NONE */
    uint32_t container;     /* what gains the entries, or what grows without any; or HF_NONE */
    uint32_t link;          /* in a chain, the named reference from one entry towards the next */
    uint32_t half_links[2]; /* of a list that is reached from both ends, or HF_NONE */
    bool is_chain;
    bool is_headless;      /* the path to it is one of many, and its slots do not name it */
    uint64_t least_new_id; /* of a chain's links that the last interval added */
    bool is_all_new;       /* so that their age does not tell at which end the chain grows */

    /* Nodes, or HF_NONE. */
    uint32_t key, value; /* of the example, in a Map */
    uint32_t callback;   /* the function nearest to the example, outside the runtime */
    uint32_t own_code;   /* the nearest function of the app's, or else object of its classes */
} hf_inspection;

/*
 * The owner tree may take a part of each entry for the entry. This corrects the leak's pile and
 * entries, given the steps of those, and tells what it found them to hang from.
 */
typedef enum { HF_HANGS_AS_FOUND, HF_HANGS_FROM_LIST, HF_HANGS_FROM_CONTAINER } hf_hanging;
hf_hanging hf_find_true_entries(hf_leak *leak, hf_explainer *explainer, hf_indexes entries);

/* `entries` are the steps of the leak's entries, which this takes over. */
hf_inspection hf_inspection_open(hf_explainer *explainer, const hf_leak *leak, hf_indexes entries,
                                 hf_finding *out);
void hf_inspection_close(hf_inspection *inspection);

/* These fill in the finding, in this order. */
void hf_describe_entries(hf_inspection *inspection);
void hf_recognize_causes(hf_inspection *inspection);
void hf_find_places(hf_inspection *inspection);

/* The part of that which needs no leak: where the slot of a step, or one above, is declared. */
void hf_find_declaration(const hf_inspection *q, uint32_t head);

static inline hf_frame hf_frame_at(const hf_inspection *q, uint32_t frame)
{
    return hf_size_tree_frame(q->explainer->sizes, frame);
}

/* The size tree's frame that a node of the graph is in. */
static inline uint32_t hf_frame_of_node(const hf_explainer *explainer, uint32_t node)
{
    return explainer->frames[explainer->heap->owners.frame_of[node]];
}

static inline hf_slot hf_slot_at(const hf_inspection *q, uint32_t step)
{
    return hf_slot_of(&q->explainer->slots, &q->explainer->heap->reach, step);
}

/* What the node itself is, without a slot. Its texts are valid until the next call. */
hf_frame hf_describe_node(const hf_inspection *inspection, uint32_t node);

/* The step of the object or scope that holds this one, past V8's own stores; or HF_NONE. */
uint32_t hf_holder_step(const hf_inspection *inspection, uint32_t step);

bool hf_is_entry(const hf_inspection *q, uint32_t node);

/* The step of the entry that this one is reached through, within so many steps; or HF_NONE. */
enum { HF_LONGEST_LINK = 32 };
uint32_t hf_entry_before(const hf_inspection *q, uint32_t step);

/* Whether the text may be shown as an event's name: a short one, with nothing like data in it. */
bool hf_is_event_name(hf_text text);

/* How many objects the frame has in the newest snapshot; for the entries, their true number. */
int64_t hf_count_now(const hf_inspection *inspection, uint32_t frame);

#endif
