/* Finds what piles up where the frame that seems to is only something inside of that. */
#include "heapsnap/leaks/inspection.h"

/* Where the path to the step has gone through one property several times in a row; or HF_NONE. */
static uint32_t link_above(const hf_inspection *q, uint32_t step)
{
    enum { FEWEST_LINKS = 4 };
    uint32_t first = HF_NONE;
    int repeats = 0;
    for (int up = 0; step != HF_NONE && up < HF_LONGEST_LINK; up++) {
        hf_slot slot = hf_slot_at(q, step);
        if (slot.type != HF_SLOT_PROPERTY || !repeats || slot.name != hf_slot_at(q, first).name) {
            first = step;
            repeats = slot.type == HF_SLOT_PROPERTY;
        } else if (++repeats == FEWEST_LINKS) {
            return first;
        }
        step = hf_holder_step(q, step);
    }
    return HF_NONE;
}

/*
 * A socket's listeners may each hold a stream with listeners of its own, and the tree has all those
 * arrays in one frame. This finds the outermost element of a large container on the way between
 * two.
 */
static uint32_t element_above(const hf_inspection *q, uint32_t step)
{
    enum { FEWEST_ELEMENTS = 16 };
    const uint32_t *first_edge = q->graph->first_edge;
    uint32_t outer = hf_entry_before(q, step);
    uint32_t found = HF_NONE;
    for (; outer != HF_NONE && step != outer; step = q->steps[step].parent) {
        uint32_t holder = q->steps[q->steps[step].parent].node;
        hf_slot_type slot = hf_slot_at(q, step).type;
        if (hf_bits_has(q->explainer->heap->owners.named, q->steps[step].node) &&
            (slot == HF_SLOT_ELEMENT || slot == HF_SLOT_KEY) &&
            first_edge[holder + 1] - first_edge[holder] >= FEWEST_ELEMENTS)
            found = step;
    }
    return found;
}

/* The step's frame, if that has other objects than the entries, and gains about as many. */
static uint32_t frame_in_step(const hf_inspection *q, uint32_t step)
{
    if (step == HF_NONE)
        return HF_NONE;
    const hf_size_tree *sizes = q->explainer->sizes;
    uint32_t frame = hf_frame_of_node(q->explainer, q->steps[step].node);
    bool is_other = hf_frame_class_hash(hf_frame_at(q, frame)) !=
                    hf_frame_class_hash(hf_frame_at(q, q->leak->entries));
    bool keeps_pace =
        hf_objects_gained(sizes, frame) > hf_objects_gained(sizes, q->leak->entries) / 4;
    return is_other && keeps_pace ? frame : HF_NONE;
}

hf_hanging hf_find_true_entries(hf_leak *leak, hf_explainer *explainer, hf_indexes entries)
{
    if (!entries.count)
        return HF_HANGS_AS_FOUND;
    const hf_inspection q = {.explainer = explainer,
                             .graph = explainer->heap->graph,
                             .steps = explainer->heap->reach.steps,
                             .leak = leak};
    uint32_t sample = entries.items[entries.count / 2];
    uint32_t frame = frame_in_step(&q, link_above(&q, sample));
    /* Node's lists of timers and listeners have causes of their own. */
    if (frame != HF_NONE && hf_frame_at(&q, frame).origin != HF_ORIGIN_NODE) {
        leak->pile = leak->entries = frame;
        return HF_HANGS_FROM_LIST;
    }
    frame = frame_in_step(&q, element_above(&q, sample));
    if (frame == HF_NONE)
        return HF_HANGS_AS_FOUND;
    leak->pile = explainer->sizes->tree->parent[frame];
    leak->entries = frame;
    return HF_HANGS_FROM_CONTAINER;
}
