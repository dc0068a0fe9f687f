#include "live/pacing/assess.h"

#include "answers/series/series.h"
#include "answers/series/tracing.h"
#include "base/trend.h"
#include "record/process/signs.h"

#include <inttypes.h>
#include <unistd.h>

bool hf_thread_fills(const hf_thread *thread, const hf_window *window)
{
    for (size_t i = 0; i < window->count; i++)
        if (!hf_has_snapshot(thread, window->rounds[i]))
            return false;
    return true;
}

/* Under the name by which the snapshots of the process's main thread find it. */
static hf_status stage_memory_log(const hf_process *process, hf_error *err)
{
    char *path =
        hf_format("%s/%" PRIu64 ".0" HF_MEMORY_LOG_ENDING, process->family->staging, process->id);
    (void)unlink(path);
    hf_status status = hf_write_memory_log(process, path, err);
    hf_free(path);
    return status;
}

/* Longer intervals would take minutes to settle what the examination of that memory does at once.
 */
static void leave_rss_to_examination(hf_judgement *judgement, const hf_process_family *family)
{
    bool is_suspected = false;
    for (size_t i = 0; i < family->processes.count; i++)
        is_suspected |= hf_suspicion_of(family->processes.items[i]).rate > 0;
    for (size_t i = 0; is_suspected && i < judgement->series.count; i++)
        if (judgement->series.items[i].native.trend == HF_NATIVE_SLIGHT)
            judgement->series.items[i].native.trend = HF_NATIVE_EXPLAINED;
}

/* The worst series decides, but "No leak" must hold for all of them. */
static void sum_up(hf_assessment *out, const hf_judgement *judgement)
{
    const hf_series *worst = &judgement->series.items[0];
    hf_look *look = &out->look;
    look->snapshot_count = worst->count;
    look->verdict = hf_series_verdict_of(worst);
    look->is_settled = true;
    for (size_t i = 0; i < worst->findings.count; i++)
        out->found_bytes += hf_gain(worst->findings.items[i].bytes, worst->count);
    if (worst->findings.count)
        hf_write_probes(&out->probes, worst);
    size_t count = look->verdict == HF_SERIES_CLEAN ? judgement->series.count : 1;
    for (size_t i = 0; i < count; i++) {
        look->widening = HF_MAX(look->widening, hf_series_widening(&judgement->series.items[i]));
        look->is_settled &= hf_series_is_settled(&judgement->series.items[i]);
    }
}

hf_status hf_assess(hf_assessment *out, const hf_process_family *family, const hf_window *window,
                    const hf_request *request, hf_error *err)
{
    hf_sink_free(&out->probes);
    *out = (hf_assessment){0};
    hf_names paths = {0};
    hf_threads owners = {0}; /* the thread of each path */
    hf_status status = HF_OK;
    for (size_t i = 0; status == HF_OK && i < family->threads.count; i++) {
        hf_thread *thread = family->threads.items[i];
        if (!hf_thread_fills(thread, window)) {
            out->look.has_latecomer |= !thread->has_ended && thread->snapshot_count > 0;
            continue;
        }
        for (size_t j = 0; j < window->count; j++) {
            HF_PUSH(&paths, hf_snapshot_path(thread, window->rounds[j]));
            HF_PUSH(&owners, thread);
        }
        if (!thread->id)
            status = stage_memory_log(thread->process, err);
    }

    /* The final answer gives these warnings again, with the files' lasting names. */
    hf_request quiet = *request;
    quiet.warnings = NULL;
    quiet.series.seconds = window->ran_seconds[window->count - 1] - window->ran_seconds[0];
    hf_judgement judgement = {0};
    if (status == HF_OK && paths.count)
        status = hf_series_read(&judgement, &quiet, &paths, 0, err);
    if (status == HF_OK && judgement.series.count) {
        leave_rss_to_examination(&judgement, family);
        sum_up(out, &judgement);
        for (size_t i = 0; i < paths.count; i++)
            if (strcmp(paths.items[i], judgement.series.items[0].paths[0]) == 0)
                out->thread = owners.items[i];
    }
    hf_judgement_clear(&judgement);
    hf_names_clear(&paths);
    hf_free(owners.items);
    return status;
}
