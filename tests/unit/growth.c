/* Verdicts on series of tiny heaps, whose global object has a few arrays. The floor is 1,000 bytes.
 */
#include "heapsnap/series/judgement.h"
#include "tests/support/check.h"
#include "tests/support/sketch.h"

enum { FLOOR = 1000, ENTRY_BYTES = 100, GLOBAL = 1, MOST_SNAPSHOTS = 6 };

typedef struct {
    sketch heap; /* as it is now */
    hf_heap *snapshots[MOST_SNAPSHOTS];
    hf_names paths;
    hf_judgement judgement;
} program;

static int start(void **state)
{
    program *p = *state = HF_NEW_ZEROED(program, 1);
    sketch_add_node(&p->heap, HF_NODE_SYNTHETIC, hf_text_of("root"), 0);
    sketch_add_node(&p->heap, HF_NODE_OBJECT, hf_text_of("global"), 0);
    sketch_add_edge(&p->heap, HF_EDGE_SHORTCUT, 0, GLOBAL, hf_text_of("1"));
    return 0;
}

static int finish(void **state)
{
    program *p = *state;
    hf_judgement_clear(&p->judgement);
    for (size_t i = 0; i < MOST_SNAPSHOTS; i++)
        hf_heap_free(p->snapshots[i]);
    hf_names_clear(&p->paths);
    sketch_clear(&p->heap);
    hf_free(p);
    return 0;
}

static uint32_t add_field(program *p, uint32_t holder, const char *name, const char *class_name,
                          uint32_t bytes)
{
    uint32_t node = sketch_add_node(&p->heap, HF_NODE_OBJECT, hf_text_of(class_name), bytes);
    sketch_add_edge(&p->heap, HF_EDGE_PROPERTY, holder, node, hf_text_of(name));
    return node;
}

static uint32_t add_array(program *p, const char *name)
{
    return add_field(p, GLOBAL, name, "Array", 32);
}

static void push(program *p, uint32_t array, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t entry = sketch_add_node(&p->heap, HF_NODE_OBJECT, hf_text_of("Job"), ENTRY_BYTES);
        sketch_add_edge(&p->heap, HF_EDGE_ELEMENT, array, entry, hf_text_of("0"));
    }
}

/* Frees the newest entries. Their nodes stay, without a size, so that no other id changes. */
static void pop(program *p, uint32_t array, uint32_t count)
{
    for (size_t i = p->heap.edges.count; count && i-- > 0;) {
        sketch_edge *edge = &p->heap.edges.items[i];
        if (edge->from != array || edge->type == HF_EDGE_WEAK)
            continue;
        edge->type = HF_EDGE_WEAK;
        p->heap.nodes.items[edge->to].size = 0;
        count--;
    }
}

static hf_heap *snapshot(program *p)
{
    hf_heap *heap = p->snapshots[p->paths.count] = heap_of_sketch(&p->heap);
    HF_PUSH(&p->paths, hf_format("%zu.sketch", p->paths.count));
    return heap;
}

static hf_status take_snapshot(hf_heap **out, const void *snapshots, const char *path,
                               hf_error *err)
{
    hf_heap **slot = *(hf_heap * *const *)snapshots + (path[0] - '0');
    *out = *slot;
    *slot = NULL;
    return HF_OK;
}

/* Also checks that every byte of each snapshot is in a finding, a dismissal or the unexplained. */
static const hf_series *judge(program *p)
{
    hf_heap **snapshots = p->snapshots;
    hf_judge_options options = {.reader = {take_snapshot, (const void *)&snapshots, 0},
                                .floor_bytes = FLOOR};
    hf_error err;
    assert_ok(hf_judge_files(&p->judgement, &p->paths, &options, NULL, &err), &err);
    assert_int_equal(p->judgement.series.count, 1);
    const hf_series *series = &p->judgement.series.items[0];
    assert_non_null(series->last_ids);
    for (size_t i = 0; i < series->count; i++) {
        int64_t bytes = series->growth.unexplained_bytes[i];
        for (size_t j = 0; j < series->findings.count; j++)
            bytes += series->findings.items[j].bytes[i];
        for (size_t j = 0; j < series->growth.shares.count; j++) {
            const hf_share *share = &series->growth.shares.items[j];
            if (hf_class_of_rule(share->decision.rule) == HF_GROWTH_DISMISSED)
                bytes += share->holder.bytes[i];
        }
        assert_int_equal(bytes, series->total_bytes[i]);
    }
    return series;
}

static const hf_share *share_named(const hf_series *series, const char *name)
{
    for (size_t i = 0; i < series->growth.shares.count; i++) {
        const hf_share *share = &series->growth.shares.items[i];
        if (share->holder.pile != HF_NONE &&
            hf_text_is(hf_profile_node_frame(series->history.tree, share->holder.pile).slot_name,
                       name))
            return share;
    }
    fail_msg("no share is named %s", name);
    return NULL;
}

#define assert_rule(series, name, code)                                                            \
    assert_string_equal(hf_rule_code(share_named(series, name)->decision.rule), code)

static void each_holder_gets_its_own_rule(void **state)
{
    program *p = *state;
    uint32_t log = add_array(p, "log");
    uint32_t notes = add_array(p, "notes");
    uint32_t table = add_array(p, "table");
    uint32_t batch = add_array(p, "batch");
    uint32_t inbox = add_array(p, "inbox");
    push(p, inbox, 40);
    for (uint32_t round = 0; round < 3; round++) {
        push(p, log, 10);
        push(p, notes, 9);
        push(p, table, round == 2 ? 50 : 0);
        pop(p, batch, UINT32_MAX);
        push(p, batch, round == 1 ? 60 : 20);
        pop(p, inbox, 10);
        snapshot(p);
    }
    const hf_series *series = judge(p);
    assert_rule(series, "log", "keeps-growing");
    assert_rule(series, "notes", "under-floor");
    assert_rule(series, "table", "grew-once");
    assert_rule(series, "batch", "in-flight");
    assert_rule(series, "inbox", "shrank");
    assert_int_equal(series->findings.count, 1);
    assert_int_equal(hf_share_gain(hf_share_of_finding(series, 0)), 20 * ENTRY_BYTES);
    assert_int_equal(hf_gain(series->growth.unexplained_bytes, 3), 0);
    assert_true(hf_series_is_settled(series));
}

static void a_list_that_is_copied_as_it_grows_is_an_unsettled_suspect(void **state)
{
    program *p = *state;
    uint32_t players = add_array(p, "players");
    for (uint32_t round = 1; round <= 3; round++) {
        pop(p, players, UINT32_MAX);
        push(p, players, 20 * round);
        snapshot(p);
    }
    const hf_series *series = judge(p);
    assert_rule(series, "players", "backlog");
    assert_int_equal(hf_series_verdict_of(series), HF_SERIES_SUSPECT);
    assert_false(hf_series_is_settled(series));
}

/* As Chromium's observers, of which only some still have an object on V8's heap. */
static void entries_without_an_age_are_not_taken_for_gone(void **state)
{
    program *p = *state;
    uint32_t watchers = add_array(p, "watchers");
    for (uint32_t round = 0; round < 3; round++) {
        for (uint32_t i = 0; i < 60; i++) {
            push(p, watchers, 1);
            uint32_t entry = (uint32_t)p->heap.nodes.count - 1;
            p->heap.nodes.items[entry].is_embedders = i % 3 != 0;
            add_field(p, add_field(p, entry, "model", "Model", 50), "rows", "Rows", 500);
        }
        snapshot(p);
    }
    const hf_series *series = judge(p);
    assert_rule(series, "watchers", "keeps-growing");
    assert_int_equal(series->findings.items[0].entry_counts[2], 180);
}

static void a_few_entries_that_stay_among_many_are_counted_alone(void **state)
{
    program *p = *state;
    uint32_t requests = add_array(p, "requests");
    static const uint32_t in_flight[] = {300, 100, 400, 200};
    for (size_t round = 0; round < HF_COUNT(in_flight); round++) {
        push(p, requests, 20 + in_flight[round]);
        snapshot(p);
        pop(p, requests, in_flight[round]);
    }
    const hf_series *series = judge(p);
    assert_rule(series, "requests", "keeps-growing");
    assert_int_equal(hf_share_gain(share_named(series, "requests")), 3 * 20 * ENTRY_BYTES);
}

static void growth_that_goes_to_a_new_holder_each_time_is_unexplained(void **state)
{
    program *p = *state;
    uint32_t small = add_array(p, "small");
    uint32_t arrays[] = {add_array(p, "a"), add_array(p, "b"), add_array(p, "c"),
                         add_array(p, "d")};
    for (size_t round = 0; round < HF_COUNT(arrays); round++) {
        push(p, arrays[round], 400);
        push(p, small, 10);
        snapshot(p);
    }
    const hf_series *series = judge(p);
    assert_int_equal(hf_gain(series->growth.unexplained_bytes, 4), 3 * 400 * ENTRY_BYTES);
    assert_rule(series, "small", "too-small");
    assert_int_equal(series->findings.count, 0);
    assert_int_equal(hf_series_verdict_of(series), HF_SERIES_SUSPECT);
}

static void numbers_in_a_table_with_room_count_by_their_length(void **state)
{
    program *p = *state;
    uint32_t samples = add_array(p, "samples");
    uint32_t store = sketch_add_node(&p->heap, HF_NODE_STORAGE, hf_text_of("(elements)"), 80000);
    sketch_add_edge(&p->heap, HF_EDGE_INTERNAL, samples, store, hf_text_of("elements"));
    for (uint32_t round = 0; round < 3; round++) {
        add_field(p, GLOBAL, "tick", "Date", 0);
        hf_map_put(&snapshot(p)->graph->lengths, samples, 7000 + 125 * round);
    }
    const hf_series *series = judge(p);
    assert_rule(series, "samples", "keeps-growing");
    assert_int_equal(hf_gain(series->findings.items[0].entry_counts, 3), 250);
}

static void a_list_that_is_reached_from_both_ends_is_one_holder(void **state)
{
    program *p = *state;
    uint32_t queue = add_field(p, GLOBAL, "queue", "Queue", 32);
    uint32_t last = add_field(p, queue, "head", "Link", ENTRY_BYTES);
    size_t tail = p->heap.edges.count;
    sketch_add_edge(&p->heap, HF_EDGE_PROPERTY, queue, last, hf_text_of("tail"));
    for (uint32_t round = 0; round < 3; round++) {
        /* Half of these would be under the floor. */
        for (uint32_t i = 0; i < 10; i++) {
            uint32_t link = add_field(p, last, "next", "Link", ENTRY_BYTES);
            sketch_add_edge(&p->heap, HF_EDGE_PROPERTY, link, last, hf_text_of("previous"));
            last = p->heap.edges.items[tail].to = link;
        }
        snapshot(p);
    }
    const hf_series *series = judge(p);
    assert_rule(series, "head", "keeps-growing");
    assert_int_equal(series->findings.count, 1);
    assert_int_equal(hf_gain(series->findings.items[0].entry_counts, 3), 20);
}

static void a_list_inside_an_entry_of_another_list_is_its_own_holder(void **state)
{
    program *p = *state;
    uint32_t task = add_field(p, add_field(p, GLOBAL, "tasks", "Object", 32), "next", "Object", 32);
    uint32_t stream = add_field(p, task, "stream", "Stream", 32);
    uint32_t last = add_field(p, stream, "chunks", "Object", ENTRY_BYTES);
    for (uint32_t round = 0; round < 3; round++) {
        for (uint32_t i = 0; i < 20; i++)
            last = add_field(p, last, "next", "Object", ENTRY_BYTES);
        snapshot(p);
    }
    const hf_series *series = judge(p);
    assert_int_equal(series->findings.count, 1);
    assert_non_null(strstr(series->findings.items[0].holder, "chunks"));
}

static void the_sum_holds_whatever_happens(void **state)
{
    for (uint64_t seed = 1; seed <= 40; seed++) {
        uint64_t dice = seed;
        program *p = *state;
        uint32_t holder = add_field(p, GLOBAL, "app", "App", 32);
        uint32_t arrays[] = {add_array(p, "a"), add_array(p, "b"),
                             add_field(p, holder, "c", "Array", 32),
                             add_field(p, holder, "d", "Array", 32)};
        for (uint32_t rounds = 2 + random_below(&dice, MOST_SNAPSHOTS - 1); rounds > 0; rounds--) {
            for (size_t i = 0; i < HF_COUNT(arrays); i++) {
                pop(p, arrays[i], random_below(&dice, 1 + 40 * (uint32_t)i));
                push(p, arrays[i], 1 + random_below(&dice, 60));
            }
            snapshot(p);
        }
        judge(p);
        finish(state);
        start(state);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(each_holder_gets_its_own_rule, start, finish),
        cmocka_unit_test_setup_teardown(a_list_that_is_copied_as_it_grows_is_an_unsettled_suspect,
                                        start, finish),
        cmocka_unit_test_setup_teardown(entries_without_an_age_are_not_taken_for_gone, start,
                                        finish),
        cmocka_unit_test_setup_teardown(a_few_entries_that_stay_among_many_are_counted_alone, start,
                                        finish),
        cmocka_unit_test_setup_teardown(growth_that_goes_to_a_new_holder_each_time_is_unexplained,
                                        start, finish),
        cmocka_unit_test_setup_teardown(numbers_in_a_table_with_room_count_by_their_length, start,
                                        finish),
        cmocka_unit_test_setup_teardown(a_list_that_is_reached_from_both_ends_is_one_holder, start,
                                        finish),
        cmocka_unit_test_setup_teardown(a_list_inside_an_entry_of_another_list_is_its_own_holder,
                                        start, finish),
        cmocka_unit_test_setup_teardown(the_sum_holds_whatever_happens, start, finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
