/* The pacing of `diagnose`, against a simulated program and clock; and what a snapshot may cost. */
#include "live/pacing/pace.h"
#include "record/captures/cost.h"
#include "tests/support/check.h"

enum { MB = 1000000, MOST_SNAPSHOTS = 40 };

static const double tick_seconds = 0.125;

typedef struct {
    int64_t bytes_per_second;
    double starting_seconds, pause_seconds;
    double work_seconds;      /* that a run of --work takes; 0 without it */
    double listening_seconds; /* until which the work fails */
    double duration_seconds;
    const char *looks; /* a letter for each verdict, and the last one for all later ones */
} simulation;

typedef struct {
    hf_pace end;
    double seconds;
    uint32_t count;
    hf_stretch at[MOST_SNAPSHOTS]; /* the totals just before each snapshot */
    hf_window window;
} outcome;

/* Clean, leak or suspect; in lower case, unsettled; `w` is slow growth that wants widening. */
static hf_look look_of(char letter)
{
    hf_series_verdict verdict = HF_SERIES_CLEAN;
    if (hf_is_one_of(letter, "LlSs"))
        verdict = hf_is_one_of(letter, "Ll") ? HF_SERIES_LEAK : HF_SERIES_SUSPECT;
    return (hf_look){HF_WINDOW_SIZE, verdict, hf_is_one_of(letter, "CLS"), letter == 'w' ? 4 : 0,
                     .has_latecomer = false};
}

static void take_snapshot(outcome *result, hf_pacer *pacer, hf_progress *now, simulation *program)
{
    assert_true(result->count < MOST_SNAPSHOTS);
    hf_stretch before = result->at[result->count++] = now->total;
    now->total.seconds += program->pause_seconds;
    (void)hf_pacer_add(pacer, result->count, before, now->total);
    if (pacer->window.count < HF_WINDOW_SIZE)
        return;
    hf_pacer_judge(pacer, look_of(program->looks[0]));
    program->looks += program->looks[1] != '\0';
}

static outcome simulate(simulation program)
{
    hf_progress now = {.has_node = true};
    hf_pacer pacer = hf_pacer_start(
        (hf_pace_options){program.work_seconds > 0, .duration_seconds = program.duration_seconds},
        now.total);
    outcome result = {0};
    for (double work_end_seconds = 0; (result.end = hf_pacer_next(&pacer, now)) < HF_PACE_SURE;) {
        if (result.end == HF_PACE_SNAPSHOT) {
            take_snapshot(&result, &pacer, &now, &program);
            continue;
        }
        if (result.end == HF_PACE_RUN && pacer.has_work && !now.is_working) {
            work_end_seconds = now.total.seconds + program.work_seconds;
            now.is_working = true;
        }
        now.total.seconds += tick_seconds;
        now.total.allocated_bytes += (int64_t)((double)program.bytes_per_second * tick_seconds);
        now.has_started = now.total.seconds >= program.starting_seconds;
        if (now.is_working && now.total.seconds >= work_end_seconds) {
            now.is_working = false;
            now.total.runs++;
            now.total.failures += now.total.seconds < program.listening_seconds;
        }
    }
    result.seconds = now.total.seconds;
    result.window = pacer.window;
    return result;
}

static double interval_of(const hf_window *window, size_t i)
{
    return window->ran_seconds[i + 1] - window->ran_seconds[i];
}

static void a_leak_is_sure_once_two_windows_agree(void **state)
{
    outcome result = simulate((simulation){20 * MB, .starting_seconds = 3, .looks = "L"});
    assert_int_equal(result.end, HF_PACE_SURE);
    assert_int_equal(result.count, 4);
    assert_true(result.at[0].seconds == 4);
    assert_true(result.seconds == 11.5);
}

static void ample_runs_end_the_first_interval_however_fast(void **state)
{
    hf_progress now = {.has_node = true, .has_started = true};
    hf_pacer pacer = hf_pacer_start((hf_pace_options){true, .ample_runs = 50}, now.total);
    pacer.phase = HF_RUNNING;
    (void)hf_pacer_add(&pacer, 1, now.total, now.total);
    now.total = (hf_stretch){1, MB, .runs = 49};
    assert_int_equal(hf_pacer_next(&pacer, now), HF_PACE_RUN);
    now.total.runs++;
    assert_int_equal(hf_pacer_next(&pacer, now), HF_PACE_SNAPSHOT);
}

static void a_warm_up_that_looks_like_a_leak_is_left_behind(void **state)
{
    outcome result = simulate((simulation){20 * MB, .looks = "LcC"});
    assert_int_equal(result.end, HF_PACE_SURE);
    assert_true(result.window.rounds[0] > 1);
}

static void no_leak_needs_long_intervals_that_span_half_the_watch(void **state)
{
    hf_window window = simulate((simulation){20 * MB, .looks = "C"}).window;
    assert_true(interval_of(&window, 0) == 5 && interval_of(&window, 1) == 5);
    assert_true(window.ran_seconds[2] >= 2 * window.ran_seconds[0]);
}

static void a_clean_verdict_that_time_cuts_short_is_not_sure(void **state)
{
    assert_int_equal(simulate((simulation){20 * MB, .duration_seconds = 8, .looks = "C"}).end,
                     HF_PACE_OUT_OF_TIME);
    outcome result = simulate((simulation){20 * MB, .looks = "c"});
    assert_int_equal(result.end, HF_PACE_OUT_OF_TIME);
    assert_true(result.seconds <= 120);
}

static void a_suspect_is_given_after_four_looks(void **state)
{
    outcome result = simulate((simulation){20 * MB, .looks = "s"});
    assert_int_equal(result.end, HF_PACE_SURE);
    assert_int_equal(result.count, 6);
}

static void slow_growth_is_followed_past_the_usual_two_minutes_but_not_past_a_duration(void **state)
{
    outcome result = simulate((simulation){20 * MB, .looks = "wwwwwL"});
    assert_int_equal(result.end, HF_PACE_SURE);
    assert_true(interval_of(&result.window, 0) == 80 && interval_of(&result.window, 1) == 80);
    result = simulate((simulation){20 * MB, .duration_seconds = 60, .looks = "w"});
    assert_int_equal(result.end, HF_PACE_OUT_OF_TIME);
    assert_true(result.seconds <= 60);
}

static void pauses_lengthen_the_intervals_and_do_not_use_up_the_time(void **state)
{
    outcome result = simulate((simulation){20 * MB, .pause_seconds = 30, .looks = "L"});
    assert_int_equal(result.end, HF_PACE_SURE);
    assert_true(interval_of(&result.window, 0) == 30);
    assert_true(result.seconds > 120);
}

static void an_idle_program_gets_no_snapshot(void **state)
{
    outcome result = simulate((simulation){800, .looks = "C"});
    assert_int_equal(result.end, HF_PACE_IDLE);
    assert_int_equal(result.count, 0);
    assert_true(result.seconds == 20 + tick_seconds);
}

static void the_work_runs_whole_and_equally_often_between_snapshots(void **state)
{
    outcome result =
        simulate((simulation){20 * MB, .work_seconds = 0.75, .listening_seconds = 6, .looks = "L"});
    assert_int_equal(result.end, HF_PACE_SURE);
    assert_true(result.at[0].seconds > 6);
    for (uint32_t i = 1; i < result.count; i++) {
        assert_int_equal(result.at[i].runs - result.at[i - 1].runs, 4);
        assert_true(result.at[i].seconds - result.at[i - 1].seconds == 3);
    }
}

static void work_that_never_succeeds_ends_the_watch(void **state)
{
    outcome result = simulate(
        (simulation){20 * MB, .work_seconds = 0.25, .listening_seconds = 1e9, .looks = "C"});
    assert_int_equal(result.end, HF_PACE_WORK_FAILS);
    assert_int_equal(result.count, 0);
}

static void a_latecomer_is_waited_for_but_not_for_ever(void **state)
{
    hf_look look = {HF_WINDOW_SIZE,        HF_SERIES_CLEAN,       true,
                    .has_latecomer = true, .interval_seconds = 5, .seconds_left = 100};
    assert_int_equal(hf_choose_move(&look).move, HF_MOVE_SLIDE);
    look.earlier_looks = 10;
    assert_int_equal(hf_choose_move(&look).move, HF_MOVE_STOP);
}

static hf_harm harm_of(int64_t heap_megabytes, hf_circumstances circumstances)
{
    return hf_harm_of(hf_cost_of_v8_snapshot(heap_megabytes * MB), circumstances);
}

static void a_snapshot_that_may_kill_or_stall_is_known_beforehand(void **state)
{
    assert_int_equal(harm_of(29, (hf_circumstances){.room_bytes = -1}), HF_CHEAP);
    assert_int_equal(harm_of(31, (hf_circumstances){.room_bytes = -1}), HF_STALLS);
    assert_int_equal(harm_of(31, (hf_circumstances){-1, .accepts_stall = true}), HF_CHEAP);
    assert_int_equal(harm_of(61, (hf_circumstances){-1, .accepts_stall = true}), HF_DEAR);
    assert_int_equal(harm_of(61, (hf_circumstances){-1, true, .has_series = true}), HF_CHEAP);
    assert_int_equal(harm_of(10, (hf_circumstances){110 * MB, .accepts_stall = true}), HF_CHEAP);
    assert_int_equal(harm_of(10, (hf_circumstances){109 * MB, .accepts_stall = true}), HF_MAY_KILL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_leak_is_sure_once_two_windows_agree),
        cmocka_unit_test(ample_runs_end_the_first_interval_however_fast),
        cmocka_unit_test(a_warm_up_that_looks_like_a_leak_is_left_behind),
        cmocka_unit_test(no_leak_needs_long_intervals_that_span_half_the_watch),
        cmocka_unit_test(a_clean_verdict_that_time_cuts_short_is_not_sure),
        cmocka_unit_test(a_suspect_is_given_after_four_looks),
        cmocka_unit_test(
            slow_growth_is_followed_past_the_usual_two_minutes_but_not_past_a_duration),
        cmocka_unit_test(pauses_lengthen_the_intervals_and_do_not_use_up_the_time),
        cmocka_unit_test(an_idle_program_gets_no_snapshot),
        cmocka_unit_test(the_work_runs_whole_and_equally_often_between_snapshots),
        cmocka_unit_test(work_that_never_succeeds_ends_the_watch),
        cmocka_unit_test(a_latecomer_is_waited_for_but_not_for_ever),
        cmocka_unit_test(a_snapshot_that_may_kill_or_stall_is_known_beforehand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
