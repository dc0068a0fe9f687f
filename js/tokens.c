/* Splits JavaScript into tokens, and pairs its brackets. */
#include "js/tokens.h"

typedef struct {
    hf_outline *outline;
    const char *text; /* ends in a NUL, so looking one ahead is safe */
    uint32_t at, length;
    bool on_new_line;
    hf_indexes open;
} lexer;

bool hf_is_listed(hf_text word, const char *list)
{
    for (const char *at = list; word.length && at[1]; at++)
        if (at[1] == word.data[0] && *at == ' ' && strcspn(at + 1, " ") == word.length &&
            memcmp(at + 1, word.data, word.length) == 0)
            return true;
    return false;
}

bool hf_token_is_keyword(const hf_outline *outline, uint32_t token, const char *keywords)
{
    return hf_token_has_type(outline, token, HF_TOKEN_WORD) &&
           !hf_token_is(outline, token - 1, ".") &&
           hf_is_listed(hf_token_text(outline, token), keywords);
}

bool hf_token_ends_value(const hf_outline *outline, uint32_t token)
{
    if (hf_token_has_type(outline, token, HF_TOKEN_WORD))
        return !hf_token_is_keyword(outline, token,
                                    " return typeof case in instanceof new delete void throw do "
                                    "else yield await default extends ") &&
               !(hf_token_is(outline, token, "of") &&
                 (hf_token_has_type(outline, token - 1, HF_TOKEN_CLOSE) ||
                  hf_token_is_keyword(outline, token - 2, " var let const ")));
    if (hf_token_is(outline, token, ")"))
        return !hf_token_is_keyword(outline, outline->tokens.items[token].partner - 1,
                                    " if while for with ");
    return hf_token_has_type(outline, token, HF_TOKEN_LITERAL) ||
           hf_token_is(outline, token, "]") || hf_token_is(outline, token, "++") ||
           hf_token_is(outline, token, "--");
}

/* Adds the token that runs from here to `end`. */
static uint32_t add(lexer *l, hf_token_type type, uint32_t end)
{
    uint32_t token = (uint32_t)l->outline->tokens.count;
    HF_PUSH(&l->outline->tokens,
            (hf_token){l->at, end - l->at, HF_NONE, 0, (uint8_t)type, l->on_new_line});
    if (type == HF_TOKEN_OPEN)
        HF_PUSH(&l->open, token);
    l->at = end;
    l->on_new_line = false;
    return token;
}

/* A string, or a regular expression with its flags. */
static bool take_quoted(lexer *l)
{
    char quote = l->text[l->at];
    bool in_class = false;
    uint32_t end = l->at + 1;
    for (; end < l->length && (l->text[end] != quote || in_class); end++) {
        char c = l->text[end];
        if (c == '\\')
            end++;
        else if (quote == '/' && c == '\n')
            return false;
        else if (quote == '/' && (c == '[' || c == ']'))
            in_class = c == '[';
    }
    if (end++ >= l->length)
        return false;
    while (quote == '/' && l->text[end] >= 'a' && l->text[end] <= 'z')
        end++;
    add(l, HF_TOKEN_LITERAL, end);
    return true;
}

/* A template's text, from `start` to its end or its next substitution. */
static bool take_template(lexer *l, uint32_t start)
{
    for (uint32_t end = start; end < l->length; end += l->text[end] == '\\' ? 2 : 1) {
        bool substitutes = l->text[end] == '$' && l->text[end + 1] == '{';
        if (substitutes || l->text[end] == '`') {
            add(l, substitutes ? HF_TOKEN_OPEN : HF_TOKEN_LITERAL, end + 1 + substitutes);
            return true;
        }
    }
    return false;
}

static bool take_closing(lexer *l)
{
    if (!l->open.count)
        return false;
    uint32_t opening = l->open.items[--l->open.count];
    uint32_t closing = add(l, HF_TOKEN_CLOSE, l->at + 1);
    l->outline->tokens.items[opening].partner = closing;
    l->outline->tokens.items[closing].partner = opening;
    hf_text opener = hf_token_text(l->outline, opening);
    char last = opener.data[opener.length - 1];
    if (l->text[l->at - 1] != last + (last == '(' ? 1 : 2)) /* ASCII has them side by side */
        return false;
    return opener.length == 1 || take_template(l, l->at);
}

static bool skip_comment(lexer *l, hf_text rest)
{
    bool is_block = rest.data[1] == '*';
    size_t length = hf_text_find(hf_text_drop(rest, 2), hf_text_of(is_block ? "*/" : "\n"));
    if (length == HF_NOT_FOUND)
        l->at = l->length;
    else
        l->at += (uint32_t)length + (is_block ? 4 : 2);
    return !is_block || length != HF_NOT_FOUND;
}

/* Only the operators that the outline must tell from their first character are kept whole. */
static uint32_t operator_length(hf_text rest)
{
    if (hf_text_starts(rest, "..."))
        return 3;
    bool is_pair = hf_text_starts(rest, "=>") || hf_text_starts(rest, "++") ||
                   hf_text_starts(rest, "--") || hf_text_starts(rest, "??");
    return is_pair ? 2 : 1;
}

static bool take_token(lexer *l)
{
    hf_text rest = {l->text + l->at, l->length - l->at};
    char c = rest.data[0];
    if ((c == '/' && (rest.data[1] == '/' || rest.data[1] == '*')) ||
        (l->at == 0 && hf_text_starts(rest, "#!")))
        return skip_comment(l, rest);
    if (hf_is_word_character(c)) {
        add(l, hf_is_digit(c) ? HF_TOKEN_LITERAL : HF_TOKEN_WORD,
            l->at + (uint32_t)hf_leading_word(rest).length);
        return true;
    }
    if (c == '"' || c == '\'' ||
        (c == '/' && !hf_token_ends_value(l->outline, (uint32_t)l->outline->tokens.count - 1)))
        return take_quoted(l);
    if (c == '`')
        return take_template(l, l->at + 1);
    if (c == ')' || c == ']' || c == '}')
        return take_closing(l);
    bool opens = c == '(' || c == '[' || c == '{';
    add(l, opens ? HF_TOKEN_OPEN : HF_TOKEN_OPERATOR, l->at + operator_length(rest));
    return true;
}

bool hf_outline_tokenize(hf_outline *outline)
{
    lexer l = {.outline = outline, .text = outline->code.units, .length = outline->code.length};
    bool ok = true;
    while (ok && l.at < l.length) {
        if ((unsigned char)l.text[l.at] <= ' ')
            l.on_new_line |= l.text[l.at++] == '\n';
        else
            ok = take_token(&l);
    }
    hf_free(l.open.items);
    return ok && l.open.count == 0;
}
