#include "answers/load/view.h"

#include "heapsnap/queries/allocations.h"

#include <math.h>

static bool weighs_by(const hf_request *request, const char *metric)
{
    return request->reading.metric && strcmp(request->reading.metric, metric) == 0;
}

static bool has_time_range(const hf_request *request)
{
    return request->view.from_seconds.given || request->view.to_seconds.given;
}

static hf_status view_allocations(hf_profile **out, const hf_request *request, const hf_heap *heap,
                                  hf_error *err)
{
    hf_time_range range = {has_time_range(request), HF_GIVEN_OR(request->view.from_seconds, 0),
                           HF_GIVEN_OR(request->view.to_seconds, INFINITY)};
    if (range.from > range.to)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "--from is later than --to");
    if (range.limited && weighs_by(request, "allocated"))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "a timeline has times only for live objects, so --metric allocated cannot "
                       "be used with --from or --to");
    return hf_allocation_view(out, heap->graph, range, err);
}

static hf_status view_heap(hf_profile **out, const hf_request *request, hf_heap *heap,
                           hf_error *err)
{
    bool implies_stacks =
        has_time_range(request) || weighs_by(request, "allocated") || weighs_by(request, "live");
    if (request->view.kind ? request->view.kind == HF_VIEW_ALLOCATIONS : implies_stacks)
        return view_allocations(out, request, heap, err);
    if (has_time_range(request))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "--from and --to need --view allocations");
    if (request->view.kind == HF_VIEW_DOMINATORS) {
        *out = hf_heap_dominator_view(heap);
    } else {
        hf_heap_need(heap, HF_NEED_OWNERS | HF_NEED_DOMINATORS);
        *out = hf_heap_take_owners(heap);
    }
    return HF_OK;
}

hf_status hf_view_read(hf_profile **out, const hf_request *request, const char *path, hf_error *err)
{
    *out = NULL;
    hf_input input;
    hf_status status = hf_input_read(&input, request, path, err);
    if (status != HF_OK)
        return status;
    if (input.heap) {
        status = view_heap(out, request, input.heap, err);
    } else if (has_time_range(request) ||
               (request->view.kind && request->view.kind != HF_VIEW_ALLOCATIONS)) {
        status = hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                         "this is a profile, and --view, --from and --to are for snapshots");
    } else {
        *out = input.profile;
        input.profile = NULL;
    }
    if (status != HF_OK)
        hf_error_in(err, path);
    hf_input_clear(&input);
    return status;
}
