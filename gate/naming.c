#include "gate/naming.h"

#include "base/privacy.h"
#include "gate/match.h"
#include "heapsnap/owners/labels.h"
#include "heapsnap/select/steps.h"

static bool has_match(const hf_tally *tally, const hf_rule *rule)
{
    hf_indexes found = hf_rule_matches(tally, rule);
    hf_free(found.items);
    return found.count > 0;
}

/* In `{"file": "main.js"}` that is dist/main.js as it was, even if there is a src/main.js. */
static bool names_bundle(const hf_tally *version_1, const hf_rule *rule)
{
    hf_text pattern = hf_text_of(rule->pattern);
    hf_text step = hf_text_take(pattern, hf_text_find(pattern, hf_text_of(HF_PATH_SEPARATOR)));
    for (size_t i = 0; i < version_1->bundles.count && !hf_text_contains(step, "*"); i++)
        if (hf_step_matches(hf_item_frame(version_1, version_1->bundles.items[i]), step))
            return true;
    return false;
}

static bool is_of_version_1(hf_namings run, const hf_rule *rule)
{
    return has_match(run.version_1, rule) &&
           (names_bundle(run.version_1, rule) || !has_match(run.today, rule));
}

static const hf_rule *nth_rule(const hf_budgets *budgets, size_t i)
{
    if (i < budgets->rules.count)
        return &budgets->rules.items[i];
    i -= budgets->rules.count;
    return i < budgets->ignored.count ? &budgets->ignored.items[i] : NULL;
}

bool hf_may_need_version_1(const hf_tally *today, const hf_budgets *budgets, bool has_bundles)
{
    const hf_rule *rule = NULL;
    for (size_t i = 0; (rule = nth_rule(budgets, i)); i++)
        if (has_bundles || !has_match(today, rule))
            return true;
    return false;
}

hf_tally *hf_main_tally(hf_namings run, const hf_tally *baseline, const hf_budgets *budgets)
{
    if (!run.version_1 || baseline)
        return run.version_1 && baseline->has_version_1_names ? run.version_1 : run.today;
    const hf_rule *rule = NULL;
    for (size_t i = 0; (rule = nth_rule(budgets, i)); i++)
        if (is_of_version_1(run, rule))
            return run.version_1;
    return run.today;
}

hf_rules hf_take_other_rules(hf_budgets *budgets, hf_namings run, const hf_tally *main_tally)
{
    hf_rules taken = {0};
    size_t kept = 0;
    for (size_t i = 0; i < budgets->rules.count; i++) {
        hf_rule rule = budgets->rules.items[i];
        bool is_other = run.version_1 &&
                        (main_tally == run.today
                             ? is_of_version_1(run, &rule)
                             : !has_match(run.version_1, &rule) && has_match(run.today, &rule));
        if (is_other)
            HF_PUSH(&taken, rule);
        else
            budgets->rules.items[kept++] = rule;
    }
    budgets->rules.count = kept;
    return taken;
}

void hf_hide_version_1_keys(hf_tally *tally)
{
    hf_sink label = {0};
    for (uint32_t item = 1; item < tally->items.count; item++) {
        hf_frame frame = hf_item_frame(tally, item);
        if (frame.slot == HF_SLOT_VARIABLE || !hf_name_is_data(frame.slot_name))
            continue;
        char *class_name = hf_text_copy(hf_public_function_name(frame.class_name));
        char *file = hf_text_copy(frame.file);
        frame.slot = HF_SLOT_KEY;
        frame.slot_name = hf_text_of("");
        frame.class_name = hf_text_of(class_name);
        frame.file = hf_text_of(file);
        tally->tree->frame[item] = hf_profile_intern(tally->tree, hf_frame_labelled(&label, frame));
        hf_free(class_name);
        hf_free(file);
    }
    hf_sink_free(&label);
}
