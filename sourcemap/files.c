#include "sourcemap/files.h"

#include "base/escape.h"
#include "base/path.h"

#include <fcntl.h>
#include <sys/stat.h>

/* The length of "https://host/", "/" or "C:\", or 0. */
static size_t root_length(hf_text url)
{
    size_t scheme = hf_text_find(url, hf_text_of("://"));
    if (scheme == HF_NOT_FOUND)
        return hf_path_root_length(url);
    size_t slash = hf_text_find(hf_text_drop(url, scheme + 3), hf_text_of("/"));
    return slash == HF_NOT_FOUND ? url.length : scheme + 4 + slash;
}

/* Adds the steps of a path to the folder in `out`, following "." and "..". */
static void walk(hf_sink *out, size_t root, hf_text path)
{
    const char *separator = root && out->data[root - 1] == '\\' ? "\\" : "/";
    while (path.length) {
        hf_text step = hf_text_split(&path, '/');
        if (hf_text_is(step, "..") && out->length > root) {
            out->length--;
            out->length -= hf_base_name(hf_text_drop(hf_sink_contents(out), root)).length;
        } else if (step.length && !hf_text_is(step, ".") && !hf_text_is(step, "..")) {
            hf_sink_write(out, step);
            hf_sink_puts(out, path.length ? separator : "");
        }
    }
}

char *hf_resolve_url(hf_text base, hf_text reference)
{
    hf_sink out = {0};
    hf_sink path = {0};
    bool is_file_url = hf_text_consume(&reference, "file://");
    if (!is_file_url &&
        (hf_text_contains(reference, "://") || hf_text_starts(hf_text_drop(reference, 1), ":")))
        return hf_text_copy(reference);
    hf_sink_unescaped_url(&path, reference);
    hf_text on_drive = hf_without_slash_before_drive(hf_sink_contents(&path));
    if (is_file_url && hf_path_root_length(on_drive) > 1) {
        hf_sink_write(&out, on_drive);
        hf_sink_free(&path);
        return hf_sink_take(&out);
    }
    if (hf_text_starts(reference, "/")) {
        hf_sink_write(&out,
                      root_length(base) ? hf_text_take(base, root_length(base)) : hf_text_of("/"));
    } else {
        hf_sink_write(&out, hf_folder_part(base));
    }
    walk(&out, root_length(hf_sink_contents(&out)), hf_sink_contents(&path));
    hf_sink_free(&path);
    return hf_sink_take(&out);
}

/*
 * Merely opening a device can set it going. And files in /proc, which may never end, have no size.
 */
int hf_open_regular(uint64_t *size_bytes, const char *path)
{
    struct stat info;
    if (!hf_path_is_absolute(hf_text_of(path)) || !hf_path_is_safe_to_open(path) ||
        stat(path, &info) != 0 || !S_ISREG(info.st_mode) || info.st_size == 0)
        return -1;
    *size_bytes = (uint64_t)info.st_size;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

bool hf_read_code_file(hf_sink *out, const char *path)
{
    enum { PIECE_BYTES = 1 << 16 };
    uint64_t size = 0;
    int descriptor = hf_open_regular(&size, path);
    hf_sink_reset(out);
    if (descriptor < 0)
        return false;
    hf_source *in = hf_source_from_descriptor(descriptor);
    for (hf_text piece; HF_MAX(size, out->length) <= HF_MAX_SCRIPT_BYTES &&
                        (piece = hf_source_peek(in, PIECE_BYTES)).length;) {
        hf_sink_write(out, piece);
        hf_source_skip(in, piece.length);
    }
    hf_error ignored;
    bool whole =
        HF_MAX(size, out->length) <= HF_MAX_SCRIPT_BYTES && hf_source_status(in, &ignored) == HF_OK;
    hf_source_close(in);
    out->length = whole ? out->length : 0;
    return whole;
}
