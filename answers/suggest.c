#include "answers/suggest.h"

#include "answers/input.h"
#include "base/escape.h"

static bool affects_reading(const hf_option *option)
{
    bool affects = strcmp(option->name, "metric") == 0 || strcmp(option->name, "show-strings") == 0;
    for (const hf_option *known = hf_input_options; known->name; known++)
        affects |= option == known;
    return affects;
}

void hf_write_reading_options(hf_sink *out, const hf_invocation *run, const char *command)
{
    for (size_t i = 0; i < run->arguments.count; i++) {
        hf_argument argument = run->arguments.items[i];
        if (!affects_reading(argument.option) ||
            !hf_option_named(hf_command_named(command), argument.option->name))
            continue;
        hf_sink_printf(out, " --%s", argument.option->name);
        if (argument.option->type != HF_OPTION_FLAG) {
            hf_sink_putc(out, ' ');
            hf_sink_shell(out, hf_text_of(argument.text));
        }
    }
}

void hf_suggest(hf_document *document, const hf_invocation *run, const char *command,
                const char *path, hf_text target)
{
    hf_sink words = {0};
    hf_write_reading_options(&words, run, command);
    hf_sink_puts(&words, hf_text_starts(target, "-") || (path[0] == '-' && path[1]) ? " -- " : " ");
    hf_sink_shell(&words, hf_text_of(path));
    if (target.length) {
        hf_sink_putc(&words, ' ');
        hf_sink_shell(&words, target);
    }
    hf_document_say(document, HF_PART_COMMAND, "next: heapflame %s%.*s", command,
                    HF_TEXT_ARGS(hf_sink_contents(&words)));
    hf_sink_free(&words);
}
