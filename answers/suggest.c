#include "answers/suggest.h"

#include "base/shell.h"

#include <inttypes.h>

void hf_write_word(hf_sink *out, hf_text word)
{
    hf_write_shell_word(out, word, hf_users_shell());
}

static void add_value(hf_suggested_options *out, const char *name, const char *value)
{
    if (value)
        HF_PUSH(out, (hf_suggested_option){name, hf_text_copy(hf_text_of(value))});
}

static void add_each(hf_suggested_options *out, const char *name, const hf_names *values)
{
    for (size_t i = 0; i < values->count; i++)
        add_value(out, name, values->items[i]);
}

static void add_flag(hf_suggested_options *out, const char *name, bool is_set)
{
    if (is_set)
        HF_PUSH(out, (hf_suggested_option){name, NULL});
}

static void add_time(hf_suggested_options *out, const char *name, hf_given_number seconds)
{
    if (seconds.given)
        HF_PUSH(out, (hf_suggested_option){name, hf_format("%.15gs", seconds.value)});
}

/* A path means something only in the tree that it is from. */
static void add_view(hf_suggested_options *out, const hf_view_request *view, const char *command)
{
    bool is_tree = strcmp(command, "tree") == 0;
    if (view->type == HF_VIEW_DOMINATORS && (is_tree || strcmp(command, "objects") == 0))
        add_value(out, "view", "dominators");
    if (!is_tree)
        return;
    add_value(out, "view", view->type == HF_VIEW_ALLOCATIONS ? "allocations" : NULL);
    add_time(out, "from", view->from_seconds);
    add_time(out, "to", view->to_seconds);
}

static hf_suggested_options options_for(const hf_request *request, const char *command)
{
    const hf_reading *reading = &request->reading;
    bool is_about_objects = strcmp(command, "why") == 0 || strcmp(command, "show") == 0 ||
                            strcmp(command, "objects") == 0;
    hf_suggested_options options = {0};
    add_value(&options, "input-format", reading->format);
    add_each(&options, "source-maps", &reading->map_folders);
    add_flag(&options, "no-source-maps", reading->ignores_map_comments);
    add_each(&options, "perf-map", &reading->perf_maps);
    add_each(&options, "binary", &reading->binaries);
    add_value(&options, "metric", is_about_objects ? NULL : reading->metric);
    add_flag(&options, "show-strings", reading->show_strings);
    add_view(&options, &request->view, command);
    return options;
}

void hf_write_reading_options(hf_sink *out, const hf_request *request, const char *command)
{
    hf_suggested_options options = options_for(request, command);
    for (size_t i = 0; i < options.count; i++) {
        hf_suggested_option option = options.items[i];
        hf_sink_printf(out, " --%s%s", option.name, option.value ? " " : "");
        if (option.value)
            hf_write_word(out, hf_text_of(option.value));
    }
    hf_suggested_options_clear(&options);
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
    *suggestion = (hf_suggestion){command, hf_text_copy(hf_text_of(path)),
                                  target.length ? hf_text_copy(target) : NULL, hf_sink_take(&words),
                                  options_for(request, command)};
    hf_document_say(document, HF_PART_COMMAND, "next: %s", suggestion->line);
    HF_LAST(&document->parts).suggestion = suggestion;
}

void hf_suggest_for_id(hf_document *document, const hf_request *request, const char *purpose,
                       const char *command, uint64_t id)
{
    char *target = hf_format("@%" PRIu64, id);
    hf_document_say(document, HF_PART_PARAGRAPH, "%s", purpose);
    hf_suggest(document, request, command, request->files.items[0], hf_text_of(target));
    hf_free(target);
}
