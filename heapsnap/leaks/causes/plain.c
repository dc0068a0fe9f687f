/* What is left when no other cause fits. */
#include "heapsnap/leaks/causes/causes.h"

static bool has_container(const hf_inspection *q, hf_frame_kind kind)
{
    return q->container != HF_NONE && hf_describe_node(q, q->steps[q->container].node).kind == kind;
}

static bool recognize_string(hf_cause_facts *out, hf_inspection *q)
{
    (void)out;
    return q->example == HF_NONE && has_container(q, HF_KIND_STRING);
}

const hf_cause_descriptor hf_cause_string = {
    .code = "string",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_string,
    .search = hf_search_holder,
    .hook = HF_NO_HOOK,
    .sentence = "one string that keeps getting longer",
    .fix = "shorten the string, or write it out and start a new one",
};

static bool recognize_collection(hf_cause_facts *out, hf_inspection *q)
{
    (void)out;
    hf_slot_type slot = q->example == HF_NONE ? HF_SLOT_NONE : hf_slot_at(q, q->example).type;
    return has_container(q, HF_KIND_COLLECTION) ||
           (q->container != HF_NONE && (slot == HF_SLOT_ELEMENT || slot == HF_SLOT_KEY));
}

const hf_cause_descriptor hf_cause_collection = {
    .code = "collection",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_collection,
    .search = hf_search_holder,
    .hook = HF_NO_HOOK,
    .sentence = HF_NO_SENTENCE,
    .fix = "delete each entry once it is no longer needed, or limit their number",
};

const hf_cause_descriptor hf_cause_growth = {
    .code = "growth",
    .role = HF_CAUSE_IS_GIVEN,
    .search = hf_search_holder,
    .hook = HF_NO_HOOK,
    .sentence = HF_NO_SENTENCE,
    .fix = "find what should let go of it, with `why` and `tree`",
};

const hf_cause_descriptor hf_cause_native = {
    .code = "native",
    .role = HF_CAUSE_IS_GIVEN,
    .search = hf_search_nothing,
    .hook = HF_NO_HOOK,
    .sentence = "{size} of that gain is {noun}",
    .fix = "close or dispose of what an addon, a database driver or zlib opens; if it has no "
           "method for that, update the package, or report the leak to its authors",
};

const hf_cause_descriptor hf_cause_threads = {
    .code = "threads",
    .role = HF_CAUSE_IS_GIVEN,
    .search = hf_search_nothing,
    .hook = HF_NO_HOOK,
    .sentence = "the process gained {count} threads, and each has memory of its own",
    .fix = "call terminate() on a Worker that is no longer needed, or reuse a fixed number of them",
};

const hf_cause_descriptor hf_cause_wasm = {
    .code = "wasm",
    .role = HF_CAUSE_IS_GIVEN,
    .search = hf_search_nothing,
    .hook = HF_NO_HOOK,
    .sentence = "{size} of that gain is {noun}",
    .fix = "free what the module allocates, as with an object's free() or delete(); or replace "
           "the instance from time to time",
};
