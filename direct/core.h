/* Reads a heap from a core file. direct.h has the call that also opens it and finds its layout. */
#ifndef HF_DIRECT_CORE_H
#define HF_DIRECT_CORE_H

#include "direct/layout/layout.h"
#include "direct/memory/space.h"

/* The caller frees *out, which is not set on failure. */
hf_status hf_read_core_heap(hf_graph **out, const hf_space *space, const hf_layout *layout,
                            hf_warnings *warnings, hf_error *err);

#endif
