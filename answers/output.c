#include "answers/output.h"

#include "base/outfile.h"
#include "base/phase.h"
#include "base/tty.h"
#include "render/document.h"

#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const char *path, const struct stat *other)
{
    struct stat info;
    int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &info) : stat(path, &info);
    return result == 0 && info.st_dev == other->st_dev && info.st_ino == other->st_ino;
}

hf_status hf_check_not_output(const hf_request *request, const char *input_path, hf_error *err)
{
    const char *path = request->output.path;
    struct stat output;
    if (!path || stat(path, &output) != 0 || !S_ISREG(output.st_mode) ||
        !is_same_file(input_path, &output))
        return HF_OK;
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                   "%s is also an input, and would be overwritten\nChoose another name for -o.",
                   path);
}

hf_status hf_check_output(const hf_request *request, hf_error *err)
{
    const hf_names *lists[] = {&request->files, &request->drawing.bases,
                               &request->reading.perf_maps, &request->reading.binaries};
    const char *singles[] = {request->gate.baseline, request->gate.budgets};
    hf_status status = HF_OK;
    for (size_t i = 0; i < HF_COUNT(lists); i++)
        for (size_t j = 0; status == HF_OK && j < lists[i]->count; j++)
            status = hf_check_not_output(request, lists[i]->items[j], err);
    for (size_t i = 0; status == HF_OK && i < HF_COUNT(singles); i++)
        status = singles[i] ? hf_check_not_output(request, singles[i], err) : HF_OK;
    return status;
}

hf_output_format hf_chosen_format(const hf_request *request, unsigned formats)
{
    if (request->output.format)
        return request->output.format;
    return hf_format_of_path(request->output.path, formats).format;
}

size_t hf_row_limit(const hf_request *request, size_t screenful)
{
    hf_output_format format = hf_chosen_format(request, HF_DOCUMENT_FORMATS);
    bool for_machines = format == HF_FORMAT_JSON || format == HF_FORMAT_CSV;
    size_t limit = (size_t)HF_GIVEN_OR(request->limit, for_machines ? 0 : (int64_t)screenful);
    return limit ? limit : SIZE_MAX;
}

hf_status hf_write_output(const hf_request *request, const char *path, hf_output_writer *write,
                          const void *subject, hf_error *err)
{
    if (request->output.sink) {
        write(request->output.sink, subject);
        return HF_OK;
    }
    hf_phase phase = hf_phase_begin("writing");
    hf_clear_progress();
    hf_outfile file;
    hf_status status = hf_outfile_open(&file, path, err);
    if (status == HF_OK) {
        write(&file.sink, subject);
        status = hf_outfile_close(&file, HF_OK, err);
    }
    hf_phase_end(phase);
    return status;
}

typedef struct {
    const hf_request *request;
    const hf_document *document;
} answer;

static void write_answer(hf_sink *sink, const void *subject)
{
    static hf_document_writer *const writers[HF_FORMAT_COUNT] = {
        [HF_FORMAT_MARKDOWN] = hf_write_markdown,
        [HF_FORMAT_JSON] = hf_write_json,
        [HF_FORMAT_CSV] = hf_write_csv,
    };
    const answer *a = subject;
    hf_document_style style = {.warnings = a->request->warnings};
    if (sink->to_descriptor) {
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
