#include "live/watch/holder.h"

#include "answers/findings/prose.h"
#include "answers/series/series.h"
#include "base/phase.h"
#include "live/watch/bulletin.h"
#include "record/captures/capture.h"

#include <unistd.h>

/* A search whose thread has had no poll for so long has lost it. */
static const double stale_seconds = 3600;
/* The reads must be done before memory runs out. */
static const double gap_share_of_time_left = 1.0 / 8;
static const double least_gap_seconds = 10;

void hf_abandon_search(hf_holder_search *search)
{
    for (size_t i = 0; i < search->paths.count; i++)
        (void)unlink(search->paths.items[i]);
    hf_names_clear(&search->paths);
    *search = (hf_holder_search){0};
}

static hf_status read_heap(hf_holder_search *search, hf_thread *thread, hf_error *err)
{
    hf_process *process = thread->process;
    hf_cost unused;
    hf_status status = hf_direct_capture.prepare(&unused, process, err);
    if (status != HF_OK)
        return status;
    uint32_t round = ++process->family->round;
    hf_direct_capture.take(process, &(hf_threads){.items = (hf_thread *[]){thread}, .count = 1},
                           HF_STAGED_SNAPSHOT);
    search->read_seconds = hf_now_seconds();
    if (!hf_has_snapshot(thread, round))
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "a direct read failed");
    HF_PUSH(&search->paths, hf_snapshot_path(thread, round));
    return HF_OK;
}

static char *describe(const hf_finding *finding)
{
    hf_sink text = {0};
    hf_sink_puts(&text, finding->holder);
    if (finding->holder_class)
        hf_sink_printf(&text, " (%s)", finding->holder_class);
    hf_place place = finding->grows_at.path ? finding->grows_at : finding->declared;
    if (place.path) {
        hf_sink_puts(&text, finding->grows_at.path ? ", added to at " : ", declared at ");
        hf_write_place(&text, place);
    }
    return hf_sink_take(&text);
}

static hf_status name_holder(char **out, const hf_names *paths, const hf_request *request,
                             hf_error *err)
{
    hf_request quiet = *request;
    quiet.warnings = NULL;
    hf_judgement judgement;
    hf_status status = hf_series_read(&judgement, &quiet, paths, 0, err);
    if (status == HF_OK && judgement.series.count && judgement.series.items[0].findings.count)
        *out = describe(&judgement.series.items[0].findings.items[0]);
    else if (status == HF_OK)
        status = hf_fail(err, HF_IO, HF_NO_OFFSET, "no holder grew between three direct reads");
    hf_judgement_clear(&judgement);
    return status;
}

void hf_search_for_holder(hf_holder_search *search, hf_sampled_source *source,
                          const hf_request *request)
{
    hf_sampling_run *run = &source->log.run;
    if (search->source_number && hf_now_seconds() - search->read_seconds > stale_seconds)
        hf_abandon_search(search);
    if (!search->source_number && !source->was_searched &&
        source->log.survivors.verdict == HF_SERIES_LEAK)
        search->source_number = source->number;
    if (search->source_number != source->number || !source->thread)
        return;
    hf_error why;
    hf_status status = read_heap(search, source->thread, &why);
    if (status == HF_OK && search->paths.count < HF_POLL_COUNT) {
        double seconds = gap_share_of_time_left * hf_seconds_to_limit(&source->log.survivors);
        source->due_seconds =
            HF_MIN(source->due_seconds, search->read_seconds + HF_MAX(seconds, least_gap_seconds));
        return;
    }
    if (status == HF_OK)
        status = name_holder(&run->holder, &search->paths, request, &why);
    if (status == HF_OK) {
        hf_announce("%s: The leak is held by %s.", run->name, run->holder);
        source->due_seconds = 0; /* the next poll puts it on the page */
    } else {
        hf_announce("%s: The leak's holder is not known: %s", run->name, why.message);
    }
    source->was_searched = true;
    hf_process_close_direct(source->thread->process);
    hf_abandon_search(search);
}
