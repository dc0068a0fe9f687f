/* Decodes a map's "mappings", and looks positions up in them. */
#include "base/limits.h"
#include "base/sort.h"
#include "sourcemap/base64.h"
#include "sourcemap/map.h"

enum { COLUMN, SOURCE, ORIGINAL_LINE, ORIGINAL_COLUMN, NAME, FIELD_COUNT };

/*
 * A binary search of all mappings misses the cache at each step, so a small index comes first.
 */
enum { GROUP_SIZE = 16 };

#define NUMBER_LIMIT ((int64_t)INT32_MAX + 1)

typedef struct {
    hf_text rest;
    uint32_t line;
    int64_t fields[FIELD_COUNT]; /* each is written as its distance from the one before */
    int64_t limits[FIELD_COUNT];
} decoder;

static bool ends_segment(hf_text rest)
{
    return !rest.length || rest.data[0] == ',' || rest.data[0] == ';';
}

/* A base64 VLQ of at most 32 bits, of which the lowest is the sign. */
static bool take_number(int64_t *out, hf_text *rest)
{
    uint64_t bits = 0;
    for (unsigned shift = 0; rest->length; shift = HF_MIN(shift + 5, 35)) {
        int digit = hf_base64_digit(rest->data[0]);
        if (digit < 0 || (bits |= (uint64_t)(digit & 31) << shift) > UINT32_MAX)
            return false;
        *rest = hf_text_drop(*rest, 1);
        if (digit < 32) {
            int64_t size = (int64_t)(bits >> 1);
            *out = bits == 1 ? INT32_MIN : size - (int64_t)(bits & 1) * 2 * size;
            return true;
        }
    }
    return false;
}

/* Returns what is wrong with the segment's form, or NULL. */
static const char *take_segment(size_t *count, decoder *d)
{
    for (*count = 0; *count < FIELD_COUNT && !ends_segment(d->rest); ++*count) {
        int64_t distance = 0;
        if (!take_number(&distance, &d->rest))
            return "something that is no base64 number of 32 bits";
        d->fields[*count] += distance;
    }
    bool is_whole = ends_segment(d->rest) && (*count == 1 || *count > ORIGINAL_COLUMN);
    return is_whole ? NULL : "a segment without 1, 4 or 5 fields";
}

/* How many of the segment's fields come before the first that is out of range. */
static size_t count_in_range(const decoder *d, size_t count)
{
    size_t field = 0;
    while (field < count && d->fields[field] >= 0 && d->fields[field] < d->limits[field])
        field++;
    return field;
}

/*
 * Real tools write a stray line of -1, so as ECMA-426 allows, a number that is out of range costs
 * only what depends on it. A map in which no original place is sound is broken.
 */
hf_status hf_decode_mappings(hf_sourcemap *map, hf_text encoded, uint32_t first_source,
                             uint32_t first_name, hf_error *err)
{
    decoder d = {.rest = encoded,
                 .limits = {NUMBER_LIMIT, hf_strings_count(&map->sources) - first_source,
                            NUMBER_LIMIT, NUMBER_LIMIT,
                            hf_strings_count(&map->names) - first_name}};
    static const char *const out_of_range[FIELD_COUNT] = {
        "a column", "a source index", "an original line", "an original column", "a name index"};
    const char *stray = NULL;
    bool has_sound_place = false;
    while (d.rest.length) {
        if (ends_segment(d.rest)) {
            if (d.rest.data[0] == ';') {
                d.line++;
                d.fields[COLUMN] = 0;
            }
            d.rest = hf_text_drop(d.rest, 1);
            continue;
        }
        size_t count = 0;
        const char *fault = map->mappings.count < HF_MAX_ITEMS ? take_segment(&count, &d)
                                                               : "more segments than the limit";
        if (fault)
            return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET, "\"mappings\" has %s, at character %zu",
                           fault, encoded.length - d.rest.length);
        size_t sound_count = count_in_range(&d, count);
        stray = sound_count < count && !stray ? out_of_range[sound_count] : stray;
        has_sound_place |= sound_count > ORIGINAL_COLUMN && sound_count == count;
        if (sound_count == 0)
            continue;
        uint32_t source = first_source + (uint32_t)d.fields[SOURCE];
        bool has_source =
            sound_count > ORIGINAL_COLUMN && hf_strings_get(&map->sources, source).length;
        HF_PUSH(
            &map->mappings,
            (hf_mapping){{d.line, (uint32_t)d.fields[COLUMN]},
                         {(uint32_t)d.fields[ORIGINAL_LINE], (uint32_t)d.fields[ORIGINAL_COLUMN]},
                         has_source ? source : HF_NONE,
                         sound_count > NAME ? first_name + (uint32_t)d.fields[NAME] : HF_NONE});
    }
    if (stray && !has_sound_place)
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET, "\"mappings\" has %s out of range", stray);
    return HF_OK;
}

static int by_position(const void *context, uint32_t a, uint32_t b)
{
    const hf_mapping *all = context;
    return HF_ORDER(hf_position_key(all[a].generated), hf_position_key(all[b].generated));
}

void hf_sort_mappings(hf_sourcemap *map)
{
    size_t count = map->mappings.count;
    uint32_t in_order = 1;
    while (in_order < count && by_position(map->mappings.items, in_order - 1, in_order) <= 0)
        in_order++;
    if (in_order < count)
        HF_SORT_ARRAY(&map->mappings, by_position, map->mappings.items);
    for (size_t end = GROUP_SIZE; end <= count; end += GROUP_SIZE)
        HF_PUSH(&map->group_ends, hf_position_key(map->mappings.items[end - 1].generated));
}

size_t hf_mappings_up_to(const hf_sourcemap *map, hf_position position)
{
    uint64_t key = hf_position_key(position);
    size_t group = 0;
    for (size_t high = map->group_ends.count; group < high;) {
        size_t middle = group + (high - group) / 2;
        bool is_later = map->group_ends.items[middle] <= key;
        group = is_later ? middle + 1 : group;
        high = is_later ? high : middle;
    }
    size_t count = group * GROUP_SIZE;
    size_t end = HF_MIN(count + GROUP_SIZE, map->mappings.count);
    for (size_t i = count; i < end; i++)
        count += hf_position_key(map->mappings.items[i].generated) <= key;
    return count;
}

const hf_mapping *hf_mapping_covering(const hf_sourcemap *map, hf_position position)
{
    size_t count = hf_mappings_up_to(map, position);
    const hf_mapping *last = count ? &map->mappings.items[count - 1] : NULL;
    return last && last->generated.line == position.line ? last : NULL;
}

const hf_mapping *hf_mapping_at(const hf_sourcemap *map, hf_position position)
{
    const hf_mapping *last = hf_mapping_covering(map, position);
    if (!last || last->generated.column != position.column)
        return NULL;
    /* Where a statement starts with a name, some tools map the place twice. */
    bool is_second = last > map->mappings.items &&
                     hf_position_key(last[-1].generated) == hf_position_key(position);
    return is_second && last->name == HF_NONE ? last - 1 : last;
}
