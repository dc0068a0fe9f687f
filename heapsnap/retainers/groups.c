/*
 * The owner tree folds a list or a tree into one frame, so its objects belong together, but their
 * paths differ. So the paths go into a trie of how they read, which shows how far they agree.
 */
#include "heapsnap/retainers/groups.h"

typedef struct {
    uint32_t parent, depth;
    uint32_t step; /* the first that reads so */
    uint64_t wording;
    uint32_t seen_by; /* the last batch that came through, counted from 1 */
    uint32_t joins;   /* where that batch's way up from here meets the path of its example */
} trie_node;

/* The objects of one noun in one frame. */
typedef struct {
    hf_indexes nodes, places; /* a place is a node of the trie */
    uint32_t kind_name;
    uint32_t example, example_place; /* the farthest step */
} batch;

typedef struct {
    hf_path_writer *writer;
    const hf_reach *reach;
    HF_ARRAY(trie_node) trie;
    HF_ARRAY(batch) batches;
    hf_map children, batch_numbers;
    hf_groups out;
} sorter;

static uint32_t child_of(sorter *s, uint32_t parent, uint32_t step, uint64_t wording)
{
    uint64_t *child = hf_map_slot(&s->children, hf_mix(hf_mix(wording) + parent) >> 1);
    if (*child == HF_MAP_ABSENT) {
        *child = s->trie.count;
        uint32_t depth = s->trie.items[parent].depth + 1;
        HF_PUSH(&s->trie, (trie_node){parent, depth, step, wording, 0, 0});
    }
    return (uint32_t)*child;
}

static void add_to_batch(sorter *s, uint32_t frame, uint32_t step, uint32_t place)
{
    hf_nouns *nouns = &s->writer->nouns;
    uint32_t node = s->reach->steps[step].node;
    uint32_t noun = hf_noun_of(nouns, s->reach->program, node);
    uint32_t name = nouns->all.items[noun].name;
    uint64_t *number = hf_map_slot(&s->batch_numbers, hf_pair(frame, name));
    if (*number == HF_MAP_ABSENT) {
        *number = s->batches.count;
        HF_PUSH(&s->batches, (batch){.kind_name = name});
    }
    batch *b = &s->batches.items[*number];
    HF_PUSH(&b->nodes, node);
    HF_PUSH(&b->places, place);
    if (s->trie.items[place].depth > s->trie.items[b->example_place].depth) {
        b->example = step;
        b->example_place = place;
    }
}

static void fill_trie(sorter *s, const hf_owners *owners, const hf_bits *wanted)
{
    const hf_step *steps = s->reach->steps;
    hf_bits *on_the_way = hf_bits_new(s->reach->count);
    for (uint32_t i = s->reach->count; i-- > 0;)
        if (steps[i].parent != HF_NONE &&
            (hf_bits_has(wanted, steps[i].node) || hf_bits_has(on_the_way, i)))
            hf_bits_add(on_the_way, steps[i].parent);

    uint32_t *place_of = HF_NEW(uint32_t, s->reach->count);
    for (uint32_t i = 0; i < s->reach->count; i++) {
        bool is_wanted = hf_bits_has(wanted, steps[i].node);
        if (!is_wanted && !hf_bits_has(on_the_way, i))
            continue;
        uint32_t above = steps[i].parent == HF_NONE ? 0 : place_of[steps[i].parent];
        hf_wording wording = hf_wording_of(s->writer, s->reach, i, s->trie.items[above].wording);
        uint32_t place = child_of(s, above, i, wording.hash);
        place_of[i] = wording.is_shown ? place : above;
        if (is_wanted && hf_is_unreachable(s->reach, steps[i]))
            s->out.unheld_count++;
        else if (is_wanted)
            add_to_batch(s, owners->frame_of[steps[i].node], i, place);
    }
    hf_free(place_of);
    hf_free(on_the_way);
}

/* Where the way up from a place meets the example's path. Each node is passed once a batch. */
static uint32_t join_example(trie_node *trie, uint32_t place, uint32_t stamp)
{
    uint32_t known = place;
    while (trie[known].seen_by != stamp)
        known = trie[known].parent;
    for (; place != known; place = trie[place].parent) {
        trie[place].seen_by = stamp;
        trie[place].joins = trie[known].joins;
    }
    return trie[known].joins;
}

/* As in `head (.next ×900)`: a head, and then mostly links, all on the path of the last. */
static bool is_chain(const trie_node *trie, const batch *b, uint32_t head)
{
    trie_node last = trie[b->example_place];
    size_t links = 0;
    for (size_t i = 0; i < b->places.count; i++) {
        uint32_t place = b->places.items[i];
        if (place != head && (trie[place].joins != place || trie[place].wording != last.wording))
            return false;
        links += place != head;
    }
    return links >= b->places.count / 2 && last.depth - trie[head].depth >= HF_FEWEST_REPEATS;
}

/* The last place on all the batch's paths; HF_NONE if they are one path, or the links of a chain.
 */
static uint32_t find_fork(sorter *s, const batch *b, uint32_t stamp)
{
    trie_node *trie = s->trie.items;
    trie[0].seen_by = stamp;
    for (uint32_t place = b->example_place; place; place = trie[place].parent) {
        trie[place].seen_by = stamp;
        trie[place].joins = place;
    }
    uint32_t common = b->example_place;
    for (size_t i = 0; i < b->places.count; i++)
        common = HF_MIN(common, join_example(trie, b->places.items[i], stamp));
    return common == b->example_place || is_chain(trie, b, common) ? HF_NONE : common;
}

/* Returns each node's group, by node. The caller clears the map. */
static hf_map merge_batches(sorter *s)
{
    hf_map group_of = {0};
    hf_map by_path = {0};
    for (uint32_t i = 0; i < s->batches.count; i++) {
        batch *b = &s->batches.items[i];
        uint32_t fork = find_fork(s, b, i + 1);
        bool forks = fork != HF_NONE && fork != 0;
        uint64_t *number = hf_map_slot(
            &by_path, hf_pair(forks ? fork : b->example_place, b->kind_name << 1 | forks));
        if (*number == HF_MAP_ABSENT) {
            *number = s->out.all.count;
            HF_PUSH(&s->out.all, (hf_group){.example = b->example,
                                            .fork = forks ? s->trie.items[fork].step : HF_NONE});
        }
        for (size_t j = 0; j < b->nodes.count; j++)
            hf_map_put(&group_of, b->nodes.items[j], *number);
        hf_free(b->nodes.items);
        hf_free(b->places.items);
    }
    hf_map_clear(&by_path);
    return group_of;
}

static void weigh_groups(hf_groups *groups, const hf_dominators *tree, const hf_bits *wanted,
                         const hf_map *group_of)
{
    hf_retained_sum all = {0};
    for (uint32_t rank = 0; rank < tree->count; rank++) {
        uint32_t node = tree->node_at[rank];
        if (!hf_bits_has(wanted, node))
            continue;
        hf_retained_add(&all, tree, rank);
        uint32_t number = hf_map_index(group_of, node);
        if (number < groups->all.count) {
            HF_PUSH(&groups->all.items[number].nodes, node);
            hf_retained_add(&groups->all.items[number].retained, tree, rank);
        }
    }
    groups->retained_bytes = (int64_t)all.bytes;
}

hf_groups hf_group_by_path(hf_path_writer *writer, const hf_reach *reach, const hf_owners *owners,
                           const hf_indexes *nodes)
{
    sorter s = {.writer = writer, .reach = reach};
    hf_bits *wanted = hf_bits_new(reach->count);
    for (size_t i = 0; i < nodes->count; i++)
        hf_bits_add(wanted, nodes->items[i]);
    HF_PUSH(&s.trie, (trie_node){0});
    fill_trie(&s, owners, wanted);
    hf_map_clear(&s.children);
    hf_map group_of = merge_batches(&s);
    weigh_groups(&s.out, writer->heap->dominators, wanted, &group_of);
    hf_map_clear(&group_of);
    hf_map_clear(&s.batch_numbers);
    hf_free(s.batches.items);
    hf_free(s.trie.items);
    hf_free(wanted);
    return s.out;
}

void hf_groups_clear(hf_groups *groups)
{
    for (size_t i = 0; i < groups->all.count; i++)
        hf_free(groups->all.items[i].nodes.items);
    hf_free(groups->all.items);
    *groups = (hf_groups){0};
}
