#include "base/strings.h"

#include "base/map.h"

#include <xxhash.h>

uint64_t hf_text_hash(hf_text text)
{
    return XXH3_64bits(text.data, text.length);
}

void hf_strings_clear(hf_strings *strings)
{
    hf_free(strings->bytes.items);
    hf_free(strings->ends.items);
    hf_free(strings->slots);
    *strings = (hf_strings){0};
}

uint32_t hf_strings_append(hf_strings *strings, hf_text text)
{
    HF_RESERVE(&strings->bytes, strings->bytes.count + text.length);
    if (text.length)
        memcpy(strings->bytes.items + strings->bytes.count, text.data, text.length);
    strings->bytes.count += text.length;
    HF_PUSH(&strings->ends, strings->bytes.count);
    return hf_strings_count(strings) - 1;
}

/* The slot of the equal string, or the empty one where it would go. */
static uint64_t *probe(const hf_strings *strings, hf_text text, uint32_t hash)
{
    size_t mask = strings->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        uint64_t slot = strings->slots[at];
        if (!slot || (slot >> 32 == hash &&
                      hf_text_equal(hf_strings_get(strings, (uint32_t)slot - 1), text)))
            return &strings->slots[at];
    }
}

static void reserve_slots(hf_strings *strings, size_t string_count)
{
    if (string_count * 2 < strings->slot_count)
        return;
    size_t count = HF_MAX(strings->slot_count, 64);
    while (count <= string_count * 2)
        count *= 2;
    uint64_t *slots = HF_NEW_ZEROED(uint64_t, count);
    for (size_t i = 0; i < strings->slot_count; i++) {
        uint64_t slot = strings->slots[i];
        size_t at = (slot >> 32) & (count - 1);
        while (slot && slots[at])
            at = (at + 1) & (count - 1);
        if (slot)
            slots[at] = slot;
    }
    hf_free(strings->slots);
    strings->slots = slots;
    strings->slot_count = count;
}

void hf_strings_expect(hf_strings *strings, size_t count)
{
    HF_RESERVE(&strings->ends, strings->ends.count + count);
    reserve_slots(strings, strings->ends.count + count);
}

uint32_t hf_strings_intern_hashed(hf_strings *strings, hf_text text, uint64_t hash)
{
    reserve_slots(strings, strings->ends.count);
    uint64_t *slot = probe(strings, text, (uint32_t)hash);
    if (!*slot)
        *slot = hf_pair((uint32_t)hash, hf_strings_append(strings, text) + 1);
    return (uint32_t)*slot - 1;
}

uint32_t hf_strings_intern(hf_strings *strings, hf_text text)
{
    return hf_strings_intern_hashed(strings, text, hf_text_hash(text));
}

void hf_strings_stop_interning(hf_strings *strings)
{
    hf_free(strings->slots);
    strings->slots = NULL;
    strings->slot_count = 0;
}

uint32_t hf_strings_find(const hf_strings *strings, hf_text text)
{
    if (!strings->slot_count)
        return HF_NONE;
    return (uint32_t)*probe(strings, text, (uint32_t)hf_text_hash(text)) - 1;
}
