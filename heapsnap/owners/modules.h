/* The records that Node and V8 keep of each loaded module. */
#ifndef HF_HEAPSNAP_OWNERS_MODULES_H
#define HF_HEAPSNAP_OWNERS_MODULES_H

#include "heapsnap/graph.h"

/* The path or URL of a CommonJS or ES module's record; empty for any other node. */
hf_text hf_module_url(const hf_graph *graph, uint32_t node);

typedef struct {
    uint32_t cell; /* holds the value */
    uint32_t name; /* a string */
} hf_export;

typedef HF_ARRAY(hf_export) hf_exports;

/* Replaces *out with what an ES module itself defines and exports. */
void hf_find_exports(hf_exports *out, const hf_graph *graph, uint32_t module);

#endif
