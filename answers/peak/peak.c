#include "answers/peak/peak.h"

#include "alloc/functions.h"
#include "answers/load/input.h"
#include "answers/output.h"
#include "answers/peak/holders.h"
#include "answers/pictures/drawing.h"
#include "answers/pictures/report.h"
#include "answers/profiles/answers.h"
#include "answers/suggest.h"
#include "heapsnap/queries/holders.h"

enum { SHOWN_HOLDERS = 5, SHOWN_SITES = 5, SHOWN_PARTS = 12 };

/* Samples that hold less of the peak than this do not pass for all of it. */
static const double representative_share = 0.8;

/* A function with less of the peak than this is one or two samples, and not worth a line. */
static const double least_sampled_share = 0.01;

/* A figure that may be further below the true peak than this is called a lower bound. */
static const double tolerated_share = 0.18;

static const char *const capture_names[] = {
    [HF_PEAK_DIRECT] = "direct", [HF_PEAK_V8] = "v8", [HF_PEAK_SAMPLING] = "sampling"};

/* The peak with its files read. Either may be missing. */
typedef struct {
    const hf_peak *peak;
    const hf_request *request;
    hf_heap *heap;
    const hf_profile *profile;
    hf_peak_holders holders;
} analysis;

void hf_peak_clear(hf_peak *peak)
{
    for (size_t i = 0; i < peak->parts.count; i++)
        hf_free(peak->parts.items[i].name);
    hf_free(peak->parts.items);
    hf_free(peak->moments.items);
    hf_free(peak->direct_refusal);
    hf_graph_free(peak->built.graph);
    hf_free(peak->death);
    hf_free(peak->thread);
    hf_free(peak->snapshot);
    hf_free(peak->profile);
    *peak = (hf_peak){0};
}

static hf_cell measured(int64_t bytes)
{
    return bytes > 0 ? hf_cell_integer(bytes) : HF_CELL_NULL;
}

static hf_cell milliseconds(double seconds)
{
    return hf_cell_integer((int64_t)(seconds * 1000));
}

static bool was_outrun(const hf_peak *peak)
{
    return (double)peak->unseen_bytes > tolerated_share * (double)peak->live_bytes;
}

static bool is_lower_bound(const hf_peak *peak)
{
    return peak->capture != HF_PEAK_DIRECT || peak->death || peak->is_cut_short || was_outrun(peak);
}

/* The size and the time */

static void add_figures(hf_document *out, const hf_peak *peak)
{
    static const hf_column columns[] = {
        {"peak_bytes", NULL, HF_COLUMN_BYTES},     {"is_lower_bound", NULL, HF_COLUMN_BOOLEAN},
        {"peak_rss_bytes", NULL, HF_COLUMN_BYTES}, {"at_seconds", NULL, HF_COLUMN_WEIGHT},
        {"job_seconds", NULL, HF_COLUMN_WEIGHT},   {"capture", NULL, HF_COLUMN_TEXT},
        {"death", NULL, HF_COLUMN_TEXT},           {"snapshot", NULL, HF_COLUMN_TEXT},
        {"profile", NULL, HF_COLUMN_TEXT},
    };
    hf_document_fields(out, NULL, columns, HF_COUNT(columns),
                       (hf_cell[]){hf_cell_integer(peak->live_bytes),
                                   hf_cell_integer(is_lower_bound(peak)), measured(peak->rss_bytes),
                                   milliseconds(peak->at_seconds), milliseconds(peak->job_seconds),
                                   hf_cell_string(capture_names[peak->capture]),
                                   hf_cell_string(peak->death), hf_cell_string(peak->snapshot),
                                   hf_cell_string(peak->profile)},
                       (hf_unit){"seconds", 3});
}

/* The headline, and then the lines under it. The caller clears them. */
static hf_names summary_of(const hf_peak *peak)
{
    hf_names lines = {0};
    HF_PUSH(&lines,
            hf_format("Peak: %s%s of live objects%s, %.1f s into a run of %.1f s",
                      is_lower_bound(peak) ? "at least " : "", hf_bytes_text(peak->live_bytes).text,
                      peak->capture == HF_PEAK_SAMPLING ? "" : " and Buffers", peak->at_seconds,
                      peak->job_seconds));
    if (peak->death)
        HF_PUSH(&lines, hf_format("%s.", peak->death));
    else if (peak->exit_status)
        HF_PUSH(&lines,
                hf_format("The job ended with status %d, and so may not have done all its work.",
                          peak->exit_status));
    if (peak->rss_bytes)
        HF_PUSH(&lines, hf_format("With garbage and Node itself, the %s took up to %s (RSS).",
                                  peak->process_count > 1 ? "processes together" : "process",
                                  hf_bytes_text(peak->rss_bytes).text));
    if (peak->parts.count > 1)
        HF_PUSH(
            &lines,
            hf_format(
                "The figure adds up the job's %zu heaps. The holders and functions are those of %s, at %.1f s.",
                peak->parts.count, peak->thread, peak->thread_seconds));
    if (peak->capture == HF_PEAK_DIRECT && peak->is_cut_short)
        HF_PUSH(&lines, hf_format("It rose further, but %s.", peak->direct_refusal));
    if (was_outrun(peak))
        HF_PUSH(&lines, hf_format("It rose and fell between two looks, and may have reached %s.",
                                  hf_bytes_text(peak->live_bytes + peak->unseen_bytes).text));
    if (peak->capture == HF_PEAK_V8)
        HF_PUSH(&lines, hf_format("This is the largest of a few snapshots, so the true peak may be "
                                  "a third higher."));
    if (peak->capture == HF_PEAK_SAMPLING)
        HF_PUSH(&lines,
                hf_format("This is from allocation samples, which show no Buffers and no holders. "
                          "--capture v8 shows both, but stops the job for seconds at a time. The "
                          "heap was not read directly: %s.",
                          peak->direct_refusal ? peak->direct_refusal : "no copy was whole"));
    return lines;
}

static hf_table *part_table(const hf_peak *peak)
{
    static const hf_column columns[] = {{"bytes", "At the peak", HF_COLUMN_BYTES},
                                        {"peak_bytes", "Own peak", HF_COLUMN_BYTES},
                                        {"peak_rss_bytes", "Highest RSS", HF_COLUMN_BYTES},
                                        {"name", "Of", HF_COLUMN_TEXT}};
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    for (size_t i = 0; i < peak->parts.count; i++) {
        hf_peak_part part = peak->parts.items[i];
        hf_table_add(table, (hf_cell[]){measured(part.live_bytes), measured(part.peak_bytes),
                                        measured(part.rss_bytes), hf_cell_string(part.name)});
    }
    return table;
}

/* The document */

static void add_holders(hf_document *out, const analysis *a)
{
    hf_table *table = hf_peak_holder_table(&a->holders);
    hf_table_limit(table, hf_row_limit(a->request, SHOWN_HOLDERS));
    hf_say_peak_holders(out, table, a->holders.heap_bytes);
    hf_document_table(out, "suspects", NULL, table);
    if (!a->heap)
        return;
    int64_t held_bytes = 0;
    for (size_t row = 0; row < table->row_count; row++)
        held_bytes += hf_table_cell(table, row, "bytes").integer;
    bool is_spread = held_bytes < a->holders.heap_bytes / 2;
    hf_document_table(
        out, "holders", is_spread ? "Biggest holders" : NULL,
        hf_holder_table(a->heap->owners.profile, hf_row_limit(a->request, SHOWN_HOLDERS)));
}

/* The caller frees it. */
static char *title_of_samples(const analysis *a)
{
    int64_t bytes = hf_profile_total(a->profile, a->profile->default_metric);
    if ((double)bytes >= representative_share * (double)a->holders.heap_bytes)
        return hf_format("The functions that allocated it, by the lines where they start");
    return hf_format(
        "The functions that allocated %s of it, by the lines where they start (V8 does not sample what is in Buffers)",
        hf_bytes_text(bytes).text);
}

/* Of a peak that is nearly all Buffers, the few samples show only how Node started. */
static bool has_telling_samples(const analysis *a)
{
    return a->profile && (double)hf_profile_total(a->profile, a->profile->default_metric) >=
                             least_sampled_share * (double)a->holders.heap_bytes;
}

static void add_functions(hf_document *out, const analysis *a)
{
    if (!a->profile)
        return;
    if (has_telling_samples(a)) {
        char *title = title_of_samples(a);
        hf_document_say(out, HF_PART_HEADLINE, "%s", title);
        hf_free(title);
    } else {
        hf_document_say(
            out, HF_PART_PARAGRAPH,
            "The functions that allocated it are not known, since V8 does not sample what is in Buffers.");
    }
    hf_add_allocating_sites(out, a->profile, hf_row_limit(a->request, SHOWN_SITES),
                            (int64_t)(least_sampled_share * (double)a->holders.heap_bytes));
    hf_table *functions = hf_function_table(a->profile, a->profile->default_metric);
    hf_table_limit(functions, hf_row_limit(a->request, SHOWN_SITES));
    hf_document_table(out, "functions", NULL, functions);
}

static hf_status write_document(const analysis *a, hf_error *err)
{
    hf_document document = {0};
    hf_names lines = summary_of(a->peak);
    for (size_t i = 0; i < lines.count; i++)
        hf_document_say(&document, i ? HF_PART_LINE : HF_PART_HEADLINE, "%s", lines.items[i]);
    add_figures(&document, a->peak);
    add_holders(&document, a);
    add_functions(&document, a);
    hf_table *parts = part_table(a->peak);
    hf_table_limit(parts, hf_row_limit(a->request, SHOWN_PARTS));
    hf_document_table(&document, "threads", a->peak->parts.count > 1 ? "Who took what" : NULL,
                      parts);
    if (a->heap) {
        hf_document_say(&document, HF_PART_PARAGRAPH, "To see all that was in memory then:");
        hf_suggest(&document, a->request, "tree", a->peak->snapshot, (hf_text){0});
    }
    hf_status status = hf_write_document(a->request, &document, err);
    hf_names_clear(&lines);
    hf_document_clear(&document);
    return status;
}

/* The page */

static hf_table *summary_table(const hf_peak *peak)
{
    static const hf_column column = {"text", NULL, HF_COLUMN_TEXT};
    hf_table *table = hf_table_new(&column, 1);
    hf_names lines = summary_of(peak);
    for (size_t i = 0; i < lines.count; i++)
        hf_table_add(table, (hf_cell[]){hf_cell_string(lines.items[i])});
    hf_names_clear(&lines);
    return table;
}

static hf_table *memory_table(const hf_peak *peak)
{
    static const hf_column columns[] = {
        {"time_ms", NULL, HF_COLUMN_COUNT},
        {"rss", NULL, HF_COLUMN_BYTES},
        {"heap", NULL, HF_COLUMN_BYTES},
        {"live", NULL, HF_COLUMN_BYTES},
        {"ends_snapshot", NULL, HF_COLUMN_BOOLEAN},
    };
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    bool is_past = false;
    for (size_t i = 0; i < peak->moments.count; i++) {
        hf_peak_moment moment = peak->moments.items[i];
        bool is_peak = !is_past && moment.seconds >= peak->at_seconds;
        is_past |= is_peak;
        hf_table_add(table, (hf_cell[]){milliseconds(moment.seconds), measured(moment.rss_bytes),
                                        measured(moment.heap_bytes), measured(moment.live_bytes),
                                        hf_cell_integer(is_peak)});
    }
    return table;
}

static hf_status write_page(const analysis *a, const char *path, hf_error *err)
{
    static const hf_column summary = {"peak", NULL, HF_COLUMN_TABLE};
    hf_request request = *a->request;
    request.output = (hf_output_request){.path = path, .format = HF_FORMAT_HTML};
    request.drawing.title = "The peak";
    hf_page page = {.snapshot = a->peak->snapshot};
    hf_document_fields(&page.facts, NULL, &summary, 1,
                       (hf_cell[]){hf_cell_table(summary_table(a->peak))}, HF_UNIT_BYTES);
    hf_document_table(&page.facts, "threads", NULL, part_table(a->peak));
    hf_document_table(&page.facts, "memory", NULL, memory_table(a->peak));
    char *remark = NULL;
    hf_status status = HF_OK;
    if (a->heap)
        status =
            hf_report_heap_with(&page, &request, a->heap, hf_peak_holder_table(&a->holders), err);
    else
        hf_report_profile(&page, &request, a->profile);
    if (a->heap && a->profile) {
        char *title = title_of_samples(a);
        remark = hf_format("%s.", title);
        hf_free(title);
        hf_page_view view = {"samples", "Allocations", remark,
                             .measure = hf_chosen_measure(&request, a->profile)};
        hf_page_add_view(&page, &request, view, a->profile, HF_PAGE_EXTRA_NODES);
        hf_page_add_functions(&page, a->profile);
    }
    if (status == HF_OK)
        status = hf_page_write(&page, &request, err);
    hf_page_clear(&page);
    hf_free(remark);
    return status;
}

hf_status hf_present_peak(hf_peak *peak, const hf_request *request, const char *page_path,
                          hf_error *err)
{
    analysis a = {.peak = peak, .request = request};
    hf_input samples = {0};
    hf_status status = peak->profile ? hf_input_read(&samples, request, peak->profile, err) : HF_OK;
    a.profile = samples.profile;
    hf_request reading = *request;
    reading.reading.built = &peak->built;
    if (status == HF_OK && peak->snapshot)
        status = hf_input_read_heap(&a.heap, &reading, peak->snapshot, err);
    if (a.heap) {
        hf_heap_need(a.heap, HF_NEED_OWNERS | HF_NEED_DOMINATORS);
        a.holders = hf_find_peak_holders(a.heap, a.profile, request->reading.show_strings);
    }
    if (status == HF_OK)
        status = write_document(&a, err);
    hf_error why;
    if ((status == HF_OK || status == HF_CLOSED_PIPE) && write_page(&a, page_path, &why) != HF_OK)
        hf_warn(request->warnings, "there is no report: %s", why.message);
    hf_peak_holders_clear(&a.holders);
    hf_heap_free(a.heap);
    hf_input_clear(&samples);
    return status;
}
