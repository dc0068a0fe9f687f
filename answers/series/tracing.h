/* Chooses what the tracer is to watch in the running program, and reads back what it caught. */
#ifndef HF_ANSWERS_SERIES_TRACING_H
#define HF_ANSWERS_SERIES_TRACING_H

#include "answers/request.h"
#include "base/table.h"
#include "heapsnap/series/series.h"

/* What record/trace/ should watch; it may be nothing. The series must have its newest heap. */
hf_table *hf_probe_table(const hf_series *series);

/* The same as the tracer takes it: {"probes": [...]} on one line, without its end. */
void hf_write_probes(hf_sink *out, const hf_series *series);

/* Gives the findings their stacks, if a trace lies beside the newest snapshot. It can only warn. */
void hf_apply_trace(hf_series *series, const hf_request *request);

#endif
