#include "alloc/import/csv.h"

#include <math.h>

enum { MOST_TITLE_LINES = 30 };

void hf_csv_clear(hf_csv *csv)
{
    hf_strings_clear(&csv->titles);
    hf_strings_clear(&csv->cells);
    hf_sink_free(&csv->cell);
    hf_sink_free(&csv->joined);
}

/* Unquotes into `csv->cell`. False if the quotes do not enclose the whole cell. */
static bool take_quoted_cell(hf_csv *csv, hf_text *rest)
{
    hf_text text = *rest;
    while (hf_text_consume(&text, " "))
        continue;
    if (!hf_text_consume(&text, "\""))
        return false;
    hf_sink_write(hf_sink_reset(&csv->cell), hf_text_split(&text, '"'));
    while (hf_text_consume(&text, "\"")) {
        hf_sink_putc(&csv->cell, '"');
        hf_sink_write(&csv->cell, hf_text_split(&text, '"'));
    }
    if (hf_text_trim(hf_text_split(&text, csv->separator)).length)
        return false;
    *rest = text;
    return true;
}

hf_text hf_csv_take_cell(hf_csv *csv, hf_text *rest)
{
    return take_quoted_cell(csv, rest) ? hf_sink_contents(&csv->cell)
                                       : hf_text_split(rest, csv->separator);
}

hf_text hf_csv_join_cells(hf_csv *csv, hf_text rest)
{
    hf_sink *joined = hf_sink_reset(&csv->joined);
    size_t length = 0;
    while (rest.length) {
        hf_text cell = hf_csv_take_cell(csv, &rest);
        hf_sink_write(joined, cell);
        length = hf_text_trim(cell).length ? joined->length : length;
        hf_sink_putc(joined, ',');
    }
    return hf_text_take(hf_sink_contents(joined), length);
}

/* Tries each separator, and returns the column that passes the test, or HF_NONE. */
static uint32_t split_header(hf_csv *csv, hf_text line, hf_csv_title_test *test)
{
    for (const char *separator = "\t,;|"; *separator; separator++) {
        csv->separator = *separator;
        hf_strings_clear(&csv->titles);
        uint32_t found = HF_NONE;
        for (hf_text rest = line; rest.length;) {
            hf_text title = hf_text_trim(hf_csv_take_cell(csv, &rest));
            uint32_t column = hf_strings_append(&csv->titles, title);
            found = found == HF_NONE && test(title) ? column : found;
        }
        if (found != HF_NONE)
            return found;
    }
    return HF_NONE;
}

bool hf_csv_head_has(hf_text head, hf_csv_title_test *test)
{
    hf_csv csv = {0};
    bool found = false;
    for (int i = 0; i <= MOST_TITLE_LINES && head.length && !found; i++) {
        hf_text line = hf_text_trim(hf_text_split(&head, '\n'));
        /* A line that ends in a space and a number is a folded stack, or a row. */
        size_t space = hf_text_find_last(line, hf_text_of(" "));
        double weight = 0;
        if (space == HF_NOT_FOUND || !hf_text_to_double(&weight, hf_text_drop(line, space + 1)))
            found = split_header(&csv, line, test) != HF_NONE;
    }
    hf_csv_clear(&csv);
    return found;
}

uint32_t hf_csv_read_header(hf_csv *csv, hf_csv_title_test *test)
{
    uint32_t column = HF_NONE;
    for (hf_text line; column == HF_NONE && csv->lines.number <= MOST_TITLE_LINES &&
                       hf_lines_next(&csv->lines, &line);)
        column = split_header(csv, line, test);
    return column;
}

uint32_t hf_csv_column(const hf_csv *csv, const char *start)
{
    for (uint32_t i = 0; i < hf_strings_count(&csv->titles); i++)
        if (hf_text_is_any_case(hf_text_take(hf_strings_get(&csv->titles, i), strlen(start)),
                                start))
            return i;
    return HF_NONE;
}

static bool is_empty_row(const hf_csv *csv, hf_text line)
{
    for (size_t i = 0; i < line.length; i++)
        if (!hf_is_space(line.data[i]) && line.data[i] != csv->separator && line.data[i] != '"')
            return false;
    return true;
}

static bool is_header(hf_csv *csv, hf_text line)
{
    for (uint32_t i = 0; i < hf_strings_count(&csv->titles) && line.length; i++)
        if (!hf_text_equal(hf_text_trim(hf_csv_take_cell(csv, &line)),
                           hf_strings_get(&csv->titles, i)))
            return false;
    return true;
}

bool hf_csv_next_line(hf_csv *csv, hf_text *line)
{
    csv->cells.bytes.count = csv->cells.ends.count = 0;
    while (hf_lines_next(&csv->lines, line))
        if (!is_empty_row(csv, *line) && !is_header(csv, *line))
            return true;
    return false;
}

hf_text hf_csv_cell(const hf_csv *csv, uint32_t column)
{
    return column < hf_strings_count(&csv->cells)
               ? hf_text_trim(hf_strings_get(&csv->cells, column))
               : (hf_text){0};
}

/* The length of a mark that may stand between digits: some locales group with spaces. */
static size_t mark_length(hf_text text)
{
    static const char *const marks[] = {".", ",", "'", "\u2019", "\u00A0", "\u202F"};
    size_t length = 0;
    for (size_t i = 0; i < HF_COUNT(marks); i++)
        length += hf_text_starts(text, marks[i]) ? strlen(marks[i]) : 0;
    size_t digits = 0;
    for (size_t i = HF_MAX(length, 1); i < text.length && hf_is_digit(text.data[i]); i++)
        digits++;
    if (hf_text_starts(text, " "))
        return digits == 3;
    return digits ? length : 0;
}

typedef struct {
    char digits[48];
    size_t count;
    size_t before_last_mark; /* digits */
    char last_mark, earlier_mark;
} numeral;

static bool take_numeral(numeral *out, hf_text *text)
{
    *out = (numeral){0};
    while (text->length && out->count < sizeof out->digits - 2) {
        size_t mark = out->count ? mark_length(*text) : 0;
        if (mark && out->last_mark && out->count - out->before_last_mark != 3)
            return false;
        if (mark) {
            out->earlier_mark = out->last_mark;
            out->last_mark = text->data[0];
            out->before_last_mark = out->count;
        } else if (hf_is_digit(text->data[0])) {
            out->digits[out->count++] = text->data[0];
        } else {
            break;
        }
        *text = hf_text_drop(*text, HF_MAX(mark, 1));
    }
    return out->count > 0;
}

static bool ends_in_fraction(hf_csv *csv, const numeral *n, bool is_whole)
{
    if ((n->last_mark != '.' && n->last_mark != ',') || n->last_mark == n->earlier_mark)
        return false;
    if (n->earlier_mark || n->count - n->before_last_mark != 3 || n->before_last_mark > 3 ||
        n->digits[0] == '0') {
        csv->decimal_mark = n->last_mark;
        return true;
    }
    if (is_whole || csv->decimal_mark)
        return !is_whole && csv->decimal_mark == n->last_mark;
    /* Semicolons are what a locale with decimal commas separates cells by. */
    if (n->last_mark != (csv->separator == ';' ? ',' : '.'))
        hf_lines_fail(&csv->lines, HF_MALFORMED,
                      "in %.*s%c%.3s, the \"%c\" could mark decimals or thousands\n"
                      "Export the table again without digit grouping, or with more decimals.",
                      (int)n->before_last_mark, n->digits, n->last_mark,
                      n->digits + n->before_last_mark, n->last_mark);
    return true;
}

/* Removes what a spreadsheet writes after a very small or large number, such as "E-05". */
static double take_exponent(hf_text *text)
{
    double exponent = 0;
    if (text->length < 4 || (text->data[0] | 0x20) != 'e' ||
        !hf_text_to_double(&exponent, hf_text_take(hf_text_drop(*text, 1), 3)))
        return 0;
    *text = hf_text_drop(*text, 4);
    return exponent;
}

bool hf_csv_take_number(double *out, hf_csv *csv, hf_text *text, bool is_whole)
{
    numeral n;
    if (!take_numeral(&n, text))
        return false;
    size_t length = text->length;
    double exponent = take_exponent(text);
    if (text->length < length ? n.last_mark : ends_in_fraction(csv, &n, is_whole)) {
        char *point = n.digits + n.before_last_mark;
        memmove(point + 1, point, n.count++ - n.before_last_mark);
        *point = '.';
    }
    bool valid = hf_text_to_double(out, (hf_text){n.digits, n.count});
    *out *= pow(10, exponent);
    return valid;
}
