/*
 * Buffered output. Write freely and check once: a sink remembers its first failure.
 * A zeroed sink keeps what it is given, and so serves as a string builder.
 */
#ifndef HF_BASE_SINK_H
#define HF_BASE_SINK_H

#include "base/error.h"

typedef struct {
    char *data;
    size_t length, capacity;
    bool to_descriptor;
    int descriptor;
    int failure; /* errno of the first failed write */
} hf_sink;

/* A sink that writes to a descriptor, which stays the caller's. */
hf_sink hf_sink_to(int descriptor);

/* Frees the buffer without flushing it. */
void hf_sink_free(hf_sink *sink);

/* Writes what is buffered, and reports the first failure so far. */
hf_status hf_sink_flush(hf_sink *sink, hf_error *err);

/* These write their argument as it is. Text from a file goes through base/escape.h. */
void hf_sink_write(hf_sink *sink, hf_text text);
void hf_sink_puts(hf_sink *sink, const char *string);
void hf_sink_putc(hf_sink *sink, char c);
void hf_sink_repeat(hf_sink *sink, char c, size_t count);
void hf_sink_printf(hf_sink *sink, const char *format, ...) HF_PRINTF(2, 3);
void hf_sink_vprintf(hf_sink *sink, const char *format, va_list arguments) HF_PRINTF(2, 0);
void hf_sink_unsigned(hf_sink *sink, uint64_t value);
void hf_sink_integer(hf_sink *sink, int64_t value);

/* What a string builder holds, valid until its next write. */
static inline hf_text hf_sink_contents(const hf_sink *sink)
{
    return (hf_text){sink->data ? sink->data : "", sink->length};
}

/* Frees a string builder, and gives what it held with a NUL after it. The caller frees that. */
HF_ALLOCATES char *hf_sink_take(hf_sink *sink);

/* Empties a string builder and returns it. */
static inline hf_sink *hf_sink_reset(hf_sink *sink)
{
    sink->length = 0;
    return sink;
}

#endif
