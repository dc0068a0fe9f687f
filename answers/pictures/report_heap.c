/* The report on one snapshot. */
#include "answers/pictures/report.h"
#include "heapsnap/owners/labels.h"
#include "heapsnap/queries/allocations.h"
#include "heapsnap/queries/classes.h"
#include "heapsnap/queries/holders.h"

#include <ctype.h>

static void add_figures(hf_document *facts, const hf_heap *heap, const hf_table *classes)
{
    static const hf_column columns[] = {{"node_count", NULL, HF_COLUMN_COUNT},
                                        {"omitted_classes", NULL, HF_COLUMN_COUNT}};
    hf_document_fields(facts, NULL, columns, HF_COUNT(columns),
                       (hf_cell[]){hf_cell_integer(heap->graph->node_count),
                                   hf_cell_integer((int64_t)classes->omitted_count)},
                       HF_UNIT_BYTES);
}

/* The parts must add up, so buffers are taken out of native. */
static hf_table *category_table(hf_categories categories)
{
    categories.bytes[HF_CATEGORY_NATIVE] -= categories.bytes[HF_CATEGORY_TYPED_ARRAYS];
    hf_table *table = hf_page_category_table();
    for (size_t i = 0; i < HF_CATEGORY_COUNT; i++) {
        char *name = hf_format("%s%s", i == HF_CATEGORY_NATIVE ? "other " : "",
                               hf_category_columns[i].title);
        name[0] = (char)toupper((unsigned char)name[0]);
        hf_table_add(table,
                     (hf_cell[]){hf_cell_string(name), hf_cell_integer(categories.bytes[i])});
        hf_free(name);
    }
    return table;
}

/* Says "holds 2,000 × Session, in server.js > store: Store" of a row of the holders' table. */
static void add_holder(hf_table *biggest, const hf_table *holders, size_t row)
{
    const hf_cell *cells = hf_table_row(holders, row);
    hf_text path = cells[hf_table_column(holders, "path")].text;
    hf_cell contents = cells[hf_table_column(holders, "contents")];
    size_t cut = hf_text_find_last(path, hf_text_of(HF_PATH_SEPARATOR));
    hf_text name = path;
    hf_sink words = {0};
    if (contents.present)
        hf_sink_printf(&words, "holds %.*s", HF_TEXT_ARGS(contents.text));
    if (cut != HF_NOT_FOUND) {
        name = hf_text_drop(path, cut + strlen(HF_PATH_SEPARATOR));
        hf_sink_puts(&words, words.length ? ", in " : "in ");
        hf_sink_write(&words, hf_text_take(path, cut));
    }
    hf_table_add(biggest,
                 (hf_cell[]){hf_cell_text(name), hf_cell_text(hf_sink_contents(&words)),
                             hf_cell_text(path), cells[hf_table_column(holders, "bytes")]});
    hf_sink_free(&words);
}

static hf_table *biggest_table(const hf_profile *owners)
{
    hf_table *holders = hf_holder_table(owners, HF_PAGE_BIGGEST);
    hf_table *biggest = hf_page_biggest_table();
    for (size_t row = 0; row < holders->row_count; row++)
        add_holder(biggest, holders, row);
    hf_table_free(holders);
    return biggest;
}

/* Adds a view in which the reader can also weigh by the number of objects. Frees the profile. */
static void add_heap_view(hf_page *page, const hf_request *request, hf_page_view view,
                          hf_profile *profile, uint32_t max_nodes)
{
    uint32_t metric =
        hf_profile_add_metric(profile, hf_text_of("objects"), (hf_unit){"objects", 0});
    for (uint32_t node = 1; node < profile->node_count; node++)
        hf_profile_add(profile, metric, node, profile->notes[node].object_count);
    view.measure = (hf_measure){profile->default_metric, HF_NONE};
    hf_page_add_view(page, request, view, profile, max_nodes);
    hf_profile_free(profile);
}

static hf_status add_allocations(hf_page *page, const hf_request *request, const hf_graph *graph,
                                 hf_error *err)
{
    hf_profile *stacks = NULL;
    hf_status status = hf_allocation_view(&stacks, graph, (hf_time_range){0}, err);
    if (status != HF_OK)
        return status;
    hf_page_view view = {
        .key = "allocations",
        .name = "Allocations",
        .remark = "The calls that allocated the objects.",
        .measure = {stacks->default_metric, HF_NONE},
    };
    hf_page_add_view(page, request, view, stacks, HF_PAGE_EXTRA_NODES);
    hf_page_add_functions(page, stacks);
    hf_profile_free(stacks);
    return HF_OK;
}

hf_status hf_report_heap(hf_page *page, const hf_request *request, hf_heap *heap, hf_error *err)
{
    hf_heap_need(heap, HF_REPORT_NEEDS);
    hf_table *classes = hf_class_table(heap, HF_PAGE_TABLE_ROWS);
    add_figures(&page->facts, heap, classes);
    hf_document_table(&page->facts, "classes", NULL, classes);
    hf_document_table(&page->facts, "categories", NULL, category_table(heap->categories));
    hf_document_table(&page->facts, "biggest", NULL, biggest_table(heap->owners.profile));

    add_heap_view(page, request,
                  (hf_page_view){.key = "owners", .name = "Owners", .has_paths = true},
                  hf_heap_take_owners(heap), HF_PAGE_OWNER_NODES);
    add_heap_view(page, request, (hf_page_view){.key = "dominators", .name = "Dominators"},
                  hf_heap_dominator_view(heap), HF_PAGE_EXTRA_NODES);
    return hf_has_stacks(heap->graph) ? add_allocations(page, request, heap->graph, err) : HF_OK;
}
