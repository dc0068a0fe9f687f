/* The functions that heapflame-outside.js calls. */
#include "live/outside/library/library.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Node-API is stable, so these few lines spare the build Node's headers. */
typedef void *napi_env, *napi_value;
typedef napi_value napi_callback(napi_env env, void *call);
int napi_get_cb_info(napi_env env, void *call, size_t *count, napi_value *arguments,
                     napi_value *self, void **data);
int napi_get_value_uint32(napi_env env, napi_value value, uint32_t *out);
int napi_create_int64(napi_env env, int64_t number, napi_value *out);
int napi_create_string_utf8(napi_env env, const char *text, size_t length, napi_value *out);
int napi_create_function(napi_env env, const char *name, size_t length, napi_callback *function,
                         void *data, napi_value *out);
int napi_set_named_property(napi_env env, napi_value object, const char *name, napi_value value);
__attribute__((visibility("default"))) napi_value napi_register_module_v1(napi_env env,
                                                                          napi_value exports);

/* glibc's, from 2.33 on. */
typedef struct {
    size_t arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, fordblks, keepcost;
} malloc_figures;
malloc_figures glibc_figures(void) __asm__("mallinfo2") HF_OPTIONAL;
int glibc_trim(size_t spare_bytes) __asm__("malloc_trim") HF_OPTIONAL;

/* jemalloc's, which is the usual cure for fragmentation. */
int mallctl(const char *name, void *out, size_t *out_bytes, void *in, size_t in_bytes) HF_OPTIONAL;

char *demangle(const char *name, char *buffer, size_t *length,
               int *status) __asm__("__cxa_demangle") HF_OPTIONAL;

static enum { UNUSED, SAMPLING, USED } state;

static napi_value string_of(napi_env env, const char *text)
{
    napi_value value = NULL;
    (void)napi_create_string_utf8(env, text, strlen(text), &value);
    return value;
}

/* Gives malloc's free pages back to the system. */
static napi_value trim(napi_env env, void *call)
{
    (void)env, (void)call;
    if (glibc_trim)
        (void)glibc_trim(0);
    if (mallctl)
        (void)mallctl("arena.4096.purge", NULL, NULL, NULL, 0); /* that number means all of them */
    return NULL;
}

static size_t jemalloc_bytes(void)
{
    uint64_t epoch = 1; /* writing it brings the figures up to date */
    size_t bytes = 0;
    size_t length = sizeof bytes;
    (void)mallctl("epoch", NULL, NULL, &epoch, sizeof epoch);
    (void)mallctl("stats.allocated", &bytes, &length, NULL, 0);
    return bytes;
}

/* Gives 0 if the allocator is neither glibc's nor jemalloc. */
static napi_value bytes_in_use(napi_env env, void *call)
{
    (void)call;
    malloc_figures figures = glibc_figures ? glibc_figures() : (malloc_figures){0};
    size_t bytes = figures.uordblks + figures.hblkhd + (mallctl ? jemalloc_bytes() : 0);
    napi_value value = NULL;
    (void)napi_create_int64(env, (int64_t)bytes, &value);
    return value;
}

/* Takes an hf_subject. It works once. */
static napi_value start(napi_env env, void *call)
{
    size_t count = 1;
    napi_value argument = NULL;
    uint32_t subject = HF_SUBJECT_COUNT;
    (void)napi_get_cb_info(env, call, &count, &argument, NULL, NULL);
    (void)napi_get_value_uint32(env, argument, &subject);
    if (state == UNUSED && subject < HF_SUBJECT_COUNT &&
        hf_start_profiler(string_of(env, "heapflame"))) {
        state = SAMPLING;
        hf_start_sampling((hf_subject)subject);
    }
    return NULL;
}

/* Our own frames are left out, and so is code that V8 has compiled, which is in no file. */
static void write_native_frame(FILE *out, const char *address)
{
    Dl_info own;
    Dl_info info;
    if (!dladdr(&state, &own) || !dladdr(address - 1, &info) || info.dli_fbase == own.dli_fbase)
        return;
    char *name = info.dli_sname && demangle ? demangle(info.dli_sname, NULL, NULL, NULL) : NULL;
    const char *symbol = info.dli_sname ? info.dli_sname : "";
    (void)fprintf(out, "N\t%s\t%s\t%tx\n", name ? name : symbol, info.dli_fname,
                  address - (const char *)info.dli_fbase);
    free(name);
}

/* Naming an address searches a file's every symbol, so a site is written once. */
static void write_samples(FILE *out)
{
    static bool is_written[HF_SLOT_COUNT];
    size_t cursor = 0;
    for (const hf_sample *sample; (sample = hf_next_live_sample(&cursor));) {
        (void)fprintf(out, "S\t%" PRIu32 "\t%" PRIu64 "\t%d\n", sample->site, sample->bytes,
                      sample->is_other_thread);
        hf_write_tick(out, sample->from_us, sample->to_us);
        for (uint32_t i = 0; !is_written[sample->site] && i < sample->depth; i++)
            write_native_frame(out, sample->frames[i]);
        is_written[sample->site] = true;
    }
}

/* Gives the live samples, as lines with tabs between their fields. */
static napi_value stop(napi_env env, void *call)
{
    (void)call;
    if (state != SAMPLING)
        return string_of(env, "");
    state = USED;
    hf_stop_sampling();
    hf_stop_profiler(string_of(env, "heapflame"));
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (out) {
        write_samples(out);
        (void)fclose(out);
    }
    hf_free_profiler();
    napi_value value = string_of(env, text ? text : "");
    free(text);
    return value;
}

napi_value napi_register_module_v1(napi_env env, napi_value exports)
{
    static const struct {
        const char *name;
        napi_callback *function;
    } functions[] = {
        {"trim", trim}, {"bytesInUse", bytes_in_use}, {"start", start}, {"stop", stop}};
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        napi_value value = NULL;
        (void)napi_create_function(env, NULL, 0, functions[i].function, NULL, &value);
        (void)napi_set_named_property(env, exports, functions[i].name, value);
    }
    return exports;
}
