#include "cli/options.h"

const hf_option hf_document_options[] = {
    {"output", HF_OPTION_FILE, "FILE", "Write here, in the format that the name ends in"},
    {"format", HF_OPTION_CHOICE, "text|json|csv|markdown", "The output's format (default: text)"},
    {"limit", HF_OPTION_COUNT, "N", "Give at most N rows; 0 gives all"},
    {0},
};

const hf_option hf_input_options[] = {
    {"input-format", HF_OPTION_TEXT, "NAME",
     "Read the input as this format, whatever it looks like"},
    HF_SOURCE_MAPS_OPTION,
    {"no-source-maps", HF_OPTION_FLAG, NULL,
     "Ignore sourceMappingURL comments, to keep the names that DevTools shows"},
    {"perf-map", HF_OPTION_FILE, "FILE", "Name the addresses of JIT code from this perf map"},
    {"binary", HF_OPTION_FILE, "FILE",
     "The Node that wrote a core file, or the program whose addresses are in a native profile"},
    {0},
};

const hf_option hf_metric_options[] = {
    {"metric", HF_OPTION_TEXT, "NAME", "Which figure to use, if a profile has several"},
    {0},
};

const hf_option hf_view_options[] = {
    {"view", HF_OPTION_CHOICE, "owners|dominators|allocations",
     "How to draw a snapshot (default: owners)"},
    {"from", HF_OPTION_DURATION, "TIME", "In a timeline, count only what was allocated after this"},
    {"to", HF_OPTION_DURATION, "TIME", "In a timeline, count only what was allocated before this"},
    HF_SHOW_STRINGS_OPTION,
    {0},
};

const hf_option hf_under_options[] = {
    {"under", HF_OPTION_TEXT, "TARGET", "Only what is inside this holder, as `tree` counts it"},
    {"view", HF_OPTION_CHOICE, "owners|dominators",
     "Which view the path in --under is from (default: owners)"},
    HF_SHOWN_PATHS_OPTION,
    {0},
};

const hf_option hf_series_options[] = {
    HF_VERDICT_OPTIONS,
    {"iterations", HF_OPTION_COUNT, "N",
     "The work ran N times between snapshots; give the growth for each run"},
    {0},
};

const hf_option hf_page_options[] = {
    {"source-url", HF_OPTION_TEXT, "TEMPLATE",
     "In a report, link to code with this URL; it may have {path}, {relative}, {line} and {column}"},
    {"source-root", HF_OPTION_TEXT, "DIR", "The folder that {relative} starts from (default: .)"},
    {"embed-source", HF_OPTION_FLAG, NULL, "In a report, include the source around each location"},
    {0},
};
