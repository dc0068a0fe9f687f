/* The report on a series of snapshots. */
#include "alloc/copy.h"
#include "alloc/differential.h"
#include "answers/pictures/report.h"
#include "heapsnap/compare/align.h"

enum { MAX_FINDINGS = 20 };

/* The words that `leaks` prints. The page offers commands in its own way. */
static hf_table *prose_table(const hf_document *answer)
{
    static const hf_column columns[] = {{"starts_paragraph", NULL, HF_COLUMN_BOOLEAN},
                                        {"text", NULL, HF_COLUMN_TEXT}};
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    for (size_t i = 0; i < answer->parts.count; i++) {
        const hf_part *part = &answer->parts.items[i];
        bool starts = part->kind == HF_PART_HEADLINE || part->kind == HF_PART_PARAGRAPH;
        if (starts || part->kind == HF_PART_LINE || part->kind == HF_PART_DETAIL)
            hf_table_add(table, (hf_cell[]){hf_cell_integer(starts), hf_cell_string(part->text)});
    }
    return table;
}

static hf_table *snapshot_table(const hf_series *series)
{
    static const hf_column columns[] = {{"name", NULL, HF_COLUMN_TEXT},
                                        {"bytes", NULL, HF_COLUMN_BYTES}};
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    for (size_t i = 0; i < series->count; i++)
        hf_table_add(table, (hf_cell[]){hf_cell_text(hf_short_path(hf_text_of(series->paths[i]))),
                                        hf_cell_integer(series->total_bytes[i])});
    return table;
}

static hf_status add_change_views(hf_page *page, const hf_request *request, const hf_series *series,
                                  hf_error *err)
{
    hf_profile *ends[] = {hf_profile_copy(series->owners[0]),
                          hf_profile_copy(series->owners[series->count - 1])};
    hf_owners_align(ends, 2);
    hf_profile *change = NULL;
    hf_status status = hf_profile_compare(&change, ends[0], ends[1], 0, err);
    hf_profile_free(ends[0]);
    hf_profile_free(ends[1]);
    if (status != HF_OK)
        return status;

    change->caveat = NULL; /* it is about widths, which here mean something else */
    hf_page_view view = {.key = "change", .name = "Change", .has_paths = true};
    view.remark = "From the first snapshot to the last.";
    view.measure = hf_differential_measure(change);
    hf_page_add_view(page, request, view, change, HF_PAGE_EXTRA_NODES);

    hf_profile *growth = hf_profile_growth(change);
    view = (hf_page_view){.key = "growth", .name = "Growth", .has_paths = true};
    view.remark = "Only what was gained, from the first snapshot to the last.";
    view.measure = hf_differential_measure(growth);
    hf_page_add_view(page, request, view, growth, HF_PAGE_EXTRA_NODES / 2);
    hf_profile_free(growth);
    hf_profile_free(change);
    return HF_OK;
}

hf_status hf_report_series(hf_page *page, const hf_request *request, const hf_judgement *judgement,
                           hf_error *err)
{
    const hf_series *series = &judgement->series.items[0];
    page->snapshot = series->paths[series->count - 1];
    hf_series_answer(&page->facts, request, judgement, 1, MAX_FINDINGS);
    hf_document_table(&page->facts, "prose", NULL, prose_table(&page->facts));
    hf_document_table(&page->facts, "snapshots", NULL, snapshot_table(series));
    hf_status status = add_change_views(page, request, series, err);
    return status == HF_OK ? hf_report_heap(page, request, series->newest, err) : status;
}
