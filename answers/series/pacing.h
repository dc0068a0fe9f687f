/* `leaks --pacing`: what the assertions, which repeat a piece of work, are to do next. */
#ifndef HF_ANSWERS_SERIES_PACING_H
#define HF_ANSWERS_SERIES_PACING_H

#include "base/document.h"
#include "heapsnap/series/series.h"

/* Adds the field `pacing`. Fails if the option's value, `given`, is malformed. */
hf_status hf_add_pacing(hf_document *out, const hf_series *series, const char *given,
                        hf_error *err);

#endif
