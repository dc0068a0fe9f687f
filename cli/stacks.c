#include "cli/stacks.h"

#include "alloc/import.h"

hf_status hf_stacks_read(hf_profile **out, hf_invocation *run, hf_source *in, const char *path,
                         hf_error *err)
{
    (void)path;
    *out = NULL;
    const char *format = hf_arg_text(run, "input-format");
    const hf_importer *importer =
        format ? hf_importer_named(format) : hf_importer_for(hf_source_peek(in, 1 << 16));
    if (!importer)
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET, "this is no format that heapflame reads");
    hf_import_options options = {.warnings = &run->warnings};
    return hf_import(out, importer, in, &options, err);
}
