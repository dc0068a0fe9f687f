#include "tests/support/sketch.h"

#include "base/escape.h"
#include "base/sort.h"
#include "heapsnap/read/read.h"
#include "tests/support/check.h"

enum { NODE_WIDTH = 5 };

/* The types are in the order of hf_node_type and hf_edge_type. */
static const char header[] =
    "{\"snapshot\": {\"meta\": {"
    "\"node_fields\": [\"type\", \"name\", \"id\", \"self_size\", \"edge_count\"],"
    "\"node_types\": [[\"hidden\", \"array\", \"string\", \"object\", \"code\", \"closure\","
    "\"regexp\", \"number\", \"native\", \"synthetic\", \"concatenated string\","
    "\"sliced string\", \"symbol\", \"bigint\", \"object shape\"]],"
    "\"location_fields\": [\"object_index\", \"script_id\", \"script_object_index\", \"line\","
    "\"column\"],"
    "\"edge_fields\": [\"type\", \"name_or_index\", \"to_node\"],"
    "\"edge_types\": [[\"context\", \"element\", \"property\", \"internal\", \"hidden\","
    "\"shortcut\", \"weak\", \"internal\", \"internal\"]]}}";

void sketch_clear(sketch *s)
{
    hf_free(s->nodes.items);
    hf_free(s->edges.items);
    hf_free(s->locations.items);
    hf_strings_clear(&s->names);
}

static uint32_t name_or_number(sketch *s, hf_text name, char letter, size_t number)
{
    char *numbered = hf_format("%c%zu", letter, number);
    uint32_t index = hf_strings_intern(&s->names, name.length ? name : hf_text_of(numbered));
    hf_free(numbered);
    return index;
}

uint32_t sketch_add_node(sketch *s, hf_node_type type, hf_text name, uint32_t size)
{
    HF_PUSH(&s->nodes,
            (sketch_node){type, name_or_number(s, name, 'n', s->nodes.count), size, false});
    return (uint32_t)s->nodes.count - 1;
}

void sketch_add_edge(sketch *s, hf_edge_type type, uint32_t from, uint32_t to, hf_text name)
{
    HF_PUSH(&s->edges, (sketch_edge){type, from, to, name_or_number(s, name, 'e', s->edges.count)});
}

void sketch_locate(sketch *s, uint32_t node, hf_text path, uint32_t line)
{
    uint32_t script = sketch_add_node(s, HF_NODE_CODE, path, 0);
    uint32_t name = sketch_add_node(s, HF_NODE_STRING, path, 0);
    sketch_add_edge(s, HF_EDGE_INTERNAL, script, name, hf_text_of("name"));
    HF_PUSH(&s->locations, (sketch_location){node, script, line});
    if (s->nodes.items[node].type != HF_NODE_CLOSURE)
        return;
    uint32_t shared = sketch_add_node(s, HF_NODE_CODE, hf_text_of("(shared function info)"), 0);
    sketch_add_edge(s, HF_EDGE_INTERNAL, node, shared, hf_text_of("shared"));
    sketch_add_edge(s, HF_EDGE_INTERNAL, shared, script, hf_text_of("script"));
}

void sketch_add_pair(sketch *s, uint32_t table, uint32_t key, uint32_t value)
{
    char *name = hf_format("1 / part of key (Key @%u) -> value (Value @%u) pair in WeakMap "
                           "(table @%u)",
                           2 * key + 1, 2 * value + 1, 2 * table + 1);
    sketch_add_edge(s, key == table ? HF_EDGE_PAIR_TABLE : HF_EDGE_PAIR_KEY, key, value,
                    hf_text_of(name));
    sketch_add_edge(s, HF_EDGE_PAIR_TABLE, table, value, hf_text_of(name));
    hf_free(name);
}

static hf_text random_word(uint64_t *seed, const char *const *words, uint32_t count)
{
    uint32_t choice = random_below(seed, 2 * count);
    return hf_text_of(choice < count ? words[choice] : "");
}

sketch random_sketch(uint64_t *seed, uint32_t node_count)
{
    static const char *const node_names[] = {
        "Object",
        "Array",
        "Map",
        "(Document DOM trees)",
        "system / Context",
        "process",
        "Module",
        "system / NativeContext",
        "<div>",
        "Promise",
        "system / ExternalStringData",
    };
    static const char *const edge_names[] = {"next",   "previous", "elements", "properties",
                                             "table",  "context",  "shared",   "__proto__",
                                             "parent", "first",    "second",   "global_object"};
    sketch s = {0};
    sketch_add_node(&s, HF_NODE_SYNTHETIC, hf_text_of("root"), 0);
    while (s.nodes.count < node_count) {
        hf_node_type type =
            random_below(seed, 3) ? random_below(seed, HF_NODE_FOREIGN) : HF_NODE_OBJECT;
        hf_text name = random_word(seed, node_names, HF_COUNT(node_names));
        sketch_add_node(&s, type, name, random_below(seed, 1000));
    }
    for (uint32_t left = random_below(seed, 4 * node_count); left > 0; left--) {
        uint32_t from = left <= 3 ? 0 : random_below(seed, node_count);
        uint32_t to = random_below(seed, node_count);
        hf_edge_type type = random_below(seed, HF_EDGE_PAIR_TABLE);
        if (type == HF_EDGE_PAIR_KEY)
            sketch_add_pair(&s, from, random_below(seed, node_count), to);
        else
            sketch_add_edge(&s, type, from, to,
                            random_word(seed, edge_names, HF_COUNT(edge_names)));
    }
    return s;
}

static int by_source(const void *edges, uint32_t a, uint32_t b)
{
    return HF_ORDER(((const sketch_edge *)edges)[a].from, ((const sketch_edge *)edges)[b].from);
}

static void write_snapshot(hf_sink *out, const sketch *s)
{
    uint32_t *order = hf_sorted_range(s->edges.count, by_source, s->edges.items);
    uint32_t *edge_counts = HF_NEW_ZEROED(uint32_t, s->nodes.count);
    for (size_t i = 0; i < s->edges.count; i++)
        edge_counts[s->edges.items[i].from]++;

    hf_sink_printf(out, "%s, \"nodes\": [", header);
    for (uint32_t i = 0; i < s->nodes.count; i++) {
        sketch_node node = s->nodes.items[i];
        hf_sink_printf(out, "%s%u,%u,%u,%u,%u", i ? "," : "", node.type, node.name,
                       2 * i + !node.is_embedders, node.size, edge_counts[i]);
    }
    hf_sink_puts(out, "], \"edges\": [");
    for (size_t i = 0; i < s->edges.count; i++) {
        sketch_edge edge = s->edges.items[order[i]];
        hf_sink_printf(out, "%s%u,%u,%u", i ? "," : "", edge.type, edge.name, edge.to * NODE_WIDTH);
    }
    hf_sink_puts(out, "], \"locations\": [");
    for (size_t i = 0; i < s->locations.count; i++) {
        sketch_location at = s->locations.items[i];
        hf_sink_printf(out, "%s%u,%u,%u,%u,0", i ? "," : "", at.node * NODE_WIDTH, at.script,
                       at.script * NODE_WIDTH, at.line - 1);
    }
    hf_sink_puts(out, "], \"strings\": [");
    for (uint32_t i = 0; i < hf_strings_count(&s->names); i++) {
        hf_sink_puts(out, i ? "," : "");
        hf_sink_json(out, hf_strings_get(&s->names, i));
    }
    hf_sink_puts(out, "]}");
    hf_free(edge_counts);
    hf_free(order);
}

hf_heap *heap_of_sketch(const sketch *s)
{
    hf_sink text = {0};
    write_snapshot(&text, s);
    hf_source *in = hf_source_from_memory(hf_sink_contents(&text), 0);
    hf_graph *graph = NULL;
    hf_error err;
    assert_ok(hf_graph_read(&graph, in, NULL, &err), &err);
    hf_source_close(in);
    hf_sink_free(&text);
    return hf_heap_new(graph);
}

/* Takes a name from the start of the text, and returns its node, which is added if it is new. */
static uint32_t take_node(sketch *s, hf_text *text)
{
    hf_text name = hf_text_take(*text, strcspn(text->data, "[]>~=- "));
    *text = hf_text_drop(*text, name.length);
    for (uint32_t node = 0; node < s->nodes.count; node++)
        if (hf_text_equal(hf_strings_get(&s->names, s->nodes.items[node].name), name))
            return node;
    return sketch_add_node(s, hf_text_starts(name, "store") ? HF_NODE_STORAGE : HF_NODE_OBJECT,
                           name, 0);
}

static void add_edge_word(sketch *s, hf_text word)
{
    static const struct {
        const char *sign;
        hf_edge_type type;
    } arrows[] = {{">", HF_EDGE_PROPERTY},
                  {"~", HF_EDGE_WEAK},
                  {"=", HF_EDGE_SHORTCUT},
                  {"-", HF_EDGE_INTERNAL}};
    uint32_t from = take_node(s, &word);
    if (hf_text_consume(&word, "[")) {
        uint32_t key = take_node(s, &word);
        assert_true(hf_text_consume(&word, "]>"));
        sketch_add_pair(s, from, key, take_node(s, &word));
    }
    for (size_t i = 0; i < HF_COUNT(arrows); i++) {
        if (hf_text_consume(&word, arrows[i].sign)) {
            hf_text name = word;
            sketch_add_edge(s, arrows[i].type, from, take_node(s, &word), name);
        }
    }
    assert_text(word, "");
}

hf_heap *heap_of_text(const char *edges, const char *sizes)
{
    sketch s = {0};
    sketch_add_node(&s, HF_NODE_SYNTHETIC, hf_text_of("root"), 0);
    for (hf_text rest = hf_text_of(edges); rest.length;)
        add_edge_word(&s, hf_text_split(&rest, ' '));
    for (hf_text rest = hf_text_of(sizes); rest.length;) {
        hf_text word = hf_text_split(&rest, ' ');
        uint32_t node = take_node(&s, &word);
        uint64_t size = 0;
        assert_true(hf_text_consume(&word, "=") && hf_text_to_u64(&size, word, 10));
        s.nodes.items[node].size = (uint32_t)size;
    }
    hf_heap *heap = heap_of_sketch(&s);
    sketch_clear(&s);
    return heap;
}

uint32_t node_named(const hf_heap *heap, const char *name)
{
    for (uint32_t node = 0; node < heap->graph->node_count; node++)
        if (hf_text_is(hf_node_text(heap->graph, node), name))
            return node;
    fail_msg("no node is named %s", name);
    return 0;
}
