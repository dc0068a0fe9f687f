#include "js/fields.h"

#include "js/tokens.h"

void hf_find_field_declarations(hf_indexes *out, const hf_outline *outline, uint32_t block)
{
    hf_block own = outline->blocks.items[block];
    uint32_t number = own.class_body == HF_NONE ? own.parent : block;
    uint32_t body = number == HF_NONE ? HF_NONE : outline->blocks.items[number].class_body;
    uint32_t end = body == HF_NONE ? 0 : hf_partner(outline, body);
    for (uint32_t at = body + 1; at < end; at = hf_token_after(outline, at)) {
        bool is_member = outline->tokens.items[at].starts_line ||
                         hf_token_is_one_of(outline, at - 1, " { } ; static ");
        if (is_member && hf_token_is_word(outline, at) && !hf_token_is(outline, at + 1, "("))
            HF_PUSH(out, at);
    }
    for (uint32_t at = own.start; at < own.end; at++)
        if (hf_block_of(outline, at) == block && hf_token_is(outline, at - 2, "this") &&
            hf_token_is_word(outline, at) && hf_token_assigns(outline, at + 1))
            HF_PUSH(out, at);
}

hf_field_use hf_field_use_at(const hf_outline *outline, uint32_t word, bool is_symbol)
{
    bool is_use = is_symbol
                      ? hf_token_is(outline, word - 1, "[") && hf_token_is(outline, word + 1, "]")
                      : hf_token_is(outline, word - 1, ".");
    return (hf_field_use){is_use ? word + is_symbol : HF_NONE,
                          is_use && hf_token_is(outline, word - 2, "this")};
}

bool hf_is_taken_from_this(const hf_outline *outline, uint32_t token)
{
    if (!hf_is_listed(hf_token_text(outline, token + 1), " , } "))
        return false;
    uint32_t pattern = hf_bracket_around(outline, token);
    uint32_t end = hf_token_is(outline, pattern, "{") ? outline->tokens.items[pattern].partner : 0;
    return end && hf_token_is(outline, end + 1, "=") && hf_token_is(outline, end + 2, "this") &&
           !hf_token_is(outline, end + 3, ".");
}

hf_text hf_symbol_variable(const hf_js_index *index, hf_text description)
{
    const hf_outline *outline = index->outline;
    HF_FOR_MENTIONS (at, index, hf_text_of("Symbol")) {
        uint32_t open = at + (hf_token_is(outline, at + 2, "for") ? 3 : 1);
        if (hf_text_equal(hf_string_at(outline, open + 1), description))
            return hf_token_text(outline, at - 2);
    }
    return (hf_text){0};
}

bool hf_sets_property(const hf_outline *outline, uint32_t name)
{
    if (hf_token_is(outline, name - 1, "."))
        return hf_token_assigns(outline, name + 1);
    return hf_token_is(outline, name + 1, ":") && hf_token_is_one_of(outline, name - 1, " { , ");
}

hf_text hf_name_of_set_value(const hf_outline *outline, uint32_t name)
{
    uint32_t token = name + 2;
    while (hf_token_is_one_of(outline, token, " async function "))
        token++;
    return hf_token_text(outline, token);
}
