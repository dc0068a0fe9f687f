/* What a holder's sizes over time are taken to mean. */
#include "base/trend.h"
#include "tests/support/check.h"

enum { FLOOR = 50 };

#define TREND(...)                                                                                 \
    hf_trend_of((int64_t[]){__VA_ARGS__}, HF_COUNT(((int64_t[]){__VA_ARGS__})), FLOOR)

static void changes_under_the_floor_are_flat(void **state)
{
    assert_int_equal(TREND(1000, 1049), HF_TREND_FLAT);
    assert_int_equal(TREND(1000, 1020, 1040), HF_TREND_FLAT);
    assert_int_equal(hf_trend_of((int64_t[]){7, 7, 7}, 3, 0), HF_TREND_FLAT);
}

static void growth_in_every_interval_is_steady(void **state)
{
    assert_int_equal(TREND(1000, 1050), HF_TREND_STEADY);
    assert_int_equal(TREND(0, 500, 1000), HF_TREND_STEADY);
    assert_int_equal(TREND(100, 200, 400, 800, 1600), HF_TREND_STEADY);
    assert_int_equal(TREND(0, 20, 40, 60, 80, 100, 120, 140), HF_TREND_STEADY);
}

static void a_long_rise_may_pause_dip_or_go_in_steps(void **state)
{
    assert_int_equal(TREND(0, 500, 500, 1000, 1500, 2000), HF_TREND_STEADY);
    assert_int_equal(TREND(0, 500, 1000, 900, 1500, 2000), HF_TREND_STEADY);
    assert_int_equal(TREND(0, 0, 400, 400, 400, 1000, 1000, 1000, 1900, 1900), HF_TREND_STEADY);
}

static void a_cache_that_has_filled_has_levelled_off(void **state)
{
    assert_int_equal(TREND(0, 1000, 1000), HF_TREND_LEVELLED_OFF);
    assert_int_equal(TREND(0, 5000, 5020), HF_TREND_LEVELLED_OFF);
    assert_int_equal(TREND(0, 5000, 5100), HF_TREND_SLOWED);
    assert_int_equal(TREND(0, 500, 1000, 1500, 2000, 2000, 2000), HF_TREND_LEVELLED_OFF);
}

static void one_late_step_grew_once(void **state)
{
    assert_int_equal(TREND(0, 0, 1000), HF_TREND_GREW_ONCE);
    assert_int_equal(TREND(0, 10, 0, 10, 5000), HF_TREND_GREW_ONCE);
}

static void churn_goes_up_and_down_even_if_it_ends_higher(void **state)
{
    assert_int_equal(TREND(1000, 2000, 1000), HF_TREND_UP_AND_DOWN);
    assert_int_equal(TREND(1000, 200, 1500), HF_TREND_UP_AND_DOWN);
    assert_int_equal(TREND(0, 1000, 100, 1100, 200, 1200), HF_TREND_UP_AND_DOWN);
}

static void a_fall_shrank(void **state)
{
    assert_int_equal(TREND(1000, 500), HF_TREND_SHRANK);
    assert_int_equal(TREND(1000, 500, 0), HF_TREND_SHRANK);
}

static void a_noisy_line_is_steady_at_any_length(void **state)
{
    int64_t values[40];
    for (uint64_t round = 0, seed = 1; round < 1000; round++) {
        size_t count = 2 + random_below(&seed, HF_COUNT(values) - 1);
        for (size_t i = 0; i < count; i++)
            values[i] = 200 * (int64_t)i + random_below(&seed, 100);
        assert_int_equal(hf_trend_of(values, count, FLOOR), HF_TREND_STEADY);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changes_under_the_floor_are_flat),
        cmocka_unit_test(growth_in_every_interval_is_steady),
        cmocka_unit_test(a_long_rise_may_pause_dip_or_go_in_steps),
        cmocka_unit_test(a_cache_that_has_filled_has_levelled_off),
        cmocka_unit_test(one_late_step_grew_once),
        cmocka_unit_test(churn_goes_up_and_down_even_if_it_ends_higher),
        cmocka_unit_test(a_fall_shrank),
        cmocka_unit_test(a_noisy_line_is_steady_at_any_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
