#include "answers/load/named.h"

#include <sys/stat.h>

hf_status hf_check_each_input(const hf_request *request, hf_input_check *check, hf_error *err)
{
    const hf_names lists[] = {request->files, request->drawing.bases, request->reading.perf_maps,
                              request->reading.binaries};
    const char *singles[] = {request->gate.baseline, request->gate.budgets};
    hf_status status = HF_OK;
    for (size_t i = 0; i < HF_COUNT(lists); i++)
        for (size_t j = 0; status == HF_OK && j < lists[i].count; j++)
            status = check(request, lists[i].items[j], err);
    for (size_t i = 0; status == HF_OK && i < HF_COUNT(singles); i++)
        status = singles[i] ? check(request, singles[i], err) : HF_OK;
    return status;
}

/* One that is missing is left to its reader, which has more to say. */
static hf_status check_stored(const hf_request *request, const char *path, hf_error *err)
{
    (void)request;
    struct stat info;
    if (strcmp(path, "-") != 0 &&
        (stat(path, &info) != 0 || S_ISREG(info.st_mode) || S_ISDIR(info.st_mode)))
        return HF_OK;
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "%s is neither a file nor a folder", path);
}

hf_status hf_check_stored_inputs(const hf_request *request, hf_error *err)
{
    return hf_check_each_input(request, check_stored, err);
}
