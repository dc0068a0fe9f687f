#include "direct/heap/properties.h"

#include "direct/heap/text.h"

enum { DESCRIPTOR_DETAILS = 8, DESCRIPTOR_VALUE = 16, DICTIONARY_VALUE = 8 };

hf_properties hf_properties_of(const hf_objects *objects, hf_object object)
{
    const hf_layout *layout = objects->layout;
    hf_properties cursor = {.objects = objects, .object = object};
    cursor.list = cursor.store = hf_member(objects, object, layout->at.object.properties);
    if (hf_is_dictionary(layout, object)) {
        bool is_global = object.type == layout->type.global_object;
        cursor.next = is_global ? layout->at.array.items : layout->at.array.name_entries;
        cursor.end = hf_object_bytes(objects, cursor.list);
        return cursor;
    }
    uint64_t count = hf_bit_field_get(layout->at.map.own_descriptors,
                                      hf_load32(object.map + layout->at.map.bits3));
    cursor.list = hf_object_at(objects, hf_load64(object.map + layout->at.map.descriptors));
    cursor.next = layout->at.descriptors.entries;
    cursor.end = HF_MIN(cursor.next + count * HF_ENTRY_BYTES, hf_room_of(cursor.list));
    return cursor;
}

static void read_descriptor(hf_properties *p)
{
    const hf_object_layout *at = &p->objects->layout->at;
    uint32_t details = hf_smi(hf_word_of(p->list, p->next + DESCRIPTOR_DETAILS));
    p->key = hf_member(p->objects, p->list, p->next);
    p->is_boxed = false;
    if (hf_bit_field_get(at->descriptors.is_constant, details)) {
        p->home = HF_IN_MAP;
        p->value = hf_word_of(p->list, p->next + DESCRIPTOR_VALUE);
    } else {
        uint64_t word = p->object.map[at->map.first_property] +
                        (uint64_t)hf_bit_field_get(at->descriptors.index, details);
        uint64_t words = p->object.map[at->map.words];
        p->home = word < words ? HF_IN_OBJECT : HF_IN_STORE;
        p->offset =
            word < words ? word * HF_WORD_BYTES : at->array.items + (word - words) * HF_WORD_BYTES;
        p->value = hf_word_of(word < words ? p->object : p->store, p->offset);
        p->is_boxed = hf_bit_field_get(at->descriptors.representation, details) ==
                      at->descriptors.double_representation;
    }
    p->next += HF_ENTRY_BYTES;
}

/* The global object's table is of cells, each with a name and a value. */
static void read_cell(hf_properties *p)
{
    const hf_layout *layout = p->objects->layout;
    hf_object cell = hf_member(p->objects, p->list, p->next);
    bool is_cell = cell.type == layout->type.property_cell;
    p->key = hf_object_at(p->objects, is_cell ? hf_word_of(cell, layout->at.cell.name) : 0);
    p->value = hf_word_of(cell, layout->at.cell.value);
    p->home = HF_IN_DICTIONARY;
    p->next += HF_WORD_BYTES;
}

static void read_entry(hf_properties *p)
{
    p->key = hf_member(p->objects, p->list, p->next);
    p->value = hf_word_of(p->list, p->next + DICTIONARY_VALUE);
    p->home = HF_IN_DICTIONARY;
    p->next += HF_ENTRY_BYTES;
}

bool hf_next_property(hf_properties *cursor)
{
    const hf_layout *layout = cursor->objects->layout;
    while (cursor->next < cursor->end) {
        if (!hf_is_dictionary(layout, cursor->object))
            read_descriptor(cursor);
        else if (cursor->object.type == layout->type.global_object)
            read_cell(cursor);
        else
            read_entry(cursor);
        if (hf_is_string(layout, cursor->key) || cursor->key.type == layout->type.symbol)
            return true;
    }
    return false;
}

bool hf_find_property(uint64_t *out, const hf_objects *objects, hf_object object, const char *name)
{
    for (hf_properties p = hf_properties_of(objects, object); hf_next_property(&p);) {
        if (hf_string_is(objects->layout, p.key, name)) {
            *out = p.value;
            return true;
        }
    }
    return false;
}
