#include "heapsnap/series/stopping.h"

/* For a program that runs by itself: */

/* Shorter intervals would miss a leak that a timer fills every few seconds. */
static const double clean_interval_seconds = 4.5;
/* Nothing that merely warms up grows steadily through two intervals of this length. */
static const double convincing_interval_seconds = 15;

enum {
    LOOKS_FOR_LEAK = 2,
    LOOKS_FOR_SUSPECT = 4,
    LOOKS_FOR_LATECOMERS = 4, /* a program that keeps starting processes always has one */
};

/* For a suite of test files: */

enum {
    LOOKS_FOR_LEAK_IN_FILES =
        3,                     /* the first is over two files, in which much is still warming up */
    CLEAN_INTERVAL_FILES = 16, /* files differ, and only some of them may leak */
};

/* For a piece of work that a test repeats: */

enum {
    CONVINCING_CALLS = 1000, /* a small cache has filled by then */
    CONVINCING_SLOW_CALLS = 90,
    MOST_LOOKS = 8,
    MOST_GAIN_BYTES = 16000000, /* in one interval, to keep the snapshots small */
};

static const double slow_interval_seconds = 2;
static const double most_lengthening = 3;
static const double least_lengthening = 1.5;

static const hf_next_move stop = {HF_MOVE_STOP, 1};
static const hf_next_move give_up = {HF_MOVE_GIVE_UP, 1};
static const hf_next_move slide = {HF_MOVE_SLIDE, 1};
static const hf_next_move widen = {HF_MOVE_WIDEN, 2};

/* An array grows by half at a time, so one that fills steadily can rest for a third of its life. */
static bool is_long_enough_for_clean(const hf_look *look)
{
    return look->interval_seconds >= clean_interval_seconds &&
           2 * look->interval_seconds >= look->seconds_before;
}

static hf_next_move next_for_program(const hf_look *look)
{
    hf_next_move other = look->last_move == HF_MOVE_SLIDE ? widen : slide;
    if (look->snapshot_count < HF_WINDOW_SIZE)
        return slide;
    if (look->widening > 0 && look->verdict != HF_SERIES_LEAK)
        return widen;
    if (look->verdict == HF_SERIES_SUSPECT)
        return look->agreeing_looks >= (look->grows_outside ? LOOKS_FOR_LEAK : LOOKS_FOR_SUSPECT)
                   ? stop
                   : other;
    if (!look->is_settled)
        return other;
    /* The first window may lie in the warm-up, however long that took on a busy machine. */
    bool is_convincing =
        look->earlier_looks > 0 && look->interval_seconds >= convincing_interval_seconds;
    if (look->verdict == HF_SERIES_LEAK)
        return look->agreeing_looks >= LOOKS_FOR_LEAK || is_convincing ? stop : slide;
    if (look->has_latecomer && look->earlier_looks < LOOKS_FOR_LATECOMERS)
        return slide;
    return is_long_enough_for_clean(look) ? stop : widen;
}

/* Two longer intervals, if time and memory allow. A cache that was still filling stops in those. */
static hf_next_move lengthen(const hf_look *look)
{
    double affordable = (look->seconds_left / 2 - look->look_seconds) / look->interval_seconds;
    double fitting = (double)MOST_GAIN_BYTES / (double)HF_MAX(look->last_gain_bytes, 1);
    double factor = HF_MIN(most_lengthening, HF_MIN(affordable, fitting));
    return factor >= least_lengthening ? (hf_next_move){HF_MOVE_RESTART, factor} : slide;
}

static hf_next_move next_for_calls(const hf_look *look)
{
    bool is_whole = look->snapshot_count >= HF_WINDOW_SIZE;
    if (look->is_settled && (is_whole || look->verdict == HF_SERIES_CLEAN))
        return stop;
    if (is_whole)
        return look->earlier_looks + 1 >= MOST_LOOKS ? give_up : lengthen(look);
    bool is_convincing = look->interval_calls >= CONVINCING_CALLS ||
                         (look->interval_calls >= CONVINCING_SLOW_CALLS &&
                          look->interval_seconds >= slow_interval_seconds);
    bool needs_no_more = look->verdict == HF_SERIES_CLEAN || (look->earlier_looks && is_convincing);
    return needs_no_more ? slide : lengthen(look);
}

/* A suite may end at any file, so its intervals start short, to have a verdict early. */
static hf_next_move next_for_files(const hf_look *look)
{
    if (look->snapshot_count < HF_WINDOW_SIZE)
        return slide;
    if (look->verdict == HF_SERIES_CLEAN)
        return look->is_settled && look->interval_files >= CLEAN_INTERVAL_FILES ? stop : widen;
    if (look->interval_files == 1)
        return widen;
    if (look->verdict == HF_SERIES_LEAK && look->is_settled)
        return look->agreeing_looks >= LOOKS_FOR_LEAK_IN_FILES ? stop : slide;
    return look->last_move == HF_MOVE_SLIDE ? widen : slide;
}

/* Samples cannot see a cache's bound, so growth gets time to level off, while memory lasts. */
static hf_next_move next_for_samples(const hf_look *look)
{
    bool is_leak = look->verdict == HF_SERIES_LEAK;
    double least_seconds = look->patience_seconds / (is_leak || look->creeps ? 1 : 2);
    bool has_lasted = look->seconds_before + 2 * look->interval_seconds >= least_seconds;
    bool is_urgent = is_leak && look->seconds_to_limit < least_seconds;
    bool is_confirmed =
        look->agreeing_looks >= LOOKS_FOR_LEAK || (has_lasted && !look->earlier_looks);
    return look->is_settled && is_confirmed && (has_lasted || is_urgent) ? stop : slide;
}

hf_next_move hf_choose_move(const hf_look *look)
{
    if (look->patience_seconds > 0)
        return next_for_samples(look);
    if (look->interval_files)
        return next_for_files(look);
    if (look->interval_calls)
        return next_for_calls(look);
    hf_next_move next = next_for_program(look);
    double seconds_left = look->widening > 0 ? look->seconds_for_slow_growth : look->seconds_left;
    bool fits = next.move == HF_MOVE_STOP || look->interval_seconds * next.factor <= seconds_left;
    return fits ? next : give_up;
}
