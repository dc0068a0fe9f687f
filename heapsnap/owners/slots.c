#include "heapsnap/owners/slots.h"

#include "js/code.h"

enum { FEWEST_KEYS = 16, MANY_KEYS = 64, COUNTLESS_KEYS = 1024 };
enum { UNJUDGED, IS_NAME, IS_DATA };

void hf_slot_cache_clear(hf_slot_cache *cache)
{
    hf_map_clear(&cache->dictionaries);
    hf_free(cache->key_verdicts);
    cache->key_verdicts = NULL;
}

static bool has_digit(hf_text key)
{
    for (size_t i = 0; i < key.length; i++)
        if (hf_is_digit(key.data[i]))
            return true;
    return false;
}

static uint64_t class_key(const hf_graph *graph, uint32_t node)
{
    uint32_t type = hf_node_is_string(graph, node) ? HF_NODE_STRING : graph->type[node];
    return hf_pair(type, type == HF_NODE_OBJECT ? graph->name[node] : 0);
}

/*
 * Many properties, nearly all of one class. Functions make an API, and a few plain words a record.
 */
static bool judge_dictionary(const hf_graph *graph, uint32_t node)
{
    uint64_t leader = 0;
    size_t count = 0;
    size_t numbered = 0;
    size_t lead = 0; /* Boyer and Moore's majority vote */
    HF_FOR_EDGES (edge, graph, node) {
        if (hf_edge_type_of(graph, edge) != HF_EDGE_PROPERTY)
            continue;
        if (++count == COUNTLESS_KEYS)
            return true;
        numbered += has_digit(hf_edge_text(graph, edge));
        uint64_t key = class_key(graph, hf_edge_to(graph, edge));
        leader = lead ? leader : key;
        lead += key == leader ? 1 : (size_t)-1;
    }
    if (count >= FEWEST_KEYS && numbered * 5 >= count * 4)
        return true;
    size_t alike = 0;
    HF_FOR_EDGES (edge, graph, node)
        alike += hf_edge_type_of(graph, edge) == HF_EDGE_PROPERTY &&
                 class_key(graph, hf_edge_to(graph, edge)) == leader;
    uint64_t type = leader >> 32;
    return count >= MANY_KEYS && alike * 5 >= count * 4 &&
           (type == HF_NODE_OBJECT || type == HF_NODE_STRING);
}

static bool could_be_dictionary(const hf_graph *graph, uint32_t node)
{
    return graph->first_edge[node + 1] - graph->first_edge[node] >= FEWEST_KEYS &&
           graph->location[node] == HF_NONE; /* else it is an instance of a class */
}

bool hf_is_dictionary(const hf_graph *graph, uint32_t node)
{
    return could_be_dictionary(graph, node) && judge_dictionary(graph, node);
}

static bool is_dictionary(hf_slot_cache *cache, const hf_graph *graph, uint32_t node)
{
    if (!could_be_dictionary(graph, node))
        return false;
    uint64_t *verdict = hf_map_slot(&cache->dictionaries, node);
    if (*verdict == HF_MAP_ABSENT)
        *verdict = judge_dictionary(graph, node);
    return *verdict;
}

static bool is_data_key(hf_slot_cache *cache, const hf_program *program, uint32_t name)
{
    const hf_graph *graph = program->graph;
    if (program->show_strings)
        return false;
    if (!cache->key_verdicts)
        cache->key_verdicts = HF_NEW_ZEROED(uint8_t, hf_strings_count(&graph->strings));
    if (cache->key_verdicts[name] == UNJUDGED)
        cache->key_verdicts[name] =
            hf_key_is_data(hf_graph_string(graph, name)) ? IS_DATA : IS_NAME;
    return cache->key_verdicts[name] == IS_DATA;
}

static hf_slot unnamed(hf_slot_type type)
{
    return (hf_slot){type, HF_NONE};
}

static hf_slot property_slot(hf_slot_cache *cache, const hf_program *program, uint32_t holder,
                             hf_anchor_type anchor, uint32_t name)
{
    const hf_graph *graph = program->graph;
    if (anchor == HF_ANCHOR_MODULE)
        return is_data_key(cache, program, name) ? unnamed(HF_SLOT_KEY)
                                                 : (hf_slot){HF_SLOT_MODULE_PROPERTY, name};
    bool is_key = graph->word[name] != HF_WORD_PROTO && !program->show_strings &&
                  ((anchor != HF_ANCHOR_GLOBAL && is_dictionary(cache, graph, holder)) ||
                   is_data_key(cache, program, name));
    return is_key ? unnamed(HF_SLOT_KEY) : (hf_slot){HF_SLOT_PROPERTY, name};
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
        return property_slot(cache, program, holder, anchor, graph->edge_name[edge]);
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
