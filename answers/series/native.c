#include "answers/series/native.h"

#include "answers/findings/findings.h"
#include "heapsnap/series/judgement.h"

static char *class_of(const hf_series *series, hf_wrapper wrapper)
{
    hf_sink name = {0};
    hf_frame_write_class(&name, hf_profile_node_frame(series->history.tree, wrapper.frame));
    return hf_sink_take(&name);
}

static hf_names advise(const hf_series *series)
{
    hf_names lines = {0};
    for (size_t i = 0; i < series->wrappers.count; i++) {
        hf_wrapper wrapper = series->wrappers.items[i];
        char *name = class_of(series, wrapper);
        HF_PUSH(&lines, hf_format("%s objects went from %s to %s, and each may own native memory", name,
                        hf_count_text(wrapper.before).text, hf_count_text(wrapper.after).text));
        hf_free(name);
    }
    HF_PUSH(&lines, hf_format("look for what an addon, a database driver or zlib opens and nothing closes"));
    HF_PUSH(&lines, hf_format("to find the call, run `leaks` on jemalloc or gperftools profiles: see docs/native-memory.md"));
    return lines;
}

void hf_add_native_finding(hf_document *out, hf_table *table, const hf_request *request,
                           const hf_series *series, uint32_t series_index)
{
    const hf_native_growth *native = &series->native;
    char holder[] = HF_NATIVE_HOLDER;
    hf_finding finding = {.cause = HF_CAUSE_NATIVE,
                          .site = HF_NONE,
                          .entries = HF_NONE,
                          .holder = holder,
                          .path = holder,
                          .series = series_index,
                          .snapshot_count = native->rss_bytes.count,
                          .bytes = native->rss_bytes.items,
                          .keeper = {HF_CAUSE_NATIVE, .each_bytes = native->unexplained_bytes}};
    finding.advice = advise(series);
    hf_add_finding(out, table, request, &finding, series->paths[series->count - 1]);
    hf_names_clear(&finding.advice);
}

static hf_table *wrapper_table(const hf_series *series)
{
    static const hf_column columns[] = {{"class", NULL, HF_COLUMN_TEXT},
                                        {"first_count", NULL, HF_COLUMN_COUNT},
                                        {"last_count", NULL, HF_COLUMN_COUNT}};
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    for (size_t i = 0; i < series->wrappers.count; i++) {
        hf_wrapper wrapper = series->wrappers.items[i];
        char *name = class_of(series, wrapper);
        hf_table_add(table, (hf_cell[]){hf_cell_string(name), hf_cell_integer(wrapper.before),
                                        hf_cell_integer(wrapper.after)});
        hf_free(name);
    }
    return table;
}

void hf_add_native_fields(hf_document *out, const hf_series *series)
{
    static const hf_column field = {"native", NULL, HF_COLUMN_RECORD};
    static const hf_column columns[] = {{"rss_bytes", NULL, HF_COLUMN_TABLE},
                                        {"unexplained_bytes", NULL, HF_COLUMN_BYTES},
                                        {"noise_floor_bytes", NULL, HF_COLUMN_BYTES},
                                        {"wrappers", NULL, HF_COLUMN_TABLE}};
    const hf_native_growth *native = &series->native;
    hf_cell record = HF_CELL_NULL;
    if (native->trend != HF_NATIVE_UNKNOWN)
        record = hf_cell_table(hf_record_new(
            columns, HF_COUNT(columns),
            (hf_cell[]){
                hf_cell_table(hf_bytes_list(native->rss_bytes.items, native->rss_bytes.count)),
                hf_cell_integer(native->unexplained_bytes), hf_cell_integer(native->floor_bytes),
                hf_cell_table(wrapper_table(series))}));
    hf_document_fields(out, NULL, &field, 1, &record, HF_UNIT_BYTES);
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
