#include "render/sqlite/record.h"

enum { TYPE_NULL = 0, TYPE_ZERO = 8, TYPE_EMPTY_TEXT = 13 };
enum { HEADER_ROOM = 1 + HF_MAX_RECORD_FIELDS * HF_LONGEST_VARINT };
_Static_assert(HEADER_ROOM < 128, "a header's length takes one byte");

char *hf_put_bytes(char *out, uint64_t value, size_t width)
{
    for (size_t i = width; i-- > 0; value >>= 8)
        out[i] = (char)value;
    return out + width;
}

/* Ours are lengths and row numbers, far below the 2^56 from which the last byte differs. */
char *hf_put_varint(char *out, uint64_t value)
{
    for (int shift = (63 - __builtin_clzll(value | 1)) / 7 * 7; shift > 0; shift -= 7)
        *out++ = (char)(value >> shift | 0x80);
    *out++ = (char)(value & 0x7F);
    return out;
}

void hf_record_begin(hf_sql_record *record)
{
    record->types_length = 0;
    HF_RESERVE(&record->values, HEADER_ROOM);
    record->values.count = HEADER_ROOM;
}

/* Returns where the value goes. */
static inline char *add_field(hf_sql_record *record, uint64_t type, size_t length)
{
    char *end = hf_put_varint(record->types + record->types_length, type);
    record->types_length = (size_t)(end - record->types);
    HF_RESERVE(&record->values, record->values.count + length);
    record->values.count += length;
    return record->values.items + record->values.count - length;
}

void hf_record_null(hf_sql_record *record)
{
    (void)add_field(record, TYPE_NULL, 0);
}

void hf_record_integer(hf_sql_record *record, int64_t value)
{
    static const uint8_t width_of_type[] = {0, 1, 2, 3, 4, 6, 8};
    static const uint8_t type_for_bytes[] = {0, 1, 2, 3, 4, 5, 5, 6, 6};
    if (value == 0 || value == 1) {
        (void)add_field(record, TYPE_ZERO + (uint64_t)value, 0);
        return;
    }
    int bits = 64 - __builtin_clrsbll(value);
    uint8_t type = type_for_bytes[(bits + 7) / 8];
    hf_put_bytes(add_field(record, type, width_of_type[type]), (uint64_t)value,
                 width_of_type[type]);
}

void hf_record_text(hf_sql_record *record, hf_text valid_utf8)
{
    char *value =
        add_field(record, TYPE_EMPTY_TEXT + 2 * (uint64_t)valid_utf8.length, valid_utf8.length);
    if (valid_utf8.length)
        memcpy(value, valid_utf8.data, valid_utf8.length);
}

hf_text hf_record_end(hf_sql_record *record)
{
    size_t start = HEADER_ROOM - record->types_length - 1;
    record->values.items[start] = (char)(record->types_length + 1);
    memcpy(record->values.items + start + 1, record->types, record->types_length);
    return (hf_text){record->values.items + start, record->values.count - start};
}
