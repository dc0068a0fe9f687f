#include "record/output.h"

#include "base/outfile.h"
#include "record/folder.h"

#include <sys/stat.h>

#define DEFAULT_STEM "memory"

typedef struct {
    const char *name, *ending;
    hf_rendering rendering;
    bool only_for_series; /* otherwise the ending means what it does to `flame` */
} output_format;

static const output_format formats[] = {
    {"html", ".html", HF_RENDER_PAGE, false},
    {"html", ".htm", HF_RENDER_PAGE, false},
    {"svg", ".svg", HF_RENDER_FLAMEGRAPH, false},
    {"folded", ".folded", HF_RENDER_FLAMEGRAPH, false},
    {"folded", ".collapsed", HF_RENDER_FLAMEGRAPH, false},
    {"pprof", ".pb.gz", HF_RENDER_FLAMEGRAPH, false},
    {"pprof", ".pprof", HF_RENDER_FLAMEGRAPH, false},
    {"speedscope", ".speedscope.json", HF_RENDER_FLAMEGRAPH, false},
    {"speedscope", ".speedscope", HF_RENDER_FLAMEGRAPH, false},
    {"json", ".json", HF_RENDER_TABLES, true},
    {"speedscope", ".json", HF_RENDER_FLAMEGRAPH, false},
    {"text", ".txt", HF_RENDER_TABLES, true},
    {"folded", ".txt", HF_RENDER_FLAMEGRAPH, false},
    {"markdown", ".md", HF_RENDER_TABLES, false},
    {"csv", ".csv", HF_RENDER_TABLES, false},
    {"heapprofile", ".heapprofile", HF_RENDER_NOTHING, false},
    {"heapsnapshot", ".heapsnapshot", HF_RENDER_NOTHING, false},
    {"heaptimeline", ".heaptimeline", HF_RENDER_NOTHING, false},
};

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const output_format *format_named(const char *name)
{
    const output_format *format = formats;
    while (strcmp(format->name, name) != 0)
        format++;
    return format;
}

/* NULL if the name ends in none. */
static const output_format *format_of(const char *path, bool is_series)
{
    for (size_t i = 0; i < HF_COUNT(formats); i++)
        if (hf_text_ends(hf_text_of(path), formats[i].ending) &&
            (is_series || !formats[i].only_for_series))
            return &formats[i];
    return NULL;
}

static bool uses_stem(hf_text name, const char *stem, bool counts_page)
{
    if (!hf_text_consume(&name, stem))
        return false;
    bool is_recording = hf_text_ends(name, ".heapprofile") || hf_text_ends(name, ".heapsnapshot") ||
                        hf_text_ends(name, ".heaptimeline");
    return (counts_page && hf_text_is(name, ".html")) ||
           (is_recording && (hf_text_starts(name, ".") || hf_text_starts(name, "-pid")));
}

static char *unused_stem(const char *folder, const char *stem, bool counts_page)
{
    hf_names names = hf_folder_list(folder);
    char *candidate = hf_text_copy(hf_text_of(stem));
    for (size_t i = 0, attempt = 1; i < names.count;) {
        if (!uses_stem(hf_text_of(names.items[i++]), file_name(candidate), counts_page))
            continue;
        hf_free(candidate);
        candidate = hf_format("%s-%zu", stem, ++attempt);
        i = 0;
    }
    hf_names_clear(&names);
    return candidate;
}

char *hf_record_unused_stem(const hf_record_output *output)
{
    return unused_stem(output->folder, output->stem, false);
}

static void place_beside(hf_record_output *out, const char *path, const output_format *by_ending)
{
    size_t folder_length = (size_t)(file_name(path) - path);
    out->folder = hf_text_copy(folder_length ? (hf_text){path, folder_length} : hf_text_of("."));
    size_t ending_length = by_ending ? strlen(by_ending->ending) : 0;
    out->stem = hf_text_copy((hf_text){path, strlen(path) - ending_length});
}

/* A recording cannot be made again, so whatever would lose it is refused now. */
static hf_status check_path(const hf_record_output *out, const output_format *by_ending,
                            hf_error *err)
{
    struct stat info;
    if (stat(out->path, &info) == 0 && S_ISDIR(info.st_mode))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "%s is a folder\nGive -o a file; the recordings go beside it.", out->path);
    if (!by_ending || by_ending->rendering != HF_RENDER_NOTHING)
        return HF_OK;
    if (out->rendering != HF_RENDER_NOTHING)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "%s names the recording itself, which has no --format", out->path);
    char *stem = hf_record_unused_stem(out);
    bool is_taken = strcmp(stem, out->stem) != 0;
    hf_free(stem);
    if (!is_taken)
        return HF_OK;
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                   "an earlier recording is called %s\nChoose another name for -o.", out->stem);
}

hf_status hf_record_output_choose(hf_record_output *out, const hf_invocation *run, hf_error *err)
{
    *out = (hf_record_output){0};
    const char *path = hf_arg_text(run, "output");
    const char *name = hf_arg_text(run, "format");
    bool is_series = hf_arg_integer(run, "snapshots", 0) > 1;
    const output_format *by_ending = path ? format_of(path, is_series) : NULL;
    const output_format *format = name ? format_named(name) : by_ending;
    if (!format && path && strchr(file_name(path), '.'))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "no format ends like %s\nEnd the name in .html, .svg, .folded, .pb.gz or "
                       ".json, or give --format.",
                       path);
    if (!format)
        format = format_named(is_series && !path && !hf_arg_given(run, "open") ? "text" : "html");
    *out = (hf_record_output){.rendering = format->rendering, .format = format->name};

    struct stat info;
    bool is_stdout = hf_is_standard_output(path);
    if (is_stdout || (stat(path, &info) == 0 && !S_ISREG(info.st_mode)))
        place_beside(out, DEFAULT_STEM, NULL);
    else
        place_beside(out, path, by_ending);
    if (!is_stdout) {
        out->path = hf_text_copy(hf_text_of(path));
        return check_path(out, by_ending, err);
    }
    if (!path && format->rendering == HF_RENDER_PAGE) {
        hf_free(out->stem);
        out->stem = unused_stem(out->folder, DEFAULT_STEM, true);
        out->path = hf_format("%s.html", out->stem);
    }
    return HF_OK;
}

void hf_record_output_clear(hf_record_output *output)
{
    hf_free(output->path);
    hf_free(output->folder);
    hf_free(output->stem);
    *output = (hf_record_output){0};
}
