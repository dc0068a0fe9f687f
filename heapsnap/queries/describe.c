#include "heapsnap/queries/describe.h"

#include "base/privacy.h"
#include "heapsnap/values.h"

#include <inttypes.h>

enum { BRIEF_NAME_BYTES = 100 };

void hf_write_object_name(hf_sink *out, const hf_heap *heap, uint32_t node)
{
    if (heap->hides_values)
        hf_write_public_node_name(out, heap->graph, node);
    else
        hf_write_node_name(out, heap->graph, node);
}

/* Says whether the node is a value that has one. */
static bool write_preview(hf_sink *out, const hf_heap *heap, uint32_t node)
{
    size_t start = out->length;
    uint16_t type = heap->graph->type[node];
    if (heap->hides_values && hf_node_is_string(heap->graph, node))
        hf_sink_puts(out, "(hidden string)");
    else if (heap->hides_values && (type == HF_NODE_REGEXP || type == HF_NODE_NUMBER))
        hf_sink_puts(out, type == HF_NODE_REGEXP ? "(hidden RegExp)" : "(hidden number)");
    else
        hf_write_preview(out, heap->graph, node);
    return out->length > start;
}

/* Says whether the scope is a file's. */
static bool write_top_level(hf_sink *out, const hf_heap *heap, uint32_t scope)
{
    for (size_t i = 0; i < heap->program->anchors.count; i++) {
        hf_anchor anchor = heap->program->anchors.items[i];
        if (anchor.node == scope && anchor.file != HF_NONE) {
            hf_sink_puts(out, "the top level of ");
            hf_sink_write(out, hf_describe_file(&heap->files, anchor.file).name);
            return true;
        }
    }
    return false;
}

/* The arguments of a C++ template can run to a thousand characters. */
static void write_class(hf_sink *out, const hf_heap *heap, uint32_t node)
{
    hf_text name = hf_node_class(heap, node);
    hf_text stem = hf_text_take(name, hf_text_find(name, hf_text_of("<")));
    bool is_template = heap->graph->type[node] == HF_NODE_NATIVE && stem.length < name.length &&
                       hf_text_contains(stem, "::") && name.length > BRIEF_NAME_BYTES;
    hf_sink_write(out, is_template ? stem : name);
    hf_sink_puts(out, is_template ? "<…>" : "");
}

void hf_write_brief(hf_sink *out, const hf_heap *heap, uint32_t node)
{
    const hf_graph *graph = heap->graph;
    if (write_preview(out, heap, node))
        return;
    uint32_t closure =
        heap->program->roles[node] == HF_ROLE_SCOPE ? heap->program->scopes.closure[node] : HF_NONE;
    if (closure != HF_NONE) {
        if (write_top_level(out, heap, node))
            return;
        hf_sink_puts(out, "the scope of ");
        node = closure;
    }
    uint32_t bound = graph->type[node] == HF_NODE_CLOSURE
                         ? hf_field(graph, node, HF_WORD_BOUND_FUNCTION)
                         : HF_NONE;
    if (bound != HF_NONE) { /* V8 calls them all native_bind */
        hf_sink_puts(out, "bound ");
        node = bound;
    }
    hf_sink whole_name = {0};
    hf_write_object_name(&whole_name, heap, node);
    hf_text name = hf_text_clip(hf_sink_contents(&whole_name), BRIEF_NAME_BYTES);
    if (graph->type[node] == HF_NODE_CLOSURE) {
        hf_sink_printf(out, "%.*s()%s", HF_TEXT_ARGS(name.length ? name : hf_text_of("anonymous")),
                       graph->location[node] == HF_NONE ? "" : " at ");
        hf_write_graph_location(out, &heap->files, graph, graph->location[node]);
    } else {
        bool has_class = graph->type[node] == HF_NODE_OBJECT || graph->type[node] == HF_NODE_NATIVE;
        if (has_class || !name.length)
            write_class(out, heap, node);
        else
            hf_sink_write(out, name);
    }
    hf_sink_free(&whole_name);
}

/* All the keys of a dictionary are data, however they read. */
static bool is_hidden_key(hf_slot_cache *slots, const hf_heap *heap, uint32_t holder, uint32_t edge)
{
    return heap->hides_values &&
           hf_slot_of_edge(slots, heap->program, holder, edge).type == HF_SLOT_KEY;
}

void hf_write_edge_name(hf_sink *out, hf_slot_cache *slots, const hf_heap *heap, uint32_t holder,
                        uint32_t edge)
{
    const hf_graph *graph = heap->graph;
    hf_edge_type type = hf_edge_type_of(graph, edge);
    if (type == HF_EDGE_PAIR_KEY || type == HF_EDGE_PAIR_TABLE)
        hf_sink_puts(out, type == HF_EDGE_PAIR_KEY ? "(as a WeakMap's key)" : "(WeakMap value)");
    else if (hf_edge_has_index(graph, edge))
        hf_sink_printf(out, "[%" PRIu32 "]", graph->edge_name[edge]);
    else if (is_hidden_key(slots, heap, holder, edge))
        hf_sink_puts(out, HF_HIDDEN_NAME);
    else
        hf_sink_write(out, heap->hides_values ? hf_public_edge_name(graph, edge)
                                              : hf_edge_text(graph, edge));
    hf_sink_puts(out, type == HF_EDGE_WEAK ? " (weak)" : "");
}
