#include "direct/graph/allocations.h"

#include "alloc/import/names.h"
#include "direct/graph/functions.h"
#include "direct/heap/text.h"

#include <math.h>

/* Pointers to the scripts that have a live function, by their ids. */
static hf_map scripts_by_id(const hf_builder *builder)
{
    hf_map pointers = {0};
    for (size_t i = 0; i < builder->scripts.capacity; i++) {
        hf_map_entry entry = builder->scripts.entries[i];
        if (entry.key != HF_MAP_ABSENT)
            hf_map_put(&pointers, builder->graph->scripts.items[entry.value].id, entry.key);
    }
    return pointers;
}

static uint32_t intern_call(hf_profile *profile, const hf_builder *builder, const hf_map *scripts,
                            hf_text name, hf_sampled_call call)
{
    const hf_objects *objects = &builder->objects;
    uint64_t pointer = call.script_id ? hf_map_get(scripts, call.script_id) : HF_MAP_ABSENT;
    hf_location place = {0};
    hf_sink url = {0};
    if (pointer != HF_MAP_ABSENT) {
        hf_object script = hf_object_at(objects, pointer);
        hf_write_string(&url, objects, hf_member(objects, script, objects->layout->at.script.name));
        place = hf_locate_position(builder, script, hf_map_index(&builder->scripts, pointer),
                                   call.position);
    }
    uint32_t frame =
        hf_intern_script_function(profile, name, hf_sink_contents(&url), place.line, place.column);
    hf_sink_free(&url);
    return frame;
}

/* The larger an object, the likelier it was to be sampled, and the fewer others it stands for. */
static int64_t bytes_represented(uint64_t bytes, uint64_t interval_bytes)
{
    return (int64_t)((double)bytes / -expm1(-(double)bytes / (double)interval_bytes));
}

hf_profile *hf_live_allocations(const hf_builder *builder, const hf_heap_samples *samples)
{
    hf_profile *profile = hf_profile_new();
    uint32_t metric = hf_profile_add_metric(profile, hf_text_of("bytes"), HF_UNIT_BYTES);
    hf_map scripts = scripts_by_id(builder);
    uint32_t *nodes = HF_NEW_ZEROED(uint32_t, samples->calls.count);
    for (size_t i = 0; i < samples->calls.count; i++) {
        hf_sampled_call call = samples->calls.items[i];
        hf_text name = hf_strings_get(&samples->names, call.name);
        if (call.parent != HF_NONE)
            nodes[i] = hf_profile_child(profile, nodes[call.parent],
                                        intern_call(profile, builder, &scripts, name, call));
    }
    for (size_t i = 0; i < samples->all.count; i++) {
        hf_heap_sample sample = samples->all.items[i];
        const hf_page *page = hf_page_of(&builder->objects, sample.object);
        if (page && hf_is_marked(page, sample.object))
            hf_profile_add(profile, metric, nodes[sample.call],
                           bytes_represented(sample.bytes, samples->interval_bytes));
    }
    hf_free(nodes);
    hf_map_clear(&scripts);
    return profile;
}
