/* Reads a file that is not a snapshot, as the request says. */
#ifndef HF_ANSWERS_LOAD_STACKS_H
#define HF_ANSWERS_LOAD_STACKS_H

#include "alloc/profile.h"
#include "answers/request.h"
#include "base/source.h"

#define HF_PERF_DATA_MAGIC "PERFILE2"

/* The ending that V8's files have, such as ".heapsnapshot"; NULL if the name has none of those. */
const char *hf_recording_ending(hf_text name);

/* `in` is the open file at `path`. The caller frees *out, which is NULL on failure. */
hf_status hf_stacks_read(hf_profile **out, const hf_request *request, hf_source *in,
                         const char *path, hf_error *err);

#endif
