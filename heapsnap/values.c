#include "heapsnap/values.h"

#include "base/privacy.h"
#include "heapsnap/names/names.h"

/*
 * Node's --heap-snapshot-string-limit moves V8's cut, and then only a string's size shows it. A
 * character takes one byte or two, so twice a round limit could also be a longer string of one.
 */
static bool is_larger_than_its_text(const hf_graph *graph, uint32_t node)
{
    enum { MOST_OVERHEAD_BYTES = 32 };
    hf_text text = hf_node_text(graph, node);
    uint64_t bytes = hf_wide_get(&graph->size, node);
    if (bytes <= text.length + MOST_OVERHEAD_BYTES)
        return false;
    size_t units = hf_utf16_length(text);
    bool could_be_cut = units == text.length && units && (units % 50 == 0 || units % 64 == 0);
    return could_be_cut || bytes < 2 * units || bytes > 2 * units + MOST_OVERHEAD_BYTES;
}

static bool is_whole(const hf_graph *graph, uint32_t node)
{
    size_t length = hf_node_text(graph, node).length;
    if (graph->type[node] != HF_NODE_STRING || hf_field(graph, node, HF_WORD_TRUNCATED) != HF_NONE)
        return false;
    if (hf_field(graph, node, HF_WORD_LENGTH) != HF_NONE)
        return true;
    if (is_larger_than_its_text(graph, node))
        return false;
    if (length < HF_CUT_STRING_UNITS)
        return true;
    /* V8 writes a surrogate pair as one unit, so a cut text can be shorter; its size tells. */
    size_t units = hf_utf16_length(hf_node_text(graph, node));
    bool has_lost_pairs = units < length && units < HF_CUT_STRING_UNITS &&
                          hf_wide_get(&graph->size, node) > 2 * HF_CUT_STRING_UNITS;
    return units != HF_CUT_STRING_UNITS && !has_lost_pairs;
}

bool hf_write_string_value(hf_sink *out, const hf_graph *graph, uint32_t node, size_t wanted_bytes)
{
    /* A rope built by `+=` is as deep as it is long, and a damaged one could be a cycle. */
    enum { MOST_PIECES = 512 };
    uint32_t pending[MOST_PIECES + 1] = {node};
    size_t pending_count = 1;
    size_t start = out->length;
    bool whole = true;
    for (int visits = 0;
         pending_count && visits < MOST_PIECES && out->length - start < wanted_bytes; visits++) {
        uint32_t piece = pending[--pending_count];
        bool is_rope = graph->type[piece] == HF_NODE_ROPE;
        uint32_t first = is_rope ? hf_field(graph, piece, HF_WORD_FIRST) : HF_NONE;
        uint32_t second = is_rope ? hf_field(graph, piece, HF_WORD_SECOND) : HF_NONE;
        if (first != HF_NONE && second != HF_NONE) {
            pending[pending_count++] = second;
            pending[pending_count++] = first;
        } else {
            hf_sink_write(out, hf_node_text(graph, piece));
            whole &= is_whole(graph, piece);
        }
    }
    if (pending_count && out->length == start)
        hf_sink_write(out, hf_node_text(graph, node));
    return whole && pending_count == 0;
}

void hf_write_node_name(hf_sink *out, const hf_graph *graph, uint32_t node)
{
    if (graph->type[node] == HF_NODE_ROPE)
        (void)hf_write_string_value(out, graph, node, HF_CUT_STRING_UNITS);
    else
        hf_sink_write(out, hf_node_text(graph, node));
}

/* A program can name a class after its data, with a computed key or with Symbol.toStringTag. */
static hf_text public_class(const hf_graph *graph, hf_text name, bool is_trusted)
{
    if (is_trusted || hf_text_starts(name, "system / "))
        return hf_public_builtin_name(name);
    return hf_is_own_class(graph, hf_without_realm_tag(name)) ? name : hf_text_of(HF_HIDDEN_NAME);
}

void hf_write_public_class(hf_sink *out, const hf_graph *graph, hf_text name, bool is_trusted)
{
    hf_text head = hf_without_address(name);
    if (hf_text_starts(name, "<") && hf_text_contains(name, " ")) {
        hf_sink_write(out, hf_text_split(&name, ' '));
        hf_sink_putc(out, '>');
    } else if (head.length < name.length) {
        hf_sink_write(out, public_class(graph, head, is_trusted));
        hf_write_public_url(out, hf_text_drop(name, head.length));
    } else {
        hf_sink_write(out, public_class(graph, name, is_trusted));
    }
}

/* The engine's nodes for a function have its name, or its script's, as a part of theirs. */
static void write_public_code_name(hf_sink *out, hf_text name)
{
    hf_text own = hf_without_system_prefix(name);
    hf_sink_write(out, hf_text_take(name, name.length - own.length));
    if (hf_text_starts(own, "data:") || hf_text_contains(own, "://") || hf_text_starts(own, "/"))
        hf_write_public_url(out, own);
    else if (hf_text_starts(own, "(") || hf_text_starts(own, "node:"))
        hf_sink_write(out, hf_public_builtin_name(own));
    else
        hf_sink_write(out, hf_public_function_name(own));
}

void hf_write_public_node_name(hf_sink *out, const hf_graph *graph, uint32_t node)
{
    hf_text name = hf_node_text(graph, node);
    uint16_t type = graph->type[node];
    if (type == HF_NODE_CODE)
        write_public_code_name(out, name);
    else if (type == HF_NODE_CLOSURE)
        hf_sink_write(out, hf_public_function_name(name));
    else if (!hf_node_is_string(graph, node) && type != HF_NODE_REGEXP)
        hf_write_public_class(out, graph, name, type != HF_NODE_OBJECT);
}

hf_text hf_public_edge_name(const hf_graph *graph, uint32_t edge)
{
    hf_text name = hf_edge_text(graph, edge);
    hf_word word = hf_edge_word(graph, edge);
    if (word == HF_WORD_PAIR || word == HF_WORD_CUT_PAIR) /* it quotes the key and the value */
        return hf_text_of("(pair in a WeakMap)");
    bool is_key = hf_edge_type_of(graph, edge) == HF_EDGE_PROPERTY;
    return is_key && !hf_is_own_key(graph, name) ? hf_text_of(HF_HIDDEN_NAME) : name;
}

static bool is_constant(hf_text name)
{
    return hf_text_is(name, "true") || hf_text_is(name, "false") || hf_text_is(name, "null") ||
           hf_text_is(name, "undefined");
}

/* A file's or a URL's. Only one that starts as such may have spaces. */
static bool is_path(hf_text text)
{
    bool is_rooted =
        (hf_text_starts(text, "/") && !hf_text_starts(text, "/*") && !hf_text_starts(text, "//")) ||
        hf_text_starts(hf_text_drop(text, 1), ":\\") || hf_text_starts(text, "./");
    return (hf_text_contains(text, "/") || hf_text_contains(text, "\\")) &&
           !hf_text_contains(text, "\n") && (is_rooted || !hf_text_contains(text, " "));
}

void hf_write_shortened(hf_sink *out, hf_text text, bool is_whole_text, size_t most_bytes)
{
    if (is_whole_text && text.length <= most_bytes) {
        hf_sink_write(out, text);
        return;
    }
    bool keeps_end = is_whole_text && is_path(text);
    hf_text head = hf_text_clip(text, keeps_end ? most_bytes / 5 : most_bytes);
    hf_sink_write(out, head);
    hf_sink_puts(out, "…");
    if (keeps_end)
        hf_sink_write(
            out, hf_text_drop(text,
                              hf_text_clip(text, text.length - (most_bytes - head.length)).length));
}

/* Older V8s call null, true and their like "system / Oddball", and each refers to its spelling. */
hf_text hf_spelling_of(const hf_graph *graph, uint32_t node)
{
    if (graph->type[node] == HF_NODE_HIDDEN && hf_node_word(graph, node) == HF_WORD_ODDBALL)
        HF_FOR_EDGES (edge, graph, node)
            if (hf_edge_has_index(graph, edge) && graph->edge_name[edge] == 0 &&
                is_constant(hf_node_text(graph, hf_edge_to(graph, edge))))
                return hf_node_text(graph, hf_edge_to(graph, edge));
    return hf_node_text(graph, node);
}

void hf_write_preview(hf_sink *out, const hf_graph *graph, uint32_t node)
{
    enum { PREVIEW_BYTES = 60 };
    hf_text name = hf_spelling_of(graph, node);
    uint32_t type = graph->type[node];
    uint32_t number = type == HF_NODE_NUMBER ? hf_field(graph, node, HF_WORD_VALUE) : HF_NONE;
    if (number != HF_NONE) {
        hf_sink_write(out, hf_node_text(graph, number));
    } else if (type == HF_NODE_STRING || type == HF_NODE_ROPE) {
        hf_sink text = {0};
        bool whole = hf_write_string_value(&text, graph, node, HF_CUT_STRING_UNITS);
        hf_sink_putc(out, '"');
        hf_write_shortened(out, hf_sink_contents(&text), whole, PREVIEW_BYTES);
        hf_sink_putc(out, '"');
        hf_sink_free(&text);
    } else if (type == HF_NODE_REGEXP || type == HF_NODE_SLICE ||
               (type != HF_NODE_CLOSURE && is_constant(name))) {
        hf_sink_write(out, hf_text_clip(name, PREVIEW_BYTES));
    }
}
