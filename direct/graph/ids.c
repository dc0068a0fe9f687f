/*
 * An object inherits its id from an object of the last read. The best match has the same address
 * and contents. The next best has only the same contents, as when it has moved. The last has the
 * same address and class, as when it has changed. An address alone must never be the id, since
 * analyses read age from an id's order.
 */
#include "direct/graph/ids.h"

#include "base/parallel.h"

/* The id of an old object that has passed it on, and of a new one that has none yet. */
enum { NO_ID = 0 };

void hf_id_memory_clear(hf_id_memory *memory)
{
    hf_free(memory->objects);
    *memory = (hf_id_memory){0};
}

void hf_give_new_ids(hf_graph *graph, uint32_t last_id)
{
    graph->id_base = last_id | 1;
}

typedef struct {
    const hf_graph *graph;
    const uint64_t *addresses;
    const uint32_t *data_hashes;
    uint64_t *text_hashes;
    uint32_t *own_hashes; /* of a node without its neighbours */
    hf_known_object *objects;
} survey;

static void hash_texts(void *context, size_t first, size_t end)
{
    survey *s = context;
    for (size_t i = first; i < end; i++)
        s->text_hashes[i] = hf_text_hash(hf_strings_get(&s->graph->strings, (uint32_t)i));
}

static void hash_nodes(void *context, size_t first, size_t end)
{
    survey *s = context;
    const hf_graph *graph = s->graph;
    for (size_t node = first; node < end; node++) {
        uint64_t class = hf_mix(s->text_hashes[graph->name[node]] + graph->type[node]);
        uint64_t own = hf_mix(class + hf_pair(graph->size.narrow[node], s->data_hashes[node]));
        s->objects[node] = (hf_known_object){s->addresses[node], own, (uint32_t) class, NO_ID};
        s->own_hashes[node] = hf_node_is_string(graph, (uint32_t)node) ? (uint32_t)own : 0;
    }
}

/* The strings that an object refers to are part of its contents, since they never change. */
static void hash_strings_held(void *context, size_t first, size_t end)
{
    enum { MOST_EDGES = 32 };
    survey *s = context;
    const hf_graph *graph = s->graph;
    for (size_t node = first; node < end; node++) {
        uint32_t last = HF_MIN(graph->first_edge[node + 1], graph->first_edge[node] + MOST_EDGES);
        uint64_t content = s->objects[node].content;
        for (uint32_t edge = graph->first_edge[node]; s->addresses[node] && edge < last; edge++) {
            uint32_t held = s->own_hashes[hf_edge_to(graph, edge)];
            content = held ? hf_mix(content + held) : content;
        }
        s->objects[node].content = content >> 1; /* which keeps it from being HF_MAP_ABSENT */
    }
}

static hf_known_object *describe_nodes(survey s)
{
    uint32_t string_count = hf_strings_count(&s.graph->strings);
    s.text_hashes = HF_NEW(uint64_t, string_count);
    s.own_hashes = HF_NEW(uint32_t, s.graph->node_count);
    s.objects = HF_NEW(hf_known_object, s.graph->node_count);
    hf_run_ranges(string_count, hash_texts, &s);
    hf_run_ranges(s.graph->node_count, hash_nodes, &s);
    hf_run_ranges(s.graph->node_count, hash_strings_held, &s);
    hf_free(s.text_hashes);
    hf_free(s.own_hashes);
    return s.objects;
}

static void inherit(hf_known_object *heir, hf_known_object *old)
{
    heir->id = old->id;
    old->id = NO_ID;
}

static void match_by_address(hf_known_object *now, size_t count, hf_id_memory *memory,
                             bool needs_content)
{
    hf_known_object *old = memory->objects;
    hf_known_object *end = old + memory->count;
    for (hf_known_object *object = now; object < now + count && old < end; object++) {
        while (old + 1 < end && old->address < object->address)
            old++;
        if (object->id == NO_ID && object->address && old->address == object->address &&
            old->class == object->class && (!needs_content || old->content == object->content))
            inherit(object, old);
    }
}

static void match_by_content(hf_known_object *now, size_t count, hf_id_memory *memory)
{
    hf_map first = {0};
    hf_indexes unmatched = {0};
    hf_indexes next = {0};
    for (size_t i = memory->count; i-- > 0;) {
        if (memory->objects[i].id == NO_ID)
            continue;
        uint64_t *slot = hf_map_slot(&first, memory->objects[i].content);
        HF_PUSH(&next, (uint32_t)*slot);
        *slot = unmatched.count;
        HF_PUSH(&unmatched, (uint32_t)i);
    }
    for (size_t i = 0; i < count && unmatched.count; i++) {
        uint32_t found = now[i].id == NO_ID ? hf_map_index(&first, now[i].content) : HF_NONE;
        if (found == HF_NONE)
            continue;
        inherit(&now[i], &memory->objects[unmatched.items[found]]);
        hf_map_put(&first, now[i].content, next.items[found]);
    }
    hf_map_clear(&first);
    hf_free(unmatched.items);
    hf_free(next.items);
}

void hf_carry_ids(hf_graph *graph, hf_id_memory *memory, const uint64_t *addresses,
                  const uint32_t *data_hashes)
{
    size_t count = graph->node_count;
    hf_known_object *now = describe_nodes(
        (survey){.graph = graph, .addresses = addresses, .data_hashes = data_hashes});
    if (memory->last_id >= HF_WIDE_ESCAPE - 2 * (count + 1)) /* the ids are used up */
        hf_id_memory_clear(memory);
    if (memory->count) {
        memory->objects[0].id = NO_ID;
        now[0].id = 1;
        match_by_address(now, count, memory, true);
        match_by_content(now, count, memory);
        match_by_address(now, count, memory, false);
    }
    hf_free(memory->objects);

    uint32_t last_id = memory->last_id | 1;
    graph->id.narrow = HF_NEW(uint32_t, count);
    for (size_t node = 0; node < count; node++) {
        if (now[node].id == NO_ID)
            now[node].id = node ? (last_id += 2) : 1;
        graph->id.narrow[node] = now[node].id;
    }
    *memory = (hf_id_memory){now, count, last_id};
}
