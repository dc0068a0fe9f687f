/* heapflame export FILE -o X.sqlite */
#include "cli/options.h"

static const hf_option options[] = {
    {"output", HF_OPTION_FILE, "FILE", "The database to write; an earlier export is replaced"},
    {0},
};

const hf_command hf_export_command = {
    .name = "export",
    .rank = 140,
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .writes_files = true,
    .summary = "Objects, edges and computed sizes, for SQL",
    .description = "Writes a snapshot as an SQLite database, with the indexed tables `objects`,\n"
                   "`edges` and `holders`, and one row of `totals`. It includes the contents of\n"
                   "strings, so only its owner may read it. docs/sql.md has example queries.",
    .examples = "heapflame export app.heapsnapshot -o heap.sqlite",
    .options = {options, hf_input_options},
    .answer = hf_answer_export,
};
