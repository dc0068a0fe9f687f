/* Picks, of the stacks that were caught, the one that fills each leak. */
#ifndef HF_HEAPSNAP_TRACING_CULPRIT_H
#define HF_HEAPSNAP_TRACING_CULPRIT_H

#include "heapsnap/tracing/locate.h"

/*
 * Gives the findings their `stack`, `grows_at`, `app_code` and `evidence`. A catch counts only for
 * the probe that it was made by, so a trace of other snapshots changes nothing.
 */
void hf_name_culprits(hf_findings *findings, const hf_probes *plan, hf_locator *locator);

#endif
