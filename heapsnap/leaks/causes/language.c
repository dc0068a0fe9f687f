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

bool hf_cause_promise_chain(hf_cause_facts *out, hf_inquiry *q)
{
    if (!q->is_chain)
        return false;
    uint32_t step = q->example;
    do {
        if (is_thenable(q->graph, q->steps[step].node))
            return hf_settle_cause(out, q, HF_CAUSE_PROMISE_CHAIN, q->leak->entries);
        step = q->steps[step].parent;
    } while (step != HF_NONE && !hf_is_entry(q, q->steps[step].node));
    return false;
}

bool hf_cause_reactions(hf_cause_facts *out, hf_inquiry *q)
{
    return q->leak->entries != HF_NONE && is_reaction(hf_frame_at(q, q->leak->entries)) &&
           is_promise(hf_frame_at(q, q->scene->ledger->tree->parent[q->leak->entries])) &&
           hf_settle_cause(out, q, HF_CAUSE_REACTIONS, q->leak->entries);
}

static bool is_weak_value(hf_frame frame)
{
    return frame.slot == HF_SLOT_WEAK_VALUE;
}

/* A Map inside one WeakMap value is a plain Map that grows. */
bool hf_cause_weak_values(hf_cause_facts *out, hf_inquiry *q)
{
    if (is_weak_value(hf_frame_at(q, q->leak->pile)))
        return hf_settle_cause(out, q, HF_CAUSE_WEAK_VALUES, q->leak->pile);
    return q->leak->entries != HF_NONE && is_weak_value(hf_frame_at(q, q->leak->entries)) &&
           hf_settle_cause(out, q, HF_CAUSE_WEAK_VALUES, q->leak->entries);
}

bool hf_cause_chain(hf_cause_facts *out, hf_inquiry *q)
{
    if (!q->is_chain)
        return false;
    if (q->link != HF_NONE) {
        hf_sink slot = {0};
        hf_write_slot(&slot, q->graph, hf_slot_at(q, q->link));
        out->subject = hf_sink_take(&slot);
    }
    return hf_settle_cause(out, q, HF_CAUSE_CHAIN, q->leak->entries);
}

bool hf_cause_empty_slots(hf_cause_facts *out, hf_inquiry *q)
{
    if (q->example != HF_NONE || q->container == HF_NONE)
        return false;
    uint32_t empty = hf_count_emptied_slots(q->graph, q->steps[q->container].node);
    if (!empty)
        return false;
    *out = (hf_cause_facts){.cause = HF_CAUSE_EMPTY_SLOTS, .count = empty};
    return true;
}

static bool says_more(const hf_inquiry *q, uint32_t call, uint32_t other)
{
    bool is_app = hf_frame_at(q, call).origin == HF_ORIGIN_APP;
    if (is_app != (hf_frame_at(q, other).origin == HF_ORIGIN_APP))
        return is_app;
    return hf_bytes_gained(q->scene->ledger, call) > hf_bytes_gained(q->scene->ledger, other);
}

/* Of several, the app's call that keeps the most. A module's own code is suspended for good. */
bool hf_cause_waiting_calls(hf_cause_facts *out, hf_inquiry *q)
{
    uint32_t found = HF_NONE;
    for (size_t i = 0; i < q->contents.count && q->out->keeper.cause != HF_CAUSE_MODULES; i++) {
        hf_frame frame = hf_frame_at(q, q->contents.items[i]);
        if (frame.type == HF_FRAME_SUSPENDED &&
            (found == HF_NONE || says_more(q, q->contents.items[i], found)))
            found = q->contents.items[i];
    }
    if (!hf_settle_cause(out, q, HF_CAUSE_WAITING_CALLS, found))
        return false;
    out->subject = hf_text_copy(hf_frame_at(q, found).class_name);
    if (hf_frame_at(q, found).origin == HF_ORIGIN_APP && q->scene->first_steps[found] != HF_NONE)
        q->own_code = q->steps[q->scene->first_steps[found]].node;
    return true;
}

static bool is_in_stack_frame(const hf_inquiry *q, uint32_t frame)
{
    uint32_t step = q->scene->first_steps[frame];
    uint32_t holder = step == HF_NONE ? HF_NONE : q->steps[step].parent;
    return holder != HF_NONE && hf_node_word(q->graph, q->steps[holder].node) == HF_WORD_CALL_SITE;
}

/* Until `stack` is read, an Error keeps the function and the `this` of each call. */
bool hf_cause_error_stacks(hf_cause_facts *out, hf_inquiry *q)
{
    for (size_t i = 1; i < q->contents.count; i++) {
        uint32_t frame = q->contents.items[i];
        if (hf_is_dominant(q, frame) && is_in_stack_frame(q, frame)) {
            out->subject = hf_text_copy(hf_frame_at(q, frame).class_name);
            return hf_settle_cause(out, q, HF_CAUSE_ERROR_STACKS,
                                   q->scene->ledger->tree->parent[frame]);
        }
    }
    return false;
}

static bool settle_pinned(hf_cause_facts *out, const hf_inquiry *q, hf_cause cause, uint32_t frame,
                          int64_t least_bytes)
{
    const hf_ledger *ledger = q->scene->ledger;
    if (!hf_is_dominant(q, frame) || hf_objects_now(ledger, frame) == 0)
        return false;
    int64_t each = ledger->bytes[(frame + 1) * ledger->count - 1] / hf_objects_now(ledger, frame);
    if (each < least_bytes)
        return false;
    out->each_bytes = each;
    return hf_settle_cause(out, q, cause, frame);
}

static bool is_sliced(hf_frame frame)
{
    return frame.slot == HF_SLOT_SLICED;
}

bool hf_cause_slices(hf_cause_facts *out, hf_inquiry *q)
{
    return settle_pinned(out, q, HF_CAUSE_SLICES, hf_first_frame(q, &q->contents, is_sliced), 1);
}

static bool is_array_buffer(hf_frame frame)
{
    return hf_frame_is_instance(frame, HF_ORIGIN_LANGUAGE, "ArrayBuffer");
}

bool hf_cause_buffer_views(hf_cause_facts *out, hf_inquiry *q)
{
    enum { LARGE_BYTES = 4096 };
    uint32_t buffers = hf_first_frame(q, &q->contents, is_array_buffer);
    return buffers != HF_NONE &&
           hf_frame_at(q, q->scene->ledger->tree->parent[buffers]).kind == HF_KIND_BUFFER &&
           settle_pinned(out, q, HF_CAUSE_BUFFER_VIEWS, buffers, LARGE_BYTES);
}
