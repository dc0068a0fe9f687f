/* Chooses what a baseline lists, and writes it one item a line, in the order of their names. */
#include "base/escape.h"
#include "base/json_writer.h"
#include "base/sort.h"
#include "gate/baseline.h"
#include "heapsnap/owners/labels.h"

/* With the header and the categories, these keep a file under 64 kB. */
enum { ROOM_FOR_HOLDERS = 46000, ROOM_FOR_CLASSES = 12000 };

/* A smaller holder's line would change in every diff of the file, and tell a reviewer nothing. */
enum { LEAST_HOLDER_BYTES = 1000 };

/* The app's own holders are listed down to a smaller size than the libraries'. */
enum { APP_PREFERENCE = 16 };

typedef enum { CATEGORIES, CLASSES, PACKAGES, FILES, HOLDERS, SECTION_COUNT } section;

typedef struct {
    const hf_tally *tally;
    hf_strings lines;
    hf_indexes sections[SECTION_COUNT]; /* of lines */
    int64_t unlisted_bytes[HF_DETAIL_COUNT];
} listing;

static section section_of(hf_item item)
{
    switch (item.type) {
    case HF_ITEM_CATEGORY:
        return CATEGORIES;
    case HF_ITEM_CLASS:
        return CLASSES;
    case HF_ITEM_PACKAGE:
        return PACKAGES;
    default:
        return hf_item_is_app_file(item) ? FILES : HOLDERS;
    }
}

static void put_band(hf_json_writer *json, const char *key, hf_band band)
{
    if (band.low == band.high) {
        hf_put_integer(json, key, band.high);
        return;
    }
    hf_put_array(json, key, HF_JSON_SPACED);
    hf_put_integer(json, NULL, band.low);
    hf_put_integer(json, NULL, band.high);
    hf_put_end(json);
}

static void write_line(hf_sink *line, const hf_tally *tally, uint32_t at)
{
    hf_item item = tally->items.items[at];
    hf_indexes path = {0};
    HF_PUSH(&path, at);
    while (section_of(item) == HOLDERS && (at = tally->tree->parent[at]) != HF_ROOT)
        HF_PUSH(&path, at);
    hf_sink key = {0};
    for (size_t i = path.count; i-- > 0;) {
        hf_sink_write(&key, hf_item_frame(tally, path.items[i]).name);
        hf_sink_puts(&key, i ? HF_PATH_SEPARATOR : "");
    }
    hf_sink_json(line, hf_sink_contents(&key));
    hf_sink_puts(line, ": ");
    hf_json_writer json = {.sink = line};
    hf_put_object(&json, NULL, HF_JSON_SPACED);
    put_band(&json, "bytes", item.bytes);
    if (item.count)
        hf_put_integer(&json, "count", item.count);
    hf_put_end(&json);
    hf_sink_free(&key);
    hf_free(path.items);
}

/* No item outranks its parent, and the sort is stable, so a parent is always chosen first. */
static int64_t priority(hf_item item)
{
    if (item.type == HF_ITEM_CATEGORY)
        return INT64_MAX;
    return item.bytes.high * (hf_item_detail(item) == HF_DETAIL_LIBRARY ? 1 : APP_PREFERENCE);
}

static int by_priority(const void *items, uint32_t a, uint32_t b)
{
    return HF_ORDER(priority(((const hf_item *)items)[b]), priority(((const hf_item *)items)[a]));
}

static bool belongs_in_file(const hf_tally *tally, uint32_t at)
{
    hf_item item = tally->items.items[at];
    if (item.type == HF_ITEM_CLASS)
        return !hf_is_shape_name(hf_item_frame(tally, at).name);
    return at != HF_ROOT && (hf_item_is_held(item) || item.type == HF_ITEM_CATEGORY);
}

static void choose(listing *l)
{
    enum { LINE_OVERHEAD = sizeof "    ,\n" };
    const hf_tally *tally = l->tally;
    int64_t holder_room = ROOM_FOR_HOLDERS;
    int64_t class_room = ROOM_FOR_CLASSES;
    hf_sink line = {0};
    uint32_t *order = hf_sorted_range(tally->items.count, by_priority, tally->items.items);
    for (size_t i = 0; i < tally->items.count; i++) {
        hf_item item = tally->items.items[order[i]];
        if (!belongs_in_file(tally, order[i]))
            continue;
        int64_t *room = item.type == HF_ITEM_CLASS ? &class_room : &holder_room;
        bool is_small =
            hf_item_is_held(item) && priority(item) < LEAST_HOLDER_BYTES * APP_PREFERENCE;
        if (*room > 0 && !is_small) {
            write_line(hf_sink_reset(&line), tally, order[i]);
            *room -= (int64_t)line.length + LINE_OVERHEAD;
        }
        int64_t *unlisted = &l->unlisted_bytes[hf_item_detail(item)];
        if (*room > 0 && !is_small)
            HF_PUSH(&l->sections[section_of(item)],
                    hf_strings_append(&l->lines, hf_sink_contents(&line)));
        else
            *unlisted = HF_MAX(*unlisted, item.bytes.high);
    }
    hf_free(order);
    hf_sink_free(&line);
}

/* Without its closing quote, a path sorts before the paths under it. */
static hf_text key_of_line(const hf_strings *lines, uint32_t index)
{
    hf_text line = hf_strings_get(lines, index);
    return hf_text_take(line, hf_text_find_last(line, hf_text_of("\": {\"bytes\"")));
}

static int by_key(const void *lines, uint32_t a, uint32_t b)
{
    return hf_text_compare(key_of_line(lines, a), key_of_line(lines, b));
}

static void put_section(hf_json_writer *json, const char *name, hf_indexes *chosen,
                        const hf_strings *lines)
{
    hf_sort(chosen->items, chosen->count, by_key, lines);
    hf_put_object(json, name, HF_JSON_LINES);
    for (size_t i = 0; i < chosen->count; i++)
        hf_sink_write(hf_put_value(json, NULL), hf_strings_get(lines, chosen->items[i]));
    hf_put_end(json);
}

static void put_header(hf_json_writer *json, const listing *l)
{
    const hf_tally *tally = l->tally;
    hf_put_integer(json, HF_BASELINE_KEY, HF_BASELINE_VERSION);
    hf_put_string(json, "kind", tally->is_profile ? "profile" : "snapshot");
    if (tally->v8_version[0])
        hf_put_string(json, "v8", tally->v8_version);
    hf_put_integer(json, "runs", tally->run_count);
    if (tally->is_profile)
        hf_put_integer(json, "sample_bytes", tally->sample_bytes);
    hf_put_object(json, "unlisted_bytes", HF_JSON_SPACED);
    hf_put_integer(json, "app", l->unlisted_bytes[HF_DETAIL_APP]);
    hf_put_integer(json, "libraries", l->unlisted_bytes[HF_DETAIL_LIBRARY]);
    hf_put_integer(json, "classes", l->unlisted_bytes[HF_DETAIL_CLASSES]);
    hf_put_end(json);
    put_band(json, "counted_bytes", tally->items.items[HF_ROOT].bytes);
}

void hf_baseline_write(hf_sink *sink, const hf_tally *tally)
{
    const char *const names[SECTION_COUNT] = {"categories", "classes", "packages", "files",
                                              tally->is_profile ? "sites" : "holders"};
    listing l = {.tally = tally};
    choose(&l);
    hf_json_writer json = {.sink = sink};
    hf_put_object(&json, NULL, HF_JSON_LINES);
    put_header(&json, &l);
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        if (!tally->is_profile || i >= PACKAGES)
            put_section(&json, names[i], &l.sections[i], &l.lines);
        hf_free(l.sections[i].items);
    }
    hf_put_end(&json);
    hf_sink_putc(sink, '\n');
    hf_strings_clear(&l.lines);
}
