/* What source maps have told of a bundle: which file declares each of its top-level variables. */
#ifndef HF_HEAPSNAP_OWNERS_BUNDLES_H
#define HF_HEAPSNAP_OWNERS_BUNDLES_H

#include "heapsnap/owners/files.h"

/* All instances of one scope have the same key. */
uint32_t hf_scope_key(const hf_graph *graph, uint32_t scope);

/* The location that declares a variable of this scope, or HF_NONE. Its line is 0 if that is
 * unknown. */
uint32_t hf_declaration_location(const hf_graph *graph, uint32_t scope, uint32_t name);

/* The key in the graph's `exports` for what the ES module at this path exports under a name. */
uint64_t hf_export_key(hf_text path, hf_text name);

/*
 * Adds the file of each of the scope's variables to `by_edge`. Returns the file that declares them
 * all, or HF_NONE if there is no such file.
 */
uint32_t hf_find_variable_files(hf_map *by_edge, const hf_files *files, const hf_graph *graph,
                                uint32_t scope);

#endif
