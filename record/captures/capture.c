#include "record/captures/capture.h"

#include "base/machine.h"
#include "base/phase.h"
#include "base/units.h"
#include "inspector/message.h"

/* A full collection of a larger heap would itself be a stall. */
enum { MOST_COLLECTED_BYTES = 250000000 };

static const double collecting_seconds = 2;

typedef struct {
    hf_cost cost;
    hf_memory_bound room;
    hf_harm harm;
} estimate;

static hf_status prepare_sampling(hf_cost *out, hf_process *process, hf_error *err)
{
    *out = (hf_cost){0};
    return hf_reach_inspector(process, process->family->processes.count > 1, err);
}

const hf_capture hf_sampling_capture = {"sampling", prepare_sampling, NULL};

static hf_status estimate_v8(estimate *out, hf_process *process, hf_error *err)
{
    const hf_process_family *family = process->family;
    hf_status status = hf_v8_capture.prepare(&out->cost, process, err);
    /* Between two test files, a pause holds up nothing but the next one. */
    for (size_t i = 0; i < process->threads.count; i++)
        if (process->threads.items[i]->awaits_test_file)
            out->cost.pause_seconds = 0;
    out->room = process->vitals.start_ticks ? hf_memory_room((int64_t)process->id)
                                            : (hf_memory_bound){SIZE_MAX, NULL};
    int64_t room_bytes =
        out->room.bytes == SIZE_MAX ? process->room_bytes : (int64_t)out->room.bytes;
    if (out->room.bytes == SIZE_MAX)
        out->room = (hf_memory_bound){hf_size_of((uint64_t)room_bytes), "its machine or container"};
    bool accepts_stall = family->is_ours || family->plan->mode != HF_RECORD_DIAGNOSIS;
    out->harm = hf_harm_of(out->cost,
                           (hf_circumstances){room_bytes, accepts_stall, process->capture != NULL});
    return status;
}

/* The readings count garbage, which costs a snapshot nothing. Says whether they have changed. */
static bool measure_without_garbage(hf_process *process)
{
    hf_thread *main = process->threads.items[0];
    if (main->used_bytes > MOST_COLLECTED_BYTES || main->leaving_seconds > 0)
        return false;
    hf_inspector *inspector = &process->link.inspector;
    double *timeout_seconds = &inspector->carrier.connection.timeout_seconds;
    hf_sink reply = {0};
    hf_error unimportant; /* a thread in a long loop never gets to it */
    *timeout_seconds = collecting_seconds;
    if (hf_inspector_ask(NULL, inspector, (hf_rpc){.method = "HeapProfiler.collectGarbage"},
                         &unimportant) == HF_OK)
        (void)hf_inspector_ask(&reply, inspector, (hf_rpc){.method = "Runtime.getHeapUsage"},
                               &unimportant);
    *timeout_seconds = process->family->plan->timeout_seconds;
    int64_t used_bytes = hf_message_number(hf_sink_contents(&reply), "result.usedSize");
    hf_sink_free(&reply);
    main->used_bytes = used_bytes < 0 ? main->used_bytes : used_bytes;
    return used_bytes >= 0;
}

static hf_status refuse(hf_process *process, estimate v8, hf_error *err)
{
    char *name = hf_process_name(process);
    char *harm = v8.harm == HF_MAY_KILL
                     ? hf_format("may kill it: it can take %s more memory, and %s leaves only %s",
                                 hf_bytes_text(v8.cost.memory_bytes).text, v8.room.origin,
                                 hf_bytes_text((int64_t)v8.room.bytes).text)
                     : hf_format("would stop it for about %.0f s, and can take %s more memory",
                                 v8.cost.pause_seconds, hf_bytes_text(v8.cost.memory_bytes).text);
    hf_error_set(err, HF_LIMIT, HF_NO_OFFSET,
                 "V8's snapshot of %s, %s\n%s, and then give --capture v8 to take it all the same. "
                 "`heapflame diagnose --capture sampling` is safe.\n"
                 "A direct read would be safe too, but %s",
                 name, harm,
                 v8.harm == HF_MAY_KILL ? "Allow it more memory, or accept the risk"
                                        : "Send its traffic elsewhere",
                 process->direct_refusal);
    process->capture = &hf_sampling_capture;
    hf_free(harm);
    hf_free(name);
    return HF_LIMIT;
}

static hf_status choose_safely(const hf_capture **out, hf_process *process, hf_error *err)
{
    hf_cost unused;
    *out = &hf_direct_capture;
    if (process->capture == &hf_direct_capture || (!process->is_connected && process->direct))
        return HF_OK;
    estimate v8;
    hf_status status = estimate_v8(&v8, process, err);
    if (status == HF_OK && v8.harm != HF_CHEAP && measure_without_garbage(process))
        status = estimate_v8(&v8, process, err);
    if (status != HF_OK)
        return status;
    if (v8.harm != HF_CHEAP && hf_direct_capture.prepare(&unused, process, err) == HF_OK) {
        hf_note("V8's snapshot would stop %s for about %.0f s, so its heap is read directly",
                process->script, v8.cost.pause_seconds);
        return HF_OK;
    }
    *out = &hf_v8_capture;
    if (v8.harm == HF_DEAR)
        hf_note("V8's snapshot will stop %s for about %.0f s", process->script,
                v8.cost.pause_seconds);
    return v8.harm > HF_DEAR ? refuse(process, v8, err) : HF_OK;
}

hf_status hf_choose_capture(hf_process *process, hf_error *err)
{
    hf_process_family *family = process->family;
    hf_capture_choice named = family->plan->capture;
    const hf_capture *capture = named == HF_CAPTURE_V8 ? &hf_v8_capture : &hf_direct_capture;
    hf_cost unused;
    hf_status status = named == HF_CAPTURE_AUTO ? choose_safely(&capture, process, err)
                                                : capture->prepare(&unused, process, err);
    if (status != HF_OK)
        return status;
    /* V8 and a direct read give objects different ids, so a change of capture discards the earlier
     * snapshots. */
    for (size_t i = 0;
         process->capture && process->capture != capture && i < process->threads.count; i++)
        for (uint32_t round = 1; round < family->round; round++)
            hf_discard_snapshot(process->threads.items[i], round);
    process->capture = capture;
    return HF_OK;
}
