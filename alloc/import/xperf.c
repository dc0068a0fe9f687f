/* The text dump of `xperf -i`, with the JavaScript names that Node's ETW provider logs. */
#include "alloc/import/csv.h"
#include "alloc/import/formats.h"
#include "alloc/import/names.h"

/* A stack may come long after its sample. This many samples, at least, are kept waiting. */
enum { WAITING_SAMPLES = 1 << 18 };

typedef struct {
    uint32_t process;   /* a frame */
    uint32_t own_frame; /* all that is known if no stack comes */
    uint32_t stack;     /* a node of `stacks` */
    bool ends_in_user_code, takes_block;
} sample;

typedef struct {
    hf_strings keys; /* time and thread */
    HF_ARRAY(sample) samples;
} batch;

typedef struct {
    hf_profile *profile;
    hf_csv csv;
    hf_profile *stacks; /* leaf first, so that a second block extends the first; our frames */
    batch recent, older;
    hf_map process_code; /* from a process's frame to its index in `code` */
    HF_ARRAY(hf_code_map) code;
    hf_map scripts; /* from a process and a source id to its index in `urls` */
    hf_strings urls;
    uint64_t sample_count, stackless_count;
} reader;

bool hf_xperf_sniff(hf_text head)
{
    return hf_head_has_line(head, "BeginHeader") || hf_head_has_line(head, "\"BeginHeader");
}

static hf_text take_cell(hf_text *rest)
{
    return hf_text_trim(hf_text_split(rest, ','));
}

static void skip_cells(hf_text *rest, int count)
{
    while (count--)
        (void)hf_text_split(rest, ',');
}

static hf_text unquoted(hf_text text)
{
    text = hf_text_trim(text);
    if (hf_text_consume(&text, "\""))
        text.length -= hf_text_ends(text, "\"");
    return text;
}

/* "app.exe ( 288)" becomes the frame "app.exe (288)". Idle is HF_NONE. */
static uint32_t take_process(reader *r, hf_text *rest)
{
    hf_text cell = take_cell(rest);
    size_t open = hf_text_find_last(cell, hf_text_of("("));
    hf_text id = hf_text_trim(hf_text_drop(cell, open == HF_NOT_FOUND ? cell.length : open + 1));
    if (hf_text_is(id, "0)"))
        return HF_NONE;
    hf_sink name = {0};
    hf_sink_write(&name, hf_text_take(cell, open == HF_NOT_FOUND ? cell.length : open + 1));
    hf_sink_write(&name, id);
    uint32_t frame = hf_intern_name(r->profile, hf_sink_contents(&name), HF_KIND_GROUP);
    hf_sink_free(&name);
    return frame;
}

static uint32_t frame_at(reader *r, uint32_t process, uint64_t address, hf_text symbol)
{
    uint32_t code = hf_map_index(&r->process_code, process);
    uint32_t frame =
        code == HF_NONE ? HF_NONE : hf_code_map_find(&r->code.items[code], address).value;
    return frame != HF_NONE ? frame : hf_intern_windows_symbol(r->profile, symbol);
}

static void add_batch(reader *r, batch *done)
{
    for (size_t i = 0; i < done->samples.count; i++) {
        sample s = done->samples.items[i];
        uint32_t node = hf_profile_child(r->profile, HF_ROOT, s.process);
        if (s.stack == HF_ROOT) {
            node = hf_profile_child(r->profile, node, s.own_frame);
            r->stackless_count++;
        }
        for (; s.stack != HF_ROOT; s.stack = r->stacks->parent[s.stack])
            node = hf_profile_child(r->profile, node, r->stacks->frame[s.stack]);
        hf_profile_add(r->profile, 0, node, 1);
    }
    r->sample_count += done->samples.count;
    hf_strings_clear(&done->keys);
    hf_free(done->samples.items);
    *done = (batch){0};
}

/* The row ends "START!FUNCTION, IMAGE!FUNCTION, COUNT, TYPE", and functions may hold commas. */
static hf_text own_symbol(hf_text rest)
{
    for (int i = 0; i < 2; i++)
        rest = hf_text_take(rest, hf_text_find_last(rest, hf_text_of(",")));
    (void)hf_text_split(&rest, ',');
    for (hf_text cells = rest; cells.length;) {
        hf_text from_here = cells;
        if (hf_text_contains(hf_text_split(&cells, ','), "!"))
            return hf_text_trim(from_here);
    }
    return hf_text_trim(rest);
}

static bool read_sample(reader *r, hf_text rest)
{
    uint64_t key[2];
    uint64_t address = 0;
    if (!hf_text_to_u64(&key[0], take_cell(&rest), 10))
        return false;
    sample s = {.process = take_process(r, &rest)};
    if (!hf_text_to_u64(&key[1], take_cell(&rest), 10) || !hf_parse_hex(&address, take_cell(&rest)))
        return false;
    skip_cells(&rest, 1);
    hf_text symbol = own_symbol(rest);
    if (s.process == HF_NONE || !symbol.length)
        return symbol.length > 0;
    s.own_frame = frame_at(r, s.process, address, symbol);

    if (r->recent.samples.count == WAITING_SAMPLES) {
        add_batch(r, &r->older);
        r->older = r->recent;
        r->recent = (batch){0};
    }
    hf_text key_text = {(const char *)key, sizeof key};
    if (hf_strings_intern(&r->recent.keys, key_text) < r->recent.samples.count)
        hf_strings_append(&r->recent.keys, key_text); /* a twin counts, but gets no stack */
    HF_PUSH(&r->recent.samples, s);
    return true;
}

static sample *find_sample(batch *in, const uint64_t key[2])
{
    uint32_t index = hf_strings_find(&in->keys, (hf_text){(const char *)key, 2 * sizeof *key});
    return index == HF_NONE ? NULL : &in->samples.items[index];
}

static bool is_kernel_address(uint64_t address)
{
    return address >> 63 || address >> 31 == 1; /* on 64-bit and on 32-bit Windows */
}

static bool read_stack_row(reader *r, hf_text rest)
{
    uint64_t key[2];
    uint64_t number = 0;
    uint64_t address = 0;
    if (!hf_text_to_u64(&key[0], take_cell(&rest), 10) ||
        !hf_text_to_u64(&key[1], take_cell(&rest), 10) ||
        !hf_text_to_u64(&number, take_cell(&rest), 10) ||
        !hf_parse_hex(&address, take_cell(&rest)) || !hf_text_trim(rest).length)
        return false;
    sample *s = find_sample(&r->recent, key);
    s = s ? s : find_sample(&r->older, key);
    if (!s)
        return true; /* the stack of another kind of event */

    /* A stack that ends in the kernel may go on in a second block. Any other second block belongs
     * to another event. */
    if (number == 1)
        s->takes_block =
            s->stack == HF_ROOT || (!s->ends_in_user_code && !is_kernel_address(address));
    if (!s->takes_block)
        return true;
    s->stack =
        hf_profile_child(r->stacks, s->stack, frame_at(r, s->process, address, hf_text_trim(rest)));
    s->ends_in_user_code = !is_kernel_address(address);
    return true;
}

static hf_code_map *code_of(reader *r, uint32_t process)
{
    if (!hf_map_has(&r->process_code, process)) {
        hf_map_put(&r->process_code, process, r->code.count);
        HF_PUSH(&r->code, (hf_code_map){0});
    }
    return &r->code.items[hf_map_index(&r->process_code, process)];
}

static bool read_source_load(reader *r, uint32_t process, hf_text rest)
{
    uint64_t id = 0;
    if (!hf_text_to_u64(&id, take_cell(&rest), 10))
        return false;
    skip_cells(&rest, 2);
    hf_map_put(&r->scripts, hf_pair(process, (uint32_t)id),
               hf_strings_intern(&r->urls, unquoted(rest)));
    return true;
}

static bool read_method_load(reader *r, uint32_t process, hf_text rest)
{
    hf_code_range range = {0};
    uint64_t id = 0;
    int64_t line = 0;
    skip_cells(&rest, 1);
    if (!hf_parse_hex(&range.start, take_cell(&rest)) ||
        !hf_text_to_u64(&range.size, take_cell(&rest), 10))
        return false;
    skip_cells(&rest, 3);
    if (!hf_text_to_u64(&id, take_cell(&rest), 10) || !hf_parse_count(&line, take_cell(&rest)))
        return false;
    skip_cells(&rest, 1);
    uint32_t url = hf_map_index(&r->scripts, hf_pair(process, (uint32_t)id));
    range.value = hf_intern_jit_symbol(r->profile, unquoted(rest));
    if (range.value == HF_NONE)
        range.value = hf_intern_script_function(
            r->profile, unquoted(rest),
            url == HF_NONE ? (hf_text){0} : hf_strings_get(&r->urls, url), line, 0);
    hf_code_map_add(code_of(r, process), range);
    return true;
}

static bool move_or_remove_method(hf_code_map *code, hf_text rest, bool moves)
{
    uint64_t from = 0;
    uint64_t to = 0;
    if (!hf_parse_hex(&from, take_cell(&rest)) || (moves && !hf_parse_hex(&to, take_cell(&rest))))
        return false;
    hf_code_range method = hf_code_map_find(code, from);
    if (method.value == HF_NONE)
        return true;
    hf_code_map_add(code, (hf_code_range){method.start, method.size, HF_NONE});
    if (moves)
        hf_code_map_add(code, (hf_code_range){to, method.size, method.value});
    return true;
}

static bool read_node_event(reader *r, hf_text event, hf_text rest)
{
    skip_cells(&rest, 1);
    uint32_t process = take_process(r, &rest);
    skip_cells(&rest, 6);
    if (process == HF_NONE)
        return true;
    if (hf_text_contains(event, "/SourceLoad"))
        return read_source_load(r, process, rest);
    if (hf_text_contains(event, "/MethodLoad"))
        return read_method_load(r, process, rest);
    bool moves = hf_text_contains(event, "V8SYMBOL_MOVE");
    if (moves || hf_text_contains(event, "V8SYMBOL_REMOVE"))
        return move_or_remove_method(code_of(r, process), rest, moves);
    if (hf_text_contains(event, "V8SYMBOL_RESET"))
        hf_code_map_clear(code_of(r, process));
    return true;
}

/* False if it is an event that we need, and cannot be read. */
static bool read_event(reader *r, hf_text line)
{
    hf_text rest = line;
    hf_text event = take_cell(&rest);
    if (hf_text_is(event, "Stack"))
        return read_stack_row(r, rest);
    if (hf_text_is(event, "SampledProfile"))
        return read_sample(r, rest);
    if (hf_text_starts(event, "NodeJS-ETW-provider/"))
        return read_node_event(r, event, rest);
    if (hf_text_starts(event, "OS Version:") && hf_text_contains(line, "Events Lost: ") &&
        !hf_text_contains(line, "Events Lost: 0"))
        hf_import_warn(r->csv.lines.options, "Windows lost events while it recorded this trace");
    return !event.length || rest.length || hf_text_starts(event, "OS Version:");
}

/* A line as xperf wrote it, although a spreadsheet may have saved it since. */
static hf_text as_dumped(hf_csv *csv, hf_text line)
{
    bool shows_separator = !csv->separator && hf_text_contains(line, "TimeStamp");
    for (size_t i = 0; shows_separator && !csv->separator && i < line.length; i++)
        if (line.data[i] == ',' || line.data[i] == ';' || line.data[i] == '\t')
            csv->separator = line.data[i];
    line = hf_text_trim(line);
    if (csv->separator == ',' && !hf_text_starts(line, "\"") && !hf_text_ends(line, ","))
        return line;
    return hf_text_trim(hf_csv_join_cells(csv, line));
}

hf_status hf_xperf_read(hf_profile *profile, hf_source *in, const hf_import_options *options,
                        hf_error *err)
{
    reader r = {.profile = profile, .csv.lines = {.in = in, .options = options}};
    r.stacks = hf_profile_new();
    hf_profile_add_metric(profile, hf_text_of("samples"), (hf_unit){"samples", 0});
    bool in_header = false;
    for (hf_text line; hf_lines_next(&r.csv.lines, &line);) {
        line = as_dumped(&r.csv, line);
        if (hf_text_contains(hf_text_take(line, 12), in_header ? "EndHeader" : "BeginHeader"))
            in_header = !in_header;
        else if (!in_header && !read_event(&r, line))
            hf_lines_reject(&r.csv.lines);
    }
    add_batch(&r, &r.older);
    add_batch(&r, &r.recent);
    if (r.stackless_count)
        hf_import_warn(
            options, "%s of %s samples have no stack, and show only their own function%s",
            hf_count_text((int64_t)r.stackless_count).text,
            hf_count_text((int64_t)r.sample_count).text,
            r.stackless_count == r.sample_count ? ": record with -stackwalk Profile" : "");
    for (size_t i = 0; i < r.code.count; i++)
        hf_code_map_clear(&r.code.items[i]);
    hf_free(r.code.items);
    hf_map_clear(&r.process_code);
    hf_map_clear(&r.scripts);
    hf_strings_clear(&r.urls);
    hf_profile_free(r.stacks);
    hf_csv_clear(&r.csv);
    return hf_lines_finish(&r.csv.lines, r.sample_count > 0, "SampledProfile events outside Idle",
                           err);
}
