/* Which properties are keys: those whose names are data, and all the others of a dictionary. */
#ifndef HF_HEAPSNAP_NAMES_KEYS_H
#define HF_HEAPSNAP_NAMES_KEYS_H

#include "heapsnap/graph.h"

/* Remembers the verdicts on names and objects. Zeroed, it is empty. */
typedef struct {
    uint8_t *names;      /* per string */
    hf_map objects;      /* the large ones */
    uint32_t last_small; /* that node plus 1: an object's properties are mostly asked for in turn */
    bool last_verdict;
} hf_key_cache;

void hf_key_cache_clear(hf_key_cache *cache);

/* Whether this string is data as a property's name, in any object. */
bool hf_is_data_key(hf_key_cache *cache, const hf_graph *graph, uint32_t name);

/* Whether a property is an entry of a dictionary, where even a word of the program's is data. */
bool hf_is_dictionary_entry(hf_key_cache *cache, const hf_graph *graph, uint32_t holder,
                            uint32_t edge);

/* Whether an element's index is far beyond the count of elements, as a customer's number is. */
bool hf_is_index_a_key(const hf_graph *graph, uint32_t holder, uint32_t edge);

/* Equal for values of one type and, if they are objects, of one class. */
static inline uint64_t hf_class_of_value(const hf_graph *graph, uint32_t node)
{
    uint32_t type = hf_node_is_string(graph, node) ? HF_NODE_STRING : graph->type[node];
    return hf_pair(type, type == HF_NODE_OBJECT ? graph->name[node] : 0);
}

#endif
