#include "render/sqlite/index.h"

#include "base/sort.h"
#include "render/sqlite/record.h"

hf_sql_index hf_sql_index_of(const hf_table *table, const char *column)
{
    hf_sql_index index = {.column = hf_table_column(table, column),
                          .values.narrow = HF_NEW(uint32_t, table->row_count)};
    index.is_text = table->columns[index.column].type == HF_COLUMN_TEXT;
    HF_RESERVE(&index.other_rows, table->row_count);
    return index;
}

void hf_sql_index_add(hf_sql_index *index, uint32_t row, hf_cell cell)
{
    hf_indexes *rows = cell.present ? &index->other_rows : &index->null_rows;
    HF_PUSH(rows, row);
    if (cell.present)
        hf_wide_set(&index->values, row,
                    index->is_text ? hf_strings_intern(&index->texts, cell.text)
                                   : (uint64_t)cell.integer);
}

static int by_text(const void *texts, uint32_t a, uint32_t b)
{
    return hf_text_compare(hf_strings_get(texts, a), hf_strings_get(texts, b));
}

/* Gives each row its text's rank as its value, and returns the texts' numbers by rank. */
static uint32_t *rank_texts(hf_sql_index *index)
{
    uint32_t count = hf_strings_count(&index->texts);
    uint32_t *ranked = hf_sorted_range(count, by_text, &index->texts);
    uint32_t *rank_of = HF_NEW(uint32_t, count);
    for (uint32_t rank = 0; rank < count; rank++)
        rank_of[ranked[rank]] = rank;
    for (size_t i = 0; i < index->other_rows.count; i++) {
        uint32_t *value = &index->values.narrow[index->other_rows.items[i]];
        *value = rank_of[*value];
    }
    hf_free(rank_of);
    return ranked;
}

enum { DIGIT_BITS = 11, DIGIT_VALUES = 1 << DIGIT_BITS, PREFETCH_DISTANCE = 8 };

/* With the sign's bit flipped, negative numbers come first. */
static size_t digit_of(const hf_sql_index *index, uint32_t row, unsigned shift)
{
    return ((hf_wide_get(&index->values, row) ^ (uint64_t)1 << 63) >> shift) % DIGIT_VALUES;
}

/* A radix sort is stable, so rows of equal values stay in the primary key's order. */
static void sort_rows(hf_sql_index *index)
{
    hf_indexes *rows = &index->other_rows;
    uint64_t bits_in_use = 0;
    for (size_t i = 0; i < rows->count; i++)
        bits_in_use |= hf_wide_get(&index->values, rows->items[i]);
    for (unsigned shift = 0; shift < 64 && bits_in_use >> shift; shift += DIGIT_BITS) {
        size_t starts[DIGIT_VALUES + 1] = {0};
        for (size_t i = 0; i < rows->count; i++)
            starts[digit_of(index, rows->items[i], shift) + 1]++;
        for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
            starts[digit] += starts[digit - 1];
        uint32_t *sorted = HF_NEW(uint32_t, rows->count);
        for (size_t i = 0; i < rows->count; i++)
            sorted[starts[digit_of(index, rows->items[i], shift)]++] = rows->items[i];
        hf_free(rows->items);
        *rows = (hf_indexes){sorted, rows->count, rows->count};
    }
}

/* Sorted, the rows jump about in memory. */
static void prefetch_row(const hf_sql_index *index, size_t position, const hf_wide_column *key,
                         size_t key_width)
{
    if (position >= index->other_rows.count)
        return;
    uint32_t row = index->other_rows.items[position];
    __builtin_prefetch(&index->values.narrow[row]);
    for (size_t column = 0; column < key_width; column++)
        __builtin_prefetch(&key[column].narrow[row]);
}

hf_written_index hf_sql_index_write(hf_pages *pages, hf_sql_index *index, const hf_wide_column *key,
                                    size_t key_width)
{
    uint32_t *ranked_texts = index->is_text ? rank_texts(index) : NULL;
    sort_rows(index);
    hf_btree *tree = hf_btree_new(pages, false);
    hf_sql_record record = {0};
    hf_written_index written = {0};
    size_t nulls = index->null_rows.count;
    uint64_t previous = 0;
    for (size_t i = 0; i < nulls + index->other_rows.count; i++) {
        prefetch_row(index, i + PREFETCH_DISTANCE, key, key_width);
        uint32_t row = i < nulls ? index->null_rows.items[i] : index->other_rows.items[i - nulls];
        uint64_t value = i < nulls ? 0 : hf_wide_get(&index->values, row);
        written.distinct_values += i <= nulls || value != previous;
        previous = value;
        hf_record_begin(&record);
        if (i < nulls)
            hf_record_null(&record);
        else if (ranked_texts)
            hf_record_text(&record, hf_strings_get(&index->texts, ranked_texts[value]));
        else
            hf_record_integer(&record, (int64_t)value);
        for (size_t column = 0; column < key_width; column++)
            hf_record_integer(&record, (int64_t)hf_wide_get(&key[column], row));
        hf_btree_add(tree, 0, hf_record_end(&record));
    }
    written.root_page = hf_btree_finish(tree);

    hf_free(record.values.items);
    hf_free(ranked_texts);
    hf_wide_clear(&index->values);
    hf_strings_clear(&index->texts);
    hf_free(index->null_rows.items);
    hf_free(index->other_rows.items);
    return written;
}
