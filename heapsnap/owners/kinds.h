/* What an object is called in a path: "Session", "onUpdate()", "string". Its contents only on
 * request. */
#ifndef HF_HEAPSNAP_OWNERS_KINDS_H
#define HF_HEAPSNAP_OWNERS_KINDS_H

#include "heapsnap/owners/slots.h"

#define HF_CODE_FRAME "(compiled code)"
#define HF_SHAPES_FRAME "(hidden classes)"
#define HF_REACTION_FRAME "(promise reaction)"
#define HF_HANDLES_FRAME "(native handles)"
#define HF_SUSPENDED_SUFFIX " suspended"

typedef struct {
    uint32_t name; /* in `names` */
    uint32_t site; /* of the constructor or the function, or HF_NONE */
    hf_frame_kind colour;
    bool generic; /* as Object and Array are: two in one path need not be one structure */
} hf_kind;

/* The kinds met so far. Zeroed, it is empty. */
typedef struct {
    HF_ARRAY(hf_kind) all;
    hf_strings names;
    hf_map by_origin;
    hf_sink text;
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

/* Whether the slot holds a function of the same name. */
bool hf_is_own_name(const hf_graph *graph, hf_slot slot, hf_text kind);

/* "slot: Kind", or as little of that as says it all. */
void hf_write_label(hf_sink *out, const hf_graph *graph, hf_slot slot, hf_text kind);

/* What a path that starts at this synthetic node is said to start from. */
const char *hf_root_name(const hf_graph *graph, uint32_t node);

#endif
