/* The paths of `why`, against a slow and obvious search. */
#include "heapsnap/retainers/why.h"
#include "heapsnap/select/target.h"
#include "tests/support/check.h"
#include "tests/support/sketch.h"

enum { MOST_NODES = 16, TOP = 1, ROUNDS = 400, UNREACHED = 1000 };

/* The strong references, as a matrix. The root holds only TOP. */
typedef struct {
    bool holds[MOST_NODES][MOST_NODES];
} references;

typedef struct {
    sketch sketch;
    references strong;
    hf_heap *heap;
} example;

static example random_example(uint64_t *seed)
{
    example e = {0};
    for (uint32_t node = 0; node < MOST_NODES; node++)
        sketch_add_node(&e.sketch, node ? HF_NODE_OBJECT : HF_NODE_SYNTHETIC, hf_text_of(""), 8);
    sketch_add_edge(&e.sketch, HF_EDGE_PROPERTY, 0, TOP, hf_text_of(""));
    e.strong.holds[0][TOP] = true;
    for (uint32_t left = 15 + random_below(seed, 30); left > 0; left--) {
        uint32_t from = 1 + random_below(seed, MOST_NODES - 1);
        uint32_t to = 1 + random_below(seed, MOST_NODES - 1);
        bool weak = e.strong.holds[from][to] || random_below(seed, 6) == 0;
        sketch_add_edge(&e.sketch, weak ? HF_EDGE_WEAK : HF_EDGE_PROPERTY, from, to,
                        hf_text_of(""));
        e.strong.holds[from][to] |= !weak;
    }
    e.heap = heap_of_sketch(&e.sketch);
    hf_heap_need(e.heap, HF_TARGET_NEEDS);
    return e;
}

static void example_clear(example *e)
{
    hf_heap_free(e->heap);
    sketch_clear(&e->sketch);
}

static size_t distance_to(const references *r, uint32_t goal)
{
    size_t distances[MOST_NODES];
    for (size_t node = 0; node < MOST_NODES; node++)
        distances[node] = node ? UNREACHED : 0;
    for (size_t round = 0; round < MOST_NODES; round++)
        for (size_t from = 0; from < MOST_NODES; from++)
            for (size_t to = 0; to < MOST_NODES; to++)
                if (r->holds[from][to])
                    distances[to] = HF_MIN(distances[to], distances[from] + 1);
    return distances[goal];
}

static hf_why ask(const hf_heap *heap, uint32_t node, const char *avoided)
{
    hf_pattern *avoid = NULL;
    hf_error err;
    if (avoided)
        assert_ok(hf_pattern_compile(&avoid, avoided, &err), &err);
    hf_why why =
        hf_ask_why(heap, &(hf_indexes){&node, 1, 1}, (hf_why_options){avoid, false, SIZE_MAX});
    hf_pattern_free(avoid);
    return why;
}

static size_t length_of(const hf_route *route)
{
    return route->path.steps->row_count - 1;
}

static uint32_t node_at(const hf_route *route, size_t step)
{
    const hf_table *steps = route->path.steps;
    return (uint32_t)hf_table_row(steps, step)[hf_table_column(steps, "id")].integer / 2;
}

/* Every route is made of real references from the root to the goal, and the first is shortest. */
static void check_routes(const hf_why *why, const references *r, uint32_t goal)
{
    size_t distance = distance_to(r, goal);
    assert_int_equal(why->unheld_count, distance == UNREACHED);
    assert_int_equal(why->routes.count ? length_of(why->routes.items) : UNREACHED, distance);
    for (size_t i = 0; i < why->routes.count; i++) {
        const hf_route *route = &why->routes.items[i];
        assert_int_equal(node_at(route, 0), 0);
        assert_int_equal(node_at(route, length_of(route)), goal);
        for (size_t step = 0; step < length_of(route); step++)
            assert_true(r->holds[node_at(route, step)][node_at(route, step + 1)]);
        for (size_t j = 0; j < i; j++)
            assert_false(hf_text_equal(hf_sink_contents(&route->path.text),
                                       hf_sink_contents(&why->routes.items[j].path.text)));
    }
}

static bool survives_some_cut(references r, const hf_route *route, uint32_t goal)
{
    bool survives = false;
    for (size_t step = 0; step < length_of(route); step++) {
        bool *reference = &r.holds[node_at(route, step)][node_at(route, step + 1)];
        *reference = false;
        survives |= distance_to(&r, goal) != UNREACHED;
        *reference = true;
    }
    return survives;
}

static void paths_are_real_and_there_are_more_exactly_when_a_cut_leaves_one(void **state)
{
    size_t with_several = 0;
    for (uint64_t round = 0, seed = 1; round < ROUNDS; round++) {
        example e = random_example(&seed);
        for (uint32_t goal = TOP; goal < MOST_NODES; goal++) {
            hf_why why = ask(e.heap, goal, NULL);
            check_routes(&why, &e.strong, goal);
            if (why.routes.count)
                assert_int_equal(why.routes.count > 1,
                                 survives_some_cut(e.strong, why.routes.items, goal));
            with_several += why.routes.count > 1;
            hf_why_clear(&why);
        }
        example_clear(&e);
    }
    assert_true(with_several > ROUNDS);
}

static void the_second_path_is_independent_of_the_first_if_any_is(void **state)
{
    for (uint64_t round = 0, seed = 2; round < ROUNDS; round++) {
        example e = random_example(&seed);
        for (uint32_t goal = TOP + 1; goal < MOST_NODES; goal++) {
            hf_why why = ask(e.heap, goal, NULL);
            const hf_route *routes = why.routes.items;
            references rest = e.strong;
            for (size_t step = 1; why.routes.count && step < length_of(routes); step++)
                rest.holds[node_at(routes, step)][node_at(routes, step + 1)] = false;
            if (distance_to(&rest, goal) != UNREACHED) {
                assert_true(why.routes.count > 1);
                for (size_t step = 0; step < length_of(&routes[1]); step++)
                    assert_true(
                        rest.holds[node_at(&routes[1], step)][node_at(&routes[1], step + 1)]);
            }
            hf_why_clear(&why);
        }
        example_clear(&e);
    }
}

static void avoiding_a_name_is_the_same_as_cutting_it_from_the_heap(void **state)
{
    for (uint64_t round = 0, seed = 3; round < ROUNDS; round++) {
        example e = random_example(&seed);
        uint32_t node = 2 + random_below(&seed, MOST_NODES - 2);
        uint32_t edge = 1 + random_below(&seed, (uint32_t)e.sketch.edges.count - 1);
        sketch_edge cut = e.sketch.edges.items[edge];
        e.strong.holds[cut.from][cut.to] &= cut.type == HF_EDGE_WEAK;
        memset(e.strong.holds[node], false, sizeof e.strong.holds[node]);
        char *avoided = hf_format("^(n%u|e%u)$", node, edge);
        for (uint32_t goal = TOP; goal < MOST_NODES; goal++) {
            hf_why why = ask(e.heap, goal, avoided);
            check_routes(&why, &e.strong, goal);
            hf_why_clear(&why);
        }
        hf_free(avoided);
        example_clear(&e);
    }
}

static void groups_account_for_every_object_of_any_heap(void **state)
{
    for (uint64_t round = 0, seed = 4; round < ROUNDS; round++) {
        sketch s = random_sketch(&seed, 3 + random_below(&seed, 60));
        hf_heap *heap = heap_of_sketch(&s);
        hf_heap_need(heap, HF_TARGET_NEEDS);
        hf_indexes nodes = {0};
        for (uint32_t node = 1; node < s.nodes.count; node++)
            HF_PUSH(&nodes, node);
        hf_why why = hf_ask_why(heap, &nodes, (hf_why_options){NULL, round % 2, SIZE_MAX});
        int64_t count = why.unheld_count;
        for (size_t i = 0; i < why.routes.count; i++)
            count += why.routes.items[i].count;
        assert_int_equal(count, nodes.count);
        assert_int_equal(why.retained_bytes, heap->graph->total_bytes);
        hf_why_clear(&why);
        hf_free(nodes.items);
        hf_heap_free(heap);
        sketch_clear(&s);
    }
}

static size_t count_paths(const char *edges, const char *avoided)
{
    hf_heap *heap = heap_of_text(edges, "");
    hf_heap_need(heap, HF_TARGET_NEEDS);
    hf_why why = ask(heap, node_named(heap, "goal"), avoided);
    size_t count = why.routes.count;
    hf_why_clear(&why);
    hf_heap_free(heap);
    return count;
}

static void a_reference_and_its_copy_in_a_backing_store_are_one_path(void **state)
{
    assert_int_equal(count_paths("root>a a>goal a-store store-goal", NULL), 1);
    assert_int_equal(count_paths("root>a a>b b>goal a-store store-b", "^b$"), 0);
}

static void a_weak_maps_value_needs_both_its_key_and_its_map(void **state)
{
    const char *edges = "root>top top>map top>key map-store store[key]>goal";
    assert_int_equal(count_paths(edges, NULL), 1);
    assert_int_equal(count_paths(edges, "^key$"), 0);
    assert_int_equal(count_paths(edges, "^map$"), 0);
}

static void a_holder_that_joins_another_path_far_from_the_goal_is_found(void **state)
{
    assert_int_equal(
        count_paths("root>top top>goal top>one top>two one>a two>a a>b b>c c>goal", NULL), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_are_real_and_there_are_more_exactly_when_a_cut_leaves_one),
        cmocka_unit_test(the_second_path_is_independent_of_the_first_if_any_is),
        cmocka_unit_test(avoiding_a_name_is_the_same_as_cutting_it_from_the_heap),
        cmocka_unit_test(groups_account_for_every_object_of_any_heap),
        cmocka_unit_test(a_reference_and_its_copy_in_a_backing_store_are_one_path),
        cmocka_unit_test(a_weak_maps_value_needs_both_its_key_and_its_map),
        cmocka_unit_test(a_holder_that_joins_another_path_far_from_the_goal_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
