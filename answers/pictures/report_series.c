/* The report on a series of snapshots. */
#include "alloc/copy.h"
#include "alloc/differential.h"
#include "answers/pictures/report.h"
#include "answers/pictures/verdict_facts.h"
#include "answers/series/native.h"

enum { MAX_FINDINGS = 200, MAX_MEMORY_SAMPLES = 1000 };

static hf_cell measured(int64_t bytes)
{
    return bytes < 0 ? HF_CELL_NULL : hf_cell_integer(bytes);
}

/* Of a long log, each stretch gives the row with the most RSS, so that no peak is lost. */
static void add_memory_rows(hf_table *table, const hf_memory_log *log, size_t series)
{
    size_t stride = log->count / MAX_MEMORY_SAMPLES + 1;
    for (size_t start = 0; start < log->count; start += stride) {
        hf_memory_row row = log->items[start];
        bool ends_snapshot = false;
        for (size_t i = start; i < HF_MIN(start + stride, log->count); i++) {
            ends_snapshot |= log->items[i].event == HF_MEMORY_SNAPSHOT_END;
            row = log->items[i].rss_bytes > row.rss_bytes ? log->items[i] : row;
        }
        hf_table_add(table,
                     (hf_cell[]){hf_cell_integer((int64_t)series),
                                 hf_cell_integer(row.time_ms - log->items[0].time_ms),
                                 hf_cell_integer(row.rss_bytes), measured(row.heap_used_bytes),
                                 measured(row.external_bytes), hf_cell_integer(ends_snapshot)});
    }
}

static hf_table *memory_table(const hf_judgement *judgement)
{
    hf_table *table = hf_new_memory_table();
    for (size_t i = 0; i < judgement->series.count; i++)
        add_memory_rows(table, &judgement->series.items[i].memory, i);
    return table;
}

/* The history's first snapshot against its last, under the history's numbers for its frames. */
static hf_profile *change_of(const hf_series *series)
{
    const hf_history *history = &series->history;
    hf_profile *newest = series->newest->owners.profile;
    hf_note_namesakes(newest);
    hf_copy copy = hf_copy_into(hf_profile_new(), history->tree);
    hf_profile *change = copy.to;
    hf_free(hf_copy_nodes(&copy));
    hf_profile_enable_notes(change);
    copy = (hf_copy){.from = newest, .to = change};
    for (uint32_t node = 1; node < newest->node_count; node++)
        hf_copy_note(&copy, history->node_of[series->count - 1][node], node);
    uint32_t before = hf_profile_add_metric(change, hf_text_of("before"), HF_UNIT_BYTES);
    change->default_metric = hf_profile_add_metric(change, hf_text_of("after"), HF_UNIT_BYTES);
    for (uint32_t node = 0; node < change->node_count; node++) {
        const int64_t *bytes = hf_matrix_row(history->bytes, node);
        hf_profile_add(change, before, node, bytes[0]);
        hf_profile_add(change, change->default_metric, node, bytes[history->count - 1]);
    }
    return change;
}

/* A finding may be made of several holders. */
static void add_leak_sets(hf_page_view *view, const hf_series *series)
{
    for (uint32_t row = 0; row < HF_MIN(series->findings.count, MAX_FINDINGS); row++) {
        const hf_leak *leak = &hf_share_of_finding(series, row)->holder;
        hf_page_set set = {
            .table = "leaks", .row = row + (row >= hf_rank_of_native(series)), .is_spared = true};
        HF_PUSH(&set.nodes, leak->pile);
        for (size_t i = 0; i < leak->others.count; i++)
            HF_PUSH(&set.nodes, leak->others.items[i]);
        HF_PUSH(&view->sets, set);
    }
}

static void add_change_views(hf_page *page, const hf_request *request, const hf_series *series)
{
    hf_profile *change = change_of(series);
    hf_page_view view = {.key = "change", .name = "Change", .has_paths = true};
    view.remark = "From the first snapshot to the last.";
    view.measure = hf_differential_measure(change);
    add_leak_sets(&view, series);
    hf_page_add_view(page, request, view, change, HF_PAGE_EXTRA_NODES);

    hf_profile *growth = hf_profile_growth(change);
    view = (hf_page_view){.key = "growth", .name = "Growth", .has_paths = true};
    view.remark = "Only what was gained, from the first snapshot to the last.";
    view.measure = hf_differential_measure(growth);
    hf_page_add_view(page, request, view, growth, HF_PAGE_EXTRA_NODES / 2);
    hf_profile_free(growth);
    hf_profile_free(change);
}

static void add_outside_view(hf_page *page, const hf_request *request, const hf_series *series)
{
    hf_page_view view = {.key = "outside", .name = "Outside the heap", .measure = {0, HF_NONE}};
    view.remark =
        "The JavaScript and native calls whose memory stayed, in a few seconds of sampling.";
    if (series->outside.log.stacks && series->outside.log.stacks->node_count > 1)
        hf_page_add_view(page, request, view, series->outside.log.stacks, HF_PAGE_EXTRA_NODES / 2);
}

hf_status hf_report_series(hf_page *page, const hf_request *request, const hf_judgement *judgement,
                           hf_error *err)
{
    const hf_series *worst = &judgement->series.items[0];
    page->snapshot = worst->paths[worst->count - 1];
    hf_series_answer(&page->facts, request, judgement, judgement->series.count, MAX_FINDINGS);
    hf_add_verdict_prose(&page->facts);
    hf_document_table(&page->facts, "memory", NULL, memory_table(judgement));
    for (size_t i = 0; i < judgement->series.count; i++)
        for (size_t j = 0; j < judgement->series.items[i].findings.count; j++)
            hf_cite_finding(page, &judgement->series.items[i].findings.items[j]);
    hf_cite_finding(page, &worst->native_finding);
    add_change_views(page, request, worst);
    add_outside_view(page, request, worst);
    return hf_report_heap(page, request, worst->newest, err);
}
