#include "gate/small_json.h"

#include "base/json_sniff.h"
#include "base/similar.h"
#include "base/sink.h"

enum { SHOWN_KEY_BYTES = 60 };

hf_status hf_small_json_load(hf_text *out, hf_source *in, const char *what, hf_error *err)
{
    size_t wanted = 1 << 15;
    while ((*out = hf_source_peek(in, wanted)).length >= wanted &&
           wanted <= HF_MAX_SMALL_JSON_BYTES)
        wanted *= 2;
    if (out->length > HF_MAX_SMALL_JSON_BYTES)
        return hf_fail(err, HF_LIMIT, HF_NO_OFFSET,
                       "this is larger than the limit of %d MiB for a %s\nIs it the right file?",
                       HF_MAX_SMALL_JSON_BYTES >> 20, what);
    hf_status status = hf_source_status(in, err);
    if (status != HF_OK)
        return status;
    if (!hf_text_trim(*out).length)
        return hf_fail(err, HF_TRUNCATED, HF_NO_OFFSET,
                       "the %s is empty\nRestore it from version control, or write it again.",
                       what);
    if (hf_text_starts(*out, "version https://git-lfs"))
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                       "this is a Git LFS pointer, not the %s itself\nRun `git lfs pull`.", what);
    if (hf_text_starts(*out, "<<<<<<< ") || hf_text_contains(*out, "\n<<<<<<< "))
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                       "the %s has a merge conflict\nResolve it, or write the file again.", what);
    return HF_OK;
}

static size_t line_at(hf_text text, size_t offset)
{
    size_t line = 1;
    for (size_t i = 0; i < offset && i < text.length; i++)
        line += text.data[i] == '\n';
    return line;
}

/* Log lines may come first. But an object inside one that is damaged must not pass for the file. */
static size_t start_of_json(hf_text text)
{
    size_t start = hf_json_head_start(text);
    bool is_inside = start != HF_NOT_FOUND && hf_text_contains(hf_text_take(text, start), "\":");
    return start == HF_NOT_FOUND || is_inside ? 0 : start;
}

hf_status hf_small_json_parse(hf_text text, void (*read)(hf_json *json, void *context),
                              void *context, hf_error *err)
{
    size_t start = start_of_json(text);
    hf_source *source = hf_source_from_memory(hf_text_drop(text, start), 0);
    hf_json *json = hf_json_open(source);
    read(json, context);
    hf_error cause;
    hf_status status = hf_json_finish(json, &cause);
    hf_json_close(json);
    hf_source_close(source);
    if (status == HF_OK)
        return HF_OK;
    return hf_fail(err, status, HF_NO_OFFSET, "line %zu: %s",
                   line_at(text, start + (size_t)HF_MIN(cause.offset, text.length)), cause.message);
}

static void fail_unknown(hf_json *json, const hf_keys *keys, hf_text key)
{
    const char *nearest = NULL;
    unsigned least = HF_DISSIMILAR;
    hf_sink all = {0};
    for (size_t i = 0; i < keys->count; i++) {
        unsigned distance = hf_edit_distance(key, hf_text_of(keys->names[i]));
        nearest = distance < least ? keys->names[i] : nearest;
        least = HF_MIN(least, distance);
        hf_sink_printf(&all, "%s%s", i ? ", " : "", keys->names[i]);
    }
    key = hf_text_clip(key, SHOWN_KEY_BYTES);
    if (nearest)
        hf_json_fail(json, "unknown key \"%.*s\"\nDid you mean \"%s\"?", HF_TEXT_ARGS(key),
                     nearest);
    else
        hf_json_fail(json, "unknown key \"%.*s\"\nThe keys here are: %.*s.", HF_TEXT_ARGS(key),
                     HF_TEXT_ARGS(hf_sink_contents(&all)));
    hf_sink_free(&all);
}

bool hf_next_known_key(hf_json *json, hf_keys *keys, size_t *number)
{
    hf_text key;
    if (!hf_json_key(json, &key))
        return false;
    for (*number = 0; *number < keys->count; ++*number) {
        if (!hf_text_is(key, keys->names[*number]))
            continue;
        if (hf_key_was_seen(keys, *number))
            hf_json_fail(json, "the key \"%s\" is here twice\nKeep one.", keys->names[*number]);
        keys->seen |= 1U << *number;
        return hf_json_ok(json);
    }
    fail_unknown(json, keys, key);
    return false;
}
