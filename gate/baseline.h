/* The baseline file: a tally without its small items. docs/ci.md describes the format. */
#ifndef HF_GATE_BASELINE_H
#define HF_GATE_BASELINE_H

#include "gate/tally.h"

#define HF_BASELINE_KEY "heapflame_baseline"
enum { HF_BASELINE_VERSION = 2 };

/* Whether the start of a file looks like a baseline's. */
bool hf_baseline_sniff(hf_text head);

/* Reads any version up to ours. The caller frees *out, which is NULL on failure. */
hf_status hf_baseline_parse(hf_tally **out, hf_text text, hf_error *err);

void hf_baseline_write(hf_sink *sink, const hf_tally *tally);

#endif
