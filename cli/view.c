#include "cli/view.h"

const hf_option hf_view_options[] = {{0}};

hf_status hf_view_read(hf_profile **out, hf_invocation *run, const char *path, hf_error *err)
{
    hf_input input;
    hf_status status = hf_input_read(&input, run, path, err);
    *out = input.profile;
    return status;
}
