#include "heapsnap/leaks/patterns.h"

#include "heapsnap/devtools/detached.h"
#include "heapsnap/owners/kinds.h"
#include "heapsnap/owners/labels.h"

typedef struct {
    const hf_explainer *explainer;
    const hf_profile *tree;
    const hf_leak *leak;
    hf_indexes path;     /* from the site up */
    hf_indexes contents; /* the frames from the entries down that carry the growth, nearest first */
    uint32_t callback;   /* the first of them that is a function of the app's, or HF_NONE */
    hf_sink *out, *holder;
} subject;

typedef bool frame_test(hf_frame frame, const char *text);

static hf_frame frame_at(const subject *s, uint32_t node)
{
    return hf_profile_node_frame(s->tree, node);
}

static int64_t objects_in(const subject *s, uint32_t node, size_t snapshot)
{
    return s->explainer->history->objects[node * s->explainer->history->count + snapshot];
}

static int64_t objects_now(const subject *s, uint32_t node)
{
    size_t last = s->explainer->history->count - 1;
    return node == s->leak->entries ? s->leak->entry_counts[last] : objects_in(s, node, last);
}

static bool has_kind(hf_frame frame, const char *kind)
{
    return hf_text_is(hf_parse_label(frame).kind, kind);
}

static bool kind_starts(hf_frame frame, const char *start)
{
    return hf_text_starts(hf_parse_label(frame).kind, start);
}

static bool kind_ends(hf_frame frame, const char *end)
{
    return hf_text_ends(frame.name, end);
}

static bool slot_has(hf_frame frame, const char *part)
{
    return hf_text_contains(hf_parse_label(frame).slot, part);
}

static uint32_t find(const subject *s, const hf_indexes *frames, frame_test *test, const char *text)
{
    for (size_t i = 0; i < frames->count; i++)
        if (test(frame_at(s, frames->items[i]), text))
            return frames->items[i];
    return HF_NONE;
}

/* Among the entries and the frames just inside them. */
static uint32_t find_entry(const subject *s, frame_test *test, const char *text)
{
    enum { DEEPEST = 2 };
    uint32_t found = find(s, &s->contents, test, text);
    uint32_t at = found;
    for (int depth = 0; found != HF_NONE && at != s->contents.items[0];
         depth++, at = s->tree->parent[at])
        if (depth == DEEPEST)
            return HF_NONE;
    return found;
}

static void write_function(const subject *s, uint32_t node)
{
    hf_frame frame = frame_at(s, node);
    hf_text name = hf_bare_kind(frame);
    hf_sink_write(s->out,
                  hf_text_is(name, "anonymous") ? hf_text_of("an anonymous function") : name);
    if (!frame.file.length)
        return;
    hf_sink_puts(s->out, " (");
    hf_write_location(s->out, &s->explainer->newest->files, frame.file, frame.line);
    hf_sink_putc(s->out, ')');
}

/* "2,100 listeners calling onUpdate (server.js:14)"; false if `counted` is HF_NONE. */
static bool say_count(const subject *s, uint32_t counted, const char *things, const char *verb)
{
    if (counted == HF_NONE)
        return false;
    hf_sink_printf(s->out, "%s %s", hf_count_text(objects_now(s, counted)).text, things);
    if (verb && s->callback != HF_NONE) {
        hf_sink_printf(s->out, " %s ", verb);
        write_function(s, s->callback);
    }
    return true;
}

/* A timeout's `_repeat` is null; an interval's is a number, which seldom has a node. */
static bool is_interval(const subject *s, uint32_t timers)
{
    const hf_heap *heap = s->explainer->newest;
    uint32_t step = s->explainer->last_steps[timers];
    if (step == HF_NONE)
        return false;
    uint32_t period = hf_follow(heap->graph, heap->reach.steps[step].node, HF_EDGE_PROPERTY,
                                HF_WORD_TIMER_REPEAT);
    return period == HF_NONE || heap->graph->type[period] == HF_NODE_NUMBER;
}

static bool timers(const subject *s)
{
    uint32_t found = find_entry(s, has_kind, "Timeout");
    if (found != HF_NONE)
        return say_count(s, found,
                         is_interval(s, found) ? "uncleared intervals" : "pending timeouts",
                         "calling");
    return say_count(s, find_entry(s, has_kind, "DOMTimer"), "uncleared timers", "calling");
}

static bool emitter_listeners(const subject *s)
{
    if (s->path.count < 2 || !slot_has(frame_at(s, s->path.items[1]), "._events"))
        return false;
    hf_text event = hf_parse_label(frame_at(s, s->leak->site)).name;
    char *things = event.length ? hf_format("listeners for '%.*s'", HF_TEXT_ARGS(event))
                                : hf_format("listeners");
    bool said = say_count(s, s->leak->entries, things, "calling");
    hf_free(things);
    return said;
}

static bool target_listeners(const subject *s)
{
    uint32_t found = find_entry(s, kind_ends, "EventListener");
    if (found == HF_NONE && find(s, &s->path, slot_has, "[kEvents]") != HF_NONE)
        found = s->leak->entries;
    return say_count(s, found, "event listeners that were never removed,", "calling");
}

static bool observers(const subject *s)
{
    return say_count(s, find_entry(s, kind_ends, "Observer"),
                     "observers that were never disconnected,", "calling");
}

static bool suspended_calls(const subject *s)
{
    uint32_t found = find(s, &s->contents, kind_ends, HF_SUSPENDED_SUFFIX);
    for (size_t i = s->contents.count; i-- > 0;) { /* the outermost caller has the most to say */
        hf_frame frame = frame_at(s, s->contents.items[i]);
        if (kind_ends(frame, HF_SUSPENDED_SUFFIX) &&
            hf_kind_of_script(frame.file) == HF_KIND_APP_CODE) {
            found = s->contents.items[i];
            break;
        }
    }
    if (found == HF_NONE)
        return false;
    hf_frame frame = frame_at(s, found);
    if (frame.line == 1 && hf_text_is(hf_bare_kind(frame), "anonymous")) { /* a module's own code */
        say_count(s, found, "copies of the ES module ", NULL);
        hf_write_location(s->out, &s->explainer->newest->files, frame.file, 0);
        hf_sink_puts(s->out, ": each URL that is imported stays loaded");
        return true;
    }
    say_count(s, found, "calls of ", NULL);
    write_function(s, found);
    hf_sink_puts(s->out, " that are still waiting, each with its local variables");
    return true;
}

static bool reactions(const subject *s)
{
    if (!s->contents.count || !has_kind(frame_at(s, s->contents.items[0]), HF_REACTION_FRAME))
        return false;
    return say_count(s, s->contents.items[0],
                     "reactions (then, await or Promise.race) on a promise that never settles",
                     NULL);
}

static bool async_stores(const subject *s)
{
    static const char *const signs[] = {"kResourceStore", "context_frame", "ContextFrame"};
    for (size_t i = 0; i < HF_COUNT(signs); i++) {
        uint32_t found = find(s, &s->contents, slot_has, signs[i]);
        if (found != HF_NONE)
            return say_count(
                s, found,
                "AsyncLocalStorage stores, kept by async resources made while they were current",
                NULL);
    }
    return false;
}

static bool weak_values(const subject *s)
{
    if (find(s, &s->path, slot_has, HF_WEAK_VALUE_SLOT) == HF_NONE &&
        find_entry(s, slot_has, HF_WEAK_VALUE_SLOT) == HF_NONE)
        return false;
    hf_sink_puts(s->out, "WeakMap values, which live as long as their keys do");
    return true;
}

static bool detached_dom(const subject *s)
{
    uint32_t found = find(s, &s->contents, kind_starts, HF_DETACHED_PREFIX "<");
    if (found == HF_NONE)
        return false;
    hf_text kind = hf_parse_label(frame_at(s, found)).kind;
    char *things = hf_format("%.*s elements that are out of the document, with their trees",
                             HF_TEXT_ARGS(hf_text_drop(kind, strlen(HF_DETACHED_PREFIX))));
    say_count(s, found, things, NULL);
    hf_free(things);
    return true;
}

/* The average size now of the frame's objects, if they are most of the leak; else 0. */
static int64_t size_if_dominant(const subject *s, uint32_t node)
{
    size_t count = s->explainer->history->count;
    if (node == HF_NONE || objects_now(s, node) == 0)
        return 0;
    const int64_t *bytes = s->explainer->growth->data_bytes + node * count;
    bool dominant =
        bytes[count - 1] - bytes[0] > (s->leak->bytes[count - 1] - s->leak->bytes[0]) / 2;
    return dominant ? bytes[count - 1] / objects_now(s, node) : 0;
}

static bool slices(const subject *s)
{
    uint32_t parents = find(s, &s->contents, slot_has, HF_SLICED_SLOT);
    int64_t size = size_if_dominant(s, parents);
    if (!size || !say_count(s, parents, "strings of", NULL))
        return false;
    hf_sink_printf(s->out,
                   " about %s are pinned by slices of them; keep a copy of the slice instead",
                   hf_bytes_text(size).text);
    return true;
}

static bool views(const subject *s)
{
    enum { LARGE_BYTES = 4096 };
    uint32_t buffers = find(s, &s->contents, has_kind, "ArrayBuffer");
    int64_t size = size_if_dominant(s, buffers);
    if (size < LARGE_BYTES || frame_at(s, s->tree->parent[buffers]).kind != HF_KIND_BUFFER ||
        !say_count(s, buffers, "buffers of", NULL))
        return false;
    hf_sink_printf(s->out,
                   " about %s, outside the V8 heap; a view, however small, pins all of its buffer",
                   hf_bytes_text(size).text);
    return true;
}

static bool open_handles(const subject *s)
{
    if (!s->path.count || !hf_text_is(frame_at(s, HF_LAST(&s->path)).name, HF_HANDLES_FRAME) ||
        s->leak->entries == HF_NONE)
        return false;
    char *things = hf_format("%.*s objects that native code keeps until they are closed%s",
                             HF_TEXT_ARGS(hf_parse_label(frame_at(s, s->leak->entries)).kind),
                             s->callback == HF_NONE ? "" : ",");
    say_count(s, s->leak->entries, things, "with");
    hf_free(things);
    return true;
}

static bool performance_entries(const subject *s)
{
    return say_count(s, find_entry(s, kind_starts, "Performance"),
                     "performance entries that were never cleared (clearMarks, clearMeasures)",
                     NULL);
}

static bool animation_frames(const subject *s)
{
    return find(s, &s->path, has_kind, "ScriptedAnimationController") != HF_NONE &&
           say_count(s, s->leak->entries, "requestAnimationFrame callbacks", "calling");
}

/* An id or a class is in the source; other attributes may be users' data. */
static void write_tag(hf_sink *out, hf_text name)
{
    static const char *const attributes[] = {" class=\"", " id=\""};
    hf_text rest = name;
    hf_text tag = hf_text_split(&rest, ' ');
    hf_sink_write(out, hf_text_split(&tag, '>'));
    for (size_t i = 0; i < HF_COUNT(attributes); i++) {
        rest = hf_text_drop(name, hf_text_find(name, hf_text_of(attributes[i])));
        if (hf_text_consume(&rest, attributes[i])) {
            hf_text value = hf_text_clip(hf_text_split(&rest, '"'), 60);
            hf_sink_printf(out, "%s%.*s\"", attributes[i], HF_TEXT_ARGS(value));
            break;
        }
    }
    hf_sink_putc(out, '>');
}

/* Named by the nearest element, from one of the new nodes up, that has a class or an id. */
static bool attached_dom(const subject *s)
{
    enum { HIGHEST = 8 };
    const hf_heap *heap = s->explainer->newest;
    uint32_t step =
        s->leak->entries == HF_NONE ? HF_NONE : s->explainer->last_steps[s->leak->entries];
    if (step == HF_NONE || heap->program->roles[heap->reach.steps[step].node] != HF_ROLE_DOM)
        return false;
    say_count(s, s->leak->entries, "nodes that are added to the document and never removed", NULL);
    for (int up = 0; step != HF_NONE && up < HIGHEST; up++, step = heap->reach.steps[step].parent) {
        hf_text name = hf_node_text(heap->graph, heap->reach.steps[step].node);
        if (hf_text_starts(name, "<") &&
            (hf_text_contains(name, " class=\"") || hf_text_contains(name, " id=\""))) {
            write_tag(hf_sink_reset(s->holder), name);
            break;
        }
    }
    return true;
}

/* Goes from the farthest link to the one before it. A variable on the way is the one to clear. */
static bool chain(const subject *s)
{
    enum { LONGEST_LINK = 16 };
    const hf_heap *heap = s->explainer->newest;
    uint32_t step =
        s->leak->entries == s->leak->site ? s->explainer->last_steps[s->leak->site] : HF_NONE;
    if (step == HF_NONE)
        return false;
    uint32_t frame = heap->owners.frame_of[heap->reach.steps[step].node];
    hf_slot_cache slots = {0};
    hf_slot link = {HF_SLOT_NONE, HF_NONE};
    bool closed = false;
    for (int hops = 0; !closed && hops < LONGEST_LINK && heap->reach.steps[step].parent != HF_NONE;
         hops++) {
        hf_slot slot = hf_slot_of(&slots, &heap->reach, step);
        link = slot.name != HF_NONE && link.kind != HF_SLOT_VARIABLE ? slot : link;
        step = heap->reach.steps[step].parent;
        uint32_t node = heap->reach.steps[step].node;
        closed = hf_bits_has(heap->owners.named, node) && heap->owners.frame_of[node] == frame;
    }
    hf_slot_cache_clear(&slots);
    if (!closed || link.name == HF_NONE)
        return false;
    say_count(s, s->leak->entries, "links in a chain, each keeping the next through ", NULL);
    hf_write_slot(s->out, heap->graph, link);
    if (link.kind == HF_SLOT_VARIABLE) {
        hf_sink_puts(s->holder, HF_PATH_SEPARATOR);
        hf_write_slot(s->holder, heap->graph, link);
    }
    return true;
}

/* The first that fits is used. */
static bool (*const patterns[])(const subject *s) = {
    timers,
    emitter_listeners,
    target_listeners,
    observers,
    reactions,
    suspended_calls,
    async_stores,
    weak_values,
    detached_dom,
    attached_dom,
    slices,
    views,
    performance_entries,
    animation_frames,
    open_handles,
    chain,
};

static void gather(subject *s)
{
    enum { MOST_FRAMES = 200 };
    const hf_children *children = &s->explainer->children;
    for (uint32_t at = s->leak->site; at != HF_ROOT; at = s->tree->parent[at])
        HF_PUSH(&s->path, at);
    if (s->leak->entries == HF_NONE)
        return;
    HF_PUSH(&s->contents, s->leak->entries);
    int64_t added = objects_now(s, s->leak->entries) - s->leak->entry_counts[0];
    for (size_t i = 0; i < s->contents.count; i++) {
        uint32_t node = s->contents.items[i];
        hf_frame frame = frame_at(s, node);
        if (s->callback == HF_NONE && frame.kind == HF_KIND_FUNCTION &&
            hf_kind_of_script(frame.file) == HF_KIND_APP_CODE)
            s->callback = node;
        for (uint32_t at = children->first[node];
             at < children->first[node + 1] && s->contents.count < MOST_FRAMES; at++) {
            uint32_t child = children->nodes[at];
            if (objects_now(s, child) - objects_in(s, child, 0) > added / 10)
                HF_PUSH(&s->contents, child);
        }
    }
}

/* What to look for in the source, when the holder is the runtime's: the app's own function. */
static void stand_in(const hf_recognition *out, const subject *s)
{
    uint32_t named = s->callback;
    for (size_t i = 0; named == HF_NONE && i < s->contents.count; i++)
        if (frame_at(s, s->contents.items[i]).file.length &&
            frame_at(s, s->contents.items[i]).kind == HF_KIND_OBJECT)
            named = s->contents.items[i];
    if (named == HF_NONE)
        return;
    hf_frame frame = frame_at(s, named);
    hf_text name = hf_bare_kind(frame);
    if (hf_kind_of_script(frame.file) == HF_KIND_APP_CODE)
        hf_write_location(out->location, &s->explainer->newest->files, frame.file, frame.line);
    if (hf_text_is(name, "anonymous") || hf_text_equal(name, hf_sink_contents(out->holder)))
        return;
    uint32_t timer = find_entry(s, has_kind, "Timeout");
    uint32_t keeper = timer != HF_NONE ? timer : find_entry(s, kind_ends, "Observer");
    if (keeper != HF_NONE && named == s->callback)
        hf_sink_write(hf_sink_reset(out->holder), hf_parse_label(frame_at(s, keeper)).kind);
    hf_sink_puts(out->holder, HF_PATH_SEPARATOR);
    hf_sink_write(out->holder, name);
}

void hf_recognize(const hf_recognition *out, const hf_explainer *explainer, const hf_leak *leak)
{
    subject s = {explainer,           explainer->history->tree, leak,
                 .callback = HF_NONE, .out = out->nature,       .holder = out->holder};
    gather(&s);
    for (size_t i = 0; i < HF_COUNT(patterns) && !patterns[i](&s);)
        i++;
    if (hf_text_ends(hf_sink_contents(out->nature), ","))
        out->nature->length--;
    if (!out->location->length)
        stand_in(out, &s);
    hf_free(s.path.items);
    hf_free(s.contents.items);
}
