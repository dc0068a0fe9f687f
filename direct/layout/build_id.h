/* Tells one build of V8 from another, by what is in the memory of a process or in its core. */
#ifndef HF_DIRECT_LAYOUT_BUILD_ID_H
#define HF_DIRECT_LAYOUT_BUILD_ID_H

#include "direct/layout/layout.h"
#include "direct/memory/space.h"

/* Linux keeps this much of each mapped ELF file in a core. */
enum { HF_ELF_HEAD_BYTES = 4096 };

/*
 * Reads the id from the start of an ELF file for x86-64. A file that has no id there gets a hash of
 * its program headers, which give the size of each of its parts. False if it is no such file.
 */
bool hf_build_id_in(hf_build_id *out, hf_text head);

/* The same, for a file that a process has mapped. */
bool hf_build_id_of(hf_build_id *out, const hf_space *space, const hf_mapped_file *file);

/* The libnode.so that holds V8 in a distribution's build, or NULL if the process has none. */
const hf_mapped_file *hf_node_library(const hf_space *space);

static inline bool hf_build_id_equal(const hf_build_id *a, const hf_build_id *b)
{
    return a->length == b->length && memcmp(a->bytes, b->bytes, a->length) == 0;
}

#endif
