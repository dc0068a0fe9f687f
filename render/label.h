/* The words on a frame, and how many of them fit. web/label.js fits them again after a zoom. */
#ifndef HF_RENDER_LABEL_H
#define HF_RENDER_LABEL_H

#include "alloc/profile.h"

#define HF_MARK_SHARED "⇄"
#define HF_MARK_RECURSIVE "↻"

/* Writes what follows a node's name: " ×2,000 ⇄" in a heap, " server.js:14" in a stack. */
void hf_write_label_detail(hf_sink *sink, const hf_profile *profile, uint32_t node);

/* An estimate in pixels, for a wide 12-pixel font: the reader's own is not known. */
double hf_label_width(hf_text text);

/* Writes as much as fits, giving up the detail first, then the amount, then the end of the name. */
void hf_write_fitted_label(hf_sink *sink, hf_text name, hf_text detail, hf_text amount,
                           double room);

#endif
