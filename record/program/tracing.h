/*
 * The tracer is JavaScript, and needs the connection that took the snapshots. So it runs in a Node
 * process of our own, and this passes its calls on to one thread of the program.
 */
#ifndef HF_RECORD_PROGRAM_TRACING_H
#define HF_RECORD_PROGRAM_TRACING_H

#include "record/program/recorder.h"
#include "record/program/work.h"

/* Follows the plan for about this long, running the work meanwhile. Adds what it caught to *out. */
hf_status hf_trace_thread(hf_sink *out, hf_recorder *recorder, hf_thread *thread, hf_text plan,
                          double seconds, hf_work *work, hf_error *err);

#endif
