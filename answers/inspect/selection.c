#include "answers/inspect/selection.h"

#include "heapsnap/select/frames.h"
#include "heapsnap/select/target.h"

static bool is_by_dominators(const hf_request *request)
{
    return request->view.type == HF_VIEW_DOMINATORS;
}

const hf_owners *hf_chosen_owners(const hf_request *request, hf_heap *heap)
{
    if (is_by_dominators(request))
        return hf_heap_dominator_owners(heap);
    hf_heap_need(heap, HF_NEED_OWNERS | HF_NEED_DOMINATORS);
    return &heap->owners;
}

static hf_bits *set_of(const hf_indexes *members, size_t count)
{
    hf_bits *set = hf_bits_new(count);
    for (size_t i = 0; i < members->count; i++)
        hf_bits_add(set, members->items[i]);
    return set;
}

/* Adds everything below the frames to them, and returns the topmost. The caller frees the items. */
static hf_indexes add_frames_below(hf_bits *frames, const hf_profile *tree)
{
    hf_indexes tops = {0};
    for (uint32_t node = 0; node < tree->node_count; node++) {
        if (node != HF_ROOT && hf_bits_has(frames, tree->parent[node]))
            hf_bits_add(frames, node);
        else if (hf_bits_has(frames, node))
            HF_PUSH(&tops, node);
    }
    return tops;
}

/* None for a class's name, which means all of its objects, as it does to `why`. */
static hf_indexes frames_named(const hf_owners *view, hf_heap *heap, hf_text target)
{
    hf_indexes frames = hf_frames_at_path(view->profile, target);
    if (frames.count)
        return frames;
    hf_heap_need(heap, HF_NEED_CLASSES);
    bool is_class = hf_strings_find(&heap->classes->names, target) != HF_NONE;
    return is_class ? frames : hf_select_frames(view->profile, target);
}

hf_status hf_find_holders(hf_indexes *out, const hf_request *request, hf_heap *heap,
                          const char *target, hf_error *err)
{
    const hf_owners *view = hf_chosen_owners(request, heap);
    *out = frames_named(view, heap, hf_text_of(target));
    if (out->count)
        return HF_OK;
    hf_indexes nodes;
    hf_status status = hf_find_target(&nodes, heap, hf_text_of(target), err);
    hf_bits *frames = hf_bits_new(view->profile->node_count);
    for (size_t i = 0; i < nodes.count; i++)
        hf_bits_add(frames, view->frame_of[nodes.items[i]]);
    *out = add_frames_below(frames, view->profile);
    hf_free(frames);
    hf_free(nodes.items);
    return status;
}

/* The objects that the frames count, and so as many bytes as `tree` gives them. */
static hf_bits *under_frames(const hf_owners *view, const hf_indexes *tops)
{
    hf_bits *frames = set_of(tops, view->profile->node_count);
    hf_free(add_frames_below(frames, view->profile).items);
    hf_bits *objects = hf_bits_new(view->graph->node_count);
    for (uint32_t node = 0; node < view->graph->node_count; node++)
        if (hf_bits_has(frames, view->frame_of[node]))
            hf_bits_add(objects, node);
    hf_free(frames);
    return objects;
}

/* For a target that is finer than a frame, such as one of an array's elements. */
static hf_bits *under_objects(const hf_request *request, const hf_heap *heap,
                              const hf_indexes *tops)
{
    const hf_dominators *tree = heap->dominators;
    const hf_step *steps = heap->reach.steps;
    hf_bits *objects = set_of(tops, heap->graph->node_count);
    for (uint32_t i = 0; i < heap->graph->node_count; i++) {
        if (is_by_dominators(request)) {
            if (hf_bits_has(objects, tree->node_at[tree->parent[i]]))
                hf_bits_add(objects, tree->node_at[i]);
        } else if (steps[i].parent != HF_NONE &&
                   hf_bits_has(objects, steps[steps[i].parent].node)) {
            hf_bits_add(objects, steps[i].node);
        }
    }
    return objects;
}

static hf_status select_under(hf_bits **out, const hf_request *request, hf_heap *heap,
                              hf_error *err)
{
    const hf_owners *view = hf_chosen_owners(request, heap);
    hf_indexes tops = frames_named(view, heap, hf_text_of(request->under));
    hf_status status = HF_OK;
    if (tops.count)
        *out = under_frames(view, &tops);
    else if ((status = hf_find_target(&tops, heap, hf_text_of(request->under), err)) == HF_OK)
        *out = under_objects(request, heap, &tops);
    hf_free(tops.items);
    return status;
}

/* The selector of objects knows the owners' paths alone. */
static hf_indexes at_dominator_path(hf_heap *heap, hf_text path)
{
    const hf_owners *view = hf_heap_dominator_owners(heap);
    hf_indexes found = hf_frames_at_path(view->profile, path);
    hf_bits *frames = set_of(&found, view->profile->node_count);
    found.count = 0;
    for (uint32_t node = 0; node < heap->graph->node_count; node++)
        if (hf_bits_has(frames, view->frame_of[node]) &&
            (hf_bits_has(view->named, node) ||
             !view->profile->notes[view->frame_of[node]].object_count))
            HF_PUSH(&found, node);
    hf_free(frames);
    return found;
}

static hf_status keep_target(hf_bits **objects, const hf_request *request, hf_heap *heap,
                             hf_error *err)
{
    hf_text target = hf_text_of(request->target);
    hf_indexes nodes =
        is_by_dominators(request) ? at_dominator_path(heap, target) : (hf_indexes){0};
    hf_status status = HF_OK;
    if (!nodes.count) {
        hf_free(nodes.items);
        status = hf_find_target(&nodes, heap, target, err);
    }
    hf_bits *kept = hf_bits_new(heap->graph->node_count);
    for (size_t i = 0; i < nodes.count; i++)
        if (!*objects || hf_bits_has(*objects, nodes.items[i]))
            hf_bits_add(kept, nodes.items[i]);
    hf_free(*objects);
    *objects = kept;
    hf_free(nodes.items);
    return status;
}

hf_status hf_select_objects(hf_bits **out, const hf_request *request, hf_heap *heap, hf_error *err)
{
    *out = NULL;
    hf_status status = request->under ? select_under(out, request, heap, err) : HF_OK;
    return status == HF_OK && request->target ? keep_target(out, request, heap, err) : status;
}
