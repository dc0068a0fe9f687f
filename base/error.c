#include "base/error.h"

#include "base/sink.h"

#include <stdio.h>

void hf_error_vset(hf_error *err, hf_status status, uint64_t offset, const char *format,
                   va_list arguments)
{
    err->status = status;
    err->offset = offset;
    err->path[0] = '\0';
    (void)vsnprintf(err->message, sizeof err->message, format, arguments);
}

void hf_error_set(hf_error *err, hf_status status, uint64_t offset, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    hf_error_vset(err, status, offset, format, arguments);
    va_end(arguments);
}

void hf_error_in(hf_error *err, const char *path)
{
    if (!err->path[0])
        (void)snprintf(err->path, sizeof err->path, "%s",
                       strcmp(path, "-") == 0 ? "standard input" : path);
}

void hf_warn(hf_warnings *warnings, const char *format, ...)
{
    if (!warnings)
        return;
    hf_sink message = {0};
    va_list arguments;
    va_start(arguments, format);
    hf_sink_vprintf(&message, format, arguments);
    va_end(arguments);

    bool repeated = false;
    for (size_t i = 0; i < warnings->count; i++)
        repeated |= hf_text_is(hf_sink_contents(&message), warnings->items[i]);
    if (!repeated)
        HF_PUSH(warnings, hf_text_copy(hf_sink_contents(&message)));
    hf_sink_free(&message);
}

void hf_warnings_clear(hf_warnings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        hf_free(warnings->items[i]);
    hf_free(warnings->items);
    *warnings = (hf_warnings){0};
}
