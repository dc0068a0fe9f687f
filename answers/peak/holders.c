#include "answers/peak/holders.h"

#include "alloc/sites.h"
#include "answers/findings/findings.h"
#include "answers/findings/prose.h"
#include "answers/profiles/statements.h"
#include "heapsnap/leaks/cause.h"
#include "heapsnap/leaks/explain.h"
#include "heapsnap/owners/labels.h"

/* A peak is worth lowering by a twentieth, where one snapshot is no reason to suspect that much. */
enum { HEAVY_ONE_IN = 20 };

static const hf_column columns[] = {
    {"bytes", "Size", HF_COLUMN_BYTES},    {"holder", "Holder", HF_COLUMN_TEXT},
    {"path", NULL, HF_COLUMN_TEXT},        {"target", NULL, HF_COLUMN_TEXT},
    {"count", NULL, HF_COLUMN_COUNT},      {"contents", "Holds", HF_COLUMN_TEXT},
    {"location", "Where", HF_COLUMN_TEXT}, {"is_shared", NULL, HF_COLUMN_BOOLEAN},
    {"app_code", NULL, HF_COLUMN_RECORD},  {"package", NULL, HF_COLUMN_RECORD},
    {"details", NULL, HF_COLUMN_TABLE},    {"fix", NULL, HF_COLUMN_TEXT},
};

/* As against chunks that wait to be read. */
static bool is_queue_of_writes(const hf_heap *heap, const hf_finding *finding)
{
    const hf_profile *tree = heap->owners.profile;
    for (uint32_t frame = finding->pile;
         finding->cause == HF_CAUSE_UNREAD_STREAM && frame != HF_ROOT; frame = tree->parent[frame])
        if (hf_is_listed(hf_profile_node_frame(tree, frame).slot_name,
                         " buffered bufferedRequest lastBufferedRequest kBufferedValue "))
            return true;
    return false;
}

/* Only Node may hold a stream, but the function that allocated most is then likely to write to it.
 */
static hf_place find_writer(const hf_heap *heap, const hf_profile *samples)
{
    hf_statement_finder finder = {samples, .metric = samples->default_metric};
    hf_sites sites = {0};
    hf_sites_add(&sites, samples, finder.metric);
    hf_indexes ranked = hf_sites_changed(&sites, HF_NOT_FOUND, 0);
    hf_frame function =
        ranked.count ? hf_profile_frame(sites.stacks, ranked.items[0]) : (hf_frame){0};
    uint32_t line =
        function.kind == HF_KIND_APP_CODE ? hf_find_call(&finder, function, "write") : 0;
    hf_place place = {0};
    if (line) {
        hf_sink file = {0};
        hf_write_location(&file, &heap->files, function.file, 0);
        bool is_named = !hf_text_is(function.name, "(anonymous)");
        place = (hf_place){hf_text_copy(function.file), hf_sink_take(&file),
                           is_named ? hf_text_copy(function.name) : NULL, line};
    }
    hf_free(ranked.items);
    hf_sites_clear(&sites);
    hf_statement_finder_clear(&finder);
    return place;
}

hf_peak_holders hf_find_peak_holders(const hf_heap *heap, const hf_profile *samples,
                                     bool shows_strings)
{
    hf_peak_holders holders = {.heap = heap, .heap_bytes = (int64_t)heap->graph->total_bytes};
    holders.suspects = hf_suspect_table_with_rows(&holders.frames, heap, HEAVY_ONE_IN);
    holders.findings = hf_explain_suspects(&holders.frames, heap, shows_strings);
    hf_finding *first = holders.findings.count ? &holders.findings.items[0] : NULL;
    if (samples && first && !first->app_code.path && is_queue_of_writes(heap, first))
        first->app_code = find_writer(heap, samples);
    return holders;
}

void hf_peak_holders_clear(hf_peak_holders *holders)
{
    hf_table_free(holders->suspects);
    hf_free(holders->frames.items);
    hf_findings_clear(&holders->findings);
    *holders = (hf_peak_holders){0};
}

/* Most causes are about leaks, and tell nothing of a peak. Those have NULL. */
static const char *fix_of_cause(hf_cause cause)
{
    switch (cause) {
    case HF_CAUSE_WAITING_CALLS:
        return "start fewer of these calls at a time";
    case HF_CAUSE_STRING:
        return "write the pieces out as they are made";
    case HF_CAUSE_UNREAD_STREAM:
    case HF_CAUSE_SLICES:
        return hf_describe_cause(cause)->fix;
    default:
        return NULL;
    }
}

/* A job needs its data, but seldom all of it at once. How a package works is not the user's to fix.
 */
static const char *fix_of(const hf_finding *finding)
{
    if (finding->is_gathered)
        return "handle each result as it arrives and return little, or run a few at a time";
    if (fix_of_cause(finding->cause) || finding->package.name)
        return fix_of_cause(finding->cause);
    return "work in batches or as a stream, and let go of what is done";
}

/* The stack's variables have no names, so those go by their function. */
static void write_local(hf_sink *out, const hf_heap *heap, uint32_t function)
{
    hf_text name = hf_node_text(heap->graph, function);
    hf_sink_puts(out, "a local variable of ");
    hf_sink_write(out, name.length ? name : hf_text_of("the code"));
    hf_sink_puts(out, name.length ? "() at " : " that starts at ");
    hf_write_graph_location(out, &heap->files, heap->graph, heap->graph->location[function]);
}

/* The path to a function that awaits something leads through Node's timers or requests. */
static bool is_local_of_waiting_call(const hf_finding *finding)
{
    return finding->declaration_type == HF_DECLARED_LOCAL &&
           hf_place_is_in_app(finding->declared) && finding->cause != HF_CAUSE_UNREAD_STREAM;
}

static void write_holder(hf_sink *out, const hf_peak_holders *holders, size_t row)
{
    const hf_finding *finding = &holders->findings.items[row];
    uint32_t function = holders->frames.items[row].running_function;
    if (finding->is_gathered) {
        hf_sink_puts(out, "the results of Promise.all");
        if (finding->app_code.path) {
            hf_sink_puts(out, " at ");
            hf_write_place(out, finding->app_code);
        }
    } else if (is_queue_of_writes(holders->heap, finding)) {
        hf_sink_puts(out, "writes queued in a stream, since nothing waits for 'drain'");
    } else if (finding->cause == HF_CAUSE_UNREAD_STREAM) {
        hf_sink_printf(out, "the queue of a stream (%s)", finding->holder);
    } else if (function != HF_NONE) {
        write_local(out, holders->heap, function);
    } else if (is_local_of_waiting_call(finding)) {
        hf_sink_printf(out, "a local variable of %s() at ", finding->declarer);
        hf_write_place(out, finding->declared);
    } else {
        hf_sink_puts(out, finding->holder);
    }
}

static hf_table *details_of(const hf_finding *finding, hf_cell location, bool is_shared)
{
    static const hf_column column = {"text", NULL, HF_COLUMN_TEXT};
    hf_names lines = {0};
    hf_sink cause = {0};
    if (!finding->is_gathered) {
        if (fix_of_cause(finding->cause))
            hf_write_cause(&cause, finding,
                           finding->cause == finding->payload.cause ? finding->payload
                                                                    : finding->retention);
        if (cause.length)
            HF_PUSH(&lines, hf_sink_take(&cause));
        size_t unplaced_count = lines.count;
        hf_finding untold = *finding;
        if (is_local_of_waiting_call(finding))
            untold.declared = (hf_place){0};
        hf_tell_where(&lines, &untold);
        if (lines.count == unplaced_count && location.present)
            HF_PUSH(&lines,
                    hf_format("your code nearest to it: %.*s", HF_TEXT_ARGS(location.text)));
        hf_tell_notes(&lines, &(hf_finding){.cause = HF_CAUSE_COLLECTION,
                                            .package = finding->package,
                                            .app_code = finding->app_code,
                                            .uses = finding->uses,
                                            .used = finding->used,
                                            .stale_file = finding->stale_file});
    }
    if (is_shared)
        HF_PUSH(&lines, hf_format("other holders keep the same objects, so emptying this one alone "
                                  "frees little"));
    hf_table *list = hf_table_new(&column, 1);
    for (size_t i = 0; i < lines.count; i++)
        hf_table_add(list, (hf_cell[]){hf_cell_string(lines.items[i])});
    hf_sink_free(&cause);
    hf_names_clear(&lines);
    return list;
}

static void add_holder(hf_table *table, const hf_peak_holders *holders, size_t row)
{
    const hf_table *suspects = holders->suspects;
    const hf_finding *finding = &holders->findings.items[row];
    hf_suspect suspect = holders->frames.items[row];
    hf_sink holder = {0};
    write_holder(&holder, holders, row);

    /* The suspect may be only the way to the results of Promise.all, and one of many. */
    bool is_way = finding->is_gathered;
    hf_cell location = is_way ? HF_CELL_NULL : hf_table_cell(suspects, row, "location");
    bool is_shared = !is_way && hf_table_cell(suspects, row, "is_shared").integer;
    hf_cell count = hf_table_cell(suspects, row, "count");
    hf_cell contents = hf_table_cell(suspects, row, "contents");
    hf_sink results = {0};
    if (is_way && finding->entries != suspect.entries) {
        const hf_profile *tree = holders->heap->owners.profile;
        count = hf_cell_integer(tree->notes[finding->entries].object_count);
        hf_sink_printf(&results, "%s × ", hf_count_text(count.integer).text);
        hf_frame_write_class(&results, hf_profile_node_frame(tree, finding->entries));
        contents = hf_cell_text(hf_sink_contents(&results));
    }

    bool is_placed = suspect.running_function != HF_NONE || is_local_of_waiting_call(finding);
    hf_table *details = details_of(finding, is_placed ? HF_CELL_NULL : location, is_shared);
    hf_table_add(
        table,
        (hf_cell[]){hf_table_cell(suspects, row, "bytes"), hf_cell_text(hf_sink_contents(&holder)),
                    hf_table_cell(suspects, row, "path"), hf_table_cell(suspects, row, "target"),
                    count, contents, location, hf_cell_integer(is_shared),
                    hf_place_cell(finding->app_code), hf_package_cell(finding->package),
                    hf_cell_table(details), hf_cell_string(fix_of(finding))});
    hf_sink_free(&results);
    hf_sink_free(&holder);
}

hf_table *hf_peak_holder_table(const hf_peak_holders *holders)
{
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    for (size_t row = 0; row < holders->findings.count; row++)
        add_holder(table, holders, row);
    return table;
}

void hf_say_peak_holders(hf_document *out, const hf_table *table, int64_t heap_bytes)
{
    hf_text told_fix = {0};
    for (size_t row = 0; row < table->row_count; row++) {
        int64_t bytes = hf_table_cell(table, row, "bytes").integer;
        hf_text contents = hf_table_cell(table, row, "contents").text;
        hf_text fix = hf_table_cell(table, row, "fix").text;
        const hf_table *details = hf_table_cell(table, row, "details").table;
        out->row = row + 1;
        hf_document_say(out, HF_PART_PARAGRAPH, "%zu. %.*s: %s (%s)%s%.*s", row + 1,
                        HF_TEXT_ARGS(hf_table_cell(table, row, "holder").text),
                        hf_bytes_text(bytes).text, hf_percent_text(bytes, heap_bytes).text,
                        contents.length ? ", in " : "", HF_TEXT_ARGS(contents));
        for (size_t i = 0; i < details->row_count; i++)
            hf_document_say(out, HF_PART_DETAIL, "%.*s",
                            HF_TEXT_ARGS(hf_table_row(details, i)[0].text));
        if (fix.length && !hf_text_equal(fix, told_fix))
            hf_document_say(out, HF_PART_DETAIL, "the usual fix: %.*s", HF_TEXT_ARGS(fix));
        told_fix = fix.length ? fix : told_fix;
    }
    out->row = 0;
}
