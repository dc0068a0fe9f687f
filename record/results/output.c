#include "record/results/output.h"

#include "answers/load/stacks.h"
#include "base/outfile.h"
#include "base/path.h"
#include "heapsnap/series/memory_log.h"
#include "record/process/staging.h"
#include "system/folder.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_STEM "memory"
#define CLAIM_ENDING ".heapflame-claim"

static bool uses_stem(hf_text name, hf_text stem, bool counts_page)
{
    if (!hf_text_equal(hf_text_take(name, stem.length), stem))
        return false;
    name = hf_text_drop(name, stem.length);
    bool is_recording = hf_recording_ending(name) || hf_text_ends(name, HF_MEMORY_LOG_ENDING);
    return (counts_page && hf_text_is(name, ".html")) ||
           (is_recording && (hf_text_starts(name, ".") || hf_text_starts(name, "-pid")));
}

static bool is_taken(const hf_record_output *output, const char *stem)
{
    hf_text name = hf_base_name(hf_text_of(stem));
    hf_names names = hf_folder_list(output->folder);
    bool taken = false;
    for (size_t i = 0; i < names.count && !taken; i++)
        taken = uses_stem(hf_text_of(names.items[i]), name, output->is_unnamed_page);
    hf_names_clear(&names);
    return taken;
}

/* If the claim cannot be written at all, keeping the recordings will say why. */
static bool try_to_claim(const char *stem)
{
    char *path = hf_format("%s" CLAIM_ENDING, stem);
    int claim = hf_create_private_file(path);
    bool is_ours = claim >= 0 || errno != EEXIST;
    if (claim >= 0)
        close(claim);
    hf_free(path);
    return is_ours;
}

char *hf_claim_stem(const hf_record_output *output)
{
    for (size_t attempt = 1;; attempt++) {
        char *stem = attempt == 1 ? hf_format("%s", output->stem)
                                  : hf_format("%s-%zu", output->stem, attempt);
        if (try_to_claim(stem)) {
            if (!is_taken(output, stem))
                return stem;
            hf_release_stem(stem);
        }
        hf_free(stem);
    }
}

void hf_release_stem(const char *stem)
{
    char *path = hf_format("%s" CLAIM_ENDING, stem);
    (void)unlink(path);
    hf_free(path);
}

char *hf_rendering_path(const hf_record_output *output, const char *stem)
{
    if (output->is_unnamed_page)
        return hf_format("%s.html", stem);
    return output->path ? hf_format("%s", output->path) : NULL;
}

/* Unlike standard output or a device. */
static bool is_file(const char *path)
{
    struct stat info;
    return !hf_is_standard_output(path) && (stat(path, &info) != 0 || S_ISREG(info.st_mode));
}

/* With its slash; it is empty for the current folder. */
static hf_text folder_part_of(const char *path)
{
    return hf_folder_part(hf_text_of(is_file(path) ? path : ""));
}

/* The caller frees it. */
static char *folder_of(const char *path)
{
    hf_text folder = folder_part_of(path);
    return hf_text_copy(folder.length ? folder : hf_text_of("."));
}

hf_status hf_make_staging_folder(char **out, const hf_request *request, hf_error *err)
{
    char *parent = folder_of(request->output.path);
    hf_status status = hf_staging_create(out, parent, err);
    hf_free(parent);
    return status;
}

hf_status hf_make_result_folder(char **out, const hf_request *request, const char *name,
                                hf_error *err)
{
    hf_text parent = folder_part_of(request->output.path);
    for (size_t attempt = 1;; attempt++) {
        *out = attempt == 1 ? hf_format("%.*s%s", HF_TEXT_ARGS(parent), name)
                            : hf_format("%.*s%s-%zu", HF_TEXT_ARGS(parent), name, attempt);
        if (mkdir(*out, 0700) == 0)
            return HF_OK;
        if (errno != EEXIST)
            return hf_fail_on_file(err, "make", *out);
        hf_free(*out);
    }
}

/* A recording cannot be made again, so whatever would lose it is refused now. */
static hf_status check_path(const hf_record_output *output, hf_output_format asked, hf_error *err)
{
    if (hf_is_folder(output->path))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "%s is a folder\nGive -o a file; the recordings go beside it.",
                       output->path);
    if (output->recording_ending && asked)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "%s names the recording itself, which has no --format", output->path);
    if (output->recording_ending && is_taken(output, output->stem))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "an earlier recording is called %s\nChoose another name for -o.",
                       output->stem);
    return HF_OK;
}

static hf_rendering rendering_in(hf_output_format format)
{
    if (format == HF_FORMAT_HTML)
        return HF_RENDER_PAGE;
    return HF_DOCUMENT_FORMATS >> format & 1 ? HF_RENDER_TABLES : HF_RENDER_FLAMEGRAPH;
}

hf_status hf_record_output_choose(hf_record_output *out, hf_output_request asked, bool is_series,
                                  bool opens, hf_error *err)
{
    const char *path = asked.path;
    *out = (hf_record_output){.path = hf_is_standard_output(path) ? NULL : path, .opens = opens};
    /* Unless there is a series, .json and .txt mean what they do to `flame`. */
    unsigned tables =
        is_series ? HF_DOCUMENT_FORMATS : 1 << HF_FORMAT_MARKDOWN | 1 << HF_FORMAT_CSV;
    hf_path_format ending = hf_format_of_path(path, HF_FLAME_FORMATS | tables);
    if (path && (out->recording_ending = hf_recording_ending(hf_text_of(path))))
        ending.ending_length = strlen(out->recording_ending);
    if (path && !asked.format && !ending.ending_length &&
        hf_text_contains(hf_base_name(hf_text_of(path)), "."))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "no format ends like %s\nEnd the name in .html, .svg, .folded, .pb.gz or "
                       ".json, or give --format.",
                       path);

    out->format = asked.format ? asked.format : ending.format;
    if (!out->format)
        out->format = is_series && !path && !opens ? HF_FORMAT_TEXT : HF_FORMAT_HTML;
    out->rendering = out->recording_ending ? HF_RENDER_NOTHING : rendering_in(out->format);
    out->is_unnamed_page = !path && out->rendering == HF_RENDER_PAGE;
    out->folder = folder_of(path);
    out->stem = is_file(path) ? hf_text_copy((hf_text){path, strlen(path) - ending.ending_length})
                              : hf_format(DEFAULT_STEM);
    return out->path ? check_path(out, asked.format, err) : HF_OK;
}

void hf_record_output_clear(hf_record_output *output)
{
    hf_free(output->folder);
    hf_free(output->stem);
    *output = (hf_record_output){0};
}
