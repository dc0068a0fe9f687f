#include "base/escape.h"

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

/* Writes a character's escape and returns true, or returns false if it needs none. */
typedef bool escaper(hf_sink *sink, uint32_t character);

/* No format escapes these. A snapshot can have a gigabyte of them, so they are looked up. */
static size_t count_plain(hf_text text)
{
    static const bool is_plain[256] = {
        ['0' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true, [' '] = true,
        ['!'] = true,         ['#'] = true,         ['%'] = true,         ['('] = true,
        [')'] = true,         ['+' ... '/'] = true, [':'] = true,         [';'] = true,
        ['='] = true,         ['?'] = true,         ['@'] = true,         ['{'] = true,
        ['}'] = true,
    };
    const unsigned char *bytes = (const unsigned char *)text.data;
    size_t count = 0;
    while (count + 4 <= text.length && is_plain[bytes[count]] && is_plain[bytes[count + 1]] &&
           is_plain[bytes[count + 2]] && is_plain[bytes[count + 3]])
        count += 4;
    while (count < text.length && is_plain[bytes[count]])
        count++;
    return count;
}

static void write_escaped(hf_sink *sink, hf_text text, escaper *escape)
{
    while (text.length) {
        size_t plain = count_plain(text);
        if (plain) {
            hf_sink_write(sink, hf_text_take(text, plain));
            text = hf_text_drop(text, plain);
            continue;
        }
        hf_text before = text;
        uint32_t character = hf_utf8_next(&text);
        if (character == HF_INVALID_CHARACTER)
            hf_sink_puts(sink, REPLACEMENT_CHARACTER);
        else if (!escape || !escape(sink, character))
            hf_sink_write(sink, hf_text_take(before, before.length - text.length));
    }
}

static bool is_one_of(uint32_t character, const char *set)
{
    return character && character < 0x80 && strchr(set, (int)character);
}

/* Controls, line separators, direction overrides, and the two characters that XML forbids. */
static bool is_invisible(uint32_t c)
{
    return c < 0x20 || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069) || c == 0xFFFE || c == 0xFFFF;
}

static bool escape_invisible(hf_sink *sink, uint32_t character)
{
    if (!is_invisible(character))
        return false;
    if (character == '\n')
        hf_sink_puts(sink, "\\n");
    else if (character == '\t')
        hf_sink_puts(sink, "\\t");
    else
        hf_sink_printf(sink, "\\u%04x", character);
    return true;
}

static bool escape_json(hf_sink *sink, uint32_t character)
{
    if (character == '"' || character == '\\')
        hf_sink_printf(sink, "\\%c", (char)character);
    else if (character == '<')
        hf_sink_puts(sink, "\\u003c");
    else
        return escape_invisible(sink, character);
    return true;
}

static bool escape_xml(hf_sink *sink, uint32_t character)
{
    if (!is_one_of(character, "&<>\"'"))
        return escape_invisible(sink, character);
    hf_sink_printf(sink, "&#%u;", character);
    return true;
}

static bool escape_csv(hf_sink *sink, uint32_t character)
{
    if (character != '"')
        return escape_invisible(sink, character);
    hf_sink_puts(sink, "\"\"");
    return true;
}

static bool escape_markdown(hf_sink *sink, uint32_t character)
{
    if (!is_one_of(character, "\\`*_[]<>|&~$"))
        return escape_invisible(sink, character);
    hf_sink_printf(sink, "\\%c", (char)character);
    return true;
}

void hf_sink_plain(hf_sink *sink, hf_text text)
{
    write_escaped(sink, text, escape_invisible);
}

void hf_sink_json(hf_sink *sink, hf_text text)
{
    hf_sink_putc(sink, '"');
    write_escaped(sink, text, escape_json);
    hf_sink_putc(sink, '"');
}

void hf_sink_xml(hf_sink *sink, hf_text text)
{
    write_escaped(sink, text, escape_xml);
}

void hf_sink_xml_attribute(hf_sink *sink, const char *name, hf_text value)
{
    hf_sink_printf(sink, " %s=\"", name);
    hf_sink_xml(sink, value);
    hf_sink_putc(sink, '"');
}

void hf_sink_csv(hf_sink *sink, hf_text text)
{
    bool quoted = false;
    for (size_t i = 0; i < text.length; i++)
        quoted |= is_one_of((unsigned char)text.data[i], ",;\"");
    hf_text visible = hf_text_trim(text);
    if (quoted)
        hf_sink_putc(sink, '"');
    if (visible.length && is_one_of((unsigned char)visible.data[0], "=+-@"))
        hf_sink_putc(sink, '\'');
    write_escaped(sink, text, escape_csv);
    if (quoted)
        hf_sink_putc(sink, '"');
}

static bool is_alphanumeric(char c)
{
    return hf_is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* GitHub takes @name for a mention and #12 for an issue, escaped or not, except in code. */
void hf_sink_markdown(hf_sink *sink, hf_text text)
{
    while (text.length) {
        size_t length = 0;
        bool has_mark = false;
        for (; length < text.length; length++) {
            char c = text.data[length];
            if (!is_alphanumeric(c) && !is_one_of((unsigned char)c, "@#_-./"))
                break;
            has_mark |= c == '@' || c == '#';
        }
        hf_text rest = hf_text_drop(text, length);
        if (!length)
            (void)hf_utf8_next(&rest);
        hf_sink_puts(sink, has_mark ? "`" : "");
        write_escaped(sink, hf_text_take(text, text.length - rest.length),
                      has_mark ? NULL : escape_markdown);
        hf_sink_puts(sink, has_mark ? "`" : "");
        text = rest;
    }
}

void hf_sink_utf8(hf_sink *sink, hf_text text)
{
    write_escaped(sink, text, NULL);
}

void hf_sink_unescaped_url(hf_sink *sink, hf_text url)
{
    while (url.length) {
        uint64_t byte = 0;
        bool escaped = url.data[0] == '%' && url.length >= 3 &&
                       hf_text_to_u64(&byte, (hf_text){url.data + 1, 2}, 16) && byte != 0;
        hf_sink_putc(sink, (char)(escaped ? byte : (unsigned char)url.data[0]));
        url = hf_text_drop(url, escaped ? 3 : 1);
    }
}
