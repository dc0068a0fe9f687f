/* Finds a script's map, by its comment or in the user's folders. Nothing is fetched. */
#ifndef HF_SOURCEMAP_FINDER_H
#define HF_SOURCEMAP_FINDER_H

#include "sourcemap/script.h"
#include "sourcemap/shelf.h"

typedef struct {
    hf_map_shelf shelf;
    bool follows_comments;
    hf_warnings *warnings;
    size_t found_count, trouble_count;
    hf_sink comment, text; /* private */
} hf_map_finder;

/* What a snapshot or a profile knows of a script. */
typedef struct {
    hf_text url;    /* a path, or a URL without its query */
    hf_text source; /* its start, or all of it; may be empty */
    bool has_whole_source;
    hf_positions functions;
} hf_script_facts;

/* Whether a text starts with what a snapshot has of a script. */
bool hf_starts_alike(hf_text known, hf_text text);

/* NULL if it has no map, and with a warning if its map is of no use. The caller frees it. */
hf_mapped_script *hf_find_mapped_script(hf_map_finder *finder, const hf_script_facts *facts);

/* Sums up the warnings that were held back, and clears the finder. */
void hf_map_finder_close(hf_map_finder *finder);

#endif
