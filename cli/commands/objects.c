/* heapflame objects FILE [TARGET] */
#include "cli/options.h"

static const hf_option options[] = {
    {"class", HF_OPTION_TEXT, "NAME",
     "Only objects of this class, as `summary` or `tree` names it"},
    {"name", HF_OPTION_REGEX, "REGEX", "Only objects whose name or text matches"},
    {"detached", HF_OPTION_FLAG, NULL, "Only DOM nodes that are out of their document"},
    {"field", HF_OPTION_TEXTS, "PATH",
     "Add a column, such as .url or .req.headers; may be repeated"},
    {0},
};

const hf_command hf_objects_command = {
    .name = "objects",
    .rank = 80,
    .operands = "FILE [TARGET]",
    .min_operands = 1,
    .max_operands = 2,
    .takes_target = true,
    .shows_values = true,
    .summary = "Single objects, by retained size",
    .description = "Lists a snapshot's objects, with the same ids, sizes and distances as Chrome\n"
                   "DevTools: all of them, or those that a TARGET of `why` names.\n"
                   "\n"
                   "The output includes the contents of strings.",
    .examples = "heapflame objects app.heapsnapshot --class Session\n"
                "heapflame objects app.heapsnapshot Request --under inflight --field .url\n"
                "heapflame objects page.heapsnapshot --detached",
    .options = {options, hf_under_options, hf_document_options, hf_input_options},
    .answer = hf_answer_objects,
};
