#include "heapsnap/series/memory_log.h"

#include "alloc/import/csv.h"

#include <sys/stat.h>

#define SIGNATURE "heapflame-memory"
#define COLUMNS "time_ms,event,rss_bytes,heap_total_bytes,heap_used_bytes,external_bytes"

static bool take_number(int64_t *out, hf_csv *csv, hf_text *line, bool is_optional)
{
    hf_text cell = hf_text_trim(hf_csv_take_cell(csv, line));
    *out = -1;
    if (!cell.length)
        return is_optional;
    double value = 0;
    if (!hf_csv_take_number(&value, csv, &cell, true) || cell.length || value > 0x1p53)
        return false;
    *out = (int64_t)value;
    return true;
}

static bool take_event(hf_memory_event *out, hf_csv *csv, hf_text *line)
{
    static const char *const names[] = {[HF_MEMORY_SAMPLE] = "sample",
                                        [HF_MEMORY_SNAPSHOT_START] = "snapshot-start",
                                        [HF_MEMORY_SNAPSHOT_END] = "snapshot-end"};
    hf_text cell = hf_text_trim(hf_csv_take_cell(csv, line));
    for (*out = 0; *out < HF_COUNT(names); ++*out)
        if (hf_text_is_any_case(cell, names[*out]))
            return true;
    return false;
}

/* Later versions of heapflame may add columns. */
static bool parse_row(hf_memory_row *row, hf_csv *csv, hf_text line)
{
    return take_number(&row->time_ms, csv, &line, false) && take_event(&row->event, csv, &line) &&
           take_number(&row->rss_bytes, csv, &line, false) &&
           take_number(&row->heap_total_bytes, csv, &line, true) &&
           take_number(&row->heap_used_bytes, csv, &line, true) &&
           take_number(&row->external_bytes, csv, &line, true);
}

static bool is_signature(hf_text title)
{
    return hf_text_is(title, SIGNATURE);
}

static bool is_time(hf_text title)
{
    return hf_text_is_any_case(title, "time_ms");
}

static bool has_columns(const hf_csv *csv)
{
    hf_text wanted = hf_text_of(COLUMNS);
    for (uint32_t i = 0; i < hf_strings_count(&csv->titles) && wanted.length; i++)
        if (!hf_text_equal(hf_strings_get(&csv->titles, i), hf_text_split(&wanted, ',')))
            return false;
    return !wanted.length;
}

static hf_status read_header(hf_csv *csv, hf_error *err)
{
    if (hf_csv_read_header(csv, is_signature) != 0)
        return hf_fail(err, HF_MALFORMED, 0,
                       "this is no memory log: it must start with " SIGNATURE ",1");
    if (hf_strings_count(&csv->titles) < 2 || !hf_text_is(hf_strings_get(&csv->titles, 1), "1"))
        return hf_fail(err, HF_MALFORMED, 0,
                       "this memory log is not of version 1\nUse a newer heapflame.");
    if (hf_csv_read_header(csv, is_time) != 0 || !has_columns(csv))
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET, "line 2 must be " COLUMNS);
    return HF_OK;
}

static hf_status read_rows(hf_memory_log *out, hf_csv *csv, hf_error *err)
{
    hf_source *in = csv->lines.in;
    uint64_t offset = hf_source_offset(in);
    for (hf_text line; hf_csv_next_line(csv, &line); offset = hf_source_offset(in)) {
        /* A process can die in the middle of a line, so one without its end is not read. */
        if (hf_source_offset(in) - offset == line.length)
            break;
        hf_memory_row row;
        if (!parse_row(&row, csv, line))
            return hf_fail(err, HF_MALFORMED, offset, "line %zu is not a row of " COLUMNS,
                           (size_t)csv->lines.number);
        /* Threads write their rows a moment after they read the clock. */
        row.time_ms = HF_MAX(row.time_ms, out->count ? HF_LAST(out).time_ms : 0);
        HF_PUSH(out, row);
    }
    return HF_OK;
}

hf_status hf_memory_log_read(hf_memory_log *out, hf_source *in, hf_error *err)
{
    *out = (hf_memory_log){0};
    hf_csv csv = {.lines.in = in};
    hf_status status = read_header(&csv, err);
    if (status == HF_OK)
        status = read_rows(out, &csv, err);
    hf_csv_clear(&csv);
    return hf_source_status(in, err) != HF_OK ? err->status : status;
}

/* That of app.123.worker-1.2.heapsnapshot is app.123.worker-1.memory.csv, or app.123.memory.csv. */
char *hf_find_memory_log(const char *snapshot_path)
{
    static const char *const compressions[] = {"", ".gz", ".zst"};
    hf_text path = hf_text_of(snapshot_path);
    size_t name_start = path.length - hf_base_name(path).length;
    for (size_t end = path.length; end-- > name_start + 1;) {
        for (size_t i = 0; path.data[end] == '.' && i < HF_COUNT(compressions); i++) {
            char *log =
                hf_format("%.*s" HF_MEMORY_LOG_ENDING "%s", (int)end, path.data, compressions[i]);
            struct stat info;
            if (stat(log, &info) == 0 && S_ISREG(info.st_mode))
                return log;
            hf_free(log);
        }
    }
    return NULL;
}
