/* The report on one snapshot. */
#include "answers/pictures/report.h"
#include "heapsnap/owners/labels.h"
#include "heapsnap/queries/allocations.h"
#include "heapsnap/queries/classes.h"
#include "heapsnap/queries/holders.h"
#include "heapsnap/queries/suspects.h"
#include "heapsnap/select/frames.h"

#include <ctype.h>

static void add_figures(hf_document *facts, const hf_heap *heap, const hf_table *classes)
{
    static const hf_column columns[] = {{"node_count", NULL, HF_COLUMN_COUNT},
                                        {"omitted_classes", NULL, HF_COLUMN_COUNT},
                                        {"has_detached_dom", NULL, HF_COLUMN_BOOLEAN}};
    bool has_detached_dom = false;
    for (uint32_t node = 0; node < heap->graph->node_count && !has_detached_dom; node++)
        has_detached_dom = hf_is_detached_dom(heap, node);
    hf_document_fields(facts, NULL, columns, HF_COUNT(columns),
                       (hf_cell[]){hf_cell_integer(heap->graph->node_count),
                                   hf_cell_integer((int64_t)classes->omitted_count),
                                   hf_cell_integer(has_detached_dom)},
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

/* Says "holds 2,000 × Session, in server.js > store: Store". */
static void describe_holder(hf_sink *out, const hf_profile *owners, uint32_t holder,
                            hf_cell contents)
{
    if (contents.present)
        hf_sink_printf(out, "holds %.*s", HF_TEXT_ARGS(contents.text));
    if (owners->parent[holder] == HF_ROOT)
        return;
    hf_sink_puts(out, contents.present ? ", in " : "in ");
    hf_write_holder_path(out, owners, owners->parent[holder]);
}

static hf_table *biggest_table(hf_page_view *view, const hf_profile *owners)
{
    hf_indexes frames;
    hf_table *holders = hf_holder_table_with_rows(&frames, owners, HF_PAGE_BIGGEST);
    hf_table *biggest = hf_page_biggest_table();
    hf_sink prose = {0};
    for (uint32_t row = 0; row < holders->row_count; row++) {
        const hf_cell *cells = hf_table_row(holders, row);
        uint32_t holder = frames.items[row];
        describe_holder(hf_sink_reset(&prose), owners, holder,
                        cells[hf_table_column(holders, "contents")]);
        hf_table_add(biggest, (hf_cell[]){hf_cell_text(hf_profile_node_frame(owners, holder).name),
                                          hf_cell_text(hf_sink_contents(&prose)), HF_CELL_NULL,
                                          cells[hf_table_column(holders, "bytes")]});
        HF_PUSH(&view->sets, (hf_page_set){.table = "biggest", .row = row, .is_spared = true});
        HF_PUSH(&HF_LAST(&view->sets).nodes, holder);
    }
    hf_sink_free(&prose);
    hf_free(frames.items);
    hf_table_free(holders);
    return biggest;
}

static hf_table *suspect_table(hf_page_view *view, const hf_heap *heap, hf_table *given)
{
    hf_table *table = given ? given : hf_suspect_table(heap);
    for (uint32_t row = 0; row < table->row_count; row++) {
        hf_text target = hf_table_cell(table, row, "target").text;
        HF_PUSH(&view->sets,
                (hf_page_set){"suspects", row, hf_frames_at_path(heap->owners.profile, target),
                              .is_spared = true});
    }
    return table;
}

/* For each row of classes, the frames that stand for its objects. The engine's frames name none. */
static void add_class_sets(hf_page_view *view, const hf_heap *heap, const hf_indexes *classes)
{
    const hf_owners *owners = &heap->owners;
    size_t first_set = view->sets.count;
    uint32_t *row_of = hf_new_indexes(heap->classes->classes.count);
    for (uint32_t row = 0; row < classes->count; row++) {
        row_of[classes->items[row]] = row;
        HF_PUSH(&view->sets, (hf_page_set){.table = "classes", .row = row});
    }
    uint32_t *last_row = hf_new_indexes(owners->profile->node_count); /* saves most look-ups */
    hf_map seen = {0};
    for (uint32_t node = 0; node < heap->graph->node_count; node++) {
        uint32_t row = row_of[heap->classes->class_of[node]];
        uint32_t frame = owners->frame_of[node];
        if (row >= classes->count || row == last_row[frame] ||
            (!hf_bits_has(owners->named, node) && owners->profile->notes[frame].object_count))
            continue;
        last_row[frame] = row;
        if (hf_map_add(&seen, hf_pair(row, frame), 1) == 1 &&
            hf_profile_node_frame(owners->profile, frame).kind != HF_KIND_GROUP)
            HF_PUSH(&view->sets.items[first_set + row].nodes, frame);
    }
    hf_map_clear(&seen);
    hf_free(last_row);
    hf_free(row_of);
}

/* For each row of classes, the frame that counts its largest object, whether or not it names it. */
static void add_largest_sets(hf_page_view *view, const hf_heap *heap, const hf_indexes *classes)
{
    uint32_t *largest = hf_new_indexes(heap->classes->classes.count);
    for (uint32_t node = 0; node < heap->graph->node_count; node++) {
        uint32_t *best = &largest[heap->classes->class_of[node]];
        if (*best == HF_NONE || hf_shallow(heap, node) > hf_shallow(heap, *best))
            *best = node;
    }
    for (uint32_t row = 0; row < classes->count; row++) {
        HF_PUSH(&view->sets, (hf_page_set){.table = "largest", .row = row, .rises = true});
        HF_PUSH(&HF_LAST(&view->sets).nodes, heap->owners.frame_of[largest[classes->items[row]]]);
    }
    hf_free(largest);
}

/* Adds a view in which the reader can also weigh by the number of objects. */
static void add_heap_view(hf_page *page, const hf_request *request, hf_page_view view,
                          hf_profile *tree, uint32_t max_nodes)
{
    hf_note_namesakes(tree);
    char name[] = "objects";
    hf_metric metrics[] = {tree->metrics.items[0],
                           {name, {"objects", 0}, HF_NEW_ZEROED(int64_t, tree->node_count)}};
    for (uint32_t node = 1; node < tree->node_count; node++)
        metrics[1].self[node] = tree->notes[node].object_count;
    hf_profile weighed = *tree; /* a session's tree must stay as it is */
    weighed.metrics.items = metrics;
    weighed.metrics.count = HF_COUNT(metrics);
    view.measure = (hf_measure){0, HF_NONE};
    hf_page_add_view(page, request, view, &weighed, max_nodes);
    hf_free(metrics[1].self);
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
    return hf_report_heap_with(page, request, heap, NULL, err);
}

hf_status hf_report_heap_with(hf_page *page, const hf_request *request, hf_heap *heap,
                              hf_table *suspects, hf_error *err)
{
    /* The paths and the search for dominators take the most memory, so they do not run together. */
    hf_heap_need(heap, HF_REPORT_NEEDS & ~HF_NEED_DOMINATORS);
    if (!request->session)
        hf_heap_drop_paths(heap);
    hf_heap_need(heap, HF_NEED_DOMINATORS);
    hf_indexes rows;
    hf_table *classes = hf_class_table_with_rows(&rows, heap, HF_PAGE_TABLE_ROWS);
    hf_page_view owners = {.key = "owners", .name = "Owners", .has_paths = true};
    add_class_sets(&owners, heap, &rows);
    add_largest_sets(&owners, heap, &rows);
    hf_free(rows.items);
    add_figures(&page->facts, heap, classes);
    hf_document_table(&page->facts, "classes", NULL, classes);
    hf_document_table(&page->facts, "categories", NULL, category_table(heap->categories));
    hf_document_table(&page->facts, "biggest", NULL, biggest_table(&owners, heap->owners.profile));
    hf_document_table(&page->facts, "suspects", NULL, suspect_table(&owners, heap, suspects));
    add_heap_view(page, request, owners, heap->owners.profile, HF_PAGE_OWNER_NODES);
    if (!request->session) {
        hf_profile_free(hf_heap_take_owners(heap));
        hf_heap_drop_classes(heap);
    }

    hf_profile *dominators = hf_heap_dominator_view(heap);
    add_heap_view(page, request, (hf_page_view){.key = "dominators", .name = "Dominators"},
                  dominators, HF_PAGE_EXTRA_NODES);
    hf_profile_free(dominators);
    return hf_has_stacks(heap->graph) ? add_allocations(page, request, heap->graph, err) : HF_OK;
}
