#include "heapsnap/queries/allocations.h"

#include "alloc/cut_stacks.h"
#include "base/privacy.h"
#include "base/sort.h"

static hf_frame frame_of(const hf_graph *graph, uint32_t trace)
{
    hf_trace_function function = graph->trace_functions.items[graph->traces.items[trace].function];
    hf_text name = hf_graph_string(graph, function.name);
    hf_text path = hf_path_of_url(hf_graph_string(graph, function.script_name));
    if (path.length)
        name = hf_public_function_name(name);
    bool is_engine = !path.length && hf_text_starts(name, "(");
    return (hf_frame){name.length ? name : hf_text_of("(anonymous)"), path, function.line,
                      function.column,
                      .kind = is_engine ? HF_KIND_ENGINE : hf_kind_of_script(path)};
}

/* An object belongs to the first sample whose last id is at least its own. */
static bool is_in_range(const hf_graph *graph, uint32_t node, hf_time_range range)
{
    uint64_t id = hf_node_id(graph, node);
    size_t low = 0;
    for (size_t high = graph->samples.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (graph->samples.items[middle].last_id < id)
            low = middle + 1;
        else
            high = middle;
    }
    if (id % 2 == 0 || low == graph->samples.count)
        return false;
    double seconds = (double)graph->samples.items[low].microseconds * 1e-6;
    return seconds >= range.from && seconds <= range.to;
}

static void add_live_bytes(hf_profile *profile, const hf_graph *graph, const uint32_t *stacks,
                           hf_time_range range)
{
    uint32_t live = hf_profile_add_metric(profile, hf_text_of("live"), HF_UNIT_BYTES);
    hf_frame unknown = {.name = hf_text_of("(no stack recorded)"), .kind = HF_KIND_ENGINE};
    uint32_t untraced = hf_profile_child(profile, HF_ROOT, hf_profile_intern(profile, unknown));
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint32_t trace = graph->trace[node];
        if (!range.limited || is_in_range(graph, node, range))
            hf_profile_add(profile, live, trace == HF_NONE ? untraced : stacks[trace],
                           (int64_t)hf_wide_get(&graph->size, node));
    }
    if (!range.limited)
        hf_profile_add(profile, live, untraced, (int64_t)graph->extra_native_bytes);
}

hf_status hf_allocation_view(hf_profile **out, const hf_graph *graph, hf_time_range range,
                             hf_error *err)
{
    *out = NULL;
    if (!hf_has_stacks(graph))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "this snapshot has no allocation stacks\n"
                       "Record them with `heapflame record --timeline -- node app.js`, with `node "
                       "--track-heap-objects`, or in DevTools with \"Allocations on timeline\" and "
                       "its stack traces option.");
    if (range.limited && !graph->samples.count)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "this snapshot has stacks but no times, so --from and --to cannot be used");

    hf_profile *profile = *out = hf_profile_new();
    uint32_t *stacks = HF_NEW_ZEROED(uint32_t, graph->traces.count);
    for (uint32_t trace = 1; trace < graph->traces.count; trace++)
        stacks[trace] = hf_profile_child(profile, stacks[graph->traces.items[trace].parent],
                                         hf_profile_intern(profile, frame_of(graph, trace)));
    hf_note_cut_stacks(profile);
    add_live_bytes(profile, graph, stacks, range);
    if (!range.limited) { /* the file does not say when freed objects were made */
        uint32_t allocated = hf_profile_add_metric(profile, hf_text_of("allocated"), HF_UNIT_BYTES);
        for (uint32_t trace = 0; trace < graph->traces.count; trace++)
            hf_profile_add(profile, allocated, stacks[trace],
                           graph->traces.items[trace].allocated_bytes);
    }
    hf_free(stacks);
    return HF_OK;
}

void hf_write_trace_function(hf_sink *out, const hf_heap *heap, uint32_t trace)
{
    hf_frame frame = frame_of(heap->graph, trace);
    hf_sink_write(out, frame.name);
    if (!frame.file.length)
        return;
    hf_sink_puts(out, " (");
    hf_write_location(out, &heap->files, frame.file, frame.line);
    hf_sink_putc(out, ')');
}

/* The innermost frame of the stack that is in the app's or a package's code, or else the stack. */
static uint32_t telling_trace(const hf_graph *graph, uint32_t trace)
{
    enum { DEEPEST_STACK = 64 };
    uint32_t at = trace;
    for (int depth = 0; at && depth < DEEPEST_STACK; depth++, at = graph->traces.items[at].parent)
        if (hf_is_users_code(frame_of(graph, at)))
            return at;
    return trace;
}

typedef struct {
    uint32_t trace;
    int64_t bytes;
} site_total;

static int by_bytes(const void *sites, uint32_t a, uint32_t b)
{
    return HF_ORDER(((const site_total *)sites)[b].bytes, ((const site_total *)sites)[a].bytes);
}

void hf_write_allocation_sites(hf_sink *out, const hf_heap *heap, const uint32_t *nodes,
                               size_t node_count, size_t count)
{
    const hf_graph *graph = heap->graph;
    HF_ARRAY(site_total) sites = {0};
    hf_map by_trace = {0};
    hf_map by_function = {0};
    int64_t total = 0;
    for (size_t i = 0; hf_has_stacks(graph) && i < node_count; i++) {
        uint32_t trace = graph->trace[nodes[i]];
        int64_t size = (int64_t)hf_wide_get(&graph->size, nodes[i]);
        total += size;
        if (trace == HF_NONE)
            continue;
        if (!hf_map_has(&by_trace, trace)) {
            uint32_t telling = telling_trace(graph, trace);
            uint32_t function = graph->traces.items[telling].function;
            if (!hf_map_has(&by_function, function)) {
                hf_map_put(&by_function, function, sites.count);
                HF_PUSH(&sites, (site_total){telling, 0});
            }
            hf_map_put(&by_trace, trace, hf_map_get(&by_function, function));
        }
        if (sites.items)
            sites.items[hf_map_get(&by_trace, trace)].bytes += size;
    }
    uint32_t *order = hf_sorted_range(sites.count, by_bytes, sites.items);
    for (size_t i = 0; i < sites.count && i < count; i++) {
        site_total site = sites.items[order[i]];
        if (i && site.bytes < total / 20)
            break;
        hf_sink_puts(out, i ? ", " : "");
        hf_write_trace_function(out, heap, site.trace);
        if (site.bytes < total)
            hf_sink_printf(out, " %s", hf_percent_text(site.bytes, total).text);
    }
    hf_free(order);
    hf_free(sites.items);
    hf_map_clear(&by_trace);
    hf_map_clear(&by_function);
}
