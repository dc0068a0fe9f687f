#include "js/tokens.h"

enum { LONGEST_CLASS_HEAD = 64 };

/* A block that has begun. An arrow function without braces has no end until one is met. */
typedef struct {
    uint32_t block;
    uint32_t depth;     /* of the brackets around it */
    uint32_t questions; /* "?" in its expression that wait for their ":" */
} open_block;

typedef struct {
    hf_outline *outline;
    HF_ARRAY(open_block) open;
    uint32_t depth;
} walker;

static hf_block *innermost(const walker *w)
{
    return &w->outline->blocks.items[HF_LAST(&w->open).block];
}

bool hf_starts_statement(const hf_outline *outline, uint32_t token)
{
    return outline->tokens.items[token].starts_line &&
           hf_token_has_type(outline, token, HF_TOKEN_WORD) &&
           !hf_token_is_keyword(outline, token, " in instanceof ") &&
           (hf_token_ends_value(outline, token - 1) || hf_token_is(outline, token - 1, "}"));
}

static bool ends_expression(walker *w, uint32_t token)
{
    const hf_outline *outline = w->outline;
    open_block *arrow = &HF_LAST(&w->open);
    if (w->depth != arrow->depth)
        return false;
    if (hf_token_is(outline, token, "?") &&
        !(hf_token_is(outline, token + 1, ".") &&
          !hf_token_has_type(outline, token + 2, HF_TOKEN_LITERAL))) /* not `a?.b`, but `a?.5:1` */
        arrow->questions++;
    if (hf_token_is(outline, token, ":"))
        return arrow->questions-- == 0;
    return hf_token_has_type(outline, token, HF_TOKEN_CLOSE) || hf_token_is(outline, token, ",") ||
           hf_token_is(outline, token, ";") || hf_starts_statement(outline, token);
}

static void end_blocks(walker *w, uint32_t token)
{
    for (hf_block *block = innermost(w);
         block->end == HF_NONE ? ends_expression(w, token) : block->end <= token;
         block = innermost(w)) {
        block->end = token;
        w->open.count--;
    }
}

static void begin_block(walker *w, uint32_t start, uint32_t end, uint32_t class_body)
{
    hf_outline *outline = w->outline;
    uint32_t parent = w->open.count ? HF_LAST(&w->open).block : HF_NONE;
    HF_PUSH(&w->open, (open_block){(uint32_t)outline->blocks.count, w->depth, 0});
    HF_PUSH(&outline->blocks, (hf_block){start, end, parent, class_body});
}

static void begin_class(walker *w, uint32_t token)
{
    const hf_outline *outline = w->outline;
    uint32_t body = token + 1;
    if (!hf_token_has_type(outline, body, HF_TOKEN_WORD) && !hf_token_is(outline, body, "{"))
        return;
    for (int steps = 0; steps < LONGEST_CLASS_HEAD && !hf_token_is(outline, body, "{"); steps++)
        body =
            hf_token_has_type(outline, body, HF_TOKEN_CLOSE) ? body : hf_token_after(outline, body);
    if (hf_token_is(outline, body, "{"))
        begin_block(w, token, hf_token_after(outline, body), body);
}

static bool is_parameter_list(const walker *w, uint32_t token, uint32_t next)
{
    const hf_outline *outline = w->outline;
    const hf_block *around = innermost(w);
    if (!hf_token_is(outline, token, "(") || !hf_token_is(outline, next, "{") ||
        next == around->class_body)
        return false;
    bool is_member = around->class_body != HF_NONE && w->depth == HF_LAST(&w->open).depth + 1;
    return is_member || hf_token_is(outline, token - 2, ",") ||
           !hf_token_is_keyword(outline, token - 1, " if for while switch catch with await ");
}

static void begin_blocks(walker *w, uint32_t token)
{
    hf_outline *outline = w->outline;
    if (!hf_token_is(outline, token, "(") && !hf_token_has_type(outline, token, HF_TOKEN_WORD))
        return;
    uint32_t next = hf_token_after(outline, token);
    if (hf_token_is(outline, next, "=>")) {
        bool is_async = hf_token_is_keyword(outline, token - 1, " async ");
        bool has_braces = hf_token_is(outline, next + 1, "{");
        begin_block(w, token - is_async, has_braces ? hf_token_after(outline, next + 1) : HF_NONE,
                    HF_NONE);
        outline->tokens.items[token - is_async].block = HF_LAST(&w->open).block;
    } else if (is_parameter_list(w, token, next)) {
        begin_block(w, token, hf_token_after(outline, next), HF_NONE);
    } else if (hf_token_is(outline, token, "class") && !hf_token_is(outline, token - 1, ".")) {
        begin_class(w, token);
    }
}

/* Whether the `class` or `function` here is sure to be an expression, and not a declaration. */
static bool is_expression(const hf_outline *outline, uint32_t keyword)
{
    uint32_t before = keyword - 1 - hf_token_is(outline, keyword - 1, "async");
    return hf_is_listed(hf_token_text(outline, before), " = ( [ , ? & | ! ?? => ") ||
           hf_token_is_keyword(outline, before, " new return ");
}

/* A declaration's name is a variable of the block around it, and an expression's is its own. */
static void place_names(hf_outline *outline)
{
    for (uint32_t number = 1; number < outline->blocks.count; number++) {
        hf_block block = outline->blocks.items[number];
        bool is_class = block.class_body != HF_NONE;
        uint32_t keyword = is_class ? block.start : hf_function_keyword(outline, block.start);
        uint32_t name = is_class ? block.start + 1 : block.start - 1;
        if (keyword != HF_NONE && name != keyword &&
            hf_token_has_type(outline, name, HF_TOKEN_WORD))
            outline->tokens.items[name].block =
                is_expression(outline, keyword) ? number : block.parent;
    }
}

static void find_blocks(hf_outline *outline)
{
    uint32_t count = (uint32_t)outline->tokens.count;
    walker w = {.outline = outline};
    begin_block(&w, 0, count, HF_NONE);
    for (uint32_t token = 0; token < count; token++) {
        end_blocks(&w, token);
        begin_blocks(&w, token);
        outline->tokens.items[token].block = HF_LAST(&w.open).block;
        w.depth += hf_token_has_type(outline, token, HF_TOKEN_OPEN);
        w.depth -= hf_token_has_type(outline, token, HF_TOKEN_CLOSE);
    }
    for (; w.open.count; w.open.count--)
        innermost(&w)->end = count;
    hf_free(w.open.items);
}

/* A bundle has millions of tokens, and a binary search of them misses the cache at every step. */
enum { SPAN_UNITS = 32 };

static uint32_t last_token_up_to(const hf_outline *outline, uint32_t token, size_t offset)
{
    while (token + 1 < outline->tokens.count && outline->tokens.items[token + 1].offset <= offset)
        token++;
    return token;
}

static void index_spans(hf_outline *outline)
{
    uint32_t token = 0;
    for (size_t span = 0; span <= outline->code.length / SPAN_UNITS; span++) {
        token = last_token_up_to(outline, token, span * SPAN_UNITS);
        HF_PUSH(&outline->token_of_span, token);
    }
}

bool hf_outline_read(hf_outline *out, hf_text script)
{
    *out = (hf_outline){.code = hf_code_of(script)};
    if (!hf_outline_tokenize(out) || !out->tokens.count) {
        hf_outline_clear(out);
        return false;
    }
    index_spans(out);
    find_blocks(out);
    place_names(out);
    return true;
}

void hf_outline_clear(hf_outline *outline)
{
    hf_code_clear(&outline->code);
    hf_free(outline->tokens.items);
    hf_free(outline->blocks.items);
    hf_free(outline->token_of_span.items);
    *outline = (hf_outline){0};
}

uint32_t hf_token_near(const hf_outline *outline, hf_position position)
{
    uint32_t offset = hf_code_offset(&outline->code, position);
    if (offset == HF_NONE)
        return HF_NONE;
    return last_token_up_to(outline, outline->token_of_span.items[offset / SPAN_UNITS], offset);
}

uint32_t hf_block_at(const hf_outline *outline, hf_position position)
{
    uint32_t token = hf_token_near(outline, position);
    if (token == HF_NONE ||
        outline->tokens.items[token].offset != hf_code_offset(&outline->code, position))
        return HF_NONE;
    uint32_t block = outline->tokens.items[token].block;
    return block != 0 && outline->blocks.items[block].start == token ? block : HF_NONE;
}

uint32_t hf_function_at(const hf_outline *outline, hf_position position)
{
    uint32_t token = hf_token_near(outline, position);
    uint32_t block = hf_block_at(outline, position);
    if (block != HF_NONE || token == HF_NONE)
        return block;
    block = outline->tokens.items[token].block;
    return outline->blocks.items[block].class_body != HF_NONE ? block : HF_NONE;
}

uint32_t hf_function_keyword(const hf_outline *outline, uint32_t parameters)
{
    uint32_t token = parameters - 1;
    token -= hf_token_has_type(outline, token, HF_TOKEN_WORD) &&
             !hf_token_is(outline, token, "function");
    token -= hf_token_is(outline, token, "*");
    return hf_token_is(outline, token, "function") ? token : HF_NONE;
}

bool hf_has_function_at(const hf_outline *outline, hf_position position)
{
    if (hf_function_at(outline, position) != HF_NONE)
        return true;
    uint32_t token = hf_token_near(outline, position);
    return hf_token_is(outline, token, "(") &&
           outline->tokens.items[token].offset == hf_code_offset(&outline->code, position) &&
           hf_token_is(outline, hf_token_after(outline, token), ":");
}

bool hf_is_stray_position(const hf_outline *outline, hf_position position)
{
    uint32_t token = hf_token_near(outline, position);
    if (!hf_token_is_word(outline, token))
        return token == HF_NONE;
    hf_token word = outline->tokens.items[token];
    uint32_t offset = hf_code_offset(&outline->code, position);
    return offset > word.offset && offset < word.offset + word.length;
}
