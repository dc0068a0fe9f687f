/* heapflame FILE */
#include "answers/input.h"
#include "answers/output.h"
#include "answers/profile_answers.h"
#include "answers/suggest.h"
#include "answers/totals.h"
#include "heapsnap/queries/holders.h"

enum { SCREENFUL = 12 };

static void describe_heap(hf_document *out, const hf_invocation *run, hf_heap *heap)
{
    const char *path = run->operands.items[0];
    hf_heap_need(heap, HF_NEED_OWNERS | HF_NEED_DOMINATORS | HF_NEED_CATEGORIES);
    hf_add_totals(out, heap);
    hf_table *holders = hf_holder_table(heap->owners.profile, hf_row_limit(run, SCREENFUL));
    hf_document_table(out, "holders", "Biggest holders", holders);
    if (holders->row_count) {
        hf_document_say(out, HF_PART_PARAGRAPH,
                        "To see what keeps the first one alive, or all of it as a picture:");
        hf_suggest(out, run, "why", path,
                   hf_table_row(holders, 0)[hf_table_column(holders, "path")].text);
        hf_suggest(out, run, "flame", path, (hf_text){0});
    }
}

static hf_status run_overview(hf_invocation *run, hf_error *err)
{
    hf_input input;
    hf_status status = hf_input_read(&input, run, run->operands.items[0], err);
    hf_document document = {0};
    if (input.heap)
        describe_heap(&document, run, input.heap);
    else if (input.profile)
        status = hf_profile_overview(&document, run, run->operands.items[0], input.profile, err);
    status = hf_answer_if_ok(status, run, &document, err);
    hf_input_clear(&input);
    return status;
}

const hf_command hf_overview_command = {
    .name = "overview",
    .rank = 20,
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "What is in this file? The same as `heapflame FILE`",
    .description = "Shows on one screen a snapshot's totals and the variables that hold the most,\n"
                   "or a profile's biggest allocation sites.",
    .examples = "heapflame app.heapsnapshot\n"
                "heapflame app.heapprofile.gz",
    .options = {hf_document_options, hf_metric_options, hf_input_options},
    .run = run_overview,
};
