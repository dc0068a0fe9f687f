#include "heapsnap/owners/realms.h"

/* A file's top-level scope. */
typedef struct {
    uint32_t file, realm;
} load;

typedef HF_ARRAY(load) loads;

/* Returns the realm that has the most of the runtime's own files, or HF_NONE. */
static uint32_t list_loads(loads *out, const hf_program *program)
{
    const hf_graph *graph = program->graph;
    hf_map runtime_counts = {0};
    uint32_t host = HF_NONE;
    uint64_t most = 0;
    for (size_t i = 0; i < program->scopes.outermost.count; i++) {
        uint32_t scope = program->scopes.outermost.items[i];
        load at = {hf_file_of_closure(program->files, graph, program->scopes.closure[scope]),
                   hf_field(graph, scope, HF_WORD_PREVIOUS)};
        if (at.file == HF_NONE)
            continue;
        if (hf_describe_file(program->files, at.file).kind != HF_KIND_RUNTIME_CODE) {
            HF_PUSH(out, at);
        } else if (hf_map_add(&runtime_counts, at.realm, 1) > most) {
            most++;
            host = at.realm;
        }
    }
    hf_map_clear(&runtime_counts);
    return host;
}

/* The realms of the scopes and functions that are on the call stack. */
static void add_running(hf_map *out, const hf_program *program)
{
    const hf_graph *graph = program->graph;
    hf_map seen = {0};
    for (uint32_t stack = 0; stack < graph->node_count; stack++) {
        if (program->roles[stack] != HF_ROLE_ROOT ||
            hf_node_word(graph, stack) != HF_WORD_STACK_ROOTS)
            continue;
        HF_FOR_EDGES (edge, graph, stack) {
            uint32_t node = hf_edge_to(graph, edge);
            if (graph->type[node] == HF_NODE_CLOSURE)
                node = hf_field(graph, node, HF_WORD_CONTEXT);
            while (node != HF_NONE && program->roles[node] == HF_ROLE_SCOPE &&
                   hf_map_add(&seen, node, 1) == 1)
                node = hf_field(graph, node, HF_WORD_PREVIOUS);
            if (node != HF_NONE && program->roles[node] == HF_ROLE_REALM)
                hf_map_put(out, node, 1);
        }
    }
    hf_map_clear(&seen);
}

/* The realms, other than the runtime's own, that have a file in common. */
static hf_indexes find_copies(const loads *all, uint32_t host)
{
    hf_map first_realms = {0}; /* by file */
    hf_indexes copies = {0};
    for (size_t i = 0; i < all->count; i++) {
        load at = all->items[i];
        uint32_t first = hf_map_index(&first_realms, at.file);
        if (at.realm == host || at.realm == first)
            continue;
        if (first == HF_NONE) {
            hf_map_put(&first_realms, at.file, at.realm);
        } else {
            HF_PUSH(&copies, first);
            HF_PUSH(&copies, at.realm);
        }
    }
    hf_map_clear(&first_realms);
    return copies;
}

static hf_map files_only_in(const hf_map *realms, const loads *all)
{
    hf_map elsewhere = {0};
    hf_map files = {0};
    for (size_t i = 0; i < all->count; i++)
        if (!hf_map_has(realms, all->items[i].realm))
            hf_map_put(&elsewhere, all->items[i].file, 1);
    for (size_t i = 0; i < all->count; i++)
        if (!hf_map_has(&elsewhere, all->items[i].file))
            hf_map_put(&files, all->items[i].file, 1);
    hf_map_clear(&elsewhere);
    return files;
}

hf_map hf_mark_finished_realms(hf_program *program)
{
    hf_map *finished = &program->scopes.finished_realms;
    loads all = {0};
    uint32_t host = list_loads(&all, program);
    hf_indexes copies = find_copies(&all, host);
    hf_map running = {0};
    if (copies.count)
        add_running(&running, program);
    for (size_t i = 0; i < copies.count; i++)
        if (!hf_map_has(&running, copies.items[i]))
            hf_map_put(finished, copies.items[i], 1);
    hf_map files = files_only_in(finished, &all);
    hf_map_clear(&running);
    hf_free(copies.items);
    hf_free(all.items);
    return files;
}
