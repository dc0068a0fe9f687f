/* Runs another program, without a shell, and reads what it prints. */
#ifndef HF_BASE_SPAWN_H
#define HF_BASE_SPAWN_H

#include "base/source.h"

typedef struct hf_child hf_child;

/*
 * Starts `words[0]`, found on PATH, with all that is left of `input` as its standard input, which
 * may be NULL. `words` ends in NULL. *out is NULL, with HF_OK, if the program is not installed.
 */
hf_status hf_child_start(hf_child **out, const char *const *words, hf_source *input, hf_error *err);

/* Its standard output, which stays the child's. */
hf_source *hf_child_output(hf_child *child);

/* Stops reading, waits for it and frees it. If it failed, the error quotes what it said. */
hf_status hf_child_finish(hf_child *child, hf_error *err);

#endif
