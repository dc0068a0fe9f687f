/* Documents for scripts: one object, with a line for each row. */
#include "base/escape.h"
#include "render/cell.h"
#include "render/document.h"

enum { SCHEMA_VERSION = 1 };

typedef void cell_writer(hf_sink *sink, const hf_table *table, size_t column, hf_cell cell);

static void write_flat_cell(hf_sink *sink, const hf_table *table, size_t column, hf_cell cell)
{
    if (!cell.present)
        hf_sink_puts(sink, "null");
    else if (table->columns[column].type == HF_COLUMN_TEXT)
        hf_sink_json(sink, cell.text);
    else
        hf_cell_for_machines(sink, table, column, cell);
}

static void write_key(hf_sink *sink, const char *before, const char *key)
{
    hf_sink_puts(sink, before);
    hf_sink_putc(sink, '"');
    hf_sink_puts(sink, key);
    hf_sink_puts(sink, "\": ");
}

static void write_members(hf_sink *sink, const hf_table *table, size_t row, const char *first,
                          const char *between, cell_writer *write)
{
    const hf_cell *cells = hf_table_row(table, row);
    const char *before = first;
    for (size_t i = 0; i < table->column_count; i++) {
        if (!table->columns[i].key)
            continue;
        write_key(sink, before, table->columns[i].key);
        write(sink, table, i, cells[i]);
        before = between;
    }
}

static void write_object(hf_sink *sink, const hf_table *table, size_t row, cell_writer *write)
{
    hf_sink_putc(sink, '{');
    write_members(sink, table, row, "", ", ", write);
    hf_sink_putc(sink, '}');
}

static void write_cell(hf_sink *sink, const hf_table *table, size_t column, hf_cell cell)
{
    if (!cell.present || table->columns[column].type != HF_COLUMN_TABLE) {
        write_flat_cell(sink, table, column, cell);
        return;
    }
    hf_sink_putc(sink, '[');
    for (size_t row = 0; row < cell.table->row_count; row++) {
        hf_sink_puts(sink, row ? ", " : "");
        if (cell.table->column_count == 1)
            write_flat_cell(sink, cell.table, 0, hf_table_row(cell.table, row)[0]);
        else
            write_object(sink, cell.table, row, write_flat_cell);
    }
    hf_sink_putc(sink, ']');
}

void hf_write_json_table(hf_sink *sink, const hf_table *table)
{
    hf_sink_putc(sink, '[');
    for (size_t row = 0; row < table->row_count; row++) {
        hf_sink_puts(sink, row ? ",\n    " : "\n    ");
        write_object(sink, table, row, write_cell);
    }
    hf_sink_puts(sink, table->row_count ? "\n  ]" : "]");
}

void hf_write_json(hf_sink *sink, const hf_document *document, const hf_document_style *style)
{
    static const char next_member[] = ",\n  ";
    hf_sink_printf(sink, "{\n  \"schema\": %d,\n  \"warnings\": [", SCHEMA_VERSION);
    for (size_t i = 0; style->warnings && i < style->warnings->count; i++) {
        hf_sink_puts(sink, i ? ", " : "");
        hf_sink_json(sink, hf_text_of(style->warnings->items[i]));
    }
    hf_sink_putc(sink, ']');

    for (size_t i = 0; i < document->parts.count; i++) {
        const hf_part *part = &document->parts.items[i];
        if (part->key)
            write_key(sink, next_member, part->key);
        if (part->kind == HF_PART_FIELDS && part->key)
            write_object(sink, part->table, 0, write_cell);
        else if (part->kind == HF_PART_FIELDS)
            write_members(sink, part->table, 0, next_member, next_member, write_cell);
        else if (part->key)
            hf_write_json_table(sink, part->table);
    }
    hf_sink_puts(sink, "\n}\n");
}
