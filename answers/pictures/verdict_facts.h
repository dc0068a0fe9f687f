/* What the page of a verdict has, whether that is from snapshots or from samples. */
#ifndef HF_ANSWERS_PICTURES_VERDICT_FACTS_H
#define HF_ANSWERS_PICTURES_VERDICT_FACTS_H

#include "heapsnap/leaks/finding.h"
#include "render/page.h"

/* What `leaks` says first, and what it says after its tables. Findings have fields of their own. */
void hf_add_verdict_prose(hf_document *facts);

/* An empty table for the fact "memory": series, time_ms, rss, heap, external, ends_snapshot. */
hf_table *hf_new_memory_table(void);

/* Has the page quote the source at each of the finding's places. */
void hf_cite_finding(hf_page *page, const hf_finding *finding);

#endif
