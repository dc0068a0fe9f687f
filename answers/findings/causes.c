/* The sentence for each cause. */
#include "answers/findings/prose.h"
#include "base/units.h"

/*
 * {count}, {subject} and {size} stand for the cause's facts, and {function} for the finding's
 * callback. A part in [brackets] is left out if a fact in it is unknown.
 */
static const char *const sentences[HF_CAUSE_COUNT] = {
    [HF_CAUSE_EMPTY_SLOTS] =
        "{count} of its slots are null or undefined: emptying a slot does not remove it",
    [HF_CAUSE_STRING] = "one string that keeps getting longer",
    [HF_CAUSE_CHAIN] = "{count} links in a chain[, each keeping the next through {subject}]",
    [HF_CAUSE_LISTENERS] =
        "{count} listeners[ for {subject}] that were never removed[, calling {function}]",
    [HF_CAUSE_TIMERS] = "{count} {subject}[ calling {function}]",
    [HF_CAUSE_OBSERVERS] = "{count} observers that were never disconnected[, calling {function}]",
    [HF_CAUSE_ANIMATION_FRAMES] = "{count} requestAnimationFrame callbacks[ calling {function}]",
    [HF_CAUSE_REACTIONS] =
        "{count} reactions (then, await or Promise.race) on a promise that never settles",
    [HF_CAUSE_PROMISE_CHAIN] =
        "a chain of {count} promises, each waiting for the next, as in a loop that returns its next round",
    [HF_CAUSE_WAITING_CALLS] =
        "{count} calls[ of {subject}] that are still waiting, each with its local variables",
    [HF_CAUSE_ASYNC_STORES] =
        "{count} AsyncLocalStorage stores, kept by async resources made while they were current",
    [HF_CAUSE_MODULES] = "{count} modules loaded with {subject}: each new URL or copy stays loaded",
    [HF_CAUSE_WEAK_VALUES] = "WeakMap values, which live as long as their keys do",
    [HF_CAUSE_SLICES] =
        "{count} strings of about {size} are pinned by slices of them; keep a copy of the slice instead",
    [HF_CAUSE_BUFFER_VIEWS] =
        "{count} buffers of about {size}, outside the V8 heap; a view, however small, pins all of its buffer",
    [HF_CAUSE_ERROR_STACKS] =
        "{count} Errors keep the functions and the `this` of their stacks[, such as {subject}], until `stack` is read",
    [HF_CAUSE_UNREAD_STREAM] =
        "{count} chunks wait in a stream that is read too slowly or not at all; heed write()'s result, or use pipeline()",
    [HF_CAUSE_PERFORMANCE_ENTRIES] =
        "{count} performance entries that were never cleared (clearMarks, clearMeasures)",
    [HF_CAUSE_HANDLES] = "{count} {subject} objects that native code keeps until they are closed",
    [HF_CAUSE_CONSOLE] =
        "the console keeps the objects that were logged, for as long as DevTools or a test driver listens",
    [HF_CAUSE_DETACHED_DOM] =
        "{count} {subject} elements that are out of the document, with their trees",
    [HF_CAUSE_ATTACHED_DOM] =
        "{count} {subject} nodes that are added to the document and never removed",
    [HF_CAUSE_IFRAMES] = "{count} removed iframes stay alive, each with its whole document",
    [HF_CAUSE_CSS_RULES] =
        "CSS rules are added to its sheet and never removed, as when a style depends on a changing value",
    [HF_CAUSE_NATIVE] = "that is resident memory (RSS), and {size} of its gain is in no snapshot",
};

bool hf_cause_names_callback(hf_cause cause)
{
    return sentences[cause] && strstr(sentences[cause], "{function}");
}

static void write_subject(hf_sink *out, hf_cause_facts facts)
{
    if (facts.cause == HF_CAUSE_TIMERS)
        hf_sink_puts(out, facts.timers == HF_TIMERS_INTERVALS  ? "uncleared intervals"
                          : facts.timers == HF_TIMERS_TIMEOUTS ? "pending timeouts"
                                                               : "uncleared timers");
    else if (facts.subject)
        hf_sink_printf(out, facts.cause == HF_CAUSE_LISTENERS ? "'%s'" : "%s", facts.subject);
}

/* Returns whether the fact is known. */
static bool write_fact(hf_sink *out, hf_text name, const hf_finding *finding, hf_cause_facts facts)
{
    size_t before = out->length;
    if (hf_text_is(name, "count"))
        hf_sink_puts(out, hf_count_text(facts.count).text);
    else if (hf_text_is(name, "size"))
        hf_sink_puts(out, hf_bytes_text(facts.each_bytes).text);
    else if (hf_text_is(name, "subject"))
        write_subject(out, facts);
    else if (finding->callback.place.path)
        hf_write_definition(out, finding->callback);
    return out->length > before;
}

void hf_write_cause(hf_sink *out, const hf_finding *finding, hf_cause_facts facts)
{
    hf_text rest = hf_text_of(sentences[facts.cause] ? sentences[facts.cause] : "");
    size_t part_start = 0;
    bool is_known = true;
    while (rest.length) {
        char next = rest.data[0];
        rest = hf_text_drop(rest, 1);
        if (next == '{') {
            is_known &= write_fact(out, hf_text_split(&rest, '}'), finding, facts);
        } else if (next == '[') {
            part_start = out->length;
            is_known = true;
        } else if (next != ']') {
            hf_sink_putc(out, next);
        } else if (!is_known) {
            out->length = part_start;
        }
    }
}
