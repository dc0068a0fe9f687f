/*
 * The objects in the copy of one heap. Every pointer is checked before it is followed, so any bytes
 * at all are safe to read with these functions.
 */
#ifndef HF_DIRECT_HEAP_OBJECTS_H
#define HF_DIRECT_HEAP_OBJECTS_H

#include "direct/heap/pages.h"

/* A large page has one object, at its start, so marks are needed only this far. */
enum { HF_PAGE_WORDS = HF_PAGE_BYTES / HF_WORD_BYTES, HF_MARK_WORDS = HF_PAGE_WORDS / 64 };

typedef struct {
    hf_page_header header;
    uint32_t first_node, node_count;
    bool has_waiting_keys;         /* of WeakMaps, while the heap is traced */
    uint64_t marks[HF_MARK_WORDS]; /* a bit for each word where a live object starts */
    uint16_t marks_before[HF_MARK_WORDS];
} hf_page;

typedef struct {
    const hf_layout *layout;
    const hf_space *space; /* for the characters of external strings */
    hf_page *pages;
    size_t page_count;
    hf_page **slots; /* a hash table of the pages, by their bases */
    unsigned slot_bits;
} hf_objects;

/* The caller clears the result, which must not outlive the copy. */
hf_objects hf_objects_of(const hf_found_heap *heap, const hf_space *space, const hf_layout *layout);
void hf_objects_clear(hf_objects *objects);

/* A word that leads to no object gives one whose type is HF_NO_TYPE and whose fields are all 0. */
typedef struct {
    const uint8_t *bytes, *map;
    hf_page *page;
    uint32_t type;
} hf_object;

/*
 * For the loops over all objects. A call copies an hf_object through memory, and those copies took
 * a third of the time.
 */
#define HF_INLINES_ALL __attribute__((flatten))

enum { HF_NO_TYPE = HF_TYPE_LIMIT - 1 };

extern const uint8_t hf_no_bytes[HF_FIELD_REACH];

/* The low bits of a word say what it is: 0 a small integer, 1 a pointer, 3 a weak pointer. */
static inline bool hf_is_strong(uint64_t word)
{
    return (word & 7) == 1;
}

static inline bool hf_is_pointer(uint64_t word)
{
    return (word & 5) == 1;
}

static inline uint32_t hf_smi(uint64_t word)
{
    return (uint32_t)(word >> 32);
}

static inline size_t hf_page_slot(const hf_objects *objects, uint64_t address)
{
    return (address / HF_PAGE_BYTES * 0x9E3779B97F4A7C15U) >> (64 - objects->slot_bits);
}

/* The page in whose area of objects a pointer falls, or NULL. */
static inline hf_page *hf_page_of(const hf_objects *objects, uint64_t pointer)
{
    size_t mask = ((size_t)1 << objects->slot_bits) - 1;
    for (size_t slot = hf_page_slot(objects, pointer);; slot = (slot + 1) & mask) {
        hf_page *page = objects->slots[slot];
        if (!page)
            return NULL;
        if (pointer - page->header.base < HF_PAGE_BYTES)
            return pointer >= page->header.start && pointer < page->header.end ? page : NULL;
    }
}

/* Which word of its page a pointer leads to. */
static inline size_t hf_word_in_page(uint64_t pointer)
{
    return pointer % HF_PAGE_BYTES / HF_WORD_BYTES;
}

static inline const uint8_t *hf_bytes_at(const hf_page *page, uint64_t pointer)
{
    return page->header.bytes + hf_word_in_page(pointer) * HF_WORD_BYTES;
}

/* The bytes of the map that a word points to, or NULL. The map of a map is its own map. */
static inline const uint8_t *hf_map_at(const hf_objects *objects, uint64_t word)
{
    const hf_page *page = hf_is_strong(word) ? hf_page_of(objects, word) : NULL;
    if (!page)
        return NULL;
    const uint8_t *map = hf_bytes_at(page, word);
    uint64_t meta_word = hf_load64(map);
    page = hf_is_strong(meta_word) ? hf_page_of(objects, meta_word) : NULL;
    if (!page)
        return NULL;
    const uint8_t *meta = hf_bytes_at(page, meta_word);
    const hf_layout *layout = objects->layout;
    bool is_map = hf_load64(meta) == meta_word &&
                  hf_load16(meta + layout->at.map.type) == layout->type.map &&
                  hf_load16(map + layout->at.map.type) < HF_NO_TYPE;
    return is_map ? map : NULL;
}

/* One thread's memory of the maps that it has checked. Zeroed, it is empty. */
typedef struct {
    struct {
        uint64_t word;
        const uint8_t *map;
    } entries[256];
} hf_checked_maps;

static inline hf_object hf_object_with(const hf_objects *objects, hf_page *page,
                                       const uint8_t *bytes, const uint8_t *map)
{
    if (!map)
        return (hf_object){hf_no_bytes, hf_no_bytes, NULL, HF_NO_TYPE};
    return (hf_object){bytes, map, page, hf_load16(map + objects->layout->at.map.type)};
}

/* The object that a word points to, strongly or weakly. */
static inline hf_object hf_object_at(const hf_objects *objects, uint64_t word)
{
    hf_page *page = hf_is_pointer(word) ? hf_page_of(objects, word) : NULL;
    const uint8_t *bytes = page ? hf_bytes_at(page, word) : NULL;
    return hf_object_with(objects, page, bytes,
                          bytes ? hf_map_at(objects, hf_load64(bytes)) : NULL);
}

/* The same for a pointer whose page is known. Most objects share a few maps. */
static inline hf_object hf_object_on(const hf_objects *objects, hf_checked_maps *cache,
                                     hf_page *page, uint64_t pointer)
{
    const uint8_t *bytes = hf_bytes_at(page, pointer);
    uint64_t word = hf_load64(bytes);
    size_t at = word / HF_WORD_BYTES % HF_COUNT(cache->entries);
    if (cache->entries[at].word != word) {
        cache->entries[at].word = word;
        cache->entries[at].map = hf_map_at(objects, word);
    }
    return hf_object_with(objects, page, bytes, cache->entries[at].map);
}

static inline uint64_t hf_address_of(hf_object object)
{
    const hf_page_header *page = object.page ? &object.page->header : NULL;
    return page ? page->base + (uint64_t)(object.bytes - page->bytes) : 0;
}

static inline uint64_t hf_pointer_to(hf_object object)
{
    return hf_address_of(object) + 1;
}

/* How many bytes its page has from the object's start. */
static inline uint64_t hf_room_of(hf_object object)
{
    return object.page ? object.page->header.end - hf_address_of(object) : 0;
}

/* The word at any offset. It is 0 past the end of the object's page. */
static inline uint64_t hf_word_of(hf_object object, uint64_t offset)
{
    return offset + HF_WORD_BYTES <= hf_room_of(object) ? hf_load64(object.bytes + offset) : 0;
}

static inline hf_object hf_member(const hf_objects *objects, hf_object object, uint64_t offset)
{
    return hf_object_at(objects, hf_word_of(object, offset));
}

static inline bool hf_is_read_only(const hf_page *page)
{
    return !page->header.heap;
}

static inline bool hf_is_string(const hf_layout *layout, hf_object object)
{
    return object.type < layout->type.first_nonstring;
}

/* Whether it has properties and elements. */
static inline bool hf_is_js_object(const hf_layout *layout, hf_object object)
{
    return object.type > layout->type.proxy && object.type != HF_NO_TYPE;
}

static inline bool hf_is_function(const hf_layout *layout, hf_object object)
{
    return hf_type_is_in(layout->type.functions, object.type);
}

/* Whether its size is only a guess: the distance to what looks like the next object. */
static inline bool hf_is_unsized(const hf_layout *layout, hf_object object)
{
    return !object.map[layout->at.map.words] && !layout->types[object.type].size.element_bytes;
}

uint64_t hf_distance_to_next(const hf_objects *objects, hf_object object);

/* 0 if there is no object, or if it would leave its page. */
static inline uint64_t hf_object_bytes(const hf_objects *objects, hf_object object)
{
    if (!object.page)
        return 0;
    const hf_size_rule *rule = &objects->layout->types[object.type].size;
    uint64_t bytes = (uint64_t)object.map[objects->layout->at.map.words] * HF_WORD_BYTES;
    if (!bytes)
        bytes = rule->element_bytes
                    ? hf_size_by_rule(rule, hf_load32(object.bytes + rule->count_offset))
                    : hf_distance_to_next(objects, object);
    return bytes <= hf_room_of(object) ? bytes : 0;
}

/* How the words of an object are to be read. */
typedef struct {
    const hf_type_rule *type;
    uint64_t tagged_words; /* any after these are raw data */
    uint64_t ruled_words;  /* those that its type's rules are for */
    uint8_t other_edge;    /* the edge type of the rest */
} hf_body;

static inline hf_body hf_body_of(const hf_layout *layout, hf_object object, uint64_t bytes)
{
    const hf_type_rule *type = &layout->types[object.type];
    hf_body body = {type, bytes / HF_WORD_BYTES, type->field_count, HF_EDGE_HIDDEN};
    if (type->tagged_bytes && type->tagged_bytes < bytes)
        body.tagged_words = type->tagged_bytes / HF_WORD_BYTES;
    if (!object.map[layout->at.map.words])
        body.other_edge = type->item_edge;
    if (hf_is_js_object(layout, object))
        body.ruled_words = HF_MIN(body.ruled_words, object.map[layout->at.map.first_property]);
    return body;
}

/* The rule for word `index`, which holds `pointer`, or NULL. Few rules need a look at the target.
 */
static inline const hf_field_rule *hf_rule_for(const hf_objects *objects, const hf_body *body,
                                               uint64_t index, uint64_t pointer)
{
    if (index >= body->ruled_words)
        return NULL;
    const hf_field_rule *usual = &objects->layout->fields[body->type->first_field + index];
    return usual->exception ? hf_field_rule_of(objects->layout, body->type, index,
                                               hf_object_at(objects, pointer).type)
                            : usual;
}

static inline bool hf_is_marked(const hf_page *page, uint64_t pointer)
{
    size_t word = hf_word_in_page(pointer);
    return __atomic_load_n(&page->marks[word / 64], __ATOMIC_RELAXED) >> word % 64 & 1;
}

/* Numbers the marked objects from `first`, in the order of their addresses. Returns the end. */
uint64_t hf_number_objects(hf_objects *objects, uint32_t first);

/* The number of the object that a pointer into this page leads to, or HF_NONE if it is not marked.
 */
static inline uint32_t hf_node_in(const hf_page *page, uint64_t pointer)
{
    size_t word = hf_word_in_page(pointer);
    uint64_t up_to_it = page->marks[word / 64] << (63 - word % 64);
    if (!(up_to_it >> 63))
        return HF_NONE;
    return page->first_node + page->marks_before[word / 64] +
           (uint32_t)__builtin_popcountll(up_to_it) - 1;
}

static inline uint32_t hf_node_at(const hf_objects *objects, uint64_t word)
{
    const hf_page *page = hf_is_pointer(word) ? hf_page_of(objects, word) : NULL;
    return page ? hf_node_in(page, word) : HF_NONE;
}

/* Runs with a pointer to each marked object of a page, in order. */
#define HF_FOR_MARKED(pointer, page)                                                               \
    for (uint64_t pointer##_at = 0, pointer##_rest, pointer; pointer##_at < HF_MARK_WORDS;         \
         pointer##_at++)                                                                           \
        for (pointer##_rest = (page)->marks[pointer##_at];                                         \
             pointer##_rest &&                                                                     \
             ((pointer) = (page)->header.base + 1 +                                                \
                          (pointer##_at * 64 + (uint64_t)__builtin_ctzll(pointer##_rest)) *        \
                              HF_WORD_BYTES);                                                      \
             pointer##_rest &= pointer##_rest - 1)

/* The contents of an ArrayBuffer. Their address is 0 if it has none. */
typedef struct {
    uint64_t address, bytes;
} hf_backing_store;

/* V8 fills a new ArrayBuffer with pointers to `undefined`, and sets its fields a moment later. */
static inline hf_backing_store hf_backing_store_of(const hf_objects *objects, hf_object buffer)
{
    hf_backing_store store = {hf_word_of(buffer, objects->layout->at.array_buffer.store),
                              hf_word_of(buffer, objects->layout->at.array_buffer.length)};
    bool is_set = store.address && store.address < HF_ADDRESS_LIMIT &&
                  store.bytes < HF_ADDRESS_LIMIT &&
                  !(hf_is_strong(store.bytes) && hf_page_of(objects, store.bytes));
    return is_set ? store : (hf_backing_store){0};
}

#endif
