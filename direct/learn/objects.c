/* Learns the instance types and fields that the reader interprets, and that no constant gives. */
#include "direct/learn/lesson.h"

/* The fields that we want are among the first of their objects. */
enum { SEARCH_BYTES = 128 };

/* Whether a node has the field at this offset. Some nodes cannot tell. */
typedef enum { NO, YES, SILENT } opinion;
typedef opinion field_test(hf_lesson *lesson, uint32_t node, hf_offset offset, const char *name);

/* The offsets at which some node of the type has the field, and none lacks it. */
static hf_fit fit_field(hf_lesson *lesson, uint16_t type, field_test *test, const char *name)
{
    const hf_indexes *nodes = &lesson->sample.of_type[type];
    hf_fit fit = {0};
    for (int offset = HF_WORD_BYTES; offset < SEARCH_BYTES; offset += (int)sizeof(uint32_t)) {
        opinion all = SILENT;
        for (size_t i = 0; i < nodes->count && all != NO; i++) {
            const hf_sample_object *object = &lesson->sample.objects[nodes->items[i]];
            if (object->is_read_only)
                continue;
            opinion one = (uint64_t)offset < object->bytes
                              ? test(lesson, nodes->items[i], (hf_offset)offset, name)
                              : NO;
            all = one == SILENT ? all : one;
        }
        if (all == YES)
            hf_fit_offer(&fit, offset);
    }
    return fit;
}

static hf_offset learn_field(hf_lesson *lesson, uint16_t type, field_test *test, const char *name)
{
    return hf_lesson_offset(lesson, fit_field(lesson, type, test, name), name);
}

static opinion is_named_edge(hf_lesson *lesson, uint32_t node, hf_offset offset, const char *name)
{
    const hf_graph *graph = lesson->sample.graph;
    HF_FOR_EDGES (edge, graph, node) {
        uint32_t target = hf_edge_to(graph, edge);
        if (hf_text_is(hf_edge_text(graph, edge), name) && lesson->sample.objects[target].address)
            return hf_sample_field(&lesson->sample, node, offset) == target ? YES : NO;
    }
    return SILENT;
}

static uint32_t type_of_field(hf_lesson *lesson, uint32_t node, uint64_t offset)
{
    return hf_sample_type(&lesson->sample, hf_sample_field(&lesson->sample, node, offset));
}

static opinion is_name(hf_lesson *lesson, uint32_t node, hf_offset offset, const char *name)
{
    (void)name;
    return type_of_field(lesson, node, offset) <= lesson->layout->type.symbol ? YES : NO;
}

static opinion is_global(hf_lesson *lesson, uint32_t node, hf_offset offset, const char *name)
{
    (void)name;
    return type_of_field(lesson, node, offset) == lesson->layout->type.global_object ? YES : NO;
}

static opinion is_uncompiled(hf_lesson *lesson, uint32_t node, hf_offset offset, const char *name)
{
    (void)name;
    uint32_t type = type_of_field(lesson, node, offset);
    return hf_type_is_in(lesson->layout->type.uncompiled_data, type) ? YES : SILENT;
}

static opinion is_array(hf_lesson *lesson, uint32_t node, hf_offset offset, const char *name)
{
    (void)name;
    return type_of_field(lesson, node, offset) == lesson->layout->type.array ? YES : SILENT;
}

static opinion is_script_id(hf_lesson *lesson, uint32_t node, hf_offset offset, const char *name)
{
    (void)name;
    hf_sample *sample = &lesson->sample;
    const hf_graph *graph = sample->graph;
    if (!graph->location || graph->location[node] == HF_NONE)
        return SILENT;
    uint32_t shared = hf_sample_field(sample, node, lesson->layout->at.function.shared);
    uint32_t script = hf_sample_field(sample, shared, lesson->layout->at.shared.script);
    if (hf_sample_type(sample, script) != lesson->layout->type.script)
        return SILENT;
    uint32_t id = graph->scripts.items[graph->locations.items[graph->location[node]].script].id;
    return hf_sample_u32(sample, sample->objects[script].address + offset) == id ? YES : NO;
}

/* The snapshot gives a script's id only in the locations of its functions. */
static hf_offset learn_script_id(hf_lesson *lesson)
{
    const hf_indexes *functions = &lesson->sample.of_type[lesson->layout->type.functions.first];
    hf_fit fit = {0};
    for (int offset = HF_WORD_BYTES; offset < SEARCH_BYTES; offset += (int)sizeof(uint32_t)) {
        size_t i = 0;
        while (i < functions->count &&
               is_script_id(lesson, functions->items[i], (hf_offset)offset, NULL) != NO)
            i++;
        if (i == functions->count)
            hf_fit_offer(&fit, offset);
    }
    return hf_lesson_offset(lesson, fit, "a script's id");
}

static bool has_edge(const hf_graph *graph, uint32_t node, hf_edge_type type)
{
    HF_FOR_EDGES (edge, graph, node)
        if (hf_edge_type_of(graph, edge) == type)
            return true;
    return false;
}

static void learn_types(hf_lesson *lesson)
{
    const hf_graph *graph = lesson->sample.graph;
    hf_instance_types *types = &lesson->layout->type;
    hf_fit ephemerons = {0};
    hf_fit native_context = {0};
    types->functions.first = HF_TYPE_LIMIT - 1;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint16_t type = lesson->sample.objects[node].type;
        if (!lesson->sample.objects[node].address)
            continue;
        if (graph->type[node] == HF_NODE_CLOSURE && type != types->bound_function) {
            types->functions.first = HF_MIN(types->functions.first, type);
            types->functions.last = HF_MAX(types->functions.last, type);
        }
        if (has_edge(graph, node, HF_EDGE_PAIR_TABLE))
            hf_fit_offer(&ephemerons, type);
        if (hf_type_is_in(types->contexts, type) &&
            hf_text_starts(hf_node_text(graph, node), "system / NativeContext"))
            hf_fit_offer(&native_context, type);
    }
    types->ephemeron_table = (uint16_t)hf_lesson_settle(lesson, ephemerons, "a WeakMap's table");
    types->native_context = (uint16_t)hf_lesson_settle(lesson, native_context, "native contexts");
}

/* The bits that no public symbol has at this offset, or 0 unless each private one has any. */
static uint32_t private_bits(hf_lesson *lesson, uint64_t offset)
{
    hf_sample *sample = &lesson->sample;
    const hf_indexes *symbols = &sample->of_type[lesson->layout->type.symbol];
    uint32_t in_public = 0;
    uint32_t in_private = 0;
    for (size_t i = 0; i < symbols->count; i++)
        if (sample->graph->type[symbols->items[i]] == HF_NODE_SYMBOL)
            in_public |= hf_sample_u32(sample, sample->objects[symbols->items[i]].address + offset);
    for (size_t i = 0; i < symbols->count; i++) {
        uint32_t bits = hf_sample_u32(sample, sample->objects[symbols->items[i]].address + offset);
        if (sample->graph->type[symbols->items[i]] != HF_NODE_SYMBOL && !(bits & ~in_public))
            return 0;
        in_private |= bits & ~in_public;
    }
    return in_private;
}

/* The bits that the symbols of all private members have, and that some other private one lacks. */
static uint32_t class_member_bits(hf_lesson *lesson)
{
    hf_sample *sample = &lesson->sample;
    const hf_object_layout *at = &lesson->layout->at;
    const hf_indexes *symbols = &sample->of_type[lesson->layout->type.symbol];
    uint32_t in_all_members = at->symbol.private_mask;
    uint32_t in_all_private = UINT32_MAX;
    for (size_t i = 0; i < symbols->count; i++) {
        uint32_t node = symbols->items[i];
        uint32_t name = hf_sample_field(sample, node, at->symbol.name);
        uint32_t bits = hf_sample_u32(sample, sample->objects[node].address + at->symbol.flags);
        if (!(bits & at->symbol.private_mask))
            continue;
        in_all_private &= bits;
        if (name != HF_NONE && hf_text_starts(hf_node_text(sample->graph, name), "#"))
            in_all_members &= bits;
    }
    return in_all_members & ~in_all_private;
}

static void learn_symbols(hf_lesson *lesson)
{
    hf_object_layout *at = &lesson->layout->at;
    hf_fit flags = {0};
    for (hf_offset offset = HF_WORD_BYTES; offset < at->symbol.name; offset += sizeof(uint32_t))
        if (private_bits(lesson, offset))
            hf_fit_offer(&flags, offset);
    at->symbol.flags = hf_lesson_offset(lesson, flags, "a symbol's flags");
    at->symbol.private_mask = private_bits(lesson, at->symbol.flags);
    at->symbol.class_member_mask = class_member_bits(lesson);
}

/* The word that holds the target of an edge, or 0 unless there is exactly one. */
static uint64_t word_of_edge(hf_sample *sample, uint32_t node, uint32_t edge)
{
    hf_fit word = {0};
    for (uint64_t i = 1; i < sample->objects[node].bytes / HF_WORD_BYTES; i++)
        if (hf_sample_field(sample, node, i * HF_WORD_BYTES) == hf_edge_to(sample->graph, edge))
            hf_fit_offer(&word, (int64_t)i);
    return hf_fit_is_unique(word) ? (uint64_t)word.value : 0;
}

/* How many words lie between a context's header and its variables, or HF_NONE if it cannot tell. */
static uint32_t extension_words(hf_lesson *lesson, uint32_t context, uint32_t scope, uint64_t names)
{
    hf_sample *sample = &lesson->sample;
    const hf_graph *graph = sample->graph;
    uint32_t first_name = hf_sample_field(sample, scope, names);
    if (first_name == HF_NONE)
        return HF_NONE;
    HF_FOR_EDGES (edge, graph, context) {
        if (hf_edge_type_of(graph, edge) != HF_EDGE_VARIABLE ||
            !hf_text_equal(hf_edge_text(graph, edge), hf_node_text(graph, first_name)))
            continue;
        uint64_t word = word_of_edge(sample, context, edge);
        return word ? (uint32_t)(word - HF_CONTEXT_HEADER_WORDS) : HF_NONE;
    }
    return HF_NONE;
}

/* Only one bit of a ScopeInfo's first word tells, for every context, whether it has an extension.
 */
static void learn_scopes(hf_lesson *lesson)
{
    hf_sample *sample = &lesson->sample;
    hf_layout *layout = lesson->layout;
    hf_fit name_table = {0};
    uint64_t bits = UINT64_MAX;
    for (uint32_t node = 0; node < sample->graph->node_count; node++) {
        if (!hf_type_is_in(layout->type.contexts, sample->objects[node].type) ||
            !has_edge(sample->graph, node, HF_EDGE_VARIABLE))
            continue;
        uint32_t scope = hf_sample_field(sample, node, HF_CONTEXT_SCOPE_WORD * HF_WORD_BYTES);
        if (hf_sample_type(sample, scope) != layout->type.scope_info)
            continue;
        uint64_t address = sample->objects[scope].address;
        uint64_t names = layout->at.scope.names;
        if (!(hf_sample_word(sample, address + names) & 1))
            names += HF_WORD_BYTES; /* a module's scope has a count first */
        uint32_t type = type_of_field(lesson, scope, names);
        uint32_t extension = extension_words(lesson, node, scope, names);
        uint64_t flags = hf_sample_word(sample, address + HF_WORD_BYTES);
        if (type != HF_NONE && type > layout->type.symbol)
            hf_fit_offer(&name_table, type);
        else if (extension != HF_NONE)
            bits &= extension == 0 ? ~flags : extension == 1 ? flags : 0;
    }
    layout->type.name_to_index_table =
        (uint16_t)hf_lesson_settle(lesson, name_table, "a scope's table of names");
    if (!hf_lesson_require(lesson, __builtin_popcountll(bits) == 1, "a context's extension"))
        return;
    int bit = __builtin_ctzll(bits);
    layout->at.scope.flags = (hf_offset)(HF_WORD_BYTES + bit / 32 * 4);
    layout->at.scope.has_extension = (hf_bit_field){1U << bit % 32, (uint8_t)(bit % 32)};
}

static void learn_habits(hf_lesson *lesson)
{
    const hf_graph *graph = lesson->sample.graph;
    const hf_instance_types *types = &lesson->layout->type;
    hf_snapshot_habits *habits = &lesson->layout->habits;
    habits->read_only_is_free = true;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        const hf_sample_object *object = &lesson->sample.objects[node];
        uint64_t bytes = hf_wide_get(&graph->size, node);
        if (object->is_read_only)
            habits->read_only_is_free &= bytes == 0;
        else if (object->address && object->type < types->first_nonstring)
            habits->counts_external_text |= bytes > object->bytes;
    }
    HF_FOR_EDGES (edge, graph, graph->root)
        habits->user_root_is_context |=
            lesson->sample.objects[hf_edge_to(graph, edge)].type == types->native_context;
}

void hf_learn_objects(hf_lesson *lesson)
{
    const hf_instance_types *types = &lesson->layout->type;
    hf_object_layout *at = &lesson->layout->at;
    learn_types(lesson);
    at->cell.value = learn_field(lesson, types->property_cell, is_named_edge, "value");
    at->cell.name = learn_field(lesson, types->property_cell, is_name, "a property cell's name");
    at->accessors.getter = learn_field(lesson, types->accessor_pair, is_named_edge, "getter");
    at->accessors.setter = learn_field(lesson, types->accessor_pair, is_named_edge, "setter");
    at->weak_cell.target = learn_field(lesson, types->weak_cell, is_named_edge, "target");
    at->weak_cell.holdings = learn_field(lesson, types->weak_cell, is_array, "holdings");
    at->shared.data = learn_field(lesson, types->shared_info, is_uncompiled, "a function's data");
    at->native_context_global =
        learn_field(lesson, types->native_context, is_global, "the global object");
    at->script.id = learn_script_id(lesson);
    learn_symbols(lesson);
    learn_scopes(lesson);
    learn_habits(lesson);
}
