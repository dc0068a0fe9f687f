#include "js/writes.h"

#include "js/tokens.h"

/* The token after `=`, `+=`, `??=` or `||=` here; else HF_NONE. */
static uint32_t assigned_value(const hf_outline *outline, uint32_t token)
{
    if (hf_token_is(outline, token, "|") && hf_token_is(outline, token + 1, "|"))
        token += 2;
    else
        token += hf_is_listed(hf_token_text(outline, token), " + ?? ");
    return hf_token_assigns(outline, token) ? token + 1 : HF_NONE;
}

bool hf_is_blank_value(const hf_outline *outline, uint32_t value)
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
            return hf_method_at(outline, at + 1, " concat ") != HF_NONE ||
                   hf_token_is(outline, hf_member_start(outline, at) - 1, "...");
    return false;
}

/* The token after `(a[k] ??= [])`, which stands for `a[k]` too; else `end`. */
static uint32_t past_default(const hf_outline *outline, uint32_t end)
{
    uint32_t value = assigned_value(outline, end);
    if (value == HF_NONE || !hf_is_blank_value(outline, value))
        return end;
    uint32_t open = hf_token_is(outline, value, "new") ? value + 2 : value;
    return hf_token_is(outline, open + 2, ")") ? open + 3 : end;
}

/* `a.splice(i, n)` only removes. */
static bool splices_in(const hf_outline *outline, uint32_t method)
{
    unsigned commas = 0;
    for (uint32_t at = method + 2; at + 2 < hf_token_after(outline, method + 1); at++) {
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

static bool is_declaration(const hf_js_index *index, uint32_t token)
{
    const hf_binding *binding = hf_binding_of(index, token);
    return binding && (binding->token == token || binding->again == token);
}

uint32_t hf_write_to(const hf_js_index *index, uint32_t last, hf_write_type type)
{
    const hf_outline *outline = index->outline;
    uint32_t end = last + 1;
    static const char *const methods[] = {[HF_WRITE_MAP] = " set getOrInsert getOrInsertComputed ",
                                          [HF_WRITE_SET] = " add ",
                                          [HF_WRITE_ARRAY] = " push unshift splice ",
                                          [HF_WRITE_DICTIONARY] = " ",
                                          [HF_WRITE_VALUE] = " "};
    uint32_t method = hf_method_at(outline, past_default(outline, end), methods[type]);
    if (hf_token_is(outline, method, "splice") && !splices_in(outline, method))
        return HF_NONE;
    if (method != HF_NONE || type == HF_WRITE_MAP || type == HF_WRITE_SET)
        return method;
    if (type != HF_WRITE_VALUE && hf_token_is(outline, end, "[")) {
        uint32_t value = assigned_value(outline, hf_token_after(outline, end));
        bool empties = hf_is_listed(hf_token_text(outline, value), " null undefined void ");
        return value == HF_NONE || empties ? HF_NONE : last;
    }
    uint32_t value = assigned_value(outline, end);
    if (value == HF_NONE || hf_is_blank_value(outline, value) || is_declaration(index, last) ||
        is_lazy_start(outline, last))
        return HF_NONE;
    return type == HF_WRITE_VALUE || extends_itself(outline, last, value) ? last : HF_NONE;
}

/* The token after `depth` of `[k]` or `.get(k)`, or HF_NONE. */
static uint32_t past_lookups(const hf_outline *outline, uint32_t end, unsigned depth)
{
    for (; depth && end != HF_NONE; depth--) {
        uint32_t method = hf_method_at(outline, end, " get at ");
        if (method != HF_NONE)
            end = hf_token_after(outline, method + 1);
        else
            end = hf_token_is(outline, end, "[") ? hf_token_after(outline, end) : HF_NONE;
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

static void add_access(hf_indexes *out, const hf_outline *outline, uint32_t token, unsigned depth)
{
    uint32_t end = past_lookups(outline, token + 1, depth);
    if (end != HF_NONE)
        HF_PUSH(out, end - 1);
}

static void add_alias_accesses(hf_indexes *out, const hf_js_index *index, uint32_t alias,
                               unsigned depth)
{
    enum { MOST_MENTIONS = 1000 };
    const hf_outline *outline = index->outline;
    uint32_t declaration = hf_declaring_token(index, alias);
    uint32_t end = outline->blocks.items[hf_block_of(outline, alias)].end;
    uint32_t at = index->next_mention[alias];
    for (int seen = 0; at < end && seen < MOST_MENTIONS; seen++, at = index->next_mention[at])
        if (!hf_token_is(outline, at - 1, ".") && hf_declaring_token(index, at) == declaration)
            add_access(out, outline, at, depth);
}

void hf_find_accesses(hf_indexes *out, const hf_js_index *index, uint32_t token, unsigned depth)
{
    add_access(out, index->outline, token, depth);
    for (unsigned named = 0; named <= depth; named++) {
        uint32_t end = past_lookups(index->outline, token + 1, named);
        uint32_t alias = end == HF_NONE ? HF_NONE : alias_of(index->outline, token, end);
        if (alias != HF_NONE)
            add_alias_accesses(out, index, alias, depth - named);
    }
}

void hf_find_writes_at(hf_indexes *out, const hf_js_index *index, uint32_t token,
                       hf_write_shape shape)
{
    hf_indexes accesses = {0};
    if (shape.type == HF_WRITE_VALUE) /* to assign to a local name leaves the holder as it was */
        add_access(&accesses, index->outline, token, shape.depth);
    else
        hf_find_accesses(&accesses, index, token, shape.depth);
    for (size_t i = 0; i < accesses.count; i++) {
        uint32_t write = hf_write_to(index, accesses.items[i], shape.type);
        if (write != HF_NONE)
            HF_PUSH(out, write);
    }
    hf_free(accesses.items);
}
