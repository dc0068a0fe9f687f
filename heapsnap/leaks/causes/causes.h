/*
 * Recognizes why entries are kept, and what makes them large. A class counts only if it comes from
 * where the real one does: an app may well have a Timeout or a Module of its own.
 */
#ifndef HF_HEAPSNAP_LEAKS_CAUSES_CAUSES_H
#define HF_HEAPSNAP_LEAKS_CAUSES_CAUSES_H

#include "heapsnap/leaks/inquiry.h"

/* Fills in *out and returns true if the cause fits. It may give the holder a more telling name. */
typedef bool hf_recognizer(hf_cause_facts *out, hf_inquiry *inquiry);

/* runtime.c: Node's, and what browsers have too. */
hf_recognizer hf_cause_timers, hf_cause_emitter_listeners, hf_cause_target_listeners,
    hf_cause_observers, hf_cause_modules, hf_cause_unread_stream, hf_cause_performance_entries,
    hf_cause_console, hf_cause_handles, hf_cause_async_stores;

/* browser.c */
hf_recognizer hf_cause_dom_listeners, hf_cause_animation_frames, hf_cause_attached_dom,
    hf_cause_css_rules, hf_cause_iframes, hf_cause_detached_dom;

/* language.c */
hf_recognizer hf_cause_reactions, hf_cause_promise_chain, hf_cause_weak_values, hf_cause_chain,
    hf_cause_empty_slots, hf_cause_waiting_calls, hf_cause_error_stacks, hf_cause_slices,
    hf_cause_buffer_views;

typedef bool hf_frame_test(hf_frame frame);

/* The first of the frames that passes the test, or HF_NONE. */
uint32_t hf_first_frame(const hf_inquiry *inquiry, const hf_indexes *frames, hf_frame_test *test);

/* The same among the entries and the frames just inside them. */
uint32_t hf_first_entry_frame(const hf_inquiry *inquiry, hf_frame_test *test);

/* Whether most of the leak's bytes are in the frame. False for HF_NONE. */
bool hf_is_dominant(const hf_inquiry *inquiry, uint32_t frame);

/* Sets the cause, and counts the frame's objects for it. False, and nothing set, for HF_NONE. */
bool hf_settle_cause(hf_cause_facts *out, const hf_inquiry *inquiry, hf_cause cause,
                     uint32_t frame);

/* Takes over the text. */
void hf_rename_holder(hf_inquiry *inquiry, char *name);

#endif
