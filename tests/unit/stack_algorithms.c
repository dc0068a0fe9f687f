/* The code map, the call graph estimate and the function table, against slow, obvious ones. */
#include "tests/support/check.h"

#include "alloc/code_map.h"
#include "alloc/functions.h"
#include "alloc/import/call_graph.h"
#include "alloc/import/names.h"

enum { ROUNDS = 200, FUNCTIONS = 12, CALLS = 30 };

static void the_latest_range_wins_at_every_address(void **state)
{
    enum { SPACE = 300 };
    uint64_t seed = 1;
    uint64_t base = UINT64_MAX - SPACE;
    hf_code_map map = {0};
    uint32_t *painted = hf_new_indexes(SPACE);
    for (uint32_t value = 0; value < ROUNDS; value++) {
        uint32_t start = random_below(&seed, SPACE);
        uint32_t size = random_below(&seed, 40);
        hf_code_map_add(&map, (hf_code_range){base + start, size, value});
        for (uint32_t i = start; i < HF_MIN(start + size, SPACE); i++)
            painted[i] = value;
        for (uint32_t i = 0; i < SPACE; i++)
            assert_int_equal(hf_code_map_find(&map, base + i).value, painted[i]);
    }
    hf_free(painted);
    hf_code_map_clear(&map);
}

static hf_profile *profile_with_frames(uint32_t *frames, uint32_t count)
{
    hf_profile *profile = hf_profile_new();
    hf_profile_add_metric(profile, hf_text_of("cost"), HF_UNIT_BYTES);
    for (uint32_t i = 0; i < count; i++)
        frames[i] = hf_intern_name(profile, hf_text_of(hf_count_text(i).text), HF_KIND_NATIVE_CODE);
    return profile;
}

static int64_t weight_of(const hf_profile *profile, uint32_t frame, bool with_callees)
{
    int64_t sum = 0;
    for (uint32_t node = 1; node < profile->node_count; node++) {
        uint32_t caller = node;
        while (with_callees && caller != HF_ROOT && profile->frame[caller] != frame)
            caller = profile->parent[caller];
        sum += profile->frame[caller] == frame ? profile->metrics.items[0].self[node] : 0;
    }
    return sum;
}

static void self_costs_stay_exact_in_any_call_graph(void **state)
{
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        uint32_t frames[FUNCTIONS];
        int64_t self[FUNCTIONS];
        hf_call calls[CALLS];
        int64_t inclusive[CALLS];
        hf_profile *profile = profile_with_frames(frames, FUNCTIONS);
        for (int i = 0; i < FUNCTIONS; i++)
            self[i] = (int64_t)random_below(&seed, 50) << random_below(&seed, 52);
        for (int i = 0; i < CALLS; i++) {
            calls[i].caller = random_below(&seed, FUNCTIONS);
            calls[i].callee = random_below(&seed, FUNCTIONS);
            inclusive[i] = (int64_t)random_below(&seed, 50) << random_below(&seed, 52);
        }
        hf_add_call_graph(profile, 0,
                          &(hf_call_graph){frames, self, FUNCTIONS, calls, inclusive, CALLS});
        for (int i = 0; i < FUNCTIONS; i++)
            assert_int_equal(weight_of(profile, frames[i], false), self[i]);
        for (uint32_t node = 0; node < profile->node_count; node++)
            assert_true(profile->metrics.items[0].self[node] >= 0);
        hf_profile_free(profile);
    }
}

static void a_ladder_of_calls_does_not_explode(void **state)
{
    enum { COUNT = 200, RUNGS = 2 * (COUNT - 2) }; /* 2^99 paths */
    uint32_t frames[COUNT];
    int64_t self[COUNT] = {[COUNT - 2] = 2000000, [COUNT - 1] = 2000000};
    hf_call calls[RUNGS];
    int64_t inclusive[RUNGS];
    hf_profile *profile = profile_with_frames(frames, COUNT);
    for (uint32_t i = 0; i < RUNGS; i++) {
        calls[i] = (hf_call){i / 2, i / 4 * 2 + 2 + i % 2};
        inclusive[i] = 1000000;
    }
    hf_add_call_graph(profile, 0, &(hf_call_graph){frames, self, COUNT, calls, inclusive, RUNGS});
    assert_int_equal(hf_profile_total(profile, 0), 4000000);
    assert_true(profile->node_count < 1100000);
    hf_profile_free(profile);
}

static void a_recursive_function_counts_once_in_its_total(void **state)
{
    uint64_t seed = 3;
    uint32_t frames[FUNCTIONS];
    hf_profile *profile = profile_with_frames(frames, FUNCTIONS);
    for (int i = 0; i < 1000; i++) {
        uint32_t parent = random_below(&seed, profile->node_count);
        uint32_t node = hf_profile_child(profile, parent, frames[random_below(&seed, FUNCTIONS)]);
        hf_profile_add(profile, 0, node, random_below(&seed, 100));
    }
    hf_table *table = hf_function_table(profile, 0);
    assert_int_equal(table->row_count, FUNCTIONS);
    for (size_t row = 0; row < table->row_count; row++) {
        const hf_cell *cells = hf_table_row(table, row);
        uint32_t frame = hf_intern_name(profile, cells[0].text, HF_KIND_NATIVE_CODE);
        assert_int_equal(cells[hf_table_column(table, "self")].integer,
                         weight_of(profile, frame, false));
        assert_int_equal(cells[hf_table_column(table, "total")].integer,
                         weight_of(profile, frame, true));
    }
    hf_table_free(table);
    hf_profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_latest_range_wins_at_every_address),
        cmocka_unit_test(self_costs_stay_exact_in_any_call_graph),
        cmocka_unit_test(a_ladder_of_calls_does_not_explode),
        cmocka_unit_test(a_recursive_function_counts_once_in_its_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
