#include "heapsnap/leaks/explain.h"

#include "heapsnap/leaks/patterns.h"
#include "heapsnap/owners/labels.h"
#include "heapsnap/owners/slots.h"
#include "heapsnap/queries/allocations.h"
#include "heapsnap/remap/remap.h"

static int64_t gain_of(const hf_explainer *e, uint32_t node)
{
    const int64_t *bytes = e->growth->data_bytes + node * e->history->count;
    return bytes[e->history->count - 1] - bytes[0];
}

static int by_gain(const void *explainer, uint32_t a, uint32_t b)
{
    return HF_ORDER(gain_of(explainer, b), gain_of(explainer, a));
}

static uint32_t history_frame(const hf_explainer *e, uint32_t graph_node)
{
    return e->history->node_of[e->history->count - 1][e->newest->owners.frame_of[graph_node]];
}

hf_explainer hf_explainer_new(const hf_history *history, const hf_growth *growth,
                              const hf_heap *newest)
{
    hf_explainer e = {.history = history, .growth = growth, .newest = newest};
    e.children = hf_children_sorted(history->tree, by_gain, &e);
    e.last_steps = hf_new_indexes(history->tree->node_count);
    for (uint32_t step = 0; growth->leaks.count && step < newest->reach.count; step++) {
        uint32_t node = newest->reach.steps[step].node;
        if (hf_bits_has(newest->owners.named, node))
            e.last_steps[history_frame(&e, node)] = step;
    }
    return e;
}

void hf_explainer_clear(hf_explainer *explainer)
{
    hf_children_clear(&explainer->children);
    hf_free(explainer->last_steps);
}

/* The line of an unindented declaration, in as much of the source as the snapshot has; or 0. */
static uint32_t declaration_line(const hf_graph *graph, uint32_t closure, hf_text name)
{
    uint32_t script = hf_script_of_shared(graph, hf_field(graph, closure, HF_WORD_SHARED));
    uint32_t source = hf_field(graph, script, HF_WORD_SOURCE);
    hf_text rest = source == HF_NONE ? (hf_text){0} : hf_node_text(graph, source);
    for (uint32_t line = 1; rest.length; line++) {
        hf_text text = hf_text_split(&rest, '\n');
        (void)hf_text_consume(&text, "export ");
        bool declares = hf_text_consume(&text, "const ") || hf_text_consume(&text, "let ") ||
                        hf_text_consume(&text, "var ");
        hf_text after = hf_text_drop(text, name.length);
        if (declares && hf_text_equal(hf_text_take(text, name.length), name) &&
            (hf_text_starts(after, " ") || hf_text_starts(after, ";") ||
             hf_text_starts(after, "=")))
            return line;
    }
    return 0;
}

/* A snapshot places functions, not variables. */
static bool place_variable(hf_sink *location, hf_sink *words, const hf_explainer *e, uint32_t frame)
{
    const hf_heap *heap = e->newest;
    const hf_graph *graph = heap->graph;
    uint32_t step = e->last_steps[frame];
    while (step != HF_NONE && heap->program->roles[heap->reach.steps[step].node] != HF_ROLE_SCOPE)
        step = heap->reach.steps[step].parent;
    uint32_t closure =
        step == HF_NONE ? HF_NONE : heap->program->scopes.closure[heap->reach.steps[step].node];
    if (closure == HF_NONE)
        return false;
    hf_site site = graph->sites.items[graph->site[closure]];
    hf_text name = hf_parse_label(hf_profile_node_frame(e->history->tree, frame)).name;
    uint32_t declared = hf_declaration_site(graph, heap->reach.steps[step].node, name);
    if (declared != HF_NONE) {
        hf_write_site(location, &heap->files, graph, declared);
        hf_sink_printf(words, "declared at %.*s", HF_TEXT_ARGS(hf_sink_contents(location)));
        return true;
    }
    bool is_top_level = heap->reach.steps[step].parent == HF_NONE;
    uint32_t line = is_top_level && !graph->mapped ? declaration_line(graph, closure, name) : 0;
    hf_write_location(location, &heap->files, hf_site_path(graph, graph->site[closure]),
                      line ? line : site.line);
    uint32_t name_string =
        hf_scope_name(&heap->program->scopes, graph, heap->reach.steps[step].node);
    hf_text function = hf_function_name(hf_graph_string(graph, name_string));
    if (line)
        hf_sink_puts(words, "declared at ");
    else if (function.length)
        hf_sink_printf(words, "in the scope of %.*s(), ", HF_TEXT_ARGS(function));
    else
        hf_sink_puts(words, "in the scope of the function at ");
    hf_sink_write(words, hf_sink_contents(location));
    return true;
}

static bool frame_is_local(hf_frame frame)
{
    return hf_text_starts(frame.name, HF_LOCAL_SLOT);
}

/* The nearest thing above the site that has a place in the app's source, or else in any. */
static void locate(hf_sink *location, hf_sink *words, const hf_explainer *e, uint32_t site,
                   bool in_app)
{
    const hf_profile *tree = e->history->tree;
    for (uint32_t at = site; at != HF_ROOT; at = tree->parent[at]) {
        hf_frame frame = hf_profile_node_frame(tree, at);
        hf_frame holder = hf_profile_node_frame(tree, tree->parent[at]);
        if (hf_is_variable(hf_parse_label(frame)) && !(in_app && hf_is_in_library(holder)) &&
            place_variable(location, words, e, at))
            return;
        if (!holder.file.length || (in_app && hf_is_in_library(holder)))
            continue;
        hf_write_location(location, &e->newest->files, holder.file, holder.line);
        if (holder.kind == HF_KIND_GROUP)
            hf_sink_puts(words, "in ");
        else
            hf_sink_printf(words, "%s of %.*s, ",
                           frame_is_local(frame) ? "a local variable" : "a field",
                           HF_TEXT_ARGS(hf_bare_kind(holder)));
        hf_sink_write(words, hf_sink_contents(location));
        return;
    }
}

/* Promises and reactions say nothing of an entry; what they lead to does. */
static uint32_t past_plumbing(const hf_explainer *e, uint32_t node)
{
    for (const uint32_t *first = e->children.first; first[node] < first[node + 1];) {
        uint32_t part = e->children.nodes[first[node]];
        hf_frame frame = hf_profile_node_frame(e->history->tree, part);
        bool has_parts = first[part] < first[part + 1] &&
                         gain_of(e, e->children.nodes[first[part]]) > gain_of(e, part) / 3;
        if (hf_parse_label(frame).name.length || !has_parts ||
            gain_of(e, part) < gain_of(e, node) / 2)
            break;
        node = part;
    }
    return node;
}

static void write_contents(hf_sink *out, const hf_explainer *e, const hf_leak *leak)
{
    enum { MOST_PARTS = 3 };
    size_t last = e->history->count - 1;
    int64_t added = leak->entry_counts[last] - leak->entry_counts[0];
    if (leak->entries == HF_NONE || added <= 0)
        return;
    const hf_profile *tree = e->history->tree;
    uint32_t entry = past_plumbing(e, leak->entries);
    uint32_t first = e->children.first[entry];
    hf_frame frame = hf_profile_node_frame(tree, leak->entries);
    bool has_class = frame.file.length || frame.kind == HF_KIND_DOM;
    hf_sink_puts(out, "each entry");
    if (has_class)
        hf_sink_printf(out, " is one %.*s", HF_TEXT_ARGS(hf_parse_label(frame).kind));
    size_t shown = 0;
    for (; shown < MOST_PARTS && first + shown < e->children.first[entry + 1]; shown++) {
        uint32_t part = e->children.nodes[first + shown];
        hf_text label = hf_profile_node_frame(tree, part).name;
        if (gain_of(e, part) < gain_of(e, leak->entries) / 10)
            break;
        (void)hf_text_consume(&label, ".");
        const char *lead = has_class ? ", holding " : " holds ";
        (void)hf_text_consume(&label, HF_ELEMENT_SLOT ": ");
        hf_sink_printf(out, "%s%.*s", shown ? ", " : lead, HF_TEXT_ARGS(label));
    }
    if (!shown && !has_class)
        hf_sink_printf(
            out, " is one %.*s",
            HF_TEXT_ARGS(hf_parse_label(hf_profile_node_frame(tree, leak->entries)).kind));
    hf_sink_printf(out, " (%s in all)",
                   hf_bytes_text((leak->bytes[last] - leak->bytes[0]) / added).text);
}

static void write_allocation(hf_sink *out, const hf_explainer *e, const hf_leak *leak)
{
    enum { MOST_SITES = 2 };
    const hf_profile *tree = e->history->tree;
    if (!hf_has_stacks(e->newest->graph))
        return;
    hf_bits *inside = hf_bits_new(tree->node_count);
    hf_bits_add(inside, leak->site);
    for (uint32_t frame = leak->site + 1; frame < tree->node_count; frame++)
        if (hf_bits_has(inside, tree->parent[frame]) && gain_of(e, frame) > 0)
            hf_bits_add(inside, frame);
    hf_indexes nodes = {0};
    for (uint32_t node = 0; node < e->newest->graph->node_count; node++)
        if (hf_bits_has(inside, history_frame(e, node)))
            HF_PUSH(&nodes, node);
    hf_write_allocation_sites(out, e->newest, nodes.items, nodes.count, MOST_SITES);
    hf_free(nodes.items);
    hf_free(inside);
}

/* A list of plain objects starts one frame above the link that repeats. */
static uint32_t head_of(const hf_profile *tree, const hf_leak *leak)
{
    hf_label_parts link = hf_parse_label(hf_profile_node_frame(tree, leak->site));
    hf_label_parts above = hf_parse_label(hf_profile_node_frame(tree, tree->parent[leak->site]));
    bool continues =
        leak->entries == leak->site && above.name.length && hf_text_equal(link.kind, above.kind);
    return continues ? tree->parent[leak->site] : leak->site;
}

hf_explanation hf_explain(const hf_explainer *explainer, const hf_leak *leak)
{
    const hf_profile *tree = explainer->history->tree;
    uint32_t head = head_of(tree, leak);
    hf_sink holder = {0};
    hf_sink path = {0};
    hf_sink location = {0};
    hf_sink whereabouts = {0};
    hf_sink nature = {0};
    hf_sink contents = {0};
    hf_sink allocation = {0};
    hf_write_holder_name(&holder, tree, head);
    hf_write_holder_path(&path, tree, leak->site);
    locate(&location, &whereabouts, explainer, head, true);
    bool runtime_holds = location.length == 0;
    hf_recognize(&(hf_recognition){&nature, &holder, &location}, explainer, leak);
    if (!location.length)
        locate(&location, &whereabouts, explainer, head, false);
    write_contents(&contents, explainer, leak);
    write_allocation(&allocation, explainer, leak);
    hf_frame frame = hf_profile_node_frame(tree, head);
    bool is_plain =
        !runtime_holds && frame.kind != HF_KIND_GROUP && hf_parse_label(frame).name.length;
    char *kind = hf_text_copy(is_plain ? hf_parse_label(frame).kind : (hf_text){0});
    return (hf_explanation){hf_sink_take(&holder),      kind,
                            hf_sink_take(&path),        hf_sink_take(&location),
                            hf_sink_take(&whereabouts), hf_sink_take(&nature),
                            hf_sink_take(&contents),    hf_sink_take(&allocation)};
}

void hf_explanation_clear(hf_explanation *explanation)
{
    char *texts[] = {explanation->holder,   explanation->kind,        explanation->path,
                     explanation->location, explanation->whereabouts, explanation->nature,
                     explanation->contents, explanation->allocation};
    for (size_t i = 0; i < HF_COUNT(texts); i++)
        hf_free(texts[i]);
    *explanation = (hf_explanation){0};
}
