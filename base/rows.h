/* Reads a flat JSON array of integers as rows, on several threads. */
#ifndef HF_BASE_ROWS_H
#define HF_BASE_ROWS_H

#include "base/json.h"

typedef struct {
    const char *name; /* of the array, for messages */
    size_t width;
    uint64_t max_rows;
    /* Makes room for at least this many rows, and returns for how many. No store runs meanwhile. */
    uint64_t (*reserve)(void *context, uint64_t row_count);
    /*
     * Takes rows, possibly while another call takes others. To refuse a value, it fills in *err
     * with the value's position in `values` as the offset.
     */
    hf_status (*store)(void *context, uint64_t first_row, const uint64_t *values, size_t row_count,
                       hf_error *err);
    void *context;
    bool in_order; /* one call at a time, from first to last */
} hf_row_sink;

/* Reads the next value, which must be such an array. Returns how many rows it stored. */
uint64_t hf_json_rows(hf_json *json, const hf_row_sink *sink);

typedef HF_ARRAY(uint64_t) hf_integers;

/* Reads such an array whole, for when its width is not known yet. */
void hf_json_integers(hf_json *json, const char *name, hf_integers *out);

/* Gives a sink what hf_json_integers read from `offset`. Returns how many rows it stored. */
uint64_t hf_integers_to_rows(hf_json *json, const hf_integers *integers, uint64_t offset,
                             const hf_row_sink *sink);

#endif
