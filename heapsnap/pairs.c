#include "heapsnap/pairs.h"

/* A table's edges to an entry are a weak one to the key, a weak one to the value, and the pair. */
static uint32_t key_listed_before(const hf_graph *graph, uint32_t from, uint32_t edge)
{
    bool is_listed = edge >= graph->first_edge[from] + 2 &&
                     hf_edge_type_of(graph, edge - 2) == HF_EDGE_WEAK &&
                     hf_edge_type_of(graph, edge - 1) == HF_EDGE_WEAK &&
                     hf_edge_to(graph, edge - 1) == hf_edge_to(graph, edge);
    return is_listed ? hf_edge_to(graph, edge - 2) : HF_NONE;
}

static bool is_from_table(const hf_graph *graph, uint32_t from, uint32_t edge)
{
    hf_pair_name pair;
    if (hf_parse_pair_name(&pair, hf_edge_text(graph, edge)))
        return pair.table_id == hf_node_id(graph, from);
    return graph->type[from] == HF_NODE_STORAGE || key_listed_before(graph, from, edge) != HF_NONE;
}

static bool names_pair(hf_word word)
{
    return word == HF_WORD_PAIR || word == HF_WORD_CUT_PAIR;
}

void hf_mark_pair_edges(hf_graph *graph)
{
    /* V8 numbers these names after all the objects' own, so one comparison rules out most edges. */
    uint32_t first_name = 0;
    while (first_name < hf_strings_count(&graph->strings) && !names_pair(graph->word[first_name]))
        first_name++;
    const uint32_t *names = graph->edge_name;
    for (uint32_t edge = 0, end = graph->edge_count, from = 0; edge < end; edge++) {
        if (names[edge] < first_name || hf_edge_type_of(graph, edge) != HF_EDGE_INTERNAL ||
            !names_pair(graph->word[names[edge]]))
            continue;
        while (graph->first_edge[from + 1] <= edge)
            from++;
        uint32_t type = is_from_table(graph, from, edge) ? HF_EDGE_PAIR_TABLE : HF_EDGE_PAIR_KEY;
        graph->edge[edge] = type << HF_NODE_BITS | hf_edge_to(graph, edge);
        if (graph->word[names[edge]] == HF_WORD_CUT_PAIR)
            hf_map_put(&graph->cut_pairs, edge, 1);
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

bool hf_is_weak_table(const hf_graph *graph, uint32_t table)
{
    HF_FOR_EDGES (edge, graph, table)
        if (hf_edge_type_of(graph, edge) == HF_EDGE_WEAK ||
            hf_edge_type_of(graph, edge) == HF_EDGE_PAIR_TABLE)
            return true;
    return false;
}

/* V8 writes a pair for each removed entry too, with one of its own constants as the key. */
static bool is_removed(const hf_graph *graph, uint32_t pair_edge)
{
    hf_pair_key key;
    return hf_parse_pair_key(&key, hf_edge_text(graph, pair_edge)) &&
           hf_text_starts(key.name, "system / ");
}

hf_weak_pairs hf_list_weak_pairs(const hf_graph *graph, uint32_t table)
{
    hf_weak_pairs pairs = {0};
    bool follows_key = false;
    HF_FOR_EDGES (edge, graph, table) {
        hf_edge_type type = hf_edge_type_of(graph, edge);
        uint32_t node = hf_edge_to(graph, edge);
        if (type == HF_EDGE_WEAK) {
            HF_PUSH(&pairs, (hf_weak_pair){node, HF_NONE, HF_NONE});
        } else if (type == HF_EDGE_PAIR_TABLE && !is_removed(graph, edge)) {
            if (key_listed_before(graph, table, edge) != HF_NONE)
                pairs.count--; /* that weak edge was the value's */
            if (!follows_key)
                HF_PUSH(&pairs, (hf_weak_pair){.key = HF_NONE});
            HF_LAST(&pairs).value = node;
            HF_LAST(&pairs).pair_edge = edge;
        }
        follows_key = type == HF_EDGE_WEAK;
    }
    return pairs;
}
