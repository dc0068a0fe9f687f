/* `why`: the paths that keep objects alive. */
#include "heapsnap/retainers/why.h"
#include "answers/answers.h"
#include "answers/load/session.h"
#include "answers/output.h"
#include "answers/suggest.h"
#include "base/phase.h"
#include "heapsnap/queries/holders.h"
#include "heapsnap/select/target.h"
#include "heapsnap/values.h"

#include <inttypes.h>

enum { GROUPS_ON_A_SCREEN = 5, PATHS_TO_ONE_OBJECT = 3, MOST_PLACES = 4 };
enum { LEAST_SHARED_BYTES = 10000 };

static const hf_column total_columns[] = {
    {"count", NULL, HF_COLUMN_COUNT},
    {"retained_bytes", NULL, HF_COLUMN_BYTES},
    {"unheld_count", NULL, HF_COLUMN_COUNT},
    {"more_may_exist", NULL, HF_COLUMN_BOOLEAN},
};

static const hf_column path_columns[] = {
    {"path", "Path", HF_COLUMN_TEXT},
    {"count", "Count", HF_COLUMN_COUNT},
    {"retained_bytes", "Retained", HF_COLUMN_BYTES},
    {"steps", NULL, HF_COLUMN_TABLE},
    {"key_path", NULL, HF_COLUMN_TEXT},
    {"allocated_at", NULL, HF_COLUMN_TEXT},
    {"key_links", NULL, HF_COLUMN_COUNT},
};

static void say_places(hf_document *out, const hf_heap *heap, const hf_indexes *nodes)
{
    const hf_graph *graph = heap->graph;
    hf_sink line = {0};
    hf_sink public_name = {0};
    hf_map seen = {0};
    for (size_t i = nodes->count - HF_MIN(nodes->count, MOST_PLACES); i < nodes->count; i++) {
        uint32_t node = nodes->items[i];
        if (graph->location[node] == HF_NONE || hf_map_add(&seen, graph->location[node], 1) > 1)
            continue;
        hf_write_public_node_name(hf_sink_reset(&public_name), graph, node);
        hf_text name = hf_sink_contents(&public_name);
        hf_sink_printf(&line, "%s%.*s%s is at ", line.length ? "; " : "",
                       HF_TEXT_ARGS(name.length ? hf_text_clip(name, 60) : hf_text_of("anonymous")),
                       graph->type[node] == HF_NODE_CLOSURE ? "()" : "");
        hf_write_graph_location(&line, &heap->files, graph, graph->location[node]);
    }
    if (line.length)
        hf_document_say(out, HF_PART_DETAIL, "%.*s", HF_TEXT_ARGS(hf_sink_contents(&line)));
    hf_map_clear(&seen);
    hf_sink_free(&public_name);
    hf_sink_free(&line);
}

static void say_route(hf_document *out, const hf_heap *heap, const hf_route *route, size_t number)
{
    hf_text path = hf_sink_contents(&route->path.text);
    if (number)
        hf_document_say(out, HF_PART_PARAGRAPH, "%zu. %.*s", number, HF_TEXT_ARGS(path));
    else
        hf_document_say(out, HF_PART_PARAGRAPH, "%s (%s) via %.*s",
                        hf_count_text(route->count).text, hf_bytes_text(route->retained_bytes).text,
                        HF_TEXT_ARGS(path));
    if (route->forks)
        hf_document_say(
            out, HF_PART_DETAIL,
            "after (…), each object has a path of its own; to see one, give `why` that object's @id");
    if (route->has_twins)
        hf_document_say(out, HF_PART_DETAIL, "several paths have these same steps");
    if (route->key_links)
        hf_document_say(
            out, HF_PART_DETAIL,
            "a WeakMap value lives as long as its key, and this key is itself a WeakMap value; the chain of %s starts at %.*s",
            hf_count_text(route->key_links + 1).text,
            HF_TEXT_ARGS(hf_sink_contents(&route->key_path)));
    else if (route->key_path.length)
        hf_document_say(out, HF_PART_DETAIL,
                        "a WeakMap value lives as long as its key, which is %.*s",
                        HF_TEXT_ARGS(hf_sink_contents(&route->key_path)));
    if (number <= 1)
        say_places(out, heap, &route->path.placed);
    if (route->allocation.length && number <= 1)
        hf_document_say(out, HF_PART_DETAIL, "allocated in %.*s",
                        HF_TEXT_ARGS(hf_sink_contents(&route->allocation)));
}

static void say_headline(hf_document *out, const hf_heap *heap, const hf_indexes *nodes,
                         const hf_why *why)
{
    hf_number_text retained = hf_bytes_text(why->retained_bytes);
    if (nodes->count > 1) {
        hf_document_say(out, HF_PART_HEADLINE, "%s objects retain %s",
                        hf_count_text((int64_t)nodes->count).text, retained.text);
        return;
    }
    uint32_t node = nodes->items[0];
    hf_document_say(out, HF_PART_HEADLINE, "%.*s @%" PRIu64 " retains %s",
                    HF_TEXT_ARGS(hf_node_class(heap, node)), hf_node_id(heap->graph, node),
                    retained.text);
}

/* Whether the one object has paths besides those that are listed, or may have. */
static bool may_have_more(const hf_why *why)
{
    bool has_twins = false;
    for (size_t i = 0; i < why->routes.count; i++)
        has_twins |= why->routes.items[i].has_twins;
    return why->more_may_exist || has_twins;
}

/* Returns advice on options, which is kept apart because the viewer has none. */
static const char *write_conclusion(hf_sink *out, const hf_why *why, bool single, bool avoiding)
{
    if (why->unheld_count) {
        hf_sink_printf(out, "Nothing %sholds %s%s, so %s free %s.", avoiding ? "else " : "",
                       single ? "it" : hf_count_text(why->unheld_count).text,
                       single ? "" : " of them",
                       avoiding ? "clearing that name would" : "the next garbage collection can",
                       single ? "it" : "those");
    } else if (single && why->more_may_exist) {
        hf_sink_puts(out, "There may be more paths. Each must be cut to free it.");
        return " To look for more, give a higher --limit.";
    } else if (single && (why->routes.count > 1 || may_have_more(why))) {
        hf_sink_puts(out, "Cutting one path frees nothing while another is left.");
        return " To see what clearing a variable would free, give --avoid NAME.";
    } else if (single) {
        hf_sink_puts(out, "That is the only path.");
    }
    return "";
}

static void say_conclusion(hf_document *out, const hf_request *request, const hf_why *why,
                           bool single)
{
    static const hf_column column = {"conclusion", NULL, HF_COLUMN_TEXT};
    if (why->omitted_count)
        hf_document_say(out, HF_PART_OMISSION, "and %s more paths (--limit 0 shows all)",
                        hf_count_text((int64_t)why->omitted_count).text);
    hf_sink words = {0};
    const char *advice = write_conclusion(&words, why, single, request->avoid.pattern);
    hf_text conclusion = hf_sink_contents(&words);
    hf_document_fields(out, NULL, &column, 1, (hf_cell[]){hf_cell_optional(conclusion)},
                       HF_UNIT_BYTES);
    if (conclusion.length)
        hf_document_say(out, HF_PART_PARAGRAPH, "%.*s%s", HF_TEXT_ARGS(conclusion), advice);
    hf_sink_free(&words);
}

/* Otherwise a user who was told of a 2 MB leak would not know why it "retains 15 kB". */
static void say_shared_contents(hf_document *out, const hf_request *request, const hf_heap *heap,
                                uint32_t node)
{
    const hf_profile *owners = heap->owners.profile;
    uint32_t frame = heap->owners.frame_of[node];
    if (!hf_bits_has(heap->owners.named, node) || owners->notes[frame].object_count != 1)
        return;
    hf_shared_contents contents = hf_find_shared_contents(owners, frame);
    if (contents.frame == HF_NONE || contents.bytes < LEAST_SHARED_BYTES)
        return;
    hf_document_say(
        out, HF_PART_PARAGRAPH,
        "It holds %s, but something else holds most of that too. To find the other holder:",
        hf_bytes_text(contents.bytes).text);
    hf_sink example = {0};
    hf_sink_printf(&example, "@%" PRIu64, owners->notes[contents.frame].example_ids[0]);
    hf_suggest(out, request, "why", request->files.items[0], hf_sink_contents(&example));
    hf_sink_free(&example);
}

static void describe(hf_document *out, const hf_request *request, const hf_heap *heap,
                     const hf_indexes *nodes)
{
    bool single = nodes->count == 1;
    const hf_pattern *avoid = request->avoid.pattern;
    size_t limit = hf_row_limit(request, GROUPS_ON_A_SCREEN);
    if (single && !request->limit.given) /* each path takes a search of its own */
        limit = PATHS_TO_ONE_OBJECT + (size_t)request->offset.value;
    hf_why why = hf_ask_why(heap, nodes, (hf_why_options){avoid, request->internals, limit});
    if (why.avoided_nothing)
        hf_warn(request->warnings, "--avoid matches no name in this snapshot, so nothing was cut");

    say_headline(out, heap, nodes, &why);
    hf_document_fields(
        out, NULL, total_columns, HF_COUNT(total_columns),
        (hf_cell[]){hf_cell_integer((int64_t)nodes->count), hf_cell_integer(why.retained_bytes),
                    hf_cell_integer(why.unheld_count), hf_cell_integer(may_have_more(&why))},
        HF_UNIT_BYTES);
    hf_table *paths = hf_table_new(path_columns, HF_COUNT(path_columns));
    for (size_t i = 0; i < why.routes.count; i++) {
        hf_route *route = &why.routes.items[i];
        out->row = i + 1;
        say_route(out, heap, route, single ? i + 1 : 0);
        hf_table_add(paths, (hf_cell[]){hf_cell_text(hf_sink_contents(&route->path.text)),
                                        hf_cell_integer(route->count),
                                        hf_cell_integer(route->retained_bytes),
                                        hf_cell_table(route->path.steps),
                                        hf_cell_optional(hf_sink_contents(&route->key_path)),
                                        hf_cell_optional(hf_sink_contents(&route->allocation)),
                                        hf_cell_integer(route->key_links)});
        route->path.steps = NULL;
    }
    out->row = 0;
    paths->omitted_count = why.omitted_count;
    hf_document_table(out, "paths", NULL, paths);
    say_conclusion(out, request, &why, single);
    if (single)
        say_shared_contents(out, request, heap, nodes->items[0]);
    hf_why_clear(&why);
}

hf_status hf_answer_why(hf_answer *out, const hf_request *request, hf_error *err)
{
    hf_status status = hf_input_borrow_heap(&out->input, request, request->files.items[0], err);
    if (status != HF_OK)
        return status;
    hf_heap *heap = out->input.heap;
    hf_heap_need(heap, HF_TARGET_NEEDS);
    hf_phase phase = hf_phase_begin("tracing");
    hf_indexes nodes;
    status = hf_find_target(&nodes, heap, hf_text_of(request->target), err);
    if (request->session && nodes.count == 1)
        hf_heap_need(heap, HF_NEED_REVERSE);
    if (status == HF_OK)
        describe(&out->document, request, heap, &nodes);
    hf_phase_end(phase);
    hf_free(nodes.items);
    return status;
}
