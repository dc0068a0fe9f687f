#include "answers/series/prose.h"

#include "answers/findings/findings.h"

const char *hf_verdict_code(hf_series_verdict verdict)
{
    static const char *const codes[] = {
        [HF_SERIES_CLEAN] = "clean", [HF_SERIES_SUSPECT] = "suspect", [HF_SERIES_LEAK] = "leak"};
    return codes[verdict];
}

static hf_text name_of(const char *path)
{
    return hf_base_name(hf_text_of(path));
}

static hf_text newest_name(const hf_series *series)
{
    return hf_short_path(hf_text_of(series->paths[series->count - 1]));
}

void hf_add_verdict_fields(hf_document *out, hf_verdict_fields fields)
{
    static const hf_column columns[] = {
        {"verdict", NULL, HF_COLUMN_TEXT},
        {"settled", NULL, HF_COLUMN_BOOLEAN},
        {"noise_floor_bytes", NULL, HF_COLUMN_BYTES},
        {"same_process", NULL, HF_COLUMN_BOOLEAN},
        {"total_bytes", NULL, HF_COLUMN_TABLE},
        {"unexplained_bytes", NULL, HF_COLUMN_BYTES_CHANGE},
        {"capture", NULL, HF_COLUMN_TEXT},
    };
    hf_document_fields(
        out, NULL, columns, HF_COUNT(columns),
        (hf_cell[]){hf_cell_string(fields.code), hf_cell_integer(fields.is_settled),
                    hf_cell_integer(fields.floor_bytes), hf_cell_integer(fields.is_same_process),
                    hf_cell_table(fields.total_bytes), hf_cell_integer(fields.unexplained_bytes),
                    hf_cell_string(fields.capture)},
        HF_UNIT_BYTES);
}

void hf_say_series_name(hf_document *out, const hf_series *series)
{
    hf_document_say(out, HF_PART_PARAGRAPH,
                    "In %.*s and the %zu before it:", HF_TEXT_ARGS(newest_name(series)),
                    series->count - 1);
}

static hf_table *series_table(const hf_judgement *judgement)
{
    static const hf_column file_column = {"file", NULL, HF_COLUMN_TEXT};
    static const hf_column columns[] = {
        {"files", NULL, HF_COLUMN_TABLE},
        {"verdict", "Verdict", HF_COLUMN_TEXT},
        {"name", "Newest file", HF_COLUMN_TEXT},
        {"total_bytes", "The whole heap", HF_COLUMN_TABLE},
        {"unexplained_bytes", NULL, HF_COLUMN_BYTES_CHANGE},
    };
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    for (size_t i = 0; i < judgement->series.count; i++) {
        const hf_series *series = &judgement->series.items[i];
        hf_table *files = hf_table_new(&file_column, 1);
        for (size_t j = 0; j < series->count; j++)
            hf_table_add(files, (hf_cell[]){hf_cell_string(series->paths[j])});
        hf_table_add(
            table,
            (hf_cell[]){hf_cell_table(files),
                        hf_cell_string(hf_verdict_code(hf_series_verdict_of(series))),
                        hf_cell_text(newest_name(series)),
                        hf_cell_table(hf_bytes_list(series->total_bytes, series->count)),
                        hf_cell_integer(hf_gain(series->growth.unexplained_bytes, series->count))});
    }
    return table;
}

/* Writes the first such file, and how many more there are. Returns their number. */
static size_t write_left_out(hf_sink *out, const hf_survey *survey, hf_left_out_reason reason)
{
    size_t count = 0;
    for (size_t i = 0; i < survey->left_out.count; i++)
        if (survey->left_out.items[i].reason == reason && count++ == 0)
            hf_sink_write(hf_sink_reset(out), name_of(survey->left_out.items[i].path));
    if (count > 1)
        hf_sink_printf(out, " and %zu more", count - 1);
    return count;
}

static void say_order(hf_document *out, const hf_series *series)
{
    hf_document_say(out, HF_PART_LINE,
                    "The snapshots were put in the order of their %s: from %.*s to %.*s.",
                    series->last_ids ? "objects' ids" : "names' numbers",
                    HF_TEXT_ARGS(name_of(series->paths[0])),
                    HF_TEXT_ARGS(name_of(series->paths[series->count - 1])));
}

void hf_say_grouping(hf_document *out, const hf_judgement *judgement)
{
    static const char *const notes[] = {
        [HF_LEFT_OUT_UNREADABLE] = "Left out, as damaged",
        [HF_LEFT_OUT_NAMES_LOST] = "Left out, as cut off",
        [HF_LEFT_OUT_COPY] = "Counted once, as the same snapshot is given twice",
        [HF_LEFT_OUT_ALONE] = "Not judged, as the only snapshot of a process or thread",
    };
    for (size_t i = 0; i < judgement->series.count; i++)
        if (judgement->series.items[i].reordered)
            say_order(out, &judgement->series.items[i]);
    hf_sink files = {0};
    for (hf_left_out_reason reason = 0; reason < HF_COUNT(notes); reason++)
        if (write_left_out(&files, &judgement->survey, reason))
            hf_document_say(out, HF_PART_LINE, "%s: %.*s.", notes[reason],
                            HF_TEXT_ARGS(hf_sink_contents(&files)));
    hf_sink_free(&files);
    char *title =
        hf_format("The files are from %zu processes or threads, and the worst verdict counts",
                  judgement->series.count);
    hf_table *table = series_table(judgement);
    table->stays_whole = true;
    hf_document_table(out, "series", judgement->series.count > 1 ? title : NULL, table);
    hf_free(title);
}
