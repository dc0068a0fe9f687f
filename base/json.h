/*
 * A streaming JSON reader that the caller pulls values from.
 *
 *     hf_json_enter_object(json);
 *     for (hf_text key; hf_json_key(json, &key);)
 *         if (hf_text_is(key, "size"))
 *             size = hf_json_integer(json);
 *         else
 *             hf_json_skip(json);
 *     return hf_json_finish(json, err);
 *
 * The first failure sticks: after it every loop ends and every value is empty, so check once.
 */
#ifndef HF_BASE_JSON_H
#define HF_BASE_JSON_H

#include "base/source.h"

typedef struct hf_json hf_json;

typedef enum {
    HF_JSON_NOTHING, /* the reader has failed */
    HF_JSON_NULL,
    HF_JSON_BOOLEAN,
    HF_JSON_NUMBER,
    HF_JSON_STRING,
    HF_JSON_OBJECT,
    HF_JSON_ARRAY,
    HF_JSON_KEY,
    HF_JSON_OBJECT_END,
    HF_JSON_ARRAY_END,
} hf_json_type;

/* The source stays the caller's. */
hf_json *hf_json_open(hf_source *source);
void hf_json_close(hf_json *json);

/* What comes next. */
hf_json_type hf_json_peek(hf_json *json);

/* These take the next value, and fail if it has another type. */
bool hf_json_enter_object(hf_json *json);
bool hf_json_enter_array(hf_json *json);
hf_text hf_json_string(hf_json *json); /* valid until the next call; may be invalid UTF-8 */
hf_text hf_json_number_text(hf_json *json);
double hf_json_number(hf_json *json);
int64_t hf_json_integer(hf_json *json);
bool hf_json_boolean(hf_json *json);

/* Gives the next key, valid until the one after it; or leaves the object and returns false. */
bool hf_json_key(hf_json *json, hf_text *key);

/* Whether the array has another item; if not, leaves it. */
bool hf_json_item(hf_json *json);

/* Passes over the next value, however deep. */
void hf_json_skip(hf_json *json);

/* The offset of the end of the last token that was taken or peeked at. */
uint64_t hf_json_offset(const hf_json *json);

/* Fails the reader, unless it has failed already: as malformed input here, or with `failure`. */
void hf_json_fail(hf_json *json, const char *format, ...) HF_PRINTF(2, 3);
void hf_json_fail_with(hf_json *json, const hf_error *failure);

bool hf_json_ok(const hf_json *json);

/* Forgets the failure, for a caller that reads no further but may have another to record. */
void hf_json_forgive(hf_json *json);

/* After the top value: checks that only whitespace follows, and reports the first failure. */
hf_status hf_json_finish(hf_json *json, hf_error *err);

/*
 * Right after hf_json_enter_array: the source, placed after the "[". The caller consumes the items,
 * leaves the "]", and goes on with hf_json_item. NULL if the reader has failed.
 */
hf_source *hf_json_lend_source(hf_json *json);

#endif
