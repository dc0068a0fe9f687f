/* Turns any input into the profile that a flamegraph draws. */
#ifndef HF_ANSWERS_VIEW_H
#define HF_ANSWERS_VIEW_H

#include "answers/input.h"

#define HF_SHOW_STRINGS_OPTION                                                                     \
    {                                                                                              \
        "show-strings", HF_OPTION_FLAG, NULL, "Show strings and keys, which may be secrets"        \
    }

/* --view, and the other options that hf_view_read follows. */
extern const hf_option hf_view_options[];

/* A snapshot's view, or a profile as it is. The caller frees *out, which is NULL on failure. */
hf_status hf_view_read(hf_profile **out, hf_invocation *run, const char *path, hf_error *err);

#endif
