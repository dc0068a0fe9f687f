/* What an object is called in a path: "Session", "onUpdate()", "string". Its contents only on
 * request. */
#ifndef HF_HEAPSNAP_OWNERS_KINDS_H
#define HF_HEAPSNAP_OWNERS_KINDS_H

#include "heapsnap/owners/slots.h"

typedef struct {
    uint32_t name, class_name; /* in `names`: "onUpdate()" and "onUpdate" */
    hf_frame_type type;
    hf_origin origin;
    bool detached;
    uint32_t site; /* of the constructor or the function, or HF_NONE */
    hf_frame_kind colour;
    bool generic; /* as Object and Array are: two in one path need not be one structure */
} hf_kind;

/* The kinds met so far. Zeroed, it is empty. */
typedef struct {
    HF_ARRAY(hf_kind) all;
    hf_strings names;
    hf_map by_source;
    hf_sink text, label;
} hf_kinds;

void hf_kinds_clear(hf_kinds *kinds);

/* The number of the node's kind. */
uint32_t hf_kind_of(hf_kinds *kinds, const hf_program *program, uint32_t node);

static inline hf_text hf_kind_name(const hf_kinds *kinds, uint32_t kind)
{
    return hf_strings_get(&kinds->names, kinds->all.items[kind].name);
}

/* Whether a value in this slot is only a part of its holder, as the pieces of a rope are. */
bool hf_is_part_of_holder(const hf_program *program, uint32_t node, hf_slot slot);

/* A frame for objects of this kind, as yet without a slot or a label. */
hf_frame hf_kind_frame(const hf_kinds *kinds, const hf_graph *graph, uint32_t kind);

/* The group of the paths that start at this synthetic node. */
hf_frame_type hf_root_group(const hf_graph *graph, uint32_t node);

static inline const char *hf_root_name(const hf_graph *graph, uint32_t node)
{
    return hf_fixed_frame(hf_root_group(graph, node)).name.data;
}

#endif
