/* Two threads make the text, and the one that also hands it to the system makes less of it. */
#include "base/row_writer.h"

#include "base/parallel.h"

enum { BLOCK_ROWS = 1 << 16, LONGEST_NUMBER = 20 };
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

static char *prepend_number(char *start, uint64_t number)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    for (; number >= 100; number /= 100)
        start = memcpy(start - 2, pairs + number % 100 * 2, 2);
    memcpy(start - 2, pairs + number * 2, 2);
    start -= number < 10 ? 1 : 2;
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
