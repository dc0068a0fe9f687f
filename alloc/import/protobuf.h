/* Reads the fields of a Protocol Buffers message. */
#ifndef HF_ALLOC_IMPORT_PROTOBUF_H
#define HF_ALLOC_IMPORT_PROTOBUF_H

#include "base/text.h"

/* The most that a field's key and its number or length take. */
enum { HF_FIELD_START_BYTES = 20 };

typedef struct {
    uint64_t number; /* which field it is */
    bool has_bytes;
    uint64_t value; /* a number, or the length of `bytes` */
    hf_text bytes;
} hf_field;

/* These remove what they read from the text. On failure, what is left of it is of no use. */
bool hf_take_varint(uint64_t *out, hf_text *text);
bool hf_take_field_start(hf_field *out, hf_text *text); /* all but `bytes` */
bool hf_take_field(hf_field *out, hf_text *text);

/* Sets `values[n]` to the number in field n, or to 0. False unless all of it is fields. */
bool hf_read_numbers(uint64_t *values, size_t count, hf_text message);

#endif
