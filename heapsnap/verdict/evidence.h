/*
 * What was measured of one holder over a series. A row has numbers and no frames, so anything that
 * has a size over time can be judged by the same rules.
 */
#ifndef HF_HEAPSNAP_VERDICT_EVIDENCE_H
#define HF_HEAPSNAP_VERDICT_EVIDENCE_H

#include "base/trend.h"
#include "heapsnap/verdict/known.h"

/* One quantity, with a value for each snapshot, oldest first. */
typedef struct {
    const int64_t *present; /* NULL if the holder has no such quantity */
    const int64_t *lasting; /* how much of that is still in the newest; NULL if ages are unknown */
} hf_amounts;

/* How much arrived before this snapshot, in the interval that it ends, and is still there. */
static inline int64_t hf_stayed(hf_amounts amounts, size_t snapshot)
{
    return amounts.lasting[snapshot] - amounts.lasting[snapshot - 1];
}

/* How much of what this snapshot had has left since. */
static inline int64_t hf_left(hf_amounts amounts, size_t snapshot)
{
    return amounts.present[snapshot] - amounts.lasting[snapshot];
}

/* How the holder was singled out. */
typedef enum {
    HF_ROW_OTHER,      /* its size changed, and no part of it keeps growing */
    HF_ROW_PILE,       /* it is the smallest part of the heap that keeps growing */
    HF_ROW_RESIDUE,    /* a pile that counts only the entries that stay among many that do not */
    HF_ROW_TURNOVER,   /* its entries are replaced between snapshots */
    HF_ROW_PASSING,    /* the many entries that a residue leaves out */
    HF_ROW_SPARE_ROOM, /* room in arrays and tables that is not in use */
} hf_row_kind;

typedef struct {
    size_t count;   /* of snapshots: at least two */
    double seconds; /* that the program ran from the first to the last; 0 if that is unknown */
    int64_t calls;  /* of the work in each interval; 0 if that is unknown */
    hf_row_kind kind;

    hf_amounts bytes, objects; /* of the holder and all that is in it */
    hf_amounts entries;        /* the objects that were added to it as such */
    const int64_t *heap_bytes; /* of all the program's data; NULL if that is unknown */
    int64_t undated_objects;   /* in the newest snapshot, whose ids tell no age */
    int64_t largest_new_bytes; /* of one value that only the newest snapshot has */
    /* The entries that are in both of the two snapshots before the newest; -1 if that is unknown.
     */
    int64_t aged_entries;
    int64_t accumulated_bytes; /* gained by parts of the holder from which nothing leaves */
    /* In connections that came after the first snapshot, and have outlasted an interval. */
    int64_t connection_bytes;

    bool is_container;          /* a collection, a string, or many objects in one slot */
    bool is_vague;              /* a file, a package or the engine: there is no variable to blame */
    bool is_ignored;            /* by the user */
    bool has_bound;             /* the source limits its entries, and they are within that limit */
    bool awaits_collection;     /* finalizers empty it, and no collection was forced to run them */
    const hf_known_case *known; /* may be NULL */
} hf_evidence_row;

#endif
