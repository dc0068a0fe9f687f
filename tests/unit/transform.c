/* Reshaping, adding and comparing profiles, seen through their folded text. */
#include "tests/support/check.h"

#include "alloc/differential.h"
#include "alloc/merge.h"
#include "alloc/transform.h"
#include "render/flame.h"

static const hf_measure plain = {0, HF_NONE};

static hf_profile *empty_profile(hf_unit unit)
{
    hf_profile *profile = hf_profile_new();
    hf_profile_add_metric(profile, hf_text_of("weight"), unit);
    return profile;
}

/* From "a;b=3 a;c@12=4", where @12 is a line of app.js. */
static hf_profile *profile_in(hf_unit unit, const char *stacks)
{
    hf_profile *profile = empty_profile(unit);
    for (hf_text rest = hf_text_of(stacks); rest.length;) {
        hf_text weight = hf_text_split(&rest, ' ');
        uint32_t node = HF_ROOT;
        uint64_t number = 0;
        for (hf_text stack = hf_text_split(&weight, '='); stack.length;) {
            hf_text line = hf_text_split(&stack, ';');
            hf_frame frame = {.name = hf_text_split(&line, '@'), .kind = HF_KIND_APP_CODE};
            if (hf_text_to_u64(&number, line, 10)) {
                frame.file = hf_text_of("app.js");
                frame.line = (uint32_t)number;
            }
            node = hf_profile_child(profile, node, hf_profile_intern(profile, frame));
        }
        assert_true(hf_text_to_u64(&number, weight, 10));
        hf_profile_add(profile, 0, node, (int64_t)number);
    }
    return profile;
}

static hf_profile *profile_of(const char *stacks)
{
    return profile_in(HF_UNIT_BYTES, stacks);
}

/* Frees the profile. */
static void assert_folded(hf_profile *profile, const char *wanted)
{
    hf_sink text = {0};
    hf_write_folded(&text, &(hf_flame){profile, hf_differential_measure(profile), "", NULL});
    assert_text(hf_sink_contents(&text), wanted);
    hf_sink_free(&text);
    hf_profile_free(profile);
}

typedef hf_profile *filter(const hf_profile *profile, const hf_pattern *pattern);

static hf_profile *filtered(const hf_profile *profile, filter *apply, const char *regex)
{
    hf_pattern *pattern = NULL;
    hf_error err;
    assert_ok(hf_pattern_compile(&pattern, regex, &err), &err);
    hf_profile *result = apply(profile, pattern);
    hf_pattern_free(pattern);
    return result;
}

static void focus_keeps_only_the_stacks_through_a_match(void **state)
{
    (void)state;
    hf_profile *profile = profile_of("=9 a=1 a;b@7=2 a;b@7;c=4 a;c=8");
    assert_folded(filtered(profile, hf_profile_focus, "^b$"), "a;b app.js:7 2\na;b app.js:7;c 4\n");
    assert_folded(filtered(profile, hf_profile_focus, "js:7"),
                  "a;b app.js:7 2\na;b app.js:7;c 4\n");
    hf_profile_free(profile);
}

static void a_hidden_frame_leaves_its_weight_and_children_to_its_parent(void **state)
{
    (void)state;
    hf_profile *profile = profile_of("a=1 a;b=2 a;b;c=4 a;c=8 b=16");
    assert_folded(filtered(profile, hf_profile_hide, "b"), "all 16\na 3\na;c 12\n");
    hf_profile_free(profile);
}

static void merged_notes_add_counts_but_claim_no_retained_size(void **state)
{
    (void)state;
    hf_profile *profile = profile_of("c=1 b;c=2 d=4"); /* nodes 1, 2 and 3, 4 */
    hf_profile_enable_notes(profile);
    profile->notes[1] = (hf_heap_note){.object_count = 2, .retained_bytes = 1};
    profile->notes[3] = (hf_heap_note){.object_count = 3, .retained_bytes = 2, .shared = true};
    profile->notes[4] = (hf_heap_note){.object_count = 1, .retained_bytes = 4};
    hf_profile *hidden = filtered(profile, hf_profile_hide, "b");
    assert_int_equal(hidden->notes[1].object_count, 5);
    assert_int_equal(hidden->notes[1].retained_bytes, 0);
    assert_true(hidden->notes[1].shared);
    assert_int_equal(hidden->notes[2].retained_bytes, 4);
    hf_profile_free(hidden);
    hf_profile_free(profile);
}

static void inverting_reverses_each_stack(void **state)
{
    (void)state;
    hf_profile *profile = profile_of("a=1 a;b;c=4 a;c=8");
    assert_folded(hf_profile_invert(profile, plain, 0), "c;a 8\nc;b;a 4\na 1\n");
    hf_profile_free(profile);
}

static void pruning_gathers_the_narrow_and_the_deep(void **state)
{
    (void)state;
    hf_profile *profile = profile_of("a;b;c;d=80 a;x=3 a;y;z=4 e=13");
    assert_folded(hf_profile_prune(profile, &plain, 1, (hf_pruning){.min_share = 0.05}),
                  "a;b;c;d 80\na;(other) 7\ne 13\n");
    assert_folded(hf_profile_prune(profile, &plain, 1, (hf_pruning){.max_depth = 1}),
                  "a;(deeper) 87\ne 13\n");
    hf_profile_free(profile);
}

static hf_profile *random_profile(uint64_t *seed, uint32_t node_count)
{
    hf_profile *profile = empty_profile(HF_UNIT_BYTES);
    while (profile->node_count < node_count) {
        char name = (char)('a' + random_below(seed, 8));
        uint32_t frame = hf_profile_intern(profile, (hf_frame){.name = {&name, 1}});
        uint32_t node = hf_profile_child(profile, random_below(seed, profile->node_count), frame);
        hf_profile_add(profile, 0, node, (int64_t)random_below(seed, 1000) - 100);
    }
    return profile;
}

/* Frees the result. */
static void assert_same_total(hf_profile *result, const hf_profile *original)
{
    assert_int_equal(hf_profile_total(result, 0), hf_profile_total(original, 0));
    hf_profile_free(result);
}

static void no_weight_appears_or_vanishes(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < 200; round++) {
        uint64_t seed = round;
        hf_profile *profile = random_profile(&seed, 2 + random_below(&seed, 300));
        hf_pruning pruning = {.min_share = random_below(&seed, 100) / 1000.0,
                              .max_nodes = random_below(&seed, 50),
                              .max_depth = random_below(&seed, 6)};
        assert_same_total(hf_profile_prune(profile, &plain, 1, pruning), profile);
        assert_same_total(hf_profile_invert(profile, plain, pruning.min_share), profile);
        assert_same_total(filtered(profile, hf_profile_hide, "[abc]"), profile);
        hf_profile_free(profile);
    }
}

static void a_node_budget_is_kept_and_mostly_used(void **state)
{
    (void)state;
    uint64_t seed = 1;
    hf_profile *profile = random_profile(&seed, 20000);
    hf_profile *pruned = hf_profile_prune(profile, &plain, 1, (hf_pruning){.max_nodes = 1000});
    uint32_t named = 0;
    for (uint32_t node = 0; node < pruned->node_count; node++)
        named += hf_profile_node_frame(pruned, node).kind != HF_KIND_OTHER;
    assert_in_range(named, 900, 1000);
    hf_profile_free(pruned);
    hf_profile_free(profile);
}

static void what_is_too_deep_takes_none_of_the_budget(void **state)
{
    (void)state;
    hf_profile *profile = profile_of("a;b;c;d;e;f=1000 speck=1");
    hf_pruning pruning = {.max_nodes = 3, .max_depth = 1};
    assert_folded(hf_profile_prune(profile, &plain, 1, pruning), "a;(deeper) 1000\nspeck 1\n");
    hf_profile_free(profile);
}

static void a_deep_chain_inverts_in_linear_space(void **state)
{
    (void)state;
    hf_profile *profile = empty_profile(HF_UNIT_BYTES);
    uint32_t frame = hf_profile_intern(profile, (hf_frame){.name = hf_text_of("next")});
    for (uint32_t node = 0; node < 200000; node++)
        hf_profile_add(profile, 0, hf_profile_child(profile, node, frame), 1);
    hf_profile *inverted = hf_profile_invert(profile, plain, 0);
    assert_text(hf_profile_node_frame(inverted, inverted->node_count - 1).name, "(deeper)");
    assert_same_total(inverted, profile);
    hf_profile_free(profile);
}

/* Frees `part`. */
static hf_status add(hf_profile *sum, hf_profile *part)
{
    hf_error err;
    hf_status status = hf_profile_merge(sum, part, NULL, &err);
    hf_profile_free(part);
    return status;
}

static void sums_are_in_the_finer_unit(void **state)
{
    (void)state;
    hf_profile *sum = profile_in((hf_unit){"milliseconds", 1}, "a=15 b=1");
    assert_int_equal(add(sum, profile_in((hf_unit){"microseconds", 0}, "a=7")), HF_OK);
    assert_int_equal(add(sum, profile_in((hf_unit){"seconds", 0}, "c=1")), HF_OK);
    assert_string_equal(sum->metrics.items[0].unit.name, "microseconds");
    assert_folded(sum, "c 1000000\na 1507\nb 100\n");
}

static void unlike_units_and_overflowing_sums_are_refused(void **state)
{
    (void)state;
    hf_profile *sum = profile_of("a=4000000000000000000");
    assert_int_equal(add(sum, profile_in((hf_unit){"samples", 0}, "a=1")), HF_USAGE);
    assert_int_equal(add(sum, profile_in((hf_unit){"bytes", 2}, "a=1")), HF_LIMIT);
    hf_profile_free(sum);
}

static hf_profile *compared(const char *old_stacks, const char *new_stacks)
{
    hf_profile *before = profile_of(old_stacks);
    hf_profile *after = profile_of(new_stacks);
    hf_profile *both = NULL;
    hf_error err;
    assert_ok(hf_profile_compare(&both, before, after, 0, &err), &err);
    hf_profile_free(before);
    hf_profile_free(after);
    return both;
}

static void a_differential_has_what_vanished_and_growth_has_not(void **state)
{
    (void)state;
    hf_profile *both = compared("kept=5 gone;x=9 less=4", "kept=8 new=2 less=3");
    assert_folded(hf_profile_growth(both), "kept 3\nnew 2\n");
    assert_folded(both, "gone;x 9 0\nkept 5 8\nless 4 3\nnew 0 2\n");
}

static void frames_match_although_their_lines_moved(void **state)
{
    (void)state;
    assert_folded(compared("f@1;(anonymous)@10=1 f@1;(anonymous)@20=2",
                           "f@11;(anonymous)@20=3 f@11;(anonymous)@30=4"),
                  "f app.js:11;(anonymous) app.js:30 2 4\nf app.js:11;(anonymous) app.js:20 1 3\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(focus_keeps_only_the_stacks_through_a_match),
        cmocka_unit_test(a_hidden_frame_leaves_its_weight_and_children_to_its_parent),
        cmocka_unit_test(merged_notes_add_counts_but_claim_no_retained_size),
        cmocka_unit_test(inverting_reverses_each_stack),
        cmocka_unit_test(pruning_gathers_the_narrow_and_the_deep),
        cmocka_unit_test(no_weight_appears_or_vanishes),
        cmocka_unit_test(a_node_budget_is_kept_and_mostly_used),
        cmocka_unit_test(what_is_too_deep_takes_none_of_the_budget),
        cmocka_unit_test(a_deep_chain_inverts_in_linear_space),
        cmocka_unit_test(sums_are_in_the_finer_unit),
        cmocka_unit_test(unlike_units_and_overflowing_sums_are_refused),
        cmocka_unit_test(a_differential_has_what_vanished_and_growth_has_not),
        cmocka_unit_test(frames_match_although_their_lines_moved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
