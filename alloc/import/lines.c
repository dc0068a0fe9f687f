#include "alloc/import/lines.h"

#include <inttypes.h>
#include <stdio.h>

static bool ends_lines_in_cr(hf_text head)
{
    return hf_text_contains(head, "\r") && !hf_text_contains(head, "\n");
}

bool hf_lines_next(hf_lines *lines, hf_text *line)
{
    if (lines->failure.status != HF_OK)
        return false;
    if (lines->number == 0 &&
        ends_lines_in_cr(
            hf_text_take(hf_source_peek(lines->in, HF_IMPORT_HEAD_BYTES), HF_IMPORT_HEAD_BYTES)))
        (void)hf_source_line(lines->in, &lines->rest);
    if (lines->rest.length)
        lines->current = hf_text_split(&lines->rest, '\r');
    else if (!hf_source_line(lines->in, &lines->current))
        return false;
    lines->number++;
    *line = lines->current;
    return true;
}

void hf_lines_reject(hf_lines *lines)
{
    if (lines->rejected_count++)
        return;
    hf_text start = hf_text_clip(hf_text_trim(lines->current), sizeof lines->first_rejected - 1);
    (void)snprintf(lines->first_rejected, sizeof lines->first_rejected, "%.*s",
                   HF_TEXT_ARGS(start));
    lines->first_rejected_number = lines->number;
}

void hf_lines_fail(hf_lines *lines, hf_status status, const char *format, ...)
{
    if (lines->failure.status != HF_OK)
        return;
    hf_error cause;
    va_list arguments;
    va_start(arguments, format);
    hf_error_vset(&cause, status, HF_NO_OFFSET, format, arguments);
    va_end(arguments);
    hf_error_set(&lines->failure, status, HF_NO_OFFSET, "line %" PRIu64 ": %s", lines->number,
                 cause.message);
}

hf_status hf_lines_finish(hf_lines *lines, bool found_any, const char *contents, hf_error *err)
{
    hf_status status = hf_source_status(lines->in, err);
    if (status != HF_OK)
        return status;
    if (lines->failure.status != HF_OK) {
        *err = lines->failure;
        return err->status;
    }
    if (!found_any && lines->rejected_count)
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                       "found no %s\nLine %" PRIu64 " is the first that cannot be read: %s",
                       contents, lines->first_rejected_number, lines->first_rejected);
    if (!found_any)
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                       "found no %s\nThe recording may have been too short, or the file cut off.",
                       contents);
    if (lines->rejected_count)
        hf_import_warn(lines->options,
                       "left out %s line%s that could not be read, first line %" PRIu64 ": %s",
                       hf_count_text((int64_t)lines->rejected_count).text,
                       lines->rejected_count == 1 ? "" : "s", lines->first_rejected_number,
                       lines->first_rejected);
    return HF_OK;
}

hf_text hf_take_word(hf_text *rest)
{
    size_t start = 0;
    while (start < rest->length && hf_is_space(rest->data[start]))
        start++;
    size_t end = start;
    while (end < rest->length && !hf_is_space(rest->data[end]))
        end++;
    hf_text word = hf_text_drop(hf_text_take(*rest, end), start);
    *rest = hf_text_drop(*rest, end);
    return word;
}

bool hf_parse_hex(uint64_t *out, hf_text text)
{
    (void)hf_text_consume(&text, "0x");
    return hf_text_to_u64(out, text, 16);
}

bool hf_parse_count(int64_t *out, hf_text text)
{
    uint64_t value = 0;
    if (!hf_text_to_u64(&value, text, 10) || value > INT64_MAX)
        return false;
    *out = (int64_t)value;
    return true;
}

hf_text hf_head_lines(hf_sink *buffer, hf_text head)
{
    head = hf_text_take(head, HF_IMPORT_HEAD_BYTES);
    if (!ends_lines_in_cr(head))
        return head;
    for (size_t i = 0; i < head.length; i++)
        hf_sink_putc(buffer, (char)(head.data[i] == '\r' ? '\n' : head.data[i]));
    return hf_sink_contents(buffer);
}

bool hf_head_has_line(hf_text head, const char *start)
{
    enum { LINES_SEARCHED = 20 };
    for (int i = 0; i < LINES_SEARCHED; i++)
        if (hf_text_starts(hf_text_trim(hf_text_split(&head, '\n')), start))
            return true;
    return false;
}
