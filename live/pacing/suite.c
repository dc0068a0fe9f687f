#include "live/pacing/suite.h"

#include "base/phase.h"
#include "record/program/gaps.h"

#include <inttypes.h>

enum {
    /* The first file loads the runner and the transformers, so it is never in an interval. */
    FIRST_LOOK = 2,
    /* Once this many threads have ended after one file each, the runner is taken to isolate every
     * file. */
    FEWEST_SINGLE_USE = 2,
};

/* A suite that is nearly done is left to finish, so that it cleans up and prints its summary. */
static const double finishing_seconds = 30;

typedef struct {
    hf_observation *observation;
    hf_process_family *family;
    hf_thread *followed; /* or NULL */
    uint32_t next_look;  /* as that thread's count of files; see files_of */
    uint32_t interval_files;
    double end_seconds; /* by the clock; pauses put it off */
} suite;

uint32_t hf_count_test_files(const hf_process_family *family)
{
    uint32_t count = 0;
    for (size_t i = 0; i < family->threads.count; i++)
        count += family->threads.items[i]->test_file_count;
    return count;
}

static bool isolates_files(const hf_process_family *family)
{
    size_t single_use = 0;
    for (size_t i = 0; i < family->threads.count; i++) {
        const hf_thread *thread = family->threads.items[i];
        if (thread->test_file_count > 1)
            return false;
        single_use += thread->test_file_count == 1 && thread->has_ended;
    }
    return single_use >= FEWEST_SINGLE_USE;
}

/* A runner's own thread runs no files, so it counts those of its workers. */
static uint32_t files_of(const suite *s, const hf_thread *thread)
{
    return thread->test_file_count ? thread->test_file_count : hf_count_test_files(s->family);
}

/*
 * It was there before any thread with a test file. A later one may only not have come to its file.
 */
static hf_thread *runners_own_thread(const hf_process_family *family)
{
    for (size_t i = 0; i < family->threads.count && !family->threads.items[i]->test_file_count;
         i++) {
        hf_thread *thread = family->threads.items[i];
        if (!thread->has_ended && !thread->id && thread->process->has_agent)
            return thread;
    }
    return NULL;
}

/* Chooses a thread that runs several files, or else the runner's own. */
static hf_thread *thread_to_follow(const hf_process_family *family)
{
    if (isolates_files(family))
        return runners_own_thread(family);
    for (size_t i = 0; i < family->threads.count; i++) {
        hf_thread *thread = family->threads.items[i];
        if (!thread->has_ended && thread->awaits_test_file && thread->test_file_count >= FIRST_LOOK)
            return thread;
    }
    return NULL;
}

static void start_afresh(suite *s)
{
    hf_observation *observation = s->observation;
    for (size_t i = 0; i < observation->pacer.window.count; i++)
        hf_discard_round(s->family, observation->pacer.window.rounds[i]);
    observation->pacer = (hf_pacer){.move = HF_MOVE_SLIDE};
    hf_sink_free(&observation->assessment.probes);
    observation->assessment = (hf_assessment){0};
    *s = (suite){observation, s->family, .interval_files = 1, s->end_seconds};
}

static hf_status judge(suite *s, hf_error *err)
{
    hf_observation *observation = s->observation;
    hf_status status = hf_assess(&observation->assessment, s->family, &observation->pacer.window,
                                 observation->request, err);
    hf_look look = observation->assessment.look;
    look.interval_files = s->interval_files;
    hf_pacer_judge(&observation->pacer, look);
    if (observation->pacer.move == HF_MOVE_WIDEN)
        s->interval_files *= 2;
    if (observation->pacer.move == HF_MOVE_STOP) {
        observation->end = HF_PACE_SURE;
        s->end_seconds = HF_MIN(s->end_seconds, hf_now_seconds() + finishing_seconds);
        hf_note("the verdict is sure; the tests may go on for up to %.0f s", finishing_seconds);
    }
    return status;
}

static hf_status look(suite *s, hf_error *err)
{
    hf_pacer *pacer = &s->observation->pacer;
    uint32_t files = files_of(s, s->followed);
    double start_seconds = hf_now_seconds();
    hf_note("snapshot %" PRIu32 ", before test file %" PRIu32, s->family->round + 1, files);
    hf_status status = hf_recorder_snapshot_thread(s->observation->recorder, s->followed, err);
    if (status == HF_OK && hf_has_snapshot(s->followed, s->family->round)) {
        hf_discard_round(s->family,
                         hf_pacer_add(pacer, s->family->round, (hf_stretch){0}, (hf_stretch){0}));
        if (pacer->window.count == HF_WINDOW_SIZE)
            status = judge(s, err);
    }
    s->next_look = files + s->interval_files;
    s->end_seconds += hf_now_seconds() - start_seconds;
    return status;
}

static bool is_due(const suite *s)
{
    const hf_thread *thread = s->followed;
    return thread && !thread->has_ended && s->observation->end != HF_PACE_SURE &&
           (thread->awaits_test_file || !thread->test_file_count) &&
           files_of(s, thread) >= s->next_look;
}

/* A runner replaces a worker that has grown, and the new one may live for longer. */
static void choose_thread(suite *s)
{
    if (s->followed && (!s->followed->has_ended || s->observation->assessment.thread))
        return;
    hf_thread *thread = thread_to_follow(s->family);
    if (!thread)
        return;
    start_afresh(s);
    s->followed = thread;
}

/* The followed thread may have come to its next file while its last one was being judged. */
static void start_waiting_files(const suite *s)
{
    for (size_t i = 0; i < s->family->threads.count; i++) {
        hf_thread *thread = s->family->threads.items[i];
        if (!thread->awaits_test_file || (thread == s->followed && is_due(s)))
            continue;
        thread->awaits_test_file = false;
        char *params = hf_format("{\"threadId\":%" PRIu64 "}", thread->id);
        if (thread->process->is_connected)
            hf_inspector_send(&thread->process->link.inspector,
                              (hf_rpc){"Heapflame.startTestFile", .params = params});
        hf_free(params);
    }
}

hf_status hf_observe_suite(hf_observation *observation, hf_error *err)
{
    hf_recorder *recorder = observation->recorder;
    suite s = {observation, &recorder->family, .end_seconds = observation->pacer.end_seconds};
    observation->end = HF_PACE_WAIT;
    start_afresh(&s);
    hf_note("the program runs tests, so its snapshots are taken between test files");
    hf_status status = HF_OK;
    while (status == HF_OK && hf_recorder_goes_on(recorder) && hf_now_seconds() < s.end_seconds) {
        choose_thread(&s);
        if (is_due(&s))
            status = look(&s, err);
        start_waiting_files(&s);
        if (status == HF_OK)
            status = hf_recorder_step(recorder, HF_NO_SOCKET, err);
    }
    if (observation->end != HF_PACE_SURE && hf_recorder_goes_on(recorder))
        observation->end = HF_PACE_OUT_OF_TIME;
    if (observation->assessment.thread && isolates_files(s.family))
        hf_warn(
            s.family->warnings,
            "each test file ran in a process or thread of its own, whose memory went with it, so "
            "nothing can pile up from file to file. This verdict is on the runner's own process.");
    return status;
}

hf_status hf_check_suite(const hf_observation *observation, hf_error *err)
{
    const hf_process_family *family = &observation->recorder->family;
    uint32_t files = hf_count_test_files(family);
    if (hf_find_casualty(family))
        return hf_check_family(family, HF_WINDOW_SIZE, err);
    if (hf_interrupts_so_far().count && observation->end != HF_PACE_SURE)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "it was interrupted before the verdict was sure");
    if (observation->assessment.thread && observation->pacer.window.count == HF_WINDOW_SIZE)
        return HF_OK;
    if (isolates_files(family))
        return hf_fail(err, HF_IO, HF_NO_OFFSET,
                       "each of the %" PRIu32 " test files ran in a process or thread of its own\n"
                       "Its memory went with it, so nothing can pile up from file to file. To see "
                       "whether your code would leak, run them in one process: `node --test "
                       "--test-isolation=none`, or `vitest run --no-isolate`.",
                       files);
    if (observation->end == HF_PACE_OUT_OF_TIME)
        return hf_fail(err, HF_IO, HF_NO_OFFSET,
                       "time ran out before any thread had begun four test files\nGive a longer "
                       "--duration, or fewer workers.");
    return hf_fail(
        err, HF_IO, HF_NO_OFFSET,
        "no thread ran the four test files that a comparison needs (the suite ran %" PRIu32
        ")\nRun more files, or give the runner --maxWorkers=1. For a leak inside one "
        "file, use expectNoLeak: see docs/testing.md.",
        files);
}
