/* The parts of a verdict's text, besides the findings in the heap. */
#ifndef HF_ANSWERS_SERIES_PROSE_H
#define HF_ANSWERS_SERIES_PROSE_H

#include "base/document.h"
#include "heapsnap/series/judgement.h"

/* "clean", "suspect" or "leak". */
const char *hf_verdict_code(hf_series_verdict verdict);

/* The fields that every verdict has for machines, whether it is from snapshots or from samples. */
typedef struct {
    const char *code;
    bool is_settled, is_same_process;
    int64_t floor_bytes, unexplained_bytes;
    hf_table *total_bytes; /* the document takes it over */
    const char *capture;
} hf_verdict_fields;

void hf_add_verdict_fields(hf_document *out, hf_verdict_fields fields);

/* Introduces the findings of one series among several. */
void hf_say_series_name(hf_document *out, const hf_series *series);

/* Says how the files were grouped and ordered, and adds `series`. */
void hf_say_grouping(hf_document *out, const hf_judgement *judgement);

#endif
