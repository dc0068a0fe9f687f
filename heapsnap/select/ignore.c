#include "heapsnap/select/ignore.h"

#include "heapsnap/owners/labels.h"

hf_status hf_ignore_list_compile(hf_ignore_list *out, const hf_names *sources, hf_error *err)
{
    *out = (hf_ignore_list){0};
    for (size_t i = 0; i < sources->count; i++) {
        hf_pattern *pattern = NULL;
        hf_status status = hf_pattern_compile(&pattern, sources->items[i], err);
        if (status != HF_OK)
            return status;
        HF_PUSH(out, pattern);
    }
    return HF_OK;
}

void hf_ignore_list_clear(hf_ignore_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        hf_pattern_free(list->items[i]);
    hf_free(list->items);
    *list = (hf_ignore_list){0};
}

bool hf_ignores_name(hf_ignore_list list, hf_text name)
{
    return hf_ignores_path(list, name, NULL, 0);
}

bool hf_ignores_path(hf_ignore_list list, hf_text path, const hf_text *places, size_t place_count)
{
    for (size_t i = 0; i < list.count; i++) {
        bool matches = hf_pattern_matches(list.items[i], path);
        for (size_t j = 0; j < place_count && matches; j++)
            matches = !hf_pattern_matches(list.items[i], places[j]);
        if (matches)
            return true;
    }
    return false;
}

/* Whether the frame only says where variables are declared. */
static bool is_place(hf_frame frame)
{
    return frame.kind == HF_KIND_GROUP || frame.kind == HF_KIND_SCOPE ||
           (frame.kind == HF_KIND_FUNCTION && frame.slot == HF_SLOT_NONE);
}

static bool ignores_by_path(hf_ignore_list list, const hf_profile *tree, uint32_t node,
                            hf_text path)
{
    HF_ARRAY(hf_text) places = {0};
    for (; node != HF_ROOT; node = tree->parent[node])
        if (is_place(hf_profile_node_frame(tree, node)))
            HF_PUSH(&places, hf_profile_node_frame(tree, node).name);
    bool matches = hf_ignores_path(list, path, places.items, places.count);
    hf_free(places.items);
    return matches;
}

bool hf_ignores_holder(hf_ignore_list list, const hf_profile *tree, uint32_t node, hf_text holder)
{
    hf_sink path = {0};
    hf_write_holder_path(&path, tree, node);
    /* A holder with no name of its own goes by its path. If it is a group, that is its name. */
    bool is_path = hf_text_equal(holder, hf_sink_contents(&path));
    hf_sink_free(&path);
    return is_path && !is_place(hf_profile_node_frame(tree, node))
               ? ignores_by_path(list, tree, node, holder)
               : hf_ignores_name(list, holder);
}

bool hf_ignores_frame(hf_ignore_list list, const hf_profile *tree, uint32_t node)
{
    hf_frame frame = hf_profile_node_frame(tree, node);
    if (!list.count || is_place(frame))
        return false;
    hf_sink text = {0};
    hf_write_holder_path(&text, tree, node);
    bool matches = ignores_by_path(list, tree, node, hf_sink_contents(&text));
    if (!matches && hf_frame_is_named(frame)) {
        hf_write_holder_name(hf_sink_reset(&text), tree, node);
        matches = hf_ignores_name(list, frame.slot_name) ||
                  hf_ignores_holder(list, tree, node, hf_sink_contents(&text));
    }
    hf_sink_free(&text);
    return matches;
}
