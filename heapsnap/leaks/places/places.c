/* Turns what is known of a leak's code into lines to open. */
#include "heapsnap/leaks/places/places.h"
#include "js/functions.h"

/* Whether a minifier has moved the line into the function that starts at the spot. */
static bool is_inlined(const hf_inspection *q, hf_line line, hf_spot start)
{
    hf_line function = hf_line_of_spot(q->explainer->sources, start);
    return function.path.length &&
           (!hf_text_equal(function.path, line.path) || (line.line && function.line > line.line));
}

/* `outward` is whether to name the function around the one that the spot is in. */
static hf_place place_in_function(const hf_inspection *q, hf_line line, hf_spot spot, bool outward)
{
    if (!line.path.length)
        return (hf_place){0};
    hf_sink function = {0};
    if (spot.token != HF_NONE) {
        hf_syntax code = hf_script_syntax(q->explainer->sources, spot.script);
        uint32_t block = hf_block_of(code.outline, spot.token);
        const hf_block *blocks = code.outline->blocks.items;
        block = hf_named_block(code.outline, outward ? blocks[block].parent : block);
        if (block != HF_NONE && !is_inlined(q, line, (hf_spot){spot.script, blocks[block].start}))
            hf_write_enclosing_name(&function, code, block);
    }
    hf_place place =
        hf_place_new(&q->explainer->heap->files, line.path, line.line, hf_sink_contents(&function));
    if (line.is_stale && !q->out->stale_file)
        q->out->stale_file = hf_format("%s", place.file);
    hf_sink_free(&function);
    return place;
}

hf_place hf_place_of_line(const hf_inspection *q, hf_line line, hf_spot spot)
{
    return place_in_function(q, line, spot, false);
}

hf_places hf_lines_of(const hf_inspection *q, hf_spots *spots, size_t most)
{
    hf_places places = {0};
    bool is_useful = true;
    for (size_t i = 0; i < spots->count && is_useful; i++) {
        hf_place place = hf_place_of_line(
            q, hf_line_of_spot(q->explainer->sources, spots->items[i]), spots->items[i]);
        is_useful = place.line > 0;
        if (!is_useful || (places.count && hf_is_same_line(place, HF_LAST(&places))))
            hf_place_clear(&place);
        else
            HF_PUSH(&places, place);
        is_useful &= places.count <= most;
    }
    if (!is_useful)
        hf_places_clear(&places);
    spots->count = 0;
    return places;
}

uint32_t hf_function_behind(const hf_graph *graph, uint32_t node)
{
    uint32_t function = hf_field(graph, node, HF_WORD_FUNCTION);
    if (function == HF_NONE)
        function = hf_field(graph, node, HF_WORD_BOUND_FUNCTION);
    return function != HF_NONE && graph->location[function] != HF_NONE ? function : node;
}

void hf_define(hf_definition *out, const hf_inspection *q, uint32_t node)
{
    if (node == HF_NONE)
        return;
    node = hf_function_behind(q->graph, node);
    hf_spot spot = hf_spot_of_node(q->explainer->sources, node);
    out->is_class = q->graph->type[node] != HF_NODE_CLOSURE;
    out->place = place_in_function(q, hf_line_of_node(q->explainer->sources, node),
                                   out->is_class ? HF_NO_SPOT : spot, true);
    if (hf_node_word(q->graph, node) != HF_WORD_EMPTY)
        out->name = hf_text_copy(hf_describe_node(q, node).class_name);
}

uint32_t hf_head_step(const hf_inspection *q)
{
    if (q->is_headless)
        return HF_NONE;
    if (!q->is_chain)
        return q->container;
    hf_culprit culprit = {q->leak->pile, q->leak->entries, HF_NONE};
    return q->explainer->first_steps[hf_culprit_head(q->explainer->sizes->tree, culprit)];
}

/*
 * If a package's function is merely somewhere in the entries, its line would not help the user, so
 * only its file is given.
 */
static void define_callback(hf_definition *out, const hf_inspection *q)
{
    if (q->callback == HF_NONE || out->is_entry || q->out->retention.cause != HF_CAUSE_COLLECTION ||
        hf_describe_node(q, q->callback).origin != HF_ORIGIN_PACKAGE) {
        hf_define(out, q, q->callback);
        return;
    }
    hf_frame function = hf_describe_node(q, q->callback);
    out->place = hf_place_new(&q->explainer->heap->files, function.file, 0, (hf_text){0});
    out->name = hf_text_copy(function.class_name);
}

void hf_find_places(hf_inspection *inspection)
{
    const hf_inspection *q = inspection;
    define_callback(&q->out->callback, q);
    hf_define(&q->out->own_code, q, q->own_code);
    uint32_t head = hf_head_step(q);
    hf_find_declaration(q, head);
    hf_find_additions(q);
    hf_find_authors(q, head);
}
