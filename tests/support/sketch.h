/* Small heaps for tests. They are written out as snapshots and go through the real reader. */
#ifndef HF_TESTS_SKETCH_H
#define HF_TESTS_SKETCH_H

#include "heapsnap/heap.h"

typedef struct {
    hf_node_type type;
    uint32_t name, size;
    bool is_embedders; /* its id is 2n, which tells no age */
} sketch_node;

typedef struct {
    hf_edge_type type;
    uint32_t from, to, name;
} sketch_edge;

typedef struct {
    uint32_t node, script, line;
} sketch_location;

/* The first node is the root. Node n has the id 2n + 1. Zeroed, a sketch is empty. */
typedef struct {
    HF_ARRAY(sketch_node) nodes;
    HF_ARRAY(sketch_edge) edges;
    HF_ARRAY(sketch_location) locations;
    hf_strings names;
} sketch;

void sketch_clear(sketch *s);

/* With an empty name, node 7 is "n7" and edge 7 is "e7". */
uint32_t sketch_add_node(sketch *s, hf_node_type type, hf_text name, uint32_t size);
void sketch_add_edge(sketch *s, hf_edge_type type, uint32_t from, uint32_t to, hf_text name);

/* Says where a closure's function or an object's class is. This adds the nodes of a script. */
void sketch_locate(sketch *s, uint32_t node, hf_text path, uint32_t line);

/* Adds both edges of a WeakMap's entry. */
void sketch_add_pair(sketch *s, uint32_t table, uint32_t key, uint32_t value);

/* Nodes and edges of every type, with orphans, cycles of garbage and often a page. */
sketch random_sketch(uint64_t *seed, uint32_t node_count);

/* The caller frees the heap. */
hf_heap *heap_of_sketch(const sketch *s);

/*
 * In `edges`, "a>b" is a property named b, "a~b" is weak, "a=b" a shortcut, "a-b" internal, and
 * "table[key]>value" a WeakMap's entry. In `sizes`, "a=8" gives a size, and a name that starts with
 * "store" is a backing store. The node "root" is the root.
 */
hf_heap *heap_of_text(const char *edges, const char *sizes);

uint32_t node_named(const hf_heap *heap, const char *name);

#endif
