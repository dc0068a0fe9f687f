#include "mcp/message.h"

#include "base/escape.h"
#include "base/json.h"

typedef struct {
    hf_json *json;
    hf_text line;
    hf_message message;
} reader;

static void replace(char **member, char *value)
{
    hf_free(*member);
    *member = value;
}

/* Passes over a value of any other type. */
static bool comes_next(reader *r, hf_json_type type)
{
    if (hf_json_peek(r->json) == type)
        return true;
    hf_json_skip(r->json);
    return false;
}

static bool enter_object(reader *r)
{
    return comes_next(r, HF_JSON_OBJECT) && hf_json_enter_object(r->json);
}

static void read_string(reader *r, char **member)
{
    hf_text text = comes_next(r, HF_JSON_STRING) ? hf_json_string(r->json) : (hf_text){0};
    bool is_usable = text.length && !memchr(text.data, '\0', text.length);
    replace(member, is_usable ? hf_text_copy(text) : NULL);
}

static void read_id(reader *r, char **member)
{
    hf_sink id = {0};
    if (hf_json_peek(r->json) == HF_JSON_NUMBER)
        hf_sink_write(&id, hf_json_number_text(r->json));
    else if (comes_next(r, HF_JSON_STRING))
        hf_sink_json(&id, hf_json_string(r->json));
    replace(member, id.length ? hf_text_copy(hf_sink_contents(&id)) : NULL);
    hf_sink_free(&id);
}

/* They are kept as text, since the tool's name may come after them. */
static void read_arguments(reader *r)
{
    hf_json_type type = hf_json_peek(r->json);
    size_t start = (size_t)hf_json_offset(r->json) - 1;
    hf_json_skip(r->json);
    hf_text text = hf_text_drop(hf_text_take(r->line, (size_t)hf_json_offset(r->json)), start);
    replace(&r->message.arguments, type == HF_JSON_OBJECT ? hf_text_copy(text) : NULL);
    r->message.has_other_arguments = type != HF_JSON_OBJECT && type != HF_JSON_NULL;
}

static void read_meta(reader *r)
{
    for (hf_text key; hf_json_key(r->json, &key);) {
        r->message.states_capabilities |=
            hf_text_is(key, "io.modelcontextprotocol/clientCapabilities");
        if (hf_text_is(key, "io.modelcontextprotocol/protocolVersion"))
            read_string(r, &r->message.stated_version);
        else if (hf_text_is(key, "progressToken"))
            read_id(r, &r->message.progress_token);
        else
            hf_json_skip(r->json);
    }
}

static void read_parameters(reader *r)
{
    for (hf_text key; hf_json_key(r->json, &key);) {
        if (hf_text_is(key, "name"))
            read_string(r, &r->message.name);
        else if (hf_text_is(key, "arguments"))
            read_arguments(r);
        else if (hf_text_is(key, "protocolVersion"))
            read_string(r, &r->message.offered_version);
        else if (hf_text_is(key, "requestId"))
            read_id(r, &r->message.cancelled_id);
        else if (!hf_text_is(key, "_meta"))
            hf_json_skip(r->json);
        else if (enter_object(r))
            read_meta(r);
    }
}

static hf_message read_message(reader *r)
{
    r->message = (hf_message){0};
    if (!enter_object(r))
        return r->message;
    char *version = NULL;
    bool has_id = false;
    for (hf_text key; hf_json_key(r->json, &key);) {
        has_id |= hf_text_is(key, "id");
        r->message.is_reply |= hf_text_is(key, "result") || hf_text_is(key, "error");
        if (hf_text_is(key, "jsonrpc"))
            read_string(r, &version);
        else if (hf_text_is(key, "id"))
            read_id(r, &r->message.id);
        else if (hf_text_is(key, "method"))
            read_string(r, &r->message.method);
        else if (!hf_text_is(key, "params"))
            hf_json_skip(r->json);
        else if (enter_object(r))
            read_parameters(r);
    }
    r->message.is_reply &= !r->message.method;
    r->message.is_valid =
        version && strcmp(version, "2.0") == 0 && r->message.method && (!has_id || r->message.id);
    hf_free(version);
    return r->message;
}

hf_status hf_messages_read(hf_messages *out, hf_text line, hf_error *err)
{
    hf_source *source = hf_source_from_memory(line, 0);
    reader r = {.json = hf_json_open(source), .line = line};
    *out = (hf_messages){.is_batch = hf_json_peek(r.json) == HF_JSON_ARRAY};
    if (out->is_batch) {
        for (hf_json_enter_array(r.json); hf_json_item(r.json);)
            HF_PUSH(&out->all, read_message(&r));
    } else {
        HF_PUSH(&out->all, read_message(&r));
    }
    hf_status status = hf_json_finish(r.json, err);
    hf_json_close(r.json);
    hf_source_close(source);
    return status;
}

void hf_messages_clear(hf_messages *messages)
{
    for (size_t i = 0; i < messages->all.count; i++) {
        hf_message *m = &messages->all.items[i];
        char *texts[] = {m->id,
                         m->method,
                         m->name,
                         m->arguments,
                         m->offered_version,
                         m->stated_version,
                         m->progress_token,
                         m->cancelled_id};
        for (size_t j = 0; j < HF_COUNT(texts); j++)
            hf_free(texts[j]);
    }
    hf_free(messages->all.items);
    *messages = (hf_messages){0};
}
