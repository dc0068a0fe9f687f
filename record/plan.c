#include "record/plan.h"

#include "base/memory.h"

#include <inttypes.h>

const char *hf_starting_call(char **params, const hf_record_plan *plan)
{
    const char *counts_freed = plan->include_freed ? "true" : "false";
    if (plan->mode != HF_RECORD_PROFILE) {
        *params = hf_format("{\"trackAllocations\":true}");
        return plan->stacks ? "HeapProfiler.startTrackingHeapObjects" : NULL;
    }
    *params = hf_format("{\"samplingInterval\":%" PRId64 ",\"includeObjectsCollectedByMajorGC\":%s,"
                        "\"includeObjectsCollectedByMinorGC\":%s}",
                        plan->interval_bytes, counts_freed, counts_freed);
    return "HeapProfiler.startSampling";
}

const char *hf_record_activity(const hf_record_plan *plan)
{
    static const char *const activities[] = {
        [HF_RECORD_PROFILE] = "sampling allocations",
        [HF_RECORD_TIMELINE] = "tracking every allocation",
        [HF_RECORD_SERIES] = "taking snapshots",
        [HF_RECORD_DIAGNOSIS] = "looking for a leak",
    };
    return activities[plan->mode];
}
