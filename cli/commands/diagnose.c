/* heapflame diagnose -- COMMAND..., or --pid PID, or --inspect HOST:PORT */
#include "record/diagnose.h"
#include "cli/options.h"
#include "cli/program.h"
#include "cli/request.h"

static const hf_option options[] = {
    {"work", HF_OPTION_TEXT, "COMMAND", "Run this shell command between snapshots, as the load"},
    {"duration", HF_OPTION_DURATION, "TIME", "Watch for at most this long (default: 2m)"},
    {"trace", HF_OPTION_FLAG, NULL, "Catch the line in a program that is attached to, too"},
    {"no-trace", HF_OPTION_FLAG, NULL, "Only take snapshots, and hook nothing"},
    {"open", HF_OPTION_FLAG, NULL, "Show the report in a browser"},
    HF_SOURCE_MAPS_OPTION,
    HF_SHOW_STRINGS_OPTION,
    {0},
};

static hf_status prepare(hf_diagnosis *out, hf_invocation *run, hf_error *err)
{
    hf_status status = hf_whereabouts_of(&out->whereabouts, run, err);
    if (status != HF_OK)
        return status;
    out->capture = hf_capture_of(run);
    out->work = hf_arg_text(run, "work");
    out->duration_seconds =
        (hf_given_number){hf_arg_given(run, "duration"), hf_arg_number(run, "duration", 0)};
    out->timeout_seconds = hf_timeout_of(run);
    out->opens = hf_arg_given(run, "open");
    out->traces =
        hf_arg_given(run, "trace") || (out->whereabouts.command && !hf_arg_given(run, "no-trace"));
    if (hf_arg_given(run, "trace") && hf_arg_given(run, "no-trace"))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "give only one of --trace and --no-trace");
    if (out->duration_seconds.given && out->duration_seconds.value < 1)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "--duration takes 1s or more");
    return HF_OK;
}

static hf_status run_diagnose(hf_invocation *run, hf_error *err)
{
    hf_request request = hf_request_of(run);
    hf_diagnosis diagnosis = {.request = &request};
    bool is_finding = false;
    hf_status status = prepare(&diagnosis, run, err);
    if (status == HF_OK)
        status = hf_diagnose(&is_finding, &diagnosis, err);
    hf_request_clear(&request);
    run->exit_status = is_finding ? HF_EXIT_FINDING : 0;
    return status;
}

const hf_command hf_diagnose_command = {
    .name = "diagnose",
    .rank = 5,
    .operands = "[-- COMMAND...]",
    .max_operands = HF_ANY_NUMBER,
    .runs_program = true,
    .summary = "Is this program leaking, and at which line?",
    .description = "Runs a Node program, or attaches to one or to a browser tab. It waits out the\n"
                   "warm-up, and takes snapshots until the verdict is sure. Then it watches the\n"
                   "holder for a moment, to catch the line that fills it. The program must be at\n"
                   "work meanwhile: use it, or give --work.\n"
                   "\n"
                   "A program that heapflame started is then stopped, and one that it attached to\n"
                   "runs on. The snapshots and a report are kept in heapflame-diagnosis/.\n"
                   "\n" HF_COST_OF_SNAPSHOTS "\n\n"
                   "The exit status is 1 if anything grew, 0 if not, and 2 without a verdict.",
    .examples =
        "heapflame diagnose -- npm start\n"
        "heapflame diagnose --work 'npx autocannon -a 500 localhost:3000' -- node server.js\n"
        "heapflame diagnose --pid 4711 --trace\n"
        "heapflame diagnose --inspect 127.0.0.1:9222 --target shop --trace",
    .options = {options, hf_program_options, hf_series_options, hf_document_options,
                hf_page_options},
    .run = run_diagnose,
};
