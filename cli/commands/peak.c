/* heapflame peak -- COMMAND... */
#include "live/peak/peak.h"
#include "base/phase.h"
#include "cli/options.h"
#include "cli/program.h"
#include "cli/request.h"
#include "cli/terminal.h"

static const hf_option options[] = {
    {"capture", HF_OPTION_CHOICE, "auto|v8|direct",
     "How to read the heap (default: directly, or else by samples)"},
    {"open", HF_OPTION_FLAG, NULL, "Show the report in a browser"},
    HF_SOURCE_MAPS_OPTION,
    HF_SHOW_STRINGS_OPTION,
    {0},
};

static hf_status run_peak(hf_invocation *run, hf_error *err)
{
    if (!run->operands.count)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "there is no job to run\nGive a command, as in `heapflame peak -- node "
                       "import.js`.");
    hf_request request = hf_request_of(run);
    HF_PUSH(&run->operands, NULL);
    hf_peak_search search = {run->operands.items, hf_capture_of(run), hf_arg_given(run, "open"),
                             &request};
    hf_ending ending;
    hf_status status = hf_find_peak(&ending, &search, err);
    hf_request_clear(&request);
    if (ending.exit_status && run->agent) /* who sees no exit status */
        hf_note("the job ended with status %d", ending.exit_status);
    if (ending.exit_status == 0 || run->agent)
        return status;
    /* The job's failure outranks ours. */
    if (status != HF_OK && status != HF_CLOSED_PIPE)
        hf_terminal_error(err);
    run->exit_status = ending.exit_status;
    return HF_OK;
}

const hf_command hf_peak_command = {
    .name = "peak",
    .rank = 8,
    .operands = "-- COMMAND...",
    .max_operands = HF_ANY_NUMBER,
    .runs_program = true,
    .summary = "What was in memory when this job was at its largest?",
    .description =
        "Runs a build, an import or another job to its end, and says how large its live\n"
        "objects and Buffers got, what held them then, and which functions allocated\n"
        "them. It also answers if the job runs out of memory, or at Ctrl-C.\n"
        "\n"
        "On Linux for x86-64, it copies the heap as that climbs, and keeps the highest\n"
        "copy. Elsewhere it has only allocation samples, which give a lower bound and no\n"
        "holders, unless you accept the long pauses of --capture v8.\n"
        "\n"
        "The snapshot, the samples and a report are kept in heapflame-peak/. The exit\n"
        "status is the job's.",
    .examples = "heapflame peak -- node import.js\n"
                "heapflame peak --open -- npm run build\n"
                "heapflame peak -o peak.json -- npx tsc",
    .options = {options, hf_document_options, hf_page_options},
    .run = run_peak,
};
