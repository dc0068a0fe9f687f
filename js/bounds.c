#include "js/bounds.h"

#include "js/amounts.h"
#include "js/calls.h"
#include "js/functions.h"
#include "js/modules.h"
#include "js/tokens.h"
#include "js/writes.h"

enum {
    LEAST_BOUND = 4,     /* `while (queue.length > 1)` drains a queue, and does not bound it */
    MOST_ACCESSES = 500, /* each is compared with the others */
    MOST_TOKENS = 400,   /* of a condition or a statement that is searched */
};

#define NO_BOUND ((hf_js_bound){.token = HF_NONE})

typedef struct {
    const hf_js_index *index;
    const hf_outline *outline;
    hf_indexes adds, removals; /* accesses */
    hf_js_bounds *out;
} finder;

static bool is_limit(hf_amount amount)
{
    return amount.is_known ? amount.value >= LEAST_BOUND : amount.is_named_as_limit;
}

static void add_bound(finder *f, uint32_t token, hf_token_range limit)
{
    hf_amount amount = hf_amount_of(f->index, limit.start, limit.end);
    if (is_limit(amount))
        HF_PUSH(f->out, (hf_js_bound){token, amount.value, 0});
}

static bool adds(const hf_js_index *index, uint32_t access)
{
    return hf_write_to(index, access, HF_WRITE_MAP) != HF_NONE ||
           hf_write_to(index, access, HF_WRITE_SET) != HF_NONE ||
           hf_write_to(index, access, HF_WRITE_ARRAY) != HF_NONE;
}

/* The `slice` that ends the value in `a = [...a, v].slice(-N)`, or HF_NONE. */
static uint32_t assigned_slice(const hf_outline *outline, uint32_t access)
{
    if (!hf_token_assigns(outline, access + 1))
        return HF_NONE;
    uint32_t last = hf_expression_end(outline, access + 2) - 1;
    return hf_token_is(outline, last, ")")
               ? hf_method_at(outline, hf_partner(outline, last) - 2, " slice ")
               : HF_NONE;
}

static bool sets_length(const hf_outline *outline, uint32_t access)
{
    return hf_token_is(outline, access + 2, "length") && hf_token_assigns(outline, access + 3);
}

static bool removes(const hf_outline *outline, uint32_t access)
{
    return hf_method_at(outline, access + 1, " delete shift pop splice clear ") != HF_NONE ||
           hf_token_is(outline, hf_member_start(outline, access) - 1, "delete") ||
           sets_length(outline, access) || assigned_slice(outline, access) != HF_NONE ||
           (hf_token_assigns(outline, access + 1) && hf_is_blank_value(outline, access + 2));
}

/* Whether one of the accesses is in the range, or in a function that the range calls by name. */
static bool reaches(const finder *f, hf_token_range range, const hf_indexes *accesses)
{
    for (size_t i = 0; i < accesses->count; i++) {
        uint32_t access = accesses->items[i];
        if (access >= range.start && access < range.end)
            return true;
        uint32_t block = hf_named_block(f->outline, hf_block_of(f->outline, access));
        hf_text name = hf_token_text(f->outline,
                                     block == HF_NONE ? HF_NONE : hf_block_name(f->outline, block));
        for (uint32_t at = range.start; at < range.end && at - range.start < MOST_TOKENS; at++)
            if (hf_text_equal(hf_token_text(f->outline, at), name) && hf_call_at(f->index, at) &&
                hf_named_block(f->outline, hf_block_of(f->outline, at)) != block)
                return true;
    }
    return false;
}

/* The operand that starts here, up to the next operator that binds less tightly than "<". */
static hf_token_range operand_from(const hf_outline *outline, uint32_t first)
{
    uint32_t end = hf_expression_end(outline, first);
    uint32_t at = first;
    while (at < end &&
           (!hf_token_is_one_of(outline, at, " & | ? ?? : ") || hf_token_is(outline, at + 1, ".")))
        at = hf_token_after(outline, at);
    return (hf_token_range){first, at};
}

typedef struct {
    hf_token_range limit;
    uint32_t first, end; /* of the whole comparison */
    bool is_over;        /* it holds when the holder is full */
} comparison;

/* Reads `measure > limit` or `limit < measure`. The limit is empty if it is neither. */
static comparison comparison_of(const hf_outline *outline, hf_token_range measure)
{
    uint32_t sign = measure.end;
    if (hf_token_is(outline, sign, "+") && hf_token_is(outline, sign + 1, "1"))
        sign += 2;
    bool is_equality = hf_token_is(outline, sign, "=") && hf_token_is(outline, sign + 1, "=");
    if (is_equality || hf_token_is_one_of(outline, sign, " < > ")) {
        uint32_t first = sign + 1;
        while (hf_token_is(outline, first, "="))
            first++;
        hf_token_range limit = operand_from(outline, first);
        return (comparison){limit, measure.start, limit.end, !hf_token_is(outline, sign, "<")};
    }
    sign = measure.start - 1 - hf_token_is(outline, measure.start - 1, "=");
    if (!hf_token_is_one_of(outline, sign, " < > ") || sign == 0)
        return (comparison){0};
    hf_token_range limit = {hf_member_start(outline, sign - 1), sign};
    return (comparison){limit, limit.start, measure.end, hf_token_is(outline, sign, "<")};
}

/* The "(" of the `if`, `while` or `for` that the token is in the head of, or HF_NONE. */
static uint32_t head_around(const hf_outline *outline, uint32_t token)
{
    enum { DEEPEST = 3 };
    for (int depth = 0; depth < DEEPEST; depth++) {
        token = hf_bracket_around(outline, token);
        if (!hf_token_is(outline, token, "("))
            break;
        if (hf_token_is_keyword(outline, token - 1, " if while for "))
            return token;
    }
    return HF_NONE;
}

/* What runs if the comparison holds. A minifier writes `a && b` for `if (a) b`. */
static hf_token_range guarded_by(const hf_outline *outline, comparison test)
{
    uint32_t head = head_around(outline, test.first);
    uint32_t start = head == HF_NONE ? test.end : hf_token_after(outline, head);
    return (hf_token_range){start, hf_token_is(outline, start, "{")
                                       ? hf_token_after(outline, start)
                                       : hf_expression_end(outline, start)};
}

static bool leaves(const hf_outline *outline, hf_token_range body)
{
    for (uint32_t at = body.start + hf_token_is(outline, body.start, "{");
         at < body.end && at - body.start < MOST_TOKENS; at = hf_token_after(outline, at))
        if (hf_token_is_keyword(outline, at, " return throw continue break "))
            return true;
    return false;
}

/* A full holder must lose entries or be refused them. To log a warning bounds nothing. */
static bool is_enforced(const finder *f, comparison test)
{
    hf_token_range body = guarded_by(f->outline, test);
    if (reaches(f, body, test.is_over ? &f->removals : &f->adds))
        return true;
    hf_token_range rest = {body.end,
                           f->outline->blocks.items[hf_block_of(f->outline, test.first)].end};
    return leaves(f->outline, body) && reaches(f, rest, test.is_over ? &f->adds : &f->removals);
}

/* `a.size`, `a.length`, `Object.keys(a).length` or `a.push(v)`; it is empty for other accesses. */
static hf_token_range measure_at(const hf_outline *outline, uint32_t access)
{
    uint32_t start = hf_member_start(outline, access);
    if (hf_token_is(outline, access + 1, ")") && hf_token_is(outline, start - 2, "keys"))
        start = hf_member_start(outline, ++access);
    uint32_t push = hf_method_at(outline, access + 1, " push unshift ");
    if (push != HF_NONE)
        return (hf_token_range){start, hf_token_after(outline, push + 1)};
    bool measures = hf_token_is(outline, access + 1, ".") &&
                    hf_token_is_one_of(outline, access + 2, " size length ");
    return measures ? (hf_token_range){start, access + 3} : (hf_token_range){0};
}

static void find_guard(finder *f, uint32_t access)
{
    hf_token_range measure = measure_at(f->outline, access);
    comparison test = measure.end ? comparison_of(f->outline, measure) : (comparison){0};
    if (test.limit.start < test.limit.end && is_enforced(f, test))
        add_bound(f, access, test.limit);
}

/* In `while (bytes > MAX_BYTES) cache.delete(oldest)`, the limit is not a number of entries. */
static void find_weighing_loop(finder *f, uint32_t removal)
{
    const hf_outline *outline = f->outline;
    uint32_t before = hf_member_start(outline, removal) - 1;
    if (!hf_token_is(outline, before, ")"))
        before = hf_bracket_around(outline, removal) - 1;
    uint32_t head = hf_token_is(outline, before, ")") ? hf_partner(outline, before) : HF_NONE;
    if (!hf_token_is(outline, head - 1, "while"))
        return;
    uint32_t last = head + 1 + (hf_token_is(outline, head + 1, "this") ? 2 : 0);
    comparison test = comparison_of(outline, (hf_token_range){head + 1, last + 1});
    hf_amount amount = hf_amount_of(f->index, test.limit.start, test.limit.end);
    if (test.is_over && is_limit(amount) &&
        hf_name_has_part(hf_token_text(outline, last), " size bytes weight "))
        HF_PUSH(f->out, (hf_js_bound){last, 0, amount.value});
}

/* The last argument of the call whose "(" this is. */
static hf_token_range last_argument(const hf_outline *outline, uint32_t open)
{
    hf_token_range argument = {open + 1, hf_expression_end(outline, open + 1)};
    while (hf_token_is(outline, argument.end, ",") && argument.end + 1 < hf_partner(outline, open))
        argument = (hf_token_range){argument.end + 1, hf_expression_end(outline, argument.end + 1)};
    return argument;
}

/* What follows the last `sign` in the range, outside brackets; empty if there is none. */
static hf_token_range after_sign(const hf_outline *outline, hf_token_range range, const char *sign)
{
    hf_token_range found = {0};
    for (uint32_t at = range.start; at < range.end; at = hf_token_after(outline, at))
        if (hf_token_is(outline, at, sign))
            found = (hf_token_range){at + 1, range.end};
    return found;
}

/* How many entries a statement leaves, with no condition around it; empty if it is no such cut. */
static hf_token_range kept_by_cut(const finder *f, uint32_t access)
{
    const hf_outline *outline = f->outline;
    uint32_t slice = assigned_slice(outline, access);
    uint32_t splice = hf_method_at(outline, access + 1, " splice ");
    uint32_t open = HF_MIN(slice, splice) + 1;
    if (slice != HF_NONE || splice != HF_NONE) {
        hf_token_range last = last_argument(outline, open);
        bool is_only = last.start == open + 1;
        if (!is_only && !hf_token_is(outline, open + 1, "0"))
            return (hf_token_range){0};
        /* `slice(0, N)` and `splice(N)`; or `slice(-N)` and `splice(0, a.length - N)`. */
        return is_only == (slice == HF_NONE) ? last : after_sign(outline, last, "-");
    }
    if (sets_length(outline, access) && hf_method_at(outline, access + 5, " min ") != HF_NONE) {
        hf_token_range last = last_argument(outline, access + 7);
        bool is_own_length = hf_token_is(outline, last.end - 1, "length");
        return is_own_length ? operand_from(outline, access + 8) : last;
    }
    if (hf_token_is(outline, access + 1, "[") && adds(f->index, access))
        return after_sign(outline, (hf_token_range){access + 2, hf_partner(outline, access + 1)},
                          "%");
    return (hf_token_range){0};
}

void hf_find_trims(hf_js_bounds *out, const hf_js_index *index, const hf_indexes *accesses)
{
    finder f = {.index = index, .outline = index->outline, .out = out};
    size_t count = HF_MIN(accesses->count, MOST_ACCESSES);
    for (size_t i = 0; i < count; i++) {
        if (adds(index, accesses->items[i]))
            HF_PUSH(&f.adds, accesses->items[i]);
        if (removes(f.outline, accesses->items[i]))
            HF_PUSH(&f.removals, accesses->items[i]);
    }
    for (size_t i = 0; i < count; i++) {
        find_guard(&f, accesses->items[i]);
        add_bound(&f, accesses->items[i], kept_by_cut(&f, accesses->items[i]));
    }
    for (size_t i = 0; i < f.removals.count; i++)
        find_weighing_loop(&f, f.removals.items[i]);
    hf_free(f.adds.items);
    hf_free(f.removals.items);
}

static bool makes_cache(const hf_js_index *index, const hf_js_call *call)
{
    static const char parts[] = " lru cache memo ringbuffer circular ";
    return hf_name_has_part(hf_token_text(index->outline, call->callee), parts) ||
           hf_name_has_part(hf_token_text(index->outline, call->variable), parts) ||
           hf_name_has_part(hf_import_of(index, call->variable).specifier, parts);
}

/* The first key of the object that is in the list, or HF_NONE. */
static uint32_t find_key(const hf_outline *outline, uint32_t brace, const char *keys)
{
    for (uint32_t key = brace + 1; key < hf_partner(outline, brace);
         key = hf_expression_end(outline, key) + 1)
        if (hf_token_is_one_of(outline, key, keys))
            return key;
    return HF_NONE;
}

static hf_js_bound bound_in_options(const hf_js_index *index, uint32_t brace)
{
    const hf_outline *outline = index->outline;
    uint32_t key = find_key(outline, brace, " max maxKeys maxEntries maxItems capacity limit ");
    bool is_weight = key == HF_NONE && find_key(outline, brace, " sizeCalculation ") != HF_NONE;
    if (key == HF_NONE)
        key = find_key(outline, brace, " maxSize maxLength cacheSize ");
    if (key == HF_NONE)
        return NO_BOUND;
    uint32_t value = hf_token_is(outline, key + 1, ":") ? key + 2 : key;
    hf_amount amount = hf_amount_of(index, value, hf_expression_end(outline, value));
    if (amount.is_known ? !is_limit(amount)
                        : hf_token_is_one_of(outline, value, " Infinity undefined null - "))
        return NO_BOUND;
    return is_weight ? (hf_js_bound){key, 0, amount.value} : (hf_js_bound){key, amount.value, 0};
}

hf_js_bound hf_bound_at_declaration(const hf_js_index *index, uint32_t name, bool is_trimmed)
{
    const hf_outline *outline = index->outline;
    uint32_t callee = name + 2 + hf_token_is(outline, name + 2, "new");
    while (hf_token_is(outline, callee + 1, "."))
        callee += 2;
    const hf_js_call *call = hf_token_assigns(outline, name + 1) ? hf_call_at(index, callee) : NULL;
    if (!call || call->arguments == HF_NONE || !(is_trimmed || makes_cache(index, call)))
        return NO_BOUND;
    hf_token_range last = last_argument(outline, call->arguments);
    if (hf_token_is(outline, last.start, "{"))
        return bound_in_options(index, last.start);
    /* A lone number may be a time to live, as in `new Cache(60000)`. */
    bool is_capacity = last.start == call->arguments + 1 &&
                       (is_trimmed || hf_name_has_part(hf_token_text(outline, callee), " lru "));
    hf_amount amount = hf_amount_of(index, last.start, last.end);
    return is_capacity && is_limit(amount) ? (hf_js_bound){last.start, amount.value, 0} : NO_BOUND;
}
