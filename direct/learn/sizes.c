/*
 * Learns, for each type whose size varies, which field counts its elements and how large they are.
 */
#include "direct/learn/lesson.h"

/* The count is among the first fields, and no header is longer than this. */
enum { COUNT_REACH = 72, MOST_HEADER_BYTES = 200 };

/* The simplest come first, since the first rule that fits every object is taken. */
static const hf_bit_field count_fields[] = {
    {UINT32_MAX, 0},              /* a Smi, or an integer */
    {0xFFFF, 0},                  /* as in a DescriptorArray */
    {0xFFFF0000, 16}, {0x3FF, 0}, /* beside a hash, as in a PropertyArray */
    {0x7FFFFFFE, 1},              /* beside a sign, as in a BigInt */
};
static const uint8_t element_sizes[] = {8, 1, 2, 4, 16, 24, 32};
static const uint8_t alignments[] = {8, 32, 64};

static uint32_t count_bits(hf_sample *sample, const hf_sample_object *object,
                           const hf_size_rule *rule)
{
    return hf_sample_u32(sample, object->address + rule->count_offset);
}

/* Sets the rule's header to the longest with which it gives the size of every node, if any does. */
static bool fit_header(hf_size_rule *rule, hf_sample *sample, const hf_indexes *nodes)
{
    int64_t least = HF_WORD_BYTES;
    int64_t most = MOST_HEADER_BYTES;
    for (size_t i = 0; i < nodes->count && least <= most; i++) {
        const hf_sample_object *object = &sample->objects[nodes->items[i]];
        if (!object->bytes)
            continue;
        if (object->bytes % rule->alignment)
            return false;
        int64_t count = hf_bit_field_get(rule->count, count_bits(sample, object, rule));
        int64_t rest = (int64_t)object->bytes - count * rule->element_bytes;
        least = HF_MAX(least, rest - rule->alignment + 1);
        most = HF_MIN(most, rest);
    }
    rule->header_bytes = (uint8_t)most;
    return least <= most;
}

static bool fit_elements(hf_size_rule *rule, hf_sample *sample, const hf_indexes *nodes)
{
    for (size_t i = 0; i < HF_COUNT(element_sizes) * HF_COUNT(alignments); i++) {
        rule->element_bytes = element_sizes[i / HF_COUNT(alignments)];
        rule->alignment = alignments[i % HF_COUNT(alignments)];
        if (fit_header(rule, sample, nodes))
            return true;
    }
    return false;
}

static hf_size_rule fit_rule(hf_sample *sample, const hf_indexes *nodes)
{
    for (size_t i = 0; i < HF_COUNT(count_fields); i++) {
        hf_size_rule rule = {.count = count_fields[i], .count_offset = HF_WORD_BYTES};
        for (; rule.count_offset < COUNT_REACH; rule.count_offset += sizeof(uint32_t))
            if (fit_elements(&rule, sample, nodes))
                return rule;
    }
    return (hf_size_rule){0};
}

/* The sizes of the nodes, where the size varies and V8 tells it. */
static hf_fit sizes_of(const hf_sample *sample, const hf_indexes *nodes)
{
    hf_fit sizes = {0};
    for (size_t i = 0; i < nodes->count; i++) {
        const hf_sample_object *object = &sample->objects[nodes->items[i]];
        if (object->size_varies && object->bytes)
            hf_fit_offer(&sizes, (int64_t)object->bytes);
    }
    return sizes;
}

/* Only rules for arrays of words are lent, and an empty array would confirm any of them. */
static bool rule_fits(const hf_size_rule *rule, hf_sample *sample, const hf_indexes *nodes)
{
    if (rule->element_bytes < HF_WORD_BYTES)
        return false;
    for (size_t i = 0; i < nodes->count; i++) {
        const hf_sample_object *object = &sample->objects[nodes->items[i]];
        uint64_t bytes = hf_size_by_rule(rule, count_bits(sample, object, rule));
        if (object->bytes && (bytes != object->bytes || bytes == rule->header_bytes))
            return false;
    }
    return true;
}

/*
 * If all of a type's samples have one size, many rules fit them. Related types have neighbouring
 * numbers, so this takes the rule of the nearest type that fits.
 */
static hf_size_rule borrow_rule(hf_lesson *lesson, int type)
{
    const hf_layout *layout = lesson->layout;
    for (int distance = 1; distance < layout->type.proxy; distance++) {
        for (int other = type - distance; other <= type + distance; other += 2 * distance)
            if (other >= layout->type.first_nonstring && other < layout->type.proxy &&
                rule_fits(&layout->types[other].size, &lesson->sample,
                          &lesson->sample.of_type[type]))
                return layout->types[other].size;
    }
    return (hf_size_rule){0};
}

static hf_size_rule string_rule(const hf_layout *layout, int type)
{
    return (hf_size_rule){
        .count = {UINT32_MAX, 0},
        .count_offset = layout->at.string.length,
        .element_bytes = type & HF_STRING_ONE_BYTE ? 1 : 2,
        .header_bytes = layout->at.string.characters,
        .alignment = HF_WORD_BYTES,
    };
}

void hf_learn_sizes(hf_lesson *lesson)
{
    hf_sample *sample = &lesson->sample;
    hf_layout *layout = lesson->layout;
    for (int type = 0; type < layout->type.first_nonstring; type++)
        if ((type & HF_STRING_SHAPE_MASK) == HF_STRING_SEQUENTIAL)
            layout->types[type].size = string_rule(layout, type);
    for (int type = layout->type.first_nonstring; type < HF_TYPE_LIMIT; type++)
        if (sizes_of(sample, &sample->of_type[type]).is_ambiguous)
            layout->types[type].size = fit_rule(sample, &sample->of_type[type]);
    for (int type = layout->type.first_nonstring; type < HF_TYPE_LIMIT; type++)
        if (hf_fit_is_unique(sizes_of(sample, &sample->of_type[type])))
            layout->types[type].size = borrow_rule(lesson, type);
}
