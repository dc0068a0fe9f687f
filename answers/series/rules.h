/* The words for the rules of a verdict: why growth is not counted, or is only a suspect. */
#ifndef HF_ANSWERS_SERIES_RULES_H
#define HF_ANSWERS_SERIES_RULES_H

#include "base/document.h"
#include "heapsnap/series/judgement.h"

/*
 * Adds `dismissed`, with every dismissal of the first `series_count` series, and a table for people
 * with those that they might wonder about. Each has up to `limit` rows of a sort.
 */
void hf_say_dismissed(hf_document *out, const hf_judgement *judgement, size_t series_count,
                      size_t limit);

/* The name of a share's holder, or of the sum that it is. */
void hf_write_share_name(hf_sink *out, const hf_series *series, const hf_share *share);

/* What a suspect's doubt is, as the end of "1 holder grew, but …". */
const char *hf_doubt_of(hf_growth_rule rule);

/* What would remove that doubt, in whole sentences. */
const char *hf_advice_on(hf_growth_rule rule);

#endif
