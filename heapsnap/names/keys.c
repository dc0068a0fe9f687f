#include "heapsnap/names/keys.h"

#include "heapsnap/names/names.h"

enum { FEWEST_KEYS = 16, MANY_KEYS = 64, COUNTLESS_KEYS = 1024 };
enum { UNJUDGED, IS_NAME, IS_DATA };

void hf_key_cache_clear(hf_key_cache *cache)
{
    hf_map_clear(&cache->objects);
    hf_free(cache->names);
    *cache = (hf_key_cache){0};
}

bool hf_is_data_key(hf_key_cache *cache, const hf_graph *graph, uint32_t name)
{
    if (!cache->names)
        cache->names = HF_NEW_ZEROED(uint8_t, hf_strings_count(&graph->strings));
    if (cache->names[name] == UNJUDGED)
        cache->names[name] = hf_is_own_key(graph, hf_graph_string(graph, name)) ? IS_NAME : IS_DATA;
    return cache->names[name] == IS_DATA;
}

static bool has_digit(hf_text key)
{
    for (size_t i = 0; i < key.length; i++)
        if (hf_is_digit(key.data[i]))
            return true;
    return false;
}

static bool is_property(const hf_graph *graph, uint32_t edge)
{
    return hf_edge_type_of(graph, edge) == HF_EDGE_PROPERTY;
}

static uint64_t class_at(const hf_graph *graph, uint32_t edge)
{
    return hf_class_of_value(graph, hf_edge_to(graph, edge));
}

/* Functions under many names make an API. */
static bool could_be_entries(uint64_t value_class)
{
    return value_class >> 32 == HF_NODE_OBJECT || value_class >> 32 == HF_NODE_STRING;
}

/* Boyer and Moore's majority vote. */
typedef struct {
    uint64_t leader;
    size_t lead;
} election;

static void vote(election *e, uint64_t candidate)
{
    e->leader = e->lead ? e->leader : candidate;
    e->lead += candidate == e->leader ? 1 : (size_t)-1;
}

/* Many properties, nearly all of one class or numbered. A few plain words make a record. */
static bool is_large_dictionary(const hf_graph *graph, uint32_t node)
{
    election classes = {0};
    size_t count = 0;
    size_t numbered = 0;
    HF_FOR_EDGES (edge, graph, node) {
        if (!is_property(graph, edge))
            continue;
        if (++count == COUNTLESS_KEYS)
            return true;
        numbered += has_digit(hf_edge_text(graph, edge));
        vote(&classes, class_at(graph, edge));
    }
    if (count >= FEWEST_KEYS && numbered * 5 >= count * 4)
        return true;
    size_t alike = 0;
    HF_FOR_EDGES (edge, graph, node)
        alike += is_property(graph, edge) && class_at(graph, edge) == classes.leader;
    return count >= MANY_KEYS && alike * 5 >= count * 4 && could_be_entries(classes.leader);
}

/*
 * In `{"jane.doe": [], bob_smith: [], mark: []}`, some code may use the word `mark`. It is a key
 * all the same, since the values are of one class and two thirds of the names are data.
 */
static bool is_small_dictionary(hf_key_cache *cache, const hf_graph *graph, uint32_t node)
{
    size_t data_count = 0;
    HF_FOR_EDGES (edge, graph, node)
        data_count +=
            is_property(graph, edge) && hf_is_data_key(cache, graph, graph->edge_name[edge]);
    if (data_count < 2) /* as for most objects, whose values are then not fetched */
        return false;
    uint64_t value_class = 0;
    size_t count = 0;
    HF_FOR_EDGES (edge, graph, node) {
        if (!is_property(graph, edge) || hf_edge_word(graph, edge) == HF_WORD_PROTO)
            continue;
        if (count++ && class_at(graph, edge) != value_class)
            return false;
        value_class = class_at(graph, edge);
    }
    return could_be_entries(value_class) && data_count * 3 >= count * 2;
}

static bool is_dictionary(hf_key_cache *cache, const hf_graph *graph, uint32_t node)
{
    if (graph->first_edge[node + 1] - graph->first_edge[node] < FEWEST_KEYS) {
        if (cache->last_small != node + 1)
            cache->last_verdict = is_small_dictionary(cache, graph, node);
        cache->last_small = node + 1;
        return cache->last_verdict;
    }
    uint64_t *verdict = hf_map_slot(&cache->objects, node);
    if (*verdict == HF_MAP_ABSENT)
        *verdict = is_large_dictionary(graph, node) || is_small_dictionary(cache, graph, node);
    return *verdict;
}

bool hf_is_dictionary_entry(hf_key_cache *cache, const hf_graph *graph, uint32_t holder,
                            uint32_t edge)
{
    bool is_instance = graph->location[holder] != HF_NONE;
    return !is_instance && hf_edge_word(graph, edge) != HF_WORD_PROTO &&
           is_dictionary(cache, graph, holder);
}

/* An array of numbers has few edges, so its indexes must be larger before they stand out. */
bool hf_is_index_a_key(const hf_graph *graph, uint32_t holder, uint32_t edge)
{
    enum { SMALLEST_KEY_OF_ARRAY = 10000 };
    uint32_t index = graph->edge_name[edge];
    bool is_array =
        graph->type[holder] != HF_NODE_OBJECT || hf_node_word(graph, holder) == HF_WORD_ARRAY;
    return index / 2 >= graph->first_edge[holder + 1] - graph->first_edge[holder] &&
           (!is_array || index >= SMALLEST_KEY_OF_ARRAY);
}
