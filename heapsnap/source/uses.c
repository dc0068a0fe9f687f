#include "heapsnap/source/uses.h"

#include "js/calls.h"
#include "js/modules.h"

/* With more candidates than this, none of them is worth showing. */
enum { MOST_CANDIDATES = 64 };

static void add_call(hf_spots *out, uint32_t script, const hf_js_call *call)
{
    if (out->count < MOST_CANDIDATES)
        HF_PUSH(out, (hf_spot){script, call->callee});
}

void hf_find_calls_through(hf_spots *out, hf_sources *sources, hf_spot declaration, hf_text method)
{
    const hf_js_index *index = hf_script_index(sources, declaration.script);
    HF_FOR_MENTIONS (at, index, method) {
        const hf_js_call *call = hf_call_at(index, at);
        if (call && call->is_method &&
            hf_declaring_token(index, call->variable) == declaration.token)
            add_call(out, declaration.script, call);
    }
    hf_drop_idle(out, sources);
}

typedef struct {
    const char *callee;
    const char *clue; /* a text that any script with such a call has */
    bool (*fits)(const hf_outline *outline, const hf_js_call *call, const char *clue);
} call_query;

static void find_everywhere(hf_spots *out, hf_sources *sources, call_query query)
{
    for (uint32_t script = 0; script < hf_script_count(sources); script++) {
        const hf_js_index *index = hf_index_with_word(sources, script, hf_text_of(query.clue));
        if (!index)
            continue;
        HF_FOR_MENTIONS (at, index, hf_text_of(query.callee)) {
            const hf_js_call *call = hf_call_at(index, at);
            if (call && query.fits(index->outline, call, query.clue))
                add_call(out, script, call);
        }
    }
    hf_drop_idle(out, sources);
}

static bool is_method(const hf_outline *outline, const hf_js_call *call, const char *clue)
{
    (void)outline;
    (void)clue;
    return call->is_method;
}

static bool is_method_of(const hf_outline *outline, const hf_js_call *call, const char *object)
{
    return hf_text_is(hf_token_text(outline, call->object), object);
}

void hf_find_calls(hf_spots *out, hf_sources *sources, const char *object, const char *method)
{
    find_everywhere(out, sources,
                    object ? (call_query){method, object, is_method_of}
                           : (call_query){method, method, is_method});
}

static bool is_construction(const hf_outline *outline, const hf_js_call *call, const char *clue)
{
    (void)outline;
    (void)clue;
    return call->is_construction;
}

void hf_find_constructions(hf_spots *out, hf_sources *sources, const char *class_name)
{
    find_everywhere(out, sources, (call_query){class_name, class_name, is_construction});
}

static bool is_computed(const hf_outline *outline, const hf_js_call *call, const char *clue)
{
    (void)clue;
    return !call->is_method && !hf_first_string_argument(outline, call).length;
}

void hf_find_computed_imports(hf_spots *out, hf_sources *sources)
{
    find_everywhere(out, sources, (call_query){"import", "import(", is_computed});
}

void hf_find_subscriptions(hf_spots *out, hf_sources *sources, uint32_t script, const char *methods,
                           hf_text event)
{
    const hf_js_index *index = hf_script_index(sources, script);
    for (size_t i = 0; index && i < index->calls.count; i++) {
        const hf_js_call *call = &index->calls.items[i];
        if (hf_text_equal(hf_event_argument(index->outline, call), event) &&
            hf_is_listed(hf_token_text(index->outline, call->callee), methods) &&
            !hf_ends_in_function(index->outline, call))
            add_call(out, script, call);
    }
    hf_drop_idle(out, sources);
}

hf_text hf_event_of_call(hf_sources *sources, hf_spot callee)
{
    const hf_js_index *index = hf_script_index(sources, callee.script);
    const hf_js_call *call = hf_call_at(index, callee.token);
    return call ? hf_event_argument(index->outline, call) : (hf_text){0};
}

void hf_find_variable_uses(hf_spots *out, hf_sources *sources, hf_spot declaration)
{
    const hf_js_index *index = hf_script_index(sources, declaration.script);
    size_t found = 0;
    for (size_t i = 0; i < index->calls.count && found <= MOST_CANDIDATES; i++) {
        if (hf_declaring_token(index, index->calls.items[i].variable) != declaration.token)
            continue;
        found++;
        hf_spot spot = {declaration.script, index->calls.items[i].callee};
        if (!hf_spot_is_cold(sources, spot))
            HF_PUSH(out, spot);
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

hf_text hf_package_of_callee(hf_sources *sources, hf_spot callee)
{
    const hf_js_index *index = hf_script_index(sources, callee.script);
    const hf_js_call *call = hf_call_at(index, callee.token);
    if (!call || call->variable == HF_NONE)
        return (hf_text){0};
    hf_spot declaration = {callee.script, hf_declaring_token(index, call->variable)};
    if (declaration.token != HF_NONE && hf_script_is_bundle(sources, callee.script)) {
        hf_text bundled = hf_package_in_path(hf_line_of_spot(sources, declaration).path);
        if (bundled.length)
            return bundled;
    }
    return package_in_specifier(hf_import_of(index, call->variable).specifier);
}

static bool is_in_app(hf_sources *sources, hf_spot spot)
{
    hf_text path = hf_line_of_spot(sources, spot).path;
    return path.length && hf_kind_of_script(path) == HF_KIND_APP_CODE;
}

void hf_find_package_uses(hf_spots *out, hf_sources *sources, hf_text package)
{
    size_t found = 0;
    for (uint32_t script = 0; script < hf_script_count(sources); script++) {
        if (hf_kind_of_script(hf_script_url(sources, script)) != HF_KIND_APP_CODE)
            continue;
        const hf_js_index *index = hf_script_is_bundle(sources, script)
                                       ? hf_script_index(sources, script)
                                       : hf_index_with_word(sources, script, package);
        for (size_t i = 0; index && i < index->calls.count && found <= MOST_CANDIDATES; i++) {
            hf_spot spot = {script, index->calls.items[i].callee};
            if (!is_in_app(sources, spot) ||
                !hf_text_equal(hf_package_of_callee(sources, spot), package))
                continue;
            found++;
            if (!hf_spot_is_cold(sources, spot))
                HF_PUSH(out, spot);
        }
    }
    if (found > MOST_CANDIDATES)
        out->count = 0;
}
