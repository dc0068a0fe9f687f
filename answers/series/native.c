#include "answers/series/native.h"

#include "answers/findings/findings.h"
#include "answers/findings/prose.h"
#include "heapsnap/leaks/cause.h"

static hf_table *wrapper_table(const hf_wrappers *wrappers)
{
    static const hf_column columns[] = {{"class", NULL, HF_COLUMN_TEXT},
                                        {"first_count", NULL, HF_COLUMN_COUNT},
                                        {"last_count", NULL, HF_COLUMN_COUNT}};
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    for (size_t i = 0; i < wrappers->count; i++) {
        hf_wrapper wrapper = wrappers->items[i];
        hf_table_add(table, (hf_cell[]){hf_cell_string(wrapper.class_name),
                                        hf_cell_integer(wrapper.first_count),
                                        hf_cell_integer(wrapper.last_count)});
    }
    return table;
}

/* A kind that grows is told as a finding, if it is the largest. */
static void say_share(hf_document *out, hf_outside_share share, hf_place place)
{
    const hf_outside_descriptor *kind = hf_describe_outside(share.kind);
    hf_document_say(out, HF_PART_PARAGRAPH, "Outside the heap, %s%s is %s.",
                    share.grows ? "a gain of " : "", hf_bytes_text(share.bytes).text,
                    kind->meaning);
    if (place.path) {
        hf_sink where = {0};
        hf_write_place(&where, place);
        hf_document_say(out, HF_PART_LINE, "It is allocated from %.*s.",
                        HF_TEXT_ARGS(hf_sink_contents(&where)));
        hf_sink_free(&where);
    }
    hf_document_say(out, HF_PART_LINE, "The usual fix: %s.",
                    kind->fix ? kind->fix : hf_describe_cause(kind->cause)->fix);
}

void hf_add_outside(hf_document *out, const hf_outside *outside, bool has_finding)
{
    static const hf_column columns[] = {{"kind", NULL, HF_COLUMN_TEXT},
                                        {"bytes", NULL, HF_COLUMN_BYTES},
                                        {"grows", NULL, HF_COLUMN_BOOLEAN},
                                        {"app_code", NULL, HF_COLUMN_RECORD}};
    int64_t steady_bytes =
        has_finding || hf_outside_grows(outside) ? 0 : hf_outside_steady_bytes(&outside->log);
    if (steady_bytes)
        hf_document_say(
            out, HF_PART_PARAGRAPH,
            "Outside the heap, %s is in use by native code, as for an addon's cache or a pool of threads, and does not grow.",
            hf_bytes_text(steady_bytes).text);
    if (!outside->shares.count)
        return;
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    for (size_t i = 0; i < outside->shares.count; i++) {
        hf_outside_share share = outside->shares.items[i];
        hf_place place = i ? (hf_place){0} : outside->app_code;
        hf_table_add(table, (hf_cell[]){hf_cell_string(hf_describe_outside(share.kind)->code),
                                        hf_cell_integer(share.bytes), hf_cell_integer(share.grows),
                                        hf_place_cell(place)});
        if (i || !share.grows || !has_finding)
            say_share(out, share, place);
    }
    hf_document_table(out, "outside_heap", NULL, table);
}

void hf_add_native_fields(hf_document *out, const hf_series *series)
{
    static const hf_column columns[] = {{"rss_bytes", NULL, HF_COLUMN_TABLE},
                                        {"unexplained_bytes", NULL, HF_COLUMN_BYTES},
                                        {"noise_floor_bytes", NULL, HF_COLUMN_BYTES},
                                        {"wrappers", NULL, HF_COLUMN_TABLE}};
    const hf_native_growth *native = &series->native;
    if (native->trend == HF_NATIVE_UNKNOWN)
        return;
    hf_document_fields(
        out, "native", columns, HF_COUNT(columns),
        (hf_cell[]){hf_cell_table(hf_bytes_list(native->rss_bytes.items, native->rss_bytes.count)),
                    hf_cell_integer(native->unexplained_bytes),
                    hf_cell_integer(native->floor_bytes),
                    hf_cell_table(wrapper_table(&series->native_finding.wrappers))},
        HF_UNIT_BYTES);
    if (native->trend != HF_NATIVE_IGNORED)
        hf_add_outside(out, &series->outside, native->trend == HF_NATIVE_GROWING);
}

void hf_say_blind_spots(hf_document *out, const hf_series *series)
{
    if (series->native.trend == HF_NATIVE_UNKNOWN) {
        hf_document_say(
            out, HF_PART_LINE,
            "Snapshots cannot show native code's memory (`record --snapshots` watches RSS for that), or work that did not run.");
        return;
    }
    hf_sink sizes = {0};
    hf_write_sizes(&sizes, series->native.rss_bytes.items, series->native.rss_bytes.count);
    hf_document_say(out, HF_PART_LINE,
                    "Resident memory (RSS): %.*s, with what taking the snapshots cost.",
                    HF_TEXT_ARGS(hf_sink_contents(&sizes)));
    hf_document_say(
        out, HF_PART_LINE,
        "Snapshots cannot show a slower leak in native code, or work that did not run.");
    hf_sink_free(&sizes);
}

size_t hf_rank_of_native(const hf_series *series)
{
    if (series->native.trend != HF_NATIVE_GROWING)
        return SIZE_MAX;
    /* What snapshots show of these, a typed array or a Worker's listeners, only follows from it. */
    if (series->native_finding.cause != HF_CAUSE_NATIVE)
        return 0;
    size_t rank = 0;
    while (rank < series->findings.count &&
           hf_share_gain(hf_share_of_finding(series, rank)) >= series->native.unexplained_bytes)
        rank++;
    return rank;
}
