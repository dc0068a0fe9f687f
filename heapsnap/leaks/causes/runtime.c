/* What Node holds on a program's behalf, and browsers in the same way. */
#include "heapsnap/hash_table.h"
#include "heapsnap/leaks/causes/causes.h"
#include "heapsnap/leaks/merge.h"

static bool is_runtimes(hf_frame frame)
{
    return frame.type == HF_FRAME_INSTANCE &&
           (frame.origin == HF_ORIGIN_NODE || frame.origin == HF_ORIGIN_BROWSER);
}

/* A timeout's `_repeat` is null; an interval's is a number, which seldom has a node. */
bool hf_cause_timers(hf_cause_facts *out, hf_inquiry *q)
{
    uint32_t timers = hf_first_entry_frame(q, hf_is_timer);
    if (!hf_settle_cause(out, q, HF_CAUSE_TIMERS, timers))
        return false;
    uint32_t step = timers == q->leak->entries ? q->example : q->scene->first_steps[timers];
    if (step == HF_NONE || hf_frame_at(q, timers).origin != HF_ORIGIN_NODE)
        return true;
    uint32_t period =
        hf_follow(q->graph, q->steps[step].node, HF_EDGE_PROPERTY, HF_WORD_TIMER_REPEAT);
    bool repeats = period == HF_NONE || q->graph->type[period] == HF_NODE_NUMBER;
    out->timers = repeats ? HF_TIMERS_INTERVALS : HF_TIMERS_TIMEOUTS;
    out->subject = hf_format(repeats ? "setInterval" : "setTimeout");
    return true;
}

bool hf_cause_emitter_listeners(hf_cause_facts *out, hf_inquiry *q)
{
    const hf_profile *tree = q->scene->ledger->tree;
    if (!hf_is_event_list(tree, q->leak->pile) ||
        !hf_settle_cause(out, q, HF_CAUSE_LISTENERS, q->leak->entries))
        return false;
    hf_sink events = {0};
    for (size_t i = 0; i <= q->leak->others.count && i < 3; i++) {
        uint32_t list = i ? q->leak->others.items[i - 1] : q->leak->pile;
        hf_text name = hf_frame_at(q, list).slot_name;
        if (name.length && tree->parent[list] == tree->parent[q->leak->pile])
            hf_sink_printf(&events, "%s%.*s", events.length ? " " : "", HF_TEXT_ARGS(name));
    }
    out->subject = events.length ? hf_sink_take(&events) : NULL;
    hf_sink_free(&events);
    return true;
}

/* Node's EventTarget keeps a Map from each event's name to a linked list. */
static char *event_of_list(const hf_inquiry *q, uint32_t head)
{
    uint32_t root = head == HF_NONE ? HF_NONE : hf_holder_step(q, head);
    uint32_t map = root == HF_NONE ? HF_NONE : hf_holder_step(q, root);
    uint32_t table =
        map == HF_NONE ? HF_NONE : hf_field(q->graph, q->steps[map].node, HF_WORD_TABLE);
    if (table == HF_NONE)
        return NULL;
    hf_entries events = hf_read_table(q->scene->heap->program, table, true);
    char *name = NULL;
    for (size_t i = 0; i < events.count && !name; i++)
        if (events.items[i].value == q->steps[root].node && events.items[i].key != HF_NONE &&
            hf_is_event_name(hf_node_text(q->graph, events.items[i].key)))
            name = hf_text_copy(hf_node_text(q->graph, events.items[i].key));
    hf_free(events.items);
    return name;
}

bool hf_cause_target_listeners(hf_cause_facts *out, hf_inquiry *q)
{
    uint32_t listeners = hf_first_entry_frame(q, hf_is_node_listener);
    if (hf_first_frame(q, &q->path, hf_is_event_map) == HF_NONE ||
        !hf_settle_cause(out, q, HF_CAUSE_LISTENERS, listeners))
        return false;
    out->subject = event_of_list(q, q->scene->first_steps[listeners]);
    return true;
}

bool hf_cause_observers(hf_cause_facts *out, hf_inquiry *q)
{
    uint32_t observers = hf_first_entry_frame(q, hf_is_observer);
    if (!hf_settle_cause(out, q, HF_CAUSE_OBSERVERS, observers))
        return false;
    out->subject = hf_text_copy(hf_frame_at(q, observers).class_name);
    return true;
}

static bool is_module(hf_frame frame)
{
    return hf_frame_is_instance(frame, HF_ORIGIN_NODE, "ModuleJob") ||
           hf_frame_is_instance(frame, HF_ORIGIN_NODE, "Module");
}

bool hf_cause_modules(hf_cause_facts *out, hf_inquiry *q)
{
    uint32_t modules = hf_first_entry_frame(q, is_module);
    if (!hf_settle_cause(out, q, HF_CAUSE_MODULES, modules))
        return false;
    out->subject =
        hf_format(hf_text_is(hf_frame_at(q, modules).class_name, "Module") ? "require" : "import");
    return true;
}

/* Packages carry copies of Node's streams. */
static bool is_stream_state(hf_frame frame)
{
    return frame.slot == HF_SLOT_PROPERTY && frame.origin != HF_ORIGIN_APP &&
           (hf_text_is(frame.slot_name, "_writableState") ||
            hf_text_is(frame.slot_name, "_readableState"));
}

bool hf_cause_unread_stream(hf_cause_facts *out, hf_inquiry *q)
{
    enum { DEEPEST_QUEUE = 3 };
    for (size_t i = 1; i < q->path.count && i <= DEEPEST_QUEUE; i++) {
        hf_frame queue = hf_frame_at(q, q->path.items[i - 1]);
        if (is_stream_state(hf_frame_at(q, q->path.items[i])) &&
            hf_is_listed(queue.slot_name,
                         " buffer buffered bufferedRequest lastBufferedRequest kBufferedValue "))
            return hf_settle_cause(out, q, HF_CAUSE_UNREAD_STREAM, q->leak->entries);
    }
    return false;
}

static bool is_performance_entry(hf_frame frame)
{
    return is_runtimes(frame) && hf_text_starts(frame.class_name, "Performance") &&
           !hf_is_observer(frame);
}

bool hf_cause_performance_entries(hf_cause_facts *out, hf_inquiry *q)
{
    return hf_settle_cause(out, q, HF_CAUSE_PERFORMANCE_ENTRIES,
                           hf_first_entry_frame(q, is_performance_entry));
}

bool hf_cause_console(hf_cause_facts *out, hf_inquiry *q)
{
    hf_step step = q->example == HF_NONE ? (hf_step){0, HF_NONE, HF_NONE} : q->steps[q->example];
    if (step.parent == HF_NONE || step.edge == HF_NONE ||
        !hf_is_console_handle(hf_edge_text(q->graph, step.edge)))
        return false;
    hf_rename_holder(q, hf_format("console"));
    return hf_settle_cause(out, q, HF_CAUSE_CONSOLE, q->leak->entries);
}

bool hf_cause_handles(hf_cause_facts *out, hf_inquiry *q)
{
    if (hf_frame_at(q, HF_LAST(&q->path)).type != HF_FRAME_HANDLES ||
        q->scene->ledger->tree->parent[q->leak->pile] != HF_LAST(&q->path) ||
        q->leak->entries != q->leak->pile)
        return false;
    out->subject = hf_text_copy(hf_frame_at(q, q->leak->entries).class_name);
    return hf_settle_cause(out, q, HF_CAUSE_HANDLES, q->leak->entries);
}

static bool is_async_store(hf_frame frame)
{
    return hf_frame_is_instance(frame, HF_ORIGIN_NODE, "AsyncContextFrame") ||
           (frame.slot == HF_SLOT_SYMBOL &&
            hf_is_listed(frame.slot_name, " kResourceStore kAsyncContextFrame context_frame "));
}

bool hf_cause_async_stores(hf_cause_facts *out, hf_inquiry *q)
{
    uint32_t stores = hf_first_frame(q, &q->contents, is_async_store);
    if (stores == HF_NONE || hf_bytes_gained(q->scene->ledger, stores) <
                                 hf_bytes_gained(q->scene->ledger, q->leak->pile) / 4)
        return false;
    hf_settle_cause(out, q, HF_CAUSE_ASYNC_STORES, stores);
    /* Timers are in a list that is reached from both ends, and this frame is in one half. */
    out->count = out->count * hf_count_now(q, q->leak->entries) /
                 HF_MAX(hf_objects_now(q->scene->ledger, q->leak->entries), 1);
    return true;
}
