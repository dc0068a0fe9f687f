/*
 * Damages a small core file, reads it, and analyzes what comes out. Random bytes would never make a
 * pointer, so the input is a list of changes, most of which move one word of the core over another.
 */
#include "base/parallel.h"
#include "heapsnap/heap.h"
#include "tests/fuzz/support/target.h"
#include "tests/fuzz/support/toy_core.h"

#include <assert.h>

typedef struct {
    uint8_t kind, byte;
    uint16_t to, from;
} change;

static void apply(hf_sink *core, const hf_indexes *targets, change c)
{
    assert(targets->count);
    char *to = core->data + targets->items[c.to % targets->count];
    uint64_t word = 0;
    memcpy(&word, core->data + targets->items[c.from % targets->count], sizeof word);
    if (c.kind % 8 == 0)
        to[c.from % sizeof word] = (char)c.byte;
    else if (c.kind % 8 == 1)
        memcpy(to, &(uint64_t){(uint64_t)(int16_t)c.from << c.byte % 64}, sizeof word);
    else if (c.kind == UINT8_MAX)
        core->length = HF_MIN(core->length, c.from);
    else
        memcpy(to, &(uint64_t){word + (c.kind % 8 == 2 ? (uint64_t)(int8_t)c.byte : 0)},
               sizeof word);
}

/* The words of the core, without most of its block of handles, which is two thirds of it. */
static hf_indexes find_targets(hf_text core)
{
    enum { SPARE_BYTES = 256, STACK_BYTES = 512 };
    size_t block_end = core.length - STACK_BYTES - HF_WORD_BYTES;
    size_t block_start = block_end - (size_t)HF_HANDLE_CELLS * HF_HANDLE_CELL_BYTES;
    hf_indexes targets = {0};
    for (size_t end = core.length; end >= HF_WORD_BYTES; end -= HF_WORD_BYTES)
        if (end > block_end || end < block_start + SPARE_BYTES)
            HF_PUSH(&targets, (uint32_t)(end - HF_WORD_BYTES));
    return targets;
}

static void check_indexes(const hf_graph *graph)
{
    uint32_t strings = hf_strings_count(&graph->strings);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        assert(graph->type[node] < HF_NODE_FOREIGN && graph->name[node] < strings);
        assert(graph->location[node] == HF_NONE || graph->location[node] < graph->locations.count);
        HF_FOR_EDGES (edge, graph, node) {
            assert(hf_edge_to(graph, edge) < graph->node_count);
            assert(hf_edge_has_index(graph, edge) || graph->edge_name[edge] < strings);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hf_set_thread_count(1); /* starting a thread would take longer than the work */
    toy *t = toy_new();
    toy_call(t, toy_function(t, toy_string(t, "main"), 0), toy_rarities(t));
    hf_sink core = toy_core(t);
    hf_indexes targets = find_targets(hf_sink_contents(&core));
    for (change c; size >= sizeof c; data += sizeof c, size -= sizeof c) {
        memcpy(&c, data, sizeof c);
        apply(&core, &targets, c);
    }

    hf_graph *graph = NULL;
    hf_error err = {0};
    hf_status status = toy_read(&graph, t, hf_sink_contents(&core), NULL, &err);
    assert(status == HF_OK || err.message[0]);
    if (graph) {
        check_indexes(graph);
        hf_heap *heap = hf_heap_new(graph);
        hf_heap_need(heap, HF_NEED_DOMINATORS | HF_NEED_CLASSES | HF_NEED_OWNERS);
        assert(hf_profile_total(heap->owners.profile, 0) == (int64_t)graph->total_bytes);
        hf_heap_free(heap);
    }
    hf_free(targets.items);
    hf_sink_free(&core);
    toy_free(t);
    return 0;
}
