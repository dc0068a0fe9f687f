/* heapflame record -- COMMAND..., and heapflame record --inspect HOST:PORT */
#include "cli/terminal.h"
#include "record/attach.h"
#include "record/interrupt.h"
#include "record/launch.h"
#include "record/present.h"

#include <math.h>

enum { DEFAULT_INTERVAL_BYTES = 32768, DEFAULT_EVERY_SECONDS = 10, DEFAULT_TIMEOUT_SECONDS = 120 };

static const hf_option record_options[] = {
    {"output", HF_OPTION_FILE, "FILE", "Render here, in the format that the name ends in"},
    {"format", HF_OPTION_CHOICE, "html|svg|folded|pprof|speedscope|text|json|csv|markdown",
     "The output's format (default: html, to memory.html)"},
    {"open", HF_OPTION_FLAG, NULL, "Show the output in a browser"},
    {"duration", HF_OPTION_DURATION, "TIME", "Stop after this long"},
    {"interval", HF_OPTION_BYTES, "SIZE", "Bytes between samples (default: 32KiB)"},
    {"include-freed", HF_OPTION_FLAG, NULL, "Also count what was freed, to find churn"},
    {"snapshots", HF_OPTION_COUNT, "N", "Take N snapshots, and say what leaks (best with 3+)"},
    {"every", HF_OPTION_DURATION, "TIME", "The time between snapshots (default: 10s)"},
    {"timeline", HF_OPTION_FLAG, NULL, "Record every object's allocation stack (slow)"},
    {"near-heap-limit", HF_OPTION_FLAG, NULL, "Take a snapshot just before memory runs out"},
    {"inspect", HF_OPTION_TEXT, "HOST:PORT", "Record a running program, through its inspector"},
    {"target", HF_OPTION_TEXT, "TEXT", "Which tab: an id, or part of a title or URL"},
    {"timeout", HF_OPTION_DURATION, "TIME", "The longest wait for the inspector (default: 2m)"},
    {0},
};

static bool names_recording(const hf_record_output *output, const char *ending)
{
    return output->rendering == HF_RENDER_NOTHING && strcmp(output->format, ending) == 0;
}

static hf_record_plan plan_of(const hf_invocation *run, const hf_record_output *output)
{
    hf_record_plan plan = {
        .stacks = hf_arg_given(run, "timeline") || names_recording(output, "heaptimeline"),
        .near_heap_limit = hf_arg_given(run, "near-heap-limit"),
        .interval_bytes = hf_arg_integer(run, "interval", DEFAULT_INTERVAL_BYTES),
        .include_freed = hf_arg_given(run, "include-freed"),
        .duration_seconds = hf_arg_number(run, "duration", INFINITY),
    };
    bool wants_one = names_recording(output, "heapsnapshot") && !plan.near_heap_limit;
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
    bool attaches = hf_arg_given(run, "inspect");
    bool samples = plan->mode == HF_RECORD_PROFILE;
    const struct {
        bool holds;
        const char *message;
    } conflicts[] = {
        {!attaches && !run->operands.count,
         "nothing to record\nGive a command, as in `heapflame record -- node app.js`, or "
         "--inspect HOST:PORT."},
        {attaches && run->operands.count, "give either a command or --inspect, not both"},
        {!attaches && (hf_arg_given(run, "target") || hf_arg_given(run, "timeout")),
         "--target and --timeout need --inspect"},
        {hf_arg_given(run, "snapshots") && !plan->snapshot_count, "--snapshots takes 1 or more"},
        {hf_arg_given(run, "every") && !plan->snapshot_count, "--every needs --snapshots N"},
        {!samples && (hf_arg_given(run, "interval") || plan->include_freed),
         "--interval and --include-freed are for sampling, not for snapshots or a timeline"},
        {plan->interval_bytes < 1 || plan->interval_bytes > INT32_MAX,
         "--interval takes a size from 1 byte to 2GB"},
        {!samples && names_recording(output, "heapprofile"),
         "snapshots and timelines make no .heapprofile\nChoose another name for -o."},
        {hf_arg_given(run, "open") && (!output->path || output->rendering == HF_RENDER_NOTHING),
         "--open needs a file to show, such as -o memory.html"},
    };
    for (size_t i = 0; i < HF_COUNT(conflicts); i++)
        if (conflicts[i].holds)
            return conflicts[i].message;
    return NULL;
}

static hf_status record(hf_ending *ending, hf_invocation *run, const hf_record_plan *plan,
                        const char *staging, hf_error *err)
{
    hf_attach_options options = {hf_arg_text(run, "inspect"), hf_arg_text(run, "target"),
                                 hf_arg_number(run, "timeout", DEFAULT_TIMEOUT_SECONDS)};
    if (options.address)
        return hf_attach(&options, plan, staging, err);
    HF_PUSH(&run->operands, NULL);
    run->operands.count--;
    return hf_launch(ending, (char *const *)run->operands.items, plan, staging, err);
}

static hf_status fail_as_empty(const hf_kept *kept, hf_ending ending, hf_error *err)
{
    if (!kept->saw_node)
        return hf_fail(
            err, HF_USAGE, HF_NO_OFFSET,
            "nothing was recorded: the command ran no Node program that heapflame could "
            "reach\nFor a container, sudo, --permission, Deno or a browser, use --inspect.");
    if (ending.signal)
        return hf_fail(err, HF_IO, HF_NO_OFFSET,
                       "nothing was recorded: the program was killed (%s) before it could save\n"
                       "If it ran out of memory, try --near-heap-limit or --duration.",
                       strsignal(ending.signal));
    return hf_fail(err, HF_IO, HF_NO_OFFSET,
                   "nothing was recorded: the program ended without saving\n"
                   "If it crashed or ran out of memory, try --near-heap-limit or --duration.");
}

static void warn_of_shortfalls(hf_invocation *run, const hf_record_plan *plan, const hf_kept *kept)
{
    if (kept->kind == HF_STAGED_NEAR_LIMIT)
        return;
    if (kept->kind == HF_STAGED_CHECKPOINT)
        hf_warn(&run->warnings, "the program did not save at its end, so this profile is from the "
                                "last time that its memory had grown");
    if (plan->near_heap_limit)
        hf_warn(&run->warnings, "no snapshot was caught near the heap limit");
    if (kept->paths.count < plan->snapshot_count)
        hf_warn(&run->warnings, "the recording ended after %zu of %u snapshots", kept->paths.count,
                plan->snapshot_count);
}

/* Whatever was recorded is kept and shown, even if the recording then failed. */
static hf_status record_and_present(hf_ending *ending, hf_invocation *run,
                                    const hf_record_plan *plan, const hf_record_output *output,
                                    hf_error *err)
{
    char *staging = NULL;
    hf_status status = hf_folder_create(&staging, output->folder, err);
    if (status != HF_OK)
        return status;
    hf_interrupts_catch();
    hf_error recording_error;
    hf_status recorded = record(ending, run, plan, staging, &recording_error);

    hf_kept kept;
    char *stem = hf_record_unused_stem(output);
    status = hf_keep_recordings(&kept, staging, stem, &run->warnings, err);
    if (status == HF_OK)
        hf_folder_remove(staging);
    else
        hf_warn(&run->warnings, "the recordings are still in %s", staging);
    hf_interrupts_release();

    if (status == HF_OK && kept.paths.count) {
        warn_of_shortfalls(run, plan, &kept);
        status = hf_present(run, output, &kept, err);
    } else if (status == HF_OK) {
        status = fail_as_empty(&kept, *ending, err);
    }
    if (recorded != HF_OK)
        *err = recording_error;
    hf_names_clear(&kept.paths);
    hf_free(stem);
    hf_free(staging);
    return recorded != HF_OK ? recorded : status;
}

static hf_status run_record(hf_invocation *run, hf_error *err)
{
    hf_record_output output;
    hf_ending ending = {0};
    hf_status status = hf_record_output_choose(&output, run, err);
    if (status == HF_OK) {
        hf_record_plan plan = plan_of(run, &output);
        const char *conflict = conflict_in(run, &plan, &output);
        status = conflict ? hf_fail(err, HF_USAGE, HF_NO_OFFSET, "%s", conflict)
                          : record_and_present(&ending, run, &plan, &output, err);
    }
    hf_record_output_clear(&output);
    if (ending.exit_status == 0)
        return status;
    /* The program's failure outranks ours. */
    if (status != HF_OK && status != HF_CLOSED_PIPE)
        hf_terminal_error(err);
    run->exit_status = ending.exit_status;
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
        "is stopped, and one reached by --inspect runs on. If the program fails,\n"
        "heapflame exits with its status.\n"
        "\n"
        "A snapshot pauses the program and can double its memory. It also holds the\n"
        "program's secrets, so only you can read the file.",
    .examples = "heapflame record -o memory.html -- node app.js\n"
                "heapflame record --include-freed -o churn.svg -- npm start\n"
                "heapflame record --snapshots 3 --every 30s -- node server.js\n"
                "heapflame record --near-heap-limit --open -- node import.js\n"
                "heapflame record --inspect 127.0.0.1:9229 --duration 1m\n"
                "heapflame record --inspect 127.0.0.1:9222 --target shop --snapshots 3",
    .options = {record_options},
    .run = run_record,
};
