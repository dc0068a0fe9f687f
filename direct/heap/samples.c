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
    HF_ARRAY(v8_node) nodes;
    hf_map node_indexes, calls, names; /* by address */
} reader;

void hf_heap_samples_clear(hf_heap_samples *samples)
{
    hf_free(samples->all.items);
    hf_free(samples->calls.items);
    hf_strings_clear(&samples->names);
    *samples = (hf_heap_samples){0};
}

static void want_node(reader *r, hf_words *wanted, uint64_t address)
{
    if (!address || address == HF_MAP_ABSENT || hf_map_has(&r->node_indexes, address))
        return;
    hf_map_put(&r->node_indexes, address, r->nodes.count + wanted->count);
    HF_PUSH(wanted, address);
}

/* Reads the wanted nodes, then all of their parents, and so on. One that fails has no name. */
static void read_nodes(reader *r, hf_words *wanted)
{
    for (size_t depth = 0; wanted->count; depth++) {
        size_t first = r->nodes.count;
        size_t count = wanted->count;
        HF_RESERVE(&r->nodes, first + count);
        v8_node *nodes = r->nodes.items + first;
        hf_small_read *reads = HF_NEW(hf_small_read, count);
        for (size_t i = 0; i < count; i++)
            reads[i] = (hf_small_read){&nodes[i], wanted->items[i], .bytes = sizeof *nodes};
        hf_space_read_all(reads, count, r->space);
        r->nodes.count += count;
        wanted->count = 0;
        for (size_t i = 0; i < count; i++) {
            if (!reads[i].is_read || nodes[i].parent == HF_MAP_ABSENT || depth == MOST_FRAMES)
                nodes[i].name = HF_MAP_ABSENT;
            else
                want_node(r, wanted, nodes[i].parent);
        }
        hf_free(reads);
    }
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

/* NULL if it could not be read. */
static const v8_node *node_at(const reader *r, uint64_t address)
{
    uint32_t index = hf_map_index(&r->node_indexes, address);
    bool is_read = index != HF_NONE && r->nodes.items[index].name != HF_MAP_ABSENT;
    return is_read ? &r->nodes.items[index] : NULL;
}

/* Adds a node after those of its callers that are new. HF_NONE if they lead to no root. */
static uint32_t add_call(reader *r, uint64_t address)
{
    hf_words path = {0};
    uint64_t up = address;
    for (; up && !hf_map_has(&r->calls, up) && path.count < MOST_FRAMES && node_at(r, up);
         up = node_at(r, up)->parent)
        HF_PUSH(&path, up);

    uint32_t call = hf_map_index(&r->calls, up);
    bool is_rooted = call != HF_NONE;
    if (!up && path.count) {
        uint32_t name = read_name(r, node_at(r, HF_LAST(&path))->name);
        is_rooted = hf_text_is(hf_strings_get(&r->out.names, name), "(root)");
    }
    for (size_t i = path.count; is_rooted && i-- > 0;) {
        v8_node node = *node_at(r, path.items[i]);
        HF_PUSH(&r->out.calls,
                (hf_sampled_call){call, read_name(r, node.name), node.script_id, node.position});
        call = (uint32_t)r->out.calls.count - 1;
        hf_map_put(&r->calls, path.items[i], call);
    }
    hf_free(path.items);
    return call;
}

static bool is_sample_of(const v8_sample *sample, hf_weak_handle handle)
{
    return sample->handle == handle.address && sample->node != HF_MAP_ABSENT;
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
            hf_space_read(&sample, r->space, handle.argument, sizeof sample) &&
            is_sample_of(&sample, handle) &&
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

typedef struct {
    hf_weak_handle handle;
    v8_sample sample;
} held_sample;

typedef HF_ARRAY(held_sample) held_samples;

static held_samples read_samples(const hf_space *space, const hf_weak_handles *handles,
                                 uint64_t callback)
{
    held_samples held = {0};
    for (size_t i = 0; callback && i < handles->count; i++)
        if (handles->items[i].callback == callback)
            HF_PUSH(&held, (held_sample){.handle = handles->items[i]});
    hf_small_read *reads = HF_NEW(hf_small_read, held.count);
    for (size_t i = 0; i < held.count; i++)
        reads[i] = (hf_small_read){&held.items[i].sample, held.items[i].handle.argument,
                                   .bytes = sizeof(v8_sample)};
    hf_space_read_all(reads, held.count, space);
    size_t kept = 0;
    for (size_t i = 0; i < held.count; i++)
        if (reads[i].is_read && is_sample_of(&held.items[i].sample, held.items[i].handle))
            held.items[kept++] = held.items[i];
    held.count = kept;
    hf_free(reads);
    return held;
}

hf_heap_samples hf_read_heap_samples(const hf_space *space, uint64_t heap,
                                     const hf_weak_handles *handles)
{
    reader r = {.space = space};
    held_samples held = read_samples(space, handles, find_callback(&r, heap, handles));
    hf_words wanted = {0};
    for (size_t i = 0; i < held.count; i++)
        want_node(&r, &wanted, held.items[i].sample.node);
    read_nodes(&r, &wanted);
    for (size_t i = 0; i < held.count; i++) {
        v8_sample sample = held.items[i].sample;
        uint32_t call = add_call(&r, sample.node);
        if (call != HF_NONE && sample.bytes && sample.bytes <= UINT32_MAX)
            HF_PUSH(&r.out.all, (hf_heap_sample){held.items[i].handle.object, sample.bytes, call});
    }
    hf_free(held.items);
    hf_free(wanted.items);
    hf_free(r.nodes.items);
    hf_map_clear(&r.node_indexes);
    hf_map_clear(&r.calls);
    hf_map_clear(&r.names);
    return r.out;
}
