/* perf-PID.map files, in which Node, Erlang and other JIT compilers name their code. */
#ifndef HF_ALLOC_PERF_MAP_H
#define HF_ALLOC_PERF_MAP_H

#include "alloc/code_map.h"
#include "base/source.h"
#include "base/strings.h"

/* Zeroed, it is empty. */
typedef struct {
    hf_code_map code;
    hf_strings names;
} hf_perf_map;

void hf_perf_map_clear(hf_perf_map *map);

/* Adds a file's entries, which win over those that are there. `path` is for warnings. */
hf_status hf_perf_map_read(hf_perf_map *map, hf_source *in, const char *path, hf_warnings *warnings,
                           hf_error *err);

/* The name of the code at an address, or empty text. `map` may be NULL. */
hf_text hf_perf_map_find(const hf_perf_map *map, uint64_t address);

#endif
