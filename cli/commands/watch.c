/* heapflame watch -- COMMAND..., or --pid PID, or --inspect HOST:PORT */
#include "live/watch/watch.h"
#include "cli/options.h"
#include "cli/program.h"
#include "cli/request.h"

#include <math.h>

static const hf_option options[] = {
    {"duration", HF_OPTION_DURATION, "TIME", "End after this long (default: never)"},
    {"capture", HF_OPTION_CHOICE, "auto|sampling",
     "With sampling, never read the heap to name a leak's holder"},
    HF_VERDICT_OPTIONS,
    HF_SOURCE_MAPS_OPTION,
    {0},
};

static hf_status prepare(hf_watch_options *out, hf_invocation *run, hf_error *err)
{
    out->reads_directly = hf_capture_of(run) == HF_CAPTURE_AUTO;
    out->duration_seconds = hf_arg_number(run, "duration", INFINITY);
    out->timeout_seconds = hf_timeout_of(run);
    if (out->duration_seconds < 1)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "--duration takes 1s or more");
    return hf_whereabouts_of(&out->whereabouts, run, err);
}

static hf_status run_watch(hf_invocation *run, hf_error *err)
{
    hf_request request = hf_request_of(run);
    hf_watch_options watch = {.request = &request};
    bool is_finding = false;
    hf_status status = prepare(&watch, run, err);
    if (status == HF_OK)
        status = hf_watch(&is_finding, &watch, err);
    hf_request_clear(&request);
    run->exit_status = is_finding ? HF_EXIT_FINDING : 0;
    return status;
}

const hf_command hf_watch_command = {
    .name = "watch",
    .rank = 6,
    .operands = "[-- COMMAND...]",
    .max_operands = HF_ANY_NUMBER,
    .runs_program = true,
    .summary = "Is this service leaking, over hours or days?",
    .description =
        "Samples the allocations of a service, and sees which of them survive. It prints\n"
        "a line when the verdict changes, and keeps a page and a pprof profile current in\n"
        "heapflame-watch/. Once it is sure of a leak, it reads the heap directly three\n"
        "times to name the holder, unless you give --capture sampling.\n"
        "\n"
        "It ends at Ctrl-C, after --duration, or with the program. A program that\n"
        "heapflame started is then stopped, and one that it attached to runs on. It\n"
        "follows a restart: with --inspect whenever that comes, and with --pid within 15 s.\n"
        "\n"
        "The exit status is 1 if anything grew, 0 if not, and 2 without a verdict.",
    .examples = "heapflame watch --pid 4711\n"
                "heapflame watch --inspect 127.0.0.1:9229 --duration 24h\n"
                "heapflame watch -- node server.js",
    .options = {options, hf_program_options, hf_document_options, hf_page_options},
    .run = run_watch,
};
