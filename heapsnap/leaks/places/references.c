/* Each hold is explained as a finding of its own would be, and the most telling one leads. */
#include "heapsnap/leaks/references.h"

#include "heapsnap/leaks/merge.h"
#include "heapsnap/leaks/places/places.h"
#include "heapsnap/owners/labels.h"
#include "heapsnap/select/frames.h"
#include "heapsnap/source/mentions.h"
#include "heapsnap/verdict/known.h"

static uint32_t step_of(const hf_heap *heap, uint32_t node)
{
    uint32_t step = 0;
    while (heap->reach.steps[step].node != node)
        step++;
    return step;
}

static hf_frame slot_frame(const hf_inspection *q, uint32_t from, uint32_t edge)
{
    return hf_in_slot(
        (hf_frame){0}, q->graph,
        hf_slot_of_edge(&q->explainer->slots, q->explainer->heap->program, from, edge));
}

/* The exports of `node:http` go by the name that every program gives them. */
static void write_object(hf_sink *out, const hf_inspection *q, uint32_t node)
{
    const hf_owners *owners = &q->explainer->heap->owners;
    uint32_t frame = owners->frame_of[node];
    hf_frame own = hf_profile_node_frame(owners->profile, frame);
    hf_text file = hf_profile_node_frame(owners->profile, owners->profile->parent[frame]).file;
    if (own.slot == HF_SLOT_MODULE_PROPERTY && hf_text_consume(&file, "node:"))
        hf_sink_write(out, file);
    else if (own.type == HF_FRAME_GLOBAL)
        hf_sink_puts(out, "globalThis");
    else
        hf_write_holder_name(out, owners->profile, frame);
}

/*
 * A variable is named by itself. One that links a chain exists in every link, so its holder is
 * written before it.
 */
static void write_reference(hf_sink *out, const hf_inspection *q, uint32_t from, uint32_t edge,
                            bool is_link)
{
    hf_frame slot = slot_frame(q, from, edge);
    if (slot.slot != HF_SLOT_VARIABLE || is_link)
        write_object(out, q, from);
    if (slot.slot == HF_SLOT_VARIABLE && hf_text_equal(hf_sink_contents(out), slot.slot_name))
        return;
    hf_sink_puts(out, slot.slot == HF_SLOT_VARIABLE && is_link ? HF_PATH_SEPARATOR : "");
    hf_frame_write_slot(out, slot);
}

static void append_name(hf_sink *out, hf_text name)
{
    if (name.length)
        hf_sink_printf(out, HF_PATH_SEPARATOR "%.*s", HF_TEXT_ARGS(name));
}

static hf_text function_name(const hf_inspection *q, uint32_t function)
{
    return function == HF_NONE || hf_node_word(q->graph, function) == HF_WORD_EMPTY
               ? (hf_text){0}
               : hf_describe_node(q, function).class_name;
}

static bool is_runtimes(const hf_inspection *q, hf_hold hold)
{
    return hold.type == HF_HOLD_RUNTIME ||
           q->explainer->heap->program->roles[hold.from] == HF_ROLE_ROOT;
}

static char *name_of(const hf_inspection *q, hf_hold hold)
{
    hf_sink name = {0};
    if (is_runtimes(q, hold)) {
        hf_frame_write_class(
            &name, hf_describe_node(q, hold.type == HF_HOLD_RUNTIME ? hold.from : hold.to));
        append_name(&name, function_name(q, hold.function));
    } else if (hold.type == HF_HOLD_CHAIN) {
        write_reference(&name, q, hold.head, hold.head_edge, false);
        append_name(&name, function_name(q, hold.function));
        hf_frame link = slot_frame(q, hold.from, hold.edge);
        append_name(&name, link.slot == HF_SLOT_VARIABLE ? link.slot_name : (hf_text){0});
    } else if (hold.type == HF_HOLD_LINK) {
        write_reference(&name, q, hold.from, hold.edge, true);
    } else {
        write_object(&name, q, hold.from);
    }
    return hf_sink_take(&name);
}

static void set_line(const hf_inspection *q, hf_text path, uint32_t line, hf_evidence evidence)
{
    if (!line || q->out->grows_at.path)
        return;
    q->out->grows_at = hf_place_new(&q->explainer->heap->files, path, line, (hf_text){0});
    q->out->evidence = evidence;
}

/* The statement that puts a wrapper in place is in the wrapper's file, and mostly defines it. */
static void place_chain(const hf_inspection *q, hf_hold hold)
{
    hf_line defined = hf_line_of_node(q->explainer->sources, hold.function);
    hf_text head = slot_frame(q, hold.head, hold.head_edge).slot_name;
    set_line(q, defined.path,
             hf_line_that_sets(defined.path, head, function_name(q, hold.function)),
             HF_EVIDENCE_SOURCE);
    set_line(q, defined.path, defined.line, HF_EVIDENCE_SNAPSHOT);
}

static void place_link(hf_inspection *q, hf_hold hold)
{
    uint32_t step = step_of(q->explainer->heap, hold.to);
    if (q->steps[step].edge != hold.edge)
        step = step_of(q->explainer->heap, hold.from);
    hf_find_declaration(q, step);
    hf_frame link = slot_frame(q, hold.from, hold.edge);
    hf_text path = hf_nearest_file(q, step);
    if (link.slot == HF_SLOT_PROPERTY)
        set_line(q, path, hf_line_that_sets(path, link.slot_name, (hf_text){0}),
                 HF_EVIDENCE_SOURCE);
    q->container = step;
}

/* What the runtime or an emitter keeps was given to it where its function is. */
static void place_entries(hf_inspection *q, hf_hold hold)
{
    hf_finding *f = q->out;
    const hf_owners *owners = &q->explainer->heap->owners;
    f->retention.cause = HF_CAUSE_COLLECTION;
    if (hf_is_timer(hf_describe_node(q, hold.from)))
        f->retention.cause = HF_CAUSE_TIMERS;
    else if (hf_is_event_list(owners->profile, owners->frame_of[hold.from]))
        f->retention.cause = HF_CAUSE_LISTENERS;
    if (!is_runtimes(q, hold))
        q->container = step_of(q->explainer->heap, hold.from);
    hf_find_declaration(q, q->container);
    hf_find_additions(q);
    const char *registrars = hf_describe_cause(f->retention.cause)->registrars;
    if (registrars && f->callback.place.path && !f->writes.count) {
        hf_text path = hf_text_of(f->callback.place.path);
        set_line(q, path, hf_line_that_calls(path, registrars), HF_EVIDENCE_SOURCE);
    }
}

/* Of a file that the runner has compiled, the function's name may still tell the line. */
static void define_by_name(hf_definition *out, const hf_inspection *q, uint32_t function)
{
    hf_define(out, q, function);
    if (out->name && out->place.path && !out->place.line)
        out->place.line = hf_line_that_declares(hf_text_of(out->place.path), hf_text_of(out->name));
}

static hf_finding explain_hold(hf_explainer *explainer, const hf_leak *leak, hf_hold hold)
{
    const hf_heap *heap = explainer->heap;
    hf_finding f = {.pile = HF_NONE, .entries = hf_frame_of_node(explainer, hold.to)};
    hf_leak holder = {.pile = leak->pile, .entries = HF_NONE};
    hf_inspection q = hf_inspection_open(explainer, &holder, (hf_indexes){0}, &f);
    q.container = HF_NONE;
    q.callback = hold.function;
    if (hold.function != HF_NONE && hf_describe_node(&q, hold.function).origin == HF_ORIGIN_APP)
        q.own_code = hold.function;
    f.holder = name_of(&q, hold);
    define_by_name(&f.callback, &q, q.callback);
    define_by_name(&f.own_code, &q, q.own_code);
    if (hold.type == HF_HOLD_CHAIN)
        place_chain(&q, hold);
    else if (hold.type == HF_HOLD_LINK)
        place_link(&q, hold);
    else
        place_entries(&q, hold);
    if (f.grows_at.path || f.own_code.place.line) { /* the line was found in the file as it is */
        hf_free(f.stale_file);
        f.stale_file = NULL;
    }
    hf_find_authors(&q, q.container);
    if (!f.package.name && f.callback.place.path && !f.grows_at.path)
        hf_finding_set_package(&f, hf_text_of(f.callback.place.path));

    uint32_t shown = hold.type == HF_HOLD_CHAIN ? hold.function : hold.from;
    hf_sink text = {0};
    hf_write_holder_path(&text, heap->owners.profile, heap->owners.frame_of[shown]);
    f.path = hf_sink_take(&text);
    hf_write_target(&text, heap->owners.profile, heap->owners.frame_of[shown]);
    f.target = hf_sink_take(&text);
    if (hold.type == HF_HOLD_CONTAINER && !is_runtimes(&q, hold))
        f.pile = hf_frame_of_node(explainer, hold.from); /* which the tracer can watch */
    hf_inspection_close(&q);
    return f;
}

static hf_place best_place(const hf_finding *f)
{
    if (f->grows_at.path)
        return f->grows_at;
    if (f->writes.count)
        return f->writes.items[0];
    return f->callback.place.path ? f->callback.place : f->declared;
}

/* A line of the user's own is the one to start with, and any line is better than none. */
static int usefulness(const hf_finding *f)
{
    return 2 * hf_place_is_in_app(best_place(f)) + (f->grows_at.path != NULL);
}

/*
 * An app's file that one freed realm has loaded, and no other: that is its test file. NULL if none.
 */
static char *example_file(const hf_heap *heap, const hf_generations *generations)
{
    const hf_scopes *scopes = &heap->program->scopes;
    enum { SEVERAL = HF_NONE - 1 };
    uint32_t file_count = hf_strings_count(&heap->files.paths);
    uint32_t *realm_of = hf_new_indexes(file_count);
    for (size_t i = 0; i < scopes->outermost.count; i++) {
        uint32_t scope = scopes->outermost.items[i];
        uint32_t file = hf_file_of_closure(&heap->files, heap->graph, scopes->closure[scope]);
        uint32_t realm = hf_field(heap->graph, scope, HF_WORD_PREVIOUS);
        if (file != HF_NONE)
            realm_of[file] = realm_of[file] == HF_NONE || realm_of[file] == realm ? realm : SEVERAL;
    }
    char *name = NULL;
    for (uint32_t number = 0; number < file_count && !name; number++) {
        hf_file file = hf_describe_file(&heap->files, number);
        if (file.kind == HF_KIND_APP_CODE && realm_of[number] < SEVERAL &&
            !hf_bits_has(generations->holds.survivors, realm_of[number]))
            name = hf_text_copy(file.name);
    }
    hf_free(realm_of);
    return name;
}

static char *class_names(const hf_profile *tree, const hf_indexes *frames)
{
    hf_sink names = {0};
    for (size_t i = 0; i < frames->count; i++) {
        hf_sink_puts(&names, i == 0 ? "" : i + 1 < frames->count ? ", " : " and ");
        hf_frame_write_class(&names, hf_profile_node_frame(tree, frames->items[i]));
    }
    return hf_sink_take(&names);
}

static hf_cause_facts facts_of(hf_explainer *explainer, const hf_generations *generations,
                               const hf_leak *leak)
{
    size_t count = explainer->history->count;
    hf_cause_facts facts = {.count = generations->holds.freed_count,
                            .each_bytes =
                                hf_gain(leak->bytes, count) / hf_gain(generations->counts, count)};
    if (!generations->family.has_realms) {
        facts.cause = HF_CAUSE_GENERATIONS;
        facts.subject = class_names(explainer->history->tree, &generations->classes);
        return facts;
    }
    facts.cause = HF_CAUSE_REALMS;
    facts.noun = hf_runs_tests(&explainer->heap->files) ? "test files" : "vm contexts";
    facts.subject = example_file(explainer->heap, generations);
    return facts;
}

static hf_reference reference_of(const hf_finding *f, hf_hold hold)
{
    return (hf_reference){.holder = hf_format("%s", f->holder),
                          .is_chain = hold.type == HF_HOLD_CHAIN || hold.type == HF_HOLD_LINK,
                          .place = hf_place_copy(best_place(f)),
                          .package = f->package.name ? hf_format("%s", f->package.name) : NULL};
}

hf_finding hf_explain_generations(hf_explainer *explainer, const hf_generations *generations,
                                  const hf_leak *leak)
{
    hf_finding lead = {0};
    hf_references references = {0};
    for (size_t i = 0; i < generations->holds.list.count; i++) {
        hf_finding f = explain_hold(explainer, leak, generations->holds.list.items[i]);
        HF_PUSH(&references, reference_of(&f, generations->holds.list.items[i]));
        if (i > 0 && usefulness(&f) <= usefulness(&lead)) {
            hf_finding_clear(&f);
            continue;
        }
        hf_finding_clear(&lead);
        lead = f;
        hf_reference first = references.items[0];
        references.items[0] = references.items[i];
        references.items[i] = first;
    }
    size_t count = lead.snapshot_count = explainer->history->count;
    lead.bytes = memcpy(HF_NEW(int64_t, count), leak->bytes, count * sizeof(int64_t));
    lead.entry_counts =
        memcpy(HF_NEW(int64_t, count), generations->counts, count * sizeof(int64_t));
    lead.references = references;
    hf_free(lead.retention.subject);
    lead.retention = facts_of(explainer, generations, leak);
    lead.cause = lead.retention.cause;
    return lead;
}
