/* heapflame record -- COMMAND..., or --pid PID, or --inspect HOST:PORT */
#include "record/record.h"
#include "cli/options.h"
#include "cli/program.h"
#include "cli/request.h"
#include "cli/terminal.h"

#include <math.h>

enum { DEFAULT_INTERVAL_BYTES = 32768, DEFAULT_EVERY_SECONDS = 10 };

static const hf_option record_options[] = {
    {"output", HF_OPTION_FILE, "FILE", "Render here, in the format that the name ends in"},
    {"format", HF_OPTION_CHOICE, "html|svg|folded|pprof|speedscope|text|json|csv|markdown",
     "The output's format (default: html, to memory.html)"},
    {"open", HF_OPTION_FLAG, NULL, "Show the output in a browser"},
    {"duration", HF_OPTION_DURATION, "TIME", "Stop after this long"},
    {"interval", HF_OPTION_BYTES, "SIZE", "Bytes between samples (default: 32KiB)"},
    {"include-freed", HF_OPTION_FLAG, NULL, "Also count freed objects, to see what makes garbage"},
    {"snapshots", HF_OPTION_COUNT, "N", "Take N snapshots, and say what leaks (best with 3+)"},
    {"every", HF_OPTION_DURATION, "TIME", "The time between snapshots (default: 10s)"},
    {"capture", HF_OPTION_CHOICE, "auto|v8|direct",
     "How to take snapshots (default: the best way that does no harm)"},
    {"timeline", HF_OPTION_FLAG, NULL, "Record every object's allocation stack (slow)"},
    {"near-heap-limit", HF_OPTION_FLAG, NULL, "Take a snapshot just before memory runs out"},
    HF_SOURCE_MAPS_OPTION,
    {0},
};

static bool names_recording(const hf_record_output *output, const char *ending)
{
    return output->recording_ending && strcmp(output->recording_ending, ending) == 0;
}

static hf_record_plan plan_of(const hf_invocation *run, const hf_record_output *output)
{
    hf_record_plan plan = {
        .capture = hf_capture_of(run),
        .stacks = hf_arg_given(run, "timeline") || names_recording(output, ".heaptimeline"),
        .near_heap_limit = hf_arg_given(run, "near-heap-limit"),
        .interval_bytes = hf_arg_integer(run, "interval", DEFAULT_INTERVAL_BYTES),
        .include_freed = hf_arg_given(run, "include-freed"),
        .duration_seconds = hf_arg_number(run, "duration", INFINITY),
        .timeout_seconds = hf_timeout_of(run),
    };
    bool wants_one =
        (names_recording(output, ".heapsnapshot") || plan.capture != HF_CAPTURE_AUTO) &&
        !plan.near_heap_limit && !plan.stacks;
    plan.snapshot_count = (uint32_t)hf_arg_integer(run, "snapshots", wants_one);
    plan.mode = plan.stacks ? HF_RECORD_TIMELINE : HF_RECORD_PROFILE;
    if (!plan.snapshot_count)
        return plan;
    plan.mode = HF_RECORD_SERIES;
    plan.every_seconds =
        hf_arg_number(run, "every",
                      hf_arg_given(run, "duration") ? plan.duration_seconds / plan.snapshot_count
                                                    : DEFAULT_EVERY_SECONDS);
    return plan;
}

/* Why the options make no sense together, or NULL. */
static const char *conflict_in(const hf_invocation *run, const hf_record_plan *plan,
                               const hf_record_output *output)
{
    bool samples = plan->mode == HF_RECORD_PROFILE;
    const struct {
        bool holds;
        const char *message;
    } conflicts[] = {
        {hf_arg_given(run, "snapshots") && !plan->snapshot_count, "--snapshots takes 1 or more"},
        {hf_arg_given(run, "every") && !plan->snapshot_count, "--every needs --snapshots N"},
        {!samples && (hf_arg_given(run, "interval") || plan->include_freed),
         "--interval and --include-freed are for sampling, not for snapshots or a timeline"},
        {plan->stacks && plan->capture == HF_CAPTURE_DIRECT,
         "a direct read has no allocation stacks, and so no timeline"},
        {plan->interval_bytes < 1 || plan->interval_bytes > INT32_MAX,
         "--interval takes a size from 1 byte to 2GB"},
        {!samples && names_recording(output, ".heapprofile"),
         "snapshots and timelines make no .heapprofile\nChoose another name for -o."},
        {output->opens && (!hf_renders_to_file(output) || output->recording_ending),
         "--open needs a file to show, such as -o memory.html"},
    };
    for (size_t i = 0; i < HF_COUNT(conflicts); i++)
        if (conflicts[i].holds)
            return conflicts[i].message;
    return NULL;
}

static hf_status prepare(hf_recording *recording, hf_invocation *run, hf_error *err)
{
    hf_status status = hf_whereabouts_of(&recording->whereabouts, run, err);
    if (status == HF_OK)
        status = hf_record_output_choose(&recording->output, recording->request->output,
                                         hf_arg_integer(run, "snapshots", 0) > 1,
                                         hf_arg_given(run, "open"), err);
    if (status != HF_OK)
        return status;
    recording->plan = plan_of(run, &recording->output);
    const char *conflict = conflict_in(run, &recording->plan, &recording->output);
    return conflict ? hf_fail(err, HF_USAGE, HF_NO_OFFSET, "%s", conflict) : HF_OK;
}

static hf_status run_record(hf_invocation *run, hf_error *err)
{
    hf_request request = hf_request_of(run);
    hf_recording recording = {.request = &request};
    hf_recording_result result = {0};
    hf_status status = prepare(&recording, run, err);
    if (status == HF_OK)
        status = hf_record(&result, &recording, err);
    hf_record_output_clear(&recording.output);
    hf_request_clear(&request);
    run->exit_status = result.is_finding ? HF_EXIT_FINDING : 0;
    if (result.ending.exit_status == 0)
        return status;
    /* The program's failure outranks ours. */
    if (status != HF_OK && status != HF_CLOSED_PIPE)
        hf_terminal_error(err);
    run->exit_status = result.ending.exit_status;
    return HF_OK;
}

const hf_command hf_record_command = {
    .name = "record",
    .rank = 10,
    .operands = "[-- COMMAND...]",
    .max_operands = HF_ANY_NUMBER,
    .runs_program = true,
    .summary = "Run a Node program, or attach to a running one, and draw its memory",
    .description =
        "Samples allocations from the program's first line until it ends or you press\n"
        "Ctrl-C, and draws those that are still alive. The program needs no change, and\n"
        "may be started by npm or a script. Each process and worker gets a file beside\n"
        "the output; no earlier recording is overwritten.\n"
        "\n"
        "After --duration or the last of --snapshots, a program that heapflame started\n"
        "is stopped, and one that it attached to runs on. If the program fails,\n"
        "heapflame exits with its status.\n"
        "\n" HF_COST_OF_SNAPSHOTS "\n\n"
        "A snapshot holds the program's secrets, so only you can read the file.",
    .examples = "heapflame record -o memory.html -- node app.js\n"
                "heapflame record --include-freed -o churn.svg -- npm start\n"
                "heapflame record --snapshots 3 --every 30s -- node server.js\n"
                "heapflame record --near-heap-limit --open -- node import.js\n"
                "heapflame record --pid 4711 --duration 1m\n"
                "heapflame record --inspect 127.0.0.1:9222 --target shop --snapshots 3",
    .options = {record_options, hf_program_options, hf_series_options, hf_page_options},
    .run = run_record,
};
