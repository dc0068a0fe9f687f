/* Gathers a column's values while its table is written, to write them again as an index. */
#ifndef HF_RENDER_SQLITE_INDEX_H
#define HF_RENDER_SQLITE_INDEX_H

#include "base/strings.h"
#include "base/table.h"
#include "base/wide.h"
#include "render/sqlite/tree.h"

typedef struct {
    size_t column;
    bool is_text;
    hf_wide_column values; /* by row: the integer, or the number of the text */
    hf_strings texts;
    hf_indexes null_rows, other_rows;
} hf_sql_index;

hf_sql_index hf_sql_index_of(const hf_table *table, const char *column);

/* Rows come in order, and texts are valid UTF-8. */
void hf_sql_index_add(hf_sql_index *index, uint32_t row, hf_cell cell);

typedef struct {
    uint32_t root_page;
    uint64_t distinct_values;
} hf_written_index;

/* `key` has the columns of the table's primary key. Clears the index. */
hf_written_index hf_sql_index_write(hf_pages *pages, hf_sql_index *index, const hf_wide_column *key,
                                    size_t key_width);

#endif
