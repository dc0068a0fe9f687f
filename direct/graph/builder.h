/* What the parts of the graph's builder share. */
#ifndef HF_DIRECT_GRAPH_BUILDER_H
#define HF_DIRECT_GRAPH_BUILDER_H

#include "direct/heap/properties.h"
#include "direct/heap/text.h"
#include "direct/heap/trace.h"

#include <pthread.h>

/*
 * A name that may not be in the graph's strings yet. Nearly all names are the text of a string in
 * the heap, or a number, so threads can give them without a lock. They are resolved at the end.
 */
typedef uint32_t hf_label;

typedef enum {
    HF_LABEL_STRING, /* one of the graph's strings */
    HF_LABEL_NODE,   /* the text of a string's node */
    HF_LABEL_NUMBER,
    HF_LABEL_PAIR, /* the description of an entry of a weak table */
} hf_label_kind;

enum { HF_LABEL_BITS = 30, HF_LABEL_MASK = (1 << HF_LABEL_BITS) - 1 };

static inline hf_label hf_label_of(hf_label_kind kind, uint64_t number)
{
    return (uint32_t)kind << HF_LABEL_BITS | (uint32_t)(number & HF_LABEL_MASK);
}

static inline hf_label_kind hf_label_kind_of(hf_label label)
{
    return (hf_label_kind)(label >> HF_LABEL_BITS);
}

/* The graph's first strings, so each of these is a label. */
#define HF_FIXED_NAMES(X)                                                                          \
    X(EMPTY, "")                                                                                   \
    X(OBJECT, "Object")                                                                            \
    X(MAP, "map")                                                                                  \
    X(TABLE, "table")                                                                              \
    X(PROTO, "__proto__")                                                                          \
    X(PROTOTYPE, "prototype")                                                                      \
    X(BACKING_STORE, "backing_store")                                                              \
    X(BUFFER_BYTES, "system / JSArrayBufferData")                                                  \
    X(PROXY, "system / JSProxy")                                                                   \
    X(BOUND, "native_bind")                                                                        \
    X(ROPE, "(concatenated string)")                                                               \
    X(SLICE, "(sliced string)")                                                                    \
    X(SYMBOL, "symbol")                                                                            \
    X(PRIVATE_SYMBOL, "private symbol")

enum {
#define HF_NAME(name, text) HF_NAME_##name,
    HF_FIXED_NAMES(HF_NAME)
#undef HF_NAME
};

/* A live entry of a WeakMap or a WeakSet. Its value is HF_NONE unless that is an object too. */
typedef struct {
    uint32_t table, slot, key, value;
} hf_weak_entry;

typedef struct {
    HF_ARRAY(hf_weak_entry) entries; /* in the order of their tables' nodes */
    HF_ARRAY(uint64_t) by_key;       /* for each entry with a value, hf_pair(key, entry), sorted */
} hf_weak_entries;

typedef struct {
    hf_objects objects;
    hf_graph *graph; /* whose names are labels until the end */
    hf_label layout_names[HF_LAYOUT_NAME_LIMIT];
    hf_weak_entries weak;
    bool wants_addresses, wants_hashes;
    uint64_t *addresses;   /* of each node, or 0 */
    uint32_t *data_hashes; /* of what each object holds besides pointers */

    pthread_mutex_t lock; /* for the graph's strings, scripts and locations, and for these */
    hf_map scripts;       /* by address */
    hf_map locations;     /* by script and position */
    HF_ARRAY(hf_indexes) line_starts; /* of each script */
} hf_builder;

/* A name, and the place in the source that goes with it, or HF_NONE. */
typedef struct {
    hf_label label;
    uint32_t location;
} hf_naming;

typedef struct {
    hf_label name;
    hf_property_home home;
    uint32_t place; /* the offset in the object or in its store, or else the value's node */
} hf_property;

/* What all objects with one map have in common. */
typedef struct {
    uint32_t first_property, property_count;
    hf_naming class;
    bool may_have_tag;       /* an object's own Symbol.toStringTag may name its class instead */
    bool has_prototype_slot; /* it is a function that can have a `prototype` */
    uint32_t prototype_node;
    uint64_t property_words[4]; /* a bit for each word of the object that is a property */
} hf_shape;

/* One thread of the builder, with what it has worked out so far. */
typedef struct {
    hf_builder *shared;
    hf_objects objects;
    const hf_layout *layout;
    hf_checked_maps maps;
    hf_sink text;
    hf_map shape_of_map;
    HF_ARRAY(hf_shape) shapes;
    HF_ARRAY(hf_property) properties;
    hf_map class_of_prototype, naming_of_shared;
    hf_map variables_of_scope; /* an index into `variables`, where a count precedes the labels */
    hf_indexes variables;
} hf_builder_thread;

static inline uint64_t hf_pack_naming(hf_naming naming)
{
    return hf_pair(naming.label, naming.location);
}

static inline hf_naming hf_unpack_naming(uint64_t packed)
{
    return (hf_naming){(uint32_t)(packed >> 32), (uint32_t)packed};
}

static inline uint32_t hf_node_of(hf_object object)
{
    return object.page ? hf_node_in(object.page, hf_pointer_to(object)) : HF_NONE;
}

#endif
