/* The text of `perf script`. */
#include "alloc/import/amounts.h"
#include "alloc/import/formats.h"
#include "alloc/import/lines.h"
#include "alloc/import/names.h"
#include "alloc/import/perf_line.h"

enum { CACHE_BYTES = 16 << 20 };

typedef struct {
    hf_profile *profile;
    hf_lines lines;

    /* The open sample. */
    bool in_sample;
    uint32_t metric, command;
    int64_t weight;
    hf_indexes stack;     /* leaf first */
    hf_indexes own_frame; /* from the header, for a sample without a call graph */

    /* Most lines recur, so each is parsed once. Its frames end at its entry of `cached_ends`. */
    hf_strings cached_lines;
    hf_indexes cached_ends, cached_frames;

    hf_strings events;
    hf_indexes event_metrics;
    hf_sink name;
    bool has_unnamed_jit_code;
} reader;

bool hf_perf_sniff(hf_text head)
{
    enum { MOST_STRAY_LINES = 10 };
    hf_perf_header header;
    hf_perf_frame frame;
    for (int stray = 0; head.length && stray <= MOST_STRAY_LINES;) {
        hf_text line = hf_text_trim(hf_text_split(&head, '\n'));
        if (!line.length || line.data[0] == '#' || hf_text_contains(line, "PERF_RECORD_"))
            continue;
        hf_text rest = head;
        if (hf_parse_perf_header(&header, line) &&
            ((header.has_time && header.event.length && !hf_text_contains(header.command, ";")) ||
             (hf_parse_perf_frame(&frame, hf_text_split(&rest, '\n')) && frame.object.length)))
            return true;
        stray++;
    }
    return false;
}

static bool is_perf_map(hf_text object)
{
    return hf_text_starts(hf_base_name(object), "perf-") && hf_text_ends(object, ".map");
}

static hf_frame_kind kind_of(hf_perf_frame frame)
{
    hf_text file = hf_base_name(frame.object);
    if (frame.address >> 48 == 0xFFFF || hf_text_starts(file, "[kernel") ||
        hf_text_starts(file, "vmlinux") || hf_text_ends(file, ".ko"))
        return HF_KIND_KERNEL_CODE;
    return is_perf_map(file) || hf_text_starts(file, "jitted-") ? HF_KIND_APP_CODE
                                                                : HF_KIND_NATIVE_CODE;
}

/* Java's agent writes "Lpkg/Caller;::f->Lpkg/Inlined;::g". */
static void add_java_frames(reader *r, hf_text symbol, hf_indexes *frames)
{
    while (symbol.length) {
        size_t arrow = hf_text_find_last(symbol, hf_text_of("->"));
        hf_text method = hf_text_drop(symbol, arrow == HF_NOT_FOUND ? 0 : arrow + 2);
        symbol.length = arrow == HF_NOT_FOUND ? 0 : arrow;
        (void)hf_text_consume(&method, "L");
        hf_sink_write(hf_sink_reset(&r->name), hf_text_split(&method, ';'));
        hf_write_native_name(&r->name, method);
        uint32_t frame = hf_intern_name(r->profile, hf_sink_contents(&r->name), HF_KIND_APP_CODE);
        if (r->name.length)
            HF_PUSH(frames, frame);
    }
}

/* Appends the frames that a line stands for, leaf first. */
static void add_frames(reader *r, hf_perf_frame frame, hf_indexes *frames)
{
    hf_text object = hf_text_is(frame.object, "[unknown]") ? (hf_text){0} : frame.object;
    /* In a real file, perf prints an offset instead of an address. */
    bool may_be_jit = is_perf_map(object) || !object.length || hf_text_contains(object, "anon");
    if (!frame.symbol.length && may_be_jit)
        frame.symbol = hf_perf_map_find(r->lines.options->perf_map, frame.address);
    hf_frame_kind kind = kind_of(frame);
    uint32_t index = hf_intern_jit_symbol(r->profile, frame.symbol);
    if (kind == HF_KIND_APP_CODE && index == HF_NONE && hf_text_starts(frame.symbol, "L") &&
        hf_text_contains(frame.symbol, "/")) {
        add_java_frames(r, frame.symbol, frames);
        return;
    }
    hf_sink *name = hf_sink_reset(&r->name);
    if (frame.symbol.length) {
        hf_write_native_name(name, frame.symbol);
    } else if (hf_text_starts(object, "[")) {
        hf_sink_write(name, object);
    } else {
        r->has_unnamed_jit_code |= is_perf_map(object);
        object = object.length ? hf_base_name(object) : hf_text_of("unknown");
        hf_sink_printf(name, "[%.*s]", HF_TEXT_ARGS(object));
    }
    if (index == HF_NONE)
        index = hf_intern_name(r->profile, hf_sink_contents(name), kind);
    HF_PUSH(frames, index);
}

/* False if the line is no frame. */
static bool push_frame_line(reader *r, hf_text line, hf_indexes *stack)
{
    uint32_t entry = hf_strings_find(&r->cached_lines, line);
    if (entry == HF_NONE) {
        hf_perf_frame frame;
        if (!hf_parse_perf_frame(&frame, line))
            return false;
        if (r->cached_lines.bytes.count > CACHE_BYTES) {
            hf_strings_clear(&r->cached_lines);
            r->cached_ends.count = r->cached_frames.count = 0;
        }
        entry = hf_strings_intern(&r->cached_lines, line);
        add_frames(r, frame, &r->cached_frames);
        HF_PUSH(&r->cached_ends, (uint32_t)r->cached_frames.count);
    }
    for (uint32_t i = entry ? r->cached_ends.items[entry - 1] : 0; i < r->cached_ends.items[entry];
         i++)
        HF_PUSH(stack, r->cached_frames.items[i]);
    return true;
}

static void close_sample(reader *r)
{
    if (!r->in_sample)
        return;
    const hf_indexes *stack = r->stack.count ? &r->stack : &r->own_frame;
    uint32_t node =
        r->command == HF_NONE ? HF_ROOT : hf_profile_child(r->profile, HF_ROOT, r->command);
    for (size_t i = stack->count; i-- > 0;)
        node = hf_profile_child(r->profile, node, stack->items[i]);
    hf_profile_add(r->profile, r->metric, node, r->weight);
    r->in_sample = false;
    r->stack.count = r->own_frame.count = 0;
}

static uint32_t add_event(reader *r, const hf_perf_header *header)
{
    hf_text name = hf_perf_event_name(header->event);
    name = name.length ? name : hf_text_of(header->has_period ? "period" : "samples");
    hf_unit unit = {"samples", 0};
    if (header->has_period && hf_text_ends(name, "-clock"))
        unit = (hf_unit){"nanoseconds", 0};
    else if (header->has_period)
        unit = hf_unit_named(name.length < sizeof unit.name ? name : hf_text_of("events"));
    name = hf_text_split(&name, '\0'); /* a metric's name ends there */
    /* `cycles` includes `cycles:u`, so their sum would count some twice. */
    hf_text with_modifiers = header->event;
    if (hf_profile_find_metric(r->profile, name) != HF_NONE)
        name = hf_text_split(&with_modifiers, '\0');
    if (hf_profile_find_metric(r->profile, name) != HF_NONE) {
        char *marked = hf_format("%.*s:all", HF_TEXT_ARGS(name));
        uint32_t metric = hf_profile_add_metric(r->profile, hf_text_of(marked), unit);
        hf_free(marked);
        return metric;
    }
    return hf_profile_add_metric(r->profile, name, unit);
}

static void open_sample(reader *r, const hf_perf_header *header)
{
    close_sample(r);
    uint32_t event = hf_strings_intern(&r->events, header->event);
    if (event == HF_MAX_METRICS) {
        hf_lines_fail(&r->lines, HF_LIMIT, "there are more than %d kinds of event", HF_MAX_METRICS);
        return;
    }
    if (event == r->event_metrics.count) {
        uint32_t metric = add_event(r, header);
        HF_PUSH(&r->event_metrics, metric);
    }
    r->in_sample = true;
    r->metric = r->event_metrics.items[event];
    r->weight = header->has_period ? header->period : 1;
    r->command = header->command.length ? hf_intern_name(r->profile, header->command, HF_KIND_GROUP)
                                        : HF_NONE;
    /* A tracepoint has its arguments here, and never a period. */
    if (header->has_period || hf_text_ends(hf_text_trim(header->payload), ")"))
        (void)push_frame_line(r, header->payload, &r->own_frame);
}

/* What `-F +srcline` prints under a frame. */
static bool is_source_line(const reader *r, hf_text line)
{
    return (r->stack.count || r->own_frame.count) && hf_text_consume(&line, "  ") &&
           !hf_text_starts(line, " ") && (hf_text_contains(line, ":") || hf_text_ends(line, "]"));
}

/* Frames that have lost their tab, as when pasted, can look like headers: "dd 12 cycles:". */
static void read_other_line(reader *r, hf_text line)
{
    hf_text text = hf_text_trim(line);
    bool indented = line.length && hf_is_space(line.data[0]);
    hf_perf_header header;
    if (!text.length) {
        if (r->stack.count)
            close_sample(r);
        return;
    }
    bool is_header = hf_parse_perf_header(&header, line);
    if (is_header && text.data[0] != '#' && (header.has_time || !hf_text_ends(text, ")"))) {
        open_sample(r, &header);
        return;
    }
    bool like_frame = r->in_sample && (indented || hf_text_ends(text, ")"));
    if (text.data[0] == '#' || (like_frame && push_frame_line(r, line, &r->stack)) ||
        is_source_line(r, line))
        return;
    if (!indented)
        close_sample(r);
    if (hf_text_contains(line, "PERF_RECORD_LOST"))
        hf_import_warn(r->lines.options, "perf lost some samples while it recorded");
    else if (!hf_text_contains(line, "PERF_RECORD_"))
        hf_lines_reject(&r->lines);
}

hf_status hf_perf_read(hf_profile *profile, hf_source *in, const hf_import_options *options,
                       hf_error *err)
{
    reader r = {.profile = profile, .lines = {.in = in, .options = options}};
    for (hf_text line; hf_lines_next(&r.lines, &line);)
        if (!r.in_sample || !hf_text_starts(line, "\t") || !push_frame_line(&r, line, &r.stack))
            read_other_line(&r, line);
    close_sample(&r);
    if (r.has_unnamed_jit_code && !options->perf_map)
        hf_import_warn(options, "some JIT code has no names: give --perf-map the /tmp/perf-PID.map "
                                "that node --perf-basic-prof or erl +JPperf true writes");
    hf_free(r.stack.items);
    hf_free(r.own_frame.items);
    hf_strings_clear(&r.cached_lines);
    hf_free(r.cached_ends.items);
    hf_free(r.cached_frames.items);
    hf_strings_clear(&r.events);
    hf_free(r.event_metrics.items);
    hf_sink_free(&r.name);
    return hf_lines_finish(&r.lines, profile->metrics.count > 0, "perf samples", err);
}
