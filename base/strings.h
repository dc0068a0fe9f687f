/* A table of numbered strings in one buffer. Zeroed, it is empty. */
#ifndef HF_BASE_STRINGS_H
#define HF_BASE_STRINGS_H

#include "base/memory.h"

typedef struct {
    HF_ARRAY(char) bytes;
    HF_ARRAY(size_t) ends;
    uint64_t *slots; /* of interned strings: a hash above, the index plus one below */
    size_t slot_count;
} hf_strings;

void hf_strings_clear(hf_strings *strings);

/* Adds text, which must not point into the table, without looking for an equal string. */
uint32_t hf_strings_append(hf_strings *strings, hf_text text);

/* The index of the equal interned string, which is added if it is new. */
uint32_t hf_strings_intern(hf_strings *strings, hf_text text);

/* The index of the equal interned string, or HF_NONE. */
uint32_t hf_strings_find(const hf_strings *strings, hf_text text);

uint64_t hf_text_hash(hf_text text);

/*
 * For millions of strings: makes room for `count` more, so that the caller can hash them on other
 * threads, and fetch each one's slot a little ahead of interning it.
 */
void hf_strings_expect(hf_strings *strings, size_t count);
uint32_t hf_strings_intern_hashed(hf_strings *strings, hf_text text, uint64_t hash);

static inline void hf_strings_prefetch(const hf_strings *strings, uint64_t hash)
{
    __builtin_prefetch(&strings->slots[(uint32_t)hash & (strings->slot_count - 1)]);
}

/* Frees the index. The strings stay, but count as appended from then on. */
void hf_strings_stop_interning(hf_strings *strings);

static inline uint32_t hf_strings_count(const hf_strings *strings)
{
    return (uint32_t)strings->ends.count;
}

/* Valid until the next string is added. */
static inline hf_text hf_strings_get(const hf_strings *strings, uint32_t index)
{
    size_t start = index ? strings->ends.items[index - 1] : 0;
    return (hf_text){strings->bytes.items + start, strings->ends.items[index] - start};
}

#endif
