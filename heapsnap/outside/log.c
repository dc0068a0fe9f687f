#include "heapsnap/outside/log.h"

#include "base/json.h"
#include "base/json_writer.h"

#include <inttypes.h>

#define VERSION_KEY "heapflame_outside"
#define MOST_NUMBER (INT64_C(1) << 50)

enum { VERSION = 1, MOST_READINGS = 1000, MOST_NODES = 1 << 20, LONGEST_TEXT = 1 << 12 };

static const char *const stage_keys[HF_STAGE_COUNT] = {"untouched", "collected", "alone"};

#define FIELD(name)                                                                                \
    {                                                                                              \
#name, offsetof(hf_outside_reading, name)                                                  \
    }
static const struct {
    const char *key;
    size_t offset;
} fields[] = {FIELD(time_ms),        FIELD(anonymous_bytes), FIELD(heap_bytes),
              FIELD(arena_bytes),    FIELD(wasm_bytes),      FIELD(malloc_bytes),
              FIELD(external_bytes), FIELD(thread_count)};

static int64_t *field_of(hf_outside_reading *reading, size_t field)
{
    return (int64_t *)((char *)reading + fields[field].offset);
}

static int64_t read_number(hf_json *json, hf_text key, int64_t most)
{
    int64_t number = hf_json_integer(json);
    if (number >= 0 && number <= most)
        return number;
    hf_json_fail(json, "\"%.*s\" cannot be %" PRId64, HF_TEXT_ARGS(key), number);
    return 0;
}

static void read_readings(hf_outside_readings *out, hf_json *json)
{
    hf_json_enter_array(json);
    while (hf_json_item(json) && hf_json_enter_object(json)) {
        hf_outside_reading reading = {0};
        for (hf_text key; hf_json_key(json, &key);) {
            size_t i = 0;
            while (i < HF_COUNT(fields) && !hf_text_is(key, fields[i].key))
                i++;
            if (i < HF_COUNT(fields))
                *field_of(&reading, i) = read_number(json, key, MOST_NUMBER);
            else
                hf_json_skip(json);
        }
        if (out->count && reading.time_ms <= HF_LAST(out).time_ms)
            hf_json_fail(json, "a reading is no later than the one before it");
        else if (out->count == MOST_READINGS)
            hf_json_fail(json, "there are more than %d readings", MOST_READINGS);
        else
            HF_PUSH(out, reading);
    }
}

/* A frame of JavaScript has a line, and a native one has none. */
static uint32_t read_frame(hf_profile *stacks, hf_json *json)
{
    hf_sink name = {0};
    hf_sink file = {0};
    int64_t line = -1;
    for (hf_text key; hf_json_key(json, &key);)
        if (hf_text_is(key, "name") || hf_text_is(key, "file"))
            hf_sink_write(hf_sink_reset(hf_text_is(key, "name") ? &name : &file),
                          hf_text_clip(hf_json_string(json), LONGEST_TEXT));
        else if (hf_text_is(key, "line"))
            line = read_number(json, key, INT32_MAX);
        else
            hf_json_skip(json);
    hf_frame frame = {name.length ? hf_sink_contents(&name) : hf_text_of("(anonymous)"),
                      hf_sink_contents(&file), .line = (uint32_t)HF_MAX(line, 0)};
    frame.kind = line < 0 ? HF_KIND_NATIVE_CODE : hf_kind_of_script(frame.file);
    uint32_t index = hf_profile_intern(stacks, frame);
    hf_sink_free(&name);
    hf_sink_free(&file);
    return index;
}

static uint32_t read_frames(hf_profile *stacks, hf_json *json)
{
    uint32_t node = HF_ROOT;
    hf_json_enter_array(json);
    while (hf_json_item(json) && hf_json_enter_object(json)) {
        node = hf_profile_child(stacks, node, read_frame(stacks, json));
        if (stacks->node_count > MOST_NODES)
            hf_json_fail(json, "the stacks have more than %d frames", MOST_NODES);
    }
    return node;
}

static void read_stacks(hf_outside_log *out, hf_json *json)
{
    if (!out->stacks)
        out->stacks = hf_profile_new();
    uint32_t metric = hf_profile_add_metric(out->stacks, hf_text_of("bytes"), HF_UNIT_BYTES);
    hf_json_enter_array(json);
    while (hf_json_item(json) && hf_json_enter_object(json)) {
        uint32_t node = HF_ROOT;
        int64_t bytes = 0;
        for (hf_text key; hf_json_key(json, &key);)
            if (hf_text_is(key, "bytes"))
                bytes = read_number(json, key, MOST_NUMBER);
            else if (hf_text_is(key, "frames"))
                node = read_frames(out->stacks, json);
            else
                hf_json_skip(json);
        hf_profile_add(out->stacks, metric, node, bytes);
        if (out->stacks->overflowed)
            hf_json_fail(json, "the stacks have too many bytes to add up");
    }
}

hf_status hf_outside_log_read(hf_outside_log *out, hf_source *in, hf_error *err)
{
    *out = (hf_outside_log){0};
    hf_json *json = hf_json_open(in);
    int64_t version = 0;
    hf_json_enter_object(json);
    for (hf_text key; hf_json_key(json, &key);) {
        size_t stage = 0;
        while (stage < HF_STAGE_COUNT && !hf_text_is(key, stage_keys[stage]))
            stage++;
        if (stage < HF_STAGE_COUNT)
            read_readings(&out->stages[stage], json);
        else if (hf_text_is(key, VERSION_KEY))
            version = hf_json_integer(json);
        else if (hf_text_is(key, "window_ms"))
            out->window_ms = read_number(json, key, MOST_NUMBER);
        else if (hf_text_is(key, "stacks"))
            read_stacks(out, json);
        else
            hf_json_skip(json);
    }
    if (version != VERSION)
        hf_json_fail(json, "\"" VERSION_KEY "\" must be %d", VERSION);
    hf_status status = hf_json_finish(json, err);
    hf_json_close(json);
    return status;
}

void hf_outside_log_write(hf_sink *out, const hf_outside_log *log, hf_text stacks)
{
    hf_json_writer json = {.sink = out};
    hf_put_object(&json, NULL, HF_JSON_TIGHT);
    hf_put_integer(&json, VERSION_KEY, VERSION);
    hf_put_integer(&json, "window_ms", log->window_ms);
    for (size_t stage = 0; stage < HF_STAGE_COUNT; stage++) {
        hf_put_array(&json, stage_keys[stage], HF_JSON_TIGHT);
        for (size_t i = 0; i < log->stages[stage].count; i++) {
            hf_put_object(&json, NULL, HF_JSON_TIGHT);
            for (size_t j = 0; j < HF_COUNT(fields); j++)
                hf_put_integer(&json, fields[j].key, *field_of(&log->stages[stage].items[i], j));
            hf_put_end(&json);
        }
        hf_put_end(&json);
    }
    if (stacks.length)
        hf_sink_write(hf_put_value(&json, "stacks"), stacks);
    hf_put_end(&json);
}

void hf_outside_log_clear(hf_outside_log *log)
{
    for (size_t stage = 0; stage < HF_STAGE_COUNT; stage++)
        hf_free(log->stages[stage].items);
    hf_profile_free(log->stacks);
    *log = (hf_outside_log){0};
}
