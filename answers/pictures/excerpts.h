/* The lines of source code around the locations that a page's frames name. */
#ifndef HF_ANSWERS_PICTURES_EXCERPTS_H
#define HF_ANSWERS_PICTURES_EXCERPTS_H

#include "render/page.h"

/*
 * A row for each location: file, line, first, lines. The widest frames' files come first, up to a
 * limit on size. The names come from the input, which may be a stranger's, so only regular files
 * that are named as source code is are read. Relative ones start from `root`. The caller frees it.
 */
hf_table *hf_excerpt_table(const hf_page *page, const char *root, hf_warnings *warnings);

#endif
