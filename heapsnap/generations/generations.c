#include "heapsnap/generations/generations.h"

#include "base/trend.h"
#include "heapsnap/generations/survivors.h"

/* The frames of the heap's owner tree in which the survivors are the lesser part. */
static hf_bits *frames_freed(const hf_heap *heap, const hf_bits *survivors)
{
    uint32_t frame_count = heap->owners.profile->node_count;
    int64_t *balance = HF_NEW_ZEROED(int64_t, frame_count);
    for (uint32_t i = 0; i < heap->reach.count; i++) {
        hf_step step = heap->reach.steps[i];
        int64_t bytes = (int64_t)hf_wide_get(&heap->graph->size, step.node);
        bool is_freed =
            !hf_bits_has(survivors, step.node) && !hf_is_unreachable(&heap->reach, step);
        balance[heap->owners.frame_of[step.node]] += is_freed ? bytes : -bytes;
    }
    hf_bits *frames = hf_bits_new(frame_count);
    for (uint32_t frame = 1; frame < frame_count; frame++)
        if (balance[frame] > 0)
            hf_bits_add(frames, frame);
    hf_free(balance);
    return frames;
}

hf_realm_census hf_take_realm_census(const hf_heap *heap)
{
    hf_family realms = hf_find_realms(heap->program);
    hf_realm_census census = {.count = realms.count};
    if (realms.count) {
        hf_survivors outside =
            hf_find_survivors(heap->program, &realms, (hf_cut){.into_generations = true});
        census.frames = frames_freed(heap, outside.nodes);
        census.frame_count = heap->owners.profile->node_count;
        hf_survivors_clear(&outside);
    }
    hf_family_clear(&realms);
    return census;
}

static void add_frames(hf_generations *out, const hf_history *history, size_t snapshot,
                       const hf_bits *frames, uint32_t frame_count)
{
    if (!out->frames)
        out->frames = hf_bits_new(history->tree->node_count);
    for (uint32_t frame = 0; frame < frame_count; frame++)
        if (hf_bits_has(frames, frame))
            hf_bits_add(out->frames, history->node_of[snapshot][frame]);
}

/*
 * A collection that has an entry for each generation is part of their leak, with all its entries.
 */
static void add_collections(hf_bits *frames, const hf_owners *owners, const hf_hold_list *holds)
{
    const hf_profile *tree = owners->profile;
    hf_bits *inside = hf_bits_new(tree->node_count);
    for (size_t i = 0; i < holds->count; i++) {
        uint32_t frame = owners->frame_of[holds->items[i].from];
        if (holds->items[i].type == HF_HOLD_CONTAINER &&
            hf_profile_node_frame(tree, frame).kind == HF_KIND_COLLECTION)
            hf_bits_add(inside, frame);
    }
    for (uint32_t frame = 1; frame < tree->node_count; frame++) {
        if (hf_bits_has(inside, frame) || hf_bits_has(inside, tree->parent[frame])) {
            hf_bits_add(inside, frame);
            hf_bits_add(frames, frame);
        }
    }
    hf_free(inside);
}

/*
 * Clearing the holds frees more than the generations themselves, such as the records that Node
 * keeps of each. This adds the frames of all of that.
 */
static void add_freed_frames(hf_generations *out, const hf_history *history, const hf_heap *newest)
{
    hf_bits *frames = frames_freed(newest, out->holds.survivors);
    add_collections(frames, &newest->owners, &out->holds.list);
    add_frames(out, history, history->count - 1, frames, newest->owners.profile->node_count);
    hf_free(frames);
}

/* Whether a realm of the first snapshot is still at work, so that it may have a leak of its own. */
static bool is_any_in_use(const hf_graph *graph, const hf_family *realms, hf_ages ages)
{
    enum { IDLE_BYTES = 10000 }; /* a forgotten timer leaves a few new objects too */
    uint64_t new_bytes = 0;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint32_t realm = realms->generation_of[node];
        if (realm != HF_NONE && hf_node_id(graph, node) > ages.last_ids[ages.count - 2] &&
            hf_node_id(graph, realms->marks.items[realm]) <= ages.last_ids[0])
            new_bytes += hf_wide_get(&graph->size, node);
    }
    return new_bytes > IDLE_BYTES;
}

/* V8 frees the last two or so late, so more than that do not come and go. */
static bool pile_up(const int64_t *counts, size_t count)
{
    enum { MOST_LINGERING = 2 };
    return counts[count - 1] > counts[count - 2] && hf_gain(counts, count) > MOST_LINGERING;
}

/* Whether realms are made and finished as the program runs. */
static bool come_and_go(const hf_graph *graph, const hf_generations *realms, size_t count,
                        hf_ages ages)
{
    bool has_changed = false;
    for (size_t i = 1; i < count; i++)
        has_changed |= realms->counts[i] != realms->counts[0];
    if (!ages.count || !realms->family.count)
        return has_changed;
    for (uint32_t i = 0; i < realms->family.count; i++)
        has_changed |= hf_node_id(graph, realms->family.marks.items[i]) > ages.last_ids[0];
    return has_changed && !is_any_in_use(graph, &realms->family, ages);
}

static hf_generations find_realms(const hf_history *history, const hf_heap *newest,
                                  const hf_realm_census *censuses, hf_ages ages)
{
    hf_generations out = {hf_find_realms(newest->program),
                          .counts = HF_NEW(int64_t, history->count)};
    out.family.has_realms = true;
    for (size_t i = 0; i < history->count; i++)
        out.counts[i] = censuses[i].count;
    if (hf_gain(out.counts, history->count) > 0)
        out.holds = hf_find_holds(newest->program, &out.family, ages);
    if (out.holds.list.count) {
        add_freed_frames(&out, history, newest);
    } else if (pile_up(out.counts, history->count) ||
               !come_and_go(newest->graph, &out, history->count, ages)) {
        hf_generations_clear(&out);
        return out;
    }
    for (size_t i = 0; i < history->count; i++)
        add_frames(&out, history, i, censuses[i].frames, censuses[i].frame_count);
    return out;
}

/*
 * If one container has all the generations, the ordinary search finds it. That also serves a page's
 * listeners and iframes better, since their own causes say more than "generations" would.
 */
static bool needs_own_finding(const hf_program *program, const hf_hold_list *holds)
{
    bool is_chain = holds->count == 1 && holds->items[0].type == HF_HOLD_LINK;
    return is_chain || (holds->count > 1 && program->host != HF_ORIGIN_BROWSER);
}

static hf_generations find_copies(const hf_history *history, const hf_heap *newest, hf_ages ages)
{
    hf_copies copies = hf_find_copies(history, newest);
    hf_generations out = {copies.family, hf_find_holds(newest->program, &copies.family, ages),
                          copies.counts, .classes = copies.frames};
    if (needs_own_finding(newest->program, &out.holds.list))
        add_freed_frames(&out, history, newest);
    else
        hf_generations_clear(&out);
    return out;
}

hf_generations hf_find_generations(const hf_history *history, const hf_heap *newest,
                                   const hf_realm_census *censuses, hf_ages ages)
{
    hf_generations out = find_realms(history, newest, censuses, ages);
    if (!out.counts)
        out = find_copies(history, newest, ages);
    out.holder = HF_NONE;
    if (out.holds.list.count) {
        hf_hold first = out.holds.list.items[0];
        uint32_t node = first.type == HF_HOLD_CHAIN ? first.function : first.from;
        out.holder = history->node_of[history->count - 1][newest->owners.frame_of[node]];
    }
    return out;
}

void hf_generations_clear(hf_generations *generations)
{
    hf_family_clear(&generations->family);
    hf_holds_clear(&generations->holds);
    hf_free(generations->counts);
    hf_free(generations->frames);
    hf_free(generations->classes.items);
    *generations = (hf_generations){0};
}
