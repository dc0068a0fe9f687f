/* Output files that appear whole or not at all: written beside their destination, then renamed. */
#ifndef HF_BASE_OUTFILE_H
#define HF_BASE_OUTFILE_H

#include "base/sink.h"

typedef struct {
    hf_sink sink;
    char *path;           /* NULL for standard output */
    char *temporary_path; /* NULL where renaming makes no sense, as for /dev/null */
} hf_outfile;

static inline bool hf_is_standard_output(const char *path)
{
    return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

/* One file may be open at a time. On failure, *out is closed. */
hf_status hf_outfile_open(hf_outfile *out, const char *path, hf_error *err);

/* The same for a file that may hold secrets: only its owner may read it, as with a snapshot. */
hf_status hf_outfile_open_private(hf_outfile *out, const char *path, hf_error *err);

/* Closes the file, and puts it in place if `status` is HF_OK. Returns the first failure. */
hf_status hf_outfile_close(hf_outfile *file, hf_status status, hf_error *err);

/* Removes the open file's temporary, before an abrupt exit. Safe in a signal handler. */
void hf_outfile_abandon(void);

#endif
