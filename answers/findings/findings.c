#include "answers/findings/findings.h"

#include "answers/findings/prose.h"
#include "answers/suggest.h"
#include "heapsnap/leaks/cause.h"

#include <inttypes.h>

static const hf_column columns[] = {
    {"holder", "Holder", HF_COLUMN_TEXT},
    {"path", "Path", HF_COLUMN_TEXT},
    {"location", "Location", HF_COLUMN_TEXT},
    {"bytes", "Size", HF_COLUMN_TABLE},
    {"explanation", "Explanation", HF_COLUMN_TEXT},
    {"allocated_at", "Allocated at", HF_COLUMN_TEXT},
    {"series", NULL, HF_COLUMN_COUNT},
    {"target", NULL, HF_COLUMN_TEXT},
    {"cause", NULL, HF_COLUMN_TEXT},
    {"subject", NULL, HF_COLUMN_TEXT},
    {"holder_class", NULL, HF_COLUMN_TEXT},
    {"holder_count", NULL, HF_COLUMN_COUNT},
    {"other_holders", NULL, HF_COLUMN_TABLE},
    {"references", NULL, HF_COLUMN_TABLE},
    {"counts", NULL, HF_COLUMN_TABLE},
    {"entry_class", NULL, HF_COLUMN_TEXT},
    {"example_id", NULL, HF_COLUMN_ID},
    {"samples", NULL, HF_COLUMN_TABLE},
    {"callback", NULL, HF_COLUMN_RECORD},
    {"own_code", NULL, HF_COLUMN_RECORD},
    {"declared", NULL, HF_COLUMN_RECORD},
    {"grows_at", NULL, HF_COLUMN_RECORD},
    {"may_grow_at", NULL, HF_COLUMN_TABLE},
    {"app_code", NULL, HF_COLUMN_RECORD},
    {"used_at", NULL, HF_COLUMN_TABLE},
    {"evidence", NULL, HF_COLUMN_TEXT},
    {"stack", NULL, HF_COLUMN_TABLE},
    {"package", NULL, HF_COLUMN_RECORD},
    {"rate", NULL, HF_COLUMN_TEXT},
    {"details", NULL, HF_COLUMN_TABLE},
    {"rule", NULL, HF_COLUMN_TEXT},
    {"fix", NULL, HF_COLUMN_TEXT},
    {"bound", NULL, HF_COLUMN_RECORD},
    {"native_stack", NULL, HF_COLUMN_TABLE},
};

#define PLACE_COLUMNS                                                                              \
    {"file", NULL, HF_COLUMN_TEXT}, {"line", NULL, HF_COLUMN_COUNT},                               \
        {"function", NULL, HF_COLUMN_TEXT},                                                        \
    {                                                                                              \
        "path", NULL, HF_COLUMN_TEXT                                                               \
    }

#define PLACE_CELLS(place)                                                                         \
    hf_cell_string((place).file), (place).line ? hf_cell_integer((place).line) : HF_CELL_NULL,     \
        hf_cell_string((place).function), hf_cell_string((place).path)

static const hf_column place_columns[] = {PLACE_COLUMNS};
static const hf_column definition_columns[] = {{"name", NULL, HF_COLUMN_TEXT}, PLACE_COLUMNS};
static const hf_column call_columns[] = {
    PLACE_COLUMNS, {"source", NULL, HF_COLUMN_TEXT}, {"is_app", NULL, HF_COLUMN_BOOLEAN}};
static const hf_column reference_columns[] = {{"holder", NULL, HF_COLUMN_TEXT},
                                              {"is_chain", NULL, HF_COLUMN_BOOLEAN},
                                              PLACE_COLUMNS,
                                              {"package", NULL, HF_COLUMN_TEXT}};
static const hf_column package_columns[] = {{"name", NULL, HF_COLUMN_TEXT},
                                            {"version", NULL, HF_COLUMN_TEXT},
                                            {"dependent", NULL, HF_COLUMN_TEXT}};

static const char *const evidence_codes[] = {
    [HF_EVIDENCE_SNAPSHOT] = "snapshot",
    [HF_EVIDENCE_SOURCE] = "source",
    [HF_EVIDENCE_TRACED] = "traced",
    [HF_EVIDENCE_CREATED] = "created",
};

hf_table *hf_finding_table(void)
{
    return hf_table_new(columns, HF_COUNT(columns));
}

void hf_write_sizes(hf_sink *out, const int64_t *bytes, size_t count)
{
    enum { SHOWN_AT_EACH_END = 3 };
    for (size_t i = 0; i < count; i++) {
        if (i < SHOWN_AT_EACH_END || i + SHOWN_AT_EACH_END >= count)
            hf_sink_printf(out, "%s%s", i ? ", " : "", hf_bytes_text(bytes[i]).text);
        else if (i == SHOWN_AT_EACH_END)
            hf_sink_puts(out, ", …");
    }
}

static hf_table *number_list(const hf_column *column, const int64_t *values, size_t count)
{
    hf_table *list = hf_table_new(column, 1);
    for (size_t i = 0; i < count; i++)
        hf_table_add(list, (hf_cell[]){hf_cell_integer(values[i])});
    return list;
}

hf_table *hf_bytes_list(const int64_t *bytes, size_t count)
{
    static const hf_column column = {"bytes", "Bytes", HF_COLUMN_BYTES};
    return number_list(&column, bytes, count);
}

static hf_cell counts_cell(const hf_finding *f)
{
    static const hf_column column = {"count", NULL, HF_COLUMN_COUNT};
    return f->entries == HF_NONE || !f->entry_counts
               ? HF_CELL_NULL
               : hf_cell_table(number_list(&column, f->entry_counts, f->snapshot_count));
}

static hf_cell texts_cell(const hf_names *texts)
{
    static const hf_column column = {"text", NULL, HF_COLUMN_TEXT};
    hf_table *list = hf_table_new(&column, 1);
    for (size_t i = 0; i < texts->count; i++)
        hf_table_add(list, (hf_cell[]){hf_cell_string(texts->items[i])});
    return hf_cell_table(list);
}

hf_cell hf_place_cell(hf_place place)
{
    if (!place.path)
        return HF_CELL_NULL;
    return hf_cell_table(
        hf_record_new(place_columns, HF_COUNT(place_columns), (hf_cell[]){PLACE_CELLS(place)}));
}

static hf_cell places_cell(const hf_places *places)
{
    hf_table *list = hf_table_new(place_columns, HF_COUNT(place_columns));
    for (size_t i = 0; i < places->count; i++)
        hf_table_add(list, (hf_cell[]){PLACE_CELLS(places->items[i])});
    return hf_cell_table(list);
}

static hf_cell references_cell(const hf_references *references)
{
    hf_table *list = hf_table_new(reference_columns, HF_COUNT(reference_columns));
    for (size_t i = 0; i < references->count; i++) {
        hf_reference r = references->items[i];
        hf_table_add(list, (hf_cell[]){hf_cell_string(r.holder), hf_cell_integer(r.is_chain),
                                       PLACE_CELLS(r.place), hf_cell_string(r.package)});
    }
    return hf_cell_table(list);
}

static hf_cell definition_cell(hf_definition code)
{
    if (!code.place.path)
        return HF_CELL_NULL;
    return hf_cell_table(
        hf_record_new(definition_columns, HF_COUNT(definition_columns),
                      (hf_cell[]){hf_cell_string(code.name), PLACE_CELLS(code.place)}));
}

static hf_cell stack_cell(const hf_finding *f)
{
    hf_table *list = hf_table_new(call_columns, HF_COUNT(call_columns));
    for (size_t i = 0; i < f->stack.count; i++) {
        hf_call call = f->stack.items[i];
        hf_table_add(list, (hf_cell[]){PLACE_CELLS(call.place), hf_cell_string(call.source),
                                       hf_cell_integer(call.is_app)});
    }
    return hf_cell_table(list);
}

static hf_cell bound_cell(hf_bound bound)
{
    static const hf_column bound_columns[] = {PLACE_COLUMNS,
                                              {"most_entries", NULL, HF_COLUMN_COUNT},
                                              {"entries", NULL, HF_COLUMN_COUNT},
                                              {"is_exceeded", NULL, HF_COLUMN_BOOLEAN}};
    if (!bound.place.path)
        return HF_CELL_NULL;
    return hf_cell_table(hf_record_new(
        bound_columns, HF_COUNT(bound_columns),
        (hf_cell[]){PLACE_CELLS(bound.place),
                    bound.most_entries ? hf_cell_integer(bound.most_entries) : HF_CELL_NULL,
                    bound.entries ? hf_cell_integer(bound.entries) : HF_CELL_NULL,
                    hf_cell_integer(bound.is_exceeded)}));
}

hf_cell hf_package_cell(hf_package package)
{
    if (!package.name)
        return HF_CELL_NULL;
    return hf_cell_table(
        hf_record_new(package_columns, HF_COUNT(package_columns),
                      (hf_cell[]){hf_cell_string(package.name), hf_cell_string(package.version),
                                  hf_cell_string(package.dependent)}));
}

/* The holder's declaration, or else the code that it keeps; the app's, if either is. */
static void write_location(hf_sink *out, const hf_finding *f)
{
    hf_place place = f->declared;
    if (!hf_place_is_in_app(place) && f->own_code.place.path)
        place = f->own_code.place;
    if (!place.path)
        place = f->grows_at;
    if (place.path)
        hf_write_place(out, place);
}

typedef struct {
    hf_sink rate, headline, explanation, location;
    hf_names lines;
    hf_names details; /* those lines that are not about a place, which has a field of its own */
} wording;

static wording put_into_words(const hf_finding *f)
{
    wording prose = {0};
    hf_write_rate(&prose.rate, f);
    hf_sink_printf(&prose.headline, "%.*s: ", HF_TEXT_ARGS(hf_sink_contents(&prose.rate)));
    hf_write_sizes(&prose.headline, f->bytes, f->snapshot_count);
    hf_sink_write(&prose.explanation, hf_sink_contents(&prose.headline));
    hf_tell_what(&prose.details, f);
    for (size_t i = 0; i < prose.details.count; i++)
        hf_sink_printf(&prose.explanation, "; %s", prose.details.items[i]);
    hf_tell_notes(&prose.details, f);
    hf_tell_what(&prose.lines, f);
    hf_tell_where(&prose.lines, f);
    hf_tell_notes(&prose.lines, f);
    write_location(&prose.location, f);
    return prose;
}

static void add_row(hf_table *table, const hf_finding *f, const wording *prose)
{
    const char *subject =
        f->cause == f->retention.cause ? f->retention.subject : f->payload.subject;
    hf_table_add(table,
                 (hf_cell[]){hf_cell_string(f->holder),
                             hf_cell_string(f->path),
                             hf_cell_optional(hf_sink_contents(&prose->location)),
                             hf_cell_table(hf_bytes_list(f->bytes, f->snapshot_count)),
                             hf_cell_text(hf_sink_contents(&prose->explanation)),
                             hf_cell_string(f->allocated_at),
                             hf_cell_integer(f->series),
                             hf_cell_string(f->target),
                             hf_cell_string(hf_describe_cause(f->cause)->code),
                             hf_cell_string(subject),
                             hf_cell_string(f->holder_class),
                             hf_cell_integer(HF_MAX(f->holder_count, 1)),
                             texts_cell(&f->other_holders),
                             references_cell(&f->references),
                             counts_cell(f),
                             hf_cell_string(f->entry_class),
                             f->example_id ? hf_cell_integer((int64_t)f->example_id) : HF_CELL_NULL,
                             texts_cell(&f->samples),
                             definition_cell(f->callback),
                             definition_cell(f->own_code),
                             hf_place_cell(f->declared),
                             hf_place_cell(f->grows_at),
                             places_cell(&f->writes),
                             hf_place_cell(f->app_code),
                             places_cell(&f->uses),
                             hf_cell_string(evidence_codes[f->evidence]),
                             stack_cell(f),
                             hf_package_cell(f->package),
                             hf_cell_text(hf_sink_contents(&prose->rate)),
                             texts_cell(&prose->details),
                             hf_cell_string(f->rule),
                             hf_cell_string(f->fix ? f->fix : hf_describe_cause(f->cause)->fix),
                             bound_cell(f->bound),
                             texts_cell(&f->native_stack)});
}

/* The finding already says what holds an entry, so it suggests `show` to look inside one. */
static void suggest(hf_document *out, const hf_request *request, const hf_finding *f,
                    const char *path)
{
    if (f->example_id) {
        char *id = hf_format("@%" PRIu64, f->example_id);
        hf_suggest(out, request, "show", path, hf_text_of(id));
        hf_free(id);
    } else if (f->target) {
        hf_suggest(out, request, "why", path, hf_text_of(f->target));
    }
}

void hf_add_finding(hf_document *out, hf_table *table, const hf_request *request,
                    const hf_finding *finding, const char *newest_path)
{
    wording prose = put_into_words(finding);
    const char *class_name = finding->holder_class;
    out->row = table->row_count + 1;
    hf_document_say(out, HF_PART_PARAGRAPH, "%zu. %s%s%s%s %.*s", table->row_count + 1,
                    finding->holder, class_name ? " (" : "", class_name ? class_name : "",
                    class_name ? ")" : "", HF_TEXT_ARGS(hf_sink_contents(&prose.headline)));
    for (size_t i = 0; i < prose.lines.count; i++)
        hf_document_say(out, HF_PART_DETAIL, "%s", prose.lines.items[i]);
    suggest(out, request, finding, newest_path);
    out->row = 0;
    add_row(table, finding, &prose);
    hf_sink_free(&prose.rate);
    hf_sink_free(&prose.headline);
    hf_sink_free(&prose.explanation);
    hf_sink_free(&prose.location);
    hf_names_clear(&prose.lines);
    hf_names_clear(&prose.details);
}
