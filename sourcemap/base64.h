/* The digits of base64, in which both a map's numbers and an inline map are written. */
#ifndef HF_SOURCEMAP_BASE64_H
#define HF_SOURCEMAP_BASE64_H

#include "base/text.h"

/* From 0 to 63, or -1 for any other character. */
static inline int hf_base64_digit(char c)
{
    if (c >= 'A' && c <= 'Z')
        return c - 'A';
    if (c >= 'a' && c <= 'z')
        return c - 'a' + 26;
    if (hf_is_digit(c))
        return c - '0' + 52;
    if (c == '+')
        return 62;
    return c == '/' ? 63 : -1;
}

#endif
