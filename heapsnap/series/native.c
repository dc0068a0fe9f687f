/*
 * RSS also rises for harmless reasons, and each is taken off:
 * - V8 reserves more room for the heap, or the heap gains what the snapshots show;
 * - load rises, so that there is more garbage at a time, whose room malloc keeps;
 * - a snapshot takes several times the heap's size, and malloc keeps much of that too;
 * - so a heap that grows makes each snapshot take more than the last.
 * What is left must be above a floor in both halves of the recording.
 */
#include "heapsnap/series/native.h"

#include "base/sort.h"
#include "base/trend.h"

#define MOST_BYTES (INT64_C(1) << 59) /* so that no sum overflows */

/* What happened between the ends of two snapshots. */
typedef struct {
    int64_t gain_bytes;      /* of RSS, less that of the heap's room */
    int64_t snapshots_bytes; /* the part of RSS's gain that came while snapshots were taken */
    int64_t released_bytes;  /* of the heap's room, by the last snapshot's collection */
    int64_t garbage_bytes;   /* the most external memory that was then collected */
} stretch;

static int64_t rise(int64_t before, int64_t after)
{
    return before < 0 || after < 0 ? 0 : HF_MAX(after - before, 0);
}

static stretch measure(const hf_memory_row *rows, size_t from, size_t to)
{
    stretch found = {.gain_bytes = rows[to].rss_bytes - rows[from].rss_bytes -
                                   rise(rows[from].heap_total_bytes, rows[to].heap_total_bytes)};
    size_t open_count = 0;
    hf_memory_row start = {0};
    for (size_t i = from; i <= to; i++) {
        found.garbage_bytes =
            HF_MAX(found.garbage_bytes, rise(rows[to].external_bytes, rows[i].external_bytes));
        if (rows[i].event == HF_MEMORY_SNAPSHOT_START && open_count++ == 0)
            start = rows[i];
        if (rows[i].event == HF_MEMORY_SNAPSHOT_END && open_count > 0 && --open_count == 0) {
            found.snapshots_bytes = HF_MIN(
                found.snapshots_bytes + rise(start.rss_bytes, rows[i].rss_bytes), MOST_BYTES);
            found.released_bytes = rise(rows[i].heap_total_bytes, start.heap_total_bytes);
        }
    }
    return found;
}

/*
 * The extra memory that a snapshot takes once the heap has grown, at the first snapshot's cost for
 * each byte of heap.
 */
static int64_t added_cost(stretch first, int64_t first_heap_bytes, int64_t heap_rise_bytes)
{
    if (first_heap_bytes <= 0)
        return 0;
    double rate = (double)(first.snapshots_bytes + first.released_bytes) / (double)first_heap_bytes;
    return (int64_t)HF_MIN(rate * (double)heap_rise_bytes, (double)MOST_BYTES);
}

/* The rows at which a round of snapshots, one of each thread, has ended. */
static hf_indexes find_ends(const hf_memory_log *log)
{
    enum { SAME_ROUND_MS = 100 };
    hf_indexes ends = {0};
    size_t open_count = 0;
    for (uint32_t i = 0; i < log->count; i++) {
        hf_memory_row row = log->items[i];
        if (row.event == HF_MEMORY_SNAPSHOT_START && open_count++ == 0 && ends.count &&
            row.time_ms - log->items[HF_LAST(&ends)].time_ms < SAME_ROUND_MS)
            ends.count--;
        if (row.event == HF_MEMORY_SNAPSHOT_END && open_count > 0 && --open_count == 0)
            HF_PUSH(&ends, i);
    }
    return ends;
}

/* Over two halves, or over one stretch if there are only two snapshots. */
static void judge(hf_native_growth *out, const hf_memory_row *rows, const hf_indexes *ends,
                  int64_t heap_gain_bytes)
{
    enum { LISTED_ONE_IN = 8, LONE_STRETCH_MULTIPLE = 4, UNEVEN_FLOORS = 5 };
    const size_t marks[] = {ends->items[0], ends->items[ends->count / 2], HF_LAST(ends)};
    size_t count = HF_MIN(ends->count, HF_COUNT(marks));
    stretch first = measure(rows, 0, marks[0]);
    int64_t most_garbage_bytes = first.garbage_bytes;
    int64_t sums[HF_COUNT(marks)] = {0};
    for (size_t i = 1; i < count; i++) {
        stretch now = measure(rows, marks[i - 1], marks[i]);
        int64_t heap_rise_bytes =
            rise(rows[marks[i - 1]].heap_used_bytes, rows[marks[i]].heap_used_bytes);
        /* A leak first fills the room that the last snapshot left, so that RSS rises only when the
         * next one needs it. A later snapshot's rise counts as far as it is above half the
         * first's. */
        sums[i] = sums[i - 1] + now.gain_bytes -
                  HF_MIN(now.snapshots_bytes, first.snapshots_bytes / 2) -
                  added_cost(first, rows[marks[0]].heap_used_bytes, heap_rise_bytes) -
                  rise(most_garbage_bytes, now.garbage_bytes) - HF_MAX(heap_gain_bytes, 0);
        most_garbage_bytes = HF_MAX(most_garbage_bytes, now.garbage_bytes);
    }
    out->unexplained_bytes = HF_MAX(sums[count - 1], 0);
    sums[1] /= count == 2 ? LONE_STRETCH_MULTIPLE : 1; /* which may be all warm-up */
    /* One half may seem low only because the leak filled room that the snapshots left. */
    bool is_large = sums[count - 1] >= UNEVEN_FLOORS * out->floor_bytes;
    if (hf_trend_of(sums, count, out->floor_bytes) == HF_TREND_STEADY)
        out->trend = HF_NATIVE_GROWING;
    else if (hf_trend_of(sums, count, out->floor_bytes / LISTED_ONE_IN) == HF_TREND_STEADY)
        out->trend = is_large ? HF_NATIVE_GROWING : HF_NATIVE_SLIGHT;
    else
        out->trend = HF_NATIVE_EXPLAINED;
}

hf_native_growth hf_judge_native(const hf_memory_log *log, int64_t heap_gain_bytes,
                                 int64_t least_floor_bytes)
{
    enum { USUAL_FLOOR_BYTES = 8000000, FLOOR_ONE_IN = 50 };
    hf_native_growth out = {0};
    hf_indexes ends = find_ends(log);
    for (size_t i = 0; i < ends.count; i++)
        HF_PUSH(&out.rss_bytes, log->items[ends.items[i]].rss_bytes);
    if (ends.count >= 2) {
        out.duration_ms = log->items[HF_LAST(&ends)].time_ms - log->items[ends.items[0]].time_ms;
        out.floor_bytes = HF_MAX(USUAL_FLOOR_BYTES, out.rss_bytes.items[0] / FLOOR_ONE_IN);
        out.floor_bytes = HF_MAX(out.floor_bytes, least_floor_bytes);
        judge(&out, log->items, &ends, heap_gain_bytes);
    }
    hf_free(ends.items);
    return out;
}

/* The language's own classes own no native memory that a snapshot leaves out. */
static hf_wrappers find_growing_wrappers(const hf_history *history)
{
    enum { FEWEST_IN_EACH_HALF = 3, MOST_CLASSES = 3 };
    size_t count = history->count;
    hf_map first_frames = {0};
    hf_matrix *sums = hf_matrix_new(history->tree->node_count, count);
    for (uint32_t node = 1; node < history->tree->node_count; node++) {
        hf_frame frame = hf_profile_node_frame(history->tree, node);
        if (frame.type != HF_FRAME_INSTANCE || frame.origin == HF_ORIGIN_LANGUAGE)
            continue;
        uint64_t *first = hf_map_slot(&first_frames, hf_frame_class_hash(frame) >> 1);
        *first = HF_MIN(*first, node);
        hf_matrix_add(sums, (uint32_t)*first, hf_matrix_row(history->objects, node));
    }
    hf_indexes growing = {0};
    int64_t *gains = HF_NEW(int64_t, history->tree->node_count);
    for (uint32_t node = 1; node < history->tree->node_count; node++) {
        gains[node] = hf_gain(hf_matrix_row(sums, node), count);
        if (hf_trend_of(hf_matrix_row(sums, node), count, FEWEST_IN_EACH_HALF) == HF_TREND_STEADY)
            HF_PUSH(&growing, node);
    }
    hf_sort(growing.items, growing.count, hf_largest_first, gains);
    hf_wrappers found = {0};
    for (size_t i = 0; i < growing.count && i < MOST_CLASSES; i++) {
        const int64_t *objects = hf_matrix_row(sums, growing.items[i]);
        hf_text name = hf_profile_node_frame(history->tree, growing.items[i]).class_name;
        HF_PUSH(&found, (hf_wrapper){hf_text_copy(name), objects[0], objects[count - 1]});
    }
    hf_free(gains);
    hf_free(growing.items);
    hf_matrix_free(sums);
    hf_map_clear(&first_frames);
    return found;
}

hf_finding hf_explain_native(const hf_native_growth *native, const hf_history *history)
{
    size_t count = native->rss_bytes.count;
    hf_finding finding = {
        .cause = HF_CAUSE_NATIVE,
        .pile = HF_NONE,
        .entries = HF_NONE,
        .holder = hf_format(HF_NATIVE_HOLDER),
        .path = hf_format(HF_NATIVE_HOLDER),
        .snapshot_count = count,
        .bytes = HF_NEW(int64_t, count),
        .retention = {HF_CAUSE_NATIVE, .each_bytes = native->unexplained_bytes,
                      .noun = "resident memory (RSS) that is in no snapshot"},
        .fix =
            "close what an addon, a database driver or zlib opens; to find the call, use `diagnose --trace` on Linux, or jemalloc's profiles (docs/native-memory.md)",
        .wrappers = find_growing_wrappers(history)};
    memcpy(finding.bytes, native->rss_bytes.items, count * sizeof *finding.bytes);
    return finding;
}
