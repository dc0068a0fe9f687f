/* React's fibers and Vue's instances, which go by the name of the component that they run. */
#ifndef HF_HEAPSNAP_OWNERS_COMPONENTS_H
#define HF_HEAPSNAP_OWNERS_COMPONENTS_H

#include "base/bits.h"
#include "base/map.h"
#include "heapsnap/graph.h"

typedef struct {
    uint32_t node;
    uint32_t name;     /* a string; HF_NONE for a fiber that is in no named component */
    uint32_t location; /* of its function, or HF_NONE */
    bool is_mounted;   /* in the page, which then holds it whatever else does */
    bool is_part;      /* a fiber for one of the component's elements, or its second fiber */
} hf_component;

/* Zeroed, there are none. */
typedef struct {
    HF_ARRAY(hf_component) all;
    hf_map by_node;
} hf_components;

hf_components hf_find_components(const hf_graph *graph, const hf_bits *detached);
void hf_components_clear(hf_components *components);

/* NULL unless the node is a fiber or an instance. */
static inline const hf_component *hf_component_of(const hf_components *components, uint32_t node)
{
    uint32_t number = components->all.count ? hf_map_index(&components->by_node, node) : HF_NONE;
    return number == HF_NONE ? NULL : &components->all.items[number];
}

#endif
