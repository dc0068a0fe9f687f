/* yajl pushes tokens; this queues them, a piece of input at a time, so that readers can pull. */
#include "base/json.h"

#include "base/limits.h"
#include "base/sink.h"

#include <assert.h>
#include <math.h>
#include <yajl/yajl_parse.h>

enum { FEED_BYTES = 1 << 15, SHOWN_KEY_BYTES = 60 };

typedef struct {
    hf_json_type type;
    uint32_t text_start, text_length;
    uint32_t end; /* from feed_offset */
} token;

struct hf_json {
    hf_source *source;
    yajl_handle parser;
    HF_ARRAY(token) tokens;
    size_t next;
    hf_sink texts, key;
    uint64_t feed_offset, offset;
    size_t depth;
    size_t silent_bytes;       /* fed since the last token */
    bool in_string, complete;  /* complete: the top value has been parsed */
    hf_error pending, failure; /* pending: takes effect when the queue is empty */
};

static int enqueue(void *context, hf_json_type type, const void *text, size_t length)
{
    hf_json *json = context;
    HF_PUSH(&json->tokens, (token){type, (uint32_t)json->texts.length, (uint32_t)length,
                                   (uint32_t)yajl_get_bytes_consumed(json->parser)});
    hf_sink_write(&json->texts, (hf_text){text, length});
    json->complete = json->depth == 0;
    return !json->complete; /* what follows the top value is not yajl's to judge */
}

static int open_container(hf_json *json, hf_json_type type)
{
    if (++json->depth <= HF_MAX_NESTING)
        return enqueue(json, type, NULL, 0);
    hf_error_set(&json->pending, HF_LIMIT,
                 json->feed_offset + yajl_get_bytes_consumed(json->parser),
                 "the JSON is nested deeper than the limit of %d levels", HF_MAX_NESTING);
    return 0;
}

static int close_container(hf_json *json, hf_json_type type)
{
    json->depth--;
    return enqueue(json, type, NULL, 0);
}

static int on_null(void *json)
{
    return enqueue(json, HF_JSON_NULL, NULL, 0);
}

static int on_boolean(void *json, int value)
{
    return enqueue(json, HF_JSON_BOOLEAN, "1", value ? 1 : 0);
}

static int on_number(void *json, const char *text, size_t length)
{
    return enqueue(json, HF_JSON_NUMBER, text, length);
}

static int on_string(void *json, const unsigned char *text, size_t length)
{
    return enqueue(json, HF_JSON_STRING, text, length);
}

static int on_key(void *json, const unsigned char *text, size_t length)
{
    return enqueue(json, HF_JSON_KEY, text, length);
}

static int on_object(void *json)
{
    return open_container(json, HF_JSON_OBJECT);
}

static int on_object_end(void *json)
{
    return close_container(json, HF_JSON_OBJECT_END);
}

static int on_array(void *json)
{
    return open_container(json, HF_JSON_ARRAY);
}

static int on_array_end(void *json)
{
    return close_container(json, HF_JSON_ARRAY_END);
}

/* yajl does not check its allocations; ours cannot fail. */
static void *yajl_resize(void *context, void *memory, size_t bytes)
{
    (void)context;
    return hf_resize(memory, bytes, 1);
}

static void *yajl_allocate(void *context, size_t bytes)
{
    return yajl_resize(context, NULL, bytes);
}

static void yajl_release(void *context, void *memory)
{
    (void)context;
    hf_free(memory);
}

hf_json *hf_json_open(hf_source *source)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_object_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_array_end,
    };
    yajl_alloc_funcs allocator = {yajl_allocate, yajl_resize, yajl_release, NULL};
    hf_json *json = HF_NEW_ZEROED(hf_json, 1);
    json->source = source;
    json->offset = hf_source_offset(source);
    json->parser = yajl_alloc(&callbacks, &allocator, json);
    /* Heaps hold lone surrogates. Writers replace what is invalid. */
    yajl_config(json->parser, yajl_dont_validate_strings, 1);
    return json;
}

void hf_json_close(hf_json *json)
{
    if (!json)
        return;
    yajl_free(json->parser);
    hf_free(json->tokens.items);
    hf_sink_free(&json->texts);
    hf_sink_free(&json->key);
    hf_free(json);
}

/* The rest of the string that yajl is in, through its closing quote. */
static hf_text rest_of_string(hf_source *source)
{
    hf_text bytes = {0};
    for (size_t at = 0;; at += bytes.data[at] == '\\' ? 2 : 1) {
        if (at >= bytes.length)
            bytes = hf_source_peek(source, at + 1);
        if (at >= bytes.length || at > HF_MAX_TOKEN_BYTES || bytes.data[at] == '"')
            return hf_text_take(bytes, at + 1);
    }
}

/*
 * A piece ends at the first "[", so that yajl never reads into an array that the caller wants to
 * borrow. yajl rescans an unfinished token on every feed, which would be quadratic; so pieces
 * double while no token ends, and a string that holds a "[" is finished in one piece.
 */
static hf_text next_piece(hf_json *json)
{
    if (json->in_string)
        return rest_of_string(json->source);
    hf_text bytes = hf_source_peek(json->source, json->silent_bytes + 1);
    bytes = hf_text_take(bytes, HF_MAX(json->silent_bytes, FEED_BYTES));
    const char *bracket = memchr(bytes.data, '[', bytes.length);
    return bracket ? hf_text_take(bytes, (size_t)(bracket - bytes.data) + 1) : bytes;
}

static void note_syntax_error(hf_json *json)
{
    unsigned char *message = yajl_get_error(json->parser, 0, NULL, 0);
    hf_text cause = hf_text_of((const char *)message);
    (void)hf_text_split(&cause, ':'); /* "lexical error" or "parse error" */
    cause = hf_text_trim(cause);
    hf_error_set(&json->pending, HF_MALFORMED,
                 json->feed_offset + yajl_get_bytes_consumed(json->parser), "invalid JSON: %.*s",
                 HF_TEXT_ARGS(cause));
    yajl_free_error(json->parser, message);
}

static void feed(hf_json *json)
{
    json->tokens.count = json->next = json->texts.length = 0;
    json->feed_offset = hf_source_offset(json->source);
    hf_text piece = next_piece(json);
    if (piece.length == 0) {
        if (hf_source_status(json->source, &json->pending) == HF_OK)
            hf_error_set(&json->pending, HF_TRUNCATED, json->feed_offset,
                         "the file is truncated: it ends inside its JSON");
        return;
    }
    if (json->silent_bytes + piece.length > HF_MAX_TOKEN_BYTES) {
        hf_error_set(&json->pending, HF_LIMIT, json->feed_offset - json->silent_bytes,
                     "a JSON token is longer than the limit of %zu MiB", HF_MAX_TOKEN_BYTES >> 20);
        return;
    }
    if (yajl_parse(json->parser, (const unsigned char *)piece.data, piece.length) ==
        yajl_status_error)
        note_syntax_error(json);

    size_t last_end = json->tokens.count ? HF_LAST(&json->tokens).end : 0;
    json->in_string = hf_text_ends(piece, "[") && last_end != piece.length;
    json->silent_bytes = (json->tokens.count ? 0 : json->silent_bytes) + piece.length - last_end;
    hf_source_skip(json->source, json->complete ? last_end : piece.length);
}

bool hf_json_ok(const hf_json *json)
{
    return json->failure.status == HF_OK;
}

void hf_json_forgive(hf_json *json)
{
    json->failure.status = HF_OK;
}

hf_json_type hf_json_peek(hf_json *json)
{
    while (json->next == json->tokens.count && hf_json_ok(json)) {
        if (json->pending.status != HF_OK)
            json->failure = json->pending;
        else if (json->complete)
            hf_json_fail(json, "the JSON ends where more was expected");
        else
            feed(json);
    }
    if (!hf_json_ok(json))
        return HF_JSON_NOTHING;
    const token *next = &json->tokens.items[json->next];
    json->offset = json->feed_offset + next->end;
    return next->type;
}

static hf_text take(hf_json *json, hf_json_type type)
{
    static const char *const names[] = {
        "nothing",   "null",     "true or false", "a number",        "a string",
        "an object", "an array", "a key",         "an object's end", "an array's end",
    };
    hf_json_type found = hf_json_peek(json);
    if (found == type && found != HF_JSON_NOTHING) {
        const token *taken = &json->tokens.items[json->next++];
        return (hf_text){hf_sink_contents(&json->texts).data + taken->text_start,
                         taken->text_length};
    }
    hf_text key = hf_text_clip(hf_sink_contents(&json->key), SHOWN_KEY_BYTES);
    hf_json_fail(json, "expected %s%s%.*s%s, found %s", names[type], key.length ? " in \"" : "",
                 HF_TEXT_ARGS(key), key.length ? "\"" : "", names[found]);
    return hf_text_of("");
}

bool hf_json_enter_object(hf_json *json)
{
    (void)take(json, HF_JSON_OBJECT);
    return hf_json_ok(json);
}

bool hf_json_enter_array(hf_json *json)
{
    (void)take(json, HF_JSON_ARRAY);
    return hf_json_ok(json);
}

hf_text hf_json_string(hf_json *json)
{
    return take(json, HF_JSON_STRING);
}

hf_text hf_json_number_text(hf_json *json)
{
    return take(json, HF_JSON_NUMBER);
}

bool hf_json_boolean(hf_json *json)
{
    return take(json, HF_JSON_BOOLEAN).length > 0;
}

double hf_json_number(hf_json *json)
{
    hf_text text = hf_json_number_text(json);
    double value = 0;
    if (hf_text_to_double(&value, text))
        return value;
    hf_json_fail(json, "the number %.*s is out of range", HF_TEXT_ARGS(hf_text_take(text, 40)));
    return 0;
}

int64_t hf_json_integer(hf_json *json)
{
    hf_text text = hf_json_number_text(json);
    hf_text digits = text;
    bool negative = hf_text_consume(&digits, "-");
    uint64_t magnitude = 0;
    if (hf_text_to_u64(&magnitude, digits, 10) && magnitude <= INT64_MAX)
        return negative ? -(int64_t)magnitude : (int64_t)magnitude;
    double value = 0; /* as in 1e3 or 12.0 */
    if (hf_text_to_double(&value, text) && fabs(value) <= 0x1p53 && value == floor(value))
        return (int64_t)value;
    hf_json_fail(json, "expected a whole number that fits 64 bits, found %.*s",
                 HF_TEXT_ARGS(hf_text_take(text, 40)));
    return 0;
}

/* Whether the container goes on; if not, leaves it. */
static bool continues(hf_json *json, hf_json_type end)
{
    hf_json_type found = hf_json_peek(json);
    if (found == end)
        json->next++;
    return found != end && found != HF_JSON_NOTHING;
}

bool hf_json_key(hf_json *json, hf_text *key)
{
    if (!continues(json, HF_JSON_OBJECT_END))
        return false;
    hf_text text = take(json, HF_JSON_KEY);
    hf_sink_write(hf_sink_reset(&json->key), text);
    *key = hf_sink_contents(&json->key);
    return hf_json_ok(json);
}

bool hf_json_item(hf_json *json)
{
    return continues(json, HF_JSON_ARRAY_END);
}

void hf_json_skip(hf_json *json)
{
    int64_t depth = 0;
    do {
        hf_json_type type = hf_json_peek(json);
        if (type == HF_JSON_NOTHING)
            return;
        json->next++;
        depth += type == HF_JSON_OBJECT || type == HF_JSON_ARRAY;
        depth -= type == HF_JSON_OBJECT_END || type == HF_JSON_ARRAY_END;
    } while (depth > 0);
}

uint64_t hf_json_offset(const hf_json *json)
{
    return json->offset;
}

void hf_json_fail(hf_json *json, const char *format, ...)
{
    if (!hf_json_ok(json))
        return;
    va_list arguments;
    va_start(arguments, format);
    hf_error_vset(&json->failure, HF_MALFORMED, json->offset, format, arguments);
    va_end(arguments);
}

void hf_json_fail_with(hf_json *json, const hf_error *failure)
{
    if (hf_json_ok(json))
        json->failure = *failure;
}

static void check_the_rest(hf_json *json)
{
    hf_text rest = hf_source_peek(json->source, 1);
    for (; rest.length && hf_is_space(rest.data[0]); rest = hf_source_peek(json->source, 1))
        hf_source_skip(json->source, 1);
    json->offset = hf_source_offset(json->source);
    if (hf_text_starts(rest, "{"))
        hf_json_fail(json, "a second JSON document starts here, as if two snapshots or profiles "
                           "were written to one file\nSplit the file at this byte.");
    else if (rest.length)
        hf_json_fail(json, "other text follows the end of the JSON\nCut the file at this byte.");
    else
        (void)hf_source_status(json->source, &json->failure);
}

hf_status hf_json_finish(hf_json *json, hf_error *err)
{
    if (hf_json_ok(json))
        check_the_rest(json);
    if (!hf_json_ok(json))
        *err = json->failure;
    return json->failure.status;
}

hf_source *hf_json_lend_source(hf_json *json)
{
    if (!hf_json_ok(json))
        return NULL;
    assert(json->next == json->tokens.count && json->offset == hf_source_offset(json->source));
    return json->source;
}
