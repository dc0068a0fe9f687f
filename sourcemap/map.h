/* A source map, as ECMA-426 defines it. The sections of an index map are joined into one. */
#ifndef HF_SOURCEMAP_MAP_H
#define HF_SOURCEMAP_MAP_H

#include "base/map.h"
#include "base/source.h"
#include "base/strings.h"
#include "js/code.h"

typedef struct {
    hf_position generated, original;
    uint32_t source; /* HF_NONE for code that has no original */
    uint32_t name;   /* or HF_NONE */
} hf_mapping;

/* Zeroed, it is empty. */
typedef struct {
    HF_ARRAY(hf_mapping) mappings; /* by generated position */
    hf_strings sources;            /* URLs, with sourceRoot before them; empty if unknown */
    hf_strings contents;           /* per source; empty if the map does not have it */
    hf_strings names;
    HF_ARRAY(uint64_t) group_ends; /* private */
} hf_sourcemap;

/* The caller clears *out in any case. */
hf_status hf_sourcemap_read(hf_sourcemap *out, hf_source *in, hf_error *err);
void hf_sourcemap_clear(hf_sourcemap *map);

/* Adds the mappings of a "mappings" string, whose indexes count from these in the map's lists. */
hf_status hf_decode_mappings(hf_sourcemap *map, hf_text encoded, uint32_t first_source,
                             uint32_t first_name, hf_error *err);

/* Puts the mappings in order, once, after the last are added. */
void hf_sort_mappings(hf_sourcemap *map);

/* How many mappings start at or before the position. */
size_t hf_mappings_up_to(const hf_sourcemap *map, hf_position position);

/* The last mapping of the line that starts at or before the position, or NULL. */
const hf_mapping *hf_mapping_covering(const hf_sourcemap *map, hf_position position);

/* The mapping that starts exactly there, with a name if any has one; or NULL. */
const hf_mapping *hf_mapping_at(const hf_sourcemap *map, hf_position position);

#endif
