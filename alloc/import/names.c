#include "alloc/import/names.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/privacy.h"

uint32_t hf_intern_name(hf_profile *profile, hf_text name, hf_frame_kind kind)
{
    return hf_profile_intern(profile, (hf_frame){.name = name, .kind = kind});
}

static void write_file_url(hf_sink *path, hf_text url)
{
    hf_sink_unescaped_url(path, hf_without_slash_before_drive(url));
}

static uint32_t position(int64_t number)
{
    return number > 0 && number <= INT32_MAX ? (uint32_t)number : 0;
}

uint32_t hf_intern_script_function(hf_profile *profile, hf_text name, hf_text url, int64_t line,
                                   int64_t column)
{
    if (url.length)
        name = hf_public_function_name(name);
    else if (hf_text_starts(name, "RegExp: ")) /* and then its source */
        name = hf_text_of("RegExp");
    url = hf_without_query(url);
    hf_frame frame = {name.length ? name : hf_text_of("(anonymous)"), url, position(line),
                      position(column), .kind = hf_kind_of_script(url)};
    if (!url.length && hf_text_starts(name, "("))
        frame.kind = HF_KIND_ENGINE;
    hf_sink path = {0};
    if (hf_text_consume(&url, "file://")) {
        write_file_url(&path, url);
        frame.file = hf_sink_contents(&path);
    }
    uint32_t index = hf_profile_intern(profile, frame);
    hf_sink_free(&path);
    return index;
}

uint32_t hf_take_line_number(hf_text *text)
{
    size_t start = text->length;
    while (start > 0 && hf_is_digit(text->data[start - 1]))
        start--;
    uint64_t number = 0;
    if (start == 0 || text->data[start - 1] != ':' ||
        !hf_text_to_u64(&number, hf_text_drop(*text, start), 10) || number > INT32_MAX)
        return 0;
    text->length = start - 1;
    return (uint32_t)number;
}

static bool consume_any(hf_text *text, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (hf_text_consume(text, prefixes[i]))
            return true;
    return false;
}

/* Both a name and a path may hold spaces, so look for how paths start. */
static size_t space_before_script(hf_text text)
{
    static const char *const starts[] = {" /", " file:", " node:", " native ", " C:\\"};
    size_t first = HF_NOT_FOUND;
    for (size_t i = 0; i < HF_COUNT(starts); i++) {
        size_t at = hf_text_find(text, hf_text_of(starts[i]));
        first = HF_MIN(first, at);
    }
    return first != HF_NOT_FOUND ? first : hf_text_find_last(text, hf_text_of(" "));
}

static uint32_t intern_v8_function(hf_profile *profile, hf_text text)
{
    /* Interpreted, baseline, Maglev and TurboFan. An apostrophe marks specialized code. */
    static const char *const tiers[] = {"~", "^", "+'", "+", "*'", "*"};
    (void)consume_any(&text, tiers, HF_COUNT(tiers));
    uint32_t column = hf_take_line_number(&text);
    uint32_t line = hf_take_line_number(&text);
    size_t space = space_before_script(text);
    if (space == HF_NOT_FOUND)
        space = text.length;
    return hf_intern_script_function(profile, hf_text_take(text, space),
                                     hf_text_drop(text, space + 1), line ? line : column,
                                     line ? column : 0);
}

/* `text` is like 'Elixir.Mod':'valid?'/1, or global::stub. */
static uint32_t intern_erlang_function(hf_profile *profile, hf_text text)
{
    hf_sink name = {0};
    while (text.length)
        hf_sink_write(&name, hf_text_split(&text, '\''));
    text = hf_sink_contents(&name);
    uint32_t frame = hf_intern_name(
        profile, text, hf_text_contains(text, "/") ? HF_KIND_APP_CODE : HF_KIND_RUNTIME_CODE);
    hf_sink_free(&name);
    return frame;
}

uint32_t hf_intern_jit_symbol(hf_profile *profile, hf_text symbol)
{
    static const char *const functions[] = {
        "JS:", "LazyCompile:", "InterpretedFunction:", "Function:", "Script:", "Eval:"};
    static const char *const runtime[] = {
        "Builtin:", "Builtins_", "BytecodeHandler:", "Handler:", "Stub:", "RegExp:"};
    hf_text rest = symbol;
    if (consume_any(&rest, functions, HF_COUNT(functions)))
        return hf_text_starts(rest, ":") ? HF_NONE : intern_v8_function(profile, rest);
    if (consume_any(&rest, runtime, HF_COUNT(runtime)))
        return hf_text_starts(rest, ":") ? HF_NONE
                                         : hf_intern_name(profile, symbol, HF_KIND_RUNTIME_CODE);
    if (hf_text_consume(&rest, "$") && hf_text_contains(rest, ":") && !hf_text_contains(rest, "$"))
        return intern_erlang_function(profile, rest);
    return HF_NONE;
}

uint32_t hf_intern_windows_symbol(hf_profile *profile, hf_text symbol)
{
    hf_text rest = symbol;
    hf_text module = hf_text_split(&rest, '!');
    bool in_kernel = hf_text_ends(module, ".sys") || hf_text_starts(module, "ntoskrnl") ||
                     hf_text_starts(module, "ntkrnl") || hf_text_is(module, "hal.dll");
    return hf_intern_name(profile, symbol, in_kernel ? HF_KIND_KERNEL_CODE : HF_KIND_NATIVE_CODE);
}

/* Cuts from the end, which leaves "(anonymous namespace)", "operator()" and Go's ".(*T)." whole. */
static hf_text without_arguments(hf_text symbol)
{
    static const char *const qualifiers[] = {" &&", " &", " volatile", " const"};
    hf_text text = symbol;
    for (size_t i = 0; i < HF_COUNT(qualifiers); i++)
        text.length -= hf_text_ends(text, qualifiers[i]) ? strlen(qualifiers[i]) : 0;
    if (!hf_text_ends(text, ")"))
        return symbol;
    size_t depth = 0;
    do {
        char c = text.data[--text.length];
        depth += (size_t)(c == ')') - (size_t)(c == '(');
    } while (depth && text.length);
    bool is_name = !text.length || hf_text_ends(text, "operator") || hf_text_ends(text, " ");
    return is_name ? symbol : text;
}

void hf_write_native_name(hf_sink *sink, hf_text symbol)
{
    static const char *const escapes[][2] = {
        {"$LT$", "<"},  {"$GT$", ">"},  {"$RF$", "&"},  {"$BP$", "*"},  {"$LP$", "("},
        {"$RP$", ")"},  {"$C$", ","},   {"$SP$", "@"},  {"$u20$", " "}, {"$u27$", "'"},
        {"$u2b$", "+"}, {"$u3b$", ";"}, {"$u5b$", "["}, {"$u5d$", "]"}, {"$u7b$", "{"},
        {"$u7d$", "}"}, {"..", "::"},
    };
    enum { HASH_LENGTH = sizeof "::h0123456789abcdef" - 1 };
    hf_text hash = hf_text_drop(symbol, symbol.length - HF_MIN(symbol.length, HASH_LENGTH));
    uint64_t ignored = 0;
    if (symbol.length <= HASH_LENGTH || !hf_text_consume(&hash, "::h") ||
        !hf_text_to_u64(&ignored, hash, 16)) {
        hf_sink_write(sink, without_arguments(symbol));
        return;
    }
    symbol.length -= HASH_LENGTH;
    while (symbol.length) {
        symbol = hf_text_drop(symbol, hf_text_starts(symbol, "_$"));
        size_t i = 0;
        while (i < HF_COUNT(escapes) && !hf_text_consume(&symbol, escapes[i][0]))
            i++;
        hf_sink_write(sink,
                      i < HF_COUNT(escapes) ? hf_text_of(escapes[i][1]) : hf_text_take(symbol, 1));
        symbol = hf_text_drop(symbol, i == HF_COUNT(escapes));
    }
}

hf_frame_kind hf_kind_of_source(hf_text file)
{
    static const char *const endings[] = {".js",  ".mjs", ".cjs", ".jsx", ".ts",
                                          ".mts", ".tsx", ".rb",  ".py",  ".php"};
    bool is_script = hf_text_starts(file, "node:") || hf_text_contains(file, "://");
    for (size_t i = 0; i < HF_COUNT(endings); i++)
        is_script |= hf_text_ends(file, endings[i]);
    return is_script ? hf_kind_of_script(file) : HF_KIND_NATIVE_CODE;
}
