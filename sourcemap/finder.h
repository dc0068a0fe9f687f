/* Finds a script's map, by its comment or in the user's folders. Nothing is fetched. */
#ifndef HF_SOURCEMAP_FINDER_H
#define HF_SOURCEMAP_FINDER_H

#include "sourcemap/cache.h"
#include "sourcemap/shelf.h"

enum { HF_MINIFIED_COLUMN = 80 };

typedef struct {
    hf_map_shelf shelf;
    hf_map_cache *cache; /* borrowed; may be NULL */
    bool follows_comments;
    hf_warnings *warnings;
    size_t found_count, trouble_count;
    bool has_app_map;
    hf_sink comment, text; /* private */
} hf_map_finder;

/* What a snapshot or a profile knows of a script. */
typedef struct {
    hf_text url;    /* a path, or a URL without its query */
    hf_text source; /* its start, or all of it; may be empty */
    bool has_whole_source;
    hf_positions functions;
    bool wants_variables; /* the caller will restore them, so the work can start early */
} hf_script_facts;

/* Whether a text starts with what a snapshot has of a script. */
bool hf_starts_alike(hf_text known, hf_text text);

/* NULL if it has no map, and with a warning if its map is of no use. The caller frees it, or gives
 * it to the cache. */
hf_mapped_script *hf_find_mapped_script(hf_map_finder *finder, const hf_script_facts *facts);

/* Whether a function could be a minifier's work: far into its line, with a name of two letters. */
static inline bool hf_looks_minified(hf_text name, uint32_t column)
{
    return column > HF_MINIFIED_COLUMN && name.length > 0 && name.length <= 2;
}

/*
 * Says how to get a map for this script of the app, in which `count` functions look minified. It is
 * silent if they are few, or the user has given or refused maps, or has been warned already.
 */
void hf_advise_source_map(hf_map_finder *finder, hf_text url, size_t count);

/* Sums up the warnings that were held back, and clears the finder. */
void hf_map_finder_close(hf_map_finder *finder);

#endif
