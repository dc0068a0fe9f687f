#include "redact/letters.h"

#include "base/bits.h"
#include "heapsnap/names/names.h"

enum { LONGEST_LETTER_BYTES = 2 }; /* V8 shares those of Latin-1 */
enum { SHORTEST_SECRET = 4 };      /* letters, as in a PIN */

typedef struct {
    const hf_graph *graph;
    hf_bits *letters;
    hf_indexes edges; /* those that spell a text */
} finder;

static void add_letters_under(finder *f, uint32_t holder)
{
    HF_FOR_EDGES (edge, f->graph, holder) {
        uint32_t node = hf_edge_to(f->graph, edge);
        hf_text text = hf_node_text(f->graph, node);
        if (f->graph->type[node] == HF_NODE_STRING && text.length <= LONGEST_LETTER_BYTES &&
            hf_utf16_length(text) == 1)
            hf_bits_add(f->letters, node);
    }
}

/* The letters are roots, or are in a table that is one. */
static void find_letters(finder *f)
{
    const hf_graph *graph = f->graph;
    /* Other engines have no such order. */
    bool is_v8s = hf_find_own_names(graph)->rule != HF_NAMES_BY_SPELLING;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (graph->type[node] != HF_NODE_SYNTHETIC)
            continue;
        if (is_v8s)
            add_letters_under(f, node);
        HF_FOR_EDGES (edge, graph, node)
            if (hf_text_starts(hf_edge_text(graph, edge), "single_character_string"))
                add_letters_under(f, hf_edge_to(graph, edge));
    }
}

static size_t count_letters(const finder *f, uint32_t holder)
{
    size_t count = 0;
    HF_FOR_EDGES (edge, f->graph, holder)
        count += hf_bits_has(f->letters, hf_edge_to(f->graph, edge));
    return count;
}

static void add_edges_of(finder *f, uint32_t holder)
{
    HF_FOR_EDGES (edge, f->graph, holder)
        if (hf_bits_has(f->letters, hf_edge_to(f->graph, edge)))
            HF_PUSH(&f->edges, edge);
}

/*
 * A single letter, as in `"/" + name`, reveals no text. Letters in two concatenations in a row may.
 */
static void consider_rope(finder *f, uint32_t rope)
{
    if (!count_letters(f, rope))
        return;
    HF_FOR_EDGES (edge, f->graph, rope) {
        uint32_t piece = hf_edge_to(f->graph, edge);
        if (f->graph->type[piece] == HF_NODE_ROPE && count_letters(f, piece)) {
            add_edges_of(f, rope);
            add_edges_of(f, piece);
        }
    }
}

/* An array's elements are both its own edges and its store's. A Set's are in its table. */
static void consider_collection(finder *f, uint32_t object)
{
    uint32_t store = hf_field(f->graph, object, HF_WORD_TABLE);
    store = store != HF_NONE ? store : hf_field(f->graph, object, HF_WORD_ELEMENTS);
    if (store == HF_NONE || count_letters(f, store) < SHORTEST_SECRET)
        return;
    add_edges_of(f, object);
    add_edges_of(f, store);
}

static uint32_t commonest_letter(const finder *f)
{
    hf_map counts = {0};
    uint32_t best = HF_NONE;
    uint64_t most = 0;
    for (uint32_t edge = 0; edge < f->graph->edge_count; edge++) {
        uint32_t node = hf_edge_to(f->graph, edge);
        uint64_t count = hf_bits_has(f->letters, node) ? hf_map_add(&counts, node, 1) : 0;
        best = count > most ? node : best;
        most = HF_MAX(most, count);
    }
    hf_map_clear(&counts);
    return best;
}

void hf_hide_letters(hf_graph *graph)
{
    finder f = {graph, hf_bits_new(graph->node_count), {0}};
    find_letters(&f);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (graph->type[node] == HF_NODE_ROPE)
            consider_rope(&f, node);
        else if (graph->type[node] == HF_NODE_OBJECT)
            consider_collection(&f, node);
    }
    uint32_t letter = f.edges.count ? commonest_letter(&f) : HF_NONE;
    for (size_t i = 0; i < f.edges.count; i++) {
        uint32_t *edge = &graph->edge[f.edges.items[i]];
        *edge = (*edge & ~(uint32_t)HF_MAX_NODES) | letter;
    }
    hf_free(f.edges.items);
    hf_free(f.letters);
}
