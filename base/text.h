/* Text with a length. It may hold NUL and invalid UTF-8, and is not NUL-terminated. */
#ifndef HF_BASE_TEXT_H
#define HF_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define HF_PRINTF(format_index, first_argument)                                                    \
    __attribute__((format(printf, format_index, first_argument)))
#define HF_COUNT(array) (sizeof(array) / sizeof *(array))
#define HF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HF_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for comparison functions. */
#define HF_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* An index that points nowhere. */
#define HF_NONE UINT32_MAX
#define HF_NOT_FOUND SIZE_MAX

typedef struct {
    const char *data;
    size_t length;
} hf_text;

/* The two arguments of a "%.*s" conversion. */
#define HF_TEXT_ARGS(text) (int)(text).length, (text).length ? (text).data : ""

static inline hf_text hf_text_of(const char *string)
{
    return (hf_text){string, strlen(string)};
}

static inline bool hf_text_equal(hf_text a, hf_text b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool hf_text_is(hf_text text, const char *string)
{
    return hf_text_equal(text, hf_text_of(string));
}

/* The first `length` bytes, or all there are. */
static inline hf_text hf_text_take(hf_text text, size_t length)
{
    return (hf_text){text.data, HF_MIN(length, text.length)};
}

/* What follows the first `length` bytes. */
static inline hf_text hf_text_drop(hf_text text, size_t length)
{
    length = HF_MIN(length, text.length);
    return length ? (hf_text){text.data + length, text.length - length} : text;
}

static inline bool hf_text_starts(hf_text text, const char *prefix)
{
    /* Most texts fail at the first byte, which spares a table of prefixes two calls for each. */
    if (text.length && prefix[0] && text.data[0] != prefix[0])
        return false;
    return hf_text_is(hf_text_take(text, strlen(prefix)), prefix);
}

static inline bool hf_text_ends(hf_text text, const char *suffix)
{
    size_t length = strlen(suffix);
    return text.length >= length && hf_text_is(hf_text_drop(text, text.length - length), suffix);
}

static inline bool hf_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* JSON's four whitespace characters. */
static inline bool hf_is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static inline bool hf_is_one_of(char c, const char *letters)
{
    return c && strchr(letters, c);
}

/* Bytewise order, a prefix first. */
int hf_text_compare(hf_text a, hf_text b);

/* Whether they are equal but for the case of ASCII letters. */
bool hf_text_is_any_case(hf_text text, const char *string);

/* The position of the first or last occurrence, or HF_NOT_FOUND. */
size_t hf_text_find(hf_text text, hf_text needle);
size_t hf_text_find_last(hf_text text, hf_text needle);
bool hf_text_contains(hf_text text, const char *needle);

/* Removes the prefix if it is there, and says whether it was. */
static inline bool hf_text_consume_text(hf_text *text, hf_text prefix)
{
    bool is_there = hf_text_equal(hf_text_take(*text, prefix.length), prefix);
    *text = hf_text_drop(*text, is_there ? prefix.length : 0);
    return is_there;
}

static inline bool hf_text_consume(hf_text *text, const char *prefix)
{
    return hf_text_consume_text(text, hf_text_of(prefix));
}

/* Returns what precedes the next separator and leaves what follows it in *rest. */
hf_text hf_text_split(hf_text *rest, char separator);

hf_text hf_text_trim(hf_text text);
hf_text hf_text_trim_end(hf_text text);

/* What follows a path's last slash. */
hf_text hf_base_name(hf_text path);

/* At most `length` bytes, without cutting a UTF-8 sequence. */
hf_text hf_text_clip(hf_text text, size_t length);

/* Reads all of `text` as a number in base 10 or 16. False if it is not one, or overflows. */
bool hf_text_to_u64(uint64_t *out, hf_text text, unsigned base);

/* Reads all of `text` as a finite decimal number. */
bool hf_text_to_double(double *out, hf_text text);

#define HF_INVALID_CHARACTER UINT32_MAX

/* Removes one character from non-empty text. An invalid byte gives HF_INVALID_CHARACTER. */
uint32_t hf_utf8_next(hf_text *text);

/* What JavaScript would give as its length. */
size_t hf_utf16_length(hf_text text);

/* Writes one to four bytes and returns how many. */
size_t hf_utf8_encode(char *out, uint32_t character);

#endif
