#include "answers/series/rules.h"

#include "answers/findings/findings.h"
#include "heapsnap/owners/labels.h"
#include "heapsnap/verdict/shape.h"

#define ANOTHER_SNAPSHOT "Another snapshot would settle it."

static const struct {
    const char *reason, *advice;
} wordings[HF_RULE_COUNT] = {
    [HF_RULE_IGNORED] = {.reason = "it matches --ignore"},
    [HF_RULE_MOVED] = {.reason = "other holders shrank as much"},
    [HF_RULE_IN_FLIGHT] = {.reason = "work in flight or a batch: no entry outlives an interval"},
    [HF_RULE_UNDER_FLOOR] = {.reason = "it keeps growing, but under the noise floor"},
    [HF_RULE_REPLACED] = {.reason = "churn: new objects replace old ones"},
    [HF_RULE_UP_AND_DOWN] = {.reason = "churn: it goes up and down"},
    [HF_RULE_LEVELLING_OFF] = {.reason = "it is levelling off"},
    [HF_RULE_LEVELLED_OFF] = {.reason = "it levelled off"},
    [HF_RULE_GREW_ONCE] = {.reason = "it grew once"},
    [HF_RULE_PARTS_GREW_ONCE] = {.reason = "its parts grew once each"},
    [HF_RULE_SHRANK] = {.reason = "it shrank"},
    [HF_RULE_SPARE_ROOM] = {.reason = "arrays and tables take room before they need it"},
    [HF_RULE_BESIDE_LEAK] = {.reason = "it may leak too; look again when the larger leak is fixed"},
    [HF_RULE_TOO_SMALL] = {.reason = "it grows, but is too small to be the cause"},

    [HF_RULE_ONE_INTERVAL] = {"one interval cannot tell a leak from a warm-up",
                              "A third snapshot would settle it."},
    [HF_RULE_EACH_CALL_SO_FAR] = {"one interval cannot tell a leak from a warm-up",
                                  "A third snapshot would settle it."},
    [HF_RULE_EVICTING] = {"entries have begun to leave, as from a cache that has filled",
                          ANOTHER_SNAPSHOT},
    [HF_RULE_SLOWED] = {"only a little at the end: the growth may have stopped, or traffic was low",
                        "Another snapshot, after busy traffic, would settle it."},
    [HF_RULE_BETWEEN_STEPS] =
        {"not in the last interval: it may have stopped, or be filling room that it already has",
         "Snapshots further apart would settle it."},
    [HF_RULE_RESIDUE] = {"most entries come and go, and only one interval shows that a few stay",
                         ANOTHER_SNAPSHOT},
    [HF_RULE_BOUNDED] = {"the source sets a limit that has not been reached",
                         "Run until it is full to be sure."},
    [HF_RULE_BACKLOG] =
        {"no entry outlives an interval",
         "These snapshots cannot tell rising load from a backlog, or from a growing "
         "list that is copied. If it also grows under steady load, it leaks."},
    [HF_RULE_SLOW_SO_FAR] = {"too slowly to be sure yet", "A longer run would settle it."},
};

const char *hf_doubt_of(hf_growth_rule rule)
{
    return wordings[rule].reason;
}

const char *hf_advice_on(hf_growth_rule rule)
{
    return wordings[rule].advice;
}

void hf_write_share_name(hf_sink *out, const hf_series *series, const hf_share *share)
{
    if (share->name)
        hf_sink_puts(out, share->name);
    else if (share->holder.pile != HF_NONE)
        hf_write_holder_name(out, series->history.tree, share->holder.pile);
    else if (share->evidence.known)
        hf_sink_printf(out, "(%s)", share->evidence.known->name);
    else if (share->evidence.kind == HF_ROW_SPARE_ROOM)
        hf_sink_puts(out, "(unused room)");
    else
        hf_sink_puts(out, "(entries that come and go)");
}

static void write_reason(hf_sink *out, const hf_share *share)
{
    const hf_known_case *known = share->evidence.known;
    if (share->decision.rule != HF_RULE_KNOWN)
        hf_sink_puts(out, wordings[share->decision.rule].reason);
    else if (share->holder.pile == HF_NONE)
        hf_sink_puts(out, known->reason);
    else
        hf_sink_printf(out, "%s (%s)", known->reason, known->name);
}

static int64_t rise_of(const hf_share *share)
{
    int64_t most = 0;
    for (size_t i = 1; i < share->evidence.count; i++)
        most = HF_MAX(most, share->holder.bytes[i] - share->holder.bytes[0]);
    return most;
}

/* Whether the text leaves a dismissal out. When there is a finding, it lists only the dismissals
 * that a reader could mistake for a larger leak. */
static bool is_minor(const hf_series *series, const hf_share *share)
{
    const hf_policy *policy = &series->growth.policy;
    switch (share->decision.rule) {
    case HF_RULE_IGNORED:
    case HF_RULE_TOO_SMALL:
        return hf_share_gain(share) <= 0;
    case HF_RULE_SHRANK:
    case HF_RULE_SPARE_ROOM:
        return true;
    case HF_RULE_UNDER_FLOOR:
    case HF_RULE_BESIDE_LEAK:
        return series->findings.count &&
               (double)hf_share_gain(share) / 2 <
                   policy->brief_listed_share * (double)policy->floor_bytes;
    case HF_RULE_REPLACED:
        return series->findings.count;
    default:
        return rise_of(share) <
               (series->findings.count ? hf_share_gain(hf_share_of_finding(series, 0)) : 1);
    }
}

/* The sorts of dismissal, in the order in which they are listed. */
typedef enum { LARGE, IGNORED, SUM, SMALL, MINOR, SORT_COUNT } dismissal_sort;

static dismissal_sort sort_of(const hf_series *series, const hf_share *share)
{
    if (is_minor(series, share))
        return MINOR;
    if (share->holder.pile == HF_NONE)
        return SUM;
    if (share->decision.rule == HF_RULE_IGNORED)
        return IGNORED;
    return share->decision.rule == HF_RULE_UNDER_FLOOR ? SMALL : LARGE;
}

static int in_listing_order(const void *context, uint32_t i, uint32_t j)
{
    const hf_series *series = context;
    const hf_share *a = &series->growth.shares.items[i];
    const hf_share *b = &series->growth.shares.items[j];
    int order = HF_ORDER(sort_of(series, a), sort_of(series, b));
    return order ? order
                 : HF_ORDER(hf_swing(b->holder.bytes, series->count),
                            hf_swing(a->holder.bytes, series->count));
}

static const hf_column columns[] = {
    {"holder", "Holder", HF_COLUMN_TEXT},
    {"reason", "Why it is not counted", HF_COLUMN_TEXT},
    {"bytes", "Size in each snapshot", HF_COLUMN_TABLE},
    {"series", NULL, HF_COLUMN_COUNT},
    {"rule", NULL, HF_COLUMN_TEXT},
    {"known_case", NULL, HF_COLUMN_TEXT},
    {"path", NULL, HF_COLUMN_TEXT},
    {"is_minor", NULL, HF_COLUMN_BOOLEAN},
};

static void add_share(hf_table *table, const hf_series *series, const hf_share *share, size_t index)
{
    hf_sink holder = {0};
    hf_sink reason = {0};
    hf_sink path = {0};
    hf_write_share_name(&holder, series, share);
    if (index > 0)
        hf_sink_printf(&holder, " in %.*s",
                       HF_TEXT_ARGS(hf_short_path(hf_text_of(series->paths[series->count - 1]))));
    write_reason(&reason, share);
    if (share->holder.pile != HF_NONE)
        hf_write_holder_path(&path, series->history.tree, share->holder.pile);
    hf_growth_rule rule = share->decision.rule;
    hf_table_add(
        table,
        (hf_cell[]){
            hf_cell_text(hf_sink_contents(&holder)), hf_cell_text(hf_sink_contents(&reason)),
            hf_cell_table(hf_bytes_list(share->holder.bytes, series->count)),
            hf_cell_integer((int64_t)index), hf_cell_string(hf_rule_code(rule)),
            hf_cell_string(rule == HF_RULE_KNOWN ? share->evidence.known->code : NULL),
            hf_cell_optional(hf_sink_contents(&path)), hf_cell_integer(is_minor(series, share))});
    hf_sink_free(&holder);
    hf_sink_free(&reason);
    hf_sink_free(&path);
}

static void add_native(hf_table *table, const hf_native_growth *native, size_t index)
{
    if (native->trend != HF_NATIVE_SLIGHT && native->trend != HF_NATIVE_IGNORED)
        return;
    hf_growth_rule rule =
        native->trend == HF_NATIVE_IGNORED ? HF_RULE_IGNORED : HF_RULE_UNDER_FLOOR;
    char *reason = rule == HF_RULE_IGNORED
                       ? hf_format("%s", wordings[rule].reason)
                       : hf_format("unexplained RSS grows, but by under %s in one half",
                                   hf_bytes_text(native->floor_bytes).text);
    hf_table_add(
        table,
        (hf_cell[]){hf_cell_string(HF_NATIVE_HOLDER), hf_cell_string(reason),
                    hf_cell_table(hf_bytes_list(native->rss_bytes.items, native->rss_bytes.count)),
                    hf_cell_integer((int64_t)index), hf_cell_string(hf_rule_code(rule)),
                    HF_CELL_NULL, HF_CELL_NULL, hf_cell_integer(false)});
    hf_free(reason);
}

static void add_series(hf_table *table, const hf_series *series, size_t index, size_t limit,
                       bool has_minor)
{
    uint32_t *order = hf_sorted_range(series->growth.shares.count, in_listing_order, series);
    size_t counts[SORT_COUNT] = {0};
    for (size_t i = 0; i < series->growth.shares.count; i++) {
        const hf_share *share = &series->growth.shares.items[order[i]];
        dismissal_sort sort = sort_of(series, share);
        if (hf_class_of_rule(share->decision.rule) != HF_GROWTH_DISMISSED ||
            (sort == MINOR && !has_minor))
            continue;
        if (sort == SUM || counts[sort]++ < limit)
            add_share(table, series, share, index);
        else
            table->omitted_count++;
    }
    add_native(table, &series->native, index);
    hf_free(order);
}

void hf_say_dismissed(hf_document *out, const hf_judgement *judgement, size_t series_count,
                      size_t limit)
{
    hf_table *notable = hf_table_new(columns, HF_COUNT(columns));
    hf_table *all = hf_table_new(columns, HF_COUNT(columns));
    for (size_t i = 0; i < series_count; i++) {
        add_series(notable, &judgement->series.items[i], i, limit, false);
        add_series(all, &judgement->series.items[i], i, limit, true);
    }
    const hf_series *worst = &judgement->series.items[0];
    bool has_findings = worst->findings.count || worst->native.trend == HF_NATIVE_GROWING;
    if (has_findings && worst->calls) /* a test's failure is short */
        hf_table_free(notable);
    else
        hf_document_table(out, NULL, has_findings ? "Not counted" : "", notable);
    hf_document_table(out, "dismissed", NULL, all);
}
