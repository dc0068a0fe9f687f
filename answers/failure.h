/* A failure in words. */
#ifndef HF_ANSWERS_FAILURE_H
#define HF_ANSWERS_FAILURE_H

#include "base/sink.h"

/* The file, the place and the cause; then, on further lines, what to do. Not escaped. */
void hf_write_error(hf_sink *out, const hf_error *err);

#endif
