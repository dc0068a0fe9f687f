/* Folded stacks, as flamegraph.pl reads them: "root;caller;leaf WEIGHT". */
#include "base/escape.h"
#include "render/flame.h"
#include "render/layout.h"

#include <assert.h>

/* Each frame's text. The format has no escapes, so a semicolon becomes a colon. */
static hf_strings frame_texts(const hf_profile *profile)
{
    hf_strings texts = {0};
    hf_sink raw = {0};
    hf_sink line = {0};
    uint32_t count = hf_profile_frame_count(profile);
    assert(count > 0); /* there is the root's */
    for (uint32_t i = 0; i < count; i++) {
        hf_frame_write(hf_sink_reset(&raw), hf_profile_frame(profile, i));
        for (size_t at = 0; at < raw.length; at++)
            if (raw.data[at] == ';')
                raw.data[at] = ':';
        hf_sink_plain(hf_sink_reset(&line),
                      raw.length ? hf_sink_contents(&raw) : hf_text_of("(anonymous)"));
        hf_strings_append(&texts, hf_sink_contents(&line));
    }
    hf_sink_free(&raw);
    hf_sink_free(&line);
    return texts;
}

static void write_weight(hf_sink *sink, const hf_metric *metric, uint32_t node)
{
    hf_sink_putc(sink, ' ');
    hf_sink_puts(sink, hf_exact_text(metric->self[node], metric->unit).text);
}

void hf_write_folded(hf_sink *sink, const hf_flame *flame)
{
    const hf_profile *profile = flame->profile;
    hf_strings texts = frame_texts(profile);
    hf_layout layout = hf_lay_out(profile, flame->measure);
    size_t *stack_ends = HF_NEW(size_t, (size_t)layout.max_depth + 1);
    hf_sink stack = {0};
    for (size_t i = 0; i < layout.boxes.count && !sink->failure; i++) {
        hf_box box = layout.boxes.items[i];
        if (!box.width)
            continue;
        /* The root is named only where it has weight of its own. */
        stack.length = box.depth > 1 ? stack_ends[box.depth - 1] : 0;
        if (box.depth > 1)
            hf_sink_putc(&stack, ';');
        hf_sink_write(&stack, hf_strings_get(&texts, profile->frame[box.node]));
        stack_ends[box.depth] = stack.length;
        if (!hf_own_width(profile, flame->measure, box.node))
            continue;
        hf_sink_write(sink, hf_sink_contents(&stack));
        if (flame->measure.base != HF_NONE)
            write_weight(sink, &profile->metrics.items[flame->measure.base], box.node);
        write_weight(sink, &profile->metrics.items[flame->measure.metric], box.node);
        hf_sink_putc(sink, '\n');
    }
    hf_sink_free(&stack);
    hf_free(stack_ends);
    hf_free(layout.boxes.items);
    hf_strings_clear(&texts);
}
