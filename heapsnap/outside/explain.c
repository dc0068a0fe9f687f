#include "heapsnap/outside/explain.h"

#include <sys/stat.h>

bool hf_outside_load(hf_outside *out, hf_text stem, int64_t heap_bytes, double seconds,
                     hf_warnings *warnings)
{
    char *path = hf_format("%.*s" HF_OUTSIDE_LOG_ENDING, HF_TEXT_ARGS(stem));
    struct stat info;
    hf_source *in = NULL;
    hf_error why;
    bool is_damaged = stat(path, &info) == 0 && S_ISREG(info.st_mode) &&
                      (hf_source_open(&in, path, &why) != HF_OK ||
                       hf_outside_log_read(&out->log, in, &why) != HF_OK);
    if (is_damaged) {
        hf_warn(warnings, "%s is left out: %s", path, why.message);
        hf_outside_log_clear(&out->log);
    }
    seconds = out->log.window_ms ? (double)out->log.window_ms / 1000 : seconds;
    out->shares = hf_judge_outside(&out->log, (int64_t)((double)heap_bytes / HF_MAX(seconds, 1)));
    hf_source_close(in);
    hf_free(path);
    return !is_damaged;
}

static int64_t size_of(hf_outside_kind kind, hf_outside_reading reading)
{
    switch (kind) {
    case HF_OUTSIDE_LEAK:
        return reading.malloc_bytes;
    case HF_OUTSIDE_WASM:
        return reading.wasm_bytes;
    case HF_OUTSIDE_THREADS:
        return reading.anonymous_bytes;
    default:
        return HF_MAX(reading.anonymous_bytes - reading.heap_bytes, 0);
    }
}

void hf_explain_outside(hf_finding *finding, const hf_outside *outside)
{
    const hf_outside_readings *readings = &outside->log.stages[HF_STAGE_COLLECTED];
    hf_outside_share share = outside->shares.items[0];
    const hf_outside_descriptor *kind = hf_describe_outside(share.kind);
    finding->cause = kind->cause;
    finding->fix = kind->fix;
    finding->retention = (hf_cause_facts){
        kind->cause, HF_LAST(readings).thread_count - readings->items[0].thread_count, share.bytes,
        .noun = kind->meaning};
    finding->seconds = (double)(HF_LAST(readings).time_ms - readings->items[0].time_ms) / 1000;
    finding->snapshot_count = readings->count;
    HF_RESIZE(finding->bytes, readings->count);
    for (size_t i = 0; i < readings->count; i++)
        finding->bytes[i] = size_of(share.kind, readings->items[i]);
}

/* Stacks */

static bool is_native(const hf_profile *stacks, uint32_t node)
{
    return hf_profile_node_frame(stacks, node).kind == HF_KIND_NATIVE_CODE;
}

/* The line, or the root for other threads, whose calls into native code kept the most. */
static uint32_t heaviest_caller(const hf_profile *stacks, const int64_t *totals, int64_t *bytes)
{
    int64_t *own = HF_NEW(int64_t, stacks->node_count);
    memcpy(own, totals, stacks->node_count * sizeof *own);
    for (uint32_t node = 1; node < stacks->node_count; node++)
        if (!is_native(stacks, node))
            own[stacks->parent[node]] -= totals[node];
    /* One line may be reached in several ways. */
    int64_t *by_line = HF_NEW_ZEROED(int64_t, hf_profile_frame_count(stacks));
    for (uint32_t node = 0; node < stacks->node_count; node++)
        by_line[stacks->frame[node]] += own[node];
    uint32_t best = HF_ROOT;
    for (uint32_t node = 1; node < stacks->node_count; node++) {
        int order = HF_ORDER(by_line[stacks->frame[node]], by_line[stacks->frame[best]]);
        if (!is_native(stacks, node) && (order > 0 || (order == 0 && own[node] > own[best])))
            best = node;
    }
    *bytes = by_line[stacks->frame[best]];
    hf_free(by_line);
    hf_free(own);
    return best;
}

/* The innermost frame on the heaviest way down through native code. */
static uint32_t heaviest_callee(const hf_profile *stacks, const int64_t *totals, uint32_t caller)
{
    uint32_t *heaviest = HF_NEW_ZEROED(uint32_t, stacks->node_count);
    for (uint32_t node = 1; node < stacks->node_count; node++) {
        uint32_t *child = &heaviest[stacks->parent[node]];
        if (is_native(stacks, node) && (!*child || totals[node] > totals[*child]))
            *child = node;
    }
    while (heaviest[caller])
        caller = heaviest[caller];
    hf_free(heaviest);
    return caller;
}

static hf_place place_of(hf_frame frame, const hf_files *files)
{
    bool has_name = !hf_text_is(frame.name, "(anonymous)");
    return hf_place_new(files, frame.file, frame.line, has_name ? frame.name : hf_text_of(""));
}

static void add_stack(hf_finding *finding, const hf_profile *stacks, uint32_t innermost,
                      const hf_files *files)
{
    for (uint32_t node = innermost; node != HF_ROOT; node = stacks->parent[node]) {
        hf_frame frame = hf_profile_node_frame(stacks, node);
        /* Node itself may be installed as a package. */
        if (!finding->package.name &&
            (hf_is_users_code(frame) || hf_text_ends(frame.file, ".node")))
            hf_finding_set_package(finding, frame.file);
        if (frame.kind == HF_KIND_NATIVE_CODE)
            HF_PUSH(&finding->native_stack, hf_text_copy(frame.name));
        else if (hf_is_users_code(frame))
            HF_PUSH(&finding->stack,
                    (hf_call){place_of(frame, files), .is_app = frame.kind == HF_KIND_APP_CODE});
    }
    if (finding->stack.count) {
        finding->grows_at = hf_place_copy(finding->stack.items[0].place);
        finding->evidence = HF_EVIDENCE_CREATED;
    }
}

void hf_place_outside(hf_outside *outside, hf_finding *finding, const hf_files *files)
{
    /* A line is blamed only for at least these fractions of the samples and of the growth. The rest
     * may come from an allocator that we cannot see. */
    enum { SAMPLES_ONE_IN = 4, SHARE_ONE_IN = 8 };
    hf_outside_share share = outside->shares.items[0];
    const hf_profile *stacks = outside->log.stacks;
    if (!stacks)
        return;
    int64_t *totals = hf_profile_totals(stacks, 0);
    int64_t bytes = 0;
    uint32_t caller = heaviest_caller(stacks, totals, &bytes);
    bool stands_out = bytes >= totals[HF_ROOT] / SAMPLES_ONE_IN &&
                      (share.kind == HF_OUTSIDE_THREADS || bytes >= share.bytes / SHARE_ONE_IN);
    for (uint32_t node = caller; stands_out && node != HF_ROOT && !outside->app_code.path;
         node = stacks->parent[node])
        if (hf_profile_node_frame(stacks, node).kind == HF_KIND_APP_CODE)
            outside->app_code = place_of(hf_profile_node_frame(stacks, node), files);
    if (stands_out && finding) {
        add_stack(finding, stacks, heaviest_callee(stacks, totals, caller), files);
        finding->app_code = hf_place_copy(outside->app_code);
    }
    hf_free(totals);
}

void hf_outside_clear(hf_outside *outside)
{
    hf_outside_log_clear(&outside->log);
    hf_place_clear(&outside->app_code);
}
