/* The source code of a page's widest frames, and of the places that its facts cite. */
#ifndef HF_ANSWERS_PICTURES_EXCERPTS_H
#define HF_ANSWERS_PICTURES_EXCERPTS_H

#include "render/page.h"

/*
 * The rows that render/web/data.js calls Excerpt, up to a limit on size. Relative paths start from
 * `root`. The caller frees it.
 */
hf_table *hf_excerpt_table(const hf_page *page, const char *root, hf_warnings *warnings);

#endif
