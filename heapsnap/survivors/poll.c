#include "heapsnap/survivors/poll.h"

#include "alloc/v8_tree.h"
#include "base/json_sniff.h"
#include "base/json_writer.h"

#include <inttypes.h>

#define RUN_KEY "heapflame_poll"
#define MARKS_KEY "heapflame_marks"

enum { VERSION = 1 };

/* No size, time or ordinal comes near this, nor does the sum of a profile's samples. */
static const double largest_number = 0x1p50;

bool hf_profile_poll_sniff(hf_text head)
{
    return hf_json_head_has(head, RUN_KEY, "{");
}

void hf_sampling_run_clear(hf_sampling_run *run)
{
    hf_free(run->id);
    hf_free(run->name);
    hf_free(run->holder);
    hf_free(run->marks.items);
    *run = (hf_sampling_run){0};
}

void hf_profile_poll_clear(hf_profile_poll *poll)
{
    hf_sampling_run_clear(&poll->run);
    hf_profile_free(poll->stacks);
    hf_free(poll->samples.items);
    *poll = (hf_profile_poll){0};
}

/* A mark in a file is an array of these. */
static const size_t mark_fields[] = {
    offsetof(hf_mark, time_ms),
    offsetof(hf_mark, ordinal),
    offsetof(hf_mark, heap_bytes),
    offsetof(hf_mark, external_bytes),
    offsetof(hf_mark, rss_bytes),
    offsetof(hf_mark, native_bytes),
    offsetof(hf_mark, allocated_bytes),
    offsetof(hf_mark, outside.anonymous_bytes),
    offsetof(hf_mark, outside.heap_bytes),
    offsetof(hf_mark, outside.arena_bytes),
    offsetof(hf_mark, outside.wasm_bytes),
    offsetof(hf_mark, outside.malloc_bytes),
    offsetof(hf_mark, outside.thread_count),
};

enum { FEWEST_MARK_FIELDS = 7 }; /* those outside the heap may be left out */

static int64_t *field_of(hf_mark *mark, size_t index)
{
    return (int64_t *)(void *)((char *)mark + mark_fields[index]);
}

/* Reading */

static int64_t read_amount(hf_json *json)
{
    double number = hf_json_number(json);
    if (number >= 0 && number <= largest_number)
        return (int64_t)number;
    hf_json_fail(json, "%g is not a size, a time or a sample's number", number);
    return 0;
}

static void read_text(char **out, hf_json *json)
{
    hf_free(*out);
    *out = hf_text_copy(hf_json_string(json));
}

static void read_run(hf_sampling_run *run, hf_json *json)
{
    hf_json_enter_object(json);
    for (hf_text key; hf_json_key(json, &key);) {
        if (hf_text_is(key, "version")) {
            if (read_amount(json) != VERSION)
                hf_json_fail(json, "this poll is of a later heapflame");
        } else if (hf_text_is(key, "id")) {
            read_text(&run->id, json);
        } else if (hf_text_is(key, "name")) {
            read_text(&run->name, json);
        } else if (hf_text_is(key, "holder")) {
            read_text(&run->holder, json);
        } else if (hf_text_is(key, "interval_bytes")) {
            run->interval_bytes = read_amount(json);
        } else if (hf_text_is(key, "heap_limit_bytes")) {
            run->heap_limit_bytes = read_amount(json);
        } else if (hf_text_is(key, "room_bytes")) {
            run->room_bytes = read_amount(json);
        } else {
            hf_json_skip(json);
        }
    }
    if (!run->id || !run->name || !run->interval_bytes || run->interval_bytes > INT32_MAX)
        hf_json_fail(json, "the poll lacks its id, its name or a usable sampling interval");
}

static void read_marks(hf_marks *marks, hf_json *json)
{
    hf_json_enter_array(json);
    while (hf_json_item(json)) {
        hf_mark mark = {0};
        size_t count = 0;
        hf_json_enter_array(json);
        for (; hf_json_item(json); count++)
            *field_of(&mark, count % HF_COUNT(mark_fields)) = read_amount(json);
        if (count < FEWEST_MARK_FIELDS || count > HF_COUNT(mark_fields))
            hf_json_fail(json, "a mark must have %d to %zu numbers", FEWEST_MARK_FIELDS,
                         HF_COUNT(mark_fields));
        if (marks->count &&
            (mark.time_ms <= HF_LAST(marks).time_ms || mark.ordinal < HF_LAST(marks).ordinal))
            hf_json_fail(json, "the marks are out of order");
        HF_PUSH(marks, mark);
    }
}

/* Until the tree is known, a sample's node is V8's id for it. */
static void read_samples(hf_profile_poll *poll, int64_t *total_bytes, hf_json *json)
{
    hf_json_enter_array(json);
    while (hf_json_item(json)) {
        hf_sample sample = {0};
        hf_json_enter_object(json);
        for (hf_text key; hf_json_key(json, &key);)
            if (hf_text_is(key, "size"))
                sample.bytes = read_amount(json);
            else if (hf_text_is(key, "ordinal"))
                sample.ordinal = read_amount(json);
            else if (hf_text_is(key, "nodeId"))
                sample.node = (uint32_t)read_amount(json);
            else
                hf_json_skip(json);
        if ((double)(*total_bytes += sample.bytes) > largest_number)
            hf_json_fail(json, "the samples come to more than any heap holds");
        HF_PUSH(&poll->samples, sample);
    }
}

hf_status hf_profile_poll_read(hf_profile_poll *out, hf_source *in, hf_error *err)
{
    *out = (hf_profile_poll){.stacks = hf_profile_new()};
    hf_v8_tree tree = hf_v8_tree_open(in);
    int64_t total_bytes = 0;
    for (hf_text key; hf_v8_tree_next_key(&tree, &key);)
        if (hf_text_is(key, RUN_KEY))
            read_run(&out->run, tree.json);
        else if (hf_text_is(key, MARKS_KEY))
            read_marks(&out->run.marks, tree.json);
        else if (hf_text_is(key, "samples"))
            read_samples(out, &total_bytes, tree.json);
        else
            hf_json_skip(tree.json);
    if (out->run.id && !out->run.marks.count)
        hf_json_fail(tree.json, "the poll has no marks");
    uint32_t *places = NULL;
    hf_status status = hf_v8_tree_finish(&places, &tree, out->stacks, err);
    for (size_t i = 0; status == HF_OK && i < out->samples.count; i++) {
        /* V8 may sample while it writes the tree, which then lacks that sample's node. */
        uint32_t index = hf_map_index(&tree.indexes, out->samples.items[i].node);
        out->samples.items[i].node = index == HF_NONE ? HF_ROOT : places[index];
    }
    hf_free(places);
    hf_v8_tree_close(&tree);
    return status;
}

hf_status hf_profile_poll_parse(hf_profile_poll *out, hf_text text, hf_error *err)
{
    hf_source *in = hf_source_from_memory(text, 0);
    hf_status status = hf_profile_poll_read(out, in, err);
    hf_source_close(in);
    return status;
}

/* Writing */

void hf_profile_poll_write(hf_sink *out, const hf_sampling_run *run, hf_text profile)
{
    hf_json_writer json = {.sink = out};
    hf_sink_puts(out, "{\"" RUN_KEY "\":");
    hf_put_object(&json, NULL, HF_JSON_TIGHT);
    hf_put_integer(&json, "version", VERSION);
    hf_put_string(&json, "id", run->id);
    hf_put_string(&json, "name", run->name);
    if (run->holder)
        hf_put_string(&json, "holder", run->holder);
    hf_put_integer(&json, "interval_bytes", run->interval_bytes);
    hf_put_integer(&json, "heap_limit_bytes", run->heap_limit_bytes);
    hf_put_integer(&json, "room_bytes", run->room_bytes);
    hf_put_end(&json);
    hf_sink_putc(out, ',');
    profile = hf_text_trim(profile);
    hf_sink_write(out, (hf_text){profile.data + 1, profile.length - 2});
    hf_sink_puts(out, ",\"" MARKS_KEY "\":[");
    for (size_t i = 0; i < run->marks.count; i++) {
        hf_mark mark = run->marks.items[i];
        size_t count = mark.outside.anonymous_bytes ? HF_COUNT(mark_fields) : FEWEST_MARK_FIELDS;
        hf_sink_puts(out, i ? ",[" : "[");
        for (size_t j = 0; j < count; j++)
            hf_sink_printf(out, "%" PRId64 "%c", *field_of(&mark, j), j + 1 < count ? ',' : ']');
    }
    hf_sink_puts(out, "]}\n");
}

/* Ages */

int64_t hf_highest_ordinal(const hf_profile_poll *poll)
{
    int64_t highest = 0;
    for (size_t i = 0; i < poll->samples.count; i++)
        highest = HF_MAX(highest, poll->samples.items[i].ordinal);
    return highest;
}

bool hf_profile_poll_continues(const hf_profile_poll *earlier, const hf_profile_poll *later)
{
    hf_map sizes = {0};
    for (size_t i = 0; i < earlier->samples.count; i++)
        hf_map_put(&sizes, (uint64_t)earlier->samples.items[i].ordinal,
                   (uint64_t)earlier->samples.items[i].bytes);
    int64_t highest = hf_highest_ordinal(earlier);
    bool continues = true;
    for (size_t i = 0; continues && i < later->samples.count; i++) {
        hf_sample sample = later->samples.items[i];
        continues = sample.ordinal > highest ||
                    hf_map_get(&sizes, (uint64_t)sample.ordinal) == (uint64_t)sample.bytes;
    }
    hf_map_clear(&sizes);
    return continues;
}

static int64_t interpolate(int64_t x, int64_t x0, int64_t x1, int64_t y0, int64_t y1)
{
    if (x <= x0 || x >= x1)
        return x <= x0 ? y0 : y1;
    return y0 + (int64_t)((double)(y1 - y0) * (double)(x - x0) / (double)(x1 - x0));
}

int64_t hf_ordinal_at(const hf_marks *marks, int64_t time_ms)
{
    size_t i = 0;
    while (i + 1 < marks->count && marks->items[i].time_ms < time_ms)
        i++;
    hf_mark before = i ? marks->items[i - 1] : (hf_mark){0};
    hf_mark after = marks->items[i];
    return interpolate(time_ms, before.time_ms, after.time_ms, before.ordinal, after.ordinal);
}

int64_t hf_birth_ms(const hf_marks *marks, int64_t ordinal)
{
    size_t i = 0;
    while (i + 1 < marks->count && marks->items[i].ordinal < ordinal)
        i++;
    hf_mark before = i ? marks->items[i - 1] : (hf_mark){0};
    hf_mark after = marks->items[i];
    return interpolate(ordinal, before.ordinal, after.ordinal, before.time_ms, after.time_ms);
}
