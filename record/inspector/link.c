#include "record/inspector/link.h"

#include "base/json.h"
#include "base/json_writer.h"
#include "base/phase.h"
#include "record/inspector/farewell.h"

#include <stdio.h>
#include <unistd.h>

enum { USUAL_PORT = 9229 };

/* Another thread than the program's answers HTTP, so it is never slow. */
static const double greeting_seconds = 10;
static const double probing_seconds = 2;
static const double opening_seconds = 5;
static const double closing_seconds = 5;
static const double deputy_seconds = 600; /* for a large snapshot over a slow line */

/* _debugEnd is what inspector.close() calls. It waits until we have disconnected. */
#define GUARD "process[Symbol.for('heapflame-guard')]"
#define CLOSE_EXPRESSION                                                                           \
    "clearInterval(" GUARD "), delete " GUARD ", void setTimeout(process._debugEnd, 100).unref()"

/* Closes the inspector if heapflame is killed. In another pid namespace, it could not see that. */
#define GUARD_EXPRESSION                                                                           \
    "process.pid === %d && void Object.defineProperty(process, Symbol.for('heapflame-guard'), {"   \
    " configurable: true, value: setInterval(() => {"                                              \
    "  try { process.kill(%d, 0) } catch ({ code }) { if (code === 'ESRCH') " CLOSE_EXPRESSION     \
    " }"                                                                                           \
    " }, 3000).unref() })"

static hf_status find_debuggee(hf_link *link, const char *wanted, double timeout_seconds,
                               hf_error *err)
{
    hf_connection connection;
    hf_status status = hf_connect(&connection, &link->address, timeout_seconds, err);
    if (status == HF_OK)
        status = hf_debuggee_find(&link->debuggee, &connection, &link->address, wanted, err);
    hf_connection_close(&connection);
    return status;
}

static hf_status find_by_address(hf_link *link, const hf_whereabouts *whereabouts,
                                 double timeout_seconds, hf_error *err)
{
    hf_status status = hf_address_parse(&link->address, whereabouts->inspector, err);
    if (status != HF_OK)
        return status;
    link->name = hf_text_copy(hf_text_of(whereabouts->inspector));
    if (!link->address.path)
        return find_debuggee(link, whereabouts->tab, timeout_seconds, err);
    link->debuggee = (hf_debuggee){.title = hf_text_copy(hf_text_of("")),
                                   .path = hf_text_copy(hf_text_of(link->address.path))};
    return HF_OK;
}

static const hf_local_port *port_among(const hf_local_ports *ports, uint16_t port)
{
    for (size_t i = 0; i < ports->count; i++)
        if (ports->items[i].port == port)
            return &ports->items[i];
    return NULL;
}

static bool is_inspector(hf_link *link, hf_local_port port)
{
    (void)snprintf(link->address.host, sizeof link->address.host, "%s", port.host);
    link->address.port = port.port;
    hf_error unused;
    if (find_debuggee(link, NULL, probing_seconds, &unused) == HF_OK &&
        strcmp(link->debuggee.type, "node") == 0)
        return true;
    hf_debuggee_clear(&link->debuggee);
    return false;
}

static bool await_new_inspector(hf_link *link, int process, hf_local_ports *known)
{
    bool found = false;
    double end_seconds = hf_now_seconds() + opening_seconds;
    while (!found && hf_now_seconds() < end_seconds) {
        hf_system_wait(NULL, 0);
        hf_local_ports now = hf_system_ports_of(process);
        for (size_t i = 0; !found && i < now.count; i++) {
            if (port_among(known, now.items[i].port))
                continue;
            found = is_inspector(link, now.items[i]);
            HF_PUSH(known, now.items[i]);
        }
        hf_free(now.items);
    }
    return found;
}

/* The ports that the program serves get a request only when all else has failed. */
static hf_status find_among_ports(hf_link *link, int process, hf_local_ports *ports, hf_error *err)
{
    const hf_local_port *usual = port_among(ports, USUAL_PORT);
    if (usual && is_inspector(link, *usual))
        return HF_OK;
    size_t earlier_count = ports->count;
    hf_status status = hf_system_open_inspector(process, err);
    if (status == HF_OK && await_new_inspector(link, process, ports)) {
        link->opened_process = process;
        return HF_OK;
    }
    for (size_t i = 0; i < earlier_count; i++)
        if (is_inspector(link, ports->items[i]))
            return HF_OK;
    if (status != HF_OK)
        return status;
    return hf_fail(err, HF_IO, HF_NO_OFFSET,
                   "process %d did not open its inspector\nAnother program may have port 9229, or "
                   "this one may handle SIGUSR1 itself. If it is blocked in native code, the "
                   "inspector opens when that ends, and stays open.",
                   process);
}

static hf_status find_by_process(hf_link *link, int process, hf_error *err)
{
    hf_status status = hf_system_check_node(process, err);
    if (status != HF_OK)
        return status;
    hf_local_ports ports = hf_system_ports_of(process);
    if ((status = find_among_ports(link, process, &ports, err)) == HF_OK)
        link->name = hf_format("process %d", process);
    hf_free(ports.items);
    return status;
}

static hf_status guard_inspector(hf_link *link, hf_error *err)
{
    char *expression = hf_format(GUARD_EXPRESSION, link->opened_process, (int)getpid());
    hf_sink nothing = {0};
    hf_status status = hf_link_evaluate(&nothing, link, expression, err);
    hf_sink_free(&nothing);
    hf_free(expression);
    return status;
}

static void say_farewell_as_deputy(void *context)
{
    hf_link *link = context;
    (void)hf_say_farewell(link->socket, &link->connection, deputy_seconds);
}

hf_status hf_link_open(hf_link *out, const hf_whereabouts *whereabouts, double timeout_seconds,
                       hf_error *err)
{
    *out = (hf_link){.connection.socket = HF_NO_SOCKET};
    double patience_seconds = HF_MIN(timeout_seconds, greeting_seconds);
    hf_status status = whereabouts->process
                           ? find_by_process(out, whereabouts->process, err)
                           : find_by_address(out, whereabouts, patience_seconds, err);
    if (status == HF_OK)
        status = hf_connect(&out->connection, &out->address, patience_seconds, err);
    if (status == HF_OK)
        status = hf_websocket_open(&out->socket, &out->connection, &out->address,
                                   out->debuggee.path, err);
    if (status != HF_OK)
        return status;
    out->connection.timeout_seconds = timeout_seconds;
    out->is_tab = hf_text_starts(hf_text_of(out->debuggee.path), "/devtools/");
    out->inspector = hf_inspector_new(out->socket);
    if (!out->is_tab)
        out->deputy = hf_system_appoint(say_farewell_as_deputy, out);
    return out->opened_process ? guard_inspector(out, err) : HF_OK;
}

static bool still_listens(const hf_link *link)
{
    hf_local_ports ports = hf_system_ports_of(link->opened_process);
    bool listens = port_among(&ports, link->address.port) != NULL;
    hf_free(ports.items);
    return listens;
}

static void ask_to_close(hf_link *link)
{
    link->connection.tolerated_interrupts = hf_interrupts_so_far().count;
    link->connection.timeout_seconds = closing_seconds;
    hf_sink nothing = {0};
    hf_error unimportant; /* the port shows whether it worked */
    (void)hf_link_evaluate(&nothing, link, CLOSE_EXPRESSION, &unimportant);
    hf_sink_free(&nothing);
}

static void await_closing(const hf_link *link, hf_warnings *warnings)
{
    for (double end = hf_now_seconds() + closing_seconds; still_listens(link);) {
        hf_system_wait(NULL, 0);
        if (hf_now_seconds() < end)
            continue;
        hf_warn(warnings,
                "the inspector of process %d is still open, on port %u\nAny user of this machine "
                "can run code through it. It closes if the program gets back to its event loop, "
                "or ends.",
                link->opened_process, (unsigned)link->address.port);
        return;
    }
}

static void hang_up(hf_link *link, bool is_cut_short)
{
    bool is_silent = !is_cut_short || link->is_tab ||
                     hf_say_farewell(link->socket, &link->connection, closing_seconds);
    if (is_silent) {
        hf_system_dismiss(link->deputy);
        hf_websocket_send_close(link->socket);
    }
    hf_websocket_free(link->socket);
}

void hf_link_close(hf_link *link, bool is_cut_short, hf_warnings *warnings)
{
    if (link->opened_process && link->inspector)
        ask_to_close(link);
    hf_inspector_free(link->inspector);
    if (link->socket)
        hang_up(link, is_cut_short);
    hf_connection_close(&link->connection);
    if (link->opened_process)
        await_closing(link, warnings);
    hf_debuggee_clear(&link->debuggee);
    hf_free(link->name);
}

static void write_value(hf_sink *out, hf_text remote_object)
{
    hf_source *source = hf_source_from_memory(remote_object, 0);
    hf_json *json = hf_json_open(source);
    hf_json_enter_object(json);
    for (hf_text key; hf_json_key(json, &key);) {
        hf_json_type type = hf_text_is(key, "value") ? hf_json_peek(json) : HF_JSON_NOTHING;
        if (type == HF_JSON_STRING || type == HF_JSON_NUMBER)
            hf_sink_write(out, type == HF_JSON_STRING ? hf_json_string(json)
                                                      : hf_json_number_text(json));
        else
            hf_json_skip(json);
    }
    hf_json_close(json);
    hf_source_close(source);
}

hf_status hf_link_evaluate(hf_sink *out, hf_link *link, const char *expression, hf_error *err)
{
    hf_sink params = {0};
    hf_json_writer writer = {.sink = &params};
    hf_put_object(&writer, NULL, HF_JSON_TIGHT);
    hf_put_string(&writer, "expression", expression);
    hf_put_boolean(&writer, "includeCommandLineAPI", true);
    hf_put_boolean(&writer, "silent", true);
    hf_put_end(&writer);
    char *json = hf_sink_take(&params);
    hf_sink result = {0};
    bool refused = false;
    hf_inspector_request request = {"Runtime.evaluate", json, "result", &result,
                                    .refused = &refused};
    hf_status status = hf_inspector_call(link->inspector, request, err);
    write_value(out, hf_sink_contents(&result));
    hf_sink_free(&result);
    hf_free(json);
    return status;
}
