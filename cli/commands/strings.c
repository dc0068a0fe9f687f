/* heapflame strings FILE */
#include "cli/options.h"

static const hf_option options[] = {
    {"match", HF_OPTION_REGEX, "REGEX", "List the strings that match, duplicates or not"},
    {0},
};

const hf_command hf_strings_command = {
    .name = "strings",
    .rank = 100,
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .shows_values = true,
    .summary = "Duplicate strings, and slices that keep large strings alive",
    .description = "Lists equal strings by the memory that their copies waste, and large strings\n"
                   "that only a slice keeps alive, each with its holder. V8 writes only the first\n"
                   "1,024 characters of a string.\n"
                   "\n"
                   "The output includes the contents of strings.",
    .examples = "heapflame strings app.heapsnapshot\n"
                "heapflame strings app.heapsnapshot --match '^Bearer '",
    .options = {options, hf_document_options, hf_input_options},
    .answer = hf_answer_strings,
};
