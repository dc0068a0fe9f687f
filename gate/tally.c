#include "gate/tally.h"

#include "base/escape.h"

enum { LONGEST_NAME = 240 };

hf_tally *hf_tally_new(bool is_profile)
{
    hf_tally *tally = HF_NEW_ZEROED(hf_tally, 1);
    tally->is_profile = is_profile;
    tally->run_count = 1;
    tally->tree = hf_profile_new();
    HF_PUSH(&tally->items, (hf_item){.type = HF_ITEM_TOTAL});
    return tally;
}

void hf_tally_free(hf_tally *tally)
{
    if (!tally)
        return;
    hf_profile_free(tally->tree);
    hf_free(tally->items.items);
    hf_free(tally->bundled.items);
    hf_strings_clear(&tally->names);
    hf_map_clear(&tally->children);
    hf_sink_free(&tally->text);
    hf_free(tally);
}

/* A name must come back from a baseline as it went in: as valid UTF-8, and as one step. */
static hf_text portable_name(hf_sink *out, hf_text name)
{
    hf_sink_utf8(hf_sink_reset(out), hf_text_clip(name, LONGEST_NAME));
    for (size_t i = 0; i < out->length; i++)
        if (out->data[i] == '>' && (i == 0 || out->data[i - 1] == ' '))
            out->data[i] = '?';
    return out->length ? hf_text_clip(hf_sink_contents(out), LONGEST_NAME)
                       : hf_text_of("(anonymous)");
}

hf_frame hf_area_frame(hf_area area)
{
    static const char *const names[HF_AREA_COUNT] = {[HF_AREA_CLASSES] = "(classes)",
                                                     [HF_AREA_CATEGORIES] = "(categories)",
                                                     [HF_AREA_BUNDLES] = "(whole bundles)"};
    return (hf_frame){.name = hf_text_of(names[area])};
}

static hf_area area_of(hf_frame group)
{
    if (group.type == HF_FRAME_PACKAGES || group.type == HF_FRAME_RUNTIME)
        return HF_AREA_LIBRARY;
    if (group.type == HF_FRAME_ENGINE)
        return HF_AREA_ENGINE;
    for (hf_area area = HF_AREA_CLASSES; area < HF_AREA_COUNT; area++)
        if (hf_text_equal(group.name, hf_area_frame(area).name))
            return area;
    return HF_AREA_APP;
}

/* A baseline has only paths, so an item's type follows from its place. */
static hf_item_type type_under(const hf_tally *tally, uint32_t parent, hf_text name)
{
    hf_item above = tally->items.items[parent];
    if (above.type != HF_ITEM_GROUP)
        return above.type == HF_ITEM_PACKAGE ? HF_ITEM_FILE : HF_ITEM_HOLDER;
    if (above.area == HF_AREA_BUNDLES)
        return HF_ITEM_FILE;
    if (!hf_item_is_held(above))
        return above.area == HF_AREA_CLASSES ? HF_ITEM_CLASS : HF_ITEM_CATEGORY;
    hf_frame_type group = hf_item_frame(tally, parent).type;
    if (group == HF_FRAME_PACKAGES)
        return HF_ITEM_PACKAGE;
    bool is_runtime_file =
        group == HF_FRAME_RUNTIME && hf_kind_of_script(name) == HF_KIND_RUNTIME_CODE;
    return is_runtime_file || group == HF_FRAME_APP ? HF_ITEM_FILE : HF_ITEM_HOLDER;
}

uint32_t hf_tally_child(hf_tally *tally, uint32_t parent, hf_frame frame)
{
    frame.name = portable_name(&tally->text, frame.name);
    uint64_t key = hf_pair(parent, hf_strings_intern(&tally->names, frame.name));
    uint32_t child = hf_map_index(&tally->children, key);
    if (child != HF_NONE)
        return child;

    hf_item item = {.type = HF_ITEM_GROUP, .area = area_of(frame)};
    if (parent != HF_ROOT)
        item = (hf_item){.type = type_under(tally, parent, frame.name),
                         .area = tally->items.items[parent].area};
    if (item.type == HF_ITEM_FILE || item.type == HF_ITEM_PACKAGE) {
        frame.type = item.type == HF_ITEM_FILE ? HF_FRAME_FILE : HF_FRAME_PACKAGE;
        frame.slot = HF_SLOT_NONE;
        frame.slot_name.length = frame.class_name.length = 0;
    }
    if (item.type != HF_ITEM_HOLDER)
        frame.kind = HF_KIND_GROUP;
    else if (frame.kind == HF_KIND_GROUP)
        frame.kind = HF_KIND_OBJECT;
    child = hf_profile_child(tally->tree, parent, hf_profile_intern(tally->tree, frame));
    hf_map_put(&tally->children, key, child);
    HF_PUSH(&tally->items, item);
    return child;
}

uint32_t hf_tally_find(const hf_tally *tally, uint32_t parent, hf_text name)
{
    hf_sink text = {0};
    uint32_t number = hf_strings_find(&tally->names, portable_name(&text, name));
    hf_sink_free(&text);
    return number == HF_NONE ? HF_NONE : hf_map_index(&tally->children, hf_pair(parent, number));
}

void hf_add_files_in_bundle(hf_indexes *files, const hf_tally *tally, uint32_t item)
{
    for (size_t i = 0; i < tally->bundled.count; i++)
        if (tally->bundled.items[i].bundle == item)
            HF_PUSH(files, tally->bundled.items[i].file);
}

void hf_tally_relocate(hf_tally *tally, uint32_t item, hf_frame namesake)
{
    namesake.name = portable_name(&tally->text, namesake.name);
    namesake.kind = hf_item_frame(tally, item).kind;
    tally->tree->frame[item] = hf_profile_intern(tally->tree, namesake);
}

uint32_t hf_tally_group(hf_tally *tally, hf_frame_type type)
{
    return hf_tally_child(tally, HF_ROOT, hf_fixed_frame(type));
}

hf_detail hf_item_detail(hf_item item)
{
    if (item.area == HF_AREA_CLASSES)
        return HF_DETAIL_CLASSES;
    bool is_inside = item.type == HF_ITEM_FILE || item.type == HF_ITEM_HOLDER;
    return item.area == HF_AREA_LIBRARY && is_inside ? HF_DETAIL_LIBRARY : HF_DETAIL_APP;
}

bool hf_is_shape_name(hf_text name)
{
    return hf_text_starts(name, "{") || hf_text_starts(name, "Object(");
}
