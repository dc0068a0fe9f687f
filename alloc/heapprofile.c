#include "alloc/heapprofile.h"

#include "base/json.h"
#include "base/json_sniff.h"

/* A node's keys come in any order, so its frame is known only after its children. */
typedef struct {
    uint32_t parent, name, url;
    int64_t line, column, self_bytes;
    bool in_children;
} site;

typedef struct {
    hf_json *json;
    hf_strings strings;
    HF_ARRAY(site) sites;
} reader;

bool hf_heapprofile_sniff(hf_text head)
{
    bool is_tree = hf_json_head_has(head, "head", "{") || hf_json_head_has(head, "profile", "{") ||
                   hf_json_head_has(head, "samples", "[{");
    return is_tree && !hf_text_contains(head, "\"hitCount\"") &&
           !hf_text_contains(head, "\"startTime\"");
}

/* `first_number` is what the layout calls the first line and column. */
static bool read_frame_field(reader *r, site *into, hf_text key, int first_number)
{
    if (hf_text_is(key, "functionName"))
        into->name = hf_strings_intern(&r->strings, hf_json_string(r->json));
    else if (hf_text_is(key, "url"))
        into->url = hf_strings_intern(&r->strings, hf_json_string(r->json));
    else if (hf_text_is(key, "lineNumber"))
        into->line = (int32_t)hf_json_integer(r->json) + (int64_t)1 - first_number;
    else if (hf_text_is(key, "columnNumber"))
        into->column = (int32_t)hf_json_integer(r->json) + (int64_t)1 - first_number;
    else
        return false;
    return true;
}

static void read_site_field(reader *r, site *into, hf_text key)
{
    if (hf_text_is(key, "callFrame")) {
        hf_json_enter_object(r->json);
        while (hf_json_key(r->json, &key))
            if (!read_frame_field(r, into, key, 0))
                hf_json_skip(r->json);
    } else if (hf_text_is(key, "children")) {
        into->in_children = hf_json_enter_array(r->json);
    } else if (hf_text_is(key, "selfSize")) {
        into->self_bytes = hf_json_integer(r->json);
        if (into->self_bytes < 0)
            hf_json_fail(r->json, "selfSize is negative");
    } else if (!read_frame_field(r, into, key, 1)) {
        hf_json_skip(r->json);
    }
}

static uint32_t enter_site(reader *r, uint32_t parent)
{
    hf_json_enter_object(r->json);
    HF_PUSH(&r->sites, (site){.parent = parent});
    return (uint32_t)r->sites.count - 1;
}

static void read_tree(reader *r)
{
    if (r->sites.count)
        hf_json_fail(r->json, "the profile has two \"head\" nodes");
    for (uint32_t current = enter_site(r, HF_NONE); current != HF_NONE && hf_json_ok(r->json);) {
        site *open = &r->sites.items[current];
        hf_text key;
        if (open->in_children && hf_json_item(r->json)) {
            current = enter_site(r, current);
            continue;
        }
        open->in_children = false;
        if (hf_json_key(r->json, &key))
            read_site_field(r, open, key);
        else
            current = open->parent;
    }
}

static void read_document(reader *r)
{
    /* The inspector's reply wraps the profile in another object. */
    for (size_t depth = hf_json_enter_object(r->json); depth > 0;) {
        hf_text key;
        if (!hf_json_key(r->json, &key))
            depth--;
        else if (hf_text_is(key, "profile"))
            depth += hf_json_enter_object(r->json);
        else if (hf_text_is(key, "head"))
            read_tree(r);
        else
            hf_json_skip(r->json);
    }
    if (!r->sites.count)
        hf_json_fail(r->json, "this is not an allocation profile: it has no \"head\"");
}

static hf_frame frame_of(const reader *r, const site *from)
{
    hf_text name = hf_strings_get(&r->strings, from->name);
    hf_text url = hf_strings_get(&r->strings, from->url);
    hf_frame_kind kind = hf_kind_of_script(url);
    if (!url.length && hf_text_starts(name, "("))
        kind = HF_KIND_ENGINE;
    (void)hf_text_consume(&url, "file://");
    return (hf_frame){name.length ? name : hf_text_of("(anonymous)"), url,
                      (uint32_t)HF_MAX(from->line, 0), (uint32_t)HF_MAX(from->column, 0), kind};
}

hf_status hf_heapprofile_read(hf_profile *profile, hf_source *in, const hf_import_options *options,
                              hf_error *err)
{
    (void)options;
    reader r = {.json = hf_json_open(in)};
    hf_strings_intern(&r.strings, hf_text_of(""));
    read_document(&r);
    hf_status status = hf_json_finish(r.json, err);

    uint32_t metric = hf_profile_add_metric(profile, hf_text_of("bytes"), HF_UNIT_BYTES);
    uint32_t *nodes = HF_NEW_ZEROED(uint32_t, r.sites.count);
    for (size_t i = 0; status == HF_OK && i < r.sites.count; i++) {
        const site *from = &r.sites.items[i];
        if (i > 0)
            nodes[i] = hf_profile_child(profile, nodes[from->parent],
                                        hf_profile_intern(profile, frame_of(&r, from)));
        hf_profile_add(profile, metric, nodes[i], from->self_bytes);
    }
    hf_free(nodes);
    hf_free(r.sites.items);
    hf_strings_clear(&r.strings);
    hf_json_close(r.json);
    return status;
}
