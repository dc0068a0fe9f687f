/* When to stop looking at a suite of test files. */
#include "heapsnap/series/stopping.h"
#include "tests/support/check.h"

static hf_look look_at(hf_series_verdict verdict, uint32_t interval_files)
{
    return (hf_look){.snapshot_count = HF_WINDOW_SIZE,
                     .verdict = verdict,
                     .is_settled = true,
                     .interval_files = interval_files};
}

static hf_move move_after(hf_look look)
{
    return hf_choose_move(&look).move;
}

static void no_leak_takes_long_intervals(void **state)
{
    assert_int_equal(move_after(look_at(HF_SERIES_CLEAN, 8)), HF_MOVE_WIDEN);
    hf_look look = look_at(HF_SERIES_CLEAN, 16);
    assert_int_equal(move_after(look), HF_MOVE_STOP);
    look.is_settled = false;
    assert_int_equal(move_after(look), HF_MOVE_WIDEN);
}

static void leak_takes_three_looks_and_more_than_single_files(void **state)
{
    hf_look look = look_at(HF_SERIES_LEAK, 2);
    look.agreeing_looks = 2;
    assert_int_equal(move_after(look), HF_MOVE_SLIDE);
    look.agreeing_looks = 3;
    assert_int_equal(move_after(look), HF_MOVE_STOP);
    look.interval_files = 1;
    assert_int_equal(move_after(look), HF_MOVE_WIDEN);
}

static void doubt_slides_and_widens_in_turn(void **state)
{
    hf_look look = look_at(HF_SERIES_SUSPECT, 2);
    look.last_move = HF_MOVE_WIDEN;
    assert_int_equal(move_after(look), HF_MOVE_SLIDE);
    look.last_move = HF_MOVE_SLIDE;
    assert_int_equal(move_after(look), HF_MOVE_WIDEN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_leak_takes_long_intervals),
        cmocka_unit_test(leak_takes_three_looks_and_more_than_single_files),
        cmocka_unit_test(doubt_slides_and_widens_in_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
