#include "alloc/import/unnamed.h"

#include "base/bits.h"

hf_unnamed hf_unnamed_new(void)
{
    return (hf_unnamed){.tree = hf_profile_new()};
}

void hf_unnamed_clear(hf_unnamed *stacks)
{
    hf_profile_free(stacks->tree);
    hf_strings_clear(&stacks->keys);
    *stacks = (hf_unnamed){0};
}

uint32_t hf_unnamed_child(hf_unnamed *stacks, uint32_t parent, uint64_t key)
{
    uint32_t number = hf_strings_intern(&stacks->keys, (hf_text){(const char *)&key, sizeof key});
    return hf_profile_child(stacks->tree, parent, number);
}

uint32_t hf_unnamed_key_count(const hf_unnamed *stacks)
{
    return hf_strings_count(&stacks->keys);
}

uint64_t hf_unnamed_key(const hf_unnamed *stacks, uint32_t number)
{
    uint64_t key = 0;
    memcpy(&key, hf_strings_get(&stacks->keys, number).data, sizeof key);
    return key;
}

/* Each node's copy. The frames of key n run from starts[n] to starts[n + 1]. */
static uint32_t *copy_nodes(hf_profile *profile, const hf_profile *tree, const uint32_t *frames,
                            const uint32_t *starts, const hf_bits *dropped_frames)
{
    uint32_t *copies = HF_NEW_ZEROED(uint32_t, tree->node_count);
    hf_bits *dropped = hf_bits_new(tree->node_count);
    for (uint32_t node = 1; node < tree->node_count; node++) {
        uint32_t copy = copies[tree->parent[node]];
        bool is_dropped = hf_bits_has(dropped, tree->parent[node]);
        for (uint32_t i = starts[tree->frame[node]]; i < starts[tree->frame[node] + 1]; i++) {
            /* As in pprof, dropping starts only below a function that is kept. */
            is_dropped |= hf_bits_has(dropped_frames, frames[i]) && copy != HF_ROOT &&
                          !hf_bits_has(dropped_frames, profile->frame[copy]);
            if (!is_dropped)
                copy = hf_profile_child(profile, copy, frames[i]);
        }
        if (is_dropped)
            hf_bits_add(dropped, node);
        copies[node] = copy;
    }
    hf_free(dropped);
    return copies;
}

void hf_unnamed_copy(hf_profile *profile, const hf_unnamed *stacks, hf_namer namer)
{
    hf_indexes frames = {0};
    HF_RESERVE(&frames, hf_unnamed_key_count(stacks) + 1);
    uint32_t *starts = HF_NEW_ZEROED(uint32_t, (size_t)hf_unnamed_key_count(stacks) + 1);
    for (uint32_t number = 0; number < hf_unnamed_key_count(stacks); number++) {
        namer.name(namer.context, number, &frames);
        starts[number + 1] = (uint32_t)frames.count;
    }
    hf_bits *dropped = hf_bits_new(hf_profile_frame_count(profile));
    for (uint32_t frame = 1; namer.is_dropped && frame < hf_profile_frame_count(profile); frame++)
        if (namer.is_dropped(namer.context, hf_profile_frame(profile, frame).name))
            hf_bits_add(dropped, frame);

    const hf_profile *tree = stacks->tree;
    uint32_t *copies = copy_nodes(profile, tree, frames.items, starts, dropped);
    for (uint32_t metric = 0; metric < tree->metrics.count; metric++)
        for (uint32_t node = 0; node < tree->node_count; node++)
            hf_profile_add(profile, metric, copies[node], tree->metrics.items[metric].self[node]);
    profile->overflowed |= tree->overflowed;
    hf_free(copies);
    hf_free(dropped);
    hf_free(starts);
    hf_free(frames.items);
}
