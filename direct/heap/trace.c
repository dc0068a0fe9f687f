/*
 * An object is marked when a pointer to it is found, and is read only when its turn comes, after a
 * prefetch. Each thread has a stack of such pointers, and gives half away when another has none.
 *
 * A CPU cannot predict whether a word is a pointer, or whether its object is marked. So pointers
 * are gathered in a buffer and then filtered, in two loops without those branches.
 */
#include "direct/heap/trace.h"

#include "base/parallel.h"
#include "direct/heap/text.h"

#include <pthread.h>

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

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t has_changed;
    hf_words pool;
    unsigned busy_threads;
    atomic_uint idle_threads;
    hf_traced out;
} tracer;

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
    tracer *shared;
    hf_objects objects;
    bool is_alone;    /* no other thread marks, so it needs no locked instruction */
    hf_words pending; /* places */
    hf_traced out;
    map_summary maps[REMEMBERED_MAPS];
    size_t gathered_count;
    uint64_t gathered[2 * GATHERED];
} marker;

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

static inline uint64_t bytes_outside(const hf_layout *layout, hf_object object)
{
    if (is_external(layout, object))
        return (uint64_t)hf_string_length(layout, object) * hf_character_bytes(object);
    if (object.type != layout->type.array_buffer ||
        !hf_word_of(object, layout->at.array_buffer.store))
        return 0;
    return hf_word_of(object, layout->at.array_buffer.length) % HF_ADDRESS_LIMIT;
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
    const tracer *t = m->shared;
    if (object.page->has_waiting_keys)
        for (uint64_t i = hf_map_get(&t->waiting_keys, pointer); i != HF_MAP_ABSENT;
             i = t->waiting.items[i].next)
            mark(m, t->waiting.items[i].value);

    m->out.outside_bytes += bytes_outside(m->objects.layout, object);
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

static void move_words(hf_words *to, hf_words *from, size_t count)
{
    if (!count)
        return;
    HF_RESERVE(to, to->count + count);
    from->count -= count;
    memcpy(to->items + to->count, from->items + from->count, count * sizeof *to->items);
    to->count += count;
}

static void share(marker *m)
{
    tracer *t = m->shared;
    pthread_mutex_lock(&t->lock);
    if (!t->pool.count)
        move_words(&t->pool, &m->pending, m->pending.count / 2);
    t->idle_threads = 0;
    pthread_cond_broadcast(&t->has_changed);
    pthread_mutex_unlock(&t->lock);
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
        if (m->pending.count >= LEAST_SHARED &&
            atomic_load_explicit(&m->shared->idle_threads, memory_order_relaxed))
            share(m);
    }
    m->pending.count = 0;
}

static marker start_marker(tracer *t)
{
    return (marker){.shared = t, .objects = *t->objects, .is_alone = true};
}

/* The caller has the lock, unless no other thread runs. */
static void finish_marker(marker *m)
{
    tracer *t = m->shared;
    move_words(&t->pool, &m->pending, m->pending.count);
    move_words(&t->out.weak_tables, &m->out.weak_tables, m->out.weak_tables.count);
    move_words(&t->out.weak_cells, &m->out.weak_cells, m->out.weak_cells.count);
    t->out.pointers += m->out.pointers;
    t->out.buffers += m->out.buffers;
    t->out.bad_pointers += m->out.bad_pointers;
    t->out.bytes += m->out.bytes;
    t->out.outside_bytes += m->out.outside_bytes;
    t->out.is_abandoned |= t->out.bytes > t->page_bytes;
    hf_free(m->pending.items);
    hf_free(m->out.weak_tables.items);
    hf_free(m->out.weak_cells.items);
}

static void mark_on_thread(void *context)
{
    tracer *t = context;
    marker m = start_marker(t);
    m.is_alone = false;
    pthread_mutex_lock(&t->lock);
    while (t->pool.count || t->busy_threads) {
        if (!t->pool.count) {
            t->idle_threads++;
            pthread_cond_wait(&t->has_changed, &t->lock);
            continue;
        }
        move_words(&m.pending, &t->pool, t->pool.count);
        t->busy_threads++;
        pthread_mutex_unlock(&t->lock);
        drain(&m, UINT64_MAX);
        pthread_mutex_lock(&t->lock);
        t->busy_threads--;
    }
    pthread_cond_broadcast(&t->has_changed);
    finish_marker(&m);
    pthread_mutex_unlock(&t->lock);
}

/* Marks all that the marker's pending objects lead to, and finishes it. */
static void mark_closure(marker *m)
{
    tracer *t = m->shared;
    t->idle_threads = 0;
    do
        drain(m, VISITS_ALONE);
    while (m->pending.count && *t->most_threads <= 1);
    finish_marker(m);
    if (t->pool.count)
        hf_run_on_threads((hf_job){mark_on_thread, t}, *t->most_threads);
}

/* A WeakMap's value is alive if its key is: now, or when the key is visited later. */
static void enter_weak_table(marker *m, hf_object table)
{
    tracer *t = m->shared;
    uint64_t bytes = hf_object_bytes(t->objects, table);
    for (uint64_t at = hf_first_weak_entry(t->objects->layout); at + HF_WEAK_ENTRY_BYTES <= bytes;
         at += HF_WEAK_ENTRY_BYTES) {
        uint64_t key = hf_word_of(table, at);
        uint64_t value = hf_word_of(table, at + HF_WORD_BYTES);
        hf_page *page = hf_is_strong(key) ? hf_page_of(t->objects, key) : NULL;
        if (!page || !hf_is_strong(value))
            continue;
        if (hf_is_read_only(page) || hf_is_marked(page, key)) {
            mark(m, value);
        } else {
            uint64_t *first = hf_map_slot(&t->waiting_keys, key);
            HF_PUSH(&t->waiting, (waiting_value){value, *first});
            *first = t->waiting.count - 1;
            page->has_waiting_keys = true;
        }
    }
}

/* Returns how many of the weak tables have been entered, which is then all of them. */
static size_t mark_to_fixed_point(marker *m, size_t entered)
{
    tracer *t = m->shared;
    for (mark_closure(m); entered < t->out.weak_tables.count && !t->out.is_abandoned;
         mark_closure(m)) {
        *m = start_marker(t);
        while (entered < t->out.weak_tables.count)
            enter_weak_table(m, hf_object_at(t->objects, t->out.weak_tables.items[entered++]));
    }
    return entered;
}

static hf_traced trace(const hf_objects *objects, const hf_roots *roots, const hf_locals *locals,
                       const atomic_uint *most_threads)
{
    tracer t = {.objects = objects,
                .most_threads = most_threads,
                .lock = PTHREAD_MUTEX_INITIALIZER,
                .has_changed = PTHREAD_COND_INITIALIZER};
    for (size_t i = 0; i < objects->page_count; i++)
        t.page_bytes += hf_page_room(&objects->pages[i].header);
    for (size_t i = 0; i < HF_TYPE_LIMIT; i++)
        t.weak_ends[i] = find_weak_end(objects->layout, &objects->layout->types[i]);

    marker m = start_marker(&t);
    for (hf_root_kind kind = 0; kind < HF_ROOT_KINDS; kind++)
        for (size_t i = 0; i < roots->listed[kind].count; i++)
            mark_if_object(&m, roots->listed[kind].items[i]);
    size_t entered = mark_to_fixed_point(&m, 0);
    uint64_t bad_pointers = t.out.bad_pointers;

    /* A dead object that the stack still points to may well have bad pointers. */
    m = start_marker(&t);
    for (size_t i = 0; i < locals->count; i++)
        mark(&m, locals->items[i].object);
    (void)mark_to_fixed_point(&m, entered);
    t.out.bad_pointers = bad_pointers;

    hf_map_clear(&t.waiting_keys);
    hf_free(t.waiting.items);
    hf_free(t.pool.items);
    return t.out;
}

/* Empties, in our copy, the entries that await their finalizers. Returns how many held an object.
 */
static size_t drop_holdings(const hf_objects *objects, const hf_words *cells)
{
    hf_offset holdings = objects->layout->at.weak_cell.holdings;
    size_t dropped = 0;
    for (size_t i = 0; i < cells->count; i++) {
        hf_object cell = hf_object_at(objects, cells->items[i]);
        if (hf_awaits_finalizer(objects, cell) && hf_is_strong(hf_word_of(cell, holdings))) {
            memset((uint8_t *)cell.bytes + holdings, 0, HF_WORD_BYTES);
            dropped++;
        }
    }
    return dropped;
}

/*
 * V8 keeps the last few thousand strings that it made from numbers, as for `user-${id}`, until its
 * next full collection. Their table is the only root in which a string follows each number.
 */
static void empty_if_number_cache(const hf_objects *objects, hf_object root)
{
    enum { PAIR_BYTES = 2 * HF_WORD_BYTES, FEWEST_PAIRS = 128 };
    uint64_t first = objects->layout->at.array.items;
    uint64_t end = hf_object_bytes(objects, root);
    if (end < first + FEWEST_PAIRS * PAIR_BYTES || hf_is_string(objects->layout, root) ||
        hf_body_of(objects->layout, root, end).tagged_words * HF_WORD_BYTES < end)
        return;
    bool has_pair = false;
    for (uint64_t at = first; at + PAIR_BYTES <= end; at += PAIR_BYTES) {
        if (hf_is_string(objects->layout, hf_member(objects, root, at)))
            return;
        hf_object value = hf_member(objects, root, at + HF_WORD_BYTES);
        bool is_string = hf_is_string(objects->layout, value);
        if (value.page && !is_string && !hf_is_read_only(value.page))
            return;
        has_pair |= is_string && !hf_is_pointer(hf_word_of(root, at));
    }
    if (has_pair)
        memset((uint8_t *)root.bytes + first, 0, end - first);
}

/*
 * After `registry.register(request, holdings)`, the holdings stay until a full collection finds the
 * request dead, and would look like a leak. But they can also be what keeps the request alive. So
 * the first trace follows them, and a second one leaves out those whose targets were dead even so.
 */
hf_traced hf_trace_heap(const hf_objects *objects, const hf_roots *roots, const hf_locals *locals,
                        const atomic_uint *most_threads)
{
    const hf_words *strong = &roots->listed[HF_ROOTS_STRONG];
    for (size_t i = 0; i < strong->count; i++) {
        hf_object root = hf_object_at(objects, strong->items[i]);
        if (root.page && !hf_is_read_only(root.page))
            empty_if_number_cache(objects, root);
    }
    hf_traced traced = trace(objects, roots, locals, most_threads);
    if (!traced.is_abandoned && drop_holdings(objects, &traced.weak_cells)) {
        hf_free(traced.weak_tables.items);
        hf_free(traced.weak_cells.items);
        for (size_t i = 0; i < objects->page_count; i++)
            memset(objects->pages[i].marks, 0, sizeof objects->pages[i].marks);
        traced = trace(objects, roots, locals, most_threads);
    }
    hf_free(traced.weak_cells.items);
    traced.weak_cells = (hf_words){0};
    return traced;
}
