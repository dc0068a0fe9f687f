/* The file format of speedscope.app: shared frames, and a "sampled" profile for each metric. */
#include "base/escape.h"
#include "render/flame.h"
#include "render/layout.h"

static void write_frames(hf_sink *sink, const hf_profile *profile)
{
    for (uint32_t i = 0; i < hf_profile_frame_count(profile); i++) {
        hf_frame frame = hf_profile_frame(profile, i);
        hf_sink_puts(sink, i ? ",\n{\"name\":" : "\n{\"name\":");
        hf_sink_json(sink, frame.name);
        if (frame.file.length) {
            hf_sink_puts(sink, ",\"file\":");
            hf_sink_json(sink, frame.file);
        }
        if (frame.line)
            hf_sink_printf(sink, ",\"line\":%u", frame.line);
        if (frame.column)
            hf_sink_printf(sink, ",\"col\":%u", frame.column);
        hf_sink_putc(sink, '}');
    }
}

static const char *unit_name(hf_unit unit)
{
    if (hf_time_rank(unit) != HF_NONE)
        return hf_time_units[hf_time_rank(unit)];
    return strcmp(unit.name, "bytes") == 0 ? "bytes" : "none";
}

static void write_samples(hf_sink *sink, const hf_profile *profile, const hf_metric *metric,
                          const hf_layout *layout)
{
    uint32_t *stack = HF_NEW(uint32_t, (size_t)layout->max_depth + 1);
    hf_sink weights = {0};
    hf_sink_puts(sink, "\"samples\":[");
    for (size_t i = 0; i < layout->boxes.count && !sink->failure; i++) {
        hf_box box = layout->boxes.items[i];
        if (box.width)
            stack[box.depth] = profile->frame[box.node];
        if (!metric->self[box.node])
            continue;
        hf_sink_puts(sink, weights.length ? "],\n[" : "\n[");
        for (uint32_t depth = HF_MIN(1, box.depth); depth <= box.depth; depth++) {
            if (depth > 1)
                hf_sink_putc(sink, ',');
            hf_sink_unsigned(sink, stack[depth]);
        }
        if (weights.length)
            hf_sink_putc(&weights, ',');
        hf_sink_puts(&weights, hf_exact_text(metric->self[box.node], metric->unit).text);
    }
    hf_sink_puts(sink, weights.length ? "]],\n\"weights\":[" : "],\n\"weights\":[");
    hf_sink_write(sink, hf_sink_contents(&weights));
    hf_sink_putc(sink, ']');
    hf_sink_free(&weights);
    hf_free(stack);
}

static void write_profile(hf_sink *sink, const hf_profile *profile, uint32_t index)
{
    const hf_metric *metric = &profile->metrics.items[index];
    hf_sink_puts(sink, "\n{\"type\":\"sampled\",\"name\":");
    hf_sink_json(sink, hf_text_of(metric->name));
    hf_sink_printf(sink, ",\"unit\":\"%s\",\"startValue\":0,\"endValue\":%s,",
                   unit_name(metric->unit),
                   hf_exact_text(hf_profile_total(profile, index), metric->unit).text);
    hf_layout layout = hf_lay_out(profile, (hf_measure){index, HF_NONE});
    write_samples(sink, profile, metric, &layout);
    hf_free(layout.boxes.items);
    hf_sink_putc(sink, '}');
}

void hf_write_speedscope(hf_sink *sink, const hf_flame *flame)
{
    hf_sink_puts(sink, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
                       "\"exporter\":\"heapflame@" HF_VERSION "\",\"name\":");
    hf_sink_json(sink, hf_text_of(flame->title));
    hf_sink_puts(sink, ",\"activeProfileIndex\":0,\n\"shared\":{\"frames\":[");
    write_frames(sink, flame->profile);
    hf_sink_puts(sink, "]},\n\"profiles\":[");
    write_profile(sink, flame->profile, flame->measure.metric);
    for (uint32_t i = 0; i < flame->profile->metrics.count; i++) {
        if (i == flame->measure.metric)
            continue;
        hf_sink_putc(sink, ',');
        write_profile(sink, flame->profile, i);
    }
    hf_sink_puts(sink, "]}\n");
}
