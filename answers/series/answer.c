/* The words and fields of a verdict on a series. */
#include "answers/findings/findings.h"
#include "answers/series/native.h"
#include "answers/series/prose.h"
#include "answers/series/rules.h"
#include "answers/series/series.h"
#include "heapsnap/verdict/shape.h"

static bool rises_every_time(const int64_t *bytes, size_t count)
{
    return hf_count_dips(bytes, count, 1) == 0;
}

/* What all the series together come to. */
typedef struct {
    size_t leak_count, under_floor_count;
    bool has_pauses;     /* a leak did not grow in some interval */
    bool has_other_rise; /* something else grew in every one */
    bool is_settled;
} outcome;

static outcome sum_up(const hf_judgement *judgement, size_t series_count)
{
    outcome sum = {.is_settled = true};
    for (size_t i = 0; i < series_count; i++) {
        const hf_series *series = &judgement->series.items[i];
        sum.leak_count += series->findings.count;
        for (size_t j = 0; j < series->growth.shares.count; j++) {
            const hf_share *share = &series->growth.shares.items[j];
            bool rises = rises_every_time(share->holder.bytes, series->count);
            sum.has_pauses |= hf_is_finding(share->decision) && !rises;
            sum.under_floor_count += share->decision.rule == HF_RULE_UNDER_FLOOR;
            sum.has_other_rise |=
                hf_class_of_rule(share->decision.rule) == HF_GROWTH_DISMISSED && rises;
        }
        sum.has_other_rise |= series->native.trend > HF_NATIVE_EXPLAINED ||
                              series->outside.shares.items[0].kind == HF_OUTSIDE_LATE_GARBAGE;
        if (i == 0 || hf_series_verdict_of(&judgement->series.items[0]) == HF_SERIES_CLEAN)
            sum.is_settled &= hf_series_is_settled(series);
    }
    return sum;
}

static void say_clean(hf_document *out, const hf_series *series, outcome sum)
{
    if (sum.under_floor_count)
        hf_document_say(out, HF_PART_HEADLINE,
                        "No leak above the noise floor, but %zu holder%s %s under it.",
                        sum.under_floor_count, sum.under_floor_count == 1 ? "" : "s",
                        series->count == 2 ? "grew" : "kept growing");
    else if (sum.has_other_rise)
        hf_document_say(out, HF_PART_HEADLINE,
                        "No leak: what grew is listed below, with the reason.");
    else if (series->count == 2)
        hf_document_say(out, HF_PART_HEADLINE,
                        "No leak: nothing grew by more than the noise floor.");
    else
        hf_document_say(out, HF_PART_HEADLINE, "No leak: nothing kept growing.");
}

static int64_t unexplained_gain(const hf_series *series)
{
    return hf_gain(series->growth.unexplained_bytes, series->count);
}

static void say_leak(hf_document *out, const hf_series *worst, outcome sum)
{
    hf_document_say(
        out, HF_PART_HEADLINE, "Leak: %zu holder%s %s%s.", sum.leak_count,
        sum.leak_count == 1 ? "" : "s", sum.has_pauses ? "kept growing" : "grew in every interval",
        worst->native.trend == HF_NATIVE_GROWING ? ", and so did memory outside the heap" : "");
}

static void say_suspect(hf_document *out, const hf_series *worst, outcome sum)
{
    if (hf_rank_of_native(worst) == 0) {
        hf_document_say(out, HF_PART_HEADLINE,
                        "Suspect: resident memory (RSS) %s, and the heap does not explain it.",
                        worst->count == 2 ? "grew" : "keeps growing");
    } else if (!worst->findings.count) {
        hf_document_say(out, HF_PART_HEADLINE,
                        "Suspect: the heap %s, and no holder explains %s of that.",
                        worst->count == 2 ? "grew" : "keeps growing",
                        hf_bytes_text(unexplained_gain(worst)).text);
    } else {
        hf_growth_rule rule = hf_share_of_finding(worst, 0)->decision.rule;
        hf_document_say(out, HF_PART_HEADLINE, "Suspect: %zu holder%s grew, but %s.",
                        sum.leak_count, sum.leak_count == 1 ? "" : "s", hf_doubt_of(rule));
    }
}

static void say_verdict(hf_document *out, const hf_series *worst, outcome sum)
{
    hf_series_verdict verdict = hf_series_verdict_of(worst);
    if (verdict == HF_SERIES_CLEAN)
        say_clean(out, worst, sum);
    else if (verdict == HF_SERIES_LEAK)
        say_leak(out, worst, sum);
    else
        say_suspect(out, worst, sum);
}

static void add_finding(hf_document *out, hf_table *table, const hf_request *request,
                        const hf_judgement *judgement, uint32_t index, hf_finding finding)
{
    const hf_series *series = &judgement->series.items[index];
    finding.series = index;
    finding.is_of_page = request->series.is_of_page;
    hf_add_finding(out, table, request, &finding, series->paths[series->count - 1]);
}

static hf_table *say_findings(hf_document *out, const hf_request *request,
                              const hf_judgement *judgement, size_t series_count, size_t limit)
{
    hf_table *table = hf_finding_table();
    for (uint32_t i = 0; i < series_count; i++) {
        const hf_series *series = &judgement->series.items[i];
        size_t shown_count = HF_MIN(series->findings.count, limit);
        size_t native_rank = hf_rank_of_native(series);
        if (series_count > 1 && hf_series_verdict_of(series) != HF_SERIES_CLEAN)
            hf_say_series_name(out, series);
        for (size_t j = 0; j <= shown_count; j++) {
            if (native_rank != SIZE_MAX && j == HF_MIN(native_rank, shown_count))
                add_finding(out, table, request, judgement, i, series->native_finding);
            if (j < shown_count)
                add_finding(out, table, request, judgement, i, series->findings.items[j]);
        }
        table->omitted_count += series->findings.count - shown_count;
    }
    if (table->omitted_count)
        hf_document_say(out, HF_PART_OMISSION, "and %zu more (--limit 0 shows all)",
                        table->omitted_count);
    return table;
}

static const hf_column link_columns[] = {
    {"bytes_a_visit", "Left behind by a visit", HF_COLUMN_BYTES},
    {"path", "Link", HF_COLUMN_TEXT},
};

static void say_rounds(hf_document *out, const hf_request *request, const hf_series *series)
{
    const hf_leaking_links *links = &request->series.links;
    hf_table *table = hf_table_new(link_columns, HF_COUNT(link_columns));
    for (size_t i = 0; i < links->count; i++)
        hf_table_add(table, (hf_cell[]){hf_cell_integer(links->items[i].bytes_a_visit),
                                        hf_cell_string(links->items[i].path)});
    hf_document_table(out, "links", links->count ? "Links that leak" : NULL, table);
    hf_document_say(out, HF_PART_PARAGRAPH, "That is over %s rounds of clicks.%s",
                    hf_count_text(series->calls * ((int64_t)series->count - 1)).text,
                    series->findings.count
                        ? " A cache that is still filling looks the same: --ignore it."
                        : "");
}

static void say_calls(hf_document *out, const hf_series *series)
{
    hf_document_say(
        out, HF_PART_PARAGRAPH, "That is over %s calls.%s",
        hf_count_text(series->calls * ((int64_t)series->count - 1)).text,
        series->findings.count
            ? " A cache that is still filling looks the same: run more iterations, or ignore it."
            : "");
}

/* With a third or more in native memory, "the whole heap" is visibly larger than `heapUsed`. */
static void say_native_part(hf_document *out, const hf_series *series)
{
    enum { NOTABLE_ONE_IN = 3 };
    size_t last = series->count - 1;
    if (series->native_bytes[last] < series->total_bytes[last] / NOTABLE_ONE_IN)
        return;
    hf_sink sizes = {0};
    hf_write_sizes(&sizes, series->native_bytes, series->count);
    hf_document_say(
        out, HF_PART_LINE,
        "Part of that is native memory that objects own, which heapUsed leaves out: %.*s.",
        HF_TEXT_ARGS(hf_sink_contents(&sizes)));
    hf_sink_free(&sizes);
}

static void say_daily_gain(hf_document *out, const hf_series *series)
{
    for (size_t i = 0; i < series->findings.count; i++) {
        const hf_share *share = hf_share_of_finding(series, i);
        if (share->decision.rule == HF_RULE_SLOW || share->decision.rule == HF_RULE_SLOW_SO_FAR)
            hf_document_say(out, HF_PART_LINE,
                            "%s grew by less than that, but counts because it would gain %s a day.",
                            series->findings.items[i].holder,
                            hf_bytes_text((int64_t)hf_bytes_a_day(&share->evidence)).text);
    }
}

static void say_floor(hf_document *out, const hf_series *series)
{
    hf_sink sizes = {0};
    hf_write_sizes(&sizes, series->total_bytes, series->count);
    hf_document_say(out, HF_PART_PARAGRAPH,
                    "The whole heap: %.*s. Growth under %s is taken for noise (--noise-floor).",
                    HF_TEXT_ARGS(hf_sink_contents(&sizes)),
                    hf_bytes_text(series->growth.policy.floor_bytes).text);
    hf_sink_free(&sizes);
    say_native_part(out, series);
    say_daily_gain(out, series);
    if (hf_series_verdict_of(series) == HF_SERIES_LEAK)
        hf_document_say(
            out, HF_PART_LINE,
            "A cache that is still filling looks the same as a leak: run longer, or --ignore it.");
}

static void say_unexplained(hf_document *out, const hf_series *series)
{
    enum { MOST_PLACES = 3 };
    int64_t gain = unexplained_gain(series);
    if (gain < HF_MAX(series->growth.policy.floor_bytes, 1))
        return;
    hf_indexes shares = hf_find_unexplained_shares(&series->growth);
    hf_sink places = {0};
    for (size_t i = 0; i < HF_MIN(shares.count, MOST_PLACES); i++) {
        const hf_share *share = &series->growth.shares.items[shares.items[i]];
        hf_sink_puts(&places, i ? ", " : " It includes ");
        hf_sink_printf(&places, "%s in ", hf_bytes_text(hf_share_gain(share)).text);
        hf_write_share_name(&places, series, share);
    }
    hf_document_say(out, HF_PART_LINE, "%s of growth is unexplained: %s.%.*s%s",
                    hf_bytes_text(gain).text,
                    hf_is_finding(series->growth.unexplained)
                        ? "`heapflame diff` of the first and the last snapshot shows where it is"
                        : "it is spread over many small holders, and grows too slowly to count",
                    HF_TEXT_ARGS(hf_sink_contents(&places)), places.length ? "." : "");
    hf_sink_free(&places);
    hf_free(shares.items);
}

/* Gives each reason for doubt once. If the verdict is "Suspect", the headline has given the first.
 */
static void say_doubts(hf_document *out, const hf_series *series)
{
    bool is_told[HF_RULE_COUNT] = {0};
    bool has_headline = hf_series_verdict_of(series) == HF_SERIES_SUSPECT;
    for (size_t i = 0; i < series->findings.count; i++) {
        hf_growth_rule rule = hf_share_of_finding(series, i)->decision.rule;
        if (hf_class_of_rule(rule) != HF_GROWTH_SUSPECT || is_told[rule])
            continue;
        is_told[rule] = true;
        if (i == 0 && has_headline && hf_rank_of_native(series) > 0)
            hf_document_say(out, HF_PART_LINE, "%s", hf_advice_on(rule));
        else
            hf_document_say(out, HF_PART_LINE, "%s is only a suspect: it grew, but %s. %s",
                            series->findings.items[i].holder, hf_doubt_of(rule),
                            hf_advice_on(rule));
    }
}

static bool has_residue(const hf_series *series)
{
    for (size_t i = 0; i < series->findings.count; i++)
        if (hf_share_of_finding(series, i)->evidence.kind == HF_ROW_RESIDUE)
            return true;
    return false;
}

static void say_caveats(hf_document *out, const hf_request *request, const hf_series *series)
{
    if (request->series.is_of_page)
        say_rounds(out, request, series);
    else
        (series->calls ? say_calls : say_floor)(out, series);
    say_doubts(out, series);
    if (!series->calls || hf_is_finding(series->growth.unexplained))
        say_unexplained(out, series);
    if (hf_series_verdict_of(series) == HF_SERIES_CLEAN && request->series.is_of_page)
        hf_document_say(out, HF_PART_LINE,
                        "Snapshots cannot show graphics memory, or what a round does not do.");
    else if (hf_series_verdict_of(series) == HF_SERIES_CLEAN)
        hf_say_blind_spots(out, series);
    if (has_residue(series))
        hf_document_say(
            out, HF_PART_LINE,
            "For a holder whose other entries come and go, the sizes count only the entries that stay, and the last size is an estimate.");
    if (!series->same_process)
        hf_document_say(
            out, HF_PART_LINE,
            "The snapshots' ids differ (another process, or a restarted inspector), so only sizes were compared.");
    else if (!series->last_ids)
        hf_document_say(
            out, HF_PART_LINE,
            "This engine's snapshots do not tell old objects from new, so only sizes were compared.");
}

void hf_series_answer(hf_document *out, const hf_request *request, const hf_judgement *judgement,
                      size_t series_count, size_t limit)
{
    const hf_series *worst = &judgement->series.items[0];
    outcome sum = sum_up(judgement, series_count);
    say_verdict(out, worst, sum);
    hf_add_verdict_fields(out, (hf_verdict_fields){
                                   .code = hf_verdict_code(hf_series_verdict_of(worst)),
                                   .is_settled = sum.is_settled,
                                   .is_same_process = worst->same_process,
                                   .floor_bytes = worst->growth.policy.floor_bytes,
                                   .unexplained_bytes = unexplained_gain(worst),
                                   .total_bytes = hf_bytes_list(worst->total_bytes, worst->count),
                                   .capture = worst->is_direct ? "direct" : "v8",
                               });
    hf_table *leaks = say_findings(out, request, judgement, series_count, limit);
    hf_document_table(out, "leaks", NULL, leaks);
    hf_say_dismissed(out, judgement, series_count, limit);
    hf_add_native_fields(out, worst);
    say_caveats(out, request, worst);
    hf_say_grouping(out, judgement);
}
