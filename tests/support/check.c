#include "tests/support/check.h"

#include "base/map.h"
#include "base/source.h"

void check_text(hf_text actual, const char *wanted, bool whole, const char *file, int line)
{
    if (whole ? hf_text_is(actual, wanted) : hf_text_contains(actual, wanted))
        return;
    print_error("got:  %.*s\nwant: %s\n", HF_TEXT_ARGS(actual), wanted);
    _fail(file, line);
}

void check_ok(hf_status status, const hf_error *err, const char *file, int line)
{
    if (status == HF_OK)
        return;
    print_error("failed: %s\n", err->message);
    _fail(file, line);
}

hf_sink read_project_file(const char *path)
{
    char *full_path = hf_format("%s/%s", HF_SOURCE_DIR, path);
    hf_source *in = NULL;
    hf_error err;
    assert_ok(hf_source_open(&in, full_path, &err), &err);
    hf_sink contents = {0};
    for (hf_text part; (part = hf_source_peek(in, 1)).length; hf_source_skip(in, part.length))
        hf_sink_write(&contents, part);
    assert_ok(hf_source_status(in, &err), &err);
    hf_source_close(in);
    hf_free(full_path);
    return contents;
}

uint32_t random_below(uint64_t *seed, uint32_t limit)
{
    *seed += 0x9E3779B97F4A7C15U;
    return (uint32_t)((hf_mix(hf_mix(*seed)) >> 16) % limit);
}
