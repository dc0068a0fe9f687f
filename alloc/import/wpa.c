/* A table of sampled stacks from Windows Performance Analyzer or wpaexporter. */
#include "alloc/import/amounts.h"
#include "alloc/import/csv.h"
#include "alloc/import/formats.h"
#include "alloc/import/names.h"

typedef struct {
    hf_profile *profile;
    hf_csv csv;
    uint32_t stack_column, process_column, count_column, weight_column;
    bool found_any;
} reader;

enum { SAMPLES_METRIC, TIME_METRIC };

static bool is_stack_title(hf_text title)
{
    return hf_text_is_any_case(title, "Stack");
}

static bool is_thread_title(hf_text title)
{
    return hf_text_is_any_case(title, "Thread ID");
}

/* A table without stacks is recognized too, so that the refusal can say what it lacks. */
bool hf_wpa_sniff(hf_text head)
{
    return hf_csv_head_has(head, is_stack_title) || hf_csv_head_has(head, is_thread_title);
}

/* Older tables quote nothing, so a template's commas look like separators. */
static hf_text take_bracketed_cell(hf_text *rest, char separator)
{
    size_t end = 0;
    for (size_t depth = 0; end < rest->length && (depth || rest->data[end] != separator); end++) {
        char c = rest->data[end];
        depth += (c == '<' && !hf_text_ends(hf_text_take(*rest, end), "operator")) || c == '(';
        depth -= depth && (c == '>' || c == ')');
    }
    hf_text cell = hf_text_take(*rest, end);
    *rest = hf_text_drop(*rest, end + 1);
    return cell;
}

/* False if the row has more cells than the header, or ends before its stack. */
static bool split_row(reader *r, hf_text line)
{
    hf_csv *csv = &r->csv;
    for (int attempt = 0; attempt < 2; attempt++) {
        hf_text rest = line;
        csv->cells.bytes.count = csv->cells.ends.count = 0;
        while (rest.length && csv->cells.ends.count < csv->titles.ends.count)
            hf_strings_append(&csv->cells, attempt ? take_bracketed_cell(&rest, csv->separator)
                                                   : hf_csv_take_cell(csv, &rest));
        while (rest.length && (rest.data[0] == csv->separator || rest.data[0] == ' '))
            rest = hf_text_drop(rest, 1);
        if (!rest.length)
            return csv->cells.ends.count + (line.data[line.length - 1] == csv->separator) >
                   r->stack_column;
    }
    return false;
}

/* A frame ends at a slash only where "module!" follows, for the sake of "operator/". */
static hf_text take_frame(hf_text *stack)
{
    hf_text all = *stack;
    hf_text frame = hf_text_split(stack, '/');
    while (stack->length) {
        hf_text rest = *stack;
        hf_text next = hf_text_split(&rest, '/');
        if (hf_text_contains(next, "!") || hf_text_is(frame, "[Root]"))
            break;
        frame.length += 1 + next.length;
        *stack = rest;
    }
    return stack->length ? frame : all;
}

static uint32_t add_stack(reader *r, hf_text process, hf_text stack)
{
    uint32_t node = HF_ROOT;
    if (process.length)
        node =
            hf_profile_child(r->profile, node, hf_intern_name(r->profile, process, HF_KIND_GROUP));
    if (!stack.length || hf_text_is(stack, "n/a") || hf_text_is(stack, "?"))
        stack = hf_text_of("[no stack]");
    while (stack.length) {
        hf_text name = take_frame(&stack);
        if (!hf_text_is(name, "[Root]"))
            node = hf_profile_child(r->profile, node, hf_intern_windows_symbol(r->profile, name));
    }
    return node;
}

static bool parse_cell(double *out, reader *r, uint32_t column)
{
    hf_text text = hf_csv_cell(&r->csv, column);
    return column == HF_NONE ||
           (hf_csv_take_number(out, &r->csv, &text, column == r->count_column) && !text.length);
}

static bool add_row(reader *r)
{
    hf_text stack = hf_csv_cell(&r->csv, r->stack_column);
    if (hf_text_starts(stack, "|"))
        hf_lines_fail(&r->csv.lines, HF_MALFORMED,
                      "the stacks are grouped into a tree\n"
                      "In WPA, move Stack to the right of the gold bar, and export again.");
    double count = 1;
    double milliseconds = 0;
    if (!parse_cell(&count, r, r->count_column) || !parse_cell(&milliseconds, r, r->weight_column))
        return false;
    hf_text process = hf_csv_cell(&r->csv, r->process_column);
    uint32_t node = add_stack(r, process, stack);
    hf_add_amount(r->profile, SAMPLES_METRIC, node, count);
    if (r->weight_column != HF_NONE)
        hf_add_amount(r->profile, TIME_METRIC, node, milliseconds);
    r->found_any = true;
    return true;
}

static void find_columns(reader *r)
{
    r->stack_column = hf_csv_read_header(&r->csv, is_stack_title);
    r->count_column = hf_csv_column(&r->csv, "Count");
    r->weight_column = hf_csv_column(&r->csv, "Weight");
    r->process_column = hf_csv_column(&r->csv, "Process Name");
    for (uint32_t i = 0; i < hf_strings_count(&r->csv.titles); i++)
        if (hf_text_is_any_case(hf_strings_get(&r->csv.titles, i), "Process"))
            r->process_column = i;
    hf_profile_add_metric(r->profile, hf_text_of("samples"), (hf_unit){"samples", 0});
    if (r->weight_column != HF_NONE)
        hf_profile_add_metric(r->profile, hf_text_of("time"), (hf_unit){"milliseconds", 0});
    /* Without a count, a row may stand for many samples, and only its weight says so. */
    if (r->weight_column != HF_NONE && r->count_column == HF_NONE)
        r->profile->default_metric = TIME_METRIC;
    if (r->stack_column == HF_NONE)
        hf_error_set(&r->csv.lines.failure, HF_MALFORMED, HF_NO_OFFSET,
                     "this table has no Stack column\n"
                     "In WPA, export CPU Usage (Sampled) with its Stack column shown.");
}

hf_status hf_wpa_read(hf_profile *profile, hf_source *in, const hf_import_options *options,
                      hf_error *err)
{
    reader r = {.profile = profile, .csv.lines = {.in = in, .options = options}};
    find_columns(&r);
    for (hf_text line; hf_csv_next_line(&r.csv, &line);)
        if (!split_row(&r, line) || !add_row(&r))
            hf_lines_reject(&r.csv.lines);
    hf_csv_clear(&r.csv);
    return hf_lines_finish(&r.csv.lines, r.found_any, "rows with stacks", err);
}
