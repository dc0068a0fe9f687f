#include "live/outside/agent.h"

#include "base/json_writer.h"
#include "inspector/message.h"
#include "live/outside/library/library.h"
#include "record/agent/scripts.h"
#include "record/process/signs.h"
#include "system/folder.h"

#include <sys/stat.h>

extern const hf_text hf_embedded_heapflame_outside_js, hf_outside_library;

/* Takes over the expression. One that throws is a failure. */
static hf_status evaluate(hf_sink *reply, hf_process *process, char *expression, hf_error *err)
{
    if (!process->is_connected) {
        hf_free(expression);
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "the program ended");
    }
    hf_status status = hf_inspector_probe(reply, &process->link.inspector,
                                          hf_evaluation_params(expression, false), err);
    if (status == HF_OK && !hf_message_part(hf_sink_contents(reply), HF_VALUE).length)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "the program could not measure itself");
    return status;
}

static char *call_of(const char *method, int argument)
{
    return hf_format("process[Symbol.for('heapflame-outside')].%s(%d)", method, argument);
}

static hf_status ask(hf_process *process, const char *method, hf_error *err)
{
    if (!process->is_connected)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "the program ended");
    return hf_inspector_ask(NULL, &process->link.inspector, (hf_rpc){.method = method}, err);
}

hf_status hf_outside_enter(hf_process *process, bool loads_library, double seconds, hf_error *err)
{
    hf_scripts scripts = {0};
    hf_error unimportant; /* it does without the addon */
    char *path = NULL;
    if (loads_library && hf_outside_library.length &&
        hf_scripts_open(&scripts, &unimportant) == HF_OK) {
        path = hf_format("%s/heapflame-outside.node", scripts.folder);
        if (hf_write_private_file(path, hf_outside_library, &unimportant) == HF_OK)
            (void)chmod(path, 0644);
    }
    char *params = hf_params_of("path", path ? path : "");
    hf_sink reply = {0};
    hf_status status =
        evaluate(&reply, process,
                 hf_format("((module) => {%.*s return module.exports.enter(%s.path, %.0f); })({})",
                           HF_TEXT_ARGS(hf_embedded_heapflame_outside_js), params, seconds * 1000),
                 err);
    hf_sink_free(&reply);
    hf_free(params);
    hf_free(path);
    hf_scripts_close(&scripts, false);
    return status;
}

hf_status hf_outside_collect(hf_process *process, hf_error *err)
{
    static const char method[] = "HeapProfiler.collectGarbage";
    for (size_t i = 1; i < process->threads.count; i++)
        if (!process->threads.items[i]->has_ended)
            (void)hf_thread_call(process->threads.items[i], (hf_rpc){.method = method});
    return ask(process, method, err);
}

hf_status hf_outside_measure(hf_outside_reading *out, hf_process *process, bool trims,
                             hf_error *err)
{
    hf_sink reply = {0};
    hf_status status = evaluate(&reply, process, call_of("measure", trims), err);
    hf_text value = hf_message_part(hf_sink_contents(&reply), HF_VALUE);
    *out = hf_read_outside(process);
    int64_t heap_bytes = hf_message_number(value, "heap");
    int64_t malloc_bytes = hf_message_number(value, "malloc");
    if (heap_bytes > 0) /* what is resident, in place of what is set aside */
        out->heap_bytes += heap_bytes - process->threads.items[0]->heap_bytes;
    if (malloc_bytes > 0) /* which includes the large blocks that lie in no arena */
        out->malloc_bytes = malloc_bytes;
    out->external_bytes = HF_MAX(hf_message_number(value, "external"), 0);
    hf_sink_free(&reply);
    return status;
}

/* A moment of coverage makes V8 discard its optimized code. */
static hf_status discard_code(hf_process *process, hf_error *err)
{
    static const char *const methods[] = {"Profiler.enable", "Profiler.startPreciseCoverage",
                                          "Profiler.stopPreciseCoverage", "Profiler.disable"};
    hf_status status = HF_OK;
    for (size_t i = 0; status == HF_OK && i < HF_COUNT(methods); i++)
        status = ask(process, methods[i], err);
    return status;
}

hf_status hf_outside_start_sampling(bool *has_started, hf_process *process, hf_outside_kind kind,
                                    hf_error *err)
{
    hf_subject subject = kind == HF_OUTSIDE_THREADS ? HF_SAMPLE_THREADS
                         : kind == HF_OUTSIDE_WASM  ? HF_SAMPLE_WASM
                                                    : HF_SAMPLE_MEMORY;
    hf_sink reply = {0};
    hf_status status = evaluate(&reply, process, call_of("prepare", 0), err);
    *has_started = hf_message_number(hf_sink_contents(&reply), HF_VALUE ".canSample") == 1;
    if (hf_message_number(hf_sink_contents(&reply), HF_VALUE ".mustDiscard") == 1)
        status = discard_code(process, err);
    if (status == HF_OK && *has_started)
        status = evaluate(&reply, process, call_of("start", (int)subject), err);
    hf_sink_free(&reply);
    return status;
}

hf_status hf_outside_leave(hf_sink *stacks, hf_process *process, hf_error *err)
{
    hf_sink reply = {0};
    hf_status status = evaluate(&reply, process, call_of("finish", 0), err);
    hf_sink_write(stacks, hf_message_part(hf_sink_contents(&reply), HF_VALUE ".stacks"));
    hf_sink_free(&reply);
    return status;
}
