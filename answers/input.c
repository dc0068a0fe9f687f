#include "answers/input.h"

#include "answers/stacks.h"
#include "base/json_sniff.h"
#include "base/phase.h"
#include "heapsnap/read/read.h"
#include "heapsnap/remap/remap.h"
#include "sourcemap/frames.h"

const hf_option hf_input_options[] = {
    {"input-format", HF_OPTION_TEXT, "NAME",
     "Read the input as this format, whatever it looks like"},
    {"source-maps", HF_OPTION_FOLDER, "DIR", "Look here for source maps, to show original names"},
    {"no-source-maps", HF_OPTION_FLAG, NULL,
     "Ignore sourceMappingURL comments, to keep the names that DevTools shows"},
    {"perf-map", HF_OPTION_FILE, "FILE", "Name the addresses of JIT code from this perf map"},
    {"binary", HF_OPTION_FILE, "FILE", "Name the addresses in a native heap profile"},
    {0},
};

enum { HEAD_BYTES = 1 << 17 };

static hf_status refuse_lookalikes(hf_source *in, hf_text head, hf_error *err)
{
    if (head.length < HEAD_BYTES && hf_text_trim(head).length == 0) {
        hf_status status = hf_source_status(in, err);
        if (status != HF_OK)
            return status;
        return hf_fail(err, HF_TRUNCATED, HF_NO_OFFSET,
                       "the file is empty\nThe process probably died while writing it: a snapshot "
                       "takes as much memory again as the heap. Take it earlier.");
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

static bool is_snapshot(const hf_invocation *run, hf_text head)
{
    if (hf_arg_given(run, "input-format"))
        return hf_arg_is(run, "input-format", "heapsnapshot") ||
               hf_arg_is(run, "input-format", "heaptimeline");
    return hf_snapshot_sniff(head);
}

static hf_status open_finder(hf_map_finder *out, hf_invocation *run, hf_error *err)
{
    *out = (hf_map_finder){.follows_comments = !hf_arg_given(run, "no-source-maps"),
                           .warnings = &run->warnings};
    hf_status status = HF_OK;
    const char *folder = NULL;
    for (size_t i = 0; status == HF_OK && (folder = hf_arg_nth(run, "source-maps", i)); i++)
        status = hf_shelf_add(&out->shelf, folder, &run->warnings, err);
    return status;
}

/* One of the graph and the profile is NULL. */
static void apply_source_maps(hf_graph *graph, hf_profile **profile, hf_invocation *run,
                              hf_map_finder *finder)
{
    hf_phase phase = hf_phase_begin("source maps");
    if (graph)
        hf_remap_graph(graph, finder);
    else
        hf_remap_profile(profile, finder);
    if (hf_arg_given(run, "source-maps") && !finder->found_count && !finder->trouble_count)
        hf_warn(&run->warnings,
                "no script has a source map in %s: that of app.js would be named app.js.map",
                hf_arg_text(run, "source-maps"));
    hf_phase_end(phase);
}

static hf_status read_graph(hf_graph **out, hf_invocation *run, hf_source *in, const char *path,
                            hf_error *err)
{
    hf_warnings warnings = {0};
    hf_status status = hf_graph_read(out, in, &warnings, err);
    for (size_t i = 0; i < warnings.count; i++)
        hf_warn(&run->warnings, "%s: %s", path, warnings.items[i]);
    hf_names_clear(&warnings);
    return status;
}

static hf_status read_contents(hf_input *out, hf_invocation *run, hf_source *in, const char *path,
                               bool as_snapshot, hf_error *err)
{
    hf_graph *graph = NULL;
    hf_map_finder finder;
    hf_status status = open_finder(&finder, run, err);
    if (status == HF_OK)
        status = as_snapshot ? read_graph(&graph, run, in, path, err)
                             : hf_stacks_read(&out->profile, run, in, path, err);
    if (status == HF_OK)
        apply_source_maps(graph, &out->profile, run, &finder);
    hf_map_finder_close(&finder);
    out->heap = graph ? hf_heap_new(graph) : NULL;
    return status;
}

hf_status hf_input_read_source(hf_input *out, hf_invocation *run, hf_source *in, const char *path,
                               hf_error *err)
{
    *out = (hf_input){0};
    hf_text head = head_after_log_lines(in);
    hf_status status = refuse_lookalikes(in, head, err);
    if (status == HF_OK)
        status = read_contents(out, run, in, path, is_snapshot(run, head), err);
    if (status != HF_OK)
        hf_error_in(err, path);
    return status;
}

hf_status hf_input_read(hf_input *out, hf_invocation *run, const char *path, hf_error *err)
{
    *out = (hf_input){0};
    hf_source *in = NULL;
    hf_status status = hf_source_open(&in, path, err);
    if (status == HF_OK)
        status = hf_input_read_source(out, run, in, path, err);
    hf_source_close(in);
    return status;
}

hf_status hf_input_read_heap(hf_heap **out, hf_invocation *run, const char *path, hf_error *err)
{
    hf_input input;
    hf_status status = hf_input_read(&input, run, path, err);
    *out = input.heap;
    if (!input.profile)
        return status;
    hf_input_clear(&input);
    hf_error_set(err, HF_USAGE, HF_NO_OFFSET,
                 "this is a profile, and `%s` needs a heap snapshot here\n"
                 "Try `heapflame summary` or `heapflame flame` on it.",
                 run->command->name);
    hf_error_in(err, path);
    return HF_USAGE;
}

void hf_input_clear(hf_input *input)
{
    hf_heap_free(input->heap);
    hf_profile_free(input->profile);
    *input = (hf_input){0};
}
