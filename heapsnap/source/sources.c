#include "heapsnap/source/sources.h"

#include "heapsnap/remap/remap.h"
#include "sourcemap/comment.h"
#include "sourcemap/files.h"

typedef enum { UNREAD, READ, MISSING, STALE } text_state;

typedef struct {
    uint32_t node;
    hf_indexes locations;
    bool has_map;
    text_state state;
    hf_outline outline;       /* without a map */
    hf_mapped_script *mapped; /* with one */
    hf_js_index index;        /* empty until it is needed */
} ran_script;

struct hf_sources {
    const hf_graph *graph;
    hf_strings urls;
    HF_ARRAY(ran_script) scripts;
    uint32_t *script_of_location;
    uint32_t *closure_of_location; /* NULL until it is needed */
    hf_sink text;
};

static hf_position position_of(const hf_graph *graph, uint32_t location)
{
    hf_location ran = hf_generated_location(graph, location);
    return (hf_position){ran.line - 1, ran.column - 1};
}

static uint32_t enrol(hf_sources *s, hf_script script)
{
    hf_text url = hf_path_of_url(script.node == HF_NONE ? hf_graph_string(s->graph, script.name)
                                                        : hf_node_text(s->graph, script.node));
    if (!url.length || hf_kind_of_script(url) == HF_KIND_RUNTIME_CODE)
        return HF_NONE;
    uint32_t number = hf_strings_intern(&s->urls, url);
    if (number == s->scripts.count)
        HF_PUSH(&s->scripts, (ran_script){.node = script.node});
    return number;
}

hf_sources *hf_sources_new(const hf_heap *heap)
{
    const hf_graph *graph = heap->graph;
    hf_sources *s = HF_NEW_ZEROED(hf_sources, 1);
    s->graph = graph;
    s->script_of_location = hf_new_indexes(graph->locations.count);
    hf_map numbers = {0};
    for (uint32_t location = 0; location < hf_generated_location_count(graph); location++) {
        uint32_t script = hf_generated_location(graph, location).script;
        if (!hf_map_has(&numbers, script))
            hf_map_put(&numbers, script, enrol(s, graph->scripts.items[script]));
        uint32_t number = s->script_of_location[location] = hf_map_index(&numbers, script);
        if (number == HF_NONE)
            continue;
        HF_PUSH(&s->scripts.items[number].locations, location);
        s->scripts.items[number].has_map |= graph->locations.items[location].script != script;
    }
    hf_map_clear(&numbers);
    return s;
}

void hf_sources_free(hf_sources *sources)
{
    if (!sources)
        return;
    for (size_t i = 0; i < sources->scripts.count; i++) {
        hf_free(sources->scripts.items[i].locations.items);
        hf_js_index_clear(&sources->scripts.items[i].index);
        hf_outline_clear(&sources->scripts.items[i].outline);
        hf_map_cache_keep(sources->graph->map_cache, sources->scripts.items[i].mapped);
    }
    hf_free(sources->scripts.items);
    hf_strings_clear(&sources->urls);
    hf_free(sources->script_of_location);
    hf_free(sources->closure_of_location);
    hf_sink_free(&sources->text);
    hf_free(sources);
}

uint32_t hf_script_count(const hf_sources *sources)
{
    return (uint32_t)sources->scripts.count;
}

hf_text hf_script_url(const hf_sources *sources, uint32_t script)
{
    return hf_strings_get(&sources->urls, script);
}

bool hf_script_is_bundle(const hf_sources *sources, uint32_t script)
{
    return sources->scripts.items[script].has_map &&
           hf_kind_of_script(hf_script_url(sources, script)) == HF_KIND_APP_CODE;
}

hf_text hf_file_of_package(const hf_sources *sources, hf_text package)
{
    for (uint32_t location = 0; location < sources->graph->locations.count; location++)
        if (hf_text_equal(hf_package_in_path(hf_location_path(sources->graph, location)), package))
            return hf_location_path(sources->graph, location);
    return (hf_text){0};
}

static bool read_file(hf_sources *s, uint32_t script)
{
    char *path = hf_text_copy(hf_script_url(s, script));
    bool found = hf_read_code_file(&s->text, path);
    hf_free(path);
    return found;
}

bool hf_script_mentions(hf_sources *sources, uint32_t script, hf_text word)
{
    const hf_outline *outline = sources->scripts.items[script].state == READ
                                    ? hf_script_syntax(sources, script).outline
                                    : NULL;
    if (outline)
        return hf_text_find((hf_text){outline->code.units, outline->code.length}, word) !=
               HF_NOT_FOUND;
    if (sources->scripts.items[script].state != UNREAD || !read_file(sources, script))
        return true;
    return hf_text_find(hf_sink_contents(&sources->text), word) != HF_NOT_FOUND;
}

/*
 * Whether the text is the one that ran. An edit moves every function after it, so some would no
 * longer be where the snapshot has them.
 */
static bool has_functions_at(const hf_outline *outline, const hf_positions *functions)
{
    for (size_t i = 0; i < functions->count; i++)
        if (hf_position_key(functions->items[i]) &&
            !hf_has_function_at(outline, functions->items[i]))
            return false;
    return true;
}

static text_state read_plain(hf_sources *s, uint32_t script, const hf_script_facts *facts)
{
    hf_outline *outline = &s->scripts.items[script].outline;
    bool has_file = read_file(s, script);
    hf_text text = has_file ? hf_sink_contents(&s->text) : facts->source;
    if (!has_file && (!facts->has_whole_source || text.length > HF_MAX_SCRIPT_BYTES))
        return MISSING;
    if (!hf_starts_alike(facts->source, text))
        return STALE;
    if (!hf_outline_read(outline, text))
        return MISSING;
    if (has_functions_at(outline, &facts->functions))
        return READ;
    return has_file ? STALE : MISSING; /* an inline script counts its lines from its page's start */
}

static void read_script(hf_sources *s, uint32_t script)
{
    ran_script *ran = &s->scripts.items[script];
    hf_script_facts facts = hf_facts_of_script(s->graph, hf_script_url(s, script), ran->node);
    for (size_t i = 0; i < ran->locations.count; i++)
        HF_PUSH(&facts.functions, position_of(s->graph, ran->locations.items[i]));
    if (ran->has_map) {
        ran->mapped = hf_reopen_map(s->graph, &facts);
        ran->state = ran->mapped && ran->mapped->outline.blocks.count ? READ : MISSING;
    } else {
        ran->state = read_plain(s, script, &facts);
    }
    hf_free(facts.functions.items);
}

hf_syntax hf_script_syntax(hf_sources *sources, uint32_t script)
{
    if (script == HF_NONE)
        return (hf_syntax){0};
    ran_script *ran = &sources->scripts.items[script];
    if (ran->state == UNREAD)
        read_script(sources, script);
    if (ran->state != READ)
        return (hf_syntax){0};
    return (hf_syntax){ran->mapped ? &ran->mapped->outline : &ran->outline, ran->mapped};
}

const hf_js_index *hf_script_index(hf_sources *sources, uint32_t script)
{
    const hf_outline *outline = hf_script_syntax(sources, script).outline;
    if (!outline)
        return NULL;
    hf_js_index *index = &sources->scripts.items[script].index;
    if (!index->outline)
        *index = hf_js_index_of(outline);
    return index;
}

const hf_js_index *hf_index_with_word(hf_sources *sources, uint32_t script, hf_text word)
{
    if (!hf_script_mentions(sources, script, word))
        return NULL;
    return hf_script_index(sources, script);
}

uint32_t hf_script_of_node(const hf_sources *sources, uint32_t node)
{
    uint32_t location = node == HF_NONE ? HF_NONE : sources->graph->location[node];
    return location == HF_NONE ? HF_NONE : sources->script_of_location[location];
}

hf_spot hf_spot_of_node(hf_sources *sources, uint32_t node)
{
    uint32_t script = hf_script_of_node(sources, node);
    hf_syntax code = hf_script_syntax(sources, script);
    if (!code.outline)
        return (hf_spot){script, HF_NONE};
    hf_position position = position_of(sources->graph, sources->graph->location[node]);
    return (hf_spot){script, hf_token_near(code.outline, position)};
}

static uint32_t closure_at(hf_sources *s, uint32_t location)
{
    const hf_graph *graph = s->graph;
    if (!s->closure_of_location) {
        s->closure_of_location = hf_new_indexes(graph->locations.count);
        for (uint32_t node = 0; node < graph->node_count; node++)
            if (graph->type[node] == HF_NODE_CLOSURE && graph->location[node] != HF_NONE)
                s->closure_of_location[graph->location[node]] = node;
    }
    return s->closure_of_location[location];
}

static bool has_part(const hf_graph *graph, uint32_t node, hf_word part)
{
    HF_FOR_EDGES (edge, graph, node)
        if (hf_node_word(graph, hf_edge_to(graph, edge)) == part)
            return true;
    return false;
}

/* V8 drops the bytecode of what has not run lately. */
static bool is_uncompiled(const hf_graph *graph, uint32_t closure)
{
    uint32_t shared = hf_field(graph, closure, HF_WORD_SHARED);
    return shared != HF_NONE && has_part(graph, shared, HF_WORD_UNCOMPILED);
}

/* V8 begins to collect feedback on a function after about eight calls. */
static bool has_no_feedback(const hf_graph *graph, uint32_t closure)
{
    uint32_t cell = hf_field(graph, closure, HF_WORD_FEEDBACK_CELL);
    return cell != HF_NONE && !has_part(graph, cell, HF_WORD_FEEDBACK);
}

/* Whether the function around the spot is in the heap, and passes the test. */
static bool is_in_function(hf_sources *sources, hf_spot spot,
                           bool test(const hf_graph *graph, uint32_t closure))
{
    const hf_outline *outline = hf_script_syntax(sources, spot.script).outline;
    if (!outline)
        return false;
    hf_block block = outline->blocks.items[hf_block_of(outline, spot.token)];
    if (block.parent == HF_NONE || block.class_body != HF_NONE)
        return false;
    uint64_t start = hf_position_key(hf_token_position(outline, block.start));
    const hf_indexes *locations = &sources->scripts.items[spot.script].locations;
    bool passes = false;
    for (size_t i = 0; i < locations->count; i++) {
        if (hf_position_key(position_of(sources->graph, locations->items[i])) != start)
            continue;
        uint32_t closure = closure_at(sources, locations->items[i]);
        if (closure == HF_NONE || !test(sources->graph, closure))
            return false;
        passes = true;
    }
    return passes;
}

bool hf_spot_is_idle(hf_sources *sources, hf_spot spot)
{
    return is_in_function(sources, spot, is_uncompiled);
}

void hf_drop_idle(hf_spots *spots, hf_sources *sources)
{
    size_t kept = 0;
    for (size_t i = 0; i < spots->count; i++)
        if (!hf_spot_is_idle(sources, spots->items[i]))
            spots->items[kept++] = spots->items[i];
    spots->count = kept;
}

bool hf_spot_is_cold(hf_sources *sources, hf_spot spot)
{
    const hf_outline *outline = hf_script_syntax(sources, spot.script).outline;
    return (outline && hf_block_of(outline, spot.token) == 0) ||
           is_in_function(sources, spot, has_no_feedback);
}

/* A package's original files are seldom installed, and editing them would change nothing. */
static bool is_read_as_it_ran(const hf_sources *s, uint32_t script, hf_position position)
{
    enum { LONGEST_LINE = 400 };
    const ran_script *ran = &s->scripts.items[script];
    if (!ran->mapped)
        return true;
    hf_text rest = hf_code_from(&ran->mapped->outline.code, (hf_position){position.line, 0});
    return hf_kind_of_script(hf_script_url(s, script)) == HF_KIND_PACKAGE_CODE &&
           hf_text_split(&rest, '\n').length <= LONGEST_LINE;
}

hf_line hf_line_of_spot(hf_sources *sources, hf_spot spot)
{
    hf_syntax code = hf_script_syntax(sources, spot.script);
    if (!code.outline)
        return (hf_line){0};
    hf_position position = hf_token_position(code.outline, spot.token);
    if (!code.mapped || is_read_as_it_ran(sources, spot.script, position))
        return (hf_line){hf_script_url(sources, spot.script), position.line + 1, false};
    hf_original hoisted;
    if (hf_find_hoisted_origin(&hoisted, code.mapped, spot.token))
        return (hf_line){hf_strings_get(&code.mapped->paths, hoisted.source), hoisted.line, false};
    const hf_mapping *mapping = hf_mapping_covering(&code.mapped->map, position);
    if (!mapping || mapping->source == HF_NONE)
        return (hf_line){0};
    return (hf_line){hf_strings_get(&code.mapped->paths, mapping->source),
                     mapping->original.line + 1, false};
}

/* Jest or Vitest has compiled the file, so V8's lines are not the file's. */
static bool was_compiled_on_the_fly(hf_sources *s, uint32_t script)
{
    const ran_script *ran = &s->scripts.items[script];
    hf_text source = hf_facts_of_script(s->graph, hf_script_url(s, script), ran->node).source;
    return !ran->has_map && hf_is_wrapped_by_runner(source);
}

hf_line hf_line_of_node(hf_sources *sources, uint32_t node)
{
    const hf_graph *graph = sources->graph;
    uint32_t location = graph->location[node];
    if (location == HF_NONE)
        return (hf_line){0};
    hf_line line = {hf_location_path(graph, location), graph->locations.items[location].line,
                    false};
    hf_spot spot = hf_spot_of_node(sources, node);
    if (spot.script == HF_NONE)
        return line;
    if (spot.token != HF_NONE &&
        is_read_as_it_ran(sources, spot.script, position_of(graph, location)))
        return hf_line_of_spot(sources, spot);
    if (sources->scripts.items[spot.script].state == STALE ||
        was_compiled_on_the_fly(sources, spot.script))
        return (hf_line){line.path, 0, true};
    return line;
}

/* The text before its last line that is not indented, where a statement is likely to start. */
static hf_text before_last_statement(hf_text text)
{
    size_t end = text.length ? text.length - 1 : 0;
    while (end && (text.data[end - 1] != '\n' || hf_is_one_of(text.data[end], " \t\r\n})]")))
        end--;
    return hf_text_take(text, end);
}

uint32_t hf_line_in_opening(hf_sources *sources, uint32_t function, hf_text name)
{
    enum { MOST_TRIES = 4 };
    uint32_t script = hf_script_of_node(sources, function);
    if (script == HF_NONE || sources->scripts.items[script].has_map)
        return 0;
    hf_text text = hf_facts_of_script(sources->graph, hf_script_url(sources, script),
                                      sources->scripts.items[script].node)
                       .source;
    hf_outline outline = {0};
    for (int tries = 0; tries < MOST_TRIES && !outline.tokens.count; tries++) {
        hf_outline_clear(&outline);
        text = before_last_statement(text);
        (void)hf_outline_read(&outline, text);
    }
    hf_bindings bindings = outline.tokens.count ? hf_find_bindings(&outline) : (hf_bindings){0};
    const hf_binding *binding = hf_binding_in(&bindings, 0, name);
    uint32_t line = binding ? hf_token_position(&outline, binding->token).line + 1 : 0;
    hf_bindings_clear(&bindings);
    hf_outline_clear(&outline);
    return line;
}
