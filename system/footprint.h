/* Where a process's own memory lies, as Linux shows it from outside. This changes nothing in it. */
#ifndef HF_SYSTEM_FOOTPRINT_H
#define HF_SYSTEM_FOOTPRINT_H

#include <stdint.h>

typedef struct {
    int64_t anonymous_bytes; /* resident or swapped, and of no file; 0 if nothing is known */
    int64_t arena_bytes;     /* the part of that in the arenas of glibc's malloc */
    int64_t wasm_bytes;      /* and the part in WebAssembly memories */
    int64_t malloc_bytes;    /* in use in those arenas, resident or not */
    int64_t thread_count;
} hf_footprint;

hf_footprint hf_pid_footprint(int pid);

#endif
