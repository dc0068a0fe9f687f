#include "gate/match.h"

#include "base/bits.h"
#include "heapsnap/owners/labels.h"
#include "heapsnap/select/steps.h"

static bool matches(const hf_tally *tally, uint32_t at, hf_selector selector, hf_text pattern)
{
    hf_item item = tally->items.items[at];
    hf_frame frame = hf_item_frame(tally, at);
    switch (selector) {
    case HF_SELECT_CLASS:
        return item.type == HF_ITEM_CLASS && hf_step_matches(frame, pattern) &&
               hf_is_shape_name(pattern) == hf_is_shape_name(frame.name);
    case HF_SELECT_CATEGORY:
        return item.type == HF_ITEM_CATEGORY && hf_step_matches(frame, pattern);
    case HF_SELECT_PACKAGE:
        return item.type == HF_ITEM_PACKAGE && hf_step_matches(frame, pattern);
    case HF_SELECT_FILE:
        return hf_item_is_app_file(item) && hf_step_matches(frame, pattern);
    default:
        return tally->is_profile == (selector == HF_SELECT_SITE) && hf_item_is_held(item) &&
               hf_frame_matches(tally->tree, at, pattern);
    }
}

/* With `files`, only what is in those. */
static hf_indexes search(const hf_tally *tally, hf_selector selector, hf_text pattern,
                         const hf_indexes *files)
{
    hf_indexes found = {0};
    hf_bits *is_open = hf_bits_new(tally->items.count); /* its children are to be tried */
    for (size_t i = 0; i < (files ? files->count : 1); i++)
        hf_bits_add(is_open, files ? files->items[i] : HF_ROOT);
    for (uint32_t item = 1; item < tally->items.count; item++) {
        if (!hf_bits_has(is_open, tally->tree->parent[item]))
            continue;
        if (matches(tally, item, selector, pattern))
            HF_PUSH(&found, item);
        else
            hf_bits_add(is_open, item);
    }
    hf_free(is_open);
    return found;
}

/* In `{"file": "main.js"}` that is dist/main.js, even if there is a src/main.js. */
static hf_indexes search_bundles(const hf_tally *tally, const hf_rule *rule)
{
    hf_text rest = hf_text_of(rule->pattern);
    hf_text first = hf_text_take(rest, hf_text_find(rest, hf_text_of(HF_PATH_SEPARATOR)));
    rest = hf_text_drop(rest, first.length + strlen(HF_PATH_SEPARATOR));
    hf_indexes bundles = {0};
    bool may_name_one = (rule->selector == HF_SELECT_FILE || rule->selector == HF_SELECT_HOLDER) &&
                        !hf_text_contains(first, "*");
    for (uint32_t at = 1; may_name_one && at < tally->items.count; at++)
        if (tally->items.items[at].area == HF_AREA_BUNDLES &&
            hf_step_matches(hf_item_frame(tally, at), first))
            HF_PUSH(&bundles, at);
    if (!rest.length || !bundles.count)
        return bundles;
    hf_indexes files = {0};
    for (size_t i = 0; i < bundles.count; i++)
        hf_add_files_in_bundle(&files, tally, bundles.items[i]);
    hf_indexes found = search(tally, rule->selector, rest, &files);
    hf_free(files.items);
    hf_free(bundles.items);
    return found;
}

hf_indexes hf_rule_matches(const hf_tally *tally, const hf_rule *rule)
{
    hf_indexes found = search_bundles(tally, rule);
    return found.count ? found : search(tally, rule->selector, hf_text_of(rule->pattern), NULL);
}
