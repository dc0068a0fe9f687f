/* Numbers as people read and type them. */
#ifndef HF_BASE_UNITS_H
#define HF_BASE_UNITS_H

#include "base/text.h"

/* What a stored integer means: value × 10^-decimals of `name`, such as "bytes" or "samples". */
typedef struct {
    char name[32];
    unsigned decimals;
} hf_unit;

#define HF_UNIT_BYTES ((hf_unit){"bytes", 0})

/* The names of the units of time, each a thousandth of the one before. */
enum { HF_TIME_UNIT_COUNT = 4 };
extern const char *const hf_time_units[HF_TIME_UNIT_COUNT];

/* The unit's place among them, or HF_NONE if it is no time. */
uint32_t hf_time_rank(hf_unit unit);

/* Returned by value, so that `hf_bytes_text(n).text` can be an argument. */
typedef struct {
    char text[72];
} hf_number_text;

hf_number_text hf_bytes_text(int64_t bytes);               /* "1.2 MB", in powers of 1,000 */
hf_number_text hf_count_text(int64_t count);               /* "12,345" */
hf_number_text hf_percent_text(int64_t part, int64_t all); /* "12.3%" */

/* Bytes and times scaled, anything else counted: "1.2 MB", "350 ms", "1,200 samples". */
hf_number_text hf_weight_text(int64_t value, hf_unit unit);

/* The exact value, for machines: "1200" or "0.25". */
hf_number_text hf_exact_text(int64_t value, hf_unit unit);

/* "+" before a positive number. */
hf_number_text hf_signed_text(int64_t value, hf_number_text text);

/* "200", "2MB", "1.5 GiB". */
bool hf_parse_bytes(int64_t *bytes, hf_text text);

/* "500ms", "30s", "5m", "1h"; a bare number is seconds. */
bool hf_parse_duration(double *seconds, hf_text text);

#endif
