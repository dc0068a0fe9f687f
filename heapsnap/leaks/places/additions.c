/* Which statement adds to a leak's holder. */
#include "heapsnap/leaks/places/places.h"
#include "heapsnap/source/uses.h"

enum { MOST_WRITES = 3 };

static hf_write_type write_type_of(const hf_inquiry *q, uint32_t node)
{
    hf_frame frame = hf_describe_node(q, node);
    if (hf_field(q->graph, node, HF_WORD_TABLE) != HF_NONE)
        return hf_text_ends(frame.class_name, "Set") ? HF_WRITE_SET : HF_WRITE_MAP;
    if (frame.kind == HF_KIND_STRING || frame.kind == HF_KIND_BUFFER)
        return HF_WRITE_VALUE;
    return frame.kind == HF_KIND_COLLECTION ? HF_WRITE_ARRAY : HF_WRITE_DICTIONARY;
}

static void find_slot_writers(hf_spots *out, const hf_inquiry *q, uint32_t step,
                              hf_write_shape shape)
{
    hf_slot slot = hf_slot_at(q, step);
    if (slot.type == HF_SLOT_VARIABLE) {
        hf_spot declaration = hf_declaration_at(q, step);
        if (declaration.token != HF_NONE)
            hf_find_variable_writers(out, q->scene->sources, declaration, shape);
        return;
    }
    uint32_t holder = hf_holder_step(q, step);
    if (slot.name == HF_NONE || holder == HF_NONE)
        return;
    hf_field_query field = {q->steps[holder].node, hf_graph_string(q->graph, slot.name), false,
                            hf_package_in_path(hf_nearest_file(q, step))};
    field.is_symbol = hf_parse_symbol_key(&field.name, field.name);
    hf_find_field_writers(out, q->scene->sources, q->scene->heap, field, shape);
    if (out->count || field.package.length)
        return;
    /* A package may keep its table on the global, or on an object that the app gave it. */
    field.package = hf_package_in_path(hf_contents_file(q));
    if (field.package.length)
        hf_find_field_writers(out, q->scene->sources, q->scene->heap, field, shape);
}

static bool is_new(const hf_inquiry *q, uint32_t step)
{
    return step != HF_NONE && hf_slot_at(q, step).name != HF_NONE &&
           hf_node_id(q->graph, q->steps[step].node) >= q->least_new_id;
}

/* A chain grows at its head if that is one of its newest links, and else at its far end. */
static uint32_t growing_end(const hf_inquiry *q, uint32_t head)
{
    if (!is_new(q, head))
        return q->link;
    /* In `view = { render() {…} }`, the link is the function, and what is assigned is `view`. */
    uint32_t holder = hf_holder_step(q, head);
    return hf_slot_at(q, head).type == HF_SLOT_PROPERTY && is_new(q, holder) ? holder : head;
}

/* Taking a link out of a list assigns to its neighbours too. */
static bool is_in_removal(hf_sources *sources, hf_spot spot)
{
    hf_syntax code = hf_script_syntax(sources, spot.script);
    hf_sink function = {0};
    hf_write_enclosing_name(&function, code, code.outline->tokens.items[spot.token].block);
    bool removes = hf_name_undoes(hf_sink_contents(&function));
    hf_sink_free(&function);
    return removes;
}

/*
 * What is replaced again and again was also set once, as the program or its object started. Says
 * whether any is likely to add; if none is, all are given.
 */
static bool find_assignments(hf_spots *out, const hf_inquiry *q, uint32_t step)
{
    hf_sources *sources = q->scene->sources;
    if (step != HF_NONE)
        find_slot_writers(out, q, step, (hf_write_shape){HF_WRITE_VALUE, 0});
    size_t kept = 0;
    for (size_t i = 0; i < out->count; i++)
        if (!hf_spot_is_cold(sources, out->items[i]) && !is_in_removal(sources, out->items[i]))
            out->items[kept++] = out->items[i];
    out->count = kept ? kept : out->count;
    return kept > 0;
}

/* A queue that has turned over is new at both ends. It grows by its link, if anything sets that. */
static void find_chain_writers(hf_spots *out, const hf_inquiry *q, uint32_t head)
{
    if (q->is_all_new && find_assignments(out, q, q->link))
        return;
    out->count = 0;
    (void)find_assignments(out, q, growing_end(q, head));
}

static void find_container_writers(hf_spots *out, const hf_inquiry *q, uint32_t head)
{
    enum { DEEPEST = 2 };
    bool is_chain = q->is_chain && q->container == q->scene->first_steps[q->leak->entries];
    if (is_chain && q->out->keeper.cause != HF_CAUSE_WEAK_VALUES) {
        find_chain_writers(out, q, head);
        return;
    }
    uint32_t step = q->container;
    hf_write_shape shape = {write_type_of(q, q->steps[step].node), 0};
    for (; step != HF_NONE && hf_slot_at(q, step).name == HF_NONE; step = hf_holder_step(q, step))
        if (shape.type != HF_WRITE_VALUE && ++shape.depth > DEEPEST)
            return;
    if (shape.type == HF_WRITE_VALUE)
        (void)find_assignments(out, q, step);
    else if (step != HF_NONE)
        find_slot_writers(out, q, step, shape);
}

void hf_find_function_handovers(hf_spots *out, const hf_inquiry *q, uint32_t function,
                                const char *callees)
{
    hf_spot spot = function == HF_NONE
                       ? HF_NO_SPOT
                       : hf_spot_of_node(q->scene->sources, hf_function_behind(q->graph, function));
    if (spot.token == HF_NONE)
        return;
    const hf_outline *outline = hf_script_syntax(q->scene->sources, spot.script).outline;
    hf_indexes tokens = {0};
    uint32_t block = outline->tokens.items[spot.token].block;
    if (block)
        hf_find_handovers(&tokens, outline, block, callees ? callees : " ");
    for (size_t i = 0; i < tokens.count; i++)
        if (!callees || hf_is_listed(hf_token_text(outline, tokens.items[i]), callees))
            HF_PUSH(out, (hf_spot){spot.script, tokens.items[i]});
    hf_free(tokens.items);
}

const char *hf_registrars(hf_cause cause)
{
    static const char *const lists[HF_CAUSE_COUNT] = {
        [HF_CAUSE_LISTENERS] =
            " on once addListener prependListener prependOnceListener addEventListener ",
        [HF_CAUSE_TIMERS] = " setTimeout setInterval ",
        [HF_CAUSE_OBSERVERS] =
            " ResizeObserver MutationObserver IntersectionObserver PerformanceObserver ",
        [HF_CAUSE_ANIMATION_FRAMES] = " requestAnimationFrame ",
        [HF_CAUSE_REACTIONS] = " then catch finally ",
        [HF_CAUSE_PROMISE_CHAIN] = " then catch finally ",
    };
    return lists[cause];
}

/* A browser's snapshot does not have the event's name, but `addEventListener('resize', f)` does. */
static void read_event_name(const hf_inquiry *q, hf_spot call)
{
    const hf_outline *outline = hf_script_syntax(q->scene->sources, call.script).outline;
    hf_text name = hf_string_at(outline, call.token + 2);
    if (hf_is_event_name(name) && hf_token_is(outline, call.token + 3, ","))
        q->out->keeper.subject = hf_text_copy(name);
}

static void find_registrations(hf_spots *out, const hf_inquiry *q)
{
    hf_cause_facts keeper = q->out->keeper;
    hf_find_function_handovers(out, q, q->callback, hf_registrars(keeper.cause));
    if (out->count || keeper.cause != HF_CAUSE_LISTENERS || !keeper.subject)
        return;
    /* In `this.listener = this.onTick.bind(this)`, the function goes on under another name. */
    hf_sources *sources = q->scene->sources;
    hf_find_subscriptions(out, sources, hf_script_of_node(sources, q->callback),
                          hf_registrars(keeper.cause), hf_text_of(keeper.subject));
}

static void find_performance_calls(hf_spots *out, const hf_inquiry *q)
{
    const char *entries = q->out->entry_class ? q->out->entry_class : "";
    if (strcmp(entries, "PerformanceMark") == 0)
        hf_find_calls(out, q->scene->sources, "performance", "mark");
    else if (strcmp(entries, "PerformanceMeasure") == 0)
        hf_find_calls(out, q->scene->sources, "performance", "measure");
}

static void find_writers(hf_spots *out, const hf_inquiry *q, uint32_t head)
{
    const hf_cause_facts *keeper = &q->out->keeper;
    hf_sources *sources = q->scene->sources;
    if (hf_registrars(keeper->cause))
        find_registrations(out, q);
    else if (keeper->cause == HF_CAUSE_CSS_RULES)
        hf_find_calls(out, sources, NULL, "insertRule");
    else if (keeper->cause == HF_CAUSE_PERFORMANCE_ENTRIES)
        find_performance_calls(out, q);
    else if (keeper->cause == HF_CAUSE_MODULES && strcmp(keeper->subject, "import") == 0)
        hf_find_computed_imports(out, sources);
    else if (keeper->cause == HF_CAUSE_HANDLES)
        hf_find_constructions(out, sources, keeper->subject);
    else if (keeper->cause != HF_CAUSE_ATTACHED_DOM && keeper->cause != HF_CAUSE_CONSOLE &&
             q->container != HF_NONE)
        find_container_writers(out, q, head);
    if (keeper->cause == HF_CAUSE_LISTENERS && !keeper->subject && out->count == 1)
        read_event_name(q, out->items[0]);
}

void hf_find_additions(const hf_inquiry *q, uint32_t head)
{
    hf_finding *f = q->out;
    hf_spots spots = {0};
    find_writers(&spots, q, head);
    f->writes = hf_lines_of(q, &spots, MOST_WRITES);
    hf_free(spots.items);
    if (f->writes.count == 1) {
        f->grows_at = f->writes.items[--f->writes.count];
        f->evidence = HF_EVIDENCE_SOURCE;
    }
}
