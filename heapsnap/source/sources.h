/*
 * The text of the scripts that ran, where it is still to be had: on disk, beside a source map, or
 * in the snapshot. A text is used only if the snapshot's functions are where it has them.
 */
#ifndef HF_HEAPSNAP_SOURCE_SOURCES_H
#define HF_HEAPSNAP_SOURCE_SOURCES_H

#include "heapsnap/heap.h"
#include "js/index.h"
#include "sourcemap/syntax.h"

/* Scripts are read when first asked for. The heap must outlive this. */
typedef struct hf_sources hf_sources;

hf_sources *hf_sources_new(const hf_heap *heap);
void hf_sources_free(hf_sources *sources);

/* Scripts are numbered from 0, one for each URL. */
uint32_t hf_script_count(const hf_sources *sources);
hf_text hf_script_url(const hf_sources *sources, uint32_t script);

/* Whether it is the app's and has a map, so that it may be made of many files and packages. */
bool hf_script_is_bundle(const hf_sources *sources, uint32_t script);

/* The path of any file of the package that has a function in the heap; or empty text. */
hf_text hf_file_of_package(const hf_sources *sources, hf_text package);

/* Whether the script may have the word. This is much cheaper than reading it. */
bool hf_script_mentions(hf_sources *sources, uint32_t script, hf_text word);

/* Its `outline` is NULL unless the text that ran is at hand. */
hf_syntax hf_script_syntax(hf_sources *sources, uint32_t script);

/* NULL unless that text is at hand; or, for the second, unless it may have the word. */
const hf_js_index *hf_script_index(hf_sources *sources, uint32_t script);
const hf_js_index *hf_index_with_word(hf_sources *sources, uint32_t script, hf_text word);

typedef struct {
    uint32_t script, token;
} hf_spot;

typedef HF_ARRAY(hf_spot) hf_spots;

#define HF_NO_SPOT ((hf_spot){HF_NONE, HF_NONE})

/* The script of a node's function or class, or HF_NONE. */
uint32_t hf_script_of_node(const hf_sources *sources, uint32_t node);

/* Where that function or class starts. The token is HF_NONE unless the text is at hand. */
hf_spot hf_spot_of_node(hf_sources *sources, uint32_t node);

/* Whether its function has not run lately. The second leaves such spots out. */
bool hf_spot_is_idle(hf_sources *sources, hf_spot spot);
void hf_drop_idle(hf_spots *spots, hf_sources *sources);

/* Whether the spot is in no function, or in one that is known to have run only a few times. */
bool hf_spot_is_cold(hf_sources *sources, hf_spot spot);

/* A line to open. The path is empty if there is no such file, and the line 0 if it is in doubt. */
typedef struct {
    hf_text path;
    uint32_t line;
    bool is_stale; /* the file is not what ran */
} hf_line;

/* In the original source; but in a package, the file that ran, unless that is minified. */
hf_line hf_line_of_spot(hf_sources *sources, hf_spot spot);
hf_line hf_line_of_node(hf_sources *sources, uint32_t node);

/*
 * A snapshot has at least the opening of each script. This gives the line at which that declares a
 * top-level variable of the function's script, or 0.
 */
uint32_t hf_line_in_opening(hf_sources *sources, uint32_t function, hf_text name);

#endif
