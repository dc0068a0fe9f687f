#include "js/functions.h"

#include "js/tokens.h"

enum { LONGEST_TARGET = 16 };

uint32_t hf_function_head(const hf_outline *outline, uint32_t block)
{
    hf_block own = outline->blocks.items[block];
    uint32_t keyword =
        own.class_body == HF_NONE ? hf_function_keyword(outline, own.start) : HF_NONE;
    return keyword == HF_NONE ? HF_NONE : keyword - hf_token_is(outline, keyword - 1, "async");
}

uint32_t hf_block_name(const hf_outline *outline, uint32_t block)
{
    hf_block own = outline->blocks.items[block];
    if (block == 0)
        return HF_NONE;
    bool is_class = own.class_body != HF_NONE;
    bool has_body = hf_token_is(outline, own.start, "(") &&
                    hf_token_is(outline, hf_partner(outline, own.start) + 1, "{");
    uint32_t name = is_class ? own.start + 1 : own.start - 1;
    if ((is_class || has_body) && hf_token_is_word(outline, name) &&
        !hf_token_is_one_of(outline, name, " function extends "))
        return name;
    uint32_t head = HF_MIN(hf_function_head(outline, block), own.start);
    bool is_given =
        hf_token_is(outline, head - 1, "=") ||
        (hf_token_is(outline, head - 1, ":") && hf_token_is_one_of(outline, head - 3, " { , "));
    bool is_called =
        hf_token_is(outline, own.end, "(") && !outline->tokens.items[own.end].starts_line;
    return is_given && !is_called && hf_token_is_word(outline, head - 2) ? head - 2 : HF_NONE;
}

uint32_t hf_named_block(const hf_outline *outline, uint32_t block)
{
    enum { DEEPEST = 64 };
    for (int depth = 0; block != HF_NONE && depth < DEEPEST; depth++) {
        if (hf_block_name(outline, block) != HF_NONE)
            return block;
        block = outline->blocks.items[block].parent;
    }
    return HF_NONE;
}

/* The start of `a.b.c =` or `a:` before a token, or that token. */
static uint32_t start_of_target(const hf_outline *outline, uint32_t token)
{
    uint32_t start = token;
    bool is_joined = hf_token_is(outline, start - 1, ":");
    for (; token - start < LONGEST_TARGET; start -= 2, is_joined = false) {
        is_joined |= hf_token_is(outline, start - 1, "=") ||
                     (start < token && hf_token_is(outline, start - 1, "."));
        if (!is_joined || !hf_token_has_type(outline, start - 2, HF_TOKEN_WORD))
            break;
    }
    return start;
}

hf_token_range hf_naming_words(const hf_outline *outline, uint32_t number)
{
    hf_block block = outline->blocks.items[number];
    hf_block around = outline->blocks.items[block.parent];
    if (around.class_body != HF_NONE && hf_token_is(outline, block.start - 1, "constructor"))
        block = around;
    if (block.class_body != HF_NONE)
        return (hf_token_range){start_of_target(outline, block.start), block.start + 2};
    uint32_t head = hf_function_head(outline, number);
    if (head == HF_NONE && hf_token_is_word(outline, block.start - 1))
        return (hf_token_range){block.start - 1, block.start}; /* a method */
    return (hf_token_range){start_of_target(outline, HF_MIN(head, block.start)), block.start};
}

uint32_t hf_variable_of_class(const hf_outline *outline, hf_token_range range, uint32_t name)
{
    return hf_token_is(outline, name - 1, "class") && name >= range.start + 3 ? name - 3 : HF_NONE;
}

hf_block_extent hf_extent_of_block(const hf_outline *outline, uint32_t block)
{
    enum { HEAD_TOKENS = 4 };
    hf_block own = outline->blocks.items[block];
    return (hf_block_extent){hf_token_position(outline, own.start - HF_MIN(own.start, HEAD_TOKENS)),
                             hf_token_position(outline, own.start),
                             hf_token_position(outline, own.end - 1)};
}

uint32_t hf_block_on_line(const hf_outline *outline, uint32_t line)
{
    uint32_t found = HF_NONE;
    if ((uint64_t)line + 1 >= outline->code.line_starts.count)
        return HF_NONE;
    const uint32_t *starts = outline->code.line_starts.items;
    for (uint32_t i = 1; i < outline->blocks.count; i++) {
        hf_block block = outline->blocks.items[i];
        uint32_t offset = outline->tokens.items[block.start].offset;
        if (offset < starts[line] || offset >= starts[line + 1])
            continue;
        if (found != HF_NONE && block.start >= outline->blocks.items[found].end)
            return HF_NONE;
        found = found == HF_NONE ? i : found;
    }
    return found;
}

void hf_find_telling_words(hf_indexes *out, const hf_outline *outline, uint32_t block,
                           const hf_strings *names)
{
    hf_block own = outline->blocks.items[block];
    for (uint32_t at = own.start; at < own.end; at++)
        if (hf_token_is_word(outline, at) &&
            (hf_token_is(outline, at, "new") ||
             hf_strings_find(names, hf_token_text(outline, at)) != HF_NONE))
            HF_PUSH(out, at);
}

bool hf_is_in_class(const hf_outline *outline, uint32_t token)
{
    uint32_t block = hf_block_of(outline, token);
    while (block != HF_NONE && outline->blocks.items[block].class_body == HF_NONE)
        block = outline->blocks.items[block].parent;
    return block != HF_NONE;
}

bool hf_name_undoes(hf_text name)
{
    return hf_text_starts(name, "remove") || hf_text_starts(name, "clear") ||
           hf_text_starts(name, "cancel") ||
           hf_is_listed(name, " off delete unsubscribe shift pop dequeue has indexOf includes ");
}
