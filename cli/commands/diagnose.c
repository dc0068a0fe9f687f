/* heapflame diagnose -- COMMAND..., or URL, or --pid PID, or --inspect HOST:PORT */
#include "live/diagnose.h"
#include "cli/options.h"
#include "cli/program.h"
#include "cli/request.h"

static const hf_option options[] = {
    {"work", HF_OPTION_TEXT, "COMMAND", "Run this shell command between snapshots, as the load"},
    {"click", HF_OPTION_TEXTS, "WHAT",
     "With a URL: click this text or CSS selector; repeat for more"},
    {"sign-in", HF_OPTION_FLAG, NULL,
     "With a URL: show the window, and wait until you have signed in"},
    {"duration", HF_OPTION_DURATION, "TIME", "Watch for at most this long (default: 2m)"},
    {"capture", HF_OPTION_CHOICE, "auto|v8|direct|sampling",
     "How to read the heap (default: the best way that does no harm)"},
    {"trace", HF_OPTION_FLAG, NULL, "With --pid or --inspect: also catch the line that leaks"},
    {"no-trace", HF_OPTION_FLAG, NULL, "Only take snapshots; do not catch the line that leaks"},
    {"open", HF_OPTION_FLAG, NULL, "Show the report in a browser"},
    HF_COMPARE_OPTION,
    HF_SOURCE_MAPS_OPTION,
    HF_SHOW_STRINGS_OPTION,
    {0},
};

static hf_status prepare_page(hf_diagnosis *out, const hf_invocation *run, hf_error *err)
{
    out->page = (hf_page_plan){run->operands.items[0], .signs_in = hf_arg_given(run, "sign-in")};
    for (const char *click; (click = hf_arg_nth(run, "click", out->page.clicks.count));)
        HF_PUSH(&out->page.clicks, hf_format("%s", click));
    out->whereabouts =
        (hf_whereabouts){.inspector = hf_arg_text(run, "inspect"), .opens_tab = true};
    if (run->operands.count > 1)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "give one URL, and no command\nStart the page's server first.");
    if (hf_arg_given(run, "work") || hf_arg_given(run, "pid") || hf_arg_given(run, "target"))
        return hf_fail(
            err, HF_USAGE, HF_NO_OFFSET,
            "--work, --pid and --target are not for a URL\nSay what to press with --click.");
    return HF_OK;
}

static hf_status prepare(hf_diagnosis *out, hf_invocation *run, hf_error *err)
{
    bool is_page = run->operands.count && hf_is_page_url(run->operands.items[0]);
    if (!is_page && (hf_arg_given(run, "click") || hf_arg_given(run, "sign-in")))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "--click and --sign-in need a URL, such as http://localhost:3000");
    hf_status status =
        is_page ? prepare_page(out, run, err) : hf_whereabouts_of(&out->whereabouts, run, err);
    if (status != HF_OK)
        return status;
    out->capture = hf_capture_of(run);
    if (is_page &&
        out->capture == HF_CAPTURE_AUTO) /* a tab of our own has nobody to keep waiting */
        out->capture = HF_CAPTURE_V8;
    out->work = hf_arg_text(run, "work");
    out->duration_seconds =
        (hf_given_number){hf_arg_given(run, "duration"), hf_arg_number(run, "duration", 0)};
    out->timeout_seconds = hf_timeout_of(run);
    out->opens = hf_arg_given(run, "open");
    out->traces = hf_arg_given(run, "trace") ||
                  ((is_page || out->whereabouts.command) && !hf_arg_given(run, "no-trace"));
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
    hf_names_clear(&diagnosis.page.clicks);
    hf_request_clear(&request);
    run->exit_status = is_finding ? HF_EXIT_FINDING : 0;
    return status;
}

const hf_command hf_diagnose_command = {
    .name = "diagnose",
    .rank = 5,
    .operands = "[URL | -- COMMAND...]",
    .max_operands = HF_ANY_NUMBER,
    .runs_program = true,
    .summary = "Is this program leaking, and at which line?",
    .description = "Runs a Node program, or attaches to one or to a browser tab. It waits out the\n"
                   "warm-up, and takes snapshots until the verdict is sure. Then it watches the\n"
                   "holder for a moment, to catch the line that fills it. The program must be at\n"
                   "work meanwhile: use it, or give --work.\n"
                   "\n"
                   "Given a URL, it opens the page in Chrome, Chromium or Edge, and repeats your\n"
                   "clicks. Without --click, it goes to each of the page's own links and back.\n"
                   "\n"
                   "A program that heapflame started is then stopped, and one that it attached to\n"
                   "runs on. The snapshots and a report are kept in heapflame-diagnosis/.\n"
                   "\n" HF_COST_OF_SNAPSHOTS "\n\n"
                   "The exit status is 1 if anything grew, 0 if not, and 2 without a verdict.",
    .examples =
        "heapflame diagnose -- npm start\n"
        "heapflame diagnose --work 'npx autocannon -a 500 localhost:3000' -- node server.js\n"
        "heapflame diagnose http://localhost:5173 --click Open --click Close\n"
        "heapflame diagnose --pid 4711 --trace\n"
        "heapflame diagnose --inspect 127.0.0.1:9222 --target shop --trace",
    .options = {options, hf_program_options, hf_series_options, hf_document_options,
                hf_page_options},
    .run = run_diagnose,
};
