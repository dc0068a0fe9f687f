#include "answers/load/input.h"

#include "alloc/copy.h"
#include "alloc/import.h"
#include "answers/load/built_heap.h"
#include "answers/load/heap_importers.h"
#include "answers/load/stacks.h"
#include "answers/output.h"
#include "base/json_sniff.h"
#include "base/phase.h"
#include "heapsnap/remap/remap.h"
#include "sourcemap/frames.h"

enum { HEAD_BYTES = 1 << 17 };
enum { ANALYSIS_BYTES_A_NODE = 64 }; /* for dominators, owners and classes together */

static hf_status refuse_lookalikes(hf_source *in, hf_text head, hf_error *err)
{
    if (head.length < HEAD_BYTES && hf_text_trim(head).length == 0) {
        hf_status status = hf_source_status(in, err);
        if (status != HF_OK)
            return status;
        return hf_fail(
            err, HF_TRUNCATED, HF_NO_OFFSET,
            "the file is empty\nThe process probably died while writing it, which takes several times the heap's size in memory. "
            "Take the snapshot while the heap is smaller, or raise the program's memory limit.");
    }
    if (hf_text_starts(head, "version https://git-lfs"))
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                       "this is a Git LFS pointer, not the file itself\nRun `git lfs pull`.");
    if (hf_json_head_has(head, "type", "\"Inspector\"") ||
        hf_json_head_has(head, "type", "\"GCDebugging\""))
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                       "this snapshot is in JavaScriptCore's format, not V8's\n"
                       "In Bun, take one with `require('v8').writeHeapSnapshot()`.");
    return HF_OK;
}

/* A snapshot that was saved from standard output may follow a few lines of log. */
static hf_text head_after_log_lines(hf_source *in)
{
    hf_text head = hf_source_peek(in, HEAD_BYTES);
    size_t start = hf_json_head_start(head);
    if (start != HF_NOT_FOUND && !memchr(head.data, '\0', start)) /* which would be binary */
        hf_source_skip(in, start);
    return hf_text_take(hf_source_peek(in, HEAD_BYTES), HEAD_BYTES);
}

/* NULL for a profile. */
static const hf_heap_importer *choose_reader(const hf_request *request, hf_text head)
{
    const char *format = request->reading.format;
    return format ? hf_heap_importer_named(format) : hf_heap_importer_for(head);
}

hf_status hf_open_map_finder(hf_map_finder *out, const hf_request *request, hf_error *err)
{
    *out = (hf_map_finder){.cache = request->reading.map_cache,
                           .follows_comments = !request->reading.ignores_map_comments,
                           .warnings = request->warnings};
    hf_status status = HF_OK;
    const hf_names *folders = &request->reading.map_folders;
    for (size_t i = 0; status == HF_OK && i < folders->count; i++)
        status = hf_shelf_add(&out->shelf, folders->items[i], request->warnings, err);
    return status;
}

/* One of the graph and the profile is NULL. */
static void apply_source_maps(hf_graph *graph, hf_profile **profile, const hf_request *request,
                              hf_map_finder *finder)
{
    hf_phase phase = hf_phase_begin("source maps");
    if (graph)
        hf_remap_graph(graph, finder);
    else
        hf_remap_profile(profile, finder);
    if (request->reading.map_folders.count && !finder->found_count && !finder->trouble_count)
        hf_warn(request->warnings,
                "no script has a source map in %s: that of app.js would be named app.js.map",
                HF_LAST(&request->reading.map_folders));
    hf_phase_end(phase);
}

static hf_status read_graph(hf_graph **out, const hf_heap_importer *reader,
                            const hf_request *request, hf_source *in, const char *path,
                            hf_error *err)
{
    hf_warnings warnings = {0};
    *out = hf_built_heap_take(request->reading.built, path);
    hf_status status =
        *out ? HF_OK : reader->read(out, in, path, &request->reading, &warnings, err);
    for (size_t i = 0; i < warnings.count; i++)
        hf_warn(request->warnings, "%s: %s", path, warnings.items[i]);
    hf_names_clear(&warnings);
    if (status != HF_OK)
        return status;
    hf_memory_expect((uint64_t)(*out)->node_count * ANALYSIS_BYTES_A_NODE);
    if (!hf_memory_is_overdrawn())
        return HF_OK;
    hf_graph_free(*out);
    *out = NULL;
    return hf_fail_on_overdraft(err);
}

void hf_set_what_shows(hf_heap *heap, const hf_request *request)
{
    hf_heap_show_strings(heap, request->reading.show_strings);
    heap->hides_values = request->reading.hides_values;
    /* Programs read these two formats, and match their classes with those of DevTools. */
    hf_output_format format = hf_chosen_format(request, HF_DOCUMENT_FORMATS);
    bool as_devtools = !heap->hides_values && (format == HF_FORMAT_JSON || format == HF_FORMAT_CSV);
    if (as_devtools != heap->as_devtools)
        hf_heap_drop_classes(heap);
    heap->as_devtools = as_devtools;
}

static hf_status read_contents(hf_input *out, const hf_request *request, hf_source *in,
                               const char *path, const hf_heap_importer *reader, hf_error *err)
{
    hf_graph *graph = NULL;
    hf_map_finder finder;
    hf_status status = hf_open_map_finder(&finder, request, err);
    if (status == HF_OK)
        status = reader ? read_graph(&graph, reader, request, in, path, err)
                        : hf_stacks_read(&out->profile, request, in, path, err);
    if (status == HF_OK)
        apply_source_maps(graph, &out->profile, request, &finder);
    hf_map_finder_close(&finder);
    out->heap = graph ? hf_heap_new(graph) : NULL;
    if (out->heap)
        hf_set_what_shows(out->heap, request);
    return status;
}

hf_status hf_input_read_source(hf_input *out, const hf_request *request, hf_source *in,
                               const char *path, hf_error *err)
{
    *out = (hf_input){0};
    hf_text head = head_after_log_lines(in);
    hf_status status = refuse_lookalikes(in, head, err);
    if (status == HF_OK)
        status = read_contents(out, request, in, path, choose_reader(request, head), err);
    if (status != HF_OK)
        hf_error_in(err, path);
    return status;
}

hf_status hf_input_read(hf_input *out, const hf_request *request, const char *path, hf_error *err)
{
    *out = (hf_input){0};
    hf_source *in = NULL;
    hf_status status = hf_source_open(&in, path, err);
    if (status == HF_OK)
        status = hf_input_read_source(out, request, in, path, err);
    hf_source_close(in);
    return status;
}

hf_status hf_input_read_heap(hf_heap **out, const hf_request *request, const char *path,
                             hf_error *err)
{
    hf_input input;
    hf_status status = hf_input_read(&input, request, path, err);
    *out = input.heap;
    return input.profile ? hf_refuse_profile(&input, request, path, err) : status;
}

hf_status hf_input_read_graph(hf_graph **out, const hf_request *request, hf_source *in,
                              const char *path, hf_error *err)
{
    *out = NULL;
    hf_text head = head_after_log_lines(in);
    const hf_heap_importer *reader = choose_reader(request, head);
    hf_status status = refuse_lookalikes(in, head, err);
    if (status == HF_OK)
        status = reader ? read_graph(out, reader, request, in, path, err)
                        : hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                                  "this is neither a heap snapshot nor a core file");
    if (*out && (*out)->salvaged) {
        hf_graph_free(*out);
        *out = NULL;
        status = hf_fail(err, HF_TRUNCATED, hf_source_offset(in),
                         "the snapshot is truncated, and a copy of it would look whole\n"
                         "Take it again. `heapflame report` reads what is left, and hides data.");
    }
    if (status != HF_OK)
        hf_error_in(err, path);
    return status;
}

hf_status hf_refuse_profile(hf_input *input, const hf_request *request, const char *path,
                            hf_error *err)
{
    hf_input_clear(input);
    hf_error_set(err, HF_USAGE, HF_NO_OFFSET,
                 "this is a profile, and `%s` needs a heap snapshot here\n"
                 "Try `heapflame summary` or `heapflame flame` on it.",
                 request->command);
    hf_error_in(err, path);
    return HF_USAGE;
}

hf_status hf_input_recognize(const char **format, hf_source *in, hf_error *err)
{
    hf_text head = head_after_log_lines(in);
    const hf_importer *importer = hf_importer_for(hf_text_take(head, HF_IMPORT_HEAD_BYTES));
    *format = importer ? importer->name : NULL;
    if (hf_heap_importer_for(head))
        *format = hf_heap_importer_for(head)->name;
    else if (hf_text_starts(head, HF_PERF_DATA_MAGIC))
        *format = "perf";
    return refuse_lookalikes(in, head, err);
}

const char *hf_input_format_of(const char *path)
{
    hf_source *in = NULL;
    hf_error unreadable;
    const char *format = NULL;
    if (hf_source_open(&in, path, &unreadable) == HF_OK)
        (void)hf_input_recognize(&format, in, &unreadable);
    hf_source_close(in);
    return format;
}

hf_profile *hf_input_take_profile(hf_input *input)
{
    if (input->loans)
        return hf_profile_copy(input->profile);
    hf_profile *profile = input->profile;
    input->profile = NULL;
    return profile;
}

void hf_input_clear(hf_input *input)
{
    if (input->loans) {
        --*input->loans;
    } else {
        hf_heap_free(input->heap);
        hf_profile_free(input->profile);
    }
    *input = (hf_input){0};
}
