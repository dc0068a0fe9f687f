#include "heapsnap/series/series.h"

#include "base/phase.h"
#include "heapsnap/compare/survival.h"
#include "heapsnap/leaks/per_call.h"
#include "heapsnap/leaks/turnover.h"

static void take_snapshots(hf_series *series, hf_sequence *sequence)
{
    size_t count = series->count = sequence->snapshots.count;
    series->paths = HF_NEW(const char *, count);
    series->total_bytes = HF_NEW(int64_t, count);
    series->owners = HF_NEW(hf_profile *, count);
    if (hf_is_dated(sequence))
        series->last_ids = HF_NEW(uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        hf_digest *digest = &sequence->snapshots.items[i];
        series->paths[i] = digest->path;
        series->total_bytes[i] = digest->total_bytes;
        if (series->last_ids)
            series->last_ids[i] = digest->fingerprint.last_id;
        series->owners[i] = i + 1 < count ? digest->owners : series->newest->owners.profile;
        digest->owners = i + 1 < count ? NULL : digest->owners;
    }
}

hf_status hf_series_judge(hf_series *out, hf_sequence *sequence, const hf_judge_options *options,
                          hf_error *err)
{
    *out = (hf_series){.same_process = sequence->same_process, .reordered = sequence->reordered};
    hf_digest *newest = &HF_LAST(&sequence->snapshots);
    hf_status status =
        hf_is_dated(sequence) ? hf_settle_aged(sequence, options->reader, err) : HF_OK;
    if (status == HF_OK && !newest->heap)
        status = hf_read_heap_again(&newest->heap, newest, options->reader, err);
    if (status != HF_OK)
        return status;
    out->newest = newest->heap;
    out->newest_digest = newest;
    newest->heap = NULL;
    take_snapshots(out, sequence);

    hf_phase phase = hf_phase_begin("comparing");
    out->floor_bytes =
        options->floor_bytes < 0 ? hf_noise_floor(out->total_bytes[0]) : options->floor_bytes;
    out->history = hf_history_new(out->owners, out->count, out->same_process);
    for (size_t i = 0; i < out->count; i++)
        hf_history_leave_out(&out->history, i, &sequence->snapshots.items[i].spare_room);
    if (out->last_ids)
        hf_history_add_survival(&out->history, out->newest, out->last_ids, &newest[-1].aged);
    out->sifted = hf_sift_history(&out->history);
    hf_leak_options leak_options = {.floor_bytes = out->floor_bytes, .ignore = options->ignore};
    out->calls = options->calls;
    out->growth = hf_find_leaks_per_call(&out->history, leak_options, out->calls);
    out->findings =
        hf_explain_leaks(&out->growth, &out->history, out->newest,
                         (hf_explain_options){.ignore = options->ignore,
                                              .shows_strings = options->shows_strings,
                                              .ignored_holders = &out->ignored_holders});
    for (size_t i = 0; i < out->findings.count; i++)
        out->findings.items[i].calls = out->calls;
    out->dismissed = hf_find_dismissed(&out->history, &out->growth, leak_options);
    hf_phase_end(phase);
    return HF_OK;
}

void hf_series_drop_heap(hf_series *series)
{
    if (series->newest)
        series->owners[series->count - 1] = hf_heap_take_owners(series->newest);
    hf_heap_free(series->newest);
    series->newest = NULL;
}

void hf_series_clear(hf_series *series)
{
    hf_series_drop_heap(series);
    for (size_t i = 0; i < series->count; i++)
        hf_profile_free(series->owners[i]);
    hf_findings_clear(&series->findings);
    hf_free(series->sifted);
    hf_free(series->paths);
    hf_free(series->total_bytes);
    hf_free(series->last_ids);
    hf_free(series->owners);
    hf_names_clear(&series->ignored_holders);
    hf_dismissals_clear(&series->dismissed);
    hf_growth_clear(&series->growth);
    hf_history_clear(&series->history);
    hf_free(series->memory.items);
    hf_free(series->native.rss_bytes.items);
    hf_finding_clear(&series->native_finding);
    *series = (hf_series){0};
}

bool hf_leak_is_doubtful(const hf_series *series, const hf_leak *leak)
{
    if (leak->entries == HF_NONE)
        return false;
    if (hf_bits_has(series->sifted, leak->entries))
        return series->count == 3; /* only one interval's entries are known to have stayed */
    return hf_has_begun_to_evict(&series->history, leak->entries) ||
           hf_has_all_but_stopped(&series->history, leak->entries);
}

hf_series_verdict hf_series_verdict_of(const hf_series *series)
{
    for (size_t i = 0; i < series->growth.leaks.count && series->count > 2; i++)
        if (!hf_leak_is_doubtful(series, &series->growth.leaks.items[i]))
            return HF_SERIES_LEAK;
    bool grew = series->growth.leaks.count || series->native.trend == HF_NATIVE_GROWING;
    return grew ? HF_SERIES_SUSPECT : HF_SERIES_CLEAN;
}

static bool may_become_a_leak(const hf_series *series, const hf_dismissal *row)
{
    size_t count = series->count;
    switch (row->reason) {
    case HF_DISMISSED_UNDER_FLOOR:
        return hf_gain(row->bytes, count) >= series->floor_bytes / 2;
    case HF_DISMISSED_PASSING:
        return hf_trend_of(row->bytes, count, series->floor_bytes) == HF_TREND_STEADY;
    case HF_DISMISSED_SLOWED:
    case HF_DISMISSED_LEVELLED_OFF:
    case HF_DISMISSED_GREW_ONCE:
    case HF_DISMISSED_PARTS_GREW_ONCE: /* until two intervals have been quiet */
        return row->bytes[count - 1] - row->bytes[count - 3] >= series->floor_bytes;
    default:
        return false;
    }
}

bool hf_series_is_settled(const hf_series *series)
{
    if (series->count == 2)
        return false;
    for (size_t i = 0; i < series->growth.leaks.count; i++) {
        const hf_leak *leak = &series->growth.leaks.items[i];
        double pace = hf_late_pace(leak->bytes, series->count);
        if (leak->entries != HF_NONE) /* a table that doubles makes the bytes uneven */
            pace = HF_MAX(pace, hf_late_pace(leak->entry_counts, series->count));
        if (pace >= 0.5 && !hf_leak_is_doubtful(series, leak))
            return true;
    }
    if (series->growth.leaks.count || series->native.trend == HF_NATIVE_SLIGHT)
        return false;
    for (size_t i = 0; i < series->dismissed.count; i++)
        if (may_become_a_leak(series, &series->dismissed.items[i]))
            return series->native.trend == HF_NATIVE_GROWING;
    return true;
}
