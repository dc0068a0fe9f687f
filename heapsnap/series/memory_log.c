#include "heapsnap/series/memory_log.h"

#include <sys/stat.h>

#define SIGNATURE "heapflame-memory,"
#define COLUMNS "time_ms,event,rss_bytes,heap_total_bytes,heap_used_bytes,external_bytes"

enum { LONGEST_LINE = 4096 };

/* A process can die in the middle of a line, so one without its end is not read. */
static bool next_line(hf_source *in, hf_text *line)
{
    hf_text rest = hf_text_take(hf_source_peek(in, LONGEST_LINE), LONGEST_LINE);
    size_t length = hf_text_find(rest, hf_text_of("\n"));
    if (length == HF_NOT_FOUND && rest.length < LONGEST_LINE)
        return false;
    *line = hf_text_trim_end(hf_text_take(rest, length));
    hf_source_skip(in, length == HF_NOT_FOUND ? rest.length : length + 1);
    return true;
}

static bool take_number(int64_t *out, hf_text *line, bool is_optional)
{
    hf_text cell = hf_text_split(line, ',');
    uint64_t value = 0;
    bool is_number = hf_text_to_u64(&value, cell, 10) && value <= (uint64_t)1 << 53;
    *out = is_number ? (int64_t)value : -1;
    return is_number || (is_optional && !cell.length);
}

static bool take_event(hf_memory_event *out, hf_text *line)
{
    static const char *const names[] = {[HF_MEMORY_SAMPLE] = "sample",
                                        [HF_MEMORY_SNAPSHOT_START] = "snapshot-start",
                                        [HF_MEMORY_SNAPSHOT_END] = "snapshot-end"};
    hf_text cell = hf_text_split(line, ',');
    for (*out = 0; *out < HF_COUNT(names); ++*out)
        if (hf_text_is(cell, names[*out]))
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

static hf_status read_header(hf_source *in, hf_error *err)
{
    hf_text line = {0};
    if (!next_line(in, &line) || !hf_text_consume(&line, SIGNATURE))
        return hf_fail(err, HF_MALFORMED, 0,
                       "this is no memory log: it must start with " SIGNATURE "1");
    if (!hf_text_is(hf_text_split(&line, ','), "1"))
        return hf_fail(err, HF_MALFORMED, 0,
                       "this memory log is not of version 1\nUse a newer heapflame.");
    uint64_t offset = hf_source_offset(in);
    if (!next_line(in, &line) || !hf_text_starts(line, COLUMNS))
        return hf_fail(err, HF_MALFORMED, offset, "line 2 must be " COLUMNS);
    return HF_OK;
}

hf_status hf_memory_log_read(hf_memory_log *out, hf_source *in, hf_error *err)
{
    *out = (hf_memory_log){0};
    hf_status status = read_header(in, err);
    uint64_t offset = hf_source_offset(in);
    for (hf_text line; status == HF_OK && next_line(in, &line); offset = hf_source_offset(in)) {
        hf_memory_row row;
        if (!parse_row(&row, line)) {
            status = hf_fail(err, HF_MALFORMED, offset, "line %zu is not a row of " COLUMNS,
                             out->count + 3);
            break;
        }
        /* Threads write their rows a moment after they read the clock. */
        row.time_ms = HF_MAX(row.time_ms, out->count ? HF_LAST(out).time_ms : 0);
        HF_PUSH(out, row);
    }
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
