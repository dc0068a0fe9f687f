/* Dominators and sizes, against a brute-force version of DevTools' rules. */
#include "tests/support/check.h"
#include "tests/support/sketch.h"

enum { MOST_NODES = 60 };

/* A bit for each node. */
typedef uint64_t node_set;

/* What each node leads to. */
typedef struct {
    node_set of[MOST_NODES];
} successors;

static node_set only(uint32_t node)
{
    return (node_set)1 << node;
}

/* What `start` leads to, itself included, going on only from nodes in `through`. */
static node_set spread(const successors *next, node_set start, node_set through)
{
    for (node_set before = 0; before != start;) {
        before = start;
        for (uint32_t node = 0; node < MOST_NODES; node++)
            start |= start & through & only(node) ? next->of[node] : 0;
    }
    return start;
}

static bool is(const sketch *s, uint32_t node, hf_node_type type, const char *name)
{
    return s->nodes.items[node].type == type &&
           hf_text_is(hf_strings_get(&s->names, s->nodes.items[node].name), name);
}

static bool is_dom_root(const sketch *s, uint32_t node)
{
    return is(s, node, HF_NODE_SYNTHETIC, "(Document DOM trees)");
}

static successors strong_edges(const sketch *s)
{
    successors next = {0};
    for (const sketch_edge *e = s->edges.items; e && e < s->edges.items + s->edges.count; e++)
        next.of[e->from] |= e->type == HF_EDGE_WEAK ? 0 : only(e->to);
    return next;
}

static node_set page_of(const sketch *s)
{
    node_set page = 0;
    for (size_t i = 0; i < s->edges.count; i++) {
        sketch_edge e = s->edges.items[i];
        if (e.from == 0 &&
            (e.type == HF_EDGE_SHORTCUT || (e.type == HF_EDGE_ELEMENT && is_dom_root(s, e.to))))
            page |= only(e.to);
    }
    successors next = strong_edges(s);
    return spread(&next, page, UINT64_MAX);
}

/* With an edge from the root to each node that has none to it. */
static successors essential_edges(const sketch *s)
{
    successors next = {0};
    node_set page = page_of(s);
    node_set held = 0;
    for (size_t i = 0; i < s->edges.count; i++) {
        sketch_edge e = s->edges.items[i];
        bool enters_page = !(page & only(e.from)) && page & only(e.to);
        if (e.type == HF_EDGE_WEAK || e.type == HF_EDGE_PAIR_TABLE || e.from == e.to ||
            (e.from != 0 && (e.type == HF_EDGE_SHORTCUT || enters_page)))
            continue;
        next.of[e.from] |= only(e.to);
        held |= only(e.to);
    }
    next.of[0] |= ~held & (only((uint32_t)s->nodes.count) - 1);
    return next;
}

/* Storage that has one owner counts as part of it, if there is a user root. */
static void find_sizes(uint64_t *sizes, const sketch *s)
{
    bool has_user_root = false;
    for (size_t i = 0; i < s->edges.count; i++) {
        sketch_edge e = s->edges.items[i];
        has_user_root |=
            e.from == 0 && (s->nodes.items[e.to].type != HF_NODE_SYNTHETIC || is_dom_root(s, e.to));
    }
    node_set backing = 0;
    for (uint32_t node = 0; node < s->nodes.count; node++) {
        sizes[node] = s->nodes.items[node].size;
        hf_node_type type = s->nodes.items[node].type;
        if (type == HF_NODE_HIDDEN || type == HF_NODE_STORAGE ||
            is(s, node, HF_NODE_NATIVE, "system / ExternalStringData"))
            backing |= only(node);
    }
    successors next = strong_edges(s);
    node_set owned[MOST_NODES];
    node_set seen = 0;
    node_set shared = 0;
    for (uint32_t node = 0; node < s->nodes.count; node++) {
        owned[node] = backing & only(node) ? 0 : spread(&next, next.of[node], backing) & backing;
        shared |= seen & owned[node];
        seen |= owned[node];
    }
    for (uint32_t owner = 0; has_user_root && owner < s->nodes.count; owner++) {
        for (uint32_t node = 0; node < s->nodes.count; node++) {
            if (owned[owner] & ~shared & only(node) &&
                s->nodes.items[owner].type != HF_NODE_SYNTHETIC) {
                sizes[owner] += sizes[node];
                sizes[node] = 0;
            }
        }
    }
}

/* A node dominates what is lost when nothing may pass through it. */
/* A node dominates itself. */
static bool dominates(const hf_dominators *tree, uint32_t above, uint32_t below)
{
    return tree->rank[above] <= tree->rank[below] &&
           tree->rank[below] < tree->end[tree->rank[above]];
}

static void check_against_brute_force(const sketch *s)
{
    hf_heap *heap = heap_of_sketch(s);
    hf_heap_need(heap, HF_NEED_DOMINATORS);
    successors next = essential_edges(s);
    node_set reached = spread(&next, only(0), UINT64_MAX);
    uint64_t sizes[MOST_NODES];
    find_sizes(sizes, s);
    for (uint32_t node = 0; node < s->nodes.count; node++) {
        node_set dominated =
            node ? only(node) | (reached & ~spread(&next, only(0), ~only(node))) : UINT64_MAX;
        uint64_t retained = 0;
        for (uint32_t other = 0; other < s->nodes.count; other++) {
            bool wanted = dominated & only(other);
            assert_int_equal(dominates(heap->dominators, node, other), wanted);
            retained += wanted ? sizes[other] : 0;
        }
        assert_int_equal(hf_shallow(heap, node), sizes[node]);
        assert_int_equal(hf_retained(heap->dominators, node), retained);
        /* The parent is the nearest: whatever else dominates the node dominates it too. */
        uint32_t parent = hf_dominator(heap->dominators, node);
        for (uint32_t other = 0; node && other < s->nodes.count; other++)
            assert_int_equal(dominates(heap->dominators, other, parent),
                             other != node && dominates(heap->dominators, other, node));
    }
    hf_heap_free(heap);
}

static void random_heaps_match_brute_force(void **state)
{
    for (uint64_t round = 0, seed = 1; round < 1500; round++) {
        sketch s = random_sketch(&seed, 1 + random_below(&seed, MOST_NODES));
        check_against_brute_force(&s);
        sketch_clear(&s);
    }
}

static void refer(sketch *s, uint32_t from, uint32_t to)
{
    sketch_add_edge(s, HF_EDGE_PROPERTY, from, to, hf_text_of("link"));
}

/* Nodes of 8 bytes, of which the root holds node 1. */
static sketch objects(uint32_t count)
{
    sketch s = {0};
    for (uint32_t node = 0; node < count; node++)
        sketch_add_node(&s, node ? HF_NODE_OBJECT : HF_NODE_SYNTHETIC, hf_text_of("Link"), 8);
    refer(&s, 0, 1);
    return s;
}

/* Uniformly random graphs are shallow, and the hard cases of dominators are deep. */
static void deep_random_heaps_match_brute_force(void **state)
{
    for (uint64_t round = 0, seed = 2; round < 800; round++) {
        sketch s = objects(MOST_NODES);
        for (uint32_t node = 2; node < MOST_NODES; node++)
            refer(&s, node - 1 - random_below(&seed, HF_MIN(node - 1, 3)), node);
        for (uint32_t left = random_below(&seed, 40); left > 0; left--) {
            uint32_t from = random_below(&seed, MOST_NODES);
            refer(&s, from, random_below(&seed, MOST_NODES));
        }
        check_against_brute_force(&s);
        sketch_clear(&s);
    }
}

/* Node 1 holds both ends of a doubly linked list. */
static sketch list_held_at_both_ends(uint32_t count)
{
    sketch s = objects(count);
    refer(&s, 1, 2);
    refer(&s, 1, count - 1);
    for (uint32_t node = 3; node < count; node++) {
        refer(&s, node - 1, node);
        refer(&s, node, node - 1);
    }
    return s;
}

/* Node 1 holds the tops of two rails, which rungs join both ways. */
static sketch ladder(uint32_t count)
{
    sketch s = objects(count);
    refer(&s, 1, 2);
    refer(&s, 1, 3);
    for (uint32_t node = 2; node < count; node++) {
        if (node + 2 < count)
            refer(&s, node, node + 2);
        refer(&s, node, node ^ 1);
    }
    return s;
}

static void no_link_of_a_long_list_or_ladder_retains_another(void **state)
{
    enum { LONG = 200000 };
    sketch (*const shapes[])(uint32_t) = {list_held_at_both_ends, ladder};
    for (size_t i = 0; i < HF_COUNT(shapes); i++) {
        sketch s = shapes[i](MOST_NODES);
        check_against_brute_force(&s);
        sketch_clear(&s);

        s = shapes[i](LONG);
        hf_heap *heap = heap_of_sketch(&s);
        hf_heap_need(heap, HF_NEED_DOMINATORS);
        for (uint32_t node = 2; node < LONG; node++)
            assert_int_equal(hf_dominator(heap->dominators, node), 1);
        assert_int_equal(hf_retained(heap->dominators, 1), 8 * (LONG - 1));
        hf_heap_free(heap);
        sketch_clear(&s);
    }
}

static uint64_t retained_by_a(const char *edges)
{
    hf_heap *heap = heap_of_text(edges, "a=8 b=20 c=100");
    hf_heap_need(heap, HF_NEED_DOMINATORS);
    uint64_t bytes = hf_retained(heap->dominators, node_named(heap, "a"));
    assert_int_equal(hf_retained(heap->dominators, node_named(heap, "root")), 128);
    hf_heap_free(heap);
    return bytes;
}

static void a_shared_child_is_retained_by_neither_holder(void **state)
{
    assert_int_equal(retained_by_a("root>a root>b a>c b>c"), 8);
}

static void weak_edges_and_shortcuts_hold_nothing(void **state)
{
    assert_int_equal(retained_by_a("root>a root>b a>c b~c"), 108);
    assert_int_equal(retained_by_a("root>a root>b a>c b=c"), 108);
}

static void a_weak_maps_value_is_retained_by_its_key(void **state)
{
    assert_int_equal(retained_by_a("root>a root>b b[a]>c"), 108);
}

static void what_is_outside_the_page_takes_nothing_from_it(void **state)
{
    assert_int_equal(retained_by_a("root=a root>b a>c b>c"), 108);
}

static void an_orphan_shares_what_it_holds_but_a_cycle_of_garbage_does_not(void **state)
{
    assert_int_equal(retained_by_a("root>a a>c b>c"), 8);
    assert_int_equal(retained_by_a("root>a a>c b>c b>d d>b"), 108);
}

static void a_store_counts_as_part_of_its_only_owner(void **state)
{
    hf_heap *heap =
        heap_of_text("root>a root>b a-store1 a-store2 b-store2", "a=8 b=8 store1=100 store2=2000");
    hf_heap_need(heap, HF_NEED_SIZES);
    assert_int_equal(hf_shallow(heap, node_named(heap, "a")), 108);
    assert_int_equal(hf_shallow(heap, node_named(heap, "store1")), 0);
    assert_int_equal(hf_shallow(heap, node_named(heap, "store2")), 2000);
    hf_heap_free(heap);
}

static void both_views_add_up_to_the_total(void **state)
{
    for (uint64_t round = 0, seed = 3; round < 800; round++) {
        sketch s = random_sketch(&seed, 1 + random_below(&seed, 200));
        int64_t total = 0;
        for (size_t i = 0; i < s.nodes.count; i++)
            total += s.nodes.items[i].size;
        hf_heap *heap = heap_of_sketch(&s);
        hf_profile *dominators = hf_heap_dominator_view(heap);
        hf_heap_need(heap, HF_NEED_OWNERS);
        assert_int_equal(hf_profile_total(dominators, 0), total);
        assert_int_equal(hf_profile_total(heap->owners.profile, 0), total);
        hf_profile_free(dominators);
        hf_heap_free(heap);
        sketch_clear(&s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_heaps_match_brute_force),
        cmocka_unit_test(deep_random_heaps_match_brute_force),
        cmocka_unit_test(no_link_of_a_long_list_or_ladder_retains_another),
        cmocka_unit_test(a_shared_child_is_retained_by_neither_holder),
        cmocka_unit_test(weak_edges_and_shortcuts_hold_nothing),
        cmocka_unit_test(a_weak_maps_value_is_retained_by_its_key),
        cmocka_unit_test(what_is_outside_the_page_takes_nothing_from_it),
        cmocka_unit_test(an_orphan_shares_what_it_holds_but_a_cycle_of_garbage_does_not),
        cmocka_unit_test(a_store_counts_as_part_of_its_only_owner),
        cmocka_unit_test(both_views_add_up_to_the_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
