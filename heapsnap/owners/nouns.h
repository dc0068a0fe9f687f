/* What an object is called in a path: "Session", "onUpdate()", "string". Its contents only on
 * request. */
#ifndef HF_HEAPSNAP_OWNERS_NOUNS_H
#define HF_HEAPSNAP_OWNERS_NOUNS_H

#include "heapsnap/owners/slots.h"

typedef struct {
    uint32_t name, class_name; /* in `names`: "onUpdate()" and "onUpdate" */
    hf_frame_type type;
    hf_origin origin;
    bool detached;
    uint32_t location; /* of the constructor or the function, or HF_NONE */
    hf_text file;      /* of that location; the graph has the text */
    hf_frame_kind colour;
    bool generic; /* as Object and Array are: two in one path need not be one structure */
} hf_noun;

/* The nouns met so far. Zeroed, it is empty. */
typedef struct {
    HF_ARRAY(hf_noun) all;
    hf_strings names;
    bool skips_names; /* set by a user that labels frames itself; no noun then has a `name` */
    hf_map by_source;
    hf_sink text, label;
} hf_nouns;

void hf_nouns_clear(hf_nouns *nouns);

/* The number of the node's noun. */
uint32_t hf_noun_of(hf_nouns *nouns, const hf_program *program, uint32_t node);

static inline hf_text hf_noun_name(const hf_nouns *nouns, uint32_t noun)
{
    return hf_strings_get(&nouns->names, nouns->all.items[noun].name);
}

/* Whether a value in this slot is only a part of its holder, as the pieces of a rope are. */
bool hf_is_part_of_holder(const hf_program *program, uint32_t node, hf_slot slot);

/* A frame for objects of this noun, as yet without a slot or a label. */
hf_frame hf_noun_frame(const hf_nouns *nouns, const hf_graph *graph, uint32_t noun);

/* The group of the paths that start at this synthetic node. */
hf_frame_type hf_root_group(const hf_graph *graph, uint32_t node);

static inline const char *hf_root_name(const hf_graph *graph, uint32_t node)
{
    return hf_fixed_frame(hf_root_group(graph, node)).name.data;
}

#endif
