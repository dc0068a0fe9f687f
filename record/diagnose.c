#include "record/diagnose.h"

#include "base/phase.h"
#include "heapsnap/tracing/catches.h"
#include "record/browser.h"
#include "record/present.h"
#include "record/watch.h"

#include <errno.h>
#include <sys/stat.h>

#define FOLDER_NAME "heapflame-diagnosis"

/* Unless the user gives a duration. */
static const double usual_seconds = 120;
static const double usual_idle_seconds = 20;
static const double usual_chasing_seconds = 90;

/* Evidence */

static hf_status fail_as_idle(const hf_watch *watch, hf_error *err)
{
    double seconds = hf_stretch_so_far(&watch->pacer).seconds;
    const char *advice =
        watch->pacer.work.command
            ? "The command of --work did not reach it. Check its address and port."
            : "A leak shows only while the program works. Use it meanwhile, or give its load, as "
              "in --work 'curl localhost:3000'.";
    return hf_fail(err, HF_IO, HF_NO_OFFSET,
                   "nothing ran: the program was idle for %.0f s, so there is no verdict\n%s",
                   seconds, advice);
}

static hf_status fail_as_cut_short(const hf_subject *subject, hf_error *err)
{
    if (hf_interrupts_so_far().count)
        return hf_fail(err, HF_IO, HF_NO_OFFSET,
                       "there is no verdict: it was interrupted too soon");
    bool was_killed = subject->ending.exit_status > HF_SIGNAL_STATUS_BASE;
    if (subject->ending.exit_status)
        return hf_fail(
            err, HF_IO, HF_NO_OFFSET, "there is no verdict: the program failed, with status %d%s",
            subject->ending.exit_status,
            was_killed ? "\nIf it ran out of memory, try `heapflame record --near-heap-limit`."
                       : "");
    return hf_fail(err, HF_IO, HF_NO_OFFSET,
                   "there is no verdict: the program ended too soon\nIt must keep working for some "
                   "20 s. To see what a short run holds, use `heapflame record`.");
}

/* Growth is worth telling on any evidence, but "No leak" is not. */
static hf_status check_evidence(const hf_watch *watch, hf_error *err)
{
    const hf_subject *subject = watch->pacer.subject;
    if (watch->assessment.verdict != HF_SERIES_CLEAN && watch->window.count == HF_WINDOW_SIZE)
        return HF_OK;
    hf_status status = hf_subject_check_reach(subject, err);
    if (status == HF_OK)
        status = hf_subject_check_misses(subject, HF_WINDOW_SIZE, err);
    bool is_judged = watch->assessment.is_made && watch->window.count == HF_WINDOW_SIZE;
    bool is_cut_short = watch->end == HF_WATCH_CUT_SHORT;
    if (status != HF_OK || (is_judged && !(is_cut_short && subject->ending.exit_status)))
        return status;
    if (watch->end == HF_WATCH_IDLE)
        return fail_as_idle(watch, err);
    if (watch->assessment.verdict != HF_SERIES_CLEAN)
        return HF_OK;
    if (subject->problem)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "there is no verdict: %s", subject->problem);
    if (is_cut_short)
        return fail_as_cut_short(subject, err);
    return hf_fail(err, HF_IO, HF_NO_OFFSET,
                   "there is no verdict: no process lived through three snapshots");
}

static void warn_of_doubts(const hf_watch *watch, hf_warnings *warnings)
{
    static const char *const reasons[] = {
        [HF_WATCH_CUT_SHORT] = "the program ended or was interrupted before the verdict was sure",
        [HF_WATCH_IDLE] = "the program fell idle before the verdict was sure; give it --work",
        [HF_WATCH_OUT_OF_TIME] =
            "time ran out before the verdict was sure; give a longer --duration",
    };
    const hf_work *work = &watch->pacer.work;
    if (watch->end != HF_WATCH_SURE)
        hf_warn(warnings, "%s", reasons[watch->end]);
    if (work->failures)
        hf_warn(warnings, "--work failed in %u of %u runs, the last with status %d", work->failures,
                work->runs, work->failed_status);
}

/* Keeping */

/* The caller frees *out in any case. */
static hf_status make_folder(char **out, const char *parent, hf_error *err)
{
    for (size_t attempt = 1;; attempt++) {
        *out = attempt == 1 ? hf_format("%s" FOLDER_NAME, parent)
                            : hf_format("%s" FOLDER_NAME "-%zu", parent, attempt);
        if (mkdir(*out, 0700) == 0)
            return HF_OK;
        if (errno != EEXIST)
            return hf_fail_on_file(err, "make", *out);
        hf_free(*out);
    }
}

static hf_status keep(hf_kept *out, const char *folder, hf_watch *watch, hf_error *err)
{
    hf_subject *subject = watch->pacer.subject;
    *out = (hf_kept){.stem = hf_format("%s/heap", folder), .is_quiet = true};
    if (watch->assessment.is_made)
        out->foremost = &subject->threads.items[watch->assessment.thread];
    /* Snapshots hold secrets, and this folder is likely to be in a repository. */
    hf_status status = hf_write_private_file_in(folder, ".gitignore", hf_text_of("*\n"), err);
    if (status == HF_OK)
        status = hf_keep_recordings(out, subject, err);
    if (status == HF_OK && subject->trace.length)
        status =
            hf_write_private_file_in(folder, HF_TRACE_FILE, hf_sink_contents(&subject->trace), err);
    return status;
}

static bool has_snapshots(const hf_subject *subject)
{
    for (size_t i = 0; i < subject->threads.count; i++)
        if (subject->threads.items[i].snapshot_count)
            return true;
    return false;
}

/* Diagnosing */

static hf_status observe(hf_watch *watch, const hf_diagnosis *diagnosis, hf_error *err)
{
    hf_given_number duration = diagnosis->duration_seconds;
    watch->request = diagnosis->request;
    watch->pacer.work.command = diagnosis->work;
    watch->pacer.end_seconds = hf_now_seconds() + HF_GIVEN_OR(duration, usual_seconds);
    watch->pacer.idle_seconds = HF_GIVEN_OR(duration, usual_idle_seconds);
    watch->chasing_seconds = HF_GIVEN_OR(duration, usual_chasing_seconds);
    hf_status status = hf_watch_for_leak(watch, err);
    if (status != HF_OK || !watch->assessment.probes.length || watch->end == HF_WATCH_IDLE ||
        !hf_subject_goes_on(watch->pacer.subject) ||
        watch->pacer.subject->threads.items[watch->assessment.thread].has_ended)
        return status;
    if (diagnosis->traces)
        hf_watch_trace(watch);
    else if (!diagnosis->whereabouts.command)
        hf_note("to catch the line that leaks, add --trace, which hooks the holder for a moment");
    return HF_OK;
}

static hf_status conclude(bool *is_finding, const hf_diagnosis *diagnosis, const hf_watch *watch,
                          const hf_kept *kept, const char *folder, hf_error *err)
{
    hf_status status = check_evidence(watch, err);
    if (status != HF_OK && folder)
        hf_note("the snapshots are in %s", folder);
    if (status != HF_OK)
        return status;
    warn_of_doubts(watch, diagnosis->request->warnings);
    char *report = hf_format("%s/report.html", folder);
    hf_request request = *diagnosis->request;
    const hf_window *window = &watch->window;
    request.series.seconds = window->ran_seconds[window->count - 1] - window->ran_seconds[0];
    status = hf_present_diagnosis(is_finding, &request, kept, report, err);
    if (status == HF_OK)
        hf_note("the snapshots and a report are in %s", folder);
    if (status == HF_OK && diagnosis->opens)
        hf_open_in_browser(report, diagnosis->request->warnings);
    hf_free(report);
    return status;
}

static hf_status diagnose_in(bool *is_finding, const hf_diagnosis *diagnosis, const char *parent,
                             const char *staging, hf_error *err)
{
    hf_warnings *warnings = diagnosis->request->warnings;
    hf_record_plan plan = {HF_RECORD_DIAGNOSIS, .timeout_seconds = diagnosis->timeout_seconds};
    hf_subject subject;
    hf_watch watch = {.pacer.subject = &subject};
    hf_interrupts_catch();
    hf_status status =
        hf_subject_open(&subject, &diagnosis->whereabouts, &plan, staging, warnings, err);
    if (status == HF_OK)
        status = observe(&watch, diagnosis, err);
    status = hf_subject_close(&subject, status, err);
    if (status != HF_OK && watch.assessment.verdict != HF_SERIES_CLEAN) {
        hf_warn(warnings, "%s", err->message); /* the finding stands */
        status = HF_OK;
    }

    char *folder = NULL;
    hf_kept kept = {0};
    hf_error later; /* the first failure is the one to tell */
    hf_error *keeping_err = status == HF_OK ? err : &later;
    hf_status keeping = has_snapshots(&subject) ? make_folder(&folder, parent, keeping_err) : HF_OK;
    if (keeping == HF_OK && folder)
        keeping = keep(&kept, folder, &watch, keeping_err);
    hf_staging_finish(staging, keeping, warnings);
    hf_interrupts_release();
    if (status == HF_OK)
        status = keeping == HF_OK ? conclude(is_finding, diagnosis, &watch, &kept, folder, err)
                                  : keeping;
    hf_free(folder);
    hf_kept_clear(&kept);
    hf_sink_free(&watch.assessment.probes);
    hf_subject_clear(&subject);
    return status;
}

hf_status hf_diagnose(bool *is_finding, const hf_diagnosis *diagnosis, hf_error *err)
{
    *is_finding = false;
    char *parent = hf_folder_of_output(diagnosis->request->output.path);
    char *staging = NULL;
    hf_status status = hf_check_presentable(diagnosis->request, err);
    if (status == HF_OK)
        status = hf_folder_create(&staging, parent[0] ? parent : ".", err);
    if (status == HF_OK)
        status = diagnose_in(is_finding, diagnosis, parent, staging, err);
    hf_free(staging);
    hf_free(parent);
    return status;
}
