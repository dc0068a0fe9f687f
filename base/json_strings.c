/*
 * A snapshot can hold millions of strings, so ordinary ones are decoded here, straight into the
 * table. yajl takes over at the last string, or at the first unusual or invalid one, so every error
 * message is yajl's.
 */
#include "base/json_strings.h"

#include "base/limits.h"

enum { WINDOW_BYTES = 1 << 15, WORD_BYTES = 8 };

typedef struct {
    const char *in, *end;
    char *out; /* has room for all that is left, since no escape grows */
} decoder;

/* The top bit of the first byte below `limit`, and perhaps of later ones. */
static uint64_t bytes_below(uint64_t word, uint8_t limit)
{
    const uint64_t ones = UINT64_MAX / 255;
    return (word - ones * limit) & ~word & ones << 7;
}

/* Copies up to a quote, backslash or control character. False if the window ends first. */
static bool copy_plain_bytes(decoder *d)
{
    const uint64_t ones = UINT64_MAX / 255;
    while (d->end - d->in >= WORD_BYTES) {
        uint64_t word = 0;
        memcpy(&word, d->in, WORD_BYTES);
        memcpy(d->out, &word, WORD_BYTES);
        uint64_t special = bytes_below(word, ' ') | bytes_below(word ^ ones * '"', 1) |
                           bytes_below(word ^ ones * '\\', 1);
        int plain = special ? __builtin_ctzll(special) / 8 : WORD_BYTES;
        d->in += plain;
        d->out += plain;
        if (special)
            return true;
    }
    return false;
}

static bool take_utf16_unit(uint64_t *unit, decoder *d)
{
    if (d->end - d->in < 6 || d->in[0] != '\\' || d->in[1] != 'u')
        return false;
    d->in += 6;
    return hf_text_to_u64(unit, (hf_text){d->in - 4, 4}, 16);
}

static bool decode_escape(decoder *d)
{
    static const char meanings[UINT8_MAX + 1] = {
        ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
        ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t',
    };
    if (d->end - d->in >= 2 && d->in[0] == '\\' && meanings[(uint8_t)d->in[1]]) {
        *d->out++ = meanings[(uint8_t)d->in[1]];
        d->in += 2;
        return true;
    }
    uint64_t character = 0;
    uint64_t low = 0;
    if (!take_utf16_unit(&character, d))
        return false;
    if (character >= 0xD800 && character <= 0xDFFF) {
        if (character >= 0xDC00 || !take_utf16_unit(&low, d) || (low & 0xFC00) != 0xDC00)
            return false;
        character = 0x10000 + ((character & 0x3FF) << 10 | (low & 0x3FF));
    }
    d->out += hf_utf8_encode(d->out, (uint32_t)character);
    return true;
}

static bool take_mark(decoder *d, char mark)
{
    while (d->in < d->end && hf_is_space(*d->in))
        d->in++;
    return d->in < d->end && *d->in++ == mark;
}

/* Takes a string and its comma if another string follows, so what is left is still an array. */
static bool decode_item(decoder *d)
{
    if (!take_mark(d, '"'))
        return false;
    for (;;) {
        if (!copy_plain_bytes(d))
            return false;
        if (*d->in == '"')
            break;
        if (!decode_escape(d))
            return false;
    }
    d->in++;
    if (!take_mark(d, ',') || !take_mark(d, '"'))
        return false;
    d->in--;
    return true;
}

/* Returns how many of the window's bytes it has used. */
static size_t decode_window(hf_strings *strings, hf_text window)
{
    HF_RESERVE(&strings->bytes, strings->bytes.count + window.length);
    decoder d = {window.data, window.data + window.length,
                 strings->bytes.items + strings->bytes.count};
    size_t used = 0;
    while (hf_strings_count(strings) < HF_MAX_ITEMS && decode_item(&d)) {
        strings->bytes.count = (size_t)(d.out - strings->bytes.items);
        HF_PUSH(&strings->ends, strings->bytes.count);
        used = (size_t)(d.in - window.data);
    }
    return used;
}

void hf_json_strings(hf_json *json, hf_strings *out)
{
    if (!hf_json_enter_array(json))
        return;
    hf_source *source = hf_json_lend_source(json);
    for (size_t used = 1; used > 0 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;) {
        used = decode_window(out, hf_source_peek(source, WINDOW_BYTES));
        hf_source_skip(source, used);
    }
    while (hf_json_item(json)) {
        hf_text text = hf_json_string(json);
        if (hf_strings_count(out) == HF_MAX_ITEMS)
            hf_json_fail(json, "there are more than the limit of %u strings", HF_MAX_ITEMS);
        if (hf_json_ok(json))
            hf_strings_append(out, text);
    }
}
