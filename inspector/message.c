#include "inspector/message.h"

#include "base/json.h"
#include "base/json_writer.h"

typedef struct {
    hf_source *source;
    hf_json *json;
    hf_json_type type; /* of the value that it has reached, or HF_JSON_NOTHING */
} cursor;

static bool find_member(hf_json *json, hf_text wanted)
{
    if (hf_json_peek(json) != HF_JSON_OBJECT || !hf_json_enter_object(json))
        return false;
    for (hf_text key; hf_json_key(json, &key); hf_json_skip(json))
        if (hf_text_equal(key, wanted))
            return true;
    return false;
}

static cursor seek(hf_text message, const char *path)
{
    /* A source would also take compressed bytes, whose offsets are not the message's. */
    bool is_found = hf_text_starts(message, "{");
    cursor at = {.source = hf_source_from_memory(is_found ? message : hf_text_of(""), 0)};
    at.json = hf_json_open(at.source);
    for (hf_text keys = hf_text_of(path); is_found && keys.length;)
        is_found = find_member(at.json, hf_text_split(&keys, '.'));
    at.type = is_found ? hf_json_peek(at.json) : HF_JSON_NOTHING;
    return at;
}

static void finish(cursor at)
{
    hf_json_close(at.json);
    hf_source_close(at.source);
}

hf_status hf_message_check(hf_text message, hf_error *err)
{
    cursor at = seek(message, "");
    hf_json_skip(at.json);
    hf_error why;
    hf_status status = hf_json_finish(at.json, &why);
    finish(at);
    if (status == HF_OK)
        return HF_OK;
    return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET, "the inspector sent an invalid message: %s",
                   why.message);
}

bool hf_message_write(hf_sink *out, hf_text message, const char *path)
{
    cursor at = seek(message, path);
    if (at.type == HF_JSON_STRING)
        hf_sink_write(out, hf_json_string(at.json));
    finish(at);
    return at.type == HF_JSON_STRING;
}

char *hf_message_string(hf_text message, const char *path)
{
    hf_sink string = {0};
    (void)hf_message_write(&string, message, path);
    return hf_sink_take(&string);
}

hf_text hf_message_part(hf_text message, const char *path)
{
    cursor at = seek(message, path);
    hf_text part = {0};
    if (at.type == HF_JSON_OBJECT || at.type == HF_JSON_ARRAY) {
        size_t start = (size_t)hf_json_offset(at.json) - 1;
        hf_json_skip(at.json);
        if (hf_json_ok(at.json))
            part = hf_text_drop(hf_text_take(message, (size_t)hf_json_offset(at.json)), start);
    }
    finish(at);
    return part;
}

int64_t hf_message_number(hf_text message, const char *path)
{
    cursor at = seek(message, path);
    double number = -1;
    if (at.type == HF_JSON_NUMBER)
        number = hf_json_number(at.json);
    if (at.type == HF_JSON_BOOLEAN)
        number = hf_json_boolean(at.json);
    finish(at);
    return number >= 0 && number < 0x1p50 ? (int64_t)number : -1;
}

char *hf_params_of(const char *key, const char *text)
{
    hf_sink params = {0};
    hf_json_writer json = {.sink = &params};
    hf_put_object(&json, NULL, HF_JSON_TIGHT);
    hf_put_string(&json, key, text);
    hf_put_end(&json);
    return hf_sink_take(&params);
}
