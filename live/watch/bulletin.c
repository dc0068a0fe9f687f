#include "live/watch/bulletin.h"

#include "answers/pictures/report_sampled.h"
#include "base/outfile.h"
#include "base/phase.h"
#include "base/units.h"
#include "record/results/keep.h"
#include "record/results/output.h"
#include "render/pprof.h"

#include <time.h>

#define FOLDER_NAME "heapflame-watch"

/* A verdict that is no alarm is told once a second poll agrees, so that the log stays quiet. */
enum { AGREEING_POLLS = 2 };

static hf_number_text now_text(void)
{
    hf_number_text when = {""};
    struct tm parts;
    time_t now = time(NULL);
    if (gmtime_r(&now, &parts))
        (void)strftime(when.text, sizeof when.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return when;
}

void hf_announce(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = hf_vformat(format, arguments);
    va_end(arguments);
    hf_note("%s %s", now_text().text, message);
    hf_free(message);
}

hf_status hf_bulletin_open(hf_bulletin *out, const hf_request *request, hf_error *err)
{
    *out = (hf_bulletin){.request = request};
    char *folder = NULL;
    hf_status status = hf_make_result_folder(&folder, request, FOLDER_NAME, err);
    if (status != HF_OK) {
        hf_free(folder);
        return status;
    }
    out->folder = folder;
    out->page = hf_format("%s/report.html", folder);
    return hf_folder_hide_from_git(folder, err);
}

void hf_bulletin_close(hf_bulletin *bulletin)
{
    if (bulletin->folder && !bulletin->polls.count)
        hf_folder_remove(bulletin->folder);
    hf_names_clear(&bulletin->polls);
    hf_free(bulletin->folder);
    hf_free(bulletin->page);
    hf_free(bulletin->title);
    hf_free(bulletin->told);
}

static hf_status write_page(hf_bulletin *bulletin, const hf_request *request,
                            const hf_sampled *sampled, hf_error *err)
{
    hf_request asked = *request;
    asked.command = "report";
    asked.files = bulletin->polls;
    hf_free(bulletin->title);
    bulletin->title =
        hf_format("%s, as of %s", sampled->items[0].survivors.polls[HF_NEWEST_POLL].run.name,
                  now_text().text);
    asked.drawing.title = bulletin->title;
    asked.output = (hf_output_request){.path = bulletin->page, .format = HF_FORMAT_HTML};
    hf_page page = {0};
    hf_report_sampled(&page, &asked, sampled);
    hf_status status = hf_page_write(&page, &asked, err);
    hf_page_clear(&page);
    return status;
}

static hf_status write_pprof(const hf_bulletin *bulletin, const hf_request *request,
                             const hf_sampled_thread *thread, hf_error *err)
{
    char *path = hf_format("%s/heap.pb.gz", bulletin->folder);
    hf_profile *profile = hf_sampled_profile(thread, request);
    hf_outfile file;
    hf_status status = hf_outfile_open(&file, path, err);
    if (status == HF_OK) {
        hf_write_pprof(&file.sink, profile, profile->default_metric);
        status = hf_outfile_close(&file, HF_OK, err);
    }
    hf_profile_free(profile);
    hf_free(path);
    return status;
}

static void tell_if_changed(hf_bulletin *bulletin, const hf_sampled_thread *thread,
                            const hf_sampler *sampler)
{
    const hf_sampled_heap *s = &thread->survivors;
    bool is_open = hf_lacks_verdict(s);
    if (is_open && bulletin->told) /* a lull or a single rise changes nothing that was said */
        return;
    bool is_firm = s->verdict == HF_SERIES_CLEAN && !is_open
                       ? hf_sampler_is_sure(sampler)
                       : s->verdict == HF_SERIES_LEAK ||
                             hf_sampler_worst(sampler)->log.agreeing_polls >= AGREEING_POLLS;
    char *state = hf_format("%d %d %s", (int)s->verdict, is_open,
                            thread->findings.count ? thread->findings.items[0].holder : "");
    bool is_news = !bulletin->told || strcmp(state, bulletin->told) != 0;
    if (is_news && is_firm) {
        char *line = hf_sampled_line(thread);
        hf_announce("%s: %s", s->polls[HF_NEWEST_POLL].run.name, line);
        hf_free(line);
        hf_free(bulletin->told);
        bulletin->told = state;
    } else {
        hf_free(state);
    }
}

void hf_bulletin_update(hf_bulletin *bulletin, const hf_sampler *sampler)
{
    if (!hf_sampler_worst(sampler))
        return;
    if (!bulletin->polls.count)
        hf_note("%s is kept current", bulletin->page);
    hf_warnings of_page = {0};
    hf_request request = *bulletin->request;
    request.warnings = &of_page;
    hf_sampled sampled = {0};
    hf_error why;
    hf_status status = hf_sampler_save(&bulletin->polls, sampler, bulletin->folder, &why);
    if (status == HF_OK)
        status = hf_sampled_read(&sampled, &request, &bulletin->polls,
                                 sampler->plan.judging.patience_seconds, &why);
    if (sampled.count) { /* even without the evidence for a verdict, which the page then says */
        tell_if_changed(bulletin, &sampled.items[0], sampler);
        status = write_page(bulletin, &request, &sampled, &why);
    }
    if (status == HF_OK)
        status = write_pprof(bulletin, &request, &sampled.items[0], &why);
    if (status != HF_OK)
        hf_warn(bulletin->request->warnings, "%s is not current: %s", bulletin->folder,
                why.message);
    hf_sampled_clear(&sampled);
    hf_names_clear(&of_page);
}
