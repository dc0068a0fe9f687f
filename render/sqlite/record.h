/* SQLite's encoding of numbers and rows. */
#ifndef HF_RENDER_SQLITE_RECORD_H
#define HF_RENDER_SQLITE_RECORD_H

#include "base/sink.h"

enum { HF_LONGEST_VARINT = 9, HF_MAX_RECORD_FIELDS = 12 };

/* Big-endian. Both return the end of what they wrote. */
char *hf_put_bytes(char *out, uint64_t value, size_t width);
char *hf_put_varint(char *out, uint64_t value);

/* A row is a header of types and then the values, which are gathered side by side. */
typedef struct {
    char types[HF_MAX_RECORD_FIELDS * HF_LONGEST_VARINT];
    size_t types_length;
    HF_ARRAY(char) values; /* after room for the header */
} hf_sql_record;

void hf_record_begin(hf_sql_record *record);
void hf_record_null(hf_sql_record *record);
void hf_record_integer(hf_sql_record *record, int64_t value);
void hf_record_text(hf_sql_record *record, hf_text valid_utf8);

/* Valid until the record is begun again. Its owner frees `values.items`. */
hf_text hf_record_end(hf_sql_record *record);

#endif
