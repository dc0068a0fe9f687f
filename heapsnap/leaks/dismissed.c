#include "heapsnap/leaks/dismissed.h"

#include "base/bits.h"
#include "base/sort.h"

/* A holder that gains less than this in each half is not even listed: it is a few objects. */
enum { LEAST_LISTED_BYTES = 200 };

typedef struct {
    const hf_history *history;
    const hf_profile *tree;
    const hf_growth *growth;
    size_t count;
    int64_t floor;
    int64_t least;     /* movement that is worth a row */
    int64_t *movement; /* per frame: its swing in size, or the bytes in it that are new */
    hf_bits *taken;    /* the frames of leaks and of rows so far, and all below them */
    hf_bits *opened;   /* those above them */
    hf_dismissals out;
} lister;

static void add(hf_dismissals *out, size_t count, hf_dismissal_reason reason, uint32_t frame,
                const int64_t *bytes)
{
    int64_t *copy = HF_NEW(int64_t, count);
    memcpy(copy, bytes, count * sizeof *copy);
    HF_PUSH(out, (hf_dismissal){reason, frame, copy});
}

static void take(lister *l, uint32_t node)
{
    hf_bits_add(l->taken, node);
    while (hf_bits_claim(l->opened, node = l->tree->parent[node]))
        continue;
}

static void take_leak(lister *l, const hf_leak *leak)
{
    take(l, leak->pile);
    for (size_t i = 0; i < leak->others.count; i++)
        take(l, leak->others.items[i]);
}

static void take_descendants(lister *l)
{
    for (uint32_t node = 1; node < l->tree->node_count; node++)
        if (hf_bits_has(l->taken, l->tree->parent[node]) &&
            hf_profile_node_frame(l->tree, l->tree->parent[node]).kind != HF_KIND_GROUP)
            hf_bits_add(l->taken, node);
}

static int64_t rise(const int64_t *bytes, size_t count)
{
    int64_t most = 0;
    for (size_t i = 1; i < count; i++)
        most = HF_MAX(most, bytes[i] - bytes[0]);
    return most;
}

/* What the finder would call leaks if there were no floor. */
static hf_dismissals find_small_growth(lister *l, hf_leak_options options)
{
    hf_dismissals found = {0};
    /* One interval tells little, and beside a leak a trifle would only distract. */
    bool is_brief = l->count == 2 || l->growth->leaks.count;
    options.floor_bytes = HF_MAX(LEAST_LISTED_BYTES, is_brief ? l->floor / 5 : 0);
    if (options.floor_bytes >= l->floor)
        return found;
    hf_growth small = hf_find_leaks(l->history, options);
    for (size_t i = 0; i < small.leaks.count; i++) {
        const hf_leak *leak = &small.leaks.items[i];
        if (hf_bits_has(l->taken, leak->pile) || hf_bits_has(l->opened, leak->pile))
            continue;
        add(&found, l->count, HF_DISMISSED_UNDER_FLOOR, leak->pile, leak->bytes);
        take_leak(l, leak);
    }
    hf_growth_clear(&small);
    return found;
}

static void measure_movement(lister *l)
{
    const int64_t *kept = l->history->survival.byte_totals;
    for (uint32_t node = 1; node < l->tree->node_count; node++) {
        size_t last = (node + 1) * l->count - 1;
        int64_t fresh = kept ? HF_MIN(kept[last] - kept[last - 1], l->growth->data_bytes[last]) : 0;
        fresh = HF_MAX(fresh, rise(l->growth->data_bytes + node * l->count, l->count));
        l->movement[node] = HF_MAX(l->movement[node], fresh);
    }
}

/* Opens the groups, and each object of the app's whose named fields account for its movement. */
static void open_containers(lister *l)
{
    int64_t *in_fields = HF_NEW_ZEROED(int64_t, l->tree->node_count);
    for (uint32_t node = 1; node < l->tree->node_count; node++)
        if (l->movement[node] >= l->least &&
            hf_frame_is_named(hf_profile_node_frame(l->tree, node)))
            in_fields[l->tree->parent[node]] += l->movement[node];
    for (uint32_t node = 0; node < l->tree->node_count; node++) {
        hf_frame frame = hf_profile_node_frame(l->tree, node);
        bool is_single = l->history->objects[(node + 1) * l->count - 1] == 1;
        if (hf_bits_has(l->opened, l->tree->parent[node]) &&
            (frame.kind == HF_KIND_GROUP || (is_single && !hf_is_in_library(frame) &&
                                             in_fields[node] > l->movement[node] / 4 * 3)))
            hf_bits_add(l->opened, node);
    }
    hf_free(in_fields);
}

static void add_mover(lister *l, uint32_t node)
{
    static const hf_dismissal_reason reasons[] = {
        [HF_TREND_FLAT] = HF_DISMISSED_REPLACED,
        [HF_TREND_STEADY] = HF_DISMISSED_OFFSET,
        [HF_TREND_SLIGHT] = HF_DISMISSED_UNDER_FLOOR,
        [HF_TREND_SLOWED] = HF_DISMISSED_SLOWED,
        [HF_TREND_LEVELLED_OFF] = HF_DISMISSED_LEVELLED_OFF,
        [HF_TREND_GREW_ONCE] = HF_DISMISSED_GREW_ONCE,
        [HF_TREND_UP_AND_DOWN] = HF_DISMISSED_UP_AND_DOWN,
    };
    const int64_t *bytes = l->growth->data_bytes + node * l->count;
    hf_trend trend = hf_trend_of(bytes, l->count, l->floor);
    if (trend == HF_TREND_SHRANK)
        return;
    bool is_spread = trend == HF_TREND_STEADY &&
                     hf_gain(l->growth->data_bytes, l->count) > hf_gain(bytes, l->count) / 4;
    add(&l->out, l->count, is_spread ? HF_DISMISSED_PARTS_GREW_ONCE : reasons[trend], node, bytes);
}

static void add_movers(lister *l)
{
    measure_movement(l);
    open_containers(l);
    for (uint32_t node = 1; node < l->tree->node_count; node++)
        if (l->movement[node] >= l->least && hf_bits_has(l->opened, l->tree->parent[node]) &&
            !hf_bits_has(l->opened, node) && !hf_bits_has(l->taken, node) &&
            hf_profile_node_frame(l->tree, node).kind != HF_KIND_ENGINE)
            add_mover(l, node);
}

/* The finder leaves these out of `data_bytes`. */
static void add_passing(lister *l)
{
    for (uint32_t node = 1; node < l->tree->node_count; node++) {
        const int64_t *bytes = l->history->byte_totals + node * l->count;
        bool is_counted = l->growth->data_bytes[(l->tree->parent[node] + 1) * l->count - 1] > 0;
        if (!is_counted || hf_bits_has(l->taken, node) || !hf_bits_has(l->growth->passing, node))
            continue;
        l->movement[node] = rise(bytes, l->count);
        if (l->movement[node] >= l->least ||
            (!l->growth->leaks.count &&
             hf_trend_of(bytes, l->count, l->floor / 5) == HF_TREND_STEADY))
            add(&l->out, l->count, HF_DISMISSED_PASSING, node, bytes);
    }
}

/* Each is named, so that a pattern that hides more than was meant shows itself. */
static void add_ignored(lister *l)
{
    for (size_t i = 0; i < l->growth->ignored.count; i++) {
        uint32_t node = l->growth->ignored.items[i];
        const int64_t *bytes = l->history->byte_totals + node * l->count;
        if (hf_gain(bytes, l->count) < LEAST_LISTED_BYTES)
            continue;
        add(&l->out, l->count, HF_DISMISSED_IGNORED, node, bytes);
        l->movement[node] = hf_gain(bytes, l->count);
        take(l, node);
    }
}

static int by_movement(const void *context, uint32_t a, uint32_t b)
{
    const lister *l = context;
    return HF_ORDER(l->movement[l->out.items[b].frame], l->movement[l->out.items[a].frame]);
}

static void add_sum(lister *l, hf_dismissal_reason reason, const int64_t *bytes, int64_t least)
{
    if (hf_gain(bytes, l->count) >= HF_MAX(least, 1))
        add(&l->out, l->count, reason, HF_NONE, bytes);
}

static void add_loaded_files(lister *l)
{
    int64_t *bytes = HF_NEW_ZEROED(int64_t, l->count);
    for (uint32_t node = 1; node < l->tree->node_count; node++)
        if (hf_profile_node_frame(l->tree, node).type == HF_FRAME_SOURCE &&
            hf_profile_node_frame(l->tree, l->tree->parent[node]).kind == HF_KIND_GROUP)
            for (size_t i = 0; i < l->count; i++)
                bytes[i] += l->history->bytes[node * l->count + i];
    add_sum(l, HF_DISMISSED_SOURCE, bytes, l->least);
    hf_free(bytes);
}

hf_dismissals hf_find_dismissed(const hf_history *history, const hf_growth *growth,
                                hf_leak_options options)
{
    uint32_t node_count = history->tree->node_count;
    lister l = {.history = history,
                .tree = history->tree,
                .growth = growth,
                .count = history->count,
                .floor = options.floor_bytes,
                .least = HF_MAX(options.floor_bytes, 1),
                .movement = HF_NEW_ZEROED(int64_t, node_count),
                .taken = hf_bits_new(node_count),
                .opened = hf_bits_new(node_count)};
    if (growth->leaks.count) /* beside a leak, only what might be taken for a bigger one */
        l.least = hf_gain(growth->leaks.items[0].bytes, l.count);
    hf_bits_add(l.opened, HF_ROOT);
    for (size_t i = 0; i < growth->leaks.count; i++)
        take_leak(&l, &growth->leaks.items[i]);
    add_ignored(&l);
    take_descendants(&l);
    hf_dismissals small = find_small_growth(&l, options);
    take_descendants(&l);
    add_movers(&l);
    add_passing(&l);
    HF_SORT_ARRAY(&l.out, by_movement, &l);
    add_loaded_files(&l);
    add_sum(&l, HF_DISMISSED_CODE, growth->code_bytes, 2 * l.least);
    for (size_t i = 0; i < small.count; i++)
        HF_PUSH(&l.out, small.items[i]);
    hf_free(small.items);
    hf_free(l.movement);
    hf_free(l.taken);
    hf_free(l.opened);
    return l.out;
}

void hf_dismissals_clear(hf_dismissals *dismissals)
{
    for (size_t i = 0; i < dismissals->count; i++)
        hf_free(dismissals->items[i].bytes);
    hf_free(dismissals->items);
    *dismissals = (hf_dismissals){0};
}
