#include "inspector/debuggees.h"

#include "base/escape.h"
#include "base/json.h"
#include "inspector/carriers/http.h"
#include "inspector/message.h"

#include <inttypes.h>

enum { HTTP_OK = 200, HTTP_NOT_FOUND = 404, MAX_LISTED = 6, MAX_LABEL_BYTES = 50 };

typedef HF_ARRAY(hf_debuggee) debuggee_list;

void hf_debuggee_clear(hf_debuggee *debuggee)
{
    hf_free(debuggee->id);
    hf_free(debuggee->type);
    hf_free(debuggee->title);
    hf_free(debuggee->url);
    hf_free(debuggee->path);
    *debuggee = (hf_debuggee){0};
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

static hf_debuggee read_debuggee(hf_json *json)
{
    hf_debuggee debuggee = {0};
    const struct {
        const char *key;
        char **value;
    } fields[] = {{"id", &debuggee.id},     {"targetId", &debuggee.id},
                  {"type", &debuggee.type}, {"title", &debuggee.title},
                  {"url", &debuggee.url},   {"webSocketDebuggerUrl", &debuggee.path}};
    for (size_t i = 0; i < HF_COUNT(fields); i++)
        replace(fields[i].value, hf_text_of(""));

    hf_json_enter_object(json);
    for (hf_text key; hf_json_key(json, &key);) {
        size_t i = 0;
        while (i < HF_COUNT(fields) && !hf_text_is(key, fields[i].key))
            i++;
        if (i == HF_COUNT(fields) || hf_json_peek(json) != HF_JSON_STRING)
            hf_json_skip(json);
        else if (fields[i].value == &debuggee.path)
            replace(&debuggee.path, path_of(hf_json_string(json)));
        else
            replace(fields[i].value, hf_json_string(json));
    }
    return debuggee;
}

static hf_status parse_list(debuggee_list *debuggees, hf_text body, hf_error *err)
{
    hf_source *source = hf_source_from_memory(body, 0);
    hf_json *json = hf_json_open(source);
    hf_json_enter_array(json);
    while (hf_json_item(json))
        HF_PUSH(debuggees, read_debuggee(json));
    hf_status status = hf_json_finish(json, err);
    hf_json_close(json);
    hf_source_close(source);
    return status == HF_OK ? HF_OK : hf_fail_as_no_inspector(err, "/json/list is no target list");
}

static hf_status fetch(hf_sink *body, const char *path, hf_address *address, double timeout_seconds,
                       hf_error *err)
{
    hf_http_reply reply = {0};
    hf_connection connection;
    hf_status status = hf_connect(&connection, address, timeout_seconds, err);
    if (status == HF_OK)
        status = hf_http_get(&reply, &connection, address, path, "Connection: close\r\n", err);
    if (status == HF_OK && reply.code == HTTP_NOT_FOUND)
        status = hf_fail(err, HF_LIMIT, HF_NO_OFFSET,
                         "this port lists no targets: /json/list has HTTP status 404\nGive the "
                         "whole ws:// URL that Node prints after \"Debugger listening on\". With "
                         "--inspect-publish-uid=stderr, only that URL works.");
    if (status == HF_OK && reply.code != HTTP_OK) {
        char *evidence = hf_format("%s has HTTP status %" PRIu64, path, reply.code);
        status = hf_fail_as_no_inspector(err, evidence);
        hf_free(evidence);
    }
    if (status == HF_OK)
        status = hf_http_read_body(body, &connection, &reply, err);
    hf_connection_close(&connection);
    hf_free(reply.head);
    return status;
}

/* 0 for no match. A browser also lists its own pages and workers, which lose to a tab. */
static int match_of(const hf_debuggee *debuggee, const char *wanted)
{
    if (wanted && strcmp(debuggee->id, wanted) == 0)
        return 4;
    if (wanted && (strcmp(debuggee->title, wanted) == 0 || strcmp(debuggee->url, wanted) == 0))
        return 3;
    if (wanted && !strstr(debuggee->title, wanted) && !strstr(debuggee->url, wanted))
        return 0;
    return strcmp(debuggee->type, "page") == 0 || strcmp(debuggee->type, "node") == 0 ? 2 : 1;
}

static hf_status fail_to_choose(const debuggee_list *debuggees, const char *wanted, int best,
                                hf_error *err)
{
    hf_sink message = {0};
    hf_sink_puts(&message, best ? "there are several targets" : "there is no target");
    if (wanted)
        hf_sink_printf(&message, " for '%s'", wanted);
    if (debuggees->count)
        hf_sink_puts(&message, "\nGive --target an id, or part of a title or URL:");
    for (size_t i = 0, listed = 0; i < debuggees->count && listed <= MAX_LISTED; i++) {
        const hf_debuggee *debuggee = &debuggees->items[i];
        if (match_of(debuggee, wanted) != best)
            continue;
        if (listed++ == MAX_LISTED) {
            hf_sink_puts(&message, "\n  and more");
            break;
        }
        hf_sink_putc(&message, '\n');
        const char *labels[] = {debuggee->id, debuggee->title, debuggee->url};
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
static hf_status choose(hf_debuggee *out, debuggee_list *debuggees, const char *wanted,
                        hf_error *err)
{
    hf_debuggee *chosen = NULL;
    int best = 0;
    for (size_t i = 0; i < debuggees->count; i++) {
        int match = match_of(&debuggees->items[i], wanted);
        if (match >= best)
            chosen = match > best ? &debuggees->items[i] : NULL;
        best = HF_MAX(best, match);
    }
    if (!chosen)
        return fail_to_choose(debuggees, wanted, best, err);
    *out = *chosen;
    *chosen = (hf_debuggee){0};
    return HF_OK;
}

hf_status hf_debuggee_choose(hf_debuggee *out, hf_text list, const char *wanted, hf_error *err)
{
    *out = (hf_debuggee){0};
    debuggee_list debuggees = {0};
    hf_status status = parse_list(&debuggees, list.length ? list : hf_text_of(""), err);
    if (status == HF_OK)
        status = choose(out, &debuggees, wanted, err);
    for (size_t i = 0; i < debuggees.count; i++)
        hf_debuggee_clear(&debuggees.items[i]);
    hf_free(debuggees.items);
    return status;
}

hf_status hf_debuggee_find(hf_debuggee *out, hf_address *address, const char *wanted,
                           double timeout_seconds, hf_error *err)
{
    *out = (hf_debuggee){0};
    hf_sink list = {0};
    hf_status status = fetch(&list, "/json/list", address, timeout_seconds, err);
    if (status == HF_OK)
        status = hf_debuggee_choose(out, hf_sink_contents(&list), wanted, err);
    if (status == HF_OK && !out->path[0])
        status =
            hf_fail(err, HF_IO, HF_NO_OFFSET,
                    "the target accepts no connection\nClose the debugger that is attached to it.");
    hf_sink_free(&list);
    return status;
}

hf_status hf_find_browser_path(char **out, hf_address *address, double timeout_seconds,
                               hf_error *err)
{
    hf_sink version = {0};
    hf_status status = fetch(&version, "/json/version", address, timeout_seconds, err);
    char *url = hf_message_string(hf_sink_contents(&version), "webSocketDebuggerUrl");
    *out = hf_text_copy(url[0] ? path_of(hf_text_of(url)) : hf_text_of(HF_BROWSER_PATH));
    hf_free(url);
    hf_sink_free(&version);
    return status == HF_LIMIT ? HF_OK : status;
}
