#include "heapsnap/remap/remap.h"

#include "base/bits.h"
#include "base/privacy.h"
#include "heapsnap/owners/files.h"
#include "heapsnap/remap/blocks.h"
#include "heapsnap/remap/remapper.h"
#include "heapsnap/values.h"
#include "sourcemap/files.h"

static uint32_t file_at(hf_remapper *r, uint32_t url_string)
{
    hf_text url = hf_without_system_prefix(hf_graph_string(r->graph, url_string));
    if (hf_kind_of_script(url) == HF_KIND_RUNTIME_CODE)
        return HF_NONE;
    uint32_t file = hf_strings_intern(&r->urls, hf_path_of_url(url));
    if (file == r->files.count)
        HF_PUSH(&r->files, (hf_generated_file){0});
    return file;
}

static void sort_into_files(hf_remapper *r)
{
    const hf_graph *graph = r->graph;
    r->file_of_script = HF_NEW(uint32_t, graph->scripts.count);
    HF_RESERVE(&r->files, graph->scripts.count);
    for (uint32_t i = 0; i < graph->scripts.count; i++) {
        uint32_t file = r->file_of_script[i] = file_at(r, graph->scripts.items[i].name);
        if (file != HF_NONE)
            HF_PUSH(&r->files.items[file].scripts, i);
    }
    for (uint32_t i = 0; i < graph->locations.count; i++) {
        uint32_t file = r->file_of_script[graph->locations.items[i].script];
        if (file != HF_NONE)
            HF_PUSH(&r->files.items[file].locations, i);
    }
    for (uint32_t i = 0; i < graph->trace_functions.count; i++) {
        hf_trace_function function = graph->trace_functions.items[i];
        uint32_t file =
            function.line && function.column ? file_at(r, function.script_name) : HF_NONE;
        if (file != HF_NONE)
            HF_PUSH(&r->files.items[file].trace_functions, i);
    }
}

/* This takes a pass over the heap, so it waits for the first map. */
static void survey_nodes(hf_remapper *r)
{
    const hf_graph *graph = r->graph;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint32_t location = graph->location[node];
        uint32_t file = location == HF_NONE
                            ? HF_NONE
                            : r->file_of_script[graph->locations.items[location].script];
        if (file != HF_NONE)
            HF_PUSH(&r->files.items[file].nodes, node);
        uint32_t info = graph->type[node] == HF_NODE_CODE
                            ? hf_field(graph, node, HF_WORD_NAME_OR_SCOPE_INFO)
                            : HF_NONE;
        if (info != HF_NONE && graph->type[info] != HF_NODE_STRING)
            hf_map_put(&r->creators, info, node);
    }
}

static hf_position position_of_trace_function(hf_trace_function function)
{
    return (hf_position){function.line - 1, function.column - 1};
}

hf_script_facts hf_facts_of_script(const hf_graph *graph, hf_text url, uint32_t script)
{
    hf_script_facts facts = {.url = url};
    uint32_t source = hf_field(graph, script, HF_WORD_SOURCE);
    /* A loader joins its wrapper to the text, and V8 then flattens that rope into its first half.
     */
    if (source != HF_NONE && graph->type[source] == HF_NODE_ROPE)
        source = hf_field(graph, source, HF_WORD_FIRST);
    if (source != HF_NONE && graph->type[source] == HF_NODE_STRING && !graph->salvaged) {
        facts.source = hf_node_text(graph, source);
        /* V8 cuts text at a count of characters, each of which is one to three bytes here. */
        size_t length = facts.source.length;
        facts.has_whole_source = length && hf_field(graph, source, HF_WORD_TRUNCATED) == HF_NONE &&
                                 (length < HF_CUT_STRING_UNITS || length > 3 * HF_CUT_STRING_UNITS);
    }
    return facts;
}

hf_mapped_script *hf_reopen_map(const hf_graph *graph, const hf_script_facts *facts)
{
    hf_warnings given_before = {0};
    hf_map_finder finder = {.shelf = graph->shelf,
                            .cache = graph->map_cache,
                            .follows_comments = true,
                            .warnings = &given_before};
    hf_mapped_script *script = hf_find_mapped_script(&finder, facts);
    finder.shelf = (hf_map_shelf){0};
    hf_map_finder_close(&finder);
    hf_names_clear(&given_before);
    return script;
}

static hf_script_facts facts_of(const hf_remapper *r, uint32_t number)
{
    const hf_graph *graph = r->graph;
    const hf_generated_file *file = &r->files.items[number];
    uint32_t script =
        file->scripts.count ? graph->scripts.items[file->scripts.items[0]].node : HF_NONE;
    hf_script_facts facts = hf_facts_of_script(graph, hf_strings_get(&r->urls, number), script);
    facts.wants_variables = true;
    for (size_t i = 0; i < file->locations.count; i++)
        HF_PUSH(&facts.functions, hf_position_of_location(graph, file->locations.items[i]));
    for (size_t i = 0; i < file->trace_functions.count; i++)
        HF_PUSH(&facts.functions,
                position_of_trace_function(
                    graph->trace_functions.items[file->trace_functions.items[i]]));
    return facts;
}

/* The string for the original name of the function here, which V8 calls `name`. */
static uint32_t original_name(hf_remapper *r, hf_position position, uint32_t string, hf_text name)
{
    hf_write_original_name(hf_sink_reset(&r->text), r->script, position, name);
    return hf_text_equal(hf_sink_contents(&r->text), name)
               ? string
               : hf_remap_string(r, hf_sink_contents(&r->text));
}

void hf_rename_shared(hf_remapper *r, uint32_t shared, hf_position position)
{
    uint32_t *name = shared == HF_NONE ? NULL : &r->graph->name[shared];
    if (name && !hf_is_remapped(r, *name) && r->graph->type[shared] == HF_NODE_CODE)
        *name =
            original_name(r, position, *name, hf_function_name(hf_graph_string(r->graph, *name)));
}

static void rename_nodes(hf_remapper *r, const hf_indexes *nodes)
{
    hf_graph *graph = r->graph;
    hf_map names = {0};
    for (size_t i = 0; i < nodes->count; i++) {
        uint32_t node = nodes->items[i];
        uint32_t old = graph->name[node];
        bool is_closure = graph->type[node] == HF_NODE_CLOSURE;
        if (!is_closure && graph->type[node] != HF_NODE_OBJECT)
            continue;
        hf_position position = hf_position_of_location(graph, graph->location[node]);
        uint64_t *name = hf_map_slot(&names, hf_pair(graph->location[node], old));
        if (*name == HF_MAP_ABSENT)
            *name = original_name(r, position, old, hf_graph_string(graph, old));
        graph->name[node] = (uint32_t)*name;
        if (is_closure && *name != old)
            hf_rename_shared(r, hf_field(graph, node, HF_WORD_SHARED), position);
    }
    hf_map_clear(&names);
}

static uint32_t source_name(hf_remapper *r, uint32_t source)
{
    return hf_remap_string(r, hf_strings_get(&r->script->paths, source));
}

static uint32_t script_named(hf_remapper *r, uint32_t name, uint32_t id)
{
    uint64_t *script = hf_map_slot(&r->scripts, hf_pair(name, id));
    if (*script == HF_MAP_ABSENT) {
        *script = r->graph->scripts.count;
        HF_PUSH(&r->graph->scripts, (hf_script){name, HF_NONE, id});
    }
    return (uint32_t)*script;
}

/* A source's id is the same in every snapshot, as V8's are within a process, and above them. */
hf_location hf_location_of_origin(hf_remapper *r, hf_original origin)
{
    uint32_t id = (uint32_t)hf_text_hash(hf_strings_get(&r->script->paths, origin.source)) |
                  HF_ORIGINAL_SCRIPT;
    return (hf_location){script_named(r, source_name(r, origin.source), id), origin.line,
                         origin.column};
}

static void move_places(hf_remapper *r, const hf_generated_file *file)
{
    hf_graph *graph = r->graph;
    for (size_t i = 0; i < file->locations.count; i++) {
        hf_location *location = &graph->locations.items[file->locations.items[i]];
        hf_original origin =
            hf_function_origin(r->script, hf_position_of_location(graph, file->locations.items[i]));
        hf_script generated = graph->scripts.items[location->script];
        if (origin.source == HF_NONE) /* it stays in the generated file, which may be renamed */
            location->script = script_named(
                r,
                r->script->local_path ? hf_remap_string(r, hf_text_of(r->script->local_path))
                                      : generated.name,
                generated.id);
        else
            *location = hf_location_of_origin(r, origin);
    }
    for (size_t i = 0; i < file->trace_functions.count; i++) {
        hf_trace_function *function = &graph->trace_functions.items[file->trace_functions.items[i]];
        hf_position position = position_of_trace_function(*function);
        hf_original origin = hf_function_origin(r->script, position);
        function->name =
            original_name(r, position, function->name, hf_graph_string(graph, function->name));
        if (origin.source != HF_NONE)
            *function = (hf_trace_function){function->name, source_name(r, origin.source),
                                            origin.line, origin.column};
    }
}

static void rename_scripts(hf_remapper *r, const hf_indexes *scripts)
{
    uint32_t name = HF_NONE;
    if (r->script->sole_source != HF_NONE)
        name = source_name(r, r->script->sole_source);
    else if (r->script->local_path)
        name = hf_remap_string(r, hf_text_of(r->script->local_path));
    for (size_t i = 0; name != HF_NONE && i < scripts->count; i++)
        r->graph->scripts.items[scripts->items[i]].name = name;
}

/* The folder of the package with the most code in the script; empty if the app has any there. */
static hf_text main_package(const hf_mapped_script *script)
{
    uint32_t source_count = hf_strings_count(&script->paths);
    uint64_t *weights = HF_NEW_ZEROED(uint64_t, source_count);
    for (size_t i = 0; i < script->map.mappings.count; i++)
        if (script->map.mappings.items[i].source != HF_NONE)
            weights[script->map.mappings.items[i].source]++;
    hf_map by_package = {0};
    hf_text best = {0};
    uint64_t most = 0;
    for (uint32_t i = 0; i < source_count; i++) {
        hf_text folder = hf_package_folder(hf_strings_get(&script->paths, i));
        uint64_t weight = !folder.length && weights[i]
                              ? UINT64_MAX
                              : hf_map_add(&by_package, hf_text_hash(folder) >> 1, weights[i]);
        best = weight > most ? folder : best;
        most = HF_MAX(most, weight);
    }
    hf_map_clear(&by_package);
    hf_free(weights);
    return best;
}

static void note_bundle(hf_remapper *r, const hf_indexes *scripts)
{
    hf_text package = main_package(r->script);
    hf_sink_printf(hf_sink_reset(&r->text), "%.*s%s" HF_BUNDLES_FILE, HF_TEXT_ARGS(package),
                   package.length ? "/" : "");
    for (size_t i = 0; i < scripts->count; i++)
        hf_map_put(&r->graph->bundles, scripts->items[i],
                   hf_remap_string(r, hf_sink_contents(&r->text)));
    for (uint32_t i = 0; scripts->count && i < hf_strings_count(&r->script->paths); i++)
        HF_PUSH(&r->graph->bundled_sources,
                (hf_bundled_source){scripts->items[0], source_name(r, i)});
}

static bool has_inline_map(const hf_graph *graph, uint32_t script)
{
    HF_FOR_EDGES (edge, graph, script)
        if (graph->type[hf_edge_to(graph, edge)] == HF_NODE_STRING &&
            hf_edge_word(graph, edge) != HF_WORD_NAME &&
            hf_text_starts(hf_node_text(graph, hf_edge_to(graph, edge)), "data:application/json"))
            return true;
    return false;
}

/*
 * A loader such as tsx or Jest runs a compiled text under the name of its source, with a map that
 * V8 cuts short. Its lines would pass for the source's. A file that was compiled on disk has the
 * whole map, so one that is here and gave none is such a source; so is any that is not JavaScript.
 */
static void note_compiled(hf_remapper *r, const hf_map_finder *finder, uint32_t number)
{
    const hf_indexes *scripts = &r->files.items[number].scripts;
    for (size_t i = 0; i < scripts->count; i++) {
        uint32_t node = r->graph->scripts.items[scripts->items[i]].node;
        if (node == HF_NONE || !has_inline_map(r->graph, node))
            continue;
        hf_text url = hf_strings_get(&r->urls, number);
        char *path = hf_text_copy(url);
        bool is_javascript = hf_text_ends(url, "js");
        if (is_javascript ? finder->follows_comments && hf_read_code_file(&r->text, path)
                          : hf_is_script_file(url))
            hf_map_put(&r->graph->compiled, scripts->items[i], true);
        hf_free(path);
    }
}

static void remap_file(hf_remapper *r, hf_map_finder *finder, uint32_t number)
{
    hf_script_facts facts = facts_of(r, number);
    r->script = hf_find_mapped_script(finder, &facts);
    hf_free(facts.functions.items);
    if (!r->script) {
        note_compiled(r, finder, number);
        return;
    }
    if (!r->has_found_map) {
        survey_nodes(r);
        for (size_t i = 0; i < r->graph->locations.count; i++)
            HF_PUSH(&r->graph->generated_locations, r->graph->locations.items[i]);
    }
    r->has_found_map = true;
    const hf_generated_file *file = &r->files.items[number];
    rename_nodes(r, &file->nodes);
    hf_restore_scopes(r, &file->nodes);
    hf_restore_module_exports(r, facts.url);
    move_places(r, file);
    rename_scripts(r, &file->scripts);
    if (r->script->sole_source == HF_NONE && hf_kind_of_script(facts.url) == HF_KIND_APP_CODE)
        note_bundle(r, &file->scripts);
    hf_map_cache_keep(finder->cache, r->script);
}

/* A new name is never one of V8's words, even if the program has a class called Map. */
static void keep_strings(hf_remapper *r)
{
    hf_graph *graph = r->graph;
    HF_RESIZE(graph->word, hf_strings_count(&graph->strings) + hf_strings_count(&r->added));
    for (uint32_t i = 0; i < hf_strings_count(&r->added); i++)
        graph->word[hf_strings_append(&graph->strings, hf_strings_get(&r->added, i))] =
            HF_WORD_NONE;
}

/* The app's functions that start far into their lines. The caller frees the set, or gets NULL. */
static hf_bits *far_locations(const hf_remapper *r)
{
    hf_bits *locations = NULL;
    for (uint32_t number = 0; number < r->files.count; number++) {
        const hf_indexes *own = &r->files.items[number].locations;
        hf_text url = hf_strings_get(&r->urls, number);
        /* WebAssembly's functions have numbers for names, and offsets for columns. */
        bool is_app = hf_kind_of_script(url) == HF_KIND_APP_CODE && !hf_text_starts(url, "wasm:");
        for (size_t i = 0; is_app && i < own->count; i++) {
            if (r->graph->locations.items[own->items[i]].column <= HF_MINIFIED_COLUMN)
                continue;
            locations = locations ? locations : hf_bits_new(r->graph->locations.count);
            hf_bits_add(locations, own->items[i]);
        }
    }
    return locations;
}

static void advise_source_map(const hf_remapper *r, hf_map_finder *finder)
{
    const hf_graph *graph = r->graph;
    hf_bits *candidates = far_locations(r);
    if (!candidates)
        return;
    hf_bits *counted = hf_bits_new(graph->locations.count);
    size_t *counts = HF_NEW_ZEROED(size_t, r->files.count);
    uint32_t worst = 0;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint32_t location = graph->location[node];
        if (location == HF_NONE || !hf_bits_has(candidates, location) ||
            !hf_looks_minified(hf_node_text(graph, node),
                               graph->locations.items[location].column) ||
            !hf_bits_claim(counted, location))
            continue;
        uint32_t file = r->file_of_script[graph->locations.items[location].script];
        worst = ++counts[file] > counts[worst] ? file : worst;
    }
    hf_advise_source_map(finder, hf_strings_get(&r->urls, worst), counts[worst]);
    hf_free(counts);
    hf_free(counted);
    hf_free(candidates);
}

static void clear(hf_remapper *r)
{
    for (size_t i = 0; i < r->files.count; i++) {
        hf_free(r->files.items[i].scripts.items);
        hf_free(r->files.items[i].locations.items);
        hf_free(r->files.items[i].trace_functions.items);
        hf_free(r->files.items[i].nodes.items);
    }
    hf_free(r->files.items);
    hf_strings_clear(&r->urls);
    hf_free(r->file_of_script);
    hf_strings_clear(&r->added);
    hf_map_clear(&r->scripts);
    hf_map_clear(&r->variables);
    hf_map_clear(&r->creators);
    hf_sink_free(&r->text);
    hf_free(r->scopes.items);
}

void hf_remap_graph(hf_graph *graph, hf_map_finder *finder)
{
    hf_remapper r = {.graph = graph};
    hf_name_block_variables(graph);
    sort_into_files(&r);
    for (uint32_t file = 0; file < r.files.count; file++)
        remap_file(&r, finder, file);
    if (r.has_found_map) {
        keep_strings(&r);
        hf_rename_variables(&r);
    }
    if (!finder->has_app_map)
        advise_source_map(&r, finder);
    graph->map_cache = finder->cache;
    graph->shelf = finder->shelf;
    finder->shelf = (hf_map_shelf){0};
    clear(&r);
}
