#include "alloc/import/malloc_dump.h"

#include "alloc/import/amounts.h"
#include "alloc/symbols.h"

#include <math.h>

#define CUT_SHORT "no memory map follows the stacks, so the file is probably truncated"

/* In the order of hf_malloc_counts, and with pprof's names. */
static const char *const metric_names[][2] = {{"inuse_space", "inuse_objects"},
                                              {"alloc_space", "alloc_objects"}};

static bool take_count(int64_t *out, hf_text *line, char end)
{
    return hf_text_find(*line, (hf_text){&end, 1}) != HF_NOT_FOUND &&
           hf_parse_count(out, hf_text_trim(hf_text_split(line, end)));
}

bool hf_take_malloc_counts(hf_malloc_counts *out, hf_text *line)
{
    return take_count(&out->objects[0], line, ':') && take_count(&out->bytes[0], line, '[') &&
           take_count(&out->objects[1], line, ':') && take_count(&out->bytes[1], line, ']');
}

uint32_t hf_malloc_dump_stack(hf_malloc_dump *dump, hf_text addresses)
{
    dump->addresses.count = 0;
    for (hf_text word; (word = hf_take_word(&addresses)).length;) {
        uint64_t address = 0;
        if (!hf_parse_hex(&address, word))
            return HF_NONE;
        HF_PUSH(&dump->addresses, address);
    }
    uint32_t node = HF_ROOT;
    for (size_t i = dump->addresses.count; i-- > 0;)
        node = hf_unnamed_child(&dump->stacks, node, dump->addresses.items[i]);
    return node;
}

void hf_malloc_dump_add(hf_malloc_dump *dump, uint32_t node, hf_malloc_counts counts)
{
    for (uint32_t i = 0; i < 2; i++) {
        double objects = (double)counts.objects[i];
        double bytes = (double)counts.bytes[i];
        /* The chance that an object of the average size was sampled. */
        double chance = 1;
        if (dump->interval > 1 && objects > 0 && bytes > 0)
            chance = -expm1(-bytes / objects / dump->interval);
        hf_add_amount(dump->stacks.tree, 2 * i, node, round(bytes / chance));
        hf_add_amount(dump->stacks.tree, 2 * i + 1, node, round(objects / chance));
    }
}

typedef struct {
    hf_symbols *symbols;
    hf_strings variables, values;
    hf_sink path;
} memory_map;

static hf_text with_variable_replaced(memory_map *map, hf_text path)
{
    hf_text rest = path;
    uint32_t variable = HF_NONE;
    if (hf_text_consume(&rest, "$"))
        variable = hf_strings_find(&map->variables, hf_text_split(&rest, '/'));
    if (variable == HF_NONE)
        return path;
    hf_sink_write(hf_sink_reset(&map->path), hf_strings_get(&map->values, variable));
    hf_sink_putc(&map->path, '/');
    hf_sink_write(&map->path, rest);
    return hf_sink_contents(&map->path);
}

/* A line of /proc/PID/maps, or "START-END: PATH", or "NAME=VALUE" for paths to use as $NAME. */
static bool read_mapping(memory_map *map, hf_text line)
{
    hf_text rest = line;
    hf_text range = hf_take_word(&rest);
    bool is_brief = hf_text_ends(range, ":");
    range.length -= is_brief;
    uint64_t start = 0;
    uint64_t end = 0;
    uint64_t offset = 0;
    if (!hf_parse_hex(&start, hf_text_split(&range, '-')) || !hf_parse_hex(&end, range)) {
        hf_text name = hf_text_split(&line, '=');
        if (line.length && hf_strings_intern(&map->variables, name) == map->values.ends.count)
            hf_strings_append(&map->values, hf_text_take(line, 4096));
        return line.length > 0;
    }
    if (!is_brief) {
        bool is_code = hf_text_contains(hf_take_word(&rest), "x");
        if (!hf_parse_hex(&offset, hf_take_word(&rest)))
            return false;
        (void)hf_take_word(&rest); /* the device */
        (void)hf_take_word(&rest); /* the inode */
        if (!is_code)
            return true;
    }
    hf_symbols_map(map->symbols, start, end, offset,
                   with_variable_replaced(map, hf_text_trim(rest)));
    return true;
}

static void name_address(void *context, uint32_t number, hf_indexes *frames)
{
    hf_symbols_frames(context, number, frames);
}

/* Stacks may start inside the allocator, which says nothing about who wanted the memory. */
static bool is_allocator(void *context, hf_text function)
{
    static const char *const names[] = {"malloc",         "calloc",  "realloc",
                                        "aligned_alloc",  "valloc",  "memalign",
                                        "posix_memalign", "mallocx", "rallocx"};
    static const char *const prefixes[] = {"operator new", "tc_",         "tcmalloc::", "je_",
                                           "_rjem_",       "libjemalloc", "libtcmalloc"};
    (void)context;
    bool found = false;
    for (size_t i = 0; i < HF_COUNT(names); i++)
        found |= hf_text_is(function, names[i]);
    for (size_t i = 0; i < HF_COUNT(prefixes); i++)
        found |= hf_text_starts(function, prefixes[i]);
    return found;
}

static void add_metrics(hf_profile *profile)
{
    for (size_t i = 0; i < HF_COUNT(metric_names); i++) {
        hf_profile_add_metric(profile, hf_text_of(metric_names[i][0]), HF_UNIT_BYTES);
        hf_profile_add_metric(profile, hf_text_of(metric_names[i][1]), (hf_unit){"count", 0});
    }
}

static hf_status name_stacks(hf_profile *profile, const hf_malloc_dump *dump, hf_symbols *symbols,
                             hf_error *err)
{
    const hf_import_options *options = dump->lines.options;
    /* These are return addresses, and the call is what comes before. */
    for (uint32_t i = 0; i < hf_unnamed_key_count(&dump->stacks); i++)
        hf_symbols_request(symbols, HF_MAX(hf_unnamed_key(&dump->stacks, i), 1) - 1);
    hf_status status = hf_symbols_resolve(symbols, profile, options, err);
    if (status != HF_OK)
        return status;
    add_metrics(profile);
    hf_unnamed_copy(profile, &dump->stacks, (hf_namer){name_address, is_allocator, symbols});
    if (!options->binary_count)
        hf_warn(options->warnings, "native frames are addresses: name them with --binary PROGRAM");
    return HF_OK;
}

hf_status hf_malloc_dump_read(hf_profile *profile, hf_source *in, const hf_import_options *options,
                              hf_malloc_line_reader *read_line, void *context, hf_error *err)
{
    hf_malloc_dump dump = {.lines = {.in = in, .options = options}, .stacks = hf_unnamed_new()};
    add_metrics(dump.stacks.tree);
    memory_map map = {.symbols = hf_symbols_new()};
    bool in_map = false;
    bool has_go_ending = false;
    for (hf_text line; hf_lines_next(&dump.lines, &line);) {
        line = hf_text_trim(line);
        has_go_ending |= hf_text_is(line, "# runtime.MemStats");
        if (hf_text_starts(line, "MAPPED_LIBRARIES:") || hf_text_starts(line, "--- Memory map"))
            in_map = true;
        else if (line.length && line.data[0] != '#' &&
                 !(in_map ? read_mapping(&map, line) : read_line(context, &dump, line)))
            hf_lines_reject(&dump.lines);
    }
    hf_status status = hf_lines_finish(&dump.lines, dump.has_header, "heap profile header", err);
    bool is_cut = status == HF_OK && !in_map && !has_go_ending;
    if (is_cut && options->is_strict)
        status = hf_fail(err, HF_TRUNCATED, hf_source_offset(in),
                         CUT_SHORT "\nCopy it again. If it is whole, name its --input-format.");
    else if (is_cut)
        hf_import_warn(options, CUT_SHORT);
    if (status == HF_OK)
        status = name_stacks(profile, &dump, map.symbols, err);
    hf_symbols_free(map.symbols);
    hf_strings_clear(&map.variables);
    hf_strings_clear(&map.values);
    hf_sink_free(&map.path);
    hf_unnamed_clear(&dump.stacks);
    hf_free(dump.addresses.items);
    return status;
}
