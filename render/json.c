/* Documents for scripts: one object, with a line for each row. */
#include "render/cell.h"
#include "render/document.h"

enum { SCHEMA_VERSION = 1 };

typedef void cell_writer(hf_json_writer *json, const char *key, const hf_table *table,
                         size_t column, hf_cell cell);

static void put_flat_cell(hf_json_writer *json, const char *key, const hf_table *table,
                          size_t column, hf_cell cell)
{
    if (!cell.present)
        hf_put_string(json, key, NULL);
    else if (table->columns[column].type == HF_COLUMN_TEXT)
        hf_put_text(json, key, cell.text);
    else
        hf_cell_for_machines(hf_put_value(json, key), table, column, cell);
}

static void put_members(hf_json_writer *json, const hf_table *table, size_t row, cell_writer *put)
{
    const hf_cell *cells = hf_table_row(table, row);
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].key)
            put(json, table->columns[i].key, table, i, cells[i]);
}

static void put_row(hf_json_writer *json, const char *key, const hf_table *table, size_t row,
                    cell_writer *put)
{
    hf_put_object(json, key, HF_JSON_SPACED);
    put_members(json, table, row, put);
    hf_put_end(json);
}

static void put_nested(hf_json_writer *json, const char *key, const hf_table *nested)
{
    hf_put_array(json, key, HF_JSON_SPACED);
    for (size_t row = 0; row < nested->row_count; row++) {
        if (nested->column_count == 1)
            put_flat_cell(json, NULL, nested, 0, hf_table_row(nested, row)[0]);
        else
            put_row(json, NULL, nested, row, put_flat_cell);
    }
    hf_put_end(json);
}

static void put_cell(hf_json_writer *json, const char *key, const hf_table *table, size_t column,
                     hf_cell cell)
{
    if (cell.present && table->columns[column].type == HF_COLUMN_TABLE)
        put_nested(json, key, cell.table);
    else if (cell.present && table->columns[column].type == HF_COLUMN_RECORD)
        put_row(json, key, cell.table, 0, put_flat_cell);
    else
        put_flat_cell(json, key, table, column, cell);
}

void hf_put_table(hf_json_writer *json, const char *key, const hf_table *table)
{
    hf_put_array(json, key, HF_JSON_LINES);
    for (size_t row = 0; row < table->row_count; row++)
        put_row(json, NULL, table, row, put_cell);
    hf_put_end(json);
}

static void put_omitted(hf_json_writer *json, const hf_document *document)
{
    hf_put_object(json, "omitted", HF_JSON_SPACED);
    for (size_t i = 0; i < document->parts.count; i++) {
        const hf_part *part = &document->parts.items[i];
        if (part->key && part->table->omitted_count)
            hf_put_integer(json, part->key, (int64_t)part->table->omitted_count);
    }
    hf_put_end(json);
}

static void put_suggestions(hf_json_writer *json, const hf_document *document)
{
    hf_put_array(json, "next", HF_JSON_LINES);
    for (size_t i = 0; i < document->parts.count; i++) {
        const hf_part *part = &document->parts.items[i];
        if (!part->suggestion)
            continue;
        hf_put_object(json, NULL, HF_JSON_SPACED);
        hf_put_string(json, "command", part->suggestion->command);
        hf_put_string(json, "file", part->suggestion->file);
        hf_put_string(json, "target", part->suggestion->target);
        hf_put_string(json, "line", part->suggestion->line);
        hf_put_end(json);
    }
    hf_put_end(json);
}

void hf_put_document(hf_json_writer *json, const char *key, const hf_document *document,
                     const hf_document_style *style)
{
    hf_put_object(json, key, HF_JSON_LINES);
    hf_put_integer(json, "schema", SCHEMA_VERSION);
    hf_put_array(json, "warnings", HF_JSON_SPACED);
    for (size_t i = 0; style->warnings && i < style->warnings->count; i++)
        hf_put_string(json, NULL, style->warnings->items[i]);
    hf_put_end(json);

    for (size_t i = 0; i < document->parts.count; i++) {
        const hf_part *part = &document->parts.items[i];
        if (part->type == HF_PART_FIELDS && part->key)
            put_row(json, part->key, part->table, 0, put_cell);
        else if (part->type == HF_PART_FIELDS)
            put_members(json, part->table, 0, put_cell);
        else if (part->key)
            hf_put_table(json, part->key, part->table);
    }
    put_omitted(json, document);
    if (style->lists_suggestions)
        put_suggestions(json, document);
    hf_put_end(json);
}

void hf_write_json(hf_sink *sink, const hf_document *document, const hf_document_style *style)
{
    hf_put_document(&(hf_json_writer){.sink = sink}, NULL, document, style);
    hf_sink_putc(sink, '\n');
}
