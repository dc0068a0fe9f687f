#include "heapsnap/outside/kinds.h"

static const hf_outside_descriptor descriptors[HF_OUTSIDE_KIND_COUNT] = {
    [HF_OUTSIDE_LEAK] = {"leak", "memory that native code allocates and does not free",
                         HF_CAUSE_NATIVE, NULL},
    [HF_OUTSIDE_LATE_GARBAGE] =
        {"late-garbage",
         "garbage that V8 collects late, since it does not know how much native memory its objects own",
         HF_CAUSE_NATIVE,
         "free such objects yourself if they have a method for it, or reuse them; an addon should "
         "tell V8 their size with napi_adjust_external_memory"},
    [HF_OUTSIDE_FRAGMENTATION] =
        {"fragmentation", "free room that malloc keeps between blocks that are in use",
         HF_CAUSE_NATIVE,
         "run with MALLOC_ARENA_MAX=2, or with another allocator, as in LD_PRELOAD=libjemalloc.so.2"},
    [HF_OUTSIDE_THREADS] = {"threads", "the memory of threads that are started and do not end",
                            HF_CAUSE_THREADS, NULL},
    [HF_OUTSIDE_WASM] = {"wasm", "WebAssembly memory, which never shrinks", HF_CAUSE_WASM, NULL},
    [HF_OUTSIDE_MAPPED] =
        {"mapped",
         "memory that native code maps itself, or gets from an allocator other than glibc's",
         HF_CAUSE_NATIVE, NULL},
};

const hf_outside_descriptor *hf_describe_outside(hf_outside_kind kind)
{
    return &descriptors[kind];
}

static int64_t positive(int64_t bytes)
{
    return HF_MAX(bytes, 0);
}

/* V8 counts WebAssembly memories as external too. */
static int64_t buffer_bytes(hf_outside_reading reading)
{
    return positive(reading.external_bytes - reading.wasm_bytes);
}

static int64_t other_bytes(hf_outside_reading r)
{
    return r.anonymous_bytes - r.heap_bytes - r.arena_bytes - r.wasm_bytes;
}

/* A large block is in use, but in no arena. */
static int64_t large_block_bytes(hf_outside_reading reading)
{
    return positive(reading.malloc_bytes - reading.arena_bytes);
}

int64_t hf_outside_bytes(hf_outside_reading r)
{
    return other_bytes(r) + r.wasm_bytes + r.malloc_bytes - large_block_bytes(r) - r.external_bytes;
}

bool hf_outside_is_level(const hf_outside_readings *readings)
{
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (size_t i = 0; i < readings->count; i++) {
        least = HF_MIN(least, hf_outside_bytes(readings->items[i]));
        most = HF_MAX(most, hf_outside_bytes(readings->items[i]));
    }
    int64_t span_ms = HF_LAST(readings).time_ms - readings->items[0].time_ms;
    return most - least < span_ms * (HF_OUTSIDE_LEAST_RATE / 1000);
}

bool hf_outside_gains_less(const hf_outside_readings *readings, int64_t rate)
{
    if (readings->count < 2)
        return false;
    hf_outside_reading first = readings->items[0];
    hf_outside_reading last = HF_LAST(readings);
    return (double)(hf_outside_bytes(last) - hf_outside_bytes(first)) <
           (double)rate * (double)(last.time_ms - first.time_ms) / 1000;
}

int64_t hf_outside_steady_bytes(const hf_outside_log *log)
{
    const hf_outside_readings *untouched = &log->stages[HF_STAGE_UNTOUCHED];
    const hf_outside_readings *collected = &log->stages[HF_STAGE_COLLECTED];
    if (!untouched->count || !collected->count)
        return 0;
    int64_t bytes =
        HF_MIN(hf_outside_bytes(untouched->items[0]), hf_outside_bytes(HF_LAST(collected))) -
        HF_LAST(collected).wasm_bytes;
    return bytes >= HF_OUTSIDE_NODES_BYTES + HF_OUTSIDE_MUCH_BYTES ? bytes : 0;
}

/* What a kind gained in one stretch, beyond the bytes that snapshots explain. */
static int64_t gain_of(hf_outside_kind kind, hf_outside_reading from, hf_outside_reading to,
                       int64_t heap_bytes)
{
    int64_t in_use = to.malloc_bytes - from.malloc_bytes;
    int64_t arenas = to.arena_bytes - from.arena_bytes;
    int64_t explained = HF_MAX(heap_bytes, buffer_bytes(to) - buffer_bytes(from));
    switch (kind) {
    case HF_OUTSIDE_LEAK:
        return in_use - explained;
    case HF_OUTSIDE_FRAGMENTATION:
        return arenas - positive(in_use);
    case HF_OUTSIDE_WASM:
        return to.wasm_bytes - from.wasm_bytes;
    case HF_OUTSIDE_MAPPED:
        return other_bytes(to) - other_bytes(from) - positive(in_use - arenas) -
               positive(explained - positive(in_use));
    default:
        return 0;
    }
}

/* 0 unless it gained in every stretch. */
static int64_t steady_gain(hf_outside_kind kind, const hf_outside_log *log, int64_t heap_rate)
{
    const hf_outside_readings *readings = &log->stages[HF_STAGE_COLLECTED];
    double least_rate = (double)(log->least_rate ? log->least_rate : HF_OUTSIDE_LEAST_RATE);
    int64_t sum = 0;
    for (size_t i = 1; i < readings->count; i++) {
        hf_outside_reading from = readings->items[i - 1];
        hf_outside_reading to = readings->items[i];
        double seconds = (double)(to.time_ms - from.time_ms) / 1000;
        int64_t heap_bytes = (int64_t)HF_MIN((double)heap_rate * seconds, 0x1p50);
        int64_t gain = gain_of(kind, from, to, heap_bytes);
        /* A heap that grows fast brings tables of V8's with it, and blurs every reading. */
        if ((double)gain < least_rate * seconds || (kind != HF_OUTSIDE_WASM && gain < heap_bytes))
            return 0;
        sum += gain;
    }
    return sum;
}

/* Threads come one at a time, so one stretch may have none. A pool's come once. */
static bool threads_pile_up(const hf_outside_readings *readings)
{
    size_t rises = 0;
    for (size_t i = 1; i < readings->count; i++) {
        if (readings->items[i].thread_count < readings->items[i - 1].thread_count)
            return false;
        rises += readings->items[i].thread_count > readings->items[i - 1].thread_count;
    }
    return rises > 0 && rises + 2 >= readings->count;
}

bool hf_outside_may_grow(const hf_outside_log *log)
{
    bool may_grow = threads_pile_up(&log->stages[HF_STAGE_COLLECTED]);
    for (hf_outside_kind kind = 0; kind < HF_OUTSIDE_KIND_COUNT; kind++)
        may_grow |= steady_gain(kind, log, 0) > 0;
    return may_grow;
}

static void add(hf_outside_shares *shares, hf_outside_share share)
{
    for (size_t i = 0; i < shares->count; i++)
        if (shares->items[i].kind == share.kind)
            return;
    if (share.bytes < (share.grows ? 1 : HF_OUTSIDE_MUCH_BYTES))
        return;
    size_t at = shares->count++;
    for (; at > 0 && shares->items[at - 1].grows == share.grows &&
           shares->items[at - 1].bytes < share.bytes;
         at--)
        shares->items[at] = shares->items[at - 1];
    shares->items[at] = share;
}

/* Each thread has a heap, an arena and a stack, which would show as every other kind. */
static void add_growing(hf_outside_shares *out, const hf_outside_log *log, int64_t heap_rate)
{
    const hf_outside_readings *collected = &log->stages[HF_STAGE_COLLECTED];
    hf_outside_reading first = collected->items[0];
    hf_outside_reading last = HF_LAST(collected);
    if (threads_pile_up(collected)) {
        int64_t bytes = HF_MAX(last.anonymous_bytes - first.anonymous_bytes,
                               last.malloc_bytes - first.malloc_bytes);
        add(out, (hf_outside_share){HF_OUTSIDE_THREADS, HF_MAX(bytes, 1), true});
        return;
    }
    for (hf_outside_kind kind = 0; kind < HF_OUTSIDE_KIND_COUNT; kind++)
        add(out, (hf_outside_share){kind, steady_gain(kind, log, heap_rate), true});
}

/* What our collections freed, or what piles up much faster once they have stopped. */
static int64_t late_garbage_bytes(const hf_outside_log *log)
{
    enum { LEAST_MULTIPLE = 4 };
    const hf_outside_readings *collected = &log->stages[HF_STAGE_COLLECTED];
    const hf_outside_readings *untouched = &log->stages[HF_STAGE_UNTOUCHED];
    const hf_outside_readings *alone = &log->stages[HF_STAGE_ALONE];
    if (collected->count < 2)
        return 0;
    hf_outside_reading first = collected->items[0];
    hf_outside_reading last = HF_LAST(collected);
    double rate = (double)(hf_outside_bytes(last) - hf_outside_bytes(first)) /
                  (double)(last.time_ms - first.time_ms);
    int64_t most =
        untouched->count ? hf_outside_bytes(untouched->items[0]) - hf_outside_bytes(last) : 0;
    for (size_t i = 0; i < alone->count; i++) {
        int64_t gain = hf_outside_bytes(alone->items[i]) - hf_outside_bytes(last);
        if ((double)gain > LEAST_MULTIPLE * rate * (double)(alone->items[i].time_ms - last.time_ms))
            most = HF_MAX(most, gain);
    }
    return most;
}

hf_outside_shares hf_judge_outside(const hf_outside_log *log, int64_t heap_rate)
{
    hf_outside_shares out = {0};
    const hf_outside_readings *untouched = &log->stages[HF_STAGE_UNTOUCHED];
    const hf_outside_readings *collected = &log->stages[HF_STAGE_COLLECTED];
    if (collected->count > HF_OUTSIDE_STRETCHES)
        add_growing(&out, log, heap_rate);
    add(&out, (hf_outside_share){HF_OUTSIDE_LATE_GARBAGE, late_garbage_bytes(log), false});
    if (untouched->count) { /* later, malloc also keeps the room that snapshots took */
        hf_outside_reading first = untouched->items[0];
        add(&out, (hf_outside_share){HF_OUTSIDE_FRAGMENTATION,
                                     first.arena_bytes - first.malloc_bytes, false});
        add(&out, (hf_outside_share){HF_OUTSIDE_WASM, first.wasm_bytes, false});
    }
    return out;
}
