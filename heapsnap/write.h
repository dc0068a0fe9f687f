/* Writes a graph as V8 does: a .heapsnapshot, or with stacks and samples a .heaptimeline. */
#ifndef HF_HEAPSNAP_WRITE_H
#define HF_HEAPSNAP_WRITE_H

#include "base/sink.h"
#include "heapsnap/graph.h"

/* `extra_member` goes into the header, unless it is NULL, and is JSON such as "\"a\":1". */
void hf_graph_write(hf_sink *out, const hf_graph *graph, const char *extra_member);

#endif
