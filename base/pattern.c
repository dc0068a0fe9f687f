#include "base/pattern.h"

#include "base/sink.h"

#include <regex.h>

struct hf_pattern {
    regex_t regex;
};

static void translate(hf_sink *out, hf_text source)
{
    bool in_brackets = false;
    while (source.length) {
        if (hf_text_consume(&source, "\\d")) {
            hf_sink_puts(out, in_brackets ? "0-9" : "[0-9]");
        } else if (!in_brackets && hf_text_consume(&source, "\\D")) {
            hf_sink_puts(out, "[^0-9]");
        } else {
            char c = source.data[0];
            size_t length = c == '\\' && !in_brackets ? 2 : 1;
            in_brackets = c == '[' || (in_brackets && c != ']');
            hf_sink_write(out, hf_text_take(source, length));
            source = hf_text_drop(source, length);
        }
    }
    hf_sink_putc(out, '\0');
}

hf_status hf_pattern_compile(hf_pattern **out, const char *source, hf_error *err)
{
    hf_sink posix = {0};
    translate(&posix, hf_text_of(source));
    *out = HF_NEW(hf_pattern, 1);
    int failure = regcomp(&(*out)->regex, posix.data, REG_EXTENDED | REG_NOSUB);
    hf_sink_free(&posix);
    if (!failure)
        return HF_OK;

    char reason[128];
    regerror(failure, &(*out)->regex, reason, sizeof reason);
    hf_free(*out);
    *out = NULL;
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "'%s' is not a regular expression: %s", source,
                   reason);
}

void hf_pattern_free(hf_pattern *pattern)
{
    if (pattern)
        regfree(&pattern->regex);
    hf_free(pattern);
}

bool hf_pattern_matches(const hf_pattern *pattern, hf_text text)
{
    if (!pattern)
        return false;
    /* The range lets a match pass a NUL; the copy is for sanitizers, which measure the string. */
    char *terminated = hf_text_copy(text);
    regmatch_t range = {.rm_so = 0, .rm_eo = (regoff_t)HF_MIN(text.length, INT32_MAX)};
    bool matches = regexec(&pattern->regex, terminated, 1, &range, REG_STARTEND) == 0;
    hf_free(terminated);
    return matches;
}
