/* heapflame redact FILE... -o OUT */
#include "cli/options.h"

static const hf_option options[] = {
    {"output", HF_OPTION_FILE, "FILE", "The file to write or, for several, their folder"},
    {"keep", HF_OPTION_REGEX, "REGEX",
     "Keep the names that match, but never a value; may be repeated"},
    {"strict", HF_OPTION_FLAG, NULL, "Hide the program's own names and files too"},
    {"binary", HF_OPTION_FILE, "FILE", "The Node that wrote a core file"},
    {0},
};

const hf_command hf_redact_command = {
    .name = "redact",
    .rank = 150,
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = HF_ANY_NUMBER,
    .writes_files = true,
    .summary = "A copy without your users' data, to pass on",
    .description = "Copies snapshots, timelines or .heapprofile files with the same objects, ids\n"
                   "and sizes, and with tokens in place of string values and other data. Equal\n"
                   "texts get equal tokens in all the files of one call, so give it a whole\n"
                   "series at once. docs/privacy.md says what remains.",
    .examples = "heapflame redact app.heapsnapshot -o shared.heapsnapshot\n"
                "heapflame redact snapshots/ -o shared/ --strict",
    .options = {options},
    .answer = hf_answer_redact,
};
