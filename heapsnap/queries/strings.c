#include "heapsnap/queries/strings.h"

#include "base/sort.h"
#include "base/units.h"
#include "heapsnap/owners/labels.h"
#include "heapsnap/values.h"

static const hf_column duplicate_columns[] = {
    {"wasted_bytes", "Wasted", HF_COLUMN_BYTES},
    {"count", "Copies", HF_COLUMN_COUNT},
    {"bytes", NULL, HF_COLUMN_BYTES},
    {"id", NULL, HF_COLUMN_ID},
    {"proven", NULL, HF_COLUMN_BOOLEAN},
    {"text", NULL, HF_COLUMN_TEXT},
    {NULL, "Text", HF_COLUMN_TEXT},
    {NULL, "Equal", HF_COLUMN_TEXT},
    {"holder", NULL, HF_COLUMN_TEXT},
    {"holders", NULL, HF_COLUMN_TABLE},
    {NULL, "Held by", HF_COLUMN_TEXT},
};

static const hf_column pinned_columns[] = {
    {"pinned_bytes", "Pinned", HF_COLUMN_BYTES},
    {"count", "Strings", HF_COLUMN_COUNT},
    {"id", NULL, HF_COLUMN_ID},
    {"text", "The largest", HF_COLUMN_TEXT},
    {"holder", "Slices held by", HF_COLUMN_TEXT},
};

typedef struct {
    uint32_t largest; /* a node */
    uint32_t last_member;
    int64_t count, bytes, largest_bytes, rank_bytes;
    bool proven;
} group;

typedef struct {
    uint32_t frame;
    uint32_t previous; /* in its group, or HF_NONE */
} member;

typedef struct {
    uint32_t frame, count;
} holder_share;

typedef struct {
    const hf_heap *heap;
    HF_ARRAY(group) groups;
    HF_ARRAY(member) members;
    HF_ARRAY(holder_share) holders; /* of the group at hand, most copies first */
    hf_map by_key;
    hf_sink text, preview, holder;
} census;

static group *count_in(census *c, uint64_t key, uint32_t node, uint32_t frame)
{
    uint64_t *index = hf_map_slot(&c->by_key, key >> 1);
    if (*index == HF_MAP_ABSENT) {
        *index = c->groups.count;
        HF_PUSH(&c->groups, (group){.largest = node, .last_member = HF_NONE});
    }
    group *g = &c->groups.items[*index];
    int64_t bytes = (int64_t)hf_retained(c->heap->dominators, node);
    g->count++;
    g->bytes += bytes;
    HF_PUSH(&c->members, (member){frame, g->last_member});
    g->last_member = (uint32_t)c->members.count - 1;
    if (bytes > g->largest_bytes) {
        g->largest = node;
        g->largest_bytes = bytes;
    }
    return g;
}

static int by_rank_bytes(const void *groups, uint32_t a, uint32_t b)
{
    return HF_ORDER(((const group *)groups)[b].rank_bytes, ((const group *)groups)[a].rank_bytes);
}

static int most_copies_first(const void *holders, uint32_t i, uint32_t j)
{
    holder_share a = ((const holder_share *)holders)[i];
    holder_share b = ((const holder_share *)holders)[j];
    return a.count != b.count ? HF_ORDER(b.count, a.count) : HF_ORDER(a.frame, b.frame);
}

static void find_holders(census *c, const group *g)
{
    hf_map by_frame = {0};
    c->holders.count = 0;
    for (uint32_t at = g->last_member; at != HF_NONE; at = c->members.items[at].previous) {
        uint64_t *index = hf_map_slot(&by_frame, c->members.items[at].frame);
        if (*index == HF_MAP_ABSENT) {
            *index = c->holders.count;
            HF_PUSH(&c->holders, (holder_share){c->members.items[at].frame, 0});
        }
        c->holders.items[*index].count++;
    }
    HF_SORT_ARRAY(&c->holders, most_copies_first, c->holders.items);
    hf_map_clear(&by_frame);
}

/* Writes the rows of the groups that have `rank_bytes`, largest first, and clears the census. */
static hf_string_report finish(census *c, hf_table *table, size_t limit,
                               void (*add_row)(census *c, hf_table *table, const group *g))
{
    hf_string_report report = {table, 0};
    hf_indexes shown = {0};
    HF_RESERVE(&c->groups, 1);
    for (uint32_t i = 0; i < c->groups.count; i++) {
        report.bytes += c->groups.items[i].rank_bytes;
        if (c->groups.items[i].rank_bytes)
            HF_PUSH(&shown, i);
    }
    table->omitted_count = shown.count - HF_MIN(shown.count, limit);
    hf_sort_top(&shown, limit, by_rank_bytes, c->groups.items);
    for (size_t i = 0; i < shown.count; i++) {
        const group *g = &c->groups.items[shown.items[i]];
        if (!c->heap->hides_values)
            hf_write_preview(hf_sink_reset(&c->preview), c->heap->graph, g->largest);
        find_holders(c, g);
        hf_write_holder_path(hf_sink_reset(&c->holder), c->heap->owners.profile,
                             c->holders.items[0].frame);
        add_row(c, table, g);
    }
    hf_free(shown.items);
    hf_free(c->groups.items);
    hf_free(c->members.items);
    hf_free(c->holders.items);
    hf_map_clear(&c->by_key);
    hf_sink_free(&c->text);
    hf_sink_free(&c->preview);
    hf_sink_free(&c->holder);
    return report;
}

static hf_table *holder_table(const census *c)
{
    static const hf_column columns[] = {{"holder", NULL, HF_COLUMN_TEXT},
                                        {"count", NULL, HF_COLUMN_COUNT}};
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    hf_sink path = {0};
    for (size_t i = 0; i < c->holders.count; i++) {
        hf_write_holder_path(hf_sink_reset(&path), c->heap->owners.profile,
                             c->holders.items[i].frame);
        hf_table_add(table, (hf_cell[]){hf_cell_text(hf_sink_contents(&path)),
                                        hf_cell_integer(c->holders.items[i].count)});
    }
    hf_sink_free(&path);
    return table;
}

/* A sole holder's path, or else "tokens (5), audit.last (1)". */
static void write_holders(hf_sink *out, const census *c)
{
    enum { MOST_NAMED = 5 };
    if (c->holders.count == 1) {
        hf_sink_write(out, hf_sink_contents(&c->holder));
        return;
    }
    for (size_t i = 0; i < c->holders.count && i < MOST_NAMED; i++) {
        hf_sink_puts(out, i ? ", " : "");
        hf_write_holder_name(out, c->heap->owners.profile, c->holders.items[i].frame);
        hf_sink_printf(out, " (%s)", hf_count_text(c->holders.items[i].count).text);
    }
    if (c->holders.count > MOST_NAMED)
        hf_sink_printf(out, " and %zu more", c->holders.count - MOST_NAMED);
}

static void add_duplicate(census *c, hf_table *table, const group *g)
{
    hf_sink holders = {0};
    write_holders(&holders, c);
    hf_write_node_name(hf_sink_reset(&c->text), c->heap->graph, g->largest);
    hf_cell text = c->heap->hides_values ? HF_CELL_NULL : hf_cell_text(hf_sink_contents(&c->text));
    hf_table_add(table,
                 (hf_cell[]){hf_cell_integer(g->bytes - g->largest_bytes),
                             hf_cell_integer(g->count), hf_cell_integer(g->bytes),
                             hf_cell_integer((int64_t)hf_node_id(c->heap->graph, g->largest)),
                             hf_cell_integer(g->proven), text,
                             hf_cell_optional(hf_sink_contents(&c->preview)),
                             hf_cell_string(g->proven || g->count == 1 ? NULL : "unproven"),
                             hf_cell_text(hf_sink_contents(&c->holder)),
                             hf_cell_table(holder_table(c)),
                             hf_cell_text(hf_sink_contents(&holders))});
    hf_sink_free(&holders);
}

static hf_text value_field(const hf_graph *graph, uint32_t node, hf_word field)
{
    uint32_t value = hf_field(graph, hf_field(graph, node, field), HF_WORD_VALUE);
    return value == HF_NONE ? (hf_text){0} : hf_node_text(graph, value);
}

/* A rope that was flattened only points to its text. */
static bool is_unflattened_rope(const hf_graph *graph, uint32_t node)
{
    if (graph->type[node] != HF_NODE_ROPE)
        return false;
    uint32_t second = hf_field(graph, node, HF_WORD_SECOND);
    return second == HF_NONE || hf_node_word(graph, second) != HF_WORD_EMPTY;
}

/* A rope is counted as a whole, with the pieces that only it holds. Garbage wastes nothing. */
static bool is_counted(const hf_heap *heap, hf_step step)
{
    const hf_graph *graph = heap->graph;
    return (graph->type[step.node] == HF_NODE_STRING || is_unflattened_rope(graph, step.node)) &&
           hf_wide_get(&graph->size, step.node) && !hf_is_unreachable(&heap->reach, step) &&
           !is_unflattened_rope(graph, hf_dominator(heap->dominators, step.node));
}

hf_string_report hf_duplicate_strings(hf_heap *heap, const hf_pattern *match, size_t limit)
{
    hf_heap_need(heap, HF_NEED_OWNERS | HF_NEED_DOMINATORS);
    const hf_graph *graph = heap->graph;
    census c = {.heap = heap};
    for (uint32_t i = 0; i < heap->reach.count; i++) {
        uint32_t node = heap->reach.steps[i].node;
        if (!is_counted(heap, heap->reach.steps[i]))
            continue;
        bool whole =
            hf_write_string_value(hf_sink_reset(&c.text), graph, node, HF_CUT_STRING_UNITS);
        if (match && !hf_pattern_matches(match, hf_sink_contents(&c.text)))
            continue;
        uint64_t key = hf_text_hash(hf_sink_contents(&c.text));
        hf_text hash = whole ? (hf_text){0} : value_field(graph, node, HF_WORD_HASH);
        if (!whole) /* the same start is not enough: the size, and V8's hash if there is one, must
                       agree */
            key = hf_mix(key + hf_retained(heap->dominators, node)) ^ hf_text_hash(hash);
        group *g = count_in(&c, key, node, heap->owners.frame_of[node]);
        g->proven = whole;
        g->rank_bytes = match ? g->bytes : g->bytes - g->largest_bytes;
    }
    return finish(&c, hf_table_new(duplicate_columns, HF_COUNT(duplicate_columns)), limit,
                  add_duplicate);
}

static void add_pinned(census *c, hf_table *table, const group *g)
{
    hf_table_add(table,
                 (hf_cell[]){hf_cell_integer(g->bytes), hf_cell_integer(g->count),
                             hf_cell_integer((int64_t)hf_node_id(c->heap->graph, g->largest)),
                             hf_cell_optional(hf_sink_contents(&c->preview)),
                             hf_cell_text(hf_sink_contents(&c->holder))});
}

hf_string_report hf_pinned_strings(hf_heap *heap, const hf_pattern *match, size_t limit)
{
    enum { LARGE_BYTES = 1000 };
    hf_heap_need(heap, HF_NEED_OWNERS | HF_NEED_DOMINATORS);
    const hf_graph *graph = heap->graph;
    hf_bits *needed = hf_bits_new(graph->node_count);
    for (uint32_t node = 0; node < graph->node_count; node++)
        HF_FOR_EDGES (edge, graph, node)
            if (graph->type[node] != HF_NODE_SLICE && graph->type[node] != HF_NODE_SYNTHETIC &&
                hf_edge_type_of(graph, edge) != HF_EDGE_WEAK)
                hf_bits_add(needed, hf_edge_to(graph, edge));

    census c = {.heap = heap};
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint32_t parent =
            graph->type[node] == HF_NODE_SLICE ? hf_field(graph, node, HF_WORD_PARENT) : HF_NONE;
        if (parent == HF_NONE || hf_retained(heap->dominators, parent) < LARGE_BYTES ||
            !hf_bits_claim(needed, parent) ||
            (match && !hf_pattern_matches(match, hf_node_text(graph, parent))))
            continue;
        uint32_t frame = heap->owners.frame_of[node];
        group *g = count_in(&c, (uint64_t)frame << 1, parent, frame);
        g->rank_bytes = g->bytes;
    }
    hf_free(needed);
    return finish(&c, hf_table_new(pinned_columns, HF_COUNT(pinned_columns)), limit, add_pinned);
}
