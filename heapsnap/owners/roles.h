/* What each node is to the programmer, whichever engine wrote it. */
#ifndef HF_HEAPSNAP_OWNERS_ROLES_H
#define HF_HEAPSNAP_OWNERS_ROLES_H

#include "heapsnap/graph.h"

typedef enum {
    HF_ROLE_VALUE,   /* something that the program can hold in a variable */
    HF_ROLE_DOM,     /* an element or a text node */
    HF_ROLE_SCOPE,   /* the variables that closures have captured */
    HF_ROLE_STORE,   /* a part of whatever holds it: a backing store, a cell, a boxed number */
    HF_ROLE_BROWSER, /* the browser's C++ objects that have no JavaScript face */
    HF_ROLE_CODE,
    HF_ROLE_SHAPE,
    HF_ROLE_REALM,
    HF_ROLE_ROOT,
} hf_role;

/* Each node's hf_role. The caller frees it. */
uint8_t *hf_find_roles(const hf_graph *graph);

static inline bool hf_role_is_engine(hf_role role)
{
    return role == HF_ROLE_CODE || role == HF_ROLE_SHAPE || role == HF_ROLE_REALM;
}

static inline bool hf_is_generator(const hf_graph *graph, uint32_t node)
{
    hf_word word = graph->type[node] == HF_NODE_OBJECT ? hf_node_word(graph, node) : HF_WORD_NONE;
    return word == HF_WORD_GENERATOR || word == HF_WORD_ASYNC_GENERATOR;
}

#endif
