/* SQLite pulls the rows through a virtual table, which spares a statement for each of them. */
#include "render/sqlite.h"

#include "base/escape.h"

#include <sqlite3.h>

/* The table that is being copied. */
typedef struct {
    const hf_table *table;
    hf_sink declaration, repaired;
} feed;

typedef struct {
    sqlite3_vtab base;
    feed *feed;
} feed_table;

typedef struct {
    sqlite3_vtab_cursor base;
    feed *feed;
    size_t row;
    const hf_cell *cells; /* NULL after the last row */
} feed_cursor;

static int connect_feed(sqlite3 *db, void *context, int count, const char *const *arguments,
                        sqlite3_vtab **out, char **message)
{
    (void)count, (void)arguments, (void)message;
    feed *f = context;
    char *sql = hf_format("CREATE TABLE x (%.*s)", HF_TEXT_ARGS(hf_sink_contents(&f->declaration)));
    int result = sqlite3_declare_vtab(db, sql);
    hf_free(sql);
    if (result != SQLITE_OK)
        return result;
    feed_table *table = HF_NEW_ZEROED(feed_table, 1);
    table->feed = f;
    *out = &table->base;
    return SQLITE_OK;
}

static int disconnect_feed(sqlite3_vtab *table)
{
    hf_free(table);
    return SQLITE_OK;
}

static int plan_scan(sqlite3_vtab *table, sqlite3_index_info *plan)
{
    (void)table, (void)plan;
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **out)
{
    feed_cursor *cursor = HF_NEW_ZEROED(feed_cursor, 1);
    cursor->feed = ((feed_table *)table)->feed;
    *out = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    hf_free(cursor);
    return SQLITE_OK;
}

static int move_to(feed_cursor *cursor, size_t row)
{
    const hf_table *table = cursor->feed->table;
    cursor->row = row;
    cursor->cells = row < table->row_count ? hf_table_row(table, row) : NULL;
    return SQLITE_OK;
}

static int first_row(sqlite3_vtab_cursor *cursor, int plan, const char *plan_name, int count,
                     sqlite3_value **arguments)
{
    (void)plan, (void)plan_name, (void)count, (void)arguments;
    return move_to((feed_cursor *)cursor, 0);
}

static int next_row(sqlite3_vtab_cursor *cursor)
{
    return move_to((feed_cursor *)cursor, ((feed_cursor *)cursor)->row + 1);
}

static int is_at_end(sqlite3_vtab_cursor *cursor)
{
    return !((feed_cursor *)cursor)->cells;
}

static int give_row_number(sqlite3_vtab_cursor *cursor, sqlite3_int64 *out)
{
    *out = (sqlite3_int64)((feed_cursor *)cursor)->row;
    return SQLITE_OK;
}

static void give_text(sqlite3_context *result, feed *f, hf_text text)
{
    unsigned bits = 0;
    for (size_t i = 0; i < text.length; i++)
        bits |= (unsigned char)text.data[i];
    if (bits < 0x80) {
        sqlite3_result_text64(result, text.length ? text.data : "", text.length, SQLITE_STATIC,
                              SQLITE_UTF8);
        return;
    }
    hf_sink_utf8(hf_sink_reset(&f->repaired), text);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's own constant */
    sqlite3_result_text64(result, f->repaired.data, f->repaired.length, SQLITE_TRANSIENT,
                          SQLITE_UTF8);
}

static int give_cell(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
    feed_cursor *cursor = (feed_cursor *)base;
    const hf_cell *cell = &cursor->cells[column];
    hf_column_type type = cursor->feed->table->columns[column].type;
    if (!cell->present)
        sqlite3_result_null(result);
    else if (type == HF_COLUMN_TEXT)
        give_text(result, cursor->feed, cell->text);
    else if (type == HF_COLUMN_PERCENT)
        sqlite3_result_double(result, cell->percent);
    else
        sqlite3_result_int64(result, cell->integer);
    return SQLITE_OK;
}

static const sqlite3_module feed_module = {
    .xCreate = connect_feed,
    .xConnect = connect_feed,
    .xBestIndex = plan_scan,
    .xDisconnect = disconnect_feed,
    .xDestroy = disconnect_feed,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = first_row,
    .xNext = next_row,
    .xEof = is_at_end,
    .xColumn = give_cell,
    .xRowid = give_row_number,
};

static void declare_columns(hf_sink *sql, const hf_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        hf_column column = table->columns[i];
        const char *number = column.type == HF_COLUMN_PERCENT ? "REAL" : "INTEGER";
        hf_sink_printf(sql, "%s\n  %s %s", i ? "," : "", column.key,
                       column.type == HF_COLUMN_TEXT ? "TEXT" : number);
    }
}

/* Indexes come after the rows: sorting once is faster than keeping them in order. */
static int add_table(sqlite3 *db, feed *f, const hf_sql_table *table)
{
    f->table = table->table;
    declare_columns(hf_sink_reset(&f->declaration), f->table);
    hf_sink sql = {0};
    hf_sink_printf(&sql, "CREATE TABLE %s (%.*s", table->name,
                   HF_TEXT_ARGS(hf_sink_contents(&f->declaration)));
    if (table->primary_key)
        hf_sink_printf(&sql, ",\n  PRIMARY KEY (%s)", table->primary_key);
    bool has_long_key = table->primary_key && strchr(table->primary_key, ',');
    hf_sink_printf(&sql,
                   "\n)%s; CREATE VIRTUAL TABLE temp.feed USING feed;"
                   "INSERT INTO %s SELECT * FROM temp.feed; DROP TABLE temp.feed;",
                   has_long_key ? " WITHOUT ROWID" : "", table->name);
    for (size_t i = 0; i < HF_MAX_SQL_INDEXES && table->indexes[i]; i++)
        hf_sink_printf(&sql, "CREATE INDEX %s_by_%s ON %s (%s);", table->name, table->indexes[i],
                       table->name, table->indexes[i]);
    hf_sink_putc(&sql, '\0');
    int result = sqlite3_exec(db, sql.data, NULL, NULL, NULL);
    hf_sink_free(&sql);
    return result;
}

static hf_status fail_database(sqlite3 *db, int result, hf_error *err)
{
    bool is_full = result == SQLITE_FULL || result == SQLITE_IOERR;
    return hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot write: %s%s", sqlite3_errmsg(db),
                   is_full ? "\nThe database takes about three times the snapshot's size, and "
                             "sorting its indexes takes room in $TMPDIR."
                           : "");
}

hf_status hf_write_sqlite(const char *path, const hf_sql_table *tables, size_t count, hf_error *err)
{
    static const char setup[] = "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF;"
                                "PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE;"
                                "PRAGMA cache_size = -8192; PRAGMA threads = 2; BEGIN";
    /* Without statistics, a join on a class is planned as if few objects had it. */
    static const char finish[] = "PRAGMA analysis_limit = 1000; ANALYZE; COMMIT";
    (void)sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* it takes a lock for every allocation */
    bool looks_like_uri = hf_text_starts(hf_text_of(path), "file:");
    char *name = hf_format("%s%s", looks_like_uri ? "./" : "", path);
    sqlite3 *db = NULL;
    feed f = {0};
    int result = sqlite3_open_v2(name, &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (result == SQLITE_OK)
        result = sqlite3_create_module(db, "feed", &feed_module, &f);
    if (result == SQLITE_OK)
        result = sqlite3_exec(db, setup, NULL, NULL, NULL);
    for (size_t i = 0; result == SQLITE_OK && i < count; i++)
        result = add_table(db, &f, &tables[i]);
    if (result == SQLITE_OK)
        result = sqlite3_exec(db, finish, NULL, NULL, NULL);
    hf_status status = result == SQLITE_OK ? HF_OK : fail_database(db, result, err);
    sqlite3_close(db);
    hf_sink_free(&f.declaration);
    hf_sink_free(&f.repaired);
    hf_free(name);
    return status;
}
