/* Reads a text format line by line and word by word, and accounts for what cannot be read. */
#ifndef HF_ALLOC_IMPORT_LINES_H
#define HF_ALLOC_IMPORT_LINES_H

#include "alloc/import.h"

/* Set `in` and `options`, and zero the rest. */
typedef struct {
    hf_source *in;
    const hf_import_options *options;
    hf_text current;
    hf_text rest; /* of a file whose lines end in CR alone, which the source takes for one line */
    uint64_t number; /* of the current line */
    uint64_t rejected_count, first_rejected_number;
    char first_rejected[64];
    hf_error failure;
} hf_lines;

/* The next line, valid until the one after it. False at the end, or after hf_lines_fail. */
bool hf_lines_next(hf_lines *lines, hf_text *line);

/* Leaves the current line out, and counts it for the warning. */
void hf_lines_reject(hf_lines *lines);

/* Refuses the file because of the current line, unless it is refused already. */
void hf_lines_fail(hf_lines *lines, hf_status status, const char *format, ...) HF_PRINTF(3, 4);

/* Reports the first failure, or that the file had no `contents`, or warns of rejected lines. */
hf_status hf_lines_finish(hf_lines *lines, bool found_any, const char *contents, hf_error *err);

/* Removes the next run of characters that are not white space, and returns it. */
hf_text hf_take_word(hf_text *rest);

/* With or without "0x". */
bool hf_parse_hex(uint64_t *out, hf_text text);

/* A whole decimal number from 0 to INT64_MAX. */
bool hf_parse_count(int64_t *out, hf_text text);

/* The start of a file, with LF at its lines' ends if they were CR alone. It may lie in `buffer`. */
hf_text hf_head_lines(hf_sink *buffer, hf_text head);

/* Whether one of the first few lines of `head` starts with this, after any indentation. */
bool hf_head_has_line(hf_text head, const char *start);

#endif
