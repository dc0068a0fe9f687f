#include "alloc/tree.h"

#include "base/bits.h"
int64_t *hf_profile_widths(const hf_profile *profile, hf_measure measure)
{
    int64_t *widths = HF_NEW_ZEROED(int64_t, profile->node_count);
    for (uint32_t node = profile->node_count; node-- > 0;) {
        widths[node] += hf_own_width(profile, measure, node);
        if (node != HF_ROOT)
            widths[profile->parent[node]] += widths[node];
    }
    return widths;
}

hf_children hf_children_sorted(const hf_profile *profile, hf_index_order *order,
                               const void *context)
{
    uint32_t count = profile->node_count;
    hf_children out = {HF_NEW_ZEROED(uint32_t, (size_t)count + 1), HF_NEW(uint32_t, count)};
    for (uint32_t node = 1; node < count; node++)
        out.first[profile->parent[node]]++;
    for (uint32_t node = 0; node < count; node++)
        out.first[node + 1] += out.first[node];
    for (uint32_t node = count; node-- > 1;)
        out.nodes[--out.first[profile->parent[node]]] = node;
    for (uint32_t node = 0; node < count; node++) {
        uint32_t child_count = out.first[node + 1] - out.first[node];
        if (child_count > 1)
            hf_sort(out.nodes + out.first[node], child_count, order, context);
    }
    return out;
}

void hf_children_clear(hf_children *children)
{
    hf_free(children->first);
    hf_free(children->nodes);
    *children = (hf_children){0};
}

/* The numbers of the names that several frames have. The caller frees the set. */
static hf_bits *shared_names(const hf_profile *profile)
{
    hf_bits *seen = hf_bits_new(hf_strings_count(&profile->strings));
    hf_bits *shared = hf_bits_new(hf_strings_count(&profile->strings));
    for (uint32_t frame = 0; frame < hf_profile_frame_count(profile); frame++)
        if (!hf_bits_claim(seen, hf_profile_name_number(profile, frame)))
            hf_bits_add(shared, hf_profile_name_number(profile, frame));
    hf_free(seen);
    return shared;
}

uint32_t *hf_namesake_numbers(const hf_profile *profile)
{
    hf_bits *shared = shared_names(profile);
    uint32_t *numbers = HF_NEW_ZEROED(uint32_t, profile->node_count);
    hf_map counts = {0};
    for (uint32_t node = 1; node < profile->node_count; node++) {
        uint32_t name = hf_profile_name_number(profile, profile->frame[node]);
        if (hf_bits_has(shared, name))
            numbers[node] = (uint32_t)hf_map_add(&counts, hf_pair(profile->parent[node], name), 1);
    }
    for (uint32_t node = 1; node < profile->node_count; node++) {
        uint32_t name = hf_profile_name_number(profile, profile->frame[node]);
        if (numbers[node] == 1 && hf_map_get(&counts, hf_pair(profile->parent[node], name)) == 1)
            numbers[node] = 0;
    }
    hf_map_clear(&counts);
    hf_free(shared);
    return numbers;
}

void hf_note_namesakes(hf_profile *view)
{
    uint32_t *numbers = hf_namesake_numbers(view);
    for (uint32_t node = 0; node < view->node_count; node++)
        view->notes[node].namesake = numbers[node];
    hf_free(numbers);
}

hf_text hf_short_path(hf_text path)
{
    hf_text packages = hf_text_of("node_modules");
    size_t at = hf_text_find_last(path, packages);
    if (at != HF_NOT_FOUND)
        return hf_text_drop(path, at + packages.length + 1);
    if (hf_text_starts(path, "node:"))
        return path;
    hf_text file = hf_text_split(&path, '?');
    size_t start = file.length ? file.length - 1 : 0;
    while (start && file.data[start - 1] != '/' && file.data[start - 1] != '\\')
        start--;
    return hf_text_drop(file, start);
}

void hf_frame_write(hf_sink *sink, hf_frame frame)
{
    hf_sink_write(sink, frame.name);
    if (frame.name.length && frame.file.length)
        hf_sink_putc(sink, ' ');
    hf_frame_write_location(sink, frame);
}
