#include "heapsnap/owners/kinds.h"

#include "heapsnap/devtools/classes.h"
#include "heapsnap/values.h"

enum { LONGEST_NAME = 100 };

typedef enum {
    FROM_TYPE,
    FROM_ROLE,
    FROM_CLASS,
    FROM_DETACHED_CLASS,
    FROM_FUNCTION,
    FROM_GENERATOR,
    FROM_SCOPE,
    FROM_TEXT,
} origin_type;

/* Identifies a kind without its text. */
typedef struct {
    origin_type type;
    uint32_t index, site;
} origin;

void hf_kinds_clear(hf_kinds *kinds)
{
    hf_free(kinds->all.items);
    hf_strings_clear(&kinds->names);
    hf_map_clear(&kinds->by_origin);
    hf_sink_free(&kinds->text);
    *kinds = (hf_kinds){0};
}

/* A bound function goes by the name of the one that it calls. */
static uint32_t unbound(const hf_graph *graph, uint32_t closure)
{
    uint32_t target = graph->site[closure] == HF_NONE
                          ? hf_field(graph, closure, HF_WORD_BOUND_FUNCTION)
                          : HF_NONE;
    return target != HF_NONE && graph->type[target] == HF_NODE_CLOSURE ? target : closure;
}

static origin origin_of(const hf_program *program, uint32_t node)
{
    const hf_graph *graph = program->graph;
    hf_role role = program->roles[node];
    uint32_t type = graph->type[node];
    if (role == HF_ROLE_SCOPE) {
        uint32_t closure = program->scopes.closure[node];
        return (origin){FROM_SCOPE, hf_scope_name(&program->scopes, graph, node),
                        closure == HF_NONE ? HF_NONE : graph->site[closure]};
    }
    if (role == HF_ROLE_BROWSER || hf_role_is_engine(role))
        return (origin){FROM_ROLE, role, HF_NONE};
    if (type == HF_NODE_CLOSURE) {
        uint32_t function = unbound(graph, node);
        return (origin){FROM_FUNCTION, graph->name[function], graph->site[function]};
    }
    if (type == HF_NODE_STRING && program->show_strings)
        return (origin){FROM_TEXT, graph->name[node], HF_NONE};
    if (hf_node_is_string(graph, node))
        return (origin){FROM_TYPE, HF_NODE_STRING, HF_NONE};
    uint32_t function =
        hf_is_generator(graph, node) ? hf_field(graph, node, HF_WORD_FUNCTION) : HF_NONE;
    if (function != HF_NONE && graph->type[function] == HF_NODE_CLOSURE)
        return (origin){FROM_GENERATOR, graph->name[function], graph->site[function]};
    if (type == HF_NODE_NATIVE && hf_bits_has(program->detached, node))
        return (origin){FROM_DETACHED_CLASS, graph->name[node], HF_NONE};
    if (type == HF_NODE_OBJECT || type == HF_NODE_NATIVE || type <= HF_NODE_STORAGE)
        return (origin){FROM_CLASS, graph->name[node], graph->site[node]};
    return (origin){FROM_TYPE, type, HF_NONE};
}

static bool is_buffer_class(hf_text name)
{
    static const char *const endings[] = {"8Array", "16Array", "32Array", "64Array",
                                          "ClampedArray"};
    for (size_t i = 0; i < HF_COUNT(endings); i++)
        if (hf_text_ends(name, endings[i]))
            return true;
    return hf_text_is(name, "Buffer") || hf_text_is(name, "FastBuffer") ||
           hf_text_ends(name, "ArrayBuffer") || hf_text_is(name, "DataView");
}

static hf_kind describe_class(hf_sink *out, const hf_program *program, uint32_t node, bool detached)
{
    const hf_graph *graph = program->graph;
    switch (hf_node_word(graph, node)) {
    case HF_WORD_OBJECT:
    case HF_WORD_HERMES_OBJECT:
        hf_sink_puts(out, "Object");
        return (hf_kind){.colour = HF_KIND_OBJECT, .generic = true};
    case HF_WORD_ARRAY:
    case HF_WORD_BUN_ARRAY:
        hf_sink_puts(out, "Array");
        return (hf_kind){.colour = HF_KIND_COLLECTION, .generic = true};
    case HF_WORD_MAP:
    case HF_WORD_SET:
    case HF_WORD_WEAK_MAP:
    case HF_WORD_WEAK_SET:
        hf_sink_write(out, hf_node_text(graph, node));
        return (hf_kind){.colour = HF_KIND_COLLECTION, .generic = true};
    case HF_WORD_PROMISE:
        hf_sink_puts(out, "Promise");
        return (hf_kind){.colour = HF_KIND_OBJECT, .generic = true};
    case HF_WORD_REACTION:
        hf_sink_puts(out, HF_REACTION_FRAME);
        return (hf_kind){.colour = HF_KIND_FUNCTION};
    default:
        hf_write_native_class(out, graph, node, detached);
    }
    if (hf_field(graph, node, HF_WORD_REGISTERS) !=
        HF_NONE) { /* a generator has its function's name */
        hf_sink_puts(out, "()" HF_SUSPENDED_SUFFIX);
        return (hf_kind){.colour = HF_KIND_FUNCTION};
    }
    /* A window's name ends in its URL. */
    out->length = hf_text_take(hf_sink_contents(out),
                               hf_text_find(hf_sink_contents(out), hf_text_of(" / http")))
                      .length;
    if (graph->type[node] == HF_NODE_NATIVE)
        return (hf_kind){.colour = HF_KIND_DOM, .generic = program->roles[node] == HF_ROLE_DOM};
    bool is_buffer = is_buffer_class(hf_sink_contents(out));
    return (hf_kind){.colour = is_buffer ? HF_KIND_BUFFER : HF_KIND_OBJECT, .generic = is_buffer};
}

static hf_kind describe_function(hf_sink *out, const hf_graph *graph, origin from)
{
    hf_text name = hf_text_clip(hf_graph_string(graph, from.index), LONGEST_NAME);
    if (hf_text_is(name, "native_bind"))
        name = hf_text_of("bound function");
    hf_sink_write(out, name.length ? name : hf_text_of("anonymous"));
    hf_sink_puts(out, from.type == FROM_GENERATOR ? "()" HF_SUSPENDED_SUFFIX : "()");
    return (hf_kind){.colour = HF_KIND_FUNCTION, .generic = from.site == HF_NONE};
}

static hf_kind describe(hf_sink *out, const hf_program *program, uint32_t node, origin from)
{
    static const char *const roles[] = {
        [HF_ROLE_BROWSER] = "(browser internals)",
        [HF_ROLE_CODE] = HF_CODE_FRAME,
        [HF_ROLE_SHAPE] = HF_SHAPES_FRAME,
        [HF_ROLE_REALM] = "(realm)",
    };
    const hf_graph *graph = program->graph;
    hf_text name = {0};
    switch (from.type) {
    case FROM_ROLE:
        hf_sink_puts(out, roles[from.index]);
        return (hf_kind){.colour = HF_KIND_ENGINE};
    case FROM_TYPE:
        name = hf_strings_get(&graph->node_type_names, from.index);
        hf_sink_write(out, from.index == HF_NODE_REGEXP ? hf_text_of("RegExp") : name);
        return (hf_kind){.colour = from.index == HF_NODE_STRING ? HF_KIND_STRING : HF_KIND_OBJECT,
                         .generic = from.index < HF_NODE_FOREIGN};
    case FROM_SCOPE:
        name = hf_function_name(hf_graph_string(graph, from.index));
        hf_sink_printf(out, "(scope%s%.*s)", name.length ? " of " : "",
                       HF_TEXT_ARGS(hf_text_clip(name, LONGEST_NAME)));
        return (hf_kind){.colour = HF_KIND_SCOPE};
    case FROM_TEXT:
        hf_write_preview(out, graph, node);
        return (hf_kind){.colour = HF_KIND_STRING, .generic = true};
    case FROM_FUNCTION:
    case FROM_GENERATOR:
        return describe_function(out, graph, from);
    default:
        return describe_class(out, program, node, from.type == FROM_DETACHED_CLASS);
    }
}

uint32_t hf_kind_of(hf_kinds *kinds, const hf_program *program, uint32_t node)
{
    origin from = origin_of(program, node);
    uint64_t key = hf_pair(from.index, (from.site + 1) << 3 | from.type);
    uint32_t found = hf_map_index(&kinds->by_origin, key);
    if (found != HF_NONE)
        return found;
    hf_kind kind = describe(hf_sink_reset(&kinds->text), program, node, from);
    kind.site = from.site;
    kind.name = hf_strings_intern(&kinds->names,
                                  hf_text_clip(hf_sink_contents(&kinds->text), 2 * LONGEST_NAME));
    hf_map_put(&kinds->by_origin, key, kinds->all.count);
    HF_PUSH(&kinds->all, kind);
    return (uint32_t)kinds->all.count - 1;
}

bool hf_is_part_of_holder(const hf_program *program, uint32_t node, hf_slot slot)
{
    const hf_graph *graph = program->graph;
    if (slot.kind != HF_SLOT_NONE)
        return slot.kind == HF_SLOT_PIECE;
    /* The engine's own callbacks, such as those that resume an `await`, have no name or place. */
    if (graph->type[node] == HF_NODE_CLOSURE)
        return graph->site[node] == HF_NONE && hf_node_word(graph, node) == HF_WORD_EMPTY;
    return hf_node_is_string(graph, node) || graph->type[node] == HF_NODE_SYMBOL;
}

bool hf_is_own_name(const hf_graph *graph, hf_slot slot, hf_text kind)
{
    hf_text name = hf_graph_string(graph, slot.name);
    return name.length && hf_text_equal(hf_text_take(kind, name.length), name) &&
           hf_text_is(hf_text_drop(kind, name.length), "()");
}

void hf_write_label(hf_sink *out, const hf_graph *graph, hf_slot slot, hf_text kind)
{
    hf_write_slot(out, graph, slot);
    bool is_own_name = hf_is_own_name(graph, slot, kind);
    if (slot.kind != HF_SLOT_NONE && !is_own_name)
        hf_sink_puts(out, ": ");
    hf_sink_write(out, is_own_name ? hf_text_of("()") : kind);
}

const char *hf_root_name(const hf_graph *graph, uint32_t node)
{
    switch (hf_node_word(graph, node)) {
    case HF_WORD_STACK_ROOTS:
    case HF_WORD_HANDLE_SCOPE:
    case HF_WORD_HERMES_STACK:
        return "(call stack)";
    case HF_WORD_GLOBAL_HANDLES:
    case HF_WORD_TRACED_HANDLES:
    case HF_WORD_NODE_NATIVE:
    case HF_WORD_CPP_ROOTS:
        return HF_HANDLES_FRAME;
    case HF_WORD_MICROTASKS:
        return "(microtasks)";
    case HF_WORD_DOM_TREES:
        return "(document)";
    default:
        return "(engine)";
    }
}
