#include "direct/graph/build.h"

#include "base/parallel.h"
#include "base/phase.h"
#include "base/units.h"
#include "direct/graph/allocations.h"
#include "direct/graph/labels.h"
#include "direct/graph/nodes.h"
#include "direct/memory/process.h"
#include "heapsnap/read/finish.h"

#include <inttypes.h>

/* A dead object that a stack still points to can overlap live ones, but only a little. */
enum { OVERLAP_ONE_IN = 1000 };

/*
 * A bad pointer can hide any part of the heap. So a few are tolerated only if the read still found
 * nearly all of the heap.
 */
enum { MOST_BAD_POINTERS = 8, SMALL_SHARE_ONE_IN = 10 };

/* Objects of a type that the layout has not met may be sized wrongly. */
enum { UNKNOWN_ONE_IN = 100 };

static hf_status check_objects(const hf_census *census, const hf_traced *traced,
                               const hf_found_heap *heap, uint64_t unreached_bytes, hf_error *err)
{
    bool is_covered = unreached_bytes <= heap->used_bytes / SMALL_SHARE_ONE_IN;
    if (traced->bad_pointers > (is_covered ? MOST_BAD_POINTERS : 0))
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                       "%" PRIu64 " of the heap's pointers lead to no object",
                       traced->bad_pointers);
    if (census->overlap_bytes > census->bytes / OVERLAP_ONE_IN)
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET, "the heap's objects overlap by %s",
                       hf_bytes_text((int64_t)census->overlap_bytes).text);
    if (census->unknown_bytes > census->bytes / UNKNOWN_ONE_IN)
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                       "%s of the heap is in objects of types that heapflame does not know",
                       hf_bytes_text((int64_t)census->unknown_bytes).text);
    if (!census->bytes)
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET, "the heap's roots lead to no object");
    return HF_OK;
}

/* Node keeps it in its binding for workers, which nothing else in the heap resembles. */
static uint32_t find_thread_id(const hf_objects *objects)
{
    for (const hf_page *page = objects->pages; page < objects->pages + objects->page_count;
         page++) {
        HF_FOR_MARKED(pointer, page)
        {
            hf_object object = hf_object_at(objects, pointer);
            uint64_t value = 0;
            if (object.type == objects->layout->type.object &&
                hf_find_property(&value, objects, object, "ownsProcessState") &&
                hf_find_property(&value, objects, object, "threadId") && !hf_is_pointer(value))
                return hf_smi(value);
        }
    }
    return HF_NONE;
}

/* Much of the young generation is garbage, or has not been used yet. */
static void release_dead_pages(const hf_objects *objects)
{
    for (const hf_page *page = objects->pages; page < objects->pages + objects->page_count;
         page++) {
        uint64_t marks = 0;
        for (size_t i = 0; i < HF_MARK_WORDS; i++)
            marks |= page->marks[i];
        if (!marks && !hf_is_read_only(page))
            hf_release_page(&page->header);
    }
}

static hf_status read_objects(hf_builder *builder, const hf_found_heap *heap, const hf_roots *roots,
                              hf_build_options options, hf_error *err)
{
    hf_phase phase = hf_phase_begin("tracing");
    hf_locals locals = hf_find_locals(&builder->objects, roots);
    atomic_uint most_threads = hf_thread_count();
    hf_traced traced = hf_trace_heap(&builder->objects, roots, &locals, &most_threads);
    hf_phase_end(phase);

    hf_census census = {0};
    hf_status status = HF_OK;
    if (traced.is_abandoned) {
        status = hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                         "the heap's objects add up to more than its pages");
        goto done;
    }
    phase = hf_phase_begin("nodes and edges");
    release_dead_pages(&builder->objects);
    if (options.thread_id)
        *options.thread_id = find_thread_id(&builder->objects);
    status = hf_make_nodes(&census, builder, roots, &locals, &traced, err);
    hf_phase_end(phase);
    if (status != HF_OK)
        goto done;

    builder->graph->unreached_bytes = heap->used_bytes - HF_MIN(census.old_bytes, heap->used_bytes);
    status = check_objects(&census, &traced, heap, builder->graph->unreached_bytes, err);
    if (status != HF_OK)
        goto done;
    if (options.allocations && roots->samples.all.count)
        *options.allocations = hf_live_allocations(builder, &roots->samples);
    phase = hf_phase_begin("strings");
    hf_resolve_node_labels(builder, census.text_bytes, census.text_count);
    hf_phase_end(phase);
done:
    hf_free(locals.items);
    hf_free(traced.weak_tables.items);
    return status;
}

static void finish_graph(hf_builder *builder, hf_build_options options)
{
    hf_graph *graph = builder->graph;
    hf_phase phase = hf_phase_begin("ids");
    if (options.ids)
        hf_carry_ids(graph, options.ids, builder->addresses, builder->data_hashes);
    else
        hf_give_new_ids(graph, options.last_id);
    hf_phase_end(phase);

    phase = hf_phase_begin("names");
    hf_resolve_edge_labels(builder);
    hf_name_v8_types(graph);
    hf_graph_finish(graph, options.warnings);
    hf_phase_end(phase);
}

static void clear_builder(hf_builder *builder)
{
    hf_objects_clear(&builder->objects);
    hf_free(builder->weak.entries.items);
    hf_free(builder->weak.by_key.items);
    hf_free(builder->addresses);
    hf_free(builder->data_hashes);
    hf_map_clear(&builder->scripts);
    hf_map_clear(&builder->locations);
    for (size_t i = 0; i < builder->line_starts.count; i++)
        hf_free(builder->line_starts.items[i].items);
    hf_free(builder->line_starts.items);
}

hf_status hf_build_graph(hf_graph **out, const hf_heap_copy *copy, size_t heap,
                         hf_build_options options, hf_error *err)
{
    const hf_found_heap *found = &copy->heaps.items[heap];
    hf_builder builder = {.objects = hf_objects_of(found, copy->space, copy->layout),
                          .graph = HF_NEW_ZEROED(hf_graph, 1),
                          .wants_addresses = options.ids || options.addresses,
                          .wants_hashes = options.ids != NULL,
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    builder.graph->is_direct = true;
    hf_start_labels(&builder);
    hf_status status = read_objects(&builder, found, &copy->roots.items[heap], options, err);
    if (status == HF_OK)
        status = hf_graph_add_up(builder.graph, HF_NO_OFFSET, HF_NO_OFFSET, err);
    if (status == HF_OK) {
        finish_graph(&builder, options);
        if (options.addresses) {
            *options.addresses = builder.addresses;
            builder.addresses = NULL;
        }
    }
    clear_builder(&builder);
    if (status != HF_OK)
        hf_graph_free(builder.graph);
    *out = status == HF_OK ? builder.graph : NULL;
    return status;
}

static void list_large_objects(hf_heap_weight *weight, const hf_objects *objects)
{
    for (const hf_page *page = objects->pages; page < objects->pages + objects->page_count;
         page++) {
        hf_page_header header = page->header;
        if (header.heap && header.end - header.base > HF_PAGE_BYTES)
            HF_PUSH(&weight->large_objects,
                    (hf_large_object){header.start, header.end - header.start,
                                      hf_is_marked(page, header.start)});
    }
}

hf_heap_weight hf_weigh_heap(const hf_heap_copy *copy, size_t heap, const atomic_uint *most_threads)
{
    const hf_roots *roots = &copy->roots.items[heap];
    hf_objects objects = hf_objects_of(&copy->heaps.items[heap], copy->space, copy->layout);
    hf_locals locals = hf_find_locals(&objects, roots);
    hf_traced traced = hf_trace_heap(&objects, roots, &locals, most_threads);
    hf_heap_weight weight = {0};
    if (!traced.is_abandoned && !traced.bad_pointers) {
        weight.object_bytes = traced.bytes;
        weight.outside_bytes = traced.outside_bytes;
        weight.thread_id = copy->heaps.items[heap].is_main ? 0 : find_thread_id(&objects);
        list_large_objects(&weight, &objects);
    }
    hf_free(traced.weak_tables.items);
    hf_free(locals.items);
    hf_objects_clear(&objects);
    return weight;
}

hf_status hf_read_with_layout(hf_graph **out, uint64_t **addresses, int pid,
                              const hf_layout *layout, hf_error *err)
{
    *out = NULL;
    hf_space *space = NULL;
    hf_heap_copy copy = {0};
    hf_status status = hf_space_of_process(&space, pid, err);
    if (status == HF_OK)
        status = hf_copy_live_heaps(&copy, space, layout, err);
    if (status == HF_OK)
        status = hf_build_graph(out, &copy, 0, (hf_build_options){.addresses = addresses}, err);
    hf_heap_copy_clear(&copy);
    hf_space_free(space);
    return status;
}
