#include "live/page/page.h"

#include "base/json_writer.h"
#include "base/phase.h"
#include "inspector/message.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#define DRIVER "globalThis[Symbol.for('heapflame')]"

enum {
    VISITS_AT_A_TIME = 6,
    MINOR_ONE_IN = 10, /* of what a round leaks: a link that leaves less is taken for noise */
};

extern const hf_text hf_embedded_heapflame_page_js, hf_embedded_heapflame_object_urls_js;

static hf_process *tab_of(const hf_page *page)
{
    return page->recorder->family.processes.items[0];
}

/* The caller frees them. */
static char *evaluation_of(const char *prefix, const char *call)
{
    return hf_evaluation_params(hf_format("%s%s", prefix, call), true);
}

static hf_status ask(hf_sink *out, hf_page *page, const char *method, char *params, hf_error *err)
{
    hf_status status = hf_inspector_ask(hf_sink_reset(out), &tab_of(page)->link.inspector,
                                        (hf_rpc){method, .params = params}, err);
    hf_free(params);
    return status;
}

hf_status hf_page_ask(hf_sink *out, hf_page *page, const char *call, hf_error *err)
{
    return ask(out, page, "Runtime.evaluate", evaluation_of(DRIVER ".", call), err);
}

/* Object URLs and workers */

/* Parameters that have the script under this key. The tracer leaves out frames of its name. */
static char *object_url_watcher(const char *key)
{
    char *script = hf_format("((module) => {%.*s return module.exports; })({}).watchObjectUrls()\n"
                             "//# sourceURL=heapflame:object-urls",
                             HF_TEXT_ARGS(hf_embedded_heapflame_object_urls_js));
    char *params = hf_params_of(key, script);
    hf_free(script);
    return params;
}

static void watch_object_urls_of_new_workers(hf_page *page)
{
    const hf_threads *threads = &tab_of(page)->threads;
    while (page->watched_count < threads->count) {
        char *params = object_url_watcher("expression");
        (void)hf_thread_call(threads->items[page->watched_count++],
                             (hf_rpc){"Runtime.evaluate", .params = params});
        hf_free(params);
    }
}

static void send_to_driver(hf_page *page, char *call, hf_reply_handler *on_reply)
{
    char *params = evaluation_of(DRIVER ".", call);
    hf_inspector_send(&tab_of(page)->link.inspector,
                      (hf_rpc){"Runtime.evaluate", params, .on_reply = on_reply, .context = page});
    hf_free(params);
    hf_free(call);
}

/* Once it is attached, the recorder hears of it as of any other worker. */
static void on_new_worker(const hf_rpc *call, hf_text reply)
{
    hf_text worker = hf_message_part(reply, HF_VALUE);
    if (!worker.length)
        return;
    char *params = hf_text_copy(worker);
    hf_inspector_send(&tab_of(call->context)->link.inspector,
                      (hf_rpc){"Target.attachToTarget", .params = params});
    hf_free(params);
}

static void on_workers(const hf_rpc *call, hf_text reply)
{
    hf_text workers = hf_message_part(reply, "result.targetInfos");
    if (hf_text_contains(workers, "{"))
        send_to_driver(call->context, hf_format("newWorker(%.*s)", HF_TEXT_ARGS(workers)),
                       on_new_worker);
}

/* These belong to the origin and not to the tab, so the browser does not announce them. */
static void look_for_shared_workers(hf_page *page)
{
    hf_inspector_send(
        &tab_of(page)->link.inspector,
        (hf_rpc){"Target.getTargets",
                 "{\"filter\":[{\"type\":\"shared_worker\"},{\"type\":\"service_worker\"}]}",
                 .on_reply = on_workers, .context = page});
}

/* Rounds */

static void on_step(const hf_rpc *call, hf_text reply);

static void ask_for_step(hf_page *page)
{
    send_to_driver(page, hf_format("next(%" PRId64 ")", page->only_link), on_step);
}

static void on_clicked(const hf_rpc *call, hf_text reply)
{
    if (reply.length)
        ask_for_step(call->context);
}

static void click_at(hf_page *page, int64_t x, int64_t y)
{
    static const char *const events[] = {"\"mouseMoved\"",
                                         "\"mousePressed\",\"button\":\"left\",\"clickCount\":1",
                                         "\"mouseReleased\",\"button\":\"left\",\"clickCount\":1"};
    for (size_t i = 0; i < HF_COUNT(events); i++) {
        char *params =
            hf_format("{\"type\":%s,\"x\":%" PRId64 ",\"y\":%" PRId64 "}", events[i], x, y);
        hf_inspector_send(&tab_of(page)->link.inspector,
                          (hf_rpc){"Input.dispatchMouseEvent", params,
                                   .on_reply = i + 1 == HF_COUNT(events) ? on_clicked : NULL,
                                   .context = page});
        hf_free(params);
    }
}

static void on_step(const hf_rpc *call, hf_text reply)
{
    hf_page *page = call->context;
    hf_text step = hf_message_part(reply, HF_VALUE);
    int64_t x = hf_message_number(step, "x");
    if (x >= 0) {
        click_at(page, x, hf_message_number(step, "y"));
        return;
    }
    page->work->is_running = false;
    page->work->runs++;
    hf_error *failure = &page->recorder->family.failure;
    if (!reply.length || hf_message_number(step, "isOver") == 1 || failure->status != HF_OK)
        return;
    char *problem = hf_message_string(step, "problem");
    hf_error_set(failure, HF_USAGE, HF_NO_OFFSET, "%s",
                 problem[0]
                     ? problem
                     : "the page was loaded anew, which frees all that it held\nChoose clicks that "
                       "stay within the app, and that end where they began.");
    hf_free(problem);
}

static void start_round(void *page)
{
    look_for_shared_workers(page);
    watch_object_urls_of_new_workers(page);
    ask_for_step(page);
}

static hf_status run_rounds(hf_page *page, unsigned count, hf_error *err)
{
    hf_status status = HF_OK;
    for (unsigned started = 0; status == HF_OK && (page->work->is_running || started < count);) {
        if (!hf_recorder_goes_on(page->recorder))
            return hf_fail(err, HF_IO, HF_NO_OFFSET, "it was interrupted");
        started += !page->work->is_running;
        if ((status = hf_work_start(page->work, err)) == HF_OK)
            status = hf_recorder_step(page->recorder, HF_NO_SOCKET, err);
    }
    return status;
}

/* Opening */

static hf_status load(hf_sink *reply, hf_page *page, const char *url, hf_error *err)
{
    hf_status status = ask(reply, page, "Page.navigate", hf_params_of("url", url), err);
    bool is_refused = hf_message_part(hf_sink_contents(reply), "error").length > 0;
    char *problem = hf_message_string(hf_sink_contents(reply),
                                      is_refused ? "error.message" : "result.errorText");
    if (status == HF_OK && problem[0])
        status =
            hf_fail(err, HF_IO, HF_NO_OFFSET,
                    "the page did not load: %s\nCheck the URL, and that its server runs.", problem);
    hf_free(problem);
    /* A redirect by a script ends the wait with an error, so it is tried again. */
    static const char *const loaded =
        "new Promise((done) => document.readyState === 'complete' ? done(1) : addEventListener('load', () => done(1)))";
    for (int attempt = 0; status == HF_OK && attempt < 5 &&
                          hf_message_number(hf_sink_contents(reply), HF_VALUE) != 1;
         attempt++)
        status = ask(reply, page, "Runtime.evaluate", evaluation_of("", loaded), err);
    return status;
}

static hf_status await_signing_in(hf_error *err)
{
    hf_note("sign in, in the browser's window, and then press Enter here");
    hf_interrupts_release(); /* so that Ctrl-C ends the wait */
    char typed = 0;
    while (typed != '\n' && read(STDIN_FILENO, &typed, 1) == 1)
        continue;
    hf_interrupts_catch();
    return typed == '\n' ? HF_OK
                         : hf_fail(err, HF_USAGE, HF_NO_OFFSET, "--sign-in needs a terminal");
}

/* The script's name marks its frames in a traced stack as ours. */
static hf_status install_driver(hf_sink *reply, hf_page *page, const hf_names *clicks,
                                hf_error *err)
{
    hf_sink code = {0};
    hf_sink_printf(&code, "(" DRIVER " = ((module) => {%.*s return module.exports; })({})).begin(",
                   HF_TEXT_ARGS(hf_embedded_heapflame_page_js));
    hf_json_writer json = {.sink = &code};
    hf_put_array(&json, NULL, HF_JSON_TIGHT);
    for (size_t i = 0; i < clicks->count; i++)
        hf_put_string(&json, NULL, clicks->items[i]);
    hf_put_end(&json);
    char *start = hf_sink_take(&code);
    hf_status status =
        ask(reply, page, "Runtime.evaluate",
            evaluation_of(start, ")\n//# sourceURL=/.heapflame-/heapflame-page.js"), err);
    hf_free(start);
    return status;
}

static hf_status do_first_round(hf_sink *reply, hf_page *page, const hf_page_plan *plan,
                                hf_error *err)
{
    hf_status status = install_driver(reply, page, &plan->clicks, err);
    return status == HF_OK ? run_rounds(page, 1, err) : status;
}

/* A service worker serves a page only from its next load on. */
static hf_status reload_for_service_worker(hf_sink *reply, hf_page *page, const hf_page_plan *plan,
                                           hf_error *err)
{
    hf_status status = hf_page_ask(reply, page, "needsReload()", err);
    if (status != HF_OK || hf_message_number(hf_sink_contents(reply), HF_VALUE) != 1)
        return status;
    /* Going to the same URL again is no load if it has a fragment. */
    status = load(reply, page, "about:blank", err);
    if (status == HF_OK)
        status = load(reply, page, plan->url, err);
    return status == HF_OK ? do_first_round(reply, page, plan, err) : status;
}

hf_status hf_page_open(hf_page *out, hf_recorder *recorder, hf_work *work, const hf_page_plan *plan,
                       hf_error *err)
{
    *out = (hf_page){recorder, work, .only_link = -1};
    *work = (hf_work){plan->url, .start = start_round, .context = out};
    hf_process_rename(tab_of(out), hf_text_of("the page"));
    hf_sink reply = {0};
    hf_inspector_send(&tab_of(out)->link.inspector, (hf_rpc){.method = "Page.enable"});
    hf_status status = ask(&reply, out, "Page.addScriptToEvaluateOnNewDocument",
                           object_url_watcher("source"), err);
    if (status == HF_OK)
        status = load(&reply, out, plan->url, err);
    if (status == HF_OK && plan->signs_in && (status = await_signing_in(err)) == HF_OK)
        status = load(&reply, out, plan->url, err);
    if (status == HF_OK) {
        hf_note("%s", plan->clicks.count ? "repeating the clicks"
                                         : "going to each of the page's own links, and back");
        status = do_first_round(&reply, out, plan, err);
    }
    if (status == HF_OK)
        status = reload_for_service_worker(&reply, out, plan, err);
    hf_sink_free(&reply);
    return status;
}

/* Which link leaks */

static hf_status measure_heap(int64_t *bytes, hf_sink *reply, hf_page *page, hf_error *err)
{
    static const char *const parts[] = {"result.usedSize", "result.embedderHeapUsedSize",
                                        "result.backingStorageSize"};
    hf_status status = ask(reply, page, "HeapProfiler.collectGarbage", NULL, err);
    if (status == HF_OK)
        status = ask(reply, page, "Runtime.getHeapUsage", NULL, err);
    *bytes = 0;
    for (size_t i = 0; i < HF_COUNT(parts); i++)
        *bytes += HF_MAX(hf_message_number(hf_sink_contents(reply), parts[i]), 0);
    return status;
}

/* The median of three gains, since V8 now and then compiles or frees code during a visit. */
static hf_status measure_link(int64_t *bytes_a_visit, hf_sink *reply, hf_page *page, hf_error *err)
{
    int64_t bytes[4] = {0};
    hf_status status = HF_OK;
    for (size_t i = 0; status == HF_OK && i < HF_COUNT(bytes); i++)
        if ((status = run_rounds(page, i ? VISITS_AT_A_TIME : 1, err)) == HF_OK)
            status = measure_heap(&bytes[i], reply, page, err);
    int64_t least = HF_MIN(bytes[1] - bytes[0], bytes[2] - bytes[1]);
    int64_t most = HF_MAX(bytes[1] - bytes[0], bytes[2] - bytes[1]);
    *bytes_a_visit = HF_MAX(least, HF_MIN(most, bytes[3] - bytes[2])) / VISITS_AT_A_TIME;
    return status;
}

static int by_gain(const void *first, const void *second)
{
    const hf_leaking_link *a = first;
    const hf_leaking_link *b = second;
    return a->bytes_a_visit != b->bytes_a_visit ? HF_ORDER(b->bytes_a_visit, a->bytes_a_visit)
                                                : strcmp(a->path, b->path);
}

hf_status hf_measure_links(hf_leaking_links *out, hf_page *page, int64_t bytes_a_round,
                           hf_error *err)
{
    hf_sink reply = {0};
    hf_status status = run_rounds(page, 0, err); /* for one that is under way */
    for (page->only_link = 0; status == HF_OK; page->only_link++) {
        char *call = hf_format("link(%" PRId64 ")", page->only_link);
        status = hf_page_ask(&reply, page, call, err);
        hf_free(call);
        hf_leaking_link link = {.path =
                                    hf_message_string(hf_sink_contents(&reply), HF_VALUE ".path")};
        HF_PUSH(out, link);
        if (!link.path[0])
            break;
        hf_report_progress("finding the link that leaks", 0, 0);
        status = measure_link(&HF_LAST(out).bytes_a_visit, &reply, page, err);
    }
    page->only_link = -1;
    hf_sink_free(&reply);
    if (out->count)
        qsort(out->items, out->count, sizeof *out->items, by_gain);
    /* Every visit also leaves the browser's timings, for a while, and those are no leak. */
    size_t count = 0;
    int64_t least_bytes = bytes_a_round / MINOR_ONE_IN;
    for (int64_t left_bytes = bytes_a_round; count < out->count && left_bytes > 2 * least_bytes &&
                                             out->items[count].bytes_a_visit > least_bytes;)
        left_bytes -= out->items[count++].bytes_a_visit;
    while (out->count > count)
        hf_free(out->items[--out->count].path);
    return status;
}
