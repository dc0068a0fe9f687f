/* Gives a snapshot a new table of strings, with nothing in it that is its users'. */
#ifndef HF_REDACT_SNAPSHOT_H
#define HF_REDACT_SNAPSHOT_H

#include "heapsnap/graph.h"
#include "redact/redactor.h"

/* Afterwards the graph can only be written and freed. */
void hf_redact_graph(hf_graph *graph, hf_redactor *redactor);

#endif
