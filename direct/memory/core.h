/* Opens the address space in a core file, from the kernel or from gcore. The file is not trusted.
 */
#ifndef HF_DIRECT_MEMORY_CORE_H
#define HF_DIRECT_MEMORY_CORE_H

#include "base/source.h"
#include "direct/memory/space.h"

/*
 * `in` has been opened from `path`, and only peeked at. It is read only if the file at `path` is
 * not the core itself, as when it is compressed. The caller frees *out, which is NULL on failure.
 */
hf_status hf_space_of_core(hf_space **out, hf_source *in, const char *path, hf_error *err);

#endif
