#include "live/sampling/poll_log.h"

#include "heapsnap/series/stopping.h"

#include <math.h>

/* Of an HTTP server that does little but allocate, this takes 1.7% more CPU time. */
enum { ENDLESS_INTERVAL_BYTES = 256 << 10, BRIEF_INTERVAL_BYTES = 16 << 10 };

static const double least_gap_seconds = 4;
static const double first_gap_seconds = 45;
static const double usual_gap_seconds = 300;
/* A poll is a full collection. The program runs so many times as long between two: */
static const double least_gap_in_pauses = 8;
static const double usual_gap_in_pauses = 500;
/* With larger gaps, no three polls would be evenly spaced. */
static const double gap_share_of_age = 1.0 / 2;

/*
 * Shares of the room that a heap had left at its last ordinary poll. V8 collects before garbage has
 * taken half of it, so more is growth. That is then looked at in three even steps.
 */
static const double first_look_share = 0.6;
static const double look_step_share = 0.15;

/* The window is this share of the time so far, which leaves the warm-up behind. */
static const double window_share = 0.6;
/* A longer window would be slow to notice a leak that starts late, so this one is judged too. */
static const double recent_window_seconds = 90 * 60;
/* Most caches of a service are full within an hour. */
static const double filling_seconds = 80 * 60;

/* The final answer of a watch needs as much evidence as that of a diagnosis. */
static const double endless_patience_seconds = 60;

hf_sampling_plan hf_brief_sampling_plan(hf_survivor_options judging, double duration_seconds)
{
    return (hf_sampling_plan){BRIEF_INTERVAL_BYTES, 0, duration_seconds / 2, judging};
}

hf_sampling_plan hf_endless_sampling_plan(hf_survivor_options judging, double duration_seconds)
{
    judging.patience_seconds = filling_seconds;
    return (hf_sampling_plan){ENDLESS_INTERVAL_BYTES,
                              HF_MIN(first_gap_seconds, duration_seconds / HF_POLL_COUNT),
                              endless_patience_seconds, judging};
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
    if (plan->first_gap_seconds == 0)
        return least;
    double age = hf_poll_log_seconds(log);
    /* A large heap would wait too long for its first verdict, so its first polls cost more. */
    double by_cost =
        HF_MIN(usual_gap_in_pauses * pause_seconds, HF_MAX(plan->first_gap_seconds, age));
    return HF_MAX(HF_MAX(least, by_cost), HF_MIN(gap_share_of_age * age, usual_gap_seconds));
}

static int64_t live_bytes(const hf_poll_log *log)
{
    return log->run.marks.count ? HF_LAST(&log->run.marks).heap_bytes : 0;
}

static int64_t share_of_room(const hf_poll_log *log, double share)
{
    return (int64_t)(share * (double)(log->run.heap_limit_bytes - live_bytes(log)));
}

bool hf_wants_last_look(const hf_poll_log *log, int64_t used_bytes)
{
    int64_t step_bytes =
        log->filling.step_bytes ? log->filling.step_bytes : share_of_room(log, first_look_share);
    return step_bytes > 0 &&
           used_bytes >= live_bytes(log) + log->filling.garbage_bytes + step_bytes;
}

bool hf_poll_log_is_sure(const hf_poll_log *log, const hf_sampling_plan *plan)
{
    if (!log->has_verdict)
        return false;
    const hf_sampled_heap *s = &log->survivors;
    hf_look look = {HF_POLL_COUNT,
                    s->verdict,
                    s->is_settled,
                    .earlier_looks = log->verdict_count - 1,
                    .agreeing_looks = log->agreeing_polls,
                    .interval_seconds = s->seconds / 2,
                    .seconds_before = hf_poll_log_seconds(log) - s->seconds,
                    .patience_seconds = plan->patience_seconds,
                    .seconds_to_limit = hf_seconds_to_limit(s),
                    .creeps = hf_unexplained_bytes(s) >= 2 * s->policy.floor_bytes};
    return hf_choose_move(&look).move == HF_MOVE_STOP;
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

/* The newest poll and two others, which span about so long. Even halves count for more. */
static void choose_window(size_t *out, const hf_poll_log *log, double seconds)
{
    const hf_kept_poll *polls = log->polls.items;
    size_t last = log->polls.count - 1;
    double least = INFINITY;
    for (size_t middle = 1; middle < last; middle++)
        for (size_t first = 0; first < middle; first++) {
            double early = (double)(polls[middle].time_ms - polls[first].time_ms) / 1000;
            double late = (double)(polls[last].time_ms - polls[middle].time_ms) / 1000;
            double misfit = fabs(log2((early + late) / seconds)) + 2 * fabs(log2(early / late));
            if (misfit < least)
                memcpy(out, (size_t[]){first, middle, last}, HF_POLL_COUNT * sizeof *out);
            least = HF_MIN(least, misfit);
        }
}

/* Replaces the log's verdict, unless that is graver and `is_rival`. */
static hf_status judge_window(hf_poll_log *log, double seconds, bool is_rival,
                              const hf_sampling_plan *plan, hf_error *err)
{
    size_t window[HF_POLL_COUNT] = {0};
    choose_window(window, log, seconds);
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
    /* A heap that has filled within minutes is all work in flight to a longer window. */
    int64_t looks_ms =
        HF_LAST(&log->polls).time_ms - log->polls.items[log->polls.count - HF_POLL_COUNT].time_ms;
    if (status == HF_OK && log->filling.step_bytes)
        status = judge_window(log, (double)looks_ms / 1000, true, plan, err);
    log->has_verdict = status == HF_OK;
    log->verdict_count++;
    log->agreeing_polls = log->survivors.verdict == before ? log->agreeing_polls + 1 : 1;
    return status;
}

static void note_filling(hf_poll_log *log, hf_poll_reply reply)
{
    int64_t step_bytes =
        log->filling.step_bytes ? log->filling.step_bytes : share_of_room(log, look_step_share);
    log->filling.step_bytes = reply.filled_bytes ? step_bytes : 0;
    log->filling.garbage_bytes = HF_MAX(reply.filled_bytes - reply.mark.heap_bytes, 0);
}

hf_status hf_poll_log_add(hf_poll_log *log, hf_poll_reply reply, const hf_sampling_plan *plan,
                          hf_error *err)
{
    hf_profile_poll poll;
    hf_status status = hf_profile_poll_parse(&poll, reply.profile, err);
    hf_mark mark = reply.mark;
    hf_marks *marks = &log->run.marks;
    hf_mark before = marks->count ? HF_LAST(marks) : (hf_mark){0};
    mark.ordinal = HF_MAX(before.ordinal, hf_highest_ordinal(&poll));
    mark.time_ms = HF_MAX(before.time_ms + 1, mark.time_ms);
    hf_profile_poll_clear(&poll);
    if (status != HF_OK)
        return status;
    log->pauses[0] = log->pauses[1];
    log->pauses[1] = reply.pause_seconds;
    note_filling(log, reply);
    log->run.interval_bytes = plan->interval_bytes;
    HF_PUSH(marks, mark);
    thin_marks(marks);
    hf_sink text = {0};
    hf_profile_poll_write(&text, &log->run, reply.profile);
    HF_PUSH(&log->polls, (hf_kept_poll){mark.time_ms, hf_sink_take(&text)});
    thin_polls(log);
    return log->polls.count < HF_POLL_COUNT ? HF_OK : judge(log, plan, err);
}
