/* Source text with one byte for each UTF-16 unit, so that a position is found without a scan. */
#ifndef HF_JS_CODE_H
#define HF_JS_CODE_H

#include "base/map.h"

/* Both count from 0, and columns are UTF-16 units. */
typedef struct {
    uint32_t line, column;
} hf_position;

/* Positions in the order of the text. */
static inline uint64_t hf_position_key(hf_position position)
{
    return hf_pair(position.line, position.column);
}

/* Stands for any letter outside ASCII. */
#define HF_FOREIGN_LETTER '\x80'

/* Zeroed, it is empty. */
typedef struct {
    char *units; /* and a NUL after them */
    uint32_t length;
    hf_indexes line_starts;
} hf_code;

/* `text` is UTF-8, and under 4 GB. The caller clears the result. */
hf_code hf_code_of(hf_text text);
void hf_code_clear(hf_code *code);

/* HF_NONE if the text has no such place. A line's end is one. */
uint32_t hf_code_offset(const hf_code *code, hf_position position);
hf_position hf_code_position(const hf_code *code, uint32_t offset);

/* The text from a position to the end; empty if there is no such place. */
hf_text hf_code_from(const hf_code *code, hf_position position);

static inline bool hf_is_word_character(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || hf_is_digit(c) || c == '_' || c == '$' ||
           c == '#' || c == '\\' || c == HF_FOREIGN_LETTER;
}

/* The identifier, keyword or number that the text starts with; may be empty. */
hf_text hf_leading_word(hf_text text);

#endif
