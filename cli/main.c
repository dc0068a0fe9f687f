/* Chooses the command, runs it, and turns its outcome into an exit status. */
#include "base/outfile.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/similar.h"
#include "cli/help.h"
#include "cli/process.h"
#include "cli/terminal.h"

#include <unistd.h>

/* jemalloc's options: large blocks go back to the system when freed, so phases do not add up. */
const char *malloc_conf = "narenas:1,oversize_threshold:1048576";

static bool is_either(const char *word, const char *one, const char *other)
{
    return strcmp(word, one) == 0 || strcmp(word, other) == 0;
}

/* Help for a command, or general help for NULL. */
static hf_status print_help(const hf_command *command, hf_error *err)
{
    hf_outfile out;
    (void)hf_outfile_open(&out, NULL, err);
    if (command)
        hf_write_command_help(&out.sink, command);
    else
        hf_write_general_help(&out.sink);
    return hf_outfile_close(&out, HF_OK, err);
}

static hf_status print_version(hf_error *err)
{
    hf_outfile out;
    (void)hf_outfile_open(&out, NULL, err);
    hf_sink_puts(&out.sink, "heapflame " HF_VERSION "\n");
    return hf_outfile_close(&out, HF_OK, err);
}

static hf_status check_for_misspelt_command(const char *word, hf_error *err)
{
    for (const hf_command *const *command = hf_commands(); *command; command++)
        if (hf_is_similar(hf_text_of(word), hf_text_of((*command)->name)) &&
            access(word, F_OK) != 0)
            return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                           "'%s' is neither a command nor a file\nDid you mean `heapflame %s`?",
                           word, (*command)->name);
    return HF_OK;
}

static hf_status run_command(hf_invocation *run, hf_error *err)
{
    if (hf_arg_given(run, "help"))
        return print_help(run->command, err);
    hf_process_limit_memory((uint64_t)hf_arg_integer(run, "max-memory", 0));
    hf_set_thread_count((unsigned)hf_arg_integer(run, "threads", 0));
    hf_set_observer(hf_terminal_observer(hf_arg_given(run, "timings")));
    return hf_invocation_run(run, err);
}

/* Several files or a folder mean `leaks`, which takes all the options that `overview` does. */
static hf_status parse_without_command(hf_invocation *run, int count, char **words, hf_error *err)
{
    hf_status status = hf_invocation_parse(run, hf_command_named("leaks"), count, words, err);
    if (status == HF_OK &&
        (run->operands.count > 1 || (run->operands.count && hf_is_folder(run->operands.items[0]))))
        return HF_OK;
    hf_invocation_clear(run);
    return hf_invocation_parse(run, hf_command_named("overview"), count, words, err);
}

static hf_status dispatch(hf_invocation *run, int count, char **words, hf_error *err)
{
    if (count == 0) {
        run->exit_status = HF_EXIT_FAILURE;
        return print_help(NULL, err);
    }
    if (is_either(words[0], "--help", "-h") || strcmp(words[0], "help") == 0)
        return print_help(count > 1 ? hf_command_named(words[1]) : NULL, err);
    if (is_either(words[0], "--version", "-V"))
        return print_version(err);

    const hf_command *command = hf_command_named(words[0]);
    hf_status status = HF_OK;
    if (command)
        status = hf_invocation_parse(run, command, count - 1, words + 1, err);
    else if ((status = check_for_misspelt_command(words[0], err)) == HF_OK)
        status = parse_without_command(run, count, words, err);
    return status == HF_OK ? run_command(run, err) : status;
}

int main(int argc, char **argv)
{
    hf_process_handle_signals();
    hf_process_limit_memory(0);
    hf_invocation run = {0};
    hf_error err = {0};
    hf_status status = dispatch(&run, argc - 1, argv + 1, &err);

    hf_terminal_clear();
    hf_terminal_warnings(&run.warnings);
    bool failed = status != HF_OK && status != HF_CLOSED_PIPE;
    if (failed)
        hf_terminal_error(&err);
    int exit_status = failed ? HF_EXIT_FAILURE : run.exit_status;
    hf_invocation_clear(&run);
    return exit_status;
}
