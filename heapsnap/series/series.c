#include "heapsnap/series/series.h"

#include "base/phase.h"
#include "heapsnap/compare/survival.h"

static void list_snapshots(hf_series *series, const hf_sequence *sequence)
{
    size_t count = series->count = sequence->snapshots.count;
    series->paths = HF_NEW(const char *, count);
    series->total_bytes = HF_NEW(int64_t, count);
    series->native_bytes = HF_NEW(int64_t, count);
    if (hf_is_dated(sequence))
        series->last_ids = HF_NEW(uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        const hf_digest *digest = &sequence->snapshots.items[i];
        series->paths[i] = digest->path;
        series->total_bytes[i] = digest->total_bytes;
        series->native_bytes[i] = digest->native_bytes;
        if (series->last_ids)
            series->last_ids[i] = digest->fingerprint.last_id;
    }
}

/* Room that is not in use is left out of its sizes. */
static hf_history history_of(const hf_sequence *sequence)
{
    size_t count = sequence->snapshots.count;
    const hf_digest *snapshots = sequence->snapshots.items;
    hf_packed_tree *owners = HF_NEW(hf_packed_tree, count);
    hf_lengths *lengths = HF_NEW(hf_lengths, count);
    for (size_t i = 0; i < count; i++) {
        owners[i] = snapshots[i].owners;
        lengths[i] = snapshots[i].lengths;
    }
    hf_history history = hf_history_new(owners, count, sequence->same_process);
    for (size_t i = 0; i < count; i++)
        hf_history_leave_out(&history, i, &snapshots[i].spare_room);
    hf_history_add_lengths(&history, lengths);
    hf_free(lengths);
    hf_free(owners);
    return history;
}

/*
 * The file that adds to a finding's holder, or NULL. A suite is not traced, so there the file that
 * declares the holder stands in. That may be wrong, since a runner holds the tests' modules too,
 * and so it excuses only what is small.
 */
static const char *writer_of(const hf_series *series, size_t index)
{
    enum { MOST_HEAP_SHARE = 10 };
    const hf_finding *finding = &series->findings.items[index];
    if (finding->grows_at.path || series->calls)
        return finding->grows_at.path;
    if (hf_share_gain(hf_share_of_finding(series, index)) >
        series->total_bytes[0] / MOST_HEAP_SHARE)
        return NULL;
    return finding->writes.count ? finding->writes.items[0].path : finding->declared.path;
}

/* An explanation only reports facts. They become evidence here, and the classifier weighs them. */
static void add_evidence(hf_series *series, size_t index, const hf_judge_options *options)
{
    const hf_finding *finding = &series->findings.items[index];
    hf_share *share = &series->growth.shares.items[series->finding_shares.items[index]];
    if (!share->name)
        share->name = hf_format("%s", finding->holder);
    share->evidence.has_bound = hf_is_within_bound(finding);
    share->evidence.awaits_collection =
        series->is_direct && finding->pile != HF_NONE &&
        hf_frame_is_instance(hf_profile_node_frame(series->history.tree, finding->pile),
                             HF_ORIGIN_LANGUAGE, "FinalizationRegistry");
    share->evidence.is_ignored = hf_ignores_holder(
        options->ignore, series->history.tree,
        share->is_claimed ? share->holder.pile : finding->pile, hf_text_of(finding->holder));
    const char *writer = series->is_test && !share->is_claimed ? writer_of(series, index) : NULL;
    const hf_known_case *known = writer ? hf_known_case_of_writer(hf_text_of(writer)) : NULL;
    if (known)
        share->evidence.known = known;
}

static void apply_decisions(hf_series *series)
{
    size_t kept = 0;
    for (size_t i = 0; i < series->findings.count; i++) {
        hf_decision decision = hf_share_of_finding(series, i)->decision;
        if (hf_is_finding(decision)) {
            series->findings.items[i].rule = hf_rule_code(decision.rule);
            series->finding_shares.items[kept] = series->finding_shares.items[i];
            series->findings.items[kept++] = series->findings.items[i];
        } else {
            hf_finding_clear(&series->findings.items[i]);
        }
    }
    series->findings.count = series->finding_shares.count = kept;
}

static int larger_share_first(const void *context, uint32_t a, uint32_t b)
{
    const hf_share *shares = context;
    return HF_ORDER(hf_share_gain(&shares[b]), hf_share_gain(&shares[a]));
}

static int larger_finding_first(const void *series, uint32_t a, uint32_t b)
{
    return HF_ORDER(hf_share_gain(hf_share_of_finding(series, b)),
                    hf_share_gain(hf_share_of_finding(series, a)));
}

/* Returns whether there were any. */
static bool explain_new_findings(hf_series *series, const hf_judge_options *options)
{
    const hf_growth *growth = &series->growth;
    hf_bits *explained = hf_bits_new(growth->shares.count);
    for (size_t i = 0; i < series->finding_shares.count; i++)
        hf_bits_add(explained, series->finding_shares.items[i]);
    hf_indexes shares = {0};
    for (uint32_t i = 0; i < growth->shares.count; i++)
        if (hf_is_finding(growth->shares.items[i].decision) && !hf_bits_has(explained, i))
            HF_PUSH(&shares, i);
    hf_sort(shares.items, shares.count, larger_share_first, growth->shares.items);
    hf_findings found = hf_explain_shares(growth, &shares, &series->history, series->newest,
                                          &series->generations, options->shows_strings);
    for (size_t i = 0; i < shares.count; i++) {
        found.items[i].calls = options->calls;
        found.items[i].seconds = options->seconds;
        HF_PUSH(&series->findings, found.items[i]);
        HF_PUSH(&series->finding_shares, shares.items[i]);
    }
    hf_free(explained);
    hf_free(found.items);
    hf_free(shares.items);
    return shares.count > 0;
}

void hf_series_review(hf_series *series, const hf_judge_options *options)
{
    do {
        for (size_t i = 0; i < series->findings.count; i++)
            add_evidence(series, i, options);
        hf_decide_growth(&series->growth);
        apply_decisions(series);
    } while (explain_new_findings(series, options));
    HF_SORT_ARRAY(&series->findings, larger_finding_first, series);
    hf_sort(series->finding_shares.items, series->finding_shares.count, larger_share_first,
            series->growth.shares.items);
}

/* Makes all the frames of old generations one share, wherever in the owner tree they are. */
static hf_claim claim_generations(hf_series *series, const hf_sequence *sequence)
{
    hf_realm_census *censuses = HF_NEW(hf_realm_census, series->count);
    for (size_t i = 0; i < series->count; i++)
        censuses[i] = sequence->snapshots.items[i].realms;
    hf_ages ages = {series->last_ids, series->last_ids ? series->count : 0};
    series->generations = hf_find_generations(&series->history, series->newest, censuses, ages);
    hf_free(censuses);
    return (hf_claim){series->generations.frames, series->generations.holder,
                      series->generations.counts};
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
    out->is_direct = out->newest->graph->is_direct;
    newest->heap = NULL;
    list_snapshots(out, sequence);

    hf_phase phase = hf_phase_begin("comparing");
    out->history = history_of(sequence);
    if (out->last_ids)
        hf_history_add_survival(&out->history, out->newest, out->last_ids, &newest[-1].aged);
    out->calls = options->calls;
    out->is_test = options->is_test || hf_runs_tests(&out->newest->files);
    hf_growth_options growth = {.policy = hf_policy_for(out->total_bytes[0], options->floor_bytes),
                                .ignore = options->ignore,
                                .calls = options->calls,
                                .seconds = options->seconds,
                                .is_test = out->is_test,
                                .claim = claim_generations(out, sequence),
                                .total_bytes = out->total_bytes,
                                .newest = out->newest};
    out->growth = hf_split_growth(&out->history, &growth);
    hf_series_review(out, options);
    hf_phase_end(phase);
    return HF_OK;
}

void hf_series_drop_heap(hf_series *series)
{
    hf_heap_free(series->newest);
    series->newest = NULL;
}

void hf_series_clear(hf_series *series)
{
    hf_series_drop_heap(series);
    hf_findings_clear(&series->findings);
    hf_free(series->finding_shares.items);
    hf_free(series->paths);
    hf_free(series->total_bytes);
    hf_free(series->native_bytes);
    hf_free(series->last_ids);
    hf_growth_clear(&series->growth);
    hf_generations_clear(&series->generations);
    hf_history_clear(&series->history);
    hf_free(series->memory.items);
    hf_free(series->native.rss_bytes.items);
    hf_outside_clear(&series->outside);
    hf_finding_clear(&series->native_finding);
    *series = (hf_series){0};
}

hf_series_verdict hf_series_verdict_of(const hf_series *series)
{
    for (size_t i = 0; i < series->findings.count; i++)
        if (hf_class_of_rule(hf_share_of_finding(series, i)->decision.rule) == HF_GROWTH_LEAK)
            return HF_SERIES_LEAK;
    bool has_doubt = series->findings.count || hf_is_finding(series->growth.unexplained) ||
                     series->native.trend == HF_NATIVE_GROWING;
    return has_doubt ? HF_SERIES_SUSPECT : HF_SERIES_CLEAN;
}

bool hf_series_is_settled(const hf_series *series)
{
    /* One interval shows little, unless the work is known to have run in it. */
    if (series->count == 2 && !series->calls)
        return false;
    bool has_open_finding = series->growth.unexplained.is_open;
    for (size_t i = 0; i < series->findings.count; i++) {
        hf_decision decision = hf_share_of_finding(series, i)->decision;
        if (hf_class_of_rule(decision.rule) == HF_GROWTH_LEAK && !decision.is_open)
            return true;
        has_open_finding |= decision.is_open;
    }
    if (has_open_finding || series->native.trend == HF_NATIVE_SLIGHT)
        return false;
    for (size_t i = 0; i < series->growth.shares.count; i++)
        if (series->growth.shares.items[i].decision.is_open)
            return series->native.trend == HF_NATIVE_GROWING;
    return true;
}

double hf_series_widening(const hf_series *series)
{
    double least = 0;
    for (size_t i = 0; i < series->growth.shares.count; i++) {
        double widening = series->growth.shares.items[i].decision.widening;
        if (widening > 0 && (least == 0 || widening < least))
            least = widening;
    }
    return least;
}
