#include "mcp/inbox.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

/* A client that sends more than this ahead of the answers has to wait. */
enum { MOST_WAITING_LINES = 1000 };

static void cancel(const hf_inbox *inbox, const char *id)
{
    for (hf_mcp_line *line = inbox->first; line; line = line->next) {
        for (size_t i = 0; i < line->messages.all.count; i++) {
            hf_message *request = &line->messages.all.items[i];
            request->needs_no_reply |= request->id && strcmp(request->id, id) == 0;
        }
    }
}

static void end_line(hf_inbox *inbox)
{
    hf_text text = hf_sink_contents(&inbox->unfinished);
    if (hf_text_trim(text).length) {
        hf_mcp_line *line = HF_NEW(hf_mcp_line, 1);
        hf_error err = {0};
        *line = (hf_mcp_line){.is_too_long = inbox->is_too_long};
        if (hf_messages_read(&line->messages, text, &err) != HF_OK)
            line->syntax_error = hf_text_copy(hf_text_of(err.message));
        for (size_t i = 0; !line->syntax_error && i < line->messages.all.count; i++) {
            const hf_message *message = &line->messages.all.items[i];
            if (hf_message_is(message, "notifications/cancelled") && message->cancelled_id)
                cancel(inbox, message->cancelled_id);
        }
        *(inbox->first ? &inbox->last->next : &inbox->first) = line;
        inbox->last = line;
        inbox->line_count++;
    }
    (void)hf_sink_reset(&inbox->unfinished);
    inbox->is_too_long = false;
}

static bool has_input(const hf_inbox *inbox, int timeout_milliseconds)
{
    struct pollfd input = {.fd = inbox->descriptor, .events = POLLIN};
    return poll(&input, 1, timeout_milliseconds) > 0;
}

static void read_some(hf_inbox *inbox)
{
    char buffer[4096];
    ssize_t got = 0;
    while ((got = read(inbox->descriptor, buffer, sizeof buffer)) < 0 &&
           (errno == EINTR || errno == EAGAIN))
        (void)has_input(inbox, -1);
    if (got < 0)
        (void)hf_fail_on_file(&inbox->failure, "read", "-");
    inbox->has_ended = got <= 0;
    if (got == 0)
        end_line(inbox);
    for (hf_text rest = {buffer, got > 0 ? (size_t)got : 0}; rest.length;) {
        size_t length = rest.length;
        hf_text part = hf_text_split(&rest, '\n');
        inbox->is_too_long |= inbox->unfinished.length + part.length > HF_MCP_LINE_BYTES;
        if (!inbox->is_too_long)
            hf_sink_write(&inbox->unfinished, part);
        if (part.length < length)
            end_line(inbox);
    }
}

void hf_inbox_collect(hf_inbox *inbox)
{
    while (!inbox->has_ended && inbox->line_count < MOST_WAITING_LINES && has_input(inbox, 0))
        read_some(inbox);
}

hf_mcp_line *hf_inbox_await(hf_inbox *inbox)
{
    while (!inbox->first && !inbox->has_ended)
        read_some(inbox);
    hf_inbox_collect(inbox);
    return inbox->first;
}

void hf_inbox_drop_first(hf_inbox *inbox)
{
    hf_mcp_line *line = inbox->first;
    inbox->first = line->next;
    inbox->line_count--;
    hf_messages_clear(&line->messages);
    hf_free(line->syntax_error);
    hf_free(line);
}

void hf_inbox_clear(hf_inbox *inbox)
{
    while (inbox->first)
        hf_inbox_drop_first(inbox);
    hf_sink_free(&inbox->unfinished);
}
