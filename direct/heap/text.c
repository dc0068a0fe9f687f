#include "direct/heap/text.h"

#include "heapsnap/values.h"

/* A part of a string that is still to be copied. */
typedef struct {
    hf_object string;
    uint64_t first, count;
} span;

/* The characters of a sequential string, or NULL if they would leave its page. */
static const uint8_t *inline_characters(const hf_layout *layout, hf_object string)
{
    uint64_t bytes = (uint64_t)hf_string_length(layout, string) * hf_character_bytes(string);
    return layout->at.string.characters + bytes <= hf_room_of(string)
               ? string.bytes + layout->at.string.characters
               : NULL;
}

static bool read_flat(uint16_t *out, const hf_objects *objects, span s)
{
    size_t width = hf_character_bytes(s.string);
    const uint8_t *source = NULL;
    if (hf_string_shape(s.string) == HF_STRING_SEQUENTIAL) {
        source = inline_characters(objects->layout, s.string);
        if (!source)
            return false;
        source += s.first * width;
    } else {
        uint64_t address = hf_word_of(s.string, objects->layout->at.string.resource + 8U);
        source = (const uint8_t *)out;
        if (s.string.type & HF_STRING_UNCACHED ||
            !hf_space_read(out, objects->space, address + s.first * width, s.count * width))
            return false;
    }
    if (width == 2)
        memmove(out, source, s.count * width);
    for (size_t i = s.count; width == 1 && i-- > 0;) /* backwards, as it may be in place */
        out[i] = source[i];
    return true;
}

size_t hf_read_string(uint16_t *out, const hf_objects *objects, hf_object string, uint64_t first,
                      size_t count)
{
    enum { MOST_STEPS = 1 << 16 }; /* a damaged rope could be a cycle */
    const hf_layout *layout = objects->layout;
    uint64_t length = hf_string_length(layout, string);
    span s = {string, first, first < length ? HF_MIN(count, length - first) : 0};
    HF_ARRAY(span) later = {0};
    size_t done = 0;
    for (int step = 0; step < MOST_STEPS && (s.count || later.count); step++) {
        if (!s.count)
            s = later.items[--later.count];
        if (s.first + s.count > hf_string_length(layout, s.string))
            break;
        if (hf_is_flat_string(layout, s.string)) {
            if (!read_flat(out + done, objects, s))
                break;
            done += s.count;
            s.count = 0;
        } else if (hf_string_shape(s.string) == HF_STRING_CONS) {
            hf_object left = hf_member(objects, s.string, layout->at.string.first);
            hf_object right = hf_member(objects, s.string, layout->at.string.second);
            uint64_t split = hf_string_length(layout, left);
            uint64_t in_left = s.first < split ? HF_MIN(s.count, split - s.first) : 0;
            if (in_left < s.count)
                HF_PUSH(&later, (span){right, s.first + in_left - split, s.count - in_left});
            s = (span){left, s.first, in_left};
        } else if (hf_string_shape(s.string) == HF_STRING_SLICED) {
            s.first += hf_smi(hf_word_of(s.string, layout->at.string.offset));
            s.string = hf_member(objects, s.string, layout->at.string.parent);
        } else {
            s.string = hf_member(objects, s.string, layout->at.string.actual);
        }
    }
    hf_free(later.items);
    return done;
}

/* Whether every byte is from 1 to 127, tested a word at a time. */
static bool is_plain_ascii(const uint8_t *bytes, size_t count)
{
    const uint64_t ones = 0x0101010101010101U;
    uint64_t seen = 0;
    size_t at = 0;
    for (; at + 8 <= count; at += 8)
        seen |= hf_load64(bytes + at) | (hf_load64(bytes + at) - ones);
    for (; at < count; at++)
        seen |= bytes[at] | (uint8_t)(bytes[at] - 1);
    return !(seen & ones << 7);
}

static bool is_surrogate(uint32_t unit, uint32_t half)
{
    return (unit & 0xFC00) == half;
}

/* As in V8's snapshots, a NUL becomes a space. */
static void write_units(hf_sink *out, const uint16_t *units, size_t count)
{
    enum { HIGH = 0xD800, LOW = 0xDC00, REPLACEMENT = 0xFFFD };
    char text[3 * HF_CUT_STRING_UNITS];
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t character = units[i] ? units[i] : ' ';
        if (is_surrogate(character, HIGH) && i + 1 < count && is_surrogate(units[i + 1], LOW))
            character = 0x10000 + ((character - HIGH) << 10) + (units[++i] - (uint32_t)LOW);
        else if (is_surrogate(character, HIGH) || is_surrogate(character, LOW))
            character = REPLACEMENT;
        length += hf_utf8_encode(text + length, character);
    }
    hf_sink_write(out, (hf_text){text, length});
}

static const uint8_t *one_byte_characters(const hf_layout *layout, hf_object string)
{
    bool is_simple = hf_is_string(layout, string) && hf_character_bytes(string) == 1 &&
                     hf_string_shape(string) == HF_STRING_SEQUENTIAL;
    return is_simple ? inline_characters(layout, string) : NULL;
}

void hf_write_string(hf_sink *out, const hf_objects *objects, hf_object string)
{
    size_t count = HF_MIN(hf_string_length(objects->layout, string), HF_CUT_STRING_UNITS);
    const uint8_t *bytes = one_byte_characters(objects->layout, string);
    if (bytes && is_plain_ascii(bytes, count)) {
        hf_sink_write(out, (hf_text){(const char *)bytes, count});
        return;
    }
    uint16_t units[HF_CUT_STRING_UNITS];
    write_units(out, units, hf_read_string(units, objects, string, 0, count));
}

bool hf_string_is(const hf_layout *layout, hf_object string, const char *text)
{
    const uint8_t *bytes = one_byte_characters(layout, string);
    return bytes &&
           hf_text_is((hf_text){(const char *)bytes, hf_string_length(layout, string)}, text);
}
