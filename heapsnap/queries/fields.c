#include "heapsnap/queries/fields.h"

#include <ctype.h>

static bool is_separator(char c)
{
    return c == '.' || c == '[' || c == ']';
}

/* Removes and returns the next name; empty at the end. */
static hf_text next_step(hf_text *path)
{
    while (path->length && is_separator(path->data[0]))
        *path = hf_text_drop(*path, 1);
    size_t length = 0;
    while (length < path->length && !is_separator(path->data[length]))
        length++;
    hf_text step = hf_text_take(*path, length);
    *path = hf_text_drop(*path, length);
    return step;
}

bool hf_is_field_path(hf_text path)
{
    enum { FIRST_LETTER_PAST_ASCII = 0xC0, FIRST_SYMBOL = 0x2000, LAST_SYMBOL = 0x2FFF };
    for (hf_text rest = path; rest.length;) {
        uint32_t c = hf_utf8_next(&rest);
        bool is_plain = c < FIRST_LETTER_PAST_ASCII
                            ? c && c <= INT8_MAX && (isalnum((int)c) || strchr("_$#-.[]", (int)c))
                            : c != HF_INVALID_CHARACTER && (c < FIRST_SYMBOL || c > LAST_SYMBOL);
        if (!is_plain)
            return false;
    }
    return next_step(&path).length > 0;
}

static uint32_t own_value(const hf_graph *graph, uint32_t node, hf_text name)
{
    uint64_t index = 0;
    bool is_index = hf_text_to_u64(&index, name, 10);
    HF_FOR_EDGES (edge, graph, node) {
        hf_edge_type type = hf_edge_type_of(graph, edge);
        if (type == HF_EDGE_ELEMENT ? is_index && graph->edge_name[edge] == index
                                    : (type == HF_EDGE_PROPERTY || type == HF_EDGE_VARIABLE) &&
                                          hf_text_equal(hf_edge_text(graph, edge), name))
            return hf_edge_to(graph, edge);
    }
    return HF_NONE;
}

uint32_t hf_value_at(const hf_graph *graph, uint32_t node, hf_text path)
{
    for (hf_text name; node != HF_NONE && (name = next_step(&path)).length;) {
        uint32_t scope =
            graph->type[node] == HF_NODE_CLOSURE ? hf_field(graph, node, HF_WORD_CONTEXT) : HF_NONE;
        node = own_value(graph, node, name);
        if (node == HF_NONE && scope != HF_NONE)
            node = own_value(graph, scope, name);
    }
    return node;
}
