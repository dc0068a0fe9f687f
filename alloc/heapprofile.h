/* V8's allocation sampling profile, in all its layouts. */
#ifndef HF_ALLOC_HEAPPROFILE_H
#define HF_ALLOC_HEAPPROFILE_H

#include "alloc/import.h"

bool hf_heapprofile_sniff(hf_text head);
hf_status hf_heapprofile_read(hf_profile *profile, hf_source *in, const hf_import_options *options,
                              hf_error *err);

/* Writes the default metric, as the inspector would. Stacks without weight are left out. */
void hf_heapprofile_write(hf_sink *out, const hf_profile *profile);

#endif
