#include "direct/graph/edges.h"

#include "base/bits.h"
#include "direct/graph/functions.h"
#include "direct/graph/labels.h"
#include "direct/graph/shapes.h"

void hf_edge_list_clear(hf_edge_list *list)
{
    hf_free(list->edges.items);
    hf_free(list->taggings.items);
    hf_free(list->buffers.items);
    *list = (hf_edge_list){0};
}

/* Whether a program can have this constant. The hole, which marks a vacant slot, is not one. */
static bool is_value(const hf_layout *layout, hf_object constant)
{
    if (constant.type != layout->type.oddball)
        return constant.type < layout->type.oddball;
    return (int32_t)hf_smi(hf_word_of(constant, layout->at.oddball.kind)) !=
           layout->at.oddball.hole_kind;
}

static inline uint32_t node_of_value(const hf_objects *objects, uint64_t word)
{
    const hf_page *page = hf_is_strong(word) ? hf_page_of(objects, word) : NULL;
    if (!page || (hf_is_read_only(page) && !is_value(objects->layout, hf_object_at(objects, word))))
        return HF_NONE;
    return hf_node_in(page, word);
}

static void add_dictionary(hf_edge_list *out, hf_builder_thread *thread, hf_object object)
{
    for (hf_properties p = hf_properties_of(&thread->objects, object); hf_next_property(&p);) {
        hf_property edges[HF_MOST_PROPERTY_EDGES];
        for (size_t i = 0, count = hf_edges_of_property(edges, thread, &p); i < count; i++)
            hf_add_edge(out, HF_EDGE_PROPERTY, edges[i].name, edges[i].place);
    }
}

static void add_properties(hf_edge_list *out, hf_builder_thread *thread, hf_object object,
                           const hf_shape *shape)
{
    if (hf_is_dictionary(thread->layout, object)) {
        add_dictionary(out, thread, object);
        return;
    }
    const hf_objects *objects = &thread->objects;
    hf_object store = {0};
    for (uint32_t i = 0; i < shape->property_count; i++) {
        hf_property property = thread->properties.items[shape->first_property + i];
        uint32_t target = property.place;
        if (property.home == HF_IN_OBJECT) {
            target = hf_node_at(objects, hf_load64(object.bytes + property.place));
        } else if (property.home == HF_IN_STORE) {
            if (!store.bytes)
                store = hf_member(objects, object, thread->layout->at.object.properties);
            target = hf_node_at(objects, hf_word_of(store, property.place));
        }
        hf_add_edge(out, HF_EDGE_PROPERTY, property.name, target);
    }
}

/* An index from 2^31 up is no small integer, and is kept as a number object. */
static bool read_index(uint32_t *out, const hf_objects *objects, uint64_t key)
{
    *out = hf_smi(key);
    if (!hf_is_pointer(key))
        return true;
    hf_object number = hf_object_at(objects, key);
    double value = 0;
    memcpy(&value, number.bytes + HF_WORD_BYTES, sizeof value);
    bool is_index =
        number.type == objects->layout->type.heap_number && value >= 0 && value <= UINT32_MAX;
    *out = is_index ? (uint32_t)value : 0;
    return is_index;
}

static void add_elements(hf_edge_list *out, const hf_objects *objects, hf_object object)
{
    const hf_object_layout *at = &objects->layout->at;
    uint32_t kind = hf_bit_field_get(at->map.elements_kind, object.map[at->map.bits2]);
    bool is_dense = kind == at->object.packed_kind || kind == at->object.holey_kind;
    uint64_t pointer = hf_load64(object.bytes + at->object.elements);
    const hf_page *page = hf_page_of(objects, pointer);
    if (!page || hf_is_read_only(page) || (!is_dense && kind != at->object.dictionary_kind))
        return;

    hf_object store = hf_object_at(objects, pointer);
    uint64_t end = hf_object_bytes(objects, store);
    uint32_t index = 0;
    if (is_dense) {
        for (uint64_t item = at->array.items; item < end; item += HF_WORD_BYTES)
            hf_add_edge(out, HF_EDGE_ELEMENT, index++,
                        node_of_value(objects, hf_load64(store.bytes + item)));
        return;
    }
    for (uint64_t entry = at->array.number_entries; entry < end; entry += HF_ENTRY_BYTES)
        if (read_index(&index, objects, hf_word_of(store, entry)))
            hf_add_edge(out, HF_EDGE_ELEMENT, index,
                        node_of_value(objects, hf_word_of(store, entry + HF_WORD_BYTES)));
}

/* The arguments are the last field of a bound function. */
static void add_bound_arguments(hf_edge_list *out, hf_builder_thread *thread, hf_object function)
{
    const hf_layout *layout = thread->layout;
    uint64_t last_word = function.map[layout->at.map.first_property] - 1U;
    hf_object arguments = hf_member(&thread->objects, function, last_word * HF_WORD_BYTES);
    uint64_t end = hf_object_bytes(&thread->objects, arguments);
    for (uint64_t at = layout->at.array.items; at < end; at += HF_WORD_BYTES) {
        uint32_t target = hf_node_at(&thread->objects, hf_word_of(arguments, at));
        if (target == HF_NONE)
            continue;
        hf_sink_puts(hf_sink_reset(&thread->text), "bound_argument_");
        hf_sink_unsigned(&thread->text, (at - layout->at.array.items) / HF_WORD_BYTES);
        hf_add_edge(out, HF_EDGE_SHORTCUT,
                    hf_text_label(thread->shared, hf_sink_contents(&thread->text)), target);
    }
}

static void add_buffer_memory(hf_edge_list *out, hf_backing_store store)
{
    if (!store.address)
        return;
    HF_PUSH(&out->buffers, (hf_buffer_memory){out->edges.count, store.address, store.bytes});
    hf_add_edge(out, HF_EDGE_INTERNAL, HF_NAME_BACKING_STORE, 0);
}

static void add_js_edges(hf_edge_list *out, hf_builder_thread *thread, hf_object object,
                         const hf_shape *shape)
{
    const hf_layout *layout = thread->layout;
    add_properties(out, thread, object, shape);
    add_elements(out, &thread->objects, object);
    hf_add_edge(out, HF_EDGE_PROPERTY, HF_NAME_PROTO, shape->prototype_node);
    if (shape->has_prototype_slot) {
        hf_object prototype = hf_prototype_of_function(&thread->objects, object);
        if (hf_is_js_object(layout, prototype))
            hf_add_edge(out, HF_EDGE_PROPERTY, HF_NAME_PROTOTYPE, hf_node_of(prototype));
    } else if (object.type == layout->type.bound_function) {
        add_bound_arguments(out, thread, object);
    } else if (object.type == layout->type.array_buffer) {
        add_buffer_memory(out, hf_backing_store_of(&thread->objects, object));
    }
}

/* V8 writes no edge from a field to undefined, to an empty array, or to their like. */
static bool is_shown_constant(const hf_layout *layout, hf_object constant)
{
    return hf_is_string(layout, constant) || constant.type == layout->type.symbol ||
           constant.type == layout->type.shared_info;
}

static inline void add_field(hf_edge_list *out, hf_builder_thread *thread, const hf_body *body,
                             uint64_t index, uint64_t word)
{
    const hf_objects *objects = &thread->objects;
    hf_page *page = hf_page_of(objects, word);
    if (!page ||
        (hf_is_read_only(page) &&
         !is_shown_constant(thread->layout, hf_object_on(objects, &thread->maps, page, word))))
        return;
    uint32_t target = hf_node_in(page, word);
    if (target == HF_NONE)
        return;
    const hf_field_rule *rule = hf_rule_for(objects, body, index, word);
    uint8_t type = !hf_is_strong(word) ? HF_EDGE_WEAK : rule ? rule->edge_type : body->other_edge;
    /* The one field that is a property, a function's prototype, has its edge already. */
    if (type == HF_EDGE_IGNORED || type == HF_EDGE_PROPERTY)
        return;
    if (rule && rule->has_tag)
        HF_PUSH(&out->taggings, (hf_tagging){target, rule});

    uint64_t number = index >= body->type->first_item ? index - body->type->first_item : index;
    hf_label name = hf_edge_type_has_index(type) ? (uint32_t)number
                    : rule && rule->name         ? thread->shared->layout_names[rule->name]
                                                 : hf_label_of(HF_LABEL_NUMBER, number);
    hf_add_edge(out, type, name, target);
}

static bool has_variables(const hf_layout *layout, hf_object object)
{
    return hf_type_is_in(layout->type.contexts, object.type) &&
           object.type != layout->type.native_context;
}

HF_INLINES_ALL void hf_add_edges_of(hf_edge_list *out, hf_builder_thread *thread,
                                    const hf_object *object, uint64_t bytes, const hf_shape *shape)
{
    const hf_layout *layout = thread->layout;
    hf_body body = hf_body_of(layout, *object, bytes);
    hf_variables variables = {0};
    if (shape)
        add_js_edges(out, thread, *object, shape);
    else if (has_variables(layout, *object))
        variables = hf_variables_of(
            thread, hf_word_of(*object, (uint64_t)HF_CONTEXT_SCOPE_WORD * HF_WORD_BYTES),
            body.tagged_words);

    for (uint64_t i = 1; i < body.tagged_words; i++) {
        uint64_t word = hf_load64(object->bytes + i * HF_WORD_BYTES);
        if (!hf_is_pointer(word) ||
            (shape && i <= UINT8_MAX && hf_bits_has(shape->property_words, i)))
            continue;
        uint64_t variable = i - HF_CONTEXT_HEADER_WORDS;
        if (variable < variables.count && variables.labels[variable] != HF_NONE)
            hf_add_edge(out, HF_EDGE_VARIABLE, variables.labels[variable],
                        hf_node_at(&thread->objects, word));
        else
            add_field(out, thread, &body, i, word);
    }

    uint64_t map = hf_load64(object->bytes);
    const hf_page *map_page = hf_page_of(&thread->objects, map);
    if (!hf_is_read_only(map_page))
        hf_add_edge(out, HF_EDGE_INTERNAL, HF_NAME_MAP, hf_node_in(map_page, map));
}
