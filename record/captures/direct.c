/* Reading the heap out of the process's memory, with no help from V8. */
#include "answers/load/built_heap.h"
#include "base/phase.h"
#include "heapsnap/write.h"
#include "record/captures/capture.h"

/* Shares of a heap's limit: where we get ready to read it, and where we begin to keep a copy. */
static const double filling_share = 0.25;
static const double full_share = 0.5;
static const double copying_growth = 1.15;

static hf_status prepare(hf_cost *out, hf_process *process, hf_error *err)
{
    *out = (hf_cost){0};
    hf_error why = {.message = "the program is not a process of this Linux machine"};
    if (process->family->plan->stacks)
        hf_error_set(&why, HF_USAGE, HF_NO_OFFSET, "it has no allocation stacks");
    else if (!process->direct && !process->direct_refusal && process->vitals.start_ticks)
        (void)hf_direct_open(&process->direct, (int)process->id, &why);
    if (process->direct)
        return HF_OK;
    if (!process->direct_refusal)
        process->direct_refusal = hf_format("%s", why.message);
    return hf_fail(err, HF_IO, HF_NO_OFFSET, "the heap cannot be read directly: %s",
                   process->direct_refusal);
}

/* Its place in the list, or the list's length. The inspector knows a worker only by Node's id. */
static size_t find_thread(const hf_threads *threads, hf_isolate isolate)
{
    size_t i = 0;
    while (i < threads->count &&
           !(threads->items[i]->isolate ? threads->items[i]->isolate == isolate.address
                                        : threads->items[i]->id == isolate.thread_id))
        i++;
    return i;
}

/* This takes the graph. */
static void save(hf_thread *thread, hf_graph *graph, hf_staged_type type)
{
    if (!hf_thread_open_file(thread, type)) {
        hf_graph_free(graph);
        return;
    }
    graph->round = thread->process->family->round;
    hf_phase phase = hf_phase_begin("writing the snapshot");
    hf_graph_write(&thread->file.sink, graph, NULL);
    hf_phase_end(phase);
    hf_built_heap_offer(thread->process->family->plan->built, graph, thread->file.sink.descriptor);
    hf_thread_close_file(thread, true);
}

/* Takes the threads that it has saved out of the list. Fails if that leaves any. */
static hf_status save_isolates(hf_threads *threads, hf_direct_copy *copy, hf_staged_type type,
                               hf_error *err)
{
    hf_process *process = threads->items[0]->process;
    bool carries_ids = hf_compares_snapshots(process->family->plan);
    const hf_isolates *isolates = hf_direct_isolates(copy);
    hf_status status = HF_OK;
    for (size_t i = 0; threads->count && i < isolates->count; i++) {
        hf_isolate isolate = isolates->items[i];
        if (isolate.thread_id != HF_NONE && find_thread(threads, isolate) == threads->count)
            continue;
        hf_direct_heap heap = {0};
        /* The files of a series give their warnings when they are read for the verdict. */
        hf_warnings *warnings = carries_ids ? NULL : process->family->warnings;
        if (hf_direct_build(&heap, copy, i, carries_ids, warnings, err) != HF_OK) {
            status = err->status;
            continue;
        }
        process->handles_sigusr1 |= heap.handles_sigusr1;
        isolate.thread_id = heap.thread_id;
        size_t index = find_thread(threads, isolate);
        if (index < threads->count) {
            hf_thread *thread = threads->items[index];
            threads->items[index] = threads->items[--threads->count];
            thread->id =
                heap.thread_id != HF_NONE && !thread->snapshot_count ? heap.thread_id : thread->id;
            save(thread, heap.graph, type);
        } else {
            hf_graph_free(heap.graph);
        }
    }
    return threads->count ? status : HF_OK;
}

static void take(hf_process *process, hf_threads *threads, hf_staged_type type)
{
    hf_error why;
    hf_status status = HF_MALFORMED;
    for (int attempt = 0; status == HF_MALFORMED && attempt < HF_DIRECT_ATTEMPTS; attempt++) {
        hf_direct_copy *copy = NULL;
        if ((status = hf_direct_take(&copy, process->direct, &why)) == HF_OK)
            status = save_isolates(threads, copy, type, &why);
        hf_direct_copy_free(copy);
    }
    if (status == HF_OK ||
        hf_pid_vitals((int)process->id).start_ticks != process->vitals.start_ticks)
        return;
    hf_family_note_problem(process->family, why.message);
    if (process->family->plan->capture != HF_CAPTURE_AUTO ||
        process->threads.items[0]->snapshot_count || status == HF_LIMIT)
        return;
    /* The next round falls back on V8's snapshot. */
    process->direct_refusal = hf_format("%s", why.message);
    hf_process_close_direct(process);
    process->capture = NULL;
}

const hf_capture hf_direct_capture = {"direct", prepare, take};

bool hf_look_for_sigusr1(hf_process *process)
{
    if (process->capture == &hf_direct_capture)
        return true;
    hf_error unimportant;
    hf_direct_process *direct = NULL;
    hf_status status = hf_direct_open(&direct, (int)process->id, &unimportant);
    for (int attempt = 0;
         direct && attempt < HF_DIRECT_ATTEMPTS && (!attempt || status == HF_MALFORMED);
         attempt++) {
        hf_direct_copy *copy = NULL;
        hf_direct_heap heap = {0};
        if ((status = hf_direct_take(&copy, direct, &unimportant)) == HF_OK)
            status = hf_direct_build(&heap, copy, 0, false, NULL, &unimportant);
        process->handles_sigusr1 = heap.handles_sigusr1;
        hf_graph_free(heap.graph);
        hf_direct_copy_free(copy);
    }
    hf_direct_close(direct);
    return status == HF_OK;
}

/* The last look */

void hf_copy_if_filling(hf_process *process)
{
    const hf_record_plan *plan = process->family->plan;
    double used_bytes = (double)process->threads.items[0]->used_bytes;
    double limit_bytes = (double)process->heap_limit_bytes;
    process->is_filling = process->family->is_ours && hf_may_read_directly(plan) &&
                          limit_bytes > 0 && used_bytes >= filling_share * limit_bytes;
    hf_cost unused;
    hf_error unimportant; /* then only the death is told */
    hf_direct_copy *copy = NULL;
    if (!process->is_filling || process->has_left ||
        prepare(&unused, process, &unimportant) != HF_OK ||
        used_bytes <
            HF_MAX(full_share * limit_bytes, copying_growth * (double)process->copied_bytes))
        return;
    process->copied_bytes = (int64_t)used_bytes;
    if (hf_direct_take(&copy, process->direct, &unimportant) != HF_OK)
        return;
    hf_direct_copy_free(process->last_copy);
    process->last_copy = copy;
}

void hf_save_last_look(hf_process *process)
{
    hf_direct_heap heap = {0};
    hf_error unimportant;
    if (process->last_copy && !process->has_left &&
        hf_direct_build(&heap, process->last_copy, 0, false, NULL, &unimportant) == HF_OK)
        save(process->threads.items[0], heap.graph, HF_STAGED_LAST_LOOK);
    hf_process_close_direct(process);
}
