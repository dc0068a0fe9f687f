#include "gate/match.h"

#include "base/bits.h"
#include "heapsnap/select/steps.h"

static bool matches(const hf_tally *tally, uint32_t at, const hf_rule *rule)
{
    hf_item item = tally->items.items[at];
    hf_frame frame = hf_item_frame(tally, at);
    hf_text pattern = hf_text_of(rule->pattern);
    switch (rule->selector) {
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
        return tally->is_profile == (rule->selector == HF_SELECT_SITE) && hf_item_is_held(item) &&
               hf_frame_matches(tally->tree, at, pattern);
    }
}

hf_indexes hf_rule_matches(const hf_tally *tally, const hf_rule *rule)
{
    hf_indexes found = {0};
    hf_bits *covered = hf_bits_new(tally->items.count);
    for (uint32_t item = 1; item < tally->items.count; item++) {
        if (hf_bits_has(covered, tally->tree->parent[item])) {
            hf_bits_add(covered, item);
        } else if (matches(tally, item, rule)) {
            hf_bits_add(covered, item);
            HF_PUSH(&found, item);
        }
    }
    hf_free(covered);
    return found;
}
