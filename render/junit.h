/* JUnit XML, which CI systems show as a list of tests. */
#ifndef HF_RENDER_JUNIT_H
#define HF_RENDER_JUNIT_H

#include "base/sink.h"

/* One suite. With only its name set, it is empty. */
typedef struct {
    const char *suite;
    size_t test_count, failure_count;
    hf_sink cases;
} hf_junit;

void hf_junit_clear(hf_junit *junit);

/* Adds a test, which has failed if `failure` is not empty. `details` may have several lines. */
void hf_junit_add(hf_junit *junit, hf_text name, hf_text failure, hf_text details);

void hf_write_junit(hf_sink *sink, const hf_junit *junit, const hf_warnings *warnings);

#endif
