#include "record/process/signs.h"

#include "base/phase.h"
#include "system/footprint.h"

hf_outside_reading hf_read_outside(const hf_process *process)
{
    hf_footprint now = hf_pid_footprint((int)process->id);
    hf_outside_reading reading = {(int64_t)((hf_now_seconds() - process->born_seconds) * 1000),
                                  now.anonymous_bytes,
                                  .arena_bytes = now.arena_bytes,
                                  .wasm_bytes = now.wasm_bytes,
                                  .malloc_bytes = now.malloc_bytes,
                                  .thread_count = now.thread_count};
    for (size_t i = 0; i < process->threads.count; i++)
        if (!process->threads.items[i]->has_ended)
            reading.heap_bytes += process->threads.items[i]->heap_bytes;
    return reading;
}

/* The memory log has them for the moments around a snapshot. */
static int64_t last_external_bytes(const hf_process *process, hf_memory_event event)
{
    for (size_t i = process->log.count; i-- > 0;)
        if (process->log.items[i].event == event)
            return HF_MAX(process->log.items[i].external_bytes, 0);
    return 0;
}

void hf_note_signs(const hf_process_family *family, bool is_after_snapshot)
{
    for (size_t i = 0; i < family->processes.count; i++) {
        hf_process *process = family->processes.items[i];
        if (process->has_ended || !process->threads.count || !process->vitals.start_ticks)
            continue;
        if (is_after_snapshot && process->signs.count)
            HF_LAST(&process->signs).reading.external_bytes =
                last_external_bytes(process, HF_MEMORY_SNAPSHOT_START);
        hf_sign sign = {is_after_snapshot, hf_read_outside(process),
                        process->threads.items[0]->used_bytes};
        sign.reading.external_bytes = last_external_bytes(process, HF_MEMORY_SNAPSHOT_END);
        HF_PUSH(&process->signs, sign);
    }
}

/* Bytes a second. For each object that the heap gains, V8 keeps its id in malloc's memory. */
static int64_t rate_between(const hf_sign *from, const hf_sign *to)
{
    hf_outside_reading a = from->reading;
    hf_outside_reading b = to->reading;
    int64_t gain = HF_MAX(hf_outside_bytes(b) - hf_outside_bytes(a), b.wasm_bytes - a.wasm_bytes);
    gain = HF_MAX(gain, b.malloc_bytes - a.malloc_bytes - (b.external_bytes - a.external_bytes));
    gain -= HF_MAX(to->heap_used_bytes - from->heap_used_bytes, 0);
    return gain * 1000 / HF_MAX(b.time_ms - a.time_ms, 1);
}

hf_suspicion hf_suspicion_of(const hf_process *process)
{
    enum { LOOKS = 3, FEWEST_THREADS = 2 };
    hf_suspicion out = {0};
    const hf_sign *last[LOOKS] = {0}; /* after a snapshot, newest first */
    size_t count = 0;
    for (size_t i = process->signs.count; i-- > 0;) {
        const hf_sign *sign = &process->signs.items[i];
        out.is_high |=
            hf_outside_bytes(sign->reading) >= HF_OUTSIDE_NODES_BYTES + HF_OUTSIDE_MUCH_BYTES;
        if (sign->is_after_snapshot && count < LOOKS)
            last[count++] = sign;
    }
    if (count < LOOKS)
        return (hf_suspicion){0};
    out.untouched = process->signs.items[0].reading;
    int64_t rate = HF_MIN(rate_between(last[1], last[0]), rate_between(last[2], last[0]));
    out.rate = rate >= HF_OUTSIDE_LEAST_RATE ? rate : 0;
    out.gains_threads =
        last[0]->reading.thread_count > last[2]->reading.thread_count &&
        last[0]->reading.thread_count >= out.untouched.thread_count + FEWEST_THREADS;
    hf_outside_reading items[LOOKS] = {last[2]->reading, last[1]->reading, last[0]->reading};
    hf_outside_readings readings = {items, .count = LOOKS};
    out.is_uneven = !hf_outside_is_level(&readings);
    /* Buffers are counted a moment apart from the rest, so it must be level with them too. */
    for (size_t i = 0; i < LOOKS; i++)
        items[i].external_bytes = 0;
    out.is_uneven |= !hf_outside_is_level(&readings);
    return out;
}
