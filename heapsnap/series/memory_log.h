/* The record of a process's memory over time, which `record` keeps beside its snapshots. */
#ifndef HF_HEAPSNAP_SERIES_MEMORY_LOG_H
#define HF_HEAPSNAP_SERIES_MEMORY_LOG_H

#include "base/sink.h"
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
 * 2^53. A damaged row is a failure that costs only that row: *out has the others. The caller frees
 * `items` in any case.
 */
hf_status hf_memory_log_read(hf_memory_log *out, hf_source *in, hf_error *err);

/* The same from a file, with a failure as a warning. False if that left no rows. */
bool hf_memory_log_load(hf_memory_log *out, const char *path, hf_warnings *warnings);

void hf_memory_log_write(hf_sink *out, const hf_memory_log *log);

/* The path of the log that belongs to a snapshot, or NULL. The caller frees it. */
char *hf_find_memory_log(const char *snapshot_path);

#endif
