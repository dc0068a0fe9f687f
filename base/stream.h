/* The layers under a source: a file or memory, then decompression, then UTF-16 decoding. */
#ifndef HF_BASE_STREAM_H
#define HF_BASE_STREAM_H

#include "base/source.h"

typedef struct hf_stream hf_stream;

/* Each kind of stream starts with this. */
struct hf_stream {
    /* Gives at least one byte of `capacity`, or none at the end or after setting *err. */
    size_t (*read)(hf_stream *stream, char *out, size_t capacity, hf_error *err);
    void (*close)(hf_stream *stream);
};

/*
 * Each decoder takes over the source that it reads. Expansion is judged against `stored`, the
 * source under all the layers, so that two layers cannot multiply the limit.
 */
hf_stream *hf_gzip_stream(hf_source *compressed, const hf_source *stored);
hf_stream *hf_zstd_stream(hf_source *compressed, const hf_source *stored);
hf_stream *hf_utf16_stream(hf_source *encoded, bool big_endian);

/* `size_bytes` is 0 unless the file is a regular one. NULL on failure. */
hf_stream *hf_file_stream(uint64_t *size_bytes, const char *path, hf_error *err);
hf_stream *hf_descriptor_stream(uint64_t *size_bytes, int descriptor);
hf_stream *hf_memory_stream(hf_text contents, size_t step_bytes);

#endif
