#include "heapsnap/select/target.h"

#include "base/similar.h"
#include "base/sort.h"
#include "heapsnap/owners/slots.h"
#include "heapsnap/queries/objects.h"
#include "heapsnap/select/frame_search.h"

static void find_by_class(hf_indexes *out, const hf_heap *heap, hf_text target)
{
    const hf_classes *classes = heap->classes;
    uint32_t name = hf_strings_find(&classes->names, target);
    for (uint32_t node = 0; name != HF_NONE && node < heap->graph->node_count; node++)
        if (classes->classes.items[classes->class_of[node]].name == name)
            HF_PUSH(out, node);
}

/* The nodes through which JavaScript, or the browser, holds each detached tree. */
static void find_detached_trees(hf_indexes *out, const hf_heap *heap)
{
    const hf_reach *reach = &heap->reach;
    hf_bits *inside = hf_bits_new(reach->count);
    for (uint32_t i = 0; i < reach->count; i++) {
        hf_step step = reach->steps[i];
        bool is_detached = hf_is_detached_dom(heap, step.node);
        bool in_tree = step.parent != HF_NONE && hf_bits_has(inside, step.parent);
        if (is_detached && !in_tree)
            HF_PUSH(out, step.node);
        if (is_detached || (in_tree && heap->graph->type[step.node] == HF_NODE_NATIVE))
            hf_bits_add(inside, i);
    }
    hf_free(inside);
}

static bool is_name_edge(const hf_graph *graph, uint32_t edge)
{
    hf_edge_type type = hf_edge_type_of(graph, edge);
    return type == HF_EDGE_VARIABLE || type == HF_EDGE_PROPERTY;
}

/* A variable's value may be in a cell; a constant such as null is nobody's. */
static void add_value(hf_bits *found, const hf_heap *heap, uint32_t node)
{
    const uint8_t *roles = heap->program->roles;
    if (roles[node] != HF_ROLE_STORE) {
        hf_bits_add(found, node);
        return;
    }
    HF_FOR_EDGES (edge, heap->graph, node) {
        uint32_t value = hf_edge_target(heap->graph, edge);
        bool is_cell = hf_text_ends(hf_node_text(heap->graph, node), "Cell");
        if (is_cell && (roles[value] == HF_ROLE_VALUE || roles[value] == HF_ROLE_DOM))
            hf_bits_add(found, value);
    }
}

static void find_by_name(hf_indexes *out, const hf_heap *heap, hf_text name)
{
    const hf_graph *graph = heap->graph;
    hf_bits *spelt = hf_bits_new(hf_strings_count(&graph->strings));
    hf_bits *found = hf_bits_new(graph->node_count);
    for (uint32_t i = 0; i < hf_strings_count(&graph->strings); i++)
        if (hf_text_equal(hf_graph_string(graph, i), name))
            hf_bits_add(spelt, i);
    for (uint32_t edge = 0; edge < graph->edge_count; edge++)
        if (is_name_edge(graph, edge) && hf_bits_has(spelt, graph->edge_name[edge]))
            add_value(found, heap, hf_edge_target(graph, edge));
    for (size_t i = 0; i < heap->program->anchors.count; i++) {
        hf_anchor anchor = heap->program->anchors.items[i];
        if (anchor.kind == HF_ANCHOR_EXPORT && hf_bits_has(spelt, anchor.name))
            add_value(found, heap, anchor.node);
    }
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (hf_bits_has(found, node) ||
            (graph->type[node] == HF_NODE_CLOSURE && hf_bits_has(spelt, graph->name[node])))
            HF_PUSH(out, node);
    hf_free(found);
    hf_free(spelt);
}

/* `<li class="toast">` matches that element whatever other attributes it has. */
static void find_by_tag(hf_indexes *out, const hf_heap *heap, hf_text tag)
{
    hf_text attribute = hf_text_take(tag, tag.length - hf_text_ends(tag, ">"));
    hf_text name = hf_text_split(&attribute, ' ');
    for (uint32_t node = 0; attribute.length && node < heap->graph->node_count; node++) {
        hf_text rest = heap->program->roles[node] == HF_ROLE_DOM ? hf_node_text(heap->graph, node)
                                                                 : (hf_text){0};
        if (hf_text_equal(hf_text_split(&rest, ' '), name) &&
            hf_text_find(rest, attribute) != HF_NOT_FOUND)
            HF_PUSH(out, node);
    }
}

static void add_members(hf_bits *found, const hf_heap *heap, uint32_t node, hf_text name)
{
    const hf_graph *graph = heap->graph;
    bool is_index = hf_text_is(name, HF_ELEMENT_SLOT);
    HF_FOR_EDGES (edge, graph, node)
        if (is_index ? hf_edge_type_of(graph, edge) == HF_EDGE_ELEMENT
                     : is_name_edge(graph, edge) && hf_text_equal(hf_edge_text(graph, edge), name))
            add_value(found, heap, hf_edge_target(graph, edge));
}

/*
 * Evaluates "a.b[].c" on the graph, which finds objects that the owner tree has under another name.
 */
static void find_by_expression(hf_indexes *out, const hf_heap *heap, hf_text expression)
{
    if (hf_text_contains(expression, " "))
        return;
    find_by_name(out, heap, hf_next_name(&expression));
    for (hf_text name; out->count && (name = hf_next_name(&expression)).length;) {
        hf_bits *found = hf_bits_new(heap->graph->node_count);
        for (size_t i = 0; i < out->count; i++)
            add_members(found, heap, out->items[i], name);
        out->count = 0;
        for (uint32_t node = 0; node < heap->graph->node_count; node++)
            if (hf_bits_has(found, node))
                HF_PUSH(out, node);
        hf_free(found);
    }
}

/* A frame stands for the objects that it names; a file for its variables; a leaf for its bytes. */
static void find_in_frames(hf_indexes *out, const hf_heap *heap, hf_bits *frames)
{
    const hf_profile *tree = heap->owners.profile;
    for (uint32_t frame = 1; frame < tree->node_count; frame++) {
        uint32_t parent = tree->parent[frame];
        if (hf_bits_has(frames, parent) &&
            hf_profile_node_frame(tree, parent).kind == HF_KIND_GROUP)
            hf_bits_add(frames, frame);
    }
    for (uint32_t node = 0; node < heap->graph->node_count; node++) {
        uint32_t frame = heap->owners.frame_of[node];
        if (hf_bits_has(frames, frame) &&
            (hf_bits_has(heap->owners.named, node) ||
             (hf_profile_node_frame(tree, frame).kind == HF_KIND_ENGINE && hf_shallow(heap, node))))
            HF_PUSH(out, node);
    }
    hf_free(frames);
}

typedef struct {
    hf_text typed;
    hf_strings names;
    hf_indexes scores;
} suggestions;

static void consider(suggestions *s, hf_text name)
{
    enum { SHORTEST_PART = 4, LONGEST_NAME = 60, PART_SCORE = 2 };
    unsigned score = hf_edit_distance(s->typed, name);
    if (score == HF_DISSIMILAR && s->typed.length >= SHORTEST_PART && name.length <= LONGEST_NAME &&
        hf_text_find(name, hf_text_drop(s->typed, 1)) != HF_NOT_FOUND)
        score = PART_SCORE + (unsigned)name.length;
    if (score != HF_DISSIMILAR && !hf_text_equal(name, s->typed) &&
        hf_strings_intern(&s->names, name) == s->scores.count)
        HF_PUSH(&s->scores, score);
}

static int by_score(const void *context, uint32_t a, uint32_t b)
{
    const suggestions *s = context;
    return HF_ORDER(s->scores.items[a], s->scores.items[b]);
}

static hf_status fail_unknown(const hf_heap *heap, hf_text target, hf_error *err)
{
    enum { MOST_SUGGESTIONS = 4 };
    const hf_graph *graph = heap->graph;
    suggestions s = {.typed = hf_last_name(target)};
    for (uint32_t i = 0; i < hf_strings_count(&heap->classes->names); i++)
        consider(&s, hf_strings_get(&heap->classes->names, i));
    hf_bits *seen = hf_bits_new(hf_strings_count(&graph->strings));
    for (uint32_t edge = 0; edge < graph->edge_count; edge++)
        if (is_name_edge(graph, edge) && hf_bits_claim(seen, graph->edge_name[edge]))
            consider(&s, hf_edge_text(graph, edge));

    uint32_t *order = hf_sorted_range(s.scores.count, by_score, &s);
    hf_sink advice = {0};
    for (size_t i = 0; i < s.scores.count && i < MOST_SUGGESTIONS; i++)
        hf_sink_printf(&advice, "%s%.*s", i ? ", " : "Did you mean ",
                       HF_TEXT_ARGS(hf_strings_get(&s.names, order[i])));
    hf_sink_puts(
        &advice,
        s.scores.count
            ? "?"
            : "A snapshot has only the variables that hold an object and that some function uses. `heapflame FILE` lists the biggest.");
    hf_error_set(err, HF_USAGE, HF_NO_OFFSET,
                 "no class, variable or property is named '%.*s'\n%.*s",
                 HF_TEXT_ARGS(hf_text_clip(target, 200)), HF_TEXT_ARGS(hf_sink_contents(&advice)));
    hf_sink_free(&advice);
    hf_free(order);
    hf_free(seen);
    hf_free(s.scores.items);
    hf_strings_clear(&s.names);
    return HF_USAGE;
}

static hf_status find_by_id(hf_indexes *out, const hf_heap *heap, uint64_t id, hf_text target,
                            hf_error *err)
{
    uint32_t node = hf_node_with_id(heap->graph, id);
    if (node == HF_NONE)
        return hf_fail(
            err, HF_USAGE, HF_NO_OFFSET,
            "no object has the id %.*s\nIds differ between processes. `heapflame objects` lists this file's.",
            HF_TEXT_ARGS(target));
    HF_PUSH(out, node);
    return HF_OK;
}

hf_status hf_find_target(hf_indexes *out, hf_heap *heap, hf_text target, hf_error *err)
{
    *out = (hf_indexes){0};
    hf_heap_need(heap, HF_TARGET_NEEDS);
    uint64_t id = 0;
    if (hf_text_to_u64(&id, hf_text_drop(target, hf_text_starts(target, "@")), 10))
        return find_by_id(out, heap, id, target, err);

    const hf_profile *tree = heap->owners.profile;
    find_by_class(out, heap, target);
    if (!out->count && hf_text_is(target, "Detached"))
        find_detached_trees(out, heap);
    if (!out->count && hf_text_is(target, "Detached"))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "this snapshot has no detached DOM");
    if (!out->count)
        find_by_name(out, heap, target);
    if (!out->count && hf_text_starts(target, "<"))
        find_by_tag(out, heap, target);
    if (!out->count)
        find_in_frames(out, heap, hf_frames_at_path(tree, target));
    if (!out->count)
        find_in_frames(out, heap, hf_frames_like(tree, target));
    if (!out->count)
        find_by_expression(out, heap, target);
    /* A path through a list has steps that the owner tree folds away. */
    if (!out->count && hf_text_contains(target, " > "))
        find_by_class(out, heap, hf_last_name(target));
    if (!out->count && hf_text_contains(target, " > "))
        find_by_name(out, heap, hf_last_name(target));
    if (!out->count) {
        hf_free(out->items);
        *out = (hf_indexes){0};
    }
    return out->count ? HF_OK : fail_unknown(heap, target, err);
}
