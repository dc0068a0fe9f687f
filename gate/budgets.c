#include "gate/budgets.h"

#include "base/units.h"
#include "gate/small_json.h"
#include "gate/tally.h"

enum { MOST_RULES = 1000, LONGEST_TEXT = 2000, SHOWN_BYTES = 60, MOST_PERCENT = 1000000 };

/* The selectors come first, and the limits last: the ignore list takes none of those. */
enum { REASON = HF_SELECT_TOTAL, MAY_BE_ABSENT, FIRST_LIMIT };
static const char *const rule_keys[] = {
    "class",  "holder",        "file",       "package",   "site",      "category",
    "reason", "may_be_absent", "max_growth", "max_bytes", "max_count",
};

const char *hf_selector_name(hf_selector selector)
{
    return selector == HF_SELECT_TOTAL ? "total" : rule_keys[selector];
}

const char *hf_limit_name(hf_limit_type type)
{
    return rule_keys[FIRST_LIMIT + type];
}

bool hf_parse_limit(hf_limit *out, hf_limit_type type, hf_text text)
{
    text = hf_text_trim(text);
    *out = (hf_limit){.given = true, .is_percent = hf_text_ends(text, "%")};
    if (out->is_percent)
        return type == HF_LIMIT_GROWTH &&
               hf_text_to_double(&out->percent,
                                 hf_text_trim(hf_text_take(text, text.length - 1))) &&
               out->percent >= 0 && out->percent <= MOST_PERCENT;
    return hf_parse_bytes(&out->amount, text) && out->amount >= 0;
}

static hf_limit read_limit(hf_json *json, hf_limit_type type, const char *key)
{
    static const char *const wanted[] = {
        [HF_LIMIT_GROWTH] = "whole bytes, a size such as \"2MB\" or a share such as \"5%\"",
        [HF_LIMIT_BYTES] = "whole bytes, or a size such as \"2MB\"",
        [HF_LIMIT_COUNT] = "a whole number",
    };
    hf_limit limit = {.given = true};
    bool is_string = hf_json_peek(json) == HF_JSON_STRING;
    hf_text text = is_string ? hf_json_string(json) : hf_json_number_text(json);
    double number = 0;
    if (hf_text_to_double(&number, text)) { /* 0.05 is meant as a share, and is not 0 bytes */
        limit.amount = number >= 0 && number < 0x1p62 ? (int64_t)number : 0;
        if ((double)limit.amount == number)
            return limit;
    } else if (type != HF_LIMIT_COUNT && hf_parse_limit(&limit, type, text)) {
        return limit;
    }
    hf_json_fail(json, "\"%s\" takes %s, not %.*s", key, wanted[type],
                 HF_TEXT_ARGS(hf_text_clip(text, SHOWN_BYTES)));
    return limit;
}

static char *read_words(hf_json *json, const char *key)
{
    hf_text text = hf_text_trim(hf_json_string(json));
    if (!text.length || text.length > LONGEST_TEXT || memchr(text.data, '\0', text.length))
        hf_json_fail(json, "\"%s\" takes text of 1 to %d bytes", key, LONGEST_TEXT);
    return hf_text_copy(hf_text_take(text, LONGEST_TEXT));
}

static void read_rule_member(hf_json *json, hf_rule *rule, size_t key)
{
    if (key >= FIRST_LIMIT) {
        hf_limit_type type = (hf_limit_type)(key - FIRST_LIMIT);
        rule->limits[type] = read_limit(json, type, rule_keys[key]);
    } else if (key == MAY_BE_ABSENT) {
        rule->may_be_absent = hf_json_boolean(json);
    } else if (key == REASON) {
        rule->reason = read_words(json, rule_keys[key]);
    } else if (rule->pattern) {
        hf_json_fail(json,
                     "a rule has both \"%s\" and \"%s\"\nGive one. A holder or a site can "
                     "name its file: \"server.js > cache\".",
                     rule_keys[rule->selector], rule_keys[key]);
    } else {
        rule->selector = (hf_selector)key;
        rule->pattern = read_words(json, rule_keys[key]);
    }
}

/* What is wrong with the rule as a whole, or NULL. */
static const char *complaint_about(const hf_rule *rule, bool is_ignored)
{
    const hf_limit *limits = rule->limits;
    if (is_ignored)
        return rule->reason ? NULL : "has no \"reason\"\nSay why it may grow, for the next reader.";
    if (limits[HF_LIMIT_COUNT].given && rule->selector != HF_SELECT_CLASS)
        return "has \"max_count\", which only a class can have\nUse \"max_bytes\".";
    if (limits[HF_LIMIT_GROWTH].given && rule->selector == HF_SELECT_CLASS &&
        hf_is_shape_name(hf_text_of(rule->pattern)))
        return "has \"max_growth\", but a baseline counts all plain objects as \"Object\"\n"
               "Use \"max_bytes\" or \"max_count\", or limit their holder.";
    for (size_t type = 0; type < HF_LIMIT_TYPE_COUNT; type++)
        if (limits[type].given)
            return NULL;
    return "sets no limit\nAdd \"max_bytes\", \"max_count\" or \"max_growth\".";
}

static void read_rule(hf_json *json, hf_rule *rule, bool is_ignored)
{
    hf_keys keys = {rule_keys, is_ignored ? FIRST_LIMIT : HF_COUNT(rule_keys), 0};
    hf_json_enter_object(json);
    for (size_t key; hf_next_known_key(json, &keys, &key);)
        read_rule_member(json, rule, key);
    if (!rule->pattern) {
        hf_json_fail(json, "a rule does not say what it is about\nAdd \"class\", \"holder\", "
                           "\"file\", \"package\", \"site\" or \"category\".");
        return;
    }
    const char *complaint = complaint_about(rule, is_ignored);
    if (complaint)
        hf_json_fail(json, "the rule for %s \"%.*s\" %s", rule_keys[rule->selector],
                     HF_TEXT_ARGS(hf_text_clip(hf_text_of(rule->pattern), SHOWN_BYTES)), complaint);
}

static void read_rules(hf_json *json, hf_rules *rules, bool is_ignored)
{
    hf_json_enter_array(json);
    while (hf_json_item(json)) {
        if (rules->count == MOST_RULES)
            hf_json_fail(json, "a list has more than the limit of %d rules\nJoin some with \"*\".",
                         MOST_RULES);
        HF_PUSH(rules, (hf_rule){0});
        read_rule(json, &HF_LAST(rules), is_ignored);
    }
}

static void read_budgets(hf_json *json, void *context)
{
    enum { MAX_GROWTH = HF_LIMIT_GROWTH, MAX_TOTAL = HF_LIMIT_BYTES, ENGINE, LIMITS, IGNORE };
    static const char *const names[] = {"max_growth", "max_total", "include_engine", "limits",
                                        "ignore"};
    hf_budgets *budgets = context;
    hf_keys keys = {names, HF_COUNT(names), 0};
    hf_json_enter_object(json);
    for (size_t key; hf_next_known_key(json, &keys, &key);) {
        if (key == MAX_GROWTH || key == MAX_TOTAL)
            budgets->total[key] = read_limit(json, (hf_limit_type)key, names[key]);
        else if (key == ENGINE)
            budgets->include_engine = hf_json_boolean(json);
        else
            read_rules(json, key == IGNORE ? &budgets->ignored : &budgets->rules, key == IGNORE);
    }
}

hf_status hf_budgets_parse(hf_budgets *out, hf_text text, hf_error *err)
{
    *out = (hf_budgets){0};
    return hf_small_json_parse(text, read_budgets, out, err);
}

static void clear_rules(hf_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++) {
        hf_free(rules->items[i].pattern);
        hf_free(rules->items[i].reason);
    }
    hf_free(rules->items);
}

void hf_budgets_clear(hf_budgets *budgets)
{
    clear_rules(&budgets->rules);
    clear_rules(&budgets->ignored);
    *budgets = (hf_budgets){0};
}
