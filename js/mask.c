#include "js/mask.h"

#include "js/tokens.h"

#define MASK "…"

/* Limits and periods such as 60000 stay. A card's number or a key does not. */
enum { LONGEST_NUMBER = 5 };

/* Removes as many UTF-16 units from the text, by which the tokens are placed. */
static hf_text take_units(hf_text *text, size_t count)
{
    hf_text start = *text;
    while (count && text->length) {
        uint32_t character = hf_utf8_next(text);
        count -= HF_MIN(count, character > 0xFFFF && character != HF_INVALID_CHARACTER ? 2U : 1U);
    }
    return hf_text_take(start, start.length - text->length);
}

/* The parts of a template are tokens too: "`text${" and, after a "}", "text`". */
static void write_token(hf_sink *out, const hf_outline *outline, uint32_t token, hf_text text)
{
    hf_text whole = hf_token_text(outline, token);
    bool substitutes = hf_token_has_type(outline, token, HF_TOKEN_OPEN) && whole.length > 1;
    if (!substitutes && !hf_token_has_type(outline, token, HF_TOKEN_LITERAL)) {
        hf_sink_write(out, text);
        return;
    }
    hf_text opener = hf_token_text(outline, token && hf_token_is(outline, token - 1, "}")
                                                ? outline->tokens.items[token - 1].partner
                                                : HF_NONE);
    bool continues = opener.length > 1;
    if (!continues && hf_is_digit(whole.data[0])) {
        hf_sink_write(out, text.length <= LONGEST_NUMBER ? text : hf_text_of(MASK));
        return;
    }
    hf_text start = hf_text_take(whole, continues ? 0 : 1);
    hf_text end = substitutes ? hf_text_of("${") : continues ? hf_text_of("`") : start;
    hf_sink_write(out, start);
    hf_sink_puts(out, whole.length > start.length + end.length ? MASK : "");
    hf_sink_write(out, end);
}

/* A string has one line. One that seems longer began at an apostrophe in JSX, as in "Don't". */
static bool is_string(const hf_outline *outline, uint32_t token)
{
    return hf_is_one_of(hf_token_text(outline, token).data[0], "'\"");
}

/* Writes the tokens of the line that ends the text. Says whether it has any. */
static bool write_last_line(hf_sink *out, hf_text text, hf_text line)
{
    hf_outline outline = {.code = hf_code_of(text)};
    (void)hf_outline_tokenize(&outline); /* the brackets around the line are still open */
    size_t at = outline.code.length - HF_MIN(hf_utf16_length(line), outline.code.length);
    size_t start = out->length;
    for (uint32_t i = 0; i < outline.tokens.count; i++) {
        hf_token token = outline.tokens.items[i];
        if (token.offset + token.length <= at)
            continue;
        if (token.offset < at && is_string(&outline, i))
            break;
        if (token.offset > at) {
            hf_text gap = take_units(&line, token.offset - at);
            hf_sink_write(out, hf_text_trim(gap).length ? hf_text_of(" ") : gap);
            at = token.offset;
        }
        write_token(out, &outline, i, take_units(&line, token.offset + token.length - at));
        at = token.offset + token.length;
    }
    bool has_tokens = out->length > start;
    line = hf_text_trim(line);
    if (has_tokens && line.length && !hf_text_starts(line, "//") && !hf_text_starts(line, "/*"))
        hf_sink_puts(out, " " MASK); /* a literal that goes on in the next line */
    hf_outline_clear(&outline);
    return has_tokens;
}

/* The lines above tell whether this one starts inside a template. JSX in them can stop that. */
void hf_write_masked_line(hf_sink *out, hf_text script, hf_text line)
{
    hf_text above = hf_text_take(script, (size_t)(line.data - script.data) + line.length);
    if (!write_last_line(out, above, line) && !write_last_line(out, line, line))
        hf_sink_puts(out, MASK);
}
