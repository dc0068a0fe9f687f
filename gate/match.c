#include "gate/match.h"

#include "base/bits.h"
#include "heapsnap/owners/labels.h"

/*
 * Each piece between stars takes its first place: a later one could only leave less for the rest.
 */
bool hf_glob_matches(hf_text pattern, hf_text text)
{
    size_t last_star = hf_text_find_last(pattern, hf_text_of("*"));
    if (last_star == HF_NOT_FOUND)
        return hf_text_equal(pattern, text);
    hf_text tail = hf_text_drop(pattern, last_star + 1);
    hf_text middle = hf_text_take(pattern, last_star);
    hf_text head = hf_text_split(&middle, '*');
    if (head.length + tail.length > text.length ||
        !hf_text_equal(hf_text_take(text, head.length), head) ||
        !hf_text_equal(hf_text_drop(text, text.length - tail.length), tail))
        return false;
    text = hf_text_drop(hf_text_take(text, text.length - tail.length), head.length);
    while (middle.length) {
        hf_text piece = hf_text_split(&middle, '*');
        size_t at = piece.length ? hf_text_find(text, piece) : 0;
        if (at == HF_NOT_FOUND)
            return false;
        text = hf_text_drop(text, at + piece.length);
    }
    return true;
}

/* A rule may give more of a file's folders than its short name has, or fewer. */
static bool ends_path(hf_text pattern, hf_text path)
{
    for (; path.length; (void)hf_text_split(&path, '/'))
        if (hf_glob_matches(pattern, path))
            return true;
    return false;
}

static bool names_item(const hf_tally *tally, uint32_t item, hf_text pattern)
{
    hf_frame frame = hf_item_frame(tally, item);
    hf_item_type type = tally->items.items[item].type;
    if (type == HF_ITEM_FILE) {
        (void)hf_text_consume(&pattern, "./");
        return ends_path(pattern, frame.name) || ends_path(pattern, frame.file);
    }
    if (hf_glob_matches(pattern, frame.name))
        return true;
    if (type != HF_ITEM_HOLDER || tally->is_profile)
        return false;
    hf_label_parts parts = hf_parse_label(frame);
    hf_text kind = hf_text_take(parts.kind, hf_text_find(parts.kind, hf_text_of("()")));
    return (parts.name.length && hf_glob_matches(pattern, parts.name)) ||
           (parts.slot.length && hf_glob_matches(pattern, parts.slot)) ||
           hf_glob_matches(pattern, kind);
}

/* Removes the last step of a path, and returns it. */
static hf_text last_step(hf_text *path)
{
    size_t at = hf_text_find_last(*path, hf_text_of(HF_PATH_SEPARATOR));
    hf_text step = at == HF_NOT_FOUND ? *path : hf_text_drop(*path, at + strlen(HF_PATH_SEPARATOR));
    *path = hf_text_take(*path, at == HF_NOT_FOUND ? 0 : at);
    return step;
}

typedef struct {
    const hf_tally *tally;
    const hf_rule *rule;
    hf_text pattern;
    hf_text last, above; /* the pattern as a path: its last step, and the steps before */
    hf_sink name;
} matcher;

/* The last step names the item, and the others any of its ancestors, in order. */
static bool matches_path(const matcher *m, uint32_t item)
{
    if (m->tally->items.items[item].type != HF_ITEM_HOLDER && hf_text_contains(m->last, "*"))
        return false;
    if (!names_item(m->tally, item, m->last))
        return false;
    for (hf_text rest = m->above; rest.length;) {
        hf_text step = last_step(&rest);
        do
            item = m->tally->tree->parent[item];
        while (item != HF_ROOT && !names_item(m->tally, item, step));
        if (item == HF_ROOT)
            return false;
    }
    return true;
}

/* A holder as `leaks` names it, such as "bus._events.update". */
static bool matches_expression(matcher *m, uint32_t item)
{
    hf_text slot = hf_parse_label(hf_item_frame(m->tally, item)).slot;
    if (!slot.length || slot.length >= m->pattern.length ||
        !hf_text_equal(hf_text_drop(m->pattern, m->pattern.length - slot.length), slot))
        return false;
    hf_write_holder_name(hf_sink_reset(&m->name), m->tally->tree, item);
    return hf_glob_matches(m->pattern, hf_sink_contents(&m->name));
}

static bool matches(matcher *m, uint32_t at)
{
    const hf_tally *tally = m->tally;
    hf_item item = tally->items.items[at];
    switch (m->rule->selector) {
    case HF_SELECT_CLASS:
        return item.type == HF_ITEM_CLASS && names_item(tally, at, m->pattern) &&
               hf_is_shape_name(m->pattern) == hf_is_shape_name(hf_item_frame(tally, at).name);
    case HF_SELECT_CATEGORY:
        return item.type == HF_ITEM_CATEGORY && names_item(tally, at, m->pattern);
    case HF_SELECT_PACKAGE:
        return item.type == HF_ITEM_PACKAGE && names_item(tally, at, m->pattern);
    case HF_SELECT_FILE:
        return hf_item_is_app_file(item) && names_item(tally, at, m->pattern);
    case HF_SELECT_SITE:
        return tally->is_profile && matches_path(m, at);
    default:
        return !tally->is_profile && hf_item_is_held(item) &&
               (matches_path(m, at) || matches_expression(m, at));
    }
}

hf_indexes hf_rule_matches(const hf_tally *tally, const hf_rule *rule)
{
    matcher m = {.tally = tally, .rule = rule, .pattern = hf_text_of(rule->pattern)};
    m.above = m.pattern;
    m.last = last_step(&m.above);
    hf_indexes found = {0};
    hf_bits *covered = hf_bits_new(tally->items.count);
    for (uint32_t item = 1; item < tally->items.count; item++) {
        if (hf_bits_has(covered, tally->tree->parent[item])) {
            hf_bits_add(covered, item);
        } else if (matches(&m, item)) {
            hf_bits_add(covered, item);
            HF_PUSH(&found, item);
        }
    }
    hf_free(covered);
    hf_sink_free(&m.name);
    return found;
}
