/* Whether the source limits how many entries a leak's holder can have. */
#include "heapsnap/hash_table.h"
#include "heapsnap/leaks/places/places.h"
#include "js/bounds.h"

typedef struct {
    hf_spot spot;
    int64_t most_entries, most_weight;
} bound;

#define NO_BOUND ((bound){HF_NO_SPOT, 0, 0})

/* Of several bounds, the largest number is the one that can still hold. */
static void consider_trims(bound *best, hf_sources *sources, uint32_t script,
                           const hf_indexes *accesses)
{
    hf_js_bounds trims = {0};
    hf_find_trims(&trims, hf_script_index(sources, script), accesses);
    for (size_t i = 0; i < trims.count; i++) {
        bound trim = {{script, trims.items[i].token},
                      trims.items[i].most_entries,
                      trims.items[i].most_weight};
        if (!hf_spot_is_idle(sources, trim.spot) &&
            (best->spot.token == HF_NONE || trim.most_entries > best->most_entries))
            *best = trim;
    }
    hf_free(trims.items);
}

static bound find_trim(hf_sources *sources, const hf_spots *mentions, unsigned depth)
{
    bound best = NO_BOUND;
    hf_indexes accesses = {0};
    for (size_t i = 0; i < mentions->count; i++) {
        hf_spot mention = mentions->items[i];
        hf_find_accesses(&accesses, hf_script_index(sources, mention.script), mention.token, depth);
        if (i + 1 == mentions->count || mentions->items[i + 1].script != mention.script) {
            consider_trims(&best, sources, mention.script, &accesses);
            accesses.count = 0;
        }
    }
    hf_free(accesses.items);
    return best;
}

static hf_spot declaration_of_slot(const hf_inspection *q, uint32_t step)
{
    hf_slot slot = hf_slot_at(q, step);
    uint32_t holder = hf_holder_step(q, step);
    if (slot.type == HF_SLOT_VARIABLE)
        return hf_declaration_at(q, step);
    return slot.type == HF_SLOT_PROPERTY && slot.name != HF_NONE && holder != HF_NONE
               ? hf_field_of(q->explainer->sources, q->steps[holder].node,
                             hf_graph_string(q->graph, slot.name))
               : HF_NO_SPOT;
}

/* A cache's limit covers its own tables, and not what grows inside one of its entries. */
static bound find_option(const hf_inspection *q, uint32_t step, bool is_trimmed)
{
    enum { DEEPEST_TABLE = 5 };
    for (int up = 0; step != HF_NONE && up < DEEPEST_TABLE; up++, step = hf_holder_step(q, step)) {
        hf_slot_type slot = hf_slot_at(q, step).type;
        if (slot == HF_SLOT_ELEMENT || slot == HF_SLOT_KEY || slot == HF_SLOT_WEAK_VALUE)
            break;
        hf_spot spot = declaration_of_slot(q, step);
        if (spot.token == HF_NONE)
            continue;
        hf_js_bound option = hf_bound_at_declaration(
            hf_script_index(q->explainer->sources, spot.script), spot.token, is_trimmed);
        if (option.token != HF_NONE)
            return (bound){{spot.script, option.token}, option.most_entries, option.most_weight};
    }
    return NO_BOUND;
}

/* Of one holder, in the newest snapshot. Numbers are no objects, so they cannot be counted. */
static int64_t count_entries(const hf_inspection *q)
{
    const hf_finding *f = q->out;
    if (q->leak->entries == HF_NONE)
        return 0;
    uint32_t container = q->steps[q->container].node;
    uint32_t table = q->is_chain ? HF_NONE : hf_field(q->graph, container, HF_WORD_TABLE);
    if (table == HF_NONE)
        return hf_count_now(q, q->leak->entries) / HF_MAX(f->holder_count, 1);
    bool is_map = !hf_text_ends(hf_describe_node(q, container).class_name, "Set");
    hf_entries entries = hf_read_table(q->explainer->heap->program, table, is_map);
    hf_free(entries.items);
    return (int64_t)entries.count;
}

static int64_t bytes_of_one_holder(const hf_finding *f)
{
    return f->bytes[f->snapshot_count - 1] / HF_MAX(f->holder_count, 1);
}

/* The most that one number takes in an array or a table, just after that has doubled its room. */
static int64_t most_number_bytes(const hf_inspection *q)
{
    enum { IN_ARRAY = 16, IN_TABLE = 64 };
    hf_frame container = hf_describe_node(q, q->steps[q->container].node);
    return hf_frame_is_instance(container, HF_ORIGIN_LANGUAGE, "Array") ? IN_ARRAY : IN_TABLE;
}

static bool is_exceeded(const hf_inspection *q)
{
    enum { OVERSHOOT_ONE_IN = 10 }; /* a cache may be trimmed only now and then */
    const hf_finding *f = q->out;
    int64_t least =
        f->bound.entries ? f->bound.entries : bytes_of_one_holder(f) / most_number_bytes(q);
    int64_t most = f->bound.most_entries;
    return most && least > most + most / OVERSHOOT_ONE_IN + 1;
}

/*
 * A weight is most often a text's length, and texts take up to two bytes a letter, with some more
 * for the entry. Past that, either the limit does not work or its unit is unknown.
 */
static bool outweighs(const hf_finding *f, int64_t most_weight)
{
    enum { MOST_BYTES_A_UNIT = 4 };
    return most_weight && bytes_of_one_holder(f) / MOST_BYTES_A_UNIT > most_weight;
}

void hf_find_bound(const hf_inspection *q, uint32_t step, const hf_spots *mentions, unsigned depth)
{
    hf_sources *sources = q->explainer->sources;
    bound found = find_trim(sources, mentions, depth);
    if (!found.most_entries) {
        bound option = find_option(q, step, found.spot.token != HF_NONE);
        /* A package trims by its option, so without that option it does not trim at all. */
        if (option.spot.token != HF_NONE ||
            hf_kind_of_script(hf_line_of_spot(sources, found.spot).path) != HF_KIND_APP_CODE)
            found = option;
    }
    hf_finding *f = q->out;
    if (f->cause == HF_CAUSE_STRING) /* its length is a weight */
        found = (bound){found.spot, 0, found.most_entries};
    if (found.spot.token == HF_NONE || outweighs(f, found.most_weight))
        return;
    f->bound.place = hf_place_of_line(q, hf_line_of_spot(sources, found.spot), found.spot);
    f->bound.most_entries = found.most_entries;
    f->bound.entries = count_entries(q);
    f->bound.is_exceeded = is_exceeded(q);
}
