/* Reads a .heapsnapshot or .heaptimeline. The parts of the reader are in read/. */
#ifndef HF_HEAPSNAP_READ_READ_H
#define HF_HEAPSNAP_READ_READ_H

#include "base/source.h"
#include "heapsnap/graph.h"

bool hf_snapshot_sniff(hf_text head);

/*
 * A file that is cut off after its edges is salvaged, with a warning.
 * The caller frees *out, which is NULL on failure.
 */
hf_status hf_graph_read(hf_graph **out, hf_source *in, hf_warnings *warnings, hf_error *err);

#endif
