#include "heapsnap/select/frames.h"

#include "base/path.h"
#include "heapsnap/owners/labels.h"
#include "heapsnap/select/near.h"
#include "heapsnap/select/steps.h"

/* Which of the siblings with its label the node is, from 1; 0 if it is the only one. */
static uint32_t number_among_namesakes(const hf_profile *tree, uint32_t node)
{
    hf_text label = hf_profile_node_frame(tree, node).name;
    uint32_t parent = tree->parent[node];
    uint32_t count = 0;
    uint32_t number = 0;
    for (uint32_t other = parent + 1; other < tree->node_count; other++) {
        if (tree->parent[other] == parent &&
            hf_text_equal(hf_profile_node_frame(tree, other).name, label))
            count++;
        number = other == node ? count : number;
    }
    return count > 1 ? number : 0;
}

void hf_write_target(hf_sink *out, const hf_profile *tree, uint32_t node)
{
    hf_write_numbered_target(out, tree, node, NULL);
}

void hf_write_numbered_target(hf_sink *out, const hf_profile *tree, uint32_t node,
                              const uint32_t *namesakes)
{
    hf_indexes path = hf_holder_path(tree, node);
    if (node == HF_ROOT)
        hf_sink_write(out, hf_profile_node_frame(tree, HF_ROOT).name);
    for (size_t i = path.count; i-- > 0;) {
        hf_sink_write(out, hf_profile_node_frame(tree, path.items[i]).name);
        uint32_t number =
            namesakes ? namesakes[path.items[i]] : number_among_namesakes(tree, path.items[i]);
        if (number)
            hf_sink_printf(out, HF_NAMESAKE_MARK "%u", number);
        hf_sink_puts(out, i ? HF_PATH_SEPARATOR : "");
    }
    hf_free(path.items);
}

/* Removes the node's step from the path, if that comes next. `seen` counts namesakes. */
static bool consume_step(hf_text *path, hf_map *seen, const hf_profile *tree, uint32_t node)
{
    hf_text label = hf_profile_node_frame(tree, node).name;
    if (!hf_text_consume_text(path, label))
        return false;
    if (!hf_text_consume(path, HF_NAMESAKE_MARK))
        return true;
    hf_text digits = hf_text_take(*path, hf_text_find(*path, hf_text_of(" ")));
    *path = hf_text_drop(*path, digits.length);
    uint64_t number = 0;
    return hf_text_to_u64(&number, digits, 10) &&
           number == hf_map_add(seen, hf_pair(tree->parent[node], (uint32_t)label.length), 1);
}

/* The path is matched against each label, and is never split, because a label may contain " > ". */
hf_indexes hf_frames_at_path(const hf_profile *tree, hf_text path)
{
    hf_indexes found = {0};
    hf_map seen = {0};
    uint32_t *used = hf_new_indexes(tree->node_count); /* of the path, before a node's children */
    used[HF_ROOT] = 0;
    for (uint32_t node = 1; node < tree->node_count; node++) {
        if (used[tree->parent[node]] == HF_NONE)
            continue;
        hf_text rest = hf_text_drop(path, used[tree->parent[node]]);
        bool is_next = consume_step(&rest, &seen, tree, node);
        if (is_next && !rest.length)
            HF_PUSH(&found, node);
        else if (is_next && hf_text_consume(&rest, HF_PATH_SEPARATOR))
            used[node] = (uint32_t)(path.length - rest.length);
        else if (hf_profile_node_frame(tree, node).type == HF_FRAME_APP)
            used[node] = 0; /* it goes without saying */
    }
    hf_free(used);
    hf_map_clear(&seen);
    return found;
}

static bool ends_path(const hf_profile *tree, uint32_t node, hf_text path)
{
    for (; node != HF_ROOT; node = tree->parent[node]) {
        hf_text name = hf_profile_node_frame(tree, node).name;
        if (name.length > path.length ||
            !hf_text_equal(hf_text_drop(path, path.length - name.length), name))
            return false;
        path.length -= name.length;
        if (path.length == 0)
            return true;
        if (!hf_text_ends(path, HF_PATH_SEPARATOR))
            return false;
        path.length -= strlen(HF_PATH_SEPARATOR);
    }
    return hf_text_equal(path, hf_profile_node_frame(tree, HF_ROOT).name);
}

hf_indexes hf_frames_at_path_end(const hf_profile *tree, hf_text path)
{
    hf_indexes found = {0};
    for (uint32_t node = 1; node < tree->node_count; node++)
        if (ends_path(tree, node, path))
            HF_PUSH(&found, node);
    return found;
}

static hf_indexes root_if_named(const hf_profile *tree, hf_text target)
{
    hf_indexes found = {0};
    if (hf_text_equal(target, hf_profile_node_frame(tree, HF_ROOT).name))
        HF_PUSH(&found, HF_ROOT);
    return found;
}

static hf_indexes frames_by_pattern(const hf_profile *tree, hf_text pattern)
{
    hf_indexes found = {0};
    for (uint32_t node = 1; node < tree->node_count; node++)
        if (hf_frame_matches(tree, node, pattern))
            HF_PUSH(&found, node);
    return found;
}

static bool is_in_name(char c)
{
    return !hf_is_space(c) && !hf_is_one_of(c, ".[]():>,");
}

hf_text hf_next_name(hf_text *rest)
{
    while (rest->length) {
        size_t length = 0;
        while (length < rest->length && is_in_name(rest->data[length]))
            length++;
        hf_text name = hf_text_take(*rest, length);
        bool is_index = hf_text_starts(*rest, "[]") || hf_text_starts(*rest, "[WeakMap value]") ||
                        (rest->length > 1 && rest->data[0] == '[' && hf_is_digit(rest->data[1]));
        *rest = hf_text_drop(*rest, HF_MAX(length, 1));
        if (is_index)
            return hf_text_of("[]");
        if (length && !hf_is_digit(name.data[0]) && !hf_text_starts(name, "×") &&
            !hf_text_is(name, "get"))
            return name;
    }
    return (hf_text){0};
}

/* As in "Timeout > sendHeartbeat": the path has every name, in order, and ends with the last. */
static hf_indexes frames_with_names(const hf_profile *tree, hf_text expression)
{
    HF_ARRAY(hf_text) wanted = {0};
    for (hf_text name; (name = hf_next_name(&expression)).length;)
        HF_PUSH(&wanted, name);
    hf_indexes found = {0};
    uint32_t *matched = HF_NEW_ZEROED(uint32_t, tree->node_count);
    for (uint32_t node = 1; node < tree->node_count; node++) {
        uint32_t count = matched[tree->parent[node]];
        hf_text label = hf_profile_node_frame(tree, node).name;
        for (hf_text name; count < wanted.count && (name = hf_next_name(&label)).length;)
            count += hf_text_equal(name, wanted.items[count]);
        if (count == wanted.count && count > matched[tree->parent[node]])
            HF_PUSH(&found, node);
        matched[node] = count;
    }
    hf_free(matched);
    hf_free(wanted.items);
    return found;
}

static void keep_outermost(hf_indexes *frames, const hf_profile *tree)
{
    hf_bits *covered = hf_bits_new(tree->node_count);
    size_t kept = 0;
    size_t next = 0;
    for (uint32_t node = 0; next < frames->count; node++) {
        bool is_inside = hf_bits_has(covered, tree->parent[node]);
        bool is_chosen = frames->items[next] == node;
        next += is_chosen;
        if (is_chosen && !is_inside)
            frames->items[kept++] = node;
        if (is_chosen || is_inside)
            hf_bits_add(covered, node);
    }
    frames->count = kept;
    hf_free(covered);
}

hf_indexes hf_select_frames(const hf_profile *tree, hf_text target)
{
    static hf_indexes (*const readings[])(const hf_profile *, hf_text) = {
        hf_frames_at_path, root_if_named,     hf_frames_at_path_end,
        frames_by_pattern, frames_with_names,
    };
    hf_indexes found = {0};
    char *slashed = hf_slashed_copy(target); /* as files are named, whatever the user's system */
    for (size_t i = 0; i < HF_COUNT(readings) && !found.count; i++) {
        found = readings[i](tree, target);
        if (!found.count && hf_text_contains(target, "\\")) {
            hf_free(found.items);
            found = readings[i](tree, (hf_text){slashed, target.length});
        }
    }
    hf_free(slashed);
    keep_outermost(&found, tree);
    return found;
}

hf_status hf_find_frames(hf_indexes *out, const hf_profile *tree, hf_text target, hf_error *err)
{
    *out = hf_select_frames(tree, target);
    if (out->count)
        return HF_OK;
    hf_near_names near = hf_near_names_for(target);
    hf_consider_frames(&near, tree);
    return hf_fail_with_near_names(&near, "frame",
                                   "Without a target, `heapflame tree` lists the top frames.", err);
}
