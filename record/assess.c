#include "record/assess.h"

#include "answers/series/series.h"
#include "answers/series/tracing.h"
#include "record/folder.h"

#include <inttypes.h>
#include <unistd.h>

bool hf_thread_fills(const hf_subject *subject, const hf_thread *thread, const hf_window *window)
{
    for (size_t i = 0; i < window->count; i++)
        if (!hf_subject_has_snapshot(subject, thread, window->rounds[i]))
            return false;
    return true;
}

/* Under the name by which the snapshots of the process's main thread find it. */
static hf_status stage_memory_log(const hf_subject *subject, const hf_thread *thread, hf_error *err)
{
    if (!thread->memory_log.length)
        return HF_OK;
    char *path = hf_format("%s/%" PRIu64 ".%" PRIu64 HF_MEMORY_LOG_ENDING, subject->staging,
                           thread->process, thread->id);
    (void)unlink(path);
    hf_status status = hf_write_private_file(path, hf_sink_contents(&thread->memory_log), err);
    hf_free(path);
    return status;
}

static void sum_up(hf_assessment *out, const hf_judgement *judgement)
{
    const hf_series *worst = &judgement->series.items[0];
    out->is_made = true;
    out->verdict = hf_series_verdict_of(worst);
    out->is_settled = hf_series_is_settled(worst);
    if (worst->findings.count)
        hf_write_probes(&out->probes, worst);
    for (size_t i = 0; out->verdict == HF_SERIES_CLEAN && i < judgement->series.count; i++) {
        double widening = hf_series_widening(&judgement->series.items[i]);
        if (widening > 0 && (out->wanted_widening == 0 || widening < out->wanted_widening))
            out->wanted_widening = widening;
        out->is_settled &= hf_series_is_settled(&judgement->series.items[i]);
    }
}

hf_status hf_assess(hf_assessment *out, const hf_subject *subject, const hf_window *window,
                    const hf_request *request, hf_error *err)
{
    hf_sink_free(&out->probes);
    *out = (hf_assessment){0};
    hf_names paths = {0};
    HF_ARRAY(size_t) owners = {0}; /* the thread of each path */
    hf_status status = HF_OK;
    for (size_t i = 0; status == HF_OK && i < subject->threads.count; i++) {
        const hf_thread *thread = &subject->threads.items[i];
        if (!hf_thread_fills(subject, thread, window))
            continue;
        for (size_t j = 0; j < window->count; j++) {
            HF_PUSH(&paths, hf_subject_snapshot_path(subject, thread, window->rounds[j]));
            HF_PUSH(&owners, i);
        }
        status = stage_memory_log(subject, thread, err);
    }

    /* The final answer gives these warnings again, with the files' lasting names. */
    hf_request quiet = *request;
    quiet.warnings = NULL;
    quiet.series.seconds = window->ran_seconds[window->count - 1] - window->ran_seconds[0];
    hf_judgement judgement = {0};
    if (status == HF_OK && paths.count)
        status = hf_series_read(&judgement, &quiet, &paths, 0, err);
    if (status == HF_OK && judgement.series.count) {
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
