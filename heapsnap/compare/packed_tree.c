#include "heapsnap/compare/packed_tree.h"

#include "alloc/copy.h"

/* The examples of a frame with few objects are all of them. */
static uint64_t oldest_id(const hf_heap_note *note)
{
    uint64_t id = HF_UNKNOWN_ID;
    for (uint32_t i = 0; note->object_count == note->example_count && i < note->example_count; i++)
        id = HF_MIN(id, note->example_ids[i] & INT64_MAX);
    return id;
}

/* A baseline's tree has neither weights nor notes. */
static hf_packed_node describe(const hf_profile *tree, uint32_t node, uint32_t path)
{
    hf_heap_note note = tree->notes ? tree->notes[node] : (hf_heap_note){0};
    return (hf_packed_node){path, note.object_count,
                            tree->metrics.count ? tree->metrics.items[0].self[node] : 0,
                            oldest_id(&note)};
}

hf_packed_tree hf_pack_tree(hf_tree_pool *pool, const hf_profile *tree)
{
    if (!pool->paths)
        pool->paths = hf_profile_new();
    hf_copy copy = hf_copy_into(pool->paths, tree);
    uint32_t *numbers = hf_copy_nodes(&copy);
    for (uint32_t node = 0; node < tree->node_count; node++) {
        hf_packed_node one = describe(tree, node, numbers[node]);
        numbers[node] = hf_strings_intern(&pool->nodes, (hf_text){(const char *)&one, sizeof one});
    }
    return (hf_packed_tree){pool, tree->node_count, numbers};
}

void hf_packed_tree_clear(hf_packed_tree *packed)
{
    hf_free(packed->numbers);
    *packed = (hf_packed_tree){0};
}

void hf_tree_pool_clear(hf_tree_pool *pool)
{
    hf_profile_free(pool->paths);
    hf_strings_clear(&pool->nodes);
    *pool = (hf_tree_pool){0};
}
