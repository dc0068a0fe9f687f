/* Adds findings to an answer: a paragraph each for people, and a row each for machines. */
#ifndef HF_ANSWERS_FINDINGS_FINDINGS_H
#define HF_ANSWERS_FINDINGS_FINDINGS_H

#include "answers/request.h"
#include "base/document.h"
#include "base/sink.h"
#include "heapsnap/leaks/finding.h"

/* An empty table of findings. */
hf_table *hf_finding_table(void);

/* Says the finding under the number of its row. `newest_path` is the snapshot to look at next. */
void hf_add_finding(hf_document *out, hf_table *table, const hf_request *request,
                    const hf_finding *finding, const char *newest_path);

/* "0.6 MB, 1.4 MB, 2.2 MB", without the middle of a long series. */
void hf_write_sizes(hf_sink *out, const int64_t *bytes, size_t count);

/* One row per snapshot, to nest in a cell. */
hf_table *hf_bytes_list(const int64_t *bytes, size_t count);

/* As a finding's row has them; null if they are unknown. */
hf_cell hf_place_cell(hf_place place);
hf_cell hf_package_cell(hf_package package);

#endif
