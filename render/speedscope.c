/* The file format of speedscope.app: shared frames, and a "sampled" profile for each metric. */
#include "base/json_writer.h"
#include "render/flame.h"
#include "render/layout.h"

static void put_frames(hf_json_writer *json, const hf_profile *profile)
{
    hf_put_array(json, "frames", HF_JSON_LINES);
    for (uint32_t i = 0; i < hf_profile_frame_count(profile); i++) {
        hf_frame frame = hf_profile_frame(profile, i);
        hf_put_object(json, NULL, HF_JSON_TIGHT);
        hf_put_text(json, "name", frame.name);
        if (frame.file.length)
            hf_put_text(json, "file", frame.file);
        if (frame.line)
            hf_put_integer(json, "line", frame.line);
        if (frame.column)
            hf_put_integer(json, "col", frame.column);
        hf_put_end(json);
    }
    hf_put_end(json);
}

static const char *unit_name(hf_unit unit)
{
    if (hf_time_rank(unit) != HF_NONE)
        return hf_time_units[hf_time_rank(unit)];
    return strcmp(unit.name, "bytes") == 0 ? "bytes" : "none";
}

static void put_samples(hf_json_writer *json, const hf_profile *profile, const hf_metric *metric,
                        const hf_layout *layout)
{
    uint32_t *stack = HF_NEW(uint32_t, (size_t)layout->max_depth + 1);
    hf_put_array(json, "samples", HF_JSON_LINES);
    for (size_t i = 0; i < layout->boxes.count && !json->sink->failure; i++) {
        hf_box box = layout->boxes.items[i];
        if (box.width)
            stack[box.depth] = profile->frame[box.node];
        if (!metric->self[box.node])
            continue;
        hf_put_array(json, NULL, HF_JSON_TIGHT);
        for (uint32_t depth = HF_MIN(1, box.depth); depth <= box.depth; depth++)
            hf_put_integer(json, NULL, stack[depth]);
        hf_put_end(json);
    }
    hf_put_end(json);
    hf_free(stack);
}

static void put_weights(hf_json_writer *json, const hf_metric *metric, const hf_layout *layout)
{
    hf_put_array(json, "weights", HF_JSON_TIGHT);
    for (size_t i = 0; i < layout->boxes.count; i++) {
        int64_t weight = metric->self[layout->boxes.items[i].node];
        if (weight)
            hf_sink_puts(hf_put_value(json, NULL), hf_exact_text(weight, metric->unit).text);
    }
    hf_put_end(json);
}

static void put_profile(hf_json_writer *json, const hf_profile *profile, uint32_t index)
{
    const hf_metric *metric = &profile->metrics.items[index];
    hf_put_object(json, NULL, HF_JSON_TIGHT);
    hf_put_string(json, "type", "sampled");
    hf_put_string(json, "name", metric->name);
    hf_put_string(json, "unit", unit_name(metric->unit));
    hf_put_integer(json, "startValue", 0);
    hf_sink_puts(hf_put_value(json, "endValue"),
                 hf_exact_text(hf_profile_total(profile, index), metric->unit).text);
    hf_layout layout = hf_lay_out(profile, (hf_measure){index, HF_NONE});
    put_samples(json, profile, metric, &layout);
    put_weights(json, metric, &layout);
    hf_free(layout.boxes.items);
    hf_put_end(json);
}

void hf_write_speedscope(hf_sink *sink, const hf_flame *flame)
{
    hf_json_writer json = {.sink = sink};
    hf_put_object(&json, NULL, HF_JSON_TIGHT);
    hf_put_string(&json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    hf_put_string(&json, "exporter", "heapflame@" HF_VERSION);
    hf_put_string(&json, "name", flame->title);
    hf_put_integer(&json, "activeProfileIndex", 0);
    hf_put_object(&json, "shared", HF_JSON_TIGHT);
    put_frames(&json, flame->profile);
    hf_put_end(&json);
    hf_put_array(&json, "profiles", HF_JSON_TIGHT);
    put_profile(&json, flame->profile, flame->measure.metric);
    for (uint32_t i = 0; i < flame->profile->metrics.count; i++)
        if (i != flame->measure.metric)
            put_profile(&json, flame->profile, i);
    hf_put_end(&json);
    hf_put_end(&json);
    hf_sink_putc(sink, '\n');
}
