#include "heapsnap/names/names.h"

#include "base/parallel.h"
#include "base/phase.h"
#include "base/privacy.h"
#include "heapsnap/names/evidence.h"

typedef struct {
    const hf_graph *graph;
    hf_map names;
    bool has_bytecode;
} search;

static void search_code(void *context)
{
    search *s = context;
    s->has_bytecode = hf_add_names_in_code(&s->names, s->graph);
}

static void search_sources(void *context)
{
    search *s = context;
    hf_add_names_in_sources(&s->names, s->graph);
}

/* The language, Node and Chrome make these in native code, in programs that never mention them. */
static void add_builtin_names(hf_map *names)
{
    static const char builtins[] =
        ",__proto__,constructor,prototype,length,name,message,stack,cause,errors,lastIndex,index,"
        "input,groups,arguments,caller,callee,raw,default,exports,value,done,global,globalThis,"
        "undefined,anonymous,NaN,Infinity,Iterator,Iterator Helper,Async-from-Sync Iterator,"
        "versions,variables,target_defaults,node_library_files,errno,signals,zlib,colors,asyncWrap,"
        "asyncWrapProviders,Providers,http_parser,TypedArrayPrototype,chrome";
    for (hf_text rest = hf_text_of(builtins); rest.length;)
        hf_add_name(names, hf_text_split(&rest, ','));
}

static void find_names(void *context)
{
    const hf_graph *graph = *(const hf_graph **)context;
    hf_own_names *names = graph->own_names;
    if (graph->has_redacted_keys) {
        names->rule = HF_NAMES_REDACTED;
        return;
    }
    hf_phase phase = hf_phase_begin("names");
    search code = {.graph = graph};
    search sources = {.graph = graph};
    /* Sources go first, so that their text is freed before other analyses need the memory. */
    hf_run_both((hf_job){search_sources, &sources}, (hf_job){search_code, &code});
    for (size_t i = 0; i < sources.names.capacity; i++)
        if (sources.names.entries[i].key != HF_MAP_ABSENT)
            hf_map_put(&code.names, sources.names.entries[i].key, true);
    hf_map_clear(&sources.names);
    add_builtin_names(&code.names);
    names->hashes = code.names;
    names->rule = code.has_bytecode ? HF_NAMES_BY_EVIDENCE : HF_NAMES_BY_SPELLING;
    hf_add_fields_of_records(names, graph);
    hf_phase_end(phase);
}

const hf_own_names *hf_find_own_names(const hf_graph *graph)
{
    hf_run_once(&graph->own_names->search, (hf_job){find_names, &graph});
    return graph->own_names;
}

static bool is_identifier(hf_text name)
{
    return !hf_text_contains(name, ".") && !hf_text_contains(name, "-") &&
           !hf_text_contains(name, ":");
}

static bool has_evidence(const hf_own_names *names, hf_text name)
{
    return names->rule == HF_NAMES_REDACTED || hf_has_name(&names->hashes, name) ||
           hf_text_starts(name, "Symbol.") || hf_text_starts(name, "nodejs.") ||
           (names->rule == HF_NAMES_BY_SPELLING && is_identifier(name));
}

static bool is_name_among(const hf_own_names *names, hf_text name)
{
    return has_evidence(names, name) && !hf_name_is_data(name);
}

bool hf_is_own_name(const hf_graph *graph, hf_text name)
{
    return is_name_among(hf_find_own_names(graph), name);
}

/* `const kSocket = Symbol('socket')` leaves its variable behind when its bytecode is gone. */
static bool has_variable_for(const hf_own_names *names, hf_text description)
{
    char name[HF_LONGEST_KEY + 1] = "k";
    if (!description.length || description.length >= sizeof name)
        return false;
    memcpy(name + 1, description.data, description.length);
    name[1] = (char)(name[1] & ~' ');
    return hf_has_name(&names->hashes, (hf_text){name, description.length + 1});
}

static bool is_description_among(const hf_own_names *names, hf_text description)
{
    return (has_evidence(names, description) || has_variable_for(names, description)) &&
           !hf_name_is_data(description);
}

bool hf_is_key_among(const hf_own_names *names, hf_text name)
{
    hf_text key = name;
    bool is_accessor = hf_text_consume(&key, "get ") || hf_text_consume(&key, "set ");
    if (is_accessor && is_name_among(names, name)) /* which is its function's too */
        return true;
    hf_text description;
    return hf_parse_symbol_key(&description, key) ? is_description_among(names, description)
                                                  : is_name_among(names, key);
}

bool hf_is_own_key(const hf_graph *graph, hf_text name)
{
    return hf_is_key_among(hf_find_own_names(graph), name);
}

bool hf_is_spelled_as_key(hf_text name)
{
    (void)(hf_text_consume(&name, "get ") || hf_text_consume(&name, "set "));
    (void)hf_parse_symbol_key(&name, name);
    return !hf_name_is_data(name);
}

bool hf_is_own_class(const hf_graph *graph, hf_text name)
{
    /* Only iterators are named with spaces, as "RegExp String Iterator" is. */
    if (!hf_text_contains(name, "Iterator") && !hf_text_equal(hf_public_function_name(name), name))
        return false;
    const hf_own_names *names = hf_find_own_names(graph);
    if (has_evidence(names, name))
        return true;
    while (name.length) {
        hf_text word = hf_next_word(&name);
        if (!has_evidence(names, word) && !hf_is_language_class(word))
            return false;
    }
    return true;
}
