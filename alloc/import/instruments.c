/* A call tree from Xcode's Instruments: the Time Profiler's CSV, or a deep copy. */
#include "alloc/import/amounts.h"
#include "alloc/import/csv.h"
#include "alloc/import/formats.h"
#include "alloc/import/names.h"

typedef struct {
    const char *suffix;
    const char *metric, *unit;
    double size;
    bool is_rounded; /* too coarsely for a row's children to be subtracted from it */
} scale;

/* A suffix comes before any that it starts with. */
static const scale scales[] = {
    {"ns", "time", "milliseconds", 1e-6, false}, {"µs", "time", "milliseconds", 1e-3, false},
    {"μs", "time", "milliseconds", 1e-3, false}, {"us", "time", "milliseconds", 1e-3, false},
    {"ms", "time", "milliseconds", 1, false},    {"s", "time", "milliseconds", 1e3, true},
    {"min", "time", "milliseconds", 60e3, true}, {"h", "time", "milliseconds", 3600e3, true},
    {"cycles", "cycles", "cycles", 1, false},    {"Kc", "cycles", "cycles", 1e3, true},
    {"Mc", "cycles", "cycles", 1e6, true},       {"Gc", "cycles", "cycles", 1e9, true},
    {"Byte", "bytes", "bytes", 1, false},        {"KB", "bytes", "bytes", 0x1p10, true},
    {"KiB", "bytes", "bytes", 0x1p10, true},     {"MB", "bytes", "bytes", 0x1p20, true},
    {"MiB", "bytes", "bytes", 0x1p20, true},     {"GB", "bytes", "bytes", 0x1p30, true},
    {"GiB", "bytes", "bytes", 0x1p30, true},
};

typedef struct {
    double amount;
    const scale *scale; /* NULL for a bare number */
} quantity;

/* A row whose children are still to come. Its weight and its count include theirs. */
typedef struct {
    size_t depth;
    uint32_t node;
    quantity weight, self;
    double count, children_weight, children_count;
    bool has_children;
} open_row;

typedef struct {
    hf_profile *profile;
    hf_csv csv;
    uint32_t symbol_column, weight_column, self_column, count_column;
    HF_ARRAY(open_row) open;
    bool has_unnamed_code;
} reader;

enum { WEIGHT_METRIC, COUNT_METRIC };

static bool is_symbol_title(hf_text title)
{
    return hf_text_is_any_case(title, "Symbol Name") || hf_text_is_any_case(title, "Symbol Names");
}

bool hf_instruments_sniff(hf_text head)
{
    return hf_csv_head_has(head, is_symbol_title);
}

/* Returns how many there were. Text pasted from a mail or a web page has no-break ones. */
static size_t take_spaces(hf_text *text)
{
    size_t count = 0;
    while (hf_text_consume(text, " ") || hf_text_consume(text, "\u00A0") ||
           hf_text_consume(text, "\u202F"))
        count++;
    return count;
}

/* The percentage after the unit is ignored: some versions print false ones. */
static bool parse_quantity(quantity *out, reader *r, uint32_t column)
{
    hf_text text = hf_csv_cell(&r->csv, column);
    *out = (quantity){0};
    if (column == HF_NONE || hf_text_starts(text, "-"))
        return text.length < 2 || !hf_is_digit(text.data[1]);
    if (!hf_csv_take_number(&out->amount, &r->csv, &text, column == r->count_column))
        return false;
    (void)take_spaces(&text);
    for (size_t i = 0; i < HF_COUNT(scales) && !out->scale; i++)
        out->scale = hf_text_starts(text, scales[i].suffix) ? &scales[i] : NULL;
    out->amount *= out->scale ? out->scale->size : 1;
    return out->scale || !text.length || hf_is_digit(text.data[0]);
}

/* Instruments quotes nothing, so separators may be part of the percentage or of the symbol. */
static void split_row(reader *r, hf_text line)
{
    hf_csv *csv = &r->csv;
    uint32_t count = hf_strings_count(&csv->titles);
    size_t percent = hf_text_find(line, hf_text_of("%,"));
    bool has_percent = csv->separator == ',' && percent != HF_NOT_FOUND && r->weight_column == 0;
    if (has_percent && hf_is_digit(hf_text_trim(line).data[0]) &&
        !hf_text_contains(hf_text_take(line, percent), ", ")) {
        hf_strings_append(&csv->cells, hf_text_take(line, percent));
        line = hf_text_drop(line, percent + 2);
    }
    for (uint32_t i = hf_strings_count(&csv->cells); i < count && line.length; i++) {
        bool is_rest = i == count - 1 && i == r->symbol_column;
        hf_strings_append(&csv->cells,
                          is_rest ? hf_csv_join_cells(csv, line) : hf_csv_take_cell(csv, &line));
    }
}

static void close_row(reader *r)
{
    open_row row = r->open.items[--r->open.count];
    double self = HF_MAX(row.weight.amount - row.children_weight, 0);
    bool is_rounded = row.weight.scale && row.weight.scale->is_rounded;
    if (row.has_children && is_rounded && r->self_column != HF_NONE)
        self = row.self.amount;
    if (!r->open.count && row.children_weight > row.weight.amount / 2 &&
        row.self.amount >= row.weight.amount)
        hf_lines_fail(
            &r->csv.lines, HF_MALFORMED,
            "this call tree is inverted, so callers would be charged for their callees\nTurn off Invert Call Tree, and copy it again.");
    hf_add_amount(r->profile, WEIGHT_METRIC, row.node, self);
    if (r->count_column != HF_NONE)
        hf_add_amount(r->profile, COUNT_METRIC, row.node,
                      HF_MAX(row.count - row.children_count, 0));
}

static uint32_t frame_of(reader *r, hf_text symbol, bool is_root)
{
    uint64_t address = 0;
    if (hf_text_starts(symbol, "0x") && hf_parse_hex(&address, symbol)) {
        hf_text name = hf_perf_map_find(r->csv.lines.options->perf_map, address);
        r->has_unnamed_code |= !name.length;
        symbol = name.length ? name : symbol;
    }
    uint32_t frame = hf_intern_jit_symbol(r->profile, symbol);
    bool is_task = hf_text_contains(symbol, " 0x") || (is_root && hf_text_contains(symbol, " ("));
    return frame != HF_NONE
               ? frame
               : hf_intern_name(r->profile, symbol, is_task ? HF_KIND_GROUP : HF_KIND_NATIVE_CODE);
}

/* The first row with a unit decides what the file measures. False if this one differs. */
static bool fits_metric(reader *r, const scale *found)
{
    if (r->profile->metrics.count)
        return !found || strcmp(found->metric, r->profile->metrics.items[WEIGHT_METRIC].name) == 0;
    hf_profile_add_metric(r->profile, hf_text_of(found ? found->metric : "weight"),
                          hf_unit_named(hf_text_of(found ? found->unit : "count")));
    if (r->count_column != HF_NONE)
        hf_profile_add_metric(r->profile, hf_text_of("count"), (hf_unit){"count", 0});
    return true;
}

static bool add_row(reader *r)
{
    open_row row = {0};
    quantity count;
    hf_text symbol = hf_csv_cell(&r->csv, r->symbol_column);
    if (!symbol.length || !parse_quantity(&row.weight, r, r->weight_column) ||
        !parse_quantity(&row.self, r, r->self_column) ||
        !parse_quantity(&count, r, r->count_column) || !fits_metric(r, row.weight.scale))
        return false;
    row.count = count.amount;
    symbol = hf_strings_get(&r->csv.cells, r->symbol_column);
    row.depth = take_spaces(&symbol);
    symbol = hf_text_trim(symbol);
    if (r->open.count && row.depth < r->open.items[0].depth)
        hf_import_warn(r->csv.lines.options, "a row is indented less than the first, so weight may "
                                             "count twice: copy the tree from its top");
    while (r->open.count && HF_LAST(&r->open).depth >= row.depth)
        close_row(r);

    open_row none = {.node = HF_ROOT};
    open_row *parent = r->open.count ? &HF_LAST(&r->open) : &none;
    parent->has_children = true;
    parent->children_weight += row.weight.amount;
    parent->children_count += row.count;
    row.node = hf_profile_child(r->profile, parent->node, frame_of(r, symbol, parent == &none));
    HF_PUSH(&r->open, row);
    return true;
}

static void find_columns(reader *r)
{
    static const char *const weights[] = {"Running Time", "Weight", "Bytes Used", "Cycles"};
    r->symbol_column = hf_csv_read_header(&r->csv, is_symbol_title);
    r->self_column = hf_csv_column(&r->csv, "Self");
    r->count_column = hf_csv_column(&r->csv, "Count");
    r->weight_column = HF_NONE;
    for (size_t i = 0; i < HF_COUNT(weights) && r->weight_column == HF_NONE; i++)
        r->weight_column = hf_csv_column(&r->csv, weights[i]);
    if (r->self_column != HF_NONE) {
        hf_text title = hf_strings_get(&r->csv.titles, r->self_column);
        if (hf_text_contains(title, "%") || hf_text_contains(title, "Count"))
            r->self_column = HF_NONE;
    }
    if (r->symbol_column == HF_NONE || r->weight_column == HF_NONE)
        hf_lines_fail(&r->csv.lines, HF_MALFORMED,
                      "the table needs a Symbol Name column, and one of Weight, Running Time and "
                      "Bytes Used\nShow them in Instruments, and use Edit > Deep Copy again.");
}

hf_status hf_instruments_read(hf_profile *profile, hf_source *in, const hf_import_options *options,
                              hf_error *err)
{
    reader r = {.profile = profile, .csv.lines = {.in = in, .options = options}};
    find_columns(&r);
    for (hf_text line; hf_csv_next_line(&r.csv, &line);) {
        split_row(&r, line);
        if (!add_row(&r))
            hf_lines_reject(&r.csv.lines);
    }
    while (r.open.count)
        close_row(&r);
    if (r.has_unnamed_code && !options->perf_map)
        hf_import_warn(options, "some frames are bare addresses: if they are JavaScript, run Node "
                                "with --perf-basic-prof and give its map to --perf-map");
    hf_free(r.open.items);
    hf_csv_clear(&r.csv);
    return hf_lines_finish(&r.csv.lines, profile->metrics.count > 0, "rows of a call tree", err);
}
