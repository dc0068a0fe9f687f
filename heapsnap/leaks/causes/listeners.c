/* Listeners that were never removed: an EventEmitter's, an EventTarget's in Node, or the DOM's. */
#include "heapsnap/hash_table.h"
#include "heapsnap/leaks/causes/causes.h"
#include "heapsnap/leaks/merge.h"
#include "heapsnap/names/names.h"

static bool in_emitter(hf_cause_facts *out, hf_inspection *q)
{
    const hf_profile *tree = q->explainer->sizes->tree;
    if (!hf_is_event_list(tree, q->leak->pile) || !hf_count_for_cause(out, q, q->leak->entries))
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
static char *event_of_list(const hf_inspection *q, uint32_t head)
{
    uint32_t root = head == HF_NONE ? HF_NONE : hf_holder_step(q, head);
    uint32_t map = root == HF_NONE ? HF_NONE : hf_holder_step(q, root);
    uint32_t table =
        map == HF_NONE ? HF_NONE : hf_field(q->graph, q->steps[map].node, HF_WORD_TABLE);
    if (table == HF_NONE)
        return NULL;
    hf_entries events = hf_read_table(q->explainer->heap->program, table, true);
    char *name = NULL;
    for (size_t i = 0; i < events.count && !name; i++)
        if (events.items[i].value == q->steps[root].node && events.items[i].key != HF_NONE &&
            hf_is_own_name(q->graph, hf_node_text(q->graph, events.items[i].key)))
            name = hf_text_copy(hf_node_text(q->graph, events.items[i].key));
    hf_free(events.items);
    return name;
}

static bool in_event_target(hf_cause_facts *out, hf_inspection *q)
{
    uint32_t listeners = hf_first_entry_frame(q, hf_is_node_listener);
    if (hf_first_frame(q, &q->path, hf_is_event_map) == HF_NONE ||
        !hf_count_for_cause(out, q, listeners))
        return false;
    out->subject = event_of_list(q, q->explainer->first_steps[listeners]);
    return true;
}

/* A target's listeners share a frame, so those of the leak are counted by their function. */
static bool in_dom(hf_cause_facts *out, hf_inspection *q)
{
    if (q->leak->entries == HF_NONE || !hf_is_dom_listener(hf_frame_at(q, q->leak->entries)))
        return false;
    uint32_t own = q->callback == HF_NONE ? HF_NONE : hf_frame_of_node(q->explainer, q->callback);
    bool is_own = own != HF_NONE && q->explainer->sizes->tree->parent[own] == q->leak->entries &&
                  hf_objects_gained(q->explainer->sizes, own) >=
                      hf_objects_gained(q->explainer->sizes, q->leak->entries);
    hf_count_for_cause(out, q, q->leak->entries);
    /* The history merges functions that have the same name, and most listeners have none. So the
     * count comes from the newest heap. */
    const hf_owners *newest = &q->explainer->heap->owners;
    if (is_own)
        out->count = newest->profile->notes[newest->frame_of[q->callback]].object_count;
    return true;
}

static bool recognize_listeners(hf_cause_facts *out, hf_inspection *q)
{
    return in_emitter(out, q) || in_event_target(out, q) || in_dom(out, q);
}

/* A browser's snapshot does not have the event's name, but `addEventListener('resize', f)` does. */
static void read_event_name(const hf_inspection *q, hf_spot call)
{
    hf_text name = hf_event_of_call(q->explainer->sources, call);
    if (hf_is_event_name(name))
        q->out->retention.subject = hf_text_copy(name);
}

static void search_listeners(hf_spots *out, const hf_inspection *q)
{
    hf_sources *sources = q->explainer->sources;
    const char *event = q->out->retention.subject;
    hf_search_registrations(out, q);
    /* In `this.listener = this.onTick.bind(this)`, the function goes on under another name. */
    if (!out->count && event)
        hf_find_subscriptions(out, sources, hf_script_of_node(sources, q->callback),
                              hf_cause_listeners.registrars, hf_text_of(event));
    if (out->count == 1 && !event)
        read_event_name(q, out->items[0]);
}

const hf_cause_descriptor hf_cause_listeners = {
    .code = "listeners",
    .role = HF_CAUSE_RETAINS,
    .recognize = recognize_listeners,
    .search = search_listeners,
    .registrars = " on once addListener prependListener prependOnceListener addEventListener ",
    .hook = "listeners",
    .sentence = "{count} listeners[ for '{subject}'] that were never removed[, calling "
                "{function}]",
    .fix = "remove each listener when its owner is done, or add it only once",
    .entry = "listener",
    .entries = "listeners",
};
