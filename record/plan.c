#include "record/plan.h"

#include <inttypes.h>

char *hf_record_sampling_json(const hf_record_plan *plan)
{
    const char *freed = plan->include_freed ? "true" : "false";
    return hf_format("{\"samplingInterval\":%" PRId64 ",\"includeObjectsCollectedByMajorGC\":%s,"
                     "\"includeObjectsCollectedByMinorGC\":%s}",
                     plan->interval_bytes, freed, freed);
}

const char *hf_record_activity(const hf_record_plan *plan)
{
    static const char *const activities[] = {
        [HF_RECORD_PROFILE] = "sampling allocations",
        [HF_RECORD_TIMELINE] = "tracking every allocation",
        [HF_RECORD_SERIES] = "taking snapshots",
    };
    return activities[plan->mode];
}
