/* Tables as profilers and spreadsheets save them: any separator, a title, numbers in any locale. */
#ifndef HF_ALLOC_IMPORT_CSV_H
#define HF_ALLOC_IMPORT_CSV_H

#include "alloc/import/lines.h"

/* Whether a header's cell names the column by which a format is known. */
typedef bool hf_csv_title_test(hf_text title);

/* Set `lines`, and zero the rest. */
typedef struct {
    hf_lines lines;
    char separator;
    char decimal_mark; /* 0 until a number has shown it */
    hf_strings titles, cells;
    hf_sink cell, joined;
} hf_csv;

void hf_csv_clear(hf_csv *csv);

/* Whether one of the first few lines is a header with such a column. */
bool hf_csv_head_has(hf_text head, hf_csv_title_test *test);

/* Reads up to that header, and returns the column; or HF_NONE. */
uint32_t hf_csv_read_header(hf_csv *csv, hf_csv_title_test *test);

/* The first column whose title starts with this, in any case; or HF_NONE. */
uint32_t hf_csv_column(const hf_csv *csv, const char *start);

/* The next line that is neither empty nor the header again. */
bool hf_csv_next_line(hf_csv *csv, hf_text *line);

/* Removes the next cell. It has lost its quotes but not its spaces, and lasts until the next. */
hf_text hf_csv_take_cell(hf_csv *csv, hf_text *rest);

/* All the cells left, joined by commas, without the empty ones at the end. It lasts likewise. */
hf_text hf_csv_join_cells(hf_csv *csv, hf_text rest);

/* A cell of `cells` without its padding, or empty text if there is no such column. */
hf_text hf_csv_cell(const hf_csv *csv, uint32_t column);

/*
 * Removes a number such as "1,234.5" or "1.234,5" from the start of the text. Where "1,234" could
 * be either and nothing in the file says which, it refuses the file.
 */
bool hf_csv_take_number(double *out, hf_csv *csv, hf_text *text, bool is_whole);

#endif
