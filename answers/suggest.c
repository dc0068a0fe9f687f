#include "answers/suggest.h"

#include "base/escape.h"

static void write_option(hf_sink *out, const char *name, const char *value)
{
    if (!value)
        return;
    hf_sink_printf(out, " --%s ", name);
    hf_sink_shell(out, hf_text_of(value));
}

static void write_each(hf_sink *out, const char *name, const hf_names *values)
{
    for (size_t i = 0; i < values->count; i++)
        write_option(out, name, values->items[i]);
}

void hf_write_reading_options(hf_sink *out, const hf_request *request, const char *command)
{
    const hf_reading *reading = &request->reading;
    write_option(out, "input-format", reading->format);
    write_each(out, "source-maps", &reading->map_folders);
    hf_sink_puts(out, reading->ignores_map_comments ? " --no-source-maps" : "");
    write_each(out, "perf-map", &reading->perf_maps);
    write_each(out, "binary", &reading->binaries);
    write_option(out, "metric", strcmp(command, "why") != 0 ? reading->metric : NULL);
    hf_sink_puts(out, reading->show_strings ? " --show-strings" : "");
}

void hf_suggest(hf_document *document, const hf_request *request, const char *command,
                const char *path, hf_text target)
{
    hf_sink words = {0};
    hf_write_reading_options(&words, request, command);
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
