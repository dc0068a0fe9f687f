#include "redact/snapshot.h"

#include "heapsnap/names/keys.h"
#include "heapsnap/names/names.h"
#include "heapsnap/pairs.h"
#include "redact/letters.h"
#include "redact/uses.h"

#include <inttypes.h>

typedef struct {
    hf_graph *graph;
    hf_redactor *redactor;
    hf_strings strings;              /* the new ones */
    uint32_t *renamed[HF_USE_COUNT]; /* by old string: the new one plus 1, or 0 */
    uint32_t *node_names;            /* new; the graph keeps its own until the edges are done */
    hf_map pair_keys;                /* the nodes that are keys of WeakMaps, by id */
    hf_key_cache keys;
    hf_indexes edge_names; /* new, of one node */
    hf_sink text;
} renamer;

static uint32_t rename_string(renamer *r, uint32_t string, hf_text_use use)
{
    uint32_t *known = &r->renamed[use][string];
    if (!*known) {
        hf_text text = hf_redact(&r->text, r->redactor, use, hf_graph_string(r->graph, string));
        /* Values are most of the table, and are known to differ. */
        *known = 1 + (use == HF_USE_VALUE && text.length ? hf_strings_append(&r->strings, text)
                                                         : hf_strings_intern(&r->strings, text));
    }
    return *known - 1;
}

static void rename_nodes(renamer *r)
{
    const hf_graph *graph = r->graph;
    uint8_t *uses = hf_find_node_uses(graph);
    r->node_names = HF_NEW(uint32_t, graph->node_count);
    for (uint32_t node = 0; node < graph->node_count; node++)
        r->node_names[node] = rename_string(r, graph->name[node], uses[node]);
    hf_free(uses);
}

static void find_pair_keys(renamer *r)
{
    const hf_graph *graph = r->graph;
    for (uint32_t edge = 0, from = 0; edge < graph->edge_count; edge++) {
        if (hf_edge_type_of(graph, edge) != HF_EDGE_PAIR_KEY)
            continue;
        while (graph->first_edge[from + 1] <= edge)
            from++;
        hf_map_put(&r->pair_keys, hf_node_id(graph, from) & INT64_MAX, from);
    }
}

static void write_half_of_pair(renamer *r, uint32_t node, uint64_t id)
{
    enum { LONGEST_NAME = 100 };
    hf_text name =
        node == HF_NONE ? (hf_text){0} : hf_strings_get(&r->strings, r->node_names[node]);
    hf_sink_printf(&r->text, "(%.*s @%" PRIu64 ")", HF_TEXT_ARGS(hf_text_clip(name, LONGEST_NAME)),
                   id);
}

/* The name quotes both objects' own. One that V8 has cut stays cut, since sizes depend on that. */
static uint32_t rename_pair(renamer *r, uint32_t edge)
{
    hf_text name = hf_edge_text(r->graph, edge);
    hf_text rest = name;
    hf_sink_write(hf_sink_reset(&r->text), hf_text_split(&rest, ' '));
    hf_sink_puts(&r->text, " / part of key ");
    hf_pair_key key;
    hf_pair_name pair;
    if (hf_parse_pair_key(&key, name)) {
        write_half_of_pair(r, hf_map_index(&r->pair_keys, key.id & INT64_MAX), key.id);
        hf_sink_puts(&r->text, " -> value ");
    }
    if (hf_parse_pair_name(&pair, name)) {
        uint32_t value = hf_edge_to(r->graph, edge);
        write_half_of_pair(r, value, hf_node_id(r->graph, value));
        hf_sink_printf(&r->text, " pair in WeakMap (table @%" PRIu64 ")", pair.table_id);
    } else {
        hf_sink_putc(&r->text, '(');
    }
    return hf_strings_append(&r->strings, hf_sink_contents(&r->text));
}

static uint32_t rename_index(renamer *r, uint32_t index)
{
    r->redactor->replaced[HF_USE_DATA_KEY]++;
    hf_sink_unsigned(hf_sink_reset(&r->text), index);
    return 1U << 30 | hf_token_number(&r->redactor->tokens, hf_sink_contents(&r->text));
}

static bool is_global_object(const hf_graph *graph, uint32_t node)
{
    for (size_t i = 0; i < graph->page_starts.count; i++)
        if (graph->page_starts.items[i] == node)
            return true;
    return false;
}

static uint32_t rename_edge(renamer *r, uint32_t node, uint32_t edge)
{
    const hf_graph *graph = r->graph;
    uint32_t name = graph->edge_name[edge];
    hf_edge_type type = hf_edge_type_of(graph, edge);
    if (hf_is_pair_edge(graph, edge))
        return rename_pair(r, edge);
    if (hf_edge_has_index(graph, edge))
        return type == HF_EDGE_ELEMENT && hf_is_index_a_key(graph, node, edge)
                   ? rename_index(r, name)
                   : name;
    bool is_entry = type == HF_EDGE_PROPERTY &&
                    hf_is_dictionary_entry(&r->keys, graph, node, edge) &&
                    !is_global_object(graph, node);
    return rename_string(r, name, hf_edge_use(graph, edge, is_entry));
}

/* An edge is judged by its siblings' names too, so none changes until all are known. */
static void rename_edges_of(renamer *r, uint32_t node)
{
    hf_graph *graph = r->graph;
    r->edge_names.count = 0;
    HF_FOR_EDGES (edge, graph, node)
        HF_PUSH(&r->edge_names, rename_edge(r, node, edge));
    HF_FOR_EDGES (edge, graph, node)
        graph->edge_name[edge] = r->edge_names.items[edge - graph->first_edge[node]];
}

static void rename_trace_functions(renamer *r)
{
    for (size_t i = 0; i < r->graph->trace_functions.count; i++) {
        hf_trace_function *function = &r->graph->trace_functions.items[i];
        hf_text_use use = hf_use_of_frame_name(hf_graph_string(r->graph, function->name));
        function->name = rename_string(r, function->name, use);
        function->script_name = rename_string(r, function->script_name, HF_USE_ADDRESS);
    }
}

void hf_redact_graph(hf_graph *graph, hf_redactor *redactor)
{
    renamer r = {.graph = graph, .redactor = redactor};
    for (size_t use = 0; use < HF_USE_COUNT; use++)
        r.renamed[use] = HF_NEW_ZEROED(uint32_t, hf_strings_count(&graph->strings));
    (void)hf_find_own_names(graph); /* before any is replaced */
    redactor->graph = graph;
    if (redactor->is_strict)
        hf_find_runtime_names(&redactor->runtime_names, graph);
    hf_strings_append(&r.strings, hf_text_of("<dummy>")); /* as V8's table starts */
    rename_nodes(&r);
    hf_hide_letters(graph);
    find_pair_keys(&r);
    for (uint32_t node = 0; node < graph->node_count; node++)
        rename_edges_of(&r, node);
    rename_trace_functions(&r);
    hf_indexes *variables = &graph->scope_tables.variables;
    for (size_t i = 0; i < variables->count; i++)
        variables->items[i] = rename_string(&r, variables->items[i], HF_USE_VARIABLE);
    redactor->graph = NULL;

    hf_free(graph->name);
    graph->name = r.node_names;
    hf_strings_clear(&graph->strings);
    graph->strings = r.strings;
    for (size_t use = 0; use < HF_USE_COUNT; use++)
        hf_free(r.renamed[use]);
    hf_map_clear(&r.pair_keys);
    hf_key_cache_clear(&r.keys);
    hf_free(r.edge_names.items);
    hf_sink_free(&r.text);
}
