/*
 * Which names may be shared. V8 does not tell `user.email` from `users[email]`, and no spelling
 * does, so a name is taken for data unless there is evidence that it is the program's own.
 * docs/privacy.md lists the evidence, and what can still show.
 */
#ifndef HF_HEAPSNAP_NAMES_NAMES_H
#define HF_HEAPSNAP_NAMES_NAMES_H

#include "heapsnap/graph.h"

/*
 * Searches the graph on the first call, from whichever thread. The functions below call it, so ask
 * nothing here until source maps have renamed what they will.
 */
const hf_own_names *hf_find_own_names(const hf_graph *graph);

/* For a text that a program may have computed: an event's name, or an element's id. */
bool hf_is_own_name(const hf_graph *graph, hf_text name);

/* For the name of a property's edge, which may be an accessor's or a symbol's. */
bool hf_is_own_key(const hf_graph *graph, hf_text name);

/* Only whether a programmer could have written such a name, without evidence that one has. */
bool hf_is_spelled_as_key(hf_text name);

/* For a class or a component. A name such as "Connect(App)" or "Intl.Locale" goes by its words. */
bool hf_is_own_class(const hf_graph *graph, hf_text name);

#endif
