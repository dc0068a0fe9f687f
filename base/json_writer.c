#include "base/json_writer.h"

#include "base/escape.h"

#include <assert.h>

static void break_line(const hf_json_writer *json)
{
    hf_sink_putc(json->sink, '\n');
    hf_sink_repeat(json->sink, ' ', 2 * (size_t)json->indent);
}

static void separate(hf_json_writer *json)
{
    bool follows = json->open[json->depth].has_members;
    json->open[json->depth].has_members = true;
    if (follows && json->depth)
        hf_sink_putc(json->sink, ',');
    if (json->open[json->depth].layout == HF_JSON_LINES)
        break_line(json);
    else if (follows && json->open[json->depth].layout == HF_JSON_SPACED)
        hf_sink_putc(json->sink, ' ');
}

hf_sink *hf_put_value(hf_json_writer *json, const char *key)
{
    separate(json);
    if (key) {
        hf_sink_putc(json->sink, '"');
        hf_sink_puts(json->sink, key);
        hf_sink_puts(json->sink, json->open[json->depth].layout == HF_JSON_TIGHT ? "\":" : "\": ");
    }
    return json->sink;
}

static void begin(hf_json_writer *json, const char *key, hf_json_layout layout,
                  const char *brackets)
{
    hf_sink_putc(hf_put_value(json, key), brackets[0]);
    json->depth++;
    assert(json->depth < HF_JSON_WRITER_DEPTH);
    json->indent += layout == HF_JSON_LINES;
    json->open[json->depth].layout = layout;
    json->open[json->depth].closer = brackets[1];
    json->open[json->depth].has_members = false;
}

void hf_put_object(hf_json_writer *json, const char *key, hf_json_layout layout)
{
    begin(json, key, layout, "{}");
}

void hf_put_array(hf_json_writer *json, const char *key, hf_json_layout layout)
{
    begin(json, key, layout, "[]");
}

void hf_put_end(hf_json_writer *json)
{
    assert(json->depth > 0);
    if (json->open[json->depth].layout == HF_JSON_LINES) {
        json->indent--;
        if (json->open[json->depth].has_members)
            break_line(json);
    }
    hf_sink_putc(json->sink, json->open[json->depth--].closer);
}

void hf_put_text(hf_json_writer *json, const char *key, hf_text text)
{
    hf_sink_json(hf_put_value(json, key), text);
}

void hf_put_string(hf_json_writer *json, const char *key, const char *string)
{
    if (string)
        hf_put_text(json, key, hf_text_of(string));
    else
        hf_sink_puts(hf_put_value(json, key), "null");
}

void hf_put_integer(hf_json_writer *json, const char *key, int64_t value)
{
    hf_sink_integer(hf_put_value(json, key), value);
}

void hf_put_boolean(hf_json_writer *json, const char *key, bool value)
{
    hf_sink_puts(hf_put_value(json, key), value ? "true" : "false");
}
