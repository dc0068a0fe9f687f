/*
 * V8's CPU profiler, through its C++ interface (v8-profiler.h): only that gives the line of each
 * call in a stack. A method takes its object first, and a Local is a pointer.
 */
#include "live/outside/library/library.h"

#define V8(name) __asm__("_ZN2v8" name) HF_OPTIONAL
#define V8_CONST(name) __asm__("_ZNK2v8" name) HF_OPTIONAL

void *v8_isolate(void) V8("7Isolate13TryGetCurrentEv");
void *v8_new_profiler(void *isolate, int naming, int logging)
    V8("11CpuProfiler3NewEPNS_7IsolateENS_22CpuProfilingNamingModeENS_23CpuProfilingLoggingModeE");
int v8_start(void *profiler, void *title, int mode, bool keeps_ticks, unsigned most_ticks)
    V8("11CpuProfiler14StartProfilingENS_5LocalINS_6StringEEENS_16CpuProfilingModeEbj");
void *v8_stop(void *profiler, void *title)
    V8("11CpuProfiler13StopProfilingENS_5LocalINS_6StringEEE");
void v8_dispose(void *profiler) V8("11CpuProfiler7DisposeEv");
int v8_tick_count(void *profile) V8_CONST("10CpuProfile15GetSamplesCountEv");
int64_t v8_tick_us(void *profile, int tick) V8_CONST("10CpuProfile18GetSampleTimestampEi");
void *v8_tick_node(void *profile, int tick) V8_CONST("10CpuProfile9GetSampleEi");
void *v8_parent(void *node) V8_CONST("14CpuProfileNode9GetParentEv");
const char *v8_file(void *node) V8_CONST("14CpuProfileNode24GetScriptResourceNameStrEv");
const char *v8_function(void *node) V8_CONST("14CpuProfileNode18GetFunctionNameStrEv");
int v8_line(void *node) V8_CONST("14CpuProfileNode13GetLineNumberEv");

enum {
    DEBUG_NAMING = 1,
    LAZY_LOGGING = 0,
    CALLER_LINE_NUMBERS = 1, /* a node's line is then that of the call, in its parent */
    MOST_TICKS = 200000,
    MOST_FRAMES = 48,
};

static void *profiler, *profile;

bool hf_start_profiler(void *title)
{
    if (!(v8_isolate && v8_new_profiler && v8_start && v8_stop && v8_dispose && v8_tick_count &&
          v8_tick_us && v8_tick_node && v8_parent && v8_file && v8_function && v8_line))
        return false;
    profiler = v8_new_profiler(v8_isolate(), DEBUG_NAMING, LAZY_LOGGING);
    (void)v8_start(profiler, title, CALLER_LINE_NUMBERS, true, MOST_TICKS);
    return true;
}

uintptr_t hf_address_in_v8(void)
{
    return (uintptr_t)v8_isolate;
}

void hf_stop_profiler(void *title)
{
    profile = profiler ? v8_stop(profiler, title) : NULL;
}

static void *node_between(int64_t from_us, int64_t to_us)
{
    int count = profile ? v8_tick_count(profile) : 0;
    int low = 0;
    for (int high = count; low < high;) {
        int middle = low + (high - low) / 2;
        if (v8_tick_us(profile, middle) <= from_us) /* V8's clock is one ahead */
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && v8_tick_us(profile, low) <= to_us + 1 ? v8_tick_node(profile, low) : NULL;
}

void hf_write_tick(FILE *out, int64_t from_us, int64_t to_us)
{
    int line = 0;
    void *node = node_between(from_us, to_us);
    for (int depth = 0; node && depth < MOST_FRAMES; node = v8_parent(node), depth++) {
        if (v8_file(node)[0])
            (void)fprintf(out, "J\t%s\t%s\t%d\n", v8_function(node), v8_file(node), line);
        line = v8_line(node);
    }
}

/* That frees its profile too. */
void hf_free_profiler(void)
{
    if (profiler)
        v8_dispose(profiler);
    profiler = profile = NULL;
}
