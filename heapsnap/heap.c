#include "heapsnap/heap.h"

#include "base/parallel.h"
#include "base/phase.h"
#include "heapsnap/devtools/detached.h"
#include "heapsnap/devtools/distances.h"
#include "heapsnap/devtools/sizes.h"
#include "heapsnap/names/names.h"

#include <stdatomic.h>

typedef struct {
    unsigned need;
    const char *name;
    void (*run)(hf_heap *heap);
} task;

typedef struct {
    hf_heap *heap;
    unsigned needs;
    atomic_uint next_task;
} schedule;

static void find_names(hf_heap *heap)
{
    (void)hf_find_own_names(heap->graph);
}

static void find_dominators(hf_heap *heap)
{
    if (!heap->dominators)
        heap->dominators = hf_dominators_new(heap->graph);
}

static void find_program(hf_heap *heap)
{
    if (heap->program)
        return;
    heap->program = hf_program_new(heap->graph, &heap->files, heap->detached);
    heap->program->show_strings = heap->show_strings;
}

static void find_owners(hf_heap *heap)
{
    hf_phase phase = hf_phase_begin("anchors");
    find_program(heap);
    hf_phase_end(phase);
    phase = hf_phase_begin("paths");
    if (!heap->reach.steps)
        heap->reach = hf_search(heap->program, (hf_reach_options){0});
    hf_phase_end(phase);
    phase = hf_phase_begin("owner tree");
    heap->owners = hf_owners_new(&heap->reach, false);
    hf_phase_end(phase);
}

static void find_classes(hf_heap *heap)
{
    heap->classes = hf_classes_new(heap->graph, heap->detached,
                                   (hf_class_options){heap->borrowed_labels, heap->as_devtools});
}

static void find_distances(hf_heap *heap)
{
    heap->distances = hf_distances(heap->graph);
}

static void index_holders(hf_heap *heap)
{
    heap->reverse = hf_reverse_index_new(heap->graph);
}

static void find_sizes(hf_heap *heap)
{
    if (!heap->sizes.narrow)
        heap->sizes = hf_shallow_sizes(heap->graph);
}

static void count_categories(hf_heap *heap)
{
    find_sizes(heap);
    heap->categories = hf_count_categories(heap->graph, &heap->sizes);
}

/*
 * Longest first, except that the names come early: the owner tree and the classes wait for them.
 * No two that run together write the same member.
 */
static const task tasks[] = {
    {HF_NEED_OWNERS, NULL, find_owners},
    {HF_NEED_NAMES, NULL, find_names},
    {HF_NEED_DOMINATORS, NULL, find_dominators},
    {HF_NEED_REVERSE, "reverse index", index_holders},
    {HF_NEED_CATEGORIES, "categories", count_categories},
    {HF_NEED_SIZES, "sizes", find_sizes},
    {HF_NEED_DISTANCES, "distances", find_distances},
    {HF_NEED_CLASSES, "classes", find_classes},
    {HF_NEED_PROGRAM, "anchors", find_program},
};

static void run_tasks(void *context)
{
    schedule *s = context;
    for (unsigned i = s->next_task++; i < HF_COUNT(tasks); i = s->next_task++) {
        if (!(s->needs & tasks[i].need))
            continue;
        hf_phase phase = hf_phase_begin(tasks[i].name ? tasks[i].name : "analyzing");
        tasks[i].run(s->heap);
        if (tasks[i].name)
            hf_phase_end(phase);
    }
}

void hf_heap_need(hf_heap *heap, unsigned needs)
{
    needs |= needs & (HF_NEED_DOMINATORS | HF_NEED_CATEGORIES) ? HF_NEED_SIZES : 0;
    needs |= needs & HF_NEED_OWNERS ? HF_NEED_PROGRAM : 0;
    needs = (needs | HF_NEED_NAMES) & ~heap->available;
    if (!needs)
        return;
    schedule s = {heap, needs, 0};
    s.needs &= needs & HF_NEED_CATEGORIES ? ~(unsigned)HF_NEED_SIZES : ~0U;
    s.needs &= needs & HF_NEED_OWNERS ? ~(unsigned)HF_NEED_PROGRAM : ~0U;
    hf_run_on_threads((hf_job){run_tasks, &s}, (unsigned)__builtin_popcount(s.needs));
    heap->available |= needs;

    const unsigned annotated = HF_NEED_DOMINATORS | HF_NEED_OWNERS;
    if (!(needs & annotated) || !heap->dominators)
        return;
    hf_phase phase = hf_phase_begin("retained sizes");
    if (needs & HF_NEED_DOMINATORS)
        hf_dominators_weigh(heap->dominators, &heap->sizes);
    if (heap->available & HF_NEED_OWNERS)
        hf_owners_annotate(&heap->owners, heap->dominators);
    hf_phase_end(phase);
}

void hf_heap_condense(hf_heap *heap)
{
    hf_wide_clear(&heap->graph->id);
    hf_heap_need(heap, HF_NEED_CLASSES | HF_NEED_CATEGORIES);
    hf_graph_drop_details(heap->graph);
    if (!heap->dominators)
        heap->dominators = hf_dominators_from_edges(heap->graph);
    hf_heap_need(heap, HF_NEED_DOMINATORS);
}

void hf_heap_drop_paths(hf_heap *heap)
{
    hf_free(heap->reach.steps);
    heap->reach = (hf_reach){0};
}

void hf_heap_drop_classes(hf_heap *heap)
{
    hf_classes_free(heap->classes);
    heap->classes = NULL;
    heap->available &= ~(unsigned)HF_NEED_CLASSES;
}

hf_profile *hf_heap_take_owners(hf_heap *heap)
{
    hf_heap_need(heap, HF_NEED_OWNERS);
    hf_profile *profile = heap->owners.profile;
    heap->owners.profile = NULL;
    hf_owners_clear(&heap->owners);
    heap->available &= ~(unsigned)HF_NEED_OWNERS;
    return profile;
}

void hf_heap_show_strings(hf_heap *heap, bool show_strings)
{
    if (heap->show_strings == show_strings)
        return;
    heap->show_strings = show_strings;
    if (heap->program)
        heap->program->show_strings = show_strings;
    hf_owners_clear(&heap->owners);
    hf_owners_clear(&heap->dominator_view);
    heap->available &= ~(unsigned)HF_NEED_OWNERS;
}

const hf_owners *hf_heap_dominator_owners(hf_heap *heap)
{
    hf_owners *view = &heap->dominator_view;
    if (view->profile)
        return view;
    hf_heap_need(heap, HF_NEED_DOMINATORS | HF_NEED_PROGRAM);
    hf_phase phase = hf_phase_begin("dominator view");
    hf_reach reach = hf_reach_by_dominators(heap->program, heap->dominators);
    *view = hf_owners_new(&reach, true);
    hf_free(reach.steps);
    hf_owners_annotate(view, heap->dominators);
    for (uint32_t node = 0; node < view->profile->node_count; node++)
        view->profile->notes[node].shared = false; /* a dominator shares nothing */
    hf_phase_end(phase);
    return view;
}

hf_profile *hf_heap_dominator_view(hf_heap *heap)
{
    hf_profile *profile = hf_heap_dominator_owners(heap)->profile;
    heap->dominator_view.profile = NULL;
    hf_owners_clear(&heap->dominator_view);
    return profile;
}

hf_heap *hf_heap_new(hf_graph *graph)
{
    hf_heap *heap = HF_NEW_ZEROED(hf_heap, 1);
    heap->graph = graph;
    heap->files = hf_find_files(graph);
    heap->detached = hf_find_detached(graph);
    return heap;
}

void hf_heap_free(hf_heap *heap)
{
    if (!heap)
        return;
    hf_owners_clear(&heap->owners);
    hf_owners_clear(&heap->dominator_view);
    hf_free(heap->reach.steps);
    hf_program_free(heap->program);
    hf_free(heap->distances);
    hf_reverse_index_clear(&heap->reverse);
    hf_classes_free(heap->classes);
    hf_dominators_free(heap->dominators);
    hf_wide_clear(&heap->sizes);
    hf_free(heap->detached);
    hf_files_clear(&heap->files);
    hf_graph_free(heap->graph);
    hf_free(heap);
}
