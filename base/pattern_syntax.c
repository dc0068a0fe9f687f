#include "base/pattern_syntax.h"

typedef struct {
    const char *typed, *meaning;
} spelling;

static const spelling in_brackets[] = {
    {"[:alnum:]", "0-9A-Za-z"},
    {"[:alpha:]", "A-Za-z"},
    {"[:blank:]", " \\t"},
    {"[:cntrl:]", "\\x00-\\x1f\\x7f"},
    {"[:digit:]", "0-9"},
    {"[:graph:]", "!-~"},
    {"[:lower:]", "a-z"},
    {"[:print:]", " -~"},
    {"[:punct:]", "!-/:-@\\[-`{-~"},
    {"[:space:]", " \\t-\\r"},
    {"[:upper:]", "A-Z"},
    {"[:xdigit:]", "0-9A-Fa-f"},
    {"[", "\\["},
    {0},
};

static const spelling outside_brackets[] = {
    {"\\<", "\\b(?=\\w)"}, {"\\>", "\\b(?!\\w)"}, {"\\`", "^"}, {"\\'", "$"}, {0},
};

static bool respell(hf_sink *out, hf_text *rest, const spelling *spellings)
{
    for (; spellings->typed; spellings++) {
        if (hf_text_consume(rest, spellings->typed)) {
            hf_sink_puts(out, spellings->meaning);
            return true;
        }
    }
    return false;
}

static void copy(hf_sink *out, hf_text *rest, size_t length)
{
    hf_sink_write(out, hf_text_take(*rest, length));
    *rest = hf_text_drop(*rest, length);
}

/* One character or escape. PCRE2 has meanings for letters that JavaScript takes as they are. */
static void copy_atom(hf_sink *out, hf_text *rest)
{
    bool is_escape = rest->data[0] == '\\' && rest->length > 1;
    if (hf_text_consume(rest, "\\v")) {
        hf_sink_puts(out, "\\x0b");
    } else if (is_escape && rest->data[1] &&
               strchr("aeghijlmoqyzACEFGHIJKLMNOQRTUVXYZ", rest->data[1])) {
        *rest = hf_text_drop(*rest, 1);
        copy(out, rest, 1);
    } else {
        copy(out, rest, is_escape ? 2 : 1);
    }
}

static bool starts_with_class(hf_text text)
{
    return text.length > 1 && text.data[0] == '\\' && text.data[1] &&
           strchr("dDsSwW", text.data[1]);
}

/* Whether a `]` that is not escaped lies ahead. */
static bool can_close(hf_text text)
{
    for (size_t i = 0; i < text.length; i += text.data[i] == '\\' ? 2 : 1)
        if (text.data[i] == ']')
            return true;
    return false;
}

/* Whether the `]` at the start of a set is a member, as in `[^]]`, and not its end, as in `[^]`. */
static bool starts_with_member_bracket(hf_text text)
{
    if (!hf_text_consume(&text, "]"))
        return false;
    size_t end = hf_text_find(text, hf_text_of("]"));
    size_t next_set = hf_text_find(text, hf_text_of("["));
    return end != HF_NOT_FOUND && (next_set > end || next_set + 1 == end || next_set == 0);
}

static void copy_set(hf_sink *out, hf_text *rest)
{
    copy(out, rest, hf_text_starts(*rest, "[^") ? 2 : 1);
    if (starts_with_member_bracket(*rest)) {
        hf_sink_putc(out, '\\');
        copy(out, rest, 1);
    }
    bool has_escapes = can_close(*rest);
    for (bool after_class = false; rest->length && rest->data[0] != ']';) {
        bool is_class = starts_with_class(*rest);
        /* In `[\w-.]` the hyphen is itself, and so is the backslash in `[/\]`. */
        bool is_hyphen =
            rest->data[0] == '-' && (after_class || starts_with_class(hf_text_drop(*rest, 1)));
        if (is_hyphen || (rest->data[0] == '\\' && !has_escapes)) {
            hf_sink_putc(out, '\\');
            copy(out, rest, 1);
        } else if (!respell(out, rest, in_brackets)) {
            copy_atom(out, rest);
        }
        after_class = is_class;
    }
    copy(out, rest, 1);
}

void hf_write_plain_pattern(hf_sink *out, hf_text source)
{
    size_t open_groups = 0;
    while (source.length) {
        char c = source.data[0];
        if (c == '[') {
            copy_set(out, &source);
        } else if (c == ')' && !open_groups) {
            hf_sink_putc(out, '\\');
            copy(out, &source, 1);
        } else if (hf_text_starts(source, "{,") && source.length > 2 &&
                   hf_is_digit(source.data[2])) {
            copy(out, &source, 1);
            hf_sink_putc(out, '0');
        } else if (!respell(out, &source, outside_brackets)) {
            open_groups += c == '(';
            open_groups -= c == ')';
            copy_atom(out, &source);
        }
    }
}
