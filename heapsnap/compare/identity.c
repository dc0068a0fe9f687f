#include "heapsnap/compare/identity.h"

/* Strings and code change their type or name in place, so they say nothing. */
static bool is_witness(const hf_graph *graph, uint32_t node)
{
    return graph->type[node] == HF_NODE_OBJECT || graph->type[node] == HF_NODE_CLOSURE ||
           graph->type[node] >= HF_NODE_FOREIGN;
}

/* All of the first ids, whose objects tend to last, and ever fewer of the later ones. */
static bool is_sampled(uint64_t id)
{
    enum { ALL_BELOW = 1 << 16, SPARSEST = 256 };
    return hf_mix(hf_mix(id)) % HF_MIN(id / ALL_BELOW + 1, SPARSEST) == 0;
}

static uint64_t class_of(const hf_graph *graph, uint32_t node)
{
    hf_text name = hf_node_text(graph, node);
    name = hf_text_take(name, hf_text_find(name, hf_text_of("("))); /* Hermes lists properties */
    return (hf_text_hash(name) + graph->type[node]) >> 1;
}

hf_fingerprint hf_take_fingerprint(const hf_graph *graph)
{
    hf_fingerprint print = {.checksum = graph->edge_count + hf_mix(graph->round)};
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint64_t id = hf_node_id(graph, node);
        print.checksum += hf_mix(id ^ hf_mix(hf_wide_get(&graph->size, node) + node));
        if (hf_id_is_lasting(id))
            print.last_id = HF_MAX(print.last_id, id);
        if (is_witness(graph, node) && is_sampled(id))
            hf_map_put(&print.classes, id & INT64_MAX, class_of(graph, node));
    }
    if (hf_node_id(graph, graph->root) != 1) /* Bun's and Julia's ids are in no order */
        print.last_id = 0;
    return print;
}

void hf_fingerprint_clear(hf_fingerprint *print)
{
    hf_map_clear(&print->classes);
}

static size_t count_classes(const hf_fingerprint *print)
{
    hf_map classes = {0};
    for (size_t i = 0; i < print->classes.capacity; i++)
        if (print->classes.entries[i].key != HF_MAP_ABSENT)
            hf_map_put(&classes, print->classes.entries[i].value, true);
    size_t count = classes.count;
    hf_map_clear(&classes);
    return count;
}

/*
 * V8 knows an object by its address, so a new one can inherit the id of one that died there. That
 * touches the few classes that churn. Two runs of one program mix up at least a tenth of all the
 * names, however many of their other objects agree. So classes are counted, and not objects,
 * and on both sides: where one run has a table of plain objects, only the other has many names.
 *
 * Two runtimes may number their objects in such different ranges that hardly any ids meet, and so
 * none disagree. In one process, the built-in functions alone keep a good share of the names.
 */
bool hf_share_ids(const hf_fingerprint *a, const hf_fingerprint *b)
{
    enum { TOLERATED_ONE_IN = 25, KEPT_ONE_IN = 8 };
    hf_map kept = {0};
    hf_map changed_in_a = {0};
    hf_map changed_in_b = {0};
    for (size_t i = 0; i < a->classes.capacity; i++) {
        hf_map_entry entry = a->classes.entries[i];
        uint64_t other =
            entry.key == HF_MAP_ABSENT ? HF_MAP_ABSENT : hf_map_get(&b->classes, entry.key);
        if (other == HF_MAP_ABSENT)
            continue;
        hf_map_put(other == entry.value ? &kept : &changed_in_a, entry.value, true);
        if (other != entry.value)
            hf_map_put(&changed_in_b, other, true);
    }
    size_t changed_count = HF_MAX(changed_in_a.count, changed_in_b.count);
    bool share = kept.count > 0 && changed_count * TOLERATED_ONE_IN <= kept.count &&
                 kept.count * KEPT_ONE_IN >= HF_MIN(count_classes(a), count_classes(b));
    hf_map_clear(&kept);
    hf_map_clear(&changed_in_a);
    hf_map_clear(&changed_in_b);
    return share;
}
