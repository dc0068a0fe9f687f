/* Learns where an isolate keeps its roots, by searching near its Heap for those of the snapshot. */
#include "direct/learn/lesson.h"

/* How far an Isolate reaches before and after the start of its Heap, with room to spare. */
enum { BYTES_BEFORE_HEAP = 128 * 1024, BYTES_AFTER_HEAP = 12 * 1024 };

/* The fields that we want are among the first of their structures. */
enum { STRUCTURE_BYTES = 8 * HF_WORD_BYTES };

/* What the script leaves in the queue of microtasks. */
enum { WAITING_TASKS = 37, TASK_CAPACITY = 64 };

/* A block of local handles is a few words short of this. */
enum { LOCAL_BLOCK_BYTES = 8192, LOCAL_BLOCK_SLACK = 128, MOST_LOCAL_BLOCKS = 64 };

/* V8 allows its code 984 kB of stack, of which the script uses less than half. */
enum { LEAST_STACK_BYTES = 768 * 1024, MOST_STACK_BYTES = 2048 * 1024 };

enum { MOST_HANDLE_BLOCKS = 64, MOST_CACHED_OBJECTS = 128 * 1024 };

#define FOR_WORDS(offset, start, end)                                                              \
    for (int32_t offset = (start); (offset) < (end); (offset) += HF_WORD_BYTES)

typedef struct {
    hf_lesson *lesson;
    hf_isolate_layout *layout;
    uint64_t isolate;
    /* The object caches are among its last fields. What lies past them could fit by chance. */
    hf_heap_offset end;
} search;

static uint64_t word_at(const search *s, uint64_t base, int64_t offset)
{
    return hf_sample_word(&s->lesson->sample, base + (uint64_t)offset);
}

static uint64_t heap_word(const search *s, int32_t offset)
{
    return word_at(s, s->lesson->heap, offset);
}

/*
 * The search runs past the Isolate's end into other memory, which may repeat a pointer. So only a
 * pointer's first occurrence counts.
 */
static uint64_t structure_at(const search *s, int32_t offset)
{
    uint64_t address = heap_word(s, offset);
    if (!hf_space_mapping_at(s->lesson->sample.space, address))
        return 0;
    FOR_WORDS (earlier, 0, offset)
        if (heap_word(s, earlier) == address)
            return 0;
    return address;
}

static uint64_t byte_at(const search *s, uint64_t address)
{
    return hf_sample_number(&s->lesson->sample, address, 1);
}

/* Adds the pointers that the snapshot's roots of one kind hold, such as "(Global handles)". */
static void add_roots(hf_map *pointers, const hf_sample *sample, const char *ending)
{
    const hf_graph *graph = sample->graph;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (graph->type[node] != HF_NODE_SYNTHETIC ||
            !hf_text_ends(hf_node_text(graph, node), ending))
            continue;
        HF_FOR_EDGES (edge, graph, node) {
            uint64_t address = sample->objects[hf_edge_to(graph, edge)].address;
            if (address && hf_edge_type_of(graph, edge) != HF_EDGE_WEAK)
                hf_map_put(pointers, address + 1, 0);
        }
    }
}

static bool is_among(const hf_map *pointers, uint64_t word)
{
    return word != HF_MAP_ABSENT && hf_map_has(pointers, word);
}

/* A few roots change between the snapshot and the stop. */
static bool is_nearly_all(size_t part, size_t whole)
{
    return part > 0 && part * 10 >= whole * 9;
}

static bool is_handle_block(const search *s, uint64_t block)
{
    for (uint64_t cell = 0; cell < HF_HANDLE_CELLS; cell++)
        if (byte_at(s, block + cell * HF_HANDLE_CELL_BYTES + HF_HANDLE_INDEX_BYTE) != cell)
            return false;
    return true;
}

/* The length of a list of blocks, or 0 unless its strong handles are those of the snapshot. */
static size_t count_handle_blocks(const search *s, uint64_t block, const hf_map *expected)
{
    size_t blocks = 0;
    size_t strong = 0;
    size_t matching = 0;
    for (; blocks < MOST_HANDLE_BLOCKS && is_handle_block(s, block); blocks++) {
        uint64_t cell = block;
        for (int i = 0; i < HF_HANDLE_CELLS; i++, cell += HF_HANDLE_CELL_BYTES) {
            uint64_t state = byte_at(s, cell + HF_HANDLE_STATE_BYTE) & HF_HANDLE_STATE_MASK;
            strong += state == HF_HANDLE_STRONG;
            matching += state == HF_HANDLE_STRONG && is_among(expected, word_at(s, cell, 0));
        }
        block = word_at(s, cell, 0);
    }
    return !block && is_nearly_all(matching, HF_MAX(strong, expected->count)) ? blocks : 0;
}

/* The owner starts with the address of the Isolate, and its space with that of the owner. */
static void learn_global_handles(search *s)
{
    hf_map expected = {0};
    add_roots(&expected, &s->lesson->sample, "(Global handles)");
    size_t most_blocks = 0;
    bool is_tied = false;
    FOR_WORDS (owner_at, 0, BYTES_AFTER_HEAP) {
        uint64_t owner = structure_at(s, owner_at);
        if (s->lesson->heap - word_at(s, owner, 0) > BYTES_BEFORE_HEAP)
            continue;
        FOR_WORDS (space_at, 0, STRUCTURE_BYTES) {
            uint64_t space = word_at(s, owner, space_at);
            FOR_WORDS (block_at, 0, word_at(s, space, 0) == owner ? STRUCTURE_BYTES : 0) {
                size_t blocks = count_handle_blocks(s, word_at(s, space, block_at), &expected);
                if (blocks >= most_blocks)
                    is_tied = blocks == most_blocks;
                if (blocks <= most_blocks)
                    continue;
                most_blocks = blocks;
                s->isolate = word_at(s, owner, 0);
                s->layout->global_handles.owner = owner_at;
                s->layout->global_handles.space = (hf_offset)space_at;
                s->layout->global_handles.first_block = (hf_offset)block_at;
            }
        }
    }
    hf_lesson_require(s->lesson, most_blocks && !is_tied, "the global handles");
    hf_map_clear(&expected);
}

/* The Isolate starts with the data that compiled code uses, which ends with the tables of roots. */
static void learn_root_tables(search *s)
{
    hf_map expected = {0};
    add_roots(&expected, &s->lesson->sample, "(Strong roots)");
    add_roots(&expected, &s->lesson->sample, "(Strong root list)");
    add_roots(&expected, &s->lesson->sample, "(Builtins)");
    add_roots(&expected, &s->lesson->sample, "(Read-only roots)");
    s->layout->roots_start = s->layout->roots_end = (int32_t)(s->isolate - s->lesson->heap);
    size_t found = 0;
    FOR_WORDS (offset, s->layout->roots_start, 0) {
        if (is_among(&expected, heap_word(s, offset))) {
            s->layout->roots_end = offset + HF_WORD_BYTES;
            found++;
        }
    }
    hf_lesson_require(s->lesson, is_nearly_all(found, expected.count), "the table of roots");
    hf_map_clear(&expected);
}

static void learn_object_caches(search *s)
{
    enum { FEWEST_CACHED_OBJECTS = 16 };
    hf_map expected = {0};
    add_roots(&expected, &s->lesson->sample, " object cache)");
    hf_isolate_layout *layout = s->layout;
    FOR_WORDS (offset, 0, BYTES_AFTER_HEAP) {
        uint64_t start = heap_word(s, offset);
        uint64_t count = (heap_word(s, offset + HF_WORD_BYTES) - start) / HF_WORD_BYTES;
        if (count < FEWEST_CACHED_OBJECTS || count > MOST_CACHED_OBJECTS)
            continue;
        size_t matching = 0;
        FOR_WORDS (at, 0, (int32_t)count * HF_WORD_BYTES)
            matching += is_among(&expected, word_at(s, start, at));
        if (is_nearly_all(matching, count) && layout->root_vector_count < HF_ROOT_VECTOR_LIMIT)
            layout->root_vectors[layout->root_vector_count++] = offset;
    }
    s->end = layout->root_vectors[0];
    hf_lesson_require(s->lesson, layout->root_vector_count > 0, "the object caches");
    hf_map_clear(&expected);
}

static bool has_eternal_handles(const search *s, uint64_t vector, const hf_map *expected)
{
    uint64_t first = word_at(s, vector, 0);
    uint64_t end = word_at(s, vector, HF_WORD_BYTES);
    if ((end - first) / HF_WORD_BYTES > MOST_HANDLE_BLOCKS)
        return false;
    size_t matching = 0;
    for (uint64_t block = first; block < end; block += HF_WORD_BYTES)
        FOR_WORDS (offset, 0, HF_ETERNAL_BLOCK_WORDS * HF_WORD_BYTES)
            matching += is_among(expected, word_at(s, word_at(s, block, 0), offset));
    return is_nearly_all(matching, expected->count);
}

/* Node keeps its templates and the names of its properties in these. */
static void learn_eternal_handles(search *s)
{
    hf_map expected = {0};
    add_roots(&expected, &s->lesson->sample, "(Eternal handles)");
    hf_fit owner = {0};
    hf_fit blocks = {0};
    FOR_WORDS (owner_at, 0, s->end) {
        /* The structure is small, so a wider search would find it again from its neighbours. */
        uint64_t address = structure_at(s, owner_at);
        FOR_WORDS (blocks_at, 0, address ? 2 * HF_WORD_BYTES : 0) {
            if (has_eternal_handles(s, address + (uint64_t)blocks_at, &expected)) {
                hf_fit_offer(&owner, owner_at);
                hf_fit_offer(&blocks, blocks_at);
            }
        }
    }
    const char *fact = "the eternal handles";
    s->layout->eternal_handles.owner = (hf_heap_offset)hf_lesson_settle(s->lesson, owner, fact);
    s->layout->eternal_handles.blocks = hf_lesson_offset(s->lesson, blocks, fact);
    hf_map_clear(&expected);
}

static hf_fit fit_field_holding(const search *s, uint64_t structure, uint64_t value)
{
    hf_fit fit = {0};
    FOR_WORDS (offset, 0, STRUCTURE_BYTES)
        if (word_at(s, structure, offset) == value)
            hf_fit_offer(&fit, offset);
    return fit;
}

/* The slots before the start are of tasks that have run, and have been collected. */
static bool has_tasks_from(const search *s, uint64_t ring, uint64_t start)
{
    for (uint64_t i = 0; i < WAITING_TASKS; i++) {
        uint64_t task = word_at(s, ring + (start + i) % TASK_CAPACITY * HF_WORD_BYTES, 0);
        if (hf_sample_node(&s->lesson->sample, task) == HF_NONE)
            return false;
    }
    return start < TASK_CAPACITY;
}

static void learn_microtasks(search *s)
{
    hf_fit queue = {0};
    hf_fit size = {0};
    hf_fit capacity = {0};
    hf_fit ring = {0};
    hf_fit start = {0};
    FOR_WORDS (queue_at, 0, s->end) {
        uint64_t address = structure_at(s, queue_at);
        hf_fit size_here = fit_field_holding(s, address, WAITING_TASKS);
        hf_fit capacity_here = fit_field_holding(s, address, TASK_CAPACITY);
        if (!size_here.is_found || !capacity_here.is_found)
            continue;
        FOR_WORDS (ring_at, 0, STRUCTURE_BYTES) {
            FOR_WORDS (start_at, 0, STRUCTURE_BYTES) {
                if (!has_tasks_from(s, word_at(s, address, ring_at), word_at(s, address, start_at)))
                    continue;
                size = size_here;
                capacity = capacity_here;
                hf_fit_offer(&queue, queue_at);
                hf_fit_offer(&ring, ring_at);
                hf_fit_offer(&start, start_at);
            }
        }
    }
    const char *fact = "the queue of microtasks";
    s->layout->microtasks.queue = (hf_heap_offset)hf_lesson_settle(s->lesson, queue, fact);
    s->layout->microtasks.size = hf_lesson_offset(s->lesson, size, fact);
    s->layout->microtasks.capacity = hf_lesson_offset(s->lesson, capacity, fact);
    s->layout->microtasks.ring = hf_lesson_offset(s->lesson, ring, fact);
    s->layout->microtasks.start = hf_lesson_offset(s->lesson, start, fact);
}

static bool holds_an_object(const search *s, uint64_t block)
{
    FOR_WORDS (offset, 0, STRUCTURE_BYTES)
        if (hf_sample_node(&s->lesson->sample, word_at(s, block, offset)) != HF_NONE)
            return true;
    return false;
}

/* Offers each pair of words in the Isolate that could be the next handle and the block's end. */
static bool offer_next_handle(const search *s, uint64_t block, hf_fit *next, hf_fit *block_bytes)
{
    bool is_found = false;
    FOR_WORDS (offset, s->layout->roots_start, s->end) {
        uint64_t bytes = heap_word(s, offset + HF_WORD_BYTES) - block;
        if (LOCAL_BLOCK_BYTES - bytes > LOCAL_BLOCK_SLACK || heap_word(s, offset) - block > bytes)
            continue;
        hf_fit_offer(next, offset);
        hf_fit_offer(block_bytes, (int64_t)bytes);
        is_found = true;
    }
    return is_found;
}

/* The script stops with several blocks in use, which tells their count from other small numbers. */
static void learn_local_handles(search *s)
{
    hf_fit owner = {0};
    hf_fit blocks = {0};
    hf_fit count = {0};
    hf_fit next = {0};
    hf_fit block_bytes = {0};
    FOR_WORDS (owner_at, 0, s->end) {
        uint64_t address = structure_at(s, owner_at);
        FOR_WORDS (count_at, 0, word_at(s, address, 0) == s->isolate ? STRUCTURE_BYTES : 0) {
            uint64_t in_use = word_at(s, address, count_at);
            FOR_WORDS (blocks_at, HF_WORD_BYTES,
                       in_use > 1 && in_use < MOST_LOCAL_BLOCKS ? count_at : 0) {
                uint64_t last = word_at(s, address, blocks_at) + (in_use - 1) * HF_WORD_BYTES;
                if (!holds_an_object(s, word_at(s, last, 0)) ||
                    !offer_next_handle(s, word_at(s, last, 0), &next, &block_bytes))
                    continue;
                hf_fit_offer(&owner, owner_at);
                hf_fit_offer(&blocks, blocks_at);
                hf_fit_offer(&count, count_at);
            }
        }
    }
    const char *fact = "the local handles";
    s->layout->local_handles.owner = (hf_heap_offset)hf_lesson_settle(s->lesson, owner, fact);
    s->layout->local_handles.next = (hf_heap_offset)hf_lesson_settle(s->lesson, next, fact);
    s->layout->local_handles.blocks = hf_lesson_offset(s->lesson, blocks, fact);
    s->layout->local_handles.count = hf_lesson_offset(s->lesson, count, fact);
    s->layout->local_handles.block_bytes = (uint16_t)hf_lesson_settle(s->lesson, block_bytes, fact);
}

/* The first copy of the limit is the real one. V8 overwrites the others to ask for an interrupt. */
static void learn_stack_limit(search *s)
{
    /* Linux puts the main thread's stack above all else that can be written. */
    const hf_space *space = s->lesson->sample.space;
    const hf_mapping *stack = &HF_LAST(&space->mappings);
    while (!stack->is_writable && stack > space->mappings.items)
        stack--;
    hf_fit limit = {0};
    FOR_WORDS (offset, s->layout->roots_start, s->layout->roots_end) {
        uint64_t depth = stack->end - heap_word(s, offset);
        if (depth < LEAST_STACK_BYTES || depth > MOST_STACK_BYTES)
            continue;
        if (!limit.is_found)
            s->layout->stack_limit = offset;
        hf_fit_offer(&limit, (int64_t)depth);
    }
    hf_lesson_settle(s->lesson, limit, "the limit of the stack");
}

/* Two fields have the value: the limit, and after it the first limit, to which V8 can go back. */
static bool find_old_limit(int32_t *out, const search *s, uint64_t structure, int32_t reach)
{
    FOR_WORDS (offset, 0, reach) {
        *out = offset;
        if (word_at(s, structure, offset) == (uint64_t)HF_CHILD_HEAP_MEBIBYTES << 20)
            return true;
    }
    return false;
}

static void learn_old_limit(search *s)
{
    enum { HEAP_BYTES = 3072 };
    hf_isolate_layout *layout = s->layout;
    layout->old_limit.is_known =
        find_old_limit(&layout->old_limit.at, s, s->lesson->heap, HEAP_BYTES);
    FOR_WORDS (pointer, 0, layout->old_limit.is_known ? 0 : HEAP_BYTES) {
        int32_t inside = 0;
        uint64_t structure = structure_at(s, pointer);
        /* The structure knows its Heap, which tells it from a neighbour in malloc's memory. */
        if (word_at(s, structure, 0) != s->lesson->heap ||
            !find_old_limit(&inside, s, structure, 3 * STRUCTURE_BYTES))
            continue;
        layout->old_limit.is_known = layout->old_limit.is_indirect = true;
        layout->old_limit.at = pointer;
        layout->old_limit.inside = (hf_offset)inside;
    }
}

void hf_learn_isolate(hf_lesson *lesson)
{
    search s = {.lesson = lesson, .layout = &lesson->layout->isolate};
    learn_global_handles(&s);
    if (lesson->unknown)
        return;
    learn_root_tables(&s);
    learn_object_caches(&s);
    learn_eternal_handles(&s);
    learn_microtasks(&s);
    learn_local_handles(&s);
    learn_stack_limit(&s);
    learn_old_limit(&s);
}
