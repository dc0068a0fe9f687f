/*
 * SQLite reads each of our tables as a virtual table, and copies it with one INSERT ... SELECT.
 * That spares it the start and end of a statement for each of many millions of rows.
 */
#include "render/sqlite.h"

#include "base/escape.h"
#include "base/parallel.h"
#include "base/path.h"

#include <errno.h>
#include <sqlite3.h>

typedef struct {
    sqlite3_vtab base;
    const hf_table *table;
} virtual_table;

typedef struct {
    sqlite3_vtab_cursor base;
    const hf_table *table;
    size_t row;
    const hf_cell *cells;
    hf_sink repaired;
} cursor;

static void write_columns(hf_sink *sql, const hf_table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        hf_sink_printf(sql, "%s\n  %s %s", i ? "," : "", table->columns[i].key,
                       table->columns[i].type == HF_COLUMN_TEXT ? "TEXT" : "INTEGER");
}

static int connect_table(sqlite3 *db, void *table, int count, const char *const *arguments,
                         sqlite3_vtab **out, char **complaint)
{
    (void)count, (void)arguments, (void)complaint;
    hf_sink sql = {0};
    hf_sink_puts(&sql, "CREATE TABLE source (");
    write_columns(&sql, table);
    hf_sink_putc(&sql, ')');
    char *declaration = hf_sink_take(&sql);
    int result = sqlite3_declare_vtab(db, declaration);
    hf_free(declaration);
    if (result != SQLITE_OK)
        return result;
    virtual_table *source = HF_NEW(virtual_table, 1);
    *source = (virtual_table){.table = table};
    *out = &source->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *source)
{
    hf_free(source);
    return SQLITE_OK;
}

/* The only plan is to read every row. */
static int choose_plan(sqlite3_vtab *source, sqlite3_index_info *plan)
{
    (void)source, (void)plan;
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *source, sqlite3_vtab_cursor **out)
{
    cursor *c = HF_NEW(cursor, 1);
    *c = (cursor){.table = ((virtual_table *)source)->table};
    *out = &c->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    hf_sink_free(&((cursor *)base)->repaired);
    hf_free(base);
    return SQLITE_OK;
}

static int move_to(cursor *c, size_t row)
{
    c->row = row;
    c->cells = row < c->table->row_count ? hf_table_row(c->table, row) : NULL;
    return SQLITE_OK;
}

static int first_row(sqlite3_vtab_cursor *base, int plan, const char *plan_name, int count,
                     sqlite3_value **arguments)
{
    (void)plan, (void)plan_name, (void)count, (void)arguments;
    return move_to((cursor *)base, 0);
}

static int next_row(sqlite3_vtab_cursor *base)
{
    cursor *c = (cursor *)base;
    return move_to(c, c->row + 1);
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    return !((cursor *)base)->cells;
}

static bool is_ascii(hf_text text)
{
    unsigned bits = 0;
    for (size_t i = 0; i < text.length; i++)
        bits |= (unsigned char)text.data[i];
    return bits < 0x80;
}

static int give_cell(sqlite3_vtab_cursor *base, sqlite3_context *out, int column)
{
    cursor *c = (cursor *)base;
    hf_cell cell = c->cells[column];
    if (!cell.present)
        return SQLITE_OK;
    if (c->table->columns[column].type != HF_COLUMN_TEXT) {
        sqlite3_result_int64(out, cell.integer);
    } else if (is_ascii(cell.text)) {
        sqlite3_result_text64(out, cell.text.length ? cell.text.data : "", cell.text.length,
                              SQLITE_STATIC, SQLITE_UTF8);
    } else {
        hf_sink_utf8(hf_sink_reset(&c->repaired), cell.text);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's way to ask for a copy */
        sqlite3_result_text64(out, c->repaired.data, c->repaired.length, SQLITE_TRANSIENT,
                              SQLITE_UTF8);
    }
    return SQLITE_OK;
}

static int give_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *out)
{
    *out = (sqlite3_int64)((cursor *)base)->row;
    return SQLITE_OK;
}

/* Without xCreate, a module is a table of its own name, and leaves no trace in the file. */
static const sqlite3_module source_module = {
    .xConnect = connect_table,
    .xDisconnect = disconnect_table,
    .xBestIndex = choose_plan,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = first_row,
    .xNext = next_row,
    .xEof = is_at_end,
    .xColumn = give_cell,
    .xRowid = give_row_id,
};

static void write_copy(hf_sink *sql, const hf_sql_table *table)
{
    const char *name = table->name;
    hf_sink_printf(sql, "CREATE TABLE %s (", name);
    write_columns(sql, table->table);
    for (size_t i = 0; i < table->key_width; i++)
        hf_sink_printf(sql, "%s%s%s", i ? ", " : ",\n  PRIMARY KEY (", table->table->columns[i].key,
                       i + 1 == table->key_width ? ")" : "");
    hf_sink_puts(sql, table->key_width > 1 ? "\n) WITHOUT ROWID;" : "\n);");
    hf_sink_printf(sql, "INSERT INTO %s SELECT * FROM source;", name);
    for (size_t i = 0; i < HF_MAX_SQL_INDEXES && table->indexes[i]; i++)
        hf_sink_printf(sql, "CREATE INDEX %s_by_%s ON %s (%s);", name, table->indexes[i], name,
                       table->indexes[i]);
}

static int copy_table(sqlite3 *db, const hf_sql_table *table)
{
    hf_sink sql = {0};
    write_copy(&sql, table);
    char *statements = hf_sink_take(&sql);
    int result = sqlite3_create_module(db, "source", &source_module, table->table);
    if (result == SQLITE_OK)
        result = sqlite3_exec(db, statements, NULL, NULL, NULL);
    hf_free(statements);
    return result;
}

/*
 * Nothing else sees the file until it is whole, so it needs no lock, journal or sync. The planner's
 * statistics come from samples, which saves a tenth of the time.
 */
static int open_database(sqlite3 **out, const char *path)
{
    /* SQLite would take a name that starts with "file:" for a URL. */
    char *name = hf_format("%s%s", hf_path_is_absolute(hf_text_of(path)) ? "" : "./", path);
    char *settings = hf_format("PRAGMA page_size = 16384; PRAGMA journal_mode = OFF;"
                               "PRAGMA synchronous = OFF; PRAGMA analysis_limit = 10000;"
                               "PRAGMA secure_delete = OFF; PRAGMA threads = %u; BEGIN",
                               hf_thread_count() > 1 ? hf_thread_count() : 0);
    (void)sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* which takes a lock at each allocation */
    int result =
        sqlite3_open_v2(name, out, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none");
    if (result == SQLITE_OK)
        result = sqlite3_exec(*out, settings, NULL, NULL, NULL);
    hf_free(settings);
    hf_free(name);
    return result;
}

static const char *reason_for(sqlite3 *db, int result)
{
    int number = result == SQLITE_FULL ? ENOSPC : sqlite3_system_errno(db);
    return number ? strerror(number) : sqlite3_errmsg(db);
}

hf_status hf_write_sqlite(const char *path, const hf_sql_table *tables, size_t count, hf_error *err)
{
    sqlite3 *db = NULL;
    int result = open_database(&db, path);
    for (size_t i = 0; result == SQLITE_OK && i < count; i++)
        result = copy_table(db, &tables[i]);
    /* Without statistics, a join on a class is planned as if few objects had that class. */
    if (result == SQLITE_OK)
        result = sqlite3_exec(db, "ANALYZE; COMMIT", NULL, NULL, NULL);
    hf_status status = HF_OK;
    if (result != SQLITE_OK)
        status = hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot write: %s", reason_for(db, result));
    (void)sqlite3_close(db);
    return status;
}
