#include "answers/output.h"

#include "base/outfile.h"
#include "base/phase.h"
#include "base/tty.h"
#include "render/document.h"

hf_status hf_check_ending(const hf_request *request, hf_error *err)
{
    const char *path = request->output.path;
    unsigned offered = request->output.offered_formats;
    hf_path_format meant = hf_format_of_path(path, HF_ALL_FORMATS);
    if (!offered || !meant.format || hf_chosen_format(request, offered))
        return HF_OK;
    hf_sink endings = {0};
    for (hf_output_format format = HF_FORMAT_TEXT; format < HF_FORMAT_COUNT; format++)
        if (offered >> format & 1)
            hf_sink_printf(&endings, "%s, ", hf_format_ending(format));
    hf_error_set(err, HF_USAGE, HF_NO_OFFSET,
                 "%s writes no %s file\nEnd the name in %.*sor give --format.%s", request->command,
                 path + strlen(path) - meant.ending_length,
                 HF_TEXT_ARGS(hf_sink_contents(&endings)),
                 meant.format == HF_FORMAT_HTML ? " For a page, use `heapflame report`." : "");
    hf_sink_free(&endings);
    return HF_USAGE;
}

hf_status hf_check_patterns(const hf_request *request, hf_error *err)
{
    hf_request_regexes patterns = hf_regexes_of(request);
    hf_status status = HF_OK;
    for (size_t i = 0; status == HF_OK && i < HF_COUNT(patterns.all); i++)
        status = hf_pattern_status(patterns.all[i].pattern, err);
    return status;
}

hf_output_format hf_chosen_format(const hf_request *request, unsigned formats)
{
    if (request->output.format)
        return request->output.format;
    return hf_format_of_path(request->output.path, formats).format;
}

bool hf_is_for_machines(const hf_request *request)
{
    hf_output_format format = hf_chosen_format(request, HF_DOCUMENT_FORMATS);
    return format == HF_FORMAT_JSON || format == HF_FORMAT_CSV;
}

size_t hf_row_limit(const hf_request *request, size_t screenful)
{
    int64_t usual = hf_is_for_machines(request) ? 0 : (int64_t)screenful;
    size_t limit = (size_t)HF_GIVEN_OR(request->limit, usual);
    return limit ? limit + (size_t)request->offset.value : SIZE_MAX;
}

hf_status hf_write_output(const hf_request *request, const char *path, hf_output_writer *write,
                          const void *content, hf_error *err)
{
    if (request->output.sink) {
        write(request->output.sink, content);
        return HF_OK;
    }
    hf_phase phase = hf_phase_begin("writing");
    hf_clear_progress();
    hf_outfile file;
    bool may_hold_secrets =
        request->output.has_values || request->reading.show_strings || request->page.embeds_source;
    hf_status status =
        (may_hold_secrets ? hf_outfile_open_private : hf_outfile_open)(&file, path, err);
    if (status == HF_OK) {
        write(&file.sink, content);
        status = hf_outfile_close(&file, hf_check_patterns(request, err), err);
    }
    hf_phase_end(phase);
    return status;
}

typedef struct {
    const hf_request *request;
    const hf_document *document;
} answer;

static void write_answer(hf_sink *sink, const void *content)
{
    static hf_document_writer *const writers[HF_FORMAT_COUNT] = {
        [HF_FORMAT_MARKDOWN] = hf_write_markdown,
        [HF_FORMAT_JSON] = hf_write_json,
        [HF_FORMAT_CSV] = hf_write_csv,
    };
    const answer *a = content;
    hf_document_style style = {.warnings = a->request->warnings,
                               .lists_suggestions = a->request->output.lists_suggestions};
    if (sink->to_descriptor && !a->request->output.sink) {
        style.colour = hf_tty_has_colour(sink->descriptor);
        style.terminal_columns = hf_tty_columns(sink->descriptor);
    }
    hf_document_writer *write = writers[hf_chosen_format(a->request, HF_DOCUMENT_FORMATS)];
    (write ? write : hf_write_text)(sink, a->document, &style);
}

hf_status hf_write_document(const hf_request *request, const hf_document *document, hf_error *err)
{
    return hf_write_output(request, request->output.path, write_answer,
                           &(answer){request, document}, err);
}
