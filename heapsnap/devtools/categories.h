/* The heap by kind of memory, as in DevTools' Statistics. */
#ifndef HF_HEAPSNAP_DEVTOOLS_CATEGORIES_H
#define HF_HEAPSNAP_DEVTOOLS_CATEGORIES_H

#include "base/table.h"
#include "heapsnap/graph.h"

typedef enum {
    HF_CATEGORY_NATIVE,
    HF_CATEGORY_TYPED_ARRAYS, /* a part of native; the others do not overlap */
    HF_CATEGORY_CODE,
    HF_CATEGORY_STRINGS,
    HF_CATEGORY_JS_ARRAYS,
    HF_CATEGORY_SYSTEM,
    HF_CATEGORY_OTHER,
    HF_CATEGORY_COUNT,
} hf_category;

typedef struct {
    int64_t bytes[HF_CATEGORY_COUNT];
} hf_categories;

/* Each category's key, and its name for people. */
extern const hf_column hf_category_columns[HF_CATEGORY_COUNT];

hf_categories hf_count_categories(const hf_graph *graph, const hf_wide_column *sizes);

#endif
