/* The kinds of memory outside the heap, told apart by their readings. */
#include "heapsnap/outside/kinds.h"
#include "tests/support/check.h"

#define MB INT64_C(1000000)
#define STRETCH_MS INT64_C(3000)

/* Readings that gain `step` in each stretch. */
static void add_readings(hf_outside_log *log, hf_outside_stage stage, int64_t count,
                         hf_outside_reading step)
{
    for (int64_t i = 0; i < count; i++)
        HF_PUSH(&log->stages[stage],
                (hf_outside_reading){(stage * 10 + i) * STRETCH_MS,
                                     100 * MB + i * step.anonymous_bytes,
                                     10 * MB + i * step.heap_bytes, 40 * MB + i * step.arena_bytes,
                                     i * step.wasm_bytes, 20 * MB + i * step.malloc_bytes,
                                     i * step.external_bytes, 7 + i * step.thread_count});
}

static const char *first_kind(hf_outside_log *log, int64_t heap_rate)
{
    hf_outside_shares shares = hf_judge_outside(log, heap_rate);
    hf_outside_log_clear(log);
    return shares.count ? hf_describe_outside(shares.items[0].kind)->code : "none";
}

static const char *kind_of(hf_outside_reading step, int64_t heap_rate)
{
    hf_outside_log log = {0};
    add_readings(&log, HF_STAGE_COLLECTED, HF_OUTSIDE_STRETCHES + 1, step);
    return first_kind(&log, heap_rate);
}

#define KIND(...) kind_of((hf_outside_reading){__VA_ARGS__}, 0)

static void each_kind_of_growth_is_told_apart(void **state)
{
    assert_string_equal(KIND(.anonymous_bytes = MB, .arena_bytes = MB, .malloc_bytes = MB), "leak");
    assert_string_equal(KIND(.anonymous_bytes = MB, .arena_bytes = MB), "fragmentation");
    assert_string_equal(KIND(.anonymous_bytes = MB, .wasm_bytes = MB, .external_bytes = MB),
                        "wasm");
    assert_string_equal(KIND(.anonymous_bytes = MB), "mapped");
    assert_string_equal(KIND(.anonymous_bytes = MB, .malloc_bytes = MB, .thread_count = 1),
                        "threads");
}

static void a_leak_is_seen_while_it_fills_free_room(void **state)
{
    assert_string_equal(KIND(.malloc_bytes = MB), "leak");
}

static void what_snapshots_show_is_not_outside(void **state)
{
    assert_string_equal(KIND(.anonymous_bytes = MB, .heap_bytes = MB), "none");
    assert_string_equal(KIND(.anonymous_bytes = MB, .malloc_bytes = MB, .external_bytes = MB),
                        "none");
    assert_string_equal(kind_of((hf_outside_reading){.malloc_bytes = 3 * MB}, MB), "none");
}

static void one_step_is_no_growth(void **state)
{
    hf_outside_log log = {0};
    add_readings(&log, HF_STAGE_COLLECTED, HF_OUTSIDE_STRETCHES + 1, (hf_outside_reading){0});
    log.stages[HF_STAGE_COLLECTED].items[0].malloc_bytes -= 10 * MB;
    log.stages[HF_STAGE_COLLECTED].items[0].thread_count -= 4;
    assert_string_equal(first_kind(&log, 0), "none");
}

static void what_grows_only_without_collections_is_late_garbage(void **state)
{
    hf_outside_log log = {0};
    add_readings(&log, HF_STAGE_COLLECTED, 2, (hf_outside_reading){0});
    add_readings(&log, HF_STAGE_ALONE, 3, (hf_outside_reading){.anonymous_bytes = 20 * MB});
    assert_string_equal(first_kind(&log, 0), "late-garbage");
}

static void much_free_room_is_explained_although_it_does_not_grow(void **state)
{
    hf_outside_log log = {0};
    HF_PUSH(&log.stages[HF_STAGE_UNTOUCHED],
            (hf_outside_reading){.arena_bytes = 90 * MB, .malloc_bytes = 10 * MB});
    assert_false(hf_judge_outside(&log, 0).items[0].grows);
    assert_string_equal(first_kind(&log, 0), "fragmentation");
}

static bool is_level(int64_t step_bytes)
{
    hf_outside_log log = {0};
    add_readings(&log, HF_STAGE_COLLECTED, HF_OUTSIDE_STRETCHES + 1,
                 (hf_outside_reading){.malloc_bytes = step_bytes});
    bool answer = hf_outside_is_level(&log.stages[HF_STAGE_COLLECTED]);
    hf_outside_log_clear(&log);
    return answer;
}

static void neither_a_slow_leak_nor_a_fall_that_could_hide_one_is_level(void **state)
{
    assert_true(is_level(MB / 10));
    assert_false(is_level(3 * MB / 2));
    assert_false(is_level(-3 * MB / 2));
}

static void a_gain_is_compared_with_a_rate(void **state)
{
    hf_outside_log log = {0};
    add_readings(&log, HF_STAGE_COLLECTED, 2, (hf_outside_reading){.malloc_bytes = 3 * MB});
    assert_true(hf_outside_gains_less(&log.stages[HF_STAGE_COLLECTED], MB + 1));
    assert_false(hf_outside_gains_less(&log.stages[HF_STAGE_COLLECTED], MB));
    assert_false(hf_outside_gains_less(&log.stages[HF_STAGE_ALONE], MB));
    hf_outside_log_clear(&log);
}

static void what_is_in_use_throughout_leaves_out_the_room_of_snapshots(void **state)
{
    hf_outside_log log = {0};
    HF_PUSH(&log.stages[HF_STAGE_UNTOUCHED], (hf_outside_reading){.anonymous_bytes = 20 * MB});
    HF_PUSH(&log.stages[HF_STAGE_COLLECTED], (hf_outside_reading){.anonymous_bytes = 200 * MB});
    assert_int_equal(hf_outside_steady_bytes(&log), 0);
    log.stages[HF_STAGE_UNTOUCHED].items[0].anonymous_bytes = 150 * MB;
    assert_int_equal(hf_outside_steady_bytes(&log), 150 * MB);
    hf_outside_log_clear(&log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_growth_is_told_apart),
        cmocka_unit_test(a_leak_is_seen_while_it_fills_free_room),
        cmocka_unit_test(what_snapshots_show_is_not_outside),
        cmocka_unit_test(one_step_is_no_growth),
        cmocka_unit_test(what_grows_only_without_collections_is_late_garbage),
        cmocka_unit_test(much_free_room_is_explained_although_it_does_not_grow),
        cmocka_unit_test(neither_a_slow_leak_nor_a_fall_that_could_hide_one_is_level),
        cmocka_unit_test(a_gain_is_compared_with_a_rate),
        cmocka_unit_test(what_is_in_use_throughout_leaves_out_the_room_of_snapshots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
