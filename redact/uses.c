#include "redact/uses.h"

#include "heapsnap/owners/components.h"
#include "heapsnap/owners/modules.h"

static bool is_one_of(hf_text name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (hf_text_is(name, names[i]))
            return true;
    return false;
}

/* V8 names these by their type. Other engines write out their values. */
static hf_text_use use_of_primitive(hf_text name)
{
    static const char *const types[] = {
        "(concatenated string)",
        "(sliced string)",
        "heap number",
        "smi number",
        "number",
        "int",
        "bool",
        "symbol",
        "private symbol",
        "bigint",
    };
    return is_one_of(name, types, HF_COUNT(types)) ? HF_USE_BOOKKEEPING : HF_USE_VALUE;
}

static bool has_system_prefix(hf_text name)
{
    (void)hf_text_consume(&name, "Detached ");
    return hf_text_starts(name, "system / ");
}

static hf_text_use use_of_code(const hf_graph *graph, uint32_t node)
{
    hf_text name = hf_node_text(graph, node);
    if (has_system_prefix(name) || !hf_function_name(name).length)
        return HF_USE_ENGINE;
    if (hf_field(graph, node, HF_WORD_SOURCE) != HF_NONE)
        return HF_USE_ADDRESS;
    bool is_tag =
        hf_text_starts(name, "(") && hf_field(graph, node, HF_WORD_NAME_OR_SCOPE_INFO) == HF_NONE;
    return is_tag ? HF_USE_ENGINE : HF_USE_FUNCTION;
}

static bool is_element(hf_text name)
{
    (void)hf_text_consume(&name, "Detached ");
    return hf_text_starts(name, "<");
}

static hf_text_use use_by_type(const hf_graph *graph, uint32_t node)
{
    hf_text name = hf_node_text(graph, node);
    switch (graph->type[node]) {
    case HF_NODE_OBJECT:
        if (has_system_prefix(name))
            return HF_USE_ENGINE;
        return is_element(name) && hf_text_contains(name, " ") ? HF_USE_ELEMENT : HF_USE_CLASS;
    case HF_NODE_CLOSURE:
        return HF_USE_FUNCTION;
    case HF_NODE_CODE:
        return use_of_code(graph, node);
    case HF_NODE_NATIVE:
        return is_element(name) ? HF_USE_ELEMENT : HF_USE_ENGINE;
    case HF_NODE_HIDDEN:
    case HF_NODE_STORAGE:
    case HF_NODE_SYNTHETIC:
    case HF_NODE_SHAPE:
        return HF_USE_ENGINE;
    case HF_NODE_NUMBER:
    case HF_NODE_ROPE:
    case HF_NODE_SLICE:
    case HF_NODE_SYMBOL:
    case HF_NODE_BIGINT:
        return use_of_primitive(name);
    default:
        return HF_USE_VALUE;
    }
}

/* Some strings name files, exports and components. Equal strings go with them, to stay equal. */
typedef struct {
    const hf_graph *graph;
    uint8_t *of_string; /* an hf_text_use, which starts as HF_USE_VALUE */
    hf_exports exports;
} naming_strings;

static void note_string(naming_strings *found, uint32_t node, hf_text_use use)
{
    if (node != HF_NONE && found->graph->type[node] == HF_NODE_STRING)
        found->of_string[found->graph->name[node]] = (uint8_t)use;
}

static void note_module(naming_strings *found, uint32_t node)
{
    const hf_graph *graph = found->graph;
    hf_word word = hf_node_word(graph, node);
    if (word == HF_WORD_ES_MODULE) {
        hf_find_exports(&found->exports, graph, node);
        for (size_t i = 0; i < found->exports.count; i++)
            found->of_string[found->exports.items[i].name] = HF_USE_FUNCTION;
    } else if (word == HF_WORD_MODULE &&
               hf_follow(graph, node, HF_EDGE_PROPERTY, HF_WORD_EXPORTS) != HF_NONE) {
        note_string(found, hf_follow(graph, node, HF_EDGE_PROPERTY, HF_WORD_FILENAME),
                    HF_USE_ADDRESS);
    } else if (word == HF_WORD_BUILTIN_MODULE || word == HF_WORD_NATIVE_MODULE) {
        note_string(found, hf_follow(graph, node, HF_EDGE_PROPERTY, HF_WORD_ID), HF_USE_ADDRESS);
    }
}

static void note_components(naming_strings *found)
{
    hf_bits *none_detached = hf_bits_new(found->graph->node_count);
    hf_components components = hf_find_components(found->graph, none_detached);
    for (size_t i = 0; i < components.all.count; i++)
        if (components.all.items[i].name != HF_NONE)
            found->of_string[components.all.items[i].name] = HF_USE_CLASS;
    hf_components_clear(&components);
    hf_free(none_detached);
}

static void spare_naming_strings(uint8_t *uses, const hf_graph *graph)
{
    naming_strings found = {graph, HF_NEW_ZEROED(uint8_t, hf_strings_count(&graph->strings)), {0}};
    note_components(&found);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        bool is_script = graph->type[node] == HF_NODE_CODE &&
                         (uses[node] == HF_USE_ADDRESS ||
                          hf_text_starts(hf_node_text(graph, node), "system / Script"));
        if (is_script)
            note_string(&found, hf_field(graph, node, HF_WORD_NAME), HF_USE_ADDRESS);
        else if (graph->type[node] != HF_NODE_STRING)
            note_module(&found, node);
    }
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (graph->type[node] == HF_NODE_STRING)
            uses[node] = found.of_string[graph->name[node]];
    hf_free(found.of_string);
    hf_free(found.exports.items);
}

static bool is_engines_number(const hf_graph *graph, uint32_t node)
{
    return hf_text_is(hf_node_text(graph, node), "int") ||
           hf_text_is(hf_node_text(graph, node), "bool");
}

static void set_number_use(uint8_t *uses, const hf_graph *graph, uint32_t number, hf_text_use use)
{
    uint32_t digits = hf_field(graph, number, HF_WORD_VALUE);
    if (digits != HF_NONE && !hf_wide_get(&graph->size, digits))
        uses[digits] = (uint8_t)use;
}

/* V8 writes out its own counts and flags too. Those stay, unless the program shares their digits.
 */
static void spare_engines_numbers(uint8_t *uses, const hf_graph *graph)
{
    bool has_any = false;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (graph->type[node] == HF_NODE_NUMBER && is_engines_number(graph, node)) {
            set_number_use(uses, graph, node, HF_USE_BOOKKEEPING);
            has_any = true;
        }
    }
    for (uint32_t node = 0; has_any && node < graph->node_count; node++) {
        if (graph->type[node] == HF_NODE_NUMBER && !is_engines_number(graph, node))
            set_number_use(uses, graph, node, HF_USE_VALUE);
        else if (hf_node_is_string(graph, node))
            set_number_use(uses, graph, hf_field(graph, node, HF_WORD_HASH), HF_USE_HASH);
    }
}

uint8_t *hf_find_node_uses(const hf_graph *graph)
{
    uint8_t *uses = HF_NEW_ZEROED(uint8_t, graph->node_count);
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (graph->type[node] != HF_NODE_STRING)
            uses[node] = (uint8_t)use_by_type(graph, node);
    spare_naming_strings(uses, graph);
    spare_engines_numbers(uses, graph);
    return uses;
}

hf_text_use hf_edge_use(const hf_graph *graph, uint32_t edge, bool is_entry)
{
    switch (hf_edge_type_of(graph, edge)) {
    case HF_EDGE_VARIABLE:
        return HF_USE_VARIABLE;
    case HF_EDGE_INTERNAL:
    case HF_EDGE_SHORTCUT:
    case HF_EDGE_WEAK:
        return HF_USE_ENGINE;
    default:
        return is_entry ? HF_USE_DATA_KEY : HF_USE_KEY;
    }
}

void hf_find_runtime_names(hf_strings *names, const hf_graph *graph)
{
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint32_t shared =
            graph->type[node] == HF_NODE_CLOSURE ? hf_field(graph, node, HF_WORD_SHARED) : HF_NONE;
        if (shared == HF_NONE)
            continue;
        uint32_t script = hf_script_of_shared(graph, shared);
        if (script == HF_NONE ||
            hf_text_starts(hf_without_system_prefix(hf_node_text(graph, script)), "node:"))
            hf_strings_intern(names, hf_node_text(graph, node));
    }
    for (uint32_t string = 0; string < hf_strings_count(&graph->strings); string++)
        if (hf_word_is_exact(graph->word[string]))
            hf_strings_intern(names, hf_graph_string(graph, string));
}
