/* docs/commands.md. */
#include "packaging/manual/manual.h"

/* Descriptions use backquotes as Markdown does, and mean nothing else as markup. */
static void write_prose(hf_sink *sink, const char *text, bool in_table)
{
    for (bool in_code = false; *text; text++) {
        in_code ^= *text == '`';
        if ((in_table && *text == '|') || (!in_code && strchr("\\*_<[", *text)))
            hf_sink_putc(sink, '\\');
        hf_sink_putc(sink, *text);
    }
}

static const char options_heading[] = "\n| Option | Meaning |\n|---|---|\n";

static void write_option(hf_sink *sink, const hf_option *option)
{
    char *usage = hf_option_usage(option);
    hf_sink_puts(sink, "| `");
    hf_write_backslashed(sink, usage, "|");
    hf_sink_puts(sink, "` | ");
    write_prose(sink, option->help, true);
    hf_sink_puts(sink, " |\n");
    hf_free(usage);
}

/* An indented line is part of a list or a sample, which must not be joined to the next. */
static void write_description(hf_sink *sink, const char *description)
{
    bool in_sample = false;
    for (hf_text rest = hf_text_of(description); rest.length;) {
        char *line = hf_text_copy(hf_text_split(&rest, '\n'));
        if (in_sample != (line[0] == ' '))
            hf_sink_puts(sink, in_sample ? "```\n" : "```text\n");
        in_sample = line[0] == ' ';
        if (in_sample)
            hf_sink_puts(sink, line);
        else
            write_prose(sink, line, false);
        hf_sink_putc(sink, '\n');
        hf_free(line);
    }
    hf_sink_puts(sink, in_sample ? "```\n" : "");
}

static void write_command(hf_sink *sink, const hf_command *command)
{
    hf_sink_printf(sink, "\n## %s\n\n`heapflame %s [OPTIONS] %s`\n\n", command->name, command->name,
                   command->operands);
    write_description(sink, command->description);
    hf_sink_puts(sink, options_heading);
    const hf_option *option = NULL;
    for (size_t i = 0; (option = hf_own_option(command, i)); i++)
        write_option(sink, option);
    hf_sink_printf(sink, "\n```sh\n%s\n```\n", command->examples);
}

void hf_write_command_reference(hf_sink *sink)
{
    hf_sink_puts(sink, "<!-- Written by ./dev docs, from the descriptions in cli/commands/. -->\n"
                       "# Commands\n\n| Command | Job |\n|---|---|\n");
    for (const hf_command *const *command = hf_commands(); *command; command++) {
        hf_sink_printf(sink, "| [%s](#%s) | ", (*command)->name, (*command)->name);
        write_prose(sink, (*command)->summary, true);
        hf_sink_puts(sink, " |\n");
    }
    hf_sink_putc(sink, '\n');
    write_description(sink, hf_intro.rules);
    hf_sink_printf(sink, "\nEvery command takes these options:\n%s", options_heading);
    for (const hf_option *option = hf_common_options; option->name; option++)
        write_option(sink, option);
    for (const hf_command *const *command = hf_commands(); *command; command++)
        write_command(sink, *command);
}
