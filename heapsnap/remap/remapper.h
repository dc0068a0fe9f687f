/* What the parts of remap.c share. */
#ifndef HF_HEAPSNAP_REMAP_REMAPPER_H
#define HF_HEAPSNAP_REMAP_REMAPPER_H

#include "heapsnap/remap/remap.h"

/* All that is from one URL, which may have been loaded many times. */
typedef struct {
    hf_indexes scripts, locations, trace_functions, nodes;
} hf_generated_file;

/* The instances of one scope of the source. */
typedef struct {
    uint32_t key;            /* their scope info; or, where V8 gives none, the only instance */
    hf_position first, last; /* of the functions that use them */
    hf_indexes names;
    uint32_t node, outer_node; /* the first instance, and the scope around that */
    uint32_t lexical;          /* the script's innermost scope that is sure to be it or around it */
    bool is_certain;           /* that this is the very one */
    bool is_done;
} hf_source_scope;

typedef struct {
    hf_graph *graph;
    hf_strings urls;
    HF_ARRAY(hf_generated_file) files; /* per URL */
    uint32_t *file_of_script;
    bool has_found_map;

    /* New strings wait here, because texts from the graph must stay valid. */
    hf_strings added;
    hf_map scripts;   /* by name and id */
    hf_map variables; /* the new name, by scope key and name */
    hf_map creators;  /* the shared function info of a scope info */
    hf_sink text;

    /* Of the file at hand. */
    hf_mapped_script *script;
    HF_ARRAY(hf_source_scope) scopes;
    hf_map scope_numbers; /* by key */
    hf_map instances;     /* by node: its scope's number, and the node around it */
} hf_remapper;

static inline uint32_t hf_remap_string(hf_remapper *r, hf_text text)
{
    return hf_strings_count(&r->graph->strings) + hf_strings_intern(&r->added, text);
}

static inline bool hf_is_remapped(const hf_remapper *r, uint32_t string)
{
    return string >= hf_strings_count(&r->graph->strings);
}

static inline hf_position hf_position_of_location(const hf_graph *graph, uint32_t location)
{
    return (hf_position){graph->locations.items[location].line - 1,
                         graph->locations.items[location].column - 1};
}

hf_location hf_location_of_origin(hf_remapper *r, hf_original origin);

/* Renames the shared info of the function at this position, unless that is done. */
void hf_rename_shared(hf_remapper *r, uint32_t shared, hf_position position);

/* Finds the original variables of the scopes that the closures among these nodes use. */
void hf_restore_scopes(hf_remapper *r, const hf_indexes *nodes);

/* The same for what the script at this path exports, if it is an ES module. */
void hf_restore_module_exports(hf_remapper *r, hf_text path);

/* Puts all that were found on the edges, once the new strings are in the graph. */
void hf_rename_variables(hf_remapper *r);

#endif
