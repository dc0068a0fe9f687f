/* Writes tables as an SQLite database. */
#ifndef HF_RENDER_SQLITE_H
#define HF_RENDER_SQLITE_H

#include "base/error.h"
#include "base/table.h"

enum { HF_MAX_SQL_INDEXES = 6 };

/* Names, and the keys of the table's columns, are ours and go into SQL as they are. */
typedef struct {
    const char *name;
    hf_table *table;  /* of integers and texts, and every column has a key */
    size_t key_width; /* the first columns are the primary key: integers, in the rows' order */
    const char *indexes[HF_MAX_SQL_INDEXES]; /* a column each */
} hf_sql_table;

/* `path` is an empty file that nothing else uses. After a failure, it holds nothing of use. */
hf_status hf_write_sqlite(const char *path, const hf_sql_table *tables, size_t count,
                          hf_error *err);

#endif
