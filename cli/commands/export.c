/* heapflame export FILE -o X.sqlite */
#include "cli/options.h"

static const hf_option options[] = {
    {"output", HF_OPTION_FILE, "FILE",
     "The database to write, or a name that ends in .heapsnapshot"},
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
                   "strings, so only its owner may read it. docs/sql.md has example queries.\n"
                   "With `-o X.heapsnapshot`, it converts a core file to a snapshot for DevTools.",
    .examples = "heapflame export app.heapsnapshot -o heap.sqlite\n"
                "heapflame export core --binary /usr/bin/node -o crash.heapsnapshot",
    .options = {options, hf_input_options},
    .answer = hf_answer_export,
};
