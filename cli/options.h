/* The options that several commands take. */
#ifndef HF_CLI_OPTIONS_H
#define HF_CLI_OPTIONS_H

#include "cli/command.h"

#define HF_SHOW_STRINGS_OPTION                                                                     \
    {                                                                                              \
        "show-strings", HF_OPTION_FLAG, NULL, "Show strings and keys, which may be secrets"        \
    }

#define HF_SOURCE_MAPS_OPTION                                                                      \
    {                                                                                              \
        "source-maps", HF_OPTION_FOLDER, "DIR",                                                    \
            "Look here for source maps, to show original names"                                    \
    }

/* The same option, where it changes only how holders are spelt. */
#define HF_SHOWN_PATHS_OPTION                                                                      \
    {                                                                                              \
        "show-strings", HF_OPTION_FLAG, NULL, "Show strings and keys in holders' paths too"        \
    }

#define HF_COMPARE_OPTION                                                                          \
    {                                                                                              \
        "compare", HF_OPTION_FILE, "EARLIER",                                                      \
            "Say what is fixed since this diagnosis (folder or JSON)"                              \
    }

#define HF_VERDICT_OPTIONS                                                                          \
    {"ignore", HF_OPTION_REGEX, "REGEX", "Leave out the holders that match; may be repeated"},      \
    {                                                                                               \
        "noise-floor", HF_OPTION_BYTES, "SIZE",                                                     \
            "The least growth that counts (default: 50kB or 0.05% of the heap; 100kB for profiles)" \
    }

extern const hf_option hf_document_options[]; /* --output, --format and --limit */
extern const hf_option hf_input_options[];    /* how a file is read */
extern const hf_option hf_metric_options[];
extern const hf_option hf_view_options[];
extern const hf_option hf_under_options[]; /* which part of a snapshot */
extern const hf_option hf_series_options[];
extern const hf_option hf_page_options[];

#endif
