/* Documents for a pull request, a ticket or a job summary. */
#include "base/escape.h"
#include "render/cell.h"
#include "render/document.h"

static void write_header(hf_sink *sink, const hf_table *table, const hf_indexes *shown)
{
    for (size_t i = 0; i < shown->count; i++)
        hf_sink_printf(sink, "| %s ", table->columns[shown->items[i]].title);
    hf_sink_puts(sink, "|\n");
    for (size_t i = 0; i < shown->count; i++)
        hf_sink_puts(sink, hf_column_is_numeric(table->columns[shown->items[i]]) ? "|--:" : "|---");
    hf_sink_puts(sink, "|\n");
}

static void write_table(hf_sink *sink, const hf_table *table)
{
    hf_indexes shown = {0};
    for (uint32_t i = 0; i < table->column_count; i++)
        if (hf_column_is_shown(table, i))
            HF_PUSH(&shown, i);
    write_header(sink, table, &shown);

    hf_sink cell = {0};
    for (size_t row = 0; row < table->row_count; row++) {
        const hf_cell *cells = hf_table_row(table, row);
        for (size_t i = 0; i < shown.count; i++) {
            hf_cell_for_people(hf_sink_reset(&cell), table, shown.items[i], cells[shown.items[i]]);
            hf_sink_puts(sink, "| ");
            hf_sink_markdown(sink, hf_sink_contents(&cell));
            hf_sink_putc(sink, ' ');
        }
        hf_sink_puts(sink, "|\n");
    }
    hf_sink_puts(sink, table->omitted_count ? "\n" : "");
    hf_write_omitted(sink, table);
    hf_sink_free(&cell);
    hf_free(shown.items);
}

/* A code span ends at a run of backticks as long as its first, so that run is the longest. */
static void write_code(hf_sink *sink, hf_text text)
{
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < text.length; i++) {
        run = text.data[i] == '`' ? run + 1 : 0;
        longest = HF_MAX(longest, run);
    }
    hf_sink_repeat(sink, '`', longest + 1);
    hf_sink_puts(sink, longest ? " " : "");
    hf_sink_plain(sink, text);
    hf_sink_puts(sink, longest ? " " : "");
    hf_sink_repeat(sink, '`', longest + 1);
}

static void write_words(hf_sink *sink, const hf_part *part)
{
    hf_text words = hf_text_trim(hf_text_of(part->text));
    if (part->type == HF_PART_HEADLINE || part->type == HF_PART_TABLE)
        hf_sink_puts(sink, "### ");
    else if (part->type == HF_PART_DETAIL || part->type == HF_PART_COMMAND)
        hf_sink_puts(sink, "   - ");
    if (part->type == HF_PART_COMMAND)
        write_code(sink, words);
    else
        hf_sink_markdown(sink, words);
    hf_sink_putc(sink, '\n');
}

/* Whoever reads the ticket has not seen standard error. */
static void write_warnings(hf_sink *sink, const hf_warnings *warnings)
{
    for (size_t i = 0; warnings && i < warnings->count; i++) {
        const char *before = "\n> **Warning:** ";
        for (hf_text rest = hf_text_of(warnings->items[i]); rest.length; before = ">\n> ") {
            hf_sink_puts(sink, before);
            hf_sink_markdown(sink, hf_text_trim(hf_text_split(&rest, '\n')));
            hf_sink_putc(sink, '\n');
        }
    }
}

void hf_write_markdown(hf_sink *sink, const hf_document *document, const hf_document_style *style)
{
    bool started = false;
    for (size_t i = 0; i < document->parts.count; i++) {
        const hf_part *part = &document->parts.items[i];
        if (!part->text || (part->table && !part->table->row_count))
            continue;
        if (started && part->type != HF_PART_DETAIL && part->type != HF_PART_COMMAND)
            hf_sink_putc(sink, '\n');
        started = true;
        if (part->text[0])
            write_words(sink, part);
        if (part->table) {
            hf_sink_puts(sink, part->text[0] ? "\n" : "");
            write_table(sink, part->table);
        }
    }
    write_warnings(sink, style->warnings);
}
