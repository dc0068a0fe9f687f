/*
 * V8 gives the callbacks of one Promise.all a scope with no variables. It has the list of the
 * results so far, and a record of the promise that the call returned, with its resolve and reject.
 */
#include "heapsnap/leaks/gathering.h"

#include "heapsnap/blame/blame.h"
#include "heapsnap/leaks/places/places.h"
#include "heapsnap/source/uses.h"

/* V8's records on the way from a promise to its callback are small, unlike a realm or a module. */
enum { MOST_RECORD_EDGES = 12, MOST_SEARCHED = 200 };

static bool is_record(const hf_graph *graph, uint32_t node)
{
    return graph->first_edge[node + 1] - graph->first_edge[node] <= MOST_RECORD_EDGES;
}

static uint32_t promise_in_record(const hf_graph *graph, uint32_t record)
{
    if (graph->type[record] == HF_NODE_OBJECT || !is_record(graph, record))
        return HF_NONE;
    uint32_t promise = HF_NONE;
    int function_count = 0;
    HF_FOR_EDGES (edge, graph, record) {
        uint32_t member = hf_edge_to(graph, edge);
        function_count += graph->type[member] == HF_NODE_CLOSURE;
        promise = hf_node_word(graph, member) == HF_WORD_PROMISE ? member : promise;
    }
    return function_count == 2 && hf_node_word(graph, record) != HF_WORD_REACTION ? promise
                                                                                  : HF_NONE;
}

/* The promise of the Promise.all whose results the step is in, or HF_NONE. */
static uint32_t promise_above(const hf_heap *heap, uint32_t step)
{
    const hf_graph *graph = heap->graph;
    for (; step != HF_NONE && heap->reach.steps[step].parent != HF_NONE;
         step = heap->reach.steps[step].parent) {
        hf_step list = heap->reach.steps[step];
        uint32_t scope = heap->reach.steps[list.parent].node;
        if (heap->program->roles[scope] != HF_ROLE_SCOPE || !is_record(graph, scope) ||
            list.edge == HF_NONE || hf_edge_type_of(graph, list.edge) == HF_EDGE_VARIABLE)
            continue;
        HF_FOR_EDGES (edge, graph, scope) {
            uint32_t record = hf_edge_to(graph, edge);
            uint32_t promise = record == list.node ? HF_NONE : promise_in_record(graph, record);
            if (promise != HF_NONE)
                return promise;
        }
    }
    return HF_NONE;
}

/* The nearest function that awaits the promise or is its callback, or HF_NONE. */
static uint32_t function_waiting_for(const hf_heap *heap, uint32_t promise)
{
    const hf_graph *graph = heap->graph;
    hf_indexes queue = {0};
    HF_PUSH(&queue, promise);
    uint32_t found = HF_NONE;
    for (size_t i = 0; found == HF_NONE && i < HF_MIN(queue.count, MOST_SEARCHED); i++) {
        uint32_t node = queue.items[i];
        uint32_t function = hf_function_behind(graph, node);
        if (graph->type[function] == HF_NODE_CLOSURE && graph->location[function] != HF_NONE)
            found = function;
        HF_FOR_EDGES (edge, graph, node)
            if (is_record(graph, node) && hf_edge_type_of(graph, edge) != HF_EDGE_PROPERTY &&
                heap->program->roles[hf_edge_to(graph, edge)] != HF_ROLE_SHAPE)
                HF_PUSH(&queue, hf_edge_to(graph, edge));
    }
    hf_free(queue.items);
    return found;
}

/* Keeps the calls in the function that waits, or in the one around a callback, if there are any. */
static void narrow_down(hf_spots *calls, hf_sources *sources, hf_spot waiter)
{
    if (waiter.token == HF_NONE)
        return;
    const hf_outline *outline = hf_script_syntax(sources, waiter.script).outline;
    size_t kept = 0;
    for (uint32_t block = hf_block_of(outline, waiter.token); !kept && block != HF_NONE;
         block = outline->blocks.items[block].parent)
        for (size_t i = 0; i < calls->count; i++)
            if (calls->items[i].script == waiter.script &&
                hf_block_of(outline, calls->items[i].token) == block)
                calls->items[kept++] = calls->items[i];
    calls->count = kept ? kept : calls->count;
}

static bool is_held_by_runtime(const hf_profile *tree, uint32_t frame)
{
    while (tree->parent[frame] != HF_ROOT)
        frame = tree->parent[frame];
    hf_frame_type top = hf_profile_node_frame(tree, frame).type;
    return top == HF_FRAME_RUNTIME || top == HF_FRAME_HANDLES || top == HF_FRAME_MICROTASKS;
}

/*
 * The way to the results leads through whatever the unsettled promises wait for. If that is many
 * timers or sockets, those pass for the pile. This follows most of its bytes down to the results.
 */
static uint32_t promise_below(hf_finding *finding, const hf_explainer *explainer)
{
    const hf_size_tree *sizes = explainer->sizes;
    const hf_children *children = &sizes->children;
    for (uint32_t frame = finding->pile; children->first[frame] < children->first[frame + 1];) {
        frame = children->nodes[children->first[frame]];
        if (!hf_is_nearly_all(hf_bytes_gained(sizes, frame), hf_bytes_gained(sizes, finding->pile)))
            break;
        uint32_t promise = promise_above(explainer->heap, explainer->first_steps[frame]);
        if (promise != HF_NONE) {
            finding->entries = frame;
            return promise;
        }
    }
    return HF_NONE;
}

void hf_find_gathering(hf_finding *finding, hf_explainer *explainer)
{
    const hf_heap *heap = explainer->heap;
    uint32_t promise = promise_above(heap, explainer->first_steps[finding->pile]);
    if (promise == HF_NONE && is_held_by_runtime(explainer->sizes->tree, finding->pile))
        promise = promise_below(finding, explainer);
    if (promise == HF_NONE)
        return;
    finding->is_gathered = true;
    hf_spots calls = {0};
    hf_find_calls(&calls, explainer->sources, "Promise", "all");
    hf_find_calls(&calls, explainer->sources, "Promise", "allSettled");
    uint32_t waiter = function_waiting_for(heap, promise);
    if (waiter != HF_NONE)
        narrow_down(&calls, explainer->sources, hf_spot_of_node(explainer->sources, waiter));
    hf_inspection inspection = {.explainer = explainer, .graph = heap->graph, .out = finding};
    hf_places places = hf_lines_of(&inspection, &calls, 1);
    hf_place_clear(&finding->app_code);
    if (places.count)
        finding->app_code = hf_place_copy(places.items[0]);
    hf_places_clear(&places);
    hf_free(calls.items);
}
