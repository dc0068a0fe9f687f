/* Gives a snapshot's functions, classes and variables their original names and places. */
#ifndef HF_HEAPSNAP_REMAP_REMAP_H
#define HF_HEAPSNAP_REMAP_REMAP_H

#include "heapsnap/graph.h"
#include "sourcemap/finder.h"

/*
 * Call it before any analysis. Locations move to new scripts without nodes, one for each original
 * file, and a script that was compiled from a single file takes that file's name. New names are
 * added to the strings, which may have the same text already. The graph takes over the finder's
 * shelf, and borrows its cache.
 */
void hf_remap_graph(hf_graph *graph, hf_map_finder *finder);

/* What the snapshot has of a script's text. `script` is its node, or HF_NONE. */
hf_script_facts hf_facts_of_script(const hf_graph *graph, hf_text url, uint32_t script);

/* The map that was applied to a script, or NULL. The caller gives it to the graph's cache. */
hf_mapped_script *hf_reopen_map(const hf_graph *graph, const hf_script_facts *facts);

/* The locations that V8 gave, which are the first, and where it had each. */
static inline size_t hf_generated_location_count(const hf_graph *graph)
{
    return graph->generated_locations.count ? graph->generated_locations.count
                                            : graph->locations.count;
}

static inline hf_location hf_generated_location(const hf_graph *graph, uint32_t location)
{
    return (graph->generated_locations.count ? graph->generated_locations.items
                                             : graph->locations.items)[location];
}

#endif
