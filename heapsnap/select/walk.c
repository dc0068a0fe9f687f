/*
 * Names may hold any character, so the path is not cut into steps. Each edge is asked whether it is
 * spelt as the text goes on, in a search over pairs of an object and a place in the text.
 */
#include "heapsnap/select/walk.h"

#include "heapsnap/owners/labels.h"
#include "heapsnap/owners/nouns.h"

#define REPEAT_MARK " ×"

typedef struct {
    uint32_t node;
    hf_text rest;
    bool is_owed; /* the text has named a slot, and this store or cell holds what is in it */
} position;

typedef struct {
    const hf_program *program;
    hf_text path;
    const hf_bits *owning_edges;
    bool follows_all; /* and not only those */
    HF_ARRAY(position) pending;
    hf_map seen;
    hf_bits *found;
    bool has_repeated;
    hf_nouns nouns;
    hf_slot_cache slots;
    hf_sink text;
} walker;

static void visit(walker *w, uint32_t node, hf_text rest, bool is_owed)
{
    if (hf_map_add(&w->seen, hf_pair(node, (uint32_t)rest.length << 1 | is_owed), 1) == 1)
        HF_PUSH(&w->pending, (position){node, rest, is_owed});
}

/* Removes a whole name, and not the start of a longer one. */
static bool consume_name(hf_text *rest, hf_text name)
{
    hf_text after = *rest;
    if (!name.length || !hf_text_consume_text(&after, name) ||
        (after.length && !hf_is_one_of(after.data[0], " .[:(")))
        return false;
    *rest = after;
    return true;
}

static bool consume_class(hf_text *rest, walker *w, uint32_t node)
{
    return consume_name(rest, hf_noun_name(&w->nouns, hf_noun_of(&w->nouns, w->program, node)));
}

static bool consume_index(hf_text *rest, const hf_graph *graph, uint32_t edge)
{
    uint64_t index = 0;
    return hf_edge_type_of(graph, edge) == HF_EDGE_ELEMENT && hf_text_consume(rest, "[") &&
           hf_text_to_u64(&index, hf_text_split(rest, ']'), 10) && index == graph->edge_name[edge];
}

static bool consume_weak_value(hf_text *rest)
{
    if (!hf_text_consume(rest, ".get("))
        return hf_text_consume(rest, "(its value in a WeakMap)");
    (void)hf_text_split(rest, ')');
    return true;
}

static bool consume_slot(hf_text *rest, walker *w, uint32_t edge, hf_slot slot)
{
    const hf_graph *graph = w->program->graph;
    hf_write_slot(hf_sink_reset(&w->text), graph, slot);
    if (consume_name(rest, hf_sink_contents(&w->text)))
        return true;
    if (slot.type == HF_SLOT_ELEMENT)
        return consume_index(rest, graph, edge);
    if (slot.type == HF_SLOT_WEAK_VALUE)
        return consume_weak_value(rest);
    /* A global has no dot, and a user may know the key that we hide. */
    (void)(hf_text_consume(rest, ".") || hf_text_consume(rest, "module."));
    return hf_edge_type_of(graph, edge) == HF_EDGE_PROPERTY &&
           consume_name(rest, hf_edge_text(graph, edge));
}

static bool goes_unsaid(hf_role from, hf_role to)
{
    return to == HF_ROLE_STORE || to == HF_ROLE_SCOPE || to == HF_ROLE_ROOT ||
           to == HF_ROLE_BROWSER || (to == from && hf_role_is_engine(to));
}

static void follow(walker *w, position at, uint32_t edge)
{
    uint32_t to = hf_edge_to(w->program->graph, edge);
    hf_role from = w->program->roles[at.node];
    hf_role role = w->program->roles[to];
    hf_slot slot = hf_slot_of_edge(&w->slots, w->program, at.node, edge);
    hf_text rest = at.rest;
    (void)hf_text_consume(&rest, HF_PATH_SEPARATOR);
    if (hf_text_starts(rest, "…)")) { /* any depth below, which only the owners' paths can say */
        if (hf_bits_has(w->owning_edges, edge))
            visit(w, to, rest, false);
    } else if (hf_text_consume(&rest, "…")) {
        visit(w, to, rest, false);
    } else if (slot.type != HF_SLOT_NONE) {
        if (!at.is_owed && consume_slot(&rest, w, edge, slot))
            visit(w, to, rest, role == HF_ROLE_STORE);
        /* A WeakMap's table names its values itself; a slot for the engine's data is not shown. */
        if (!at.is_owed && role == HF_ROLE_STORE &&
            (slot.type == HF_SLOT_ELEMENT || w->follows_all))
            visit(w, to, at.rest, false);
    } else if (at.is_owed) {
        if (!hf_role_is_engine(role))
            visit(w, to, at.rest, role == HF_ROLE_STORE);
    } else {
        if (goes_unsaid(from, role) || w->program->graph->type[to] == HF_NODE_ROPE)
            visit(w, to, at.rest, false);
        if (consume_class(&rest, w, to) ||
            (hf_text_consume(&rest, ": ") && consume_class(&rest, w, to)))
            visit(w, to, rest, false);
    }
}

/* What is inside the parentheses that are open before `rest`, and all after it. */
static hf_text start_of_repeat(hf_text path, hf_text rest)
{
    size_t at = path.length - rest.length;
    for (size_t depth = 1; at > 0; at--) {
        depth += path.data[at - 1] == ')';
        if (path.data[at - 1] == '(' && --depth == 0)
            break;
    }
    return hf_text_drop(path, at);
}

/* What follows the repeat that `rest` is the inside of. */
static hf_text end_of_repeat(hf_text rest)
{
    rest = hf_text_drop(rest, hf_text_find(rest, hf_text_of(REPEAT_MARK)));
    (void)hf_text_split(&rest, ')');
    return rest;
}

/* What the text can say without leaving the object. "(.next ×900)" is taken as any number of times.
 */
static void stay(walker *w, position at)
{
    hf_text rest = at.rest;
    if (hf_text_starts(rest, REPEAT_MARK)) {
        w->has_repeated = true;
        visit(w, at.node, start_of_repeat(w->path, rest), false);
        visit(w, at.node, end_of_repeat(rest), false);
    } else if (hf_text_consume(&rest, " (")) {
        visit(w, at.node, rest, false);
        /* A list's head is one of its links, once a pass has shown that there is a list. */
        if (w->has_repeated)
            visit(w, at.node, end_of_repeat(rest), false);
    } else if (hf_text_consume(&rest, "()")) {
        if (w->program->graph->type[at.node] == HF_NODE_CLOSURE)
            visit(w, at.node, rest, false);
    } else if (hf_text_consume(&rest, "…)") ||
               ((hf_text_consume(&rest, HF_PATH_SEPARATOR) || hf_text_consume(&rest, ": ")) &&
                consume_class(&rest, w, at.node))) {
        visit(w, at.node, rest, false);
    }
}

static void walk(walker *w)
{
    const hf_graph *graph = w->program->graph;
    while (w->pending.count) {
        position at = w->pending.items[--w->pending.count];
        if (!at.rest.length && !at.is_owed) {
            hf_bits_add(w->found, at.node);
            continue;
        }
        if (!at.is_owed || hf_text_starts(at.rest, ": "))
            stay(w, at);
        HF_FOR_EDGES (edge, graph, at.node)
            if (w->follows_all ? hf_edge_type_of(graph, edge) != HF_EDGE_WEAK
                               : hf_bits_has(w->owning_edges, edge))
                follow(w, at, edge);
    }
}

static void write_file(walker *w, uint32_t file)
{
    const hf_files *files = w->program->files;
    hf_write_location(hf_sink_reset(&w->text), files, hf_describe_file(files, file).path, 0);
}

/* In a bundle, each variable of a scope has a file of its own. */
static void start_at_variables(walker *w, hf_anchor anchor)
{
    HF_FOR_EDGES (edge, w->program->graph, anchor.node) {
        uint32_t file = hf_file_of_edge(w->program, anchor, edge);
        hf_text rest = w->path;
        if (file == anchor.file)
            continue;
        write_file(w, file);
        if (!consume_name(&rest, hf_sink_contents(&w->text)))
            continue;
        (void)hf_text_consume(&rest, " (");
        follow(w, (position){anchor.node, rest, false}, edge);
    }
}

/* A budget may start a path with the bundle's own name, and so may a target. */
static void start_at_bundle(walker *w, uint32_t scope)
{
    const hf_program *program = w->program;
    const hf_files *files = program->files;
    uint32_t file = hf_file_of_closure(files, program->graph, program->scopes.closure[scope]);
    hf_text rest = w->path;
    if (hf_map_has(&files->bundles, file) &&
        consume_name(&rest, hf_describe_bundle(files, file).name) && rest.length)
        visit(w, scope, rest, false);
}

static void start_at_anchor(walker *w, hf_anchor anchor)
{
    if (anchor.type == HF_ANCHOR_SCOPE) {
        start_at_variables(w, anchor);
        start_at_bundle(w, anchor.node);
    }
    hf_sink_reset(&w->text);
    if (anchor.file != HF_NONE)
        write_file(w, anchor.file);
    else
        hf_sink_puts(&w->text, hf_anchor_name(anchor.type));
    hf_text rest = w->path;
    if (!consume_name(&rest, hf_sink_contents(&w->text)) || !rest.length)
        return;
    hf_text after = rest;
    if (anchor.type == HF_ANCHOR_SOURCE && hf_text_consume(&after, HF_PATH_SEPARATOR) &&
        consume_name(&after, hf_fixed_frame(HF_FRAME_SOURCE).name))
        visit(w, anchor.node, after, false);
    else if (anchor.type != HF_ANCHOR_EXPORT)
        visit(w, anchor.node, rest, false);
    else if ((hf_text_consume(&rest, HF_PATH_SEPARATOR) || hf_text_consume(&rest, " (")) &&
             consume_name(&rest, hf_graph_string(w->program->graph, anchor.name)))
        visit(w, anchor.node, rest, true);
}

static void start(walker *w, const hf_reach *reach, const hf_indexes *first, size_t first_length)
{
    for (size_t i = 0; i < w->program->anchors.count; i++)
        start_at_anchor(w, w->program->anchors.items[i]);
    for (uint32_t i = 0; hf_text_starts(w->path, "(") && i < reach->count; i++) {
        hf_step step = reach->steps[i];
        hf_text rest = w->path;
        hf_frame_type group = HF_FRAME_UNREACHABLE;
        if (w->program->roles[step.node] == HF_ROLE_ROOT)
            group = hf_root_group(w->program->graph, step.node);
        else if (!hf_is_unreachable(reach, step))
            continue;
        if (consume_name(&rest, hf_fixed_frame(group).name) && rest.length)
            visit(w, step.node, rest, false);
    }
    for (size_t i = 0; i < first->count; i++)
        visit(w, first->items[i], hf_text_drop(w->path, first_length), false);
}

hf_indexes hf_walk_path(const hf_heap *heap, hf_text path, const hf_indexes *first,
                        size_t first_length)
{
    const hf_graph *graph = heap->graph;
    hf_bits *owning_edges = hf_bits_new(graph->edge_count);
    for (uint32_t i = 0; i < heap->reach.count; i++)
        if (heap->reach.steps[i].parent != HF_NONE)
            hf_bits_add(owning_edges, heap->reach.steps[i].edge);
    walker w = {.program = heap->program,
                .path = path,
                .owning_edges = owning_edges,
                .found = hf_bits_new(graph->node_count)};
    hf_indexes found = {0};
    for (int pass = 0; pass < 2 && !found.count; pass++) {
        w.follows_all = pass > 0;
        w.has_repeated = false;
        for (int round = 0; round <= w.has_repeated; round++) {
            start(&w, &heap->reach, first, first_length);
            walk(&w);
            hf_map_clear(&w.seen);
        }
        for (uint32_t node = 0; node < graph->node_count; node++)
            if (hf_bits_has(w.found, node))
                HF_PUSH(&found, node);
    }
    hf_free(owning_edges);
    hf_free(w.found);
    hf_free(w.pending.items);
    hf_nouns_clear(&w.nouns);
    hf_slot_cache_clear(&w.slots);
    hf_sink_free(&w.text);
    return found;
}
