#include "gate/verdict.h"

#include "base/sort.h"
#include "gate/match.h"

/* Finding the holders of a class takes a pass over the whole tree. */
enum { MOST_EXPLAINED = 100 };

typedef HF_ARRAY(hf_result) results;

typedef struct {
    const hf_comparison *comparison;
    results failures, passes;
    hf_names unmatched;
} judge;

bool hf_limits_growth(const hf_budgets *budgets)
{
    bool limited = budgets->total[HF_LIMIT_GROWTH].given;
    for (size_t i = 0; i < budgets->rules.count; i++)
        limited |= budgets->rules.items[i].limits[HF_LIMIT_GROWTH].given;
    return limited;
}

static hf_result measure(const hf_comparison *c, hf_result result, hf_limit limit)
{
    hf_change change = c->changes[result.item];
    result.allowed = limit.amount;
    if (result.type == HF_LIMIT_COUNT) {
        result.actual = c->tally->items.items[result.item].count;
    } else if (result.type == HF_LIMIT_BYTES) {
        result.actual = change.bytes;
        result.noise = hf_size_noise(c, limit.amount);
    } else {
        result.actual = hf_growth_of(change);
        result.noise = hf_growth_noise(c, result.item);
        if (limit.is_percent)
            result.allowed =
                (int64_t)HF_MIN((double)hf_expected_bytes(change) * limit.percent / 100, 0x1p62);
    }
    return result;
}

static int worst_first(const void *all, uint32_t a, uint32_t b)
{
    const hf_result *x = (const hf_result *)all + a;
    const hf_result *y = (const hf_result *)all + b;
    return HF_ORDER(y->actual - hf_result_limit(y), x->actual - hf_result_limit(x));
}

static void apply(judge *j, const hf_rule *rule, hf_limit_type type, hf_limit limit,
                  const hf_indexes *items)
{
    hf_result blank = {.comparison = j->comparison,
                       .rule = rule,
                       .type = type,
                       .item = HF_NONE,
                       .allowed = limit.amount};
    hf_result *all = HF_NEW(hf_result, items->count);
    for (size_t i = 0; i < items->count; i++) {
        hf_result result = blank;
        result.item = items->items[i];
        all[i] = measure(j->comparison, result, limit);
    }
    uint32_t *order = hf_sorted_range(items->count, worst_first, all);
    size_t failed = 0;
    for (; failed < items->count && !hf_result_passed(&all[order[failed]]); failed++)
        HF_PUSH(&j->failures, all[order[failed]]);
    if (!failed)
        HF_PUSH(&j->passes, items->count ? all[order[0]] : blank);
    hf_free(order);
    hf_free(all);
}

static void apply_all(judge *j, const hf_rule *rule, const hf_limit *limits,
                      const hf_indexes *items)
{
    for (hf_limit_type type = 0; type < HF_LIMIT_TYPE_COUNT; type++)
        if (limits[type].given)
            apply(j, rule, type, limits[type], items);
}

static void apply_rule(judge *j, const hf_rule *rule)
{
    const hf_comparison *c = j->comparison;
    hf_indexes items = hf_rule_matches(c->tally, rule);
    size_t kept = 0;
    bool names_any = strcmp(rule->pattern, "*") == 0; /* which no renaming can outdate */
    for (size_t i = 0; i < items.count; i++) {
        hf_inclusion inclusion = c->changes[items.items[i]].inclusion;
        bool is_asked_for = inclusion == HF_ON_REQUEST && !strchr(rule->pattern, '*');
        bool exists = c->tally->items.items[items.items[i]].bytes.high > 0;
        names_any |= exists;
        if (exists && (inclusion == HF_COUNTED || is_asked_for))
            items.items[kept++] = items.items[i];
    }
    items.count = kept;
    if (!names_any && !rule->may_be_absent)
        HF_PUSH(&j->unmatched, hf_describe_unmatched(c->tally, rule));
    apply_all(j, rule, rule->limits, &items);
    hf_free(items.items);
}

/*
 * If the baseline was within a limit on size, the holders that grew are to blame, and not the
 * largest ones.
 */
static hf_blame explain(hf_accounts *accounts[2], const hf_comparison *c, const hf_result *failure)
{
    hf_change change = c->changes[failure->item];
    int64_t before =
        failure->type == HF_LIMIT_COUNT ? change.count_before : hf_expected_bytes(change);
    bool is_growth =
        failure->type == HF_LIMIT_GROWTH || (c->baseline && before <= hf_result_limit(failure));
    if (!accounts[is_growth])
        accounts[is_growth] = hf_accounts_new(c, is_growth);
    return hf_find_blame(accounts[is_growth], failure->item);
}

hf_verdict hf_judge(const hf_comparison *comparison, const hf_budgets *budgets)
{
    judge j = {.comparison = comparison};
    uint32_t root = HF_ROOT;
    apply_all(&j, NULL, budgets->total, &(hf_indexes){&root, 1, 1});
    for (size_t i = 0; i < budgets->rules.count; i++)
        apply_rule(&j, &budgets->rules.items[i]);

    hf_verdict verdict = {.failure_count = j.failures.count, .unmatched = j.unmatched};
    hf_accounts *accounts[2] = {0}; /* of sizes, and of growth */
    for (size_t i = 0; i < j.failures.count; i++) {
        if (i < MOST_EXPLAINED)
            j.failures.items[i].blame = explain(accounts, comparison, &j.failures.items[i]);
        HF_PUSH(&verdict.results, j.failures.items[i]);
    }
    for (size_t i = 0; i < j.passes.count; i++)
        HF_PUSH(&verdict.results, j.passes.items[i]);
    hf_accounts_free(accounts[0]);
    hf_accounts_free(accounts[1]);
    hf_free(j.failures.items);
    hf_free(j.passes.items);
    return verdict;
}

void hf_verdict_clear(hf_verdict *verdict)
{
    hf_free(verdict->results.items);
    hf_names_clear(&verdict->unmatched);
    *verdict = (hf_verdict){0};
}
