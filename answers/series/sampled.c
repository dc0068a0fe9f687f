#include "answers/series/sampled.h"

#include "alloc/tree.h"
#include "answers/load/input.h"
#include "base/sort.h"
#include "sourcemap/frames.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { HEAD_BYTES = 4096, MOST_CALLS = 12, MOST_OTHERS = 5 };

typedef struct {
    hf_profile_poll poll;
    const char *path;
} poll_file;

typedef HF_ARRAY(poll_file) poll_files;

bool hf_is_poll_file(const char *path)
{
    hf_source *in = NULL;
    hf_error unreadable;
    struct stat info; /* a pipe can be read only once */
    bool is_poll = stat(path, &info) == 0 && S_ISREG(info.st_mode) &&
                   hf_source_open(&in, path, &unreadable) == HF_OK &&
                   hf_profile_poll_sniff(hf_text_take(hf_source_peek(in, HEAD_BYTES), HEAD_BYTES));
    hf_source_close(in);
    return is_poll;
}

static hf_status read_poll(hf_profile_poll *out, const char *path, hf_error *err)
{
    *out = (hf_profile_poll){0};
    hf_source *in = NULL;
    hf_status status = hf_source_open(&in, path, err);
    if (status == HF_OK && (status = hf_profile_poll_read(out, in, err)) != HF_OK)
        hf_error_in(err, path);
    hf_source_close(in);
    return status;
}

hf_status hf_check_one_sampling_run(char *const *paths, size_t count, hf_error *err)
{
    hf_profile_poll earlier = {0};
    bool is_series = true;
    for (size_t i = 0; is_series && i < count; i++) {
        hf_profile_poll later;
        hf_error other_format;
        if (read_poll(&later, paths[i], &other_format) != HF_OK)
            hf_profile_poll_clear(&later);
        is_series = hf_profile_poll_continues(&earlier, &later) ||
                    hf_profile_poll_continues(&later, &earlier);
        hf_profile_poll_clear(&earlier);
        earlier = later;
    }
    hf_profile_poll_clear(&earlier);
    if (is_series)
        return HF_OK;
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                   "there is no verdict: each of these profiles started from nothing, so a steady "
                   "leak is the same size in all\nUse `heapflame diagnose --capture sampling` or "
                   "`heapflame watch`, which keep one profile running.");
}

/* Findings */

static void remap(hf_profile **profile, const hf_request *request)
{
    hf_map_finder finder;
    hf_error why;
    if (hf_open_map_finder(&finder, request, &why) == HF_OK)
        hf_remap_profile(profile, &finder);
    else
        hf_warn(request->warnings, "%s", why.message);
    hf_map_finder_close(&finder);
}

hf_profile *hf_sampled_profile(const hf_sampled_thread *thread, const hf_request *request)
{
    hf_profile *profile = hf_surviving_profile(&thread->survivors);
    remap(&profile, request);
    return profile;
}

/* One stack upside down, under its original names: node 1 is the innermost call. */
static hf_profile *calls_of(const hf_profile *stacks, uint32_t node, const hf_request *request)
{
    hf_profile *calls = hf_profile_new();
    for (uint32_t last = HF_ROOT; node != HF_ROOT; node = stacks->parent[node])
        last = hf_profile_child(calls, last,
                                hf_profile_intern(calls, hf_profile_node_frame(stacks, node)));
    remap(&calls, request);
    return calls;
}

static hf_place place_of(hf_frame frame)
{
    hf_text folder = hf_package_folder(frame.file);
    hf_text file =
        folder.length
            ? hf_text_drop(frame.file, folder.length - hf_package_in_path(frame.file).length)
            : hf_short_path(frame.file);
    bool has_name = !hf_text_is(frame.name, "(anonymous)");
    return (hf_place){hf_text_copy(frame.file), hf_text_copy(file),
                      has_name ? hf_text_copy(frame.name) : NULL, frame.line};
}

static void add_stack(hf_finding *finding, const hf_profile *calls)
{
    for (uint32_t node = 1; node < calls->node_count; node++) {
        hf_frame frame = hf_profile_node_frame(calls, node);
        bool is_app = frame.kind == HF_KIND_APP_CODE;
        if (!hf_is_users_code(frame))
            continue;
        if (finding->stack.count < MOST_CALLS || (is_app && !finding->app_code.path))
            HF_PUSH(&finding->stack, (hf_call){place_of(frame), .is_app = is_app});
        if (is_app && !finding->app_code.path)
            finding->app_code = place_of(frame);
    }
    hf_sink path = {0};
    for (uint32_t node = HF_MIN(calls->node_count, MOST_CALLS + 1); node-- > 1;)
        hf_sink_printf(&path, "%.*s%s", HF_TEXT_ARGS(hf_profile_node_frame(calls, node).name),
                       node > 1 ? " > " : "");
    finding->path = hf_sink_take(&path);
}

static hf_finding finding_of(const hf_sampled_heap *s, const hf_site_growth *growth,
                             const hf_request *request)
{
    hf_profile *calls = calls_of(s->polls[HF_NEWEST_POLL].stacks, growth->tally.node, request);
    hf_frame site = hf_profile_node_frame(calls, calls->node_count > 1);
    hf_finding finding = {HF_CAUSE_GROWTH,
                          HF_NONE,
                          HF_NONE,
                          hf_text_copy(site.name),
                          .rule = hf_rule_code(growth->decision.rule),
                          .snapshot_count = HF_POLL_COUNT,
                          .bytes = HF_NEW(int64_t, HF_POLL_COUNT),
                          .seconds = s->seconds,
                          .evidence = HF_EVIDENCE_CREATED};
    memcpy(finding.bytes, growth->tally.bytes, sizeof growth->tally.bytes);
    add_stack(&finding, calls);
    if (hf_is_users_code(site))
        finding.grows_at = place_of(site);
    hf_finding_set_package(&finding, site.file);
    for (size_t i = 0; i < HF_MIN(growth->others.count, MOST_OTHERS); i++) {
        hf_frame other = hf_profile_frame(s->frames, growth->others.items[i]);
        hf_place place = place_of(other);
        HF_PUSH(&finding.other_holders, place.line
                                            ? hf_format("%.*s (%s:%u)", HF_TEXT_ARGS(other.name),
                                                        place.file, (unsigned)place.line)
                                            : hf_text_copy(other.name));
        hf_place_clear(&place);
    }
    hf_profile_free(calls);
    return finding;
}

/* Threads */

hf_status hf_survivor_options_of(hf_survivor_options *out, const hf_request *request, hf_error *err)
{
    *out = (hf_survivor_options){.floor_bytes = HF_GIVEN_OR(request->series.noise_floor, -1)};
    return hf_ignore_list_compile(&out->ignore, &request->series.ignore.sources, err);
}

static int64_t time_of(const poll_file *file)
{
    return hf_profile_poll_mark(&file->poll).time_ms;
}

static int by_run_and_time(const void *context, uint32_t a, uint32_t b)
{
    const poll_file *files = context;
    int order = strcmp(files[a].poll.run.id, files[b].poll.run.id);
    return order ? order : HF_ORDER(time_of(&files[a]), time_of(&files[b]));
}

/* Takes the first poll of a run, the last, and the one nearest to the middle, if there are such. */
static bool take_window(hf_sampled_thread *out, poll_file *files, size_t count)
{
    int64_t first_ms = time_of(&files[0]);
    int64_t last_ms = time_of(&files[count - 1]);
    int64_t middle_ms = (first_ms + last_ms) / 2;
    size_t middle = 0;
    for (size_t i = 1; i < count; i++)
        if (llabs(time_of(&files[i]) - middle_ms) < llabs(time_of(&files[middle]) - middle_ms))
            middle = i;
    if (time_of(&files[middle]) == first_ms || time_of(&files[middle]) == last_ms)
        return false;
    const size_t chosen[HF_POLL_COUNT] = {0, middle, count - 1};
    *out = (hf_sampled_thread){0};
    for (size_t i = 0; i < HF_POLL_COUNT; i++) {
        out->survivors.polls[i] = files[chosen[i]].poll;
        out->paths[i] = files[chosen[i]].path;
        files[chosen[i]].poll = (hf_profile_poll){0};
    }
    return true;
}

static int64_t largest_gain(const hf_sampled_thread *thread)
{
    return thread->findings.count ? hf_gain(thread->findings.items[0].bytes, HF_POLL_COUNT) : 0;
}

static int gravest_first(const void *context, uint32_t i, uint32_t j)
{
    const hf_sampled_thread *a = &((const hf_sampled_thread *)context)[i];
    const hf_sampled_thread *b = &((const hf_sampled_thread *)context)[j];
    int order = HF_ORDER(b->survivors.verdict, a->survivors.verdict);
    order = order ? order : HF_ORDER(largest_gain(b), largest_gain(a));
    order = order ? order : HF_ORDER(a->survivors.is_settled, b->survivors.is_settled);
    return order ? order
                 : HF_ORDER(hf_sampled_heap_is_idle(&a->survivors),
                            hf_sampled_heap_is_idle(&b->survivors));
}

/* Gives the path of a poll whose run has too few, or NULL. */
static const char *judge_runs(hf_sampled *out, poll_files *files, const hf_request *request,
                              const hf_survivor_options *options)
{
    const char *stray = NULL;
    HF_SORT_ARRAY(files, by_run_and_time, files->items);
    for (size_t start = 0, end = 0; start < files->count; start = end) {
        while (end < files->count &&
               strcmp(files->items[end].poll.run.id, files->items[start].poll.run.id) == 0)
            end++;
        hf_sampled_thread thread;
        if (!take_window(&thread, files->items + start, end - start)) {
            stray = files->items[start].path;
            continue;
        }
        hf_sampled_heap *s = &thread.survivors;
        hf_sampled_heap_judge(s, options);
        for (size_t i = 0; i < s->findings.count; i++)
            HF_PUSH(&thread.findings, finding_of(s, &s->findings.items[i], request));
        HF_PUSH(out, thread);
    }
    HF_SORT_ARRAY(out, gravest_first, out->items);
    return stray;
}

static hf_status check_evidence(const hf_sampled *sampled, const char *stray,
                                const hf_request *request, hf_error *err)
{
    if (sampled->count && sampled->items[0].survivors.verdict != HF_SERIES_CLEAN) {
        if (stray)
            hf_warn(request->warnings, "%s is left out: its thread has under three polls", stray);
        return HF_OK;
    }
    if (stray || !sampled->count)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "there is no verdict: it takes three polls of one attachment, and %s has "
                       "fewer\nGive the whole folder that `diagnose` or `watch` made.",
                       stray ? stray : "each thread");
    if (!sampled->items[0].survivors.is_settled)
        return hf_fail(err, HF_IO, HF_NO_OFFSET,
                       "there is no verdict: memory has risen, and it is too early to tell whether "
                       "that goes on\nSample for longer, as `heapflame watch` does.");
    if (hf_sampled_heap_is_idle(&sampled->items[0].survivors))
        return hf_fail(err, HF_IO, HF_NO_OFFSET,
                       "there is no verdict: the program allocated too little for samples to show "
                       "a leak\nA leak shows only while the program works. Use it meanwhile.");
    return HF_OK;
}

hf_status hf_sampled_read(hf_sampled *out, const hf_request *request, const hf_names *paths,
                          double patience_seconds, hf_error *err)
{
    *out = (hf_sampled){0};
    poll_files files = {0};
    hf_survivor_options options;
    hf_status status = hf_survivor_options_of(&options, request, err);
    options.patience_seconds = patience_seconds;
    for (size_t i = 0; status == HF_OK && i < paths->count; i++) {
        HF_PUSH(&files, (poll_file){.path = paths->items[i]});
        status = read_poll(&HF_LAST(&files).poll, paths->items[i], err);
        if (status == HF_OK && !HF_LAST(&files).poll.run.id) {
            status = hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                             "this profile is no poll, but the first file is\nGive only the "
                             "files that `diagnose` or `watch` kept.");
            hf_error_in(err, paths->items[i]);
        }
    }
    if (status == HF_OK)
        status = check_evidence(out, judge_runs(out, &files, request, &options), request, err);
    for (size_t i = 0; i < files.count; i++)
        hf_profile_poll_clear(&files.items[i].poll);
    hf_free(files.items);
    hf_ignore_list_clear(&options.ignore);
    return status;
}

void hf_sampled_clear(hf_sampled *sampled)
{
    for (size_t i = 0; i < sampled->count; i++) {
        hf_sampled_heap_clear(&sampled->items[i].survivors);
        hf_findings_clear(&sampled->items[i].findings);
    }
    hf_free(sampled->items);
    *sampled = (hf_sampled){0};
}
