#include "alloc/profile.h"

#include "base/privacy.h"

/* A frame as it is stored: the bytes of this struct are its key in `frames`. */
typedef struct {
    uint32_t name, file, line, column, slot_name, class_name;
    uint8_t kind, type, slot, origin;
    uint32_t detached; /* wide, so that the struct has no padding */
} stored_frame;

static void resize_columns(hf_profile *profile, size_t capacity)
{
    profile->node_capacity = capacity;
    HF_RESIZE(profile->parent, capacity);
    HF_RESIZE(profile->frame, capacity);
    if (profile->notes)
        HF_RESIZE(profile->notes, capacity);
    for (size_t i = 0; i < profile->metrics.count; i++)
        HF_RESIZE(profile->metrics.items[i].self, capacity);
}

static uint32_t add_node(hf_profile *profile, uint32_t parent, uint32_t frame)
{
    if (profile->node_count == profile->node_capacity)
        resize_columns(profile, HF_MAX(64, profile->node_capacity * 2));
    uint32_t node = profile->node_count++;
    profile->parent[node] = parent;
    profile->frame[node] = frame;
    if (profile->notes)
        profile->notes[node] = (hf_heap_note){0};
    for (size_t i = 0; i < profile->metrics.count; i++)
        profile->metrics.items[i].self[node] = 0;
    return node;
}

hf_profile *hf_profile_new(void)
{
    hf_profile *profile = HF_NEW_ZEROED(hf_profile, 1);
    add_node(profile, HF_ROOT, hf_profile_intern(profile, (hf_frame){.name = hf_text_of("all")}));
    return profile;
}

void hf_profile_free(hf_profile *profile)
{
    if (!profile)
        return;
    for (size_t i = 0; i < profile->metrics.count; i++) {
        hf_free(profile->metrics.items[i].name);
        hf_free(profile->metrics.items[i].self);
    }
    hf_free(profile->metrics.items);
    hf_free(profile->magnitudes.items);
    hf_free(profile->parent);
    hf_free(profile->frame);
    hf_free(profile->notes);
    hf_strings_clear(&profile->strings);
    hf_strings_clear(&profile->frames);
    hf_pair_map_clear(&profile->children);
    hf_free(profile);
}

uint32_t hf_profile_find_metric(const hf_profile *profile, hf_text name)
{
    for (uint32_t i = 0; i < profile->metrics.count; i++)
        if (hf_text_is(name, profile->metrics.items[i].name))
            return i;
    return HF_NONE;
}

uint32_t hf_profile_add_metric(hf_profile *profile, hf_text name, hf_unit unit)
{
    uint32_t found = hf_profile_find_metric(profile, name);
    if (found != HF_NONE)
        return found;
    HF_PUSH(&profile->metrics,
            (hf_metric){hf_text_copy(name), unit, HF_NEW_ZEROED(int64_t, profile->node_capacity)});
    HF_PUSH(&profile->magnitudes, 0);
    return (uint32_t)profile->metrics.count - 1;
}

void hf_profile_enable_notes(hf_profile *profile)
{
    if (!profile->notes)
        profile->notes = HF_NEW_ZEROED(hf_heap_note, profile->node_capacity);
}

/* Every importer's frames pass here, so none can keep a URL's query. */
static uint32_t intern_file(hf_profile *profile, hf_text file)
{
    if (!hf_url_may_have_secret(file))
        return hf_strings_intern(&profile->strings, hf_without_query(file));
    hf_sink url = {0};
    hf_write_public_url(&url, file);
    uint32_t index = hf_strings_intern(&profile->strings, hf_sink_contents(&url));
    hf_sink_free(&url);
    return index;
}

uint32_t hf_profile_intern(hf_profile *profile, hf_frame frame)
{
    stored_frame stored = {.line = frame.line,
                           .column = frame.column,
                           .kind = (uint8_t)frame.kind,
                           .type = (uint8_t)frame.type,
                           .slot = (uint8_t)frame.slot,
                           .origin = (uint8_t)frame.origin,
                           .detached = frame.detached};
    stored.name = hf_strings_intern(&profile->strings, frame.name);
    stored.file = intern_file(profile, frame.file);
    stored.slot_name = hf_strings_intern(&profile->strings, frame.slot_name);
    stored.class_name = hf_strings_intern(&profile->strings, frame.class_name);
    return hf_strings_intern(&profile->frames, (hf_text){(const char *)&stored, sizeof stored});
}

uint32_t hf_profile_frame_count(const hf_profile *profile)
{
    return hf_strings_count(&profile->frames);
}

hf_frame hf_profile_frame(const hf_profile *profile, uint32_t frame)
{
    stored_frame stored;
    memcpy(&stored, hf_strings_get(&profile->frames, frame).data, sizeof stored);
    const hf_strings *strings = &profile->strings;
    return (hf_frame){.name = hf_strings_get(strings, stored.name),
                      .file = hf_strings_get(strings, stored.file),
                      .line = stored.line,
                      .column = stored.column,
                      .kind = (hf_frame_kind)stored.kind,
                      .type = (hf_frame_type)stored.type,
                      .slot = (hf_slot_type)stored.slot,
                      .slot_name = hf_strings_get(strings, stored.slot_name),
                      .class_name = hf_strings_get(strings, stored.class_name),
                      .origin = (hf_origin)stored.origin,
                      .detached = stored.detached};
}

uint32_t hf_profile_name_number(const hf_profile *profile, uint32_t frame)
{
    stored_frame stored;
    memcpy(&stored, hf_strings_get(&profile->frames, frame).data, sizeof stored);
    return stored.name;
}

uint32_t hf_profile_child(hf_profile *profile, uint32_t parent, uint32_t frame)
{
    uint32_t child = hf_pair_map_get(&profile->children, parent, frame);
    if (child == HF_NONE) {
        child = add_node(profile, parent, frame);
        hf_pair_map_put(&profile->children, parent, frame, child);
    }
    return child;
}

void hf_profile_add(hf_profile *profile, uint32_t metric, uint32_t node, int64_t weight)
{
    /* Half the range, so that the difference of two profiles fits too. */
    const uint64_t limit = INT64_MAX / 2;
    uint64_t magnitude = weight < 0 ? 0 - (uint64_t)weight : (uint64_t)weight;
    if (magnitude > limit - profile->magnitudes.items[metric]) {
        profile->overflowed = true;
        return;
    }
    profile->magnitudes.items[metric] += magnitude;
    profile->metrics.items[metric].self[node] += weight;
}

int64_t *hf_profile_totals(const hf_profile *profile, uint32_t metric)
{
    int64_t *totals = HF_NEW(int64_t, profile->node_count);
    memcpy(totals, profile->metrics.items[metric].self, profile->node_count * sizeof *totals);
    /* Children follow their parents, so one backward pass sums every subtree. */
    for (uint32_t node = profile->node_count; node-- > 1;)
        totals[profile->parent[node]] += totals[node];
    return totals;
}

int64_t hf_profile_total(const hf_profile *profile, uint32_t metric)
{
    int64_t total = 0;
    for (uint32_t node = 0; node < profile->node_count; node++)
        total += profile->metrics.items[metric].self[node];
    return total;
}
