#include "answers/suggest.h"

#include "base/shell.h"

void hf_write_word(hf_sink *out, hf_text word)
{
    hf_write_shell_word(out, word, hf_users_shell());
}

static void write_option(hf_sink *out, const char *name, const char *value)
{
    if (!value)
        return;
    hf_sink_printf(out, " --%s ", name);
    hf_write_word(out, hf_text_of(value));
}

static void write_each(hf_sink *out, const char *name, const hf_names *values)
{
    for (size_t i = 0; i < values->count; i++)
        write_option(out, name, values->items[i]);
}

void hf_write_reading_options(hf_sink *out, const hf_request *request, const char *command)
{
    const hf_reading *reading = &request->reading;
    bool is_about_objects = strcmp(command, "why") == 0 || strcmp(command, "show") == 0 ||
                            strcmp(command, "objects") == 0;
    write_option(out, "input-format", reading->format);
    write_each(out, "source-maps", &reading->map_folders);
    hf_sink_puts(out, reading->ignores_map_comments ? " --no-source-maps" : "");
    write_each(out, "perf-map", &reading->perf_maps);
    write_each(out, "binary", &reading->binaries);
    write_option(out, "metric", is_about_objects ? NULL : reading->metric);
    hf_sink_puts(out, reading->show_strings ? " --show-strings" : "");
}

void hf_suggest(hf_document *document, const hf_request *request, const char *command,
                const char *path, hf_text target)
{
    hf_sink words = {0};
    hf_sink_printf(&words, "heapflame %s", command);
    hf_write_reading_options(&words, request, command);
    hf_sink_puts(&words, hf_text_starts(target, "-") || (path[0] == '-' && path[1]) ? " -- " : " ");
    hf_write_word(&words, hf_text_of(path));
    if (target.length) {
        hf_sink_putc(&words, ' ');
        hf_write_word(&words, target);
    }
    hf_suggestion *suggestion = HF_NEW(hf_suggestion, 1);
    *suggestion =
        (hf_suggestion){command, hf_text_copy(hf_text_of(path)),
                        target.length ? hf_text_copy(target) : NULL, hf_sink_take(&words)};
    hf_document_say(document, HF_PART_COMMAND, "next: %s", suggestion->line);
    HF_LAST(&document->parts).suggestion = suggestion;
}
