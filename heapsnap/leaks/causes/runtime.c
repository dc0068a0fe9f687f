/* What Node holds on a program's behalf, and browsers in the same way. */
#include "heapsnap/leaks/causes/causes.h"
#include "heapsnap/leaks/merge.h"

static bool is_runtimes(hf_frame frame)
{
    return frame.type == HF_FRAME_INSTANCE &&
           (frame.origin == HF_ORIGIN_NODE || frame.origin == HF_ORIGIN_BROWSER);
}

/*
 * After `clearTimeout(job.timer)`, the job still has its Timeout, which holds nothing up. Node
 * links a timer into a list only while it is pending.
 */
static bool are_mostly_pending(const hf_inspection *q, uint32_t timers)
{
    const hf_graph *graph = q->graph;
    int64_t lead = 0;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (hf_node_word(graph, node) != HF_WORD_TIMEOUT || graph->type[node] != HF_NODE_OBJECT ||
            hf_frame_of_node(q->explainer, node) != timers)
            continue;
        uint32_t next = hf_follow(graph, node, HF_EDGE_PROPERTY, HF_WORD_NEXT_TIMER);
        lead += next != HF_NONE && graph->type[next] == HF_NODE_OBJECT ? 1 : -1;
    }
    return lead >= 0;
}

/* A timeout's `_repeat` is null; an interval's is a number, which seldom has a node. */
static bool recognize_timers(hf_cause_facts *out, hf_inspection *q)
{
    uint32_t timers = hf_first_entry_frame(q, hf_is_timer);
    if (timers == HF_NONE || !are_mostly_pending(q, timers))
        return false;
    hf_count_for_cause(out, q, timers);
    out->noun = "uncleared timers";
    uint32_t step = timers == q->leak->entries ? q->example : q->explainer->first_steps[timers];
    if (step == HF_NONE || hf_frame_at(q, timers).origin != HF_ORIGIN_NODE)
        return true;
    uint32_t period =
        hf_follow(q->graph, q->steps[step].node, HF_EDGE_PROPERTY, HF_WORD_TIMER_REPEAT);
    bool repeats = period == HF_NONE || q->graph->type[period] == HF_NODE_NUMBER;
    out->noun = repeats ? "uncleared intervals" : "pending timeouts";
    out->subject = hf_format(repeats ? "setInterval" : "setTimeout");
    return true;
}

const hf_cause_descriptor hf_cause_timers = {
    .code = "timers",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_timers,
    .search = hf_search_registrations,
    .registrars = " setTimeout setInterval ",
    .hook = "timers",
    .sentence = "{count} {noun}[ calling {function}]",
    .fix = "call clearInterval() or clearTimeout() when the work ends",
};

/* A connected observer is kept by what it observes, or in a table of Node's or the browser's. */
static bool is_kept_by_runtime(const hf_inspection *q)
{
    hf_frame pile = hf_frame_at(q, q->leak->pile);
    hf_frame_type top = hf_frame_at(q, HF_LAST(&q->path)).type;
    return pile.origin == HF_ORIGIN_BROWSER || pile.type == HF_FRAME_DOM_NODE ||
           top == HF_FRAME_RUNTIME || top == HF_FRAME_HANDLES;
}

static bool recognize_observers(hf_cause_facts *out, hf_inspection *q)
{
    uint32_t observers = hf_first_entry_frame(q, hf_is_observer);
    if (!is_kept_by_runtime(q) || !hf_count_for_cause(out, q, observers))
        return false;
    out->subject = hf_text_copy(hf_frame_at(q, observers).class_name);
    return true;
}

const hf_cause_descriptor hf_cause_observers = {
    .code = "observers",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_observers,
    .search = hf_search_registrations,
    .registrars = " ResizeObserver MutationObserver IntersectionObserver PerformanceObserver ",
    .hook = "observers",
    .sentence = "{count} observers that were never disconnected[, calling {function}]",
    .fix = "call disconnect() when the observer is no longer needed",
};

static bool is_module(hf_frame frame)
{
    return hf_frame_is_instance(frame, HF_ORIGIN_NODE, "ModuleJob") ||
           hf_frame_is_instance(frame, HF_ORIGIN_NODE, "Module");
}

static bool recognize_modules(hf_cause_facts *out, hf_inspection *q)
{
    uint32_t modules = hf_first_entry_frame(q, is_module);
    if (!hf_count_for_cause(out, q, modules))
        return false;
    out->subject =
        hf_format(hf_text_is(hf_frame_at(q, modules).class_name, "Module") ? "require" : "import");
    return true;
}

static void search_imports(hf_spots *out, const hf_inspection *q)
{
    if (strcmp(q->out->retention.subject, "import") == 0)
        hf_find_computed_imports(out, q->explainer->sources);
    else
        hf_search_holder(out, q);
}

const hf_cause_descriptor hf_cause_modules = {
    .code = "modules",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_modules,
    .search = search_imports,
    .hook = HF_NO_HOOK,
    .sentence = "{count} modules loaded with {subject}: each new URL or copy stays loaded",
    .fix = "load each module once, under one URL",
};

/* Packages carry copies of Node's streams. */
/* While a write is pending, the shortest way to the state may be process.nextTick's arguments. */
static bool is_stream_state(hf_frame frame)
{
    return frame.origin != HF_ORIGIN_APP &&
           (hf_is_listed(frame.class_name, " WritableState ReadableState ") ||
            (frame.slot == HF_SLOT_PROPERTY &&
             hf_is_listed(frame.slot_name, " _writableState _readableState ")));
}

static bool recognize_unread_stream(hf_cause_facts *out, hf_inspection *q)
{
    enum { DEEPEST_QUEUE = 3 };
    for (size_t i = 1; i < q->path.count && i <= DEEPEST_QUEUE; i++) {
        hf_frame queue = hf_frame_at(q, q->path.items[i - 1]);
        if (is_stream_state(hf_frame_at(q, q->path.items[i])) &&
            hf_is_listed(queue.slot_name,
                         " buffer buffered bufferedRequest lastBufferedRequest kBufferedValue "))
            return hf_count_for_cause(out, q, q->leak->entries);
    }
    return false;
}

const hf_cause_descriptor hf_cause_unread_stream = {
    .code = "unread-stream",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_unread_stream,
    .search = hf_search_holder,
    .hook = HF_NO_HOOK,
    .sentence = "{count} chunks wait in a stream that is read too slowly or not at all",
    .fix = "read the stream, or wait for 'drain' when write() returns false, as pipeline()"
           " does",
};

static bool is_performance_entry(hf_frame frame)
{
    return is_runtimes(frame) && hf_text_starts(frame.class_name, "Performance") &&
           !hf_is_observer(frame);
}

static bool recognize_performance_entries(hf_cause_facts *out, hf_inspection *q)
{
    return hf_count_for_cause(out, q, hf_first_entry_frame(q, is_performance_entry));
}

static void search_performance_calls(hf_spots *out, const hf_inspection *q)
{
    const char *entries = q->out->entry_class ? q->out->entry_class : "";
    if (strcmp(entries, "PerformanceMark") == 0)
        hf_find_calls(out, q->explainer->sources, "performance", "mark");
    else if (strcmp(entries, "PerformanceMeasure") == 0)
        hf_find_calls(out, q->explainer->sources, "performance", "measure");
}

const hf_cause_descriptor hf_cause_performance_entries = {
    .code = "performance-entries",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_performance_entries,
    .search = search_performance_calls,
    .hook = HF_NO_HOOK,
    .sentence = "{count} performance entries that were never cleared",
    .fix = "call performance.clearMarks() and clearMeasures()",
};

static bool recognize_console(hf_cause_facts *out, hf_inspection *q)
{
    hf_step step = q->example == HF_NONE ? (hf_step){0, HF_NONE, HF_NONE} : q->steps[q->example];
    if (step.parent == HF_NONE || step.edge == HF_NONE ||
        !hf_is_console_handle(hf_edge_text(q->graph, step.edge)))
        return false;
    hf_rename_holder(q, hf_format("console"));
    return hf_count_for_cause(out, q, q->leak->entries);
}

const hf_cause_descriptor hf_cause_console = {
    .code = "console",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_console,
    .search = hf_search_nothing,
    .hook = "console",
    .sentence = "the console keeps the objects that were logged, for as long as DevTools or a "
                "test driver listens",
    .fix = "log text in place of objects, or nothing",
};

static bool recognize_handles(hf_cause_facts *out, hf_inspection *q)
{
    if (hf_frame_at(q, HF_LAST(&q->path)).type != HF_FRAME_HANDLES ||
        q->explainer->sizes->tree->parent[q->leak->pile] != HF_LAST(&q->path) ||
        q->leak->entries != q->leak->pile)
        return false;
    hf_frame entries = hf_frame_at(q, q->leak->entries);
    if (entries.type == HF_FRAME_INSTANCE)
        out->subject = hf_text_copy(entries.class_name);
    return hf_count_for_cause(out, q, q->leak->entries);
}

static void search_constructions(hf_spots *out, const hf_inspection *q)
{
    if (q->out->retention.subject)
        hf_find_constructions(out, q->explainer->sources, q->out->retention.subject);
}

const hf_cause_descriptor hf_cause_handles = {
    .code = "handles",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_handles,
    .search = search_constructions,
    .hook = HF_NO_HOOK,
    .sentence = "{count} [{subject} ]objects that native code keeps alive",
    .fix = "close or destroy each one, or what it belongs to, once it is no longer needed",
};

static bool recognize_blobs(hf_cause_facts *out, hf_inspection *q)
{
    return q->leak->entries != HF_NONE &&
           hf_is_listed(hf_frame_at(q, q->leak->entries).class_name, " Blob File ") &&
           recognize_handles(out, q);
}

static void search_blob_readers(hf_spots *out, const hf_inspection *q)
{
    hf_find_calls(out, q->explainer->sources, NULL, "stream");
}

const hf_cause_descriptor hf_cause_blobs = {
    .code = "blobs",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_blobs,
    .search = search_blob_readers,
    .hook = HF_NO_HOOK,
    .sentence = "{count} Blobs that native code keeps, as it does for a reader of their stream()",
    .fix =
        "read them with arrayBuffer(), or update Node: some versions never let go of a stream's Blob",
};

static bool is_async_store(hf_frame frame)
{
    return hf_frame_is_instance(frame, HF_ORIGIN_NODE, "AsyncContextFrame") ||
           (frame.slot == HF_SLOT_SYMBOL &&
            hf_is_listed(frame.slot_name, " kResourceStore kAsyncContextFrame context_frame "));
}

static bool recognize_async_stores(hf_cause_facts *out, hf_inspection *q)
{
    uint32_t stores = hf_first_frame(q, &q->contents, is_async_store);
    if (stores == HF_NONE || hf_bytes_gained(q->explainer->sizes, stores) <
                                 hf_bytes_gained(q->explainer->sizes, q->leak->pile) / 4)
        return false;
    hf_count_for_cause(out, q, stores);
    return true;
}

const hf_cause_descriptor hf_cause_async_stores = {
    .code = "async-stores",
    .role = HF_CAUSE_WEIGHS,
    .recognize = recognize_async_stores,
    .hook = HF_NO_HOOK,
    .sentence = "{count} AsyncLocalStorage stores, kept by async resources made while they were"
                " current",
    .fix = "create long-lived timers and sockets outside run(), or inside exit()",
};
