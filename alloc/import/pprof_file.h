/* The parts of a pprof file, decoded as they come. They refer to one another in any order. */
#ifndef HF_ALLOC_IMPORT_PPROF_FILE_H
#define HF_ALLOC_IMPORT_PPROF_FILE_H

#include "alloc/import/unnamed.h"
#include "alloc/pprof_fields.h"
#include "base/source.h"

/* A message's numbers, by field. */
typedef struct {
    uint64_t at[6];
    size_t first_line, end_line; /* of a location, innermost first */
} hf_pprof_record;

typedef struct {
    HF_ARRAY(hf_pprof_record) all;
    hf_map indexes; /* by id */
} hf_pprof_records;

typedef struct {
    hf_unnamed samples; /* keyed by location id, with a metric for each value */
    hf_pprof_records types, mappings, locations, lines, functions;
    hf_strings strings;
    uint64_t drop_frames, keep_frames, default_type;
    bool values_differ; /* not all samples have the same number of them */
    HF_ARRAY(uint64_t) stack, values;
} hf_pprof_file;

/* The caller clears *out in any case. */
hf_status hf_pprof_file_read(hf_pprof_file *out, hf_source *in, hf_error *err);
void hf_pprof_file_clear(hf_pprof_file *file);

/* NULL if there is no such id. */
const hf_pprof_record *hf_pprof_find(const hf_pprof_records *records, uint64_t id);

#endif
