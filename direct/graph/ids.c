/*
 * An object inherits its id from an object of the last read. They are matched by address, contents
 * and place, and then by fewer of those. An address alone must never be the id, since analyses read
 * age from an id's order.
 */
#include "direct/graph/ids.h"

#include "base/bits.h"
#include "base/parallel.h"
#include "direct/graph/labels.h"

/* The id of an old object that has passed it on, and of a new one that has none yet. */
enum { NO_ID = 0 };

/* In `cache.set(key, {})`, it takes three references to lead from `cache` to the value. */
enum { REFERENCES = 3 };

/* An object with more references than this is taken for a collection. */
enum { MOST_FIELDS = 32 };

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
    uint64_t *holders;    /* of each node: hf_pair(the hash of a reference, the node that has it) */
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
        s->objects[node] = (hf_known_object){
            .address = s->addresses[node], .content = own, .class = (uint16_t) class};
        s->holders[node] = UINT64_MAX;
        s->own_hashes[node] = hf_node_is_string(graph, (uint32_t)node) ? (uint32_t)own : 0;
    }
}

/* The strings that an object refers to are part of its contents, since they never change. */
static void hash_strings_held(void *context, size_t first, size_t end)
{
    survey *s = context;
    const hf_graph *graph = s->graph;
    for (size_t node = first; node < end; node++) {
        uint32_t last = HF_MIN(graph->first_edge[node + 1], graph->first_edge[node] + MOST_FIELDS);
        uint64_t content = s->objects[node].content;
        for (uint32_t edge = graph->first_edge[node]; s->addresses[node] && edge < last; edge++) {
            uint32_t held = s->own_hashes[hf_edge_to(graph, edge)];
            content = held ? hf_mix(content + held) : content;
        }
        s->objects[node].content = content;
    }
}

/* Of all references to an object, the one with the lowest hash wins, so every read picks alike. */
static void choose_holders(void *context, size_t first, size_t end)
{
    survey *s = context;
    const hf_graph *graph = s->graph;
    for (uint32_t node = (uint32_t)first; node < end; node++) {
        if (!s->addresses[node]) /* what the stack and the handles hold changes all the time */
            continue;
        HF_FOR_EDGES (edge, graph, node) {
            if (hf_edge_type_of(graph, edge) == HF_EDGE_WEAK)
                continue;
            uint32_t name = hf_string_of_edge_label(graph, edge);
            uint64_t hash =
                hf_mix(s->objects[node].class + (name == HF_NONE ? 0 : s->text_hashes[name]));
            uint64_t offer = hf_pair((uint32_t)hash, node);
            uint64_t *holder = &s->holders[hf_edge_to(graph, edge)];
            uint64_t lowest = __atomic_load_n(holder, __ATOMIC_RELAXED);
            while (offer < lowest &&
                   !__atomic_compare_exchange_n(holder, &lowest, offer, true, __ATOMIC_RELAXED,
                                                __ATOMIC_RELAXED))
                continue;
        }
    }
}

static void hash_places(void *context, size_t first, size_t end)
{
    survey *s = context;
    for (size_t node = first; node < end; node++) {
        uint64_t place = 0;
        uint32_t at = (uint32_t)node;
        for (int i = 0; i < REFERENCES && at != HF_NONE; i++) {
            place = hf_mix(place + (s->holders[at] >> 32));
            at = (uint32_t)s->holders[at];
        }
        s->objects[node].place = (uint16_t)place;
    }
}

/* Fills in `holders` and `objects`, which the caller frees. */
static survey describe_nodes(survey s)
{
    uint32_t string_count = hf_strings_count(&s.graph->strings);
    s.text_hashes = HF_NEW(uint64_t, string_count);
    s.own_hashes = HF_NEW(uint32_t, s.graph->node_count);
    s.holders = HF_NEW(uint64_t, s.graph->node_count);
    s.objects = HF_NEW(hf_known_object, s.graph->node_count);
    hf_run_ranges(string_count, hash_texts, &s);
    hf_run_ranges(s.graph->node_count, hash_nodes, &s);
    hf_run_ranges(s.graph->node_count, hash_strings_held, &s);
    hf_run_ranges(s.graph->node_count, choose_holders, &s);
    hf_run_ranges(s.graph->node_count, hash_places, &s);
    hf_free(s.text_hashes);
    hf_free(s.own_hashes);
    return s;
}

static void inherit(hf_known_object *heir, hf_known_object *old)
{
    heir->id = old->id;
    old->id = NO_ID;
}

/* What two objects must have in common. These are flags, and each includes the class. */
typedef enum { SAME_CLASS, SAME_CONTENT, SAME_PLACE } likeness;

static uint64_t key_of(const hf_known_object *object, likeness wanted)
{
    uint64_t key = wanted & SAME_CONTENT ? object->content : object->class;
    key = wanted & SAME_PLACE ? hf_mix(key + object->place) : key;
    return key >> 1; /* which keeps it from being HF_MAP_ABSENT */
}

static void match_unmoved(hf_known_object *now, size_t count, hf_id_memory *memory, likeness wanted)
{
    hf_known_object *old = memory->objects;
    hf_known_object *end = old + memory->count;
    for (hf_known_object *object = now; object < now + count && old < end; object++) {
        while (old + 1 < end && old->address < object->address)
            old++;
        if (object->id == NO_ID && object->address && old->address == object->address &&
            key_of(old, wanted) == key_of(object, wanted))
            inherit(object, old);
    }
}

/*
 * Those that are like no old object, and so are new. Others that are left to match, and have
 * several look-alikes, go into `doubtful`. The caller frees the result.
 */
static hf_bits *find_unlike(hf_indexes *doubtful, const survey *s, const hf_id_memory *memory)
{
    const hf_known_object *old = memory->objects;
    const hf_known_object *end = old + memory->count;
    hf_map look_alikes = {0};
    for (const hf_known_object *object = old; object < end; object++)
        if (object->id != NO_ID)
            (void)hf_map_add(&look_alikes, key_of(object, SAME_CONTENT), 1);
    hf_bits *unlike = hf_bits_new(s->graph->node_count);
    for (uint32_t node = 0; node < s->graph->node_count; node++) {
        const hf_known_object *object = &s->objects[node];
        if (object->id != NO_ID || !object->address)
            continue;
        while (old + 1 < end && old->address < object->address)
            old++;
        uint64_t count = hf_map_get(&look_alikes, key_of(object, SAME_CONTENT));
        if (count == HF_MAP_ABSENT &&
            (old->address != object->address || old->class != object->class))
            hf_bits_add(unlike, node);
        else if (count != HF_MAP_ABSENT && count > 1)
            HF_PUSH(doubtful, node);
    }
    hf_map_clear(&look_alikes);
    return unlike;
}

/* A collection changes as it fills, and gets new storage, while its entries stay. */
static bool is_collection(const hf_graph *graph, uint32_t node)
{
    return graph->type[node] == HF_NODE_STORAGE ||
           graph->first_edge[node + 1] - graph->first_edge[node] > MOST_FIELDS;
}

/*
 * The callback of a new timer looks like that of any timer that has fired. With that one's id, it
 * would seem to have lasted. So a look-alike is new if its holder is. The caller frees the result.
 */
static hf_bits *find_new(const survey *s, const hf_id_memory *memory)
{
    hf_indexes doubtful = {0};
    hf_bits *found = find_unlike(&doubtful, s, memory);
    hf_indexes parts = {0};
    for (int depth = 0; depth < REFERENCES; depth++) {
        for (size_t i = 0; i < doubtful.count; i++) {
            uint32_t holder = (uint32_t)s->holders[doubtful.items[i]];
            if (holder != HF_NONE && hf_bits_has(found, holder) && !is_collection(s->graph, holder))
                HF_PUSH(&parts, doubtful.items[i]);
        }
        while (parts.count)
            hf_bits_add(found, parts.items[--parts.count]);
    }
    hf_free(parts.items);
    hf_free(doubtful.items);
    return found;
}

static void match_moved(const survey *s, const hf_bits *new_ones, hf_id_memory *memory,
                        likeness wanted)
{
    hf_known_object *now = s->objects;
    hf_map first = {0};
    hf_indexes unmatched = {0};
    hf_indexes next = {0};
    for (size_t i = memory->count; i-- > 0;) {
        if (memory->objects[i].id == NO_ID)
            continue;
        uint64_t *slot = hf_map_slot(&first, key_of(&memory->objects[i], wanted));
        HF_PUSH(&next, (uint32_t)*slot);
        *slot = unmatched.count;
        HF_PUSH(&unmatched, (uint32_t)i);
    }
    for (uint32_t i = 0; i < s->graph->node_count && unmatched.count; i++) {
        bool may_be_old = now[i].id == NO_ID && !hf_bits_has(new_ones, i);
        uint32_t found = may_be_old ? hf_map_index(&first, key_of(&now[i], wanted)) : HF_NONE;
        if (found == HF_NONE)
            continue;
        inherit(&now[i], &memory->objects[unmatched.items[found]]);
        hf_map_put(&first, key_of(&now[i], wanted), next.items[found]);
    }
    hf_map_clear(&first);
    hf_free(unmatched.items);
    hf_free(next.items);
}

/* The best likeness comes first. */
static void match_objects(const survey *s, hf_id_memory *memory)
{
    hf_known_object *now = s->objects;
    size_t count = s->graph->node_count;
    memory->objects[0].id = NO_ID;
    now[0].id = 1;
    match_unmoved(now, count, memory, SAME_CONTENT | SAME_PLACE);
    hf_bits *new_ones = find_new(s, memory);
    match_moved(s, new_ones, memory, SAME_CONTENT | SAME_PLACE); /* a collection has moved it */
    match_unmoved(now, count, memory, SAME_CONTENT);             /* it has another holder */
    match_moved(s, new_ones, memory, SAME_CONTENT);              /* both have happened */
    match_unmoved(now, count, memory, SAME_CLASS);               /* it has changed */
    hf_free(new_ones);
}

void hf_carry_ids(hf_graph *graph, hf_id_memory *memory, const uint64_t *addresses,
                  const uint32_t *data_hashes)
{
    size_t count = graph->node_count;
    survey s = describe_nodes(
        (survey){.graph = graph, .addresses = addresses, .data_hashes = data_hashes});
    hf_known_object *now = s.objects;
    if (memory->last_id >= HF_WIDE_ESCAPE - 2 * (count + 1)) /* the ids are used up */
        hf_id_memory_clear(memory);
    if (memory->count)
        match_objects(&s, memory);
    hf_free(s.holders);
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
