#include "answers/series/tracing.h"

#include "answers/load/input.h"
#include "heapsnap/tracing/culprit.h"
#include "heapsnap/tracing/routes.h"
#include "render/document.h"

#include <sys/stat.h>

static hf_traced_series traced_series(const hf_series *series)
{
    return (hf_traced_series){&series->history, series->newest, series->last_ids};
}

static hf_probes plan_of(const hf_series *series)
{
    hf_traced_series traced = traced_series(series);
    return series->findings.count ? hf_plan_probes(&traced, &series->findings) : (hf_probes){0};
}

static hf_cell text_cell(hf_text text)
{
    return hf_cell_text(text.length ? text : hf_text_of(""));
}

static hf_table *name_table(const hf_directions *directions)
{
    static const hf_column columns[] = {{"name", "Name", HF_COLUMN_TEXT}};
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    for (size_t i = 0; i < directions->names.count; i++)
        hf_table_add(table, (hf_cell[]){text_cell(directions->names.items[i])});
    return table;
}

static hf_table *leg_table(const hf_directions *directions)
{
    static const hf_column columns[] = {
        {"kind", "Kind", HF_COLUMN_TEXT},
        {"name", "Name", HF_COLUMN_TEXT},
        {"number", "Number", HF_COLUMN_COUNT},
    };
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    for (size_t i = 0; i < directions->legs.count; i++) {
        hf_leg leg = directions->legs.items[i];
        hf_table_add(table, (hf_cell[]){hf_cell_string(hf_leg_code(leg.type)), text_cell(leg.name),
                                        hf_cell_integer(leg.number)});
    }
    return table;
}

hf_table *hf_probe_table(const hf_series *series)
{
    static const hf_column columns[] = {
        {"kind", "Kind", HF_COLUMN_TEXT},   {"finding", "Finding", HF_COLUMN_COUNT},
        {"object", "Object", HF_COLUMN_ID}, {"name", "Name", HF_COLUMN_TEXT},
        {"witness", NULL, HF_COLUMN_ID},    {"script", NULL, HF_COLUMN_COUNT},
        {"names", NULL, HF_COLUMN_TABLE},   {"legs", NULL, HF_COLUMN_TABLE},
    };
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    hf_probes plan = plan_of(series);
    if (!plan.count)
        return table;
    hf_traced_series traced = traced_series(series);
    hf_directions *directions = hf_find_directions(&traced, &plan);
    uint64_t witness_id = hf_witness_id(series->newest->program);
    for (size_t i = 0; i < plan.count; i++) {
        hf_probe probe = plan.items[i];
        hf_table_add(table, (hf_cell[]){hf_cell_string(hf_probe_code(probe.type)),
                                        hf_cell_integer(probe.finding + 1),
                                        hf_cell_integer((int64_t)probe.object_id),
                                        text_cell(probe.name), hf_cell_integer((int64_t)witness_id),
                                        hf_cell_integer(directions[i].script),
                                        hf_cell_table(name_table(&directions[i])),
                                        hf_cell_table(leg_table(&directions[i]))});
    }
    hf_directions_free(directions, plan.count);
    hf_free(plan.items);
    return table;
}

void hf_write_probes(hf_sink *out, const hf_series *series)
{
    hf_table *table = hf_probe_table(series);
    hf_sink lines = {0};
    hf_json_writer json = {.sink = &lines};
    hf_put_object(&json, NULL, HF_JSON_TIGHT);
    hf_put_table(&json, "probes", table);
    hf_put_end(&json);
    for (hf_text rest = hf_sink_contents(&lines); rest.length;)
        hf_sink_write(out, hf_text_split(&rest, '\n'));
    hf_sink_free(&lines);
    hf_table_free(table);
}

static hf_status name_culprits(hf_series *series, const hf_request *request,
                               const hf_catches *catches, hf_error *err)
{
    hf_map_finder finder;
    hf_status status = hf_open_map_finder(&finder, request, err);
    if (status == HF_OK) {
        hf_probes plan = plan_of(series);
        hf_locator locator = hf_locator_new(catches, &series->newest->files, &finder);
        locator.shows_literals = request->reading.show_strings || request->page.embeds_source;
        hf_name_culprits(&series->findings, &plan, &locator);
        hf_locator_clear(&locator);
        hf_free(plan.items);
    }
    hf_map_finder_close(&finder);
    return status;
}

/* NULL if there is no such file. */
static hf_source *open_trace(const char *path)
{
    struct stat info;
    hf_source *in = NULL;
    hf_error unused;
    bool is_file = stat(path, &info) == 0 && S_ISREG(info.st_mode);
    return is_file && hf_source_open(&in, path, &unused) == HF_OK ? in : NULL;
}

void hf_apply_trace(hf_series *series, const hf_request *request)
{
    hf_text newest = hf_text_of(series->paths[series->count - 1]);
    hf_text folder = hf_text_take(newest, newest.length - hf_base_name(newest).length);
    char *path = hf_format("%.*s" HF_TRACE_FILE, HF_TEXT_ARGS(folder));
    hf_source *in = series->findings.count ? open_trace(path) : NULL;
    hf_catches catches = {0};
    hf_error err = {0};
    if (in &&
        (hf_catches_read(&catches, in, &err) != HF_OK ||
         name_culprits(series, request, &catches, &err) != HF_OK) &&
        catches.is_ours)
        hf_warn(request->warnings, "%s is left out: %s", path, err.message);
    hf_catches_clear(&catches);
    hf_source_close(in);
    hf_free(path);
}
