#include "render/cell.h"

#include <inttypes.h>

static hf_number_text number_for_people(hf_column_type type, hf_unit unit, int64_t value)
{
    switch (type) {
    case HF_COLUMN_BYTES:
        return hf_bytes_text(value);
    case HF_COLUMN_WEIGHT:
        return hf_weight_text(value, unit);
    case HF_COLUMN_COUNT_CHANGE:
        return hf_signed_text(value, hf_count_text(value));
    case HF_COLUMN_BYTES_CHANGE:
        return hf_signed_text(value, hf_bytes_text(value));
    case HF_COLUMN_WEIGHT_CHANGE:
        return hf_signed_text(value, hf_weight_text(value, unit));
    default:
        return hf_count_text(value);
    }
}

static void flat_cell_for_people(hf_sink *sink, hf_column_type type, hf_unit unit, hf_cell cell)
{
    if (!cell.present)
        return;
    if (type == HF_COLUMN_TEXT)
        hf_sink_write(sink, cell.text);
    else if (type == HF_COLUMN_BOOLEAN)
        hf_sink_puts(sink, cell.integer ? "yes" : "no");
    else if (type == HF_COLUMN_ID)
        hf_sink_printf(sink, "@%" PRIu64, (uint64_t)cell.integer);
    else if (type == HF_COLUMN_PERCENT)
        hf_sink_printf(sink, "%.1f%%", cell.percent);
    else
        hf_sink_puts(sink, number_for_people(type, unit, cell.integer).text);
}

static void record_for_people(hf_sink *sink, const hf_table *record)
{
    const hf_cell *cells = hf_table_row(record, 0);
    const char *before = "";
    for (size_t i = 0; i < record->column_count; i++) {
        if (!cells[i].present)
            continue;
        hf_sink_puts(sink, before);
        before = " ";
        if (record->columns[i].type == HF_COLUMN_COUNT) /* such as a line's number */
            hf_sink_integer(sink, cells[i].integer);
        else
            flat_cell_for_people(sink, record->columns[i].type, record->unit, cells[i]);
    }
}

void hf_cell_for_people(hf_sink *sink, const hf_table *table, size_t column, hf_cell cell)
{
    if (cell.present && table->columns[column].type == HF_COLUMN_RECORD) {
        record_for_people(sink, cell.table);
        return;
    }
    if (table->columns[column].type != HF_COLUMN_TABLE) {
        flat_cell_for_people(sink, table->columns[column].type, table->unit, cell);
        return;
    }
    for (size_t row = 0; cell.present && row < cell.table->row_count; row++) {
        hf_sink_puts(sink, row ? ", " : "");
        flat_cell_for_people(sink, cell.table->columns[0].type, cell.table->unit,
                             hf_table_row(cell.table, row)[0]);
    }
}

void hf_cell_for_machines(hf_sink *sink, const hf_table *table, size_t column, hf_cell cell)
{
    hf_column_type type = table->columns[column].type;
    if (type == HF_COLUMN_BOOLEAN)
        hf_sink_puts(sink, cell.integer ? "true" : "false");
    else if (type == HF_COLUMN_ID)
        hf_sink_unsigned(sink, (uint64_t)cell.integer);
    else if (type == HF_COLUMN_PERCENT)
        hf_sink_printf(sink, "%.2f", cell.percent);
    else if (type == HF_COLUMN_WEIGHT || type == HF_COLUMN_WEIGHT_CHANGE)
        hf_sink_puts(sink, hf_exact_text(cell.integer, table->unit).text);
    else
        hf_sink_integer(sink, cell.integer);
}

bool hf_column_is_shown(const hf_table *table, size_t column)
{
    for (size_t row = 0; table->columns[column].title && row < table->row_count; row++)
        if (hf_table_row(table, row)[column].present)
            return true;
    return false;
}

void hf_write_omitted(hf_sink *sink, const hf_table *table)
{
    if (table->omitted_count && !table->shows_gap)
        hf_sink_printf(sink, "and %s more (--limit 0 shows all)\n",
                       hf_count_text((int64_t)table->omitted_count).text);
}
