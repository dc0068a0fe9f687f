#include "base/json_sniff.h"

static bool starts_like(hf_text text, const char *pattern)
{
    size_t at = 0;
    for (; *pattern; pattern++, at++) {
        while (at < text.length && hf_is_space(text.data[at]))
            at++;
        if (at == text.length)
            return false;
        if (*pattern == '0' ? !hf_is_digit(text.data[at]) : text.data[at] != *pattern)
            return false;
    }
    return true;
}

/* Removes a string's contents and closing quote from `rest`, and returns the contents. */
static hf_text take_string(hf_text *rest)
{
    size_t length = 0;
    while (length < rest->length && rest->data[length] != '"')
        length += rest->data[length] == '\\' ? 2 : 1;
    hf_text contents = hf_text_take(*rest, length);
    *rest = hf_text_drop(*rest, length + 1);
    return contents;
}

bool hf_json_head_has(hf_text head, const char *key, const char *value_start)
{
    if (!starts_like(head, "{"))
        return false;
    for (int64_t depth = 0; head.length;) {
        char c = head.data[0];
        head = hf_text_drop(head, 1);
        depth += (c == '{' || c == '[') - (c == '}' || c == ']');
        if (c == '"' && hf_text_is(take_string(&head), key) && depth == 1 && starts_like(head, ":"))
            return starts_like(hf_text_drop(hf_text_trim(head), 1), value_start);
    }
    return false;
}

size_t hf_json_head_start(hf_text head)
{
    enum { MAX_LOG_LINES = 100 };
    hf_text rest = head;
    for (int line = 0; line <= MAX_LOG_LINES && rest.length; line++) {
        if (starts_like(rest, "{\""))
            return head.length - rest.length;
        (void)hf_text_split(&rest, '\n');
    }
    return HF_NOT_FOUND;
}
