/* base/spawn.h over the host. The program runs to its end first, and its streams are files. */
#include "base/spawn.h"

#include "base/sink.h"
#include "wasm/host.h"

#include <errno.h>
#include <unistd.h>

struct hf_child {
    hf_source *output;
    hf_error failure;
};

static hf_status copy_input(int descriptor, hf_source *input, hf_error *err)
{
    hf_sink copy = hf_sink_to(descriptor);
    for (hf_text bytes; (bytes = hf_source_peek(input, 1)).length;) {
        hf_sink_write(&copy, bytes);
        hf_source_skip(input, bytes.length);
    }
    hf_status status = hf_sink_flush(&copy, err);
    hf_sink_free(&copy);
    return status == HF_OK ? hf_source_status(input, err) : status;
}

static hf_child *new_child(const char *name, int exit_status, int output, int complaints)
{
    hf_child *child = HF_NEW_ZEROED(hf_child, 1);
    child->output = hf_source_from_descriptor(output);
    char said[400];
    ssize_t length = read(complaints, said, sizeof said);
    hf_text words = hf_text_trim((hf_text){said, (size_t)HF_MAX(length, 0)});
    if (exit_status != 0)
        hf_error_set(&child->failure, HF_IO, HF_NO_OFFSET, "%s failed%s%.*s", name,
                     words.length ? ": " : "", HF_TEXT_ARGS(words));
    return child;
}

hf_status hf_child_start(hf_child **out, const char *const *words, hf_source *input, hf_error *err)
{
    *out = NULL;
    int given = host_open_scratch();
    int output = host_open_scratch();
    int complaints = host_open_scratch();
    int result = HF_MIN(given, HF_MIN(output, complaints));
    hf_status status = result >= 0 && input ? copy_input(given, input, err) : HF_OK;
    if (result >= 0 && status == HF_OK)
        result = host_run(words, given, output, complaints);

    bool is_installed = result != -ENOENT && result != -ENOSYS;
    if (result >= 0 && status == HF_OK)
        *out = new_child(words[0], result, output, complaints);
    else if (result < 0 && is_installed)
        status =
            hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot start %s: %s", words[0], strerror(-result));
    close(given);
    close(complaints);
    if (!*out)
        close(output);
    return status;
}

hf_source *hf_child_output(hf_child *child)
{
    return child->output;
}

hf_status hf_child_finish(hf_child *child, hf_error *err)
{
    hf_status status = child->failure.status;
    if (status != HF_OK)
        *err = child->failure;
    hf_source_close(child->output);
    hf_free(child);
    return status;
}
