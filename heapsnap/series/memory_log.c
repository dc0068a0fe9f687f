#include "heapsnap/series/memory_log.h"

#include <inttypes.h>
#include <sys/stat.h>

#define SIGNATURE "heapflame-memory"
#define COLUMNS "time_ms,event,rss_bytes,heap_total_bytes,heap_used_bytes,external_bytes"

static const char *const event_names[] = {[HF_MEMORY_SAMPLE] = "sample",
                                          [HF_MEMORY_SNAPSHOT_START] = "snapshot-start",
                                          [HF_MEMORY_SNAPSHOT_END] = "snapshot-end"};

/* CSV allows quotes around any cell. None of ours has a comma or a quote inside. */
static hf_text take_cell(hf_text *line)
{
    hf_text cell = hf_text_trim(hf_text_split(line, ','));
    if (cell.length >= 2 && hf_text_ends(cell, "\"") && hf_text_consume(&cell, "\""))
        cell.length--;
    return cell;
}

static bool take_number(int64_t *out, hf_text *line, bool is_optional)
{
    hf_text cell = take_cell(line);
    *out = -1;
    if (!cell.length)
        return is_optional;
    double value = 0;
    if (!hf_text_to_double(&value, cell) || value < 0 || value > 0x1p53)
        return false;
    *out = (int64_t)value;
    return true;
}

static bool take_event(hf_memory_event *out, hf_text *line)
{
    hf_text cell = take_cell(line);
    for (*out = 0; *out < HF_COUNT(event_names); ++*out)
        if (hf_text_is_any_case(cell, event_names[*out]))
            return true;
    return false;
}

/* Later versions of heapflame may add columns. */
static bool parse_row(hf_memory_row *row, hf_text line)
{
    return take_number(&row->time_ms, &line, false) && take_event(&row->event, &line) &&
           take_number(&row->rss_bytes, &line, false) &&
           take_number(&row->heap_total_bytes, &line, true) &&
           take_number(&row->heap_used_bytes, &line, true) &&
           take_number(&row->external_bytes, &line, true);
}

static size_t count_commas(hf_text line)
{
    size_t count = 0;
    for (size_t i = 0; i < line.length; i++)
        count += line.data[i] == ',';
    return count;
}

/* Removes the cells, if the line starts with them. */
static bool take_cells(hf_text *line, const char *cells)
{
    for (hf_text wanted = hf_text_of(cells); wanted.length;)
        if (!hf_text_equal(take_cell(line), take_cell(&wanted)))
            return false;
    return true;
}

static hf_status read_header(hf_source *in, hf_error *err)
{
    hf_text line;
    if (!hf_source_line(in, &line) || !take_cells(&line, SIGNATURE))
        return hf_fail(err, HF_MALFORMED, 0,
                       "a memory log must start with " SIGNATURE
                       ",1 and have commas between its cells");
    if (!take_cells(&line, "1"))
        return hf_fail(err, HF_MALFORMED, 0,
                       "this memory log is not of version 1\nUse a newer heapflame.");
    if (!hf_source_line(in, &line) || !take_cells(&line, COLUMNS))
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET, "line 2 must be " COLUMNS);
    return HF_OK;
}

/*
 * A damaged row may have been a snapshot's start or end, and without it the others no longer pair
 * up. So where one is missing, the sound row next to the damage, outside the snapshot, stands in.
 * `gaps` has the rows that mark_gap added.
 */
static void restore_events(hf_memory_log *log, const hf_indexes *gaps, hf_memory_event missing)
{
    bool is_forward = missing == HF_MEMORY_SNAPSHOT_START;
    hf_memory_row *spare = NULL;
    size_t open_count = 0;
    size_t passed_count = 0;
    for (size_t i = 0; i < log->count; i++) {
        size_t at = is_forward ? i : log->count - 1 - i;
        hf_memory_row *row = &log->items[at];
        if (passed_count < gaps->count &&
            gaps->items[is_forward ? passed_count : gaps->count - 1 - passed_count] == at) {
            passed_count++;
            if (row->event == HF_MEMORY_SAMPLE)
                spare = row;
        }
        if (row->event == missing) {
            open_count++;
        } else if (row->event != HF_MEMORY_SAMPLE && open_count > 0) {
            open_count--;
        } else if (row->event != HF_MEMORY_SAMPLE && spare) {
            hf_memory_row outside = spare[!is_forward && spare < &HF_LAST(log)];
            outside.event = missing;
            *spare = outside;
            spare = NULL;
        }
    }
}

/* Repeats the last row in place of a damaged one. */
static void mark_gap(hf_memory_log *log, hf_indexes *gaps)
{
    if (!log->count)
        return;
    hf_memory_row row = HF_LAST(log);
    row.event = HF_MEMORY_SAMPLE;
    HF_PUSH(gaps, (uint32_t)log->count);
    HF_PUSH(log, row);
}

static hf_status read_rows(hf_memory_log *out, hf_source *in, hf_error *err)
{
    hf_indexes gaps = {0};
    size_t number = 2;
    size_t bad_count = 0;
    size_t first_bad = 0;
    uint64_t offset = hf_source_offset(in);
    for (hf_text line; hf_source_line(in, &line); offset = hf_source_offset(in)) {
        number++;
        /* A process can die in the middle of a line, and so of its last cell. */
        bool is_cut = hf_source_offset(in) - offset == line.length;
        if (is_cut)
            line = hf_text_take(line, hf_text_find_last(line, hf_text_of(",")));
        size_t comma_count = count_commas(line);
        hf_memory_row row;
        if (parse_row(&row, line) && (is_cut || comma_count >= count_commas(hf_text_of(COLUMNS)))) {
            /* Threads write their rows a moment after they read the clock. */
            row.time_ms = HF_MAX(row.time_ms, out->count ? HF_LAST(out).time_ms : 0);
            HF_PUSH(out, row);
        } else if (!is_cut && comma_count < hf_text_trim(line).length) {
            first_bad = bad_count++ ? first_bad : number;
            mark_gap(out, &gaps);
        }
    }
    restore_events(out, &gaps, HF_MEMORY_SNAPSHOT_START);
    restore_events(out, &gaps, HF_MEMORY_SNAPSHOT_END);
    hf_free(gaps.items);
    if (bad_count == 1)
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                       "line %zu is left out, as it is not a row of " COLUMNS, first_bad);
    if (bad_count)
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                       "line %zu and %zu more are left out, as they are not rows of " COLUMNS,
                       first_bad, bad_count - 1);
    return HF_OK;
}

hf_status hf_memory_log_read(hf_memory_log *out, hf_source *in, hf_error *err)
{
    *out = (hf_memory_log){0};
    hf_status status = read_header(in, err);
    if (status == HF_OK)
        status = read_rows(out, in, err);
    return hf_source_status(in, err) != HF_OK ? err->status : status;
}

bool hf_memory_log_load(hf_memory_log *out, const char *path, hf_warnings *warnings)
{
    *out = (hf_memory_log){0};
    hf_source *in = NULL;
    hf_error err = {0};
    hf_status status = hf_source_open(&in, path, &err);
    if (status == HF_OK)
        status = hf_memory_log_read(out, in, &err);
    if (status != HF_OK)
        hf_warn(warnings, "%s: %s", path, err.message);
    hf_source_close(in);
    return status == HF_OK || out->count > 0;
}

void hf_memory_log_write(hf_sink *out, const hf_memory_log *log)
{
    hf_sink_puts(out, SIGNATURE ",1\n" COLUMNS "\n");
    for (size_t i = 0; i < log->count; i++) {
        hf_memory_row row = log->items[i];
        const int64_t sizes[] = {row.rss_bytes, row.heap_total_bytes, row.heap_used_bytes,
                                 row.external_bytes};
        hf_sink_printf(out, "%" PRId64 ",%s", row.time_ms, event_names[row.event]);
        for (size_t j = 0; j < HF_COUNT(sizes); j++)
            if (sizes[j] < 0)
                hf_sink_putc(out, ',');
            else
                hf_sink_printf(out, ",%" PRId64, sizes[j]);
        hf_sink_putc(out, '\n');
    }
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
