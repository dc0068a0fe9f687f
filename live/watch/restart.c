#include "live/watch/restart.h"

enum { MOST_ANCESTORS = 8 };

static bool runs(hf_relative process)
{
    return hf_pid_vitals(process.pid).start_ticks == process.start_ticks;
}

static bool is_instance(const hf_service *service, int pid)
{
    char *executable = hf_pid_executable(pid);
    char *folder = hf_pid_folder(pid);
    char *command = hf_pid_words(pid, "cmdline");
    bool is_alike = executable && hf_runtime_of(executable) == HF_RUNS_NODE && folder &&
                    strcmp(folder, service->folder) == 0 && strcmp(command, service->command) == 0;
    hf_free(command);
    hf_free(folder);
    hf_free(executable);
    return is_alike;
}

/* Under `npm start`, the shell and npm end with the service, and are started again with it. */
static hf_relative newest_instance(const hf_service *service)
{
    size_t depth = 1;
    while (depth < service->lineage.count && !runs(service->lineage.items[depth]))
        depth++;
    hf_indexes generation = {0};
    if (service->folder && depth < service->lineage.count)
        HF_PUSH(&generation, (uint32_t)service->lineage.items[depth].pid);
    for (; depth > 0; depth--) {
        hf_indexes children = {0};
        for (size_t i = 0; i < generation.count; i++)
            hf_pid_add_children(&children, (int)generation.items[i]);
        hf_free(generation.items);
        generation = children;
    }
    hf_relative newest = {0};
    for (size_t i = 0; i < generation.count; i++) {
        int pid = (int)generation.items[i];
        uint64_t ticks = hf_pid_vitals(pid).start_ticks;
        if (ticks > newest.start_ticks && is_instance(service, pid))
            newest = (hf_relative){pid, .start_ticks = ticks};
    }
    hf_free(generation.items);
    return newest;
}

hf_service hf_service_of(int pid)
{
    hf_service service = {.command = hf_pid_words(pid, "cmdline"), .folder = hf_pid_folder(pid)};
    for (; service.lineage.count <= MOST_ANCESTORS; pid = hf_pid_parent(pid)) {
        hf_relative process = {pid, .start_ticks = hf_pid_vitals(pid).start_ticks};
        if (!process.start_ticks)
            break;
        HF_PUSH(&service.lineage, process);
    }
    service.newest_ticks = newest_instance(&service).start_ticks;
    return service;
}

void hf_service_clear(hf_service *service)
{
    hf_free(service->lineage.items);
    hf_free(service->command);
    hf_free(service->folder);
    *service = (hf_service){0};
}

bool hf_service_runs(const hf_service *service)
{
    return service->lineage.count && runs(service->lineage.items[0]);
}

int hf_find_restart(const hf_service *service)
{
    hf_relative newest = newest_instance(service);
    return newest.start_ticks > service->newest_ticks ? newest.pid : 0;
}
