#include "record/sampling/poll_log.h"

#include <math.h>
#include <stdlib.h>

static const double least_gap_seconds = 4;
static const double usual_gap_seconds = 300;
/* A poll is a full collection. The program runs so many times as long between two: */
static const double least_gap_in_pauses = 8;
static const double usual_gap_in_pauses = 250;
static const double gap_share_of_age = 1.0 / 8;

/* The window is this share of the time so far, which leaves the warm-up behind. */
static const double window_share = 0.6;
/* A longer window would be slow to notice a leak that starts late, so this one is judged too. */
static const double recent_window_seconds = 90 * 60;
/* Most caches of a service are full within an hour. */
static const double filling_seconds = 80 * 60;

hf_sampling_plan hf_brief_sampling_plan(hf_survivor_options judging)
{
    return (hf_sampling_plan){16 << 10, false, judging};
}

hf_sampling_plan hf_endless_sampling_plan(hf_survivor_options judging)
{
    judging.patience_seconds = filling_seconds;
    return (hf_sampling_plan){128 << 10, true, judging};
}

double hf_poll_log_seconds(const hf_poll_log *log)
{
    return log->polls.count ? (double)HF_LAST(&log->polls).time_ms / 1000 : 0;
}

double hf_poll_gap_seconds(const hf_poll_log *log, const hf_sampling_plan *plan)
{
    /* One slow answer may only mean that the thread was blocked. */
    double pause_seconds =
        log->polls.count > 1 ? HF_MIN(log->pauses[0], log->pauses[1]) : log->pauses[1];
    double least = HF_MAX(least_gap_seconds, least_gap_in_pauses * pause_seconds);
    double usual = HF_MAX(usual_gap_seconds, usual_gap_in_pauses * pause_seconds);
    double by_age = plan->slows_down ? gap_share_of_age * hf_poll_log_seconds(log) : 0;
    return HF_MAX(least, HF_MIN(by_age, usual));
}

void hf_poll_log_clear(hf_poll_log *log)
{
    for (size_t i = 0; i < log->polls.count; i++)
        hf_free(log->polls.items[i].text);
    hf_free(log->polls.items);
    hf_sampling_run_clear(&log->run);
    hf_sampled_heap_clear(&log->survivors);
    *log = (hf_poll_log){0};
}

/* Thinning */

/* The inner one whose loss leaves the smallest gap for its age. */
static size_t most_dispensable(const int64_t *times, size_t count)
{
    size_t best = 1;
    double least = INFINITY;
    for (size_t i = 1; i + 1 < count; i++) {
        double gap = (double)(times[i + 1] - times[i - 1]) / (double)(times[count - 1] - times[i]);
        best = gap < least ? i : best;
        least = HF_MIN(least, gap);
    }
    return best;
}

static void thin_marks(hf_marks *marks)
{
    int64_t times[HF_MOST_MARKS + 1];
    if (marks->count <= HF_MOST_MARKS)
        return;
    for (size_t i = 0; i < HF_COUNT(times); i++)
        times[i] = marks->items[i].time_ms;
    size_t i = most_dispensable(times, HF_COUNT(times));
    memmove(&marks->items[i], &marks->items[i + 1], (--marks->count - i) * sizeof(hf_mark));
}

static void thin_polls(hf_poll_log *log)
{
    int64_t times[HF_MOST_POLLS + 1];
    hf_kept_poll *polls = log->polls.items;
    if (log->polls.count <= HF_MOST_POLLS)
        return;
    for (size_t i = 0; i < HF_COUNT(times); i++)
        times[i] = polls[i].time_ms;
    size_t i = most_dispensable(times, HF_COUNT(times));
    hf_free(polls[i].text);
    memmove(&polls[i], &polls[i + 1], (--log->polls.count - i) * sizeof(hf_kept_poll));
}

/* Judging */

static size_t nearest_poll(const hf_poll_log *log, int64_t time_ms, size_t first, size_t last)
{
    size_t best = first;
    for (size_t i = first; i <= last; i++)
        if (llabs(log->polls.items[i].time_ms - time_ms) <
            llabs(log->polls.items[best].time_ms - time_ms))
            best = i;
    return best;
}

/* Replaces the log's verdict, unless that is graver and `is_rival`. */
static hf_status judge_window(hf_poll_log *log, double seconds, bool is_rival,
                              const hf_sampling_plan *plan, hf_error *err)
{
    size_t last = log->polls.count - 1;
    int64_t now_ms = log->polls.items[last].time_ms;
    size_t middle = nearest_poll(log, now_ms - (int64_t)(seconds * 1000 / 2), 1, last - 1);
    int64_t first_ms = 2 * log->polls.items[middle].time_ms - now_ms; /* for equal halves */
    size_t window[HF_POLL_COUNT] = {nearest_poll(log, first_ms, 0, middle - 1), middle, last};
    hf_sampled_heap survivors = {0};
    hf_status status = HF_OK;
    for (size_t i = 0; status == HF_OK && i < HF_POLL_COUNT; i++)
        status = hf_profile_poll_parse(&survivors.polls[i],
                                       hf_text_of(log->polls.items[window[i]].text), err);
    if (status == HF_OK)
        hf_sampled_heap_judge(&survivors, &plan->judging);
    if (status != HF_OK || (is_rival && survivors.verdict <= log->survivors.verdict)) {
        hf_sampled_heap_clear(&survivors);
        return status;
    }
    hf_sampled_heap_clear(&log->survivors);
    log->survivors = survivors;
    memcpy(log->window, window, sizeof window);
    return HF_OK;
}

static hf_status judge(hf_poll_log *log, const hf_sampling_plan *plan, hf_error *err)
{
    hf_series_verdict before = log->survivors.verdict;
    double seconds = window_share * hf_poll_log_seconds(log);
    hf_status status = judge_window(log, seconds, false, plan, err);
    if (status == HF_OK && seconds > recent_window_seconds)
        status = judge_window(log, recent_window_seconds, true, plan, err);
    log->has_verdict = status == HF_OK;
    log->agreeing_polls = log->survivors.verdict == before ? log->agreeing_polls + 1 : 1;
    return status;
}

hf_status hf_poll_log_add(hf_poll_log *log, hf_text profile, hf_mark mark, double pause_seconds,
                          const hf_sampling_plan *plan, hf_error *err)
{
    hf_profile_poll poll;
    hf_status status = hf_profile_poll_parse(&poll, profile, err);
    hf_marks *marks = &log->run.marks;
    hf_mark before = marks->count ? HF_LAST(marks) : (hf_mark){0};
    mark.ordinal = HF_MAX(before.ordinal, hf_highest_ordinal(&poll));
    mark.time_ms = HF_MAX(before.time_ms + 1, mark.time_ms);
    hf_profile_poll_clear(&poll);
    if (status != HF_OK)
        return status;
    log->pauses[0] = log->pauses[1];
    log->pauses[1] = pause_seconds;
    log->run.interval_bytes = plan->interval_bytes;
    HF_PUSH(marks, mark);
    thin_marks(marks);
    hf_sink text = {0};
    hf_profile_poll_write(&text, &log->run, profile);
    HF_PUSH(&log->polls, (hf_kept_poll){mark.time_ms, hf_sink_take(&text)});
    thin_polls(log);
    return log->polls.count < HF_POLL_COUNT ? HF_OK : judge(log, plan, err);
}
