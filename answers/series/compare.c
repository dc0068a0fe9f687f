#include "answers/series/compare.h"

#include "answers/series/rules.h"
#include "answers/series/series.h"
#include "base/path.h"

#include <math.h>
#include <sys/stat.h>

/* Reading the earlier diagnosis */

/* NULL if the folder has none. The caller frees it. */
static char *find_result(const char *folder)
{
    struct stat info;
    char *path = hf_format("%s/" HF_RESULT_FILE, folder);
    if (stat(path, &info) == 0)
        return path;
    hf_free(path);
    return NULL;
}

static hf_status judge_again(hf_result *out, const hf_request *request, hf_error *err)
{
    char *folder = hf_format("%s", request->series.earlier);
    /* These would warn that the source has changed, which is expected after a fix. */
    hf_warnings unshown = {0};
    hf_request earlier = *request;
    earlier.files = (hf_names){.items = &folder, .count = 1};
    earlier.warnings = &unshown;
    earlier.series = (hf_series_request){.noise_floor = request->series.noise_floor};
    hf_names paths;
    hf_judgement judgement = {0};
    hf_status status = hf_series_paths(&paths, &earlier, err);
    if (status == HF_OK && paths.count >= 2)
        status = hf_series_read(&judgement, &earlier, &paths, 0, err);
    if (status == HF_OK && !judgement.series.count)
        status = hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                         "%s has no series of snapshots to compare with", folder);
    if (status == HF_OK)
        *out = hf_result_of(&earlier.series, &judgement);
    hf_judgement_clear(&judgement);
    hf_names_clear(&paths);
    hf_names_clear(&unshown);
    hf_free(folder);
    return status;
}

/* The caller clears *out in any case. */
static hf_status read_earlier(hf_result *out, const hf_request *request, hf_error *err)
{
    const char *path = request->series.earlier;
    *out = (hf_result){0};
    if (!hf_is_folder(path))
        return hf_result_read(out, path, err);
    char *kept = find_result(path);
    hf_status status = kept ? hf_result_read(out, kept, err) : judge_again(out, request, err);
    hf_free(kept);
    if (status == HF_OK && out->lacks_evidence && !out->leaks.count)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "the diagnosis in %s had no verdict, so there is nothing to compare with",
                       path);
    return status;
}

hf_status hf_check_earlier(const hf_request *request, hf_error *err)
{
    hf_result earlier = {0};
    hf_status status = request->series.earlier ? read_earlier(&earlier, request, err) : HF_OK;
    hf_result_clear(&earlier);
    return status;
}

hf_status hf_recall_run(hf_request *request, hf_error *err)
{
    hf_series_request *series = &request->series;
    char *path =
        series->earlier && request->files.count == 1 ? find_result(request->files.items[0]) : NULL;
    if (!path)
        return HF_OK;
    hf_result run;
    hf_status status = hf_result_read(&run, path, err);
    series->seconds = run.seconds;
    series->lacks_evidence = run.lacks_evidence;
    if (!series->iterations.given)
        series->iterations = (hf_given_integer){run.iterations > 0, run.iterations};
    hf_result_clear(&run);
    hf_free(path);
    return status;
}

/* Comparing */

/* What both runs can be measured by, best first. */
typedef enum { BY_ITERATION, BY_SECOND, BY_INTERVAL } measure;

static const struct {
    const char *code, *words;
} measures[] = {
    [BY_ITERATION] = {"iteration", "an iteration"},
    [BY_SECOND] = {"second", "a second"},
    [BY_INTERVAL] = {"interval", "per interval"},
};

typedef struct {
    const hf_judgement *judgement;
    hf_result before, now;
    measure by;
    const char *unit;                  /* its words */
    const hf_result_leak **successors; /* per earlier leak; NULL if it was not found again */
    bool *is_known;                    /* per present leak */
} comparison;

static measure common_measure(const hf_result *a, const hf_result *b)
{
    if (a->iterations && b->iterations)
        return BY_ITERATION;
    return a->seconds > 0 && b->seconds > 0 ? BY_SECOND : BY_INTERVAL;
}

static double length_of(const hf_result *run, size_t interval_count, measure by)
{
    if (by == BY_SECOND)
        return HF_MAX(run->seconds, 0.001);
    return (double)interval_count * (double)(by == BY_ITERATION ? run->iterations : 1);
}

static int64_t rate_of(const hf_result *run, const hf_result_leak *leak, measure by)
{
    return HF_MAX(llround((double)leak->gain_bytes / length_of(run, leak->interval_count, by)), 1);
}

/* As in the gate, a holder is known by its path of names, which has no id and no line. */
static bool has_same_path(const hf_result_leak *a, const hf_result_leak *b)
{
    return a->path[0] && strcmp(a->path, b->path) == 0;
}

/* An edit may move a holder to another file, or change its class. */
static bool has_same_name(const hf_result_leak *a, const hf_result_leak *b)
{
    return strcmp(a->holder, b->holder) == 0;
}

static void pair_up(comparison *c, bool (*is_same)(const hf_result_leak *, const hf_result_leak *))
{
    for (size_t i = 0; i < c->before.leaks.count; i++) {
        for (size_t j = 0; j < c->now.leaks.count && !c->successors[i]; j++) {
            if (c->is_known[j] || !is_same(&c->before.leaks.items[i], &c->now.leaks.items[j]))
                continue;
            c->successors[i] = &c->now.leaks.items[j];
            c->is_known[j] = true;
        }
    }
}

/* Unlike a cache that has levelled off, these dismissals do not say that the growth has ended. */
static const char *doubt_from_rule(hf_growth_rule rule)
{
    if (rule == HF_RULE_IGNORED)
        return "it still grows, and is ignored";
    if (rule == HF_RULE_UNDER_FLOOR || rule == HF_RULE_TOO_SMALL || rule == HF_RULE_BESIDE_LEAK)
        return "it still grows, by too little to count";
    return NULL;
}

static const char *doubt_from_series(const hf_series *series, const hf_result_leak *leak)
{
    const char *doubt = NULL;
    hf_sink name = {0};
    for (size_t i = 0; i < series->growth.shares.count && !doubt; i++) {
        const hf_share *share = &series->growth.shares.items[i];
        hf_write_share_name(hf_sink_reset(&name), series, share);
        if (hf_text_is(hf_sink_contents(&name), leak->holder))
            doubt = doubt_from_rule(share->decision.rule);
    }
    hf_sink_free(&name);
    return doubt;
}

/* Why a leak that was not found again cannot be called fixed; NULL if it can. */
static const char *doubt_about(const comparison *c, const hf_result_leak *leak)
{
    const hf_series *worst = &c->judgement->series.items[0];
    if (c->now.lacks_evidence)
        return "this run has too little evidence to rule out a leak";
    for (size_t i = 0; i < c->judgement->series.count; i++) {
        const char *doubt = doubt_from_series(&c->judgement->series.items[i], leak);
        if (doubt)
            return doubt;
    }
    if (hf_series_verdict_of(worst) != HF_SERIES_CLEAN)
        return "other growth could hide it, or be the same leak under another name";
    for (size_t i = 0; i < c->judgement->series.count; i++)
        if (!hf_series_is_settled(&c->judgement->series.items[i]))
            return "more snapshots might change the verdict";
    /* A leak must pass the floor in each half of a series. Iterations lower the floor. */
    double expected_bytes =
        (double)rate_of(&c->before, leak, c->by) * length_of(&c->now, worst->count - 1, c->by);
    if (c->by == BY_SECOND && !c->now.iterations &&
        expected_bytes < 2 * (double)worst->growth.policy.floor_bytes &&
        c->now.seconds < c->before.seconds)
        return "this run was too short to show so slow a leak";
    return NULL;
}

/* Telling */

static const hf_column change_columns[] = {
    {"holder", NULL, HF_COLUMN_TEXT},       {"path", NULL, HF_COLUMN_TEXT},
    {"status", NULL, HF_COLUMN_TEXT},       {"before_bytes", NULL, HF_COLUMN_BYTES},
    {"after_bytes", NULL, HF_COLUMN_BYTES}, {"per", NULL, HF_COLUMN_TEXT},
    {"doubt", NULL, HF_COLUMN_TEXT},
};

static void tell_of_earlier(hf_document *out, hf_table *table, const comparison *c, size_t index)
{
    const hf_result_leak *leak = &c->before.leaks.items[index];
    const hf_result_leak *successor = c->successors[index];
    const char *doubt = successor ? NULL : doubt_about(c, leak);
    const char *unit = c->unit;
    int64_t before = rate_of(&c->before, leak, c->by);
    int64_t after = successor ? rate_of(&c->now, successor, c->by) : 0;
    const char *status = "fixed";
    if (successor) {
        status = "leaking";
        hf_document_say(out, HF_PART_DETAIL, "%s is still leaking: it was %s %s, and is now %s.",
                        leak->holder, hf_bytes_text(before).text, unit, hf_bytes_text(after).text);
    } else if (doubt) {
        status = "unsure";
        hf_document_say(out, HF_PART_DETAIL, "%s may not be fixed: it was %s %s, and %s.",
                        leak->holder, hf_bytes_text(before).text, unit, doubt);
    } else {
        hf_document_say(out, HF_PART_DETAIL, "%s is fixed: it was %s %s, and is now none.",
                        leak->holder, hf_bytes_text(before).text, unit);
    }
    hf_table_add(table,
                 (hf_cell[]){hf_cell_string(leak->holder), hf_cell_optional(hf_text_of(leak->path)),
                             hf_cell_string(status), hf_cell_integer(before),
                             doubt ? HF_CELL_NULL : hf_cell_integer(after),
                             hf_cell_string(measures[c->by].code), hf_cell_string(doubt)});
}

static void tell_of_new(hf_document *out, hf_table *table, const comparison *c,
                        const hf_result_leak *leak)
{
    int64_t rate = rate_of(&c->now, leak, c->by);
    hf_document_say(out, HF_PART_DETAIL, "%s is new: it gains %s %s.", leak->holder,
                    hf_bytes_text(rate).text, c->unit);
    hf_table_add(table,
                 (hf_cell[]){hf_cell_string(leak->holder), hf_cell_optional(hf_text_of(leak->path)),
                             hf_cell_string("new"), HF_CELL_NULL, hf_cell_integer(rate),
                             hf_cell_string(measures[c->by].code), HF_CELL_NULL});
}

static void tell(hf_document *out, const comparison *c, const char *earlier_path)
{
    hf_table *table = hf_table_new(change_columns, HF_COUNT(change_columns));
    table->stays_whole = true;
    hf_document_say(out, HF_PART_PARAGRAPH, "Compared with %s%s", earlier_path,
                    c->before.leaks.count ? ":" : ", which named no leak.");
    for (size_t i = 0; i < c->before.leaks.count; i++)
        tell_of_earlier(out, table, c, i);
    for (size_t i = 0; i < c->now.leaks.count; i++)
        if (!c->is_known[i])
            tell_of_new(out, table, c, &c->now.leaks.items[i]);
    if (c->by == BY_INTERVAL && table->row_count)
        hf_document_say(
            out, HF_PART_DETAIL,
            "The intervals' lengths are unknown, so this is true only if each interval had the same work.");
    hf_document_table(out, "comparison", NULL, table);
}

static void add_span(hf_document *out, const hf_series_request *series)
{
    static const hf_column columns[] = {{"span_ms", NULL, HF_COLUMN_COUNT},
                                        {"iterations", NULL, HF_COLUMN_COUNT}};
    hf_document_fields(
        out, NULL, columns, HF_COUNT(columns),
        (hf_cell[]){
            series->seconds > 0 ? hf_cell_integer(llround(series->seconds * 1000)) : HF_CELL_NULL,
            series->iterations.given ? hf_cell_integer(series->iterations.value) : HF_CELL_NULL},
        HF_UNIT_BYTES);
}

hf_status hf_add_comparison(hf_document *out, const hf_request *request,
                            const hf_judgement *judgement, hf_error *err)
{
    add_span(out, &request->series);
    hf_result_keep(request, judgement);
    if (!request->series.earlier)
        return HF_OK;
    comparison c = {judgement, .now = hf_result_of(&request->series, judgement)};
    hf_status status = read_earlier(&c.before, request, err);
    if (status == HF_OK) {
        c.by = common_measure(&c.before, &c.now);
        c.unit =
            c.by == BY_ITERATION && request->series.is_of_page ? "a round" : measures[c.by].words;
        c.successors = HF_NEW_ZEROED(const hf_result_leak *, c.before.leaks.count);
        c.is_known = HF_NEW_ZEROED(bool, c.now.leaks.count);
        pair_up(&c, has_same_path);
        pair_up(&c, has_same_name);
        tell(out, &c, request->series.earlier);
    }
    hf_free(c.successors);
    hf_free(c.is_known);
    hf_result_clear(&c.before);
    hf_result_clear(&c.now);
    return status;
}
