/*
 * To keep ids stable between snapshots, V8 keeps a vector of each object's id, address and size,
 * in the order of the ids. It lies in malloc's memory, where a search for a known id finds it.
 */
#include "direct/learn/sample.h"

#include "base/sort.h"
#include "direct/memory/process.h"

typedef struct {
    uint32_t id, padding;
    uint64_t address;
    uint32_t bytes, flags;
} id_entry;

enum { BLOCK_BYTES = 4096, SEARCH_BYTES = 1 << 20 };

uint64_t hf_sample_number(hf_sample *sample, uint64_t address, size_t bytes)
{
    if (address % bytes || address >= HF_ADDRESS_LIMIT)
        return 0;
    uint64_t start = address - address % BLOCK_BYTES;
    uint64_t *index = hf_map_slot(&sample->block_at, start);
    if (*index == HF_MAP_ABSENT) {
        uint8_t *block = NULL;
        if (hf_space_mapping_at(sample->space, start)) {
            block = HF_NEW_ZEROED(uint8_t, BLOCK_BYTES);
            (void)hf_space_read(block, sample->space, start, BLOCK_BYTES);
        }
        *index = sample->blocks.count;
        HF_PUSH(&sample->blocks, block);
    }
    uint64_t number = 0;
    if (sample->blocks.items[*index])
        memcpy(&number, sample->blocks.items[*index] + (address - start), bytes);
    return number;
}

/* Objects that surely are in V8's heap, and so in the vector. */
static bool is_landmark(const hf_graph *graph, uint32_t node)
{
    return graph->type[node] == HF_NODE_CLOSURE;
}

/* Gives each id its entry's address, if the entry at `member` is one of a vector that has all. */
static bool read_vector(hf_map *entry_of, hf_sample *sample, uint64_t member)
{
    uint64_t entry = member;
    for (uint32_t id; (id = hf_sample_u32(sample, entry - sizeof(id_entry))) &&
                      id < hf_sample_u32(sample, entry);)
        entry -= sizeof(id_entry);
    hf_map_clear(entry_of);
    for (uint32_t last = 0, id; (id = hf_sample_u32(sample, entry)) > last; last = id) {
        hf_map_put(entry_of, id, entry);
        entry += sizeof(id_entry);
    }
    const hf_graph *graph = sample->graph;
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (is_landmark(graph, node) && !hf_map_has(entry_of, (uint32_t)hf_node_id(graph, node)))
            return false;
    return true;
}

static bool search_mapping(hf_map *entry_of, hf_sample *sample, const hf_mapping *mapping,
                           uint32_t id)
{
    uint64_t *words = HF_NEW(uint64_t, SEARCH_BYTES / HF_WORD_BYTES);
    bool is_found = false;
    for (uint64_t at = mapping->start; at < mapping->end && !is_found; at += SEARCH_BYTES) {
        size_t bytes = HF_MIN(mapping->end - at, SEARCH_BYTES);
        if (!hf_space_read(words, sample->space, at, bytes))
            break;
        for (size_t i = 0; i < bytes / HF_WORD_BYTES && !is_found; i++)
            is_found =
                (uint32_t)words[i] == id && read_vector(entry_of, sample, at + i * HF_WORD_BYTES);
    }
    hf_free(words);
    return is_found;
}

static int smallest_first(const void *context, uint32_t a, uint32_t b)
{
    const hf_mapping *mappings = context;
    return HF_ORDER(mappings[a].end - mappings[a].start, mappings[b].end - mappings[b].start);
}

/* The largest mappings are reservations that hold little, so they are searched last. */
static bool find_vector(hf_map *entry_of, hf_sample *sample)
{
    const hf_graph *graph = sample->graph;
    uint32_t last_id = 0;
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (is_landmark(graph, node))
            last_id = HF_MAX(last_id, (uint32_t)hf_node_id(graph, node));

    const hf_space *space = sample->space;
    uint32_t *order = hf_sorted_range(space->mappings.count, smallest_first, space->mappings.items);
    uint64_t least_bytes = graph->node_count / 2 * sizeof(id_entry);
    bool is_found = false;
    for (size_t i = 0; last_id && i < space->mappings.count && !is_found; i++) {
        const hf_mapping *mapping = &space->mappings.items[order[i]];
        if (mapping->is_writable && !mapping->is_file &&
            mapping->end - mapping->start > least_bytes)
            is_found = search_mapping(entry_of, sample, mapping, last_id);
    }
    hf_free(order);
    return is_found;
}

/* The vector also has things outside the heap, such as the bytes of an ArrayBuffer. */
static void add_object(hf_sample *sample, const hf_layout *layout, uint32_t node, uint64_t entry)
{
    uint64_t address = hf_sample_word(sample, entry + offsetof(id_entry, address));
    uint64_t map = hf_sample_word(sample, address) - 1;
    uint64_t map_of_map = hf_sample_word(sample, map) - 1;
    uint64_t type = hf_sample_number(sample, map + layout->at.map.type, 2);
    const hf_mapping *mapping = hf_space_mapping_at(sample->space, address);
    if (!mapping || type >= HF_TYPE_LIMIT || map_of_map != hf_sample_word(sample, map_of_map) - 1 ||
        hf_sample_number(sample, map_of_map + layout->at.map.type, 2) != layout->type.map ||
        hf_text_starts(hf_node_text(sample->graph, node), "Node / "))
        return;

    /* Some versions count an external string's characters, so a size in the map comes first. */
    uint64_t fixed_bytes = hf_sample_number(sample, map + layout->at.map.words, 1) * HF_WORD_BYTES;
    uint64_t bytes = hf_sample_u32(sample, entry + offsetof(id_entry, bytes));
    sample->objects[node] = (hf_sample_object){
        .address = address,
        .bytes = bytes && fixed_bytes ? fixed_bytes : bytes,
        .type = (uint16_t)type,
        .size_varies = !fixed_bytes,
        .is_read_only = !mapping->is_writable,
    };
    hf_map_put(&sample->node_at, address, node);
    HF_PUSH(&sample->of_type[type], node);
}

hf_status hf_sample_take(hf_sample *out, const hf_node_child *child, const hf_layout *layout,
                         hf_error *err)
{
    *out = (hf_sample){0};
    hf_status status = hf_space_of_process(&out->space, child->pid, err);
    if (status == HF_OK)
        status = hf_node_child_snapshot(&out->graph, child, err);
    if (status != HF_OK)
        return status;

    const hf_graph *graph = out->graph;
    out->objects = HF_NEW_ZEROED(hf_sample_object, graph->node_count);
    out->of_type = HF_NEW_ZEROED(hf_indexes, HF_TYPE_LIMIT);
    hf_map entry_of = {0};
    if (!find_vector(&entry_of, out))
        status = hf_fail(err, HF_USAGE, HF_NO_OFFSET, "its table of object ids was not found");
    for (uint32_t node = 0; status == HF_OK && node < graph->node_count; node++) {
        uint64_t entry = hf_map_get(&entry_of, (uint32_t)hf_node_id(graph, node));
        if (entry != HF_MAP_ABSENT && graph->type[node] != HF_NODE_SYNTHETIC)
            add_object(out, layout, node, entry);
    }
    hf_map_clear(&entry_of);
    return status;
}

void hf_sample_clear(hf_sample *sample)
{
    for (size_t i = 0; sample->of_type && i < HF_TYPE_LIMIT; i++)
        hf_free(sample->of_type[i].items);
    for (size_t i = 0; i < sample->blocks.count; i++)
        hf_free(sample->blocks.items[i]);
    hf_free(sample->blocks.items);
    hf_map_clear(&sample->block_at);
    hf_free(sample->of_type);
    hf_map_clear(&sample->node_at);
    hf_free(sample->objects);
    hf_graph_free(sample->graph);
    hf_space_free(sample->space);
    *sample = (hf_sample){0};
}
