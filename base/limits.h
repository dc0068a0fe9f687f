/* Bounds on input, far above real files. docs/limits.md states them for users. */
#ifndef HF_BASE_LIMITS_H
#define HF_BASE_LIMITS_H

#include <stdint.h>

#define HF_MAX_NESTING 100000                  /* JSON objects and arrays */
#define HF_MAX_FOLDED_DEPTH 2000000            /* frames in one line of folded stacks */
#define HF_MAX_TOKEN_BYTES ((size_t)256 << 20) /* one JSON token, or one line */
#define HF_MAX_ITEMS ((uint32_t)INT32_MAX)     /* edges, strings, frames or stack nodes */

/* A compressed file is refused once it is past both. Snapshots expand about seven times. */
#define HF_MAX_EXPANSION 500
#define HF_FREE_EXPANSION_BYTES ((uint64_t)256 << 20)

/* A few bytes of zstd header can ask for a window of this size. `zstd --long` uses 27. */
#define HF_MAX_ZSTD_WINDOW_LOG 30

/* WebAssembly can address only 4 GiB. */
#define HF_HAS_32_BITS (SIZE_MAX == UINT32_MAX)
#define HF_32_BIT_ADVICE                                                                           \
    "Take a snapshot earlier, while the heap is smaller, or run heapflame on Linux (WSL and Docker will do), where it has no such limit."

#endif
