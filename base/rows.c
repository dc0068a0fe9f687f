/*
 * Threads take turns to read a chunk and count its commas, which tells each where its rows belong.
 * They then convert and store at the same time. So a pipe or a gzip stream uses several cores too.
 */
#include "base/rows.h"

#include "base/digits.h"
#include "base/limits.h"
#include "base/parallel.h"

#include <inttypes.h>
#include <limits.h>
#include <pthread.h>

enum { CHUNK_BYTES = 1 << 17 }; /* a chunk and its values fit the second cache */

typedef struct {
    const hf_row_sink *sink;
    const hf_digit_scanner *scanner;
    hf_source *source;
    pthread_mutex_t turn;     /* guards the source and what follows */
    pthread_rwlock_t storing; /* stores share it; making room excludes them */
    uint64_t row_count, capacity;
    bool ended;
    hf_error failure;
} job;

typedef struct {
    char *text;
    size_t length, row_count;
    uint64_t offset, first_row;
    uint64_t *values;
} chunk;

/* Keeps the failure that is first in the file, whichever thread met it. */
static void note_failure(job *j, const hf_error *failure)
{
    if (j->failure.status == HF_OK || failure->offset < j->failure.offset)
        j->failure = *failure;
    j->ended = true;
}

static hf_status fail_partial_row(const hf_row_sink *sink, uint64_t offset, hf_error *err)
{
    return hf_fail(err, HF_MALFORMED, offset, "\"%s\" ends inside a row of %zu numbers", sink->name,
                   sink->width);
}

static hf_status check_row_count(const hf_row_sink *sink, uint64_t count, uint64_t offset,
                                 hf_error *err)
{
    if (count <= sink->max_rows)
        return HF_OK;
    return hf_fail(err, HF_LIMIT, offset, "\"%s\" has more than the limit of %" PRIu64 " rows",
                   sink->name, sink->max_rows);
}

/* Makes the array's last chunk look like the others, which end in a comma. */
static hf_status cut_at_end(job *j, chunk *c, size_t end, hf_error *err)
{
    hf_source_unread(j->source, (hf_text){c->text + end, c->length - end});
    j->ended = true;
    bool empty = j->row_count == 0 && hf_text_trim((hf_text){c->text, end}).length == 0;
    c->text[end] = ',';
    c->length = empty ? 0 : end + 1;
    size_t count = j->scanner->count_commas((hf_text){c->text, c->length});
    c->row_count = count / j->sink->width;
    return count % j->sink->width ? fail_partial_row(j->sink, c->offset + end, err) : HF_OK;
}

static hf_status cut_after_row(job *j, chunk *c, hf_error *err)
{
    size_t count = j->scanner->count_commas((hf_text){c->text, c->length});
    c->row_count = count / j->sink->width;
    if (c->row_count == 0)
        return hf_fail(err, HF_MALFORMED, c->offset, "\"%s\" is not a list of whole numbers",
                       j->sink->name);
    size_t end = c->length;
    for (size_t extra = count % j->sink->width; c->text[end - 1] != ',' || extra-- > 0;)
        end--;
    hf_source_unread(j->source, (hf_text){c->text + end, c->length - end});
    c->length = end;
    return HF_OK;
}

static hf_status read_chunk(job *j, chunk *c, hf_error *err)
{
    c->offset = hf_source_offset(j->source);
    c->first_row = j->row_count;
    c->length = hf_source_read(j->source, c->text, CHUNK_BYTES);
    const char *end = memchr(c->text, ']', c->length);
    if (end)
        return cut_at_end(j, c, (size_t)(end - c->text), err);
    if (c->length == CHUNK_BYTES)
        return cut_after_row(j, c, err);

    j->row_count += j->scanner->count_commas((hf_text){c->text, c->length}) / j->sink->width;
    hf_status status = hf_source_status(j->source, err);
    if (status != HF_OK)
        return status;
    return hf_fail(err, HF_TRUNCATED, c->offset + c->length,
                   "the file is truncated: it ends inside \"%s\"", j->sink->name);
}

/* Called in turn. On success the caller holds `storing`. */
static bool claim_chunk(job *j, chunk *c)
{
    hf_error err;
    if (j->ended)
        return false;
    if (read_chunk(j, c, &err) != HF_OK ||
        check_row_count(j->sink, j->row_count + c->row_count, c->offset, &err) != HF_OK) {
        note_failure(j, &err);
        return false;
    }
    j->row_count += c->row_count;
    if (j->row_count > j->capacity) {
        pthread_rwlock_wrlock(&j->storing);
        j->capacity = j->sink->reserve(j->sink->context, j->row_count);
        pthread_rwlock_unlock(&j->storing);
    }
    pthread_rwlock_rdlock(&j->storing);
    return true;
}

static size_t position_of_value(const chunk *c, uint64_t index)
{
    size_t at = 0;
    for (; index > 0 || hf_is_space(c->text[at]); at++)
        index -= c->text[at] == ',';
    return at;
}

static hf_status store_chunk(const job *j, chunk *c, hf_error *err)
{
    memset(c->text + c->length, ' ', HF_DIGITS_PADDING);
    size_t fault = j->scanner->convert(c->values, (hf_text){c->text, c->length});
    if (fault != HF_NOT_FOUND)
        return hf_fail(err, HF_MALFORMED, c->offset + fault,
                       "invalid JSON: \"%s\" must be a list of whole numbers below 2^64",
                       j->sink->name);
    if (c->row_count == 0)
        return HF_OK;
    hf_status status = j->sink->store(j->sink->context, c->first_row, c->values, c->row_count, err);
    if (status != HF_OK)
        err->offset = c->offset + position_of_value(c, err->offset);
    return status;
}

/* Spins first: another thread's turn is shorter than going to sleep and waking up. */
static void await_turn(job *j)
{
    enum { SPINS = 20000 };
    for (int spin = 0; spin < SPINS; spin++)
        if (pthread_mutex_trylock(&j->turn) == 0)
            return;
    pthread_mutex_lock(&j->turn);
}

static void work(void *context)
{
    job *j = context;
    char *buffer = HF_NEW(char, CHUNK_BYTES + 2 * HF_DIGITS_PADDING);
    memset(buffer, ' ', HF_DIGITS_PADDING);
    chunk c = {.text = buffer + HF_DIGITS_PADDING,
               .values = HF_NEW(uint64_t, CHUNK_BYTES / 2 + HF_DIGITS_PADDING)};
    hf_error err;
    for (hf_status status = HF_OK;;) {
        await_turn(j);
        if (status != HF_OK)
            note_failure(j, &err);
        bool claimed = claim_chunk(j, &c);
        pthread_mutex_unlock(&j->turn);
        if (!claimed)
            break;
        status = store_chunk(j, &c, &err);
        pthread_rwlock_unlock(&j->storing);
    }
    hf_free(c.values);
    hf_free(buffer);
}

uint64_t hf_json_rows(hf_json *json, const hf_row_sink *sink)
{
    if (!hf_json_enter_array(json))
        return 0;
    job j = {.sink = sink, .scanner = hf_fastest_scanner(), .source = hf_json_lend_source(json)};
    pthread_mutex_init(&j.turn, NULL);
    pthread_rwlock_init(&j.storing, NULL);
    hf_text head = hf_source_peek(j.source, CHUNK_BYTES);
    bool is_short = memchr(head.data, ']', head.length) != NULL;
    hf_run_on_threads((hf_job){work, &j}, is_short || sink->in_order ? 1 : UINT_MAX);
    pthread_rwlock_destroy(&j.storing);
    pthread_mutex_destroy(&j.turn);

    if (j.failure.status != HF_OK)
        hf_json_fail_with(json, &j.failure);
    (void)hf_json_item(json);
    return j.row_count;
}

static uint64_t reserve_integers(void *context, uint64_t count)
{
    hf_integers *integers = context;
    HF_RESERVE(integers, hf_size_of(count));
    return integers->capacity;
}

static hf_status store_integers(void *context, uint64_t first, const uint64_t *values, size_t count,
                                hf_error *err)
{
    (void)err;
    memcpy(((hf_integers *)context)->items + first, values, count * sizeof *values);
    return HF_OK;
}

void hf_json_integers(hf_json *json, const char *name, hf_integers *out)
{
    hf_row_sink sink = {.name = name,
                        .width = 1,
                        .max_rows = (uint64_t)HF_MAX_ITEMS * 4,
                        .reserve = reserve_integers,
                        .store = store_integers,
                        .context = out};
    uint64_t count = hf_json_rows(json, &sink);
    out->count = hf_json_ok(json) ? (size_t)count : 0;
}

uint64_t hf_integers_to_rows(hf_json *json, const hf_integers *integers, uint64_t offset,
                             const hf_row_sink *sink)
{
    hf_error err;
    size_t count = integers->count / sink->width;
    hf_status status = integers->count % sink->width ? fail_partial_row(sink, offset, &err)
                                                     : check_row_count(sink, count, offset, &err);
    if (status == HF_OK && count) {
        (void)sink->reserve(sink->context, count);
        status = sink->store(sink->context, 0, integers->items, count, &err);
    }
    if (status == HF_OK)
        return count;
    err.offset = offset;
    hf_json_fail_with(json, &err);
    return 0;
}
