#include "heapsnap/pairs.h"

/* A table's edges to an entry are a weak one to the key, a weak one to the value, and the pair. */
static uint32_t key_listed_before(const hf_graph *graph, uint32_t from, uint32_t edge)
{
    bool is_listed = edge >= graph->first_edge[from] + 2 &&
                     hf_edge_type_of(graph, edge - 2) == HF_EDGE_WEAK &&
                     hf_edge_type_of(graph, edge - 1) == HF_EDGE_WEAK &&
                     hf_edge_target(graph, edge - 1) == hf_edge_target(graph, edge);
    return is_listed ? hf_edge_target(graph, edge - 2) : HF_NONE;
}

static bool is_from_table(const hf_graph *graph, uint32_t from, uint32_t edge)
{
    hf_pair_name pair;
    if (hf_parse_pair_name(&pair, hf_edge_text(graph, edge)))
        return pair.table_id == hf_node_id(graph, from);
    return graph->type[from] == HF_NODE_STORAGE || key_listed_before(graph, from, edge) != HF_NONE;
}

void hf_mark_pair_edges(hf_graph *graph)
{
    size_t string_count = hf_strings_count(&graph->strings);
    if (!memchr(graph->word, HF_WORD_PAIR, string_count) &&
        !memchr(graph->word, HF_WORD_CUT_PAIR, string_count))
        return;
    uint32_t from = 0;
    for (uint32_t edge = 0; edge < graph->edge_count; edge++) {
        /* Without a branch on the type, which cannot be predicted. */
        uint32_t is_internal = hf_edge_type_of(graph, edge) == HF_EDGE_INTERNAL;
        hf_word word = graph->word[graph->edge_name[edge] * is_internal];
        if ((word != HF_WORD_PAIR && word != HF_WORD_CUT_PAIR) || !is_internal)
            continue;
        while (graph->first_edge[from + 1] <= edge)
            from++;
        uint32_t type = is_from_table(graph, from, edge) ? HF_EDGE_PAIR_TABLE : HF_EDGE_PAIR_KEY;
        graph->edge[edge] = type << HF_TARGET_BITS | hf_edge_target(graph, edge);
    }
}

bool hf_key_of_pair(hf_pair_key *out, const hf_graph *graph, uint32_t from, uint32_t edge)
{
    bool from_table = hf_edge_type_of(graph, edge) == HF_EDGE_PAIR_TABLE;
    if (from_table && hf_parse_pair_key(out, hf_edge_text(graph, edge)))
        return true;
    uint32_t key = from_table ? key_listed_before(graph, from, edge) : from;
    if (key != HF_NONE)
        *out = (hf_pair_key){hf_node_id(graph, key), hf_node_text(graph, key)};
    return key != HF_NONE;
}
