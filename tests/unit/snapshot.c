/* The snapshot reader. */
#include "base/parallel.h"
#include "heapsnap/read/read.h"
#include "tests/support/check.h"

/*
 * A root that holds an Item of 40 bytes, which holds a string of 24. Columns are in no usual order.
 */
static const char *const members[] = {
    ("\"snapshot\": {\"node_count\": 1, \"extra_native_bytes\": 100, \"meta\": {\"new\": [{}],"
     "\"node_fields\": [\"id\", \"edge_count\", \"type\", \"self_size\", \"name\"],"
     "\"node_types\": [\"number\", \"number\", [\"object\", \"string\", \"synthetic\"]],"
     "\"edge_fields\": [\"to_node\", \"type\", \"name_or_index\"],"
     "\"edge_types\": [\"node\", [\"property\", \"element\"]],"
     "\"location_fields\": [\"object_index\", \"script_id\", \"line\", \"column\"]}}"),
    "\"nodes\": [1,1,2,0,0, 3,1,0,40,1, 5,0,1,24,2]",
    "\"edges\": [5,1,-2, 10,0,3]",
    "\"locations\": [5,9,13,0]",
    "\"strings\": [\"\", \"Item\", \"caf\\u00e9\", \"label\"]",
    "\"unknown\": {\"nodes\": [\"]\"]}",
};

typedef struct {
    hf_graph *graph;
    hf_warnings warnings;
    hf_error err;
} reading;

static reading read_text(hf_text text, size_t step_bytes)
{
    reading r = {0};
    hf_source *in = hf_source_from_memory(text, step_bytes);
    r.err.status = hf_graph_read(&r.graph, in, &r.warnings, &r.err);
    assert_int_equal(r.graph != NULL, r.err.status == HF_OK);
    hf_source_close(in);
    return r;
}

static void reading_clear(reading *r)
{
    hf_graph_free(r->graph);
    hf_names_clear(&r->warnings);
}

/* The members in the order that has this number, where 0 is V8's. */
static hf_sink small_snapshot(size_t order)
{
    const char *left[HF_COUNT(members)];
    memcpy(left, members, sizeof left);
    hf_sink text = {0};
    for (size_t count = HF_COUNT(left); count > 0; order /= count--) {
        size_t at = order % count;
        hf_sink_printf(&text, "%c%s", text.length ? ',' : '{', left[at]);
        memmove(left + at, left + at + 1, (count - at - 1) * sizeof *left);
    }
    hf_sink_putc(&text, '}');
    return text;
}

static reading read_changed(const char *old, const char *new)
{
    hf_sink original = small_snapshot(0);
    hf_text text = hf_sink_contents(&original);
    size_t at = hf_text_find(text, hf_text_of(old));
    assert_true(at != HF_NOT_FOUND);
    char *changed = hf_format("%.*s%s%.*s", HF_TEXT_ARGS(hf_text_take(text, at)), new,
                              HF_TEXT_ARGS(hf_text_drop(text, at + strlen(old))));
    reading r = read_text(hf_text_of(changed), 0);
    hf_free(changed);
    hf_sink_free(&original);
    return r;
}

static void keys_and_columns_may_come_in_any_order(void **state)
{
    for (size_t order = 0; order < 720; order++) {
        hf_sink text = small_snapshot(order);
        assert_true(hf_snapshot_sniff(hf_sink_contents(&text)));
        reading r = read_text(hf_sink_contents(&text), order % 3);
        assert_ok(r.err.status, &r.err);
        const hf_graph *graph = r.graph;
        assert_int_equal(graph->node_count, 3);
        assert_int_equal(graph->total_bytes, 164);
        assert_int_equal(graph->type[1], HF_NODE_OBJECT);
        assert_int_equal(hf_node_id(graph, 1), 3);
        assert_int_equal(graph->locations.items[graph->location[1]].line, 14);
        assert_int_equal(graph->edge_name[0], 4294967294); /* V8 prints it as -2 */
        assert_text(hf_edge_text(graph, 1), "label");
        assert_text(hf_node_text(graph, hf_edge_to(graph, 1)), "café");
        reading_clear(&r);
        hf_sink_free(&text);
    }
}

static void ids_and_sizes_keep_all_their_bits(void **state)
{
    reading r = read_changed("3,1,0,40,1", "140737488355329,1,0,5368709120,1");
    assert_ok(r.err.status, &r.err);
    assert_int_equal(hf_node_id(r.graph, 1), 140737488355329);
    assert_int_equal(r.graph->total_bytes, 5368709120 + 124);
    reading_clear(&r);
}

static void parts_that_disagree_are_refused_with_their_cause_and_place(void **state)
{
    static const char *const cases[][3] = {
        {"10,0,3]", "15,0,3]", "points to node 3"},
        {"10,0,3]", "11,0,3]", "not the start of a node"},
        {"10,0,3]", "10,2,3]", "edge's type"},
        {"10,0,3]", "10,0,4]", "out of range"},
        {"10,0,3]", "10,0,4294967299]", "out of range"},
        {"10,0,3]", "10,0]", "ends inside a row"},
        {"5,0,1,24,2]", "5,1,1,24,2]", "edge counts"},
        {"5,0,1,24,2]", "5,0,99,24,2]", "node's type"},
        {"5,0,1,24,2]", "5,0,1,-24,2]", "node's size"},
        {"5,0,1,24,2]", "5,0,1,2.4,2]", "whole numbers"},
        {"[5,9,13,0]", "[15,9,13,0]", "location"},
        {"\"self_size\"", "\"size\"", "self_size"},
        {"\"edges\"", "\"links\"", "no \"edges\""},
        {"\"unknown\"", "\"nodes\"", "twice"},
    };
    for (size_t i = 0; i < HF_COUNT(cases); i++) {
        reading r = read_changed(cases[i][0], cases[i][1]);
        assert_int_equal(r.err.status, HF_MALFORMED);
        assert_text_has(hf_text_of(r.err.message), cases[i][2]);
        assert_true(r.err.offset != HF_NO_OFFSET);
        reading_clear(&r);
    }
}

static size_t end_of_edges(hf_text text)
{
    size_t start = hf_text_find(text, hf_text_of("\"edges\":"));
    return start + hf_text_find(hf_text_drop(text, start), hf_text_of("]")) + 1;
}

static void check_cut(hf_text text, size_t length, uint64_t total_bytes)
{
    reading r = read_text(hf_text_take(text, length), 0);
    if (length < end_of_edges(text)) {
        assert_int_equal(r.err.status, HF_TRUNCATED);
        assert_int_equal(r.err.offset, length);
    } else {
        assert_ok(r.err.status, &r.err);
        assert_int_equal(r.graph->total_bytes, total_bytes);
        assert_int_equal(r.warnings.count, 1);
        assert_text_has(hf_text_of(r.warnings.items[0]), "truncated");
    }
    reading_clear(&r);
}

static void a_file_cut_at_any_byte_is_refused_or_after_its_edges_salvaged(void **state)
{
    hf_sink text = small_snapshot(0);
    for (size_t length = 1; length < text.length; length++)
        check_cut(hf_sink_contents(&text), length, 164);
    hf_sink_free(&text);
}

static void assert_same_graph(const hf_graph *a, const hf_graph *b)
{
    assert_int_equal(a->node_count, b->node_count);
    assert_int_equal(a->edge_count, b->edge_count);
    for (uint32_t node = 0; node < a->node_count; node++) {
        assert_int_equal(hf_node_id(a, node), hf_node_id(b, node));
        assert_int_equal(hf_wide_get(&a->size, node), hf_wide_get(&b->size, node));
        assert_int_equal(a->type[node], b->type[node]);
        assert_int_equal(a->location[node], b->location[node]);
        assert_int_equal(a->trace[node], b->trace[node]);
        assert_int_equal(a->first_edge[node], b->first_edge[node]);
        assert_true(hf_text_equal(hf_node_text(a, node), hf_node_text(b, node)));
    }
    assert_memory_equal(a->edge, b->edge, a->edge_count * sizeof *a->edge);
    assert_memory_equal(a->edge_name, b->edge_name, a->edge_count * sizeof *a->edge_name);
}

/* The figures are jq's. */
static void a_real_timeline_reads_the_same_one_byte_at_a_time_and_survives_cuts(void **state)
{
    hf_sink file = read_project_file("corpus/snapshots/chromium.heaptimeline.gz");
    hf_text text = hf_sink_contents(&file);
    hf_set_thread_count(2);
    reading whole = read_text(text, 0);
    assert_ok(whole.err.status, &whole.err);
    assert_int_equal(whole.graph->node_count, 34676);
    assert_int_equal(whole.graph->edge_count, 151719);
    assert_int_equal(whole.graph->total_bytes, 2497078);
    assert_int_equal(whole.graph->samples.count, 18);

    hf_set_thread_count(1);
    reading bytewise = read_text(text, 1);
    assert_ok(bytewise.err.status, &bytewise.err);
    assert_same_graph(bytewise.graph, whole.graph);

    for (size_t length = 100; length < text.length; length += text.length / 15)
        check_cut(text, length, whole.graph->total_bytes);
    size_t tree = hf_text_find(text, hf_text_of("\"trace_tree\":"));
    check_cut(text, tree + 30, whole.graph->total_bytes);
    reading_clear(&bytewise);
    reading_clear(&whole);
    hf_sink_free(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_and_columns_may_come_in_any_order),
        cmocka_unit_test(ids_and_sizes_keep_all_their_bits),
        cmocka_unit_test(parts_that_disagree_are_refused_with_their_cause_and_place),
        cmocka_unit_test(a_file_cut_at_any_byte_is_refused_or_after_its_edges_salvaged),
        cmocka_unit_test(a_real_timeline_reads_the_same_one_byte_at_a_time_and_survives_cuts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
