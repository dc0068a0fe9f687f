#include "record/plan.h"

#include "base/json_writer.h"

char *hf_record_sampling_json(const hf_record_plan *plan)
{
    hf_sink params = {0};
    hf_json_writer json = {.sink = &params};
    hf_put_object(&json, NULL, HF_JSON_TIGHT);
    hf_put_integer(&json, "samplingInterval", plan->interval_bytes);
    hf_put_boolean(&json, "includeObjectsCollectedByMajorGC", plan->include_freed);
    hf_put_boolean(&json, "includeObjectsCollectedByMinorGC", plan->include_freed);
    hf_put_end(&json);
    return hf_sink_take(&params);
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
