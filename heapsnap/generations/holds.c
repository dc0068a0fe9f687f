#include "heapsnap/generations/holds.h"

#include "heapsnap/generations/branches.h"
#include "heapsnap/generations/heads.h"
#include "heapsnap/generations/survivors.h"

enum {
    /* A healthy variable may keep the latest generation. A reference that keeps two is a leak. */
    FEWEST_KEPT = 2,
    /* V8's caches keep the last one or two for a while, and those may refer to each other. */
    FEWEST_FREED = 3,
    /* Each costs two searches of the heap, and a longer list would help nobody. */
    MOST_HOLDS = 12,
};

typedef struct {
    hf_hold hold;
    hf_indexes edges;
    bool is_spared;
} trial;

typedef struct {
    const hf_program *program;
    const hf_family *family;
    hf_ages ages;
    trial trials[MOST_HOLDS];
    size_t count;
} cutter;

static hf_survivors survivors_of(const cutter *c)
{
    hf_bits *edges = hf_bits_new(c->program->graph->edge_count);
    hf_cut cut = {.edges = edges};
    for (const trial *t = c->trials; t < c->trials + c->count; t++) {
        if (t->is_spared)
            continue;
        cut.between_generations |= t->hold.type == HF_HOLD_CHAIN;
        for (size_t i = 0; i < t->edges.count; i++)
            hf_bits_add(edges, t->edges.items[i]);
    }
    hf_survivors survivors = hf_find_survivors(c->program, c->family, cut);
    hf_free(edges);
    return survivors;
}

/* How many generations survive the cuts so far. `next` is given their busiest hold, unless NULL. */
static uint32_t count_left(hf_hold *next, const cutter *c)
{
    hf_survivors survivors = survivors_of(c);
    hf_indexes entrances = hf_find_entrances(&survivors.paths, c->family);
    if (next)
        *next = hf_busiest_hold(&survivors.paths, c->family, &entrances, c->ages);
    hf_free(entrances.items);
    hf_survivors_clear(&survivors);
    return (uint32_t)entrances.count;
}

/* A Map's keys and its values are one hold. */
static trial *trial_of(cutter *c, hf_hold hold)
{
    for (trial *t = c->trials; t < c->trials + c->count; t++)
        if (hold.type == HF_HOLD_CONTAINER && t->hold.type == hold.type &&
            t->hold.from == hold.from && c->program->roles[hold.from] != HF_ROLE_ROOT)
            return t;
    c->trials[c->count].hold = hold;
    return &c->trials[c->count++];
}

/* Returns how many generations are left. */
static uint32_t cut_all(cutter *c)
{
    /* Realms refer to each other in too many ways to cut them one by one. */
    if (c->family->has_realms)
        c->trials[c->count++].hold.type = HF_HOLD_CHAIN;
    hf_hold next;
    uint32_t left = count_left(&next, c);
    for (size_t round = c->count; round < MOST_HOLDS && next.kept >= FEWEST_KEPT; round++) {
        hf_list_hold_edges(&trial_of(c, next)->edges, c->program, next);
        left = count_left(&next, c);
    }
    return left;
}

/*
 * Restores each cut that later cuts have made needless, as when one of them is nearer to the roots
 * on the same path. Returns how many generations then survive.
 */
static uint32_t spare_needless(cutter *c, uint32_t left)
{
    for (trial *t = c->trials; t < c->trials + c->count; t++) {
        t->is_spared = true;
        uint32_t with_it = count_left(NULL, c);
        t->hold.kept = with_it - HF_MIN(left, with_it);
        t->is_spared = t->hold.kept < FEWEST_KEPT;
        left = t->is_spared ? with_it : left;
    }
    return left;
}

/* Blames the head of a chain. If it has none, blames the link that the most paths go through. */
static void add_chain(hf_hold_list *out, cutter *c, trial *chain)
{
    if (hf_add_chain_heads(out, c->program, c->family, chain->hold.kept))
        return;
    hf_hold link;
    chain->is_spared = true;
    (void)count_left(&link, c);
    chain->is_spared = false;
    if (link.kept >= FEWEST_KEPT) {
        link.kept = chain->hold.kept;
        HF_PUSH(out, link);
    }
}

hf_holds hf_find_holds(const hf_program *program, const hf_family *family, hf_ages ages)
{
    hf_holds out = {0};
    if (family->count < FEWEST_FREED)
        return out;
    cutter c = {.program = program, .family = family, .ages = ages};
    uint32_t left = spare_needless(&c, cut_all(&c));
    for (trial *t = c.trials; t < c.trials + c.count; t++) {
        if (!t->is_spared && t->hold.type == HF_HOLD_CHAIN)
            add_chain(&out.list, &c, t);
        else if (!t->is_spared)
            HF_PUSH(&out.list, t->hold);
    }
    if (family->count - left < FEWEST_FREED)
        out.list.count = 0;
    if (out.list.count) {
        hf_survivors survivors = survivors_of(&c);
        out.freed_count = family->count - left;
        out.survivors = survivors.nodes;
        hf_free(survivors.paths.steps);
    }
    for (size_t i = 0; i < c.count; i++)
        hf_free(c.trials[i].edges.items);
    return out;
}

void hf_holds_clear(hf_holds *holds)
{
    hf_free(holds->list.items);
    hf_free(holds->survivors);
    *holds = (hf_holds){0};
}
