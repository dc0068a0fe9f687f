/* Reads a file that is not a snapshot, as the command line's options say. */
#ifndef HF_ANSWERS_STACKS_H
#define HF_ANSWERS_STACKS_H

#include "alloc/profile.h"
#include "base/source.h"
#include "cli/command.h"

/* `in` is the open file at `path`. The caller frees *out, which is NULL on failure. */
hf_status hf_stacks_read(hf_profile **out, hf_invocation *run, hf_source *in, const char *path,
                         hf_error *err);

#endif
