#include "answers/load/stacks.h"

#include "alloc/import.h"
#include "base/json_sniff.h"
#include "base/phase.h"
#include "base/privacy.h"
#include "base/spawn.h"

#include <sys/stat.h>

/* `complaint` is followed by `name`, and then by the formats that there are. */
static hf_status refuse_format(hf_status status, const char *complaint, const char *name,
                               hf_error *err)
{
    hf_sink names = {0};
    for (size_t i = 0; hf_importer_at(i); i++)
        hf_sink_printf(&names, ", %s", hf_importer_at(i)->name);
    hf_error_set(err, status, HF_NO_OFFSET,
                 "%s%s\n--input-format can choose one: heapsnapshot%.*s.", complaint, name,
                 HF_TEXT_ARGS(hf_sink_contents(&names)));
    hf_sink_free(&names);
    return status;
}

static hf_status refuse_contents(hf_text head, const char *path, hf_error *err)
{
    if (hf_is_script_file(hf_text_of(path)))
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                       "this is a script, not a snapshot or a profile\n"
                       "To look for a leak in it, run it: `heapflame diagnose -- node app.js`.");
    if (hf_text_starts(head, "\177ELF"))
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                       "this is a program, not a profile or a core file\n"
                       "To read either with a program, give the program to --binary.");
    if (hf_json_head_has(head, "traceEvents", "["))
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                       "this is a Chrome performance trace, which heapflame does not read\n"
                       "Save a heap snapshot or a sampling profile from the Memory panel instead.");
    return refuse_format(HF_MALFORMED, "this is no format that heapflame recognizes", "", err);
}

/* Whether perf can open the file itself: it is neither a pipe nor compressed. */
static bool is_plain_file(const char *path, const hf_source *in)
{
    struct stat info;
    return strcmp(path, "-") != 0 && stat(path, &info) == 0 && S_ISREG(info.st_mode) &&
           (uint64_t)info.st_size == hf_source_size_bound(in);
}

static hf_status read_perf_data(hf_profile **out, const hf_request *request, hf_source *in,
                                const hf_import_options *options, hf_error *err)
{
    if (request->reading.runs_no_program)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "this is raw perf data, which only perf can read\n"
                       "Run `perf script > perf.txt`, and give that file.");
    bool is_plain = is_plain_file(options->path, in);
    const char *prose[] = {"perf", "script", "-i", is_plain ? options->path : "/dev/stdin", NULL};
    hf_child *perf = NULL;
    hf_status status = hf_child_start(&perf, prose, is_plain ? NULL : in, err);
    if (status != HF_OK)
        return status;
    if (!perf)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "this is raw perf data, and perf is not installed here\n"
                       "Where it was recorded, run `perf script > perf.txt`, and give that file.");
    status = hf_import(out, hf_importer_named("perf"), hf_child_output(perf), options, err);
    hf_error failure;
    if (hf_child_finish(perf, &failure) == HF_OK)
        return status;
    hf_profile_free(*out);
    *out = NULL;
    *err = failure;
    return failure.status;
}

static hf_status read_perf_maps(hf_perf_map *map, const hf_request *request, hf_error *err)
{
    hf_status status = HF_OK;
    for (size_t i = 0; status == HF_OK && i < request->reading.perf_maps.count; i++) {
        const char *path = request->reading.perf_maps.items[i];
        hf_source *in = NULL;
        status = hf_source_open(&in, path, err);
        if (status == HF_OK)
            status = hf_perf_map_read(map, in, path, request->warnings, err);
        if (status != HF_OK)
            hf_error_in(err, path);
        hf_source_close(in);
    }
    return status;
}

static hf_status import(hf_profile **out, const hf_request *request, hf_source *in,
                        const hf_import_options *options, hf_error *err)
{
    const char *format = request->reading.format;
    hf_text head = hf_text_take(hf_source_peek(in, HF_IMPORT_HEAD_BYTES), HF_IMPORT_HEAD_BYTES);
    const hf_importer *importer = format ? hf_importer_named(format) : hf_importer_for(head);
    if (format && !importer)
        return refuse_format(HF_USAGE, "there is no input format named ", format, err);
    if (hf_text_starts(head, HF_PERF_DATA_MAGIC) && (!format || strcmp(format, "perf") == 0))
        return read_perf_data(out, request, in, options, err);
    if (importer)
        return hf_import(out, importer, in, options, err);
    hf_status status = hf_source_status(in, err);
    return status == HF_OK ? refuse_contents(head, options->path, err) : status;
}

const char *hf_recording_ending(hf_text name)
{
    static const char *const endings[] = {".heapprofile", ".heapsnapshot", ".heaptimeline"};
    for (size_t i = 0; i < HF_COUNT(endings); i++)
        if (hf_text_ends(name, endings[i]))
            return endings[i];
    return NULL;
}

hf_status hf_stacks_read(hf_profile **out, const hf_request *request, hf_source *in,
                         const char *path, hf_error *err)
{
    *out = NULL;
    hf_phase phase = hf_phase_begin("reading");
    hf_perf_map perf_map = {0};
    hf_import_options options = {.path = path,
                                 .warnings = request->warnings,
                                 .binaries = (const char *const *)request->reading.binaries.items,
                                 .binary_count = request->reading.binaries.count};
    /* A capture that failed leaves its error message under the recording's name. */
    options.is_strict = !request->reading.format &&
                        (request->reading.is_strict || hf_recording_ending(hf_text_of(path)));
    options.perf_map = request->reading.perf_maps.count ? &perf_map : NULL;

    hf_status status = read_perf_maps(&perf_map, request, err);
    if (status == HF_OK)
        status = import(out, request, in, &options, err);
    hf_perf_map_clear(&perf_map);
    hf_phase_end(phase);
    return status;
}
