#include "answers/view.h"

#include "heapsnap/queries/allocations.h"

#include <math.h>

const hf_option hf_view_options[] = {
    {"view", HF_OPTION_CHOICE, "owners|dominators|allocations",
     "How to draw a snapshot (default: owners)"},
    {"from", HF_OPTION_DURATION, "TIME", "Of a timeline, only what was allocated from then on"},
    {"to", HF_OPTION_DURATION, "TIME", "Of a timeline, only what was allocated until then"},
    HF_SHOW_STRINGS_OPTION,
    {0},
};

static bool has_time_range(const hf_invocation *run)
{
    return hf_arg_given(run, "from") || hf_arg_given(run, "to");
}

static hf_status view_allocations(hf_profile **out, const hf_invocation *run, const hf_heap *heap,
                                  hf_error *err)
{
    hf_time_range range = {has_time_range(run), hf_arg_number(run, "from", 0),
                           hf_arg_number(run, "to", INFINITY)};
    if (range.from > range.to)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "--from is later than --to");
    if (range.limited && hf_arg_is(run, "metric", "allocated"))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "a timeline has times only for live objects, so --metric allocated cannot "
                       "be used with --from or --to");
    return hf_allocation_view(out, heap->graph, range, err);
}

static hf_status view_heap(hf_profile **out, const hf_invocation *run, hf_heap *heap, hf_error *err)
{
    heap->show_strings = hf_arg_given(run, "show-strings");
    bool implies_stacks = has_time_range(run) || hf_arg_is(run, "metric", "allocated") ||
                          hf_arg_is(run, "metric", "live");
    if (hf_arg_given(run, "view") ? hf_arg_is(run, "view", "allocations") : implies_stacks)
        return view_allocations(out, run, heap, err);
    if (has_time_range(run))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "--from and --to need --view allocations");
    if (hf_arg_is(run, "view", "dominators")) {
        *out = hf_heap_dominator_view(heap);
    } else {
        hf_heap_need(heap, HF_NEED_OWNERS | HF_NEED_DOMINATORS);
        *out = hf_heap_take_owners(heap);
    }
    return HF_OK;
}

hf_status hf_view_read(hf_profile **out, hf_invocation *run, const char *path, hf_error *err)
{
    *out = NULL;
    hf_input input;
    hf_status status = hf_input_read(&input, run, path, err);
    if (status != HF_OK)
        return status;
    if (input.heap) {
        status = view_heap(out, run, input.heap, err);
    } else if (has_time_range(run) ||
               (hf_arg_given(run, "view") && !hf_arg_is(run, "view", "allocations"))) {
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
