/* What the engine, Node, browsers and test runners keep by design, and what bounds it. */
#ifndef HF_HEAPSNAP_VERDICT_KNOWN_H
#define HF_HEAPSNAP_VERDICT_KNOWN_H

#include "heapsnap/owners/files.h"

typedef enum {
    HF_BOUND_ALWAYS,  /* it is never the program's leak */
    HF_BOUND_WARM_UP, /* it ends when all the code has run */
    HF_BOUND_LOAD,    /* it outlasts requests, but follows their number */
    HF_BOUND_EXPIRY,  /* it ends by itself, though it may outlast an interval */
    HF_BOUND_ENTRIES, /* it stops at `most_entries` */
    HF_BOUND_TESTS,   /* it ends with the tests; elsewhere the same code can leak */
} hf_known_bound;

typedef struct {
    const char *code;   /* for scripts */
    const char *name;   /* for people */
    const char *reason; /* why it is not counted */
    hf_known_bound bound;
    int64_t most_entries;
    /* It is recognized in these ways, of which any may be NULL: */
    bool (*has_frame)(hf_frame frame); /* a frame, with all below it */
    bool (*has_entries)(hf_frame holder, hf_frame entries);
    bool (*has_writer)(hf_text path); /* the file of the statement that adds to a holder */
} hf_known_case;

/* No frame tells this one: see heapsnap/generations/. */
extern const hf_known_case hf_finished_realms_case;

/* Whether these are the files of Jest, Vitest or Node's own runner, or of one of their workers. */
bool hf_runs_tests(const hf_files *files);

/* These return NULL if no case fits. */
const hf_known_case *hf_known_case_of(hf_frame frame);
const hf_known_case *hf_known_case_of_entries(hf_frame holder, hf_frame entries);
const hf_known_case *hf_known_case_of_writer(hf_text path);

static inline bool hf_is_bound_by(const hf_known_case *known, hf_known_bound bound)
{
    return known && known->bound == bound;
}

static inline bool hf_follows_load(const hf_known_case *known)
{
    return hf_is_bound_by(known, HF_BOUND_LOAD) || hf_is_bound_by(known, HF_BOUND_EXPIRY);
}

#endif
