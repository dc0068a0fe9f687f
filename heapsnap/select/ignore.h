/*
 * Which holders the patterns of --ignore name. A pattern may spell out a holder's path, as in
 * "catalog.js > cache". One that only matches a file, a package or a function on that path names
 * no holder: `cache` must not hide every leak in page-cache.js.
 */
#ifndef HF_HEAPSNAP_SELECT_IGNORE_H
#define HF_HEAPSNAP_SELECT_IGNORE_H

#include "alloc/profile.h"
#include "base/pattern.h"

/* Zeroed, it ignores nothing. */
typedef HF_ARRAY(hf_pattern *) hf_ignore_list;

/* The caller clears *out, also on failure. */
hf_status hf_ignore_list_compile(hf_ignore_list *out, const hf_names *sources, hf_error *err);
void hf_ignore_list_clear(hf_ignore_list *list);

bool hf_ignores_name(hf_ignore_list list, hf_text name);

/* Whether a pattern matches the path, but none of the places that the path goes through. */
bool hf_ignores_path(hf_ignore_list list, hf_text path, const hf_text *places, size_t place_count);

/* By the name of the frame's slot, its expression or its path. */
bool hf_ignores_frame(hf_ignore_list list, const hf_profile *tree, uint32_t node);

/* By the name that a finding gives to the frame. */
bool hf_ignores_holder(hf_ignore_list list, const hf_profile *tree, uint32_t node, hf_text holder);

#endif
