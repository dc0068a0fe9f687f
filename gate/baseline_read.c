/* Reads a baseline, whatever the order of its keys. */
#include "base/json_sniff.h"
#include "gate/baseline.h"
#include "gate/labels.h"
#include "gate/small_json.h"
#include "heapsnap/owners/labels.h"

#include <inttypes.h>

#define WRITE_AGAIN "\nWrite the file again with `heapflame baseline`."

enum { DEEPEST_PATH = 200, SHOWN_BYTES = 200 };

enum {
    VERSION,
    KIND,
    RUNS,
    UNLISTED,
    COUNTED,
    PACKAGES,
    FILES,
    HOLDERS,
    SITES,
    CATEGORIES,
    CLASSES,
    V8,
    SAMPLE,
};

static const char *const top_keys[] = {
    HF_BASELINE_KEY, "kind",  "runs",         "unlisted_bytes", "counted_bytes",
    "packages",      "files", "holders",      "sites",          "categories",
    "classes",       "v8",    "sample_bytes",
};

typedef struct {
    hf_tally *tally;
    hf_map listed; /* the items that have had a line */
} reader;

bool hf_baseline_sniff(hf_text head)
{
    size_t start = hf_json_head_start(head);
    return start != HF_NOT_FOUND &&
           hf_json_head_has(hf_text_drop(head, start), HF_BASELINE_KEY, "");
}

/* A pass of its own: another version may differ in anything that comes before its number. */
static void read_version(hf_json *json, void *version)
{
    hf_json_enter_object(json);
    for (hf_text key; hf_json_key(json, &key);) {
        if (hf_text_is(key, HF_BASELINE_KEY))
            *(int64_t *)version = hf_json_integer(json);
        else
            hf_json_skip(json);
    }
}

static int64_t read_amount(hf_json *json)
{
    int64_t amount = hf_json_integer(json);
    if (amount >= 0 && amount <= HF_MAX_GATE_BYTES)
        return amount;
    hf_json_fail(json, "%" PRId64 " is not between 0 and the limit of %" PRId64 WRITE_AGAIN, amount,
                 HF_MAX_GATE_BYTES);
    return 0;
}

static hf_band read_band(hf_json *json)
{
    if (hf_json_peek(json) != HF_JSON_ARRAY) {
        int64_t bytes = read_amount(json);
        return (hf_band){bytes, bytes};
    }
    hf_json_enter_array(json);
    int64_t ends[2] = {0};
    size_t count = 0;
    for (; count <= 2 && hf_json_item(json); count++)
        ends[count % 2] = read_amount(json);
    if (count != 2 || ends[0] > ends[1])
        hf_json_fail(json, "a range must be [least, most]" WRITE_AGAIN);
    return (hf_band){ends[0], ends[1]};
}

static void require(hf_json *json, const hf_keys *keys, size_t number)
{
    if (!hf_key_was_seen(keys, number))
        hf_json_fail(json, "the key \"%s\" is missing" WRITE_AGAIN, keys->names[number]);
}

static void read_item(hf_json *json, hf_item *item)
{
    static const char *const names[] = {"bytes", "count"};
    hf_keys keys = {names, HF_COUNT(names), 0};
    hf_json_enter_object(json);
    for (size_t key; hf_next_known_key(json, &keys, &key);) {
        if (key == 0)
            item->bytes = read_band(json);
        else
            item->count = read_amount(json);
    }
    require(json, &keys, 0);
}

static uint32_t item_at(hf_json *json, hf_tally *tally, hf_text path, bool has_labels)
{
    uint32_t item = HF_ROOT;
    for (int depth = 0; depth < DEEPEST_PATH; depth++) {
        size_t end = hf_text_find(path, hf_text_of(HF_PATH_SEPARATOR));
        item =
            hf_tally_child(tally, item,
                           has_labels || depth == 0 ? hf_read_label(hf_text_take(path, end))
                                                    : (hf_frame){.name = hf_text_take(path, end)});
        if (end == HF_NOT_FOUND)
            return item;
        path = hf_text_drop(path, end + strlen(HF_PATH_SEPARATOR));
    }
    hf_json_fail(json, "a path has more than the limit of %d steps" WRITE_AGAIN, DEEPEST_PATH);
    return item;
}

/* The group whose items a section's keys name; with no name, they are whole paths. */
static hf_frame group_of_section(size_t section)
{
    switch (section) {
    case PACKAGES:
        return hf_fixed_frame(HF_FRAME_PACKAGES);
    case FILES:
        return hf_fixed_frame(HF_FRAME_APP);
    case CATEGORIES:
        return hf_area_frame(HF_AREA_CATEGORIES);
    case CLASSES:
        return hf_area_frame(HF_AREA_CLASSES);
    default:
        return (hf_frame){0};
    }
}

static void read_section(hf_json *json, reader *r, size_t section)
{
    hf_tally *tally = r->tally;
    hf_frame group = group_of_section(section);
    hf_json_enter_object(json);
    for (hf_text key; hf_json_key(json, &key);) {
        uint32_t item = group.name.length
                            ? hf_tally_child(tally, hf_tally_child(tally, HF_ROOT, group),
                                             (hf_frame){.name = key})
                            : item_at(json, tally, key, section == HOLDERS);
        if (hf_map_add(&r->listed, item, 1) > 1)
            hf_json_fail(json, "\"%.*s\" is listed twice" WRITE_AGAIN,
                         HF_TEXT_ARGS(hf_text_clip(key, SHOWN_BYTES)));
        if (tally->items.count > HF_MAX_BASELINE_ITEMS)
            hf_json_fail(json, "the baseline has more than the limit of %d items" WRITE_AGAIN,
                         HF_MAX_BASELINE_ITEMS);
        read_item(json, &tally->items.items[item]);
    }
}

static void read_unlisted(hf_json *json, hf_tally *tally)
{
    static const char *const names[HF_DETAIL_COUNT] = {"app", "libraries", "classes"};
    hf_keys keys = {names, HF_COUNT(names), 0};
    hf_json_enter_object(json);
    for (size_t key; hf_next_known_key(json, &keys, &key);)
        tally->unlisted_bytes[key] = read_amount(json);
    for (size_t key = 0; key < keys.count; key++)
        require(json, &keys, key);
}

static void read_kind(hf_json *json, hf_tally *tally)
{
    hf_text kind = hf_json_string(json);
    tally->is_profile = hf_text_is(kind, "profile");
    if (!tally->is_profile && !hf_text_is(kind, "snapshot"))
        hf_json_fail(json, "\"kind\" must be \"snapshot\" or \"profile\"" WRITE_AGAIN);
}

static void read_v8_version(hf_json *json, hf_tally *tally)
{
    hf_text version = hf_text_clip(hf_json_string(json), sizeof tally->v8_version - 1);
    memcpy(tally->v8_version, version.data, version.length);
}

static void read_member(hf_json *json, reader *r, size_t key)
{
    switch (key) {
    case VERSION:
        hf_json_skip(json);
        break;
    case KIND:
        read_kind(json, r->tally);
        break;
    case RUNS:
        r->tally->run_count = read_amount(json);
        break;
    case UNLISTED:
        read_unlisted(json, r->tally);
        break;
    case COUNTED:
        r->tally->items.items[HF_ROOT].bytes = read_band(json);
        break;
    case V8:
        read_v8_version(json, r->tally);
        break;
    case SAMPLE:
        r->tally->sample_bytes = read_amount(json);
        break;
    default:
        read_section(json, r, key);
    }
}

static void require_parents(hf_json *json, const reader *r)
{
    for (uint32_t item = 1; item < r->tally->items.count && hf_json_ok(json); item++) {
        if (hf_item_is_held(r->tally->items.items[item]) && !hf_map_has(&r->listed, item))
            hf_json_fail(json, "\"%.*s\" is not listed, though what is in it is" WRITE_AGAIN,
                         HF_TEXT_ARGS(hf_item_frame(r->tally, item).name));
    }
}

/* Versions 1 and 2 differ only in what they call things. */
static void read_contents(hf_json *json, void *context)
{
    reader *r = context;
    hf_keys keys = {top_keys, HF_COUNT(top_keys), 0};
    hf_json_enter_object(json);
    for (size_t key; hf_next_known_key(json, &keys, &key);)
        read_member(json, r, key);
    for (size_t key = KIND; key <= FILES; key++)
        require(json, &keys, key);
    require(json, &keys, r->tally->is_profile ? SITES : HOLDERS);
    require(json, &keys, r->tally->is_profile ? SAMPLE : CLASSES);
    if (!r->tally->is_profile)
        require(json, &keys, CATEGORIES);
    require_parents(json, r);
}

hf_status hf_baseline_parse(hf_tally **out, hf_text text, hf_error *err)
{
    *out = NULL;
    int64_t version = 0;
    hf_status status = hf_small_json_parse(text, read_version, &version, err);
    if (status != HF_OK)
        return status;
    if (version > HF_BASELINE_VERSION)
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                       "this baseline has format version %" PRId64 ", and this heapflame reads up "
                       "to version %d\nUpgrade heapflame, or write the baseline with this one.",
                       version, HF_BASELINE_VERSION);
    if (version < 1)
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                       "this is no baseline: \"" HF_BASELINE_KEY "\" gives no version" WRITE_AGAIN);

    reader r = {.tally = hf_tally_new(false)};
    r.tally->is_version_1 = version == 1;
    status = hf_small_json_parse(text, read_contents, &r, err);
    hf_map_clear(&r.listed);
    if (status == HF_OK)
        *out = r.tally;
    else
        hf_tally_free(r.tally);
    return status;
}
