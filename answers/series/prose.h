/* The parts of a verdict's text, besides the findings in the heap. */
#ifndef HF_ANSWERS_SERIES_PROSE_H
#define HF_ANSWERS_SERIES_PROSE_H

#include "base/document.h"
#include "heapsnap/series/judgement.h"

/* "clean", "suspect" or "leak". */
const char *hf_verdict_code(hf_series_verdict verdict);

/* Introduces the findings of one series among several. */
void hf_say_series_name(hf_document *out, const hf_series *series);

/* Says how the files were grouped and ordered, and adds `series`. */
void hf_say_grouping(hf_document *out, const hf_judgement *judgement);

#endif
