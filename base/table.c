#include "base/table.h"

#include <assert.h>

hf_table *hf_table_new(const hf_column *columns, size_t column_count)
{
    hf_table *table = HF_NEW_ZEROED(hf_table, 1);
    table->columns = columns;
    table->column_count = column_count;
    return table;
}

hf_table *hf_table_streamed(const hf_column *columns, size_t column_count, size_t row_count,
                            hf_row_source source)
{
    hf_table *table = hf_table_new(columns, column_count);
    HF_RESERVE(&table->cells, column_count);
    table->row_count = row_count;
    table->source = source;
    return table;
}

static void free_flat(hf_table *table)
{
    if (table->source.release)
        table->source.release(table->source.context);
    hf_names_clear(&table->texts);
    hf_free(table->nested.items);
    hf_free(table->cells.items);
    hf_free(table);
}

void hf_table_free(hf_table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->nested.count; i++)
        free_flat(table->nested.items[i]);
    free_flat(table);
}

void hf_table_add(hf_table *table, const hf_cell *cells)
{
    for (size_t i = 0; i < table->column_count; i++) {
        hf_cell cell = cells[i];
        if (cell.present && table->columns[i].type == HF_COLUMN_TEXT) {
            HF_PUSH(&table->texts, hf_text_copy(cell.text));
            cell.text.data = HF_LAST(&table->texts);
        } else if (cell.present && hf_column_is_nested(table->columns[i])) {
            assert(cell.table->nested.count == 0);
            HF_PUSH(&table->nested, cell.table);
        }
        HF_PUSH(&table->cells, cell);
    }
    table->row_count++;
}

hf_table *hf_record_new(const hf_column *columns, size_t column_count, const hf_cell *cells)
{
    hf_table *table = hf_table_new(columns, column_count);
    hf_table_add(table, cells);
    return table;
}

const hf_cell *hf_table_row(const hf_table *table, size_t row)
{
    row += table->first_row;
    if (!table->source.fill)
        return table->cells.items + row * table->column_count;
    table->source.fill(table->source.context, row, table->cells.items);
    return table->cells.items;
}

size_t hf_table_column(const hf_table *table, const char *key)
{
    size_t i = 0;
    while (!table->columns[i].key || strcmp(table->columns[i].key, key) != 0) {
        i++;
        assert(i < table->column_count);
    }
    return i;
}

hf_cell hf_table_cell(const hf_table *table, size_t row, const char *key)
{
    return hf_table_row(table, row)[hf_table_column(table, key)];
}

void hf_table_limit(hf_table *table, size_t limit)
{
    if (table->row_count <= limit)
        return;
    table->omitted_count += table->row_count - limit;
    table->row_count = limit;
    table->shows_gap = false;
}

void hf_table_skip(hf_table *table, size_t count)
{
    count = HF_MIN(count, table->row_count);
    table->first_row += count;
    table->row_count -= count;
}
