/*
 * Works out from the files themselves which snapshots are of one thread of one process, and in what
 * order they were taken. Each file is read once, and only its owner tree is kept, packed.
 */
#ifndef HF_HEAPSNAP_SERIES_SURVEY_H
#define HF_HEAPSNAP_SERIES_SURVEY_H

#include "base/error.h"
#include "heapsnap/compare/emptied.h"
#include "heapsnap/compare/identity.h"
#include "heapsnap/compare/lengths.h"
#include "heapsnap/compare/survival.h"
#include "heapsnap/generations/generations.h"

typedef struct {
    /* Succeeds with NULL for a stack profile. */
    hf_status (*read)(hf_heap **out, const void *context, const char *path, hf_error *err);
    const void *context;
    unsigned needs; /* what else to compute of a series' newest heap */
} hf_heap_reader;

/* What is kept of one snapshot. */
typedef struct {
    const char *path;
    int64_t total_bytes;
    int64_t native_bytes; /* the part of that which is outside V8's own heap */
    hf_fingerprint fingerprint;
    hf_aged aged; /* by the nearest older one that had been read */
    hf_spare_rooms spare_room;
    hf_lengths lengths;
    hf_realm_census realms;
    hf_packed_tree owners;
    hf_heap *heap; /* NULL unless it was read last, or came from a pipe */
} hf_digest;

typedef struct {
    HF_ARRAY(hf_digest) snapshots; /* oldest first */
    bool same_process;
    bool reordered; /* they were given in another order */
} hf_sequence;

/* Whether ids tell the order of the snapshots, and the age of each object. */
static inline bool hf_is_dated(const hf_sequence *sequence)
{
    return sequence->same_process && sequence->snapshots.items[0].fingerprint.last_id;
}

typedef enum {
    HF_LEFT_OUT_UNREADABLE,
    HF_LEFT_OUT_NAMES_LOST,
    HF_LEFT_OUT_COPY,
    HF_LEFT_OUT_ALONE, /* the only snapshot of its process or thread */
} hf_left_out_reason;

typedef struct {
    const char *path;
    hf_left_out_reason reason;
    hf_error *error; /* of an unreadable file */
} hf_left_out;

typedef struct {
    HF_ARRAY(hf_sequence) sequences; /* each of two snapshots or more */
    HF_ARRAY(hf_left_out) left_out;
    hf_tree_pool *pool; /* of all the snapshots' owner trees */
    bool has_profiles;  /* the first file that could be read is a profile, so the survey stopped */
} hf_survey;

/*
 * A damaged file is left out; one that cannot be opened is an error. Snapshots that are each of
 * another process are one sequence, in the order given. The caller clears *out, before `paths`.
 */
hf_status hf_survey_files(hf_survey *out, const hf_names *paths, hf_heap_reader reader,
                          hf_error *err);
void hf_survey_clear(hf_survey *survey);

/*
 * Makes `aged` of the snapshot before the last true of its real predecessor, or else empty. That
 * takes another reading if the files came in the wrong order.
 */
hf_status hf_settle_aged(hf_sequence *sequence, hf_heap_reader reader, hf_error *err);

/* With its owners and the reader's needs. The caller frees *out, which is NULL on failure. */
hf_status hf_read_heap_again(hf_heap **out, const hf_digest *digest, hf_heap_reader reader,
                             hf_error *err);

#endif
