/*
 * As in gprof, a function is taken to cost the same whoever calls it. Calls that close a cycle are
 * dropped. Then, callers first, each function is placed under its callers' nodes, and its own cost
 * is shared out in proportion. A call too light for all of its caller's nodes goes under the
 * heaviest, so the tree stays small and nothing is lost.
 */
#include "alloc/import/call_graph.h"

#include "base/bits.h"
#include "base/sort.h"

#include <math.h>
#include <stdlib.h>

#define LIGHTEST_NODE 2e-5 /* of the total */
#define MOST_PLACES 1000000

/* One of a function's nodes, and its part of the function. */
typedef struct {
    uint32_t node;
    double share;
} place;

typedef struct {
    uint32_t first_out, first_in; /* lists of calls */
    double entry;                 /* cost that no call accounts for */
    double arriving;              /* `entry`, and the calls that were not dropped */
    double total;                 /* with its part of its callees */
    size_t first_place, end_place;
} function;

typedef struct {
    hf_profile *profile;
    const hf_call_graph *graph;
    function *functions;
    uint32_t *next_out, *next_in; /* by call */
    hf_indexes callees_first;
    HF_ARRAY(place) places;
    double lightest;
} estimate;

static int lightest_call_first(const void *context, uint32_t a, uint32_t b)
{
    const int64_t *inclusive = context;
    return HF_ORDER(inclusive[a], inclusive[b]);
}

/* Lists each function's calls, heaviest first, and finds where cost enters the graph. */
static void link_calls(estimate *e)
{
    const hf_call_graph *graph = e->graph;
    for (uint32_t i = 0; i < graph->function_count; i++)
        e->functions[i] = (function){HF_NONE, HF_NONE, .entry = (double)graph->self[i]};
    uint32_t *order = hf_sorted_range(graph->call_count, lightest_call_first, graph->inclusive);
    for (uint32_t i = 0; i < graph->call_count; i++) {
        hf_call call = graph->calls[order[i]];
        double cost = (double)graph->inclusive[order[i]];
        if (cost <= 0 || call.caller == call.callee)
            continue;
        e->next_out[order[i]] = e->functions[call.caller].first_out;
        e->functions[call.caller].first_out = order[i];
        e->functions[call.caller].entry += cost;
        e->functions[call.callee].entry -= cost;
        e->functions[call.callee].arriving += cost;
    }
    hf_free(order);
    /* Some profilers' sums are a little off, which does not make a function a root. */
    for (function *f = e->functions; f < e->functions + graph->function_count; f++)
        f->arriving = f->entry = f->entry > f->arriving / 100 ? f->entry : 0;
}

static int most_entry_first(const void *context, uint32_t a, uint32_t b)
{
    const function *functions = context;
    return HF_ORDER(functions[b].entry, functions[a].entry);
}

/* Walks depth first from the roots, and keeps each call whose callee is not on the path. */
static void drop_cycles(estimate *e)
{
    uint32_t count = e->graph->function_count;
    uint32_t *starts = hf_sorted_range(count, most_entry_first, e->functions);
    hf_bits *seen = hf_bits_new(count);
    hf_bits *finished = hf_bits_new(count);
    hf_indexes path = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (hf_bits_claim(seen, starts[i]))
            HF_PUSH(&path, starts[i]);
        while (path.count) {
            function *caller = &e->functions[HF_LAST(&path)];
            uint32_t call = caller->first_out;
            if (call == HF_NONE) {
                hf_bits_add(finished, HF_LAST(&path));
                HF_PUSH(&e->callees_first, HF_LAST(&path));
                path.count--;
                continue;
            }
            caller->first_out = e->next_out[call];
            uint32_t callee = e->graph->calls[call].callee;
            if (hf_bits_claim(seen, callee))
                HF_PUSH(&path, callee);
            else if (!hf_bits_has(finished, callee))
                continue;
            e->next_in[call] = e->functions[callee].first_in;
            e->functions[callee].first_in = call;
            e->functions[callee].arriving += (double)e->graph->inclusive[call];
        }
    }
    hf_free(path.items);
    hf_free(finished);
    hf_free(seen);
    hf_free(starts);
}

static double part_of_callee(const estimate *e, uint32_t call)
{
    return (double)e->graph->inclusive[call] / e->functions[e->graph->calls[call].callee].arriving;
}

static void sum_totals(estimate *e)
{
    for (size_t i = 0; i < e->callees_first.count; i++) {
        double self = (double)e->graph->self[e->callees_first.items[i]];
        function *f = &e->functions[e->callees_first.items[i]];
        f->total += self;
        e->lightest += self * LIGHTEST_NODE;
        for (uint32_t call = f->first_in; call != HF_NONE; call = e->next_in[call])
            e->functions[e->graph->calls[call].caller].total += f->total * part_of_callee(e, call);
    }
}

static void add_place(estimate *e, uint32_t parent, uint32_t callee, double share)
{
    /* Callgrind names a re-entered function apart. One frame in a row is enough for it. */
    uint32_t frame = e->graph->frames[callee];
    bool repeats = parent != HF_ROOT && e->profile->frame[parent] == frame;
    place added = {repeats ? parent : hf_profile_child(e->profile, parent, frame), share};
    HF_PUSH(&e->places, added);
}

static void place_call(estimate *e, uint32_t index)
{
    hf_call call = e->graph->calls[index];
    const function *caller = &e->functions[call.caller];
    double part = part_of_callee(e, index);
    double cost = part * e->functions[call.callee].total;
    double kept = 0;
    size_t end = caller->first_place;
    while (end < caller->end_place &&
           (end == caller->first_place ||
            (e->places.items[end].share * cost >= e->lightest && e->places.count < MOST_PLACES)))
        kept += e->places.items[end++].share;
    for (size_t i = caller->first_place; i < end; i++)
        add_place(e, e->places.items[i].node, call.callee, part * e->places.items[i].share / kept);
}

static int largest_place_first(const void *left, const void *right)
{
    const place *a = left;
    const place *b = right;
    int order = HF_ORDER(b->share, a->share);
    return order ? order : HF_ORDER(a->node, b->node);
}

static void place_function(estimate *e, uint32_t metric, uint32_t index)
{
    function *f = &e->functions[index];
    f->first_place = e->places.count;
    for (uint32_t call = f->first_in; call != HF_NONE; call = e->next_in[call])
        place_call(e, call);
    if (f->entry > 0 || e->places.count == f->first_place)
        add_place(e, HF_ROOT, index, f->entry > 0 ? f->entry / f->arriving : 1);
    f->end_place = e->places.count;
    place *places = e->places.items + f->first_place;
    qsort(places, f->end_place - f->first_place, sizeof *places, largest_place_first);

    /* Rounds the running sum, lightest first, and the heaviest node takes what is left. */
    int64_t self = e->graph->self[index];
    int64_t given = 0;
    double shares = 0;
    for (size_t i = f->end_place - f->first_place; i-- > 0;) {
        shares += places[i].share;
        double rounded = round(shares * (double)self);
        int64_t due = i && rounded < (double)self ? (int64_t)rounded : self;
        hf_profile_add(e->profile, metric, places[i].node, due - given);
        given = due;
    }
}

void hf_add_call_graph(hf_profile *profile, uint32_t metric, const hf_call_graph *graph)
{
    estimate e = {.profile = profile,
                  .graph = graph,
                  .functions = HF_NEW(function, graph->function_count),
                  .next_out = hf_new_indexes(graph->call_count),
                  .next_in = hf_new_indexes(graph->call_count)};
    link_calls(&e);
    drop_cycles(&e);
    sum_totals(&e);
    for (size_t i = e.callees_first.count; i-- > 0;)
        if (e.functions[e.callees_first.items[i]].total > 0)
            place_function(&e, metric, e.callees_first.items[i]);
    hf_free(e.places.items);
    hf_free(e.callees_first.items);
    hf_free(e.next_in);
    hf_free(e.next_out);
    hf_free(e.functions);
}
