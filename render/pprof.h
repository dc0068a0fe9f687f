/* Writes a profile for go tool pprof, Pyroscope or Parca. */
#ifndef HF_RENDER_PPROF_H
#define HF_RENDER_PPROF_H

#include "alloc/profile.h"

/* Gzipped, with every metric as a sample type. */
void hf_write_pprof(hf_sink *sink, const hf_profile *profile, uint32_t default_metric);

#endif
