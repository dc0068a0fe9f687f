/* What the answers about profiles have in common. */
#ifndef HF_ANSWERS_PROFILES_PROSE_H
#define HF_ANSWERS_PROFILES_PROSE_H

#include "alloc/sites.h"
#include "base/document.h"

/* Writes "name (file:line)", or as much of it as is known. */
void hf_write_function(hf_sink *sink, hf_frame frame);

/* Adds "called from a < b < c" under a site, if it has callers. */
void hf_say_callers(hf_document *out, const hf_sites *sites, uint32_t site);

/* The metric of `profile` that has this name and unit, for comparing the two. */
hf_status hf_same_metric(uint32_t *out, const hf_profile *profile, const char *name, hf_unit unit,
                         hf_error *err);

#endif
