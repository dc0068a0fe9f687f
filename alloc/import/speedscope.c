/* speedscope's own JSON, sampled or evented. Several profiles each get a frame at the root. */
#include "alloc/import/amounts.h"
#include "alloc/import/formats.h"
#include "alloc/import/names.h"
#include "alloc/import/unnamed.h"
#include "base/json.h"
#include "base/json_sniff.h"

#include <inttypes.h>

/* Set in the key that stands for a whole profile. Other keys are indexes of frames. */
#define PROFILE_KEY ((uint64_t)1 << 63)

typedef struct {
    hf_json *json;
    hf_profile *profile;
    hf_unnamed stacks;
    hf_indexes frames, profile_frames;
    hf_sink name, file;
    bool is_ours; /* then each profile is a metric of the same stacks, and they must not be added */

    /* The profile being read, whose unit may come last. Its nodes follow its root. */
    uint32_t root;
    HF_ARRAY(double) node_weights, sample_weights;
    hf_indexes sample_nodes;
} reader;

bool hf_speedscope_sniff(hf_text head)
{
    return (hf_json_head_has(head, "$schema", "\"") && hf_text_contains(head, "speedscope")) ||
           hf_json_head_has(head, "profiles", "[{") || hf_json_head_has(head, "shared", "{");
}

static uint32_t read_position(hf_json *json)
{
    int64_t number = hf_json_integer(json);
    return number > 0 && number <= INT32_MAX ? (uint32_t)number : 0;
}

static void read_frame(reader *r)
{
    hf_frame frame = {0};
    r->name.length = r->file.length = 0;
    hf_json_enter_object(r->json);
    for (hf_text key; hf_json_key(r->json, &key);) {
        hf_json_type type = hf_json_peek(r->json);
        if (type == HF_JSON_STRING && hf_text_is(key, "name"))
            hf_sink_write(&r->name, hf_json_string(r->json));
        else if (type == HF_JSON_STRING && hf_text_is(key, "file"))
            hf_sink_write(&r->file, hf_json_string(r->json));
        else if (type == HF_JSON_NUMBER && hf_text_is(key, "line"))
            frame.line = read_position(r->json);
        else if (type == HF_JSON_NUMBER && hf_text_is(key, "col"))
            frame.column = read_position(r->json);
        else
            hf_json_skip(r->json);
    }
    frame.name = r->name.length ? hf_sink_contents(&r->name) : hf_text_of("(anonymous)");
    frame.file = hf_sink_contents(&r->file);
    frame.kind = hf_kind_of_source(frame.file);
    HF_PUSH(&r->frames, hf_profile_intern(r->profile, frame));
}

static void read_shared(reader *r)
{
    hf_json_enter_object(r->json);
    for (hf_text key; hf_json_key(r->json, &key);) {
        if (!hf_text_is(key, "frames"))
            hf_json_skip(r->json);
        else if (hf_json_enter_array(r->json))
            while (hf_json_item(r->json))
                read_frame(r);
    }
}

static uint64_t read_frame_index(reader *r)
{
    int64_t index = hf_json_integer(r->json);
    if (index < 0)
        hf_json_fail(r->json, "a frame's index is negative");
    return index < 0 ? 0 : (uint64_t)index;
}

static void add_weight(reader *r, uint32_t node, double weight)
{
    if (weight < 0)
        hf_json_fail(r->json, "a weight is negative, or an event comes before the one it follows");
    while (r->node_weights.count <= node - r->root)
        HF_PUSH(&r->node_weights, 0);
    r->node_weights.items[node - r->root] += weight;
}

static void read_samples(reader *r)
{
    hf_json_enter_array(r->json);
    while (hf_json_item(r->json)) {
        uint32_t node = r->root;
        hf_json_enter_array(r->json);
        while (hf_json_item(r->json))
            node = hf_unnamed_child(&r->stacks, node, read_frame_index(r));
        HF_PUSH(&r->sample_nodes, node);
    }
}

static void read_weights(reader *r)
{
    hf_json_enter_array(r->json);
    while (hf_json_item(r->json))
        HF_PUSH(&r->sample_weights, hf_json_number(r->json));
}

typedef struct {
    bool opens;
    uint64_t frame;
    double at;
} event;

static event read_event(reader *r)
{
    event e = {0};
    hf_json_enter_object(r->json);
    for (hf_text key; hf_json_key(r->json, &key);) {
        if (hf_text_is(key, "type"))
            e.opens = hf_text_is(hf_json_string(r->json), "O");
        else if (hf_text_is(key, "frame"))
            e.frame = read_frame_index(r);
        else if (hf_text_is(key, "at"))
            e.at = hf_json_number(r->json);
        else
            hf_json_skip(r->json);
    }
    return e;
}

/* Time in which no frame is open is idle, and is not counted. */
static void read_events(reader *r)
{
    const hf_profile *tree = r->stacks.tree;
    uint32_t node = r->root;
    double now = 0;
    hf_json_enter_array(r->json);
    while (hf_json_item(r->json)) {
        event e = read_event(r);
        if (node != r->root)
            add_weight(r, node, e.at - now);
        now = e.at;
        if (e.opens)
            node = hf_unnamed_child(&r->stacks, node, e.frame);
        else if (node != r->root && hf_unnamed_key(&r->stacks, tree->frame[node]) == e.frame)
            node = tree->parent[node];
        else
            hf_json_fail(r->json, "an event closes frame %" PRIu64 ", which was not opened last",
                         e.frame);
    }
    if (node != r->root)
        hf_json_fail(r->json, "the events end with a frame still open: the trace is incomplete");
}

static void end_profile(reader *r, hf_unit unit)
{
    if (r->sample_nodes.count != r->sample_weights.count)
        hf_json_fail(r->json, "a profile has %zu samples but %zu weights", r->sample_nodes.count,
                     r->sample_weights.count);
    for (size_t i = 0; i < r->sample_nodes.count && hf_json_ok(r->json); i++)
        add_weight(r, r->sample_nodes.items[i], r->sample_weights.items[i]);

    double nanoseconds = hf_unit_nanoseconds(unit);
    hf_text name = hf_text_of(nanoseconds > 0 ? "time" : "bytes");
    if (nanoseconds == 0 && strcmp(unit.name, "bytes") != 0) {
        name = hf_text_of("weight");
        unit = (hf_unit){"count", 0};
    }
    hf_profile *tree = r->stacks.tree;
    if (r->is_ours)
        name = hf_text_split(&(hf_text){r->name.data, r->name.length}, '\0');
    uint32_t metric = hf_profile_add_metric(tree, name, unit);
    if (metric >= HF_MAX_METRICS)
        hf_json_fail(r->json, "there are more than %d metrics", HF_MAX_METRICS);
    double metric_nanoseconds = hf_unit_nanoseconds(tree->metrics.items[metric].unit);
    double scale = metric_nanoseconds > 0 ? nanoseconds / metric_nanoseconds : 1;
    for (uint32_t i = 0; i < r->node_weights.count; i++)
        hf_add_amount(tree, metric, r->root + i, r->node_weights.items[i] * scale);
    r->node_weights.count = r->sample_weights.count = r->sample_nodes.count = 0;
}

static void read_profile(reader *r)
{
    r->root = hf_unnamed_child(&r->stacks, HF_ROOT, PROFILE_KEY | r->profile_frames.count);
    hf_unit unit = {0};
    hf_sink_puts(hf_sink_reset(&r->name), "(unnamed)");
    hf_json_enter_object(r->json);
    for (hf_text key; hf_json_key(r->json, &key);) {
        if (hf_text_is(key, "samples"))
            read_samples(r);
        else if (hf_text_is(key, "weights"))
            read_weights(r);
        else if (hf_text_is(key, "events"))
            read_events(r);
        else if (hf_text_is(key, "unit"))
            unit = hf_unit_named(hf_json_string(r->json));
        else if (hf_text_is(key, "name") && hf_json_peek(r->json) == HF_JSON_STRING)
            hf_sink_write(hf_sink_reset(&r->name), hf_json_string(r->json));
        else
            hf_json_skip(r->json);
    }
    HF_PUSH(&r->profile_frames,
            hf_intern_name(r->profile, hf_sink_contents(&r->name), HF_KIND_GROUP));
    end_profile(r, unit);
}

static void name_key(void *context, uint32_t number, hf_indexes *frames)
{
    reader *r = context;
    uint64_t key = hf_unnamed_key(&r->stacks, number);
    if (!(key & PROFILE_KEY))
        HF_PUSH(frames, r->frames.items[key]);
    else if (r->profile_frames.count > 1 && !r->is_ours)
        HF_PUSH(frames, r->profile_frames.items[key & ~PROFILE_KEY]);
}

static void read_document(reader *r)
{
    hf_json_enter_object(r->json);
    for (hf_text key; hf_json_key(r->json, &key);) {
        if (hf_text_is(key, "shared"))
            read_shared(r);
        else if (hf_text_is(key, "exporter") && hf_json_peek(r->json) == HF_JSON_STRING)
            r->is_ours = hf_text_starts(hf_json_string(r->json), "heapflame@");
        else if (!hf_text_is(key, "profiles"))
            hf_json_skip(r->json);
        else if (hf_json_enter_array(r->json))
            while (hf_json_item(r->json))
                read_profile(r);
    }
    if (!r->profile_frames.count)
        hf_json_fail(r->json, "this speedscope file has no profiles");
    for (uint32_t i = 0; i < hf_unnamed_key_count(&r->stacks); i++) {
        uint64_t key = hf_unnamed_key(&r->stacks, i);
        if (!(key & PROFILE_KEY) && key >= r->frames.count)
            hf_json_fail(r->json, "a stack refers to frame %" PRIu64 " of %zu", key,
                         r->frames.count);
    }
}

hf_status hf_speedscope_read(hf_profile *profile, hf_source *in, const hf_import_options *options,
                             hf_error *err)
{
    (void)options;
    reader r = {.json = hf_json_open(in), .profile = profile, .stacks = hf_unnamed_new()};
    read_document(&r);
    hf_status status = hf_json_finish(r.json, err);
    for (size_t i = 0; i < r.stacks.tree->metrics.count; i++) {
        const hf_metric *metric = &r.stacks.tree->metrics.items[i];
        hf_profile_add_metric(profile, hf_text_of(metric->name), metric->unit);
    }
    if (status == HF_OK)
        hf_unnamed_copy(profile, &r.stacks, (hf_namer){name_key, NULL, &r});
    hf_free(r.frames.items);
    hf_free(r.profile_frames.items);
    hf_free(r.node_weights.items);
    hf_free(r.sample_weights.items);
    hf_free(r.sample_nodes.items);
    hf_sink_free(&r.name);
    hf_sink_free(&r.file);
    hf_unnamed_clear(&r.stacks);
    hf_json_close(r.json);
    return status;
}
