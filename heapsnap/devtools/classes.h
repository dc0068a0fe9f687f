/* Each object's class, as in DevTools' Summary. */
#ifndef HF_HEAPSNAP_DEVTOOLS_CLASSES_H
#define HF_HEAPSNAP_DEVTOOLS_CLASSES_H

#include "base/bits.h"
#include "base/sink.h"
#include "heapsnap/devtools/shapes.h"

/* Constructors of the same name in different places are different classes. */
typedef struct {
    uint32_t name;     /* in `names` */
    uint32_t location; /* or HF_NONE */
} hf_class;

typedef struct {
    uint32_t *class_of; /* per node */
    HF_ARRAY(hf_class) classes;
    hf_strings names;
    hf_shape_labels labels; /* empty if they were borrowed */
} hf_classes;

typedef struct {
    hf_shape_labels *borrowed_labels; /* NULL, or another snapshot's, so that the two compare */
    bool as_devtools; /* a name needs no evidence that it is the program's, only its spelling */
} hf_class_options;

hf_classes *hf_classes_new(const hf_graph *graph, const hf_bits *detached,
                           hf_class_options options);
void hf_classes_free(hf_classes *classes);

static inline hf_text hf_class_name(const hf_classes *classes, uint32_t class_index)
{
    return hf_strings_get(&classes->names, classes->classes.items[class_index].name);
}

/* Writes a native object's class: an element's is its tag, without the attributes. */
void hf_write_native_class(hf_sink *out, const hf_graph *graph, uint32_t node, bool detached);

#endif
