/* The words and fields of a verdict on a series. */
#include "answers/findings/findings.h"
#include "answers/series/native.h"
#include "answers/series/prose.h"
#include "answers/series/series.h"

static const hf_column verdict_columns[] = {
    {"verdict", NULL, HF_COLUMN_TEXT},
    {"settled", NULL, HF_COLUMN_BOOLEAN},
    {"noise_floor_bytes", NULL, HF_COLUMN_BYTES},
    {"same_process", NULL, HF_COLUMN_BOOLEAN},
    {"total_bytes", NULL, HF_COLUMN_TABLE},
};

static bool rises_every_time(const int64_t *bytes, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (bytes[i] <= bytes[i - 1])
            return false;
    return true;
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
        sum.leak_count += series->growth.leaks.count;
        for (size_t j = 0; j < series->growth.leaks.count; j++)
            sum.has_pauses |= !rises_every_time(series->growth.leaks.items[j].bytes, series->count);
        for (size_t j = 0; j < series->dismissed.count; j++) {
            const hf_dismissal *row = &series->dismissed.items[j];
            sum.under_floor_count += row->reason == HF_DISMISSED_UNDER_FLOOR;
            sum.has_other_rise |= rises_every_time(row->bytes, series->count);
        }
        sum.has_other_rise |= series->native.trend > HF_NATIVE_EXPLAINED;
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

static void say_verdict(hf_document *out, const hf_series *worst, outcome sum)
{
    const char *plural = sum.leak_count == 1 ? "" : "s";
    hf_series_verdict verdict = hf_series_verdict_of(worst);
    if (verdict == HF_SERIES_CLEAN)
        say_clean(out, worst, sum);
    else if (verdict == HF_SERIES_LEAK)
        hf_document_say(out, HF_PART_HEADLINE, "Leak: %zu holder%s %s.", sum.leak_count, plural,
                        sum.has_pauses ? "kept growing" : "grew in every interval");
    else if (!worst->growth.leaks.count)
        hf_document_say(out, HF_PART_HEADLINE,
                        "Suspect: resident memory (RSS) %s, and the heap does not explain it.",
                        worst->count == 2 ? "grew" : "keeps growing");
    else if (worst->count == 2)
        hf_document_say(out, HF_PART_HEADLINE,
                        "Suspect: %zu holder%s grew. A third snapshot would settle it.",
                        sum.leak_count, plural);
    else
        hf_document_say(
            out, HF_PART_HEADLINE,
            "Suspect: %zu holder%s grew, but may have stopped. Another snapshot would settle it.",
            sum.leak_count, plural);
}

static void add_finding(hf_document *out, hf_table *table, const hf_request *request,
                        const hf_judgement *judgement, uint32_t index, hf_finding finding)
{
    const hf_series *series = &judgement->series.items[index];
    finding.series = index;
    hf_add_finding(out, table, request, &finding, series->paths[series->count - 1]);
}

static hf_table *say_findings(hf_document *out, const hf_request *request,
                              const hf_judgement *judgement, size_t series_count, size_t limit)
{
    hf_table *table = hf_finding_table();
    for (uint32_t i = 0; i < series_count; i++) {
        const hf_series *series = &judgement->series.items[i];
        size_t shown_count = HF_MIN(series->growth.leaks.count, limit);
        if (series_count > 1 && hf_series_verdict_of(series) != HF_SERIES_CLEAN)
            hf_say_series_name(out, series);
        for (size_t j = 0; j < shown_count; j++)
            add_finding(out, table, request, judgement, i, series->findings.items[j]);
        table->omitted_count += series->growth.leaks.count - shown_count;
        if (series->native.trend == HF_NATIVE_GROWING)
            add_finding(out, table, request, judgement, i, series->native_finding);
    }
    if (table->omitted_count)
        hf_document_say(out, HF_PART_OMISSION, "and %zu more (--limit 0 shows all)",
                        table->omitted_count);
    return table;
}

static void say_calls(hf_document *out, const hf_series *series)
{
    hf_document_say(
        out, HF_PART_PARAGRAPH, "That is over %s calls.%s",
        hf_count_text(series->calls * ((int64_t)series->count - 1)).text,
        series->growth.leaks.count
            ? " A cache that is still filling looks the same: run more iterations, or ignore it."
            : "");
}

static void say_floor(hf_document *out, const hf_series *series)
{
    hf_sink sizes = {0};
    hf_write_sizes(&sizes, series->total_bytes, series->count);
    hf_document_say(out, HF_PART_PARAGRAPH,
                    "The whole heap: %.*s. Growth under %s is taken for noise (--noise-floor).",
                    HF_TEXT_ARGS(hf_sink_contents(&sizes)),
                    hf_bytes_text(series->floor_bytes).text);
    hf_sink_free(&sizes);
    if (series->growth.leaks.count)
        hf_document_say(
            out, HF_PART_LINE,
            "A cache that is still filling looks the same as a leak: run longer, or --ignore it.");
}

static bool has_sifted_leak(const hf_series *series)
{
    for (size_t i = 0; i < series->growth.leaks.count; i++) {
        uint32_t entries = series->growth.leaks.items[i].entries;
        if (entries != HF_NONE && hf_bits_has(series->sifted, entries))
            return true;
    }
    return false;
}

static void say_caveats(hf_document *out, const hf_series *series)
{
    (series->calls ? say_calls : say_floor)(out, series);
    if (hf_series_verdict_of(series) == HF_SERIES_CLEAN)
        hf_say_blind_spots(out, series);
    if (has_sifted_leak(series))
        hf_document_say(
            out, HF_PART_LINE,
            "Where other entries come and go, the earlier sizes count only those that are still there.");
    if (!series->same_process)
        hf_document_say(
            out, HF_PART_LINE,
            "The snapshots' ids differ (another process, or a restarted inspector), so only sizes were compared.");
    else if (!series->last_ids)
        hf_document_say(out, HF_PART_LINE,
                        "This engine's ids tell no object's age, so only sizes were compared.");
}

void hf_series_answer(hf_document *out, const hf_request *request, const hf_judgement *judgement,
                      size_t series_count, size_t limit)
{
    const hf_series *worst = &judgement->series.items[0];
    outcome sum = sum_up(judgement, series_count);
    say_verdict(out, worst, sum);
    hf_document_fields(out, NULL, verdict_columns, HF_COUNT(verdict_columns),
                       (hf_cell[]){hf_cell_string(hf_verdict_code(hf_series_verdict_of(worst))),
                                   hf_cell_integer(sum.is_settled),
                                   hf_cell_integer(worst->floor_bytes),
                                   hf_cell_integer(worst->same_process),
                                   hf_cell_table(hf_bytes_list(worst->total_bytes, worst->count))},
                       HF_UNIT_BYTES);
    hf_table *leaks = say_findings(out, request, judgement, series_count, limit);
    hf_document_table(out, "leaks", NULL, leaks);
    const char *beside_leaks = worst->calls ? NULL : "Not counted"; /* a test's failure is short */
    hf_document_table(out, "dismissed", leaks->row_count ? beside_leaks : "",
                      hf_dismissed_table(judgement, series_count, limit));
    hf_add_native_fields(out, worst);
    say_caveats(out, worst);
    hf_say_grouping(out, judgement);
}
