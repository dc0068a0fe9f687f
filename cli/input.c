#include "cli/input.h"

#include "cli/stacks.h"

const hf_option hf_input_options[] = {
    {"input-format", HF_OPTION_TEXT, "NAME",
     "Read the input as this format, whatever it looks like"},
    {"source-maps", HF_OPTION_FOLDER, "DIR", "Look here for source maps, to show original names"},
    {"perf-map", HF_OPTION_FILE, "FILE", "Name the addresses of JIT code from this perf map"},
    {"binary", HF_OPTION_FILE, "FILE", "Name the addresses in a native heap profile"},
    {0},
};

hf_status hf_input_read(hf_input *out, hf_invocation *run, const char *path, hf_error *err)
{
    *out = (hf_input){0};
    hf_source *in = NULL;
    hf_status status = hf_source_open(&in, path, err);
    if (status != HF_OK)
        return status;
    status = hf_stacks_read(&out->profile, run, in, path, err);
    if (status != HF_OK)
        hf_error_in(err, path);
    hf_source_close(in);
    return status;
}

void hf_input_clear(hf_input *input)
{
    hf_profile_free(input->profile);
    *input = (hf_input){0};
}
