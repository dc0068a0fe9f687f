#include "base/error.h"

#include "base/units.h"

#include <errno.h>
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

hf_status hf_fail_on_file(hf_error *err, const char *verb, const char *path)
{
    hf_error_set(err, HF_IO, HF_NO_OFFSET, "cannot %s: %s", verb, strerror(errno));
    hf_error_in(err, path);
    return HF_IO;
}

hf_status hf_fail_on_overdraft(hf_error *err)
{
    return hf_fail(err, HF_LIMIT, HF_NO_OFFSET,
                   "out of memory: this needs more than the %s that the server may use\n"
                   "A snapshot takes about its uncompressed size. Start the server with a larger "
                   "--max-memory, or on a larger machine.",
                   hf_bytes_text((int64_t)hf_memory_limit()).text);
}

void hf_warn(hf_warnings *warnings, const char *format, ...)
{
    if (!warnings)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *message = hf_vformat(format, arguments);
    va_end(arguments);

    bool repeated = false;
    for (size_t i = 0; i < warnings->count; i++)
        repeated |= strcmp(message, warnings->items[i]) == 0;
    if (repeated)
        hf_free(message);
    else
        HF_PUSH(warnings, message);
}
