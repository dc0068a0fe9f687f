/* pprof's protobuf, with every sample type as a metric. */
#include "alloc/import/amounts.h"
#include "alloc/import/formats.h"
#include "alloc/import/names.h"
#include "alloc/import/pprof_file.h"
#include "alloc/import/protobuf.h"
#include "alloc/symbols.h"
#include "base/pattern.h"

#include <inttypes.h>

typedef struct {
    hf_profile *profile;
    hf_pprof_file file;
    hf_symbols *symbols;
    uint32_t *requests; /* by key: for a location without names, its request to `symbols` */
    hf_pattern *drop, *keep;
    hf_sink name;
} reader;

/* There is no magic number, so its start must decode, and look like no text could. */
bool hf_pprof_sniff(hf_text head)
{
    enum { LAST_FIELD = 15, ENOUGH_FIELDS = 200 };
    bool has_strings = false;
    size_t messages = 0;
    hf_field field;
    for (size_t i = 0; i < ENOUGH_FIELDS && head.length; i++) {
        if (!hf_take_field_start(&field, &head))
            return !head.length && messages > 1;
        if (field.number > LAST_FIELD || (field.number <= HF_PPROF_STRING && !field.has_bytes))
            return false;
        if (field.has_bytes && field.value > head.length)
            return messages > 1 || (messages && field.number == HF_PPROF_SAMPLE);
        hf_text bytes = hf_text_take(head, field.has_bytes ? (size_t)field.value : 0);
        head = hf_text_drop(head, bytes.length);
        if (field.number == HF_PPROF_STRING && !has_strings && bytes.length)
            return false;
        has_strings |= field.number == HF_PPROF_STRING;
        if (field.number < HF_PPROF_STRING && !hf_read_numbers(NULL, 0, bytes))
            return false;
        messages += field.number <= HF_PPROF_STRING;
    }
    return messages > 1;
}

static hf_text string_at(const reader *r, uint64_t index)
{
    return hf_strings_get(&r->file.strings, (uint32_t)index);
}

static uint64_t last_string_used(const hf_pprof_records *records, size_t from, size_t to)
{
    uint64_t last = 0;
    for (size_t i = 0; i < records->all.count; i++)
        for (size_t field = from; field <= to; field++)
            last = HF_MAX(last, records->all.items[i].at[field]);
    return last;
}

/* Says what is wrong, or returns NULL, after which every reference can be followed. */
static const char *flaw_in(const hf_pprof_file *file)
{
    uint64_t strings[] = {
        file->drop_frames,
        file->keep_frames,
        file->default_type,
        last_string_used(&file->types, HF_PPROF_TYPE_NAME, HF_PPROF_TYPE_UNIT),
        last_string_used(&file->mappings, HF_PPROF_MAPPING_FILE, HF_PPROF_MAPPING_FILE),
        last_string_used(&file->functions, HF_PPROF_FUNCTION_NAME, HF_PPROF_FUNCTION_FILE),
    };
    for (size_t i = 0; i < HF_COUNT(strings); i++)
        if (strings[i] >= hf_strings_count(&file->strings))
            return "it refers to a string that it does not have";
    size_t values = file->samples.tree->metrics.count;
    if (!file->types.all.count || file->types.all.count > HF_MAX_METRICS)
        return "it has no sample type, or more than 1,024";
    if (file->values_differ || (values && values != file->types.all.count))
        return "a sample does not have one value for each sample type";
    for (uint32_t i = 0; i < hf_unnamed_key_count(&file->samples); i++)
        if (!hf_pprof_find(&file->locations, hf_unnamed_key(&file->samples, i)))
            return "a sample refers to a location that it does not have";
    for (size_t i = 0; i < file->lines.all.count; i++) {
        uint64_t id = file->lines.all.items[i].at[HF_PPROF_LINE_FUNCTION];
        if (id && !hf_pprof_find(&file->functions, id))
            return "a location refers to a function that it does not have";
    }
    return NULL;
}

/* Our own writer keeps fractions in a unit such as "count/100". */
static hf_unit unit_of(hf_text text)
{
    enum { MOST_DECIMALS = 9 };
    hf_text divisor = text;
    hf_unit unit = hf_unit_named(hf_text_split(&divisor, '/'));
    bool has_divisor = hf_text_consume(&divisor, "1");
    while (unit.decimals < MOST_DECIMALS && hf_text_consume(&divisor, "0"))
        unit.decimals++;
    return has_divisor && !divisor.length ? unit : hf_unit_named(text);
}

static void add_metrics(reader *r)
{
    size_t count = r->file.types.all.count;
    r->profile->default_metric = (uint32_t)count - 1;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t *type = r->file.types.all.items[i].at;
        hf_text name = string_at(r, type[HF_PPROF_TYPE_NAME]);
        if (r->file.default_type && hf_text_equal(name, string_at(r, r->file.default_type)))
            r->profile->default_metric = i;
        /* Two types may share a name, and must not be added up. */
        hf_sink_printf(hf_sink_reset(&r->name), "%.*s", HF_TEXT_ARGS(hf_text_clip(name, 200)));
        while (hf_profile_add_metric(r->profile, hf_sink_contents(&r->name),
                                     unit_of(string_at(r, type[HF_PPROF_TYPE_UNIT]))) != i)
            hf_sink_printf(&r->name, "_%" PRIu32, i + 1);
    }
}

/* HF_NONE if the line's function has no name. */
static uint32_t frame_of_line(reader *r, const uint64_t *line)
{
    const hf_pprof_record *function =
        hf_pprof_find(&r->file.functions, line[HF_PPROF_LINE_FUNCTION]);
    if (!function)
        return HF_NONE;
    hf_frame frame = {string_at(r, function->at[HF_PPROF_FUNCTION_NAME]),
                      string_at(r, function->at[HF_PPROF_FUNCTION_FILE]), .line = 0};
    if (!frame.name.length)
        frame.name = string_at(r, function->at[HF_PPROF_FUNCTION_SYSTEM_NAME]);
    frame.kind = hf_kind_of_source(frame.file);
    if (!frame.name.length && frame.kind == HF_KIND_NATIVE_CODE)
        return HF_NONE;
    frame.name = frame.name.length ? frame.name : hf_text_of("(anonymous)");

    /* A location's line is that of a call, and would split one function into many frames. It is
     * used only for an anonymous function with no start line, as Node's profilers write them. */
    uint64_t start = function->at[HF_PPROF_FUNCTION_START_LINE];
    if (!start && hf_text_is(frame.name, "(anonymous)"))
        start = line[HF_PPROF_LINE_NUMBER];
    frame.line = start <= INT32_MAX ? (uint32_t)start : 0;
    if (start && start == line[HF_PPROF_LINE_NUMBER] && frame.kind != HF_KIND_NATIVE_CODE)
        frame.column = (uint32_t)line[HF_PPROF_LINE_COLUMN];
    return hf_profile_intern(r->profile, frame);
}

static const hf_pprof_record *location_of(const reader *r, uint32_t key_number)
{
    return hf_pprof_find(&r->file.locations, hf_unnamed_key(&r->file.samples, key_number));
}

static void name_location(void *context, uint32_t number, hf_indexes *frames)
{
    reader *r = context;
    const hf_pprof_record *location = location_of(r, number);
    for (size_t i = location->end_line; i-- > location->first_line;) {
        uint32_t frame = frame_of_line(r, r->file.lines.all.items[i].at);
        if (frame != HF_NONE)
            HF_PUSH(frames, frame);
    }
    if (r->requests[number] != HF_NONE)
        hf_symbols_frames(r->symbols, r->requests[number], frames);
}

static void request_missing_names(reader *r)
{
    for (size_t i = 0; i < r->file.mappings.all.count; i++) {
        const uint64_t *at = r->file.mappings.all.items[i].at;
        hf_symbols_map(r->symbols, at[HF_PPROF_MAPPING_START], at[HF_PPROF_MAPPING_LIMIT],
                       at[HF_PPROF_MAPPING_OFFSET], string_at(r, at[HF_PPROF_MAPPING_FILE]));
    }
    hf_indexes frames = {0};
    for (uint32_t i = 0; i < hf_unnamed_key_count(&r->file.samples); i++) {
        frames.count = 0;
        name_location(r, i, &frames);
        if (!frames.count)
            r->requests[i] =
                hf_symbols_request(r->symbols, location_of(r, i)->at[HF_PPROF_LOCATION_ADDRESS]);
    }
    hf_free(frames.items);
}

/* A pattern from a file could be made to take very long, so only plain ones are run. */
static bool is_plain_pattern(hf_text source)
{
    enum { LONGEST = 4096, MOST_REPEATS = 50 };
    size_t repeats = 0;
    bool in_group = false;
    char last = '|';
    for (size_t i = 0; i < source.length; i++) {
        char c = source.data[i];
        bool is_repeat = c == '*' || c == '+' || c == '?';
        if (c == '{' || c == '^' || c == '$' || !c || (c == '(' && in_group) ||
            (is_repeat && strchr(c == '?' ? "*+?" : "*+?)", last)))
            return false;
        if (c == '\\' && (++i == source.length || !hf_is_one_of(source.data[i], ".[]()*+?:$")))
            return false;
        in_group = c == '(' || (in_group && c != ')');
        repeats += is_repeat || c == '(';
        last = c;
    }
    return source.length <= LONGEST && repeats <= MOST_REPEATS;
}

static bool compile_whole_name(hf_pattern **out, hf_text source)
{
    if (!source.length)
        return true;
    hf_error ignored;
    char *whole = hf_format("^(%.*s)$", HF_TEXT_ARGS(source));
    bool compiled = is_plain_pattern(source) && hf_pattern_compile(out, whole, &ignored) == HF_OK;
    hf_free(whole);
    return compiled;
}

static bool is_dropped(void *context, hf_text function)
{
    reader *r = context;
    hf_write_native_name(hf_sink_reset(&r->name), function);
    return hf_pattern_matches(r->drop, hf_sink_contents(&r->name)) &&
           !hf_pattern_matches(r->keep, hf_sink_contents(&r->name));
}

static hf_status add_stacks(reader *r, const hf_import_options *options, hf_error *err)
{
    const char *flaw = flaw_in(&r->file);
    if (flaw)
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                       "this pprof file is truncated or damaged: %s", flaw);
    add_metrics(r);
    r->requests = hf_new_indexes(hf_unnamed_key_count(&r->file.samples));
    request_missing_names(r);
    hf_status status = hf_symbols_resolve(r->symbols, r->profile, options, err);
    if (status != HF_OK)
        return status;
    bool can_drop = compile_whole_name(&r->drop, string_at(r, r->file.drop_frames)) &&
                    compile_whole_name(&r->keep, string_at(r, r->file.keep_frames));
    if (!can_drop)
        hf_import_warn(options, "its drop_frames pattern is too complex, so every frame is kept");
    hf_unnamed_copy(r->profile, &r->file.samples,
                    (hf_namer){name_location, can_drop && r->drop ? is_dropped : NULL, r});
    return HF_OK;
}

hf_status hf_pprof_read(hf_profile *profile, hf_source *in, const hf_import_options *options,
                        hf_error *err)
{
    reader r = {.profile = profile, .symbols = hf_symbols_new()};
    hf_status status = hf_pprof_file_read(&r.file, in, err);
    if (status == HF_OK)
        status = add_stacks(&r, options, err);
    hf_pattern_free(r.drop);
    hf_pattern_free(r.keep);
    hf_sink_free(&r.name);
    hf_free(r.requests);
    hf_symbols_free(r.symbols);
    hf_pprof_file_clear(&r.file);
    return status;
}
