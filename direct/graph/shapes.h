/* What a map says of its JavaScript objects: their class, and where their properties are. */
#ifndef HF_DIRECT_GRAPH_SHAPES_H
#define HF_DIRECT_GRAPH_SHAPES_H

#include "direct/graph/builder.h"

/* Valid until the next call. */
const hf_shape *hf_shape_of(hf_builder_thread *thread, hf_object object);

/* The class, as V8's snapshot names it, and the place of its constructor. */
hf_naming hf_class_of(hf_builder_thread *thread, hf_object object, const hf_shape *shape);

/* The `prototype` of a function, if it has been made. */
hf_object hf_prototype_of_function(const hf_objects *objects, hf_object function);

#endif
