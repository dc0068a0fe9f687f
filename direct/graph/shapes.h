/* What a map says of its JavaScript objects: their class, and where their properties are. */
#ifndef HF_DIRECT_GRAPH_SHAPES_H
#define HF_DIRECT_GRAPH_SHAPES_H

#include "direct/graph/builder.h"

const hf_shape *hf_add_shape(hf_builder_thread *thread, hf_object object);

/* Valid until the next call. */
static inline const hf_shape *hf_shape_of(hf_builder_thread *thread, hf_object object)
{
    uint64_t known = hf_map_get(&thread->shape_of_map, hf_load64(object.bytes));
    return known == HF_MAP_ABSENT ? hf_add_shape(thread, object) : &thread->shapes.items[known];
}

/* For an object whose shape `may_have_tag`: that tag, or else the shape's class. */
hf_naming hf_tagged_class(hf_builder_thread *thread, hf_object object, const hf_shape *shape);

enum { HF_MOST_PROPERTY_EDGES = 3 };

/* Lists a property's edges, to its value and to a getter and a setter. Each `place` is a node. */
size_t hf_edges_of_property(hf_property *out, hf_builder_thread *thread,
                            const hf_properties *property);

/* The `prototype` of a function, if it has been made. */
hf_object hf_prototype_of_function(const hf_objects *objects, hf_object function);

#endif
