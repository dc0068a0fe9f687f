#include "heapsnap/leaks/dismissed.h"

#include "heapsnap/owners/labels.h"

enum { MOST_ROWS = 5 };

static const hf_column columns[] = {
    {"holder", "Holder", HF_COLUMN_TEXT},
    {"reason", "Why it is no leak", HF_COLUMN_TEXT},
    {"bytes", "Size in each snapshot", HF_COLUMN_TABLE},
};

static const char *const reasons[] = {
    [HF_TREND_FLAT] = "churn: new objects replace old ones",
    [HF_TREND_STEADY] = "other holders shrank as much",
    [HF_TREND_SLIGHT] = "it grows by less than the noise floor",
    [HF_TREND_SLOWED] = "it is levelling off; another snapshot would confirm that",
    [HF_TREND_LEVELLED_OFF] = "it levelled off",
    [HF_TREND_GREW_ONCE] = "it grew once",
    [HF_TREND_UP_AND_DOWN] = "churn: it goes up and down",
};

static hf_table *sizes_of(const int64_t *bytes, size_t count)
{
    static const hf_column column = {"bytes", "Bytes", HF_COLUMN_BYTES};
    hf_table *list = hf_table_new(&column, 1);
    for (size_t i = 0; i < count; i++)
        hf_table_add(list, (hf_cell[]){hf_cell_integer(bytes[i])});
    return list;
}

/* How far each frame moved: its swing in size, or the bytes in it that are new. The caller frees
 * it. */
static int64_t *measure_movement(const hf_explainer *e, uint64_t last_old_id)
{
    const hf_history *history = e->history;
    const hf_graph *graph = e->newest->graph;
    const uint32_t *frames = history->node_of[history->count - 1];
    int64_t *movement = HF_NEW_ZEROED(int64_t, history->tree->node_count);
    for (uint32_t node = 0; last_old_id != UINT64_MAX && node < graph->node_count; node++)
        if (hf_node_id(graph, node) > last_old_id && hf_node_id(graph, node) % 2)
            movement[frames[e->newest->owners.frame_of[node]]] +=
                (int64_t)hf_wide_get(&graph->size, node);
    for (uint32_t node = history->tree->node_count; node-- > 1;) {
        const int64_t *bytes = e->growth->data_bytes + node * history->count;
        movement[node] = HF_MIN(movement[node], bytes[history->count - 1]);
        movement[history->tree->parent[node]] += movement[node];
        for (size_t i = 1; i < history->count; i++)
            movement[node] = HF_MAX(movement[node], bytes[i] - bytes[0]);
    }
    return movement;
}

static int64_t movement_in_fields(const hf_explainer *e, const int64_t *movement, int64_t floor,
                                  uint32_t node)
{
    const hf_history *history = e->history;
    hf_frame frame = hf_profile_node_frame(history->tree, node);
    if (hf_is_in_library(frame) || history->objects[(node + 1) * history->count - 1] != 1)
        return 0;
    int64_t sum = 0;
    for (uint32_t at = e->children.first[node]; at < e->children.first[node + 1]; at++) {
        uint32_t child = e->children.nodes[at];
        if (movement[child] >= floor &&
            hf_parse_label(hf_profile_node_frame(history->tree, child)).name.length)
            sum += movement[child];
    }
    return sum;
}

/* The frames that moved and are no leak. An object whose fields account for that is opened. */
static hf_indexes find_movers(const hf_explainer *e, const int64_t *movement, int64_t floor)
{
    const hf_profile *tree = e->history->tree;
    hf_bits *opened = hf_bits_new(tree->node_count);
    hf_bits *leaking = hf_bits_new(tree->node_count);
    hf_bits_add(opened, HF_ROOT);
    for (size_t i = 0; i < e->growth->leaks.count; i++) {
        for (size_t j = 0; j < e->growth->leaks.items[i].others.count; j++)
            hf_bits_add(leaking, e->growth->leaks.items[i].others.items[j]);
        uint32_t at = e->growth->leaks.items[i].site;
        hf_bits_add(leaking, at);
        while (hf_bits_claim(opened, at = tree->parent[at]))
            continue;
    }
    hf_indexes movers = {0};
    for (uint32_t node = 1; node < tree->node_count; node++) {
        hf_frame_kind kind = hf_profile_node_frame(tree, node).kind;
        if (!hf_bits_has(opened, tree->parent[node]) || hf_bits_has(leaking, node))
            hf_bits_remove(opened, node);
        else if (kind == HF_KIND_GROUP ||
                 movement_in_fields(e, movement, floor, node) > movement[node] / 4 * 3)
            hf_bits_add(opened, node);
        else if (movement[node] >= floor && kind != HF_KIND_ENGINE && !hf_bits_has(opened, node))
            HF_PUSH(&movers, node);
    }
    hf_free(leaking);
    hf_free(opened);
    hf_sort(movers.items, movers.count, hf_largest_first, movement);
    return movers;
}

static void add_row(hf_table *table, hf_text holder, const char *reason, const int64_t *bytes,
                    size_t count)
{
    hf_table_add(table, (hf_cell[]){hf_cell_text(holder), hf_cell_string(reason),
                                    hf_cell_table(sizes_of(bytes, count))});
}

static void add_loaded_files(hf_table *table, const hf_history *history, int64_t floor)
{
    size_t count = history->count;
    int64_t *bytes = HF_NEW_ZEROED(int64_t, count);
    for (uint32_t node = 1; node < history->tree->node_count; node++)
        if (hf_text_is(hf_profile_node_frame(history->tree, node).name, HF_SOURCE_FRAME) &&
            hf_profile_node_frame(history->tree, history->tree->parent[node]).kind == HF_KIND_GROUP)
            for (size_t i = 0; i < count; i++)
                bytes[i] += history->bytes[node * count + i];
    if (bytes[count - 1] - bytes[0] >= floor)
        add_row(table, hf_text_of(HF_SOURCE_FRAME), "more files were loaded", bytes, count);
    hf_free(bytes);
}

hf_table *hf_dismissed_table(const hf_explainer *explainer, int64_t floor_bytes,
                             uint64_t last_old_id)
{
    const hf_growth *growth = explainer->growth;
    size_t count = explainer->history->count;
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    int64_t *movement = measure_movement(explainer, last_old_id);
    int64_t least = floor_bytes;
    if (growth->leaks.count) /* beside a leak, only what might be taken for a bigger one */
        least = growth->leaks.items[0].bytes[count - 1] - growth->leaks.items[0].bytes[0];
    hf_indexes movers = find_movers(explainer, movement, least);
    hf_sink name = {0};
    for (size_t i = 0; i < movers.count && table->row_count < MOST_ROWS; i++) {
        const int64_t *bytes = growth->data_bytes + movers.items[i] * count;
        hf_trend trend = hf_trend_of(bytes, count, floor_bytes);
        hf_write_holder_name(hf_sink_reset(&name), explainer->history->tree, movers.items[i]);
        const int64_t *heap = growth->data_bytes;
        bool is_spread = trend == HF_TREND_STEADY &&
                         heap[count - 1] - heap[0] > (bytes[count - 1] - bytes[0]) / 4;
        if (is_spread)
            add_row(table, hf_sink_contents(&name), "its parts grew once each", bytes, count);
        else if (trend < HF_COUNT(reasons) && reasons[trend])
            add_row(table, hf_sink_contents(&name), reasons[trend], bytes, count);
    }
    add_loaded_files(table, explainer->history, least);
    if (growth->code_bytes[count - 1] - growth->code_bytes[0] >= 2 * least)
        add_row(table, hf_text_of("(compiled code)"), "code is compiled as a program warms up",
                growth->code_bytes, count);
    if (growth->ignored_bytes[count - 1] - growth->ignored_bytes[0] >= floor_bytes)
        add_row(table, hf_text_of("(ignored)"), "it matches --ignore", growth->ignored_bytes,
                count);
    hf_sink_free(&name);
    hf_free(movers.items);
    hf_free(movement);
    return table;
}
