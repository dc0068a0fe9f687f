/* When `peak` copies a heap, against simulated jobs. */
#include "live/peak/trigger.h"
#include "tests/support/check.h"

enum { MB = 1000000, TICKS_A_SECOND = 100 };

typedef struct {
    hf_trigger trigger;
    int ticks, copies;
    int64_t copied_bytes;
} simulation;

/* A copy takes a second for each 2 GB, and is weighed at once. */
static void tick_with(simulation *s, int64_t live_bytes, int64_t young_bytes,
                      hf_trigger_reading reading)
{
    double now_seconds = (double)s->ticks++ / TICKS_A_SECOND;
    hf_trigger_read(&s->trigger, reading);
    if (!hf_trigger_need(&s->trigger, now_seconds))
        return;
    hf_trigger_copied(&s->trigger, now_seconds, (double)reading.old_bytes / 2e9);
    hf_trigger_weighed(&s->trigger, live_bytes, young_bytes);
    s->copies++;
    s->copied_bytes += reading.old_bytes;
}

/* The same for a heap with no young generation. */
static void tick(simulation *s, int64_t live_bytes, int64_t old_bytes, int64_t rss_bytes)
{
    tick_with(s, live_bytes, 0, (hf_trigger_reading){old_bytes, old_bytes, rss_bytes});
}

static void a_fast_climb_is_caught_within_15_percent_wherever_it_ends(void **state)
{
    (void)state;
    simulation s = {0};
    for (int64_t bytes = 30 * MB; bytes <= 900 * MB; bytes += MB) {
        tick(&s, bytes, bytes, bytes + 50 * MB);
        assert_true(s.trigger.highest_bytes >= bytes / 100 * 85);
    }
    assert_true(s.copied_bytes <= (int64_t)8 * 900 * MB);
}

static void a_climb_is_followed_between_the_promotions_of_its_young_objects(void **state)
{
    (void)state;
    enum { YOUNG_BYTES = 64 * MB };
    simulation s = {0};
    for (int64_t bytes = 10 * MB; bytes <= 400 * MB; bytes += 2 * MB) {
        int64_t young_bytes = bytes % YOUNG_BYTES;
        hf_trigger_glance(&s.trigger, 600 * MB, 6 * MB);
        tick_with(&s, bytes, young_bytes,
                  (hf_trigger_reading){bytes - young_bytes + 10 * MB, 500 * MB, 600 * MB});
        assert_true(bytes < 100 * MB || s.trigger.highest_bytes >= bytes / 100 * 85);
    }
}

static void a_climb_is_followed_though_the_glances_miss_its_allocation(void **state)
{
    (void)state;
    enum { YOUNG_BYTES = 64 * MB };
    simulation s = {0};
    for (int64_t bytes = 100 * MB; bytes <= 600 * MB; bytes += 5 * MB) {
        hf_trigger_glance(&s.trigger, 900 * MB, bytes < 250 * MB ? 5 * MB : 0);
        tick_with(&s, bytes, YOUNG_BYTES,
                  (hf_trigger_reading){bytes - YOUNG_BYTES, 800 * MB, 900 * MB});
        assert_true(bytes < 250 * MB || s.trigger.highest_bytes >= bytes / 100 * 85);
    }
}

static void the_first_use_of_young_pages_is_no_rise(void **state)
{
    (void)state;
    simulation s = {0};
    tick(&s, 100 * MB, 100 * MB, 150 * MB);
    for (int64_t bytes = 0; bytes <= 128 * MB; bytes += 4 * MB)
        tick_with(&s, 100 * MB, 0, (hf_trigger_reading){100 * MB, 228 * MB, 150 * MB + bytes});
    assert_int_equal(s.copies, 1);
}

static void a_fast_climb_is_caught_after_a_rise_that_was_garbage(void **state)
{
    (void)state;
    simulation s = {0};
    tick(&s, 200 * MB, 200 * MB, 300 * MB);
    tick(&s, 200 * MB, 200 * MB, 335 * MB);
    assert_int_equal(s.copies, 2);
    for (int64_t bytes = 200 * MB; bytes <= 400 * MB; bytes += 5 * MB)
        tick(&s, bytes, bytes, bytes + 135 * MB);
    assert_true(s.trigger.highest_bytes >= 340 * MB);
}

static void native_garbage_hides_no_large_string(void **state)
{
    (void)state;
    simulation s = {0};
    tick(&s, 200 * MB, 200 * MB, 300 * MB);
    tick(&s, 200 * MB, 200 * MB, 400 * MB);
    assert_int_equal(s.copies, 2);
    tick(&s, 240 * MB, 240 * MB, 440 * MB);
    assert_int_equal(s.trigger.highest_bytes, 240 * MB);
}

static void a_slow_climb_is_caught_within_3_percent(void **state)
{
    (void)state;
    simulation s = {0};
    for (int64_t bytes = 100 * MB; bytes <= 200 * MB; bytes += MB / 100) {
        tick(&s, bytes, bytes, bytes + 50 * MB);
        assert_true(s.trigger.highest_bytes >= bytes / 100 * 97);
    }
    assert_true((double)s.copied_bytes / 2e9 < s.ticks / 15.0 / TICKS_A_SECOND);
}

static void buffers_are_followed_by_rss(void **state)
{
    (void)state;
    simulation s = {0};
    for (int64_t bytes = 0; bytes <= 200 * MB; bytes += 10 * MB)
        tick(&s, 5 * MB + bytes, 5 * MB, 50 * MB + bytes);
    assert_true(s.trigger.highest_bytes >= 175 * MB);
}

static void a_second_peak_is_seen_though_it_fits_in_the_garbage_of_the_first(void **state)
{
    (void)state;
    simulation s = {0};
    for (int64_t bytes = 10 * MB; bytes <= 100 * MB; bytes += MB)
        tick(&s, bytes, bytes + 100 * MB, 300 * MB);
    for (int64_t bytes = 10 * MB; bytes <= 150 * MB; bytes += MB)
        tick(&s, bytes, bytes, 300 * MB);
    assert_true(s.trigger.highest_bytes >= 128 * MB);
}

static void a_job_that_only_makes_garbage_is_stopped_for_a_small_part_of_its_time(void **state)
{
    (void)state;
    simulation s = {0};
    while (s.ticks < 60 * TICKS_A_SECOND)
        tick(&s, 200 * MB, 200 * MB + s.ticks % 40 * 5 * MB, 500 * MB);
    assert_true(s.copies > 1);
    assert_true((double)s.copied_bytes / 2e9 < 60.0 / 5);
}

static void a_resting_process_is_looked_at_again_when_another_climbs(void **state)
{
    (void)state;
    simulation s = {0};
    while (s.ticks < TICKS_A_SECOND)
        tick(&s, 200 * MB, 200 * MB, 300 * MB);
    assert_int_equal(s.copies, 1);
    s.trigger.others_bytes = 50 * MB;
    while (s.ticks < 3 * TICKS_A_SECOND)
        tick(&s, 200 * MB, 200 * MB, 300 * MB);
    assert_int_equal(s.copies, 2);
}

/* One measuring takes a millisecond. */
static hf_measuring_need look(simulation *s, int64_t space_bytes)
{
    double now_seconds = (double)s->ticks++ / 1000;
    hf_measuring_need need = hf_trigger_look(&s->trigger, space_bytes, now_seconds);
    if (need != HF_MEASURING_NOT_DUE)
        hf_trigger_measured(&s->trigger, now_seconds, 0.001);
    return need;
}

static simulation measured_at_100_mb(void)
{
    simulation s = {0};
    tick(&s, 100 * MB, 100 * MB, 150 * MB);
    while (s.ticks < 5)
        (void)look(&s, 500 * MB);
    return s;
}

static void a_large_object_is_measured_at_once_and_again_a_moment_later(void **state)
{
    (void)state;
    simulation s = measured_at_100_mb();
    assert_int_equal(look(&s, 501 * MB), HF_MEASURING_NOT_DUE);
    assert_int_equal(look(&s, 521 * MB), HF_MEASURING_URGENT);
    assert_int_equal(look(&s, 521 * MB), HF_MEASURING_NOT_DUE);
    assert_int_equal(look(&s, 521 * MB), HF_MEASURING_DUE);
    assert_int_equal(look(&s, 521 * MB), HF_MEASURING_NOT_DUE);
}

static void a_large_object_that_was_copied_unfinished_gets_another_copy(void **state)
{
    (void)state;
    simulation s = measured_at_100_mb();
    assert_int_equal(look(&s, 530 * MB), HF_MEASURING_URGENT);
    tick(&s, 100 * MB, 130 * MB, 150 * MB);
    assert_int_equal(s.copies, 2);
    assert_int_equal(hf_trigger_need(&s.trigger, 0), HF_COPY_NOT_DUE);
    hf_trigger_missed(&s.trigger, 30 * MB);
    assert_int_equal(hf_trigger_need(&s.trigger, 0), HF_COPY_NEEDED);
}

static void a_gradual_rise_of_the_space_is_measured_twice_for_each_copy(void **state)
{
    (void)state;
    simulation s = measured_at_100_mb();
    for (int64_t bytes = MB; bytes <= 16 * MB; bytes += MB)
        assert_int_equal(look(&s, 500 * MB + bytes),
                         bytes % (8 * MB) ? HF_MEASURING_NOT_DUE : HF_MEASURING_DUE);
}

static void a_job_that_never_stops_making_large_objects_is_seldom_stopped(void **state)
{
    (void)state;
    simulation s = measured_at_100_mb();
    int stops = 0;
    while (s.ticks < 3000)
        stops += look(&s, 500 * MB + s.ticks % 2 * 20 * MB) == HF_MEASURING_URGENT;
    assert_in_range(stops, 50, 3000 / 25);
}

static void a_space_that_stays_the_same_is_measured_for_a_small_part_of_the_time(void **state)
{
    (void)state;
    simulation s = measured_at_100_mb();
    int measurings = 0;
    while (s.ticks < 3000)
        measurings += look(&s, 500 * MB) == HF_MEASURING_DUE;
    assert_in_range(measurings, 50, 3000 / 25);
}

static void glances_get_closer_before_a_copy_is_needed(void **state)
{
    (void)state;
    simulation s = {0};
    hf_trigger_glance(&s.trigger, 150 * MB, 2 * MB);
    tick(&s, 96 * MB, 96 * MB, 150 * MB);
    hf_trigger_glance(&s.trigger, 150 * MB, 4 * MB);
    hf_trigger_copied(&s.trigger, 0, 1);
    hf_trigger_weighed(&s.trigger, 100 * MB, 0);
    for (int glance = 1; glance <= 4; glance++) {
        hf_trigger_glance(&s.trigger, 150 * MB, 4 * MB);
        assert_int_equal(hf_trigger_is_near(&s.trigger), glance >= 3);
        assert_int_equal(hf_trigger_need(&s.trigger, 0) == HF_COPY_NEEDED, glance == 4);
    }
}

static void a_job_is_past_its_peak_until_anything_hints_at_another(void **state)
{
    (void)state;
    simulation s = {0};
    tick(&s, 200 * MB, 200 * MB, 300 * MB);
    assert_false(hf_trigger_is_past_peak(&s.trigger));
    hf_trigger_copied(&s.trigger, 1, 0.1);
    hf_trigger_weighed(&s.trigger, 10 * MB, 0);
    assert_true(hf_trigger_is_past_peak(&s.trigger));

    hf_trigger young = s.trigger;
    hf_trigger_glance(&young, 300 * MB, 100 * MB);
    assert_false(hf_trigger_is_past_peak(&young));
    hf_trigger buffers = s.trigger;
    hf_trigger_glance(&buffers, 320 * MB, 0);
    assert_false(hf_trigger_is_past_peak(&buffers));
    hf_trigger unfilled = s.trigger;
    (void)hf_trigger_look(&unfilled, 20 * MB, 2);
    assert_false(hf_trigger_is_past_peak(&unfilled));
    s.trigger.others_bytes = MB;
    assert_false(hf_trigger_is_past_peak(&s.trigger));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fast_climb_is_caught_within_15_percent_wherever_it_ends),
        cmocka_unit_test(a_climb_is_followed_between_the_promotions_of_its_young_objects),
        cmocka_unit_test(a_climb_is_followed_though_the_glances_miss_its_allocation),
        cmocka_unit_test(the_first_use_of_young_pages_is_no_rise),
        cmocka_unit_test(a_fast_climb_is_caught_after_a_rise_that_was_garbage),
        cmocka_unit_test(native_garbage_hides_no_large_string),
        cmocka_unit_test(a_slow_climb_is_caught_within_3_percent),
        cmocka_unit_test(a_resting_process_is_looked_at_again_when_another_climbs),
        cmocka_unit_test(buffers_are_followed_by_rss),
        cmocka_unit_test(a_second_peak_is_seen_though_it_fits_in_the_garbage_of_the_first),
        cmocka_unit_test(a_job_that_only_makes_garbage_is_stopped_for_a_small_part_of_its_time),
        cmocka_unit_test(a_large_object_is_measured_at_once_and_again_a_moment_later),
        cmocka_unit_test(a_large_object_that_was_copied_unfinished_gets_another_copy),
        cmocka_unit_test(a_gradual_rise_of_the_space_is_measured_twice_for_each_copy),
        cmocka_unit_test(a_job_that_never_stops_making_large_objects_is_seldom_stopped),
        cmocka_unit_test(a_space_that_stays_the_same_is_measured_for_a_small_part_of_the_time),
        cmocka_unit_test(glances_get_closer_before_a_copy_is_needed),
        cmocka_unit_test(a_job_is_past_its_peak_until_anything_hints_at_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
