/*
 * Buffered input, with gzip, zstd, a byte order mark and UTF-16 already undone.
 * A failure looks like the end of the input; hf_source_status tells them apart.
 */
#ifndef HF_BASE_SOURCE_H
#define HF_BASE_SOURCE_H

#include "base/error.h"

typedef struct hf_source hf_source;

/* "-" is standard input. The caller closes *out, which is NULL on failure. */
hf_status hf_source_open(hf_source **out, const char *path, hf_error *err);

/* Takes over a descriptor, such as a child's pipe. */
hf_source *hf_source_from_descriptor(int descriptor);

/* `contents` must outlive the source. It arrives `step_bytes` at a time; 0 means all at once. */
hf_source *hf_source_from_memory(hf_text contents, size_t step_bytes);

void hf_source_close(hf_source *source);

/* The next bytes: at least `wanted`, unless the input ends. Valid until the next peek or read. */
hf_text hf_source_peek(hf_source *source, size_t wanted);

/* Passes over bytes that the last peek gave. */
void hf_source_skip(hf_source *source, size_t length);

/* Fills `out`, unless the input ends, and returns the length. Large reads bypass the buffer. */
size_t hf_source_read(hf_source *source, char *out, size_t capacity);

/* Gives back the end of what hf_source_read gave. */
void hf_source_unread(hf_source *source, hf_text text);

/* The next line, without its LF or CRLF. Valid until the next call. False at the end. */
bool hf_source_line(hf_source *source, hf_text *line);

/* How many decoded bytes have been consumed. */
uint64_t hf_source_offset(const hf_source *source);

/* A generous bound on the decoded size, for judging hints in a header. 0 if it is unknown. */
uint64_t hf_source_size_bound(const hf_source *source);

/* HF_OK, or why the input ended early. */
hf_status hf_source_status(const hf_source *source, hf_error *err);

#endif
