#include "answers/gate/prose.h"

#include "heapsnap/owners/labels.h"

hf_number_text hf_result_figure(const hf_result *result, int64_t value)
{
    if (result->type == HF_LIMIT_COUNT)
        return hf_count_text(value);
    hf_number_text bytes = hf_bytes_text(value);
    return result->type == HF_LIMIT_GROWTH ? hf_signed_text(value, bytes) : bytes;
}

void hf_write_result_rule(hf_sink *out, const hf_result *result)
{
    if (result->rule)
        hf_sink_printf(out, "%s of %s %s", hf_limit_name(result->type),
                       hf_selector_name(result->rule->selector), result->rule->pattern);
    else
        hf_sink_puts(out, result->type == HF_LIMIT_GROWTH ? "max_growth" : "max_total");
}

void hf_write_result_item(hf_sink *out, const hf_comparison *comparison, const hf_result *result)
{
    hf_selector selector = result->rule ? result->rule->selector : HF_SELECT_TOTAL;
    hf_sink_puts(out, hf_selector_name(selector));
    if (!result->rule)
        return;
    hf_sink_putc(out, ' ');
    if (result->item == HF_NONE)
        hf_sink_puts(out, result->rule->pattern);
    else if (selector == HF_SELECT_HOLDER || selector == HF_SELECT_SITE)
        hf_write_holder_path(out, comparison->tally->tree, result->item);
    else
        hf_sink_write(out, hf_item_frame(comparison->tally, result->item).name);
}

void hf_write_result_subject(hf_sink *out, const hf_comparison *comparison, const hf_result *result)
{
    hf_write_result_item(out, comparison, result);
    const char *before = ", in ";
    for (size_t i = 0; i < result->blame.count; i++) {
        hf_culprit culprit = result->blame.charges[i].culprit;
        if (culprit.holder != result->item) {
            hf_sink_puts(out, before);
            hf_write_holder_path(out, comparison->tally->tree, culprit.holder);
            before = "; ";
        }
        if (culprit.callback != HF_NONE && culprit.callback != culprit.holder) {
            hf_sink_puts(out, " with ");
            hf_frame_write_class(out, hf_item_frame(comparison->tally, culprit.callback));
        }
    }
}

/* Rounded, a figure that is just over its limit would look equal to it. */
static hf_number_text amount_text(const hf_result *result, int64_t value)
{
    bool look_equal = strcmp(hf_bytes_text(result->actual).text,
                             hf_bytes_text(hf_result_limit(result)).text) == 0;
    if (result->type == HF_LIMIT_COUNT)
        return hf_count_text(value);
    return look_equal ? hf_weight_text(value, (hf_unit){"B", 0}) : hf_bytes_text(value);
}

void hf_write_result_sentence(hf_sink *out, const hf_comparison *comparison,
                              const hf_result *result)
{
    hf_change change = comparison->changes[result->item];
    hf_number_text actual = amount_text(result, result->actual);
    hf_sink_puts(out, "The ");
    hf_write_result_item(out, comparison, result);
    if (result->type == HF_LIMIT_GROWTH)
        hf_sink_printf(out, " grew by %s, from %s to %s", actual.text,
                       hf_bytes_text(hf_expected_bytes(change)).text,
                       hf_bytes_text(change.bytes).text);
    else if (result->type == HF_LIMIT_COUNT)
        hf_sink_printf(out, " has %s object%s", actual.text, result->actual == 1 ? "" : "s");
    else
        hf_sink_printf(out, " is %s", actual.text);
    hf_sink_printf(out, ". The limit is %s", amount_text(result, result->allowed).text);
    if (result->noise)
        hf_sink_printf(out, ", plus %s for noise", amount_text(result, result->noise).text);
    hf_sink_putc(out, '.');
}

static void write_place(hf_sink *out, hf_frame frame)
{
    if (frame.file.length && frame.line)
        hf_sink_printf(out, " at %.*s:%u", HF_TEXT_ARGS(hf_short_path(frame.file)), frame.line);
}

/* The name that `leaks` gives the holder, unless its path ends in that anyway. */
static void write_name(hf_sink *out, const hf_profile *tree, hf_culprit culprit)
{
    size_t start = out->length;
    hf_write_culprit_name(out, tree, culprit);
    hf_text name = hf_text_drop(hf_sink_contents(out), start);
    hf_frame frame = hf_profile_node_frame(tree, culprit.holder);
    if (hf_text_equal(name, frame.slot_name) || hf_text_equal(name, frame.name) ||
        frame.kind == HF_KIND_GROUP)
        out->length = start;
    else
        hf_sink_puts(out, ", at ");
}

void hf_write_culprit(hf_sink *out, const hf_comparison *comparison, const hf_blame *blame,
                      size_t index)
{
    const hf_tally *tally = comparison->tally;
    hf_charge charge = blame->charges[index];
    hf_culprit culprit = charge.culprit;
    const char *sign = blame->is_growth ? "+" : "";
    hf_sink_printf(out, "%s%s in ", sign, hf_bytes_text(charge.bytes).text);
    if (!tally->is_profile)
        write_name(out, tally->tree, culprit);
    hf_write_holder_path(out, tally->tree, culprit.holder);
    if (tally->is_profile)
        write_place(out, hf_item_frame(tally, culprit.holder));
    if (culprit.entries == HF_NONE)
        return;
    hf_sink_printf(out, " (%s%s × ", sign, hf_count_text(charge.entry_count).text);
    hf_frame_write_class(out, hf_item_frame(tally, culprit.entries));
    if (culprit.callback != HF_NONE && culprit.callback != culprit.entries) {
        hf_sink_puts(out, ", with ");
        hf_frame_write_class(out, hf_item_frame(tally, culprit.callback));
    }
    if (culprit.callback != HF_NONE)
        write_place(out, hf_item_frame(tally, culprit.callback));
    hf_sink_putc(out, ')');
}
