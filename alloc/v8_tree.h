/* The call tree that V8's allocation and CPU profiles share, nested or flat, old or new. */
#ifndef HF_ALLOC_V8_TREE_H
#define HF_ALLOC_V8_TREE_H

#include "alloc/profile.h"
#include "base/json.h"

typedef struct {
    uint32_t parent;    /* an index, or HF_NONE */
    uint32_t name, url; /* in `strings` */
    int64_t id, line, column;
    int64_t self; /* selfSize or hitCount */
    bool in_children;
} hf_v8_node;

typedef struct {
    int64_t parent_id, child_id;
    uint32_t parent, child; /* HF_NONE where only the id is known */
} hf_v8_link;

typedef struct {
    hf_json *json;
    hf_strings strings;
    HF_ARRAY(hf_v8_node) nodes;
    HF_ARRAY(hf_v8_link) links;
    hf_map indexes; /* of nodes, by id */
    size_t depth;   /* of the objects that wrap the profile */
    bool is_nested;
} hf_v8_tree;

/* Whether a file starts like the inspector's reply, with a profile inside it. */
bool hf_v8_is_wrapped(hf_text head);

hf_v8_tree hf_v8_tree_open(hf_source *in);
void hf_v8_tree_close(hf_v8_tree *tree);

/* Reads "head" and "nodes" itself, and gives the profile's other keys, whose values are yours. */
bool hf_v8_tree_next_key(hf_v8_tree *tree, hf_text *key);

/* After the last key: checks the tree, and gives each node's place in `profile`. Free *out. */
hf_status hf_v8_tree_finish(uint32_t **out, hf_v8_tree *tree, hf_profile *profile, hf_error *err);

#endif
