/* The record of a process's memory over time, which `record` keeps beside its snapshots. */
#ifndef HF_HEAPSNAP_SERIES_MEMORY_LOG_H
#define HF_HEAPSNAP_SERIES_MEMORY_LOG_H

#include "base/source.h"

#define HF_MEMORY_LOG_ENDING ".memory.csv"

typedef enum { HF_MEMORY_SAMPLE, HF_MEMORY_SNAPSHOT_START, HF_MEMORY_SNAPSHOT_END } hf_memory_event;

typedef struct {
    hf_memory_event event;
    int64_t time_ms, rss_bytes;
    /* The main thread's, each -1 if it could not be measured. */
    int64_t heap_total_bytes, heap_used_bytes, external_bytes;
} hf_memory_row;

typedef HF_ARRAY(hf_memory_row) hf_memory_log;

/*
 * Reads the format that docs/native-memory.md gives. Times do not fall, and no number is above
 * 2^53. The caller frees `items`, also on failure.
 */
hf_status hf_memory_log_read(hf_memory_log *out, hf_source *in, hf_error *err);

/* The path of the log that belongs to a snapshot, or NULL. The caller frees it. */
char *hf_find_memory_log(const char *snapshot_path);

#endif
