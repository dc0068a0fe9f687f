#include "cli/help.h"

enum { HELP_COLUMN = 26 };

static void write_examples(hf_sink *sink, const char *examples)
{
    hf_sink_puts(sink, "\nExamples:\n");
    for (hf_text rest = hf_text_of(examples); rest.length;) {
        hf_text line = hf_text_split(&rest, '\n');
        hf_sink_printf(sink, "  %.*s\n", HF_TEXT_ARGS(line));
    }
}

static void write_option(hf_sink *sink, const hf_option *option)
{
    char *usage = hf_format("  %s--%s %s", strcmp(option->name, "output") == 0 ? "-o, " : "",
                            option->name, option->value ? option->value : "");
    bool fits = strlen(usage) < HELP_COLUMN;
    if (!fits)
        hf_sink_printf(sink, "%s\n", usage);
    hf_sink_printf(sink, "%-*s%s\n", HELP_COLUMN, fits ? usage : "", option->help);
    hf_free(usage);
}

void hf_write_general_help(hf_sink *sink)
{
    hf_sink_puts(sink, "heapflame shows which variable, in which file, holds a program's memory.\n"
                       "\n"
                       "Usage: heapflame FILE            the totals and the biggest holders\n"
                       "       heapflame COMMAND ...\n"
                       "\n"
                       "Commands:\n");
    for (const hf_command *const *command = hf_commands(); *command; command++)
        hf_sink_printf(sink, "  %-10s%s\n", (*command)->name, (*command)->summary);
    write_examples(sink, "heapflame record -o memory.html -- node app.js\n"
                         "heapflame flame app.heapsnapshot -o heap.svg\n"
                         "heapflame leaks snapshots/\n"
                         "heapflame why app.heapsnapshot Session");
    hf_sink_puts(sink, "\n"
                       "FILE is recognized by its content, may be gzip or zstd, and may be -.\n"
                       "The exit status is 0, 1 for a leak or a failed check, or 2 for an error.\n"
                       "`heapflame COMMAND --help` has more; `heapflame --version` the version.\n");
}

void hf_write_command_help(hf_sink *sink, const hf_command *command)
{
    hf_sink_printf(sink, "Usage: heapflame %s [OPTIONS] %s\n\n%s\n\nOptions:\n", command->name,
                   command->operands, command->description);
    const hf_option *option = NULL;
    for (size_t i = 0; (option = hf_command_option(command, i)); i++)
        write_option(sink, option);
    write_examples(sink, command->examples);
}
