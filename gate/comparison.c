#include "gate/comparison.h"

#include "base/similar.h"
#include "gate/match.h"
#include "gate/moves.h"
#include "gate/translate.h"

#include <math.h>

/* By chance alone, an estimate passes this many standard deviations once in 740 times. */
enum { DEVIATIONS = 3 };

static bool is_the_engines(const hf_tally *tally, uint32_t at)
{
    hf_item item = tally->items.items[at];
    hf_text name = hf_item_frame(tally, at).name;
    if (item.type == HF_ITEM_CATEGORY)
        return hf_text_is(name, "code") || hf_text_is(name, "system");
    if (item.type == HF_ITEM_CLASS)
        return hf_text_is(name, "(compiled code)") || hf_text_is(name, "(system)") ||
               hf_text_is(name, "(object shape)");
    return item.area == HF_AREA_ENGINE;
}

static void add_change(hf_change *sum, hf_change part)
{
    sum->bytes += part.bytes;
    sum->before.low += part.before.low;
    sum->before.high += part.before.high;
}

static void settle_engine(hf_comparison *c, bool is_included)
{
    for (uint32_t at = 1; at < c->tally->items.count; at++) {
        if (!is_the_engines(c->tally, at))
            continue;
        bool is_group = c->tally->tree->parent[at] == HF_ROOT;
        c->changes[at].inclusion = is_included ? HF_COUNTED : HF_ON_REQUEST;
        if (is_group && is_included)
            add_change(&c->changes[HF_ROOT], c->changes[at]);
        else if (is_group)
            c->engine_bytes = c->changes[at].bytes;
    }
}

static void mark_ignored(hf_comparison *c, const hf_rule *rule, hf_warnings *warnings)
{
    hf_indexes found = hf_rule_matches(c->tally, rule);
    for (size_t i = 0; i < found.count; i++)
        if (c->tally->items.items[found.items[i]].area == HF_AREA_BUNDLES)
            hf_add_files_in_bundle(&found, c->tally, found.items[i]);
    for (size_t i = 0; i < found.count; i++)
        if (c->changes[found.items[i]].inclusion == HF_COUNTED)
            c->changes[found.items[i]].inclusion = HF_IGNORED;
    if (!found.count && !rule->may_be_absent) {
        char *phrase = hf_describe_unmatched(c->tally, rule);
        hf_warn(warnings, "%s", phrase);
        hf_free(phrase);
    }
    hf_free(found.items);
}

/*
 * A baseline does not say which run had which size, so this assumes that the part was smallest in
 * the run where the whole was.
 */
static void subtract(hf_change *from, hf_change part)
{
    int64_t low = HF_MAX(from->before.low - part.before.low, 0);
    int64_t high = HF_MAX(from->before.high - part.before.high, 0);
    from->before = (hf_band){HF_MIN(low, high), HF_MAX(low, high)};
    from->bytes -= part.bytes;
}

static void take_out_ignored(hf_comparison *c)
{
    const uint32_t *parent = c->tally->tree->parent;
    uint32_t count = c->tally->tree->node_count;
    for (uint32_t at = 1; at < count; at++)
        if (c->changes[parent[at]].inclusion == HF_IGNORED)
            c->changes[at].inclusion = HF_IGNORED;
    hf_change *inside = HF_NEW_ZEROED(hf_change, count);
    for (uint32_t at = count; at-- > 1;) {
        if (!hf_item_is_held(c->tally->items.items[at]))
            continue;
        bool is_ignored = c->changes[at].inclusion == HF_IGNORED;
        add_change(&inside[parent[at]], is_ignored ? c->changes[at] : inside[at]);
        if (!is_ignored)
            subtract(&c->changes[at], inside[at]);
    }
    subtract(&c->changes[HF_ROOT], inside[HF_ROOT]);
    c->ignored_bytes = inside[HF_ROOT].bytes;
    hf_free(inside);
}

/* Any baseline tells a bundle's earlier size, by those of its sources. */
static void sum_bundles(hf_comparison *c)
{
    const hf_tally *tally = c->tally;
    for (size_t i = 0; i < tally->bundled.count; i++) {
        hf_change *sum = &c->changes[tally->bundled.items[i].bundle];
        *sum = (hf_change){.inclusion = sum->inclusion, .is_listed = true};
    }
    for (size_t i = 0; i < tally->bundled.count; i++) {
        hf_change *sum = &c->changes[tally->bundled.items[i].bundle];
        hf_change part = c->changes[tally->bundled.items[i].file];
        if (part.inclusion == HF_IGNORED)
            continue;
        add_change(sum, part);
        sum->moved_bytes += part.moved_bytes;
        if (c->baseline && !c->baseline->is_version_1) /* which lists the bundle itself */
            sum->unlisted_bytes += HF_MIN(part.unlisted_bytes, part.bytes);
    }
}

static int by_name(const void *tally, uint32_t a, uint32_t b)
{
    return hf_text_compare(hf_item_frame(tally, a).name, hf_item_frame(tally, b).name);
}

hf_comparison hf_compare(hf_tally *run, const hf_tally *baseline, const hf_budgets *budgets,
                         hf_warnings *warnings)
{
    uint32_t *places = baseline ? hf_translate_baseline(run, baseline) : NULL;
    hf_comparison c = {.tally = run,
                       .baseline = baseline,
                       .changes = HF_NEW_ZEROED(hf_change, run->items.count),
                       .children = hf_children_sorted(run->tree, by_name, run)};
    for (uint32_t item = 0; item < run->items.count; item++)
        c.changes[item].bytes = run->items.items[item].bytes.high;
    if (baseline)
        hf_enter_baseline(&c, places);
    settle_engine(&c, budgets->include_engine);
    for (size_t i = 0; i < budgets->ignored.count; i++)
        mark_ignored(&c, &budgets->ignored.items[i], warnings);
    take_out_ignored(&c);
    if (baseline)
        hf_find_moves(&c);
    sum_bundles(&c);
    hf_free(places);
    return c;
}

void hf_comparison_clear(hf_comparison *comparison)
{
    hf_free(comparison->changes);
    hf_children_clear(&comparison->children);
    *comparison = (hf_comparison){0};
}

/* Samples are a Poisson count, so an estimate's variance is its size times one sample's. */
static double variance(const hf_tally *tally, int64_t bytes)
{
    return (double)tally->sample_bytes * (double)bytes;
}

/* The largest of a few runs is often passed by the next, so their spread is allowed once more. */
int64_t hf_growth_noise(const hf_comparison *comparison, uint32_t item)
{
    hf_change change = comparison->changes[item];
    double sampling = DEVIATIONS * sqrt(variance(comparison->baseline, hf_expected_bytes(change)) +
                                        variance(comparison->tally, change.bytes));
    return change.unlisted_bytes +
           HF_MAX(change.before.high - change.before.low, (int64_t)sampling);
}

int64_t hf_size_noise(const hf_comparison *comparison, int64_t true_bytes)
{
    return (int64_t)(DEVIATIONS * sqrt(variance(comparison->tally, true_bytes)));
}

/* The name of the largest item that the rule may have been meant for; else empty. */
static hf_text meant_name(const hf_tally *tally, const hf_rule *rule)
{
    static const hf_item_type types[] = {
        [HF_SELECT_CLASS] = HF_ITEM_CLASS, [HF_SELECT_HOLDER] = HF_ITEM_HOLDER,
        [HF_SELECT_FILE] = HF_ITEM_FILE,   [HF_SELECT_PACKAGE] = HF_ITEM_PACKAGE,
        [HF_SELECT_SITE] = HF_ITEM_HOLDER, [HF_SELECT_CATEGORY] = HF_ITEM_CATEGORY,
    };
    hf_text pattern = hf_text_of(rule->pattern);
    hf_text best = {0};
    int64_t most = 0;
    for (uint32_t at = 1; at < tally->items.count; at++) {
        hf_item item = tally->items.items[at];
        if (item.type != types[rule->selector] || item.bytes.high <= most)
            continue;
        hf_frame frame = hf_item_frame(tally, at);
        hf_text name = rule->selector == HF_SELECT_HOLDER ? frame.slot_name : frame.name;
        if (!hf_text_equal(pattern, name) && hf_is_similar(pattern, name)) {
            best = name;
            most = item.bytes.high;
        }
    }
    return best;
}

char *hf_describe_unmatched(const hf_tally *tally, const hf_rule *rule)
{
    hf_text meant = meant_name(tally, rule);
    return hf_format(
        "the rule for %s \"%s\" matches nothing in this %s%s%.*s%s",
        hf_selector_name(rule->selector), rule->pattern, tally->is_profile ? "profile" : "snapshot",
        meant.length ? "; did you mean \"" : "", HF_TEXT_ARGS(meant), meant.length ? "\"?" : "");
}
