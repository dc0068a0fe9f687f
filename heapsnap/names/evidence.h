/* The searches for a program's own names. Each adds to a set of names. */
#ifndef HF_HEAPSNAP_NAMES_EVIDENCE_H
#define HF_HEAPSNAP_NAMES_EVIDENCE_H

#include "heapsnap/graph.h"

/* A set keeps only hashes. At 63 bits, a false match is too rare to matter. */
static inline void hf_add_name(hf_map *names, hf_text name)
{
    hf_map_put(names, hf_text_hash(name) >> 1, true);
}

static inline bool hf_has_name(const hf_map *names, hf_text name)
{
    return hf_map_has(names, hf_text_hash(name) >> 1);
}

/*
 * The names in bytecode and scopes, and those of functions. Returns whether the snapshot has any
 * bytecode, which other engines than V8 leave out.
 */
bool hf_add_names_in_code(hf_map *names, const hf_graph *graph);

/* The names that the scripts spell out, where the snapshot or the disk has their text. */
void hf_add_names_in_sources(hf_map *names, const hf_graph *graph);

/* The fields of many like objects, such as parsed records. It needs the other names first. */
void hf_add_fields_of_records(hf_own_names *names, const hf_graph *graph);

/* As hf_is_own_key, by the names that have been found so far. */
bool hf_is_key_among(const hf_own_names *names, hf_text name);

/* The ids in a selector or a template that code has as a string: "#cart li", `<ul id="cart">`. */
void hf_add_ids_in_text(hf_map *names, hf_text text);

/* A server puts its data into a page's inline scripts, and a program into what it evaluates. */
bool hf_script_may_embed_data(const hf_graph *graph, uint32_t script);

#endif
