/* Documents for a terminal: aligned tables and short lines. */
#include "base/escape.h"
#include "render/cell.h"
#include "render/document.h"

enum { GAP = 2, WIDEST_INNER_TEXT = 64, NARROWEST_TEXT = 16 };

typedef struct {
    hf_sink *sink;
    const hf_document_style *style;
    hf_sink raw, escaped;
} writer;

static size_t character_width(uint32_t c)
{
    bool east_asian = (c >= 0x2E80 && c <= 0xD7A3) || (c >= 0xFF01 && c <= 0xFF60);
    return east_asian || c >= 0x1F300 ? 2 : 1;
}

static size_t text_width(hf_text text)
{
    size_t width = 0;
    while (text.length)
        width += character_width(hf_utf8_next(&text));
    return width;
}

static hf_text cell_text(writer *w, const hf_table *table, size_t column, hf_cell cell)
{
    hf_cell_for_people(hf_sink_reset(&w->raw), table, column, cell);
    hf_sink_plain(hf_sink_reset(&w->escaped), hf_sink_contents(&w->raw));
    return hf_sink_contents(&w->escaped);
}

/* Cuts the middle, since paths and locations say the most at their ends. */
static void write_cut(hf_sink *sink, hf_text text, size_t full_width, size_t width)
{
    size_t head_width = (width - 1) / 3;
    size_t tail_start = full_width - (width - 1 - head_width);
    hf_text rest = text;
    size_t passed = 0;
    while (passed < head_width)
        passed += character_width(hf_utf8_next(&rest));
    hf_sink_write(sink, hf_text_take(text, text.length - rest.length));
    hf_sink_puts(sink, "…");
    while (passed < tail_start)
        passed += character_width(hf_utf8_next(&rest));
    hf_sink_write(sink, rest);
}

/* Each shown column's width, and 0 for the others. The caller frees it. */
static size_t *measure(writer *w, const hf_table *table)
{
    size_t *widths = HF_NEW_ZEROED(size_t, table->column_count);
    for (size_t i = 0; i < table->column_count; i++)
        if (hf_column_is_shown(table, i))
            widths[i] = HF_MAX(1, strlen(table->columns[i].title));
    for (size_t row = 0; row < table->row_count; row++) {
        const hf_cell *cells = hf_table_row(table, row);
        for (size_t i = 0; i < table->column_count; i++) {
            size_t width = widths[i] ? text_width(cell_text(w, table, i, cells[i])) : 0;
            widths[i] = HF_MAX(widths[i], width);
        }
    }
    return widths;
}

/* Only the last column may be of any width, and only where no terminal would wrap it. */
static void fit(size_t *widths, const hf_table *table, size_t terminal_columns)
{
    size_t total = 0;
    for (size_t i = table->column_count; i-- > 0;) {
        if (total || terminal_columns)
            widths[i] = HF_MIN(widths[i], total ? WIDEST_INNER_TEXT : terminal_columns);
        total += widths[i] ? widths[i] + GAP : 0;
    }
    for (; terminal_columns && total > terminal_columns + GAP; total--) {
        size_t widest = 0;
        for (size_t i = 1; i < table->column_count; i++)
            widest = widths[i] > widths[widest] ? i : widest;
        if (widths[widest] <= NARROWEST_TEXT)
            break;
        widths[widest]--;
    }
}

/* `cells` is NULL for the header. */
static void write_row(writer *w, const hf_table *table, const size_t *widths, const hf_cell *cells)
{
    size_t padding = 0; /* held back, so that no line ends in spaces */
    for (size_t i = 0; i < table->column_count; i++) {
        if (!widths[i])
            continue;
        hf_text text =
            cells ? cell_text(w, table, i, cells[i]) : hf_text_of(table->columns[i].title);
        size_t width = text_width(text);
        size_t slack = widths[i] - HF_MIN(width, widths[i]);
        bool right = hf_column_is_numeric(table->columns[i]);
        padding += right ? slack : 0;
        if (text.length) {
            hf_sink_repeat(w->sink, ' ', padding);
            padding = 0;
        }
        if (width > widths[i] && !w->style->is_for_agent)
            write_cut(w->sink, text, width, widths[i]);
        else
            hf_sink_write(w->sink, text);
        padding += GAP + (right ? 0 : slack);
    }
}

static void set_style(const writer *w, const char *code)
{
    if (w->style->colour)
        hf_sink_printf(w->sink, "\033[%sm", code);
}

static void write_line(writer *w, const char *indent, const char *style, const char *words)
{
    hf_sink_puts(w->sink, indent);
    if (style)
        set_style(w, style);
    hf_sink_plain(w->sink, hf_text_of(words));
    if (style)
        set_style(w, "0");
    hf_sink_putc(w->sink, '\n');
}

static void write_table(writer *w, const hf_table *table)
{
    size_t *widths = measure(w, table);
    fit(widths, table, w->style->terminal_columns);
    set_style(w, "2");
    write_row(w, table, widths, NULL);
    set_style(w, "0");
    hf_sink_putc(w->sink, '\n');
    for (size_t row = 0; row < table->row_count; row++) {
        write_row(w, table, widths, hf_table_row(table, row));
        hf_sink_putc(w->sink, '\n');
    }
    if (!w->style->is_for_agent)
        hf_write_omitted(w->sink, table);
    hf_free(widths);
}

void hf_write_text(hf_sink *sink, const hf_document *document, const hf_document_style *style)
{
    static const struct {
        const char *indent, *style;
        bool starts_paragraph;
    } looks[] = {
        [HF_PART_HEADLINE] = {"", "1", true},     [HF_PART_PARAGRAPH] = {"", NULL, true},
        [HF_PART_LINE] = {"", NULL, false},       [HF_PART_DETAIL] = {"   ", NULL, false},
        [HF_PART_COMMAND] = {"   ", "36", false}, [HF_PART_TABLE] = {"", "1", true},
        [HF_PART_OMISSION] = {"", NULL, true},
    };
    writer w = {.sink = sink, .style = style};
    bool started = false;
    for (size_t i = 0; i < document->parts.count; i++) {
        const hf_part *part = &document->parts.items[i];
        if (!part->text || (part->table && !part->table->row_count) ||
            (part->type == HF_PART_OMISSION && style->is_for_agent))
            continue;
        if (started && looks[part->type].starts_paragraph)
            hf_sink_putc(sink, '\n');
        started = true;
        if (part->text[0])
            write_line(&w, looks[part->type].indent, looks[part->type].style, part->text);
        if (part->table)
            write_table(&w, part->table);
    }
    hf_sink_free(&w.raw);
    hf_sink_free(&w.escaped);
}
