/* What the threads of a job held together, from weighings at different moments. */
#include "live/peak/timeline.h"
#include "tests/support/check.h"

static const hf_thread_key parent = {1, 0};
static const hf_thread_key worker = {1, 1};
static const hf_thread_key child = {2, 0};

/* The thread is weighed once a second, from `start_seconds`. The sizes end in 0. */
static void weigh(hf_timeline *timeline, hf_thread_key key, double start_seconds,
                  const int64_t *sizes)
{
    for (int i = 0; sizes[i]; i++)
        HF_PUSH(&timeline->weighings, (hf_weighing){key, start_seconds + i, sizes[i]});
}

static void processes_that_climb_side_by_side_are_added_up(void **state)
{
    (void)state;
    hf_timeline timeline = {0};
    weigh(&timeline, parent, 0, (int64_t[]){10, 90, 100, 5, 0});
    weigh(&timeline, child, 0.5, (int64_t[]){10, 50, 60, 0});
    hf_peak_moment peak = hf_timeline_peak(&timeline);
    assert_int_equal(peak.live_bytes, 150);
    assert_int_equal(hf_thread_bytes_at(&timeline, parent, peak.seconds), 100);
    assert_int_equal(hf_thread_bytes_at(&timeline, child, peak.seconds), 50);
    assert_int_equal(hf_thread_peak_bytes(&timeline, child), 60);
    hf_timeline_clear(&timeline);
}

static void peaks_that_take_turns_are_not_added_up(void **state)
{
    (void)state;
    hf_timeline timeline = {0};
    weigh(&timeline, parent, 0, (int64_t[]){100, 5, 5, 0});
    weigh(&timeline, child, 0.5, (int64_t[]){80, 0});
    weigh(&timeline, (hf_thread_key){3, 0}, 1.5, (int64_t[]){90, 0});
    assert_int_equal(hf_timeline_peak(&timeline).live_bytes, 100);
    assert_int_equal(hf_thread_bytes_at(&timeline, child, 1.5), 0);
    hf_timeline_clear(&timeline);
}

static void the_threads_of_one_copy_count_in_full(void **state)
{
    (void)state;
    hf_timeline timeline = {0};
    weigh(&timeline, parent, 0, (int64_t[]){1, 70, 1, 0});
    weigh(&timeline, worker, 1, (int64_t[]){30, 0});
    assert_int_equal(hf_timeline_peak(&timeline).live_bytes, 100);
    hf_timeline_clear(&timeline);
}

static void the_chart_of_a_long_job_is_small_and_has_the_peak(void **state)
{
    (void)state;
    enum { MOMENTS = 100000, PEAK_MOMENT = 77777 };
    hf_timeline timeline = {0};
    for (int i = 1; i <= MOMENTS; i++) {
        HF_PUSH(&timeline.weighings, (hf_weighing){parent, i, i == PEAK_MOMENT ? 9 : 1});
        hf_timeline_add_reading(&timeline, (hf_peak_moment){i + 0.5, .rss_bytes = 20});
    }
    hf_peak_moments chart = hf_timeline_chart(&timeline);
    assert_true(chart.count < MOMENTS / 25);
    int peaks = 0;
    for (size_t i = 1; i < chart.count; i++) {
        assert_true(chart.items[i - 1].seconds < chart.items[i].seconds);
        peaks += chart.items[i].live_bytes == 9;
    }
    assert_int_equal(peaks, 1);
    hf_free(chart.items);
    hf_timeline_clear(&timeline);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(processes_that_climb_side_by_side_are_added_up),
        cmocka_unit_test(peaks_that_take_turns_are_not_added_up),
        cmocka_unit_test(the_threads_of_one_copy_count_in_full),
        cmocka_unit_test(the_chart_of_a_long_job_is_small_and_has_the_peak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
