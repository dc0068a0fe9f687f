/* Direct reads of tiny heaps, in the core files of a made-up V8. */
#include "direct/graph/ids.h"
#include "heapsnap/read/read.h"
#include "heapsnap/write.h"
#include "tests/fuzz/support/toy_core.h"
#include "tests/support/check.h"

#include <elf.h>

typedef struct {
    toy *toy;
    hf_graph *graph;
    hf_warnings warnings;
    hf_error err;
} fixture;

static int set_up(void **state)
{
    fixture *f = *state = HF_NEW_ZEROED(fixture, 1);
    f->toy = toy_new();
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    toy_free(f->toy);
    hf_graph_free(f->graph);
    hf_names_clear(&f->warnings);
    hf_free(f);
    return 0;
}

static hf_status read_bytes(fixture *f, hf_text core)
{
    hf_graph_free(f->graph);
    return toy_read(&f->graph, f->toy, core, &f->warnings, &f->err);
}

static hf_status read_heap(fixture *f)
{
    hf_sink core = toy_core(f->toy);
    hf_status status = read_bytes(f, hf_sink_contents(&core));
    hf_sink_free(&core);
    return status;
}

static uint32_t count_of(const hf_graph *graph, hf_node_type type, const char *name)
{
    uint32_t count = 0;
    for (uint32_t node = 0; node < graph->node_count; node++)
        count += graph->type[node] == type && hf_text_is(hf_node_text(graph, node), name);
    return count;
}

static uint32_t first_of(const hf_graph *graph, hf_node_type type, const char *name)
{
    uint32_t node = 0;
    while (node < graph->node_count &&
           (graph->type[node] != type || !hf_text_is(hf_node_text(graph, node), name)))
        node++;
    assert_true(node < graph->node_count);
    return node;
}

static bool refers_to(const hf_graph *graph, uint32_t from, uint32_t to)
{
    HF_FOR_EDGES (edge, graph, from)
        if (hf_edge_to(graph, edge) == to)
            return true;
    return false;
}

static void garbage_is_left_out_and_reported(void **state)
{
    fixture *f = *state;
    toy_hold(f->toy, toy_object(f->toy, "Order", 0));
    for (int i = 0; i < 100; i++)
        (void)toy_object(f->toy, "Order", 0);
    assert_ok(read_heap(f), &f->err);
    assert_int_equal(count_of(f->graph, HF_NODE_OBJECT, "Order"), 1);
    assert_int_equal(f->graph->unreached_bytes, 100 * 32);
    assert_int_equal(f->warnings.count, 1);
    assert_text_has(hf_text_of(f->warnings.items[0]), "3.2 kB of the heap is unattributed");
}

static void a_buffer_whose_fields_are_not_yet_set_has_no_contents(void **state)
{
    fixture *f = *state;
    uint64_t filler = toy_string(f->toy, "filler");
    toy_hold(f->toy, toy_buffer(f->toy, filler, filler));
    toy_hold(f->toy, toy_buffer(f->toy, 4096, filler));
    toy_hold(f->toy, toy_buffer(f->toy, 8192, 1001));
    assert_ok(read_heap(f), &f->err);
    assert_int_equal(count_of(f->graph, HF_NODE_NATIVE, "system / JSArrayBufferData"), 1);
    uint32_t contents = first_of(f->graph, HF_NODE_NATIVE, "system / JSArrayBufferData");
    assert_int_equal(hf_wide_get(&f->graph->size, contents), 1001);
}

static void a_class_has_its_constructors_place(void **state)
{
    fixture *f = *state;
    toy_hold(f->toy, toy_object(f->toy, "Order", 0));
    assert_ok(read_heap(f), &f->err);
    uint32_t order = first_of(f->graph, HF_NODE_OBJECT, "Order");
    hf_location place = f->graph->locations.items[f->graph->location[order]];
    assert_text(hf_graph_string(f->graph, f->graph->scripts.items[place.script].name), "app.js");
    assert_int_equal(place.line, 2);
    assert_int_equal(place.column, 2);
}

/* Each key is alive only as the value of the next entry, which is the worst order to meet them. */
static void a_chain_of_weak_entries_lives_as_long_as_its_first_key(void **state)
{
    enum { LINKS = 1000 };
    fixture *f = *state;
    static uint64_t entries[2 * LINKS];
    uint64_t key = toy_object(f->toy, "Link", 0);
    for (size_t i = 0; i < LINKS; i++) {
        entries[2 * i + 1] = key;
        entries[2 * i] = key = toy_object(f->toy, "Link", 0);
    }
    toy_hold(f->toy, toy_weak_map(f->toy, entries, LINKS));
    assert_ok(read_heap(f), &f->err);
    assert_int_equal(count_of(f->graph, HF_NODE_OBJECT, "Link"), 0);
    assert_true(f->graph->total_bytes < 2000); /* the table alone has 16,000 */

    toy_hold(f->toy, key);
    assert_ok(read_heap(f), &f->err);
    assert_int_equal(count_of(f->graph, HF_NODE_OBJECT, "Link"), LINKS + 1);
    uint32_t from_keys = 0;
    for (uint32_t edge = 0; edge < f->graph->edge_count; edge++)
        from_keys += hf_edge_type_of(f->graph, edge) == HF_EDGE_PAIR_KEY;
    assert_int_equal(from_keys, LINKS);
}

static void a_local_belongs_to_the_outermost_function_that_has_it(void **state)
{
    fixture *f = *state;
    uint64_t batch = toy_object(f->toy, "Batch", 0);
    toy_call(f->toy, toy_function(f->toy, toy_string(f->toy, "importAll"), 0), batch);
    toy_call(f->toy, toy_function(f->toy, toy_string(f->toy, "addTo"), 0), batch);
    assert_ok(read_heap(f), &f->err);
    uint32_t held = first_of(f->graph, HF_NODE_OBJECT, "Batch");
    assert_true(refers_to(f->graph, first_of(f->graph, HF_NODE_CLOSURE, "importAll"), held));
    assert_false(refers_to(f->graph, first_of(f->graph, HF_NODE_CLOSURE, "addTo"), held));
}

static void names_are_read_from_every_kind_of_string(void **state)
{
    fixture *f = *state;
    toy_hold(f->toy, toy_rarities(f->toy));
    assert_ok(read_heap(f), &f->err);
    assert_int_equal(count_of(f->graph, HF_NODE_REGEXP,
                              "é😀\xEF\xBF\xBD"
                              "am"),
                     1);
    assert_int_equal(count_of(f->graph, HF_NODE_STRING, "name"), 3); /* plain, thin and external */
}

static void a_rope_that_is_a_cycle_ends(void **state)
{
    fixture *f = *state;
    uint64_t rope = toy_rope(f->toy, toy_string(f->toy, "a"), toy_string(f->toy, "b"));
    toy_set(f->toy, rope, 2, rope);
    toy_hold(f->toy, toy_function(f->toy, rope, 0));
    assert_ok(read_heap(f), &f->err);
    assert_int_equal(count_of(f->graph, HF_NODE_CLOSURE, ""), 1);
}

static void a_bad_pointer_is_refused_when_much_is_missing(void **state)
{
    enum { ITEMS = 100 };
    fixture *f = *state;
    uint64_t items[ITEMS];
    for (size_t i = 0; i < ITEMS; i++)
        items[i] = toy_object(f->toy, "Order", 0);
    uint64_t array = toy_array(f->toy, items, ITEMS);
    uint64_t holder = toy_object(f->toy, "Shop", array);
    toy_hold(f->toy, holder);
    toy_set(f->toy, holder, 3, array + 8);
    assert_int_equal(read_heap(f), HF_MALFORMED);
    assert_text_has(hf_text_of(f->err.message), "1 of the heap's pointers lead to no object");

    toy_hold(f->toy, array);
    assert_ok(read_heap(f), &f->err);
}

static void objects_that_overlap_are_refused(void **state)
{
    fixture *f = *state;
    uint64_t text = toy_string(f->toy, "short");
    toy_hold(f->toy, toy_object(f->toy, "Order", text));
    toy_set(f->toy, text, 1, toy_smi(24));
    assert_int_equal(read_heap(f), HF_MALFORMED);
    assert_text_has(hf_text_of(f->err.message), "overlap by 16 B");
}

static void a_core_from_inside_a_collection_is_refused(void **state)
{
    fixture *f = *state;
    toy_hold(f->toy, toy_object(f->toy, "Order", 0));
    toy_start_collecting(f->toy);
    assert_int_equal(read_heap(f), HF_MALFORMED);
    assert_text_has(hf_text_of(f->err.message), "in the middle of a garbage collection");
}

static void a_core_that_is_cut_off_anywhere_says_so(void **state)
{
    fixture *f = *state;
    hf_sink core = toy_core(f->toy);
    for (size_t length = 1; length < core.length; length += 37) {
        assert_int_equal(read_bytes(f, (hf_text){core.data, length}), HF_TRUNCATED);
        assert_text_has(hf_text_of(f->err.message), "ulimit -c unlimited");
    }
    core.data[offsetof(Elf64_Ehdr, e_machine)] = (char)EM_AARCH64;
    assert_int_equal(read_bytes(f, hf_sink_contents(&core)), HF_USAGE);
    hf_sink_free(&core);
}

static void a_written_read_comes_back_the_same_with_its_mark(void **state)
{
    fixture *f = *state;
    (void)toy_string(f->toy, "garbage");
    toy_hold(f->toy, toy_rarities(f->toy));
    assert_ok(read_heap(f), &f->err);
    hf_sink file = {0};
    hf_graph_write(&file, f->graph, NULL);
    hf_source *in = hf_source_from_memory(hf_sink_contents(&file), 0);
    hf_graph *back = NULL;
    assert_ok(hf_graph_read(&back, in, NULL, &f->err), &f->err);
    assert_true(back->is_direct);
    assert_true(back->unreached_bytes >= 24 && back->unreached_bytes == f->graph->unreached_bytes);
    assert_int_equal(back->total_bytes, f->graph->total_bytes);
    assert_int_equal(back->edge_count, f->graph->edge_count);
    assert_memory_equal(back->edge, f->graph->edge, back->edge_count * sizeof *back->edge);
    hf_graph_free(back);
    hf_source_close(in);
    hf_sink_free(&file);
}

enum { MOST_OBJECTS = 8 };

/*
 * Gives ids to a root and to objects of one class, at these addresses and with these contents. Each
 * object holds the next in a field, whose name is the letter of `fields`, unless that is a space.
 */
static void carry(uint32_t *ids, hf_id_memory *memory, const uint64_t *addresses,
                  const uint32_t *contents, const char *fields)
{
    uint16_t types[MOST_OBJECTS] = {HF_NODE_SYNTHETIC};
    uint32_t zeroes[MOST_OBJECTS] = {0};
    uint32_t first_edges[MOST_OBJECTS + 1] = {0};
    uint32_t edges[MOST_OBJECTS];
    uint32_t edge_names[MOST_OBJECTS];
    hf_graph graph = {.node_count = (uint32_t)strlen(fields),
                      .type = types,
                      .name = zeroes,
                      .size.narrow = zeroes,
                      .first_edge = first_edges,
                      .edge = edges,
                      .edge_name = edge_names};
    (void)hf_strings_append(&graph.strings, hf_text_of("Order"));
    for (uint32_t node = 0; node < graph.node_count; node++) {
        if (fields[node] != ' ') {
            edges[graph.edge_count] = (uint32_t)HF_EDGE_PROPERTY << HF_NODE_BITS | (node + 1);
            edge_names[graph.edge_count++] =
                hf_strings_append(&graph.strings, (hf_text){fields + node, 1});
        }
        first_edges[node + 1] = graph.edge_count;
    }
    hf_carry_ids(&graph, memory, addresses, contents);
    memcpy(ids, graph.id.narrow, graph.node_count * sizeof *ids);
    hf_free(graph.id.narrow);
    hf_strings_clear(&graph.strings);
}

static void ids_follow_objects_that_stay_move_or_change(void **state)
{
    hf_id_memory memory = {0};
    uint32_t before[MOST_OBJECTS];
    uint32_t after[MOST_OBJECTS];
    carry(before, &memory, (uint64_t[]){0, 80, 160, 240, 320}, (uint32_t[]){0, 1, 2, 3, 4},
          "     ");
    /* One is new, 1 stays, 2 changes, 3 dies and 4 moves to where 3 was. */
    carry(after, &memory, (uint64_t[]){0, 8, 80, 160, 240}, (uint32_t[]){0, 5, 1, 9, 4}, "     ");
    assert_int_equal(after[0], 1);
    assert_true(after[1] > before[4] && after[1] % 2);
    assert_int_equal(after[2], before[1]);
    assert_int_equal(after[3], before[2]);
    assert_int_equal(after[4], before[4]);
    hf_id_memory_clear(&memory);
}

static void equal_objects_that_move_are_told_apart_by_their_holders(void **state)
{
    hf_id_memory memory = {0};
    uint32_t before[MOST_OBJECTS];
    uint32_t after[MOST_OBJECTS];
    const uint64_t addresses[] = {0, 80, 160, 240, 320};
    carry(before, &memory, addresses, (uint32_t[]){0, 1, 7, 2, 7}, " a b ");
    carry(after, &memory, addresses, (uint32_t[]){0, 2, 7, 1, 7}, " b a ");
    assert_int_equal(after[2], before[4]);
    assert_int_equal(after[4], before[2]);
    hf_id_memory_clear(&memory);
}

static void a_look_alike_is_new_if_its_holder_is(void **state)
{
    hf_id_memory memory = {0};
    uint32_t before[MOST_OBJECTS];
    uint32_t after[MOST_OBJECTS];
    carry(before, &memory, (uint64_t[]){0, 80, 160, 240, 320}, (uint32_t[]){0, 1, 7, 2, 7},
          " a a ");
    /* 1 has died, and 3 is new. */
    carry(after, &memory, (uint64_t[]){0, 400, 480, 560, 640}, (uint32_t[]){0, 3, 7, 2, 7},
          " a a ");
    assert_true(after[1] > before[4] && after[2] > before[4]);
    assert_int_equal(after[3], before[3]);
    assert_true(after[4] <= before[4]);
    hf_id_memory_clear(&memory);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(garbage_is_left_out_and_reported),
        TEST(a_buffer_whose_fields_are_not_yet_set_has_no_contents),
        TEST(a_class_has_its_constructors_place),
        TEST(a_chain_of_weak_entries_lives_as_long_as_its_first_key),
        TEST(a_local_belongs_to_the_outermost_function_that_has_it),
        TEST(names_are_read_from_every_kind_of_string),
        TEST(a_rope_that_is_a_cycle_ends),
        TEST(a_bad_pointer_is_refused_when_much_is_missing),
        TEST(objects_that_overlap_are_refused),
        TEST(a_core_from_inside_a_collection_is_refused),
        TEST(a_core_that_is_cut_off_anywhere_says_so),
        TEST(a_written_read_comes_back_the_same_with_its_mark),
        cmocka_unit_test(ids_follow_objects_that_stay_move_or_change),
        cmocka_unit_test(a_look_alike_is_new_if_its_holder_is),
        cmocka_unit_test(equal_objects_that_move_are_told_apart_by_their_holders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
