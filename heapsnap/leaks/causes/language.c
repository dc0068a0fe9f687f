/* What JavaScript itself keeps: promises, suspended calls, slices, stacks. */
#include "heapsnap/compare/emptied.h"
#include "heapsnap/leaks/causes/causes.h"
#include "heapsnap/values.h"

static bool is_promise(hf_frame frame)
{
    return hf_frame_is_instance(frame, HF_ORIGIN_LANGUAGE, "Promise");
}

static bool is_reaction(hf_frame frame)
{
    return frame.type == HF_FRAME_REACTION;
}

/* A library's promise is known by what it does: its class has `then`. */
static bool is_thenable(const hf_graph *graph, uint32_t node)
{
    uint32_t prototype = hf_follow(graph, node, HF_EDGE_PROPERTY, HF_WORD_PROTO);
    return hf_follow(graph, prototype, HF_EDGE_PROPERTY, HF_WORD_THEN) != HF_NONE;
}

static bool recognize_promise_chain(hf_cause_facts *out, hf_inspection *q)
{
    if (!q->is_chain)
        return false;
    uint32_t step = q->example;
    do {
        if (is_thenable(q->graph, q->steps[step].node))
            return hf_count_for_cause(out, q, q->leak->entries);
        step = q->steps[step].parent;
    } while (step != HF_NONE && !hf_is_entry(q, q->steps[step].node));
    return false;
}

const hf_cause_descriptor hf_cause_promise_chain = {
    .code = "promise-chain",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_promise_chain,
    .search = hf_search_registrations,
    .registrars = " then catch finally ",
    .hook = HF_NO_HOOK,
    .sentence = "a chain of {count} promises, each waiting for the next, as in a loop that "
                "returns its next round",
    .fix = "start the next round without returning or awaiting it, or use a loop",
};

static bool recognize_reactions(hf_cause_facts *out, hf_inspection *q)
{
    return q->leak->entries != HF_NONE && is_reaction(hf_frame_at(q, q->leak->entries)) &&
           is_promise(hf_frame_at(q, q->explainer->sizes->tree->parent[q->leak->entries])) &&
           hf_count_for_cause(out, q, q->leak->entries);
}

const hf_cause_descriptor hf_cause_reactions = {
    .code = "promise-reactions",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_reactions,
    .search = hf_search_registrations,
    .registrars = " then catch finally ",
    .hook = HF_NO_HOOK,
    .sentence = "{count} reactions (then, await or Promise.race) on a promise that never settles",
    .fix = "give Promise.race a new promise in each call, instead of one that all calls share",
};

static bool is_weak_value(hf_frame frame)
{
    return frame.slot == HF_SLOT_WEAK_VALUE;
}

/* A Map inside one WeakMap value is a plain Map that grows. */
static bool recognize_weak_values(hf_cause_facts *out, hf_inspection *q)
{
    if (is_weak_value(hf_frame_at(q, q->leak->pile)))
        return hf_count_for_cause(out, q, q->leak->pile);
    return q->leak->entries != HF_NONE && is_weak_value(hf_frame_at(q, q->leak->entries)) &&
           hf_count_for_cause(out, q, q->leak->entries);
}

const hf_cause_descriptor hf_cause_weak_values = {
    .code = "weak-values",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_weak_values,
    .search = hf_search_container,
    .hook = HF_NO_HOOK,
    .sentence = "WeakMap values, which live as long as their keys do",
    .fix = "delete the entries, or let go of their keys",
};

static bool recognize_chain(hf_cause_facts *out, hf_inspection *q)
{
    if (!q->is_chain)
        return false;
    if (q->link != HF_NONE) {
        hf_sink slot = {0};
        hf_write_slot(&slot, q->graph, hf_slot_at(q, q->link));
        out->subject = hf_sink_take(&slot);
    }
    return hf_count_for_cause(out, q, q->leak->entries);
}

const hf_cause_descriptor hf_cause_chain = {
    .code = "chain",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_chain,
    .search = hf_search_holder,
    .hook = HF_NO_HOOK,
    .sentence = "{count} links in a chain[, each keeping the next through {subject}]",
    .fix = "clear the link to each object once it is no longer needed",
};

static bool recognize_empty_slots(hf_cause_facts *out, hf_inspection *q)
{
    if (q->example != HF_NONE || q->container == HF_NONE)
        return false;
    uint32_t empty = hf_count_emptied_slots(q->graph, q->steps[q->container].node);
    if (!empty)
        return false;
    out->count = empty;
    return true;
}

const hf_cause_descriptor hf_cause_empty_slots = {
    .code = "empty-slots",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_empty_slots,
    .search = hf_search_holder,
    .hook = HF_NO_HOOK,
    .sentence = "{count} of its slots are null or undefined: emptying a slot does not remove it",
    .fix = "remove the slot with splice(), or use a Set",
};

static bool says_more(const hf_inspection *q, uint32_t call, uint32_t other)
{
    bool is_app = hf_frame_at(q, call).origin == HF_ORIGIN_APP;
    if (is_app != (hf_frame_at(q, other).origin == HF_ORIGIN_APP))
        return is_app;
    return hf_bytes_gained(q->explainer->sizes, call) > hf_bytes_gained(q->explainer->sizes, other);
}

/* Of several, the app's call that keeps the most. A module's own code is suspended for good. */
static bool recognize_waiting_calls(hf_cause_facts *out, hf_inspection *q)
{
    uint32_t found = HF_NONE;
    for (size_t i = 0; i < q->contents.count && q->out->retention.cause != HF_CAUSE_MODULES; i++) {
        hf_frame frame = hf_frame_at(q, q->contents.items[i]);
        if (frame.type == HF_FRAME_SUSPENDED &&
            (found == HF_NONE || says_more(q, q->contents.items[i], found)))
            found = q->contents.items[i];
    }
    if (!hf_count_for_cause(out, q, found))
        return false;
    out->subject = hf_text_copy(hf_frame_at(q, found).class_name);
    if (hf_frame_at(q, found).origin == HF_ORIGIN_APP &&
        q->explainer->first_steps[found] != HF_NONE)
        q->own_code = q->steps[q->explainer->first_steps[found]].node;
    return true;
}

const hf_cause_descriptor hf_cause_waiting_calls = {
    .code = "waiting-calls",
    .role = HF_CAUSE_WEIGHS,
    .recognize = recognize_waiting_calls,
    .hook = HF_NO_HOOK,
    .sentence = "{count} calls[ of {subject}] that are still waiting, each with its local "
                "variables",
    .fix = "resolve or reject what they wait for, also after an error or a timeout",
};

static bool is_in_stack_frame(const hf_inspection *q, uint32_t frame)
{
    uint32_t step = q->explainer->first_steps[frame];
    uint32_t holder = step == HF_NONE ? HF_NONE : q->steps[step].parent;
    return holder != HF_NONE && hf_node_word(q->graph, q->steps[holder].node) == HF_WORD_CALL_SITE;
}

/* Until `stack` is read, an Error keeps the function and the `this` of each call. */
static bool recognize_error_stacks(hf_cause_facts *out, hf_inspection *q)
{
    for (size_t i = 1; i < q->contents.count; i++) {
        uint32_t frame = q->contents.items[i];
        if (hf_is_dominant(q, frame) && is_in_stack_frame(q, frame)) {
            out->subject = hf_text_copy(hf_frame_at(q, frame).class_name);
            return hf_count_for_cause(out, q, q->explainer->sizes->tree->parent[frame]);
        }
    }
    return false;
}

const hf_cause_descriptor hf_cause_error_stacks = {
    .code = "error-stacks",
    .role = HF_CAUSE_WEIGHS,
    .recognize = recognize_error_stacks,
    .hook = HF_NO_HOOK,
    .sentence = "{count} Errors keep the functions and the `this` of their stacks[, such as "
                "{subject}], until `stack` is read",
    .fix = "keep only the Error's message, or read its `stack` once",
};

static bool settle_pinned(hf_cause_facts *out, const hf_inspection *q, uint32_t frame,
                          int64_t least_bytes)
{
    const hf_size_tree *sizes = q->explainer->sizes;
    if (!hf_is_dominant(q, frame) || hf_objects_now(sizes, frame) == 0)
        return false;
    int64_t each =
        hf_matrix_row(sizes->bytes, frame)[sizes->count - 1] / hf_objects_now(sizes, frame);
    if (each < least_bytes)
        return false;
    out->each_bytes = each;
    return hf_count_for_cause(out, q, frame);
}

static bool is_sliced(hf_frame frame)
{
    return frame.slot == HF_SLOT_SLICED;
}

static bool recognize_slices(hf_cause_facts *out, hf_inspection *q)
{
    return settle_pinned(out, q, hf_first_frame(q, &q->contents, is_sliced), 1);
}

const hf_cause_descriptor hf_cause_slices = {
    .code = "slices",
    .role = HF_CAUSE_WEIGHS,
    .recognize = recognize_slices,
    .hook = HF_NO_HOOK,
    .sentence = "{count} strings of about {size} are pinned by slices of them",
    .fix = "keep a copy of the slice, such as structuredClone(slice)",
};

static bool is_array_buffer(hf_frame frame)
{
    return hf_frame_is_instance(frame, HF_ORIGIN_LANGUAGE, "ArrayBuffer");
}

static bool recognize_buffer_views(hf_cause_facts *out, hf_inspection *q)
{
    enum { LARGE_BYTES = 4096 };
    uint32_t buffers = hf_first_frame(q, &q->contents, is_array_buffer);
    return buffers != HF_NONE &&
           hf_frame_at(q, q->explainer->sizes->tree->parent[buffers]).kind == HF_KIND_BUFFER &&
           settle_pinned(out, q, buffers, LARGE_BYTES);
}

const hf_cause_descriptor hf_cause_buffer_views = {
    .code = "buffer-views",
    .role = HF_CAUSE_WEIGHS,
    .recognize = recognize_buffer_views,
    .hook = HF_NO_HOOK,
    .sentence = "{count} buffers of about {size}, outside the V8 heap; a view, however small, "
                "pins all of its buffer",
    .fix = "keep a copy of the part that you need, such as Uint8Array.from(view)",
};
