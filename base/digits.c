/* The portable scanner, which is also the judge of anything unusual. */
#include "base/digits.h"

static size_t count_commas(hf_text text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.data[i] == ',';
    return count;
}

/* The list's last comma stops every loop here. */
static size_t convert(uint64_t *values, hf_text list)
{
    const char *text = list.data;
    for (size_t at = 0; at < list.length; at++) {
        while (hf_is_space(text[at]))
            at++;
        bool negative = text[at] == '-';
        at += negative;
        size_t start = at;
        uint64_t value = 0;
        for (; hf_is_digit(text[at]); at++)
            value = value * 10 + (uint64_t)(text[at] - '0');

        hf_text digits = {text + start, at - start};
        bool may_overflow = digits.length >= 20;
        if (digits.length == 0 || (digits.length > 1 && text[start] == '0') ||
            (may_overflow && !hf_text_to_u64(&value, digits, 10)))
            return start;
        while (hf_is_space(text[at]))
            at++;
        if (text[at] != ',')
            return at;
        *values++ = negative ? 0 - value : value;
    }
    return HF_NOT_FOUND;
}

const hf_digit_scanner hf_portable_scanner = {count_commas, convert};
