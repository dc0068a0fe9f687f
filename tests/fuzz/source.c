/* Decoding and JSON must not depend on how the bytes arrive, and escaped text must be UTF-8. */
#include "base/escape.h"
#include "base/json.h"
#include "base/shell.h"
#include "tests/fuzz/support/target.h"

#include <assert.h>

enum { MOST_BYTES = 1 << 18 }; /* of what a compressed input expands to */

/* Returns whether that was all, and sound. */
static bool decode(hf_sink *out, hf_text input, size_t step_bytes)
{
    hf_source *in = hf_source_from_memory(input, step_bytes);
    for (hf_text part; out->length < MOST_BYTES && (part = hf_source_peek(in, 1)).length;) {
        hf_sink_write(out, part);
        hf_source_skip(in, part.length);
    }
    hf_error err;
    bool whole = out->length < MOST_BYTES && hf_source_status(in, &err) == HF_OK;
    hf_source_close(in);
    return whole;
}

static void check_lines(hf_text input, hf_text decoded)
{
    hf_source *in = hf_source_from_memory(input, 3);
    for (hf_text line; hf_source_line(in, &line);) {
        hf_text wanted = hf_text_split(&decoded, '\n');
        wanted.length -= hf_text_ends(wanted, "\r");
        assert(hf_text_equal(line, wanted));
    }
    assert(decoded.length == 0);
    hf_source_close(in);
}

static bool is_json(hf_text input, size_t step_bytes)
{
    hf_source *in = hf_source_from_memory(input, step_bytes);
    hf_json *json = hf_json_open(in);
    hf_json_skip(json);
    hf_error err;
    hf_status status = hf_json_finish(json, &err);
    hf_json_close(json);
    hf_source_close(in);
    return status == HF_OK;
}

static void check_escapes(hf_text text)
{
    static void (*const writers[])(hf_sink *, hf_text) = {
        hf_sink_plain, hf_sink_xml, hf_sink_csv, hf_sink_markdown, hf_sink_shell, hf_sink_json,
    };
    hf_sink out = {0};
    for (size_t i = 0; i < HF_COUNT(writers); i++) {
        writers[i](hf_sink_reset(&out), text);
        for (hf_text rest = hf_sink_contents(&out); rest.length;) {
            uint32_t character = hf_utf8_next(&rest);
            assert(character >= ' ' && character != HF_INVALID_CHARACTER);
        }
    }
    assert(is_json(hf_sink_contents(&out), 0));
    hf_sink_free(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hf_text input = {(const char *)data, size};
    hf_sink at_once = {0};
    hf_sink bytewise = {0};
    if (decode(&at_once, input, 0)) {
        bool whole = decode(&bytewise, input, 1);
        assert(whole && hf_text_equal(hf_sink_contents(&at_once), hf_sink_contents(&bytewise)));
        check_lines(input, hf_sink_contents(&at_once));
        assert(is_json(input, 0) == is_json(input, 1));
    }
    check_escapes(hf_text_take(input, 256));
    hf_sink_free(&bytewise);
    hf_sink_free(&at_once);
    return 0;
}
