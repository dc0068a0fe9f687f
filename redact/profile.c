#include "redact/profile.h"

#include "base/escape.h"
#include "base/json.h"

typedef struct {
    hf_sink *out;
    hf_json *json;
    hf_redactor *redactor;
    HF_ARRAY(char) closers; /* of the objects and arrays that are open */
    bool is_first;          /* in the innermost */
    hf_sink text;
} copier;

static bool is_known_member(hf_text key)
{
    static const char *const keys[] = {
        "result",   "profile",  "head",         "samples",    "children",     "callFrame",
        "selfSize", "id",       "size",         "nodeId",     "ordinal",      "count",
        "url",      "scriptId", "functionName", "lineNumber", "columnNumber",
    };
    for (size_t i = 0; i < HF_COUNT(keys); i++)
        if (hf_text_is(key, keys[i]))
            return true;
    return false;
}

static hf_text_use use_of_string(hf_text key, hf_text text)
{
    uint64_t id = 0;
    if (hf_text_is(key, "functionName"))
        return hf_use_of_frame_name(text);
    if (hf_text_is(key, "scriptId") && hf_text_to_u64(&id, text, 10))
        return HF_USE_BOOKKEEPING;
    return hf_text_is(key, "url") ? HF_USE_ADDRESS : HF_USE_VALUE;
}

static void open_container(copier *c, const char *brackets)
{
    hf_sink_putc(c->out, brackets[0]);
    HF_PUSH(&c->closers, brackets[1]);
    c->is_first = true;
}

static void copy_value(copier *c, hf_text key)
{
    hf_json_type type = hf_json_peek(c->json);
    c->is_first = false;
    if (type == HF_JSON_OBJECT && hf_json_enter_object(c->json)) {
        open_container(c, "{}");
    } else if (type == HF_JSON_ARRAY && hf_json_enter_array(c->json)) {
        open_container(c, "[]");
    } else if (type == HF_JSON_NUMBER) {
        hf_sink_write(c->out, hf_json_number_text(c->json));
    } else if (type == HF_JSON_STRING) {
        hf_text text = hf_json_string(c->json);
        hf_sink_json(c->out, hf_redact(&c->text, c->redactor, use_of_string(key, text), text));
    } else {
        hf_json_skip(c->json);
        hf_sink_puts(c->out, "null");
    }
}

static void copy_next(copier *c)
{
    hf_text key = {0};
    bool in_object = HF_LAST(&c->closers) == '}';
    if (!(in_object ? hf_json_key(c->json, &key) : hf_json_item(c->json))) {
        hf_sink_putc(c->out, c->closers.items[--c->closers.count]);
        c->is_first = false;
    } else if (in_object && !is_known_member(key)) {
        hf_json_skip(c->json);
    } else {
        hf_sink_puts(c->out, c->is_first ? "" : ",");
        if (in_object)
            hf_sink_printf(c->out, "\"%.*s\":", HF_TEXT_ARGS(key));
        copy_value(c, key);
    }
}

hf_status hf_redact_profile(hf_sink *out, hf_source *in, hf_redactor *redactor, hf_error *err)
{
    copier c = {.out = out, .json = hf_json_open(in), .redactor = redactor};
    (void)hf_json_enter_object(c.json);
    hf_sink_puts(out, "{" HF_REDACTED_MARK);
    HF_PUSH(&c.closers, '}');
    while (c.closers.count)
        copy_next(&c);
    hf_status status = hf_json_finish(c.json, err);
    hf_json_close(c.json);
    hf_free(c.closers.items);
    hf_sink_free(&c.text);
    return status;
}
