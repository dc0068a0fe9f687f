/* A generated script with its map: what its places and names were in the original source. */
#ifndef HF_SOURCEMAP_SCRIPT_H
#define HF_SOURCEMAP_SCRIPT_H

#include "base/sink.h"
#include "js/bindings.h"
#include "sourcemap/map.h"

typedef struct {
    hf_sourcemap map;
    hf_outline outline;   /* empty if the script's text is not to be had */
    hf_strings paths;     /* per source */
    uint32_t sole_source; /* if all the code is from one; else HF_NONE */

    char *local_path; /* beside its map, if that is not where it ran; else NULL */

    uint64_t cache_key; /* stands for the map's file, or for its text if it is inline */

    /* Private, and filled in when needed. */
    uint64_t text_hash; /* of what `outline` was read from */
    hf_code *originals;
    hf_bindings bindings;
    hf_indexes class_starts;
    bool knows_classes;
} hf_mapped_script;

/* A script starts zeroed. It takes over the map, which is at `map_url`. */
void hf_mapped_script_set_map(hf_mapped_script *script, hf_sourcemap map, hf_text map_url);
void hf_mapped_script_free(hf_mapped_script *script);

/* Reads `outline`, unless it is of that text already. Another thread may set the map meanwhile. */
void hf_mapped_script_set_text(hf_mapped_script *script, hf_text text);

/* These are found when first asked for. */
const hf_bindings *hf_bindings_of(hf_mapped_script *script);

typedef HF_ARRAY(hf_position) hf_positions;

/* Whether the map is of this text, and the text has functions where V8 saw them. */
bool hf_script_fits(const hf_mapped_script *script, const hf_positions *functions);

/* A place in the original source. Lines and columns count from 1. */
typedef struct {
    uint32_t source; /* HF_NONE if there is none */
    uint32_t line, column;
} hf_original;

/* The origin of the function that V8 places at this position. */
hf_original hf_function_origin(const hf_mapped_script *script, hf_position position);

/* The original text from a mapping's place on; empty if it is not to be had. */
hf_text hf_original_text(hf_mapped_script *script, const hf_mapping *mapping);

/* The name that the map gives to what starts exactly here, or empty text. */
hf_text hf_name_at(const hf_mapped_script *script, hf_position position);

/* Writes the original name of a function or class, or else the name that V8 has for it. */
void hf_write_original_name(hf_sink *out, hf_mapped_script *script, hf_position position,
                            hf_text name);

/* Its original name from the map alone, or empty text. */
hf_text hf_name_by_spacing(hf_mapped_script *script, hf_position position, hf_text name);

typedef struct {
    hf_text name;
    hf_text original; /* filled in; empty unless it is certain */
    hf_original
        origin; /* filled in: where it is declared; the line is 0 if only the file is known */
} hf_variable;

typedef HF_ARRAY(hf_variable) hf_variables;

/* What a heap knows of where a scope is. */
typedef struct {
    hf_position first, last; /* of the functions inside it */
    uint32_t outer;          /* a scope of the script's that is around it, or HF_NONE */
    bool is_outer_certain;   /* and that is the next on the heap, or there is none */
    bool is_functions;       /* it is known to be a function's own */
} hf_scope_clues;

/* Restores the variables of one scope. Returns its number in `bindings`, or HF_NONE if uncertain.
 */
uint32_t hf_restore_variables(hf_variable *variables, size_t count, hf_mapped_script *script,
                              hf_scope_clues clues);

/* Whether a bundler moved this declaration away from its place, which `out` is then set to. */
bool hf_find_hoisted_origin(hf_original *out, hf_mapped_script *script, uint32_t token);

/* One of its sources: from the map, or else from disk, by way of `buffer`. It may be empty. */
hf_text hf_whole_original(hf_sink *buffer, const hf_mapped_script *script, uint32_t source);

/* Whether such a scope was the top level of one or more sources, before a bundler wrapped them. */
bool hf_is_top_level(const hf_mapped_script *script, uint32_t scope);

/* The variables of `export { a as b }`, by their exported names. The caller frees the items. */
hf_variables hf_restore_exports(hf_mapped_script *script);

#endif
