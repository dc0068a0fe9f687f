#include "base/sort.h"

enum { RUN_LENGTH = 12 };

int hf_largest_first(const void *values, uint32_t a, uint32_t b)
{
    return HF_ORDER(((const int64_t *)values)[b], ((const int64_t *)values)[a]);
}

static void insertion_sort(uint32_t *indexes, size_t count, hf_index_order *order,
                           const void *context)
{
    for (size_t i = 1; i < count; i++) {
        uint32_t moving = indexes[i];
        size_t at = i;
        for (; at > 0 && order(context, indexes[at - 1], moving) > 0; at--)
            indexes[at] = indexes[at - 1];
        indexes[at] = moving;
    }
}

/* Merges the sorted runs before and after `middle`. */
static void merge(uint32_t *indexes, size_t middle, size_t count, uint32_t *scratch,
                  hf_index_order *order, const void *context)
{
    if (order(context, indexes[middle - 1], indexes[middle]) <= 0)
        return;
    memcpy(scratch, indexes, middle * sizeof *indexes);
    for (size_t left = 0, right = middle, out = 0; left < middle; out++) {
        bool from_right = right < count && order(context, scratch[left], indexes[right]) > 0;
        indexes[out] = from_right ? indexes[right++] : scratch[left++];
    }
}

void hf_sort(uint32_t *indexes, size_t count, hf_index_order *order, const void *context)
{
    for (size_t start = 0; start < count; start += RUN_LENGTH)
        insertion_sort(indexes + start, HF_MIN(RUN_LENGTH, count - start), order, context);
    if (count <= RUN_LENGTH)
        return;
    uint32_t *scratch = HF_NEW(uint32_t, count);
    for (size_t run = RUN_LENGTH; run < count; run *= 2)
        for (size_t start = 0; start + run < count; start += 2 * run)
            merge(indexes + start, run, HF_MIN(2 * run, count - start), scratch, order, context);
    hf_free(scratch);
}

uint32_t *hf_sorted_range(size_t count, hf_index_order *order, const void *context)
{
    uint32_t *indexes = HF_NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        indexes[i] = (uint32_t)i;
    hf_sort(indexes, count, order, context);
    return indexes;
}

void hf_sort_items(void *items, size_t count, size_t size, hf_index_order *order,
                   const void *context)
{
    if (count < 2)
        return;
    uint32_t *indexes = hf_sorted_range(count, order, context);
    char *sorted = hf_alloc(count, size);
    for (size_t i = 0; i < count; i++)
        memcpy(sorted + i * size, (char *)items + indexes[i] * size, size);
    memcpy(items, sorted, count * size);
    hf_free(sorted);
    hf_free(indexes);
}

void hf_sort_top(hf_indexes *indexes, size_t wanted, hf_index_order *order, const void *context)
{
    uint32_t *items = indexes->items;
    size_t kept = 0;
    bool full = false; /* items[wanted - 1] is then the one to beat */
    for (size_t i = 0; wanted && i < indexes->count; i++) {
        if (full && order(context, items[i], items[wanted - 1]) >= 0)
            continue;
        items[kept++] = items[i];
        if (kept / 2 >= wanted) {
            hf_sort(items, kept, order, context);
            kept = wanted;
            full = true;
        }
    }
    hf_sort(items, kept, order, context);
    indexes->count = HF_MIN(kept, wanted);
}
