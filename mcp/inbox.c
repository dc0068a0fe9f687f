#include "mcp/inbox.h"

static bool refill(hf_inbox *inbox)
{
    hf_memory_forgive_overdraft(); /* which would stop any reading */
    inbox->start = 0;
    inbox->end =
        inbox->stream->read(inbox->stream, inbox->buffer, sizeof inbox->buffer, &inbox->failure);
    return inbox->end > 0;
}

bool hf_inbox_next(hf_inbox *inbox)
{
    hf_sink *line = hf_sink_reset(&inbox->line);
    inbox->is_too_long = false;
    while (inbox->start < inbox->end || refill(inbox)) {
        hf_text rest = {inbox->buffer + inbox->start, inbox->end - inbox->start};
        hf_text part = hf_text_take(rest, hf_text_find(rest, hf_text_of("\n")));
        inbox->is_too_long |= line->length + part.length > HF_MCP_LINE_BYTES;
        if (!inbox->is_too_long)
            hf_sink_write(line, part);
        inbox->start += HF_MIN(part.length + 1, rest.length);
        if (part.length < rest.length)
            return true;
    }
    return line->length > 0;
}
