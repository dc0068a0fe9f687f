/* The named properties of a JavaScript object, wherever V8 keeps them. */
#ifndef HF_DIRECT_HEAP_PROPERTIES_H
#define HF_DIRECT_HEAP_PROPERTIES_H

#include "direct/heap/objects.h"

typedef enum { HF_IN_OBJECT, HF_IN_STORE, HF_IN_MAP, HF_IN_DICTIONARY } hf_property_home;

/* A cursor. Each call of hf_next_property sets the first five fields. */
typedef struct {
    hf_object key;
    uint64_t value;
    hf_property_home home;
    uint64_t offset; /* in the object or in its store, if the value is there */
    bool is_boxed;   /* the value is a number in a box that only this property uses */

    const hf_objects *objects;
    hf_object object, store, list;
    uint64_t next, end;
} hf_properties;

hf_properties hf_properties_of(const hf_objects *objects, hf_object object);
bool hf_next_property(hf_properties *cursor);

/* Whether its properties are in a hash table. If not, its map says where they are. */
static inline bool hf_is_dictionary(const hf_layout *layout, hf_object object)
{
    return hf_bit_field_get(layout->at.map.is_dictionary,
                            hf_load32(object.map + layout->at.map.bits3));
}

/* The word that is the value of the object's own property. False if it has none of that name. */
bool hf_find_property(uint64_t *out, const hf_objects *objects, hf_object object, const char *name);

/* An entry of a dictionary or of a map's descriptors is a key and two more words. */
enum { HF_ENTRY_BYTES = 3 * HF_WORD_BYTES };

#endif
