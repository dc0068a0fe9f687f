#include "js/amounts.h"

#include "js/tokens.h"

#include <ctype.h>

/* Constants may be defined by one another, even in a circle. */
enum { MOST_FACTORS = 16, LONGEST_NAME = 64, MOST_MENTIONS = 1000 };

typedef struct {
    uint32_t first, end;
} range;

#define NO_RANGE ((range){HF_NONE, HF_NONE})

bool hf_name_has_part(hf_text name, const char *parts)
{
    char letters[LONGEST_NAME];
    hf_text lower = {letters, HF_MIN(name.length, sizeof letters)};
    for (size_t i = 0; i < lower.length; i++)
        letters[i] = (char)tolower((unsigned char)name.data[i]);
    for (hf_text rest = hf_text_trim(hf_text_of(parts)); rest.length;)
        if (hf_text_find(lower, hf_text_split(&rest, ' ')) != HF_NOT_FOUND)
            return true;
    return false;
}

/* A bare `size` is what a collection has, but a `cacheSize` is what it may have. */
static bool is_limits_name(hf_text name)
{
    return !hf_text_is(name, "size") &&
           hf_name_has_part(name, " max limit capacity size bound threshold keep watermark ");
}

/* `5000`, `5_000`, `5e3` or `0x1000`. */
static bool read_number(double *out, hf_text literal)
{
    char digits[LONGEST_NAME];
    hf_text plain = {digits, 0};
    for (size_t i = 0; i < literal.length && i < sizeof digits; i++)
        if (literal.data[i] != '_')
            digits[plain.length++] = literal.data[i];
    uint64_t whole = 0;
    if (!hf_text_consume(&plain, "0x"))
        return hf_text_to_double(out, plain);
    bool is_number = hf_text_to_u64(&whole, plain, 16);
    *out = (double)whole;
    return is_number;
}

static range value_after(const hf_outline *outline, uint32_t sign)
{
    return (range){sign + 1, hf_expression_end(outline, sign + 1)};
}

static bool is_changed_at(const hf_outline *outline, uint32_t name)
{
    return hf_token_assigns(outline,
                            name + 1 + hf_token_is_one_of(outline, name + 1, " + - * / ")) ||
           hf_token_is_one_of(outline, name + 1, " ++ -- ") ||
           hf_token_is_one_of(outline, name - 1, " ++ -- ");
}

/* The value of `const name = …`, or of a `let` that is never given another. */
static range value_of_variable(const hf_js_index *index, uint32_t token)
{
    const hf_outline *outline = index->outline;
    const hf_binding *binding = hf_binding_of(index, token);
    if (!binding || !binding->is_plain || !hf_token_assigns(outline, binding->token + 1))
        return NO_RANGE;
    size_t seen = 0;
    HF_FOR_MENTIONS (at, index, hf_token_text(outline, token)) {
        if (hf_token_is(outline, binding->token - 1, "const") || ++seen > MOST_MENTIONS)
            break;
        if (at != binding->token && is_changed_at(outline, at) &&
            hf_binding_of(index, at) == binding)
            return NO_RANGE;
    }
    return value_after(outline, binding->token + 1);
}

/* The value of `this.name` or `config.name`, if the script sets that in just one place. */
static range value_of_property(const hf_js_index *index, uint32_t object, uint32_t name)
{
    const hf_outline *outline = index->outline;
    uint32_t literal = name == object + 2 ? value_of_variable(index, object).first : HF_NONE;
    uint32_t sign = HF_NONE;
    size_t seen = 0;
    HF_FOR_MENTIONS (at, index, hf_token_text(outline, name)) {
        bool is_field = outline->blocks.items[hf_block_of(outline, at)].class_body != HF_NONE;
        bool sets =
            hf_token_is(outline, at + 1, ":")
                ? literal != HF_NONE && hf_bracket_around(outline, at) == literal
                : (is_field || hf_token_is(outline, at - 1, ".")) && is_changed_at(outline, at);
        if (++seen > MOST_MENTIONS || (sets && sign != HF_NONE))
            return NO_RANGE;
        sign = sets ? at + 1 : sign;
    }
    return hf_token_is_one_of(outline, sign, " = : ") ? value_after(outline, sign) : NO_RANGE;
}

typedef struct {
    const hf_js_index *index;
    range factors[MOST_FACTORS]; /* that are still to be read */
    size_t count;
    double product;
} evaluator;

static bool add_factor(evaluator *e, range factor)
{
    if (factor.first >= factor.end || e->count == MOST_FACTORS)
        return false;
    e->factors[e->count++] = factor;
    return true;
}

/* Takes in the number, name or parenthesis at *at, and goes past it. False if it is unknown. */
static bool take_factor(evaluator *e, uint32_t *at)
{
    const hf_outline *outline = e->index->outline;
    uint32_t first = *at;
    *at = hf_token_after(outline, first);
    if (hf_token_is(outline, first, "("))
        return add_factor(e, (range){first + 1, *at - 1});
    if (hf_token_is_word(outline, first)) {
        while (hf_token_is(outline, *at, ".") && hf_token_is_word(outline, *at + 1))
            *at += 2;
        return add_factor(e, *at == first + 1 ? value_of_variable(e->index, first)
                                              : value_of_property(e->index, first, *at - 1));
    }
    double number = 0;
    bool is_number = read_number(&number, hf_token_text(outline, first));
    e->product *= number;
    return is_number;
}

static bool take_product(evaluator *e, range product)
{
    const hf_outline *outline = e->index->outline;
    /* `MAX - 1` only makes room for the entry that is about to be added. */
    if (hf_token_is(outline, product.end - 1, "1") && product.end - product.first > 2 &&
        hf_token_is_one_of(outline, product.end - 2, " + - "))
        product.end -= 2;
    for (uint32_t at = product.first; take_factor(e, &at); at++) {
        if (at >= product.end)
            return true;
        if (!hf_token_is(outline, at, "*"))
            return false;
    }
    return false;
}

hf_amount hf_amount_of(const hf_js_index *index, uint32_t first, uint32_t end)
{
    hf_amount amount = {0};
    for (uint32_t at = first; at < end && at - first < LONGEST_NAME; at++)
        amount.is_named_as_limit |= hf_token_is_word(index->outline, at) &&
                                    is_limits_name(hf_token_text(index->outline, at));
    evaluator e = {.index = index, .product = 1};
    amount.is_known = add_factor(&e, (range){first, end});
    for (size_t i = 0; i < e.count && amount.is_known; i++)
        amount.is_known = take_product(&e, e.factors[i]);
    amount.is_known &= e.product >= 0 && e.product <= 0x1p53;
    amount.value = amount.is_known ? (int64_t)e.product : 0;
    return amount;
}
