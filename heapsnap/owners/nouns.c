#include "heapsnap/owners/nouns.h"

#include "base/privacy.h"
#include "heapsnap/devtools/classes.h"
#include "heapsnap/devtools/detached.h"
#include "heapsnap/names/names.h"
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
    FROM_COMPONENT,
} source_type;

/* Identifies a noun without its text. */
typedef struct {
    source_type type;
    uint32_t index, location;
} source;

void hf_nouns_clear(hf_nouns *nouns)
{
    hf_free(nouns->all.items);
    hf_strings_clear(&nouns->names);
    hf_map_clear(&nouns->by_source);
    hf_sink_free(&nouns->text);
    hf_sink_free(&nouns->label);
    *nouns = (hf_nouns){0};
}

/* A bound function goes by the name of the one that it calls. */
static uint32_t unbound(const hf_graph *graph, uint32_t closure)
{
    uint32_t referent = graph->location[closure] == HF_NONE
                            ? hf_field(graph, closure, HF_WORD_BOUND_FUNCTION)
                            : HF_NONE;
    return referent != HF_NONE && graph->type[referent] == HF_NODE_CLOSURE ? referent : closure;
}

static source source_of(const hf_program *program, uint32_t node)
{
    const hf_graph *graph = program->graph;
    hf_role role = program->roles[node];
    uint32_t type = graph->type[node];
    if (role == HF_ROLE_SCOPE) {
        uint32_t closure = program->scopes.closure[node];
        return (source){FROM_SCOPE, hf_scope_name(&program->scopes, graph, node),
                        closure == HF_NONE ? HF_NONE : graph->location[closure]};
    }
    if (role == HF_ROLE_BROWSER || hf_role_is_engine(role))
        return (source){FROM_ROLE, role, HF_NONE};
    if (type == HF_NODE_CLOSURE) {
        uint32_t function = unbound(graph, node);
        return (source){FROM_FUNCTION, graph->name[function], graph->location[function]};
    }
    if (type == HF_NODE_STRING && program->show_strings)
        return (source){FROM_TEXT, graph->name[node], HF_NONE};
    if (hf_node_is_string(graph, node))
        return (source){FROM_TYPE, HF_NODE_STRING, HF_NONE};
    uint32_t function =
        hf_is_generator(graph, node) ? hf_field(graph, node, HF_WORD_FUNCTION) : HF_NONE;
    if (function != HF_NONE && graph->type[function] == HF_NODE_CLOSURE)
        return (source){FROM_GENERATOR, graph->name[function], graph->location[function]};
    const hf_component *component = hf_component_of(&program->components, node);
    if (component && component->name != HF_NONE)
        return (source){FROM_COMPONENT, component->name, component->location};
    if (type == HF_NODE_NATIVE && hf_bits_has(program->detached, node))
        return (source){FROM_DETACHED_CLASS, graph->name[node], HF_NONE};
    if (type == HF_NODE_OBJECT || type == HF_NODE_NATIVE || type <= HF_NODE_STORAGE)
        return (source){FROM_CLASS, graph->name[node], graph->location[node]};
    return (source){FROM_TYPE, type, HF_NONE};
}

/* A function has its source's name, but a program can make a source out of data. */
static void write_code_name(hf_sink *out, const hf_program *program, hf_text name)
{
    hf_sink_write(out, hf_text_clip(program->show_strings ? name : hf_public_function_name(name),
                                    LONGEST_NAME));
}

static hf_noun instance(hf_frame_kind colour, bool generic)
{
    return (hf_noun){.type = HF_FRAME_INSTANCE, .colour = colour, .generic = generic};
}

static hf_noun fixed(hf_frame_type type)
{
    return (hf_noun){.type = type, .colour = hf_fixed_frame(type).kind};
}

static hf_noun describe_native(hf_sink *out, const hf_program *program, uint32_t node,
                               bool detached)
{
    bool is_node = program->roles[node] == HF_ROLE_DOM;
    hf_noun noun = instance(HF_KIND_DOM, is_node);
    noun.type = is_node ? HF_FRAME_DOM_NODE : HF_FRAME_INSTANCE;
    noun.origin = HF_ORIGIN_BROWSER;
    hf_text name = hf_sink_contents(out);
    noun.detached = hf_text_consume(&name, HF_DETACHED_PREFIX) || detached;
    if (name.length)
        memmove(out->data, name.data, name.length);
    out->length = name.length;
    if (is_node && hf_element_id(program->graph, node).length)
        hf_write_element(hf_sink_reset(out), program->graph, node);
    return noun;
}

static hf_noun describe_class(hf_sink *out, const hf_program *program, uint32_t node, bool detached)
{
    const hf_graph *graph = program->graph;
    switch (hf_node_word(graph, node)) {
    case HF_WORD_OBJECT:
    case HF_WORD_HERMES_OBJECT:
        hf_sink_puts(out, "Object");
        return instance(HF_KIND_OBJECT, true);
    case HF_WORD_ARRAY:
    case HF_WORD_BUN_ARRAY:
        hf_sink_puts(out, "Array");
        return instance(HF_KIND_COLLECTION, true);
    case HF_WORD_MAP:
    case HF_WORD_SET:
    case HF_WORD_WEAK_MAP:
    case HF_WORD_WEAK_SET:
        hf_sink_write(out, hf_node_text(graph, node));
        return instance(HF_KIND_COLLECTION, true);
    case HF_WORD_PROMISE:
        hf_sink_puts(out, "Promise");
        return instance(HF_KIND_OBJECT, true);
    case HF_WORD_REACTION:
        return fixed(HF_FRAME_REACTION);
    default:
        hf_write_native_class(out, graph, node, false);
    }
    if (hf_field(graph, node, HF_WORD_REGISTERS) != HF_NONE) /* it has its function's name */
        return (hf_noun){.type = HF_FRAME_SUSPENDED, .colour = HF_KIND_FUNCTION};
    out->length = hf_without_address(hf_sink_contents(out)).length;
    if (graph->type[node] == HF_NODE_NATIVE)
        return describe_native(out, program, node, detached);
    bool is_buffer = hf_is_buffer_class(hf_sink_contents(out));
    return instance(is_buffer ? HF_KIND_BUFFER : HF_KIND_OBJECT, is_buffer);
}

static hf_noun describe_function(hf_sink *out, const hf_program *program, source from)
{
    hf_text name = hf_graph_string(program->graph, from.index);
    if (hf_text_is(name, "native_bind"))
        name = hf_text_of("bound function");
    write_code_name(out, program, name.length ? name : hf_text_of("anonymous"));
    return (hf_noun){.type = from.type == FROM_GENERATOR ? HF_FRAME_SUSPENDED : HF_FRAME_FUNCTION,
                     .colour = HF_KIND_FUNCTION,
                     .generic = from.location == HF_NONE};
}

/* Writes the class's name. */
static hf_noun describe(hf_sink *out, const hf_program *program, uint32_t node, source from)
{
    static const hf_frame_type roles[] = {
        [HF_ROLE_BROWSER] = HF_FRAME_BROWSER,
        [HF_ROLE_CODE] = HF_FRAME_CODE,
        [HF_ROLE_SHAPE] = HF_FRAME_SHAPES,
        [HF_ROLE_REALM] = HF_FRAME_REALM,
    };
    const hf_graph *graph = program->graph;
    hf_text name = {0};
    switch (from.type) {
    case FROM_ROLE:
        return fixed(roles[from.index]);
    case FROM_TYPE:
        name = hf_strings_get(&graph->node_type_names, from.index);
        hf_sink_write(out, from.index == HF_NODE_REGEXP ? hf_text_of("RegExp") : name);
        return instance(from.index == HF_NODE_STRING ? HF_KIND_STRING : HF_KIND_OBJECT,
                        from.index < HF_NODE_FOREIGN);
    case FROM_SCOPE:
        name = hf_function_name(hf_graph_string(graph, from.index));
        write_code_name(out, program, name);
        return (hf_noun){.type = HF_FRAME_SCOPE, .colour = HF_KIND_SCOPE};
    case FROM_COMPONENT:
        name = hf_graph_string(graph, from.index); /* which may be any string, by `displayName` */
        write_code_name(out, program,
                        program->show_strings || hf_is_own_class(graph, name)
                            ? name
                            : hf_text_of(HF_HIDDEN_NAME));
        return (hf_noun){.type = HF_FRAME_COMPONENT, .colour = HF_KIND_DOM};
    case FROM_TEXT:
        hf_write_preview(out, graph, node);
        return instance(HF_KIND_STRING, true);
    case FROM_FUNCTION:
    case FROM_GENERATOR:
        return describe_function(out, program, from);
    default:
        return describe_class(out, program, node, from.type == FROM_DETACHED_CLASS);
    }
}

/* A class without a place in any script is built in: to the language, or else to its host. */
static hf_origin origin_of(const hf_program *program, source from, hf_text file, hf_text class_name)
{
    if (from.location != HF_NONE)
        return hf_origin_of_path(program, file);
    if (from.type == FROM_TYPE || from.type == FROM_TEXT)
        return HF_ORIGIN_LANGUAGE;
    if (from.type != FROM_CLASS)
        return HF_ORIGIN_UNKNOWN;
    return hf_is_language_class(class_name) ? HF_ORIGIN_LANGUAGE : program->host;
}

uint32_t hf_noun_of(hf_nouns *nouns, const hf_program *program, uint32_t node)
{
    source from = source_of(program, node);
    uint64_t key = hf_pair(from.index, (from.location + 1) << 4 | from.type);
    uint32_t number = hf_map_index(&nouns->by_source, key);
    if (number != HF_NONE)
        return number;
    hf_noun noun = describe(hf_sink_reset(&nouns->text), program, node, from);
    hf_text class_name = hf_text_clip(hf_sink_contents(&nouns->text), 2 * LONGEST_NAME);
    noun.location = from.location;
    if (from.location != HF_NONE)
        noun.file = hf_location_path(program->graph, from.location);
    noun.class_name = hf_strings_intern(&nouns->names, class_name);
    if (noun.origin == HF_ORIGIN_UNKNOWN)
        noun.origin = origin_of(program, from, noun.file, class_name);
    number = (uint32_t)nouns->all.count;
    hf_map_put(&nouns->by_source, key, number);
    HF_PUSH(&nouns->all, noun);
    if (nouns->skips_names)
        return number;
    hf_frame frame = hf_frame_labelled(&nouns->label, hf_noun_frame(nouns, program->graph, number));
    nouns->all.items[number].name = hf_strings_intern(&nouns->names, frame.name);
    return number;
}

hf_frame hf_noun_frame(const hf_nouns *nouns, const hf_graph *graph, uint32_t noun)
{
    hf_noun k = nouns->all.items[noun];
    hf_frame frame = {.file = k.file,
                      .kind = k.colour,
                      .type = k.type,
                      .class_name = hf_strings_get(&nouns->names, k.class_name),
                      .origin = k.origin,
                      .detached = k.detached};
    if (k.location != HF_NONE)
        frame.line = hf_location_line(graph, k.location);
    return frame;
}

bool hf_is_part_of_holder(const hf_program *program, uint32_t node, hf_slot slot)
{
    const hf_graph *graph = program->graph;
    if (slot.type != HF_SLOT_NONE)
        return slot.type == HF_SLOT_PIECE;
    /* The engine's own callbacks, such as those that resume an `await`, have no name or place. */
    if (graph->type[node] == HF_NODE_CLOSURE)
        return graph->location[node] == HF_NONE && hf_node_word(graph, node) == HF_WORD_EMPTY;
    return hf_node_is_string(graph, node) || graph->type[node] == HF_NODE_SYMBOL;
}

hf_frame_type hf_root_group(const hf_graph *graph, uint32_t node)
{
    switch (hf_node_word(graph, node)) {
    case HF_WORD_STACK_ROOTS:
    case HF_WORD_HANDLE_SCOPE:
    case HF_WORD_HERMES_STACK:
        return HF_FRAME_STACK;
    case HF_WORD_GLOBAL_HANDLES:
    case HF_WORD_TRACED_HANDLES:
    case HF_WORD_NODE_NATIVE:
    case HF_WORD_CPP_ROOTS:
        return HF_FRAME_HANDLES;
    case HF_WORD_MICROTASKS:
        return HF_FRAME_MICROTASKS;
    case HF_WORD_DOM_TREES:
        return HF_FRAME_DOCUMENT;
    default:
        return HF_FRAME_ENGINE;
    }
}
