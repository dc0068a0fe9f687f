/*
 * Writes JSON, and puts the commas in.
 *
 *     hf_json_writer json = {.sink = sink};
 *     hf_put_object(&json, NULL, HF_JSON_SPACED);
 *     hf_put_integer(&json, "size", 12);
 *     hf_put_end(&json);
 *
 * A key is NULL outside objects. It is written as it is, so it must not come from a file.
 */
#ifndef HF_BASE_JSON_WRITER_H
#define HF_BASE_JSON_WRITER_H

#include "base/sink.h"

typedef enum {
    HF_JSON_TIGHT,  /* {"a":1,"b":2} */
    HF_JSON_SPACED, /* {"a": 1, "b": 2} */
    HF_JSON_LINES,  /* each member on an indented line of its own */
} hf_json_layout;

enum { HF_JSON_WRITER_DEPTH = 12 };

typedef struct {
    hf_sink *sink;
    unsigned depth, indent;
    struct {
        hf_json_layout layout;
        char closer;
        bool has_members;
    } open[HF_JSON_WRITER_DEPTH];
} hf_json_writer;

void hf_put_object(hf_json_writer *json, const char *key, hf_json_layout layout);
void hf_put_array(hf_json_writer *json, const char *key, hf_json_layout layout);
void hf_put_end(hf_json_writer *json);

void hf_put_text(hf_json_writer *json, const char *key, hf_text text);
void hf_put_string(hf_json_writer *json, const char *key, const char *string); /* or null */
void hf_put_integer(hf_json_writer *json, const char *key, int64_t value);
void hf_put_boolean(hf_json_writer *json, const char *key, bool value);

/* Starts a member. The caller writes exactly one value to the sink that this returns. */
hf_sink *hf_put_value(hf_json_writer *json, const char *key);

#endif
