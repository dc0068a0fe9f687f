/* Threads make the text block by block, and take turns at handing it to the system. */
#include "base/row_writer.h"

#include "base/escape.h"
#include "base/in_order.h"

/* A block is some hundred kilobytes, so it is still in the cache when it is written. */
enum { BLOCK_ROWS = 1 << 13, BLOCK_STRINGS = 1 << 11 };

enum { QUAD_LIMIT = 10000, GROUP_DIGITS = 8, GROUP_LIMIT = QUAD_LIMIT * QUAD_LIMIT };
enum { LONGEST_NUMBER = 3 * GROUP_DIGITS, LONGEST_ROW = HF_WIDEST_ROW * (LONGEST_NUMBER + 1) + 1 };

/* Every item of a list starts with a separator, and the first one loses it. */
typedef struct {
    hf_sink *out;
    size_t count, separator_bytes;
    const void *context;
    hf_row_maker *make_row;
    uint32_t *quads; /* the four digits of each number, a byte each, with the first in the lowest */
} list;

static uint32_t *new_quads(void)
{
    uint32_t *quads = HF_NEW(uint32_t, QUAD_LIMIT);
    quads[0] = 0;
    for (uint32_t number = 1; number < QUAD_LIMIT; number++)
        quads[number] = quads[number / 10] >> 8 | number % 10 << 24;
    return quads;
}

/* It always stores eight bytes. A loop would mispredict the length of most numbers. */
static inline char *append_group(char *at, const uint32_t *quads, uint32_t number, bool is_first)
{
    uint64_t digits = quads[number / QUAD_LIMIT] | (uint64_t)quads[number % QUAD_LIMIT] << 32;
    size_t zeroes = is_first ? (size_t)__builtin_ctzll(digits | (uint64_t)1 << 56) / 8 : 0;
    memcpy(at, &(uint64_t){(digits | 0x3030303030303030U) >> 8 * zeroes}, GROUP_DIGITS);
    return at + GROUP_DIGITS - zeroes;
}

static inline char *append_number(char *at, const uint32_t *quads, uint64_t number)
{
    *at++ = ',';
    if (number < 10) { /* as a third of a snapshot's numbers are, in places that repeat */
        *at = (char)('0' + number);
        return at + 1;
    }
    if (number < GROUP_LIMIT)
        return append_group(at, quads, (uint32_t)number, true);
    uint64_t upper = number / GROUP_LIMIT;
    if (upper >= GROUP_LIMIT)
        at = append_group(at, quads, (uint32_t)(upper / GROUP_LIMIT), true);
    at = append_group(at, quads, (uint32_t)(upper % GROUP_LIMIT), upper < GROUP_LIMIT);
    return append_group(at, quads, (uint32_t)(number % GROUP_LIMIT), false);
}

static void make_rows(void *context, unsigned thread, size_t block, void *slot)
{
    (void)thread;
    const list *l = context;
    const uint32_t *quads = l->quads;
    hf_sink text = *(hf_sink *)slot; /* which no store of a character can then change */
    uint64_t row[HF_WIDEST_ROW];
    for (size_t i = block * BLOCK_ROWS, end = HF_MIN(i + BLOCK_ROWS, l->count); i < end; i++) {
        size_t width = l->make_row(row, l->context, i);
        if (!width)
            continue;
        if (text.length + LONGEST_ROW > text.capacity) {
            size_t capacity = text.capacity;
            text.data = hf_grow(text.data, &capacity, text.length + LONGEST_ROW, 1);
            text.capacity = capacity;
        }
        char *at = text.data + text.length;
        for (size_t column = 0; column < width; column++)
            at = append_number(at, quads, row[column]);
        *at++ = '\n';
        text.length = (size_t)(at - text.data);
    }
    *(hf_sink *)slot = text;
}

static void make_strings(void *context, unsigned thread, size_t block, void *slot)
{
    (void)thread;
    const list *l = context;
    hf_sink text = *(hf_sink *)slot; /* slots share lines of the cache */
    for (size_t i = block * BLOCK_STRINGS, end = HF_MIN(i + BLOCK_STRINGS, l->count); i < end;
         i++) {
        hf_sink_putc(&text, ',');
        hf_sink_putc(&text, '\n');
        hf_sink_json(&text, hf_strings_get(l->context, (uint32_t)i));
    }
    *(hf_sink *)slot = text;
}

static void write_block(void *context, void *slot)
{
    list *l = context;
    hf_sink *text = slot;
    if (!text->length)
        return;
    hf_sink_write(l->out, hf_text_drop(hf_sink_contents(text), l->separator_bytes));
    l->separator_bytes = text->length = 0;
}

static void clear_block(void *slot)
{
    hf_sink_free(slot);
}

void hf_write_rows(hf_sink *out, size_t count, hf_row_maker *make_row, const void *context)
{
    list l = {out, count, strlen(","), context, make_row, new_quads()};
    hf_run_in_order((count + BLOCK_ROWS - 1) / BLOCK_ROWS,
                    (hf_ordered_work){make_rows, write_block, clear_block, sizeof(hf_sink), &l});
    hf_free(l.quads);
}

void hf_write_string_rows(hf_sink *out, const hf_strings *strings)
{
    list l = {out, hf_strings_count(strings), strlen(",\n"), .context = strings};
    hf_run_in_order((l.count + BLOCK_STRINGS - 1) / BLOCK_STRINGS,
                    (hf_ordered_work){make_strings, write_block, clear_block, sizeof(hf_sink), &l});
}
