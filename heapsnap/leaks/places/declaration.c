/* Where a leak's holder is declared. */
#include "heapsnap/leaks/places/places.h"
#include "heapsnap/owners/bundles.h"

enum { HIGHEST_HOLDER = 200 };

/* A variable, as far as it is known: by a function that sees it, and by its declaration. */
typedef struct {
    uint32_t scope, closure;
    uint32_t location; /* of its declaration, if a map has told */
    bool is_top_level;
    hf_text name, path;
} variable;

/* An ES module's export starts a path, and so has no scope. Any function of its file will do. */
static uint32_t closure_of_file(const hf_inspection *q, uint32_t file)
{
    const hf_program *program = q->explainer->heap->program;
    for (uint32_t node = 0; node < q->graph->node_count; node++)
        if (q->graph->type[node] == HF_NODE_CLOSURE && q->graph->location[node] != HF_NONE &&
            hf_script_of_node(q->explainer->sources, node) != HF_NONE &&
            hf_file_at(program->files, hf_location_path(q->graph, q->graph->location[node])) ==
                file)
            return node;
    return HF_NONE;
}

static variable variable_at(const hf_inspection *q, uint32_t step)
{
    const hf_heap *heap = q->explainer->heap;
    variable v = {HF_NONE, HF_NONE, HF_NONE,
                  .name = hf_graph_string(q->graph, hf_slot_at(q, step).name)};
    uint32_t holder = hf_holder_step(q, step);
    hf_step at = q->steps[holder == HF_NONE ? step : holder];
    v.is_top_level = at.parent == HF_NONE;
    if (heap->program->roles[at.node] == HF_ROLE_SCOPE) {
        v.scope = at.node;
        v.closure = heap->program->scopes.closure[at.node];
        v.location = hf_declaration_location(q->graph, at.node, hf_slot_at(q, step).name);
    } else if (at.parent == HF_NONE && hf_step_anchor(&heap->reach, at).file != HF_NONE) {
        v.closure = closure_of_file(q, hf_step_anchor(&heap->reach, at).file);
        v.path = hf_describe_file(&heap->files, hf_step_anchor(&heap->reach, at).file).path;
    }
    uint32_t location = v.location;
    if (location == HF_NONE && v.closure != HF_NONE)
        location = q->graph->location[v.closure];
    if (location != HF_NONE)
        v.path = hf_location_path(q->graph, location);
    return v;
}

/* A suspended call stands for its own scope, which its function is not inside of. */
static bool is_own_scope(const hf_graph *graph, variable v)
{
    uint32_t scope = hf_field(graph, v.closure, HF_WORD_CONTEXT);
    for (int up = 0; scope != HF_NONE && scope != v.scope && up < HIGHEST_HOLDER; up++)
        scope = hf_field(graph, scope, HF_WORD_PREVIOUS);
    return v.scope != HF_NONE && scope == HF_NONE;
}

static hf_spot declaration_of(const hf_inspection *q, variable v)
{
    if (v.closure == HF_NONE)
        return HF_NO_SPOT;
    hf_spot spot =
        hf_declaration_of(q->explainer->sources, v.closure, v.name, is_own_scope(q->graph, v));
    return v.location == HF_NONE ? spot
                                 : hf_namesake_in_file(q->explainer->sources, spot, v.name, v.path);
}

hf_spot hf_declaration_at(const hf_inspection *q, uint32_t step)
{
    return declaration_of(q, variable_at(q, step));
}

static void declare_variable(const hf_inspection *q, variable v)
{
    hf_spot spot = declaration_of(q, v);
    hf_line line = {v.path, v.location == HF_NONE ? 0 : q->graph->locations.items[v.location].line,
                    false};
    if (spot.token != HF_NONE)
        line = hf_line_of_spot(q->explainer->sources, spot);
    else if (v.closure != HF_NONE)
        line.is_stale = hf_line_of_node(q->explainer->sources, v.closure).is_stale;
    if (!line.line && !line.is_stale && v.is_top_level && v.closure != HF_NONE)
        line.line = hf_line_in_opening(q->explainer->sources, v.closure, v.name);
    q->out->declared = hf_place_of_line(q, line, spot);
    q->out->declaration_type = HF_DECLARED_VARIABLE;
    q->out->declarer = hf_text_copy(v.name);
}

static void declare_member(const hf_inspection *q, uint32_t owner, hf_slot slot)
{
    hf_sources *sources = q->explainer->sources;
    hf_spot spot = slot.type == HF_SLOT_PROPERTY
                       ? hf_field_of(sources, owner, hf_graph_string(q->graph, slot.name))
                       : HF_NO_SPOT;
    hf_finding *f = q->out;
    f->declared = hf_place_of_line(
        q, spot.token == HF_NONE ? hf_line_of_node(sources, owner) : hf_line_of_spot(sources, spot),
        HF_NO_SPOT);
    f->declaration_type = spot.token == HF_NONE ? HF_DECLARED_CLASS : HF_DECLARED_FIELD;
    if (slot.type == HF_SLOT_LOCAL)
        f->declaration_type = HF_DECLARED_LOCAL;
    f->declarer = hf_text_copy(hf_describe_node(q, owner).class_name);
}

/* The object whose class or function gives the step's slot a place, or HF_NONE. */
static uint32_t owner_of(const hf_inspection *q, uint32_t step)
{
    hf_slot_type slot = hf_slot_at(q, step).type;
    uint32_t holder = hf_holder_step(q, step);
    if (holder == HF_NONE ||
        (slot != HF_SLOT_PROPERTY && slot != HF_SLOT_SYMBOL && slot != HF_SLOT_LOCAL))
        return HF_NONE;
    uint32_t node = q->steps[holder].node;
    if (slot == HF_SLOT_LOCAL)
        node = hf_function_behind(q->graph, node);
    else if (q->graph->type[node] != HF_NODE_OBJECT)
        return HF_NONE;
    return q->graph->location[node] == HF_NONE ? HF_NONE : node;
}

/* The file that declares the step's slot; empty if none is known. */
static hf_text declaring_file(const hf_inspection *q, uint32_t step)
{
    if (hf_slot_at(q, step).type == HF_SLOT_VARIABLE)
        return variable_at(q, step).path;
    uint32_t holder = hf_holder_step(q, step);
    uint32_t node = owner_of(q, step);
    if (node == HF_NONE && holder != HF_NONE && hf_slot_at(q, step).type == HF_SLOT_PROPERTY)
        node = q->steps[holder].node; /* a function may have properties too */
    return node == HF_NONE || q->graph->location[node] == HF_NONE
               ? (hf_text){0}
               : hf_location_path(q->graph, q->graph->location[node]);
}

uint32_t hf_nearest_declared(const hf_inspection *q, uint32_t step, hf_frame_kind kind)
{
    for (int up = 0; step != HF_NONE && up < HIGHEST_HOLDER; up++, step = hf_holder_step(q, step)) {
        hf_text path = declaring_file(q, step);
        if (path.length && hf_kind_of_script(path) == kind &&
            (hf_slot_at(q, step).type == HF_SLOT_VARIABLE || owner_of(q, step) != HF_NONE))
            return step;
    }
    return HF_NONE;
}

void hf_find_declaration(const hf_inspection *q, uint32_t head)
{
    uint32_t step = hf_nearest_declared(q, head, HF_KIND_APP_CODE);
    if (step == HF_NONE)
        step = hf_nearest_declared(q, head, HF_KIND_PACKAGE_CODE);
    if (step == HF_NONE)
        return;
    if (hf_slot_at(q, step).type == HF_SLOT_VARIABLE)
        declare_variable(q, variable_at(q, step));
    else if (hf_describe_node(q, owner_of(q, step)).type != HF_FRAME_COMPONENT)
        declare_member(q, owner_of(q, step), hf_slot_at(q, step));
}

hf_text hf_nearest_file(const hf_inspection *q, uint32_t step)
{
    for (int up = 0; step != HF_NONE && up < HIGHEST_HOLDER; up++, step = hf_holder_step(q, step)) {
        hf_text path = declaring_file(q, step);
        if (path.length && hf_kind_of_script(path) != HF_KIND_RUNTIME_CODE)
            return path;
    }
    return (hf_text){0};
}

hf_text hf_contents_file(const hf_inspection *q)
{
    for (size_t i = 0; i < q->contents.count; i++) {
        hf_frame frame = hf_frame_at(q, q->contents.items[i]);
        if (frame.origin == HF_ORIGIN_APP)
            break;
        if (frame.origin == HF_ORIGIN_PACKAGE)
            return frame.file;
    }
    return (hf_text){0};
}
