/*
 * Finds the anchors. A file that was loaded more than once gets none: if its copies pile up,
 * whatever holds them is the leak.
 */
#include "heapsnap/owners/program.h"

#include "base/sort.h"
#include "heapsnap/owners/bundles.h"
#include "heapsnap/owners/modules.h"
#include "heapsnap/owners/realms.h"

typedef struct {
    hf_program *program;
    const hf_graph *graph;
    hf_indexes modules, builtin_modules, realms;
    uint32_t process;
    hf_map finished_files;
    hf_map copies; /* how many there are of each file's module, script, or scope of one layout */
} finder;

enum { MODULE_COPIES = 1, SCRIPT_COPIES };

static void add(finder *f, hf_anchor_type type, uint32_t node, uint32_t file)
{
    if (node != HF_NONE && !hf_map_has(&f->finished_files, file))
        HF_PUSH(&f->program->anchors, (hf_anchor){type, node, file, HF_NONE});
}

static uint32_t edge_count(const hf_graph *graph, uint32_t node)
{
    return node == HF_NONE ? 0 : graph->first_edge[node + 1] - graph->first_edge[node];
}

/* Jest gives each test file a copy of `process`. Node's C++ has a handle to the real one. */
static uint32_t process_among_handles(const hf_graph *graph, uint32_t handles)
{
    HF_FOR_EDGES (edge, graph, handles) {
        uint32_t node = hf_edge_to(graph, edge);
        if (graph->type[node] == HF_NODE_OBJECT && hf_node_word(graph, node) == HF_WORD_PROCESS)
            return node;
    }
    return HF_NONE;
}

static void add_socket(hf_program *program, uint32_t node)
{
    if (!program->sockets)
        program->sockets = hf_bits_new(program->graph->node_count);
    hf_bits_add(program->sockets, node);
}

static void survey(finder *f)
{
    const hf_graph *graph = f->graph;
    uint32_t native_process = HF_NONE;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (f->program->roles[node] == HF_ROLE_REALM)
            HF_PUSH(&f->realms, node);
        if (f->program->roles[node] == HF_ROLE_DOM)
            f->program->host = HF_ORIGIN_BROWSER;
        if (hf_node_is_string(graph, node))
            continue;
        hf_word word = hf_node_word(graph, node);
        if (word == HF_WORD_GLOBAL_HANDLES)
            native_process = process_among_handles(graph, node);
        if (word == HF_WORD_MODULE || word == HF_WORD_ES_MODULE)
            HF_PUSH(&f->modules, node);
        if (graph->type[node] != HF_NODE_OBJECT)
            continue;
        if (word == HF_WORD_BUILTIN_MODULE || word == HF_WORD_NATIVE_MODULE)
            HF_PUSH(&f->builtin_modules, node);
        else if (word == HF_WORD_SOCKET || word == HF_WORD_TLS_SOCKET)
            add_socket(f->program, node);
        else if (word == HF_WORD_BUN_GLOBAL)
            add(f, HF_ANCHOR_GLOBAL, node, HF_NONE);
        else if (word == HF_WORD_PROCESS && edge_count(graph, node) > edge_count(graph, f->process))
            f->process = node; /* its prototype has the same name */
    }
    if (native_process != HF_NONE)
        f->process = native_process;
}

static uint32_t file_of_module(const finder *f, uint32_t module)
{
    return hf_file_at(f->program->files, hf_module_url(f->graph, module));
}

static void anchor_export(finder *f, uint32_t file, hf_export export)
{
    const hf_files *files = f->program->files;
    hf_anchor anchor = {HF_ANCHOR_EXPORT, export.cell, file, export.name};
    uint64_t original =
        hf_map_get(&f->graph->exports, hf_export_key(hf_strings_get(&files->paths, file),
                                                     hf_graph_string(f->graph, export.name)));
    if (original != HF_MAP_ABSENT) {
        anchor.name = (uint32_t)(original >> 32);
        anchor.file = hf_file_at(files, hf_location_path(f->graph, (uint32_t)original));
    }
    if (anchor.file != HF_NONE)
        HF_PUSH(&f->program->anchors, anchor);
}

static void anchor_modules(finder *f)
{
    hf_exports exports = {0};
    for (size_t i = 0; i < f->modules.count; i++)
        hf_map_add(&f->copies, hf_pair(MODULE_COPIES, file_of_module(f, f->modules.items[i])), 1);
    for (size_t i = 0; i < f->modules.count; i++) {
        uint32_t module = f->modules.items[i];
        uint32_t file = file_of_module(f, module);
        if (file == HF_NONE || hf_map_has(&f->finished_files, file) ||
            hf_map_get(&f->copies, hf_pair(MODULE_COPIES, file)) > 1)
            continue;
        if (hf_node_word(f->graph, module) == HF_WORD_MODULE) {
            add(f, HF_ANCHOR_MODULE, module, file);
            continue;
        }
        hf_find_exports(&exports, f->graph, module);
        for (size_t j = 0; j < exports.count; j++)
            anchor_export(f, file, exports.items[j]);
    }
    hf_free(exports.items);
}

/* The built-in module whose id is "fs" has the script "node:fs". */
static void anchor_builtin_module(finder *f, uint32_t module)
{
    uint32_t name = hf_follow(f->graph, module, HF_EDGE_PROPERTY, HF_WORD_ID);
    if (name == HF_NONE)
        return;
    char *url = hf_format("node:%.*s", HF_TEXT_ARGS(hf_node_text(f->graph, name)));
    uint32_t file = hf_file_at(f->program->files, hf_text_of(url));
    if (file != HF_NONE)
        add(f, HF_ANCHOR_MODULE, module, file);
    hf_free(url);
}

static uint32_t file_of_scope(const finder *f, uint32_t scope)
{
    return hf_file_of_closure(f->program->files, f->graph, f->program->scopes.closure[scope]);
}

/* Reloading recompiles a file, so copies of its scope are told by their variables. */
static uint64_t layout_key(const finder *f, uint32_t scope, uint32_t file)
{
    const hf_graph *graph = f->graph;
    uint64_t key = file;
    uint32_t location = HF_NONE;
    HF_FOR_EDGES (edge, graph, scope) {
        if (hf_edge_type_of(graph, edge) != HF_EDGE_VARIABLE)
            continue;
        key = hf_mix(key) + hf_text_hash(hf_edge_text(graph, edge));
        if (location == HF_NONE && graph->declarations.count)
            location = hf_declaration_location(graph, scope, graph->edge_name[edge]);
    }
    if (location != HF_NONE) /* two modules of a bundle may have the same variables */
        key = hf_mix(key) + graph->locations.items[location].script;
    return hf_mix(key) >> 2 | (uint64_t)1 << 62;
}

/* Each file's own, and in a bundle each module's, if it has no other instance. */
static hf_indexes single_top_levels(const finder *f)
{
    const hf_graph *graph = f->graph;
    const hf_scopes *scopes = &f->program->scopes;
    hf_indexes found = {0};
    for (size_t i = 0; i < scopes->outermost.count; i++) {
        uint32_t scope = scopes->outermost.items[i];
        if (hf_scope_is_single(scopes, graph, scope) && !hf_map_has(&graph->calls, scope))
            HF_PUSH(&found, scope);
    }
    for (size_t i = 0; i < graph->top_levels.count; i++) {
        uint32_t scope = graph->top_levels.items[i];
        uint32_t outer = hf_field(graph, scope, HF_WORD_PREVIOUS);
        if (hf_scope_is_single(scopes, graph, scope) && outer != HF_NONE &&
            f->program->roles[outer] == HF_ROLE_SCOPE)
            HF_PUSH(&found, scope);
    }
    return found;
}

static void anchor_scopes(finder *f)
{
    hf_program *program = f->program;
    hf_indexes scopes = single_top_levels(f);
    uint32_t *files = HF_NEW(uint32_t, scopes.count);
    uint64_t *keys = HF_NEW(uint64_t, scopes.count);
    for (size_t i = 0; i < scopes.count; i++) {
        files[i] = file_of_scope(f, scopes.items[i]);
        keys[i] = layout_key(f, scopes.items[i], files[i]);
        hf_map_add(&f->copies, keys[i], 1);
    }
    for (size_t i = 0; i < scopes.count; i++) {
        uint32_t scope = scopes.items[i];
        if (files[i] == HF_NONE || hf_map_get(&f->copies, keys[i]) > 1)
            continue;
        uint32_t original =
            f->graph->declarations.count
                ? hf_find_variable_files(&program->variable_files, program->files, f->graph, scope)
                : HF_NONE;
        add(f, HF_ANCHOR_SCOPE, scope, original == HF_NONE ? files[i] : original);
    }
    hf_free(keys);
    hf_free(files);
    hf_free(scopes.items);
}

static void anchor_sources(finder *f)
{
    const hf_graph *graph = f->graph;
    uint32_t *files = HF_NEW(uint32_t, graph->scripts.count);
    for (size_t i = 0; i < graph->scripts.count; i++) {
        files[i] = hf_file_of_script(f->program->files, graph, graph->scripts.items[i].node);
        hf_map_add(&f->copies, hf_pair(SCRIPT_COPIES, files[i]), 1);
    }
    for (size_t i = 0; i < graph->scripts.count; i++)
        if (files[i] != HF_NONE && hf_map_get(&f->copies, hf_pair(SCRIPT_COPIES, files[i])) == 1)
            add(f, HF_ANCHOR_SOURCE, hf_field(graph, graph->scripts.items[i].node, HF_WORD_SOURCE),
                files[i]);
    hf_free(files);
}

static uint32_t global_of(const hf_graph *graph, uint32_t realm)
{
    uint32_t global = hf_field(graph, realm, HF_WORD_GLOBAL_OBJECT);
    return global != HF_NONE ? global : hf_field(graph, realm, HF_WORD_EXTENSION);
}

static uint32_t document_of(const hf_graph *graph, uint32_t window)
{
    HF_FOR_EDGES (edge, graph, window) {
        uint32_t node = hf_edge_to(graph, edge);
        if (graph->type[node] == HF_NODE_NATIVE && hf_node_word(graph, node) == HF_WORD_DOCUMENT)
            return node;
    }
    return HF_NONE;
}

/*
 * Only the main realm is anchored: frames and vm contexts can leak. It is the one with the most
 * outermost scopes; with none to go by, the one with the most globals.
 */
static uint32_t main_realm(const finder *f)
{
    hf_map scope_counts = {0};
    const hf_scopes *scopes = &f->program->scopes;
    for (size_t i = 0; i < scopes->outermost.count; i++)
        if (file_of_scope(f, scopes->outermost.items[i]) != HF_NONE)
            hf_map_add(&scope_counts,
                       hf_field(f->graph, scopes->outermost.items[i], HF_WORD_PREVIOUS), 1);
    uint32_t best = HF_NONE;
    uint64_t best_score = 0;
    for (size_t i = 0; i < f->realms.count; i++) {
        uint32_t realm = f->realms.items[i];
        uint64_t score = hf_pair((uint32_t)hf_map_add(&scope_counts, realm, 0),
                                 edge_count(f->graph, global_of(f->graph, realm)));
        if (score > best_score && !hf_map_has(&f->program->scopes.finished_realms, realm)) {
            best = realm;
            best_score = score;
        }
    }
    hf_map_clear(&scope_counts);
    return best;
}

static void anchor_realm(finder *f, uint32_t realm)
{
    const hf_graph *graph = f->graph;
    uint32_t global = global_of(graph, realm);
    uint32_t script_scopes = hf_field(graph, realm, HF_WORD_SCRIPT_SCOPES);
    add(f, HF_ANCHOR_GLOBAL, global, HF_NONE);
    add(f, HF_ANCHOR_GLOBAL, hf_field(graph, realm, HF_WORD_GLOBAL_PROXY_OBJECT), HF_NONE);
    add(f, HF_ANCHOR_GLOBAL, script_scopes, HF_NONE);
    uint32_t document = global == HF_NONE ? HF_NONE : document_of(graph, global);
    add(f, HF_ANCHOR_DOCUMENT, document, HF_NONE);
    f->program->dom = hf_find_dom_tree(graph, f->program->roles, document);
    add(f, HF_ANCHOR_ENGINE, realm, HF_NONE);
}

static int group_of(const hf_program *program, hf_anchor anchor)
{
    hf_frame_kind kind = anchor.type == HF_ANCHOR_PROCESS ? HF_KIND_RUNTIME_CODE : HF_KIND_APP_CODE;
    return (int)(anchor.file == HF_NONE ? kind
                                        : hf_describe_file(program->files, anchor.file).kind);
}

typedef struct {
    const hf_program *program;
    int *groups;
} ordering;

static int by_claim(const void *context, uint32_t i, uint32_t j)
{
    const ordering *o = context;
    hf_anchor a = o->program->anchors.items[i];
    hf_anchor b = o->program->anchors.items[j];
    if (o->groups[i] != o->groups[j])
        return HF_ORDER(o->groups[i], o->groups[j]);
    if (a.type != b.type || a.file == HF_NONE)
        return HF_ORDER(a.type, b.type);
    const hf_strings *paths = &o->program->files->paths;
    int order = hf_text_compare(hf_strings_get(paths, a.file), hf_strings_get(paths, b.file));
    return order ? order
                 : hf_text_compare(hf_graph_string(o->program->graph, a.name),
                                   hf_graph_string(o->program->graph, b.name));
}

/* By name and not by address, so that two runs of a program give shared objects the same owner. */
static void sort_anchors(hf_program *program)
{
    size_t count = program->anchors.count;
    ordering o = {program, HF_NEW(int, count)};
    for (size_t i = 0; i < count; i++)
        o.groups[i] = group_of(program, program->anchors.items[i]);
    HF_SORT_ARRAY(&program->anchors, by_claim, &o);
    hf_free(o.groups);
}

hf_program *hf_program_new(const hf_graph *graph, const hf_files *files, const hf_bits *detached)
{
    hf_program *program = HF_NEW_ZEROED(hf_program, 1);
    program->graph = graph;
    program->files = files;
    program->detached = detached;
    program->roles = hf_find_roles(graph);
    program->scopes = hf_find_scopes(graph, program->roles);
    program->components = hf_find_components(graph, detached);
    program->kin = hf_find_kin(graph);

    finder f = {.program = program, .graph = graph, .process = HF_NONE};
    survey(&f);
    if (f.builtin_modules.count || (f.process != HF_NONE && program->host == HF_ORIGIN_UNKNOWN))
        program->host = HF_ORIGIN_NODE;
    if (program->host == HF_ORIGIN_NODE && f.realms.count > 2)
        f.finished_files = hf_mark_finished_realms(program);
    anchor_modules(&f);
    for (size_t i = 0; i < f.builtin_modules.count; i++)
        anchor_builtin_module(&f, f.builtin_modules.items[i]);
    anchor_scopes(&f);
    anchor_sources(&f);
    anchor_realm(&f, main_realm(&f));
    add(&f, HF_ANCHOR_PROCESS, f.process, HF_NONE);
    add(&f, HF_ANCHOR_ENGINE, graph->root, HF_NONE);
    sort_anchors(program);

    hf_free(f.modules.items);
    hf_free(f.builtin_modules.items);
    hf_free(f.realms.items);
    hf_map_clear(&f.copies);
    hf_map_clear(&f.finished_files);
    return program;
}

void hf_program_free(hf_program *program)
{
    if (!program)
        return;
    hf_free(program->roles);
    hf_free(program->dom.items);
    hf_components_clear(&program->components);
    hf_kin_clear(&program->kin);
    hf_free(program->sockets);
    hf_scopes_clear(&program->scopes);
    hf_map_clear(&program->variable_files);
    hf_free(program->anchors.items);
    hf_free(program);
}

hf_origin hf_origin_of_path(const hf_program *program, hf_text path)
{
    if (!path.length)
        return HF_ORIGIN_UNKNOWN;
    switch (hf_is_recorder_script(path) ? HF_KIND_RUNTIME_CODE : hf_kind_of_script(path)) {
    case HF_KIND_APP_CODE:
        return HF_ORIGIN_APP;
    case HF_KIND_PACKAGE_CODE:
        return HF_ORIGIN_PACKAGE;
    default:
        return program->host == HF_ORIGIN_BROWSER ? HF_ORIGIN_BROWSER : HF_ORIGIN_NODE;
    }
}

hf_frame_type hf_anchor_group(hf_anchor_type type)
{
    switch (type) {
    case HF_ANCHOR_GLOBAL:
        return HF_FRAME_GLOBAL;
    case HF_ANCHOR_DOCUMENT:
        return HF_FRAME_DOCUMENT;
    case HF_ANCHOR_PROCESS:
        return HF_FRAME_RUNTIME;
    case HF_ANCHOR_ENGINE:
        return HF_FRAME_ENGINE;
    default:
        return HF_FRAME_UNREACHABLE;
    }
}
