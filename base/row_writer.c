/* Handing text to the system takes as long as making it, so the two go on side by side. */
#include "base/row_writer.h"

#include "base/parallel.h"

enum { BLOCK_ROWS = 1 << 16, LONGEST_NUMBER = 20 };
enum { LONGEST_ROW = HF_WIDEST_ROW * (LONGEST_NUMBER + 1) + 1 };

typedef struct {
    hf_sink *out;
    hf_row_maker *make_row;
    const void *context;
    size_t next_row, row_count;
    char *being_made; /* filled from its end, as digits come last first */
    hf_text made, to_write;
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
    pipeline *p = context;
    size_t first = p->next_row;
    p->next_row = HF_MIN(first + BLOCK_ROWS, p->row_count);
    char *end = p->being_made + (p->next_row - first) * LONGEST_ROW;
    char *start = end;
    uint64_t row[HF_WIDEST_ROW];
    for (size_t index = p->next_row; index-- > first;) {
        size_t width = p->make_row(row, p->context, index);
        if (width)
            *--start = '\n';
        while (width)
            start = prepend_number(start, row[--width]);
    }
    p->made = (hf_text){start, (size_t)(end - start)};
}

static void write_block(void *context)
{
    pipeline *p = context;
    hf_sink_write(p->out, p->to_write);
}

void hf_write_rows(hf_sink *out, size_t count, hf_row_maker *make_row, const void *context)
{
    size_t block_bytes = HF_MIN(count, BLOCK_ROWS) * LONGEST_ROW;
    char *blocks[] = {HF_NEW(char, block_bytes), HF_NEW(char, block_bytes)};
    pipeline p = {.out = out, .make_row = make_row, .context = context, .row_count = count};
    size_t leading_comma = 1;
    for (size_t turn = 0; p.next_row < count || p.to_write.length; turn++) {
        p.being_made = blocks[turn % 2];
        hf_run_both((hf_job){write_block, &p}, (hf_job){make_block, &p});
        p.to_write = hf_text_drop(p.made, leading_comma);
        leading_comma = p.made.length ? 0 : leading_comma;
    }
    hf_free(blocks[0]);
    hf_free(blocks[1]);
}
