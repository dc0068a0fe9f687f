/*
 * Watches a test suite. It is looked at between two test files, where a pause makes no test time
 * out, and its intervals are counted in files. One thread is followed, since the workers of a suite
 * all run the same code.
 */
#ifndef HF_LIVE_PACING_SUITE_H
#define HF_LIVE_PACING_SUITE_H

#include "live/pacing/observe.h"

/* How many test files the program's threads have begun. */
uint32_t hf_count_test_files(const hf_process_family *family);

/* Takes the observation over, and starts its window afresh. */
hf_status hf_observe_suite(hf_observation *observation, hf_error *err);

/* As hf_check_observation does. A suite is short, so what its last full window says stands. */
hf_status hf_check_suite(const hf_observation *observation, hf_error *err);

#endif
