/* When a check that repeats one piece of work stops. */
#include "heapsnap/series/stopping.h"
#include "tests/support/check.h"

static hf_look look_at(size_t snapshot_count, hf_series_verdict verdict, bool is_settled)
{
    return (hf_look){.snapshot_count = snapshot_count,
                     .verdict = verdict,
                     .is_settled = is_settled,
                     .interval_calls = 100,
                     .interval_seconds = 0.5,
                     .look_seconds = 1,
                     .seconds_left = 30};
}

static hf_move move_after(hf_look look)
{
    return hf_choose_move(&look).move;
}

static void only_a_settled_verdict_stops_a_check(void **state)
{
    assert_int_equal(move_after(look_at(2, HF_SERIES_CLEAN, true)), HF_MOVE_STOP);
    assert_int_equal(move_after(look_at(3, HF_SERIES_LEAK, true)), HF_MOVE_STOP);
    assert_int_equal(move_after(look_at(2, HF_SERIES_CLEAN, false)), HF_MOVE_SLIDE);
    assert_int_equal(move_after(look_at(3, HF_SERIES_CLEAN, false)), HF_MOVE_RESTART);
    assert_int_equal(move_after(look_at(2, HF_SERIES_SUSPECT, true)), HF_MOVE_RESTART);
}

static void the_eighth_unsettled_look_gives_up(void **state)
{
    hf_look look = look_at(3, HF_SERIES_CLEAN, false);
    look.earlier_looks = 6;
    assert_int_equal(move_after(look), HF_MOVE_RESTART);
    look.earlier_looks = 7;
    assert_int_equal(move_after(look), HF_MOVE_GIVE_UP);
}

static void intervals_grow_until_a_cache_would_have_filled(void **state)
{
    hf_look look = look_at(2, HF_SERIES_SUSPECT, false);
    look.earlier_looks = 1;
    look.interval_calls = 999;
    assert_true(hf_choose_move(&look).factor == 3);
    look.interval_calls = 1000;
    assert_int_equal(move_after(look), HF_MOVE_SLIDE);
    look.interval_calls = 90;
    look.interval_seconds = 2;
    assert_int_equal(move_after(look), HF_MOVE_SLIDE);
}

static void intervals_grow_only_as_far_as_time_and_memory_allow(void **state)
{
    hf_look look = look_at(2, HF_SERIES_SUSPECT, false);
    look.last_gain_bytes = 8000000;
    assert_true(hf_choose_move(&look).factor == 2);
    look.last_gain_bytes = 0;
    look.seconds_left = 4;
    assert_true(hf_choose_move(&look).factor == 2);
    look.seconds_left = 0;
    assert_int_equal(move_after(look), HF_MOVE_SLIDE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_settled_verdict_stops_a_check),
        cmocka_unit_test(the_eighth_unsettled_look_gives_up),
        cmocka_unit_test(intervals_grow_until_a_cache_would_have_filled),
        cmocka_unit_test(intervals_grow_only_as_far_as_time_and_memory_allow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
