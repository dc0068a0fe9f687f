#include "answers/load/view.h"

#include "answers/load/session.h"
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

hf_status hf_choose_view(hf_view_type *out, const hf_request *request, const hf_input *input,
                         hf_error *err)
{
    bool implies_stacks = input->profile || has_time_range(request) ||
                          weighs_by(request, "allocated") || weighs_by(request, "live");
    *out = request->view.type;
    if (*out == HF_VIEW_USUAL)
        *out = implies_stacks ? HF_VIEW_ALLOCATIONS : HF_VIEW_OWNERS;
    if (input->profile && (has_time_range(request) || *out != HF_VIEW_ALLOCATIONS))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "this is a profile, and --view, --from and --to are for snapshots");
    if (has_time_range(request) && *out != HF_VIEW_ALLOCATIONS)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "--from and --to need --view allocations");
    return HF_OK;
}

hf_status hf_view_allocations(hf_profile **out, const hf_request *request, const hf_heap *heap,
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

static hf_status take_view(hf_profile **out, const hf_request *request, hf_input *input,
                           hf_error *err)
{
    hf_view_type type = HF_VIEW_USUAL;
    hf_status status = hf_choose_view(&type, request, input, err);
    if (status != HF_OK)
        return status;
    if (input->profile) {
        *out = hf_input_take_profile(input);
    } else if (type == HF_VIEW_ALLOCATIONS) {
        status = hf_view_allocations(out, request, input->heap, err);
    } else if (type == HF_VIEW_DOMINATORS) {
        *out = hf_heap_dominator_view(input->heap);
    } else {
        hf_heap_need(input->heap, HF_NEED_OWNERS | HF_NEED_DOMINATORS);
        *out = hf_heap_take_owners(input->heap);
    }
    return status;
}

hf_status hf_view_read(hf_profile **out, const hf_request *request, const char *path, hf_error *err)
{
    *out = NULL;
    hf_input input;
    hf_status status = hf_input_borrow(&input, request, path, err);
    if (status == HF_OK && (status = take_view(out, request, &input, err)) != HF_OK)
        hf_error_in(err, path);
    hf_input_clear(&input);
    return status;
}
