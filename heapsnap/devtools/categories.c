#include "heapsnap/devtools/categories.h"

#include "base/bits.h"
#include "base/parallel.h"

#include <stdatomic.h>

const hf_column hf_category_columns[HF_CATEGORY_COUNT] = {
    [HF_CATEGORY_NATIVE] = {"native", "native", HF_COLUMN_BYTES},
    [HF_CATEGORY_TYPED_ARRAYS] = {"typed_arrays", "buffers", HF_COLUMN_BYTES},
    [HF_CATEGORY_CODE] = {"code", "code", HF_COLUMN_BYTES},
    [HF_CATEGORY_STRINGS] = {"strings", "strings", HF_COLUMN_BYTES},
    [HF_CATEGORY_JS_ARRAYS] = {"js_arrays", "arrays", HF_COLUMN_BYTES},
    [HF_CATEGORY_SYSTEM] = {"system", "system", HF_COLUMN_BYTES},
    [HF_CATEGORY_OTHER] = {"other", "objects", HF_COLUMN_BYTES},
};

static hf_category category_of(const hf_graph *graph, uint32_t node)
{
    switch (graph->type[node]) {
    case HF_NODE_NATIVE:
        return HF_CATEGORY_NATIVE;
    case HF_NODE_HIDDEN:
        return HF_CATEGORY_SYSTEM;
    case HF_NODE_CODE:
        return HF_CATEGORY_CODE;
    case HF_NODE_STRING:
    case HF_NODE_ROPE:
    case HF_NODE_SLICE:
        return HF_CATEGORY_STRINGS;
    default:
        return hf_node_word(graph, node) == HF_WORD_ARRAY ? HF_CATEGORY_JS_ARRAYS
                                                          : HF_CATEGORY_OTHER;
    }
}

typedef struct {
    const hf_graph *graph;
    const hf_bits *stores;
    _Atomic hf_bits *seen, *shared;
} store_census;

static void count_edges_to_stores(void *context, size_t first, size_t end)
{
    const store_census c = *(store_census *)context;
    const hf_graph graph = *c.graph;
    for (uint32_t edge = (uint32_t)first; edge < end; edge++) {
        uint32_t to = hf_edge_to(&graph, edge);
        hf_bits bit = (hf_bits)1 << to % 64;
        if (hf_bits_has(c.stores, to) && !(c.shared[to / 64] & bit) &&
            atomic_fetch_or(&c.seen[to / 64], bit) & bit)
            c.shared[to / 64] |= bit;
    }
}

/* The size of those of the stores that have exactly one edge to them. */
static int64_t unshared_bytes(const hf_graph *graph, const hf_wide_column *sizes,
                              const hf_bits *stores)
{
    uint32_t count = graph->node_count;
    hf_bits *seen = hf_bits_new(count);
    hf_bits *shared = hf_bits_new(count);
    hf_run_ranges(
        graph->edge_count, count_edges_to_stores,
        &(store_census){graph, stores, (_Atomic hf_bits *)seen, (_Atomic hf_bits *)shared});
    int64_t bytes = 0;
    for (size_t node = 0; (node = hf_bits_next(stores, node, count)) < count; node++)
        bytes += hf_bits_has(shared, node) ? 0 : (int64_t)hf_wide_get(sizes, (uint32_t)node);
    hf_free(seen);
    hf_free(shared);
    return bytes;
}

hf_categories hf_count_categories(const hf_graph *graph, const hf_wide_column *sizes)
{
    hf_categories out = {.bytes[HF_CATEGORY_NATIVE] = (int64_t)graph->extra_native_bytes};
    hf_bits *stores = hf_bits_new(graph->node_count);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        hf_category category = category_of(graph, node);
        int64_t size = (int64_t)hf_wide_get(sizes, node);
        out.bytes[category] += size;
        if (category == HF_CATEGORY_NATIVE && hf_node_word(graph, node) == HF_WORD_BUFFER_BYTES)
            out.bytes[HF_CATEGORY_TYPED_ARRAYS] += size;
        uint32_t store =
            category == HF_CATEGORY_JS_ARRAYS ? hf_field(graph, node, HF_WORD_ELEMENTS) : HF_NONE;
        if (store != HF_NONE && hf_wide_get(sizes, store))
            hf_bits_add(stores, store);
    }
    int64_t store_bytes = unshared_bytes(graph, sizes, stores);
    out.bytes[HF_CATEGORY_JS_ARRAYS] += store_bytes;
    out.bytes[HF_CATEGORY_OTHER] -= store_bytes;
    hf_free(stores);
    return out;
}
