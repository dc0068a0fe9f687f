#include "heapsnap/leaks/causes/causes.h"

/* The first that fits is used, in each list. */
static hf_recognizer *const keepers[] = {
    hf_cause_console,
    hf_cause_emitter_listeners,
    hf_cause_target_listeners,
    hf_cause_dom_listeners,
    hf_cause_timers,
    hf_cause_observers,
    hf_cause_animation_frames,
    hf_cause_promise_chain,
    hf_cause_reactions,
    hf_cause_modules,
    hf_cause_unread_stream,
    hf_cause_performance_entries,
    hf_cause_css_rules,
    hf_cause_attached_dom,
    hf_cause_weak_values,
    hf_cause_handles,
    hf_cause_chain,
    hf_cause_empty_slots,
};

static hf_recognizer *const burdens[] = {
    hf_cause_iframes,      hf_cause_error_stacks, hf_cause_waiting_calls, hf_cause_async_stores,
    hf_cause_detached_dom, hf_cause_slices,       hf_cause_buffer_views,
};

uint32_t hf_first_frame(const hf_inquiry *inquiry, const hf_indexes *frames, hf_frame_test *test)
{
    for (size_t i = 0; i < frames->count; i++)
        if (test(hf_frame_at(inquiry, frames->items[i])))
            return frames->items[i];
    return HF_NONE;
}

uint32_t hf_first_entry_frame(const hf_inquiry *inquiry, hf_frame_test *test)
{
    const uint32_t *parent = inquiry->scene->ledger->tree->parent;
    uint32_t entries = inquiry->leak->entries;
    uint32_t found = hf_first_frame(inquiry, &inquiry->contents, test);
    bool is_near = found != HF_NONE && (found == entries || parent[found] == entries ||
                                        parent[parent[found]] == entries);
    return is_near ? found : HF_NONE;
}

bool hf_is_dominant(const hf_inquiry *inquiry, uint32_t frame)
{
    const hf_ledger *ledger = inquiry->scene->ledger;
    return frame != HF_NONE &&
           hf_bytes_gained(ledger, frame) > hf_bytes_gained(ledger, inquiry->leak->pile) / 2;
}

bool hf_settle_cause(hf_cause_facts *out, const hf_inquiry *inquiry, hf_cause cause, uint32_t frame)
{
    if (frame == HF_NONE)
        return false;
    out->cause = cause;
    out->count = hf_count_now(inquiry, frame);
    return true;
}

void hf_rename_holder(hf_inquiry *inquiry, char *name)
{
    hf_free(inquiry->out->holder);
    inquiry->out->holder = name;
}

static hf_cause plain_cause(const hf_inquiry *q)
{
    if (q->container == HF_NONE || q->is_chain)
        return HF_CAUSE_GROWTH;
    hf_frame_kind kind = hf_describe_node(q, q->steps[q->container].node).kind;
    if (q->example == HF_NONE && kind == HF_KIND_STRING)
        return HF_CAUSE_STRING;
    hf_slot_type slot = q->example == HF_NONE ? HF_SLOT_NONE : hf_slot_at(q, q->example).type;
    return kind == HF_KIND_COLLECTION || slot == HF_SLOT_ELEMENT || slot == HF_SLOT_KEY
               ? HF_CAUSE_COLLECTION
               : HF_CAUSE_GROWTH;
}

void hf_recognize_causes(hf_inquiry *inquiry)
{
    hf_finding *f = inquiry->out;
    f->keeper.cause = plain_cause(inquiry);
    for (size_t i = 0; i < HF_COUNT(keepers) && !keepers[i](&f->keeper, inquiry);)
        i++;
    for (size_t i = 0; i < HF_COUNT(burdens) && !burdens[i](&f->burden, inquiry);)
        i++;
    bool is_plain = f->keeper.cause == HF_CAUSE_GROWTH || f->keeper.cause == HF_CAUSE_COLLECTION;
    f->cause = is_plain && f->burden.cause != HF_CAUSE_GROWTH ? f->burden.cause : f->keeper.cause;
}
