#include "answers/overwrite.h"

#include "answers/load/heap_importers.h"
#include "answers/load/input.h"
#include "answers/load/named.h"
#include "answers/own_output.h"
#include "base/outfile.h"
#include "redact/redactor.h"

#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const char *path, const struct stat *other)
{
    struct stat info;
    int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &info) : stat(path, &info);
    return result == 0 && info.st_dev == other->st_dev && info.st_ino == other->st_ino;
}

static bool would_replace_a_file(struct stat *output, const hf_request *request)
{
    const char *path = request->output.path;
    return path && strcmp(path, "-") != 0 && stat(path, output) == 0 && S_ISREG(output->st_mode);
}

hf_status hf_check_not_output(const hf_request *request, const char *input_path, hf_error *err)
{
    struct stat output;
    if (!would_replace_a_file(&output, request) || !is_same_file(input_path, &output))
        return HF_OK;
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                   "%s is also an input, and would be overwritten\nChoose another name for -o.",
                   request->output.path);
}

static hf_text ending_of(const char *path)
{
    hf_text name = hf_base_name(hf_text_of(path));
    return hf_text_drop(name, hf_text_find_last(name, hf_text_of(".")));
}

/* As in `flame -o *.folded`, where the content cannot tell an input from an earlier output. */
static bool is_first_of_a_wildcard(const hf_request *request)
{
    const char *path = request->output.path;
    const char *next = request->output.next_operand;
    return next && hf_text_equal(ending_of(path), ending_of(next)) &&
           (strcmp(path, next) < 0 || strcasecmp(path, next) < 0);
}

static bool is_redacted_copy(const char *path)
{
    enum { HEADER_BYTES = 2000 };
    hf_source *in = NULL;
    hf_error unreadable;
    bool is_copy = hf_source_open(&in, path, &unreadable) == HF_OK &&
                   hf_text_contains(hf_text_take(hf_source_peek(in, HEADER_BYTES), HEADER_BYTES),
                                    HF_REDACTED_MARK);
    hf_source_close(in);
    return is_copy;
}

/*
 * Folded stacks have no room to name their writer, so a command that writes them replaces them.
 * Much other text reads as folded stacks too, so the name or --format must agree.
 */
static bool could_be_ours(const hf_request *request, const char *input_format)
{
    const char *path = request->output.path;
    hf_output_format format = hf_format_named(input_format);
    bool is_offered = request->output.offered_formats >> format & 1;
    bool is_meant =
        request->output.format == format || hf_format_of_path(path, 1U << format).format;
    if (format == HF_FORMAT_FOLDED && is_offered && is_meant)
        return true;
    return strcmp(request->command, "redact") == 0 ? is_redacted_copy(path)
                                                   : hf_is_own_output(path);
}

hf_status hf_check_overwriting(const hf_request *request, hf_error *err)
{
    struct stat output;
    const char *path = request->output.path;
    hf_status status = hf_check_each_input(request, hf_check_not_output, err);
    if (status != HF_OK || hf_is_standard_output(path) || !would_replace_a_file(&output, request) ||
        output.st_size == 0)
        return status;
    const char *format = hf_input_format_of(path);
    if (could_be_ours(request, format) && !(format && is_first_of_a_wildcard(request)))
        return HF_OK;
    const hf_heap_importer *reader = hf_heap_importer_named(format);
    if (format)
        return hf_fail(
            err, HF_USAGE, HF_NO_OFFSET,
            "%s is a %s, and would be overwritten\n"
            "Is the name after -o missing? If you do mean to replace this file, remove it first.",
            path, reader ? reader->noun : "profile");
    return hf_fail(
        err, HF_USAGE, HF_NO_OFFSET,
        "%s does not look like an earlier output of heapflame, and would be overwritten\n"
        "Choose another name for -o, or remove the file first.",
        path);
}
