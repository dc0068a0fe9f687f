#include "record/program/work.h"

#include "base/phase.h"

#include <signal.h>

static const double grace_seconds = 2;

hf_status hf_work_start(hf_work *work, hf_error *err)
{
    if (!work->command || hf_work_is_running(work))
        return HF_OK;
    work->is_running = true;
    if (work->start) {
        work->start(work->context);
        return HF_OK;
    }
    hf_clear_progress();
    hf_start_options options = {.shell_command = work->command, .streams = HF_STREAMS_APART};
    int failure = hf_system_start(&work->process, &options);
    work->is_running = !failure;
    if (failure)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot run --work: %s", strerror(failure));
    return HF_OK;
}

bool hf_work_is_running(hf_work *work)
{
    hf_ending ending;
    if (!work->is_running || work->start || !hf_system_has_ended(&ending, work->process))
        return work->is_running;
    work->is_running = false;
    work->runs++;
    if (ending.exit_status != 0) {
        work->failures++;
        work->failed_status = ending.exit_status;
    }
    return false;
}

void hf_work_stop(hf_work *work)
{
    if (!hf_work_is_running(work) || work->start)
        return;
    hf_system_signal(work->process, SIGTERM);
    double end_seconds = hf_now_seconds() + grace_seconds;
    for (hf_ending ending; !hf_system_has_ended(&ending, work->process); hf_system_wait(NULL, 0))
        if (hf_now_seconds() >= end_seconds)
            hf_system_signal(work->process, SIGKILL);
    work->is_running = false;
}
