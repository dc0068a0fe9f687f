/*
 * V8 places a function at its parameters, and names it after words nearby: its own name, its
 * class's, or what it is assigned to. Each word of V8's name is looked for there, and replaced
 * by what the map calls that very token. A word that is not found stays.
 */
#include "js/functions.h"
#include "sourcemap/script.h"

enum { MOST_WORDS = 16, LONGEST_NAME = 256 };

static hf_text original_of_token(const hf_mapped_script *script, uint32_t token)
{
    hf_text name = hf_name_at(script, hf_token_position(&script->outline, token));
    return name.length && name.length <= LONGEST_NAME ? name
                                                      : hf_token_text(&script->outline, token);
}

/* esbuild turns `class Cart` into `var Cart = class _Cart`, and numbers a second one. */
static bool is_inner_alias(hf_text inner, hf_text outer)
{
    return hf_text_consume(&inner, "_") &&
           hf_text_equal(hf_text_take(inner, outer.length), outer) &&
           (inner.length == outer.length || hf_is_digit(inner.data[outer.length]));
}

static hf_text original_of_word(const hf_mapped_script *script, hf_token_range *range, hf_text word)
{
    const hf_outline *outline = &script->outline;
    for (uint32_t token = range->end; token-- > range->start;) {
        if (!hf_text_equal(hf_token_text(outline, token), word))
            continue;
        range->end = token;
        hf_text name = original_of_token(script, token);
        uint32_t variable = hf_variable_of_class(outline, *range, token);
        hf_text outer = variable == HF_NONE ? name : original_of_token(script, variable);
        return is_inner_alias(name, outer) ? outer : name;
    }
    return word;
}

/* A minifier drops the name of a function expression that does not call itself. */
static hf_text dropped_name(hf_mapped_script *script, uint32_t block)
{
    const hf_outline *outline = &script->outline;
    uint32_t keyword = hf_function_head(outline, block);
    if (keyword == HF_NONE)
        return (hf_text){0};
    const hf_mapping *mapping = hf_mapping_at(&script->map, hf_token_position(outline, keyword));
    hf_text text = hf_text_take(hf_original_text(script, mapping), LONGEST_NAME);
    (void)hf_text_consume(&text, "async ");
    if (!hf_text_is(hf_leading_word(text), "function"))
        return (hf_text){0};
    text = hf_text_trim(hf_text_drop(text, strlen("function")));
    (void)hf_text_consume(&text, "*");
    text = hf_text_trim(text);
    hf_text name = hf_leading_word(text);
    bool is_whole = name.length < text.length && !memchr(name.data, HF_FOREIGN_LETTER, name.length);
    return is_whole ? name : (hf_text){0};
}

/* The last word is the nearest, so the words are matched from the right. */
static void write_words(hf_sink *out, const hf_mapped_script *script, hf_token_range range,
                        hf_text name)
{
    hf_text originals[MOST_WORDS];
    size_t count = 0;
    for (size_t end = name.length; end && count < MOST_WORDS; count++) {
        size_t start = end;
        while (start && name.data[start - 1] != '.')
            start--;
        originals[count] =
            original_of_word(script, &range, (hf_text){name.data + start, end - start});
        end = start > 1 ? start - 1 : 0;
        name.length = start;
    }
    hf_sink_write(out, name);
    while (count--) {
        hf_sink_write(out, originals[count]);
        hf_sink_puts(out, count ? "." : "");
    }
}

void hf_write_original_name(hf_sink *out, hf_mapped_script *script, hf_position position,
                            hf_text name)
{
    const hf_outline *outline = &script->outline;
    if (hf_text_starts(name, "get ") || hf_text_starts(name, "set ")) {
        hf_sink_write(out, hf_text_take(name, 4));
        name = hf_text_drop(name, 4);
    }
    uint32_t block = hf_function_at(outline, position);
    hf_text found = {0};
    if (!outline->blocks.count)
        found = hf_name_by_spacing(script, position, name);
    else if (block != HF_NONE)
        found = dropped_name(script, block);
    if (found.length || block == HF_NONE || hf_text_ends(name, "."))
        hf_sink_write(out, found.length ? found : name);
    else
        write_words(out, script, hf_naming_words(outline, block), name);
}
