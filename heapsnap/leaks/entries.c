/* What a leak's entries are, and what they hold. */
#include "heapsnap/hash_table.h"
#include "heapsnap/leaks/inspection.h"
#include "heapsnap/values.h"

enum { MOST_PARTS = 3, MOST_SAMPLES = 3 };

static char *class_of(hf_frame frame)
{
    hf_sink text = {0};
    hf_frame_write_class(&text, frame);
    return hf_sink_take(&text);
}

/*
 * Goes down past promises, reactions and scopes, to something that tells the user what an entry is.
 */
static uint32_t past_plumbing(const hf_size_tree *sizes, uint32_t node)
{
    const hf_children *children = &sizes->children;
    for (const uint32_t *first = children->first; first[node] < first[node + 1];) {
        uint32_t part = children->nodes[first[node]];
        int64_t gain = hf_bytes_gained(sizes, part);
        bool has_parts = first[part] < first[part + 1] &&
                         hf_bytes_gained(sizes, children->nodes[first[part]]) > gain / 3;
        hf_frame frame = hf_size_tree_frame(sizes, part);
        if (hf_frame_is_named(frame) || frame.kind == HF_KIND_DOM || frame.kind == HF_KIND_ENGINE ||
            !has_parts || gain < hf_bytes_gained(sizes, node) / 2)
            break;
        node = part;
    }
    return node;
}

static void add_part(hf_finding *f, hf_frame frame)
{
    hf_sink slot = {0};
    if (hf_frame_is_named(frame))
        hf_sink_write(&slot, frame.slot_name);
    else if (frame.slot == HF_SLOT_SYMBOL && frame.slot_name.length)
        hf_frame_write_slot(&slot, frame);
    HF_PUSH(&f->parts, (hf_entry_part){slot.length ? hf_sink_take(&slot) : NULL, class_of(frame),
                                       frame.type == HF_FRAME_REALM});
    hf_sink_free(&slot);
}

static void add_parts(const hf_inspection *q, uint32_t entry)
{
    const hf_size_tree *sizes = q->explainer->sizes;
    int64_t least = hf_bytes_gained(sizes, entry) / 10;
    const uint32_t *first = sizes->children.first + past_plumbing(sizes, entry);
    for (uint32_t at = first[0]; at < first[1] && q->out->parts.count < MOST_PARTS; at++) {
        uint32_t part = sizes->children.nodes[at];
        hf_frame frame = hf_frame_at(q, part);
        if (hf_bytes_gained(sizes, part) >= least &&
            (frame.kind != HF_KIND_ENGINE || frame.type == HF_FRAME_REALM))
            add_part(q->out, frame);
    }
}

static void add_sample(const hf_inspection *q, uint32_t node)
{
    hf_sink text = {0};
    if (node != HF_NONE && hf_node_is_string(q->graph, node) &&
        q->graph->type[node] != HF_NODE_SLICE)
        hf_write_preview(&text, q->graph, node);
    if (text.length)
        HF_PUSH(&q->out->samples, hf_sink_take(&text));
    hf_sink_free(&text);
}

/* A hash table keeps the order of insertion, which ids only roughly do. */
static void add_table_samples(const hf_inspection *q, uint32_t table, bool is_map)
{
    hf_entries all = hf_read_table(q->explainer->heap->program, table, is_map);
    bool of_keys = q->key != HF_NONE && hf_node_is_string(q->graph, q->key);
    for (size_t i = all.count; i-- > all.count - HF_MIN(all.count, MOST_SAMPLES);)
        add_sample(q, of_keys ? all.items[i].key : all.items[i].value);
    q->out->samples_are_keys = of_keys;
    hf_free(all.items);
}

/* The edges to an array's elements, and to an object's properties, are in the order of those. */
static void add_edge_samples(const hf_inspection *q, uint32_t container, bool of_keys)
{
    enum { LONGEST_KEY = 60 };
    const hf_graph *graph = q->graph;
    for (size_t i = 0; of_keys && i < q->newest.count && i < MOST_SAMPLES; i++) {
        hf_text key = hf_edge_text(graph, q->steps[q->newest.items[i]].edge);
        HF_PUSH(&q->out->samples,
                hf_format("\"%.*s%s\"", HF_TEXT_ARGS(hf_text_clip(key, LONGEST_KEY)),
                          key.length > LONGEST_KEY ? "…" : ""));
    }
    for (uint32_t edge = graph->first_edge[container + 1];
         !of_keys && edge-- > graph->first_edge[container] && q->out->samples.count < MOST_SAMPLES;)
        if (hf_edge_type_of(graph, edge) == HF_EDGE_ELEMENT)
            add_sample(q, hf_edge_to(graph, edge));
    q->out->samples_are_keys = of_keys;
}

static void add_samples(const hf_inspection *q)
{
    uint32_t container = q->steps[q->container].node;
    uint32_t table = hf_field(q->graph, container, HF_WORD_TABLE);
    hf_slot_type slot = hf_slot_at(q, q->example).type;
    if (table != HF_NONE && slot == HF_SLOT_ELEMENT)
        add_table_samples(q, table, q->key != HF_NONE || q->value != HF_NONE);
    else if (slot == HF_SLOT_KEY || slot == HF_SLOT_ELEMENT)
        add_edge_samples(q, container, slot == HF_SLOT_KEY);
}

/* The frame that has what a function holds. A scope that it shares stands beside it in the tree. */
static uint32_t frame_of_captives(const hf_inspection *q, uint32_t function)
{
    const hf_size_tree *sizes = q->explainer->sizes;
    uint32_t own = hf_frame_of_node(q->explainer, function);
    uint32_t scope = hf_field(q->graph, function, HF_WORD_CONTEXT);
    uint32_t shared = scope == HF_NONE ? own : hf_frame_of_node(q->explainer, scope);
    bool is_in_scope = hf_frame_at(q, shared).type == HF_FRAME_SCOPE &&
                       hf_objects_gained(sizes, shared) > 0 &&
                       hf_bytes_gained(sizes, shared) > hf_bytes_gained(sizes, own);
    return is_in_scope ? shared : own;
}

/* The runtime's timer or listener is of no interest beside what its function holds. */
static bool is_wrapper_of_callback(const hf_inspection *q, hf_frame entry)
{
    const hf_size_tree *sizes = q->explainer->sizes;
    if (q->callback == HF_NONE ||
        (entry.origin != HF_ORIGIN_NODE && entry.origin != HF_ORIGIN_BROWSER))
        return false;
    uint32_t captives = frame_of_captives(q, q->callback);
    return hf_objects_gained(sizes, captives) > 0 &&
           hf_bytes_gained(sizes, captives) > hf_bytes_gained(sizes, q->leak->entries) / 4;
}

void hf_describe_entries(hf_inspection *inspection)
{
    const hf_inspection *q = inspection;
    hf_finding *f = q->out;
    uint32_t step = q->example != HF_NONE ? q->example : q->container;
    if (step != HF_NONE)
        f->example_id = hf_node_id(q->graph, q->steps[step].node);
    if (q->example == HF_NONE)
        return;
    uint32_t entry = q->steps[q->example].node;
    if (q->key != HF_NONE && q->value != HF_NONE) {
        f->key_class = class_of(hf_describe_node(q, q->key));
        entry = q->value;
    }
    hf_frame frame = hf_describe_node(q, entry);
    f->entry_class = class_of(frame);
    f->entry_is_function = frame.type == HF_FRAME_FUNCTION;
    uint32_t bound = hf_field(q->graph, entry, HF_WORD_BOUND_FUNCTION);
    uint32_t called = bound == HF_NONE ? entry : bound;
    f->own_code.is_entry = entry == q->own_code || called == q->own_code;
    f->callback.is_entry = entry == q->callback || called == q->callback;
    f->entry_is_plain = frame.origin == HF_ORIGIN_LANGUAGE || frame.type == HF_FRAME_REACTION ||
                        (f->entry_is_function && q->graph->location[called] == HF_NONE);
    /* A small value may come with a large key. */
    uint32_t larger = hf_frame_of_node(q->explainer, entry);
    if (hf_bytes_gained(q->explainer->sizes, larger) <
            hf_bytes_gained(q->explainer->sizes, q->leak->entries) / 4 &&
        hf_frame_at(q, q->leak->entries).kind != HF_KIND_STRING)
        larger = q->leak->entries;
    else if (!hf_node_is_string(q->graph, entry))
        f->example_id = hf_node_id(q->graph, entry);
    if (is_wrapper_of_callback(q, frame)) {
        f->entry_is_plain = true;
        larger = frame_of_captives(q, q->callback);
    } else if (f->entry_is_function && larger == hf_frame_of_node(q->explainer, entry)) {
        larger = frame_of_captives(q, entry);
    }
    if (hf_objects_gained(q->explainer->sizes, larger) > 0)
        add_parts(q, larger);
    if (q->explainer->shows_strings && !q->is_chain && q->container != HF_NONE)
        add_samples(q);
}
