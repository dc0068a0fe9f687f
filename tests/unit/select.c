/* Targets select what they were written for. */
#include "gate/labels.h"
#include "heapsnap/select/frames.h"
#include "tests/support/check.h"

/* Few labels, so that siblings share them, and each a trap for a reader that splits the text. */
static hf_profile *random_tree(uint64_t *seed)
{
    static const char *const labels[] = {"a",        "ab",  "cache: Map", "(scope)",
                                         "v<w<x> >", "all", "c #d"};
    hf_profile *tree = hf_profile_new();
    hf_profile_child(tree, HF_ROOT, hf_profile_intern(tree, hf_fixed_frame(HF_FRAME_GLOBAL)));
    hf_profile_child(tree, HF_ROOT, hf_profile_intern(tree, hf_fixed_frame(HF_FRAME_APP)));
    for (int i = 0; i < 60; i++) {
        hf_frame frame = {.name = hf_text_of(labels[random_below(seed, HF_COUNT(labels))]),
                          .line = random_below(seed, 3)};
        hf_profile_child(tree, 1 + random_below(seed, tree->node_count - 1),
                         hf_profile_intern(tree, frame));
    }
    return tree;
}

static void a_frames_target_selects_that_frame_alone(void **state)
{
    (void)state;
    uint64_t seed = 1;
    hf_sink target = {0};
    for (int round = 0; round < 200; round++) {
        hf_profile *tree = random_tree(&seed);
        for (uint32_t node = 1; node < tree->node_count; node++) {
            hf_write_target(hf_sink_reset(&target), tree, node);
            hf_indexes found = hf_select_frames(tree, hf_sink_contents(&target));
            assert_int_equal(found.count, 1);
            assert_int_equal(found.items[0], node);
            hf_free(found.items);
        }
        hf_profile_free(tree);
    }
    hf_sink_free(&target);
}

static void a_label_reads_back_as_the_fields_that_it_was_printed_from(void **state)
{
    (void)state;
    hf_sink label = {0};
    for (hf_slot_type slot = 0; slot < HF_SLOT_TYPE_COUNT; slot++) {
        for (hf_frame_type type = HF_FRAME_INSTANCE; type <= HF_FRAME_SCOPE; type++) {
            hf_frame frame = {.type = type,
                              .slot = slot,
                              .slot_name = hf_text_of(
                                  slot != HF_SLOT_NONE && slot < HF_SLOT_ELEMENT ? "cache" : ""),
                              .class_name = hf_text_of(type == HF_FRAME_DOM_NODE ? "<li>" : "Row")};
            hf_frame read = hf_read_label(hf_frame_labelled(&label, frame).name);
            assert_int_equal(read.type, type);
            assert_int_equal(read.slot, slot);
            assert_true(hf_text_equal(read.slot_name, frame.slot_name));
            assert_true(hf_text_equal(read.class_name, frame.class_name));
        }
    }
    hf_sink_free(&label);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frames_target_selects_that_frame_alone),
        cmocka_unit_test(a_label_reads_back_as_the_fields_that_it_was_printed_from),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
