/* Two threads make the text, and the one that also hands it to the system makes less of it. */
#include "base/row_writer.h"

#include "base/parallel.h"

enum { BLOCK_ROWS = 1 << 16, LONGEST_NUMBER = 24 }; /* in whole groups of digits */
enum { LONGEST_ROW = HF_WIDEST_ROW * (LONGEST_NUMBER + 1) + 1 };

typedef struct {
    hf_row_maker *make_row;
    const void *context;
    size_t first, end;
    char *room; /* filled from its end, as digits come last first */
    hf_text text;
} block;

typedef struct {
    hf_sink *out;
    block *made, *next; /* two of each */
    bool has_begun;
} pipeline;

enum { GROUP_DIGITS = 8, GROUP_LIMIT = 100000000 };

/*
 * The eight digits of a number below GROUP_LIMIT, a byte each, with the first in the lowest byte.
 * Each step halves all parts at once. A loop would mispredict the length of most numbers.
 */
static uint64_t spread_digits(uint32_t number)
{
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007F0000007FU;
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000F000F000F000FU;
    return tens | (twos - tens * 10) << 8;
}

/* Writes all eight digits before `start`, and returns how many are not leading zeroes. */
static size_t prepend_group(char *start, uint32_t number)
{
    uint64_t digits = spread_digits(number);
    memcpy(start - GROUP_DIGITS, &(uint64_t){digits | 0x3030303030303030U}, GROUP_DIGITS);
    return GROUP_DIGITS - (size_t)__builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
}

static char *prepend_number(char *start, uint64_t number)
{
    for (; number >= GROUP_LIMIT; number /= GROUP_LIMIT, start -= GROUP_DIGITS)
        (void)prepend_group(start, (uint32_t)(number % GROUP_LIMIT));
    start -= prepend_group(start, (uint32_t)number);
    *--start = ',';
    return start;
}

static void make_block(void *context)
{
    block *b = context;
    char *end = b->room + (b->end - b->first) * LONGEST_ROW;
    char *start = end;
    uint64_t row[HF_WIDEST_ROW];
    for (size_t index = b->end; index-- > b->first;) {
        size_t width = b->make_row(row, b->context, index);
        if (width)
            *--start = '\n';
        while (width)
            start = prepend_number(start, row[--width]);
    }
    b->text = (hf_text){start, (size_t)(end - start)};
}

static void write_made(pipeline *p)
{
    for (size_t i = 0; i < 2; i++) {
        hf_sink_write(p->out, hf_text_drop(p->made[i].text, !p->has_begun)); /* its comma */
        p->has_begun |= p->made[i].text.length > 0;
    }
}

static void write_and_make(void *context)
{
    pipeline *p = context;
    write_made(p);
    make_block(&p->next[0]);
}

void hf_write_rows(hf_sink *out, size_t count, hf_row_maker *make_row, const void *context)
{
    block blocks[4];
    for (size_t i = 0; i < HF_COUNT(blocks); i++)
        blocks[i] = (block){make_row, context,
                            .room = HF_NEW(char, HF_MIN(count, BLOCK_ROWS) * LONGEST_ROW)};
    pipeline p = {.out = out, .made = blocks, .next = blocks + 2};
    for (size_t row = 0; row < count;) {
        p.next[0].first = row;
        p.next[0].end = p.next[1].first = HF_MIN(row + BLOCK_ROWS / 2, count);
        p.next[1].end = row = HF_MIN(p.next[1].first + BLOCK_ROWS, count);
        hf_run_both((hf_job){write_and_make, &p}, (hf_job){make_block, &p.next[1]});
        p = (pipeline){out, p.next, p.made, p.has_begun};
    }
    write_made(&p);
    for (size_t i = 0; i < HF_COUNT(blocks); i++)
        hf_free(blocks[i].room);
}
