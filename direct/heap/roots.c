#include "direct/heap/roots.h"

enum { HANDLE_BLOCK_BYTES = HF_HANDLE_CELLS * HF_HANDLE_CELL_BYTES };

typedef struct {
    const hf_space *space;
    const hf_isolate_layout *at;
    uint64_t heap;
    uint64_t words_left; /* a damaged list could be endless */
    hf_weak_handles *weak;
} reader;

static uint64_t heap_word(const reader *r, hf_heap_offset offset)
{
    return hf_space_word(r->space, hf_heap_field(r->heap, offset));
}

static bool spend(reader *r, uint64_t words)
{
    if (words > r->words_left)
        return false;
    r->words_left -= words;
    return true;
}

static bool append(hf_words *out, reader *r, uint64_t address, uint64_t count)
{
    if (!spend(r, count))
        return false;
    HF_RESERVE(out, out->count + count);
    out->count += count;
    return hf_space_read(out->items + out->count - count, r->space, address, count * HF_WORD_BYTES);
}

static bool append_range(hf_words *out, reader *r, uint64_t start, uint64_t end)
{
    return append(out, r, start, (end - start) / HF_WORD_BYTES);
}

static bool read_eternal_handles(hf_words *out, reader *r)
{
    uint64_t vector = heap_word(r, r->at->eternal_handles.owner) + r->at->eternal_handles.blocks;
    uint64_t end = hf_space_word(r->space, vector + HF_WORD_BYTES);
    for (uint64_t block = hf_space_word(r->space, vector); block < end; block += HF_WORD_BYTES)
        if (!append(out, r, hf_space_word(r->space, block), HF_ETERNAL_BLOCK_WORDS))
            return false;
    return true;
}

static bool read_strong_roots(hf_words *out, reader *r)
{
    bool is_read = append_range(out, r, hf_heap_field(r->heap, r->at->roots_start),
                                hf_heap_field(r->heap, r->at->roots_end));
    for (size_t i = 0; is_read && i < r->at->root_vector_count; i++) {
        uint64_t vector = hf_heap_field(r->heap, r->at->root_vectors[i]);
        is_read = append_range(out, r, hf_space_word(r->space, vector),
                               hf_space_word(r->space, vector + HF_WORD_BYTES));
    }
    return is_read && read_eternal_handles(out, r);
}

static uint64_t first_handle_block(const reader *r)
{
    uint64_t owner = heap_word(r, r->at->global_handles.owner);
    uint64_t space = hf_space_word(r->space, owner + r->at->global_handles.space);
    return hf_space_word(r->space, space + r->at->global_handles.first_block);
}

static bool read_handle_block(uint8_t *out, const hf_space *space, uint64_t address)
{
    if (!hf_space_read(out, space, address, HANDLE_BLOCK_BYTES + HF_WORD_BYTES))
        return false;
    for (size_t i = 0; i < HF_HANDLE_CELLS; i++)
        if (out[i * HF_HANDLE_CELL_BYTES + HF_HANDLE_INDEX_BYTE] != i)
            return false;
    return true;
}

bool hf_has_global_handles(const hf_space *space, const hf_layout *layout, uint64_t heap)
{
    uint8_t block[HANDLE_BLOCK_BYTES + HF_WORD_BYTES];
    reader r = {.space = space, .at = &layout->isolate, .heap = heap};
    return read_handle_block(block, space, first_handle_block(&r));
}

static bool read_global_handles(hf_words *out, reader *r)
{
    uint8_t block[HANDLE_BLOCK_BYTES + HF_WORD_BYTES];
    for (uint64_t address = first_handle_block(r); address;
         address = hf_load64(block + HANDLE_BLOCK_BYTES)) {
        if (!spend(r, HF_HANDLE_CELLS) || !read_handle_block(block, r->space, address))
            return false;
        for (size_t at = 0; at < HANDLE_BLOCK_BYTES; at += HF_HANDLE_CELL_BYTES) {
            const uint8_t *cell = block + at;
            int state = cell[HF_HANDLE_STATE_BYTE] & HF_HANDLE_STATE_MASK;
            if (state == HF_HANDLE_STRONG)
                HF_PUSH(out, hf_load64(cell));
            else if (state == HF_HANDLE_WEAK)
                HF_PUSH(r->weak, (hf_weak_handle){address + at, hf_load64(cell),
                                                  hf_load64(cell + HF_HANDLE_CALLBACK_BYTE),
                                                  hf_load64(cell + HF_HANDLE_ARGUMENT_BYTE)});
        }
    }
    return true;
}

static bool read_microtasks(hf_words *out, reader *r)
{
    uint64_t queue = heap_word(r, r->at->microtasks.queue);
    uint64_t ring = hf_space_word(r->space, queue + r->at->microtasks.ring);
    uint64_t capacity = hf_space_word(r->space, queue + r->at->microtasks.capacity);
    uint64_t size = hf_space_word(r->space, queue + r->at->microtasks.size);
    uint64_t start = hf_space_word(r->space, queue + r->at->microtasks.start);
    if (size > capacity || start > capacity)
        return false;
    uint64_t before_wrap = HF_MIN(size, capacity - start);
    return append(out, r, ring + start * HF_WORD_BYTES, before_wrap) &&
           append(out, r, ring, size - before_wrap);
}

static bool read_local_handles(hf_words *out, reader *r)
{
    uint64_t owner = heap_word(r, r->at->local_handles.owner);
    uint64_t next = heap_word(r, r->at->local_handles.next);
    uint64_t blocks = hf_space_word(r->space, owner + r->at->local_handles.blocks);
    uint64_t count = hf_space_word(r->space, owner + r->at->local_handles.count);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t start = hf_space_word(r->space, blocks + i * HF_WORD_BYTES);
        uint64_t end = start + r->at->local_handles.block_bytes;
        bool is_last = next >= start && next <= end;
        if (!spend(r, 1) || !append_range(out, r, start, is_last ? next : end))
            return false;
        if (is_last)
            break;
    }
    return true;
}

/* A worker's limit lies in its stack. The main thread's stack is mapped only as far as it has
 * grown. */
const hf_thread *hf_thread_of_heap(const hf_space *space, const hf_found_heap *heap)
{
    const hf_mapping *stack = hf_space_mapping_at(space, heap->stack_limit);
    const hf_thread *found = NULL;
    for (size_t i = 0; i < space->threads.count; i++) {
        const hf_thread *thread = &space->threads.items[i];
        if (heap->is_main ? !found || thread->stack_pointer > found->stack_pointer
                          : stack && stack == hf_space_mapping_at(space, thread->stack_pointer))
            found = thread;
    }
    return found;
}

/* The C library keeps a thread's own data above its stack, and other memory may follow that. */
static uint64_t stack_end(const hf_space *space, const hf_thread *thread)
{
    const hf_mapping *stack = hf_space_mapping_at(space, thread->stack_pointer);
    if (!stack)
        return 0;
    bool has_data_above =
        thread->thread_pointer > thread->stack_pointer && thread->thread_pointer < stack->end;
    return has_data_above ? thread->thread_pointer : stack->end;
}

const char *hf_read_roots(hf_roots *out, const hf_space *space, const hf_layout *layout,
                          const hf_found_heap *heap)
{
    static const struct {
        const char *name;
        bool (*read)(hf_words *out, reader *r);
    } lists[HF_ROOT_KINDS] = {
        [HF_ROOTS_STRONG] = {"table of roots", read_strong_roots},
        [HF_ROOTS_GLOBAL_HANDLES] = {"global handles", read_global_handles},
        [HF_ROOTS_MICROTASKS] = {"microtask queue", read_microtasks},
        [HF_ROOTS_LOCAL_HANDLES] = {"local handles", read_local_handles},
    };
    /* There are far fewer roots than words in the heap, but a deep stack is a million more. */
    enum { STACK_WORDS = 1 << 23 };
    reader r = {space, &layout->isolate, heap->address,
                heap->page_bytes / HF_WORD_BYTES + STACK_WORDS, &out->weak};
    *out = (hf_roots){0};
    for (hf_root_kind kind = 0; kind < HF_ROOT_KINDS; kind++)
        if (!lists[kind].read(&out->listed[kind], &r))
            return lists[kind].name;

    const hf_thread *thread = hf_thread_of_heap(space, heap);
    if (!thread)
        return "thread";
    out->thread = *thread;
    out->thread.stack_pointer -= thread->stack_pointer % HF_WORD_BYTES;
    bool is_read =
        append_range(&out->stack, &r, out->thread.stack_pointer, stack_end(space, thread));
    return is_read ? NULL : "stack";
}

void hf_roots_clear(hf_roots *roots)
{
    for (hf_root_kind kind = 0; kind < HF_ROOT_KINDS; kind++)
        hf_free(roots->listed[kind].items);
    hf_free(roots->stack.items);
    hf_free(roots->weak.items);
    hf_heap_samples_clear(&roots->samples);
    *roots = (hf_roots){0};
}
