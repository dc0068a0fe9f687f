/* Several owner trees as one, so that each holder has a size in every snapshot. */
#ifndef HF_HEAPSNAP_COMPARE_HISTORY_H
#define HF_HEAPSNAP_COMPARE_HISTORY_H

#include "base/bits.h"
#include "base/matrix.h"
#include "heapsnap/compare/emptied.h"
#include "heapsnap/compare/packed_tree.h"

/* What the newest snapshot's ids tell. All is NULL where they cannot be compared. */
typedef struct {
    /* Of what is in the newest snapshot, how much each one had already. */
    hf_matrix *bytes, *objects;
    hf_matrix *object_totals, *byte_totals;
    int64_t *own_undated; /* per frame: objects whose ids say nothing of their age */
    /* Per frame, with its descendants: */
    int64_t *undated;
    int64_t *largest_new; /* the bytes of the largest value that only the newest snapshot has */
    /* Per frame: its objects in the snapshot before the last that were in the one before that too.
     * NULL if that is unknown. */
    int64_t *aged;
    uint64_t previous_last_id; /* a higher one is of an object that only the newest snapshot has */
} hf_survival;

typedef struct {
    hf_profile *tree; /* frames alone, with the locations of the newest tree that has each */
    size_t count;
    uint32_t **node_of; /* per owner tree and node: its node in `tree` */
    /* Each matrix has a row for each frame and a column for each snapshot. */
    hf_matrix *bytes, *objects;             /* without descendants */
    hf_matrix *byte_totals, *object_totals; /* as hf_history_data_totals gives them */
    hf_matrix *lengths; /* of collections of numbers; NULL or 0 where they are unknown */
    hf_survival survival;
} hf_history;

/* Lines up the owner trees, which are oldest first and stay the caller's. */
hf_history hf_history_new(const hf_packed_tree *owners, size_t count, bool same_ids);
void hf_history_clear(hf_history *history);

static inline bool hf_has_lengths(const hf_history *history, uint32_t node)
{
    return history->lengths && hf_matrix_row(history->lengths, node)[0];
}

/* The DOM's nodes, and Node's native objects, have ids that tell no age. */
bool hf_is_frame_dated(const hf_history *history, uint32_t node);

/* The same, also of the frame's own objects: the browser's may each hold many that have an age. */
bool hf_are_entries_dated(const hf_history *history, uint32_t node);

/*
 * Makes these frames count, in each earlier snapshot, only what is still in the newest. It is
 * unknown which of the last interval's new objects will stay, so this assumes as many as stayed
 * from the interval before. There are at least three snapshots.
 */
void hf_history_keep_survivors(hf_history *history, const hf_bits *frames);

/* Takes room that is not in use off the sizes of one snapshot. */
void hf_history_leave_out(hf_history *history, size_t snapshot, const hf_spare_rooms *rooms);

/* Compiled code and hidden classes, which come and go as the engine pleases. */
static inline bool hf_is_code_frame(hf_frame frame)
{
    return frame.type == HF_FRAME_CODE || frame.type == HF_FRAME_SHAPES;
}

/* Totals with descendants, but without code, of `bytes` or `objects`. The caller frees them. */
hf_matrix *hf_history_data_totals(const hf_history *history, const hf_matrix *own);

#endif
