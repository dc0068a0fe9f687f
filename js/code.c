#include "js/code.h"

static char stand_in(uint32_t character)
{
    if (character == 0x2028 || character == 0x2029)
        return '\n';
    bool is_space = character == 0xA0 || character == 0xFEFF || character == 0x3000 ||
                    (character >= 0x2000 && character <= 0x200A);
    return is_space ? ' ' : HF_FOREIGN_LETTER;
}

hf_code hf_code_of(hf_text text)
{
    hf_code code = {.units = HF_NEW(char, text.length + 1)};
    HF_PUSH(&code.line_starts, 0);
    while (text.length) {
        char unit = text.data[0];
        if ((unsigned char)unit < 0x80) {
            text = (hf_text){text.data + 1, text.length - 1};
        } else {
            uint32_t character = hf_utf8_next(&text);
            unit = stand_in(character);
            if (character > 0xFFFF && character != HF_INVALID_CHARACTER)
                code.units[code.length++] = unit;
        }
        if (unit == '\r' && !hf_text_starts(text, "\n"))
            unit = '\n';
        code.units[code.length++] = unit;
        if (unit == '\n')
            HF_PUSH(&code.line_starts, code.length);
    }
    code.units[code.length] = '\0';
    return code;
}

void hf_code_clear(hf_code *code)
{
    hf_free(code->units);
    hf_free(code->line_starts.items);
    *code = (hf_code){0};
}

uint32_t hf_code_offset(const hf_code *code, hf_position position)
{
    const hf_indexes *starts = &code->line_starts;
    if (position.line >= starts->count)
        return HF_NONE;
    uint32_t start = starts->items[position.line];
    uint32_t end =
        position.line + 1 < starts->count ? starts->items[position.line + 1] - 1 : code->length;
    return position.column <= end - start ? start + position.column : HF_NONE;
}

hf_position hf_code_position(const hf_code *code, uint32_t offset)
{
    size_t line = 0;
    for (size_t high = code->line_starts.count; high - line > 1;) {
        size_t middle = line + (high - line) / 2;
        *(code->line_starts.items[middle] <= offset ? &line : &high) = middle;
    }
    return (hf_position){(uint32_t)line, offset - code->line_starts.items[line]};
}

hf_text hf_code_from(const hf_code *code, hf_position position)
{
    uint32_t offset = hf_code_offset(code, position);
    return offset == HF_NONE ? hf_text_of("")
                             : (hf_text){code->units + offset, code->length - offset};
}

hf_text hf_leading_word(hf_text text)
{
    size_t length = 0;
    while (length < text.length && hf_is_word_character(text.data[length]) &&
           (length == 0 || text.data[length] != '#')) /* as in `get#size` */
        length++;
    return hf_text_take(text, length);
}
