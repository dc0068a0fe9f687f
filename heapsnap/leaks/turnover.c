#include "heapsnap/leaks/turnover.h"

#include "base/trend.h"

#include <stdlib.h>

typedef struct {
    int64_t least, most;
} range;

static range range_of(const int64_t *values, size_t count)
{
    range found = {values[0], values[0]};
    for (size_t i = 1; i < count; i++)
        found = (range){HF_MIN(found.least, values[i]), HF_MAX(found.most, values[i])};
    return found;
}

/* In `text += line` or `all = Buffer.concat([all, chunk])` all is replaced too, and it does leak.
 */
static bool varies_with(const hf_history *history, uint32_t node, const int64_t *object_cells)
{
    enum { FEWEST = 4, LEEWAY = 5 };
    range objects = range_of(hf_history_row(history, object_cells, node), history->count);
    range bytes = range_of(hf_history_row(history, history->byte_totals, node), history->count);
    if (objects.most - objects.least < FEWEST ||
        history->survival.largest_new[node] > (bytes.most - bytes.least) / 2)
        return false;
    return (double)(objects.most - objects.least) / (double)objects.most * LEEWAY >=
           (double)(bytes.most - bytes.least) / (double)bytes.most;
}

/*
 * Whether next to nothing of the snapshot before the last is still there, apart from what has been
 * there all along. A few new objects inherit the ids of dead ones. More may be slow requests, if
 * those of the first snapshot have all ended.
 */
static bool was_replaced(const int64_t *present, const int64_t *kept, size_t count)
{
    enum { HEIRS_ONE_IN = 32, SLOW_ONE_IN = 8 };
    size_t previous = count - 2;
    int64_t lasting = previous ? kept[0] : 0;
    int64_t added = present[previous] - lasting;
    bool has_emptied =
        previous && present[0] >= SLOW_ONE_IN && lasting * HEIRS_ONE_IN <= present[0];
    return added > 0 && kept[previous + 1] > kept[previous] &&
           (kept[previous] - lasting) * (has_emptied ? SLOW_ONE_IN : HEIRS_ONE_IN) <= added;
}

static bool is_all_replaced(const hf_history *history, uint32_t node)
{
    const hf_survival *survival = &history->survival;
    return hf_is_frame_dated(history, node) &&
           was_replaced(hf_history_row(history, history->object_totals, node),
                        hf_history_row(history, survival->object_totals, node), history->count) &&
           was_replaced(hf_history_row(history, history->byte_totals, node),
                        hf_history_row(history, survival->byte_totals, node), history->count) &&
           varies_with(history, node, history->object_totals);
}

/* A request is replaced, though the socket or the pooled connection that it has borrowed is old. */
static bool are_entries_replaced(const hf_history *history, uint32_t node)
{
    const int64_t *present = hf_history_row(history, history->objects, node);
    const int64_t *kept = hf_history_row(history, history->survival.objects, node);
    return hf_is_frame_dated(history, node) && kept[0] == 0 &&
           was_replaced(present, kept, history->count) &&
           varies_with(history, node, history->objects);
}

/* Timers that fire cannot pile up, though some outlast an interval, as idle connections' do. */
static bool are_expiring_timers(const hf_history *history, uint32_t node)
{
    const int64_t *present = hf_history_row(history, history->objects, node);
    const int64_t *kept = hf_history_row(history, history->survival.objects, node);
    size_t previous = history->count - 2;
    hf_frame frame = hf_profile_node_frame(history->tree, node);
    return hf_frame_is_instance(frame, HF_ORIGIN_NODE, "Timeout") && previous > 0 && kept[0] == 0 &&
           kept[previous] * 2 < present[previous];
}

/* Whether the frame has kept just the objects that it had: none has left, and none moved in. */
static bool accumulates(const hf_history *history, uint32_t node)
{
    enum { TOLERATED_ONE_IN = 16 };
    const int64_t *present = hf_history_row(history, history->objects, node);
    const int64_t *kept = hf_history_row(history, history->survival.objects, node);
    for (size_t i = 0; i + 1 < history->count; i++)
        if (llabs(present[i] - kept[i]) * TOLERATED_ONE_IN > present[i])
            return false;
    return hf_trend_of(present, history->count, 1) == HF_TREND_STEADY;
}

static bool is_entry(hf_frame frame)
{
    return frame.slot == HF_SLOT_ELEMENT || frame.slot == HF_SLOT_KEY;
}

static int64_t objects_now(const hf_history *history, uint32_t node)
{
    return hf_history_row(history, history->objects, node)[history->count - 1];
}

/* Keep-alive connections outlast their requests, and get more as load rises. */
static bool is_connection(hf_frame frame)
{
    return hf_frame_is_instance(frame, HF_ORIGIN_NODE, "Socket") ||
           hf_frame_is_instance(frame, HF_ORIGIN_NODE, "TLSSocket");
}

/* Per frame, the bytes in connections that came after the first snapshot and outlast an interval.
 */
static int64_t *weigh_lasting_connections(const hf_history *history)
{
    const hf_profile *tree = history->tree;
    size_t previous = history->count - 2;
    int64_t *bytes = HF_NEW_ZEROED(int64_t, tree->node_count);
    for (uint32_t node = tree->node_count; node-- > 1;) {
        const int64_t *kept = hf_history_row(history, history->survival.byte_totals, node);
        if (is_connection(hf_profile_node_frame(tree, node)))
            bytes[node] = kept[previous] - (previous ? kept[0] : 0);
        bytes[tree->parent[node]] += bytes[node];
    }
    return bytes;
}

/* Whether most of what the frame had gained by the snapshot before the last is still there. */
static bool keeps_its_gains(const hf_history *history, uint32_t node, int64_t connection_bytes)
{
    const int64_t *present = hf_history_row(history, history->byte_totals, node);
    const int64_t *kept = hf_history_row(history, history->survival.byte_totals, node);
    size_t previous = history->count - 2;
    int64_t lasting = previous ? kept[0] : 0;
    return (kept[previous] - lasting - connection_bytes) * 2 >
           HF_MAX(present[previous] - lasting - connection_bytes, 0);
}

/*
 * A list that is reached from both ends is two frames of equal counts, and its links move from one
 * to the other. Each may seem replaced, so their holder is judged, and all below it with it.
 */
static hf_bits *find_lasting_lists(const hf_history *history)
{
    enum { FEWEST_LINKS = 8 };
    const hf_profile *tree = history->tree;
    hf_bits *lasting = hf_bits_new(tree->node_count);
    int64_t *connection_bytes = weigh_lasting_connections(history);
    hf_map halves = {0}; /* by holder and class */
    for (uint32_t node = 1; node < tree->node_count; node++) {
        hf_frame frame = hf_profile_node_frame(tree, node);
        uint32_t holder = tree->parent[node];
        int64_t count = objects_now(history, node);
        if (frame.slot != HF_SLOT_PROPERTY || count / FEWEST_LINKS <= objects_now(history, holder))
            continue;
        if (hf_frame_class_hash(hf_profile_node_frame(tree, holder)) == hf_frame_class_hash(frame))
            holder = tree->parent[holder]; /* the list's end has a name of its own */
        uint64_t key = hf_pair(holder, (uint32_t)hf_frame_class_hash(frame));
        uint32_t other = hf_map_index(&halves, key);
        hf_map_put(&halves, key, node);
        if (other != HF_NONE &&
            llabs(objects_now(history, other) - count) <= count / FEWEST_LINKS &&
            hf_profile_node_frame(tree, holder).kind != HF_KIND_GROUP &&
            keeps_its_gains(history, holder, connection_bytes[holder]))
            hf_bits_add(lasting, holder);
    }
    for (uint32_t node = 1; node < tree->node_count; node++)
        if (hf_bits_has(lasting, tree->parent[node]))
            hf_bits_add(lasting, node);
    hf_map_clear(&halves);
    hf_free(connection_bytes);
    return lasting;
}

hf_bits *hf_find_passing(const hf_history *history)
{
    enum { STAYING_ONE_IN = 16 };
    const hf_profile *tree = history->tree;
    hf_bits *passing = hf_bits_new(tree->node_count);
    if (!history->survival.objects)
        return passing;
    hf_bits *containers = hf_bits_new(tree->node_count);
    hf_bits *lasting = find_lasting_lists(history);
    /* Each round of a polling loop that is never stopped has a new Timeout, and the same state. */
    int64_t *staying = HF_NEW_ZEROED(int64_t, tree->node_count);
    for (uint32_t node = tree->node_count; node-- > 1;) {
        hf_frame frame = hf_profile_node_frame(tree, node);
        int64_t gain = hf_gain(hf_history_row(history, history->byte_totals, node), history->count);
        bool has_entries =
            frame.kind == HF_KIND_COLLECTION || hf_bits_has(containers, node) ||
            range_of(hf_history_row(history, history->objects, node), history->count).most > 1;
        if (is_connection(frame))
            staying[node] = 0;
        else if (accumulates(history, node))
            staying[node] = HF_MAX(gain, 0);
        staying[tree->parent[node]] += staying[node];
        if (hf_bits_has(lasting, node) || staying[node] > HF_MAX(gain, 0) / STAYING_ONE_IN ||
            !((has_entries && is_all_replaced(history, node)) ||
              are_entries_replaced(history, node) || are_expiring_timers(history, node)))
            continue;
        hf_bits_add(passing, node);
        if (is_entry(frame))
            hf_bits_add(containers, tree->parent[node]);
    }
    hf_free(staying);
    hf_free(containers);
    hf_free(lasting);
    return passing;
}

/* In a cache some of each interval's entries stay as well, but old ones leave, or it is full. */
static bool leaves_residue(const hf_history *history, uint32_t node)
{
    enum { FEWEST = 10 };
    size_t previous = history->count - 2;
    const int64_t *present = hf_history_row(history, history->objects, node);
    const int64_t *kept = hf_history_row(history, history->survival.objects, node);
    int64_t stayed = kept[previous] - kept[previous - 1];
    int64_t aged = history->survival.aged[node];
    bool has_churn = (present[previous] - kept[previous]) * 4 >= stayed;
    bool keeps_the_old = aged * 3 >= stayed * 2 && llabs(aged - kept[previous - 1]) * 16 <= stayed;
    bool gets_more = (kept[previous + 1] - kept[previous]) * 2 >= stayed;
    bool is_full = llabs(present[previous + 1] - present[previous]) * 16 <= stayed;
    return stayed >= FEWEST && !is_full && has_churn && keeps_the_old && gets_more &&
           hf_is_frame_dated(history, node);
}

hf_bits *hf_sift_history(hf_history *history)
{
    const hf_profile *tree = history->tree;
    hf_bits *sifted = hf_bits_new(tree->node_count);
    hf_indexes frames = {0};
    for (uint32_t node = 1; history->survival.aged && node < tree->node_count; node++) {
        uint32_t parent = tree->parent[node];
        if (!hf_bits_has(sifted, parent) && !leaves_residue(history, node))
            continue;
        if (!hf_bits_has(sifted, parent) && is_entry(hf_profile_node_frame(tree, node)))
            HF_PUSH(&frames, parent); /* for its table */
        hf_bits_add(sifted, node);
        HF_PUSH(&frames, node);
    }
    if (frames.count)
        hf_history_keep_survivors(history, &frames);
    hf_free(frames.items);
    return sifted;
}
