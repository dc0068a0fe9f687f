#include "heapsnap/leaks/cause.h"

const hf_cause_descriptor *hf_describe_cause(hf_cause cause)
{
#define HF_CAUSE(name, descriptor) &(descriptor),
    static const hf_cause_descriptor *const all[] = {HF_CAUSES(HF_CAUSE)};
#undef HF_CAUSE
    return all[cause];
}

static hf_cause_facts first_that_fits(hf_inspection *inspection, hf_cause_role role)
{
    for (hf_cause cause = 0; cause < HF_CAUSE_COUNT; cause++) {
        hf_cause_facts facts = {.cause = cause};
        const hf_cause_descriptor *descriptor = hf_describe_cause(cause);
        if (descriptor->role == role && descriptor->recognize(&facts, inspection))
            return facts;
    }
    return (hf_cause_facts){.cause = HF_CAUSE_GROWTH};
}

void hf_recognize_causes(hf_inspection *inspection)
{
    hf_finding *f = inspection->out;
    f->retention = first_that_fits(inspection, HF_CAUSE_RETAINS);
    f->payload = first_that_fits(inspection, HF_CAUSE_WEIGHS);
    bool is_plain =
        f->retention.cause == HF_CAUSE_GROWTH || f->retention.cause == HF_CAUSE_COLLECTION;
    f->cause =
        is_plain && f->payload.cause != HF_CAUSE_GROWTH ? f->payload.cause : f->retention.cause;
}
