/* `leaks` over a series of allocation profiles: which sites keep growing. */
#include "answers/profiles/answers.h"

#include "alloc/site_trend.h"
#include "answers/load/input.h"
#include "answers/output.h"
#include "answers/profiles/prose.h"
#include "answers/series/sampled.h"
#include "answers/series/series.h"
#include "answers/suggest.h"
#include "base/name_order.h"
#include "heapsnap/select/ignore.h"

#include <math.h>

enum { SCREENFUL = 5, DEFAULT_FLOOR_BYTES = 100000, DEFAULT_FLOOR_COUNT = 100, MOST_STEPS = 8 };

typedef struct {
    hf_sites sites;
    char *metric;
    int64_t noise_floor;
    hf_ignore_list ignore;
    hf_bits *joined;
    hf_indexes growing, excused, ignored;
    const char *newest_path;
} series;

static hf_status choose_series_metric(uint32_t *out, series *s, const hf_request *request,
                                      const hf_profile *profile, hf_error *err)
{
    if (s->metric)
        return hf_same_metric(out, profile, s->metric, s->sites.unit, err);
    hf_status status = hf_choose_metric(out, request, profile, err);
    if (status != HF_OK)
        return status;
    const hf_metric *metric = &profile->metrics.items[*out];
    s->metric = hf_text_copy(hf_text_of(metric->name));
    if (strcmp(metric->unit.name, "bytes") == 0 || strcmp(metric->unit.name, "count") == 0)
        return HF_OK;
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                   "this profile measures %s in %s, which says nothing of leaks\n"
                   "To compare two such profiles, use heapflame diff.",
                   metric->name, metric->unit.name);
}

static hf_status add_file(series *s, const hf_request *request, const char *path, hf_error *err)
{
    hf_input input;
    uint32_t metric = 0;
    hf_status status = hf_input_read(&input, request, path, err);
    if (status == HF_OK && !input.profile)
        status = hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                         "this is a snapshot, but the first file is a profile\n"
                         "Give only snapshots, or only profiles.");
    if (status == HF_OK)
        status = choose_series_metric(&metric, s, request, input.profile, err);
    if (status == HF_OK) {
        hf_sites_add(&s->sites, input.profile, metric);
        s->newest_path = path;
    } else {
        hf_error_in(err, path);
    }
    hf_input_clear(&input);
    return status;
}

/* Leaves out those that are damaged. */
static hf_status add_files(series *s, const hf_request *request, char *const *paths, size_t count,
                           hf_error *err)
{
    hf_request strict = *request;
    strict.reading.is_strict = true;
    uint32_t *order = hf_undo_shell_order((const char *const *)paths, count);
    if (order)
        hf_warn(request->warnings,
                "the profiles are read in the order of their names' numbers: from %s to %s",
                paths[order[0]], paths[order[count - 1]]);
    hf_status status = HF_OK;
    for (size_t i = 0; i < count && status == HF_OK; i++) {
        hf_error failure = {0};
        status = add_file(s, &strict, paths[order ? order[i] : i], &failure);
        if (status == HF_MALFORMED || status == HF_TRUNCATED) {
            hf_warn_left_out(request, &failure);
            status = HF_OK;
        } else if (status != HF_OK) {
            *err = failure;
        }
    }
    hf_free(order);
    return status;
}

/* Writes the site's heaviest stack, outermost first. */
static void write_path(hf_sink *sink, const hf_sites *sites, uint32_t site)
{
    hf_indexes callers = hf_site_callers(sites, site);
    for (size_t i = callers.count; i-- > 0;) {
        hf_sink_write(sink, hf_profile_frame(sites->stacks, callers.items[i]).name);
        hf_sink_puts(sink, " > ");
    }
    hf_write_function(sink, hf_profile_frame(sites->stacks, site));
    hf_free(callers.items);
}

static bool is_ignored(const series *s, uint32_t site)
{
    hf_sink path = {0};
    write_path(&path, &s->sites, site);
    hf_frame frame = hf_profile_frame(s->sites.stacks, site);
    bool ignored = hf_ignores_name(s->ignore, frame.name) ||
                   hf_ignores_path(s->ignore, hf_sink_contents(&path), &frame.file, 1);
    hf_sink_free(&path);
    return ignored;
}

static void judge_sites(series *s)
{
    s->joined = hf_join_inlined_sites(&s->sites, s->noise_floor);
    hf_indexes changed = hf_sites_changed(&s->sites, 0, s->sites.columns.count - 1);
    for (size_t i = 0; i < changed.count; i++) {
        uint32_t site = changed.items[i];
        hf_trend trend = hf_judge_site(&s->sites, site, s->noise_floor);
        if (trend == HF_TREND_FLAT)
            continue;
        if (is_ignored(s, site))
            HF_PUSH(&s->ignored, site);
        else if (trend == HF_TREND_STEADY)
            HF_PUSH(&s->growing, site);
        else
            HF_PUSH(&s->excused, site);
    }
    hf_free(changed.items);
}

/* Writes "1 MB, 2 MB, 3 MB", without the middle of a long series. */
static void write_steps(hf_sink *sink, const hf_sites *sites, uint32_t site)
{
    size_t count = sites->columns.count;
    for (size_t i = 0; i < count; i++) {
        if (count > MOST_STEPS && i == MOST_STEPS / 2) {
            hf_sink_puts(sink, ", …");
            i = count - MOST_STEPS / 2 + 1;
        }
        hf_sink_printf(sink, "%s%s", i ? ", " : "",
                       hf_weight_text(hf_site_weight(sites, i, site), sites->unit).text);
    }
}

static void write_explanation(hf_sink *sink, const hf_sites *sites, uint32_t site)
{
    size_t intervals = sites->columns.count - 1;
    int64_t growth = hf_site_weight(sites, intervals, site) - hf_site_weight(sites, 0, site);
    hf_sink_puts(sink, "what ");
    hf_write_function(sink, hf_profile_frame(sites->stacks, site));
    hf_sink_printf(sink, " allocates gains %s%s: ",
                   hf_weight_text(growth / (int64_t)intervals, sites->unit).text,
                   intervals > 1 ? " per interval" : "");
    write_steps(sink, sites, site);
}

static void add_finding(hf_table *table, const hf_sites *sites, uint32_t site, hf_text explanation)
{
    static const hf_column weight_column = {"bytes", NULL, HF_COLUMN_WEIGHT};
    hf_table *weights = hf_table_new(&weight_column, 1);
    weights->unit = sites->unit;
    for (size_t i = 0; i < sites->columns.count; i++)
        hf_table_add(weights, (hf_cell[]){hf_cell_integer(hf_site_weight(sites, i, site))});
    hf_frame frame = hf_profile_frame(sites->stacks, site);
    hf_sink path = {0};
    hf_sink location = {0};
    write_path(&path, sites, site);
    hf_frame_write_location(&location, frame);
    hf_table_add(table, (hf_cell[]){hf_cell_text(frame.name), hf_cell_text(hf_sink_contents(&path)),
                                    hf_cell_optional(hf_sink_contents(&location)),
                                    hf_cell_table(weights), hf_cell_text(explanation)});
    hf_sink_free(&location);
    hf_sink_free(&path);
}

static void say_findings(hf_document *out, const series *s, size_t limit)
{
    static const hf_column columns[] = {
        {"holder", NULL, HF_COLUMN_TEXT},      {"path", NULL, HF_COLUMN_TEXT},
        {"location", NULL, HF_COLUMN_TEXT},    {"bytes", NULL, HF_COLUMN_TABLE},
        {"explanation", NULL, HF_COLUMN_TEXT},
    };
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    hf_sink prose = {0};
    for (size_t i = 0; i < HF_MIN(s->growing.count, limit); i++) {
        uint32_t site = s->growing.items[i];
        write_explanation(hf_sink_reset(&prose), &s->sites, site);
        add_finding(table, &s->sites, site, hf_sink_contents(&prose));
        out->row = i + 1;
        hf_document_say(out, HF_PART_PARAGRAPH, "%zu. %.*s", i + 1,
                        HF_TEXT_ARGS(hf_sink_contents(&prose)));
        hf_say_callers(out, &s->sites, site);
        if (hf_bits_has(s->joined, site))
            hf_document_say(
                out, HF_PART_DETAIL,
                "counted together with a caller or callee, since V8 may have inlined one");
    }
    out->row = 0;
    table->omitted_count = s->growing.count - table->row_count;
    if (s->growing.count > limit)
        hf_document_say(out, HF_PART_OMISSION, "and %zu more (--limit 0 shows all)",
                        s->growing.count - limit);
    hf_document_table(out, "leaks", NULL, table);
    hf_sink_free(&prose);
}

static void say_excused(hf_document *out, const series *s)
{
    static const char *const reasons[] = {
        [HF_TREND_SLIGHT] = "grew no more than sampling noise explains",
        [HF_TREND_GREW_ONCE] = "grew once",
        [HF_TREND_SLOWED] = "is levelling off",
        [HF_TREND_LEVELLED_OFF] = "levelled off",
        [HF_TREND_SHRANK] = "shrank",
        [HF_TREND_UP_AND_DOWN] = "rose and fell, which is churn",
    };
    if (s->excused.count)
        hf_document_say(out, HF_PART_PARAGRAPH, "Larger at the end, but not counted:");
    hf_sink prose = {0};
    for (size_t i = 0; i < HF_MIN(s->excused.count, SCREENFUL); i++) {
        uint32_t site = s->excused.items[i];
        hf_write_function(hf_sink_reset(&prose), hf_profile_frame(s->sites.stacks, site));
        hf_sink_printf(&prose, " %s: ", reasons[hf_judge_site(&s->sites, site, s->noise_floor)]);
        write_steps(&prose, &s->sites, site);
        hf_document_say(out, HF_PART_DETAIL, "%.*s", HF_TEXT_ARGS(hf_sink_contents(&prose)));
    }
    hf_sink_free(&prose);
}

static void say_verdict(hf_document *out, const series *s)
{
    static const hf_column columns[] = {{"verdict", NULL, HF_COLUMN_TEXT},
                                        {"metric", NULL, HF_COLUMN_TEXT},
                                        {"noise_floor_bytes", NULL, HF_COLUMN_WEIGHT}};
    size_t count = s->growing.count;
    const char *plural = count == 1 ? "" : "s";
    const char *verdict = "clean";
    if (!count) {
        hf_document_say(out, HF_PART_HEADLINE, "No leak: no allocation site kept growing.");
    } else if (s->sites.columns.count == 2) {
        verdict = "suspect";
        hf_document_say(out, HF_PART_HEADLINE,
                        "Suspect: %zu allocation site%s grew. A third profile would settle it.",
                        count, plural);
    } else {
        verdict = "leak";
        hf_document_say(out, HF_PART_HEADLINE, "Leak: %zu allocation site%s kept growing.", count,
                        plural);
    }
    hf_document_fields(out, NULL, columns, HF_COUNT(columns),
                       (hf_cell[]){hf_cell_string(verdict), hf_cell_string(s->metric),
                                   hf_cell_integer(s->noise_floor)},
                       s->sites.unit);
}

static void say_ignored(hf_document *out, const series *s)
{
    hf_sink names = {0};
    for (size_t i = 0; i < s->ignored.count && i < SCREENFUL; i++) {
        hf_sink_puts(&names, i ? ", " : "");
        hf_write_function(&names, hf_profile_frame(s->sites.stacks, s->ignored.items[i]));
    }
    if (s->ignored.count > SCREENFUL)
        hf_sink_printf(&names, " and %zu more", s->ignored.count - SCREENFUL);
    if (s->ignored.count)
        hf_document_say(out, HF_PART_LINE, "These sites changed, but match --ignore: %.*s.",
                        HF_TEXT_ARGS(hf_sink_contents(&names)));
    hf_sink_free(&names);
}

static void say_limits(hf_document *out, const series *s)
{
    hf_document_say(out, HF_PART_PARAGRAPH,
                    "Growth under %s (--noise-floor), or within sampling noise, is not counted.",
                    hf_weight_text(s->noise_floor, s->sites.unit).text);
    say_ignored(out, s);
    if (!s->growing.count)
        return;
    hf_document_say(out, HF_PART_LINE,
                    "A cache that is still filling looks like a leak, and so do profiles that "
                    "count freed memory.");
    hf_document_say(
        out, HF_PART_LINE,
        "A profile shows where memory was allocated; heap snapshots show what holds it.");
}

static int64_t noise_floor(const hf_request *request, hf_unit unit)
{
    int64_t usual = strcmp(unit.name, "bytes") == 0 ? DEFAULT_FLOOR_BYTES : DEFAULT_FLOOR_COUNT;
    double stored =
        (double)HF_GIVEN_OR(request->series.noise_floor, usual) * pow(10, unit.decimals);
    return llround(HF_MIN(stored, 0x1p62));
}

hf_status hf_profile_leaks(hf_answer *answer, const hf_request *request, char *const *paths,
                           size_t count, hf_error *err)
{
    if (count < 2)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "one profile cannot show growth\nGive two or more, oldest first.");
    hf_document *out = &answer->document;
    series s = {0};
    hf_status status = hf_ignore_list_compile(&s.ignore, &request->series.ignore.sources, err);
    if (status == HF_OK)
        status = add_files(&s, request, paths, count, err);
    size_t good_count = s.sites.columns.count;
    if (status == HF_OK && good_count >= 2) {
        s.noise_floor = noise_floor(request, s.sites.unit);
        judge_sites(&s);
    }
    if (status == HF_OK && !s.growing.count)
        status = hf_check_evidence(good_count, good_count, count - good_count, err);
    if (status == HF_OK && !s.growing.count)
        status = hf_check_one_sampling_run(paths, count, err);
    if (status == HF_OK) {
        say_verdict(out, &s);
        say_findings(out, &s, hf_row_limit(request, SCREENFUL));
        say_excused(out, &s);
        say_limits(out, &s);
        if (s.growing.count)
            hf_suggest(out, request, "flame", s.newest_path, (hf_text){0});
        answer->is_finding = s.growing.count > 0;
    }
    hf_free(s.growing.items);
    hf_free(s.excused.items);
    hf_free(s.ignored.items);
    hf_ignore_list_clear(&s.ignore);
    hf_free(s.joined);
    hf_free(s.metric);
    hf_sites_clear(&s.sites);
    return status;
}
