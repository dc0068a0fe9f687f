#include "heapsnap/generations/survivors.h"

/* Edges that wait until the others lead nowhere new. */
typedef struct {
    HF_ARRAY(hf_step) steps;
    hf_bits *targets;
} waiting_list;

typedef struct {
    const hf_program *program;
    const uint32_t *generation_of;
    hf_cut cut;
    hf_survivors out;
    uint32_t *inside;       /* per step: the generation that its path last entered, or HF_NONE */
    hf_bits *in_live_table; /* the values of the WeakMaps that have been reached */
    waiting_list weak_values, engine, entrances;
} search;

static void waiting_list_clear(waiting_list *list)
{
    hf_free(list->steps.items);
    hf_free(list->targets);
}

static void keep(search *s, hf_step step)
{
    if (!hf_bits_claim(s->out.nodes, step.node))
        return;
    uint32_t own = s->generation_of[step.node];
    s->inside[s->out.paths.count] =
        own != HF_NONE || step.parent == HF_NONE ? own : s->inside[step.parent];
    s->out.paths.steps[s->out.paths.count++] = step;
}

static void defer(waiting_list *list, hf_step step)
{
    if (hf_bits_claim(list->targets, step.node))
        HF_PUSH(&list->steps, step);
}

static void follow(search *s, hf_step step)
{
    uint32_t from = s->inside[step.parent];
    uint32_t to = s->generation_of[step.node];
    hf_role role = s->program->roles[step.node];
    if (to == HF_NONE || to == from) {
        if (role == HF_ROLE_CODE || role == HF_ROLE_SHAPE)
            defer(&s->engine, step);
        else
            keep(s, step);
    } else if (!s->cut.into_generations && !(s->cut.between_generations && from != HF_NONE)) {
        defer(&s->entrances, step);
    }
}

/*
 * Node lists all its native objects under these names, and many versions do not mark the weak ones.
 * The others are among the global handles as well.
 */
static bool is_only_listed(const hf_graph *graph, uint32_t edge)
{
    if (hf_edge_type_of(graph, edge) != HF_EDGE_INTERNAL)
        return false;
    hf_word word = hf_edge_word(graph, edge);
    return word == HF_WORD_CLEANUP_QUEUE || word == HF_WORD_BASE_OBJECTS ||
           word == HF_WORD_CPPGC_WRAPPERS;
}

static void expand(search *s, uint32_t step)
{
    const hf_graph *graph = s->program->graph;
    HF_FOR_EDGES (edge, graph, s->out.paths.steps[step].node) {
        hf_step next = {hf_edge_to(graph, edge), step, edge};
        hf_edge_type type = hf_edge_type_of(graph, edge);
        if (type == HF_EDGE_WEAK || hf_bits_has(s->out.nodes, next.node) ||
            (s->cut.edges && hf_bits_has(s->cut.edges, edge)) || is_only_listed(graph, edge))
            continue;
        if (type == HF_EDGE_PAIR_TABLE)
            hf_bits_add(s->in_live_table, next.node);
        else if (type == HF_EDGE_PAIR_KEY)
            defer(&s->weak_values, next);
        else
            follow(s, next);
    }
}

static void admit_weak_values(search *s)
{
    size_t waiting = 0;
    for (size_t i = 0; i < s->weak_values.steps.count; i++) {
        hf_step step = s->weak_values.steps.items[i];
        if (hf_bits_has(s->in_live_table, step.node))
            follow(s, step);
        else if (!hf_bits_has(s->out.nodes, step.node))
            s->weak_values.steps.items[waiting++] = step;
    }
    s->weak_values.steps.count = waiting;
}

static void admit(search *s, waiting_list *list)
{
    for (size_t i = 0; i < list->steps.count; i++)
        keep(s, list->steps.items[i]);
    list->steps.count = 0;
}

hf_survivors hf_find_survivors(const hf_program *program, const hf_family *family, hf_cut cut)
{
    uint32_t count = program->graph->node_count;
    search s = {.program = program,
                .generation_of = family->generation_of,
                .cut = cut,
                .out = {{program, HF_NEW(hf_step, count), 0}, hf_bits_new(count)},
                .inside = HF_NEW(uint32_t, count),
                .in_live_table = hf_bits_new(count),
                .weak_values.targets = hf_bits_new(count),
                .engine.targets = hf_bits_new(count),
                .entrances.targets = hf_bits_new(count)};

    keep(&s, (hf_step){program->graph->root, HF_NONE, HF_NONE});
    for (uint32_t done = 0; done < s.out.paths.count;) {
        expand(&s, done++);
        if (done == s.out.paths.count)
            admit_weak_values(&s);
        if (done == s.out.paths.count)
            admit(&s, &s.engine);
        if (done == s.out.paths.count)
            admit(&s, &s.entrances);
    }

    waiting_list_clear(&s.weak_values);
    waiting_list_clear(&s.engine);
    waiting_list_clear(&s.entrances);
    hf_free(s.inside);
    hf_free(s.in_live_table);
    return s.out;
}

void hf_survivors_clear(hf_survivors *survivors)
{
    hf_free(survivors->paths.steps);
    hf_free(survivors->nodes);
    *survivors = (hf_survivors){0};
}
