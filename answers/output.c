#include "answers/output.h"

#include "base/outfile.h"
#include "base/phase.h"
#include "cli/terminal.h"
#include "render/document.h"

#include <sys/stat.h>
#include <unistd.h>

const hf_option hf_document_options[] = {
    {"output", HF_OPTION_FILE, "FILE", "Write here, in the format that the name ends in"},
    {"format", HF_OPTION_CHOICE, "text|json|csv|markdown", "The output's format (default: text)"},
    {"limit", HF_OPTION_COUNT, "N", "Give at most N rows; 0 gives all"},
    {0},
};

typedef struct {
    const char *name, *ending;
    bool for_people;
    hf_document_writer *write;
} document_format;

static const document_format formats[] = {
    {"text", ".txt", true, hf_write_text},
    {"markdown", ".md", true, hf_write_markdown},
    {"json", ".json", false, hf_write_json},
    {"csv", ".csv", false, hf_write_csv},
};

static const document_format *chosen_format(const hf_invocation *run)
{
    const char *name = hf_arg_text(run, "format");
    const char *path = hf_arg_text(run, "output");
    for (size_t i = 0; i < HF_COUNT(formats); i++)
        if (name ? strcmp(name, formats[i].name) == 0
                 : path && hf_text_ends(hf_text_of(path), formats[i].ending))
            return &formats[i];
    return &formats[0];
}

static bool is_same_file(const char *path, const struct stat *other)
{
    struct stat info;
    int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &info) : stat(path, &info);
    return result == 0 && info.st_dev == other->st_dev && info.st_ino == other->st_ino;
}

hf_status hf_check_not_output(const hf_invocation *run, const char *input_path, hf_error *err)
{
    const char *path = hf_arg_text(run, "output");
    struct stat output;
    if (!path || stat(path, &output) != 0 || !S_ISREG(output.st_mode) ||
        !is_same_file(input_path, &output))
        return HF_OK;
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                   "%s is also an input, and would be overwritten\nChoose another name for -o.",
                   path);
}

hf_status hf_check_output(const hf_invocation *run, hf_error *err)
{
    hf_status status = HF_OK;
    for (size_t i = 0; status == HF_OK && i < run->operands.count; i++)
        status = hf_check_not_output(run, run->operands.items[i], err);
    for (size_t i = 0; status == HF_OK && i < run->arguments.count; i++) {
        hf_argument argument = run->arguments.items[i];
        if (argument.option->type == HF_OPTION_FILE && strcmp(argument.option->name, "output") != 0)
            status = hf_check_not_output(run, argument.text, err);
    }
    return status;
}

size_t hf_row_limit(const hf_invocation *run, size_t screenful)
{
    size_t limit = (size_t)hf_arg_integer(run, "limit",
                                          chosen_format(run)->for_people ? (int64_t)screenful : 0);
    return limit ? limit : SIZE_MAX;
}

hf_status hf_write_output(const char *path, hf_output_writer *write, const void *subject,
                          hf_error *err)
{
    hf_phase phase = hf_phase_begin("writing");
    hf_terminal_clear();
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
    const hf_invocation *run;
    const hf_document *document;
} answer;

static void write_answer(hf_sink *sink, const void *subject)
{
    const answer *a = subject;
    hf_document_style style = {&a->run->warnings, hf_terminal_has_colour(sink->descriptor),
                               hf_terminal_columns(sink->descriptor)};
    chosen_format(a->run)->write(sink, a->document, &style);
}

hf_status hf_answer(const hf_invocation *run, hf_document *document, hf_error *err)
{
    hf_status status =
        hf_write_output(hf_arg_text(run, "output"), write_answer, &(answer){run, document}, err);
    hf_document_clear(document);
    return status;
}

hf_status hf_answer_if_ok(hf_status status, const hf_invocation *run, hf_document *document,
                          hf_error *err)
{
    if (status == HF_OK)
        return hf_answer(run, document, err);
    hf_document_clear(document);
    return status;
}
