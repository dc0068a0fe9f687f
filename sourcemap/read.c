/* Reads a source map's JSON, with its keys in any order. */
#include "base/json.h"
#include "base/json_sniff.h"
#include "base/sink.h"
#include "sourcemap/map.h"

enum { HEAD_BYTES = 1 << 12, LONGEST_ROOT = 4096 };

/* A plain map, or one section's. Its names and contents go straight into the result. */
typedef struct {
    hf_sourcemap *map;
    uint32_t first_source, first_name;
    hf_strings sources;
    hf_sink root, mappings;
    bool has_mappings;
} part;

void hf_sourcemap_clear(hf_sourcemap *map)
{
    hf_free(map->mappings.items);
    hf_free(map->group_ends.items);
    hf_strings_clear(&map->sources);
    hf_strings_clear(&map->contents);
    hf_strings_clear(&map->names);
    *map = (hf_sourcemap){0};
}

/* The specification takes anything else for a missing string. */
static hf_text optional_string(hf_json *json)
{
    if (hf_json_peek(json) == HF_JSON_STRING)
        return hf_json_string(json);
    hf_json_skip(json);
    return hf_text_of("");
}

static void read_strings(hf_strings *into, hf_json *json)
{
    if (hf_json_peek(json) != HF_JSON_ARRAY)
        hf_json_skip(json);
    else if (hf_json_enter_array(json))
        while (hf_json_item(json))
            hf_strings_append(into, optional_string(json));
}

static void read_field(part *p, hf_json *json, hf_text key)
{
    if (hf_text_is(key, "version")) {
        bool is_number = hf_json_peek(json) == HF_JSON_NUMBER; /* older tools quote it */
        if (is_number ? hf_json_number(json) != 3 : !hf_text_is(optional_string(json), "3"))
            hf_json_fail(json, "its \"version\" is not 3");
    } else if (hf_text_is(key, "mappings")) {
        hf_sink_write(hf_sink_reset(&p->mappings), hf_json_string(json));
        p->has_mappings = true;
    } else if (hf_text_is(key, "sourceRoot")) {
        hf_sink_write(hf_sink_reset(&p->root), optional_string(json));
        if (p->root.length > LONGEST_ROOT)
            hf_json_fail(json, "\"sourceRoot\" is longer than the limit of %d bytes", LONGEST_ROOT);
    } else if (hf_text_is(key, "sources")) {
        read_strings(&p->sources, json);
    } else if (hf_text_is(key, "sourcesContent")) {
        read_strings(&p->map->contents, json);
    } else if (hf_text_is(key, "names")) {
        read_strings(&p->map->names, json);
    } else {
        hf_json_skip(json);
    }
}

static part begin_part(hf_sourcemap *map)
{
    return (part){.map = map,
                  .first_source = hf_strings_count(&map->sources),
                  .first_name = hf_strings_count(&map->names)};
}

static void add_sources(part *p)
{
    hf_sourcemap *map = p->map;
    if (p->root.length && !hf_text_ends(hf_sink_contents(&p->root), "/"))
        hf_sink_putc(&p->root, '/');
    size_t root_length = p->root.length;
    for (uint32_t i = 0; i < hf_strings_count(&p->sources); i++) {
        hf_text source = hf_strings_get(&p->sources, i);
        p->root.length = root_length;
        hf_sink_write(&p->root, source);
        bool stands_alone = !source.length || hf_text_contains(source, "://");
        hf_strings_append(&map->sources, stands_alone ? source : hf_sink_contents(&p->root));
    }
    /* Keep the two lists in step for the next section. */
    while (hf_strings_count(&map->contents) < hf_strings_count(&map->sources))
        hf_strings_append(&map->contents, hf_text_of(""));
    if (hf_strings_count(&map->contents) > hf_strings_count(&map->sources)) {
        map->contents.ends.count = map->sources.ends.count;
        map->contents.bytes.count = map->contents.ends.count ? HF_LAST(&map->contents.ends) : 0;
    }
}

static void decode_part(part *p, hf_json *json)
{
    hf_error err;
    if (!p->has_mappings)
        hf_json_fail(json, "it has no \"mappings\"");
    add_sources(p);
    if (hf_json_ok(json) && hf_decode_mappings(p->map, hf_sink_contents(&p->mappings),
                                               p->first_source, p->first_name, &err) != HF_OK)
        hf_json_fail_with(json, &err);
}

static void clear_part(part *p)
{
    hf_strings_clear(&p->sources);
    hf_sink_free(&p->root);
    hf_sink_free(&p->mappings);
}

static void read_section_map(hf_sourcemap *map, hf_json *json)
{
    part p = begin_part(map);
    hf_json_enter_object(json);
    for (hf_text key; hf_json_key(json, &key);)
        if (hf_text_is(key, "sections"))
            hf_json_fail(json, "a section is itself an index map");
        else
            read_field(&p, json, key);
    decode_part(&p, json);
    clear_part(&p);
}

static uint32_t read_coordinate(hf_json *json)
{
    int64_t number = hf_json_integer(json);
    if (number < 0 || number > INT32_MAX)
        hf_json_fail(json, "a section's offset is out of range");
    return (uint32_t)number;
}

static hf_position read_offset(hf_json *json)
{
    hf_position offset = {HF_NONE, HF_NONE};
    hf_json_enter_object(json);
    for (hf_text key; hf_json_key(json, &key);)
        if (hf_text_is(key, "line"))
            offset.line = read_coordinate(json);
        else if (hf_text_is(key, "column"))
            offset.column = read_coordinate(json);
        else
            hf_json_skip(json);
    return offset;
}

static void read_section(hf_sourcemap *map, hf_json *json)
{
    size_t first = map->mappings.count;
    hf_position offset = {HF_NONE, HF_NONE};
    bool has_map = false;
    hf_json_enter_object(json);
    for (hf_text key; hf_json_key(json, &key);) {
        if (hf_text_is(key, "offset")) {
            offset = read_offset(json);
        } else if (hf_text_is(key, "map")) {
            read_section_map(map, json);
            has_map = true;
        } else {
            hf_json_skip(json);
        }
    }
    if (!has_map || offset.line == HF_NONE || offset.column == HF_NONE)
        hf_json_fail(json, "a section lacks its \"map\", or the line and column of its \"offset\"");
    for (size_t i = first; i < map->mappings.count; i++) {
        hf_position *generated = &map->mappings.items[i].generated;
        generated->column += generated->line == 0 ? offset.column : 0;
        generated->line += offset.line;
    }
}

/* Servers put ")]}'" before a map, so that it cannot be run as a script. */
static void skip_preamble(hf_source *in)
{
    hf_text line;
    if (hf_text_starts(hf_source_peek(in, HEAD_BYTES), ")]}'"))
        (void)hf_source_line(in, &line);
    size_t start = hf_json_head_start(hf_text_take(hf_source_peek(in, HEAD_BYTES), HEAD_BYTES));
    if (start != HF_NOT_FOUND)
        hf_source_skip(in, start);
}

hf_status hf_sourcemap_read(hf_sourcemap *out, hf_source *in, hf_error *err)
{
    *out = (hf_sourcemap){0};
    skip_preamble(in);
    hf_json *json = hf_json_open(in);
    hf_sourcemap joined = {0};
    part whole = begin_part(out);
    bool is_index = false;
    hf_json_enter_object(json);
    for (hf_text key; hf_json_key(json, &key);) {
        if (!hf_text_is(key, "sections")) {
            read_field(&whole, json, key);
            continue;
        }
        is_index = hf_json_enter_array(json);
        while (hf_json_item(json))
            read_section(&joined, json);
    }
    if (is_index) {
        hf_sourcemap_clear(out);
        *out = joined;
    } else {
        hf_sourcemap_clear(&joined);
        decode_part(&whole, json);
    }
    clear_part(&whole);
    hf_sort_mappings(out);
    hf_status status = hf_json_finish(json, err);
    hf_json_close(json);
    return status;
}
