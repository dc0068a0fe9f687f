#include "render/pprof.h"

#include "alloc/pprof_fields.h"
#include "base/escape.h"

#include <math.h>
#include <stdio.h>

#define ZLIB_CONST
#include <zlib.h>

enum { CHUNK_BYTES = 1 << 16, MAPPING_ID = 1 };

typedef struct {
    hf_sink *sink;
    z_stream gzip;
    hf_sink pending;         /* fields of the profile that are not yet compressed */
    hf_sink message, nested; /* the field being built, and one inside it */
    hf_strings strings;
} writer;

static void *gzip_alloc(void *context, unsigned count, unsigned size)
{
    (void)context;
    return hf_alloc(count, size);
}

static void gzip_free(void *context, void *memory)
{
    (void)context;
    hf_free(memory);
}

static void compress_pending(writer *w, int flush)
{
    char chunk[CHUNK_BYTES];
    w->gzip.next_in = (const Bytef *)w->pending.data;
    w->gzip.avail_in = (uInt)w->pending.length;
    do {
        w->gzip.next_out = (Bytef *)chunk;
        w->gzip.avail_out = sizeof chunk;
        (void)deflate(&w->gzip, flush);
        hf_sink_write(w->sink, (hf_text){chunk, sizeof chunk - w->gzip.avail_out});
    } while (w->gzip.avail_out == 0);
    hf_sink_reset(&w->pending);
}

static void put_varint(hf_sink *sink, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        hf_sink_putc(sink, (char)(value | 0x80));
    hf_sink_putc(sink, (char)value);
}

static void put_number(hf_sink *sink, unsigned field, uint64_t value)
{
    if (!value)
        return;
    put_varint(sink, field << 3 | HF_WIRE_VARINT);
    put_varint(sink, value);
}

/* Moves what `contents` holds into a field. */
static void put_contents(hf_sink *sink, unsigned field, hf_sink *contents)
{
    put_varint(sink, field << 3 | HF_WIRE_BYTES);
    put_varint(sink, contents->length);
    hf_sink_write(sink, hf_sink_contents(contents));
    hf_sink_reset(contents);
}

static void end_message(writer *w, unsigned field)
{
    put_contents(&w->pending, field, &w->message);
    if (w->pending.length >= CHUNK_BYTES)
        compress_pending(w, Z_NO_FLUSH);
}

static void put_string(writer *w, hf_sink *sink, unsigned field, hf_text text)
{
    put_number(sink, field, hf_strings_intern(&w->strings, text));
}

/* pprof has only whole numbers, so fractions go into a smaller unit, such as "count/100". */
static int64_t write_sample_type(writer *w, const hf_profile *profile, uint32_t index)
{
    const hf_metric *metric = &profile->metrics.items[index];
    hf_unit unit = metric->unit;
    size_t steps = (unit.decimals + 2) / 3;
    int64_t factor = 1;
    double magnitude = 0;
    for (uint32_t node = 0; node < profile->node_count; node++)
        magnitude += fabs((double)metric->self[node]);
    uint64_t finer = (uint64_t)hf_time_rank(unit) + steps;
    if (steps && finer < HF_TIME_UNIT_COUNT && magnitude < 0x1p55) {
        factor = llround(pow(10, (double)(steps * 3 - unit.decimals)));
        unit.decimals = 0;
        (void)snprintf(unit.name, sizeof unit.name, "%s", hf_time_units[finer]);
    }
    hf_sink_printf(&w->nested, "%s%s", unit.name, unit.decimals ? "/1" : "");
    hf_sink_repeat(&w->nested, '0', unit.decimals);
    put_string(w, &w->message, HF_PPROF_TYPE_NAME, hf_text_of(metric->name));
    put_string(w, &w->message, HF_PPROF_TYPE_UNIT, hf_sink_contents(&w->nested));
    hf_sink_reset(&w->nested);
    end_message(w, HF_PPROF_SAMPLE_TYPE);
    return factor;
}

/* A frame is one function and one location, whose ids are its index plus one. */
static void write_sample(writer *w, const hf_profile *profile, uint32_t node,
                         const int64_t *factors, bool *used)
{
    bool has_weight = false;
    for (size_t i = 0; i < profile->metrics.count; i++)
        has_weight |= profile->metrics.items[i].self[node] != 0;
    if (!has_weight)
        return;
    uint32_t caller = node;
    do {
        used[profile->frame[caller]] = true;
        put_varint(&w->nested, profile->frame[caller] + 1);
        caller = profile->parent[caller];
    } while (caller != HF_ROOT);
    put_contents(&w->message, HF_PPROF_SAMPLE_LOCATIONS, &w->nested);
    for (size_t i = 0; i < profile->metrics.count; i++)
        put_varint(&w->nested, (uint64_t)(profile->metrics.items[i].self[node] * factors[i]));
    put_contents(&w->message, HF_PPROF_SAMPLE_VALUES, &w->nested);
    end_message(w, HF_PPROF_SAMPLE);
}

static void write_frame(writer *w, hf_frame frame, uint32_t id)
{
    put_number(&w->nested, HF_PPROF_LINE_FUNCTION, id);
    put_number(&w->nested, HF_PPROF_LINE_NUMBER, frame.line);
    put_number(&w->nested, HF_PPROF_LINE_COLUMN, frame.column);
    put_number(&w->message, HF_PPROF_ID, id);
    put_number(&w->message, HF_PPROF_LOCATION_MAPPING, MAPPING_ID);
    put_contents(&w->message, HF_PPROF_LOCATION_LINE, &w->nested);
    end_message(w, HF_PPROF_LOCATION);

    /* Without a system name, pprof does not take the name for C++ and cut its brackets. */
    put_number(&w->message, HF_PPROF_ID, id);
    put_string(w, &w->message, HF_PPROF_FUNCTION_NAME, frame.name);
    put_string(w, &w->message, HF_PPROF_FUNCTION_FILE, frame.file);
    put_number(&w->message, HF_PPROF_FUNCTION_START_LINE, frame.line);
    end_message(w, HF_PPROF_FUNCTION);
}

static void write_stacks(writer *w, const hf_profile *profile)
{
    int64_t *factors = HF_NEW(int64_t, profile->metrics.count);
    bool *used = HF_NEW_ZEROED(bool, hf_profile_frame_count(profile));
    for (uint32_t i = 0; i < profile->metrics.count; i++)
        factors[i] = write_sample_type(w, profile, i);
    for (uint32_t node = 0; node < profile->node_count && !w->sink->failure; node++)
        write_sample(w, profile, node, factors, used);

    /* One mapping that has its functions, so that pprof does not look for a binary. */
    put_number(&w->message, HF_PPROF_ID, MAPPING_ID);
    put_number(&w->message, HF_PPROF_MAPPING_HAS_FUNCTIONS, true);
    end_message(w, HF_PPROF_MAPPING);
    for (uint32_t frame = 0; frame < hf_profile_frame_count(profile); frame++)
        if (used[frame])
            write_frame(w, hf_profile_frame(profile, frame), frame + 1);
    hf_free(used);
    hf_free(factors);
}

static void write_strings_from(writer *w, uint32_t first)
{
    for (uint32_t i = first; i < hf_strings_count(&w->strings); i++) {
        hf_sink_utf8(&w->message, hf_strings_get(&w->strings, i));
        end_message(w, HF_PPROF_STRING);
    }
}

void hf_write_pprof(hf_sink *sink, const hf_profile *profile, uint32_t default_metric)
{
    enum { GZIP_WINDOW = 16 + MAX_WBITS, MEMORY_LEVEL = 8 };
    writer w = {.sink = sink, .gzip = {.zalloc = gzip_alloc, .zfree = gzip_free}};
    (void)deflateInit2(&w.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                       Z_DEFAULT_STRATEGY);
    hf_strings_intern(&w.strings, hf_text_of(""));
    /* The format has no field for its writer, so the file starts with a string that names us. */
    uint32_t written = hf_strings_intern(&w.strings, hf_text_of("heapflame")) + 1;
    write_strings_from(&w, 0);
    write_stacks(&w, profile);
    put_string(&w, &w.pending, HF_PPROF_DEFAULT_TYPE,
               hf_text_of(profile->metrics.items[default_metric].name));
    if (profile->caveat)
        put_string(&w, &w.pending, HF_PPROF_COMMENT, hf_text_of(profile->caveat));
    write_strings_from(&w, written);
    compress_pending(&w, Z_FINISH);
    (void)deflateEnd(&w.gzip);
    hf_sink_free(&w.pending);
    hf_sink_free(&w.message);
    hf_sink_free(&w.nested);
    hf_strings_clear(&w.strings);
}
