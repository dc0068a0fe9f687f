/*
 * V8 names a class by the constructor in its map. Failing that, it takes the first
 * Symbol.toStringTag or `constructor` up the prototypes, and last the object's type.
 */
#include "direct/graph/shapes.h"

#include "base/bits.h"
#include "direct/graph/functions.h"
#include "direct/graph/labels.h"

/* In a damaged heap, either chain could be a cycle. A map has at most 1,020 properties. */
enum { MOST_BACK_POINTERS = 2048, MOST_PROTOTYPES = 256 };

/* Objects that are used as dictionaries can each have a map of their own. */
enum { MOST_KEPT_PROPERTIES = 1 << 20 };

static const hf_naming NO_CLASS = {HF_NAME_EMPTY, HF_NONE};

static hf_object prototype_of(const hf_objects *objects, hf_object object)
{
    return hf_object_at(objects, hf_load64(object.map + objects->layout->at.map.prototype));
}

static bool has_prototype_slot(const hf_layout *layout, hf_object object)
{
    return hf_is_function(layout, object) &&
           layout->at.function.prototype_or_map <
               object.map[layout->at.map.first_property] * HF_WORD_BYTES;
}

hf_object hf_prototype_of_function(const hf_objects *objects, hf_object function)
{
    const hf_layout *layout = objects->layout;
    uint64_t offset = layout->at.function.prototype_or_map;
    hf_object found = hf_object_at(
        objects, has_prototype_slot(layout, function) ? hf_word_of(function, offset) : 0);
    return found.type == layout->type.map ? hf_member(objects, found, layout->at.map.prototype)
                                          : found;
}

static hf_naming class_by_constructor(hf_builder_thread *thread, hf_object function)
{
    if (!hf_is_function(thread->layout, function))
        return NO_CLASS;
    hf_object shared = hf_member(&thread->objects, function, thread->layout->at.function.shared);
    hf_object name = hf_debug_name(&thread->objects, shared);
    if (!hf_string_length(thread->layout, name) || hf_string_is(thread->layout, name, "Object"))
        return NO_CLASS;
    return (hf_naming){hf_string_label(thread, name),
                       hf_naming_of_function(thread, function).location};
}

/* The map of a subclass's instance has the base's constructor, and another prototype than that. */
static hf_naming class_by_map(hf_builder_thread *thread, hf_object object)
{
    const hf_objects *objects = &thread->objects;
    uint64_t offset = thread->layout->at.map.constructor;
    hf_object found = hf_object_at(objects, hf_load64(object.map + offset));
    for (int i = 0; found.type == thread->layout->type.map && i < MOST_BACK_POINTERS; i++)
        found = hf_member(objects, found, offset);
    bool is_own =
        hf_prototype_of_function(objects, found).bytes == prototype_of(objects, object).bytes;
    return is_own ? class_by_constructor(thread, found) : NO_CLASS;
}

static bool is_tag_key(const hf_objects *objects, hf_object key)
{
    return key.type == objects->layout->type.symbol &&
           hf_string_is(objects->layout, hf_member(objects, key, objects->layout->at.symbol.name),
                        "Symbol.toStringTag");
}

static hf_naming class_by_tag(hf_builder_thread *thread, hf_object object)
{
    for (hf_properties p = hf_properties_of(&thread->objects, object); hf_next_property(&p);)
        if (is_tag_key(&thread->objects, p.key))
            return (hf_naming){hf_string_label(thread, hf_object_at(&thread->objects, p.value)),
                               HF_NONE};
    return NO_CLASS;
}

/* What one prototype says, without those above it. */
static hf_naming class_by_prototype(hf_builder_thread *thread, hf_object prototype)
{
    uint64_t known = hf_map_get(&thread->class_of_prototype, hf_address_of(prototype));
    if (known != HF_MAP_ABSENT)
        return hf_unpack_naming(known);
    hf_naming class = class_by_tag(thread, prototype);
    uint64_t constructor = 0;
    if (class.label == HF_NAME_EMPTY &&
        hf_find_property(&constructor, &thread->objects, prototype, "constructor"))
        class = class_by_constructor(thread, hf_object_at(&thread->objects, constructor));
    hf_map_put(&thread->class_of_prototype, hf_address_of(prototype), hf_pack_naming(class));
    return class;
}

static hf_naming inherited_class(hf_builder_thread *thread, hf_object object)
{
    hf_object prototype = prototype_of(&thread->objects, object);
    for (int i = 0; hf_is_js_object(thread->layout, prototype) && i < MOST_PROTOTYPES; i++) {
        hf_naming class = class_by_prototype(thread, prototype);
        if (class.label != HF_NAME_EMPTY)
            return class;
        prototype = prototype_of(&thread->objects, prototype);
    }
    hf_label name = thread->shared->layout_names[thread->layout->types[object.type].name];
    return (hf_naming){name == HF_NAME_EMPTY ? HF_NAME_OBJECT : name, HF_NONE};
}

size_t hf_edges_of_property(hf_property *out, hf_builder_thread *thread,
                            const hf_properties *property)
{
    const hf_layout *layout = thread->layout;
    hf_object value = hf_object_at(&thread->objects, property->value);
    /* V8 computes some properties in C++, such as an array's length, and shows no edge. */
    if (!value.page || value.type == layout->type.accessor_info)
        return 0;
    size_t count = 0;
    out[count++] =
        (hf_property){hf_key_label(thread, "", property->key), HF_IN_MAP, hf_node_of(value)};
    for (int is_setter = 0; value.type == layout->type.accessor_pair && is_setter < 2;
         is_setter++) {
        hf_object function =
            hf_member(&thread->objects, value,
                      is_setter ? layout->at.accessors.setter : layout->at.accessors.getter);
        if (function.page && function.type != layout->type.oddball)
            out[count++] =
                (hf_property){hf_key_label(thread, is_setter ? "set " : "get ", property->key),
                              HF_IN_MAP, hf_node_of(function)};
    }
    return count;
}

static void list_properties(hf_shape *shape, hf_builder_thread *thread, hf_object object)
{
    for (hf_properties p = hf_properties_of(&thread->objects, object); hf_next_property(&p);) {
        shape->may_have_tag |= is_tag_key(&thread->objects, p.key);
        HF_RESERVE(&thread->properties, thread->properties.count + HF_MOST_PROPERTY_EDGES);
        hf_property *next = thread->properties.items + thread->properties.count;
        if (p.home == HF_IN_MAP) {
            thread->properties.count += hf_edges_of_property(next, thread, &p);
        } else if (!p.is_boxed) {
            *next = (hf_property){hf_key_label(thread, "", p.key), p.home, (uint32_t)p.offset};
            thread->properties.count++;
            if (p.home == HF_IN_OBJECT)
                hf_bits_add(shape->property_words, p.offset / HF_WORD_BYTES);
        }
    }
    shape->property_count = (uint32_t)thread->properties.count - shape->first_property;
}

const hf_shape *hf_add_shape(hf_builder_thread *thread, hf_object object)
{
    if (thread->properties.count > MOST_KEPT_PROPERTIES) {
        hf_map_clear(&thread->shape_of_map);
        thread->shapes.count = thread->properties.count = 0;
    }

    hf_shape shape = {.first_property = (uint32_t)thread->properties.count,
                      .class = class_by_map(thread, object),
                      .may_have_tag = hf_is_dictionary(thread->layout, object),
                      .has_prototype_slot = has_prototype_slot(thread->layout, object),
                      .prototype_node = hf_node_of(prototype_of(&thread->objects, object))};
    if (!hf_is_dictionary(thread->layout, object))
        list_properties(&shape, thread, object);
    if (shape.class.label == HF_NAME_EMPTY)
        shape.class = inherited_class(thread, object);
    else
        shape.may_have_tag = false;
    hf_map_put(&thread->shape_of_map, hf_load64(object.bytes), thread->shapes.count);
    HF_PUSH(&thread->shapes, shape);
    return &HF_LAST(&thread->shapes);
}

hf_naming hf_tagged_class(hf_builder_thread *thread, hf_object object, const hf_shape *shape)
{
    hf_naming own = class_by_tag(thread, object);
    return own.label == HF_NAME_EMPTY ? shape->class : own;
}
