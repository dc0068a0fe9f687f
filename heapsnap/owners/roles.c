#include "heapsnap/owners/roles.h"

#include "heapsnap/devtools/detached.h"

/* V8 types its own structures as hidden, or from 14.9 as native; scopes are typed as objects. */
static hf_role role_by_word(hf_word word, hf_role otherwise)
{
    switch (word) {
    case HF_WORD_SCOPE:
    case HF_WORD_NUMBERED_SCOPE:
    case HF_WORD_BUN_SCOPE:
        return HF_ROLE_SCOPE;
    case HF_WORD_REALM:
    case HF_WORD_NAMED_REALM:
        return HF_ROLE_REALM;
    case HF_WORD_OLD_SHAPE:
    case HF_WORD_HERMES_SHAPE:
    case HF_WORD_HERMES_PROPERTY_MAP:
        return HF_ROLE_SHAPE;
    case HF_WORD_REACTION:
    case HF_WORD_BUN_ARRAY:
        return HF_ROLE_VALUE;
    default:
        return otherwise;
    }
}

static hf_role native_role(const hf_graph *graph, uint32_t node)
{
    hf_word word = hf_node_word(graph, node);
    hf_text name = hf_node_text(graph, node);
    if (hf_text_starts(name, "system") || word == HF_WORD_NODE_NATIVE)
        return role_by_word(word, HF_ROLE_STORE);
    (void)hf_text_consume(&name, HF_DETACHED_PREFIX);
    if (hf_text_starts(name, "<") || word == HF_WORD_TEXT_NODE || word == HF_WORD_COMMENT_NODE)
        return HF_ROLE_DOM;
    bool is_cpp = word == HF_WORD_INTERNAL_NODE || hf_text_starts(name, "V8") ||
                  hf_text_contains(hf_text_take(name, 100), "::");
    return is_cpp ? HF_ROLE_BROWSER : HF_ROLE_VALUE;
}

static hf_role role_of(const hf_graph *graph, uint32_t node)
{
    switch (graph->type[node]) {
    case HF_NODE_OBJECT:
        return role_by_word(hf_node_word(graph, node), HF_ROLE_VALUE);
    case HF_NODE_HIDDEN:
    case HF_NODE_STORAGE:
        return role_by_word(hf_node_word(graph, node), HF_ROLE_STORE);
    case HF_NODE_NUMBER:
        return HF_ROLE_STORE;
    case HF_NODE_CODE:
        return hf_node_word(graph, node) == HF_WORD_BUN_SCOPE ? HF_ROLE_SCOPE : HF_ROLE_CODE;
    case HF_NODE_SHAPE:
        return HF_ROLE_SHAPE;
    case HF_NODE_SYNTHETIC:
        return HF_ROLE_ROOT;
    case HF_NODE_NATIVE:
        return native_role(graph, node);
    default:
        return HF_ROLE_VALUE;
    }
}

uint8_t *hf_find_roles(const hf_graph *graph)
{
    uint8_t *roles = HF_NEW(uint8_t, graph->node_count);
    for (uint32_t node = 0; node < graph->node_count; node++)
        roles[node] = (uint8_t)role_of(graph, node);
    roles[graph->root] = HF_ROLE_ROOT;
    return roles;
}
