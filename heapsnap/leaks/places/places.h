/* The parts of hf_find_places. A `head` is the step whose slot names the holder, or HF_NONE. */
#ifndef HF_HEAPSNAP_LEAKS_PLACES_PLACES_H
#define HF_HEAPSNAP_LEAKS_PLACES_PLACES_H

#include "heapsnap/leaks/cause.h"
#include "heapsnap/source/writers.h"

/* places.c */

/* The step whose slot names the holder. HF_NONE if the path leads into the middle of a list. */
uint32_t hf_head_step(const hf_inspection *q);

/* Notes a stale file in the finding. The spot, which may be none, gives the function's name. */
hf_place hf_place_of_line(const hf_inspection *q, hf_line line, hf_spot spot);

/* The spots' distinct lines; none if any is in doubt, or if they are over `most`. Empties spots. */
hf_places hf_lines_of(const hf_inspection *q, hf_spots *spots, size_t most);

/* Where the node's function or class is defined. It leaves *out as it is for HF_NONE. */
void hf_define(hf_definition *out, const hf_inspection *q, uint32_t node);

/* A suspended call has no place of its own, and nor has a bound function. */
uint32_t hf_function_behind(const hf_graph *graph, uint32_t node);

/* declaration.c */

/* Where the variable is declared that the step's slot is. The token may be HF_NONE. */
hf_spot hf_declaration_at(const hf_inspection *q, uint32_t step);

/* The nearest step, from this one up, whose slot is declared in code of this kind; or HF_NONE. */
uint32_t hf_nearest_declared(const hf_inspection *q, uint32_t step, hf_frame_kind kind);

/* The file of the nearest code above the step that is the app's or a package's; or empty text. */
hf_text hf_nearest_file(const hf_inspection *q, uint32_t step);

/* The file of the first class or function in the entries, if that is a package's; or empty text. */
hf_text hf_contents_file(const hf_inspection *q);

/* additions.c */

void hf_find_additions(const hf_inspection *q);

/* The searches that causes share. */
hf_source_search hf_search_container;     /* for writes to the collection or the string */
hf_source_search hf_search_holder;        /* the same, or for the assignments that link a chain */
hf_source_search hf_search_registrations; /* for the registrar that is given the callback */
hf_source_search hf_search_nothing;       /* where too many statements could add */

/*
 * The calls that are given the function; only those in a list like " on once ", unless it is NULL.
 */
void hf_find_function_handovers(hf_spots *out, const hf_inspection *q, uint32_t function,
                                const char *callees);

/* bound.c */

/* `step` is what grows, and is `depth` lookups inside the holder that has these mentions. */
void hf_find_bound(const hf_inspection *q, uint32_t step, const hf_spots *mentions, unsigned depth);

/* authors.c */

/* Whose code leads there: the app's nearest line, the package, and where the app uses that. */
void hf_find_authors(const hf_inspection *q, uint32_t head);

#endif
