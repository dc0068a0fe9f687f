/* Reads the heaps of a live process. */
#include "direct/direct.h"

#include "base/phase.h"
#include "direct/graph/build.h"
#include "direct/learn/learn.h"
#include "direct/memory/process.h"
#include "direct/memory/stop.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

/* What is kept of an isolate from one read to the next. */
typedef struct {
    uint64_t address;
    uint32_t thread_id;
    uint64_t top, allocated_bytes;
    hf_young_half young;
    uint64_t young_room_bytes, step_bytes; /* and by how much that last fell */
    hf_id_memory ids;
} known_isolate;

struct hf_direct_process {
    hf_space *space;
    hf_layout *layout;
    uint64_t ignored_heap;
    HF_ARRAY(known_isolate) isolates;
    hf_map large_pages; /* sizes by address, in the last whole copy; only the weighing uses this */
};

struct hf_direct_copy {
    hf_direct_process *process;
    hf_heap_copy heaps;
    hf_isolates isolates;
    pthread_t weigher;
    bool has_weigher;
    atomic_uint weighing_threads;
    atomic_bool is_weighed;
    double weighing_seconds;
};

static void forget(known_isolate *known)
{
    hf_id_memory_clear(&known->ids);
    hf_map_clear(&known->young.positions);
}

hf_status hf_direct_open(hf_direct_process **out, int pid, hf_error *err)
{
    hf_direct_process *process = HF_NEW_ZEROED(hf_direct_process, 1);
    hf_status status = hf_space_of_process(&process->space, pid, err);
    if (status == HF_OK)
        status = hf_layout_of_process(&process->layout, pid, err);
    if (status != HF_OK)
        hf_direct_close(process);
    *out = status == HF_OK ? process : NULL;
    return status;
}

void hf_direct_close(hf_direct_process *process)
{
    if (!process)
        return;
    for (size_t i = 0; i < process->isolates.count; i++)
        forget(&process->isolates.items[i]);
    hf_free(process->isolates.items);
    hf_map_clear(&process->large_pages);
    hf_free(process->layout);
    hf_space_free(process->space);
    hf_free(process);
}

/*
 * Two reads that share no ids would otherwise number most objects alike, and so pass for a series
 * whose ids say which objects survived.
 */
static uint32_t arbitrary_id(void)
{
    enum { MOST = 1 << 15 };
    return (uint32_t)(hf_mix((uint64_t)(hf_now_seconds() * 1e9)) % MOST);
}

static known_isolate *known_isolate_at(hf_direct_process *process, uint64_t address)
{
    for (size_t i = 0; i < process->isolates.count; i++)
        if (process->isolates.items[i].address == address)
            return &process->isolates.items[i];
    HF_PUSH(&process->isolates, (known_isolate){.address = address,
                                                .thread_id = HF_NONE,
                                                .young.heap = address,
                                                .ids.last_id = arbitrary_id()});
    return &HF_LAST(&process->isolates);
}

static void forget_ended_isolates(hf_direct_process *process, const hf_found_heaps *heaps)
{
    size_t kept = 0;
    for (size_t i = 0; i < process->isolates.count; i++) {
        known_isolate *known = &process->isolates.items[i];
        bool is_alive = false;
        for (size_t h = 0; h < heaps->count; h++)
            is_alive |= heaps->items[h].address == known->address;
        if (is_alive)
            process->isolates.items[kept++] = *known;
        else
            forget(known);
    }
    process->isolates.count = kept;
}

/*
 * `top` is where V8 allocates next. Pages are in no order, so if it has moved to another page, the
 * allocation counts as one page.
 */
static void follow_top(known_isolate *known, uint64_t top)
{
    if (known->top && top)
        known->allocated_bytes += HF_MIN(top - known->top, HF_PAGE_BYTES);
    known->top = top ? top : known->top;
}

static void list_isolates(hf_isolates *out, hf_direct_process *process, const hf_found_heaps *heaps)
{
    forget_ended_isolates(process, heaps);
    out->count = 0;
    for (size_t i = 0; i < heaps->count; i++) {
        const hf_found_heap *heap = &heaps->items[i];
        known_isolate *known = known_isolate_at(process, heap->address);
        follow_top(known, heap->top);
        if (heap->top_address)
            known->young.top_address = heap->top_address;
        HF_PUSH(out, (hf_isolate){.address = heap->address,
                                  .is_main = heap->is_main,
                                  .thread_id = heap->is_main ? 0 : known->thread_id,
                                  .used_bytes = heap->used_bytes,
                                  .limit_bytes = heap->limit_bytes,
                                  .allocated_bytes = known->allocated_bytes,
                                  .mapped_bytes = heap->mapped_bytes,
                                  .page_bytes = heap->page_bytes});
    }
}

void hf_direct_ignore(hf_direct_process *process, uint64_t isolate_address)
{
    process->ignored_heap = isolate_address;
}

hf_status hf_direct_measure(hf_isolates *out, hf_direct_process *process, hf_error *err)
{
    hf_found_heaps heaps = {0};
    hf_status status = hf_find_live_heaps(&heaps, process->space, process->layout, err);
    hf_drop_worker_heap(&heaps, process->ignored_heap);
    list_isolates(out, process, &heaps);
    hf_found_heaps_clear(&heaps);
    return status;
}

/*
 * More room than before means that V8 has collected. It may do so with much room left, so what it
 * allocated until then is taken to be like the step before.
 */
uint64_t hf_direct_allocation(hf_direct_process *process)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < process->isolates.count; i++) {
        known_isolate *known = &process->isolates.items[i];
        uint64_t room = 0;
        if (!hf_read_young_room(&room, &known->young, process->space, process->layout))
            continue;
        if (room <= known->young_room_bytes)
            known->step_bytes = known->young_room_bytes - room;
        bytes += HF_MIN(known->step_bytes, known->young_room_bytes);
        known->young_room_bytes = room;
    }
    return bytes;
}

/* Fills in the rest of a copy whose heaps are new. */
static void describe(hf_direct_copy *copy, hf_direct_process *process)
{
    copy->process = process;
    copy->is_weighed = false;
    list_isolates(&copy->isolates, process, &copy->heaps.heaps);
    for (size_t i = 0; i < copy->isolates.count; i++)
        copy->isolates.items[i].has_samples = copy->heaps.roots.items[i].samples.all.count > 0;
}

static hf_status take_into(hf_direct_copy **out, hf_direct_copy *copy, hf_direct_process *process,
                           hf_error *err)
{
    hf_phase phase = hf_phase_begin("copying");
    hf_status status = hf_copy_live_heaps(&copy->heaps, process->space, process->layout, err);
    hf_phase_end(phase);
    if (status == HF_OK)
        describe(copy, process);
    else
        hf_direct_copy_free(copy);
    *out = status == HF_OK ? copy : NULL;
    return status;
}

hf_status hf_direct_take(hf_direct_copy **out, hf_direct_process *process, hf_error *err)
{
    return take_into(out, HF_NEW_ZEROED(hf_direct_copy, 1), process, err);
}

static hf_direct_copy *urgent_copy(hf_direct_copy *spare, const hf_direct_process *process)
{
    hf_direct_copy *copy = spare ? spare : HF_NEW_ZEROED(hf_direct_copy, 1);
    copy->heaps.is_urgent = copy->heaps.wants_samples = true;
    copy->heaps.ignored_heap = process->ignored_heap;
    return copy;
}

hf_status hf_direct_retake(hf_direct_copy **out, hf_direct_process *process, hf_error *err)
{
    return take_into(out, urgent_copy(*out, process), process, err);
}

bool hf_direct_retake_held(hf_direct_copy **out, hf_direct_process *process)
{
    hf_error unimportant; /* the next copy will say why */
    *out = urgent_copy(*out, process);
    if (!process->space->is_stopped ||
        hf_copy_stopped_heaps(&(*out)->heaps, process->space, process->layout, &unimportant) !=
            HF_OK)
        return false;
    describe(*out, process);
    return true;
}

bool hf_direct_make_room(hf_direct_copy *spare, uint64_t page_bytes)
{
    enum { STEP_BYTES = 2 << 20 }; /* a huge page; the caller cannot watch the heap meanwhile */
    size_t before = spare->heaps.touched_bytes;
    hf_touch_buffer(&spare->heaps, HF_MIN(page_bytes, before + STEP_BYTES));
    return spare->heaps.touched_bytes > before;
}

void hf_direct_hold(hf_direct_process *process, hf_job job)
{
    hf_error unimportant; /* the next copy will say why */
    if (hf_while_stopped(process->space, job, &unimportant) != HF_OK)
        job.run(job.context);
}

uint64_t hf_direct_held_bytes(const hf_direct_copy *copy)
{
    return copy && !copy->heaps.is_spilled ? copy->heaps.touched_bytes : 0;
}

hf_status hf_direct_spill(hf_direct_copy *copy, const char *folder, hf_error *err)
{
    return hf_spill_buffer(&copy->heaps, folder, err);
}

void hf_direct_copy_free(hf_direct_copy *copy)
{
    if (!copy)
        return;
    hf_direct_finish_weighing(copy);
    hf_heap_copy_clear(&copy->heaps);
    hf_free(copy->isolates.items);
    hf_free(copy);
}

/* Returns the size of the largest that died without being in an earlier copy. */
static uint64_t note_large_objects(hf_map *now, const hf_map *before, const hf_heap_weight *weight)
{
    uint64_t missed_bytes = 0;
    for (size_t i = 0; i < weight->large_objects.count; i++) {
        hf_large_object object = weight->large_objects.items[i];
        hf_map_put(now, object.address, object.bytes);
        if (!object.is_alive && hf_map_get(before, object.address) != object.bytes)
            missed_bytes = HF_MAX(missed_bytes, object.bytes);
    }
    return missed_bytes;
}

static void *weigh(void *context)
{
    hf_direct_copy *copy = context;
    double start_seconds = hf_thread_cpu_seconds();
    hf_map large_pages = {0};
    for (size_t i = 0; i < copy->isolates.count; i++) {
        hf_heap_weight weight = hf_weigh_heap(&copy->heaps, i, &copy->weighing_threads);
        hf_isolate *isolate = &copy->isolates.items[i];
        isolate->live_bytes = weight.object_bytes + weight.outside_bytes;
        isolate->young_bytes =
            weight.object_bytes - HF_MIN(weight.object_bytes, isolate->used_bytes);
        if (isolate->live_bytes)
            isolate->thread_id = weight.thread_id;
        isolate->missed_bytes =
            note_large_objects(&large_pages, &copy->process->large_pages, &weight);
        hf_free(weight.large_objects.items);
    }
    if (copy->isolates.items[0].live_bytes) {
        hf_map_clear(&copy->process->large_pages);
        copy->process->large_pages = large_pages;
    } else {
        hf_map_clear(&large_pages);
    }
    copy->weighing_seconds = hf_thread_cpu_seconds() - start_seconds;
    copy->is_weighed = true;
    return NULL;
}

void hf_direct_start_weighing(hf_direct_copy *copy)
{
    copy->weighing_threads = hf_thread_count() - 1;
    copy->has_weigher = pthread_create(&copy->weigher, NULL, weigh, copy) == 0;
    if (!copy->has_weigher)
        (void)weigh(copy);
}

bool hf_direct_is_weighed(const hf_direct_copy *copy)
{
    return copy->is_weighed;
}

void hf_direct_finish_weighing(hf_direct_copy *copy)
{
    copy->weighing_threads = hf_thread_count();
    if (copy->has_weigher)
        pthread_join(copy->weigher, NULL);
    copy->has_weigher = false;
}

double hf_direct_weighing_seconds(const hf_direct_copy *copy)
{
    return copy->weighing_seconds;
}

const hf_isolates *hf_direct_isolates(const hf_direct_copy *copy)
{
    return &copy->isolates;
}

double hf_direct_pause_seconds(const hf_direct_copy *copy)
{
    return copy->heaps.pause_seconds;
}

static uint32_t property_named(const hf_graph *graph, uint32_t node, const char *name)
{
    HF_FOR_EDGES (edge, graph, node)
        if (hf_edge_type_of(graph, edge) == HF_EDGE_PROPERTY &&
            hf_text_is(hf_edge_text(graph, edge), name))
            return hf_edge_to(graph, edge);
    return HF_NONE;
}

/* An emitter that loses its last listener for a name may keep the name, with no function. */
static bool listens_for(const hf_graph *graph, const char *signal)
{
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (graph->type[node] != HF_NODE_OBJECT || hf_node_word(graph, node) != HF_WORD_PROCESS)
            continue;
        uint32_t events = property_named(graph, node, "_events");
        uint32_t listener = events == HF_NONE ? HF_NONE : property_named(graph, events, signal);
        if (listener != HF_NONE && graph->type[listener] != HF_NODE_HIDDEN)
            return true;
    }
    return false;
}

hf_status hf_direct_build(hf_direct_heap *out, hf_direct_copy *copy, size_t isolate,
                          bool carries_ids, hf_warnings *warnings, hf_error *err)
{
    assert(isolate < copy->isolates.count);
    hf_isolate which = copy->isolates.items[isolate];
    known_isolate *known = known_isolate_at(copy->process, which.address);
    *out = (hf_direct_heap){0};
    hf_build_options options = {.ids = carries_ids ? &known->ids : NULL,
                                .last_id = arbitrary_id(),
                                .thread_id = which.is_main ? NULL : &out->thread_id,
                                .allocations = &out->allocations,
                                .warnings = warnings};
    hf_status status = hf_build_graph(&out->graph, &copy->heaps, isolate, options, err);
    if (status != HF_OK)
        return status;
    known->thread_id = out->thread_id;
    out->handles_sigusr1 = which.is_main && listens_for(out->graph, "SIGUSR1");
    return HF_OK;
}
