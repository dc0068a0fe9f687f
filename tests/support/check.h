/* cmocka, and what every unit test needs beside it. */
#ifndef HF_TESTS_CHECK_H
#define HF_TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"
#include "base/sink.h"

#define assert_text(actual, wanted) check_text(actual, wanted, true, __FILE__, __LINE__)
#define assert_text_has(actual, wanted) check_text(actual, wanted, false, __FILE__, __LINE__)
void check_text(hf_text actual, const char *wanted, bool whole, const char *file, int line);

/* Fails with the error's message unless the status is HF_OK. */
#define assert_ok(status, err) check_ok(status, err, __FILE__, __LINE__)
void check_ok(hf_status status, const hf_error *err, const char *file, int line);

/* The decoded contents of a file, named from the project's root. The caller frees the sink. */
hf_sink read_project_file(const char *path);

/* A seeded random number below `limit`. */
uint32_t random_below(uint64_t *seed, uint32_t limit);

#endif
