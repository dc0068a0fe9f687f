#include "base/phase.h"

#include "base/memory.h"

#include <time.h>

static hf_observer observer;

void hf_set_observer(hf_observer new_observer)
{
    observer = new_observer;
}

static double seconds_on(clockid_t clock)
{
    struct timespec now = {0};
    (void)clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double hf_now_seconds(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

double hf_thread_cpu_seconds(void)
{
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

double hf_process_cpu_seconds(void)
{
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

void hf_report_progress(const char *activity, uint64_t done_bytes, uint64_t total_bytes)
{
    if (observer.on_progress)
        observer.on_progress(activity, done_bytes, total_bytes);
}

void hf_clear_progress(void)
{
    if (observer.on_clear)
        observer.on_clear();
}

void hf_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = hf_vformat(format, arguments);
    va_end(arguments);
    if (observer.on_note)
        observer.on_note(hf_text_of(message));
    hf_free(message);
}

hf_phase hf_phase_begin(const char *name)
{
    hf_report_progress(name, 0, 0);
    return (hf_phase){name, hf_now_seconds()};
}

void hf_phase_end(hf_phase phase)
{
    if (observer.on_phase_end)
        observer.on_phase_end(phase.name, hf_now_seconds() - phase.start_seconds);
}
