/*
 * When to stop looking at a running program. `diagnose`, `watch` and the assertions obey this.
 *
 * They keep a window of up to three snapshots, evenly spaced. While the verdict is unsure, the
 * window slides, which leaves the warm-up behind, or widens, which lets slow growth stand out:
 *
 *     1 2 3   slides to   2 3 4   which widens to   2 . 4 . 5
 */
#ifndef HF_HEAPSNAP_SERIES_STOPPING_H
#define HF_HEAPSNAP_SERIES_STOPPING_H

#include "heapsnap/series/series.h"

enum { HF_WINDOW_SIZE = 3 };

typedef enum {
    HF_MOVE_STOP,    /* the verdict is sure */
    HF_MOVE_GIVE_UP, /* it is not, and time is short: growth stands, but "No leak" does not */
    HF_MOVE_SLIDE,   /* one more interval; a full window drops its oldest snapshot */
    HF_MOVE_WIDEN,   /* one of twice the length; the window drops its middle snapshot */
    HF_MOVE_RESTART, /* longer ones; the window keeps only its newest snapshot */
} hf_move;

/* All that is known after a look at the window. */
typedef struct {
    size_t snapshot_count; /* that were judged; 0 if no thread had the whole window */
    hf_series_verdict verdict;
    bool is_settled;
    double widening;    /* the factor by which slow growth needs the intervals to grow, or 0 */
    bool has_latecomer; /* a thread that one more snapshot would give a verdict */

    bool grows_outside; /* no holder grows, but threads or malloc's bytes in use do */

    unsigned earlier_looks;
    unsigned agreeing_looks; /* in a row, this one included, that gave this verdict */
    hf_move last_move;

    double interval_seconds;
    int64_t interval_calls;  /* where a test repeats one piece of work; or else 0 */
    uint32_t interval_files; /* where the program is a suite of test files; or else 0 */
    int64_t last_gain_bytes; /* of the largest finding, in the last interval */
    double seconds_before;   /* that the program was watched before the window */
    double seconds_left;
    double seconds_for_slow_growth; /* what is left if slow growth has to be followed */
    double look_seconds;            /* what a snapshot and its verdict take of those */

    /* Where the looks are polls of allocation samples, whose window moves by itself: */
    double patience_seconds; /* that growth is given to level off; or else 0 */
    double seconds_to_limit; /* at the window's rate */
    bool creeps;             /* memory rises, though too few samples show it so far */
} hf_look;

typedef struct {
    hf_move move;
    double factor; /* by which the next interval is longer than the last */
} hf_next_move;

hf_next_move hf_choose_move(const hf_look *look);

#endif
