/* All of direct/ for a system other than Linux on x86-64. Nothing opens, so nothing else is called.
 */
#include "direct/direct.h"

static hf_status refuse(hf_error *err)
{
    return hf_fail(
        err, HF_USAGE, HF_NO_OFFSET,
        "only heapflame for Linux on x86-64 can read a heap from a process's memory or from a core file");
}

hf_status hf_direct_open(hf_direct_process **out, int pid, hf_error *err)
{
    (void)pid;
    *out = NULL;
    return refuse(err);
}

void hf_direct_close(hf_direct_process *process)
{
    (void)process;
}

void hf_direct_ignore(hf_direct_process *process, uint64_t isolate_address)
{
    (void)process, (void)isolate_address;
}

hf_status hf_direct_measure(hf_isolates *out, hf_direct_process *process, hf_error *err)
{
    (void)out, (void)process;
    return refuse(err);
}

uint64_t hf_direct_allocation(hf_direct_process *process)
{
    (void)process;
    return 0;
}

hf_status hf_direct_take(hf_direct_copy **out, hf_direct_process *process, hf_error *err)
{
    (void)process;
    *out = NULL;
    return refuse(err);
}

void hf_direct_copy_free(hf_direct_copy *copy)
{
    (void)copy;
}

hf_status hf_direct_retake(hf_direct_copy **out, hf_direct_process *process, hf_error *err)
{
    return hf_direct_take(out, process, err);
}

bool hf_direct_retake_held(hf_direct_copy **out, hf_direct_process *process)
{
    (void)out, (void)process;
    return false;
}

bool hf_direct_make_room(hf_direct_copy *spare, uint64_t page_bytes)
{
    (void)spare, (void)page_bytes;
    return false;
}

void hf_direct_hold(hf_direct_process *process, hf_job job)
{
    (void)process;
    job.run(job.context);
}

uint64_t hf_direct_held_bytes(const hf_direct_copy *copy)
{
    (void)copy;
    return 0;
}

hf_status hf_direct_spill(hf_direct_copy *copy, const char *folder, hf_error *err)
{
    (void)copy, (void)folder;
    return refuse(err);
}

void hf_direct_start_weighing(hf_direct_copy *copy)
{
    (void)copy;
}

bool hf_direct_is_weighed(const hf_direct_copy *copy)
{
    (void)copy;
    return true;
}

void hf_direct_finish_weighing(hf_direct_copy *copy)
{
    (void)copy;
}

double hf_direct_weighing_seconds(const hf_direct_copy *copy)
{
    (void)copy;
    return 0;
}

const hf_isolates *hf_direct_isolates(const hf_direct_copy *copy)
{
    static const hf_isolates none;
    (void)copy;
    return &none;
}

double hf_direct_pause_seconds(const hf_direct_copy *copy)
{
    (void)copy;
    return 0;
}

hf_status hf_direct_build(hf_direct_heap *out, hf_direct_copy *copy, size_t isolate,
                          bool carries_ids, hf_warnings *warnings, hf_error *err)
{
    (void)out, (void)copy, (void)isolate, (void)carries_ids, (void)warnings;
    return refuse(err);
}

hf_status hf_core_read(hf_graph **out, hf_source *in, const char *path, const char *binary,
                       hf_warnings *warnings, hf_error *err)
{
    (void)in, (void)path, (void)binary, (void)warnings;
    *out = NULL;
    return refuse(err);
}
