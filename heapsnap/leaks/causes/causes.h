/*
 * What the recognizers of causes share. A class counts only if it comes from
 * where the real one does: an app may well have a Timeout or a Module of its own.
 */
#ifndef HF_HEAPSNAP_LEAKS_CAUSES_CAUSES_H
#define HF_HEAPSNAP_LEAKS_CAUSES_CAUSES_H

#include "heapsnap/leaks/places/places.h"
#include "heapsnap/source/uses.h"

typedef bool hf_frame_test(hf_frame frame);

/* The first of the frames that passes the test, or HF_NONE. */
uint32_t hf_first_frame(const hf_inspection *inspection, const hf_indexes *frames,
                        hf_frame_test *test);

/* The same among the entries and the frames just inside them. */
uint32_t hf_first_entry_frame(const hf_inspection *inspection, hf_frame_test *test);

/* Whether most of the leak's bytes are in the frame. False for HF_NONE. */
bool hf_is_dominant(const hf_inspection *inspection, uint32_t frame);

/* Counts the frame's objects as the cause's. False, and nothing set, for HF_NONE. */
bool hf_count_for_cause(hf_cause_facts *out, const hf_inspection *inspection, uint32_t frame);

/* Takes over the text. */
void hf_rename_holder(hf_inspection *inspection, char *name);

#endif
