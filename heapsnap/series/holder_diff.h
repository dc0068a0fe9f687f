/* What each holder gained or lost between two snapshots. */
#ifndef HF_HEAPSNAP_SERIES_HOLDER_DIFF_H
#define HF_HEAPSNAP_SERIES_HOLDER_DIFF_H

#include "base/table.h"
#include "heapsnap/compare/history.h"

/*
 * At most `limit` holders of a history of two, most changed first. No byte is in two rows, and
 * compiled code is one row of its own.
 */
hf_table *hf_holder_diff_table(const hf_history *history, size_t limit);

#endif
