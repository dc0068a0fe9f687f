#include "record/results/present.h"

#include "answers/answers.h"
#include "answers/output.h"
#include "answers/overwrite.h"
#include "answers/pictures/page.h"
#include "answers/profiles/answers.h"
#include "base/phase.h"
#include "base/units.h"
#include "record/results/browser.h"

enum { NOTED_ROWS = 3, NOTED_ONE_IN = 100 };

/* Node's own start leaves a few megabytes of garbage, which is no peak of the program's. */
enum { LEAST_PEAK_BYTES = 5000000 };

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

/* Only a page can say that it is not of the end. */
static bool draws_peak(const hf_record_output *output, const hf_kept *kept)
{
    return output->rendering == HF_RENDER_PAGE && kept->peak &&
           kept->peak_bytes >= LEAST_PEAK_BYTES;
}

/* As in "321 MB in 1.2 s (267 MB a second)". The caller frees it. */
static char *amount_allocated(const hf_kept *kept)
{
    return hf_format("%s in %.1f s (%s a second)", hf_bytes_text(kept->last_bytes).text,
                     kept->seconds,
                     hf_bytes_text((int64_t)((double)kept->last_bytes / kept->seconds)).text);
}

static bool is_of_garbage(const hf_kept *kept)
{
    return kept->counts_freed && kept->seconds > 0;
}

static hf_status render(bool *is_finding, const hf_request *request, const hf_record_output *output,
                        const hf_kept *kept, bool is_series, hf_error *err)
{
    char *path = hf_rendering_path(output, kept->stem);
    question asked = rendering_of(output->rendering, kept, is_series);
    char *peak = kept->peak;
    if (draws_peak(output, kept)) {
        asked.files = (hf_names){.items = &peak, .count = 1};
        hf_warn(
            request->warnings,
            "the page shows the most that was seen alive (%s), since only %s was left at the "
            "end. The true peak may be higher: `heapflame peak` measures it, and says what held "
            "it",
            hf_bytes_text(kept->peak_bytes).text, hf_bytes_text(kept->last_bytes).text);
    }
    hf_request titled = *request;
    char *title = NULL;
    if (is_of_garbage(kept) && !request->drawing.title) {
        char *amount = amount_allocated(kept);
        titled.drawing.title = title = hf_format("Allocated, with what was freed: %s", amount);
        hf_free(amount);
    }
    hf_status status =
        ask(is_finding, &titled, asked,
            (hf_output_request){.path = path ? path : "-", .format = output->format}, err);
    hf_free(title);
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

/* As notes, since standard output is the program's. */
static void note_overview(const hf_request *request, hf_names files)
{
    hf_sink text = {0};
    bool unused = false;
    hf_error why;
    hf_request brief = *request;
    brief.limit = (hf_given_integer){true, NOTED_ROWS};
    question overview = {"overview", hf_answer_overview, files, HF_VIEW_USUAL};
    if (ask(&unused, &brief, overview, (hf_output_request){.format = HF_FORMAT_TEXT, .sink = &text},
            &why) != HF_OK)
        hf_warn(request->warnings, "%s", why.message);
    for (hf_text lines = hf_sink_contents(&text); lines.length;) {
        hf_text line = hf_text_split(&lines, '\n');
        hf_note("  %.*s", HF_TEXT_ARGS(line));
    }
    hf_sink_free(&text);
}

void hf_present_last_look(const hf_request *request, const hf_kept *kept)
{
    if (!kept->last_looks.count)
        return;
    hf_note("shortly before a process died, its heap was read into %s", kept->last_looks.items[0]);
    note_overview(request, (hf_names){kept->last_looks.items, .count = 1});
}

static void note_sites(const hf_profile *profile)
{
    hf_document sites = {0};
    hf_add_allocating_sites(&sites, profile, NOTED_ROWS,
                            hf_profile_total(profile, profile->default_metric) / NOTED_ONE_IN);
    for (size_t i = 0; i < sites.parts.count; i++)
        if (sites.parts.items[i].row && !sites.parts.items[i].table)
            hf_note("  %s%s", sites.parts.items[i].type == HF_PART_DETAIL ? "   " : "",
                    sites.parts.items[i].text);
    hf_document_clear(&sites);
}

static void note_garbage(const hf_kept *kept)
{
    char *amount = amount_allocated(kept);
    hf_note("the program allocated %s, which includes what was freed", amount);
    hf_free(amount);
    hf_collections collections = kept->collections;
    if (collections.are_counted)
        hf_note(
            "garbage collections: %s (%s of the whole heap), which stopped it for %.2f s (%s of the time)",
            hf_count_text(collections.count).text, hf_count_text(collections.full_count).text,
            (double)collections.microseconds / 1e6,
            hf_percent_text(collections.microseconds, (int64_t)(kept->seconds * 1e6)).text);
}

void hf_present_sites(const hf_request *request, const hf_record_output *output,
                      const hf_kept *kept)
{
    if (is_of_garbage(kept))
        note_garbage(kept);
    if (kept->type > HF_STAGED_PROFILE || output->rendering == HF_RENDER_TABLES)
        return;
    hf_request quiet = *request;
    quiet.warnings = &(hf_warnings){0}; /* drawing the profile has given them */
    hf_input input;
    hf_error unimportant;
    const char *path = draws_peak(output, kept) ? kept->peak : HF_LAST(&kept->paths);
    if (hf_input_read(&input, &quiet, path, &unimportant) == HF_OK &&
        kept->last_bytes + kept->peak_bytes) {
        hf_note("most of it comes from these functions, each given by the line where it starts:");
        note_sites(input.profile);
    }
    hf_input_clear(&input);
    hf_names_clear(quiet.warnings);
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
