/* The words and fields of a verdict on a series. */
#include "answers/series/series.h"
#include "answers/suggest.h"
#include "heapsnap/leaks/dismissed.h"

static const hf_column verdict_columns[] = {
    {"verdict", NULL, HF_COLUMN_TEXT},
    {"noise_floor_bytes", NULL, HF_COLUMN_BYTES},
    {"same_process", NULL, HF_COLUMN_BOOLEAN},
    {"total_bytes", NULL, HF_COLUMN_TABLE},
};

static const hf_column leak_columns[] = {
    {"holder", "Holder", HF_COLUMN_TEXT},
    {"path", "Path", HF_COLUMN_TEXT},
    {"location", "Location", HF_COLUMN_TEXT},
    {"bytes", "Size", HF_COLUMN_TABLE},
    {"explanation", "Explanation", HF_COLUMN_TEXT},
    {"allocated_at", "Allocated at", HF_COLUMN_TEXT},
};

static const char *verdict_of(const hf_series *series)
{
    if (series->growth.leaks.count == 0)
        return "clean";
    return series->count == 2 ? "suspect" : "leak";
}

/* "0.6 MB > 1.4 MB > 2.2 MB", without the middle of a long series. */
static void write_sizes(hf_sink *out, const int64_t *bytes, size_t count)
{
    enum { SHOWN_AT_EACH_END = 3 };
    for (size_t i = 0; i < count; i++) {
        if (i < SHOWN_AT_EACH_END || i + SHOWN_AT_EACH_END >= count)
            hf_sink_printf(out, "%s%s", i ? " > " : "", hf_bytes_text(bytes[i]).text);
        else if (i == SHOWN_AT_EACH_END)
            hf_sink_puts(out, " > …");
    }
}

static void write_rate(hf_sink *out, const hf_leak *leak, size_t count)
{
    int64_t intervals = (int64_t)count - 1;
    int64_t entries =
        (leak->entry_counts[intervals] - leak->entry_counts[0] + intervals / 2) / intervals;
    hf_sink_printf(out, "%s %s", count == 2 ? "gained" : "gains",
                   hf_bytes_text((leak->bytes[intervals] - leak->bytes[0]) / intervals).text);
    if (entries > 0)
        hf_sink_printf(out, " and %s %s", hf_count_text(entries).text,
                       entries == 1 ? "entry" : "entries");
    hf_sink_puts(out, count == 2 ? ": " : " per interval: ");
    write_sizes(out, leak->bytes, count);
}

static void say_leak(hf_document *out, const hf_series *series, size_t index)
{
    const hf_explanation *words = &series->explanations[index];
    hf_sink rate = {0};
    write_rate(&rate, &series->growth.leaks.items[index], series->count);
    hf_document_say(out, HF_PART_PARAGRAPH, "%zu. %s%s%s%s %.*s", index + 1, words->holder,
                    words->kind[0] ? " (" : "", words->kind, words->kind[0] ? ")" : "",
                    HF_TEXT_ARGS(hf_sink_contents(&rate)));
    const char *details[] = {words->whereabouts, words->nature, words->contents};
    for (size_t i = 0; i < HF_COUNT(details); i++)
        if (details[i][0])
            hf_document_say(out, HF_PART_DETAIL, "%s", details[i]);
    if (words->allocation[0])
        hf_document_say(out, HF_PART_DETAIL, "allocated in %s", words->allocation);
    hf_sink_free(&rate);
}

static void add_leak_row(hf_table *table, const hf_series *series, size_t index)
{
    const hf_leak *leak = &series->growth.leaks.items[index];
    const hf_explanation *words = &series->explanations[index];
    hf_sink explanation = {0};
    write_rate(&explanation, leak, series->count);
    const char *details[] = {words->nature, words->contents};
    for (size_t i = 0; i < HF_COUNT(details); i++)
        if (details[i][0])
            hf_sink_printf(&explanation, "; %s", details[i]);
    hf_table_add(table, (hf_cell[]){hf_cell_string(words->holder), hf_cell_string(words->path),
                                    hf_cell_optional(hf_text_of(words->location)),
                                    hf_cell_table(hf_bytes_list(leak->bytes, series->count)),
                                    hf_cell_text(hf_sink_contents(&explanation)),
                                    hf_cell_optional(hf_text_of(words->allocation))});
    hf_sink_free(&explanation);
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
    write_sizes(&sizes, series->total_bytes, series->count);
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
    hf_table *leaks = hf_table_new(leak_columns, HF_COUNT(leak_columns));
    for (size_t i = 0; i < series->growth.leaks.count && i < limit; i++) {
        say_leak(out, series, i);
        hf_suggest(out, request, "why", newest_path, hf_text_of(series->explanations[i].holder));
        add_leak_row(leaks, series, i);
    }
    if (leaks->row_count < series->growth.leaks.count)
        hf_document_say(out, HF_PART_PARAGRAPH, "and %zu more (--limit 0 shows all)",
                        series->growth.leaks.count - leaks->row_count);
    hf_document_table(out, "leaks", NULL, leaks);
    hf_document_table(out, "dismissed", leaks->row_count ? "Not leaks" : "", series->dismissed);
    series->dismissed = NULL;
    say_caveats(out, series);
}
