#include "render/sqlite/tree.h"

#include "render/sqlite/record.h"

#include <assert.h>

enum { INDEX_INTERIOR = 2, TABLE_INTERIOR = 5, LEAF = 8 }; /* a page's type is their sum */
enum { LEAF_HEADER_BYTES = 8, POINTER_BYTES = 4, OFFSET_BYTES = 2 };
enum { MOST_LEVELS = 24 }; /* every page has three cells or more */

/* The page that a level is filling. Cells go from the end down, and their offsets after a header.
 */
typedef struct {
    char bytes[HF_PAGE_BYTES];
    size_t cell_count, content_start, last_cell_length;
    uint64_t last_row_id;
} open_page;

struct hf_btree {
    hf_pages *pages;
    bool has_row_ids;
    open_page *levels[MOST_LEVELS]; /* the leaves' first */
    char cell[2][HF_PAGE_BYTES];    /* the one to add, and the one that this sends up */
};

static const char blank_page[HF_PAGE_BYTES];

/* SQLite takes its locks in the page at 1 GiB, which therefore stays unused. */
static uint32_t page_after(uint32_t number)
{
    const uint32_t lock_page = (1 << 30) / HF_PAGE_BYTES + 1;
    return number + (number + 1 == lock_page ? 2 : 1);
}

uint32_t hf_pages_add(hf_pages *pages, const char *page)
{
    uint32_t number = page_after(pages->count);
    if (number > pages->count + 1)
        hf_sink_write(pages->file, (hf_text){blank_page, HF_PAGE_BYTES});
    hf_sink_write(pages->file, (hf_text){page, HF_PAGE_BYTES});
    return pages->count = number;
}

static size_t header_bytes(size_t level)
{
    return LEAF_HEADER_BYTES + (level ? POINTER_BYTES : 0);
}

static open_page *page_of(hf_btree *tree, size_t level)
{
    assert(level < MOST_LEVELS);
    if (!tree->levels[level]) {
        tree->levels[level] = HF_NEW_ZEROED(open_page, 1);
        tree->levels[level]->content_start = HF_PAGE_BYTES;
    }
    return tree->levels[level];
}

hf_btree *hf_btree_new(hf_pages *pages, bool has_row_ids)
{
    hf_btree *tree = HF_NEW_ZEROED(hf_btree, 1);
    tree->pages = pages;
    tree->has_row_ids = has_row_ids;
    (void)page_of(tree, 0);
    return tree;
}

/* Returns where its offsets end. An interior page has one more child than cells. */
static size_t complete_page(hf_btree *tree, size_t level, uint32_t last_child)
{
    open_page *page = tree->levels[level];
    size_t end = header_bytes(level) + page->cell_count * OFFSET_BYTES;
    page->bytes[0] =
        (char)((tree->has_row_ids ? TABLE_INTERIOR : INDEX_INTERIOR) + (level ? 0 : LEAF));
    hf_put_bytes(page->bytes + 3, page->cell_count, 2);
    hf_put_bytes(page->bytes + 5, page->content_start, 2);
    if (level)
        hf_put_bytes(page->bytes + LEAF_HEADER_BYTES, last_child, POINTER_BYTES);
    memset(page->bytes + end, 0, page->content_start - end);
    return end;
}

static uint32_t write_page(hf_btree *tree, size_t level, uint32_t last_child)
{
    open_page *page = tree->levels[level];
    (void)complete_page(tree, level, last_child);
    page->cell_count = 0;
    page->content_start = HF_PAGE_BYTES;
    return hf_pages_add(tree->pages, page->bytes);
}

/*
 * Writes a full page, and makes the cell for its parent: the page's number, and a key. That is the
 * page's last cell, which leaves it, except that a table's leaf only lends its last row id.
 */
static hf_text close_page(char *parent_cell, hf_btree *tree, size_t level)
{
    open_page *page = tree->levels[level];
    char *end = parent_cell + POINTER_BYTES;
    uint32_t last_child = 0;
    if (tree->has_row_ids && !level) {
        end = hf_put_varint(end, page->last_row_id);
    } else {
        const char *cell = page->bytes + page->content_start;
        size_t key_start = level ? POINTER_BYTES : 0;
        for (size_t i = 0; i < key_start; i++)
            last_child = last_child << 8 | (uint8_t)cell[i];
        memcpy(end, cell + key_start, page->last_cell_length - key_start);
        end += page->last_cell_length - key_start;
        page->content_start += page->last_cell_length;
        page->cell_count--;
    }
    hf_put_bytes(parent_cell, write_page(tree, level, last_child), POINTER_BYTES);
    return (hf_text){parent_cell, (size_t)(end - parent_cell)};
}

static void add_cell(hf_btree *tree, hf_text cell)
{
    for (size_t level = 0; cell.length; level++) {
        open_page *page = page_of(tree, level);
        size_t offsets_end = header_bytes(level) + (page->cell_count + 1) * OFFSET_BYTES;
        hf_text for_parent = offsets_end + cell.length > page->content_start
                                 ? close_page(tree->cell[(level + 1) % 2], tree, level)
                                 : (hf_text){0};
        page->content_start -= cell.length;
        page->last_cell_length = cell.length;
        memcpy(page->bytes + page->content_start, cell.data, cell.length);
        hf_put_bytes(page->bytes + header_bytes(level) + page->cell_count++ * OFFSET_BYTES,
                     page->content_start, OFFSET_BYTES);
        cell = for_parent;
    }
}

/* The format's rule for how much of a record stays in its cell. */
static size_t local_length(const hf_btree *tree, size_t length)
{
    const size_t least = (HF_PAGE_BYTES - 12) * 32 / 255 - 23;
    const size_t most =
        tree->has_row_ids ? HF_PAGE_BYTES - 35 : (HF_PAGE_BYTES - 12) * 64 / 255 - 23;
    if (length <= most)
        return length;
    size_t filling_pages = least + (length - least) % (HF_PAGE_BYTES - POINTER_BYTES);
    return filling_pages <= most ? filling_pages : least;
}

/* Writes a chain of pages, and returns the first. */
static uint32_t write_overflow(hf_btree *tree, hf_text rest)
{
    char *page = tree->cell[1];
    uint32_t first = page_after(tree->pages->count);
    while (rest.length) {
        hf_text part = hf_text_take(rest, HF_PAGE_BYTES - POINTER_BYTES);
        rest = hf_text_drop(rest, part.length);
        uint32_t next = rest.length ? page_after(page_after(tree->pages->count)) : 0;
        memset(page, 0, HF_PAGE_BYTES);
        memcpy(hf_put_bytes(page, next, POINTER_BYTES), part.data, part.length);
        (void)hf_pages_add(tree->pages, page);
    }
    return first;
}

void hf_btree_add(hf_btree *tree, uint64_t row_id, hf_text record)
{
    char *end = hf_put_varint(tree->cell[0], record.length);
    if (tree->has_row_ids)
        end = hf_put_varint(end, row_id);
    size_t local = local_length(tree, record.length);
    memcpy(end, record.data, local);
    end += local;
    if (local < record.length)
        end = hf_put_bytes(end, write_overflow(tree, hf_text_drop(record, local)), POINTER_BYTES);
    add_cell(tree, (hf_text){tree->cell[0], (size_t)(end - tree->cell[0])});
    tree->levels[0]->last_row_id = row_id;
}

uint32_t hf_btree_finish(hf_btree *tree)
{
    uint32_t number = 0;
    for (size_t level = 0; level < MOST_LEVELS && tree->levels[level]; level++) {
        number = write_page(tree, level, number);
        hf_free(tree->levels[level]);
    }
    hf_free(tree);
    return number;
}

void hf_btree_finish_first_page(char *page, hf_btree *tree)
{
    size_t offsets_end = complete_page(tree, 0, 0);
    assert(!tree->levels[1] &&
           HF_FILE_HEADER_BYTES + offsets_end <= tree->levels[0]->content_start);
    memcpy(page, tree->levels[0]->bytes, HF_PAGE_BYTES);
    memmove(page + HF_FILE_HEADER_BYTES, page, offsets_end);
    memset(page, 0, HF_FILE_HEADER_BYTES);
    hf_free(tree->levels[0]);
    hf_free(tree);
}
