#include "record/process/collections.h"

#include "base/phase.h"
#include "inspector/message.h"

extern const hf_text hf_embedded_heapflame_collections_js;

/* Well within the patience of that script. */
static const double asking_seconds = 2;

static void on_collections(const hf_rpc *call, hf_text reply)
{
    hf_collections *sum = &((hf_thread *)call->context)->collections;
    int64_t young = hf_message_number(reply, HF_VALUE ".young");
    int64_t full = hf_message_number(reply, HF_VALUE ".full");
    int64_t microseconds = hf_message_number(reply, HF_VALUE ".microseconds");
    if (young < 0 || full < 0 || microseconds < 0 || HF_MAX(young, full) > INT32_MAX ||
        microseconds > INT32_MAX)
        return;
    sum->are_counted = true;
    sum->count += young + full;
    sum->full_count += full;
    sum->microseconds += microseconds;
}

static void on_skipped(const hf_rpc *call, hf_text reply)
{
    (void)call, (void)reply;
}

static void take_collections(hf_thread *thread, hf_reply_handler *on_reply)
{
    if (!thread->process->family->plan->include_freed || thread->process->link.is_tab)
        return;
    char *params = hf_evaluation_params(
        hf_format("((module) => {%.*s return module.exports.takeCollections(); })({})",
                  HF_TEXT_ARGS(hf_embedded_heapflame_collections_js)),
        false);
    (void)hf_thread_call(thread, (hf_rpc){"Runtime.evaluate", params, .on_reply = on_reply});
    thread->collections.asked_seconds = hf_now_seconds();
    hf_free(params);
}

void hf_count_collections(hf_thread *thread)
{
    take_collections(thread, on_collections);
}

void hf_count_collections_if_due(hf_thread *thread)
{
    if (!thread->awaits_reading &&
        hf_now_seconds() - thread->collections.asked_seconds >= asking_seconds)
        hf_count_collections(thread);
}

void hf_skip_collections(hf_thread *thread)
{
    take_collections(thread, on_skipped);
}
