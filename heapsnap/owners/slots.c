#include "heapsnap/owners/slots.h"

#include "js/code.h"

void hf_slot_cache_clear(hf_slot_cache *cache)
{
    hf_key_cache_clear(&cache->keys);
}

static bool is_data_key(hf_slot_cache *cache, const hf_program *program, uint32_t name)
{
    return !program->show_strings && hf_is_data_key(&cache->keys, program->graph, name);
}

static hf_slot unnamed(hf_slot_type type)
{
    return (hf_slot){type, HF_NONE};
}

static hf_slot property_slot(hf_slot_cache *cache, const hf_program *program, uint32_t holder,
                             hf_anchor_type anchor, uint32_t edge)
{
    uint32_t name = program->graph->edge_name[edge];
    if (is_data_key(cache, program, name))
        return unnamed(HF_SLOT_KEY);
    if (anchor == HF_ANCHOR_MODULE)
        return (hf_slot){HF_SLOT_MODULE_PROPERTY, name};
    bool is_entry = !program->show_strings && anchor != HF_ANCHOR_GLOBAL &&
                    hf_is_dictionary_entry(&cache->keys, program->graph, holder, edge);
    return is_entry ? unnamed(HF_SLOT_KEY) : (hf_slot){HF_SLOT_PROPERTY, name};
}

static hf_slot_type internal_slot(const hf_graph *graph, uint32_t holder, uint32_t edge)
{
    hf_word word = hf_edge_word(graph, edge);
    if (hf_node_is_string(graph, holder))
        return word == HF_WORD_PARENT ? HF_SLOT_SLICED : HF_SLOT_PIECE;
    switch (word) {
    case HF_WORD_TABLE:
    case HF_WORD_ELEMENTS:
        return HF_SLOT_ELEMENT;
    case HF_WORD_BOUND_ARGUMENT:
    case HF_WORD_BOUND_THIS:
    case HF_WORD_BOUND_FUNCTION:
        return HF_SLOT_BOUND;
    case HF_WORD_REGISTERS:
    case HF_WORD_RECEIVER:
        return HF_SLOT_LOCAL;
    case HF_WORD_REACTIONS:
        return hf_node_word(graph, hf_edge_to(graph, edge)) == HF_WORD_REACTION ? HF_SLOT_NONE
                                                                                : HF_SLOT_RESULT;
    default:
        return HF_SLOT_NONE;
    }
}

static hf_slot slot_of_edge(hf_slot_cache *cache, const hf_program *program, uint32_t holder,
                            hf_anchor_type anchor, uint32_t edge)
{
    const hf_graph *graph = program->graph;
    hf_role role = program->roles[holder];
    if (role == HF_ROLE_ROOT || hf_role_is_engine(role))
        return unnamed(HF_SLOT_NONE);
    switch (hf_edge_type_of(graph, edge)) {
    case HF_EDGE_VARIABLE:
        return (hf_slot){HF_SLOT_VARIABLE, graph->edge_name[edge]};
    case HF_EDGE_PROPERTY:
        return property_slot(cache, program, holder, anchor, edge);
    case HF_EDGE_ELEMENT: /* native objects number their fields */
        return unnamed(graph->type[holder] == HF_NODE_NATIVE ? HF_SLOT_NONE : HF_SLOT_ELEMENT);
    case HF_EDGE_PAIR_KEY:
    case HF_EDGE_PAIR_TABLE:
        return unnamed(HF_SLOT_WEAK_VALUE);
    default:
        return unnamed(internal_slot(graph, holder, edge));
    }
}

hf_slot hf_slot_of_edge(hf_slot_cache *cache, const hf_program *program, uint32_t holder,
                        uint32_t edge)
{
    return slot_of_edge(cache, program, holder, HF_ANCHOR_UNREACHABLE, edge);
}

/* An identifier is the source's. But in `export { x as "any text" }`, the name may be data. */
static hf_slot slot_of_anchor(hf_slot_cache *cache, const hf_program *program, hf_anchor anchor)
{
    if (anchor.type != HF_ANCHOR_EXPORT)
        return unnamed(HF_SLOT_NONE);
    hf_text name = hf_graph_string(program->graph, anchor.name);
    return hf_leading_word(name).length < name.length && is_data_key(cache, program, anchor.name)
               ? unnamed(HF_SLOT_KEY)
               : (hf_slot){HF_SLOT_VARIABLE, anchor.name};
}

hf_slot hf_slot_of(hf_slot_cache *cache, const hf_reach *reach, uint32_t step)
{
    enum { MOST_STORES = 3 };
    hf_step at = reach->steps[step];
    for (int stores = 0; stores <= MOST_STORES && at.edge != HF_NONE; stores++) {
        if (at.parent == HF_NONE)
            return slot_of_anchor(cache, reach->program, hf_step_anchor(reach, at));
        hf_step holder = reach->steps[at.parent];
        hf_anchor_type anchor =
            holder.parent == HF_NONE ? hf_step_anchor(reach, holder).type : HF_ANCHOR_UNREACHABLE;
        hf_slot slot = slot_of_edge(cache, reach->program, holder.node, anchor, at.edge);
        if (slot.type != HF_SLOT_NONE || reach->program->roles[holder.node] != HF_ROLE_STORE)
            return slot;
        at = holder;
    }
    return unnamed(HF_SLOT_NONE);
}

hf_frame hf_in_slot(hf_frame frame, const hf_graph *graph, hf_slot slot)
{
    frame.slot = slot.type;
    frame.slot_name = hf_graph_string(graph, slot.name);
    hf_text description;
    if (slot.type != HF_SLOT_VARIABLE && hf_parse_symbol_key(&description, frame.slot_name)) {
        frame.slot = slot.type == HF_SLOT_PROPERTY ? HF_SLOT_SYMBOL : HF_SLOT_MODULE_SYMBOL;
        frame.slot_name = description.length ? description : hf_text_of("symbol");
    }
    if (frame.slot == HF_SLOT_VARIABLE && frame.type == HF_FRAME_FUNCTION &&
        hf_text_equal(frame.slot_name, frame.class_name)) {
        frame.slot = HF_SLOT_NONE;
        frame.slot_name.length = 0;
    }
    return frame;
}

void hf_write_slot(hf_sink *out, const hf_graph *graph, hf_slot slot)
{
    hf_frame_write_slot(out, hf_in_slot((hf_frame){0}, graph, slot));
}
