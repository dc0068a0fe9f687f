/* SQLite's pages, and B-trees of them that are built from the leaves up, in the keys' order. */
#ifndef HF_RENDER_SQLITE_TREE_H
#define HF_RENDER_SQLITE_TREE_H

#include "base/sink.h"

enum { HF_PAGE_BYTES = 16384, HF_FILE_HEADER_BYTES = 100 };

/* Pages are written in order, and numbered from 1. */
typedef struct {
    hf_sink *file;
    uint32_t count;
} hf_pages;

/* Returns its number. */
uint32_t hf_pages_add(hf_pages *pages, const char *page);

typedef struct hf_btree hf_btree;

/* A tree is keyed by row ids or, like an index, by its records. */
hf_btree *hf_btree_new(hf_pages *pages, bool has_row_ids);

void hf_btree_add(hf_btree *tree, uint64_t row_id, hf_text record);

/* Writes the rest, frees the tree, and returns the number of its root page. */
uint32_t hf_btree_finish(hf_btree *tree);

/* The same for the schema's tree, whose one page is the file's first, and is left to the caller. */
void hf_btree_finish_first_page(char *page, hf_btree *tree);

#endif
