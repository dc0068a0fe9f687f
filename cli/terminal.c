#include "cli/terminal.h"

#include "answers/failure.h"
#include "base/escape.h"
#include "base/tty.h"
#include "base/units.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static const double progress_delay_seconds = 0.25;
static const double progress_period_seconds = 0.1;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static double start_seconds, next_progress_seconds;
static bool progress_shown;

static void show_progress(const char *activity, uint64_t done_bytes, uint64_t total_bytes)
{
    pthread_mutex_lock(&lock);
    double now = hf_now_seconds();
    if (now >= next_progress_seconds) {
        next_progress_seconds = now + progress_period_seconds;
        progress_shown = true;
        (void)fprintf(stderr, ERASE_LINE "%s %s%s%s", activity,
                      done_bytes ? hf_bytes_text((int64_t)done_bytes).text : "",
                      total_bytes ? " of " : "",
                      total_bytes ? hf_bytes_text((int64_t)total_bytes).text : "");
    }
    pthread_mutex_unlock(&lock);
}

void hf_terminal_clear(void)
{
    pthread_mutex_lock(&lock);
    if (progress_shown)
        (void)fputs(ERASE_LINE, stderr);
    progress_shown = false;
    pthread_mutex_unlock(&lock);
}

static int64_t peak_resident_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
    return usage.ru_maxrss;
#else
    return (int64_t)usage.ru_maxrss * 1024;
#endif
}

static void show_timing(const char *name, double seconds)
{
    (void)fprintf(stderr, "%-18s %8.1f ms, done at %8.1f ms; %8s in use, peak %8s\n", name,
                  seconds * 1e3, (hf_now_seconds() - start_seconds) * 1e3,
                  hf_bytes_text((int64_t)hf_memory_in_use()).text,
                  hf_bytes_text(peak_resident_bytes()).text);
}

/* Lines after the first are indented, so text from a file cannot pass for a message of ours. */
static void print_message(const char *label, hf_text message)
{
    hf_terminal_clear();
    hf_sink out = hf_sink_to(STDERR_FILENO);
    for (const char *before = label; message.length; before = "  ") {
        hf_sink_puts(&out, before);
        hf_sink_plain(&out, hf_text_split(&message, '\n'));
        hf_sink_putc(&out, '\n');
    }
    hf_error unreportable;
    (void)hf_sink_flush(&out, &unreportable);
    hf_sink_free(&out);
}

static void show_note(hf_text message)
{
    print_message("heapflame: ", message);
}

hf_observer hf_terminal_observer(bool timings)
{
    start_seconds = hf_now_seconds();
    next_progress_seconds = start_seconds + progress_delay_seconds;
    bool progress = !timings && hf_tty_is_capable(STDERR_FILENO);
    return (hf_observer){progress ? show_progress : NULL, timings ? show_timing : NULL, show_note,
                         hf_terminal_clear};
}

void hf_terminal_warnings(const hf_warnings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        print_message("heapflame: warning: ", hf_text_of(warnings->items[i]));
}

void hf_terminal_error(const hf_error *err)
{
    hf_sink message = {0};
    hf_write_error(&message, err);
    show_note(hf_sink_contents(&message));
    hf_sink_free(&message);
}
