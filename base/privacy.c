#include "base/privacy.h"

enum { MOST_DIGITS = 3, MOST_FOREIGN_LETTERS = 7 };

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

/* Besides an identifier's, those of "content-type", "order.paid", "user:created" and "#size". */
static bool has_only_characters_of_code(hf_text name)
{
    size_t digits = 0;
    size_t foreign = 0;
    while (name.length) {
        uint32_t c = hf_utf8_next(&name);
        if (c >= 0x80)
            foreign++;
        else if (hf_is_digit((char)c))
            digits++;
        else if (!is_lower((char)(c | ' ')) && !(c && strchr("_$-.:#", (int)c)))
            return false;
    }
    return digits <= MOST_DIGITS && foreign <= MOST_FOREIGN_LETTERS;
}

/* Services mark their keys, so that they can be recognized even in a source. */
static bool starts_as_credential(hf_text name)
{
    static const char *const prefixes[] = {
        "sk_",  "sk-",  "pk_",  "rk_",         "whsec_", "ghp_",   "gho_",
        "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "xoxb-",  "xoxp-",
        "AKIA", "ASIA", "AIza", "eyJ",         "SG.",    "shpat_",
    };
    for (size_t i = 0; i < HF_COUNT(prefixes); i++)
        if (hf_text_starts(name, prefixes[i]))
            return true;
    return false;
}

/* JavaScript itself puts these before a function's name. */
static hf_text without_prefixes(hf_text name)
{
    while (hf_text_consume(&name, "bound ") || hf_text_consume(&name, "get ") ||
           hf_text_consume(&name, "set "))
        continue;
    return name;
}

static bool reads_as_data(hf_text name)
{
    return !has_only_characters_of_code(name) || starts_as_credential(name);
}

bool hf_name_is_data(hf_text name)
{
    name = without_prefixes(name);
    return name.length > HF_LONGEST_KEY || reads_as_data(name);
}

static bool is_in_word(char c)
{
    return is_lower((char)(c | ' ')) || hf_is_digit(c) || c == '_' || c == '@' || c & 0x80;
}

hf_text hf_next_word(hf_text *rest)
{
    size_t length = 0;
    while (length < rest->length && is_in_word(rest->data[length]))
        length++;
    hf_text word = hf_text_take(*rest, length);
    *rest = hf_text_drop(*rest, length + 1);
    return word;
}

/*
 * Tools make names too: V8 "exports.<computed>" and "Window [JSGlobalProxy]", libraries
 * "Connect(App)", and WebAssembly "std::vector<int>::at(long)". Such a name is judged word by word.
 */
hf_text hf_public_function_name(hf_text name)
{
    hf_text rest = without_prefixes(name);
    bool is_signature = (hf_text_contains(rest, "<") && hf_text_contains(rest, ">")) ||
                        (hf_text_contains(rest, "(") && hf_text_contains(rest, ")")) ||
                        hf_text_contains(rest, "::") ||
                        (hf_text_contains(rest, " [") && hf_text_ends(rest, "]"));
    if (hf_text_starts(rest, "[") && hf_text_ends(rest, "]"))
        rest = hf_text_drop(hf_text_take(rest, rest.length - 1), 1);
    bool is_data = starts_as_credential(rest) || hf_text_contains(rest, "://") ||
                   (rest.length && hf_is_digit(rest.data[0]) && reads_as_data(rest));
    while (rest.length && !is_data)
        is_data = reads_as_data(is_signature ? hf_next_word(&rest) : hf_text_split(&rest, '.'));
    return is_data ? hf_text_of(HF_HIDDEN_NAME) : name;
}

/* A program can name a `vm` context. The engine's own names have an "@" only after a space. */
hf_text hf_public_builtin_name(hf_text name)
{
    size_t at = hf_text_find(name, hf_text_of("@"));
    bool is_address = at != HF_NOT_FOUND && at > 0 && name.data[at - 1] != ' ';
    return is_address || starts_as_credential(name) ? hf_text_of(HF_HIDDEN_NAME) : name;
}

bool hf_is_script_ending(hf_text ending)
{
    static const char *const endings[] = {"js",  "mjs", "cjs", "jsx",    "ts",   "mts",
                                          "cts", "tsx", "vue", "svelte", "wasm", "astro"};
    for (size_t i = 0; i < HF_COUNT(endings); i++)
        if (hf_text_is(ending, endings[i]))
            return true;
    return false;
}

bool hf_is_script_file(hf_text path)
{
    return hf_is_script_ending(hf_text_drop(path, hf_text_find_last(path, hf_text_of(".")) + 1));
}

bool hf_is_url_of_page(hf_text url)
{
    url = hf_without_query(url);
    return (hf_text_starts(url, "http://") || hf_text_starts(url, "https://")) &&
           !hf_is_script_file(url);
}

hf_text hf_without_query(hf_text url)
{
    if (hf_text_starts(url, "data:"))
        return hf_text_of("data:");
    size_t query = hf_text_find(url, hf_text_of("?"));
    if (!hf_text_contains(url, "://")) /* a file's name may have either character */
        return hf_text_contains(hf_text_drop(url, query), "=") ? hf_text_take(url, query) : url;
    return hf_text_take(url, HF_MIN(query, hf_text_find(url, hf_text_of("#"))));
}

bool hf_url_may_have_secret(hf_text url)
{
    return hf_is_url_of_page(url) || (hf_text_contains(url, "@") && hf_text_contains(url, "://"));
}

/* A route may be "/reset/TOKEN". A module with no ending, as Vite's "/@vite/client", looks alike.
 */
static void write_route(hf_sink *out, hf_text route)
{
    while (hf_text_consume(&route, "/")) {
        hf_text segment = hf_text_take(route, hf_text_find(route, hf_text_of("/")));
        route = hf_text_drop(route, segment.length);
        bool is_data = hf_name_is_data(hf_text_drop(segment, hf_text_starts(segment, "@")));
        hf_sink_putc(out, '/');
        hf_sink_write(out, is_data ? hf_text_of(HF_HIDDEN_NAME) : segment);
    }
}

void hf_write_public_url(hf_sink *out, hf_text url)
{
    url = hf_without_query(url);
    size_t scheme = hf_text_find(url, hf_text_of("://"));
    hf_text start = hf_text_take(url, scheme == HF_NOT_FOUND ? url.length : scheme + 3);
    hf_text rest = hf_text_drop(url, start.length);
    hf_text host = hf_text_take(rest, hf_text_find(rest, hf_text_of("/")));
    hf_text path = hf_text_drop(rest, host.length);
    size_t at = hf_text_find_last(host, hf_text_of("@"));
    hf_sink_write(out, start);
    hf_sink_write(out, hf_text_drop(host, at == HF_NOT_FOUND || at == 0 ? 0 : at + 1));
    if (hf_is_url_of_page(url))
        write_route(out, path);
    else
        hf_sink_write(out, path);
}
