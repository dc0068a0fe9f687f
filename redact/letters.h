/*
 * V8 has one string for each letter, at a known place in a table. So the references to them spell
 * out a text that was built by `token += letter` or split into an array, whatever their names.
 */
#ifndef HF_REDACT_LETTERS_H
#define HF_REDACT_LETTERS_H

#include "heapsnap/graph.h"

/*
 * Points the references that spell a text at one letter. A retained size may then gain or lose
 * the few bytes of a letter that nothing else holds.
 */
void hf_hide_letters(hf_graph *graph);

#endif
