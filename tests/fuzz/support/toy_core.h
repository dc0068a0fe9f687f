/*
 * The core file of a made-up V8, of some kilobytes, with the layout that reads it. Objects are
 * given by their tagged pointers.
 */
#ifndef HF_TESTS_FUZZ_TOY_CORE_H
#define HF_TESTS_FUZZ_TOY_CORE_H

#include "base/sink.h"
#include "direct/layout/layout.h"

typedef struct toy toy;

/* It starts with a few constants, and nothing that a root holds. */
toy *toy_new(void);
void toy_free(toy *t);

uint64_t toy_smi(uint32_t number);
uint64_t toy_string(toy *t, const char *text);
uint64_t toy_rope(toy *t, uint64_t first, uint64_t second);
uint64_t toy_slice(toy *t, uint64_t parent, uint32_t offset, uint32_t length);
uint64_t toy_array(toy *t, const uint64_t *items, size_t count);

/* A function on line 2 of app.js, whose scope has one variable, `kept`. */
uint64_t toy_function(toy *t, uint64_t name, uint64_t kept);

/* An instance of the class of that name, with one property, `value`. */
uint64_t toy_object(toy *t, const char *class, uint64_t value);

/* `entries` has a key and then its value for each. */
uint64_t toy_weak_map(toy *t, const uint64_t *entries, size_t entry_count);

uint64_t toy_buffer(toy *t, uint64_t address, uint64_t bytes);

/* An array of one of every other kind of object that the reader treats in its own way. */
uint64_t toy_rarities(toy *t);

/* Changes one word of an object. */
void toy_set(toy *t, uint64_t object, size_t word, uint64_t value);

/* Holds an object by a global handle, or in the frame of a running function. */
void toy_hold(toy *t, uint64_t object);
void toy_call(toy *t, uint64_t function, uint64_t local);

void toy_start_collecting(toy *t);

/* The caller frees the sink. */
hf_sink toy_core(const toy *t);

/* Reads a core with the toy's layout. The caller frees *out, which is NULL on failure. */
hf_status toy_read(hf_graph **out, const toy *t, hf_text core, hf_warnings *warnings,
                   hf_error *err);

#endif
