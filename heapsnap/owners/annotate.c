/* Gives a finished owner tree its retained sizes, examples and marks of sharing. */
#include "heapsnap/owners/tree.h"

#include "base/parallel.h"

typedef struct {
    hf_owners *owners;
    const hf_dominators *dominators;
} annotation;

/* Keeps the examples that retain the most, largest first. `bytes` has what each retains. */
static void offer_example(hf_heap_note *note, uint64_t *bytes, uint64_t id, uint64_t retained)
{
    uint32_t at = note->example_count;
    note->example_count = HF_MIN(at + 1, HF_EXAMPLE_COUNT);
    for (; at > 0 && bytes[at - 1] < retained; at--) {
        if (at < HF_EXAMPLE_COUNT) {
            bytes[at] = bytes[at - 1];
            note->example_ids[at] = note->example_ids[at - 1];
        }
    }
    if (at < HF_EXAMPLE_COUNT) {
        bytes[at] = retained;
        note->example_ids[at] = id;
    }
}

static void choose_examples(void *context)
{
    const hf_owners *owners = ((annotation *)context)->owners;
    const hf_dominators *dominators = ((annotation *)context)->dominators;
    const hf_graph *graph = owners->graph;
    hf_profile *profile = owners->profile;
    uint64_t *bytes = HF_NEW(uint64_t, (size_t)profile->node_count * HF_EXAMPLE_COUNT);
    for (uint32_t frame = 0; frame < profile->node_count; frame++)
        profile->notes[frame].example_count = 0;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        size_t frame = owners->frame_of[node];
        if (hf_bits_has(owners->named, node))
            offer_example(&profile->notes[frame], bytes + frame * HF_EXAMPLE_COUNT,
                          hf_node_id(graph, node), hf_retained(dominators, node));
    }
    hf_free(bytes);
}

/*
 * Frames are numbered from the top, so a dominator outside the holder has a lower number. But in a
 * bundle, one file's frame has the scope that holds the variables of many.
 */
static bool is_outside_holder(const hf_owners *owners, uint32_t dominator, uint32_t frame)
{
    const hf_profile *profile = owners->profile;
    uint32_t holder = profile->parent[frame];
    return dominator < holder && !(owners->graph->top_levels.count &&
                                   hf_profile_node_frame(profile, holder).type == HF_FRAME_FILE &&
                                   hf_profile_node_frame(profile, dominator).type == HF_FRAME_FILE);
}

static void add_up_retained(void *context)
{
    const hf_owners *owners = ((annotation *)context)->owners;
    const hf_dominators *dominators = ((annotation *)context)->dominators;
    hf_profile *profile = owners->profile;
    hf_retained_sum *sums = HF_NEW_ZEROED(hf_retained_sum, profile->node_count);
    uint32_t *shared_counts = HF_NEW_ZEROED(uint32_t, profile->node_count);
    int64_t *widths = hf_profile_totals(profile, 0);
    const uint32_t *node_at = dominators->node_at;
    for (uint32_t rank = 0; rank < dominators->count; rank++) {
        if (!hf_bits_has(owners->named, node_at[rank]))
            continue;
        uint32_t frame = owners->frame_of[node_at[rank]];
        shared_counts[frame] +=
            dominators->parent[rank] == 0 ||
            is_outside_holder(owners, owners->frame_of[node_at[dominators->parent[rank]]], frame);
        hf_retained_add(&sums[frame], dominators, rank);
    }
    for (uint32_t frame = 0; frame < profile->node_count; frame++) {
        hf_heap_note *note = &profile->notes[frame];
        note->retained_bytes = (int64_t)sums[frame].bytes;
        note->shared = note->object_count && (shared_counts[frame] > note->object_count / 2 ||
                                              note->retained_bytes < widths[frame] / 4);
    }
    hf_free(widths);
    hf_free(shared_counts);
    hf_free(sums);
}

/* The two write different members of the notes. */
void hf_owners_annotate(hf_owners *owners, const hf_dominators *dominators)
{
    annotation a = {owners, dominators};
    hf_run_both((hf_job){add_up_retained, &a}, (hf_job){choose_examples, &a});
}
