#include "inspector/link.h"

#include "base/phase.h"
#include "inspector/message.h"
#include "system/procfs.h"

/* Another thread than the program's answers HTTP, so it is never slow. */
static const double greeting_seconds = 10;
static const double closing_seconds = 5;
static const double silence_seconds = 0.5;
static const double standby_seconds = 600; /* for a large snapshot over a slow line */

/* Leaving */

/*
 * Node crashes if a client hangs up just as it writes (nodejs/node#34833). So this ends all pauses
 * and events, and discards what still comes until there is silence. Frames are not parsed, since
 * the standby process starts to read in the middle of one.
 */
static bool silence(hf_inspector *inspector, double patience_seconds)
{
    static const char *const methods[] = {"Debugger.disable", "NodeWorker.disable",
                                          "HeapProfiler.disable", "Runtime.disable"};
    inspector->failure.status = HF_OK;
    for (size_t i = 0; i < HF_COUNT(methods); i++)
        hf_inspector_send(inspector, (hf_rpc){.method = methods[i]});
    int socket = inspector->carrier.connection.socket;
    char discarded[1 << 16];
    double start_seconds = hf_now_seconds();
    for (double heard_seconds = start_seconds; heard_seconds - start_seconds < patience_seconds;) {
        double now_seconds = hf_now_seconds();
        int length = hf_system_read(socket, discarded, sizeof discarded);
        if (length < 0 || (length == 0 && now_seconds - heard_seconds >= silence_seconds))
            return true;
        if (length > 0)
            heard_seconds = hf_now_seconds();
        else
            hf_system_wait(&socket, 1);
    }
    return false;
}

static void silence_as_standby(void *inspector)
{
    (void)silence(inspector, standby_seconds);
}

bool hf_await_closing(int pid, uint16_t port)
{
    for (double end = hf_now_seconds() + closing_seconds; hf_pid_listens(pid, port);) {
        if (hf_now_seconds() >= end)
            return false;
        hf_system_wait(NULL, 0);
    }
    return true;
}

static void hang_up(hf_link *link)
{
    hf_inspector *inspector = &link->inspector;
    inspector->on_event = NULL;
    for (size_t i = 0; i < inspector->unanswered.count; i++)
        inspector->unanswered.items[i].on_reply = NULL;
    inspector->carrier.connection.timeout_seconds = closing_seconds;
    hf_error unimportant; /* the port shows whether it worked */
    if (link->owns_tab)
        (void)hf_inspector_ask(NULL, inspector, (hf_rpc){.method = "Page.close"}, &unimportant);
    if (!link->is_tab)
        (void)hf_inspector_probe(NULL, inspector, hf_probe_params("leave(%d)", link->opened_pid),
                                 &unimportant);
    if (link->is_tab || (!inspector->unanswered.count && inspector->failure.status == HF_OK) ||
        silence(inspector, closing_seconds))
        hf_standby_cancel(link->standby);
    else
        inspector->carrier.is_websocket = false; /* the standby process keeps it open */
}

void hf_link_close(hf_link *link, hf_warnings *warnings)
{
    if (link->inspector.carrier.is_websocket)
        hang_up(link);
    hf_inspector_clear(&link->inspector);
    if (link->opened_pid && !hf_await_closing(link->opened_pid, link->address.port))
        hf_warn(warnings,
                "the inspector of process %d is still open, on port %u\nAny user of this machine "
                "can run code through it. It closes if the program gets back to its event loop, "
                "or ends.",
                link->opened_pid, (unsigned)link->address.port);
    hf_debuggee_clear(&link->debuggee);
    link->opened_pid = 0;
}

/* Connecting */

static hf_status connect_to(hf_link *link, const char *path, double timeout_seconds, hf_error *err)
{
    hf_carrier *carrier = &link->inspector.carrier;
    link->is_tab = hf_text_starts(hf_text_of(path), "/devtools/");
    hf_status status = hf_connect(&carrier->connection, &link->address,
                                  HF_MIN(timeout_seconds, greeting_seconds), err);
    carrier->connection.timeout_seconds = timeout_seconds; /* a browser may ask its user first */
    if (status == HF_OK)
        status = hf_carrier_upgrade(carrier, &link->address, path, err);
    if (status == HF_OK && !link->is_tab)
        link->standby =
            hf_standby_start(carrier->connection.socket, silence_as_standby, &link->inspector);
    return status;
}

hf_status hf_link_connect(hf_link *link, double timeout_seconds, hf_error *err)
{
    return connect_to(link, link->debuggee.path, timeout_seconds, err);
}

static hf_status enter_target(hf_link *link, const char *id, hf_error *err)
{
    hf_sink reply = {0};
    char *target = hf_params_of("targetId", id);
    char *params = hf_format("{\"flatten\":true,%s", target + 1);
    hf_status status = hf_inspector_ask(&reply, &link->inspector,
                                        (hf_rpc){"Target.attachToTarget", .params = params}, err);
    link->inspector.tab_session = hf_message_string(hf_sink_contents(&reply), "result.sessionId");
    hf_free(params);
    hf_free(target);
    hf_sink_free(&reply);
    return status;
}

/* A connection to a whole browser has no heap, but leads to each tab. */
static hf_status enter_tab(hf_link *link, const char *tab, hf_error *err)
{
    hf_sink reply = {0};
    hf_status status =
        hf_inspector_ask(&reply, &link->inspector, (hf_rpc){.method = "Target.getTargets"}, err);
    hf_text list = hf_message_part(hf_sink_contents(&reply), "result.targetInfos");
    if (status == HF_OK)
        status = hf_debuggee_choose(&link->debuggee, list, tab, err);
    hf_sink_free(&reply);
    return status == HF_OK ? enter_target(link, link->debuggee.id, err) : status;
}

hf_status hf_link_to_new_tab(hf_link *out, const char *address, double timeout_seconds,
                             hf_error *err)
{
    hf_sink reply = {0};
    char *path = NULL;
    hf_status status = hf_address_parse(&out->address, address, err);
    if (status == HF_OK && !out->address.path)
        status = hf_find_browser_path(&path, &out->address,
                                      HF_MIN(timeout_seconds, greeting_seconds), err);
    if (status == HF_OK)
        status = connect_to(out, path ? path : out->address.path, timeout_seconds, err);
    if (status == HF_OK)
        status = hf_inspector_ask(
            &reply, &out->inspector,
            (hf_rpc){"Target.createTarget", .params = "{\"url\":\"about:blank\"}"}, err);
    char *id = hf_message_string(hf_sink_contents(&reply), "result.targetId");
    out->owns_tab = id[0] != '\0';
    if (status == HF_OK)
        status = out->owns_tab
                     ? enter_target(out, id, err)
                     : hf_fail(err, HF_USAGE, HF_NO_OFFSET, "this is no browser that opens tabs");
    hf_free(id);
    hf_free(path);
    hf_sink_free(&reply);
    return status;
}

hf_status hf_link_to_address(hf_link *out, const char *address, const char *tab,
                             double timeout_seconds, hf_error *err)
{
    hf_status status = hf_address_parse(&out->address, address, err);
    if (status != HF_OK)
        return status;
    const char *path = out->address.path;
    if (path)
        status = connect_to(out, path, timeout_seconds, err);
    else if ((status = hf_debuggee_find(&out->debuggee, &out->address, tab,
                                        HF_MIN(timeout_seconds, greeting_seconds), err)) == HF_OK)
        return hf_link_connect(out, timeout_seconds, err);
    /* The port of chrome://inspect/#remote-debugging lists nothing. */
    hf_error unimportant;
    if (status == HF_LIMIT)
        status = connect_to(out, path = HF_BROWSER_PATH, timeout_seconds, &unimportant) == HF_OK
                     ? HF_OK
                     : status;
    if (status == HF_OK && hf_text_starts(hf_text_of(path), HF_BROWSER_PATH))
        status = enter_tab(out, tab, err);
    if (status != HF_OK)
        hf_error_in(err, address);
    return status;
}
