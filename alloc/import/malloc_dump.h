/* What the heap profiles of gperftools and jemalloc share: counts, addresses and a memory map. */
#ifndef HF_ALLOC_IMPORT_MALLOC_DUMP_H
#define HF_ALLOC_IMPORT_MALLOC_DUMP_H

#include "alloc/import/lines.h"
#include "alloc/import/unnamed.h"

/* "OBJECTS: BYTES [OBJECTS: BYTES]": in use, and then ever allocated. */
typedef struct {
    int64_t objects[2], bytes[2];
} hf_malloc_counts;

typedef struct {
    hf_lines lines;
    hf_unnamed stacks;
    double interval; /* the mean bytes between samples, or 0 if every allocation is there */
    bool has_header;
    HF_ARRAY(uint64_t) addresses;
} hf_malloc_dump;

/* Reads one line from before the memory map. False if it cannot be read. */
typedef bool hf_malloc_line_reader(void *context, hf_malloc_dump *dump, hf_text line);

hf_status hf_malloc_dump_read(hf_profile *profile, hf_source *in, const hf_import_options *options,
                              hf_malloc_line_reader *read_line, void *context, hf_error *err);

/* Removes the counts from the start of a line. */
bool hf_take_malloc_counts(hf_malloc_counts *out, hf_text *line);

/* The node for "0xLEAF 0xCALLER ...", or HF_NONE. */
uint32_t hf_malloc_dump_stack(hf_malloc_dump *dump, hf_text addresses);

/* Adds the counts, scaled up for what sampling missed. */
void hf_malloc_dump_add(hf_malloc_dump *dump, uint32_t node, hf_malloc_counts counts);

#endif
