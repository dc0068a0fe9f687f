/* Declarations, names and calls. */
#include "sourcemap/syntax.h"

static uint32_t partner(const hf_outline *outline, uint32_t token)
{
    return outline->tokens.items[token].partner;
}

static bool is_word(const hf_outline *outline, uint32_t token)
{
    return hf_token_has_type(outline, token, HF_TOKEN_WORD);
}

static bool is_one_of(const hf_outline *outline, uint32_t token, const char *list)
{
    return hf_is_listed(hf_token_text(outline, token), list);
}

bool hf_token_spells(hf_syntax code, uint32_t token, hf_text name)
{
    if (!is_word(code.outline, token))
        return false;
    if (hf_text_equal(hf_token_text(code.outline, token), name))
        return true;
    if (!code.mapped)
        return false;
    /* Rollup numbers the second of a name, as in `cache$1`. */
    hf_text rest = hf_name_at(code.mapped, hf_token_position(code.outline, token));
    uint64_t number = 0;
    return hf_text_consume_text(&rest, name) &&
           (!rest.length || (hf_text_consume(&rest, "$") && hf_text_to_u64(&number, rest, 10)));
}

hf_text hf_string_at(const hf_outline *outline, uint32_t token)
{
    hf_text literal = hf_token_text(outline, token);
    bool is_string = hf_token_has_type(outline, token, HF_TOKEN_LITERAL) && literal.length >= 2 &&
                     hf_is_one_of(literal.data[0], "'\"`");
    return is_string ? hf_text_take(hf_text_drop(literal, 1), literal.length - 2) : hf_text_of("");
}

/* The token before this one, or the start of the brackets that end there. */
static uint32_t step_back(const hf_outline *outline, uint32_t token)
{
    return hf_token_has_type(outline, token - 1, HF_TOKEN_CLOSE) ? partner(outline, token - 1)
                                                                 : token - 1;
}

static bool is_unclosed_before(const hf_outline *outline, uint32_t bracket, uint32_t token)
{
    return hf_token_has_type(outline, bracket, HF_TOKEN_OPEN) && partner(outline, bracket) > token;
}

uint32_t hf_bracket_around(const hf_outline *outline, uint32_t token)
{
    uint32_t at = step_back(outline, token);
    while (at != HF_NONE && !is_unclosed_before(outline, at, token))
        at = step_back(outline, at);
    return at;
}

uint32_t hf_member_start(const hf_outline *outline, uint32_t last)
{
    for (uint32_t at = step_back(outline, last + 1);;) {
        if (is_word(outline, at) && hf_token_is(outline, at - 1, "."))
            at = step_back(outline, at - 1 - hf_token_is(outline, at - 2, "?"));
        else if (is_one_of(outline, at, " [ ( ") && hf_token_ends_value(outline, at - 1))
            at = step_back(outline, at);
        else
            return at;
    }
}

/* Whether a name or a pattern that starts here is one of those after `var`, `let` or `const`. */
static bool is_in_declaration(const hf_outline *outline, uint32_t token)
{
    static const char keywords[] = " var let const ";
    if (!hf_token_is(outline, token - 1, ","))
        return hf_token_is_keyword(outline, token - 1, keywords);
    for (uint32_t at = token - 1; at != HF_NONE; at = step_back(outline, at)) {
        if (hf_token_is_keyword(outline, at, keywords))
            return true;
        if (hf_token_is(outline, at, ";") || is_unclosed_before(outline, at, token))
            break;
    }
    return false;
}

static bool is_parameter(const hf_outline *outline, uint32_t token)
{
    uint32_t number = outline->tokens.items[token].block;
    hf_block block = outline->blocks.items[number];
    if (number == 0 || block.class_body != HF_NONE)
        return false;
    uint32_t start = block.start + hf_token_is(outline, block.start, "async");
    if (!hf_token_is(outline, start, "("))
        return token == start;
    return token > start && token < partner(outline, start) &&
           is_one_of(outline, token - 1, " ( , ... { [ ") && !hf_token_is(outline, token + 1, ":");
}

bool hf_token_declares(const hf_outline *outline, uint32_t token)
{
    if (is_parameter(outline, token) || is_in_declaration(outline, token) ||
        hf_token_is_keyword(outline, token - 1, " function class "))
        return true;
    if (!is_one_of(outline, token - 1, " { [ , : ") || !is_one_of(outline, token + 1, " } ] , = "))
        return false;
    uint32_t pattern = hf_bracket_around(outline, token);
    return is_one_of(outline, pattern, " { [ ") && is_in_declaration(outline, pattern);
}

/* `let` and `const` hold only inside the braces around them. */
static bool is_visible(const hf_outline *outline, uint32_t declaration, uint32_t token)
{
    if (is_parameter(outline, declaration) || hf_token_is(outline, declaration - 1, "var"))
        return true;
    uint32_t around = hf_bracket_around(outline, declaration);
    if (around != HF_NONE && is_in_declaration(outline, around))
        around = hf_bracket_around(outline, around);
    if (hf_token_is(outline, around, "(")) /* the head of a loop */
        around = partner(outline, around) + 1;
    return around == HF_NONE ||
           (declaration < token ? is_unclosed_before(outline, around, token) : around < token);
}

uint32_t hf_find_variable(hf_syntax code, uint32_t token, hf_text name)
{
    const hf_outline *outline = code.outline;
    uint32_t number = outline->tokens.items[token].block;
    if (number && outline->blocks.items[number].start == token &&
        !hf_token_spells(code, token, name))
        number = outline->blocks.items[number].parent;
    for (; number != HF_NONE; number = outline->blocks.items[number].parent) {
        hf_block block = outline->blocks.items[number];
        uint32_t found = HF_NONE;
        for (uint32_t at = block.start; at < block.end; at++)
            if (outline->tokens.items[at].block == number && hf_token_spells(code, at, name) &&
                hf_token_declares(outline, at) && is_visible(outline, at, token) &&
                (found == HF_NONE || !hf_token_is(outline, at - 1, "var")))
                found = at;
        if (found != HF_NONE)
            return found;
    }
    return HF_NONE;
}

uint32_t hf_find_field(hf_syntax code, uint32_t block, hf_text name)
{
    const hf_outline *outline = code.outline;
    hf_block own = outline->blocks.items[block];
    uint32_t number = own.class_body == HF_NONE ? own.parent : block;
    uint32_t body = outline->blocks.items[number].class_body;
    for (uint32_t at = body + 1; body != HF_NONE && at < partner(outline, body); at++) {
        bool is_member =
            outline->tokens.items[at].starts_line || is_one_of(outline, at - 1, " { } ; static ");
        if (hf_token_has_type(outline, at, HF_TOKEN_OPEN))
            at = partner(outline, at);
        else if (is_member && hf_token_spells(code, at, name) && !hf_token_is(outline, at + 1, "("))
            return at;
    }
    for (uint32_t at = own.start; at < own.end; at++)
        if (outline->tokens.items[at].block == block && hf_token_is(outline, at - 2, "this") &&
            hf_token_spells(code, at, name) && hf_token_is(outline, at + 1, "=") &&
            !hf_token_is(outline, at + 2, "="))
            return at;
    return HF_NONE;
}

/* A function's first token: V8 places it at its parameters. */
static uint32_t head_of(const hf_outline *outline, hf_block block)
{
    uint32_t keyword =
        block.class_body == HF_NONE ? hf_function_keyword(outline, block.start) : HF_NONE;
    return keyword == HF_NONE ? block.start : keyword - hf_token_is(outline, keyword - 1, "async");
}

uint32_t hf_block_name(const hf_outline *outline, uint32_t block)
{
    hf_block own = outline->blocks.items[block];
    if (block == 0)
        return HF_NONE;
    bool is_class = own.class_body != HF_NONE;
    bool has_body = hf_token_is(outline, own.start, "(") &&
                    hf_token_is(outline, partner(outline, own.start) + 1, "{");
    uint32_t name = is_class ? own.start + 1 : own.start - 1;
    if ((is_class || has_body) && is_word(outline, name) &&
        !is_one_of(outline, name, " function extends "))
        return name;
    uint32_t head = head_of(outline, own);
    bool is_given = hf_token_is(outline, head - 1, "=") ||
                    (hf_token_is(outline, head - 1, ":") && is_one_of(outline, head - 3, " { , "));
    bool is_called =
        hf_token_is(outline, own.end, "(") && !outline->tokens.items[own.end].starts_line;
    return is_given && !is_called && is_word(outline, head - 2) ? head - 2 : HF_NONE;
}

void hf_write_enclosing_name(hf_sink *out, hf_syntax code, uint32_t block)
{
    const hf_outline *outline = code.outline;
    for (; block != HF_NONE; block = outline->blocks.items[block].parent) {
        uint32_t name = hf_block_name(outline, block);
        if (name == HF_NONE || hf_token_is(outline, name, "constructor"))
            continue;
        hf_text text = hf_token_text(outline, name);
        if (memchr(text.data, HF_FOREIGN_LETTER, text.length))
            return; /* the outline does not keep such letters */
        if (code.mapped)
            hf_write_original_name(out, code.mapped,
                                   hf_token_position(outline, outline->blocks.items[block].start),
                                   text);
        else
            hf_sink_write(out, text);
        return;
    }
}

/* The name of the call that the tokens from `first` up to `end` are a whole argument of. */
static uint32_t callee_of(const hf_outline *outline, uint32_t first, uint32_t end)
{
    if (hf_token_is(outline, end, ".") && hf_token_is(outline, end + 1, "bind") &&
        hf_token_is(outline, end + 2, "("))
        end = partner(outline, end + 2) + 1;
    if (!is_one_of(outline, first - 1, " ( , ") || !is_one_of(outline, end, " ) , "))
        return HF_NONE;
    uint32_t arguments = hf_bracket_around(outline, first);
    if (!hf_token_is(outline, arguments, "(") || !hf_token_ends_value(outline, arguments - 1) ||
        is_one_of(outline, partner(outline, arguments) + 1, " { => "))
        return HF_NONE;
    /* A compiler writes `(0, module.f)(x)` for `f(x)`. */
    uint32_t callee = arguments - 1 - hf_token_is(outline, arguments - 1, ")");
    return is_word(outline, callee) ? callee : HF_NONE;
}

bool hf_name_undoes(hf_text name)
{
    return hf_text_starts(name, "remove") || hf_text_starts(name, "clear") ||
           hf_text_starts(name, "cancel") ||
           hf_is_listed(name, " off delete unsubscribe shift pop dequeue has indexOf includes ");
}

static void add_named_handovers(hf_indexes *out, const hf_outline *outline, uint32_t name)
{
    hf_text text = hf_token_text(outline, name);
    bool is_variable = hf_token_declares(outline, name);
    uint32_t owner = is_variable ? outline->tokens.items[name].block : 0;
    hf_block scope = outline->blocks.items[owner];
    for (uint32_t at = scope.start; at < scope.end; at++) {
        if (at == name || !hf_text_equal(hf_token_text(outline, at), text) ||
            hf_token_is(outline, at - 1, ".") == is_variable)
            continue;
        uint32_t callee = callee_of(outline, hf_member_start(outline, at), at + 1);
        if (callee != HF_NONE && !hf_name_undoes(hf_token_text(outline, callee)) &&
            (!is_variable || hf_find_variable((hf_syntax){outline, NULL}, at, text) == name))
            HF_PUSH(out, callee);
    }
}

void hf_find_handovers(hf_indexes *out, const hf_outline *outline, uint32_t block,
                       const char *callees)
{
    hf_block own = outline->blocks.items[block];
    uint32_t direct = callee_of(outline, head_of(outline, own), own.end);
    uint32_t name = hf_block_name(outline, block);
    size_t first = out->count;
    if (direct != HF_NONE)
        HF_PUSH(out, direct);
    else if (name != HF_NONE)
        add_named_handovers(out, outline, name);
    size_t kept = first;
    for (size_t i = first; i < out->count; i++)
        if (is_one_of(outline, out->items[i], callees))
            out->items[kept++] = out->items[i];
    if (kept > first)
        out->count = kept;
}
