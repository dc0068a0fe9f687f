#include "heapsnap/read/finish.h"

#include "base/units.h"
#include "heapsnap/pairs.h"
#include "heapsnap/read/reader.h"

#include <inttypes.h>

/* In the order of hf_node_type and hf_edge_type. */
static const char *const v8_node_types[HF_NODE_FOREIGN] = {
    "hidden",
    "array",
    "string",
    "object",
    "code",
    "closure",
    "regexp",
    "number",
    "native",
    "synthetic",
    "concatenated string",
    "sliced string",
    "symbol",
    "bigint",
    "object shape",
};
static const char *const v8_edge_types[HF_EDGE_FOREIGN] = {
    "context",  "element", "property", "internal", "hidden",
    "shortcut", "weak",    "internal", "internal",
};

static void list_types(hf_strings *names, const char *const *types, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        hf_text name = hf_text_of(types[i]);
        if (hf_strings_intern(names, name) != i) /* the pair edges' types repeat a name */
            hf_strings_append(names, name);
    }
}

void hf_name_v8_types(hf_graph *graph)
{
    list_types(&graph->node_type_names, v8_node_types, HF_NODE_FOREIGN);
    list_types(&graph->edge_type_names, v8_edge_types, HF_EDGE_FOREIGN);
}

hf_status hf_graph_add_up(hf_graph *graph, uint64_t nodes_offset, uint64_t edges_offset,
                          hf_error *err)
{
    const uint64_t too_many_bytes = (uint64_t)1 << 60;
    if (graph->root >= graph->node_count)
        return hf_fail(err, HF_MALFORMED, nodes_offset, "the snapshot has no root node");

    uint64_t edges = graph->first_edge[0] = 0;
    uint64_t bytes = graph->extra_native_bytes;
    for (uint32_t node = 0; node < graph->node_count && bytes < too_many_bytes; node++) {
        edges += graph->first_edge[node + 1];
        graph->first_edge[node + 1] = (uint32_t)edges;
        bytes += hf_wide_get(&graph->size, node);
    }
    graph->total_bytes = bytes;
    if (bytes >= too_many_bytes)
        return hf_fail(err, HF_LIMIT, nodes_offset, "the sizes add up to more than 2^60 bytes");
    if (edges == graph->edge_count)
        return HF_OK;
    return hf_fail(err, HF_MALFORMED, edges_offset,
                   "the nodes' edge counts add up to %" PRIu64 ", but there are %" PRIu32 " edges",
                   edges, graph->edge_count);
}

static void find_page_starts(hf_graph *graph)
{
    HF_FOR_EDGES (edge, graph, graph->root) {
        uint32_t node = hf_edge_to(graph, edge);
        hf_edge_type type = hf_edge_type_of(graph, edge);
        if (type == HF_EDGE_SHORTCUT ||
            (type == HF_EDGE_ELEMENT && graph->type[node] == HF_NODE_SYNTHETIC &&
             hf_node_word(graph, node) == HF_WORD_DOM_TREES))
            HF_PUSH(&graph->page_starts, node);
    }
}

/* Older files do not say which node a script is, but each of its functions leads there. */
static void find_script_nodes(hf_graph *graph)
{
    size_t unknown = 0;
    for (size_t i = 0; i < graph->scripts.count; i++)
        unknown += graph->scripts.items[i].node == HF_NONE;
    for (uint32_t node = 0; unknown && node < graph->node_count; node++) {
        if (graph->type[node] != HF_NODE_CLOSURE || graph->location[node] == HF_NONE)
            continue;
        hf_script *script =
            &graph->scripts.items[graph->locations.items[graph->location[node]].script];
        if (script->node != HF_NONE)
            continue;
        script->node = hf_script_of_shared(graph, hf_field(graph, node, HF_WORD_SHARED));
        unknown -= script->node != HF_NONE;
    }
}

static void name_scripts(hf_graph *graph)
{
    if (!graph->location)
        graph->location = hf_new_indexes(graph->node_count);
    find_script_nodes(graph);
    for (size_t i = 0; i < graph->scripts.count; i++) {
        hf_script *script = &graph->scripts.items[i];
        uint32_t name = hf_field(graph, script->node, HF_WORD_NAME);
        if (name != HF_NONE && graph->type[name] == HF_NODE_STRING)
            script->name = graph->name[name];
        else if (name != HF_NONE && hf_node_is_string(graph, name))
            script->name = graph->name[script->node]; /* V8 has joined a rope's pieces here */
    }
}

/* A heap is often twice its live size before V8 collects it, so only a larger gap is worth a word.
 */
static void warn_of_unreached(hf_warnings *warnings, const hf_graph *graph)
{
    enum { NOTABLE_BYTES = 32 << 20 };
    if (graph->unreached_bytes > HF_MAX(graph->total_bytes, NOTABLE_BYTES))
        hf_warn(
            warnings,
            "another %s of the heap is unattributed, since no root that a direct read knows leads to it\nUsually that is garbage which V8 has not collected yet. If it stays from read to read, take a snapshot with `--capture v8`.",
            hf_bytes_text((int64_t)graph->unreached_bytes).text);
}

void hf_graph_finish(hf_graph *graph, hf_warnings *warnings)
{
    graph->word = hf_find_words(&graph->strings);
    graph->own_names = HF_NEW_ZEROED(hf_own_names, 1);
    hf_mark_pair_edges(graph);
    find_page_starts(graph);
    name_scripts(graph);
    hf_decode_file_urls(graph);
    warn_of_unreached(warnings, graph);
}
