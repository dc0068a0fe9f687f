#include "mcp/answer.h"

#include "answers/load/named.h"
#include "answers/load/session.h"
#include "base/escape.h"
#include "render/document.h"

enum {
    MOST_BYTES = 14000, /* which leaves room for JSON's escapes */
    MOST_ROWS = 1000,   /* more never fit */
    ROWS_IN_JSON = 20,
    MOST_WARNINGS = 8,
    WARNING_BYTES = 400,
};

/* An option that was given several times is an array. */
static void put_options(hf_json_writer *json, const hf_suggestion *next, hf_tool_test *offers)
{
    const hf_suggested_option *options = next->options.items;
    for (size_t first = 0, end = 0; first < next->options.count; first = end) {
        const char *name = options[first].name;
        while (end < next->options.count && strcmp(options[end].name, name) == 0)
            end++;
        if (!offers(next->command, name))
            continue;
        if (end - first > 1) {
            hf_put_array(json, name, HF_JSON_SPACED);
            for (size_t i = first; i < end; i++)
                hf_put_string(json, NULL, options[i].value);
            hf_put_end(json);
        } else if (options[first].value) {
            hf_put_string(json, name, options[first].value);
        } else {
            hf_put_boolean(json, name, true);
        }
    }
}

/* The caller frees it. */
static char *as_call(const hf_suggestion *next, hf_tool_test *offers)
{
    if (!offers(next->command, NULL))
        return hf_format("in a shell: %s", next->line);
    hf_sink words = {0};
    hf_sink_printf(&words, "next: %s ", next->command);
    hf_json_writer json = {.sink = &words};
    hf_put_object(&json, NULL, HF_JSON_SPACED);
    hf_put_string(&json, "file", next->file);
    if (next->target)
        hf_put_string(&json, "target", next->target);
    put_options(&json, next, offers);
    hf_put_end(&json);
    return hf_sink_take(&words);
}

static void offer_calls(hf_document *document, hf_tool_test *offers)
{
    for (size_t i = 0; i < document->parts.count; i++) {
        hf_part *part = &document->parts.items[i];
        if (!part->suggestion)
            continue;
        hf_free(part->text);
        part->text = as_call(part->suggestion, offers);
    }
}

static void write_warnings(hf_sink *out, const hf_warnings *warnings)
{
    for (size_t i = 0; i < HF_MIN(warnings->count, MOST_WARNINGS); i++) {
        hf_sink_puts(out, "warning: ");
        hf_sink_plain(out, hf_text_clip(hf_text_of(warnings->items[i]), WARNING_BYTES));
        hf_sink_putc(out, '\n');
    }
    if (warnings->count > MOST_WARNINGS)
        hf_sink_printf(out, "and %zu more warnings\n", warnings->count - MOST_WARNINGS);
}

static void write_omissions(hf_sink *out, const hf_document *document, int64_t offset)
{
    size_t shown = SIZE_MAX;
    for (size_t i = 0; i < document->parts.count; i++) {
        const hf_part *part = &document->parts.items[i];
        if (!part->key || !part->table->omitted_count || part->table->shows_gap)
            continue;
        hf_sink_printf(out, "%s%s more %s", shown == SIZE_MAX ? "\nLeft out: " : ", ",
                       hf_count_text((int64_t)part->table->omitted_count).text, part->key);
        shown = HF_MIN(shown, part->table->row_count);
    }
    if (shown != SIZE_MAX)
        hf_sink_printf(out, ". For the next, repeat the call with \"offset\": %zu.\n",
                       (size_t)offset + shown);
}

static void write_answer(hf_sink *out, const hf_document *document, const hf_request *request)
{
    hf_document_style style = {request->warnings, .lists_suggestions = true, .is_for_agent = true};
    if (request->output.format == HF_FORMAT_JSON) {
        hf_write_json(out, document, &style);
        return;
    }
    write_warnings(out, request->warnings);
    hf_write_text(out, document, &style);
    write_omissions(out, document, request->offset.value);
}

static size_t longest_table(const hf_document *document)
{
    size_t rows = 0;
    for (size_t i = 0; i < document->parts.count; i++)
        if (document->parts.items[i].type == HF_PART_TABLE)
            rows = HF_MAX(rows, document->parts.items[i].table->row_count);
    return rows;
}

/* Drops rows until it fits. Only a name of several kB makes a single row too long. */
static hf_status write_briefly(hf_sink *out, hf_document *document, const hf_request *request,
                               hf_error *err)
{
    write_answer(out, document, request);
    for (size_t rows = longest_table(document); out->length > MOST_BYTES && rows > 1;) {
        rows = HF_MAX(1, rows * MOST_BYTES / out->length);
        hf_document_limit(document, rows);
        write_answer(hf_sink_reset(out), document, request);
    }
    if (out->length <= MOST_BYTES)
        return HF_OK;
    if (request->output.format == HF_FORMAT_JSON)
        return hf_fail(err, HF_LIMIT, HF_NO_OFFSET,
                       "even one row of this answer is too long\nAsk for it as text.");
    out->length = hf_text_clip(hf_sink_contents(out), MOST_BYTES).length;
    hf_sink_puts(out, "…\nThe rest is cut off, since even one row is too long.\n");
    write_omissions(out, document, request->offset.value);
    return HF_OK;
}

static hf_given_integer row_limit(const hf_request *request)
{
    if (!request->limit.given)
        return (hf_given_integer){request->output.format == HF_FORMAT_JSON, ROWS_IN_JSON};
    int64_t rows = request->limit.value;
    return (hf_given_integer){true, rows ? HF_MIN(rows, MOST_ROWS) : MOST_ROWS};
}

static hf_status write_for_agent(hf_document *document, const hf_request *request, hf_error *err)
{
    const hf_agent *agent = request->output.write_context;
    if (hf_memory_is_overdrawn())
        return hf_fail_on_overdraft(err);
    offer_calls(document, agent->offers);
    return write_briefly(agent->out, document, request, err);
}

void hf_mcp_confine(hf_request *request, const hf_agent *agent)
{
    request->reading.runs_no_program = true;
    request->reading.hides_values = !request->reading.show_strings;
    request->output.sink = agent->out;
    request->output.write = write_for_agent;
    request->output.write_context = agent;
    request->limit = row_limit(request);
}

hf_status hf_mcp_answer(hf_sink *out, hf_answerer *answerer, const hf_request *request,
                        hf_tool_test *offers, hf_error *err)
{
    hf_request confined = *request;
    hf_agent agent = {out, offers};
    hf_mcp_confine(&confined, &agent);
    hf_answer answer = {0};
    hf_status status = hf_check_stored_inputs(&confined, err);
    if (status == HF_OK)
        status = hf_answer_with(&answer, answerer, &confined, err);
    /* Reading stops at an overdraft, so even an answer that came back may lack a file. */
    if (hf_memory_is_overdrawn())
        status = hf_fail_on_overdraft(err);
    else if (status == HF_OK && !answer.is_written)
        status = write_for_agent(&answer.document, &confined, err);
    hf_answer_clear(&answer);
    while (hf_memory_is_overdrawn() && hf_session_drop_oldest(request->session))
        continue;
    return status;
}
