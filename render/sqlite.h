/* Writes tables as an SQLite database. */
#ifndef HF_RENDER_SQLITE_H
#define HF_RENDER_SQLITE_H

#include "base/error.h"
#include "base/table.h"

enum { HF_MAX_SQL_INDEXES = 6 };

/* Names, and the keys of the table's columns, are ours and go into SQL as they are. */
typedef struct {
    const char *name;
    hf_table *table;                         /* flat, and every column has a key */
    const char *primary_key;                 /* as "a" or "a, b"; rows come in its order. Or NULL */
    const char *indexes[HF_MAX_SQL_INDEXES]; /* a column each */
} hf_sql_table;

/* Fills an empty file. There is no journal, so after a failure the file is fit to be removed. */
hf_status hf_write_sqlite(const char *path, const hf_sql_table *tables, size_t count,
                          hf_error *err);

#endif
