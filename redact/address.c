#include "redact/address.h"

#include "base/privacy.h"

static hf_text take_until(hf_text *rest, const char *stops)
{
    size_t length = 0;
    while (length < rest->length && !(rest->data[length] && strchr(stops, rest->data[length])))
        length++;
    hf_text taken = hf_text_take(*rest, length);
    *rest = hf_text_drop(*rest, length);
    return taken;
}

static void copy_one(hf_sink *out, hf_text *rest)
{
    hf_sink_write(out, hf_text_take(*rest, 1));
    *rest = hf_text_drop(*rest, 1);
}

static bool is_ending(hf_text part)
{
    return hf_is_script_ending(part) || hf_text_is(part, "json") || hf_text_is(part, "html") ||
           hf_text_is(part, "node");
}

/* Frameworks name folders "[id]" and "(shop)", and bundlers name files "main.3f9a1c2b.js". */
static void write_segment(hf_sink *out, hf_redactor *r, hf_text segment)
{
    hf_text before_ending = hf_text_take(segment, hf_text_find_last(segment, hf_text_of(".")));
    if (hf_text_contains(hf_text_drop(before_ending, 1), "@")) { /* it may be an e-mail address */
        hf_write_name_token(out, &r->tokens, segment);
        return;
    }
    while (segment.length) {
        hf_text part = take_until(&segment, ".[]()<>@");
        if (part.length && !is_ending(part) && (r->is_strict || hf_name_is_data(part)))
            hf_write_name_token(out, &r->tokens, part);
        else
            hf_sink_write(out, part);
        copy_one(out, &segment);
    }
}

/* Deeper down, "home" and "users" are the app's own folders. WSL has /mnt/c/Users. */
static bool holds_homes(hf_text folder, size_t depth)
{
    enum { DEEPEST = 2 };
    return hf_text_is(folder, "Users") ||
           (depth <= DEEPEST &&
            (hf_text_is_any_case(folder, "home") || hf_text_is_any_case(folder, "users")));
}

static void write_path(hf_sink *out, hf_redactor *r, hf_text path)
{
    bool is_home = false;
    bool is_in_package = false;
    for (size_t depth = 0; path.length; depth++) {
        hf_text segment = take_until(&path, "/\\");
        bool is_drive = depth <= 1 && segment.length == 2 && segment.data[1] == ':';
        is_in_package |= hf_text_is(segment, "node_modules");
        if (is_in_package || is_drive)
            hf_sink_write(out, segment);
        else if (is_home && path.length)
            hf_write_name_token(out, &r->tokens, segment);
        else
            write_segment(out, r, segment);
        is_home = holds_homes(segment, depth) || (is_home && !segment.length);
        copy_one(out, &path);
    }
}

/* An inline script has its page's URL, which may be "/reset/TOKEN" or "/users/alice". */
static void write_route(hf_sink *out, hf_redactor *r, hf_text path)
{
    while (path.length) {
        hf_text segment = take_until(&path, "/");
        if (segment.length)
            hf_write_name_token(out, &r->tokens, segment);
        copy_one(out, &path);
    }
}

/* Writes "https://host" without a user and password, and returns the rest. */
static hf_text write_origin(hf_sink *out, hf_redactor *r, hf_text url)
{
    hf_text rest = url;
    hf_text scheme = take_until(&rest, ":/\\");
    if (!hf_text_consume(&rest, "://") || hf_name_is_data(scheme))
        return url;
    hf_sink_printf(out, "%.*s://", HF_TEXT_ARGS(scheme));
    hf_text host = take_until(&rest, "/");
    host = hf_text_drop(host, hf_text_find_last(host, hf_text_of("@")) + 1);
    if (r->is_strict && host.length)
        hf_write_name_token(out, &r->tokens, host);
    else
        hf_sink_write(out, host);
    return rest;
}

void hf_write_redacted_address(hf_sink *out, hf_redactor *redactor, hf_text address)
{
    hf_text path = hf_without_query(address);
    path = take_until(&path, "?");
    hf_text query = hf_text_drop(address, path.length);
    bool is_runtime = hf_text_starts(path, "node:") || hf_text_starts(path, "internal/");
    if (is_runtime || hf_text_is(path, "data:") || hf_pattern_matches(redactor->keep, path))
        hf_write_public_url(out, path);
    else if (hf_is_url_of_page(path))
        write_route(out, redactor, write_origin(out, redactor, path));
    else
        write_path(out, redactor, write_origin(out, redactor, path));
    if (!query.length)
        return;
    if (!hf_text_is(path, "data:"))
        hf_sink_puts(out, "?q=");
    hf_write_name_token(out, &redactor->tokens, query);
}
