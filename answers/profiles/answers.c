#include "answers/profiles/answers.h"

#include "alloc/functions.h"
#include "answers/output.h"
#include "answers/profiles/prose.h"
#include "answers/profiles/statements.h"
#include "answers/suggest.h"

#include <inttypes.h>

enum { SCREENFUL = 25, OVERVIEW_SITES = 8 };

/* Lists the metrics but one, which may be HF_NONE. The caller frees it. */
static char *metric_names(const hf_profile *profile, uint32_t except)
{
    hf_sink names = {0};
    for (uint32_t i = 0; i < profile->metrics.count; i++)
        if (i != except)
            hf_sink_printf(&names, "%s%s", names.length ? ", " : "",
                           profile->metrics.items[i].name);
    return hf_sink_take(&names);
}

hf_status hf_choose_metric(uint32_t *out, const hf_request *request, const hf_profile *profile,
                           hf_error *err)
{
    const char *name = request->reading.metric;
    *out = name ? hf_profile_find_metric(profile, hf_text_of(name)) : profile->default_metric;
    if (*out != HF_NONE)
        return HF_OK;
    char *names = metric_names(profile, HF_NONE);
    hf_error_set(err, HF_USAGE, HF_NO_OFFSET,
                 "this profile has no metric \"%s\"\nGive --metric one of: %s.", name, names);
    hf_free(names);
    return HF_USAGE;
}

static void say_total(hf_document *out, const hf_profile *profile, uint32_t metric)
{
    static const hf_column columns[] = {
        {"metric", NULL, HF_COLUMN_TEXT},  {"unit", NULL, HF_COLUMN_TEXT},
        {"total", NULL, HF_COLUMN_WEIGHT}, {"metrics", NULL, HF_COLUMN_TABLE},
        {"caveat", NULL, HF_COLUMN_TEXT},
    };
    const hf_metric *chosen = &profile->metrics.items[metric];
    int64_t total = hf_profile_total(profile, metric);
    hf_table *metrics = hf_table_new(columns, 1);
    for (size_t i = 0; i < profile->metrics.count; i++)
        hf_table_add(metrics, (hf_cell[]){hf_cell_string(profile->metrics.items[i].name)});
    hf_document_fields(out, NULL, columns, HF_COUNT(columns),
                       (hf_cell[]){hf_cell_string(chosen->name), hf_cell_string(chosen->unit.name),
                                   hf_cell_integer(total), hf_cell_table(metrics),
                                   hf_cell_string(profile->caveat)},
                       chosen->unit);

    bool unit_says_it = strcmp(chosen->name, chosen->unit.name) == 0;
    hf_document_say(out, HF_PART_HEADLINE, "Total%s%s: %s", unit_says_it ? "" : " ",
                    unit_says_it ? "" : chosen->name, hf_weight_text(total, chosen->unit).text);
    if (profile->metrics.count > 1) {
        char *others = metric_names(profile, metric);
        hf_document_say(out, HF_PART_LINE, "Also measured, for --metric: %s", others);
        hf_free(others);
    }
    if (profile->caveat)
        hf_document_say(out, HF_PART_LINE, "%s", profile->caveat);
}

hf_status hf_profile_summary(hf_document *out, const hf_request *request, const hf_profile *profile,
                             hf_error *err)
{
    uint32_t metric = 0;
    hf_status status = hf_choose_metric(&metric, request, profile, err);
    if (status != HF_OK)
        return status;
    say_total(out, profile, metric);
    hf_table *functions = hf_function_table(profile, metric);
    hf_table_limit(functions, hf_row_limit(request, SCREENFUL));
    hf_document_table(out, "functions", "", functions);
    return HF_OK;
}

static hf_cell line_cell(hf_frame frame)
{
    return frame.line ? hf_cell_integer(frame.line) : HF_CELL_NULL;
}

/* Also gives the lines as a list, which the caller frees. */
static hf_table *say_statements(hf_document *out, hf_statement_finder *finder, hf_frame function)
{
    static const hf_column column = {"line", NULL, HF_COLUMN_COUNT};
    hf_table *list = hf_table_new(&column, 1);
    hf_indexes lines = hf_find_statements(finder, function);
    hf_sink text = {0};
    for (size_t i = 0; i < lines.count; i++) {
        const char *separator = i + 1 < lines.count ? ", " : " or ";
        hf_sink_printf(&text, "%s%" PRIu32, i ? separator : "", lines.items[i]);
        hf_table_add(list, (hf_cell[]){hf_cell_integer(lines.items[i])});
    }
    if (lines.count)
        hf_document_say(out, HF_PART_DETAIL, "allocated at line %.*s",
                        HF_TEXT_ARGS(hf_sink_contents(&text)));
    hf_sink_free(&text);
    hf_free(lines.items);
    return list;
}

/* Without a finder, the table lacks its last column. */
static void say_biggest_sites(hf_document *out, const hf_sites *sites, size_t limit,
                              int64_t least_weight, hf_statement_finder *finder)
{
    static const hf_column columns[] = {
        {"name", NULL, HF_COLUMN_TEXT},
        {"file", NULL, HF_COLUMN_TEXT},
        {"line", NULL, HF_COLUMN_COUNT},
        {"weight", NULL, HF_COLUMN_WEIGHT},
        {"allocating_lines", NULL, HF_COLUMN_TABLE},
    };
    hf_table *table = hf_table_new(columns, HF_COUNT(columns) - !finder);
    table->unit = sites->unit;
    hf_indexes ranked = hf_sites_changed(sites, HF_NOT_FOUND, 0);
    while (least_weight && ranked.count &&
           hf_site_weight(sites, 0, HF_LAST(&ranked)) < least_weight)
        ranked.count--;
    hf_sink function = {0};
    for (size_t i = 0; i < HF_MIN(ranked.count, limit); i++) {
        hf_frame frame = hf_profile_frame(sites->stacks, ranked.items[i]);
        int64_t weight = hf_site_weight(sites, 0, ranked.items[i]);
        hf_write_function(hf_sink_reset(&function), frame);
        out->row = i + 1;
        hf_document_say(out, i ? HF_PART_LINE : HF_PART_PARAGRAPH, "%zu. %s (%s) in %.*s", i + 1,
                        hf_weight_text(weight, sites->unit).text,
                        hf_percent_text(weight, sites->columns.items[0].total).text,
                        HF_TEXT_ARGS(hf_sink_contents(&function)));
        hf_cell lines = finder ? hf_cell_table(say_statements(out, finder, frame)) : HF_CELL_NULL;
        hf_say_callers(out, sites, ranked.items[i]);
        hf_table_add(table, (hf_cell[]){hf_cell_text(frame.name), hf_cell_optional(frame.file),
                                        line_cell(frame), hf_cell_integer(weight), lines});
    }
    out->row = 0;
    if (ranked.count > limit)
        hf_document_say(out, HF_PART_OMISSION, "and %s more (--limit 0 shows all)",
                        hf_count_text((int64_t)(ranked.count - limit)).text);
    table->omitted_count = ranked.count - table->row_count;
    hf_document_table(out, "sites", NULL, table);
    hf_sink_free(&function);
    hf_free(ranked.items);
}

void hf_add_allocating_sites(hf_document *out, const hf_profile *profile, size_t limit,
                             int64_t least_weight)
{
    hf_statement_finder finder = {profile, .metric = profile->default_metric};
    hf_sites sites = {0};
    hf_sites_add(&sites, profile, finder.metric);
    say_biggest_sites(out, &sites, limit, least_weight, &finder);
    hf_statement_finder_clear(&finder);
    hf_sites_clear(&sites);
}

hf_status hf_profile_overview(hf_document *out, const hf_request *request, const char *path,
                              const hf_profile *profile, hf_error *err)
{
    uint32_t metric = 0;
    hf_status status = hf_choose_metric(&metric, request, profile, err);
    if (status != HF_OK)
        return status;
    say_total(out, profile, metric);
    hf_sites sites = {0};
    hf_sites_add(&sites, profile, metric);
    say_biggest_sites(out, &sites, hf_row_limit(request, OVERVIEW_SITES), 0, NULL);
    hf_sites_clear(&sites);
    hf_document_say(out, HF_PART_PARAGRAPH, "To see every stack:");
    hf_suggest(out, request, "flame", path, (hf_text){0});
    return HF_OK;
}

enum { NEWER, OLDER }; /* in this order, so that sites are named as the newer build has them */

static hf_table *change_table(const hf_sites *sites)
{
    static const hf_column columns[] = {
        {"name", "Site", HF_COLUMN_TEXT},   {"file", NULL, HF_COLUMN_TEXT},
        {"line", NULL, HF_COLUMN_COUNT},    {"delta", "Change", HF_COLUMN_WEIGHT_CHANGE},
        {"old", "Old", HF_COLUMN_WEIGHT},   {"new", "New", HF_COLUMN_WEIGHT},
        {NULL, "Location", HF_COLUMN_TEXT},
    };
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    table->unit = sites->unit;
    hf_indexes changed = hf_sites_changed(sites, OLDER, NEWER);
    hf_sink location = {0};
    for (size_t i = 0; i < changed.count; i++) {
        hf_frame frame = hf_profile_frame(sites->stacks, changed.items[i]);
        int64_t before = hf_site_weight(sites, OLDER, changed.items[i]);
        int64_t after = hf_site_weight(sites, NEWER, changed.items[i]);
        hf_frame_write_location(hf_sink_reset(&location), frame);
        hf_table_add(table, (hf_cell[]){hf_cell_text(frame.name), hf_cell_optional(frame.file),
                                        line_cell(frame), hf_cell_integer(after - before),
                                        hf_cell_integer(before), hf_cell_integer(after),
                                        hf_cell_optional(hf_sink_contents(&location))});
    }
    hf_sink_free(&location);
    hf_free(changed.items);
    return table;
}

static void say_change(hf_document *out, const hf_sites *sites, const char *metric)
{
    static const hf_column columns[] = {
        {"metric", NULL, HF_COLUMN_TEXT},         {"unit", NULL, HF_COLUMN_TEXT},
        {"old_total", NULL, HF_COLUMN_WEIGHT},    {"new_total", NULL, HF_COLUMN_WEIGHT},
        {"delta", NULL, HF_COLUMN_WEIGHT_CHANGE},
    };
    hf_unit unit = sites->unit;
    int64_t before = sites->columns.items[OLDER].total;
    int64_t after = sites->columns.items[NEWER].total;
    hf_document_fields(out, NULL, columns, HF_COUNT(columns),
                       (hf_cell[]){hf_cell_string(metric), hf_cell_string(unit.name),
                                   hf_cell_integer(before), hf_cell_integer(after),
                                   hf_cell_integer(after - before)},
                       unit);
    hf_document_say(out, HF_PART_HEADLINE, "Change in %s: %s, from %s to %s", metric,
                    hf_signed_text(after - before, hf_weight_text(after - before, unit)).text,
                    hf_weight_text(before, unit).text, hf_weight_text(after, unit).text);
}

hf_status hf_profile_diff(hf_document *out, const hf_request *request, const hf_profile *older,
                          const hf_profile *newer, hf_error *err)
{
    uint32_t metrics[2] = {0};
    hf_status status = hf_choose_metric(&metrics[NEWER], request, newer, err);
    if (status != HF_OK)
        return status;
    const hf_metric *chosen = &newer->metrics.items[metrics[NEWER]];
    status = hf_same_metric(&metrics[OLDER], older, chosen->name, chosen->unit, err);
    if (status != HF_OK)
        return status;

    hf_sites sites = {0};
    hf_sites_add(&sites, newer, metrics[NEWER]);
    hf_sites_add(&sites, older, metrics[OLDER]);
    say_change(out, &sites, chosen->name);
    hf_table *changes = change_table(&sites);
    if (!changes->row_count)
        hf_document_say(out, HF_PART_LINE, "No site changed.");
    hf_table_limit(changes, hf_row_limit(request, SCREENFUL));
    hf_document_table(out, "sites", "", changes);
    hf_sites_clear(&sites);
    return HF_OK;
}
