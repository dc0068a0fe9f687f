/* A document's first table for spreadsheets, with exact numbers. */
#include "base/escape.h"
#include "render/cell.h"
#include "render/document.h"

static bool is_list_of_numbers(const hf_table *table)
{
    return table->column_count == 1 && hf_column_is_numeric(table->columns[0]);
}

static void write_cell(hf_sink *sink, const hf_table *table, size_t column, hf_cell cell)
{
    hf_column_type type = table->columns[column].type;
    if (!cell.present)
        return;
    if (type == HF_COLUMN_TEXT) {
        hf_sink_csv(sink, cell.text);
    } else if (!hf_column_is_nested(table->columns[column])) {
        hf_cell_for_machines(sink, table, column, cell);
    } else if (is_list_of_numbers(cell.table)) {
        for (size_t row = 0; row < cell.table->row_count; row++) {
            hf_sink_puts(sink, row ? " " : "");
            hf_cell_for_machines(sink, cell.table, 0, hf_table_row(cell.table, row)[0]);
        }
    } else {
        hf_sink list = {0};
        hf_cell_for_people(&list, table, column, cell);
        hf_sink_csv(sink, hf_sink_contents(&list));
        hf_sink_free(&list);
    }
}

/* `cells` is NULL for the header. */
static void write_row(hf_sink *sink, const hf_table *table, const hf_cell *cells)
{
    const char *before = "";
    for (size_t i = 0; i < table->column_count; i++) {
        if (!table->columns[i].key)
            continue;
        hf_sink_puts(sink, before);
        before = ",";
        if (cells)
            write_cell(sink, table, i, cells[i]);
        else
            hf_sink_puts(sink, table->columns[i].key);
    }
    hf_sink_putc(sink, '\n');
}

void hf_write_csv(hf_sink *sink, const hf_document *document, const hf_document_style *style)
{
    (void)style;
    for (size_t i = 0; i < document->parts.count; i++) {
        const hf_part *part = &document->parts.items[i];
        if (part->type != HF_PART_TABLE || !part->key)
            continue;
        write_row(sink, part->table, NULL);
        for (size_t row = 0; row < part->table->row_count; row++)
            write_row(sink, part->table, hf_table_row(part->table, row));
        return;
    }
}
