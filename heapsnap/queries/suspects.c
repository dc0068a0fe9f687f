/*
 * Down each path of heavy frames, memory piles up where few objects hold very many: at `history` in
 * `rooms[id].history` if there are 20 rooms, and at `rooms` if there are 20,000.
 */
#include "heapsnap/queries/suspects.h"

#include "base/sort.h"
#include "heapsnap/blame/blame.h"
#include "heapsnap/owners/labels.h"
#include "heapsnap/select/frames.h"

enum { HEAVY_ONE_IN = 5, LEAST_BYTES = 2000000, FEWEST_ENTRIES = 10 };

static const hf_column columns[] = {
    {"bytes", "Size", HF_COLUMN_BYTES},    {NULL, "Share", HF_COLUMN_PERCENT},
    {"path", "Holder", HF_COLUMN_TEXT},    {"target", NULL, HF_COLUMN_TEXT},
    {"count", NULL, HF_COLUMN_COUNT},      {"contents", "Holds", HF_COLUMN_TEXT},
    {"location", "Where", HF_COLUMN_TEXT}, {"is_shared", NULL, HF_COLUMN_BOOLEAN},
};

typedef struct {
    const hf_heap *heap;
    const hf_profile *tree;
    int64_t *totals;
    int64_t least_bytes;
    hf_size_tree sizes;
    /* Per frame: */
    int64_t *entry_counts;
    int64_t *most_retained; /* by all the objects that it names, or by the storage of one */
    uint32_t *entries;      /* the widest frame of its entries, itself for a list, or HF_NONE */
} finder;

static bool is_entry(hf_frame frame)
{
    return frame.slot == HF_SLOT_ELEMENT || frame.slot == HF_SLOT_KEY ||
           frame.slot == HF_SLOT_WEAK_VALUE || frame.slot == HF_SLOT_PIECE ||
           frame.type == HF_FRAME_REACTION;
}

static bool is_many(const hf_profile *tree, uint32_t node)
{
    return tree->notes[node].object_count / FEWEST_ENTRIES >=
           HF_MAX(tree->notes[tree->parent[node]].object_count, 1);
}

/*
 * Counts the frame's objects, and those of the same class in its sibling frames, such as a list's
 * tail. A sibling that is a list of its own does not count.
 */
static int64_t count_with_siblings(const finder *f, uint32_t node)
{
    uint64_t class = hf_frame_class_hash(hf_profile_node_frame(f->tree, node));
    const hf_children *children = &f->sizes.children;
    uint32_t parent = f->tree->parent[node];
    int64_t count = 0;
    for (uint32_t at = children->first[parent]; at < children->first[parent + 1]; at++) {
        uint32_t sibling = children->nodes[at];
        hf_frame frame = hf_profile_node_frame(f->tree, sibling);
        bool is_other_list =
            sibling != node && !is_entry(frame) && f->tree->notes[sibling].recursive;
        if (!is_other_list && hf_frame_class_hash(frame) == class)
            count += f->tree->notes[sibling].object_count;
    }
    return count;
}

/* A list's links, and what closures or native code hold, have no container but their own frame. */
static void count_entries(finder *f)
{
    for (uint32_t node = 1; node < f->tree->node_count; node++) {
        bool is_contents = is_entry(hf_profile_node_frame(f->tree, node));
        if (!is_contents && !is_many(f->tree, node))
            continue;
        uint32_t holder = is_contents ? f->tree->parent[node] : node;
        f->entry_counts[holder] += f->tree->notes[node].object_count;
        if (f->entries[holder] == HF_NONE || f->totals[node] > f->totals[f->entries[holder]])
            f->entries[holder] = node;
    }
}

/* How many entries each holder has. */
static int64_t fan_out(const finder *f, uint32_t node)
{
    uint32_t holders = f->entries[node] == node ? f->tree->parent[node] : node;
    return f->entry_counts[node] / HF_MAX(f->tree->notes[holders].object_count, 1);
}

static bool is_heavy(const finder *f, uint32_t node)
{
    hf_frame frame = hf_profile_node_frame(f->tree, node);
    return f->totals[node] >= f->least_bytes && frame.type != HF_FRAME_ENGINE &&
           frame.type != HF_FRAME_UNREACHABLE && frame.type != HF_FRAME_CODE &&
           frame.type != HF_FRAME_SHAPES && frame.type != HF_FRAME_SOURCE;
}

/*
 * During `for (const entry of map)`, the iterator holds the Map's table too, so the Map itself
 * retains nothing. But no other holder has the entries, as the table's retained size shows.
 */
static int64_t *most_retained_by_frame(const hf_heap *heap)
{
    const hf_profile *tree = heap->owners.profile;
    int64_t *most = HF_NEW(int64_t, tree->node_count);
    for (uint32_t frame = 0; frame < tree->node_count; frame++)
        most[frame] = tree->notes[frame].retained_bytes;
    for (uint32_t node = 0; node < heap->graph->node_count; node++) {
        uint32_t frame = heap->owners.frame_of[node];
        if (frame != HF_NONE && heap->graph->type[node] == HF_NODE_STORAGE)
            most[frame] = HF_MAX(most[frame], (int64_t)hf_retained(heap->dominators, node));
    }
    return most;
}

static bool is_shared(const finder *f, uint32_t node)
{
    enum { LEAST_SHARE = 16 };
    bool is_list = f->entries[node] == node;
    return !is_list && f->tree->notes[node].object_count &&
           f->most_retained[node] < f->totals[node] / LEAST_SHARE;
}

/*
 * A frame whose objects are also held elsewhere may only be the shortest path to another holder's
 * data. It counts only if it has half of the heap.
 */
static bool may_be_pile(const finder *f, uint32_t node)
{
    return !is_shared(f, node) || f->totals[node] >= f->totals[HF_ROOT] / 2;
}

/*
 * The frame with the most entries for each holder on the way from `leaf` up to the root, or
 * HF_NONE. `leaf` is heavy, and has no heavy child.
 */
static uint32_t pile_above(const finder *f, uint32_t leaf)
{
    uint32_t best = HF_NONE;
    for (uint32_t at = leaf; at != HF_ROOT; at = f->tree->parent[at])
        if (fan_out(f, at) >= (best == HF_NONE ? FEWEST_ENTRIES : fan_out(f, best)) &&
            may_be_pile(f, at))
            best = at;
    bool is_one_value = f->tree->metrics.items[0].self[leaf] >= f->least_bytes &&
                        f->tree->notes[leaf].object_count < FEWEST_ENTRIES &&
                        hf_profile_node_frame(f->tree, leaf).kind != HF_KIND_GROUP;
    return best == HF_NONE && is_one_value ? leaf : best;
}

/* None is inside another. */
static hf_indexes find_piles(const finder *f)
{
    uint32_t count = f->tree->node_count;
    hf_bits *heavy = hf_bits_new(count);
    hf_bits *inner = hf_bits_new(count); /* those with a heavy child */
    hf_bits_add(heavy, HF_ROOT);
    for (uint32_t node = 1; node < count; node++) {
        if (hf_bits_has(heavy, f->tree->parent[node]) && is_heavy(f, node)) {
            hf_bits_add(heavy, node);
            hf_bits_add(inner, f->tree->parent[node]);
        }
    }
    hf_bits *chosen = hf_bits_new(count);
    for (uint32_t node = 1; node < count; node++) {
        uint32_t pile =
            hf_bits_has(heavy, node) && !hf_bits_has(inner, node) ? pile_above(f, node) : HF_NONE;
        if (pile != HF_NONE)
            hf_bits_add(chosen, pile);
    }
    hf_indexes piles = {0};
    for (uint32_t node = 1; node < count; node++) {
        if (hf_bits_has(chosen, f->tree->parent[node]))
            hf_bits_add(chosen, node);
        else if (hf_bits_has(chosen, node))
            HF_PUSH(&piles, node);
    }
    hf_sort(piles.items, piles.count, hf_largest_first, f->totals);
    hf_free(chosen);
    hf_free(inner);
    hf_free(heavy);
    return piles;
}

static bool is_apps_closure(const hf_graph *graph, uint32_t node)
{
    return graph->type[node] == HF_NODE_CLOSURE && graph->location[node] != HF_NONE &&
           hf_kind_of_script(hf_location_path(graph, graph->location[node])) == HF_KIND_APP_CODE;
}

static uint32_t find_stack(const hf_graph *graph)
{
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (graph->type[node] == HF_NODE_SYNTHETIC &&
            hf_node_word(graph, node) == HF_WORD_STACK_ROOTS)
            return node;
    return HF_NONE;
}

/*
 * The app's running function that has the frame's largest object in a variable, or HF_NONE. V8
 * lists the stack from its top: each call's variables, then its function, then that function's
 * context.
 */
static uint32_t running_function(const hf_heap *heap, uint32_t frame)
{
    const hf_graph *graph = heap->graph;
    uint32_t stack = find_stack(graph);
    if (stack == HF_NONE)
        return HF_NONE;
    uint32_t found = HF_NONE;
    uint64_t most_bytes = 0;
    bool is_looking = false;
    for (uint32_t edge = graph->first_edge[stack]; edge + 1 < graph->first_edge[stack + 1];
         edge++) {
        uint32_t node = hf_edge_to(graph, edge);
        if (heap->owners.frame_of[node] == frame &&
            hf_retained(heap->dominators, node) >= most_bytes) {
            most_bytes = hf_retained(heap->dominators, node);
            found = HF_NONE;
            is_looking = true;
        } else if (is_looking && is_apps_closure(graph, node) &&
                   hf_field(graph, node, HF_WORD_CONTEXT) == hf_edge_to(graph, edge + 1)) {
            found = node;
            is_looking = false;
        }
    }
    return found;
}

/* Writes "importOrders() running > " for what the call stack holds, if the function is known. */
static bool write_running_function(hf_sink *path, hf_sink *location, const hf_heap *heap,
                                   uint32_t frame)
{
    uint32_t closure = running_function(heap, frame);
    if (closure == HF_NONE)
        return false;
    hf_text name = hf_node_text(heap->graph, closure);
    hf_sink_write(path, name.length ? name : hf_text_of("anonymous"));
    hf_sink_puts(path, "() running" HF_PATH_SEPARATOR);
    hf_write_graph_location(location, &heap->files, heap->graph, heap->graph->location[closure]);
    return true;
}

static bool is_apps_code(hf_frame frame)
{
    return frame.kind != HF_KIND_GROUP && frame.file.length && !hf_is_in_library(frame);
}

/* What Node or a package holds for the app is named from the app's first function or class on. */
static void write_path(hf_sink *path, hf_sink *location, const hf_heap *heap, uint32_t pile)
{
    const hf_profile *tree = heap->owners.profile;
    hf_indexes frames = hf_holder_path(tree, pile);
    size_t count = frames.count;
    hf_frame_type top = hf_profile_node_frame(tree, HF_LAST(&frames)).type;
    if (top == HF_FRAME_STACK && count > 1)
        count -= write_running_function(path, location, heap, frames.items[count - 2]);
    for (size_t i = count; i-- > 0;) {
        hf_frame frame = hf_profile_node_frame(tree, frames.items[i]);
        if (!is_apps_code(frame))
            continue;
        if (!location->length && top != HF_FRAME_FILE && top != HF_FRAME_GLOBAL)
            count = i + 1;
        hf_write_location(hf_sink_reset(location), &heap->files, frame.file, frame.line);
    }
    for (size_t i = count; i-- > 0;) {
        hf_sink_write(path, hf_profile_node_frame(tree, frames.items[i]).name);
        hf_sink_puts(path, i ? HF_PATH_SEPARATOR : "");
    }
    hf_free(frames.items);
}

/*
 * Where none of the app's code leads to the pile, the function that its entries keep is the clue.
 */
static void add_callback(hf_sink *path, hf_sink *location, const finder *f, uint32_t pile)
{
    hf_culprit culprit = hf_culprit_with(&f->sizes, pile, f->entries[pile]);
    if (culprit.callback == HF_NONE || location->length)
        return;
    hf_frame callback = hf_profile_node_frame(f->tree, culprit.callback);
    hf_write_location(location, &f->heap->files, callback.file, callback.line);
    hf_indexes frames = hf_holder_path(f->tree, pile);
    hf_frame_type top = hf_profile_node_frame(f->tree, HF_LAST(&frames)).type;
    if (top != HF_FRAME_FILE && top != HF_FRAME_GLOBAL)
        hf_write_culprit_name(hf_sink_reset(path), f->tree, culprit);
    hf_free(frames.items);
}

static void add_row(hf_table *table, const finder *f, uint32_t pile)
{
    hf_sink path = {0};
    hf_sink location = {0};
    hf_sink target = {0};
    hf_sink contents = {0};
    write_path(&path, &location, f->heap, pile);
    hf_write_target(&target, f->tree, pile);
    bool has_entries = fan_out(f, pile) >= FEWEST_ENTRIES;
    if (has_entries)
        add_callback(&path, &location, f, pile);
    uint32_t counted = has_entries ? f->entries[pile] : pile;
    bool is_alone = counted == pile && !f->tree->notes[pile].recursive;
    int64_t count = is_alone ? f->tree->notes[pile].object_count : count_with_siblings(f, counted);
    hf_sink_printf(&contents, "%s × ", hf_count_text(count).text);
    hf_frame_write_class(&contents, hf_profile_node_frame(f->tree, counted));
    hf_table_add(table,
                 (hf_cell[]){hf_cell_integer(f->totals[pile]),
                             hf_cell_percent(f->totals[pile], f->totals[HF_ROOT]),
                             hf_cell_text(hf_sink_contents(&path)),
                             hf_cell_text(hf_sink_contents(&target)), hf_cell_integer(count),
                             has_entries ? hf_cell_text(hf_sink_contents(&contents)) : HF_CELL_NULL,
                             hf_cell_optional(hf_sink_contents(&location)),
                             hf_cell_integer(has_entries && is_shared(f, pile))});
    hf_sink_free(&contents);
    hf_sink_free(&target);
    hf_sink_free(&location);
    hf_sink_free(&path);
}

/*
 * A direct read gives each running function a node on the stack, outermost first. What a built-in
 * such as `map` is making counts as its caller's. HF_NONE if the frame is no such function's.
 */
static uint32_t function_on_stack(const hf_heap *heap, uint32_t frame)
{
    const hf_graph *graph = heap->graph;
    uint32_t stack = find_stack(graph);
    uint32_t caller = HF_NONE;
    if (stack == HF_NONE || !graph->is_direct)
        return HF_NONE;
    HF_FOR_EDGES (edge, graph, stack) {
        uint32_t node = hf_edge_to(graph, edge);
        if (graph->type[node] != HF_NODE_CLOSURE)
            continue;
        caller = graph->location[node] == HF_NONE ? caller : node;
        if (heap->owners.frame_of[node] == frame)
            return caller;
    }
    return HF_NONE;
}

static bool is_on_stack(const hf_profile *tree, uint32_t frame)
{
    return hf_profile_node_frame(tree, tree->parent[frame]).type == HF_FRAME_STACK;
}

static hf_suspect suspect_at(const finder *f, uint32_t pile)
{
    hf_suspect suspect = {pile, fan_out(f, pile) >= FEWEST_ENTRIES ? f->entries[pile] : HF_NONE,
                          HF_NONE};
    uint32_t parent = f->tree->parent[pile];
    if (is_on_stack(f->tree, pile))
        suspect.running_function = f->heap->graph->is_direct ? function_on_stack(f->heap, pile)
                                                             : running_function(f->heap, pile);
    else if (parent != HF_ROOT && is_on_stack(f->tree, parent))
        suspect.running_function = function_on_stack(f->heap, parent);
    return suspect;
}

hf_table *hf_suspect_table(const hf_heap *heap)
{
    hf_suspects suspects;
    hf_table *table = hf_suspect_table_with_rows(&suspects, heap, HEAVY_ONE_IN);
    hf_free(suspects.items);
    return table;
}

hf_table *hf_suspect_table_with_rows(hf_suspects *out, const hf_heap *heap, int64_t heavy_one_in)
{
    *out = (hf_suspects){0};
    const hf_profile *tree = heap->owners.profile;
    finder f = {.heap = heap,
                .tree = tree,
                .totals = hf_profile_totals(tree, 0),
                .entry_counts = HF_NEW_ZEROED(int64_t, tree->node_count),
                .most_retained = most_retained_by_frame(heap),
                .entries = hf_new_indexes(tree->node_count)};
    f.least_bytes = HF_MAX(LEAST_BYTES, f.totals[HF_ROOT] / heavy_one_in);
    hf_matrix *bytes = hf_matrix_new(tree->node_count, 1);
    hf_matrix *objects = hf_matrix_new(tree->node_count, 1);
    for (uint32_t node = 0; node < tree->node_count; node++) {
        hf_matrix_add_to_cell(bytes, node, 0, f.totals[node]);
        hf_matrix_add_to_cell(objects, node, 0, tree->notes[node].object_count);
    }
    f.sizes = hf_size_tree_new(tree, bytes, objects);
    count_entries(&f);
    hf_indexes piles = find_piles(&f);
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    for (size_t i = 0; i < piles.count; i++) {
        add_row(table, &f, piles.items[i]);
        HF_PUSH(out, suspect_at(&f, piles.items[i]));
    }
    hf_free(piles.items);
    hf_size_tree_clear(&f.sizes);
    hf_matrix_free(bytes);
    hf_matrix_free(objects);
    hf_free(f.entries);
    hf_free(f.entry_counts);
    hf_free(f.most_retained);
    hf_free(f.totals);
    return table;
}
