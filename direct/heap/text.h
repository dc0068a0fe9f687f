/* The characters of V8's strings, however they are stored. */
#ifndef HF_DIRECT_HEAP_TEXT_H
#define HF_DIRECT_HEAP_TEXT_H

#include "base/sink.h"
#include "direct/heap/objects.h"

/* 0 for anything but a string. */
static inline uint32_t hf_string_length(const hf_layout *layout, hf_object string)
{
    return hf_is_string(layout, string) ? hf_load32(string.bytes + layout->at.string.length) : 0;
}

static inline uint32_t hf_string_shape(hf_object string)
{
    return string.type & HF_STRING_SHAPE_MASK;
}

static inline uint32_t hf_character_bytes(hf_object string)
{
    return string.type & HF_STRING_ONE_BYTE ? 1 : 2;
}

/* Whether its characters can be had without another object. */
static inline bool hf_is_flat_string(const hf_layout *layout, hf_object string)
{
    return hf_is_string(layout, string) && (hf_string_shape(string) == HF_STRING_SEQUENTIAL ||
                                            hf_string_shape(string) == HF_STRING_EXTERNAL);
}

/*
 * Copies UTF-16 units from position `first`, and returns how many. That is fewer than `count` if
 * the string ends, or if its characters are outside the heap and cannot be read.
 */
size_t hf_read_string(uint16_t *out, const hf_objects *objects, hf_object string, uint64_t first,
                      size_t count);

/* Writes the string as UTF-8, cut as V8 cuts a node's name. Writes nothing for another object. */
void hf_write_string(hf_sink *out, const hf_objects *objects, hf_object string);

/* Whether an object is this ASCII string, stored as the names of properties are. */
bool hf_string_is(const hf_layout *layout, hf_object string, const char *text);

#endif
