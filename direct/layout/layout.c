/* Checks that no number in a layout can lead the reader outside its own memory. */
#include "direct/layout/layout.h"

/* An Isolate is about 64 kB, with its Heap inside. */
enum { MOST_ISOLATE_BYTES = 256 * 1024 };

/* A byte from a file need not be one of the two values of a bool. */
static bool is_bool(const bool *value)
{
    return *(const uint8_t *)value <= 1;
}

static bool shifts_are_sound(const hf_object_layout *at)
{
    const hf_bit_field fields[] = {
        at->map.elements_kind,   at->map.is_dictionary,       at->map.own_descriptors,
        at->descriptors.index,   at->descriptors.is_constant, at->descriptors.representation,
        at->scope.has_extension,
    };
    for (size_t i = 0; i < HF_COUNT(fields); i++)
        if (fields[i].shift >= 32)
            return false;
    return true;
}

static bool instance_types_are_sound(const hf_instance_types *types)
{
    uint16_t all[sizeof *types / sizeof(uint16_t)];
    memcpy(all, types, sizeof all);
    for (size_t i = 0; i < HF_COUNT(all); i++)
        if (all[i] >= HF_TYPE_LIMIT)
            return false;
    return true;
}

static bool isolate_is_sound(const hf_isolate_layout *isolate)
{
    return is_bool(&isolate->old_limit.is_known) && is_bool(&isolate->old_limit.is_indirect) &&
           isolate->root_vector_count <= HF_ROOT_VECTOR_LIMIT &&
           isolate->roots_start >= -MOST_ISOLATE_BYTES &&
           isolate->roots_start <= isolate->roots_end && isolate->roots_end <= MOST_ISOLATE_BYTES;
}

static bool names_are_sound(const hf_layout *layout)
{
    if (!layout->name_count || layout->name_count > HF_LAYOUT_NAME_LIMIT || layout->name_ends[0])
        return false;
    for (size_t i = 1; i < layout->name_count; i++)
        if (layout->name_ends[i] < layout->name_ends[i - 1])
            return false;
    return layout->name_ends[layout->name_count - 1] <= HF_LAYOUT_NAME_BYTES;
}

static bool is_edge_type(uint8_t type)
{
    return type <= HF_EDGE_WEAK || type == HF_EDGE_IGNORED;
}

static bool type_is_sound(const hf_layout *layout, const hf_type_rule *type)
{
    const hf_size_rule *size = &type->size;
    bool is_aligned = size->alignment >= HF_WORD_BYTES && __builtin_popcount(size->alignment) == 1;
    return is_bool(&type->is_known) && type->node_type < HF_NODE_FOREIGN &&
           is_edge_type(type->item_edge) && type->name < layout->name_count &&
           type->first_field + type->field_count <= layout->field_count && size->count.shift < 32 &&
           (!size->element_bytes || (is_aligned && size->header_bytes >= HF_WORD_BYTES));
}

static bool field_is_sound(const hf_layout *layout, size_t index)
{
    const hf_field_rule *field = &layout->fields[index];
    /* Exceptions lead forward, so a chain of them ends. */
    return (!field->exception ||
            (field->exception > index && field->exception < layout->field_count)) &&
           field->name < layout->name_count && field->tag < layout->name_count &&
           is_edge_type(field->edge_type) && field->tag_type < HF_NODE_FOREIGN &&
           is_bool(&field->has_tag);
}

bool hf_layout_is_sound(const hf_layout *layout)
{
    const hf_snapshot_habits *habits = &layout->habits;
    if (layout->build_id.length > HF_BUILD_ID_LIMIT || layout->field_count > HF_FIELD_RULE_LIMIT ||
        !is_bool(&layout->page.is_indirect) || !is_bool(&habits->read_only_is_free) ||
        !is_bool(&habits->counts_external_text) || !is_bool(&habits->user_root_is_context) ||
        !shifts_are_sound(&layout->at) || !isolate_is_sound(&layout->isolate) ||
        !instance_types_are_sound(&layout->type) || !names_are_sound(layout))
        return false;
    for (size_t i = 0; i < HF_TYPE_LIMIT; i++)
        if (!type_is_sound(layout, &layout->types[i]))
            return false;
    for (size_t i = 0; i < layout->field_count; i++)
        if (!field_is_sound(layout, i))
            return false;
    return true;
}
