#include "sourcemap/script.h"

#include "js/functions.h"
#include "sourcemap/files.h"
#include "sourcemap/paths.h"

static uint32_t find_sole_source(const hf_sourcemap *map)
{
    uint32_t sole = HF_NONE;
    for (size_t i = 0; i < map->mappings.count; i++) {
        uint32_t source = map->mappings.items[i].source;
        if (source != HF_NONE && sole != HF_NONE && source != sole)
            return HF_NONE;
        sole = HF_MIN(sole, source);
    }
    return sole;
}

void hf_mapped_script_set_map(hf_mapped_script *script, hf_sourcemap map, hf_text map_url)
{
    script->map = map;
    script->sole_source = find_sole_source(&map);
    script->originals = HF_NEW_ZEROED(hf_code, hf_strings_count(&map.sources));
    for (uint32_t i = 0; i < hf_strings_count(&map.sources); i++) {
        char *path = hf_path_of_source(map_url, hf_strings_get(&map.sources, i));
        hf_strings_append(&script->paths, hf_text_of(path));
        hf_free(path);
    }
}

static void forget_text(hf_mapped_script *script)
{
    hf_outline_clear(&script->outline);
    hf_bindings_clear(&script->bindings);
    script->class_starts.count = 0;
    script->knows_classes = false;
}

void hf_mapped_script_set_text(hf_mapped_script *script, hf_text text)
{
    uint64_t hash = hf_text_hash(text);
    if (hash == script->text_hash)
        return;
    forget_text(script);
    script->text_hash = hash;
    (void)hf_outline_read(&script->outline, text);
}

const hf_bindings *hf_bindings_of(hf_mapped_script *script)
{
    if (!script->bindings.scopes.count)
        script->bindings = hf_find_bindings(&script->outline);
    return &script->bindings;
}

void hf_mapped_script_free(hf_mapped_script *script)
{
    if (!script)
        return;
    for (uint32_t i = 0; i < hf_strings_count(&script->paths); i++)
        hf_code_clear(&script->originals[i]);
    hf_free(script->originals);
    hf_free(script->local_path);
    hf_sourcemap_clear(&script->map);
    forget_text(script);
    hf_strings_clear(&script->paths);
    hf_free(script->class_starts.items);
    hf_free(script);
}

/* A map of other text points into the middle of words, or past the ends of lines. */
static bool map_fits_text(const hf_mapped_script *script)
{
    enum { SAMPLES = 1000 };
    const hf_outline *outline = &script->outline;
    const hf_mapping *all = script->map.mappings.items;
    size_t tried = 0;
    size_t strays = 0;
    for (size_t i = 1; i < script->map.mappings.count;
         i += script->map.mappings.count / SAMPLES + 1) {
        if (hf_position_key(all[i].generated) - hf_position_key(all[i - 1].generated) <= 1)
            continue; /* some tools map every character */
        tried++;
        strays += hf_is_stray_position(outline, all[i].generated);
    }
    return strays * 10 <= tried;
}

static bool can_be_function(const hf_mapped_script *script, hf_position position)
{
    enum { LONGEST_HEAD = sizeof "async function* " };
    const hf_outline *outline = &script->outline;
    if (!outline->blocks.count) {
        const hf_mapping *mapping = hf_mapping_covering(&script->map, position);
        return mapping && position.column - mapping->generated.column <= 2 * LONGEST_HEAD;
    }
    return hf_function_at(outline, position) != HF_NONE;
}

bool hf_script_fits(const hf_mapped_script *script, const hf_positions *functions)
{
    bool has_text = script->outline.blocks.count > 0;
    size_t tried = 0;
    size_t strays = 0;
    for (size_t i = 0; i < functions->count; i++) {
        if (hf_position_key(functions->items[i]) == 0)
            continue; /* the script itself */
        tried++;
        strays += !can_be_function(script, functions->items[i]);
    }
    /* Without the text, the helpers that a compiler adds look like strays too. */
    return has_text ? strays * 10 <= tried && map_fits_text(script) : strays * 4 <= tried * 3;
}

/*
 * What a bundler adds has no mappings, so the one before it belongs to other code. A wrapper
 * around a module takes the place of its contents instead.
 */
static const hf_mapping *mapping_of_function(const hf_mapped_script *script, hf_position position)
{
    const hf_outline *outline = &script->outline;
    const hf_mapping *before = hf_mapping_covering(&script->map, position);
    uint32_t number = hf_block_at(outline, position);
    if (number == HF_NONE)
        return before;
    hf_block_extent extent = hf_extent_of_block(outline, number);
    if (before && hf_position_key(before->generated) >= hf_position_key(extent.earliest))
        return before;
    size_t next = hf_mappings_up_to(&script->map, position);
    const hf_mapping *after =
        next < script->map.mappings.count ? &script->map.mappings.items[next] : NULL;
    bool line_has_more = after && after->generated.line == position.line;
    if (before && !line_has_more && before->generated.column == 0)
        return before; /* a map of whole lines */
    return after && hf_position_key(after->generated) <= hf_position_key(extent.last) ? after
                                                                                      : NULL;
}

hf_original hf_function_origin(const hf_mapped_script *script, hf_position position)
{
    if (hf_position_key(position) == 0 && hf_block_at(&script->outline, position) == HF_NONE)
        return (hf_original){script->sole_source, 1, 1};
    const hf_mapping *mapping = mapping_of_function(script, position);
    if (!mapping)
        return (hf_original){.source = HF_NONE};
    return (hf_original){mapping->source, mapping->original.line + 1, mapping->original.column + 1};
}

/* A stranger's map could name any file, so only source code is read. */
static bool is_named_as_code(hf_text path)
{
    size_t dot = hf_text_find_last(path, hf_text_of("."));
    return dot != HF_NOT_FOUND &&
           hf_is_listed(hf_text_drop(path, dot + 1), " js jsx mjs cjs ts tsx mts cts ");
}

hf_text hf_whole_original(hf_sink *buffer, const hf_mapped_script *script, uint32_t source)
{
    hf_text contents = hf_strings_get(&script->map.contents, source);
    char *path = hf_text_copy(hf_strings_get(&script->paths, source));
    if (!contents.length && is_named_as_code(hf_text_of(path)) && hf_read_code_file(buffer, path))
        contents = hf_sink_contents(buffer);
    hf_free(path);
    return contents;
}

hf_text hf_original_text(hf_mapped_script *script, const hf_mapping *mapping)
{
    if (!mapping || mapping->source == HF_NONE)
        return hf_text_of("");
    hf_code *code = &script->originals[mapping->source];
    if (!code->units) {
        hf_sink file = {0};
        *code = hf_code_of(hf_whole_original(&file, script, mapping->source));
        hf_sink_free(&file);
    }
    return hf_code_from(code, mapping->original);
}

hf_text hf_name_at(const hf_mapped_script *script, hf_position position)
{
    const hf_mapping *mapping = hf_mapping_at(&script->map, position);
    return mapping && mapping->name != HF_NONE ? hf_strings_get(&script->map.names, mapping->name)
                                               : (hf_text){0};
}
