/* The classifier on bare rows, at the edges of its thresholds. The floor is 1,000 bytes. */
#include "heapsnap/verdict/classify.h"
#include "heapsnap/verdict/shape.h"
#include "tests/support/check.h"

enum { FLOOR = 1000 };

#define V(...) ((const int64_t[]){__VA_ARGS__})
#define ROW(row_kind, ...)                                                                         \
    ((hf_evidence_row){                                                                            \
        .count = HF_COUNT(V(__VA_ARGS__)), .kind = (row_kind), .bytes.present = V(__VA_ARGS__)})
#define PILE(...) ROW(HF_ROW_PILE, __VA_ARGS__)
#define OTHER(...) ROW(HF_ROW_OTHER, __VA_ARGS__)
#define TURNOVER(...) ROW(HF_ROW_TURNOVER, __VA_ARGS__)
#define assert_rule(row, code) assert_string_equal(hf_rule_code(decide(row).rule), code)

static hf_decision decide(hf_evidence_row row)
{
    hf_policy policy = hf_policy_for(0, FLOOR);
    return hf_classify(&row, &policy);
}

static bool holds(hf_row_test *test, hf_evidence_row row)
{
    hf_policy policy = hf_policy_for(0, FLOOR);
    return test(&row, &policy);
}

/* Each entry is one object. `lasting` is how many of them the newest snapshot still has. */
static hf_evidence_row with_entries(hf_evidence_row row, const int64_t *present,
                                    const int64_t *lasting)
{
    row.entries = row.objects = (hf_amounts){present, lasting};
    row.is_container = true;
    return row;
}

static hf_evidence_row keeping(hf_evidence_row row, const int64_t *entries)
{
    row.bytes.lasting = row.bytes.present;
    return with_entries(row, entries, entries);
}

static hf_evidence_row timed(hf_evidence_row row, double seconds)
{
    row.seconds = seconds;
    return row;
}

static hf_evidence_row called(hf_evidence_row row, int64_t calls)
{
    row.calls = calls;
    return row;
}

static hf_evidence_row known_as(hf_evidence_row row, hf_frame frame)
{
    row.known = hf_known_case_of(frame);
    assert_non_null(row.known);
    return row;
}

static hf_frame of_node(const char *class_name)
{
    return (hf_frame){
        .type = HF_FRAME_INSTANCE, .origin = HF_ORIGIN_NODE, .class_name = hf_text_of(class_name)};
}

static void the_floor_follows_a_large_heap(void **state)
{
    assert_int_equal(hf_policy_for(100000000, -1).floor_bytes, 50000);
    assert_int_equal(hf_policy_for(100002000, -1).floor_bytes, 50001);
    assert_int_equal(hf_policy_for(100002000, 0).floor_bytes, 0);
}

static void a_leak_gains_the_floor_in_each_half(void **state)
{
    assert_rule(PILE(0, 1000, 2000), "keeps-growing");
    assert_rule(PILE(0, 1000, 1999), "under-floor");
    assert_rule(PILE(0, 999, 2000), "under-floor");
    assert_rule(PILE(0, 200, 400), "under-floor");
    assert_rule(PILE(0, 199, 398), "noise");
    assert_rule(PILE(0, 1000), "one-interval");
}

static void growth_without_a_variable_needs_eight_floors(void **state)
{
    hf_evidence_row row = PILE(0, 8000, 16000);
    row.is_vague = true;
    assert_rule(row, "keeps-growing");
    row.bytes.present = V(0, 7999, 16000);
    assert_rule(row, "under-floor");
}

static void a_verdict_is_open_near_the_floor_or_at_under_half_pace(void **state)
{
    assert_true(decide(PILE(0, 250, 500)).is_open);
    assert_false(decide(PILE(0, 250, 499)).is_open);
    assert_false(decide(PILE(0, 4000, 6000)).is_open);
    assert_true(decide(PILE(0, 4000, 5999)).is_open);
}

static void low_traffic_at_the_end_is_a_suspect_while_entries_arrive(void **state)
{
    assert_rule(keeping(PILE(0, 80000, 90000), V(0, 8000, 9000)), "keeps-growing");
    assert_rule(keeping(PILE(0, 80000, 89990), V(0, 8000, 8999)), "slowed");
    assert_rule(keeping(PILE(0, 80000, 80100), V(0, 8000, 8010)), "slowed");
    assert_rule(keeping(OTHER(0, 80000, 80090), V(0, 8000, 8009)), "levelled-off");
    assert_false(hf_is_finding(decide(keeping(PILE(0, 80000, 80090), V(0, 8000, 8009)))));
    assert_rule(keeping(PILE(0, 80000, 81000), V(0, 80, 81)), "slowed");
}

static void a_cache_that_has_begun_to_evict_is_a_suspect(void **state)
{
    hf_evidence_row row = PILE(0, 30000, 50000);
    assert_rule(with_entries(row, V(0, 300, 500), V(0, 225, 500)), "evicting");
    assert_rule(with_entries(row, V(0, 300, 500), V(0, 226, 500)), "keeps-growing");
    assert_rule(with_entries(row, V(0, 300, 501), V(0, 200, 501)), "keeps-growing");
}

static void a_table_of_numbers_may_rest_as_long_as_it_has_filled(void **state)
{
    const int64_t *one = V(1, 1, 1, 1, 1);
    hf_evidence_row row = OTHER(5000, 10000, 14000, 14000);
    row.objects.present = one;
    assert_rule(row, "between-steps");
    row.bytes.present = V(5000, 10000, 13999, 13999);
    assert_rule(row, "levelled-off");
    row = OTHER(5000, 10000, 20000, 20000, 20000);
    row.objects.present = one;
    assert_rule(row, "levelled-off");
}

static void a_bound_in_the_source_makes_a_leak_a_suspect(void **state)
{
    hf_evidence_row row = PILE(0, 5000, 10000);
    row.has_bound = true;
    assert_rule(row, "bounded");
    row.is_ignored = true;
    assert_rule(row, "ignored");
}

static void what_awaits_finalizers_is_followed_until_a_collection_is_likely(void **state)
{
    (void)state;
    hf_evidence_row row = keeping(PILE(0, 4000, 8000), V(0, 40, 80));
    assert_false(decide(timed(row, 29)).is_open);
    row.awaits_collection = true;
    assert_true(decide(timed(row, 29)).is_open);
    assert_false(decide(timed(row, 30)).is_open);
}

static void old_objects_that_move_are_no_leak_unless_the_heap_grows(void **state)
{
    hf_evidence_row row = keeping(PILE(0, 4000, 8000), V(0, 40, 80));
    row.heap_bytes = V(0, 1000, 2000);
    assert_rule(row, "keeps-growing");
    row.bytes.lasting = V(4000, 6000, 8000);
    assert_rule(row, "moved");
    row.heap_bytes = V(0, 1000, 2001);
    assert_rule(row, "keeps-growing");
    row.heap_bytes = V(0, 0, 0);
    row.bytes.lasting = V(3999, 6000, 8000);
    assert_rule(row, "keeps-growing");
}

static void entries_turn_over_if_next_to_none_outlives_an_interval(void **state)
{
    hf_evidence_row row = OTHER(0, 32000, 64000);
    row.bytes.lasting = V(0, 1000, 64000);
    row = with_entries(row, V(0, 320, 640), V(0, 10, 640));
    assert_true(holds(hf_turns_over, row));
    assert_false(holds(hf_turns_over, with_entries(row, V(0, 320, 640), V(0, 11, 640))));
    row.accumulated_bytes = 4000;
    assert_true(holds(hf_turns_over, row));
    row.accumulated_bytes = 4001;
    assert_false(holds(hf_turns_over, row));
}

static void new_links_around_old_jobs_do_not_turn_over(void **state)
{
    hf_evidence_row row = with_entries(OTHER(0, 32000, 64000), V(0, 320, 640), V(0, 0, 640));
    row.bytes.lasting = V(0, 16000, 64000);
    assert_true(holds(hf_turns_over, row));
    row.bytes.lasting = V(0, 16001, 64000);
    assert_false(holds(hf_turns_over, row));
    row.connection_bytes = 16000;
    assert_true(holds(hf_turns_over, row));
}

static void one_value_that_is_replaced_by_a_longer_one_does_not_turn_over(void **state)
{
    hf_evidence_row row = with_entries(OTHER(0, 32000, 64000), V(0, 320, 640), V(0, 0, 640));
    row.bytes.lasting = V(0, 0, 64000);
    row.largest_new_bytes = 32000;
    assert_true(holds(hf_turns_over, row));
    row.largest_new_bytes = 32001;
    assert_false(holds(hf_turns_over, row));
}

static void turnover_that_rises_each_time_is_an_open_suspect(void **state)
{
    assert_rule(TURNOVER(0, 1000, 2000), "backlog");
    assert_true(decide(TURNOVER(0, 1000, 2000)).is_open);
    assert_rule(TURNOVER(0, 1000, 1999), "in-flight");
    assert_rule(TURNOVER(0, 2000, 4000, 3900, 6000, 8000), "in-flight");
    assert_rule(TURNOVER(0, 2000, 4000, 3900, 6000, 8000, 10000), "backlog");
}

static void timers_follow_the_load_unless_they_rise_for_a_minute(void **state)
{
    hf_evidence_row row = known_as(TURNOVER(0, 5000, 10000), of_node("Timeout"));
    assert_rule(timed(row, 59), "known-case");
    assert_true(decide(row).is_open);
    assert_rule(timed(row, 60), "backlog");
    assert_rule(known_as(PILE(0, 5000, 10000), of_node("Timeout")), "keeps-growing");
}

static void a_residue_needs_ten_entries_that_stay_and_old_ones_that_do_not_leave(void **state)
{
    hf_evidence_row row = with_entries(OTHER(0, 0, 0), V(500, 510, 520), V(10, 20, 520));
    row.aged_entries = 10;
    assert_true(holds(hf_leaves_residue, row));
    assert_false(holds(hf_leaves_residue, with_entries(row, V(500, 510, 520), V(10, 19, 520))));
    row.aged_entries = 11;
    assert_false(holds(hf_leaves_residue, row));
    assert_rule(ROW(HF_ROW_RESIDUE, 0, 1000, 2000), "residue");
    assert_rule(timed(ROW(HF_ROW_RESIDUE, 0, 1000, 2000), 59), "residue");
    assert_rule(timed(ROW(HF_ROW_RESIDUE, 0, 1000, 2000), 60), "keeps-growing");
    assert_rule(ROW(HF_ROW_RESIDUE, 0, 1000, 2000, 3000), "keeps-growing");
}

static void an_entry_in_most_calls_is_a_leak_under_the_floor(void **state)
{
    hf_evidence_row row = PILE(0, 300, 600);
    assert_rule(called(keeping(row, V(0, 30, 60)), 40), "each-call");
    assert_rule(called(keeping(row, V(0, 30, 59)), 40), "under-floor");
    assert_rule(called(keeping(row, V(0, 100, 200)), 2000), "each-call");
    assert_rule(called(keeping(row, V(0, 100, 200)), 2020), "under-floor");
    assert_rule(called(keeping(row, V(0, 2, 4)), 2), "under-floor");
    assert_rule(called(keeping(PILE(0, 300), V(0, 30)), 40), "each-call-so-far");
}

/* 50 MB a day are 579 bytes a second. */
static void slow_growth_is_followed_until_it_is_settled(void **state)
{
    hf_policy policy = hf_policy_for(0, -1);
    static const struct {
        double seconds;
        int64_t bytes, entries; /* in each of two intervals */
        const char *rule;
        bool is_followed;
    } cases[] = {
        {10, 2893, 50, "under-floor", false},  {10, 2894, 50, "under-floor", true},
        {19, 6000, 50, "under-floor", true},   {20, 6000, 50, "slow-so-far", true},
        {59, 18000, 100, "slow-so-far", true}, {60, 18000, 99, "slow-so-far", true},
        {60, 18000, 100, "slow", false},       {60, 17361, 100, "under-floor", false},
    };
    for (size_t i = 0; i < HF_COUNT(cases); i++) {
        int64_t bytes = cases[i].bytes;
        int64_t entries = cases[i].entries;
        hf_evidence_row row =
            timed(keeping(PILE(0, bytes, 2 * bytes), V(0, entries, 2 * entries)), cases[i].seconds);
        hf_decision decision = hf_classify(&row, &policy);
        assert_string_equal(hf_rule_code(decision.rule), cases[i].rule);
        assert_int_equal(decision.is_open, cases[i].is_followed);
        assert_int_equal(decision.widening > 1, cases[i].is_followed);
    }
}

static void growth_that_slows_or_loses_entries_is_not_followed(void **state)
{
    assert_true(decide(timed(keeping(PILE(0, 400, 700), V(0, 40, 70)), 1)).widening > 1);
    assert_true(decide(timed(keeping(PILE(0, 400, 690), V(0, 40, 69)), 1)).widening == 0);
    hf_evidence_row row = timed(PILE(0, 400, 800), 1);
    assert_true(decide(with_entries(row, V(0, 40, 80), V(0, 31, 80))).widening == 2.5);
    assert_true(decide(with_entries(row, V(0, 40, 80), V(0, 30, 80))).widening == 0);
}

static void a_warm_up_is_bounded(void **state)
{
    hf_frame code = hf_fixed_frame(HF_FRAME_CODE);
    assert_rule(known_as(OTHER(0, 39999, 80000), code), "known-case");
    assert_rule(known_as(OTHER(0, 40000, 80000), code), "no-holder");
    assert_rule(known_as(OTHER(0, 80000, 139999), code), "known-case");
    assert_rule(OTHER(0, 8000, 16000, 24000), "parts-grew-once");
    assert_rule(OTHER(0, 4000, 8000, 12000, 16000), "no-holder");

    hf_policy policy = hf_policy_for(0, FLOOR);
    assert_true(hf_do_one_offs_recur(&OTHER(0, 200000, 400000), &policy));
    assert_false(hf_do_one_offs_recur(&OTHER(0, 199999, 400000), &policy));
    assert_true(hf_do_one_offs_recur(&OTHER(0, 40000, 80000, 120000), &policy));
}

static void timings_are_known_up_to_their_limit(void **state)
{
    hf_evidence_row row = PILE(0, 5000, 10000);
    row.known = hf_known_case_of_entries(of_node("Array"), of_node("PerformanceResourceTiming"));
    assert_rule(keeping(row, V(0, 125, 250)), "known-case");
    assert_rule(keeping(row, V(0, 125, 251)), "keeps-growing");
    assert_null(hf_known_case_of_entries(of_node("Array"), of_node("PerformanceMark")));
}

static void a_runners_files_are_known_but_not_its_mocks(void **state)
{
    assert_non_null(hf_known_case_of_writer(hf_text_of("/a/node_modules/@jest/console/x.js")));
    assert_null(hf_known_case_of_writer(hf_text_of("/a/node_modules/jest-mock/x.js")));
    assert_null(hf_known_case_of_writer(hf_text_of("/a/jest-helpers/x.js")));
}

static void much_unexplained_growth_is_a_suspect_that_outweighs_a_small_finding(void **state)
{
    hf_policy policy = hf_policy_for(0, FLOOR);
    assert_true(hf_is_finding(hf_classify_unexplained(&OTHER(0, 8000, 16000), &policy)));
    assert_false(hf_is_finding(hf_classify_unexplained(&OTHER(0, 8000, 15999), &policy)));
    hf_decision leak = {.rule = HF_RULE_KEEPS_GROWING};
    hf_rivals rivals = {.unexplained_bytes = 16000};
    assert_int_equal(hf_weigh(leak, 4000, rivals, &policy).rule, HF_RULE_KEEPS_GROWING);
    assert_int_equal(hf_weigh(leak, 3999, rivals, &policy).rule, HF_RULE_TOO_SMALL);
}

static void a_doubt_gives_way_to_a_larger_leak_but_a_leak_does_not(void **state)
{
    hf_policy policy = hf_policy_for(0, FLOOR);
    hf_rivals rivals = {.leak_bytes = 5000};
    hf_decision backlog = {.rule = HF_RULE_BACKLOG};
    assert_int_equal(hf_weigh(backlog, 5000, rivals, &policy).rule, HF_RULE_BACKLOG);
    assert_int_equal(hf_weigh(backlog, 4999, rivals, &policy).rule, HF_RULE_BESIDE_LEAK);
    hf_decision leak = {.rule = HF_RULE_KEEPS_GROWING};
    assert_int_equal(hf_weigh(leak, 2000, rivals, &policy).rule, HF_RULE_KEEPS_GROWING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_floor_follows_a_large_heap),
        cmocka_unit_test(a_leak_gains_the_floor_in_each_half),
        cmocka_unit_test(growth_without_a_variable_needs_eight_floors),
        cmocka_unit_test(a_verdict_is_open_near_the_floor_or_at_under_half_pace),
        cmocka_unit_test(low_traffic_at_the_end_is_a_suspect_while_entries_arrive),
        cmocka_unit_test(a_cache_that_has_begun_to_evict_is_a_suspect),
        cmocka_unit_test(a_table_of_numbers_may_rest_as_long_as_it_has_filled),
        cmocka_unit_test(a_bound_in_the_source_makes_a_leak_a_suspect),
        cmocka_unit_test(what_awaits_finalizers_is_followed_until_a_collection_is_likely),
        cmocka_unit_test(old_objects_that_move_are_no_leak_unless_the_heap_grows),
        cmocka_unit_test(entries_turn_over_if_next_to_none_outlives_an_interval),
        cmocka_unit_test(new_links_around_old_jobs_do_not_turn_over),
        cmocka_unit_test(one_value_that_is_replaced_by_a_longer_one_does_not_turn_over),
        cmocka_unit_test(turnover_that_rises_each_time_is_an_open_suspect),
        cmocka_unit_test(timers_follow_the_load_unless_they_rise_for_a_minute),
        cmocka_unit_test(a_residue_needs_ten_entries_that_stay_and_old_ones_that_do_not_leave),
        cmocka_unit_test(an_entry_in_most_calls_is_a_leak_under_the_floor),
        cmocka_unit_test(slow_growth_is_followed_until_it_is_settled),
        cmocka_unit_test(growth_that_slows_or_loses_entries_is_not_followed),
        cmocka_unit_test(a_warm_up_is_bounded),
        cmocka_unit_test(timings_are_known_up_to_their_limit),
        cmocka_unit_test(a_runners_files_are_known_but_not_its_mocks),
        cmocka_unit_test(much_unexplained_growth_is_a_suspect_that_outweighs_a_small_finding),
        cmocka_unit_test(a_doubt_gives_way_to_a_larger_leak_but_a_leak_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
