/* The words and fields of a verdict on a series. */
#include "answers/findings/findings.h"
#include "answers/series/series.h"

static const hf_column verdict_columns[] = {
    {"verdict", NULL, HF_COLUMN_TEXT},
    {"noise_floor_bytes", NULL, HF_COLUMN_BYTES},
    {"same_process", NULL, HF_COLUMN_BOOLEAN},
    {"total_bytes", NULL, HF_COLUMN_TABLE},
};

static const char *verdict_of(const hf_series *series)
{
    if (series->growth.leaks.count == 0)
        return "clean";
    return series->count == 2 ? "suspect" : "leak";
}

static bool all_grew_in_every_interval(const hf_series *series)
{
    for (size_t i = 0; i < series->growth.leaks.count; i++)
        for (size_t j = 1; j < series->count; j++)
            if (series->growth.leaks.items[i].bytes[j] <=
                series->growth.leaks.items[i].bytes[j - 1])
                return false;
    return true;
}

static void say_verdict(hf_document *out, const hf_series *series)
{
    size_t count = series->growth.leaks.count;
    const char *plural = count == 1 ? "" : "s";
    if (count == 0)
        hf_document_say(out, HF_PART_HEADLINE, "No leak: nothing %s.",
                        series->count == 2 ? "grew" : "kept growing");
    else if (series->count == 2)
        hf_document_say(out, HF_PART_HEADLINE,
                        "Suspect: %zu holder%s grew. A third snapshot would settle it.", count,
                        plural);
    else
        hf_document_say(out, HF_PART_HEADLINE, "Leak: %zu holder%s %s.", count, plural,
                        all_grew_in_every_interval(series) ? "grew in every interval"
                                                           : "kept growing");
}

static void say_caveats(hf_document *out, const hf_series *series)
{
    hf_sink sizes = {0};
    hf_write_sizes(&sizes, series->total_bytes, series->count);
    hf_document_say(out, HF_PART_PARAGRAPH,
                    "The whole heap: %.*s. Growth under %s is taken for noise (--noise-floor).",
                    HF_TEXT_ARGS(hf_sink_contents(&sizes)),
                    hf_bytes_text(series->floor_bytes).text);
    if (series->growth.leaks.count)
        hf_document_say(
            out, HF_PART_LINE,
            "A cache that is still filling looks the same as a leak: run longer, or --ignore it.");
    if (!series->same_process)
        hf_document_say(
            out, HF_PART_LINE,
            "The snapshots' ids differ (another process, or a restarted inspector), so only paths were compared.");
    hf_sink_free(&sizes);
}

void hf_series_answer(hf_document *out, const hf_request *request, hf_series *series,
                      const char *newest_path, size_t limit)
{
    say_verdict(out, series);
    hf_document_fields(
        out, NULL, verdict_columns, HF_COUNT(verdict_columns),
        (hf_cell[]){hf_cell_string(verdict_of(series)), hf_cell_integer(series->floor_bytes),
                    hf_cell_integer(series->same_process),
                    hf_cell_table(hf_bytes_list(series->total_bytes, series->count))},
        HF_UNIT_BYTES);
    hf_table *leaks = hf_finding_table();
    for (size_t i = 0; i < series->findings.count && i < limit; i++)
        hf_add_finding(out, leaks, request, &series->findings.items[i], newest_path);
    if (leaks->row_count < series->growth.leaks.count)
        hf_document_say(out, HF_PART_PARAGRAPH, "and %zu more (--limit 0 shows all)",
                        series->growth.leaks.count - leaks->row_count);
    hf_document_table(out, "leaks", NULL, leaks);
    hf_document_table(out, "dismissed", leaks->row_count ? "Not leaks" : "", series->dismissed);
    series->dismissed = NULL;
    say_caveats(out, series);
}
