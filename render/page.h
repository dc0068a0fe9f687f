/* The offline page: the scripts in web/, and data in the shape that web/data.js describes. */
#ifndef HF_RENDER_PAGE_H
#define HF_RENDER_PAGE_H

#include "alloc/tree.h"
#include "base/document.h"
#include "base/error.h"
#include "base/shell.h"

/* The nodes of a view that a row of the facts is about. */
typedef struct {
    const char *table;
    uint32_t row;
    hf_indexes nodes;
    bool is_spared; /* by pruning */
    bool rises;     /* a node that is pruned gives way to its nearest ancestor that is not */
} hf_page_set;

typedef struct {
    const char *key;    /* for the URL */
    const char *name;   /* on its tab */
    const char *remark; /* said before the profile's caveat; may be NULL */
    bool has_paths;     /* `heapflame why` takes the path to a frame */
    bool is_inverted;
    hf_profile *profile;
    hf_measure measure;
    HF_ARRAY(hf_page_set) sets;
    uint32_t *namesakes; /* per node, for its target: see hf_namesake_numbers */
} hf_page_view;

/* The table of functions of a view, by one of its metrics. */
typedef struct {
    uint32_t view, metric;
    hf_table *table;
} hf_page_functions;

/* A line of source that the facts name. */
typedef struct {
    char *file;
    uint32_t line;
} hf_page_citation;

/* It owns the views, tables, facts and citations. Any text but the title may be NULL. */
typedef struct {
    const char *title;
    const char *snapshot;    /* the file to name in `heapflame why` */
    const char *why_command; /* up to the file, quoted for `shell` */
    hf_shell shell;
    const char *path_separator, *namesake_mark; /* in a target */
    const char *source_url, *source_root;
    HF_ARRAY(hf_page_view) views; /* at least one; the page opens on the first */
    HF_ARRAY(hf_page_functions) functions;
    hf_document facts;
    HF_ARRAY(hf_page_citation) citations;
    const hf_warnings *warnings;
} hf_page;

void hf_page_clear(hf_page *page);

/* It holds every node of each view, so prune first. */
void hf_write_page(hf_sink *sink, const hf_page *page);

#endif
