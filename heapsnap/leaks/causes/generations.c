/* Finished realms and old generations. heapsnap/generations/ finds them, so neither has a
 * recognizer. */
#include "heapsnap/leaks/causes/causes.h"

const hf_cause_descriptor hf_cause_realms = {
    .code = "realms",
    .role = HF_CAUSE_IS_GIVEN,
    .search = hf_search_nothing,
    .hook = HF_NO_HOOK,
    .sentence = "{count} finished {noun} stay in memory, {size} each, with all that they loaded"
                "[; one is {subject}]",
    .fix = "undo each patch, listener or timer when the test file (in afterAll) or the context is "
           "done; see docs/test-suites.md",
    .entry = "context",
    .entries = "contexts",
};

const hf_cause_descriptor hf_cause_generations = {
    .code = "generations",
    .role = HF_CAUSE_IS_GIVEN,
    .search = hf_search_nothing,
    .hook = HF_NO_HOOK,
    .sentence = "{count} old generations of one part of the program stay in memory, {size} each"
                "[, with their own {subject}]",
    .fix = "clear the reference to the old generation once the new one has taken over",
    .entry = "generation",
    .entries = "generations",
};
