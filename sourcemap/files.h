/* The local files behind URLs. A URL may be a stranger's, so only regular files are opened. */
#ifndef HF_SOURCEMAP_FILES_H
#define HF_SOURCEMAP_FILES_H

#include "base/sink.h"
#include "base/source.h"

#define HF_MAX_MAP_BYTES ((uint64_t)512 << 20)
#define HF_MAX_SCRIPT_BYTES ((uint64_t)256 << 20)

/* The path or URL that `reference` means in the file at `base`. The caller frees it. */
char *hf_resolve_url(hf_text base, hf_text reference);

/* A descriptor, or -1 unless the path is absolute and a regular file that can be read. */
int hf_open_regular(uint64_t *size_bytes, const char *path);

/* Replaces the sink's contents with such a file's, decoded. False if it is past the limit. */
bool hf_read_code_file(hf_sink *out, const char *path);

#endif
