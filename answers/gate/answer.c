#include "answers/gate/answer.h"

#include "answers/findings/prose.h"
#include "answers/gate/prose.h"
#include "answers/output.h"
#include "answers/suggest.h"
#include "base/outfile.h"
#include "heapsnap/leaks/explain.h"
#include "heapsnap/owners/labels.h"
#include "render/document.h"
#include "render/junit.h"

enum { SCREENFUL = 10 };

static const hf_column result_columns[] = {
    {"subject", NULL, HF_COLUMN_TEXT},  {"passed", NULL, HF_COLUMN_BOOLEAN},
    {"actual", NULL, HF_COLUMN_COUNT},  {"limit", NULL, HF_COLUMN_COUNT},
    {"noise", NULL, HF_COLUMN_COUNT},   {"rule", NULL, HF_COLUMN_TEXT},
    {"holders", NULL, HF_COLUMN_TABLE},
};

static const hf_column holder_columns[] = {
    {"path", NULL, HF_COLUMN_TEXT},
    {"bytes", NULL, HF_COLUMN_BYTES},
    {"growth_bytes", NULL, HF_COLUMN_BYTES_CHANGE},
    {"holder", NULL, HF_COLUMN_TEXT},
};

static const hf_column pass_columns[] = {
    {NULL, "Passed", HF_COLUMN_TEXT},
    {NULL, "Actual", HF_COLUMN_TEXT},
    {NULL, "Limit", HF_COLUMN_TEXT},
};

static const hf_column field_columns[] = {
    {"passed", NULL, HF_COLUMN_BOOLEAN},      {"counted_bytes", NULL, HF_COLUMN_BYTES},
    {"engine_bytes", NULL, HF_COLUMN_BYTES},  {"ignored_bytes", NULL, HF_COLUMN_BYTES},
    {"accept_command", NULL, HF_COLUMN_TEXT},
};

/* Adds what `words` holds as a line, and empties it. */
static void say(hf_document *document, hf_part_type type, hf_sink *prose)
{
    hf_document_say(document, type, "%.*s", HF_TEXT_ARGS(hf_sink_contents(prose)));
    hf_sink_reset(prose);
}

static bool has_failure(const hf_verdict *verdict, bool of_growth)
{
    for (size_t i = 0; i < verdict->failure_count; i++)
        if ((verdict->results.items[i].type == HF_LIMIT_GROWTH) == of_growth)
            return true;
    return false;
}

static void write_path(hf_sink *out, const char *path)
{
    hf_sink_puts(out, path[0] == '-' && path[1] ? "./" : "");
    hf_write_word(out, hf_text_of(path));
}

/* The command that makes this run the baseline; nothing if that would cure no failure. */
static void write_accept_command(hf_sink *out, const hf_outcome *o)
{
    if (!has_failure(o->verdict, true))
        return;
    hf_sink_puts(out, "heapflame baseline ");
    write_path(out, o->request->files.items[0]);
    hf_write_reading_options(out, o->request, "baseline");
    hf_sink_puts(out, " -o ");
    write_path(out, o->baseline_is_recording ? "heap-baseline.json" : o->request->gate.baseline);
}

static void add_how_to_accept(hf_document *document, const hf_outcome *o)
{
    hf_sink command = {0};
    write_accept_command(&command, o);
    if (command.length) {
        const char *advice = "";
        if (o->baseline_is_recording)
            advice = ", and give it to --baseline";
        else if (o->comparison->baseline->run_count > 1)
            advice =
                " (from several runs, as this one was, so that it allows for their differences)";
        hf_document_say(document, HF_PART_PARAGRAPH,
                        "If the growth is intended, write a new baseline%s:", advice);
        say(document, HF_PART_COMMAND, &command);
    }
    if (has_failure(o->verdict, false))
        hf_document_say(document, HF_PART_PARAGRAPH,
                        "If the size is intended, raise its limit%s%s.",
                        o->request->gate.budgets ? " in " : ": --max-total",
                        o->request->gate.budgets ? o->request->gate.budgets : "");
    hf_sink_free(&command);
}

static void write_declaration(hf_sink *out, const hf_heap *heap, const hf_tally *tally,
                              hf_culprit culprit)
{
    uint64_t id = tally->items.items[hf_culprit_head(tally->tree, culprit)].example_id;
    if (!id)
        return;
    hf_finding finding = hf_explain_holder(heap, id);
    if (finding.declared.line) {
        hf_sink_puts(out, "; ");
        hf_write_declaration(out, &finding);
    }
    hf_finding_clear(&finding);
}

/* Markdown is read in a pull request or a job's summary, by someone who lacks the snapshot. */
static bool is_read_elsewhere(const hf_request *request)
{
    return hf_chosen_format(request, HF_DOCUMENT_FORMATS) == HF_FORMAT_MARKDOWN;
}

static void add_failure(hf_document *document, const hf_outcome *o, const hf_result *result)
{
    const hf_tally *tally = result->comparison->tally;
    hf_sink prose = {0};
    hf_write_result_sentence(&prose, result->comparison, result);
    say(document, HF_PART_PARAGRAPH, &prose);
    if (result->rule && result->rule->reason)
        hf_document_say(document, HF_PART_DETAIL, "reason for the limit: %s", result->rule->reason);
    for (size_t i = 0; i < result->blame.count; i++) {
        hf_write_culprit(&prose, result->comparison, &result->blame, i);
        if (o->heap && result < o->verdict->results.items + SCREENFUL) /* each takes a search */
            write_declaration(&prose, o->heap, tally, result->blame.charges[i].culprit);
        say(document, HF_PART_DETAIL, &prose);
    }
    uint32_t worst = result->blame.count ? result->blame.charges[0].culprit.holder : HF_ROOT;
    if (!tally->is_profile && tally->items.items[worst].type == HF_ITEM_HOLDER &&
        tally->items.items[worst].area != HF_AREA_ENGINE && !is_read_elsewhere(o->request)) {
        hf_write_holder_path(&prose, tally->tree, worst);
        hf_suggest(document, o->request, "why", o->request->files.items[0],
                   hf_sink_contents(&prose));
    }
    hf_sink_free(&prose);
}

static hf_table *pass_table(const hf_outcome *o, size_t limit)
{
    hf_table *table = hf_table_new(pass_columns, HF_COUNT(pass_columns));
    hf_sink name = {0};
    hf_sink allowed = {0};
    for (size_t i = o->verdict->failure_count; i < o->verdict->results.count; i++) {
        const hf_result *result = &o->verdict->results.items[i];
        hf_sink_puts(hf_sink_reset(&name), result->type == HF_LIMIT_GROWTH ? "growth of " : "");
        hf_write_result_item(&name, result->comparison, result);
        hf_sink_puts(hf_sink_reset(&allowed), hf_result_figure(result, result->allowed).text);
        if (result->noise)
            hf_sink_printf(&allowed, ", plus %s for noise", hf_bytes_text(result->noise).text);
        hf_number_text actual = hf_result_figure(result, result->actual);
        hf_table_add(table,
                     (hf_cell[]){hf_cell_text(hf_sink_contents(&name)),
                                 hf_cell_string(result->item == HF_NONE ? "none" : actual.text),
                                 hf_cell_text(hf_sink_contents(&allowed))});
    }
    hf_table_limit(table, limit);
    hf_sink_free(&name);
    hf_sink_free(&allowed);
    return table;
}

static hf_table *holder_table(const hf_comparison *c, const hf_blame *blame)
{
    hf_table *table = hf_table_new(holder_columns, HF_COUNT(holder_columns));
    hf_sink path = {0};
    hf_sink name = {0};
    for (size_t i = 0; i < blame->count; i++) {
        hf_culprit culprit = blame->charges[i].culprit;
        if (!c->tally->is_profile)
            hf_write_culprit_name(hf_sink_reset(&name), c->tally->tree, culprit);
        hf_write_holder_path(hf_sink_reset(&path), c->tally->tree, culprit.holder);
        hf_table_add(table, (hf_cell[]){hf_cell_text(hf_sink_contents(&path)),
                                        hf_cell_integer(c->changes[culprit.holder].bytes),
                                        blame->is_growth ? hf_cell_integer(blame->charges[i].bytes)
                                                         : HF_CELL_NULL,
                                        hf_cell_optional(hf_sink_contents(&name))});
    }
    hf_sink_free(&path);
    hf_sink_free(&name);
    return table;
}

static hf_table *result_table(const hf_outcome *o, size_t limit)
{
    hf_table *table = hf_table_new(result_columns, HF_COUNT(result_columns));
    hf_sink subject = {0};
    hf_sink rule = {0};
    for (size_t i = 0; i < o->verdict->results.count && i < limit; i++) {
        const hf_result *result = &o->verdict->results.items[i];
        hf_write_result_subject(hf_sink_reset(&subject), result->comparison, result);
        hf_write_result_rule(hf_sink_reset(&rule), result);
        hf_table_add(
            table,
            (hf_cell[]){hf_cell_text(hf_sink_contents(&subject)),
                        hf_cell_integer(hf_result_passed(result)), hf_cell_integer(result->actual),
                        hf_cell_integer(hf_result_limit(result)), hf_cell_integer(result->noise),
                        hf_cell_text(hf_sink_contents(&rule)),
                        hf_cell_table(holder_table(result->comparison, &result->blame))});
    }
    table->omitted_count = o->verdict->results.count - table->row_count;
    hf_sink_free(&subject);
    hf_sink_free(&rule);
    return table;
}

static void add_fields(hf_document *document, const hf_outcome *o)
{
    const hf_comparison *c = o->comparison;
    hf_sink command = {0};
    write_accept_command(&command, o);
    hf_cell cells[] = {hf_cell_integer(o->verdict->failure_count == 0),
                       hf_cell_integer(c->changes[HF_ROOT].bytes), hf_cell_integer(c->engine_bytes),
                       hf_cell_integer(c->ignored_bytes),
                       hf_cell_optional(hf_sink_contents(&command))};
    hf_document_fields(document, NULL, field_columns, HF_COUNT(cells), cells, HF_UNIT_BYTES);
    hf_sink_free(&command);
}

static void add_what_was_counted(hf_document *document, const hf_comparison *c)
{
    hf_sink prose = {0};
    hf_sink_printf(&prose, "Counted %s", hf_bytes_text(c->changes[HF_ROOT].bytes).text);
    if (c->engine_bytes)
        hf_sink_printf(&prose, ", without %s of engine memory (see --include-engine)",
                       hf_bytes_text(c->engine_bytes).text);
    if (c->ignored_bytes)
        hf_sink_printf(&prose, "%s %s on the ignore list", c->engine_bytes ? " and" : ", without",
                       hf_bytes_text(c->ignored_bytes).text);
    hf_sink_putc(&prose, '.');
    say(document, HF_PART_PARAGRAPH, &prose);
    hf_sink_free(&prose);
}

/* The caller frees it. */
static char *headline(const hf_verdict *verdict)
{
    size_t count = verdict->results.count;
    if (verdict->failure_count)
        return hf_format("Over the memory budget: %zu of %zu check%s failed",
                         verdict->failure_count, count, count == 1 ? "" : "s");
    return hf_format("Within the memory budget: %zu check%s passed", count, count == 1 ? "" : "s");
}

static void describe(hf_document *document, const hf_outcome *o, const char *title)
{
    const hf_verdict *verdict = o->verdict;
    size_t limit = hf_row_limit(o->request, SCREENFUL);
    hf_document_say(document, HF_PART_HEADLINE, "%s", title);
    for (size_t i = 0; i < verdict->failure_count && i < limit; i++) {
        document->row = i + 1;
        add_failure(document, o, &verdict->results.items[i]);
    }
    document->row = 0;
    if (verdict->failure_count > limit)
        hf_document_say(document, HF_PART_OMISSION, "and %zu more (--limit 0 shows all)",
                        verdict->failure_count - limit);
    hf_document_table(document, NULL, "", pass_table(o, limit));
    add_what_was_counted(document, o->comparison);
    add_how_to_accept(document, o);
    add_fields(document, o);
    hf_document_table(document, "results", NULL, result_table(o, limit));
}

/* A rule with a wildcard can fail several times, and each test needs a name of its own. */
static void add_test_case(hf_junit *junit, const hf_outcome *o, const hf_result *result)
{
    hf_sink name = {0};
    hf_sink message = {0};
    hf_sink details = {0};
    hf_write_result_rule(&name, result);
    if (!hf_result_passed(result)) {
        if (result->rule) {
            hf_sink_puts(&name, ": ");
            hf_write_result_item(&name, result->comparison, result);
        }
        hf_write_result_sentence(&message, result->comparison, result);
        hf_document document = {0};
        add_failure(&document, o, result);
        add_how_to_accept(&document, o);
        hf_write_text(&details, &document, &(hf_document_style){0});
        hf_document_clear(&document);
    }
    hf_junit_add(junit, hf_sink_contents(&name), hf_sink_contents(&message),
                 hf_sink_contents(&details));
    hf_sink_free(&name);
    hf_sink_free(&message);
    hf_sink_free(&details);
}

static void write_junit(hf_sink *sink, const void *outcome)
{
    const hf_outcome *o = outcome;
    hf_junit junit = {.suite = "heapflame check"};
    for (size_t i = 0; i < o->verdict->results.count; i++)
        add_test_case(&junit, o, &o->verdict->results.items[i]);
    hf_write_junit(sink, &junit, o->request->warnings);
    hf_junit_clear(&junit);
}

hf_status hf_report_outcome(hf_answer *out, const hf_outcome *outcome, hf_error *err)
{
    const hf_request *request = outcome->request;
    const char *path = request->output.path;
    char *title = headline(outcome->verdict);
    hf_status status = HF_OK;
    out->is_written = hf_chosen_format(request, 1 << HF_FORMAT_JUNIT) == HF_FORMAT_JUNIT;
    if (out->is_written)
        status = hf_write_output(request, path, write_junit, outcome, err);
    else
        describe(&out->document, outcome, title);
    /* A job's log must not be silent about why the job failed. */
    if (outcome->verdict->failure_count && !hf_is_standard_output(path))
        out->closing_note = hf_format("%s; see %s", title, path);
    hf_free(title);
    return status;
}
