/*
 * When `diagnose` lets the program run, and when it takes a snapshot. The machine may be busy, and
 * traffic uneven, so an interval is measured in what the program has done as well as in time.
 *
 * It does nothing itself, and has no clock: its caller tells it the program's progress.
 */
#ifndef HF_LIVE_PACING_PACE_H
#define HF_LIVE_PACING_PACE_H

#include "heapsnap/series/stopping.h"

/*
 * How much the program has run, in one stretch or in all. The total also has the clock's reading.
 */
typedef struct {
    double seconds;
    int64_t allocated_bytes; /* by all threads; a lower bound */
    int64_t heap_bytes;      /* that their heaps gained */
    uint32_t runs, failures; /* of the work */
} hf_stretch;

typedef struct {
    hf_stretch total;
    bool has_node;    /* a command may build first, and only then start Node */
    bool has_started; /* every thread is past its start */
    bool is_working;  /* a run of the work is under way */
    bool is_blocked;  /* some thread only seems idle */
} hf_progress;

typedef struct {
    uint32_t rounds[HF_WINDOW_SIZE];    /* the numbers of the snapshots, oldest first */
    double ran_seconds[HF_WINDOW_SIZE]; /* until each, without the pauses */
    size_t count;
} hf_window;

/* When an interval ends. Any one of these ends it. */
typedef struct {
    hf_stretch least;     /* the program has done all of this */
    double ample_seconds; /* it has run for this long, however little it did */
    hf_stretch ample;     /* it has done this much more, in less time than `least` asks */
    double most_seconds;  /* time is short; this does not apply to an idle program */
} hf_goal;

typedef enum {
    HF_PACE_WAIT,
    HF_PACE_RUN, /* the work too, if there is any */
    HF_PACE_SNAPSHOT,
    /* These end the watch: */
    HF_PACE_SURE,
    HF_PACE_OUT_OF_TIME,
    HF_PACE_IDLE,
    HF_PACE_WORK_FAILS,
} hf_pace;

typedef struct {
    bool has_work;
    double duration_seconds; /* 0 for the usual limits */
    uint32_t ample_runs; /* of the work, which make a first interval however fast they are; or 0 */
} hf_pace_options;

typedef struct {
    bool has_work;
    enum { HF_STARTING, HF_TRYING_WORK, HF_RUNNING } phase;
    double end_seconds, slow_end_seconds; /* by the clock; pauses put them off */
    double idle_seconds;                  /* the longest wait for the program to do anything */
    double warming_seconds;               /* the longest for each phase of the warm-up */
    double retry_seconds;                 /* by the clock: when failed work is tried again */
    hf_stretch mark;                      /* the totals when the present stretch began */
    hf_stretch warm;                      /* and when the work first succeeded */
    hf_goal goal;
    hf_stretch interval; /* between two snapshots of the window */
    double ran_seconds;
    hf_window window;
    hf_look look;
    hf_move move; /* that the next snapshot completes */
    uint32_t ample_runs;
} hf_pacer;

hf_pacer hf_pacer_start(hf_pace_options options, hf_stretch total);

/* What to do now. */
hf_pace hf_pacer_next(hf_pacer *pacer, hf_progress now);

/* Takes in a snapshot. Gives the round that has left the window, or 0. */
uint32_t hf_pacer_add(hf_pacer *pacer, uint32_t round, hf_stretch before, hf_stretch after);

/* Takes in the verdict on a full window: the first five members of `seen`. */
void hf_pacer_judge(hf_pacer *pacer, hf_look seen);

hf_stretch hf_stretch_since(hf_stretch mark, hf_stretch total);

/* Too little was allocated to tell a leak from none. */
bool hf_stretch_is_idle(hf_stretch stretch);

#endif
