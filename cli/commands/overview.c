/* heapflame FILE */
#include "cli/input.h"
#include "cli/output.h"

static hf_status run_overview(hf_invocation *run, hf_error *err)
{
    hf_input input;
    hf_status status = hf_input_read(&input, run, run->operands.items[0], err);
    if (status != HF_OK)
        return status;
    hf_document document = {0};
    uint32_t metric = input.profile->default_metric;
    hf_document_say(&document, HF_PART_HEADLINE, "Total: %s",
                    hf_weight_text(hf_profile_total(input.profile, metric),
                                   input.profile->metrics.items[metric].unit)
                        .text);
    hf_input_clear(&input);
    return hf_answer(run, &document, err);
}

const hf_command hf_overview_command = {
    .name = "overview",
    .rank = 20,
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "What is in this file? The same as `heapflame FILE`",
    .description = "Shows the totals, and the biggest holders or allocation sites.",
    .examples = "heapflame app.heapsnapshot",
    .options = {hf_document_options, hf_input_options},
    .run = run_overview,
};
