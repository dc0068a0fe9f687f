#include "record/targets.h"

#include "base/escape.h"
#include "base/json.h"
#include "record/http.h"

#include <inttypes.h>

enum { HTTP_OK = 200, MAX_LISTED_TARGETS = 6, MAX_LABEL_BYTES = 50 };

typedef HF_ARRAY(hf_target) target_list;

void hf_target_clear(hf_target *target)
{
    hf_free(target->id);
    hf_free(target->type);
    hf_free(target->title);
    hf_free(target->url);
    hf_free(target->path);
    *target = (hf_target){0};
}

static void replace(char **field, hf_text value)
{
    hf_free(*field);
    *field = hf_text_copy(value);
}

static hf_text path_of(hf_text url)
{
    (void)hf_text_consume(&url, "ws://");
    return hf_text_drop(url, hf_text_find(url, hf_text_of("/")));
}

static hf_target read_target(hf_json *json)
{
    hf_target target = {0};
    const struct {
        const char *key;
        char **value;
    } fields[] = {{"id", &target.id},
                  {"type", &target.type},
                  {"title", &target.title},
                  {"url", &target.url},
                  {"webSocketDebuggerUrl", &target.path}};
    for (size_t i = 0; i < HF_COUNT(fields); i++)
        replace(fields[i].value, hf_text_of(""));

    hf_json_enter_object(json);
    for (hf_text key; hf_json_key(json, &key);) {
        size_t i = 0;
        while (i < HF_COUNT(fields) && !hf_text_is(key, fields[i].key))
            i++;
        if (i == HF_COUNT(fields) || hf_json_peek(json) != HF_JSON_STRING)
            hf_json_skip(json);
        else if (fields[i].value == &target.path)
            replace(&target.path, path_of(hf_json_string(json)));
        else
            replace(fields[i].value, hf_json_string(json));
    }
    return target;
}

static hf_status parse_list(target_list *targets, hf_text body, hf_error *err)
{
    hf_source *source = hf_source_from_memory(body, 0);
    hf_json *json = hf_json_open(source);
    hf_json_enter_array(json);
    while (hf_json_item(json))
        HF_PUSH(targets, read_target(json));
    hf_status status = hf_json_finish(json, err);
    hf_json_close(json);
    hf_source_close(source);
    return status == HF_OK ? HF_OK : hf_fail_as_no_inspector(err, "/json/list is no target list");
}

static hf_status fetch_list(target_list *targets, hf_connection *connection,
                            const hf_address *address, hf_error *err)
{
    hf_http_reply reply;
    hf_sink body = {0};
    hf_status status =
        hf_http_get(&reply, connection, address, "/json/list", "Connection: close\r\n", err);
    if (status == HF_OK && reply.code != HTTP_OK) {
        char *evidence = hf_format("/json/list has HTTP status %" PRIu64, reply.code);
        status = hf_fail_as_no_inspector(err, evidence);
        hf_free(evidence);
    }
    if (status == HF_OK)
        status = hf_http_read_body(&body, connection, &reply, err);
    if (status == HF_OK)
        status = parse_list(targets, hf_sink_contents(&body), err);
    hf_sink_free(&body);
    hf_free(reply.head);
    return status;
}

/* 0 for no match. A browser also lists its own pages and workers, which lose to a tab. */
static int match_of(const hf_target *target, const char *wanted)
{
    if (wanted && strcmp(target->id, wanted) == 0)
        return 4;
    if (wanted && (strcmp(target->title, wanted) == 0 || strcmp(target->url, wanted) == 0))
        return 3;
    if (wanted && !strstr(target->title, wanted) && !strstr(target->url, wanted))
        return 0;
    return strcmp(target->type, "page") == 0 || strcmp(target->type, "node") == 0 ? 2 : 1;
}

static hf_status fail_to_choose(const target_list *targets, const char *wanted, int best,
                                hf_error *err)
{
    hf_sink message = {0};
    hf_sink_puts(&message, best ? "there are several targets" : "there is no target");
    if (wanted)
        hf_sink_printf(&message, " for '%s'", wanted);
    if (targets->count)
        hf_sink_puts(&message, "\nGive --target an id, or part of a title or URL:");
    for (size_t i = 0, listed = 0; i < targets->count && listed <= MAX_LISTED_TARGETS; i++) {
        const hf_target *target = &targets->items[i];
        if (match_of(target, wanted) != best)
            continue;
        if (listed++ == MAX_LISTED_TARGETS) {
            hf_sink_puts(&message, "\n  and more");
            break;
        }
        hf_sink_putc(&message, '\n');
        const char *labels[] = {target->id, target->title, target->url};
        for (size_t j = 0; j < HF_COUNT(labels); j++) {
            hf_sink_puts(&message, "  ");
            hf_sink_plain(&message, hf_text_clip(hf_text_of(labels[j]), MAX_LABEL_BYTES));
        }
    }
    hf_error_set(err, HF_USAGE, HF_NO_OFFSET, "%.*s", HF_TEXT_ARGS(hf_sink_contents(&message)));
    hf_sink_free(&message);
    return HF_USAGE;
}

/* Moves the choice out of the list. */
static hf_status choose(hf_target *out, target_list *targets, const char *wanted, hf_error *err)
{
    hf_target *chosen = NULL;
    int best = 0;
    for (size_t i = 0; i < targets->count; i++) {
        int match = match_of(&targets->items[i], wanted);
        if (match >= best)
            chosen = match > best ? &targets->items[i] : NULL;
        best = HF_MAX(best, match);
    }
    if (!chosen)
        return fail_to_choose(targets, wanted, best, err);
    if (!chosen->path[0])
        return hf_fail(
            err, HF_IO, HF_NO_OFFSET,
            "the target takes no connection\nClose the debugger that is attached to it.");
    *out = *chosen;
    *chosen = (hf_target){0};
    return HF_OK;
}

hf_status hf_target_find(hf_target *out, hf_connection *connection, const hf_address *address,
                         const char *wanted, hf_error *err)
{
    *out = (hf_target){0};
    target_list targets = {0};
    hf_status status = fetch_list(&targets, connection, address, err);
    if (status == HF_OK)
        status = choose(out, &targets, wanted, err);
    for (size_t i = 0; i < targets.count; i++)
        hf_target_clear(&targets.items[i]);
    hf_free(targets.items);
    return status;
}
