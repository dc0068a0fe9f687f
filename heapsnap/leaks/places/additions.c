/* Which statement adds to a leak's holder. */
#include "heapsnap/leaks/places/places.h"
#include "js/calls.h"
#include "js/functions.h"

enum { MOST_WRITES = 3 };

static hf_write_type write_type_of(const hf_inspection *q, uint32_t node)
{
    hf_frame frame = hf_describe_node(q, node);
    if (hf_field(q->graph, node, HF_WORD_TABLE) != HF_NONE)
        return hf_text_ends(frame.class_name, "Set") ? HF_WRITE_SET : HF_WRITE_MAP;
    if (frame.kind == HF_KIND_STRING || frame.kind == HF_KIND_BUFFER)
        return HF_WRITE_VALUE;
    return frame.kind == HF_KIND_COLLECTION ? HF_WRITE_ARRAY : HF_WRITE_DICTIONARY;
}

static void find_slot_uses(hf_holder_uses *out, const hf_inspection *q, uint32_t step,
                           hf_write_shape shape)
{
    hf_slot slot = hf_slot_at(q, step);
    if (slot.type == HF_SLOT_VARIABLE) {
        hf_spot declaration = hf_declaration_at(q, step);
        if (declaration.token != HF_NONE)
            hf_find_variable_writers(out, q->explainer->sources, declaration, shape);
        return;
    }
    uint32_t holder = hf_holder_step(q, step);
    if (slot.name == HF_NONE || holder == HF_NONE)
        return;
    hf_field_query field = {q->steps[holder].node, hf_graph_string(q->graph, slot.name), false,
                            hf_package_in_path(hf_nearest_file(q, step))};
    field.is_symbol = hf_parse_symbol_key(&field.name, field.name);
    hf_find_field_writers(out, q->explainer->sources, q->explainer->heap, field, shape);
    if (out->writes.count || field.package.length)
        return;
    /* A package may keep its table on the global, or on an object that the app gave it. */
    field.package = hf_package_in_path(hf_contents_file(q));
    if (field.package.length)
        hf_find_field_writers(out, q->explainer->sources, q->explainer->heap, field, shape);
}

/* The same uses show whether what grows has a bound. */
static void find_slot_writers(hf_spots *out, const hf_inspection *q, uint32_t step,
                              hf_write_shape shape)
{
    hf_holder_uses uses = {0};
    find_slot_uses(&uses, q, step, shape);
    if (!q->is_chain)
        hf_find_bound(q, q->container, &uses.mentions, shape.depth);
    for (size_t i = 0; i < uses.writes.count; i++)
        HF_PUSH(out, uses.writes.items[i]);
    hf_holder_uses_clear(&uses);
}

static bool is_new(const hf_inspection *q, uint32_t step)
{
    return step != HF_NONE && hf_slot_at(q, step).name != HF_NONE &&
           hf_node_id(q->graph, q->steps[step].node) >= q->least_new_id;
}

/* A chain grows at its head if that is one of its newest links, and else at its far end. */
static uint32_t growing_end(const hf_inspection *q, uint32_t head)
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
    hf_write_enclosing_name(&function, code, hf_block_of(code.outline, spot.token));
    bool removes = hf_name_undoes(hf_sink_contents(&function));
    hf_sink_free(&function);
    return removes;
}

/*
 * Finds the assignments to a slot, without those that only give it its first value. Returns whether
 * any is left. If none is, *out has them all.
 */
static bool find_assignments(hf_spots *out, const hf_inspection *q, uint32_t step)
{
    hf_sources *sources = q->explainer->sources;
    if (step != HF_NONE)
        find_slot_writers(out, q, step, (hf_write_shape){HF_WRITE_VALUE, 0});
    size_t kept = 0;
    for (size_t i = 0; i < out->count; i++)
        if (!hf_spot_is_cold(sources, out->items[i]) && !is_in_removal(sources, out->items[i]))
            out->items[kept++] = out->items[i];
    out->count = kept ? kept : out->count;
    return kept > 0;
}

/*
 * If all of a queue's links are new, their ages do not tell which end grows. The statement that
 * sets a link is then the one that adds, if there is such a statement.
 */
static void find_chain_writers(hf_spots *out, const hf_inspection *q, uint32_t head)
{
    hf_find_bound(q, head, &(hf_spots){0}, 0);
    const uint32_t links[] = {q->half_links[0], q->half_links[1], q->link};
    for (size_t i = 0; q->is_all_new && i < HF_COUNT(links); i++) {
        out->count = 0;
        if (find_assignments(out, q, links[i]))
            return;
    }
    out->count = 0;

    (void)find_assignments(out, q, growing_end(q, head));
}

void hf_search_container(hf_spots *out, const hf_inspection *q)
{
    enum { DEEPEST = 2 };
    uint32_t step = q->container;
    if (step == HF_NONE)
        return;
    hf_write_shape shape = {write_type_of(q, q->steps[step].node), 0};
    for (; step != HF_NONE && hf_slot_at(q, step).name == HF_NONE; step = hf_holder_step(q, step))
        if (shape.type != HF_WRITE_VALUE && ++shape.depth > DEEPEST)
            return;
    if (shape.type == HF_WRITE_VALUE)
        (void)find_assignments(out, q, step);
    else if (step != HF_NONE)
        find_slot_writers(out, q, step, shape);
}

void hf_search_holder(hf_spots *out, const hf_inspection *q)
{
    if (q->is_chain && q->container != HF_NONE &&
        q->container == q->explainer->first_steps[q->leak->entries])
        find_chain_writers(out, q, hf_head_step(q));
    else
        hf_search_container(out, q);
}

void hf_find_function_handovers(hf_spots *out, const hf_inspection *q, uint32_t function,
                                const char *callees)
{
    hf_spot spot = function == HF_NONE ? HF_NO_SPOT
                                       : hf_spot_of_node(q->explainer->sources,
                                                         hf_function_behind(q->graph, function));
    if (spot.token == HF_NONE)
        return;
    const hf_js_index *index = hf_script_index(q->explainer->sources, spot.script);
    hf_indexes tokens = {0};
    uint32_t block = hf_block_of(index->outline, spot.token);
    if (block)
        hf_find_handovers(&tokens, index, block);
    for (size_t i = 0; i < tokens.count; i++)
        if (!callees || hf_is_listed(hf_token_text(index->outline, tokens.items[i]), callees))
            HF_PUSH(out, (hf_spot){spot.script, tokens.items[i]});
    hf_free(tokens.items);
}

void hf_search_registrations(hf_spots *out, const hf_inspection *q)
{
    hf_find_function_handovers(out, q, q->callback,
                               hf_describe_cause(q->out->retention.cause)->registrars);
}

void hf_search_nothing(hf_spots *out, const hf_inspection *q)
{
    (void)out;
    (void)q;
}

void hf_find_additions(const hf_inspection *q)
{
    hf_finding *f = q->out;
    hf_spots spots = {0};
    hf_describe_cause(f->retention.cause)->search(&spots, q);
    f->writes = hf_lines_of(q, &spots, MOST_WRITES);
    hf_free(spots.items);
    if (f->writes.count == 1) {
        f->grows_at = f->writes.items[--f->writes.count];
        f->evidence = HF_EVIDENCE_SOURCE;
    }
}
