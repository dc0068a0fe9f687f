#include "answers/inspect/totals.h"

#include "base/sort.h"

static const hf_column count_columns[] = {
    {"total_bytes", NULL, HF_COLUMN_BYTES},
    {"node_count", NULL, HF_COLUMN_COUNT},
    {"edge_count", NULL, HF_COLUMN_COUNT},
};

/* People get parts that add up, so buffers are taken out of native. */
static void say_categories(hf_document *out, hf_categories categories)
{
    categories.bytes[HF_CATEGORY_NATIVE] -= categories.bytes[HF_CATEGORY_TYPED_ARRAYS];
    uint32_t *order = hf_sorted_range(HF_CATEGORY_COUNT, hf_largest_first, categories.bytes);
    hf_sink line = {0};
    for (size_t i = 0; i < HF_CATEGORY_COUNT && categories.bytes[order[i]] > 0; i++)
        hf_sink_printf(
            &line, "%s%s%s %s", i ? ", " : "", order[i] == HF_CATEGORY_NATIVE ? "other " : "",
            hf_category_columns[order[i]].title, hf_bytes_text(categories.bytes[order[i]]).text);
    hf_document_say(out, HF_PART_LINE, "%.*s", HF_TEXT_ARGS(hf_sink_contents(&line)));
    hf_sink_free(&line);
    hf_free(order);
}

void hf_add_totals(hf_document *out, hf_heap *heap)
{
    hf_heap_need(heap, HF_NEED_CATEGORIES);
    const hf_graph *graph = heap->graph;
    int64_t total = (int64_t)graph->total_bytes;
    hf_document_say(out, HF_PART_HEADLINE, "%s in %s objects", hf_bytes_text(total).text,
                    hf_count_text(graph->node_count).text);
    say_categories(out, heap->categories);

    hf_document_fields(out, NULL, count_columns, HF_COUNT(count_columns),
                       (hf_cell[]){hf_cell_integer(total), hf_cell_integer(graph->node_count),
                                   hf_cell_integer(graph->edge_count)},
                       HF_UNIT_BYTES);
    hf_cell cells[HF_CATEGORY_COUNT];
    for (size_t i = 0; i < HF_CATEGORY_COUNT; i++)
        cells[i] = hf_cell_integer(heap->categories.bytes[i]);
    hf_document_fields(out, "categories", hf_category_columns, HF_CATEGORY_COUNT, cells,
                       HF_UNIT_BYTES);
}
