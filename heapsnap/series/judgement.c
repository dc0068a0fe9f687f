#include "heapsnap/series/judgement.h"

#include "base/sort.h"

static int64_t worst_gain(const hf_series *series)
{
    int64_t gain = series->native.trend == HF_NATIVE_GROWING ? series->native.unexplained_bytes : 0;
    if (hf_is_finding(series->growth.unexplained))
        gain = HF_MAX(gain, hf_gain(series->growth.unexplained_bytes, series->count));
    return series->findings.count ? HF_MAX(gain, hf_share_gain(hf_share_of_finding(series, 0)))
                                  : gain;
}

static int worst_first(const void *context, uint32_t i, uint32_t j)
{
    const hf_series *a = (const hf_series *)context + i;
    const hf_series *b = (const hf_series *)context + j;
    int order = HF_ORDER(hf_series_verdict_of(b), hf_series_verdict_of(a));
    if (order == 0)
        order = HF_ORDER(worst_gain(b), worst_gain(a));
    if (order == 0)
        order = HF_ORDER(b->total_bytes[b->count - 1], a->total_bytes[a->count - 1]);
    return order ? order : strcmp(a->paths[0], b->paths[0]);
}

/* What `diagnose` saw after the snapshots, undisturbed, is better evidence than RSS during them. */
static void weigh_outside(hf_judgement *judgement, hf_series *series, const char *log_path,
                          int64_t heap_gain_bytes, const hf_judge_options *options,
                          hf_warnings *warnings)
{
    enum { LEAKED_ONE_IN = 4 }; /* with a smaller part of its rise left, the rest was garbage */
    hf_native_growth *native = &series->native;
    if (native->trend == HF_NATIVE_UNKNOWN)
        return;
    hf_text stem = hf_text_of(log_path);
    stem = hf_text_take(stem, hf_text_find_last(stem, hf_text_of(HF_MEMORY_LOG_ENDING)));
    double seconds = options->seconds > 0 ? options->seconds : (double)native->duration_ms / 1000;
    if (!hf_outside_load(&series->outside, stem, heap_gain_bytes, seconds, warnings) &&
        !judgement->unread_log)
        judgement->unread_log = hf_format("%.*s" HF_OUTSIDE_LOG_ENDING, HF_TEXT_ARGS(stem));
    hf_outside_share first = series->outside.shares.items[0];
    /* A direct read collects no garbage, so RSS beside it may have risen by that alone. */
    int64_t rss_rate = (int64_t)((double)native->unexplained_bytes /
                                 HF_MAX((double)native->duration_ms / 1000, 1));
    bool was_garbage =
        series->is_direct && hf_outside_gains_less(&series->outside.log.stages[HF_STAGE_COLLECTED],
                                                   rss_rate / LEAKED_ONE_IN);
    if (first.grows && first.bytes >= options->floor_bytes) {
        native->trend = HF_NATIVE_GROWING;
        native->unexplained_bytes = first.bytes;
    } else if (first.kind == HF_OUTSIDE_LATE_GARBAGE || was_garbage) {
        native->trend = HF_NATIVE_EXPLAINED;
    }
}

/* All threads of a process share a log. The main thread's files have the shortest names. */
static void judge_process(hf_judgement *judgement, char *const *logs, size_t index,
                          const hf_judge_options *options, hf_warnings *warnings)
{
    hf_series *series = &judgement->series.items[index];
    int64_t heap_gain_bytes = 0;
    for (size_t i = 0; i < judgement->series.count; i++) {
        const hf_series *thread = &judgement->series.items[i];
        if (!logs[i] || strcmp(logs[i], logs[index]) != 0)
            continue;
        int order = HF_ORDER(strlen(thread->paths[0]), strlen(series->paths[0]));
        if (order < 0 || (order == 0 && i < index))
            return;
        heap_gain_bytes += HF_MAX(hf_gain(thread->total_bytes, thread->count), 0);
        heap_gain_bytes = HF_MIN(heap_gain_bytes, INT64_C(1) << 60);
    }
    if (!hf_memory_log_load(&series->memory, logs[index], warnings) && !judgement->unread_log)
        judgement->unread_log = hf_format("%s", logs[index]);
    series->native = hf_judge_native(&series->memory, heap_gain_bytes, options->floor_bytes);
    weigh_outside(judgement, series, logs[index], heap_gain_bytes, options, warnings);
    if (series->native.trend != HF_NATIVE_GROWING)
        return;
    if (hf_ignores_name(options->ignore, hf_text_of(HF_NATIVE_HOLDER)))
        series->native.trend = HF_NATIVE_IGNORED;
    else
        series->native_finding = hf_explain_native(&series->native, &series->history);
    /* If the heap's findings give rates for each second, so does this one. Its time comes from the
     * log, which may cover more snapshots. */
    if (options->seconds > 0)
        series->native_finding.seconds = (double)series->native.duration_ms / 1000;
    if (series->native.trend == HF_NATIVE_GROWING && hf_outside_grows(&series->outside))
        hf_explain_outside(&series->native_finding, &series->outside);
}

static void judge_processes(hf_judgement *judgement, const hf_judge_options *options,
                            hf_warnings *warnings)
{
    hf_names logs = {0};
    for (size_t i = 0; i < judgement->series.count; i++) {
        const hf_series *series = &judgement->series.items[i];
        HF_PUSH(&logs, series->same_process ? hf_find_memory_log(series->paths[0]) : NULL);
    }
    for (size_t i = 0; i < logs.count; i++)
        if (logs.items[i])
            judge_process(judgement, logs.items, i, options, warnings);
    hf_names_clear(&logs);
}

static void keep_worst_heap(hf_judgement *judgement)
{
    HF_SORT_ARRAY(&judgement->series, worst_first, judgement->series.items);
    for (size_t i = 1; i < judgement->series.count; i++)
        hf_series_drop_heap(&judgement->series.items[i]);
}

hf_status hf_judge_files(hf_judgement *out, const hf_names *paths, const hf_judge_options *options,
                         hf_warnings *warnings, hf_error *err)
{
    *out = (hf_judgement){0};
    hf_status status = hf_survey_files(&out->survey, paths, options->reader, err);
    for (size_t i = out->survey.sequences.count; i-- > 0 && status == HF_OK;) {
        hf_series series;
        status = hf_series_judge(&series, &out->survey.sequences.items[i], options, err);
        if (status == HF_OK)
            HF_PUSH(&out->series, series);
        keep_worst_heap(out);
    }
    if (status != HF_OK || !out->series.count)
        return status;
    judge_processes(out, options, warnings);
    keep_worst_heap(out);
    hf_series *worst = &out->series.items[0];
    if (!worst->newest)
        status = hf_read_heap_again(&worst->newest, worst->newest_digest, options->reader, err);
    bool has_finding =
        worst->native.trend == HF_NATIVE_GROWING && hf_outside_grows(&worst->outside);
    if (status == HF_OK)
        hf_place_outside(&worst->outside, has_finding ? &worst->native_finding : NULL,
                         &worst->newest->files);
    return status;
}

void hf_judgement_clear(hf_judgement *judgement)
{
    for (size_t i = 0; i < judgement->series.count; i++)
        hf_series_clear(&judgement->series.items[i]);
    hf_free(judgement->series.items);
    hf_survey_clear(&judgement->survey);
    hf_free(judgement->unread_log);
    *judgement = (hf_judgement){0};
}
