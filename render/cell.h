/* One cell of a table, as people or machines read it. */
#ifndef HF_RENDER_CELL_H
#define HF_RENDER_CELL_H

#include "base/sink.h"
#include "base/table.h"

/* Rounded and with units. Not escaped. */
void hf_cell_for_people(hf_sink *sink, const hf_table *table, size_t column, hf_cell cell);

/* The exact value of a cell that is a number or a boolean. */
void hf_cell_for_machines(hf_sink *sink, const hf_table *table, size_t column, hf_cell cell);

/* Whether people are shown the column: it has a title, and a value in some row. */
bool hf_column_is_shown(const hf_table *table, size_t column);

static inline bool hf_column_is_numeric(hf_column column)
{
    return column.type != HF_COLUMN_TEXT && !hf_column_is_nested(column);
}

/* Says how many rows a limit cut off, and how to see them. */
void hf_write_omitted(hf_sink *sink, const hf_table *table);

#endif
