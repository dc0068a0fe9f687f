#include "base/sink.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

enum { DRAIN_BYTES = 1 << 16 };

hf_sink hf_sink_to(int descriptor)
{
    return (hf_sink){.to_descriptor = true, .descriptor = descriptor};
}

void hf_sink_free(hf_sink *sink)
{
    hf_free(sink->data);
    *sink = (hf_sink){0};
}

char *hf_sink_take(hf_sink *sink)
{
    char *text = hf_text_copy(hf_sink_contents(sink));
    hf_sink_free(sink);
    return text;
}

static void send_text(hf_sink *sink, hf_text text)
{
    for (size_t done = 0; done < text.length && !sink->failure;) {
        ssize_t written = write(sink->descriptor, text.data + done, text.length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN) /* Node leaves the pipes that it shares non-blocking. */
            (void)poll(&(struct pollfd){.fd = sink->descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            sink->failure = errno;
    }
}

static void drain(hf_sink *sink)
{
    send_text(sink, hf_sink_contents(sink));
    sink->length = 0;
}

hf_status hf_sink_flush(hf_sink *sink, hf_error *err)
{
    if (sink->to_descriptor)
        drain(sink);
    if (!sink->failure)
        return HF_OK;
    hf_status status = sink->failure == EPIPE ? HF_CLOSED_PIPE : HF_IO;
    bool full = sink->failure == ENOSPC || sink->failure == EDQUOT;
    return hf_fail(err, status, HF_NO_OFFSET, "cannot write: %s%s", strerror(sink->failure),
                   full ? "\nFree some space, or write to another disk." : "");
}

/* Returns where the next `length` bytes go. */
static char *make_room(hf_sink *sink, size_t length)
{
    if (sink->to_descriptor && sink->length >= DRAIN_BYTES)
        drain(sink);
    if (!sink->data || sink->length + length > sink->capacity)
        sink->data = hf_grow(sink->data, &sink->capacity, sink->length + length, 1);
    return sink->data + sink->length;
}

void hf_sink_write(hf_sink *sink, hf_text text)
{
    if (text.length == 0)
        return;
    if (sink->to_descriptor && text.length >= DRAIN_BYTES) {
        drain(sink);
        send_text(sink, text);
        return;
    }
    memcpy(make_room(sink, text.length), text.data, text.length);
    sink->length += text.length;
}

void hf_sink_puts(hf_sink *sink, const char *string)
{
    hf_sink_write(sink, hf_text_of(string));
}

void hf_sink_putc(hf_sink *sink, char c)
{
    *make_room(sink, 1) = c;
    sink->length++;
}

void hf_sink_repeat(hf_sink *sink, char c, size_t count)
{
    memset(make_room(sink, count), c, count);
    sink->length += count;
}

void hf_sink_vprintf(hf_sink *sink, const char *format, va_list arguments)
{
    enum { USUAL_BYTES = 256 };
    va_list again;
    va_copy(again, arguments);
    int result = vsnprintf(make_room(sink, USUAL_BYTES), USUAL_BYTES, format, arguments);
    size_t length = result > 0 ? (size_t)result : 0;
    if (length >= USUAL_BYTES)
        (void)vsnprintf(make_room(sink, length + 1), length + 1, format, again);
    va_end(again);
    sink->length += length;
}

void hf_sink_printf(hf_sink *sink, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    hf_sink_vprintf(sink, format, arguments);
    va_end(arguments);
}

void hf_sink_unsigned(hf_sink *sink, uint64_t value)
{
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    hf_sink_write(sink, (hf_text){digits + start, sizeof digits - start});
}

void hf_sink_integer(hf_sink *sink, int64_t value)
{
    if (value < 0)
        hf_sink_putc(sink, '-');
    hf_sink_unsigned(sink, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}
