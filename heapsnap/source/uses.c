#include "heapsnap/source/uses.h"

/* More candidates than this say nothing, and checking each takes a pass over its script. */
enum { MOST_CANDIDATES = 64, LONGEST_IMPORT = 200 };

static const hf_outline *outline_of(hf_sources *sources, uint32_t script)
{
    return hf_script_syntax(sources, script).outline;
}

/* The `a` of `a.b.c(…)`, given its `c`; HF_NONE if that is no call, or starts with no variable. */
static uint32_t root_of_call(const hf_outline *outline, uint32_t callee)
{
    bool has_arguments = hf_token_is(outline, callee + 1, "(") &&
                         !hf_token_is(outline, outline->tokens.items[callee + 1].partner + 1, "{");
    bool is_tag = hf_text_starts(hf_token_text(outline, callee + 1), "`");
    if (!hf_token_has_type(outline, callee, HF_TOKEN_WORD) || (!has_arguments && !is_tag))
        return HF_NONE;
    uint32_t root = hf_member_start(outline, callee);
    bool is_variable = hf_token_has_type(outline, root, HF_TOKEN_WORD) &&
                       hf_token_ends_value(outline, root) && !hf_token_is(outline, root, "this");
    return is_variable ? root : HF_NONE;
}

static uint32_t declaration_of(const hf_outline *outline, uint32_t word)
{
    return hf_find_variable((hf_syntax){outline, NULL}, word, hf_token_text(outline, word));
}

static bool is_call_through(const hf_outline *outline, uint32_t callee, uint32_t declaration)
{
    uint32_t root = root_of_call(outline, callee);
    return root != HF_NONE &&
           hf_text_equal(hf_token_text(outline, root), hf_token_text(outline, declaration)) &&
           declaration_of(outline, root) == declaration;
}

static bool is_call_of(const hf_outline *outline, uint32_t token, hf_text method)
{
    return hf_text_equal(hf_token_text(outline, token), method) &&
           hf_token_is(outline, token - 1, ".") && hf_token_is(outline, token + 1, "(");
}

void hf_find_calls_through(hf_spots *out, hf_sources *sources, hf_spot declaration, hf_text method)
{
    const hf_outline *outline = outline_of(sources, declaration.script);
    for (uint32_t at = 0; at < outline->tokens.count && out->count < MOST_CANDIDATES; at++)
        if (is_call_of(outline, at, method) && is_call_through(outline, at, declaration.token))
            HF_PUSH(out, (hf_spot){declaration.script, at});
    hf_drop_idle(out, sources);
}

/* NULL unless the script's text is at hand, and may have the word. */
static const hf_outline *outline_with(hf_sources *sources, uint32_t script, const char *word)
{
    return hf_script_mentions(sources, script, hf_text_of(word)) ? outline_of(sources, script)
                                                                 : NULL;
}

void hf_find_calls(hf_spots *out, hf_sources *sources, const char *object, const char *method)
{
    for (uint32_t script = 0; script < hf_script_count(sources); script++) {
        const hf_outline *outline = outline_with(sources, script, object ? object : method);
        for (uint32_t at = 0; outline && at < outline->tokens.count; at++)
            if (is_call_of(outline, at, hf_text_of(method)) && out->count < MOST_CANDIDATES &&
                (!object || hf_token_is(outline, at - 2, object)))
                HF_PUSH(out, (hf_spot){script, at});
    }
    hf_drop_idle(out, sources);
}

/* A compiler writes `new (0, module.Name)()` for `new Name()`. */
static bool is_constructed(const hf_outline *outline, uint32_t name)
{
    uint32_t last = name + hf_token_is(outline, name + 1, ")");
    return hf_token_is(outline, last + 1, "(") &&
           hf_token_is(outline,
                       (last == name ? hf_member_start(outline, name)
                                     : outline->tokens.items[last].partner) -
                           1,
                       "new");
}

void hf_find_constructions(hf_spots *out, hf_sources *sources, const char *class_name)
{
    for (uint32_t script = 0; script < hf_script_count(sources); script++) {
        const hf_outline *outline = outline_with(sources, script, class_name);
        for (uint32_t at = 0; outline && at < outline->tokens.count; at++)
            if (hf_token_is(outline, at, class_name) && is_constructed(outline, at) &&
                out->count < MOST_CANDIDATES)
                HF_PUSH(out, (hf_spot){script, at});
    }
    hf_drop_idle(out, sources);
}

void hf_find_computed_imports(hf_spots *out, hf_sources *sources)
{
    for (uint32_t script = 0; script < hf_script_count(sources); script++) {
        const hf_outline *outline = outline_with(sources, script, "import(");
        for (uint32_t at = 0; outline && at < outline->tokens.count; at++)
            if (hf_token_is_keyword(outline, at, " import ") && hf_token_is(outline, at + 1, "(") &&
                !(hf_string_at(outline, at + 2).length && hf_token_is(outline, at + 3, ")")) &&
                out->count < MOST_CANDIDATES)
                HF_PUSH(out, (hf_spot){script, at});
    }
    hf_drop_idle(out, sources);
}

void hf_find_subscriptions(hf_spots *out, hf_sources *sources, uint32_t script, const char *methods,
                           hf_text event)
{
    const hf_outline *outline = outline_of(sources, script);
    for (uint32_t at = 0; outline && at < outline->tokens.count; at++) {
        if (!hf_token_is(outline, at + 1, "(") || !hf_token_is(outline, at + 3, ",") ||
            !hf_text_equal(hf_string_at(outline, at + 2), event) ||
            !hf_is_listed(hf_token_text(outline, at), methods))
            continue;
        uint32_t last = outline->tokens.items[at + 1].partner - 1;
        if (outline->tokens.items[last].block == outline->tokens.items[at].block &&
            out->count < MOST_CANDIDATES)
            HF_PUSH(out, (hf_spot){script, at});
    }
    hf_drop_idle(out, sources);
}

void hf_find_variable_uses(hf_spots *out, hf_sources *sources, hf_spot declaration)
{
    const hf_outline *outline = outline_of(sources, declaration.script);
    size_t found = 0;
    for (uint32_t at = 0; at < outline->tokens.count && found <= MOST_CANDIDATES; at++) {
        if (!is_call_through(outline, at, declaration.token))
            continue;
        found++;
        if (!hf_spot_is_cold(sources, (hf_spot){declaration.script, at}))
            HF_PUSH(out, (hf_spot){declaration.script, at});
    }
    if (found > MOST_CANDIDATES)
        out->count = 0;
}

/* "a" for "a/b" and "@a/b" for "@a/b/c"; empty for a file or a module of Node's. */
static hf_text package_in_specifier(hf_text specifier)
{
    if (!specifier.length || hf_is_one_of(specifier.data[0], "./#") ||
        hf_text_contains(specifier, ":"))
        return (hf_text){0};
    hf_text rest = specifier;
    size_t length = hf_text_split(&rest, '/').length;
    if (specifier.data[0] == '@')
        length += 1 + hf_text_split(&rest, '/').length;
    return hf_text_take(specifier, length);
}

/* The literal of `import … word … from 'x'`, or HF_NONE. */
static uint32_t imported_from(const hf_outline *outline, hf_text word)
{
    for (uint32_t start = 0; start < outline->tokens.count; start++) {
        if (!hf_token_is_keyword(outline, start, " import ") ||
            hf_token_is(outline, start + 1, "("))
            continue;
        bool has_word = false;
        uint32_t at = start + 1;
        for (; at < start + LONGEST_IMPORT && !hf_string_at(outline, at).length; at++)
            has_word |= hf_text_equal(hf_token_text(outline, at), word) &&
                        !hf_token_is(outline, at + 1, "as");
        if (has_word && hf_token_is(outline, at - 1, "from"))
            return at;
    }
    return HF_NONE;
}

/* The literal in the `require(…)` or `await import(…)` that a variable is given, or HF_NONE. */
static uint32_t required_from(const hf_outline *outline, uint32_t declaration)
{
    uint32_t pattern = hf_bracket_around(outline, declaration);
    if (!hf_token_is(outline, declaration + 1, "=") && hf_token_is(outline, pattern, "{"))
        declaration = outline->tokens.items[pattern].partner;
    uint32_t call = declaration + 2;
    call += hf_token_is(outline, call, "await");
    if (hf_token_is(outline, call + 2, "require")) /* a compiler's `interop(require('x'))` */
        call += 2;
    if (!hf_token_is(outline, declaration + 1, "=") || !hf_token_is(outline, call + 1, "(") ||
        !hf_is_listed(hf_token_text(outline, call), " require import "))
        return HF_NONE;
    uint32_t at = outline->tokens.items[call + 1].partner;
    while (at > call && !package_in_specifier(hf_string_at(outline, at)).length)
        at--;
    return at;
}

hf_text hf_package_of_callee(hf_sources *sources, hf_spot callee)
{
    const hf_outline *outline = outline_of(sources, callee.script);
    uint32_t root = root_of_call(outline, callee.token);
    if (root == HF_NONE)
        return (hf_text){0};
    hf_spot declaration = {callee.script, declaration_of(outline, root)};
    if (declaration.token != HF_NONE && hf_script_is_bundle(sources, callee.script)) {
        hf_text bundled = hf_package_in_path(hf_line_of_spot(sources, declaration).path);
        if (bundled.length)
            return bundled;
    }
    uint32_t literal = declaration.token == HF_NONE
                           ? imported_from(outline, hf_token_text(outline, root))
                           : required_from(outline, declaration.token);
    return package_in_specifier(hf_string_at(outline, literal));
}

static bool is_in_app(hf_sources *sources, hf_spot spot)
{
    hf_text path = hf_line_of_spot(sources, spot).path;
    return path.length && hf_kind_of_script(path) == HF_KIND_APP_CODE;
}

/* Looking up a name is a pass over its script, so a large app is given up on. */
void hf_find_package_uses(hf_spots *out, hf_sources *sources, hf_text package)
{
    enum { MOST_TOKENS_PASSED = 50000000 };
    int64_t allowance = MOST_TOKENS_PASSED;
    for (uint32_t script = 0; script < hf_script_count(sources) && allowance > 0; script++) {
        if (hf_kind_of_script(hf_script_url(sources, script)) != HF_KIND_APP_CODE ||
            (!hf_script_is_bundle(sources, script) &&
             !hf_script_mentions(sources, script, package)))
            continue;
        const hf_outline *outline = outline_of(sources, script);
        for (uint32_t at = 0; outline && at < outline->tokens.count && allowance > 0; at++) {
            hf_spot spot = {script, at};
            if (root_of_call(outline, at) == HF_NONE || !is_in_app(sources, spot))
                continue;
            allowance -= (int64_t)outline->tokens.count;
            if (hf_text_equal(hf_package_of_callee(sources, spot), package) &&
                !hf_spot_is_cold(sources, spot))
                HF_PUSH(out, spot);
        }
    }
    if (allowance <= 0)
        out->count = 0;
}
