#include "render/sqlite/database.h"

#include "base/escape.h"
#include "render/sqlite/index.h"
#include "render/sqlite/record.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

typedef struct {
    hf_pages pages;
    hf_btree *schema;
    hf_btree *statistics; /* without them, a join on a class is planned as if few objects had it */
    uint64_t last_row_id; /* in either */
    hf_sql_record record;
    hf_sink text;
} database;

/* One table, while it is written. */
typedef struct {
    const hf_sql_table *source;
    hf_wide_column key[HF_MAX_SQL_KEY];
    hf_sql_index indexes[HF_MAX_SQL_INDEXES];
    size_t index_count;
} copy;

static void declare(database *db, const char *type, const char *name, const char *table,
                    uint32_t root_page, hf_text sql)
{
    hf_record_begin(&db->record);
    hf_record_text(&db->record, hf_text_of(type));
    hf_record_text(&db->record, hf_text_of(name));
    hf_record_text(&db->record, hf_text_of(table));
    hf_record_integer(&db->record, root_page);
    hf_record_text(&db->record, sql);
    hf_btree_add(db->schema, ++db->last_row_id, hf_record_end(&db->record));
}

static void add_statistics(database *db, const hf_sql_table *table, const char *index,
                           uint64_t distinct_values)
{
    uint64_t rows = table->table->row_count;
    if (!distinct_values)
        return;
    hf_sink_printf(hf_sink_reset(&db->text), "%" PRIu64 " %" PRIu64, rows,
                   (rows + distinct_values - 1) / distinct_values);
    hf_record_begin(&db->record);
    hf_record_text(&db->record, hf_text_of(table->name));
    hf_record_text(&db->record, hf_text_of(index));
    hf_record_text(&db->record, hf_sink_contents(&db->text));
    hf_btree_add(db->statistics, ++db->last_row_id, hf_record_end(&db->record));
}

static void declare_table(database *db, const hf_sql_table *table, uint32_t root_page)
{
    const hf_column *columns = table->table->columns;
    hf_sink *sql = hf_sink_reset(&db->text);
    hf_sink_printf(sql, "CREATE TABLE %s (", table->name);
    for (size_t i = 0; i < table->table->column_count; i++)
        hf_sink_printf(sql, "%s\n  %s %s", i ? "," : "", columns[i].key,
                       columns[i].type == HF_COLUMN_TEXT ? "TEXT" : "INTEGER");
    for (size_t i = 0; i < table->key_width; i++)
        hf_sink_printf(sql, "%s%s%s", i ? ", " : ",\n  PRIMARY KEY (", columns[i].key,
                       i + 1 == table->key_width ? ")" : "");
    hf_sink_puts(sql, table->key_width > 1 ? "\n) WITHOUT ROWID" : "\n)");
    declare(db, "table", table->name, table->name, root_page, hf_sink_contents(sql));
}

static hf_text as_valid_utf8(database *db, hf_text text)
{
    unsigned bits = 0;
    for (size_t i = 0; i < text.length; i++)
        bits |= (unsigned char)text.data[i];
    if (bits < 0x80)
        return text;
    hf_sink_utf8(hf_sink_reset(&db->text), text);
    return hf_sink_contents(&db->text);
}

/* A primary key of one column is the row id, and the record has a null in its place. */
static void add_row(database *db, hf_btree *tree, copy *c, uint32_t row)
{
    const hf_table *table = c->source->table;
    const hf_cell *cells = hf_table_row(table, row);
    bool has_own_row_id = c->source->key_width == 1;
    hf_record_begin(&db->record);
    for (size_t i = 0; i < table->column_count; i++) {
        if (!cells[i].present || (has_own_row_id && i == 0))
            hf_record_null(&db->record);
        else if (table->columns[i].type == HF_COLUMN_TEXT)
            hf_record_text(&db->record, as_valid_utf8(db, cells[i].text));
        else
            hf_record_integer(&db->record, cells[i].integer);
    }
    hf_btree_add(tree, has_own_row_id ? (uint64_t)cells[0].integer : row + 1,
                 hf_record_end(&db->record));

    for (size_t i = 0; i < c->source->key_width; i++)
        hf_wide_set(&c->key[i], row, (uint64_t)cells[i].integer);
    for (size_t i = 0; i < c->index_count; i++) {
        hf_cell cell = cells[c->indexes[i].column];
        if (cell.present && c->indexes[i].is_text)
            cell.text = as_valid_utf8(db, cell.text);
        hf_sql_index_add(&c->indexes[i], row, cell);
    }
}

static void add_index(database *db, copy *c, size_t number)
{
    const hf_sql_table *table = c->source;
    const char *column = table->indexes[number];
    hf_written_index index =
        hf_sql_index_write(&db->pages, &c->indexes[number], c->key, table->key_width);
    char *name = hf_format("%s_by_%s", table->name, column);
    hf_sink_printf(hf_sink_reset(&db->text), "CREATE INDEX %s ON %s (%s)", name, table->name,
                   column);
    declare(db, "index", name, table->name, index.root_page, hf_sink_contents(&db->text));
    add_statistics(db, table, name, index.distinct_values);
    hf_free(name);
}

static void add_table(database *db, const hf_sql_table *table)
{
    assert(table->table->column_count <= HF_MAX_RECORD_FIELDS);
    copy c = {.source = table};
    for (size_t i = 0; i < table->key_width; i++)
        c.key[i].narrow = HF_NEW(uint32_t, table->table->row_count);
    for (; c.index_count < HF_MAX_SQL_INDEXES && table->indexes[c.index_count]; c.index_count++)
        c.indexes[c.index_count] = hf_sql_index_of(table->table, table->indexes[c.index_count]);

    hf_btree *tree = hf_btree_new(&db->pages, table->key_width <= 1);
    for (uint32_t row = 0; row < table->table->row_count; row++)
        add_row(db, tree, &c, row);
    declare_table(db, table, hf_btree_finish(tree));
    for (size_t i = 0; i < c.index_count; i++)
        add_index(db, &c, i);
    for (size_t i = 0; i < table->key_width; i++)
        hf_wide_clear(&c.key[i]);
}

static void put_file_header(char *page, uint32_t page_count)
{
    static const char magic[] = "SQLite format 3";
    const struct {
        size_t offset, width;
        uint64_t value;
    } fields[] = {
        {16, 2, HF_PAGE_BYTES},
        {18, 2, 0x0101},   /* it has no write-ahead log */
        {21, 3, 0x402020}, /* the fixed shares of a page that a record may take */
        {24, 4, 1},        /* the count of changes */
        {28, 4, page_count},
        {40, 4, 1}, /* the schema's version */
        {44, 4, 4}, /* and its format */
        {56, 4, 1}, /* UTF-8 */
        {92, 4, 1}, /* the change that the count of pages is from */
    };
    memcpy(page, magic, sizeof magic);
    for (size_t i = 0; i < HF_COUNT(fields); i++)
        hf_put_bytes(page + fields[i].offset, fields[i].value, fields[i].width);
}

void hf_write_sqlite(hf_sink *file, const hf_sql_table *tables, size_t count)
{
    char *first_page = HF_NEW_ZEROED(char, HF_PAGE_BYTES);
    database db = {.pages = {file, 0}};
    (void)hf_pages_add(&db.pages, first_page); /* which must wait for the other pages' numbers */
    db.schema = hf_btree_new(&db.pages, true);
    db.statistics = hf_btree_new(&db.pages, true);
    for (size_t i = 0; i < count; i++)
        add_table(&db, &tables[i]);
    declare(&db, "table", "sqlite_stat1", "sqlite_stat1", hf_btree_finish(db.statistics),
            hf_text_of("CREATE TABLE sqlite_stat1(tbl,idx,stat)"));

    hf_btree_finish_first_page(first_page, db.schema);
    put_file_header(first_page, db.pages.count);
    hf_error kept_in_sink;
    if (hf_sink_flush(file, &kept_in_sink) == HF_OK &&
        pwrite(file->descriptor, first_page, HF_PAGE_BYTES, 0) != HF_PAGE_BYTES)
        file->failure = errno ? errno : EIO;
    hf_free(first_page);
    hf_free(db.record.values.items);
    hf_sink_free(&db.text);
}
