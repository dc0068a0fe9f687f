/* The one table of the kinds of file that hold a heap. */
#ifndef HF_ANSWERS_LOAD_HEAP_IMPORTERS_H
#define HF_ANSWERS_LOAD_HEAP_IMPORTERS_H

#include "answers/request.h"
#include "base/source.h"
#include "heapsnap/graph.h"

typedef struct {
    const char *name; /* for --input-format */
    const char *noun; /* for a message */
    bool (*sniff)(hf_text head);

    /* `in` was opened from `path`. The caller frees *out, which is NULL on failure. */
    hf_status (*read)(hf_graph **out, hf_source *in, const char *path, const hf_reading *reading,
                      hf_warnings *warnings, hf_error *err);
} hf_heap_importer;

/* Each gives NULL if there is none. The name may be NULL. */
const hf_heap_importer *hf_heap_importer_for(hf_text head);
const hf_heap_importer *hf_heap_importer_named(const char *name);

#endif
