/* Failures and warnings as values. Library code fills these in and never prints. */
#ifndef HF_BASE_ERROR_H
#define HF_BASE_ERROR_H

#include "base/memory.h"

typedef enum {
    HF_OK,
    HF_USAGE,     /* the request makes no sense, or not for this input */
    HF_MALFORMED, /* the input is not what it should be */
    HF_TRUNCATED, /* the input ends too soon */
    HF_LIMIT,     /* the input is past one of the limits in docs/ */
    HF_IO,
    HF_CLOSED_PIPE, /* nobody reads our output any more: not worth a message */
} hf_status;

#define HF_NO_OFFSET UINT64_MAX

typedef struct {
    hf_status status;
    uint64_t offset; /* into the decoded input, or HF_NO_OFFSET */
    char path[1024]; /* empty until hf_error_in names the file */
    char message[1024];
} hf_error;

/* Records a failure. A line of the message after the first says what to do next. */
void hf_error_set(hf_error *err, hf_status status, uint64_t offset, const char *format, ...)
    HF_PRINTF(4, 5);
void hf_error_vset(hf_error *err, hf_status status, uint64_t offset, const char *format,
                   va_list arguments) HF_PRINTF(4, 0);

/* Records a failure and evaluates to its status. A macro, so that analyzers see which. */
#define hf_fail(err, status, ...) (hf_error_set(err, status, __VA_ARGS__), (hf_status)(status))

/* Names the file that a failure is about, unless one is named already. "-" is standard input. */
void hf_error_in(hf_error *err, const char *path);

/* Fails with errno's message, as "PATH: cannot VERB: ...". */
hf_status hf_fail_on_file(hf_error *err, const char *verb, const char *path);

/* Fails because hf_memory_is_overdrawn. */
hf_status hf_fail_on_overdraft(hf_error *err);

typedef hf_names hf_warnings;

/* Adds a warning, unless the same one is there. `warnings` may be NULL. */
void hf_warn(hf_warnings *warnings, const char *format, ...) HF_PRINTF(2, 3);

#endif
