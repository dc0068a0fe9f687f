/*
 * Writes tables as an SQLite database. Our rows come in order and never change, so the file is laid
 * out directly, as https://sqlite.org/fileformat2.html defines it: the library's own inserts and
 * sorts take several times as long as all the analysis.
 */
#ifndef HF_RENDER_SQLITE_DATABASE_H
#define HF_RENDER_SQLITE_DATABASE_H

#include "base/sink.h"
#include "base/table.h"

enum { HF_MAX_SQL_KEY = 2, HF_MAX_SQL_INDEXES = 6 };

/* Names, and the keys of the table's columns, are ours and go into SQL as they are. */
typedef struct {
    const char *name;
    hf_table *table;  /* of integers and texts, and every column has a key */
    size_t key_width; /* the first columns are the primary key: integers, in the rows' order */
    const char *indexes[HF_MAX_SQL_INDEXES]; /* a column each */
} hf_sql_table;

/* The sink must lead to the start of a regular file, and it keeps any failure. */
void hf_write_sqlite(hf_sink *file, const hf_sql_table *tables, size_t count);

#endif
