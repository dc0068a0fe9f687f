#include "sourcemap/frames.h"

#include "alloc/copy.h"
#include "base/sort.h"

#define ANONYMOUS "(anonymous)"

static int by_file(const void *profile, uint32_t a, uint32_t b)
{
    return hf_text_compare(hf_profile_frame(profile, a).file, hf_profile_frame(profile, b).file);
}

static hf_position position_of(hf_frame frame)
{
    return (hf_position){frame.line - 1, frame.column - 1};
}

static uint32_t intern_original(hf_profile *into, hf_mapped_script *script, hf_frame frame)
{
    hf_sink name = {0};
    hf_write_original_name(&name, script, position_of(frame),
                           hf_text_is(frame.name, ANONYMOUS) ? hf_text_of("") : frame.name);
    frame.name = name.length ? hf_sink_contents(&name) : frame.name;
    hf_original origin = hf_function_origin(script, position_of(frame));
    if (origin.source != HF_NONE) {
        frame.file = hf_strings_get(&script->paths, origin.source);
        frame.line = origin.line;
        frame.column = origin.column;
        if (frame.kind == HF_KIND_APP_CODE) /* a bundle has packages in it */
            frame.kind = hf_kind_of_script(frame.file);
    }
    uint32_t number = hf_profile_intern(into, frame);
    hf_sink_free(&name);
    return number;
}

/* All the frames are in one script. Says whether it has a map. */
static bool remap_script(hf_copy *copy, hf_map_finder *finder, const uint32_t *frames, size_t count)
{
    hf_script_facts facts = {.url = hf_profile_frame(copy->from, frames[0]).file};
    for (size_t i = 0; i < count; i++)
        HF_PUSH(&facts.functions, position_of(hf_profile_frame(copy->from, frames[i])));
    hf_mapped_script *script = hf_find_mapped_script(finder, &facts);
    hf_free(facts.functions.items);
    if (!script)
        return false;
    for (size_t i = 0; i < count; i++)
        copy->frames[frames[i]] =
            intern_original(copy->to, script, hf_profile_frame(copy->from, frames[i]));
    hf_mapped_script_free(script);
    return true;
}

static hf_indexes placed_frames(const hf_profile *profile)
{
    hf_indexes placed = {0};
    for (uint32_t i = 0; i < hf_profile_frame_count(profile); i++) {
        hf_frame frame = hf_profile_frame(profile, i);
        if (frame.line && frame.column && hf_is_users_code(frame))
            HF_PUSH(&placed, i);
    }
    hf_sort(placed.items, placed.count, by_file, profile);
    return placed;
}

static size_t count_minified(const hf_profile *profile, const uint32_t *frames, size_t count)
{
    size_t minified = 0;
    for (size_t i = 0; i < count; i++) {
        hf_frame frame = hf_profile_frame(profile, frames[i]);
        minified += frame.kind == HF_KIND_APP_CODE && hf_looks_minified(frame.name, frame.column);
    }
    return minified;
}

void hf_remap_profile(hf_profile **profile, hf_map_finder *finder)
{
    hf_profile *from = *profile;
    hf_indexes placed = placed_frames(from);
    hf_copy copy = hf_copy_begin(from);
    bool changed = false;
    hf_text worst = {0};
    size_t most_minified = 0;
    for (size_t start = 0, end = 0; start < placed.count; start = end) {
        while (end < placed.count && by_file(from, placed.items[start], placed.items[end]) == 0)
            end++;
        changed |= remap_script(&copy, finder, placed.items + start, end - start);
        size_t minified = count_minified(from, placed.items + start, end - start);
        worst = minified > most_minified ? hf_profile_frame(from, placed.items[start]).file : worst;
        most_minified = HF_MAX(most_minified, minified);
    }
    hf_advise_source_map(finder, worst, most_minified);
    hf_free(placed.items);
    if (!changed) {
        hf_profile_free(hf_copy_end(&copy));
        return;
    }
    uint32_t *targets = hf_copy_nodes(&copy);
    for (uint32_t node = 0; node < from->node_count; node++)
        hf_copy_weights(&copy, targets[node], node);
    hf_free(targets);
    hf_profile_free(from);
    *profile = copy.to;
}
