/* gzip and zstd streams, of any number of members. */
#include "base/limits.h"
#include "base/stream.h"

#define ZLIB_CONST
#define ZSTD_STATIC_LINKING_ONLY /* for its allocator; the shared library exports that too */
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

typedef struct decompressor decompressor;

typedef struct {
    size_t consumed, produced;
    bool member_ended;
    const char *failure;
    bool window_too_long;
} progress;

struct decompressor {
    hf_stream stream;
    hf_source *compressed;
    const hf_source *stored;
    const char *format;
    progress (*step)(decompressor *self, hf_text in, char *out, size_t capacity);
    bool between_members;
    uint64_t produced_bytes;
    z_stream zlib;
    ZSTD_DCtx *zstd;
};

static progress step_gzip(decompressor *self, hf_text in, char *out, size_t capacity)
{
    z_stream *zlib = &self->zlib;
    if (self->between_members && in.data[0] == '\0') /* tar and tapes pad with zeros */
        return (progress){.consumed = 1, .member_ended = true};
    if (self->between_members)
        inflateReset(zlib);
    uInt in_bytes = (uInt)HF_MIN(in.length, INT32_MAX);
    uInt out_bytes = (uInt)HF_MIN(capacity, INT32_MAX);
    zlib->next_in = (const Bytef *)in.data;
    zlib->avail_in = in_bytes;
    zlib->next_out = (Bytef *)out;
    zlib->avail_out = out_bytes;
    int result = inflate(zlib, Z_NO_FLUSH);
    progress made = {in_bytes - zlib->avail_in, out_bytes - zlib->avail_out, result == Z_STREAM_END,
                     NULL, false};
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
        made.failure = zlib->msg ? zlib->msg : zError(result);
    return made;
}

static progress step_zstd(decompressor *self, hf_text in, char *out, size_t capacity)
{
    ZSTD_inBuffer input = {.src = in.data, .size = in.length};
    ZSTD_outBuffer output = {.size = capacity};
    output.dst = out;
    size_t result = ZSTD_decompressStream(self->zstd, &output, &input);
    return (progress){input.pos, output.pos, result == 0,
                      ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL,
                      ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge};
}

static bool expands_without_end(const decompressor *self)
{
    return self->produced_bytes > HF_FREE_EXPANSION_BYTES &&
           self->produced_bytes / HF_MAX_EXPANSION > hf_source_offset(self->stored);
}

static size_t read_decompressed(hf_stream *stream, char *out, size_t capacity, hf_error *err)
{
    decompressor *self = (decompressor *)stream;
    progress made = {0};
    while (!made.produced && err->status == HF_OK) {
        hf_text in = hf_source_peek(self->compressed, 1);
        if (!in.length && (hf_source_status(self->compressed, err) || self->between_members))
            break;
        made = self->step(self, in, out, capacity);
        hf_source_skip(self->compressed, made.consumed);
        self->produced_bytes += made.produced;
        self->between_members = made.member_ended;
        if (made.window_too_long)
            hf_error_set(err, HF_LIMIT, self->produced_bytes,
                         "the zstd data asks for a window past the limit of %d MiB\n"
                         "If the file is real, decompress it first, with `zstd -d --long=31`.",
                         1 << (HF_MAX_ZSTD_WINDOW_LOG - 20));
        else if (made.failure)
            hf_error_set(err, HF_MALFORMED, self->produced_bytes,
                         "the %s data is damaged: %s\nCopy the file again, in binary mode.",
                         self->format, made.failure);
        else if (!in.length && !made.produced && !made.member_ended)
            hf_error_set(err, HF_TRUNCATED, self->produced_bytes, "the %s data is truncated",
                         self->format);
        else if (expands_without_end(self))
            hf_error_set(err, HF_LIMIT, self->produced_bytes,
                         "the %s data expands more than %d times\n"
                         "If the file is real, decompress it first.",
                         self->format, HF_MAX_EXPANSION);
    }
    return made.produced;
}

static void close_decompressor(hf_stream *stream)
{
    decompressor *self = (decompressor *)stream;
    inflateEnd(&self->zlib);
    ZSTD_freeDCtx(self->zstd);
    hf_source_close(self->compressed);
    hf_free(self);
}

/* A zstd window can take gigabytes, so both libraries allocate within our limit. */
static void *allocate_for_zlib(void *context, uInt count, uInt size)
{
    (void)context;
    return hf_alloc(count, size);
}

static void *allocate_for_zstd(void *context, size_t bytes)
{
    (void)context;
    return hf_alloc(bytes, 1);
}

static void release(void *context, void *memory)
{
    (void)context;
    hf_free(memory);
}

static decompressor *new_decompressor(hf_source *compressed, const hf_source *stored,
                                      const char *format)
{
    decompressor *self = HF_NEW_ZEROED(decompressor, 1);
    self->stream = (hf_stream){read_decompressed, close_decompressor};
    self->compressed = compressed;
    self->stored = stored;
    self->format = format;
    return self;
}

hf_stream *hf_gzip_stream(hf_source *compressed, const hf_source *stored)
{
    enum { GZIP_HEADER = 16 };
    decompressor *self = new_decompressor(compressed, stored, "gzip");
    self->step = step_gzip;
    self->zlib = (z_stream){.zalloc = allocate_for_zlib, .zfree = release};
    (void)inflateInit2(&self->zlib, MAX_WBITS + GZIP_HEADER); /* inflate reports a failure */
    return &self->stream;
}

hf_stream *hf_zstd_stream(hf_source *compressed, const hf_source *stored)
{
    decompressor *self = new_decompressor(compressed, stored, "zstd");
    self->step = step_zstd;
    self->zstd = ZSTD_createDCtx_advanced((ZSTD_customMem){allocate_for_zstd, release, NULL});
    (void)ZSTD_DCtx_setParameter(self->zstd, ZSTD_d_windowLogMax, HF_MAX_ZSTD_WINDOW_LOG);
    return &self->stream;
}
