/* The man page, in the macros of man(7). */
#include "packaging/manual/manual.h"

/* Left as they are, these would be typeset as characters that a shell does not know. */
static const char *escape_of(char c)
{
    switch (c) {
    case '\\':
        return "\\e";
    case '-':
        return "\\-";
    case '\'':
        return "\\(aq";
    case '`':
        return "\\(ga";
    case '^':
        return "\\(ha";
    case '~':
        return "\\(ti";
    default:
        return NULL;
    }
}

/* An empty line starts a paragraph. */
static void write_lines(hf_sink *sink, const char *lines)
{
    for (hf_text rest = hf_text_of(lines); rest.length;) {
        hf_text line = hf_text_split(&rest, '\n');
        if (!line.length || line.data[0] == '.')
            hf_sink_puts(sink, line.length ? "\\&" : ".PP");
        for (size_t i = 0; i < line.length; i++) {
            const char *escape = escape_of(line.data[i]);
            hf_sink_write(sink, escape ? hf_text_of(escape) : (hf_text){line.data + i, 1});
        }
        hf_sink_putc(sink, '\n');
    }
}

static void write_examples(hf_sink *sink, const char *examples)
{
    hf_sink_puts(sink, ".PP\nExamples:\n.RS 2\n.EX\n");
    write_lines(sink, examples);
    hf_sink_puts(sink, ".EE\n.RE\n");
}

static void write_option(hf_sink *sink, const hf_option *option)
{
    char *usage = hf_option_usage(option);
    hf_sink_puts(sink, ".TP\n.B ");
    write_lines(sink, usage);
    write_lines(sink, option->help);
    hf_free(usage);
}

static void write_command(hf_sink *sink, const hf_command *command)
{
    hf_sink_printf(sink, ".SS heapflame %s [OPTIONS] ", command->name);
    write_lines(sink, command->operands);
    write_lines(sink, command->description);
    const hf_option *option = NULL;
    for (size_t i = 0; (option = hf_own_option(command, i)); i++)
        write_option(sink, option);
    write_examples(sink, command->examples);
}

void hf_write_man_page(hf_sink *sink)
{
    hf_sink_puts(sink, ".TH HEAPFLAME 1 \"\" \"heapflame " HF_VERSION "\"\n.nh\n.ad l\n"
                       ".SH NAME\nheapflame \\- ");
    write_lines(sink, hf_intro.summary);
    hf_sink_puts(sink, ".SH SYNOPSIS\n.B heapflame\n.I FILE\n.br\n"
                       ".B heapflame\n.IR COMMAND \" [\" OPTIONS \"] ...\"\n.SH DESCRIPTION\n");
    for (const hf_command *const *command = hf_commands(); *command; command++) {
        hf_sink_printf(sink, ".TP 10\n.B %s\n", (*command)->name);
        write_lines(sink, (*command)->summary);
    }
    hf_sink_puts(sink, ".PP\n");
    write_lines(sink, hf_intro.rules);
    write_examples(sink, hf_intro.examples);
    hf_sink_puts(sink, ".SH OPTIONS\nEvery command takes these.\n");
    for (const hf_option *option = hf_common_options; option->name; option++)
        write_option(sink, option);
    hf_sink_puts(sink, ".SH COMMANDS\n");
    for (const hf_command *const *command = hf_commands(); *command; command++)
        write_command(sink, *command);
}
