#include "base/text.h"

#include "base/path.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

int hf_text_compare(hf_text a, hf_text b)
{
    size_t shared = HF_MIN(a.length, b.length);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : HF_ORDER(a.length, b.length);
}

bool hf_text_is_any_case(hf_text text, const char *string)
{
    return text.length == strlen(string) &&
           (text.length == 0 || strncasecmp(text.data, string, text.length) == 0);
}

size_t hf_text_find(hf_text text, hf_text needle)
{
    if (needle.length == 0)
        return 0;
    if (text.length < needle.length)
        return HF_NOT_FOUND;
    /* memmem first builds a table, which takes longer than the search of a name or a path. */
    const char *first = memchr(text.data, needle.data[0], text.length - needle.length + 1);
    if (!first)
        return HF_NOT_FOUND;
    size_t rest = text.length - (size_t)(first - text.data);
    const char *found = memmem(first, rest, needle.data, needle.length);
    return found ? (size_t)(found - text.data) : HF_NOT_FOUND;
}

size_t hf_text_find_last(hf_text text, hf_text needle)
{
    if (text.length < needle.length)
        return HF_NOT_FOUND;
    for (size_t at = text.length - needle.length + 1; at-- > 0;)
        if ((!needle.length || text.data[at] == needle.data[0]) &&
            hf_text_equal(hf_text_take(hf_text_drop(text, at), needle.length), needle))
            return at;
    return HF_NOT_FOUND;
}

bool hf_text_contains(hf_text text, const char *needle)
{
    return hf_text_find(text, hf_text_of(needle)) != HF_NOT_FOUND;
}

hf_text hf_text_split(hf_text *rest, char separator)
{
    const char *found = rest->length ? memchr(rest->data, separator, rest->length) : NULL;
    hf_text head = found ? hf_text_take(*rest, (size_t)(found - rest->data)) : *rest;
    *rest = hf_text_drop(*rest, head.length + 1);
    return head;
}

hf_text hf_text_trim_end(hf_text text)
{
    while (text.length && hf_is_space(text.data[text.length - 1]))
        text.length--;
    return text;
}

hf_text hf_text_trim(hf_text text)
{
    while (text.length && hf_is_space(text.data[0]))
        text = hf_text_drop(text, 1);
    return hf_text_trim_end(text);
}

hf_text hf_base_name(hf_text path)
{
    size_t start = path.length;
    while (start && !hf_is_path_separator(path.data[start - 1]))
        start--;
    return hf_text_drop(path, start);
}

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

hf_text hf_text_clip(hf_text text, size_t length)
{
    if (text.length <= length)
        return text;
    for (int back = 0; back < 3 && length && is_continuation(text.data[length]); back++)
        length--;
    return hf_text_take(text, length);
}

static unsigned digit_value(char c)
{
    if (hf_is_digit(c))
        return (unsigned)(c - '0');
    unsigned letter = (unsigned)((c | 0x20) - 'a');
    return letter < 6 ? letter + 10 : 16;
}

bool hf_text_to_u64(uint64_t *out, hf_text text, unsigned base)
{
    uint64_t value = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned digit = digit_value(text.data[i]);
        if (digit >= base || __builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return false;
    }
    *out = value;
    return text.length > 0;
}

bool hf_text_to_double(double *out, hf_text text)
{
    char copy[400]; /* the largest double, written in full, fits */
    if (text.length == 0 || text.length >= sizeof copy)
        return false;
    memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    if (strspn(copy, "0123456789+-.eE") != text.length)
        return false;
    char *end = NULL;
    *out = strtod(copy, &end);
    return end == copy + text.length && isfinite(*out);
}

uint32_t hf_utf8_next(hf_text *text)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    hf_text bytes = *text;
    uint32_t lead = (unsigned char)bytes.data[0];
    *text = hf_text_drop(bytes, 1);
    if (lead < 0x80)
        return lead;

    size_t length = 2 + (size_t)(lead >= 0xE0) + (size_t)(lead >= 0xF0);
    if (lead < 0xC0 || lead > 0xF4 || length > bytes.length)
        return HF_INVALID_CHARACTER;
    uint32_t character = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if (!is_continuation(bytes.data[i]))
            return HF_INVALID_CHARACTER;
        character = character << 6 | ((unsigned char)bytes.data[i] & 0x3FU);
    }
    *text = hf_text_drop(bytes, length);
    bool surrogate = character >= 0xD800 && character <= 0xDFFF;
    if (surrogate || character < smallest[length] || character > 0x10FFFF)
        return HF_INVALID_CHARACTER;
    return character;
}

size_t hf_utf8_encode(char *out, uint32_t character)
{
    static const uint32_t lead_bits[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t length = 1 + (size_t)(character >= 0x80) + (size_t)(character >= 0x800) +
                    (size_t)(character >= 0x10000);
    for (size_t i = length; i-- > 1; character >>= 6)
        out[i] = (char)(0x80 | (character & 0x3F));
    out[0] = (char)(lead_bits[length] | character);
    return length;
}

size_t hf_utf16_length(hf_text text)
{
    size_t units = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        units += (size_t)((byte & 0xC0) != 0x80) + (size_t)(byte >= 0xF0);
    }
    return units;
}
