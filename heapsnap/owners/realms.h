/*
 * A test runner loads the same files into a new realm for each test file. When those realms pile
 * up, the question is what holds them, so nothing in them may be an anchor.
 */
#ifndef HF_HEAPSNAP_OWNERS_REALMS_H
#define HF_HEAPSNAP_OWNERS_REALMS_H

#include "heapsnap/owners/program.h"

/*
 * Fills in `finished_realms` of the program's scopes, with each realm that has a file in common
 * with another and none of whose code is running. Returns the set of files that only those have
 * loaded, which the caller clears.
 */
hf_map hf_mark_finished_realms(hf_program *program);

#endif
