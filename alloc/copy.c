#include "alloc/copy.h"

hf_copy hf_copy_into(hf_profile *to, const hf_profile *from)
{
    return (hf_copy){from, to, hf_new_indexes(hf_profile_frame_count(from))};
}

hf_copy hf_copy_begin(const hf_profile *from)
{
    hf_profile *to = hf_profile_new();
    for (size_t i = 0; i < from->metrics.count; i++)
        hf_profile_add_metric(to, hf_text_of(from->metrics.items[i].name),
                              from->metrics.items[i].unit);
    to->default_metric = from->default_metric;
    to->caveat = from->caveat;
    if (from->notes) {
        hf_profile_enable_notes(to);
        to->notes[HF_ROOT] = from->notes[HF_ROOT];
    }
    return hf_copy_into(to, from);
}

hf_profile *hf_copy_end(hf_copy *copy)
{
    hf_free(copy->frames);
    return copy->to;
}

uint32_t hf_copy_child(hf_copy *copy, uint32_t parent, uint32_t node)
{
    uint32_t *frame = &copy->frames[copy->from->frame[node]];
    if (*frame == HF_NONE)
        *frame = hf_profile_intern(copy->to, hf_profile_node_frame(copy->from, node));
    return hf_profile_child(copy->to, parent, *frame);
}

uint32_t *hf_copy_nodes(hf_copy *copy)
{
    uint32_t *targets = HF_NEW_ZEROED(uint32_t, copy->from->node_count);
    for (uint32_t node = 1; node < copy->from->node_count; node++)
        targets[node] = hf_copy_child(copy, targets[copy->from->parent[node]], node);
    hf_copy_end(copy);
    return targets;
}

void hf_copy_weights(hf_copy *copy, uint32_t destination, uint32_t node)
{
    for (uint32_t i = 0; i < copy->from->metrics.count; i++)
        hf_profile_add(copy->to, i, destination, copy->from->metrics.items[i].self[node]);
}

void hf_copy_note(hf_copy *copy, uint32_t destination, uint32_t node)
{
    if (!copy->from->notes || !copy->to->notes)
        return;
    const hf_heap_note *note = &copy->from->notes[node];
    hf_heap_note *sum = &copy->to->notes[destination];
    if (sum->object_count == 0) {
        *sum = *note;
        return;
    }
    sum->object_count += note->object_count;
    sum->shared |= note->shared;
    sum->recursive |= note->recursive;
    sum->retained_bytes = 0; /* unknown: one frame's objects may retain the other's */
    for (uint32_t i = 0; i < note->example_count && sum->example_count < HF_EXAMPLE_COUNT; i++)
        sum->example_ids[sum->example_count++] = note->example_ids[i];
}

hf_profile *hf_profile_copy(const hf_profile *profile)
{
    hf_copy copy = hf_copy_begin(profile);
    hf_copy_weights(&copy, HF_ROOT, HF_ROOT);
    for (uint32_t node = 1; node < profile->node_count; node++) {
        uint32_t same = hf_copy_child(&copy, profile->parent[node], node);
        hf_copy_weights(&copy, same, node);
        hf_copy_note(&copy, same, node);
    }
    return hf_copy_end(&copy);
}
