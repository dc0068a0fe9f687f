/*
 * All that heapflame knows about one cause of leaks. To add a cause, give it a line in HF_CAUSES,
 * and a descriptor beside its recognizer in causes/. Without the descriptor the program does not
 * link, and tests/unit/causes.c fails if a part of it is missing.
 */
#ifndef HF_HEAPSNAP_LEAKS_CAUSE_H
#define HF_HEAPSNAP_LEAKS_CAUSE_H

#include "heapsnap/leaks/inspection.h"

typedef enum {
    HF_CAUSE_RETAINS = 1, /* it says how entries are held: as listeners, in a chain */
    HF_CAUSE_WEIGHS,      /* it says what makes them large: detached elements, pinned strings */
    HF_CAUSE_IS_GIVEN,    /* whoever makes the finding sets it, so it has no recognizer */
} hf_cause_role;

/* Whether the cause fits. If so, it fills in *out, and may give the holder a more telling name. */
typedef bool hf_recognizer(hf_cause_facts *out, hf_inspection *inspection);

/* Adds the statements that may add to the holder. */
typedef void hf_source_search(hf_spots *out, const hf_inspection *inspection);

/* The tracer watches the holder's own objects, which is all that it takes outside the browser. */
#define HF_NO_HOOK ""

/* The finding's first line says it all. */
#define HF_NO_SENTENCE ""

typedef struct {
    const char *code; /* as scripts know it */
    hf_cause_role role;
    hf_recognizer *recognize;
    hf_source_search *search; /* of a cause that retains */

    /* For what a browser holds: a group of its functions in record/trace/heapflame-hooks.js. */
    const char *hook;

    /*
     * answers/findings/ fills these in. {count}, {size}, {subject} and {noun} stand for the cause's
     * facts, and {function} for the finding's callback. A part in [brackets] is left out if a fact
     * in it is unknown.
     */
    const char *sentence;
    const char *fix;

    /* The rest are optional. */
    const char *registrars; /* the calls that are given a function to keep, as in " on once " */
    const char *entry, *entries; /* what to call one entry, and several */
    hf_text (*find_maker)(
        const hf_inspection *inspection); /* a file of the package that makes entries */
} hf_cause_descriptor;

#define HF_CAUSE(name, descriptor) extern const hf_cause_descriptor descriptor;
HF_CAUSES(HF_CAUSE)
#undef HF_CAUSE

const hf_cause_descriptor *hf_describe_cause(hf_cause cause);

#endif
