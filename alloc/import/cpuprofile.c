/* V8's CPU profile, with a flat list of nodes or the older nested "head". */
#include "alloc/import/amounts.h"
#include "alloc/import/formats.h"
#include "alloc/v8_tree.h"
#include "base/json_sniff.h"
#include "base/sort.h"

#include <math.h>

enum { TIME_METRIC, SAMPLES_METRIC };

typedef struct {
    hf_v8_tree tree;
    hf_profile *profile;
    hf_indexes samples;     /* node ids, and later nodes of the profile */
    HF_ARRAY(double) times; /* of the samples, in microseconds */
    double start, end;
} reader;

bool hf_cpuprofile_sniff(hf_text head)
{
    if (hf_json_head_has(head, "nodes", "[{"))
        return hf_text_contains(head, "\"callFrame\"") || hf_text_contains(head, "\"hitCount\"");
    if (hf_json_head_has(head, "timeDeltas", "[") || hf_json_head_has(head, "samples", "[0"))
        return true;
    return (hf_json_head_has(head, "head", "{") || hf_v8_is_wrapped(head)) &&
           !hf_text_contains(head, "\"selfSize\":") &&
           (hf_text_contains(head, "\"hitCount\"") || hf_text_contains(head, "\"nodes\""));
}

static void read_times(reader *r, bool are_deltas)
{
    hf_json *json = r->tree.json;
    r->times.count = 0;
    hf_json_enter_array(json);
    while (hf_json_item(json)) {
        double before = are_deltas && r->times.count ? HF_LAST(&r->times) : 0;
        HF_PUSH(&r->times, before + hf_json_number(json));
    }
}

static void read_samples(reader *r)
{
    hf_json *json = r->tree.json;
    hf_json_enter_array(json);
    while (hf_json_item(json)) {
        int64_t id = hf_json_integer(json);
        HF_PUSH(&r->samples, id >= 0 && id < HF_NONE ? (uint32_t)id : HF_NONE);
    }
}

static void read_field(reader *r, hf_text key)
{
    if (hf_text_is(key, "samples"))
        read_samples(r);
    else if (hf_text_is(key, "timeDeltas") || hf_text_is(key, "timestamps"))
        read_times(r, hf_text_is(key, "timeDeltas"));
    else if (hf_text_is(key, "startTime"))
        r->start = hf_json_number(r->tree.json);
    else if (hf_text_is(key, "endTime"))
        r->end = hf_json_number(r->tree.json);
    else
        hf_json_skip(r->tree.json);
}

/* hitCount often disagrees with the samples, so it counts only where there are none. */
static void count_samples(reader *r, const uint32_t *places, const hf_import_options *options)
{
    for (size_t i = 0; !r->samples.count && i < r->tree.nodes.count; i++)
        hf_profile_add(r->profile, SAMPLES_METRIC, places[i], r->tree.nodes.items[i].self);
    int64_t strays = 0;
    for (size_t i = 0; i < r->samples.count; i++) {
        uint32_t index = hf_map_index(&r->tree.indexes, r->samples.items[i]);
        strays += index == HF_NONE;
        r->samples.items[i] = index == HF_NONE ? HF_ROOT : places[index];
        hf_profile_add(r->profile, SAMPLES_METRIC, r->samples.items[i], 1);
    }
    if (strays)
        hf_import_warn(options, "samples whose node is missing are counted in the root: %s",
                       hf_count_text(strays).text);
}

static int earliest_first(const void *context, uint32_t a, uint32_t b)
{
    const double *times = context;
    return HF_ORDER(times[a], times[b]);
}

/* As in DevTools: a sample lasts until the next in time, and the last as long as the average. */
static void add_measured_times(reader *r)
{
    size_t count = r->samples.count;
    const double *times = r->times.items;
    uint32_t *order = hf_sorted_range(count, earliest_first, times);
    double average = round((times[order[count - 1]] - times[order[0]]) / (double)(count - 1));
    for (size_t i = 0; i < count; i++)
        hf_add_amount(r->profile, TIME_METRIC, r->samples.items[order[i]],
                      i + 1 < count ? times[order[i + 1]] - times[order[i]] : average);
    hf_free(order);
}

static void add_even_times(reader *r)
{
    /* The nested layout has its start and end in seconds. */
    double duration = (r->end - r->start) * (r->tree.is_nested ? 1e6 : 1);
    double count = (double)hf_profile_total(r->profile, SAMPLES_METRIC);
    if (duration <= 0 || count == 0) {
        r->profile->default_metric = SAMPLES_METRIC;
        return;
    }
    double passed = 0;
    for (uint32_t node = 0; node < r->profile->node_count; node++) {
        double before = round(passed / count * duration);
        passed += (double)r->profile->metrics.items[SAMPLES_METRIC].self[node];
        hf_add_amount(r->profile, TIME_METRIC, node, round(passed / count * duration) - before);
    }
}

hf_status hf_cpuprofile_read(hf_profile *profile, hf_source *in, const hf_import_options *options,
                             hf_error *err)
{
    reader r = {.tree = hf_v8_tree_open(in), .profile = profile};
    hf_profile_add_metric(profile, hf_text_of("time"), (hf_unit){"microseconds", 0});
    hf_profile_add_metric(profile, hf_text_of("samples"), (hf_unit){"samples", 0});
    for (hf_text key; hf_v8_tree_next_key(&r.tree, &key);)
        read_field(&r, key);
    uint32_t *places = NULL;
    hf_status status = hf_v8_tree_finish(&places, &r.tree, profile, err);
    if (status == HF_OK) {
        count_samples(&r, places, options);
        if (r.times.count && r.times.count < r.samples.count)
            hf_import_warn(options, "some samples have no time, so all are taken as equally long");
        if (r.samples.count > 1 && r.times.count >= r.samples.count)
            add_measured_times(&r);
        else
            add_even_times(&r);
    }
    hf_free(places);
    hf_free(r.samples.items);
    hf_free(r.times.items);
    hf_v8_tree_close(&r.tree);
    return status;
}
