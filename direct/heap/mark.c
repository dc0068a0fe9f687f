/*
 * An object is marked when a pointer to it is found, and is read only when its turn comes, after a
 * prefetch.
 *
 * A CPU cannot predict whether a word is a pointer, or whether its object is marked. So pointers
 * are gathered in a buffer and then filtered, in two loops without those branches.
 */
#include "direct/heap/mark.h"

#include "direct/heap/text.h"
#include "direct/heap/work_pool.h"

enum { AHEAD = 32, CACHE_LINE_BYTES = 64, FETCHED_LINES = 4 };
enum { GATHERED = 256, REMEMBERED_MAPS = 1024 };

/* Less work than this is not worth another thread's start, or its wake. */
enum { VISITS_ALONE = 1 << 14, LEAST_SHARED = 64 };

/* The value of a WeakMap's entry, whose key is not known to be alive yet. */
typedef struct {
    uint64_t value;
    uint64_t next; /* the next with the same key, or HF_MAP_ABSENT */
} waiting_value;

typedef struct {
    const hf_objects *objects;
    uint64_t page_bytes;
    const atomic_uint *most_threads;
    uint16_t weak_ends[HF_TYPE_LIMIT]; /* by type: the word after the last that may be weak */
    hf_map waiting_keys;               /* these two do not change while threads run */
    HF_ARRAY(waiting_value) waiting;

    hf_work_pool pool;
    hf_traced out; /* under the pool's lock */
} shared_marking;

/* What a map says of its objects. Most are plain: they have a size, and only strong pointers. */
typedef struct {
    uint64_t word; /* that points to the map */
    const uint8_t *map;
    bool is_plain;
    uint16_t fixed_bytes;
    uint32_t most_tagged_words;
    hf_size_rule rest; /* of its size, if the map gives no fixed one */
} map_summary;

typedef struct {
    shared_marking *shared;
    hf_objects objects;
    bool is_alone;    /* no other thread marks, so it needs no locked instruction */
    hf_words pending; /* places */
    hf_traced out;
    map_summary maps[REMEMBERED_MAPS];
    size_t gathered_count;
    uint64_t gathered[2 * GATHERED];
} marker;

struct hf_marking {
    shared_marking shared;
    marker first; /* the calling thread's */
};

/*
 * A place is a page's index and an offset in that page. It finds the page without a hash lookup.
 */
static inline uint64_t place_of(const hf_objects *objects, const hf_page *page, uint64_t pointer)
{
    return (uint64_t)(page - objects->pages) * HF_PAGE_BYTES + pointer % HF_PAGE_BYTES;
}

static inline hf_page *page_at(const hf_objects *objects, uint64_t place)
{
    return &objects->pages[place / HF_PAGE_BYTES];
}

static inline void mark_place(marker *m, uint64_t place)
{
    hf_page *page = page_at(&m->objects, place);
    if (hf_is_marked(page, place))
        return;
    size_t word = hf_word_in_page(place);
    uint64_t bit = (uint64_t)1 << word % 64;
    uint64_t *marks = &page->marks[word / 64];
    if (m->is_alone)
        *marks |= bit;
    if (m->is_alone || !(__atomic_fetch_or(marks, bit, __ATOMIC_RELAXED) & bit))
        HF_PUSH(&m->pending, place);
}

static inline void mark(marker *m, uint64_t pointer)
{
    const hf_page *page = hf_page_of(&m->objects, pointer);
    if (page)
        mark_place(m, place_of(&m->objects, page, pointer));
}

/* For a word that may be anything. */
static void mark_if_object(marker *m, uint64_t word)
{
    if (hf_is_strong(word) && hf_object_at(&m->objects, word).page)
        mark(m, word);
}

/* Some of the read-only constants, such as the hole, lie in memory that cannot be read. */
static void reject(marker *m, uint64_t pointer)
{
    hf_page *page = hf_page_of(&m->objects, pointer);
    size_t word = hf_word_in_page(pointer);
    __atomic_fetch_and(&page->marks[word / 64], ~((uint64_t)1 << word % 64), __ATOMIC_RELAXED);
    m->out.bad_pointers += !hf_is_read_only(page);
}

static void mark_gathered(marker *m)
{
    const hf_objects objects = m->objects;
    size_t count = m->gathered_count;
    size_t unmarked = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t pointer = m->gathered[i];
        const hf_page *page = hf_page_of(&objects, pointer);
        if (!page)
            continue;
        m->gathered[unmarked] = place_of(&objects, page, pointer);
        unmarked += !hf_is_marked(page, pointer);
    }
    for (size_t i = 0; i < unmarked; i++)
        mark_place(m, m->gathered[i]);
    m->out.pointers += count;
    m->gathered_count = 0;
}

static inline void gather(marker *m, const uint8_t *bytes, uint64_t first, uint64_t end)
{
    while (first < end) {
        size_t count = m->gathered_count;
        for (uint64_t stop = HF_MIN(end, first + GATHERED); first < stop; first++) {
            uint64_t word = hf_load64(bytes + first * HF_WORD_BYTES);
            m->gathered[count] = word;
            count += hf_is_strong(word);
        }
        m->gathered_count = count;
        if (count >= GATHERED)
            mark_gathered(m);
    }
}

static inline bool keeps_alive(uint8_t edge_type)
{
    return edge_type != HF_EDGE_WEAK && edge_type != HF_EDGE_IGNORED;
}

static uint16_t find_weak_end(const hf_layout *layout, const hf_type_rule *type)
{
    uint16_t end = type->field_count;
    for (; end; end--) {
        const hf_field_rule *rule = &layout->fields[type->first_field + end - 1];
        while (keeps_alive(rule->edge_type) && rule->exception)
            rule = &layout->fields[rule->exception];
        if (!keeps_alive(rule->edge_type))
            break;
    }
    return end;
}

static inline void mark_members(marker *m, hf_object object, uint64_t bytes)
{
    hf_body body = hf_body_of(m->objects.layout, object, bytes);
    bool is_unsized = hf_is_unsized(m->objects.layout, object);
    uint64_t doubtful_end = body.tagged_words;
    if (!is_unsized && keeps_alive(body.other_edge))
        doubtful_end = HF_MIN(doubtful_end, m->shared->weak_ends[object.type]);
    gather(m, object.bytes, HF_MAX(doubtful_end, 1), body.tagged_words);
    for (uint64_t i = 1; i < doubtful_end; i++) {
        uint64_t word = hf_load64(object.bytes + i * HF_WORD_BYTES);
        if (!hf_is_strong(word))
            continue;
        m->out.pointers++;
        hf_page *page = hf_page_of(&m->objects, word);
        if (!page || hf_is_marked(page, word))
            continue;
        const hf_field_rule *rule = hf_rule_for(&m->objects, &body, i, word);
        if (!keeps_alive(rule ? rule->edge_type : body.other_edge))
            continue;
        if (is_unsized)
            mark_if_object(m, word);
        else
            mark(m, word);
    }
}

static inline bool is_external(const hf_layout *layout, hf_object object)
{
    return hf_is_string(layout, object) && hf_string_shape(object) == HF_STRING_EXTERNAL;
}

static inline uint64_t bytes_outside(const hf_objects *objects, hf_object object)
{
    const hf_layout *layout = objects->layout;
    if (is_external(layout, object))
        return (uint64_t)hf_string_length(layout, object) * hf_character_bytes(object);
    return object.type == layout->type.array_buffer ? hf_backing_store_of(objects, object).bytes
                                                    : 0;
}

static map_summary summarize_map(marker *m, hf_page *page, const uint8_t *bytes)
{
    const hf_layout *layout = m->objects.layout;
    map_summary summary = {hf_load64(bytes), .rest.alignment = HF_WORD_BYTES};
    summary.map = hf_map_at(&m->objects, summary.word);
    hf_object object = hf_object_with(&m->objects, page, bytes, summary.map);
    if (!summary.map)
        return summary;
    mark(m, summary.word);
    summary.fixed_bytes = summary.map[layout->at.map.words] * HF_WORD_BYTES;
    if (!summary.fixed_bytes)
        summary.rest = layout->types[object.type].size;
    hf_body body = hf_body_of(layout, object, UINT32_MAX);
    summary.most_tagged_words = (uint32_t)body.tagged_words;
    summary.is_plain = !hf_is_unsized(layout, object) && keeps_alive(body.other_edge) &&
                       m->shared->weak_ends[object.type] <= 1 && !is_external(layout, object) &&
                       object.type != layout->type.array_buffer &&
                       object.type != layout->type.weak_cell &&
                       object.type != layout->type.ephemeron_table;
    return summary;
}

static inline bool count_bytes(marker *m, uint64_t bytes)
{
    m->out.bytes += bytes;
    m->out.is_abandoned |= m->out.bytes > m->shared->page_bytes;
    return !m->out.is_abandoned;
}

static void visit_any(marker *m, hf_object object, uint64_t pointer)
{
    const hf_instance_types *types = &m->objects.layout->type;
    uint64_t bytes = hf_object_bytes(&m->objects, object);
    if (!bytes) {
        reject(m, pointer);
        return;
    }
    const shared_marking *shared = m->shared;
    if (object.page->has_waiting_keys)
        for (uint64_t i = hf_map_get(&shared->waiting_keys, pointer); i != HF_MAP_ABSENT;
             i = shared->waiting.items[i].next)
            mark(m, shared->waiting.items[i].value);

    m->out.outside_bytes += bytes_outside(&m->objects, object);
    m->out.buffers += object.type == types->array_buffer;
    if (!count_bytes(m, bytes) || hf_is_read_only(object.page))
        return;
    if (object.type == types->weak_cell)
        HF_PUSH(&m->out.weak_cells, pointer);
    if (object.type == types->ephemeron_table)
        HF_PUSH(&m->out.weak_tables, pointer);
    else
        mark_members(m, object, bytes);
}

static inline void visit(marker *m, uint64_t place)
{
    hf_page *page = page_at(&m->objects, place);
    const uint8_t *start = hf_bytes_at(page, place);
    uint64_t pointer = page->header.base + place % HF_PAGE_BYTES;
    uint64_t word = hf_load64(start);
    if (hf_is_read_only(page)) {
        visit_any(m, hf_object_at(&m->objects, pointer), pointer);
        return;
    }
    map_summary *map = &m->maps[word / HF_WORD_BYTES % REMEMBERED_MAPS];
    if (map->word != word)
        *map = summarize_map(m, page, start);
    uint64_t bytes =
        map->fixed_bytes + hf_size_by_rule(&map->rest, hf_load32(start + map->rest.count_offset));
    if (!map->is_plain || page->has_waiting_keys || bytes > page->header.end - (pointer - 1))
        visit_any(m, hf_object_with(&m->objects, page, start, map->map), pointer);
    else if (count_bytes(m, bytes))
        gather(m, start, 1, HF_MIN(bytes / HF_WORD_BYTES, map->most_tagged_words));
}

HF_INLINES_ALL static void drain(marker *m, uint64_t most_visits)
{
    uint64_t ring[AHEAD];
    for (uint64_t taken = 0, visited = 0; !m->out.is_abandoned; visit(m, ring[visited++ % AHEAD])) {
        if (m->gathered_count && taken == visited && (!m->pending.count || taken == most_visits))
            mark_gathered(m);
        while (taken - visited < AHEAD && taken < most_visits && m->pending.count) {
            uint64_t place = m->pending.items[--m->pending.count];
            ring[taken++ % AHEAD] = place;
            const uint8_t *start = hf_bytes_at(page_at(&m->objects, place), place);
#pragma GCC unroll 4
            for (size_t line = 0; line < FETCHED_LINES; line++)
                __builtin_prefetch(start + line * CACHE_LINE_BYTES);
        }
        if (taken == visited)
            return;
        if (m->pending.count >= LEAST_SHARED && hf_is_work_wanted(&m->shared->pool))
            hf_share_work(&m->shared->pool, &m->pending);
    }
    m->pending.count = 0;
}

static void drain_wholly(void *context)
{
    drain(context, UINT64_MAX);
}

/* Hands over what the marker has found and has left to do, and frees its memory. */
static void hand_over(marker *m)
{
    hf_work_pool *pool = &m->shared->pool;
    hf_traced *out = &m->shared->out;
    pthread_mutex_lock(&pool->lock);
    hf_move_words(&pool->work, &m->pending, m->pending.count);
    hf_move_words(&out->weak_tables, &m->out.weak_tables, m->out.weak_tables.count);
    hf_move_words(&out->weak_cells, &m->out.weak_cells, m->out.weak_cells.count);
    out->pointers += m->out.pointers;
    out->buffers += m->out.buffers;
    out->bad_pointers += m->out.bad_pointers;
    out->bytes += m->out.bytes;
    out->outside_bytes += m->out.outside_bytes;
    out->is_abandoned |= out->bytes > m->shared->page_bytes;
    pthread_mutex_unlock(&pool->lock);
    hf_free(m->pending.items);
    hf_free(m->out.weak_tables.items);
    hf_free(m->out.weak_cells.items);
    m->pending = (hf_words){0};
    m->out = (hf_traced){0};
}

static void mark_on_thread(void *context)
{
    shared_marking *shared = context;
    marker m = {.shared = shared, .objects = *shared->objects};
    hf_work_until_done(&shared->pool, &m.pending, (hf_job){drain_wholly, &m});
    hand_over(&m);
}

hf_marking *hf_marking_begin(const hf_objects *objects, const atomic_uint *most_threads)
{
    hf_marking *marking = HF_NEW_ZEROED(hf_marking, 1);
    shared_marking *shared = &marking->shared;
    *shared = (shared_marking){
        .objects = objects, .most_threads = most_threads, .pool = HF_EMPTY_WORK_POOL};
    for (size_t i = 0; i < objects->page_count; i++)
        shared->page_bytes += hf_page_room(&objects->pages[i].header);
    for (size_t i = 0; i < HF_TYPE_LIMIT; i++)
        shared->weak_ends[i] = find_weak_end(objects->layout, &objects->layout->types[i]);
    marking->first = (marker){.shared = shared, .objects = *objects, .is_alone = true};
    return marking;
}

void hf_mark_root(hf_marking *marking, uint64_t word)
{
    mark_if_object(&marking->first, word);
}

void hf_mark_weak_entry(hf_marking *marking, uint64_t key, uint64_t value)
{
    shared_marking *shared = &marking->shared;
    hf_page *page = hf_is_strong(key) ? hf_page_of(shared->objects, key) : NULL;
    if (!page || !hf_is_strong(value))
        return;
    if (hf_is_read_only(page) || hf_is_marked(page, key)) {
        mark(&marking->first, value);
        return;
    }
    uint64_t *first = hf_map_slot(&shared->waiting_keys, key);
    HF_PUSH(&shared->waiting, (waiting_value){value, *first});
    *first = shared->waiting.count - 1;
    page->has_waiting_keys = true;
}

const hf_traced *hf_mark_closure(hf_marking *marking)
{
    shared_marking *shared = &marking->shared;
    do
        drain(&marking->first, VISITS_ALONE);
    while (marking->first.pending.count && *shared->most_threads <= 1);
    hand_over(&marking->first);
    if (shared->pool.work.count)
        hf_run_on_threads((hf_job){mark_on_thread, shared}, *shared->most_threads);
    return &shared->out;
}

hf_traced hf_marking_end(hf_marking *marking)
{
    hf_traced out = marking->shared.out;
    hf_map_clear(&marking->shared.waiting_keys);
    hf_free(marking->shared.waiting.items);
    hf_free(marking->shared.pool.work.items);
    hf_free(marking);
    return out;
}
