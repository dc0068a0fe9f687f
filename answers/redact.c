/* `redact`: copies of recordings that are safe to pass on. */
#include "answers/answers.h"
#include "answers/load/heap_importers.h"
#include "answers/load/input.h"
#include "answers/overwrite.h"
#include "answers/series/series.h"
#include "base/outfile.h"
#include "base/path.h"
#include "base/phase.h"
#include "heapsnap/series/memory_log.h"
#include "heapsnap/write.h"
#include "redact/profile.h"
#include "redact/snapshot.h"

#include <errno.h>
#include <sys/stat.h>

static hf_text without_compression(hf_text name)
{
    bool is_compressed = hf_text_ends(name, ".gz") || hf_text_ends(name, ".zst");
    return is_compressed ? hf_text_take(name, hf_text_find_last(name, hf_text_of("."))) : name;
}

static hf_status name_copies_in(hf_names *out, const char *folder, const hf_names *inputs,
                                hf_error *err)
{
    const char *slash = hf_text_ends(hf_text_of(folder), "/") ? "" : "/";
    for (size_t i = 0; i < inputs->count; i++) {
        hf_text name = without_compression(hf_base_name(hf_text_of(inputs->items[i])));
        if (hf_text_is(name, "-"))
            return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                           "standard input has no name for its copy\nGive it alone, with -o FILE.");
        HF_PUSH(out, hf_format("%s%s%.*s", folder, slash, HF_TEXT_ARGS(name)));
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(out->items[earlier], out->items[i]) == 0)
                return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                               "%s and %s would both become %s\nRename one of them.",
                               inputs->items[earlier], inputs->items[i], out->items[i]);
    }
    if (!hf_is_folder(folder) && mkdir(folder, S_IRWXU | S_IRWXG | S_IRWXO) != 0)
        return hf_fail_on_file(err, "make a folder", folder);
    return HF_OK;
}

static hf_status name_copies(hf_names *out, const char *output, const hf_names *inputs,
                             hf_error *err)
{
    if (!output || (inputs->count > 1 && hf_is_standard_output(output)))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "where should the copy go?\nGive -o FILE or, for several, -o FOLDER.");
    hf_text name = hf_text_of(output);
    if (inputs->count > 1 || hf_text_ends(name, "/") || hf_is_folder(output))
        return name_copies_in(out, output, inputs, err);
    if (without_compression(name).length < name.length)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "redact does not compress\nPipe it, as in `-o - | gzip > %s`.", output);
    HF_PUSH(out, hf_text_copy(name));
    return HF_OK;
}

static hf_status check_copies(const hf_request *request, const hf_names *inputs,
                              const hf_names *copies, hf_error *err)
{
    hf_request one = *request;
    one.files = *inputs;
    hf_status status = HF_OK;
    for (size_t i = 0; status == HF_OK && i < copies->count; i++) {
        one.output.path = copies->items[i];
        status = hf_check_overwriting(&one, err);
    }
    return status;
}

static hf_status redact_snapshot(hf_sink *out, const hf_request *request, hf_source *in,
                                 const char *path, hf_redactor *redactor, hf_error *err)
{
    hf_graph *graph = NULL;
    hf_status status = hf_input_read_graph(&graph, request, in, path, err);
    if (status == HF_OK) {
        hf_phase phase = hf_phase_begin("redacting");
        hf_redact_graph(graph, redactor);
        hf_phase_end(phase);
        phase = hf_phase_begin("writing");
        hf_graph_write(out, graph, HF_REDACTED_MARK ",\"" HF_REDACTED_KEY "\":1");
        hf_phase_end(phase);
    }
    hf_graph_free(graph);
    return status;
}

static hf_status redact_contents(hf_sink *out, const hf_request *request, hf_source *in,
                                 const char *path, hf_redactor *redactor, hf_error *err)
{
    const char *format = NULL;
    hf_status status = hf_input_recognize(&format, in, err);
    if (status != HF_OK)
        return status;
    if (hf_heap_importer_named(format))
        return redact_snapshot(out, request, in, path, redactor, err);
    if (format && strcmp(format, "heapprofile") == 0)
        return hf_redact_profile(out, in, redactor, err);
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                   "this is not a V8 heap snapshot, timeline or .heapprofile%s",
                   format ? "\nTo share another profile, use `heapflame flame`." : "");
}

static hf_status redact_file(const hf_request *request, const char *copy, const char *path,
                             hf_redactor *redactor, hf_error *err)
{
    hf_source *in = NULL;
    hf_outfile file;
    hf_status status = hf_source_open(&in, path, err);
    if (status == HF_OK && (status = hf_outfile_open(&file, copy, err)) == HF_OK) {
        status = redact_contents(&file.sink, request, in, path, redactor, err);
        if (status != HF_OK)
            hf_error_in(err, path);
        status = hf_outfile_close(&file, status, err);
    }
    hf_source_close(in);
    return status;
}

/* The rows are numbers. Writing them anew leaves out any column that another program added. */
static hf_status copy_log(const hf_request *request, char *path, hf_error *err)
{
    hf_text name = without_compression(hf_base_name(hf_text_of(path)));
    char *copy = hf_format("%s/%.*s", request->output.path, HF_TEXT_ARGS(name));
    hf_memory_log log = {0};
    hf_outfile file;
    hf_status status =
        check_copies(request, &(hf_names){&path, 1, 1}, &(hf_names){&copy, 1, 1}, err);
    if (status == HF_OK && hf_memory_log_load(&log, path, request->warnings) &&
        (status = hf_outfile_open(&file, copy, err)) == HF_OK) {
        hf_memory_log_write(&file.sink, &log);
        status = hf_outfile_close(&file, HF_OK, err);
    }
    hf_free(log.items);
    hf_free(copy);
    return status;
}

/* Without its memory log, a copy of a series could get another verdict. */
static hf_status copy_logs(const hf_request *request, const hf_names *inputs, hf_error *err)
{
    hf_status status = HF_OK;
    char *last = NULL;
    for (size_t i = 0; status == HF_OK && i < inputs->count; i++) {
        char *log = hf_find_memory_log(inputs->items[i]);
        if (log && (!last || strcmp(log, last) != 0))
            status = copy_log(request, log, err);
        hf_free(last);
        last = log;
    }
    hf_free(last);
    return status;
}

static void tell_count(hf_sink *out, uint64_t count, const char *what)
{
    if (count)
        hf_sink_printf(out, "\n%12s  %s", hf_count_text((int64_t)count).text, what);
}

static char *closing_prose(const hf_redactor *redactor, const hf_names *copies, const char *output)
{
    const uint64_t *replaced = redactor->replaced;
    hf_sink out = {0};
    if (copies->count > 1)
        hf_sink_printf(&out, "Wrote %zu files to %s. Replaced:", copies->count, output);
    else if (hf_is_standard_output(output))
        hf_sink_puts(&out, "Replaced:");
    else
        hf_sink_printf(&out, "Wrote %s. Replaced:", copies->items[0]);
    size_t heading = out.length;
    tell_count(&out, replaced[HF_USE_VALUE] + replaced[HF_USE_HASH],
               "strings, numbers, RegExps and source texts");
    tell_count(&out, replaced[HF_USE_KEY] + replaced[HF_USE_DATA_KEY],
               "keys and Symbols' descriptions");
    tell_count(&out,
               replaced[HF_USE_VARIABLE] + replaced[HF_USE_FUNCTION] + replaced[HF_USE_CLASS] +
                   replaced[HF_USE_ENGINE],
               redactor->is_strict ? "names of variables, functions and classes"
                                   : "names of functions and classes that read as data");
    tell_count(&out, replaced[HF_USE_ELEMENT], "DOM elements' attributes");
    tell_count(&out, replaced[HF_USE_ADDRESS],
               redactor->is_strict ? "paths and URLs"
                                   : "paths and URLs with a home folder, a query or other data");
    hf_sink_puts(&out, out.length == heading ? " nothing.\n" : "\n");
    hf_sink_puts(&out,
                 redactor->is_strict
                     ? "What remains: sizes, lengths, line numbers, packages' files, and the\n"
                       "names that JavaScript, Node and the browser define."
                     : "What remains: sizes, lengths, files and hosts, and the names of\n"
                       "the program's variables, functions, classes and properties.\n"
                       "--strict hides those too.");
    if (redactor->keep)
        hf_sink_puts(&out, "\nSo do the names that --keep matches.");
    return hf_sink_take(&out);
}

hf_status hf_answer_redact(hf_answer *out, const hf_request *request, hf_error *err)
{
    out->is_written = true;
    hf_names inputs = {0};
    hf_names copies = {0};
    hf_redactor redactor;
    hf_status status =
        hf_redactor_open(&redactor, request->redact.keep.pattern, request->redact.is_strict, err);
    if (status == HF_OK)
        status = hf_series_paths(&inputs, request, err);
    if (status == HF_OK && !inputs.count)
        status = hf_fail(err, HF_USAGE, HF_NO_OFFSET, "%s has no files", request->files.items[0]);
    if (status == HF_OK)
        status = name_copies(&copies, request->output.path, &inputs, err);
    if (status == HF_OK)
        status = check_copies(request, &inputs, &copies, err);
    for (size_t i = 0; status == HF_OK && i < copies.count; i++)
        status = redact_file(request, copies.items[i], inputs.items[i], &redactor, err);
    if (status == HF_OK && copies.count > 1)
        status = copy_logs(request, &inputs, err);
    if (status == HF_OK)
        out->closing_note = closing_prose(&redactor, &copies, request->output.path);
    hf_redactor_close(&redactor);
    hf_names_clear(&inputs);
    hf_names_clear(&copies);
    return status;
}
