#include "alloc/perf_map.h"

#include "alloc/import/lines.h"

void hf_perf_map_clear(hf_perf_map *map)
{
    hf_code_map_clear(&map->code);
    hf_strings_clear(&map->names);
}

hf_status hf_perf_map_read(hf_perf_map *map, hf_source *in, const char *path, hf_warnings *warnings,
                           hf_error *err)
{
    hf_import_options options = {.path = path, .warnings = warnings};
    hf_lines lines = {.in = in, .options = &options};
    size_t known = map->code.ranges.count;
    for (hf_text line; hf_lines_next(&lines, &line);) {
        hf_code_range range = {0};
        if (!hf_text_trim(line).length)
            continue;
        if (!hf_parse_hex(&range.start, hf_take_word(&line)) ||
            !hf_parse_hex(&range.size, hf_take_word(&line))) {
            hf_lines_reject(&lines);
            continue;
        }
        range.value = hf_strings_intern(&map->names, hf_text_trim(line));
        hf_code_map_add(&map->code, range);
    }
    return hf_lines_finish(&lines, map->code.ranges.count > known,
                           "entries of a perf map, which are lines of START SIZE NAME", err);
}

hf_text hf_perf_map_find(const hf_perf_map *map, uint64_t address)
{
    uint32_t name = map ? hf_code_map_find(&map->code, address).value : HF_NONE;
    return name == HF_NONE ? (hf_text){0} : hf_strings_get(&map->names, name);
}
