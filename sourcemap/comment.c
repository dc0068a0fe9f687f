#include "sourcemap/comment.h"

#include "base/escape.h"
#include "sourcemap/base64.h"
#include "sourcemap/files.h"

#include <unistd.h>

/* Room for a licence after the comment. */
enum { TAIL_BYTES = 1 << 14 };

/* The URL of the comment that ends a line. With a quote, the line may be the end of a string. */
static hf_text url_of_line(hf_text line)
{
    static const char key[] = "sourceMappingURL=";
    size_t at = hf_text_find_last(line, hf_text_of(key));
    if (at == HF_NOT_FOUND)
        return (hf_text){0};
    hf_text before = hf_text_trim_end(hf_text_take(line, at));
    hf_text url = hf_text_drop(line, at + strlen(key));
    if (hf_text_ends(before, "/*#") && hf_text_ends(url, "*/"))
        url = hf_text_take(url, hf_text_find(url, hf_text_of("*/")));
    else if (!hf_text_ends(before, "//#") && !hf_text_ends(before, "//@"))
        return (hf_text){0};
    url = hf_text_trim_end(hf_text_take(
        url, HF_MIN(hf_text_find(url, hf_text_of(" //")), hf_text_find(url, hf_text_of(" /*")))));
    for (size_t i = 0; i < url.length; i++)
        if (url.data[i] == '"' || url.data[i] == '\'' || url.data[i] == '`')
            return (hf_text){0};
    return url;
}

/* Vitest and Jest put a module, with its comment, inside a function. */
static bool ends_wrapper(hf_text line)
{
    return hf_text_is(line, "}}") || hf_text_is(line, "}});");
}

bool hf_is_wrapped_by_runner(hf_text script)
{
    enum { WRAPPER_BYTES = 200 };
    return hf_text_starts(script, "({\"Object.<anonymous>\":") ||
           hf_text_contains(hf_text_take(script, WRAPPER_BYTES), "__vite_ssr_import__");
}

/* Goes up through blank lines and comments. *last is the line at which it stopped. */
static hf_text search(hf_text *last, hf_text text)
{
    for (;;) {
        text = hf_text_trim_end(text);
        size_t start = text.length;
        while (start && text.data[start - 1] != '\n')
            start--;
        *last = hf_text_drop(text, start);
        hf_text url = url_of_line(*last);
        bool is_skipped = hf_text_starts(hf_text_trim(*last), "//") || ends_wrapper(*last);
        size_t comment = is_skipped ? start : HF_NOT_FOUND;
        if (comment == HF_NOT_FOUND && hf_text_ends(text, "*/"))
            comment = hf_text_find_last(text, hf_text_of("/*"));
        if (url.length || !start || comment == HF_NOT_FOUND)
            return url;
        text.length = comment;
    }
}

/* Whether the search stopped in what may be a "data:" URL, which began before the tail. */
static bool needs_more(hf_text last, hf_text tail)
{
    if (last.data != tail.data)
        return false;
    for (size_t i = 0; i < last.length; i++)
        if (hf_is_space(last.data[i]) || last.data[i] == '"' || last.data[i] == '{')
            return hf_text_contains(last, "sourceMappingURL=");
    return true;
}

hf_text hf_map_url_in(hf_text script)
{
    hf_text tail = hf_text_drop(script, script.length - HF_MIN(script.length, TAIL_BYTES));
    hf_text last;
    hf_text url = search(&last, tail);
    return url.length || !needs_more(last, tail) ? url : search(&last, script);
}

hf_text hf_map_url_of_file(hf_sink *buffer, const char *path)
{
    uint64_t size = 0;
    int descriptor = hf_open_regular(&size, path);
    if (descriptor < 0)
        return (hf_text){0};
    char *bytes = HF_NEW(char, TAIL_BYTES);
    ssize_t got = pread(descriptor, bytes, TAIL_BYTES, (off_t)(size - HF_MIN(size, TAIL_BYTES)));
    close(descriptor);
    hf_sink_write(hf_sink_reset(buffer), (hf_text){bytes, got > 0 ? (size_t)got : 0});
    hf_free(bytes);
    hf_text last;
    hf_text url = search(&last, hf_sink_contents(buffer));
    if (url.length || size <= TAIL_BYTES || !needs_more(last, hf_sink_contents(buffer)))
        return url;
    (void)hf_read_code_file(buffer, path);
    return search(&last, hf_sink_contents(buffer));
}

bool hf_write_data_url(hf_sink *out, hf_text url)
{
    if (!hf_text_ends(hf_text_split(&url, ','), ";base64")) {
        hf_sink_unescaped_url(out, url);
        return true;
    }
    while (hf_text_ends(url, "="))
        url.length--;
    uint32_t bits = 0;
    unsigned count = 0;
    for (size_t i = 0; i < url.length; i++) {
        int digit = hf_base64_digit(url.data[i]);
        if (digit < 0)
            return false;
        bits = bits << 6 | (uint32_t)digit;
        if ((count += 6) >= 8)
            hf_sink_putc(out, (char)(bits >> (count -= 8)));
    }
    return true;
}
