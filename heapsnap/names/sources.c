/*
 * The names that scripts spell out. V8 discards the bytecode of a function that has not run for a
 * while, such as a constructor that ran once, and the source keeps its names from changing then.
 */
#include "heapsnap/names/evidence.h"

#include "base/path.h"
#include "base/privacy.h"
#include "heapsnap/values.h"
#include "sourcemap/files.h"

static bool is_in_identifier(char c)
{
    return (unsigned char)((c | ' ') - 'a') <= 'z' - 'a' || hf_is_digit(c) || c == '_' ||
           c == '$' || c == '#' || c & 0x80;
}

/* The characters of "order.paid", "content-type" and "user:created". */
static bool is_in_quoted_name(char c)
{
    return is_in_identifier(c) || c == '-' || c == '.' || c == ':';
}

static bool is_in_id(char c)
{
    return (is_in_identifier(c) && c != '#') || c == '-';
}

static inline hf_text leading_run(hf_text text, bool (*belongs)(char))
{
    size_t length = 0;
    while (length < text.length && belongs(text.data[length]))
        length++;
    return hf_text_take(text, length);
}

void hf_add_ids_in_text(hf_map *names, hf_text text)
{
    for (size_t at = 0; at < text.length; at++) {
        hf_text rest = hf_text_drop(text, at);
        if (hf_text_consume(&rest, "#") || hf_text_consume(&rest, "id=\""))
            hf_add_name(names, leading_run(rest, is_in_id));
    }
}

static hf_text trailing_identifier(hf_text text)
{
    size_t start = text.length;
    while (start && is_in_identifier(text.data[start - 1]))
        start--;
    return hf_text_drop(text, start);
}

/* The name between this quote and the next, or that of the id in a selector such as "#cart". */
static hf_text quoted_name(hf_text rest, char quote)
{
    hf_text name = leading_run(hf_text_take(rest, HF_LONGEST_KEY), is_in_quoted_name);
    if (name.length == rest.length || rest.data[name.length] != quote)
        return (hf_text){0};
    (void)hf_text_consume(&name, "#");
    return name;
}

/* The name in `.name`, `name:`, `name =` or `"name"`, given the place of the mark. */
static hf_text name_at_mark(hf_text source, size_t at)
{
    hf_text before = hf_text_take(source, at);
    hf_text after = hf_text_drop(source, at + 1);
    switch (source.data[at]) {
    case '.':
        return leading_run(after, is_in_identifier);
    case ':':
        return trailing_identifier(before);
    case '=':
        return hf_text_ends(before, " ") && hf_text_starts(after, " ")
                   ? trailing_identifier(hf_text_take(before, at - 1))
                   : (hf_text){0};
    default:
        return quoted_name(after, source.data[at]);
    }
}

/*
 * Without `has_literals`, only the names after dots. A search for each mark is several times as
 * fast as a tokenizer, and its price is that a comment's words count in the same places.
 */
static void add_spelled_names(hf_map *names, hf_text source, bool has_literals)
{
    for (const char *mark = has_literals ? ".:=\"'`" : "."; *mark && source.length; mark++) {
        const char *end = source.data + source.length;
        for (const char *at = source.data; (at = memchr(at, *mark, (size_t)(end - at))); at++) {
            hf_text name = name_at_mark(source, (size_t)(at - source.data));
            if (name.length)
                hf_add_name(names, name);
        }
    }
}

static hf_text url_of(const hf_graph *graph, uint32_t script)
{
    bool has_name = hf_field(graph, script, HF_WORD_NAME) != HF_NONE;
    return has_name ? hf_without_system_prefix(hf_node_text(graph, script)) : (hf_text){0};
}

bool hf_script_may_embed_data(const hf_graph *graph, uint32_t script)
{
    hf_text url = url_of(graph, script);
    return !url.length || hf_is_url_of_page(url);
}

/* V8 cuts a source short until Chrome 156. One that was joined is the first piece of a rope. */
static hf_text source_in_snapshot(const hf_graph *graph, uint32_t script)
{
    uint32_t source = hf_field(graph, script, HF_WORD_SOURCE);
    if (source != HF_NONE && graph->type[source] == HF_NODE_ROPE)
        source = hf_field(graph, source, HF_WORD_FIRST);
    return source == HF_NONE ? (hf_text){0} : hf_node_text(graph, source);
}

typedef struct {
    hf_map *names;
    hf_map paths; /* those that have been read */
    hf_sink text;
} reader;

static bool add_names_in_file(reader *r, hf_text url)
{
    url = hf_without_query(hf_without_system_prefix(url));
    if (hf_text_consume(&url, "file://"))
        url = hf_without_slash_before_drive(url);
    uint64_t *was_found = hf_map_slot(&r->paths, hf_text_hash(url) >> 1);
    if (*was_found == HF_MAP_ABSENT) {
        char *path = hf_text_copy(url);
        *was_found = hf_read_code_file(&r->text, path);
        add_spelled_names(r->names, hf_sink_contents(&r->text), true);
        hf_free(path);
    }
    return *was_found;
}

/* A module of constants has no function, and so V8 keeps no script for it. JSON is data. */
static void add_names_in_modules(reader *r, const hf_graph *graph)
{
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (graph->type[node] != HF_NODE_OBJECT || hf_node_word(graph, node) != HF_WORD_MODULE)
            continue;
        uint32_t file = hf_follow(graph, node, HF_EDGE_PROPERTY, HF_WORD_FILENAME);
        if (file != HF_NONE && hf_is_script_file(hf_node_text(graph, file)))
            (void)add_names_in_file(r, hf_node_text(graph, file));
    }
}

void hf_add_names_in_sources(hf_map *names, const hf_graph *graph)
{
    enum { LONGEST_CUT_BYTES = 3 * HF_CUT_STRING_UNITS };
    reader r = {.names = names};
    for (size_t i = 0; i < graph->scripts.count; i++) {
        hf_script script = graph->scripts.items[i];
        if (script.node == HF_NONE)
            continue;
        hf_text source = source_in_snapshot(graph, script.node);
        bool may_embed_data = hf_script_may_embed_data(graph, script.node);
        add_spelled_names(names, source, !may_embed_data);
        bool is_whole = source.length < HF_CUT_STRING_UNITS || source.length > LONGEST_CUT_BYTES;
        /* A source map may have renamed the script to a copy on this machine. */
        if (!(is_whole && source.length) && !may_embed_data &&
            !add_names_in_file(&r, hf_node_text(graph, script.node)))
            (void)add_names_in_file(&r, hf_graph_string(graph, script.name));
    }
    add_names_in_modules(&r, graph);
    hf_map_clear(&r.paths);
    hf_sink_free(&r.text);
}
