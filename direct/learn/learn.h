/*
 * Gives the layout of a Node binary: from the cache, or else by running the binary on two scripts
 * of ours. The first teaches the layout, and the second tests it against V8's own snapshot.
 */
#ifndef HF_DIRECT_LEARN_LEARN_H
#define HF_DIRECT_LEARN_LEARN_H

#include "direct/layout/layout.h"

/*
 * A binary that cannot be read directly fails with HF_USAGE and a sentence that says why.
 * The caller frees *out with hf_free. It is NULL on failure.
 */
hf_status hf_layout_of_process(hf_layout **out, int pid, hf_error *err);

/* The same for a binary that the user has named. This may run it. */
hf_status hf_layout_of_binary(hf_layout **out, const char *path, hf_error *err);

/* The layout that was learned before for a build, or NULL. This runs nothing. */
hf_layout *hf_layout_from_cache(const hf_build_id *id);

#endif
