/* Takes what it can of a layout from the constants that V8 exports for debuggers. */
#include "direct/learn/lesson.h"

#define AT(member) offsetof(hf_object_layout, member)
#define TYPE(member) offsetof(hf_instance_types, member)

typedef struct {
    size_t member;
    const char *constant, *older_name;
} source;

/* Members of one byte. */
static const source bytes[] = {
    {AT(map.type), "class_Map__instance_type__*", NULL},
    {AT(map.words), "class_Map__instance_size_in_words__*", NULL},
    {AT(map.first_property), "class_Map__inobject_properties_start*", NULL},
    {AT(map.bits2), "class_Map__bit_field2__*", NULL},
    {AT(map.bits3), "class_Map__bit_field3__*", NULL},
    {AT(map.prototype), "class_Map__prototype__*", NULL},
    {AT(map.constructor), "class_Map__constructor_or_back_pointer__*", NULL},
    {AT(map.descriptors), "class_Map__instance_descriptors__*", NULL},
    {AT(descriptors.entries), "class_DescriptorArray__header_size__*", NULL},
    {AT(descriptors.double_representation), "prop_representation_double", NULL},
    {AT(object.properties), "class_JSReceiver__raw_properties_or_hash__*", NULL},
    {AT(object.elements), "class_JSObject__elements__*", NULL},
    {AT(object.packed_kind), "elements_fast_elements", NULL},
    {AT(object.holey_kind), "elements_fast_holey_elements", NULL},
    {AT(object.dictionary_kind), "elements_dictionary_elements", NULL},
    {AT(array.items), "class_FixedArray__data__*", NULL},
    {AT(function.shared), "class_JSFunction__shared__*", NULL},
    {AT(function.prototype_or_map), "class_JSFunction__prototype_or_initial_map__*", NULL},
    {AT(shared.name_or_scope), "class_SharedFunctionInfo__name_or_scope_info__*", NULL},
    {AT(shared.script), "class_SharedFunctionInfo__script__*",
     "class_SharedFunctionInfo__script_or_debug_info__*"},
    {AT(uncompiled.inferred_name), "class_UncompiledData__inferred_name__*", NULL},
    {AT(uncompiled.start), "class_UncompiledData__start_position__*", NULL},
    {AT(script.name), "class_Script__name__*", NULL},
    {AT(script.source), "class_Script__source__*", NULL},
    {AT(string.length), "class_String__length__*", NULL},
    {AT(string.characters), "class_SeqOneByteString__chars__*", NULL},
    {AT(string.first), "class_ConsString__first__*", NULL},
    {AT(string.second), "class_ConsString__second__*", NULL},
    {AT(string.parent), "class_SlicedString__parent__*", NULL},
    {AT(string.offset), "class_SlicedString__offset__*", NULL},
    {AT(string.actual), "class_ThinString__actual__*", NULL},
    {AT(string.resource), "class_ExternalString__resource__*", NULL},
    {AT(symbol.name), "class_Symbol__name__*", NULL},
    {AT(array_buffer.length), "class_JSArrayBuffer__byte_length__*", NULL},
    {AT(array_buffer.store), "class_JSArrayBuffer__backing_store__*", NULL},
    {AT(oddball.kind), "class_Oddball__kind*", NULL},
    {AT(regexp_source), "class_JSRegExp__source__*", NULL},
};

static const source types[] = {
    {TYPE(first_nonstring), "FirstNonstringType", NULL},
    {TYPE(symbol), "type_*__SYMBOL_TYPE", NULL},
    {TYPE(heap_number), "type_*__HEAP_NUMBER_TYPE", NULL},
    {TYPE(oddball), "type_*__ODDBALL_TYPE", NULL},
    {TYPE(map), "type_*__MAP_TYPE", NULL},
    {TYPE(scope_info), "type_*__SCOPE_INFO_TYPE", NULL},
    {TYPE(shared_info), "type_*__SHARED_FUNCTION_INFO_TYPE", NULL},
    {TYPE(script), "type_*__SCRIPT_TYPE", NULL},
    {TYPE(property_cell), "type_*__PROPERTY_CELL_TYPE", NULL},
    {TYPE(accessor_pair), "type_*__ACCESSOR_PAIR_TYPE", NULL},
    {TYPE(accessor_info), "type_*__ACCESSOR_INFO_TYPE", NULL},
    {TYPE(weak_cell), "type_*__WEAK_CELL_TYPE", NULL},
    {TYPE(proxy), "type_*__JS_PROXY_TYPE", NULL},
    {TYPE(object), "type_*__JS_OBJECT_TYPE", NULL},
    {TYPE(array), "type_*__JS_ARRAY_TYPE", NULL},
    {TYPE(global_object), "type_*__JS_GLOBAL_OBJECT_TYPE", NULL},
    {TYPE(array_buffer), "type_*__JS_ARRAY_BUFFER_TYPE", NULL},
    {TYPE(regexp), "type_*__JS_REG_EXP_TYPE", NULL},
    {TYPE(bound_function), "type_*__JS_BOUND_FUNCTION_TYPE", NULL},
    {TYPE(contexts.first), "FirstContextType", NULL},
    {TYPE(contexts.last), "LastContextType", NULL},
    {TYPE(uncompiled_data.first), "type_*__UNCOMPILED_DATA_WITH_PREPARSE_DATA_TYPE", NULL},
    {TYPE(uncompiled_data.last), "type_*__UNCOMPILED_DATA_WITHOUT_PREPARSE_DATA_WITH_JOB_TYPE",
     NULL},
};

/* What layout.h takes for granted, where the binary can confirm it. */
static const struct {
    const char *constant;
    int32_t value;
} assumptions[] = {
    {"TaggedSize", HF_WORD_BYTES},
    {"SmiShiftSize", 31},
    {"StringRepresentationMask", HF_STRING_SHAPE_MASK},
    {"SeqStringTag", HF_STRING_SEQUENTIAL},
    {"ConsStringTag", HF_STRING_CONS},
    {"ExternalStringTag", HF_STRING_EXTERNAL},
    {"SlicedStringTag", HF_STRING_SLICED},
    {"ThinStringTag", HF_STRING_THIN},
    {"OneByteStringTag", HF_STRING_ONE_BYTE},
    {"namedictionary_prefix_start_index", HF_TABLE_HEADER_WORDS},
    {"namedictionaryshape_entry_size", 3},
    {"numberdictionaryshape_entry_size", 3},
    {"prop_desc_size", 3},
    {"off_fp_context", -HF_WORD_BYTES},
    {"off_fp_function", -2 * HF_WORD_BYTES},
};

/* A value from 0 to `most`, or else 0. */
static uint32_t constant(hf_lesson *lesson, const char *name, int32_t most)
{
    int32_t value = 0;
    bool is_found = hf_binary_constant(&value, lesson->binary, name);
    return hf_lesson_require(lesson, is_found && value >= 0 && value <= most, name)
               ? (uint32_t)value
               : 0;
}

static uint32_t constant_from(hf_lesson *lesson, const source *from, int32_t most)
{
    int32_t value = 0;
    bool is_renamed = hf_binary_constant(&value, lesson->binary, from->constant);
    return constant(lesson, is_renamed || !from->older_name ? from->constant : from->older_name,
                    most);
}

static hf_bit_field bits_of_mask(hf_lesson *lesson, const char *name)
{
    uint32_t mask = constant(lesson, name, INT32_MAX);
    return (hf_bit_field){mask, (uint8_t)(mask ? __builtin_ctz(mask) : 0)};
}

/* The offset of a word, whose index is `base` plus a constant. */
static hf_offset word_after(hf_lesson *lesson, uint32_t base, const char *name)
{
    enum { MOST_WORDS = 16 };
    return (hf_offset)((base + constant(lesson, name, MOST_WORDS)) * HF_WORD_BYTES);
}

static void learn_bit_fields(hf_lesson *lesson)
{
    hf_object_layout *at = &lesson->layout->at;
    uint32_t shift = constant(lesson, "bit_field3_is_dictionary_map_shift", 31);
    at->map.is_dictionary = (hf_bit_field){1U << shift, (uint8_t)shift};
    at->map.elements_kind = bits_of_mask(lesson, "bit_field2_elements_kind_mask");
    at->map.own_descriptors = bits_of_mask(lesson, "bit_field3_number_of_own_descriptors_mask");
    at->descriptors.index = bits_of_mask(lesson, "prop_index_mask");
    at->descriptors.is_constant = bits_of_mask(lesson, "prop_location_mask");
    at->descriptors.representation = bits_of_mask(lesson, "prop_representation_mask");
}

static void learn_indexed_fields(hf_lesson *lesson)
{
    hf_object_layout *at = &lesson->layout->at;
    uint32_t prefix = at->array.items / HF_WORD_BYTES + HF_TABLE_HEADER_WORDS;
    at->array.name_entries = word_after(lesson, prefix, "namedictionaryshape_prefix_size");
    at->array.number_entries = word_after(lesson, prefix, "numberdictionaryshape_prefix_size");

    /* The indexes of a ScopeInfo do not count its map. */
    at->scope.local_count = word_after(lesson, 1, "scopeinfo_idx_ncontextlocals");
    at->scope.names = word_after(lesson, 1, "scopeinfo_idx_first_vars");
    /* If there are words between those two, they are where the scope starts and ends. */
    hf_offset after_count = at->scope.local_count + HF_WORD_BYTES;
    at->scope.start = at->scope.names > after_count ? after_count : 0;
}

void hf_learn_constants(hf_lesson *lesson)
{
    hf_layout *layout = lesson->layout;
    layout->build_id = lesson->binary->build_id;
    for (size_t i = 0; i < HF_COUNT(assumptions); i++) {
        int32_t value = 0;
        bool is_found = hf_binary_constant(&value, lesson->binary, assumptions[i].constant);
        hf_lesson_require(lesson, is_found && value == assumptions[i].value,
                          assumptions[i].constant);
    }
    for (size_t i = 0; i < HF_COUNT(bytes); i++)
        ((uint8_t *)&layout->at)[bytes[i].member] =
            (uint8_t)constant_from(lesson, &bytes[i], UINT8_MAX);
    for (size_t i = 0; i < HF_COUNT(types); i++) {
        uint16_t type = (uint16_t)constant_from(lesson, &types[i], HF_TYPE_LIMIT - 1);
        memcpy((char *)&layout->type + types[i].member, &type, sizeof type);
    }
    learn_bit_fields(lesson);
    learn_indexed_fields(lesson);
    if (!hf_binary_constant(&layout->at.oddball.hole_kind, lesson->binary, "OddballTheHole"))
        layout->at.oddball.hole_kind = -1;
}
