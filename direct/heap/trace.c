#include "direct/heap/trace.h"

#include "direct/heap/text.h"

static void enter_weak_table(hf_marking *marking, const hf_objects *objects, uint64_t pointer)
{
    hf_object table = hf_object_at(objects, pointer);
    uint64_t bytes = hf_object_bytes(objects, table);
    for (uint64_t at = hf_first_weak_entry(objects->layout); at + HF_WEAK_ENTRY_BYTES <= bytes;
         at += HF_WEAK_ENTRY_BYTES)
        hf_mark_weak_entry(marking, hf_word_of(table, at), hf_word_of(table, at + HF_WORD_BYTES));
}

/* A weak table's values may lead to more such tables. `entered` counts those that are done. */
static const hf_traced *mark_to_fixed_point(hf_marking *marking, const hf_objects *objects,
                                            size_t *entered)
{
    const hf_traced *traced = hf_mark_closure(marking);
    while (*entered < traced->weak_tables.count && !traced->is_abandoned) {
        for (; *entered < traced->weak_tables.count; ++*entered)
            enter_weak_table(marking, objects, traced->weak_tables.items[*entered]);
        traced = hf_mark_closure(marking);
    }
    return traced;
}

static hf_traced trace(const hf_objects *objects, const hf_roots *roots, const hf_locals *locals,
                       const atomic_uint *most_threads)
{
    hf_marking *marking = hf_marking_begin(objects, most_threads);
    size_t entered = 0;
    for (hf_root_kind kind = 0; kind < HF_ROOT_KINDS; kind++)
        for (size_t i = 0; i < roots->listed[kind].count; i++)
            hf_mark_root(marking, roots->listed[kind].items[i]);
    uint64_t bad_pointers = mark_to_fixed_point(marking, objects, &entered)->bad_pointers;

    /* A dead object that the stack still points to may well have bad pointers. */
    for (size_t i = 0; i < locals->count; i++)
        hf_mark_root(marking, locals->items[i].object);
    (void)mark_to_fixed_point(marking, objects, &entered);
    hf_traced traced = hf_marking_end(marking);
    traced.bad_pointers = bad_pointers;
    return traced;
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
