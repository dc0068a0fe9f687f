#include "heapsnap/select/target.h"

#include "heapsnap/select/frames.h"
#include "heapsnap/select/near.h"
#include "heapsnap/select/walk.h"

/*
 * Like DevTools, `summary` does not count what has no size of its own, such as V8's read-only
 * strings. Such objects are taken only if the class has no others.
 */
static void drop_weightless(hf_indexes *nodes, const hf_heap *heap)
{
    size_t kept = 0;
    for (size_t i = 0; i < nodes->count; i++)
        if (hf_shallow(heap, nodes->items[i]))
            nodes->items[kept++] = nodes->items[i];
    nodes->count = kept ? kept : nodes->count;
}

/* `summary` lists plain objects by their properties, but they are all of the class Object. */
static void find_by_class(hf_indexes *out, const hf_heap *heap, hf_text target)
{
    const hf_classes *classes = heap->classes;
    uint32_t name = hf_strings_find(&classes->names, target);
    bool wants_plain = hf_text_is(target, "Object");
    hf_indexes found = {0};
    for (uint32_t node = 0; (name != HF_NONE || wants_plain) && node < heap->graph->node_count;
         node++)
        if (classes->classes.items[classes->class_of[node]].name == name ||
            (wants_plain && hf_is_plain_object(heap->graph, node)))
            HF_PUSH(&found, node);
    drop_weightless(&found, heap);
    for (size_t i = 0; i < found.count; i++)
        HF_PUSH(out, found.items[i]);
    hf_free(found.items);
}

hf_indexes hf_objects_of_class(hf_heap *heap, hf_text name)
{
    hf_indexes found = {0};
    hf_heap_need(heap, HF_NEED_CLASSES | HF_NEED_SIZES);
    find_by_class(&found, heap, name);
    if (found.count)
        return found;
    hf_heap_need(heap, HF_NEED_OWNERS);
    hf_sink noun = {0};
    const hf_profile *tree = heap->owners.profile;
    hf_bits *frames = hf_bits_new(tree->node_count);
    for (uint32_t frame = 1; frame < tree->node_count; frame++) {
        hf_frame_write_class(hf_sink_reset(&noun), hf_profile_node_frame(tree, frame));
        if (hf_text_equal(hf_sink_contents(&noun), name))
            hf_bits_add(frames, frame);
    }
    for (uint32_t node = 0; node < heap->graph->node_count; node++)
        if (hf_bits_has(heap->owners.named, node) &&
            hf_bits_has(frames, heap->owners.frame_of[node]))
            HF_PUSH(&found, node);
    hf_free(frames);
    hf_sink_free(&noun);
    return found;
}

/* "Entry at lru.js:3" is one of the classes that are called Entry. */
static void find_by_placed_class(hf_indexes *out, const hf_heap *heap, hf_text target)
{
    const hf_classes *classes = heap->classes;
    hf_bits *chosen = hf_bits_new(classes->classes.count);
    bool any = false;
    hf_sink place = {0};
    for (uint32_t i = 0; i < classes->classes.count; i++) {
        hf_text rest = target;
        if (!hf_text_consume_text(&rest, hf_class_name(classes, i)) ||
            !hf_text_consume(&rest, " at "))
            continue;
        hf_write_graph_location(hf_sink_reset(&place), &heap->files, heap->graph,
                                classes->classes.items[i].location);
        if (hf_text_equal(rest, hf_sink_contents(&place)))
            any = hf_bits_claim(chosen, i);
    }
    for (uint32_t node = 0; any && node < heap->graph->node_count; node++)
        if (hf_bits_has(chosen, classes->class_of[node]))
            HF_PUSH(out, node);
    drop_weightless(out, heap);
    hf_sink_free(&place);
    hf_free(chosen);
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

/* A variable's value may be in a cell; a constant such as null is nobody's. */
static void add_value(hf_bits *found, const hf_heap *heap, uint32_t node)
{
    const uint8_t *roles = heap->program->roles;
    if (roles[node] != HF_ROLE_STORE) {
        hf_bits_add(found, node);
        return;
    }
    HF_FOR_EDGES (edge, heap->graph, node) {
        uint32_t value = hf_edge_to(heap->graph, edge);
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
        if (hf_is_variable_or_field(graph, edge) && hf_bits_has(spelt, graph->edge_name[edge]))
            add_value(found, heap, hf_edge_to(graph, edge));
    for (size_t i = 0; i < heap->program->anchors.count; i++) {
        hf_anchor anchor = heap->program->anchors.items[i];
        if (anchor.type == HF_ANCHOR_EXPORT && hf_bits_has(spelt, anchor.name))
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
    if (!hf_text_starts(tag, "<"))
        return;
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

/* An expression such as "rooms[].history" starts with a variable, a property or a class. */
static void find_by_walking(hf_indexes *out, const hf_heap *heap, hf_text path)
{
    hf_text rest = path;
    hf_text name = hf_next_name(&rest);
    hf_indexes first = {0};
    if (name.data == path.data && rest.length) {
        find_by_name(&first, heap, name);
        find_by_class(&first, heap, name);
    }
    *out = hf_walk_path(heap, path, &first, name.length);
    hf_free(first.items);
}

/* A frame stands for the objects that it names; a file for its variables; a leaf for its bytes. */
static void find_in_frames(hf_indexes *out, const hf_heap *heap, hf_indexes chosen)
{
    if (!chosen.count)
        return;
    const hf_profile *tree = heap->owners.profile;
    hf_bits *frames = hf_bits_new(tree->node_count);
    hf_bits *whole = hf_bits_new(tree->node_count);
    for (size_t i = 0; i < chosen.count; i++)
        hf_bits_add(frames, chosen.items[i]);
    for (uint32_t frame = 1; frame < tree->node_count; frame++) {
        uint32_t parent = tree->parent[frame];
        if (hf_bits_has(frames, parent) &&
            hf_profile_node_frame(tree, parent).kind == HF_KIND_GROUP)
            hf_bits_add(frames, frame);
        if (hf_bits_has(frames, frame) && hf_profile_node_frame(tree, frame).kind == HF_KIND_ENGINE)
            hf_bits_add(whole, frame);
    }
    const uint32_t *frame_of = heap->owners.frame_of;
    for (uint32_t node = 0; node < heap->graph->node_count; node++)
        if (hf_bits_has(frames, frame_of[node]) &&
            (hf_bits_has(heap->owners.named, node) ||
             (hf_bits_has(whole, frame_of[node]) && hf_shallow(heap, node))))
            HF_PUSH(out, node);
    /* Such as a file whose scope holds only numbers. */
    for (uint32_t node = 0, none = !out->count; none && node < heap->graph->node_count; node++)
        if (hf_bits_has(frames, frame_of[node]))
            HF_PUSH(out, node);
    hf_free(whole);
    hf_free(frames);
    hf_free(chosen.items);
}

static void find_by_path(hf_indexes *out, const hf_heap *heap, hf_text path)
{
    find_in_frames(out, heap, hf_frames_at_path(heap->owners.profile, path));
}

static void find_by_path_end(hf_indexes *out, const hf_heap *heap, hf_text path)
{
    find_in_frames(out, heap, hf_frames_at_path_end(heap->owners.profile, path));
}

static void find_by_pattern(hf_indexes *out, const hf_heap *heap, hf_text pattern)
{
    find_in_frames(out, heap, hf_select_frames(heap->owners.profile, pattern));
}

static hf_status fail_unknown(const hf_heap *heap, hf_text target, hf_error *err)
{
    const hf_graph *graph = heap->graph;
    hf_near_names near = hf_near_names_for(target);
    for (uint32_t i = 0; i < hf_strings_count(&heap->classes->names); i++)
        hf_consider_name(&near, hf_strings_get(&heap->classes->names, i));
    hf_consider_frames(&near, heap->owners.profile);
    hf_bits *seen = hf_bits_new(hf_strings_count(&graph->strings));
    for (uint32_t edge = 0; edge < graph->edge_count; edge++)
        if (hf_edge_type_of(graph, edge) == HF_EDGE_VARIABLE &&
            hf_bits_claim(seen, graph->edge_name[edge]))
            hf_consider_name(&near, hf_edge_text(graph, edge));
    hf_free(seen);
    return hf_fail_with_near_names(
        &near, "class, variable or property",
        "A snapshot has only the variables that hold an object and that some function uses. `heapflame FILE` lists the biggest.",
        err);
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

    if (hf_text_is(target, "Detached")) {
        find_by_class(out, heap, target);
        if (!out->count)
            find_detached_trees(out, heap);
        return out->count
                   ? HF_OK
                   : hf_fail(err, HF_USAGE, HF_NO_OFFSET, "this snapshot has no detached DOM");
    }
    /* The most exact first. Each accounts for all of the target, or finds nothing. */
    static void (*const readings[])(hf_indexes *, const hf_heap *, hf_text) = {
        find_by_path, find_by_class,    find_by_placed_class, find_by_name,
        find_by_tag,  find_by_path_end, find_by_walking,      find_by_pattern,
    };
    for (size_t i = 0; i < HF_COUNT(readings) && !out->count; i++)
        readings[i](out, heap, target);
    return out->count ? HF_OK : fail_unknown(heap, target, err);
}
