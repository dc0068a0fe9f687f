#include "heapsnap/select/frame_search.h"

#include "heapsnap/owners/labels.h"
#include "heapsnap/owners/slots.h"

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

hf_bits *hf_frames_at_path(const hf_profile *tree, hf_text path)
{
    hf_bits *frames = hf_bits_new(tree->node_count);
    for (uint32_t node = 1; node < tree->node_count; node++)
        if (ends_path(tree, node, path))
            hf_bits_add(frames, node);
    return frames;
}

static bool is_in_name(char c)
{
    return !hf_is_space(c) && !(c && strchr(".[]():>,", c));
}

hf_text hf_next_name(hf_text *rest)
{
    while (rest->length) {
        size_t length = 0;
        while (length < rest->length && is_in_name(rest->data[length]))
            length++;
        hf_text name = hf_text_take(*rest, length);
        bool is_index = hf_text_starts(*rest, "[]") ||
                        (rest->length > 1 && rest->data[0] == '[' && hf_is_digit(rest->data[1]));
        *rest = hf_text_drop(*rest, HF_MAX(length, 1));
        if (is_index)
            return hf_text_of(HF_ELEMENT_SLOT);
        if (length && !hf_is_digit(name.data[0]) && !hf_text_starts(name, "×") &&
            !hf_text_is(name, "get"))
            return name;
    }
    return (hf_text){0};
}

hf_text hf_last_name(hf_text expression)
{
    hf_text last = expression;
    for (hf_text name, rest = expression; (name = hf_next_name(&rest)).length;)
        last = hf_text_is(name, HF_ELEMENT_SLOT) ? last : name;
    return last;
}

hf_bits *hf_frames_like(const hf_profile *tree, hf_text expression)
{
    HF_ARRAY(hf_text) wanted = {0};
    for (hf_text name; (name = hf_next_name(&expression)).length;)
        HF_PUSH(&wanted, name);
    hf_bits *frames = hf_bits_new(tree->node_count);
    uint32_t *matched = HF_NEW_ZEROED(uint32_t, tree->node_count);
    for (uint32_t node = 1; node < tree->node_count; node++) {
        uint32_t count = matched[tree->parent[node]];
        hf_text label = hf_profile_node_frame(tree, node).name;
        for (hf_text name; count < wanted.count && (name = hf_next_name(&label)).length;)
            count += hf_text_equal(name, wanted.items[count]);
        if (count == wanted.count && count > matched[tree->parent[node]])
            hf_bits_add(frames, node);
        matched[node] = count;
    }
    hf_free(matched);
    hf_free(wanted.items);
    return frames;
}
