/* Gives a snapshot's functions, classes and variables their original names and places. */
#ifndef HF_HEAPSNAP_REMAP_REMAP_H
#define HF_HEAPSNAP_REMAP_REMAP_H

#include "heapsnap/graph.h"
#include "sourcemap/finder.h"

/*
 * Call it before any analysis. Sites move to new scripts without nodes, one for each original
 * file, and a script that was compiled from a single file takes that file's name. New names are
 * added to the strings, which may have the same text already. `mapped` is set if a script of the
 * app has a map.
 */
void hf_remap_graph(hf_graph *graph, hf_map_finder *finder);

/* The site where a variable of this scope is declared, if a map has told; else HF_NONE. */
uint32_t hf_declaration_site(const hf_graph *graph, uint32_t scope, hf_text name);

#endif
