/*
 * The owner tree folds objects of one class into one frame, however they are nested. The paths to
 * them tell whether they are a container's entries, parts of those, or links in a chain.
 */
#include "heapsnap/leaks/inspection.h"

#include "heapsnap/hash_table.h"

hf_frame hf_describe_node(const hf_inspection *inspection, uint32_t node)
{
    hf_explainer *explainer = inspection->explainer;
    return hf_noun_frame(&explainer->nouns, inspection->graph,
                         hf_noun_of(&explainer->nouns, explainer->heap->program, node));
}

uint32_t hf_holder_step(const hf_inspection *inspection, uint32_t step)
{
    const uint8_t *roles = inspection->explainer->heap->program->roles;
    do
        step = inspection->steps[step].parent;
    while (step != HF_NONE && inspection->steps[step].parent != HF_NONE &&
           (roles[inspection->steps[step].node] == HF_ROLE_STORE ||
            roles[inspection->steps[step].node] == HF_ROLE_BROWSER));
    return step;
}

int64_t hf_count_now(const hf_inspection *inspection, uint32_t frame)
{
    const hf_finding *f = inspection->out;
    return frame == inspection->leak->entries ? f->entry_counts[f->snapshot_count - 1]
                                              : hf_objects_now(inspection->explainer->sizes, frame);
}

bool hf_is_entry(const hf_inspection *q, uint32_t node)
{
    return hf_bits_has(q->explainer->heap->owners.named, node) &&
           hf_frame_of_node(q->explainer, node) == q->leak->entries;
}

bool hf_is_event_name(hf_text text)
{
    enum { LONGEST = 32 };
    for (size_t i = 0; i < text.length; i++) {
        char letter = (char)(text.data[i] | 0x20);
        if ((letter < 'a' || letter > 'z') && !hf_is_one_of(text.data[i], "-_:."))
            return false;
    }
    return text.length && text.length <= LONGEST;
}

uint32_t hf_entry_before(const hf_inspection *q, uint32_t step)
{
    for (int hops = 0; hops < HF_LONGEST_LINK && (step = q->steps[step].parent) != HF_NONE; hops++)
        if (hf_is_entry(q, q->steps[step].node))
            return step;
    return HF_NONE;
}

static void scale_counts(hf_finding *f, size_t part, size_t all)
{
    for (size_t i = 0; i < f->snapshot_count; i++)
        f->entry_counts[i] =
            (int64_t)((double)f->entry_counts[i] * (double)part / (double)all + 0.5);
}

/* Leaves in `entries` those that were added as such, and finds whether they form a chain. */
static void sort_out_nesting(hf_inspection *q, hf_indexes *entries)
{
    enum { LEAST_DIRECT_SHARE = 16, LEAST_FAN_OUT = 4, MOST_ENDS = 2 };
    hf_indexes direct = {0};
    hf_indexes nested = {0};
    hf_map predecessors = {0};
    for (size_t i = 0; i < entries->count; i++) {
        uint32_t before = hf_entry_before(q, entries->items[i]);
        hf_indexes *list = before == HF_NONE ? &direct : &nested;
        HF_PUSH(list, entries->items[i]);
        if (before != HF_NONE)
            hf_map_put(&predecessors, before, 1);
    }
    bool has_only_ends =
        direct.count == 1 ||
        (direct.count == MOST_ENDS && hf_slot_at(q, direct.items[1]).type == HF_SLOT_PROPERTY);
    bool is_nested = direct.count * LEAST_DIRECT_SHARE < entries->count ||
                     (has_only_ends && nested.count > direct.count);
    if (!is_nested)
        scale_counts(q->out, direct.count, entries->count);
    q->is_chain = is_nested && predecessors.count * LEAST_FAN_OUT > nested.count;
    hf_free(entries->items);
    hf_free(is_nested ? direct.items : nested.items);
    *entries = is_nested ? nested : direct;
    hf_map_clear(&predecessors);
}

/* The last named reference on the way from the entry before; a variable is the one to clear. */
static uint32_t find_link(const hf_inspection *q, uint32_t step)
{
    uint32_t link = HF_NONE;
    for (uint32_t before = hf_entry_before(q, step); before != HF_NONE && step != before;
         step = q->steps[step].parent) {
        if (hf_slot_at(q, step).name != HF_NONE &&
            (link == HF_NONE || hf_slot_at(q, link).type != HF_SLOT_VARIABLE))
            link = step;
    }
    return link;
}

/*
 * If a list is reached from both ends, one half is reached by `next` and the other by `previous`.
 * This finds an example of each.
 */
static void find_half_links(hf_inspection *q, const hf_indexes *entries)
{
    enum { HALF_ONE_IN = 4 };
    uint32_t links[] = {HF_NONE, HF_NONE};
    size_t counts[] = {0, 0};
    for (size_t i = 0; i < entries->count; i++) {
        uint32_t link = find_link(q, entries->items[i]);
        for (size_t half = 0; link != HF_NONE && half < HF_COUNT(links); half++) {
            if (counts[half] == 0)
                links[half] = link;
            if (hf_slot_at(q, links[half]).name == hf_slot_at(q, link).name) {
                counts[half]++;
                break;
            }
        }
    }
    if (HF_MIN(counts[0], counts[1]) * HALF_ONE_IN >= entries->count)
        memcpy(q->half_links, links, sizeof links);
}

static int newest_first(const void *inspection, uint32_t a, uint32_t b)
{
    const hf_inspection *q = inspection;
    return HF_ORDER(hf_node_id(q->graph, q->steps[b].node), hf_node_id(q->graph, q->steps[a].node));
}

static bool has_turned_over(const hf_history *history, uint32_t frame)
{
    size_t previous = history->count - 2;
    return hf_matrix_row(history->objects, frame)[previous] > 0 &&
           hf_matrix_row(history->survival.objects, frame)[previous] == 0;
}

/* Without comparable ids, the highest are taken for the new ones. At least `kept` links remain. */
static void date_links(hf_inspection *q, hf_indexes *links, size_t kept)
{
    const hf_history *history = q->explainer->history;
    if (hf_are_entries_dated(history, q->leak->entries)) {
        q->least_new_id = history->survival.previous_last_id + 1;
        q->is_all_new = has_turned_over(history, q->leak->entries);
        return;
    }
    const int64_t *last = q->out->entry_counts + history->count - 1;
    hf_sort_top(links, HF_MAX((size_t)HF_MAX(last[0] - last[-1], 0), kept), newest_first, q);
    q->least_new_id = hf_node_id(q->graph, q->steps[HF_LAST(links)].node);
}

/* The very newest may still be in use, and so unlike the others. */
static void pick_example(hf_inspection *q, hf_indexes entries)
{
    enum { MOST_KEPT = 100, FEWEST_KEPT = 3 };
    const hf_finding *f = q->out;
    int64_t half_interval =
        hf_gain(f->entry_counts, f->snapshot_count) / (int64_t)f->snapshot_count / 2;
    size_t wanted = (size_t)HF_MIN(HF_MAX(half_interval, FEWEST_KEPT), MOST_KEPT);
    if (q->is_chain)
        date_links(q, &entries, wanted);
    hf_sort_top(&entries, wanted, newest_first, q);
    q->newest = entries;
    if (entries.count)
        q->example = entries.items[half_interval < FEWEST_KEPT ? 0 : entries.count - 1];
}

static uint32_t step_of_pile(const hf_inspection *q)
{
    for (size_t i = 0; i < q->path.count && hf_frame_at(q, q->path.items[i]).kind != HF_KIND_GROUP;
         i++)
        if (q->explainer->first_steps[q->path.items[i]] != HF_NONE)
            return q->explainer->first_steps[q->path.items[i]];
    return HF_NONE;
}

/* A Map's keys and values are side by side in the tree, and in one frame if of one class. */
static void find_pair(hf_inspection *q)
{
    uint32_t map = q->steps[q->container].node;
    uint32_t table = hf_field(q->graph, map, HF_WORD_TABLE);
    if (table == HF_NONE || hf_text_ends(hf_node_text(q->graph, map), "Set") ||
        hf_slot_at(q, q->example).type != HF_SLOT_ELEMENT)
        return;
    hf_entries pairs = hf_read_table(q->explainer->heap->program, table, true);
    uint32_t example = q->steps[q->example].node;
    for (size_t i = 0; i < pairs.count; i++) {
        if (pairs.items[i].key == example || pairs.items[i].value == example) {
            q->key = pairs.items[i].key;
            q->value = pairs.items[i].value;
        }
    }
    if (q->key != HF_NONE && q->value != HF_NONE && q->key != q->value && hf_is_entry(q, q->key) &&
        hf_is_entry(q, q->value))
        scale_counts(q->out, 1, 2);
    hf_free(pairs.items);
}

/* Whether the node is a part of an entry, as against something that all of them refer to. */
static bool comes_with_entry(const hf_inspection *q, uint32_t node)
{
    const hf_explainer *explainer = q->explainer;
    uint32_t frame = hf_frame_of_node(explainer, node);
    if (hf_bits_has(explainer->heap->owners.named, node))
        return hf_objects_gained(explainer->sizes, frame) > 0 && frame != q->leak->entries &&
               explainer->heap->program->roles[node] != HF_ROLE_DOM;
    if (hf_frame_at(q, frame).type == HF_FRAME_BROWSER)
        frame = explainer->sizes->tree->parent[frame];
    return hf_objects_gained(explainer->sizes, frame) > 0;
}

typedef enum { NOT_OWN, OWN_CLASS, SHARED_FUNCTION, OWN_FUNCTION } own_rank;

/* A function that all entries share counts if they have it as a property, as a timer does. */
static void consider(hf_inspection *q, own_rank *best, uint32_t node, bool is_shared)
{
    if (q->graph->location[node] == HF_NONE && !hf_is_generator(q->graph, node))
        return;
    hf_frame frame = hf_describe_node(q, node);
    bool is_function = frame.type == HF_FRAME_FUNCTION || frame.type == HF_FRAME_SUSPENDED;
    if (is_function && q->callback == HF_NONE &&
        (frame.origin == HF_ORIGIN_APP || frame.origin == HF_ORIGIN_PACKAGE))
        q->callback = node;
    own_rank rank = is_shared ? SHARED_FUNCTION : OWN_FUNCTION;
    if (!is_function)
        rank = is_shared ? NOT_OWN : OWN_CLASS;
    if (frame.origin == HF_ORIGIN_APP && rank > *best) {
        q->own_code = node;
        *best = rank;
    }
}

static bool is_own_reference(const hf_inspection *q, uint32_t edge)
{
    return hf_edge_type_of(q->graph, edge) != HF_EDGE_WEAK &&
           hf_edge_word(q->graph, edge) != HF_WORD_PROTO &&
           !hf_role_is_engine(q->explainer->heap->program->roles[hf_edge_to(q->graph, edge)]);
}

static void find_functions(hf_inspection *q)
{
    enum { MOST_VISITED = 400 };
    const hf_graph *graph = q->graph;
    own_rank best = NOT_OWN;
    hf_map seen = {0};
    hf_indexes queue = {0};
    HF_PUSH(&queue, q->value != HF_NONE ? q->value : q->steps[q->example].node);
    if (q->key != HF_NONE)
        HF_PUSH(&queue, q->key);
    for (size_t i = 0; i < queue.count && best != OWN_FUNCTION; i++) {
        uint32_t from = queue.items[i];
        consider(q, &best, from, false);
        HF_FOR_EDGES (edge, graph, from) {
            uint32_t node = hf_edge_to(graph, edge);
            if (queue.count == MOST_VISITED || !is_own_reference(q, edge) ||
                hf_map_add(&seen, node, 1) > 1)
                continue;
            if (comes_with_entry(q, node))
                HF_PUSH(&queue, node);
            else if (hf_edge_type_of(graph, edge) != HF_EDGE_VARIABLE &&
                     q->explainer->heap->program->roles[from] != HF_ROLE_STORE &&
                     graph->type[node] == HF_NODE_CLOSURE && !hf_is_entry(q, node) &&
                     !hf_text_is(hf_edge_text(graph, edge), "constructor"))
                consider(q, &best, node, true);
        }
    }
    hf_free(queue.items);
    hf_map_clear(&seen);
}

static bool may_be_nested(const hf_heap *heap, uint32_t node)
{
    const hf_profile *owners = heap->owners.profile;
    uint32_t frame = heap->owners.frame_of[node];
    return owners->notes[frame].recursive || owners->notes[owners->parent[frame]].recursive;
}

hf_inspection hf_inspection_open(hf_explainer *explainer, const hf_leak *leak, hf_indexes entries,
                                 hf_finding *out)
{
    const hf_heap *heap = explainer->heap;
    hf_inspection q = {.explainer = explainer,
                       .graph = heap->graph,
                       .steps = heap->reach.steps,
                       .leak = leak,
                       .out = out,
                       .contents = hf_entry_frames(explainer->sizes, leak->entries),
                       .example = HF_NONE,
                       .link = HF_NONE,
                       .half_links = {HF_NONE, HF_NONE},

                       .key = HF_NONE,
                       .value = HF_NONE,
                       .callback = HF_NONE,
                       .own_code = HF_NONE};
    for (uint32_t at = leak->pile; at != HF_ROOT; at = explainer->sizes->tree->parent[at])
        HF_PUSH(&q.path, at);
    q.container = step_of_pile(&q);
    if (!entries.count) {
        hf_free(entries.items);
        return q;
    }
    uint32_t first = q.steps[entries.items[0]].node;
    bool is_markup = heap->program->roles[first] == HF_ROLE_DOM;
    if (may_be_nested(heap, first) && !is_markup)
        sort_out_nesting(&q, &entries);
    if (q.is_chain)
        find_half_links(&q, &entries);
    pick_example(&q, entries);

    if (q.is_chain)
        q.link = find_link(&q, q.example);
    else if (!is_markup || leak->entries == leak->pile)
        q.container = hf_holder_step(&q, q.example);
    if (!q.is_chain && q.container != HF_NONE)
        find_pair(&q);
    find_functions(&q);
    return q;
}

void hf_inspection_close(hf_inspection *inspection)
{
    hf_free(inspection->path.items);
    hf_free(inspection->contents.items);
    hf_free(inspection->newest.items);
}
