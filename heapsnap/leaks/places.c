/* Where a leak's holder is declared, which line adds to it, and whose code that is. */
#include "heapsnap/leaks/inquiry.h"
#include "heapsnap/owners/bundles.h"
#include "heapsnap/source/writers.h"

enum { HIGHEST_HOLDER = 200, MOST_WRITES = 3 };

static hf_place place_of(const hf_inquiry *q, hf_line line, hf_text function)
{
    if (!line.path.length)
        return (hf_place){0};
    hf_place place = hf_place_new(&q->scene->heap->files, line.path, line.line, function);
    if (line.is_stale && !q->out->stale_file)
        q->out->stale_file = hf_format("%s", place.file);
    return place;
}

/* `outward` is whether to name the function around the one that the spot is in. */
static hf_place place_in_function(const hf_inquiry *q, hf_line line, hf_spot spot, bool outward)
{
    hf_sink function = {0};
    if (spot.token != HF_NONE) {
        hf_syntax code = hf_script_syntax(q->scene->sources, spot.script);
        uint32_t block = code.outline->tokens.items[spot.token].block;
        hf_write_enclosing_name(&function, code,
                                outward ? code.outline->blocks.items[block].parent : block);
    }
    hf_place place = place_of(q, line, hf_sink_contents(&function));
    hf_sink_free(&function);
    return place;
}

static hf_place place_of_spot(const hf_inquiry *q, hf_spot spot)
{
    return place_in_function(q, hf_line_of_spot(q->scene->sources, spot), spot, false);
}

/* A suspended call has no place of its own, and nor has a bound function. */
static uint32_t function_behind(const hf_graph *graph, uint32_t node)
{
    uint32_t function = hf_field(graph, node, HF_WORD_FUNCTION);
    if (function == HF_NONE)
        function = hf_field(graph, node, HF_WORD_BOUND_FUNCTION);
    return function != HF_NONE && graph->site[function] != HF_NONE ? function : node;
}

static void define(hf_definition *out, const hf_inquiry *q, uint32_t node)
{
    if (node == HF_NONE)
        return;
    node = function_behind(q->graph, node);
    hf_spot spot = hf_spot_of_node(q->scene->sources, node);
    out->is_class = q->graph->type[node] != HF_NODE_CLOSURE;
    out->place = place_in_function(q, hf_line_of_node(q->scene->sources, node),
                                   out->is_class ? HF_NO_SPOT : spot, true);
    if (hf_node_word(q->graph, node) != HF_WORD_EMPTY)
        out->name = hf_text_copy(hf_describe_node(q, node).class_name);
}

/* A variable, as far as it is known: by a function that sees it, and by its declaration. */
typedef struct {
    uint32_t scope, closure;
    uint32_t site; /* of its declaration, if a map has told */
    hf_text name, path;
} variable;

/* An ES module's export is a path's start, and so has no scope. Any function of its file will do.
 */
static uint32_t closure_of_file(const hf_inquiry *q, uint32_t file)
{
    const hf_program *program = q->scene->heap->program;
    for (uint32_t node = 0; node < q->graph->node_count; node++)
        if (q->graph->type[node] == HF_NODE_CLOSURE && q->graph->site[node] != HF_NONE &&
            hf_script_of_node(q->scene->sources, node) != HF_NONE &&
            hf_file_at(program->files, hf_site_path(q->graph, q->graph->site[node])) == file)
            return node;
    return HF_NONE;
}

static variable variable_at(const hf_inquiry *q, uint32_t step)
{
    const hf_heap *heap = q->scene->heap;
    variable v = {
        HF_NONE, HF_NONE, HF_NONE, hf_graph_string(q->graph, hf_slot_at(q, step).name), {0}};
    uint32_t holder = hf_holder_step(q, step);
    hf_step at = q->steps[holder == HF_NONE ? step : holder];
    if (heap->program->roles[at.node] == HF_ROLE_SCOPE) {
        v.scope = at.node;
        v.closure = heap->program->scopes.closure[at.node];
        v.site = hf_declaration_site(q->graph, at.node, hf_slot_at(q, step).name);
    } else if (at.parent == HF_NONE && hf_step_anchor(&heap->reach, at).file != HF_NONE) {
        v.closure = closure_of_file(q, hf_step_anchor(&heap->reach, at).file);
        v.path = hf_describe_file(&heap->files, hf_step_anchor(&heap->reach, at).file).path;
    }
    uint32_t site = v.site;
    if (site == HF_NONE && v.closure != HF_NONE)
        site = q->graph->site[v.closure];
    if (site != HF_NONE)
        v.path = hf_site_path(q->graph, site);
    return v;
}

static hf_spot declaration_of(const hf_inquiry *q, variable v)
{
    return v.closure == HF_NONE ? HF_NO_SPOT
                                : hf_declaration_of(q->scene->sources, v.closure, v.name);
}

static void declare_variable(const hf_inquiry *q, variable v)
{
    hf_spot spot = declaration_of(q, v);
    hf_line line = {v.path, v.site == HF_NONE ? 0 : q->graph->sites.items[v.site].line, false};
    if (spot.token != HF_NONE)
        line = hf_line_of_spot(q->scene->sources, spot);
    else if (v.closure != HF_NONE)
        line.is_stale = hf_line_of_node(q->scene->sources, v.closure).is_stale;
    q->out->declared = place_in_function(q, line, spot, false);
    q->out->declaration_kind = HF_DECLARED_VARIABLE;
    q->out->declarer = hf_text_copy(v.name);
}

static void declare_member(const hf_inquiry *q, uint32_t owner, hf_slot slot)
{
    hf_sources *sources = q->scene->sources;
    hf_spot spot = slot.kind == HF_SLOT_PROPERTY
                       ? hf_field_of(sources, owner, hf_graph_string(q->graph, slot.name))
                       : HF_NO_SPOT;
    hf_finding *f = q->out;
    f->declared = place_of(
        q, spot.token == HF_NONE ? hf_line_of_node(sources, owner) : hf_line_of_spot(sources, spot),
        (hf_text){0});
    f->declaration_kind = spot.token == HF_NONE ? HF_DECLARED_CLASS : HF_DECLARED_FIELD;
    if (slot.kind == HF_SLOT_LOCAL)
        f->declaration_kind = HF_DECLARED_LOCAL;
    f->declarer = hf_text_copy(hf_describe_node(q, owner).class_name);
}

/* The object whose class or function gives the step's slot a place, or HF_NONE. */
static uint32_t owner_of(const hf_inquiry *q, uint32_t step)
{
    hf_slot_type slot = hf_slot_at(q, step).kind;
    uint32_t holder = hf_holder_step(q, step);
    if (holder == HF_NONE ||
        (slot != HF_SLOT_PROPERTY && slot != HF_SLOT_SYMBOL && slot != HF_SLOT_LOCAL))
        return HF_NONE;
    uint32_t node = q->steps[holder].node;
    if (slot == HF_SLOT_LOCAL)
        node = function_behind(q->graph, node);
    else if (q->graph->type[node] != HF_NODE_OBJECT)
        return HF_NONE;
    return q->graph->site[node] == HF_NONE ? HF_NONE : node;
}

/* The file that declares the step's slot; empty if none is known. */
static hf_text declaring_file(const hf_inquiry *q, uint32_t step)
{
    if (hf_slot_at(q, step).kind == HF_SLOT_VARIABLE)
        return variable_at(q, step).path;
    uint32_t holder = hf_holder_step(q, step);
    uint32_t node = owner_of(q, step);
    if (node == HF_NONE && holder != HF_NONE && hf_slot_at(q, step).kind == HF_SLOT_PROPERTY)
        node = q->steps[holder].node; /* a function may have properties too */
    return node == HF_NONE || q->graph->site[node] == HF_NONE
               ? (hf_text){0}
               : hf_site_path(q->graph, q->graph->site[node]);
}

/* The nearest step, from this one up, whose slot is declared in code of this kind. */
static uint32_t nearest_declared(const hf_inquiry *q, uint32_t step, hf_frame_kind kind)
{
    for (int up = 0; step != HF_NONE && up < HIGHEST_HOLDER; up++, step = hf_holder_step(q, step)) {
        hf_text path = declaring_file(q, step);
        if (path.length && hf_kind_of_script(path) == kind &&
            (hf_slot_at(q, step).kind == HF_SLOT_VARIABLE || owner_of(q, step) != HF_NONE))
            return step;
    }
    return HF_NONE;
}

/* The app's own name for it, if it has one on the way; or else a package's. */
static void find_declaration(const hf_inquiry *q, uint32_t head)
{
    uint32_t step = nearest_declared(q, head, HF_KIND_APP_CODE);
    if (step == HF_NONE)
        step = nearest_declared(q, head, HF_KIND_PACKAGE_CODE);
    if (step == HF_NONE)
        return;
    if (hf_slot_at(q, step).kind == HF_SLOT_VARIABLE)
        declare_variable(q, variable_at(q, step));
    else
        declare_member(q, owner_of(q, step), hf_slot_at(q, step));
}

/* The file of the nearest code above the step that is the app's or a package's; or empty text. */
static hf_text nearest_file(const hf_inquiry *q, uint32_t step)
{
    for (int up = 0; step != HF_NONE && up < HIGHEST_HOLDER; up++, step = hf_holder_step(q, step)) {
        hf_text path = declaring_file(q, step);
        if (path.length && hf_kind_of_script(path) != HF_KIND_RUNTIME_CODE)
            return path;
    }
    return (hf_text){0};
}

static hf_write_kind write_kind_of(const hf_inquiry *q, uint32_t node)
{
    hf_frame frame = hf_describe_node(q, node);
    if (hf_field(q->graph, node, HF_WORD_TABLE) != HF_NONE)
        return hf_text_ends(frame.class_name, "Set") ? HF_WRITE_SET : HF_WRITE_MAP;
    if (frame.kind == HF_KIND_STRING || frame.kind == HF_KIND_BUFFER)
        return HF_WRITE_VALUE;
    return frame.kind == HF_KIND_COLLECTION ? HF_WRITE_ARRAY : HF_WRITE_DICTIONARY;
}

static void find_slot_writers(hf_spots *out, const hf_inquiry *q, uint32_t step,
                              hf_write_shape shape)
{
    hf_slot slot = hf_slot_at(q, step);
    if (slot.kind == HF_SLOT_VARIABLE) {
        hf_spot declaration = declaration_of(q, variable_at(q, step));
        if (declaration.token != HF_NONE)
            hf_find_variable_writers(out, q->scene->sources, declaration, shape);
        return;
    }
    uint32_t holder = hf_holder_step(q, step);
    if (slot.name == HF_NONE || holder == HF_NONE)
        return;
    hf_field_query field = {q->steps[holder].node, hf_graph_string(q->graph, slot.name), false,
                            hf_package_in_path(nearest_file(q, step))};
    field.is_symbol = hf_parse_symbol_key(&field.name, field.name);
    hf_find_field_writers(out, q->scene->sources, q->scene->heap, field, shape);
}

/* A chain grows at its head if that is among its newest links, and else at its far end. */
static uint32_t growing_end(const hf_inquiry *q, uint32_t head)
{
    uint64_t example_id = hf_node_id(q->graph, q->steps[q->example].node);
    return hf_node_id(q->graph, q->steps[head].node) >= example_id ? head : q->link;
}

static void find_container_writers(hf_spots *out, const hf_inquiry *q, uint32_t head)
{
    enum { DEEPEST = 2 };
    bool is_chain = q->is_chain && q->container == q->scene->first_steps[q->leak->entries];
    if (is_chain && q->out->keeper.cause != HF_CAUSE_WEAK_VALUES) {
        if (growing_end(q, head) != HF_NONE)
            find_slot_writers(out, q, growing_end(q, head), (hf_write_shape){HF_WRITE_VALUE, 0});
        return;
    }
    uint32_t step = q->container;
    hf_write_shape shape = {write_kind_of(q, q->steps[step].node), 0};
    for (; step != HF_NONE && hf_slot_at(q, step).name == HF_NONE; step = hf_holder_step(q, step))
        if (++shape.depth > DEEPEST)
            return;
    if (step != HF_NONE)
        find_slot_writers(out, q, step, shape);
}

static void find_handovers(hf_spots *out, const hf_inquiry *q, uint32_t function,
                           const char *callees)
{
    hf_spot spot = function == HF_NONE
                       ? HF_NO_SPOT
                       : hf_spot_of_node(q->scene->sources, function_behind(q->graph, function));
    if (spot.token == HF_NONE)
        return;
    const hf_outline *outline = hf_script_syntax(q->scene->sources, spot.script).outline;
    hf_indexes tokens = {0};
    uint32_t block = outline->tokens.items[spot.token].block;
    if (block)
        hf_find_handovers(&tokens, outline, block, callees ? callees : " ");
    for (size_t i = 0; i < tokens.count; i++)
        if (!callees || hf_is_listed(hf_token_text(outline, tokens.items[i]), callees))
            HF_PUSH(out, (hf_spot){spot.script, tokens.items[i]});
    hf_free(tokens.items);
}

/* The calls that give the runtime a function to keep, or NULL if the cause is not of that kind. */
static const char *registrars(hf_cause cause)
{
    static const char *const lists[HF_CAUSE_COUNT] = {
        [HF_CAUSE_LISTENERS] =
            " on once addListener prependListener prependOnceListener addEventListener ",
        [HF_CAUSE_TIMERS] = " setTimeout setInterval ",
        [HF_CAUSE_OBSERVERS] =
            " ResizeObserver MutationObserver IntersectionObserver PerformanceObserver ",
        [HF_CAUSE_ANIMATION_FRAMES] = " requestAnimationFrame ",
        [HF_CAUSE_REACTIONS] = " then catch finally ",
        [HF_CAUSE_PROMISE_CHAIN] = " then catch finally ",
    };
    return lists[cause];
}

/* A browser's snapshot does not have the event's name, but `addEventListener('resize', f)` does. */
static void read_event_name(const hf_inquiry *q, hf_spot call)
{
    const hf_outline *outline = hf_script_syntax(q->scene->sources, call.script).outline;
    hf_text literal = hf_token_text(outline, call.token + 2);
    if (!hf_token_has_kind(outline, call.token + 2, HF_TOKEN_LITERAL) || literal.length < 3 ||
        !hf_token_is(outline, call.token + 3, ","))
        return;
    hf_text name = hf_text_take(hf_text_drop(literal, 1), literal.length - 2);
    if (hf_is_event_name(name))
        q->out->keeper.subject = hf_text_copy(name);
}

static void find_writers(hf_spots *out, const hf_inquiry *q, uint32_t head)
{
    hf_cause_facts *keeper = &q->out->keeper;
    if (registrars(keeper->cause))
        find_handovers(out, q, q->callback, registrars(keeper->cause));
    else if (keeper->cause == HF_CAUSE_CSS_RULES)
        hf_find_calls(out, q->scene->sources, hf_text_of("insertRule"));
    else if (keeper->cause != HF_CAUSE_ATTACHED_DOM && keeper->cause != HF_CAUSE_CONSOLE &&
             keeper->cause != HF_CAUSE_HANDLES && q->container != HF_NONE)
        find_container_writers(out, q, head);
    if (keeper->cause == HF_CAUSE_LISTENERS && !keeper->subject && out->count == 1)
        read_event_name(q, out->items[0]);
}

static bool is_same_line(hf_place a, hf_place b)
{
    return a.line == b.line && strcmp(a.path, b.path) == 0;
}

/* The spots' distinct lines; none if any is in doubt, or if they are too many to be of use. */
static hf_places lines_of(const hf_inquiry *q, hf_spots *spots, size_t most)
{
    hf_places places = {0};
    bool is_useful = true;
    for (size_t i = 0; i < spots->count && is_useful; i++) {
        hf_place place = place_of_spot(q, spots->items[i]);
        is_useful = place.line > 0;
        if (!is_useful || (places.count && is_same_line(place, HF_LAST(&places))))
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

static hf_place only_line(const hf_inquiry *q, hf_spots *spots)
{
    hf_places places = lines_of(q, spots, 1);
    hf_place place = places.count ? places.items[0] : (hf_place){0};
    hf_free(places.items);
    return place;
}

/* In `pages.set(url, html)`, the app calls the method that adds, on its own name for the holder. */
static void find_caller(hf_spots *out, const hf_inquiry *q, uint32_t head)
{
    const hf_finding *f = q->out;
    const char *method = f->writes.count ? f->writes.items[0].function : f->grows_at.function;
    uint32_t step = method ? nearest_declared(q, head, HF_KIND_APP_CODE) : HF_NONE;
    if (step == HF_NONE || hf_slot_at(q, step).kind != HF_SLOT_VARIABLE)
        return;
    hf_spot declaration = declaration_of(q, variable_at(q, step));
    if (declaration.token != HF_NONE)
        hf_find_calls_through(out, q->scene->sources, declaration, hf_text_of(method));
}

static void find_app_code(const hf_inquiry *q, uint32_t head)
{
    hf_finding *f = q->out;
    if (hf_place_is_in_app(f->grows_at)) {
        f->app_code = hf_place_copy(f->grows_at);
        return;
    }
    hf_spots spots = {0};
    find_caller(&spots, q, head);
    bool is_made_anew =
        q->own_code != HF_NONE && !f->own_code.is_class &&
        hf_objects_gained(q->scene->ledger, hf_frame_of_node(q->scene, q->own_code)) > 0;
    if (!spots.count && !f->own_code.is_class)
        find_handovers(&spots, q, q->own_code, NULL);
    f->app_code = only_line(q, &spots);
    if (f->app_code.path) {
        f->evidence = HF_EVIDENCE_SOURCE;
    } else if (is_made_anew && f->own_code.place.line) {
        f->app_code = hf_place_copy(f->own_code.place);
        f->evidence = f->grows_at.path ? HF_EVIDENCE_SOURCE : HF_EVIDENCE_SNAPSHOT;
    }
    hf_free(spots.items);
}

/* Whose code adds; or else whose function is kept, whose field holds, or whose objects link up. */
static void find_package(const hf_inquiry *q, uint32_t head)
{
    hf_finding *f = q->out;
    hf_place adds = f->writes.count ? f->writes.items[0] : f->grows_at;
    hf_text path = adds.path ? hf_text_of(adds.path) : (hf_text){0};
    if (!path.length && registrars(f->keeper.cause) && f->callback.place.path &&
        !hf_place_is_in_app(f->callback.place))
        path = hf_text_of(f->callback.place.path);
    if (!hf_package_in_path(path).length && head != HF_NONE)
        path = nearest_file(q, q->is_chain || q->container == HF_NONE ? head : q->container);
    bool is_plain = f->keeper.cause == HF_CAUSE_COLLECTION || hf_place_is_in_app(adds);
    for (size_t i = 0; i < q->contents.count && !is_plain && !hf_package_in_path(path).length;
         i++) {
        hf_frame frame = hf_frame_at(q, q->contents.items[i]);
        if (frame.origin == HF_ORIGIN_APP)
            break;
        path = frame.file;
    }
    hf_finding_set_package(f, path);
    if (f->stale_file) { /* the package on disk may be another version too */
        hf_free(f->package.version);
        f->package.version = NULL;
    }
}

void hf_find_places(hf_inquiry *inquiry)
{
    const hf_inquiry *q = inquiry;
    hf_finding *f = q->out;
    define(&f->callback, q, q->callback);
    define(&f->own_code, q, q->own_code);
    uint32_t frame = hf_culprit_head(q->scene->ledger->tree,
                                     (hf_culprit){q->leak->site, q->leak->entries, HF_NONE});
    uint32_t head = q->is_chain ? q->scene->first_steps[frame] : q->container;
    find_declaration(q, head);

    hf_spots spots = {0};
    find_writers(&spots, q, head);
    f->writes = lines_of(q, &spots, MOST_WRITES);
    hf_free(spots.items);
    if (f->writes.count == 1) {
        f->grows_at = f->writes.items[--f->writes.count];
        f->evidence = HF_EVIDENCE_SOURCE;
    }
    find_app_code(q, head);
    find_package(q, head);
}
