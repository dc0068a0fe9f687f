/* A snapshot's objects and references, as columns. Once read, every index in it can be trusted. */
#ifndef HF_HEAPSNAP_GRAPH_H
#define HF_HEAPSNAP_GRAPH_H

#include "base/parallel.h"
#include "base/wide.h"
#include "heapsnap/words.h"
#include "sourcemap/shelf.h"

/* V8's types, whatever their order in the file. Other producers' types follow them. */
typedef enum {
    HF_NODE_HIDDEN,
    HF_NODE_STORAGE, /* V8 says "array", but a JavaScript array is an object */
    HF_NODE_STRING,
    HF_NODE_OBJECT,
    HF_NODE_CODE,
    HF_NODE_CLOSURE,
    HF_NODE_REGEXP,
    HF_NODE_NUMBER,
    HF_NODE_NATIVE,
    HF_NODE_SYNTHETIC,
    HF_NODE_ROPE,
    HF_NODE_SLICE,
    HF_NODE_SYMBOL,
    HF_NODE_BIGINT,
    HF_NODE_SHAPE,
    HF_NODE_FOREIGN,
} hf_node_type;

typedef enum {
    HF_EDGE_VARIABLE, /* V8 says "context" */
    HF_EDGE_ELEMENT,
    HF_EDGE_PROPERTY,
    HF_EDGE_INTERNAL,
    HF_EDGE_HIDDEN,
    HF_EDGE_SHORTCUT,
    HF_EDGE_WEAK,
    HF_EDGE_PAIR_KEY,   /* the internal edge from a WeakMap's key to its value */
    HF_EDGE_PAIR_TABLE, /* and the one from the WeakMap's table to that value */
    HF_EDGE_FOREIGN,
    HF_EDGE_TYPE_LIMIT = 16,
} hf_edge_type;

enum { HF_ATTACHED = 1, HF_DETACHED = 2 };

/* V8 has fewer than 2^28 nodes, so an edge's type and target share four bytes. */
enum { HF_NODE_BITS = 28, HF_MAX_NODES = (1 << HF_NODE_BITS) - 1 };

typedef struct {
    uint32_t name; /* a string, or HF_NONE */
    uint32_t node; /* or HF_NONE */
    uint32_t id;
} hf_script;

/* The mark in the id of a script that stands for an original file, and never ran itself. */
#define HF_ORIGINAL_SCRIPT (1U << 31)

/* An original file that a bundle was made of. */
typedef struct {
    uint32_t script, path;
} hf_bundled_source;

/* A place in the source. Lines and columns count from 1. */
typedef struct {
    uint32_t script, line, column;
} hf_location;

/* A function in the recorded allocation stacks. Its line and column are 0 if unknown. */
typedef struct {
    uint32_t name, script_name, line, column;
} hf_trace_function;

/* A recorded stack. Parents come first, and the root is its own. */
typedef struct {
    uint32_t parent, function;
    uint32_t allocated_count, allocated_bytes; /* by this exact stack, freed objects included */
} hf_trace;

typedef struct {
    uint64_t microseconds, last_id;
} hf_time_sample;

/* The members of a snapshot's header that mark a direct read. */
#define HF_CAPTURE_KEY "heapflame_capture"
#define HF_UNREACHED_KEY "heapflame_unreached_bytes"
#define HF_ROUND_KEY "heapflame_round"

/* The member of a snapshot's file that holds `lengths`, by id. It is ours, and comes last. */
#define HF_LENGTHS_KEY "heapflame_lengths"

/* How the program's own names are told from its data. */
typedef enum {
    HF_NAMES_BY_SPELLING, /* the engine records no code to go by */
    HF_NAMES_BY_EVIDENCE,
    HF_NAMES_REDACTED, /* `redact` has replaced all the others */
} hf_name_rule;

typedef struct {
    hf_once search;
    hf_name_rule rule;
    hf_map hashes;
} hf_own_names;

/* The header's member that marks a copy in which `redact` has replaced the keys. */
#define HF_REDACTED_KEY "keys_are_redacted"

/* Chrome's tables of each script's scopes, row after row, with these columns. `redact` copies them.
 */
#define HF_SCOPE_FIELDS                                                                            \
    "script_node_index", "scope_id", "depth", "scope_context_vars_count", "scope_uses_count"
#define HF_SCOPE_VARIABLE_FIELDS "name"
#define HF_SCOPE_USE_FIELDS "declaring_scope_id", "slot_index"
enum { HF_SCOPE_WIDTH = 5 };

typedef struct {
    hf_indexes scopes, variables, uses;
} hf_scope_tables;

typedef struct {
    uint32_t node_count, edge_count, root;

    uint16_t *type;
    uint32_t *name;
    hf_wide_column id, size;
    uint32_t id_base;      /* without a column of ids, they rise from here by two, as V8's do */
    uint32_t *first_edge;  /* and one more, after the last node's edges */
    uint8_t *detachedness; /* NULL if the file has none */
    uint32_t *location;    /* of a closure's function or an object's constructor, or HF_NONE */
    uint32_t *trace;       /* the stack that allocated it, or HF_NONE; NULL without stacks */

    /* By node: the `length` or `size` of a large collection, where the live program was asked. */
    hf_map lengths;

    uint32_t *edge;
    uint32_t *edge_name;    /* a string, or the index of an element or hidden edge */
    hf_map cut_pairs;       /* the WeakMap edges whose names V8 has cut */
    hf_indexes page_starts; /* the global objects and DOM trees that the root leads to */

    hf_strings strings;
    uint8_t *word;           /* per string */
    hf_own_names *own_names; /* read these through heapsnap/names/, which finds them when asked */
    bool has_redacted_keys;
    hf_strings node_type_names, edge_type_names;
    HF_ARRAY(hf_script) scripts;
    HF_ARRAY(hf_location) locations;
    hf_map declarations;    /* locations of mapped variables, by scope info and name */
    hf_map generated_names; /* what the running code calls them, by the same */
    hf_map exports;         /* the original name and location of each mapped export */
    hf_indexes top_levels;  /* the scopes that were the top level of an original file */
    hf_map blocks;          /* the scope infos of blocks, whose variables V8 left unnamed */
    hf_map calls;           /* the outermost scopes that are known to be those of calls instead */
    hf_map compiled;        /* the scripts whose lines are not their files'; see heapsnap/remap/ */
    hf_map bundles;         /* by script: the string that stands for a bundle's path */
    HF_ARRAY(hf_bundled_source) bundled_sources;
    HF_ARRAY(hf_location)
    generated_locations;            /* the first locations, before maps moved them; or empty */
    hf_map_shelf shelf;             /* where those maps were looked for */
    struct hf_map_cache *map_cache; /* borrowed, and may still have them; usually NULL */
    HF_ARRAY(hf_trace_function) trace_functions;
    HF_ARRAY(hf_trace) traces;
    HF_ARRAY(hf_time_sample) samples;
    hf_scope_tables scope_tables;

    uint64_t extra_native_bytes; /* the embedder's memory that has no node */
    uint64_t total_bytes;        /* all sizes and that */
    bool is_direct;              /* we read it from the process's memory, and V8 did not write it */
    uint64_t unreached_bytes;    /* what V8 had allocated besides the objects of such a read */
    uint64_t round; /* tells two such reads of an idle thread from two copies of one read */
    bool salvaged;  /* the file was cut off after its edges */
} hf_graph;

void hf_graph_free(hf_graph *graph);

/* Frees the columns that dominators do not need. */
void hf_graph_drop_details(hf_graph *graph);

/* Nothing may follow an edge afterwards. */
void hf_graph_drop_edges(hf_graph *graph);

#define HF_FOR_EDGES(edge, graph, node)                                                            \
    for (uint32_t edge = (graph)->first_edge[node], edge##_end = (graph)->first_edge[(node) + 1];  \
         (edge) < edge##_end; (edge)++)

static inline uint32_t hf_edge_to(const hf_graph *graph, uint32_t edge)
{
    return graph->edge[edge] & HF_MAX_NODES;
}

static inline hf_edge_type hf_edge_type_of(const hf_graph *graph, uint32_t edge)
{
    return (hf_edge_type)(graph->edge[edge] >> HF_NODE_BITS);
}

static inline bool hf_edge_type_has_index(hf_edge_type type)
{
    return type == HF_EDGE_ELEMENT || type == HF_EDGE_HIDDEN;
}

static inline bool hf_edge_has_index(const hf_graph *graph, uint32_t edge)
{
    return hf_edge_type_has_index(hf_edge_type_of(graph, edge));
}

static inline bool hf_is_variable_or_field(const hf_graph *graph, uint32_t edge)
{
    hf_edge_type type = hf_edge_type_of(graph, edge);
    return type == HF_EDGE_VARIABLE || type == HF_EDGE_PROPERTY;
}

static inline hf_word hf_edge_word(const hf_graph *graph, uint32_t edge)
{
    return hf_edge_has_index(graph, edge) ? HF_WORD_NONE : graph->word[graph->edge_name[edge]];
}

static inline hf_text hf_graph_string(const hf_graph *graph, uint32_t index)
{
    return index == HF_NONE ? hf_text_of("") : hf_strings_get(&graph->strings, index);
}

/* Empty for an edge that has an index. */
static inline hf_text hf_edge_text(const hf_graph *graph, uint32_t edge)
{
    return hf_graph_string(graph,
                           hf_edge_has_index(graph, edge) ? HF_NONE : graph->edge_name[edge]);
}

static inline hf_text hf_node_text(const hf_graph *graph, uint32_t node)
{
    return hf_strings_get(&graph->strings, graph->name[node]);
}

static inline hf_word hf_node_word(const hf_graph *graph, uint32_t node)
{
    return graph->word[graph->name[node]];
}

static inline uint64_t hf_node_id(const hf_graph *graph, uint32_t node)
{
    if (!graph->id.narrow)
        return node ? graph->id_base + 2 * node : 1;
    return hf_wide_get(&graph->id, node);
}

static inline bool hf_node_is_string(const hf_graph *graph, uint32_t node)
{
    uint16_t type = graph->type[node];
    return type == HF_NODE_STRING || type == HF_NODE_ROPE || type == HF_NODE_SLICE;
}

/* The target of the node's first edge of this type and name, or HF_NONE, as for node HF_NONE. */
uint32_t hf_follow(const hf_graph *graph, uint32_t node, hf_edge_type type, hf_word name);

static inline uint32_t hf_field(const hf_graph *graph, uint32_t node, hf_word name)
{
    return hf_follow(graph, node, HF_EDGE_INTERNAL, name);
}

/* The script of a closure's shared function info, or HF_NONE. */
uint32_t hf_script_of_shared(const hf_graph *graph, uint32_t shared);

/* The first node with this id, or HF_NONE. It scans, so call it seldom. */
uint32_t hf_node_with_id(const hf_graph *graph, uint64_t id);

/* Whether the root's edge leads to what DevTools calls a user root. */
bool hf_is_user_root(const hf_graph *graph, uint32_t root_edge);
bool hf_has_user_root(const hf_graph *graph);

#endif
