/* heapflame strings FILE */
#include "heapsnap/queries/strings.h"
#include "answers/input.h"
#include "answers/output.h"

enum { SCREENFUL = 10 };

static const hf_option options[] = {
    {"match", HF_OPTION_REGEX, "REGEX", "List the strings that match, duplicates or not"},
    {0},
};

static bool has_unproven_row(const hf_table *table)
{
    for (size_t i = 0; i < table->row_count; i++) {
        const hf_cell *row = hf_table_row(table, i);
        if (!row[hf_table_column(table, "proven")].integer &&
            row[hf_table_column(table, "count")].integer > 1)
            return true;
    }
    return false;
}

static hf_status run_strings(hf_invocation *run, hf_error *err)
{
    hf_heap *heap = NULL;
    hf_status status = hf_input_read_heap(&heap, run, run->operands.items[0], err);
    if (status != HF_OK)
        return status;
    hf_pattern *match = hf_arg_pattern(run, "match");
    hf_string_report duplicates = hf_duplicate_strings(heap, match, hf_row_limit(run, SCREENFUL));
    hf_string_report pinned = hf_pinned_strings(heap, match, hf_row_limit(run, SCREENFUL));

    hf_document document = {0};
    hf_document_say(&document, HF_PART_HEADLINE, "%s %s",
                    match ? "Strings that match take" : "Duplicate strings waste",
                    hf_bytes_text(duplicates.bytes).text);
    hf_document_table(&document, "strings", "", duplicates.table);
    if (has_unproven_row(duplicates.table))
        hf_document_say(
            &document, HF_PART_LINE,
            "Unproven: V8 cut the text, so only the start and the size are known to be equal.");
    if (pinned.bytes)
        hf_document_say(&document, HF_PART_HEADLINE, "Slices keep %s of larger strings alive",
                        hf_bytes_text(pinned.bytes).text);
    hf_document_table(&document, "slices", "", pinned.table);
    status = hf_answer(run, &document, err);
    hf_pattern_free(match);
    hf_heap_free(heap);
    return status;
}

const hf_command hf_strings_command = {
    .name = "strings",
    .rank = 100,
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Duplicate strings, and slices that keep large strings alive",
    .description = "Lists equal strings by the memory that their copies waste, and large strings\n"
                   "that only a slice keeps alive, each with its holder. V8 writes only the first\n"
                   "1,024 characters of a string. The output includes the contents of strings.",
    .examples = "heapflame strings app.heapsnapshot\n"
                "heapflame strings app.heapsnapshot --match '^Bearer '",
    .options = {options, hf_document_options, hf_input_options},
    .run = run_strings,
};
