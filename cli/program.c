#include "cli/program.h"

enum { DEFAULT_TIMEOUT_SECONDS = 120 };

const hf_option hf_program_options[] = {
    {"pid", HF_OPTION_COUNT, "PID", "Attach to this Node process (Linux)"},
    {"inspect", HF_OPTION_TEXT, "HOST:PORT", "Attach to a program or a tab, through its inspector"},
    {"target", HF_OPTION_TEXT, "TEXT", "Which tab: an id, or part of a title or URL"},
    {"timeout", HF_OPTION_DURATION, "TIME",
     "How long to wait if the program does not answer (default: 2m)"},
    {0},
};

hf_status hf_whereabouts_of(hf_whereabouts *out, hf_invocation *run, hf_error *err)
{
    const char *name = run->command->name;
    int64_t process = hf_arg_integer(run, "pid", 0);
    int ways = hf_arg_given(run, "pid") + hf_arg_given(run, "inspect") + (run->operands.count > 0);
    if (ways == 0)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "nothing to %s\nGive a command, as in `heapflame %s -- node app.js`, or "
                       "--pid PID, or --inspect HOST:PORT.",
                       name, name);
    if (ways > 1)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "give only one of a command, --pid and --inspect");
    if (hf_arg_given(run, "target") && !hf_arg_given(run, "inspect"))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "--target needs --inspect");
    if (hf_arg_given(run, "pid") && (process < 1 || process > INT32_MAX))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "there is no process %s",
                       hf_arg_text(run, "pid"));

    *out = (hf_whereabouts){NULL, (int)process, hf_arg_text(run, "inspect"),
                            .tab = hf_arg_text(run, "target")};
    if (run->operands.count) {
        HF_PUSH(&run->operands, NULL);
        run->operands.count--;
        out->command = run->operands.items;
    }
    return HF_OK;
}

double hf_timeout_of(const hf_invocation *run)
{
    return hf_arg_number(run, "timeout", DEFAULT_TIMEOUT_SECONDS);
}

hf_capture_choice hf_capture_of(const hf_invocation *run)
{
    const char *name = hf_arg_text(run, "capture");
    if (!name || strcmp(name, "auto") == 0)
        return HF_CAPTURE_AUTO;
    if (strcmp(name, "sampling") == 0)
        return HF_CAPTURE_SAMPLING;
    return strcmp(name, "v8") == 0 ? HF_CAPTURE_V8 : HF_CAPTURE_DIRECT;
}
