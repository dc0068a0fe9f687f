/* Typed columns and rows. Queries produce these and format nothing. */
#ifndef HF_BASE_TABLE_H
#define HF_BASE_TABLE_H

#include "base/memory.h"
#include "base/units.h"

typedef enum {
    HF_COLUMN_TEXT,
    HF_COLUMN_BOOLEAN,
    HF_COLUMN_ID, /* unsigned; people see "@123" */
    HF_COLUMN_COUNT,
    HF_COLUMN_BYTES,
    HF_COLUMN_WEIGHT, /* in the table's unit */
    HF_COLUMN_COUNT_CHANGE,
    HF_COLUMN_BYTES_CHANGE,
    HF_COLUMN_WEIGHT_CHANGE,
    HF_COLUMN_PERCENT,
    HF_COLUMN_TABLE,  /* a nested table; one with a single column is a plain list */
    HF_COLUMN_RECORD, /* a nested table of one row, which is an object in JSON */
} hf_column_type;

typedef struct {
    const char *key;   /* for JSON and CSV; NULL leaves the column out of them */
    const char *title; /* for text and Markdown; NULL leaves the column out of them */
    hf_column_type type;
} hf_column;

static inline bool hf_column_is_nested(hf_column column)
{
    return column.type == HF_COLUMN_TABLE || column.type == HF_COLUMN_RECORD;
}

typedef struct hf_table hf_table;

/* Zeroed, a cell is null. */
typedef struct {
    bool present;
    union {
        int64_t integer;
        double percent;
        hf_text text;
        hf_table *table;
    };
} hf_cell;

/* Computes the rows of a table that is too long to store. */
typedef struct {
    /* Texts in `cells` stay valid until the next call. */
    void (*fill)(void *context, size_t row, hf_cell *cells);
    void (*release)(void *context); /* may be NULL */
    void *context;
} hf_row_source;

struct hf_table {
    const hf_column *columns;
    size_t column_count, row_count;
    size_t omitted_count; /* rows that a limit cut off */
    bool shows_gap;       /* one of its rows says so, in the place where they were */
    bool stays_whole;     /* on every page of a document, since other rows refer to its own */
    size_t first_row;     /* how many were skipped at the start */
    hf_unit unit;
    HF_ARRAY(hf_cell) cells;
    hf_names texts;
    HF_ARRAY(hf_table *) nested;
    hf_row_source source;
};

/* `columns` must outlive the table. */
hf_table *hf_table_new(const hf_column *columns, size_t column_count);
hf_table *hf_table_streamed(const hf_column *columns, size_t column_count, size_t row_count,
                            hf_row_source source);
void hf_table_free(hf_table *table);

/* Adds one cell per column. Copies texts, and takes over nested tables, which must be flat. */
void hf_table_add(hf_table *table, const hf_cell *cells);

/* A table of one row. */
hf_table *hf_record_new(const hf_column *columns, size_t column_count, const hf_cell *cells);

/* A row's cells, valid until the next call. */
const hf_cell *hf_table_row(const hf_table *table, size_t row);

/* The position of the column with this key, which must exist. */
size_t hf_table_column(const hf_table *table, const char *key);

/* One cell, by such a key. Its text is valid until the next row is read. */
hf_cell hf_table_cell(const hf_table *table, size_t row, const char *key);

/* Keeps at most `limit` rows; SIZE_MAX keeps all. */
void hf_table_limit(hf_table *table, size_t limit);

/* Drops the first rows, or all that there are. */
void hf_table_skip(hf_table *table, size_t count);

#define HF_CELL_NULL ((hf_cell){0})

static inline hf_cell hf_cell_integer(int64_t value)
{
    return (hf_cell){.present = true, .integer = value};
}

static inline hf_cell hf_cell_text(hf_text text)
{
    return (hf_cell){.present = true, .text = text};
}

static inline hf_cell hf_cell_string(const char *string)
{
    return string ? hf_cell_text(hf_text_of(string)) : HF_CELL_NULL;
}

/* Null in place of empty text. */
static inline hf_cell hf_cell_optional(hf_text text)
{
    return text.length ? hf_cell_text(text) : HF_CELL_NULL;
}

static inline hf_cell hf_cell_percent(int64_t part, int64_t all)
{
    return (hf_cell){.present = true, .percent = all ? 100.0 * (double)part / (double)all : 0.0};
}

static inline hf_cell hf_cell_table(hf_table *table)
{
    return (hf_cell){.present = true, .table = table};
}

#endif
