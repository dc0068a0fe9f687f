#include "answers/series/result.h"

#include "base/json.h"
#include "base/json_writer.h"
#include "base/outfile.h"
#include "heapsnap/verdict/shape.h"

#include <math.h>
#include <sys/stat.h>

/* No heap or run comes near these, and rates that are made from them fit 64 bits. */
static const int64_t most_bytes = INT64_C(1) << 50;
static const int64_t most_span_ms = INT64_C(1) << 40;

static void add_leak(hf_result *out, const hf_finding *finding)
{
    /* The log of memory outside the heap may span more time than the snapshots do. */
    double share = finding->seconds > 0 ? out->seconds / finding->seconds : 1;
    double gain_bytes = (double)hf_gain(finding->bytes, finding->snapshot_count) * share;
    HF_PUSH(&out->leaks, (hf_result_leak){hf_format("%s", finding->holder),
                                          hf_format("%s", finding->path ? finding->path : ""),
                                          llround(gain_bytes), finding->snapshot_count - 1});
}

hf_result hf_result_of(const hf_series_request *request, const hf_judgement *judgement)
{
    hf_result result = {request->seconds, HF_GIVEN_OR(request->iterations, 0),
                        .lacks_evidence = request->lacks_evidence};
    for (size_t i = 0; judgement && i < judgement->series.count; i++) {
        const hf_series *series = &judgement->series.items[i];
        for (size_t j = 0; j < series->findings.count; j++)
            add_leak(&result, &series->findings.items[j]);
        if (series->native.trend == HF_NATIVE_GROWING)
            add_leak(&result, &series->native_finding);
    }
    return result;
}

void hf_result_clear(hf_result *result)
{
    for (size_t i = 0; i < result->leaks.count; i++) {
        hf_free(result->leaks.items[i].holder);
        hf_free(result->leaks.items[i].path);
    }
    hf_free(result->leaks.items);
    *result = (hf_result){0};
}

/* Reading */

static int64_t read_count(hf_json *json, int64_t least, int64_t most)
{
    int64_t count = hf_json_integer(json);
    if (count >= least && count <= most)
        return count;
    hf_json_fail(json, "this number is out of range");
    return 0;
}

static void read_sizes(hf_result_leak *out, hf_json *json)
{
    int64_t first = 0;
    hf_json_enter_array(json);
    for (size_t i = 0; hf_json_item(json); i++) {
        int64_t bytes = read_count(json, -most_bytes, most_bytes);
        first = i ? first : bytes;
        out->gain_bytes = bytes - first;
        out->interval_count = i;
    }
}

static void read_name(char **out, hf_json *json)
{
    hf_free(*out);
    *out = hf_text_copy(hf_json_string(json));
}

static hf_result_leak read_leak(hf_json *json)
{
    hf_result_leak leak = {.path = hf_text_copy(hf_text_of(""))};
    hf_json_enter_object(json);
    for (hf_text key; hf_json_key(json, &key);) {
        if (hf_text_is(key, "holder"))
            read_name(&leak.holder, json);
        else if (hf_text_is(key, "path") && hf_json_peek(json) != HF_JSON_NULL)
            read_name(&leak.path, json);
        else if (hf_text_is(key, "bytes"))
            read_sizes(&leak, json);
        else if (hf_text_is(key, "gain_bytes"))
            leak.gain_bytes = read_count(json, -most_bytes, most_bytes);
        else if (hf_text_is(key, "intervals"))
            leak.interval_count = (size_t)read_count(json, 1, INT32_MAX);
        else
            hf_json_skip(json);
    }
    if (!leak.holder || !leak.interval_count)
        hf_json_fail(json, "this leak lacks its holder or its sizes");
    return leak;
}

/* A leak that is missing from the list would be called new. */
static void check_omissions(hf_json *json)
{
    hf_json_enter_object(json);
    for (hf_text key; hf_json_key(json, &key); hf_json_skip(json))
        if (hf_text_is(key, "leaks"))
            hf_json_fail(json, "this result lists only some of its leaks\n"
                               "Give the folder of its snapshots instead.");
}

static void read_result(hf_result *out, hf_json *json)
{
    bool has_leaks = false;
    hf_json_enter_object(json);
    for (hf_text key; hf_json_key(json, &key);) {
        bool is_known = hf_json_peek(json) != HF_JSON_NULL;
        if (hf_text_is(key, "leaks")) {
            for (has_leaks = hf_json_enter_array(json); hf_json_item(json);)
                HF_PUSH(&out->leaks, read_leak(json));
        } else if (is_known && hf_text_is(key, "span_ms")) {
            out->seconds = (double)read_count(json, 0, most_span_ms) / 1000;
        } else if (is_known && hf_text_is(key, "iterations")) {
            out->iterations = read_count(json, 0, INT32_MAX);
        } else if (hf_text_is(key, "omitted")) {
            check_omissions(json);
        } else if (hf_text_is(key, "lacks_evidence")) {
            out->lacks_evidence = hf_json_boolean(json);
        } else {
            hf_json_skip(json);
        }
    }
    if (!has_leaks)
        hf_json_fail(json, "this is no result of `diagnose` or `leaks`\n"
                           "Give the folder that `diagnose` kept, or what --format json wrote.");
}

hf_status hf_result_read(hf_result *out, const char *path, hf_error *err)
{
    *out = (hf_result){0};
    struct stat info;
    if (strcmp(path, "-") == 0 || (stat(path, &info) == 0 && !S_ISREG(info.st_mode)))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "%s is neither a file nor a folder", path);
    hf_source *in = NULL;
    hf_status status = hf_source_open(&in, path, err);
    if (status != HF_OK)
        return status;
    hf_json *json = hf_json_open(in);
    read_result(out, json);
    if ((status = hf_json_finish(json, err)) != HF_OK)
        hf_error_in(err, path);
    hf_json_close(json);
    hf_source_close(in);
    return status;
}

/* Writing */

static void write_result(hf_sink *out, const hf_result *result)
{
    hf_json_writer json = {.sink = out};
    hf_put_object(&json, NULL, HF_JSON_LINES);
    hf_put_integer(&json, "span_ms", llround(result->seconds * 1000));
    hf_put_integer(&json, "iterations", result->iterations);
    hf_put_boolean(&json, "lacks_evidence", result->lacks_evidence);
    hf_put_array(&json, "leaks", HF_JSON_LINES);
    for (size_t i = 0; i < result->leaks.count; i++) {
        hf_result_leak leak = result->leaks.items[i];
        hf_put_object(&json, NULL, HF_JSON_SPACED);
        hf_put_string(&json, "holder", leak.holder);
        hf_put_string(&json, "path", leak.path);
        hf_put_integer(&json, "gain_bytes", leak.gain_bytes);
        hf_put_integer(&json, "intervals", (int64_t)leak.interval_count);
        hf_put_end(&json);
    }
    hf_put_end(&json);
    hf_put_end(&json);
    hf_sink_putc(out, '\n');
}

void hf_result_keep(const hf_request *request, const hf_judgement *judgement)
{
    if (!request->series.result_path)
        return;
    hf_result result = hf_result_of(&request->series, judgement);
    hf_outfile file;
    hf_error err;
    hf_status status = hf_outfile_open_private(&file, request->series.result_path, &err);
    if (status == HF_OK) {
        write_result(&file.sink, &result);
        status = hf_outfile_close(&file, HF_OK, &err);
    }
    if (status != HF_OK)
        hf_warn(request->warnings, "%s", err.message);
    hf_result_clear(&result);
}
