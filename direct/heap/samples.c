/*
 * The profiler has a weak handle to each sampled object, and the handle's argument is the sample.
 * The structures below are V8's, as GNU's C++ library lays them out. They are not learned like the
 * rest of a layout, since they point back at each other often enough to be checked as they are
 * read.
 */
#include "direct/heap/samples.h"

#include "base/map.h"

typedef struct {
    uint64_t bytes, node, handle, profiler;
} v8_sample;

typedef struct {
    uint64_t isolate, heap;
    uint64_t last_sample_id, last_node_id;
    uint64_t observer_class, step_bytes, self;
} v8_profiler;

typedef struct {
    uint64_t sizes_and_children[12]; /* two maps */
    uint64_t parent;
    uint32_t script_id, position;
    uint64_t name;
} v8_node;

/* V8 keeps 128 frames of a stack. A longer name is the source of a regular expression. */
enum { MOST_FRAMES = 1024, LONGEST_NAME = 256 };

typedef struct {
    const hf_space *space;
    hf_heap_samples out;
    hf_map calls, names; /* by address */
} reader;

void hf_heap_samples_clear(hf_heap_samples *samples)
{
    hf_free(samples->all.items);
    hf_free(samples->calls.items);
    hf_strings_clear(&samples->names);
    *samples = (hf_heap_samples){0};
}

static uint32_t read_name(reader *r, uint64_t address)
{
    uint64_t *known = hf_map_slot(&r->names, address);
    if (*known == HF_MAP_ABSENT) {
        char name[LONGEST_NAME] = {0};
        (void)hf_space_read(name, r->space, address, sizeof name - 1); /* it may end sooner */
        *known = hf_strings_intern(&r->out.names, hf_text_of(name));
    }
    return (uint32_t)*known;
}

/* Adds a node after those of its callers that are new. HF_NONE if they lead to no root. */
static uint32_t read_call(reader *r, uint64_t address)
{
    HF_ARRAY(v8_node) nodes = {0};
    uint64_t up = address;
    for (v8_node node; up && !hf_map_has(&r->calls, up) && nodes.count < MOST_FRAMES &&
                       hf_space_read(&node, r->space, up, sizeof node) &&
                       node.parent != HF_MAP_ABSENT && node.name != HF_MAP_ABSENT;
         up = node.parent)
        HF_PUSH(&nodes, node);

    uint32_t call = hf_map_index(&r->calls, up);
    bool is_rooted = call != HF_NONE;
    if (!up && nodes.count) {
        uint32_t name = read_name(r, HF_LAST(&nodes).name);
        is_rooted = hf_text_is(hf_strings_get(&r->out.names, name), "(root)");
    }
    for (size_t i = nodes.count; is_rooted && i-- > 0;) {
        v8_node node = nodes.items[i];
        HF_PUSH(&r->out.calls,
                (hf_sampled_call){call, read_name(r, node.name), node.script_id, node.position});
        call = (uint32_t)r->out.calls.count - 1;
        hf_map_put(&r->calls, i ? nodes.items[i - 1].parent : address, call);
    }
    hf_free(nodes.items);
    return call;
}

static bool read_sample(v8_sample *out, const hf_space *space, hf_weak_handle handle)
{
    return hf_space_read(out, space, handle.argument, sizeof *out) &&
           out->handle == handle.address && out->node != HF_MAP_ABSENT;
}

/* Gives the profiler's callback and its interval, or 0. One handle speaks for its callback. */
static uint64_t find_callback(reader *r, uint64_t heap, const hf_weak_handles *handles)
{
    hf_map seen = {0};
    uint64_t found = 0;
    for (size_t i = 0; !found && i < handles->count; i++) {
        hf_weak_handle handle = handles->items[i];
        v8_sample sample;
        v8_profiler profiler;
        if (handle.callback != HF_MAP_ABSENT && hf_map_add(&seen, handle.callback, 1) == 1 &&
            read_sample(&sample, r->space, handle) &&
            hf_space_read(&profiler, r->space, sample.profiler, sizeof profiler) &&
            profiler.heap == heap && profiler.self == sample.profiler && profiler.step_bytes &&
            profiler.step_bytes <= UINT32_MAX) {
            found = handle.callback;
            r->out.interval_bytes = profiler.step_bytes;
        }
    }
    hf_map_clear(&seen);
    return found;
}

hf_heap_samples hf_read_heap_samples(const hf_space *space, uint64_t heap,
                                     const hf_weak_handles *handles)
{
    reader r = {.space = space};
    uint64_t callback = find_callback(&r, heap, handles);
    for (size_t i = 0; callback && i < handles->count; i++) {
        hf_weak_handle handle = handles->items[i];
        v8_sample sample;
        if (handle.callback != callback || !read_sample(&sample, space, handle))
            continue;
        uint32_t call = read_call(&r, sample.node);
        if (call != HF_NONE && sample.bytes && sample.bytes <= UINT32_MAX)
            HF_PUSH(&r.out.all, (hf_heap_sample){handle.object, sample.bytes, call});
    }
    hf_map_clear(&r.calls);
    hf_map_clear(&r.names);
    return r.out;
}
