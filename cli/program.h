/* The arguments that say which program `record`, `diagnose` and `watch` are to watch. */
#ifndef HF_CLI_PROGRAM_H
#define HF_CLI_PROGRAM_H

#include "cli/command.h"
#include "record/plan.h"

#define HF_COST_OF_SNAPSHOTS                                                                       \
    "V8's snapshot stops the program for about 5 s for each 100 MB of heap, and can\n"             \
    "take 11 times the heap's size in memory. Where that would do harm, heapflame\n"               \
    "reads the heap directly, which needs Linux on x86-64. It takes such a snapshot\n"             \
    "only if you give --capture v8."

extern const hf_option hf_program_options[];

/* *out points into the invocation. */
hf_status hf_whereabouts_of(hf_whereabouts *out, hf_invocation *run, hf_error *err);
static inline bool hf_is_page_url(const char *word)
{
    hf_text text = hf_text_of(word);
    return hf_text_starts(text, "http://") || hf_text_starts(text, "https://") ||
           hf_text_starts(text, "file://");
}

double hf_timeout_of(const hf_invocation *run);
hf_capture_choice hf_capture_of(const hf_invocation *run);

#endif
