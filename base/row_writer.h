/* Writes long JSON lists of integers or strings, a row to a line. */
#ifndef HF_BASE_ROW_WRITER_H
#define HF_BASE_ROW_WRITER_H

#include "base/sink.h"
#include "base/strings.h"

enum { HF_WIDEST_ROW = 8 };

/* Fills in a row and returns its width, or 0 to leave it out. It runs on another thread. */
typedef size_t hf_row_maker(uint64_t *row, const void *context, size_t index);

/* These write what goes between the brackets. */
void hf_write_rows(hf_sink *out, size_t count, hf_row_maker *make_row, const void *context);
void hf_write_string_rows(hf_sink *out, const hf_strings *strings);

#endif
