#include "heapsnap/leaks/explain.h"

#include "heapsnap/leaks/gathering.h"
#include "heapsnap/leaks/inspection.h"
#include "heapsnap/leaks/merge.h"
#include "heapsnap/leaks/references.h"
#include "heapsnap/owners/labels.h"
#include "heapsnap/queries/allocations.h"
#include "heapsnap/select/frames.h"

enum { MOST_OTHER_HOLDERS = 3, FEWEST_LIKE_HOLDERS = 3 };

/* A leak as it is examined. If its entries hang from a list, the view is of that list's links. */
typedef struct {
    hf_leak leak; /* a copy, which may be moved to the true entries */
    hf_leak view;
    bool is_list;
    uint32_t callback;  /* the frame of the function whose timers are the entries, or HF_NONE */
    hf_indexes entries; /* steps */
} pile_view;

/* One pass over the heap gives each frame's first step, and all steps of each leak's entries. */
static void survey(hf_explainer *explainer, pile_view *views, size_t count)
{
    const hf_heap *heap = explainer->heap;
    uint32_t *view_of = hf_new_indexes(explainer->sizes->tree->node_count);
    for (uint32_t i = 0; i < count; i++) {
        views[i].entries.count = 0;
        if (views[i].view.entries != HF_NONE)
            view_of[views[i].view.entries] = i;
    }
    for (uint32_t step = 0; step < heap->reach.count; step++) {
        uint32_t node = heap->reach.steps[step].node;
        if (!hf_bits_has(heap->owners.named, node))
            continue;
        uint32_t frame = hf_frame_of_node(explainer, node);
        explainer->first_steps[frame] = HF_MIN(explainer->first_steps[frame], step);
        if (view_of[frame] != HF_NONE)
            HF_PUSH(&views[view_of[frame]].entries, step);
    }
    hf_free(view_of);
}

static void move_leak(hf_leak *leak, const hf_leak *to, const hf_size_tree *sizes)
{
    for (size_t i = 0; i < leak->others.count; i++)
        if (leak->others.items[i] == to->pile)
            leak->others.items[i] = leak->pile;
    leak->pile = to->pile;
    leak->entries = to->entries;
    memcpy(leak->entry_counts, hf_matrix_row(sizes->objects, to->entries),
           sizes->count * sizeof *leak->entry_counts);
}

static int64_t *copy_of(const int64_t *values, size_t count)
{
    return memcpy(HF_NEW(int64_t, count), values, count * sizeof *values);
}

static hf_leak copy_of_leak(const hf_leak *leak, size_t count)
{
    hf_leak copy = {.pile = leak->pile,
                    .entries = leak->entries,
                    .bytes = copy_of(leak->bytes, count),
                    .entry_counts = copy_of(leak->entry_counts, count)};
    for (size_t i = 0; i < leak->others.count; i++)
        HF_PUSH(&copy.others, leak->others.items[i]);
    return copy;
}

/*
 * A few intervals may stay among many timeouts that fire. Then the pile is their function, or all
 * the timers. This makes it the timers, counted by that function, and returns its frame or HF_NONE.
 */
static uint32_t find_lasting_callback(pile_view *s, const hf_size_tree *sizes)
{
    uint32_t timers = s->view.entries;
    uint32_t callback = timers;
    if (timers == HF_NONE || timers != s->view.pile)
        return HF_NONE;
    if (hf_is_timer(hf_size_tree_frame(sizes, timers)))
        callback = hf_culprit_with(sizes, timers, timers).callback;
    else
        timers = sizes->tree->parent[callback];
    if (callback == HF_NONE || sizes->tree->parent[callback] != timers ||
        !hf_is_timer(hf_size_tree_frame(sizes, timers)) ||
        hf_size_tree_frame(sizes, callback).type != HF_FRAME_FUNCTION ||
        2 * hf_objects_now(sizes, callback) > hf_objects_now(sizes, timers) ||
        2 * hf_objects_gained(sizes, callback) < hf_gain(s->leak.entry_counts, sizes->count))
        return HF_NONE;
    s->view.pile = s->view.entries = s->leak.pile = s->leak.entries = timers;
    memcpy(s->leak.entry_counts, hf_matrix_row(sizes->objects, callback),
           sizes->count * sizeof *s->leak.entry_counts);
    return callback;
}

static void keep_callers(pile_view *s, const hf_explainer *explainer)
{
    const hf_graph *graph = explainer->heap->graph;
    size_t kept = 0;
    for (size_t i = 0; i < s->entries.count; i++) {
        bool calls_it = false;
        HF_FOR_EDGES (edge, graph, explainer->heap->reach.steps[s->entries.items[i]].node)
            calls_it |= hf_frame_of_node(explainer, hf_edge_to(graph, edge)) == s->callback;
        if (calls_it)
            s->entries.items[kept++] = s->entries.items[i];
    }
    s->entries.count = kept;
}

/*
 * Where a few entries stay among many, most of the newest are about to leave, and would be poor
 * examples. This keeps only those that were in the snapshot before.
 */
static void keep_lasting_entries(pile_view *s, const hf_explainer *explainer)
{
    size_t kept = 0;
    for (size_t i = 0; i < s->entries.count; i++) {
        uint32_t node = explainer->heap->reach.steps[s->entries.items[i]].node;
        if (hf_node_id(explainer->heap->graph, node) <=
            explainer->history->survival.previous_last_id)
            s->entries.items[kept++] = s->entries.items[i];
    }
    s->entries.count = kept;
}

static pile_view *find_views(hf_explainer *explainer, const hf_growth *growth,
                             const hf_indexes *shares)
{
    size_t count = shares->count;
    pile_view *views = HF_NEW_ZEROED(pile_view, count);
    for (size_t i = 0; i < count; i++)
        views[i].view = views[i].leak =
            copy_of_leak(&growth->shares.items[shares->items[i]].holder, growth->count);
    survey(explainer, views, count);
    bool has_changed = false;
    for (pile_view *s = views; s < views + count; s++) {
        hf_hanging hanging = hf_find_true_entries(&s->view, explainer, s->entries);
        if (hanging == HF_HANGS_FROM_CONTAINER)
            move_leak(&s->leak, &s->view, explainer->sizes);
        s->is_list = hanging == HF_HANGS_FROM_LIST;
        s->callback = s->is_list ? HF_NONE : find_lasting_callback(s, explainer->sizes);
        has_changed |= hanging != HF_HANGS_AS_FOUND || s->callback != HF_NONE;
    }
    if (has_changed)
        survey(explainer, views, count);
    for (size_t i = 0; i < count; i++) {
        if (views[i].callback != HF_NONE)
            keep_callers(&views[i], explainer);
        if (growth->shares.items[shares->items[i]].evidence.kind == HF_ROW_RESIDUE)
            keep_lasting_entries(&views[i], explainer);
    }
    return views;
}

static char *name_of(const hf_size_tree *sizes, hf_culprit culprit)
{
    hf_sink name = {0};
    hf_write_culprit_name(&name, sizes->tree, culprit);
    return hf_sink_take(&name);
}

static void add_other_holder(hf_finding *f, char *name)
{
    bool is_new = strcmp(name, f->holder) != 0 && f->other_holders.count < MOST_OTHER_HOLDERS;
    for (size_t i = 0; i < f->other_holders.count; i++)
        is_new &= strcmp(name, f->other_holders.items[i]) != 0;
    if (is_new)
        HF_PUSH(&f->other_holders, name);
    else
        hf_free(name);
}

/* One field in many objects goes by their class: "Counter.samples". */
static void name_other_holders(hf_finding *f, const hf_size_tree *sizes, const hf_leak *leak)
{
    const hf_profile *tree = sizes->tree;
    uint64_t likeness = hf_is_event_list(tree, leak->pile) ? 0 : hf_likeness(tree, leak->pile);
    f->holder_count = 1;
    for (size_t i = 0; likeness && i < leak->others.count; i++)
        f->holder_count += hf_likeness(tree, leak->others.items[i]) == likeness;
    if (f->holder_count < FEWEST_LIKE_HOLDERS)
        f->holder_count = 1;
    for (size_t i = 0; i < leak->others.count; i++) {
        uint32_t other = leak->others.items[i];
        bool is_counted = f->holder_count > 1 && hf_likeness(tree, other) == likeness;
        bool is_event =
            hf_is_event_list(tree, other) && tree->parent[other] == tree->parent[leak->pile];
        if (!is_counted && !is_event && hf_size_tree_frame(sizes, other).type != HF_FRAME_SCOPE)
            add_other_holder(f, name_of(sizes, hf_culprit_at(sizes, other)));
    }
    uint32_t field = hf_field_frame(tree, leak->pile);
    hf_frame owner = hf_size_tree_frame(sizes, tree->parent[field]);
    if (f->holder_count > 1 && owner.file.length) {
        hf_sink name = {0};
        hf_sink_write(&name, owner.class_name);
        hf_frame_write_slot(&name, hf_size_tree_frame(sizes, field));
        hf_free(f->holder);
        f->holder = hf_sink_take(&name);
    }
}

/* In `parent.subscribers.push(child)`, the tree has parent and children in one frame. */
static bool name_inner_container(const hf_inspection *q)
{
    if (q->is_chain || q->example == HF_NONE || q->container == HF_NONE ||
        q->leak->entries != q->leak->pile)
        return false;
    uint32_t frame = hf_frame_of_node(q->explainer, q->steps[q->container].node);
    if (frame <= q->leak->pile || hf_slot_at(q, q->container).name == HF_NONE)
        return false;
    hf_free(q->out->holder);
    q->out->holder =
        name_of(q->explainer->sizes, hf_culprit_with(q->explainer->sizes, frame, HF_NONE));
    return true;
}

/* The newest tree's own frame, since a history may have another label for it. */
static char *target_of(const hf_explainer *explainer, uint32_t frame)
{
    const hf_profile *owners = explainer->heap->owners.profile;
    uint32_t own = 0;
    while (own < owners->node_count && explainer->frames[own] != frame)
        own++;
    hf_sink target = {0};
    if (own < owners->node_count)
        hf_write_target(&target, owners, own);
    else
        hf_write_target(&target, explainer->sizes->tree, frame);
    return hf_sink_take(&target);
}

/*
 * If the path to a list leads into its middle, the list is named after its links, as in
 * "Link.previous".
 */
static char *name_of_list(const hf_inspection *q, const hf_leak *leak)
{
    hf_sink name = {0};
    if (hf_frame_is_named(hf_frame_at(q, leak->pile))) {
        hf_write_holder_name(&name, q->explainer->sizes->tree, leak->pile);
        hf_sink_puts(&name, HF_PATH_SEPARATOR);
    }
    hf_frame_write_class(&name, hf_frame_at(q, q->leak->entries));
    if (q->link != HF_NONE)
        hf_write_slot(&name, q->graph, hf_slot_at(q, q->link));
    return hf_sink_take(&name);
}

static void name_holder(hf_inspection *q, const hf_leak *leak, bool is_list)
{
    const hf_size_tree *sizes = q->explainer->sizes;
    hf_finding *f = q->out;
    hf_culprit culprit = hf_culprit_with(sizes, q->leak->pile, q->leak->entries);
    uint32_t head = hf_culprit_head(sizes->tree, culprit);
    f->holder = is_list ? name_of_list(q, leak) : name_of(sizes, culprit);
    q->is_headless = is_list || hf_culprit_runtime_holder(sizes->tree, culprit) != HF_NONE;
    if (!q->is_headless && name_inner_container(q))
        head = hf_frame_of_node(q->explainer, q->steps[q->container].node);
    name_other_holders(f, sizes, leak);
    hf_sink text = {0};
    hf_frame frame = hf_frame_at(q, head);
    if (frame.slot_name.length && !q->is_headless && frame.type == HF_FRAME_INSTANCE &&
        !hf_is_timer(frame)) {
        hf_frame_write_class(&text, frame);
        f->holder_class = hf_sink_take(&text);
    }
    hf_write_holder_path(&text, sizes->tree, leak->pile);
    f->path = hf_sink_take(&text);
    f->target = target_of(q->explainer, leak->pile);
}

static char *allocation_sites(const hf_explainer *explainer, uint32_t pile)
{
    enum { MOST_SITES = 2 };
    const hf_profile *tree = explainer->sizes->tree;
    hf_bits *inside = hf_bits_new(tree->node_count);
    hf_bits_add(inside, pile);
    for (uint32_t frame = pile + 1; frame < tree->node_count; frame++)
        if (hf_bits_has(inside, tree->parent[frame]) &&
            hf_bytes_gained(explainer->sizes, frame) > 0)
            hf_bits_add(inside, frame);
    hf_indexes nodes = {0};
    for (uint32_t node = 0; node < explainer->heap->graph->node_count; node++)
        if (hf_bits_has(inside, hf_frame_of_node(explainer, node)))
            HF_PUSH(&nodes, node);
    hf_sink text = {0};
    hf_write_allocation_sites(&text, explainer->heap, nodes.items, nodes.count, MOST_SITES);
    char *sites = text.length ? hf_sink_take(&text) : NULL;
    hf_sink_free(&text);
    hf_free(nodes.items);
    hf_free(inside);
    return sites;
}

/* Searching the source takes a while, and nobody reads that far down a long list. */
static hf_finding explain(hf_explainer *explainer, const pile_view *s, size_t rank)
{
    enum { MOST_PLACED = 20 };
    const hf_leak *leak = &s->leak;
    size_t count = explainer->sizes->count;
    const int64_t *counts =
        s->is_list ? hf_matrix_row(explainer->sizes->objects, s->view.entries) : leak->entry_counts;
    hf_finding finding = {.pile = leak->pile,
                          .entries = leak->entries,
                          .snapshot_count = count,
                          .bytes = copy_of(leak->bytes, count),
                          .entry_counts = copy_of(counts, count)};
    hf_inspection inspection = hf_inspection_open(explainer, &s->view, s->entries, &finding);
    name_holder(&inspection, leak, s->is_list);
    hf_describe_entries(&inspection);
    hf_recognize_causes(&inspection);
    if (rank < MOST_PLACED)
        hf_find_places(&inspection);
    if (hf_has_stacks(explainer->heap->graph))
        finding.allocated_at = allocation_sites(explainer, leak->pile);
    hf_inspection_close(&inspection);
    return finding;
}

static void explainer_clear(hf_explainer *explainer)
{
    hf_free(explainer->first_steps);
    hf_sources_free(explainer->sources);
    hf_slot_cache_clear(&explainer->slots);
    hf_nouns_clear(&explainer->nouns);
}

hf_findings hf_explain_shares(const hf_growth *growth, const hf_indexes *shares,
                              const hf_history *history, const hf_heap *newest,
                              const hf_generations *generations, bool shows_strings)
{
    hf_findings findings = {0};
    if (!shares->count)
        return findings;
    hf_explainer explainer = {.heap = newest,
                              .history = history,
                              .sizes = &growth->sizes,
                              .frames = history->node_of[history->count - 1],
                              .first_steps = hf_new_indexes(history->tree->node_count),
                              .sources = hf_sources_new(newest),
                              .shows_strings = shows_strings};
    pile_view *views = find_views(&explainer, growth, shares);
    for (size_t i = 0; i < shares->count; i++) {
        const hf_share *share = &growth->shares.items[shares->items[i]];
        HF_PUSH(&findings, share->is_claimed
                               ? hf_explain_generations(&explainer, generations, &share->holder)
                               : explain(&explainer, &views[i], i));
        HF_LAST(&findings).is_minority =
            views[i].callback != HF_NONE || share->evidence.kind == HF_ROW_RESIDUE;
        hf_leak_clear(&views[i].leak);
    }
    hf_free(views);
    explainer_clear(&explainer);
    return findings;
}

enum { FROM_NOTHING = 2 }; /* snapshots: an empty one, and then the heap */

static hf_leak leak_of_suspect(hf_suspect suspect, const hf_size_tree *sizes)
{
    const int64_t none[FROM_NOTHING] = {0};
    bool has_entries = suspect.entries != HF_NONE;
    return (hf_leak){
        .pile = suspect.pile,
        .entries = suspect.entries,
        .bytes = copy_of(hf_matrix_row(sizes->bytes, suspect.pile), FROM_NOTHING),
        .entry_counts = copy_of(has_entries ? hf_matrix_row(sizes->objects, suspect.entries) : none,
                                FROM_NOTHING)};
}

hf_findings hf_explain_suspects(const hf_suspects *suspects, const hf_heap *heap,
                                bool shows_strings)
{
    hf_profile *tree = heap->owners.profile;
    int64_t *totals = hf_profile_totals(tree, 0);
    hf_matrix *bytes = hf_matrix_new(tree->node_count, FROM_NOTHING);
    hf_matrix *objects = hf_matrix_new(tree->node_count, FROM_NOTHING);
    uint32_t *frames = HF_NEW(uint32_t, tree->node_count);
    for (uint32_t frame = 0; frame < tree->node_count; frame++) {
        hf_matrix_add_to_cell(bytes, frame, 1, totals[frame]);
        hf_matrix_add_to_cell(objects, frame, 1, tree->notes[frame].object_count);
        frames[frame] = frame;
    }
    hf_size_tree sizes = hf_size_tree_new(tree, bytes, objects);
    hf_explainer explainer = {.heap = heap,
                              .history = &(hf_history){.tree = tree, .count = FROM_NOTHING},
                              .sizes = &sizes,
                              .frames = frames,
                              .first_steps = hf_new_indexes(tree->node_count),
                              .sources = hf_sources_new(heap),
                              .shows_strings = shows_strings};
    pile_view *views = HF_NEW_ZEROED(pile_view, suspects->count);
    for (size_t i = 0; i < suspects->count; i++)
        views[i].view = views[i].leak = leak_of_suspect(suspects->items[i], &sizes);
    survey(&explainer, views, suspects->count);
    hf_findings findings = {0};
    for (size_t i = 0; i < suspects->count; i++) {
        HF_PUSH(&findings, explain(&explainer, &views[i], i));
        hf_find_gathering(&HF_LAST(&findings), &explainer);
        hf_leak_clear(&views[i].leak);
    }
    hf_free(views);
    explainer_clear(&explainer);
    hf_size_tree_clear(&sizes);
    hf_free(frames);
    hf_matrix_free(objects);
    hf_matrix_free(bytes);
    hf_free(totals);
    return findings;
}

hf_finding hf_explain_holder(const hf_heap *heap, uint64_t id)
{
    hf_finding finding = {0};
    uint32_t node = hf_node_with_id(heap->graph, id);
    uint32_t step = 0;
    while (step < heap->reach.count && heap->reach.steps[step].node != node)
        step++;
    if (step == heap->reach.count)
        return finding;
    hf_explainer explainer = {.heap = heap, .sources = hf_sources_new(heap)};
    hf_inspection inspection = {
        .explainer = &explainer, .graph = heap->graph, .steps = heap->reach.steps, .out = &finding};
    hf_find_declaration(&inspection, step);
    explainer_clear(&explainer);
    return finding;
}
