#include "js/bindings.h"

#include "js/tokens.h"

/* What is known inside one pair of brackets. */
typedef struct {
    uint32_t open;
    uint32_t declares_in; /* the scope that its names go to; HF_NONE outside a declaration */
    bool is_pattern;      /* as against a statement, whose declaration ends before the bracket */
    bool wants_name;
    bool in_value; /* after "=" */
} level;

typedef struct {
    const hf_outline *outline;
    hf_bindings out;
    HF_ARRAY(level) levels;
    uint32_t scope, next_block;
} finder;

static hf_lexical_scope *current(finder *f)
{
    return &f->out.scopes.items[f->scope];
}

static void begin_scope(finder *f, uint32_t start, uint32_t end, uint32_t block)
{
    uint32_t number = (uint32_t)f->out.scopes.count;
    hf_lexical_scope scope = {start, end, f->scope, block, number, HF_NONE, false, block == 0};
    if (block == HF_NONE) {
        scope.block = current(f)->block;
        scope.outermost = current(f)->outermost;
    }
    HF_PUSH(&f->out.scopes, scope);
    f->scope = number;
}

static hf_binding *declare(finder *f, uint32_t scope, uint32_t token)
{
    uint32_t name = hf_strings_intern(&f->out.names, hf_token_text(f->outline, token));
    uint32_t known = hf_pair_map_get(&f->out.by_name, scope, name);
    if (known == HF_NONE) {
        known = (uint32_t)f->out.all.count;
        hf_pair_map_put(&f->out.by_name, scope, name, known);
        uint32_t *last = &f->out.scopes.items[scope].last_binding;
        HF_PUSH(&f->out.all, (hf_binding){token, token, HF_NONE, scope, *last, false, false});
        *last = known;
    }
    f->out.all.items[known].again = token;
    return &f->out.all.items[known];
}

static uint32_t end_of_body(const hf_outline *outline, uint32_t token)
{
    enum { LONGEST_STATEMENT = 1000 };
    if (hf_token_is(outline, token, "{"))
        return hf_token_after(outline, token);
    for (int steps = 0;
         steps < LONGEST_STATEMENT && token < outline->tokens.count &&
         !hf_token_is(outline, token, ";") && !hf_token_has_type(outline, token, HF_TOKEN_CLOSE);
         steps++)
        token = hf_token_after(outline, token);
    return token;
}

/* A function's name is its own if it is an expression. A class has its name inside it too. */
static void declare_own_name(finder *f, uint32_t number)
{
    const hf_outline *outline = f->outline;
    hf_block block = outline->blocks.items[number];
    bool is_class = block.class_body != HF_NONE;
    uint32_t keyword = is_class ? block.start : hf_function_keyword(outline, block.start);
    uint32_t name = is_class ? block.start + 1 : block.start - 1;
    if (keyword == HF_NONE || name == keyword || !hf_token_is_word(outline, name) ||
        hf_token_is(outline, name, "extends"))
        return;
    bool is_expression = outline->tokens.items[name].block == number;
    if (is_class || is_expression)
        declare(f, f->scope, name);
    if (!is_expression)
        declare(f, current(f)->parent, name);
}

static bool ends_block(const finder *f, uint32_t brace)
{
    const hf_lexical_scope *scope = &f->out.scopes.items[f->scope];
    return f->scope && scope->outermost == f->scope &&
           scope->end == hf_token_after(f->outline, brace);
}

/* Says whether the token starts a list of parameters, or is the only one. */
static bool begin_scopes(finder *f, uint32_t token)
{
    const hf_outline *outline = f->outline;
    while (f->scope && current(f)->end <= token)
        f->scope = current(f)->parent;
    for (; f->next_block < outline->blocks.count &&
           outline->blocks.items[f->next_block].start <= token;
         f->next_block++) {
        hf_block block = outline->blocks.items[f->next_block];
        begin_scope(f, block.start, block.end, f->next_block);
        current(f)->keeps_all = block.class_body != HF_NONE;
        declare_own_name(f, f->next_block);
    }
    hf_block block = outline->blocks.items[current(f)->block];
    if (f->scope && block.class_body == HF_NONE &&
        token == block.start + hf_token_is(outline, block.start, "async"))
        return true;
    if (hf_token_is(outline, token, "{") && !ends_block(f, token))
        begin_scope(f, token, hf_token_after(outline, token), HF_NONE);
    if (!hf_token_is(outline, token, "("))
        return false;
    uint32_t keyword = token - 1 - hf_token_is(outline, token - 1, "await");
    if (hf_token_is_keyword(outline, keyword, " for catch "))
        begin_scope(f, token, end_of_body(outline, hf_token_after(outline, token)), HF_NONE);
    return hf_token_is_keyword(outline, keyword, " catch ");
}

static bool is_key(const finder *f, uint32_t token)
{
    return hf_token_is(f->outline, HF_LAST(&f->levels).open, "{") &&
           HF_LAST(&f->levels).is_pattern &&
           hf_token_is(f->outline, hf_token_after(f->outline, token), ":");
}

static void open_bracket(finder *f, uint32_t token, bool has_parameters)
{
    level *around = &HF_LAST(&f->levels);
    uint32_t scope = around->wants_name && !is_key(f, token) ? around->declares_in : HF_NONE;
    scope = has_parameters ? f->scope : scope;
    around->wants_name = false;
    HF_PUSH(&f->levels, (level){token, scope, scope != HF_NONE, scope != HF_NONE, false});
}

static void read_word(finder *f, uint32_t token)
{
    const hf_outline *outline = f->outline;
    level *at = &HF_LAST(&f->levels);
    if (at->wants_name) {
        if (!is_key(f, token))
            declare(f, at->declares_in, token)->is_plain = !at->is_pattern;
        at->wants_name = false;
    } else if (hf_token_is_keyword(outline, token, " var let const ") &&
               (hf_token_is_word(outline, token + 1) || hf_token_is(outline, token + 1, "{") ||
                hf_token_is(outline, token + 1, "["))) {
        uint32_t scope = hf_token_is(outline, token, "var") ? current(f)->outermost : f->scope;
        *at = (level){at->open, scope, false, true, false};
    } else if (!at->is_pattern && hf_starts_statement(outline, token)) {
        at->declares_in = HF_NONE;
    }
}

static void read_operator(level *at, hf_text text)
{
    if (hf_text_is(text, ";"))
        at->declares_in = HF_NONE;
    bool starts_item = hf_text_is(text, ",") ||
                       (hf_text_is(text, ":") && at->is_pattern && !at->in_value) ||
                       (at->wants_name && hf_text_starts(text, "."));
    at->in_value = !starts_item && (at->in_value || hf_text_is(text, "="));
    at->wants_name = starts_item && at->declares_in != HF_NONE;
}

static void find_declarations(finder *f)
{
    const hf_outline *outline = f->outline;
    HF_PUSH(&f->levels, (level){.open = HF_NONE, .declares_in = HF_NONE});
    for (uint32_t token = 0; token < outline->tokens.count; token++) {
        bool has_parameters = begin_scopes(f, token);
        f->out.scope_of[token] = f->scope;
        if (hf_token_has_type(outline, token, HF_TOKEN_OPEN))
            open_bracket(f, token, has_parameters);
        else if (hf_token_has_type(outline, token, HF_TOKEN_CLOSE))
            f->levels.count -= f->levels.count > 1;
        else if (has_parameters)
            declare(f, f->scope, token);
        else if (hf_token_is_word(outline, token))
            read_word(f, token);
        else
            read_operator(&HF_LAST(&f->levels), hf_token_text(outline, token));
    }
}

/* False for a property, a key, a label, and the name of a function, a method or a field. */
static bool is_use(const hf_outline *outline, uint32_t token)
{
    hf_text before = hf_token_text(outline, token - 1);
    if (!hf_token_is_word(outline, token) || hf_is_listed(before, " . break continue "))
        return false;
    bool starts_item = hf_is_listed(before, " { } , ; static ");
    if (starts_item &&
        (hf_token_is(outline, token + 1, ":") ||
         outline->blocks.items[outline->tokens.items[token].block].class_body != HF_NONE))
        return false;
    return !hf_token_is(outline, token + 1, "(") ||
           !hf_token_is(outline, hf_token_after(outline, token + 1), "{");
}

static void note_use(hf_bindings *b, const hf_outline *outline, uint32_t token)
{
    hf_text text = hf_token_text(outline, token);
    hf_lexical_scope *scopes = b->scopes.items;
    uint32_t name = hf_strings_find(&b->names, text);
    uint32_t own = b->scope_of[token];
    if (hf_text_is(text, "arguments"))
        scopes[scopes[own].outermost].keeps_all = true;
    bool is_eval = hf_text_is(text, "eval");
    for (uint32_t at = own, depth = 0;
         (name != HF_NONE || is_eval) && at != HF_NONE && depth < HF_DEEPEST_SCOPE;
         at = scopes[at].parent, depth++) {
        scopes[at].keeps_all |= is_eval;
        uint32_t found = hf_pair_map_get(&b->by_name, at, name);
        if (found == HF_NONE)
            continue;
        hf_binding *binding = &b->all.items[found];
        if (scopes[at].block != scopes[own].block)
            binding->is_captured = scopes[at].has_captured = true;
        if (binding->assigned == HF_NONE && hf_token_is(outline, token + 1, "="))
            binding->assigned = token;
        return;
    }
}

hf_bindings hf_find_bindings(const hf_outline *outline)
{
    finder f = {.outline = outline, .scope = HF_NONE, .next_block = 1};
    f.out.scope_of = HF_NEW(uint32_t, outline->tokens.count);
    begin_scope(&f, 0, (uint32_t)outline->tokens.count, 0);
    find_declarations(&f);
    hf_free(f.levels.items);
    for (uint32_t token = 0; token < outline->tokens.count; token++)
        if (is_use(outline, token))
            note_use(&f.out, outline, token);
    return f.out;
}

void hf_bindings_clear(hf_bindings *bindings)
{
    hf_free(bindings->scopes.items);
    hf_free(bindings->scope_of);
    hf_free(bindings->all.items);
    hf_strings_clear(&bindings->names);
    hf_pair_map_clear(&bindings->by_name);
    *bindings = (hf_bindings){0};
}

const hf_binding *hf_binding_in(const hf_bindings *bindings, uint32_t scope, hf_text name)
{
    uint32_t word = hf_strings_find(&bindings->names, name);
    uint32_t found = word == HF_NONE ? HF_NONE : hf_pair_map_get(&bindings->by_name, scope, word);
    return found == HF_NONE ? NULL : &bindings->all.items[found];
}

const hf_binding *hf_binding_seen_from(const hf_bindings *bindings, uint32_t scope, hf_text name)
{
    uint32_t word = hf_strings_find(&bindings->names, name);
    for (int depth = 0; word != HF_NONE && scope != HF_NONE && depth < HF_DEEPEST_SCOPE; depth++) {
        uint32_t found = hf_pair_map_get(&bindings->by_name, scope, word);
        if (found != HF_NONE)
            return &bindings->all.items[found];
        scope = bindings->scopes.items[scope].parent;
    }
    return NULL;
}

uint32_t hf_scope_outside(const hf_bindings *bindings, const hf_outline *outline, uint32_t token)
{
    uint32_t scope = bindings->scope_of[token];
    uint32_t block = hf_block_of(outline, token);
    bool starts_function = block != 0 && outline->blocks.items[block].start == token &&
                           outline->blocks.items[block].class_body == HF_NONE;
    return starts_function ? bindings->scopes.items[scope].parent : scope;
}

bool hf_is_class_scope(const hf_bindings *bindings, const hf_outline *outline, uint32_t scope)
{
    return scope != 0 && hf_token_is(outline, bindings->scopes.items[scope].start, "class");
}

uint32_t hf_end_of_scope_head(const hf_bindings *bindings, const hf_outline *outline,
                              uint32_t scope)
{
    uint32_t start = bindings->scopes.items[scope].start;
    return hf_token_is(outline, start, "(") ? hf_partner(outline, start) : start;
}

uint32_t hf_declaring_keyword(const hf_outline *outline, uint32_t name)
{
    return hf_token_is_keyword(outline, name - 1, " const let var function class ") ? name - 1
                                                                                    : HF_NONE;
}
