#include "cli/help.h"

enum { USAGE_WIDTH = 24 };

const hf_introduction hf_intro = {
    .summary = "shows which variable, in which file, holds a program's memory",
    .examples = "heapflame diagnose -- npm start\n"
                "heapflame peak -- npm run build\n"
                "heapflame flame app.heapsnapshot -o heap.svg\n"
                "heapflame leaks snapshots/\n"
                "heapflame why app.heapsnapshot Session",
    .rules = "A FILE is recognized by its content, and may be compressed with gzip or zstd.\n"
             "Give - for standard input.\n"
             "The exit status is 1 for a leak or a failed check, 2 for an error, and else 0.",
};

const char *hf_option_letter(const hf_option *option)
{
    if (strcmp(option->name, "output") == 0)
        return "o";
    return strcmp(option->name, "help") == 0 ? "h" : NULL;
}

char *hf_option_usage(const hf_option *option)
{
    const char *letter = hf_option_letter(option);
    return hf_format("%s%s%s--%s%s%s", letter ? "-" : "", letter ? letter : "", letter ? ", " : "",
                     option->name, option->value ? " " : "", option->value ? option->value : "");
}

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
    char *usage = hf_option_usage(option);
    bool fits = strlen(usage) < USAGE_WIDTH;
    if (!fits)
        hf_sink_printf(sink, "  %s\n", usage);
    hf_sink_printf(sink, "  %-*s%s\n", USAGE_WIDTH, fits ? usage : "", option->help);
    hf_free(usage);
}

void hf_write_general_help(hf_sink *sink)
{
    hf_sink_printf(sink, "heapflame %s.\n\n", hf_intro.summary);
    hf_sink_puts(sink, "Usage: heapflame FILE            the totals and the biggest holders\n"
                       "       heapflame COMMAND ...\n"
                       "\n"
                       "Commands:\n");
    for (const hf_command *const *command = hf_commands(); *command; command++)
        hf_sink_printf(sink, "  %-10s%s\n", (*command)->name, (*command)->summary);
    write_examples(sink, hf_intro.examples);
    hf_sink_printf(sink, "\n%s\n", hf_intro.rules);
    hf_sink_puts(sink, "For a command's options, run `heapflame COMMAND --help`.\n"
                       "For the version, run `heapflame --version`.\n");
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
