/* Whether a process keeps gaining memory that its heaps do not explain. */
#ifndef HF_HEAPSNAP_SERIES_NATIVE_H
#define HF_HEAPSNAP_SERIES_NATIVE_H

#include "heapsnap/compare/history.h"
#include "heapsnap/series/memory_log.h"

typedef enum {
    HF_NATIVE_UNKNOWN, /* the log has fewer than two snapshots */
    HF_NATIVE_EXPLAINED,
    HF_NATIVE_SLIGHT, /* it kept growing, by less than the floor */
    HF_NATIVE_GROWING,
    HF_NATIVE_IGNORED, /* it is growing, and the user knows */
} hf_native_trend;

typedef struct {
    hf_native_trend trend;
    HF_ARRAY(int64_t) rss_bytes; /* after each snapshot */
    int64_t unexplained_bytes;   /* of its gain from the first to the last */
    int64_t duration_ms;
    int64_t floor_bytes;
} hf_native_growth;

/*
 * `heap_gain_bytes` is what the snapshots of all the process's threads gained from first to last.
 * The floor is at least `least_floor_bytes`. The caller frees `rss_bytes.items`.
 */
hf_native_growth hf_judge_native(const hf_memory_log *log, int64_t heap_gain_bytes,
                                 int64_t least_floor_bytes);

/* Objects of one class, wherever they are held. */
typedef struct {
    uint32_t frame; /* of the history: one that has such objects */
    int64_t before, after;
} hf_wrapper;

typedef HF_ARRAY(hf_wrapper) hf_wrappers;

/*
 * The few classes whose objects grew most in number, apart from the language's own. A small object
 * can stand for much native memory. The caller frees `items`.
 */
hf_wrappers hf_find_growing_wrappers(const hf_history *history);

#endif
