#include "heapsnap/owners/modules.h"

#include "heapsnap/owners/files.h"
#include "heapsnap/owners/roles.h"

/* An ES module's fields have no names. One is its function's shared info, or its generator. */
static uint32_t script_of_es_module(const hf_graph *graph, uint32_t module)
{
    HF_FOR_EDGES (edge, graph, module) {
        uint32_t code = hf_edge_to(graph, edge);
        if (hf_is_generator(graph, code))
            code = hf_field(graph, hf_field(graph, code, HF_WORD_FUNCTION), HF_WORD_SHARED);
        if (code != HF_NONE && graph->type[code] == HF_NODE_CODE &&
            hf_script_of_shared(graph, code) != HF_NONE)
            return hf_script_of_shared(graph, code);
    }
    return HF_NONE;
}

/* The app may have a class of that name too. */
static bool is_commonjs_module(const hf_graph *graph, uint32_t node)
{
    return graph->type[node] == HF_NODE_OBJECT && hf_node_word(graph, node) == HF_WORD_MODULE &&
           (graph->location[node] == HF_NONE ||
            hf_kind_of_script(hf_location_path(graph, graph->location[node])) ==
                HF_KIND_RUNTIME_CODE);
}

hf_text hf_module_url(const hf_graph *graph, uint32_t node)
{
    uint32_t named = HF_NONE;
    if (is_commonjs_module(graph, node)) {
        named = hf_follow(graph, node, HF_EDGE_PROPERTY, HF_WORD_FILENAME);
        if (named != HF_NONE && graph->type[named] != HF_NODE_STRING)
            named = HF_NONE;
    } else if ((graph->type[node] == HF_NODE_HIDDEN || graph->type[node] == HF_NODE_NATIVE) &&
               hf_node_word(graph, node) == HF_WORD_ES_MODULE) {
        named = script_of_es_module(graph, node);
        if (hf_field(graph, named, HF_WORD_NAME) == HF_NONE)
            named = HF_NONE;
    }
    return hf_graph_string(graph, named == HF_NONE ? HF_NONE : graph->name[named]);
}

/*
 * A module's first array is a hash table of names, each before its cell, re-exports among them.
 * The next lists only the cells of its own exports.
 */
void hf_find_exports(hf_exports *out, const hf_graph *graph, uint32_t module)
{
    uint32_t arrays[2];
    size_t found = 0;
    out->count = 0;
    HF_FOR_EDGES (edge, graph, module)
        if (found < HF_COUNT(arrays) && graph->type[hf_edge_to(graph, edge)] == HF_NODE_STORAGE)
            arrays[found++] = hf_edge_to(graph, edge);
    if (found < HF_COUNT(arrays))
        return;

    hf_map own = {0};
    HF_FOR_EDGES (edge, graph, arrays[1])
        hf_map_put(&own, hf_edge_to(graph, edge), 1);
    uint32_t name = HF_NONE;
    HF_FOR_EDGES (edge, graph, arrays[0]) {
        uint32_t referent = hf_edge_to(graph, edge);
        if (name != HF_NONE && hf_map_has(&own, referent))
            HF_PUSH(out, (hf_export){referent, name});
        name = graph->type[referent] == HF_NODE_STRING ? graph->name[referent] : HF_NONE;
    }
    hf_map_clear(&own);
}
