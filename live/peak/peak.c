#include "live/peak/peak.h"

#include "alloc/heapprofile.h"
#include "alloc/transform.h"
#include "answers/load/input.h"
#include "base/outfile.h"
#include "base/phase.h"
#include "heapsnap/write.h"
#include "live/peak/job.h"
#include "record/program/gaps.h"
#include "record/results/browser.h"
#include "record/results/output.h"
#include "record/results/present.h"
#include "system/folder.h"

#include <stdlib.h>

#define FOLDER_NAME "heapflame-peak"

/* Measuring by what V8 recorded */

/* 0 for a file that cannot be read. */
static int64_t weigh_snapshot(const char *path)
{
    hf_request request = {.command = "peak", .reading.ignores_map_comments = true};
    hf_heap *heap = NULL;
    hf_error unimportant;
    (void)hf_input_read_heap(&heap, &request, path, &unimportant);
    int64_t bytes = heap ? (int64_t)heap->graph->total_bytes : 0;
    hf_heap_free(heap);
    return bytes;
}

/* Gives each process that has no copy the size of its largest snapshot, or else of its samples. */
static void measure_recordings(hf_peak_job *job)
{
    const hf_process_family *family = &job->recorder.family;
    for (size_t i = 0; i < family->threads.count; i++) {
        const hf_thread *thread = family->threads.items[i];
        hf_climb *climb = hf_climb_of(job, thread->process);
        if (!climb || climb->trigger.highest_bytes)
            continue;
        for (uint32_t round = 1; round <= family->round; round++) {
            char *path = hf_snapshot_path(thread, round);
            hf_climb_note(climb, (uint32_t)thread->id, weigh_snapshot(path),
                          job->round_seconds.items[round - 1]);
            hf_free(path);
        }
        if (!thread->snapshot_count)
            hf_climb_note(climb, (uint32_t)thread->id, thread->heaviest_profile.bytes,
                          thread->heaviest_profile.seconds - job->start_seconds);
    }
}

/* Keeping */

/* Takes over `from`. *out is NULL on failure. */
static hf_status keep_file(char **out, char *from, const char *folder, const char *ending,
                           hf_error *err)
{
    char *path = hf_format("%s/peak.%s", folder, ending);
    hf_status status = hf_move_file(from, path, err);
    hf_free(from);
    if (status != HF_OK)
        hf_free(path);
    *out = status == HF_OK ? path : NULL;
    return status;
}

/* Our scripts in the job are no part of its stacks. */
static hf_status keep_allocations(hf_peak *out, const hf_profile *allocations, const char *folder,
                                  hf_error *err)
{
    hf_pattern *ours = NULL;
    hf_outfile file;
    out->profile = hf_format("%s/peak.heapprofile", folder);
    hf_status status = hf_pattern_compile(&ours, "/heapflame-[a-z]+\\.js", err);
    if (status == HF_OK)
        status = hf_outfile_open_private(&file, out->profile, err);
    if (status == HF_OK) {
        hf_profile *profile = hf_profile_hide(allocations, ours);
        hf_heapprofile_write(&file.sink, profile);
        hf_profile_free(profile);
        status = hf_outfile_close(&file, HF_OK, err);
    }
    hf_pattern_free(ours);
    return status;
}

/* Takes over the graph. */
static hf_status keep_graph(hf_peak *out, hf_graph *graph, const char *folder, hf_error *err)
{
    hf_outfile file;
    out->snapshot = hf_format("%s/peak.heapsnapshot", folder);
    hf_status status = hf_outfile_open_private(&file, out->snapshot, err);
    if (status != HF_OK) {
        hf_graph_free(graph);
        return status;
    }
    hf_graph_write(&file.sink, graph, NULL);
    hf_built_heap_offer(&out->built, graph, file.sink.descriptor);
    return hf_outfile_close(&file, HF_OK, err);
}

static hf_status keep_copy(hf_peak *out, hf_climb *climb, const char *folder, hf_error *err)
{
    hf_warnings *warnings = climb->process->family->warnings;
    hf_direct_heap heap;
    hf_error why;
    if (hf_climb_build(&heap, climb, warnings, &why) != HF_OK) {
        hf_warn(warnings, "the holders of the peak are not known: %s", why.message);
        return HF_OK;
    }
    hf_status status = keep_graph(out, heap.graph, folder, err);
    if (status == HF_OK && heap.allocations && hf_profile_total(heap.allocations, 0))
        status = keep_allocations(out, heap.allocations, folder, err);
    hf_profile_free(heap.allocations);
    return status;
}

static hf_status keep_files(hf_peak *out, const hf_peak_job *job, hf_climb *climb,
                            const char *folder, hf_error *err)
{
    const hf_thread *thread = hf_thread_find(climb->process, climb->thread_id);
    hf_status status = hf_folder_hide_from_git(folder, err);
    if (status == HF_OK && climb->highest.copy)
        status = keep_copy(out, climb, folder, err);
    for (uint32_t round = 1; status == HF_OK && thread && round <= job->round_seconds.count;
         round++)
        if (job->round_seconds.items[round - 1] == climb->at_seconds)
            status = keep_file(&out->snapshot, hf_snapshot_path(thread, round), folder,
                               "heapsnapshot", err);
    if (status != HF_OK || out->profile || !thread || !thread->heaviest_profile.bytes)
        return status;
    return keep_file(&out->profile,
                     hf_staged_path(job->recorder.family.staging, thread->heaviest_profile.name),
                     folder, "heapprofile", err);
}

/* Describing */

static int largest_first(const void *a, const void *b)
{
    return HF_ORDER(((const hf_peak_part *)b)->peak_bytes, ((const hf_peak_part *)a)->peak_bytes);
}

static void list_parts(hf_peak *out, const hf_peak_job *job)
{
    const hf_process_family *family = &job->recorder.family;
    for (size_t i = 0; i < family->threads.count; i++) {
        const hf_thread *thread = family->threads.items[i];
        const hf_climb *climb = hf_climb_of(job, thread->process);
        hf_thread_key key = {thread->process->id, (uint32_t)thread->id};
        hf_peak_part part = {hf_thread_name(thread),
                             hf_thread_bytes_at(&job->timeline, key, out->at_seconds),
                             hf_thread_peak_bytes(&job->timeline, key),
                             climb && !thread->id ? climb->highest_rss_bytes : 0};
        HF_PUSH(&out->parts, part);
        out->rss_bytes = HF_MAX(out->rss_bytes, part.rss_bytes);
        out->process_count += !thread->id;
    }
    if (out->parts.count)
        qsort(out->parts.items, out->parts.count, sizeof *out->parts.items, largest_first);
}

static char *first_line_of(const char *message)
{
    return hf_format("%.*s", (int)strcspn(message, "\n"), message);
}

/* By how much the job may have passed `peak_bytes` between two copies. */
static int64_t unseen_bytes(const hf_peak_job *job, const hf_climb *foremost, int64_t peak_bytes)
{
    int64_t bytes = HF_MAX(foremost->ceiling_bytes, foremost->brief_bytes) - foremost->live_bytes;
    for (size_t i = 0; i < job->climbs.count; i++)
        bytes = HF_MAX(bytes, job->climbs.items[i].brief_bytes - peak_bytes);
    return HF_MAX(bytes, 0);
}

static hf_peak describe(const hf_peak_job *job, const hf_climb *climb)
{
    const hf_process_family *family = &job->recorder.family;
    const hf_thread *thread = hf_thread_find(climb->process, climb->thread_id);
    hf_peak_moment highest = hf_timeline_peak(&job->timeline);
    hf_peak peak = {.capture = HF_PEAK_DIRECT,
                    .live_bytes = highest.live_bytes,
                    .unseen_bytes = unseen_bytes(job, climb, highest.live_bytes),
                    .exit_status = job->recorder.ending.exit_status,
                    .is_cut_short = climb->lacked_memory,
                    .rss_bytes = job->highest_rss_bytes,
                    .at_seconds = highest.seconds,
                    .job_seconds = HF_MAX(job->seconds, highest.seconds),
                    .thread = thread ? hf_thread_name(thread) : hf_process_name(climb->process),
                    .thread_seconds = climb->at_seconds,
                    .moments = hf_timeline_chart(&job->timeline)};
    if (!climb->highest.copy)
        peak.capture = thread && thread->snapshot_count ? HF_PEAK_V8 : HF_PEAK_SAMPLING;
    if (climb->refusal)
        peak.direct_refusal = first_line_of(climb->refusal);
    hf_error gap;
    if (hf_check_family(family, 0, &gap) != HF_OK && hf_find_casualty(family))
        peak.death = first_line_of(gap.message);
    for (size_t i = 0; i < family->processes.count; i++)
        if (family->processes.items[i]->unseen_because)
            hf_warn(family->warnings, "%s is not counted: %s", family->processes.items[i]->script,
                    family->processes.items[i]->unseen_because);
    list_parts(&peak, job);
    return peak;
}

static hf_status fail_as_unmeasured(const hf_peak_job *job, hf_error *err)
{
    hf_status status = hf_check_reach(&job->recorder, err);
    if (status == HF_OK)
        status = hf_check_family(&job->recorder.family, 0, err);
    return status != HF_OK
               ? status
               : hf_fail(err, HF_IO, HF_NO_OFFSET, "the job ended before it could be measured");
}

/* The caller clears *out and frees *folder in any case. */
static hf_status keep(hf_peak *out, char **folder, hf_peak_job *job, const hf_request *request,
                      hf_error *err)
{
    measure_recordings(job);
    hf_climb *climb = hf_foremost_climb(job);
    if (!climb)
        return fail_as_unmeasured(job, err);
    if (job->capture == HF_CAPTURE_DIRECT && !climb->highest.copy)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "the heap cannot be read directly: %s",
                       climb->refusal ? climb->refusal : "no copy of it was whole");
    *out = describe(job, climb);
    hf_status status = hf_make_result_folder(folder, request, FOLDER_NAME, err);
    if (status == HF_OK)
        status = keep_files(out, job, climb, *folder, err);
    return status == HF_OK && !out->snapshot && !out->profile ? fail_as_unmeasured(job, err)
                                                              : status;
}

static hf_status show(hf_peak *peak, const hf_peak_search *search, const char *folder,
                      hf_error *err)
{
    char *report = hf_format("%s/report.html", folder);
    hf_status status = hf_present_peak(peak, search->request, report, err);
    if (status == HF_OK)
        hf_note("the peak and a report are in %s", folder);
    if (status == HF_OK && search->opens)
        hf_open_in_browser(report, search->request->warnings);
    hf_free(report);
    return status;
}

static hf_status find_in(hf_ending *out, const hf_peak_search *search, const char *staging,
                         hf_error *err)
{
    hf_peak_job job = {.capture = search->capture};
    hf_peak peak = {0};
    char *folder = NULL;
    hf_interrupts_catch();
    hf_status status =
        hf_peak_job_run(&job, search->command, staging, search->request->warnings, err);
    *out = job.recorder.ending;
    if (status == HF_OK)
        status = keep(&peak, &folder, &job, search->request, err);
    hf_folder_remove(staging);
    hf_interrupts_release();
    hf_peak_job_clear(&job);
    if (status == HF_OK)
        status = show(&peak, search, folder, err);
    hf_peak_clear(&peak);
    hf_free(folder);
    return status;
}

hf_status hf_find_peak(hf_ending *out, const hf_peak_search *search, hf_error *err)
{
    *out = (hf_ending){0};
    char *staging = NULL;
    hf_status status = hf_check_presentable(search->request, err);
    if (status == HF_OK)
        status = hf_make_staging_folder(&staging, search->request, err);
    if (status == HF_OK)
        status = find_in(out, search, staging, err);
    hf_free(staging);
    return status;
}
