/* Where an ELF file's code is loaded: just enough of the format to turn offsets into addresses. */
#ifndef HF_ALLOC_ELF_H
#define HF_ALLOC_ELF_H

#include "base/error.h"

typedef struct {
    uint64_t offset, size, address;
} hf_segment;

typedef HF_ARRAY(hf_segment) hf_segments;

/* Reads the executable segments of a regular file. The caller frees the items in any case. */
hf_status hf_elf_code_segments(hf_segments *out, const char *path, hf_error *err);

#endif
