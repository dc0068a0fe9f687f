/* The contents of strings and other values. They are users' secrets: few commands show them. */
#ifndef HF_HEAPSNAP_VALUES_H
#define HF_HEAPSNAP_VALUES_H

#include "base/sink.h"
#include "heapsnap/graph.h"

/* V8 cuts a string's text at this many characters, and only says so from 14.9. */
enum { HF_CUT_STRING_UNITS = 1024 };

/*
 * Writes a string's text, joining a rope's pieces until `wanted_bytes` are there. Returns whether
 * that is known to be all of it: the text of a slice, for one, is not in the file.
 */
bool hf_write_string_value(hf_sink *out, const hf_graph *graph, uint32_t node, size_t wanted_bytes);

/* A node's name: a string's text, a function's name, an element's tag and attributes. */
void hf_write_node_name(hf_sink *out, const hf_graph *graph, uint32_t node);

/*
 * What may be shared of an object's name: an element's tag, and no name or address that is data.
 * `is_trusted` spares the need for evidence, as where the engine or its host has named the object.
 */
void hf_write_public_class(hf_sink *out, const hf_graph *graph, hf_text name, bool is_trusted);

/* What may be shared of V8's own names for any node and any edge. For a value, nothing. */
void hf_write_public_node_name(hf_sink *out, const hf_graph *graph, uint32_t node);
hf_text hf_public_edge_name(const hf_graph *graph, uint32_t edge);

/* The start of a long text; of a path, mostly its end, which says more. */
void hf_write_shortened(hf_sink *out, hf_text text, bool is_whole_text, size_t most_bytes);

/* A short preview of a string, number or constant; nothing for an object. */
void hf_write_preview(hf_sink *out, const hf_graph *graph, uint32_t node);

/* The node's name; for a constant such as null, as the program spells it. */
hf_text hf_spelling_of(const hf_graph *graph, uint32_t node);

#endif
