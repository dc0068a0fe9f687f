#include "record/results/present.h"

#include "answers/answers.h"
#include "answers/output.h"
#include "answers/overwrite.h"
#include "answers/pictures/page.h"
#include "base/phase.h"
#include "record/results/browser.h"

enum { LAST_LOOK_ROWS = 3 };

typedef struct {
    const char *command;
    hf_answerer *answerer;
    hf_names files;
    hf_view_type view;
} question;

static hf_status ask(bool *is_finding, const hf_request *base, question asked,
                     hf_output_request output, hf_error *err)
{
    hf_request request = *base;
    request.command = asked.command;
    request.files = asked.files;
    request.view.type = asked.view;
    request.output = output;
    bool found = false;
    hf_status status = hf_respond(&found, asked.answerer, &request, err);
    *is_finding |= found;
    return status;
}

static hf_names last_of(const hf_kept *kept)
{
    return (hf_names){.items = &HF_LAST(&kept->paths), .count = 1};
}

static question tables_of(const hf_kept *kept, bool is_series)
{
    return is_series ? (question){"leaks", hf_answer_leaks, kept->series, HF_VIEW_USUAL}
                     : (question){"overview", hf_answer_overview, last_of(kept), HF_VIEW_USUAL};
}

static question rendering_of(hf_rendering rendering, const hf_kept *kept, bool is_series)
{
    hf_view_type view = kept->type == HF_STAGED_TIMELINE ? HF_VIEW_ALLOCATIONS : HF_VIEW_USUAL;
    if (rendering == HF_RENDER_TABLES)
        return tables_of(kept, is_series);
    if (rendering == HF_RENDER_PAGE)
        return (question){"report", hf_answer_report, is_series ? kept->series : last_of(kept),
                          view};
    return (question){"flame", hf_answer_flame, last_of(kept), view};
}

static hf_status judge_silently(bool *is_finding, const hf_request *request, const hf_kept *kept,
                                hf_error *err)
{
    hf_sink unread = {0};
    hf_status status =
        ask(is_finding, request, tables_of(kept, true), (hf_output_request){.sink = &unread}, err);
    hf_sink_free(&unread);
    return status;
}

static hf_status render(bool *is_finding, const hf_request *request, const hf_record_output *output,
                        const hf_kept *kept, bool is_series, hf_error *err)
{
    char *path = hf_rendering_path(output, kept->stem);
    hf_status status =
        ask(is_finding, request, rendering_of(output->rendering, kept, is_series),
            (hf_output_request){.path = path ? path : "-", .format = output->format}, err);
    if (status == HF_OK && path) {
        hf_note("wrote %s", path);
        if (output->opens)
            hf_open_in_browser(path, request->warnings);
    }
    hf_free(path);
    return status;
}

hf_status hf_present(bool *is_finding, const hf_request *request, const hf_record_output *output,
                     const hf_kept *kept, bool lacks_evidence, hf_error *err)
{
    bool is_series = kept->series.count > 0;
    bool is_drawing_on_stdout =
        !hf_renders_to_file(output) && output->rendering != HF_RENDER_TABLES;
    hf_status status = HF_OK;
    if (is_series && (lacks_evidence || is_drawing_on_stdout))
        status = judge_silently(is_finding, request, kept, err);
    is_series &= *is_finding || !lacks_evidence;
    if (status == HF_OK && output->rendering != HF_RENDER_NOTHING)
        status = render(is_finding, request, output, kept, is_series, err);
    if (status != HF_OK || is_drawing_on_stdout || output->rendering == HF_RENDER_TABLES ||
        !(is_series || kept->type == HF_STAGED_NEAR_LIMIT))
        return status;
    /* The verdict, or what filled the heap, is said even beside a picture. */
    return ask(is_finding, request, tables_of(kept, is_series), (hf_output_request){0}, err);
}

void hf_present_last_look(const hf_request *request, const hf_kept *kept)
{
    if (!kept->last_looks.count)
        return;
    hf_sink text = {0};
    bool unused = false;
    hf_error why;
    hf_request brief = *request;
    brief.limit = (hf_given_integer){true, LAST_LOOK_ROWS};
    question overview = {
        "overview", hf_answer_overview, {kept->last_looks.items, .count = 1}, HF_VIEW_USUAL};
    hf_note("shortly before a process died, its heap was read into %s", kept->last_looks.items[0]);
    if (ask(&unused, &brief, overview, (hf_output_request){.format = HF_FORMAT_TEXT, .sink = &text},
            &why) != HF_OK)
        hf_warn(request->warnings, "%s", why.message);
    for (hf_text lines = hf_sink_contents(&text); lines.length;) {
        hf_text line = hf_text_split(&lines, '\n');
        hf_note("  %.*s", HF_TEXT_ARGS(line));
    }
    hf_sink_free(&text);
}

hf_status hf_check_presentable(const hf_request *request, hf_error *err)
{
    hf_status status = hf_check_ending(request, err);
    if (status == HF_OK)
        status = hf_check_overwriting(request, err);
    return status == HF_OK ? hf_check_page_options(request, err) : status;
}

hf_status hf_present_diagnosis(bool *is_finding, const hf_request *request, const hf_kept *kept,
                               const char *report_path, hf_error *err)
{
    hf_status status = ask(is_finding, request, tables_of(kept, true), request->output, err);
    if (status != HF_OK && status != HF_CLOSED_PIPE)
        return status;
    bool unused = false;
    hf_request whole = *request;
    whole.limit = (hf_given_integer){0};
    hf_output_request page = {.path = report_path, .format = HF_FORMAT_HTML};
    hf_error why;
    if (ask(&unused, &whole, rendering_of(HF_RENDER_PAGE, kept, true), page, &why) != HF_OK)
        hf_warn(request->warnings, "there is no report: %s", why.message);
    return status;
}
