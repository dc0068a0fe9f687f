/* The statements that make a holder grow. */
#include "sourcemap/syntax.h"

static uint32_t after_brackets(const hf_outline *outline, uint32_t open)
{
    return outline->tokens.items[open].partner + 1;
}

/* The method's name in `.name(` or `?.name(` at this token, if it is listed; else HF_NONE. */
static uint32_t method_at(const hf_outline *outline, uint32_t token, const char *methods)
{
    token += hf_token_is(outline, token, "?");
    bool calls = hf_token_is(outline, token, ".") && hf_token_is(outline, token + 2, "(") &&
                 hf_is_listed(hf_token_text(outline, token + 1), methods);
    return calls ? token + 1 : HF_NONE;
}

/* The token after `=`, `+=`, `??=` or `||=` here; else HF_NONE. */
static uint32_t assigned_value(const hf_outline *outline, uint32_t token)
{
    if (hf_token_is(outline, token, "|") && hf_token_is(outline, token + 1, "|"))
        token += 2;
    else
        token += hf_is_listed(hf_token_text(outline, token), " + ?? ");
    bool assigns = hf_token_is(outline, token, "=") && !hf_token_is(outline, token + 1, "=");
    return assigns ? token + 1 : HF_NONE;
}

/* `null`, `0`, `''`, `[]`, `new Map()` and the like, which start a holder afresh. */
static bool is_blank(const hf_outline *outline, uint32_t value)
{
    while (hf_token_is(outline, value + 1, ".") && hf_token_is(outline, value + 3, "=") &&
           !hf_token_is(outline, value + 4, "="))
        value += 4; /* `a.next = a.previous = null` */
    uint32_t open = hf_token_is(outline, value, "new") ? value + 2 : value;
    if (hf_token_has_type(outline, open, HF_TOKEN_OPEN))
        return outline->tokens.items[open].partner == open + 1;
    return hf_is_listed(hf_token_text(outline, value), " null undefined void 0 '' \"\" false ") &&
           !hf_token_is(outline, value + 1, "+");
}

/* `a = a.concat(v)` or `a = [...a, v]`. */
static bool extends_itself(const hf_outline *outline, uint32_t name, uint32_t value)
{
    enum { MOST_TOKENS = 12 };
    for (uint32_t at = value; at < value + MOST_TOKENS && !hf_token_is(outline, at, ";"); at++)
        if (hf_text_equal(hf_token_text(outline, at), hf_token_text(outline, name)))
            return method_at(outline, at + 1, " concat ") != HF_NONE ||
                   hf_token_is(outline, hf_member_start(outline, at) - 1, "...");
    return false;
}

/* The token after `(a[k] ??= [])`, which stands for `a[k]` too; else `end`. */
static uint32_t past_default(const hf_outline *outline, uint32_t end)
{
    uint32_t value = assigned_value(outline, end);
    if (value == HF_NONE || !is_blank(outline, value))
        return end;
    uint32_t open = hf_token_is(outline, value, "new") ? value + 2 : value;
    return hf_token_is(outline, open + 2, ")") ? open + 3 : end;
}

/* `a.splice(i, n)` only removes. */
static bool splices_in(const hf_outline *outline, uint32_t method)
{
    unsigned commas = 0;
    for (uint32_t at = method + 2; at + 2 < after_brackets(outline, method + 1); at++) {
        commas += hf_token_is(outline, at, ",");
        if (hf_token_has_type(outline, at, HF_TOKEN_OPEN))
            at = outline->tokens.items[at].partner;
    }
    return commas >= 2;
}

/* `if (!a) a = b` sets it up once. */
static bool is_lazy_start(const hf_outline *outline, uint32_t name)
{
    uint32_t start = hf_member_start(outline, name);
    uint32_t close = start - 1 - hf_token_is(outline, start - 1, "{");
    if (!hf_token_is(outline, close, ")") ||
        !hf_text_equal(hf_token_text(outline, close - 1), hf_token_text(outline, name)))
        return false;
    uint32_t open = outline->tokens.items[close].partner;
    return hf_token_is(outline, open - 1, "if") && hf_token_is(outline, open + 1, "!") &&
           close - open - 2 == name + 1 - start;
}

/* The token that writes to the expression before `end`, or HF_NONE. */
static uint32_t write_before(const hf_outline *outline, uint32_t end, hf_write_type type)
{
    static const char *const methods[] = {[HF_WRITE_MAP] = " set getOrInsert getOrInsertComputed ",
                                          [HF_WRITE_SET] = " add ",
                                          [HF_WRITE_ARRAY] = " push unshift splice ",
                                          [HF_WRITE_DICTIONARY] = " ",
                                          [HF_WRITE_VALUE] = " "};
    uint32_t method = method_at(outline, past_default(outline, end), methods[type]);
    if (hf_token_is(outline, method, "splice") && !splices_in(outline, method))
        return HF_NONE;
    if (method != HF_NONE || type == HF_WRITE_MAP || type == HF_WRITE_SET)
        return method;
    if (type != HF_WRITE_VALUE && hf_token_is(outline, end, "[")) {
        uint32_t value = assigned_value(outline, after_brackets(outline, end));
        bool empties = hf_is_listed(hf_token_text(outline, value), " null undefined void ");
        return value == HF_NONE || empties ? HF_NONE : end - 1;
    }
    uint32_t value = assigned_value(outline, end);
    if (value == HF_NONE || is_blank(outline, value) || hf_token_declares(outline, end - 1) ||
        is_lazy_start(outline, end - 1))
        return HF_NONE;
    return type == HF_WRITE_VALUE || extends_itself(outline, end - 1, value) ? end - 1 : HF_NONE;
}

/* The token after `depth` of `[k]` or `.get(k)`, or HF_NONE. */
static uint32_t past_lookups(const hf_outline *outline, uint32_t end, unsigned depth)
{
    for (; depth && end != HF_NONE; depth--) {
        uint32_t method = method_at(outline, end, " get at ");
        if (method != HF_NONE)
            end = after_brackets(outline, method + 1);
        else
            end = hf_token_is(outline, end, "[") ? after_brackets(outline, end) : HF_NONE;
    }
    return end;
}

/* The variable that is given the expression from `name` up to `end`, or HF_NONE. */
static uint32_t alias_of(const hf_outline *outline, uint32_t name, uint32_t end)
{
    uint32_t start = hf_member_start(outline, name);
    bool goes_on = hf_is_listed(hf_token_text(outline, end), " . [ ( ");
    bool is_given = hf_token_is(outline, start - 1, "=") &&
                    hf_token_has_type(outline, start - 2, HF_TOKEN_WORD) &&
                    !hf_token_is(outline, start - 3, ".");
    return is_given && !goes_on ? start - 2 : HF_NONE;
}

static void add_if_write(hf_indexes *out, const hf_outline *outline, uint32_t end,
                         hf_write_type type)
{
    uint32_t write = end == HF_NONE ? HF_NONE : write_before(outline, end, type);
    if (write != HF_NONE)
        HF_PUSH(out, write);
}

static void add_alias_writes(hf_indexes *out, const hf_outline *outline, uint32_t alias,
                             hf_write_shape shape)
{
    hf_text text = hf_token_text(outline, alias);
    hf_syntax code = {outline, NULL};
    uint32_t declaration = hf_find_variable(code, alias, text);
    uint32_t end = outline->blocks.items[outline->tokens.items[alias].block].end;
    for (uint32_t at = alias + 1; at < end; at++)
        if (hf_text_equal(hf_token_text(outline, at), text) && !hf_token_is(outline, at - 1, ".") &&
            hf_find_variable(code, at, text) == declaration)
            add_if_write(out, outline, past_lookups(outline, at + 1, shape.depth), shape.type);
}

void hf_find_writes_at(hf_indexes *out, const hf_outline *outline, uint32_t token,
                       hf_write_shape shape)
{
    add_if_write(out, outline, past_lookups(outline, token + 1, shape.depth), shape.type);
    for (unsigned depth = 0; depth <= shape.depth && shape.type != HF_WRITE_VALUE; depth++) {
        uint32_t end = past_lookups(outline, token + 1, depth);
        uint32_t alias = end == HF_NONE ? HF_NONE : alias_of(outline, token, end);
        if (alias != HF_NONE)
            add_alias_writes(out, outline, alias,
                             (hf_write_shape){shape.type, shape.depth - depth});
    }
}
