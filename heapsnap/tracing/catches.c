#include "heapsnap/tracing/catches.h"

#include "base/json.h"

#include <inttypes.h>

#define VERSION_KEY "heapflame_trace"

enum { VERSION = 1, NO_TEXT = 0, MOST_ITEMS = 1 << 20, LONGEST_TEXT = 1 << 28 };

static uint32_t read_number(hf_json *json, hf_text key, int64_t least)
{
    int64_t number = hf_json_integer(json);
    if (number >= least && number <= INT32_MAX)
        return (uint32_t)number;
    hf_json_fail(json, "\"%.*s\" cannot be %" PRId64, HF_TEXT_ARGS(key), number);
    return (uint32_t)least;
}

static uint32_t read_text(hf_catches *out, hf_json *json)
{
    hf_text text = hf_json_string(json);
    if (text.length <= LONGEST_TEXT)
        return hf_strings_append(&out->texts, text);
    hf_json_fail(json, "a text is longer than %d bytes", LONGEST_TEXT);
    return NO_TEXT;
}

/* Reads an array of objects. `read_item` starts inside each. */
static void read_list(hf_catches *out, hf_json *json, void (*read_item)(hf_catches *, hf_json *))
{
    hf_json_enter_array(json);
    while (hf_json_item(json) && hf_json_enter_object(json)) {
        read_item(out, json);
        if (out->catches.count + out->stacks.count + out->frames.count + out->scripts.count >
            MOST_ITEMS)
            hf_json_fail(json, "the trace has more than %d frames and stacks", MOST_ITEMS);
    }
}

static void read_frame(hf_catches *out, hf_json *json)
{
    hf_caught_frame frame = {.script = HF_NONE};
    for (hf_text key; hf_json_key(json, &key);)
        if (hf_text_is(key, "script"))
            frame.script = read_number(json, key, 0);
        else if (hf_text_is(key, "line"))
            frame.position.line = read_number(json, key, 1) - 1;
        else if (hf_text_is(key, "column"))
            frame.position.column = read_number(json, key, 1) - 1;
        else if (hf_text_is(key, "function"))
            frame.function = read_text(out, json);
        else
            hf_json_skip(json);
    HF_PUSH(&out->frames, frame);
}

static void read_stack(hf_catches *out, hf_json *json)
{
    hf_caught_stack stack = {.first_frame = (uint32_t)out->frames.count};
    for (hf_text key; hf_json_key(json, &key);)
        if (hf_text_is(key, "added"))
            stack.added = read_number(json, key, 0);
        else if (hf_text_is(key, "kept"))
            stack.kept = read_number(json, key, 0);
        else if (hf_text_is(key, "frames"))
            read_list(out, json, read_frame);
        else
            hf_json_skip(json);
    if (stack.kept > stack.added)
        hf_json_fail(json, "a stack kept %u entries of the %u that it added", stack.kept,
                     stack.added);
    stack.frame_end = (uint32_t)out->frames.count;
    HF_PUSH(&out->stacks, stack);
}

/* A type that a later version adds is HF_PROBE_TYPE_COUNT, which no probe has. */
static hf_probe_type type_named(hf_text code)
{
    hf_probe_type type = 0;
    while (type < HF_PROBE_TYPE_COUNT && !hf_text_is(code, hf_probe_code(type)))
        type++;
    return type;
}

static void read_catch(hf_catches *out, hf_json *json)
{
    hf_catch caught = {.type = HF_PROBE_TYPE_COUNT, .first_stack = (uint32_t)out->stacks.count};
    for (hf_text key; hf_json_key(json, &key);)
        if (hf_text_is(key, "kind"))
            caught.type = type_named(hf_json_string(json));
        else if (hf_text_is(key, "object"))
            caught.object_id = (uint64_t)hf_json_integer(json);
        else if (hf_text_is(key, "name"))
            caught.name = read_text(out, json);
        else if (hf_text_is(key, "growth"))
            caught.grew = hf_json_integer(json) > 0;
        else if (hf_text_is(key, "stacks"))
            read_list(out, json, read_stack);
        else
            hf_json_skip(json);
    caught.stack_end = (uint32_t)out->stacks.count;
    HF_PUSH(&out->catches, caught);
}

static void read_script(hf_catches *out, hf_json *json)
{
    hf_caught_script script = {NO_TEXT, NO_TEXT};
    for (hf_text key; hf_json_key(json, &key);)
        if (hf_text_is(key, "url"))
            script.url = read_text(out, json);
        else if (hf_text_is(key, "source"))
            script.source = read_text(out, json);
        else
            hf_json_skip(json);
    HF_PUSH(&out->scripts, script);
}

static void read_version(hf_json *json)
{
    int64_t version = hf_json_integer(json);
    if (version != VERSION)
        hf_json_fail(json,
                     "this trace has version %" PRId64 ", and this heapflame reads version %d",
                     version, VERSION);
}

hf_status hf_catches_read(hf_catches *out, hf_source *in, hf_error *err)
{
    *out = (hf_catches){0};
    hf_strings_append(&out->texts, hf_text_of("")); /* NO_TEXT */
    hf_json *json = hf_json_open(in);
    hf_json_enter_object(json);
    bool has_version = false;
    for (hf_text key; hf_json_key(json, &key);) {
        if (hf_text_is(key, VERSION_KEY)) {
            out->is_ours = has_version = true;
            read_version(json);
        } else if (hf_text_is(key, "probes")) {
            out->is_ours = true;
            read_list(out, json, read_catch);
        } else if (hf_text_is(key, "scripts")) {
            read_list(out, json, read_script);
        } else {
            hf_json_skip(json);
        }
    }
    if (!has_version)
        hf_json_fail(json, "a trace must have \"" VERSION_KEY "\"");
    for (size_t i = 0; i < out->frames.count; i++)
        if (out->frames.items[i].script >= out->scripts.count)
            hf_json_fail(json, "a frame is in none of the %zu scripts", out->scripts.count);
    hf_status status = hf_json_finish(json, err);
    hf_json_close(json);
    return status;
}

void hf_catches_clear(hf_catches *catches)
{
    hf_free(catches->catches.items);
    hf_free(catches->stacks.items);
    hf_free(catches->frames.items);
    hf_free(catches->scripts.items);
    hf_strings_clear(&catches->texts);
    *catches = (hf_catches){0};
}
