#include "direct/memory/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The first number after the label in a file of /proc, or 0. */
static long number_after(const char *label, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char line[256];
    bool is_found = false;
    while (!is_found && fgets(line, sizeof line, file))
        is_found = hf_text_starts(hf_text_of(line), label);
    (void)fclose(file);
    return is_found ? strtol(line + strlen(label), NULL, 10) : 0;
}

#define CONTAINER_FIX                                                                              \
    "In Docker, start the container with `--cap-add SYS_PTRACE`, or use `docker exec --privileged -u root`. In Kubernetes, use `kubectl debug -it POD --target CONTAINER --profile general --image IMAGE`, or add SYS_PTRACE to the container's securityContext.capabilities.add."

static hf_status fail_on_permission(hf_error *err, int pid)
{
    char status[64];
    (void)snprintf(status, sizeof status, "/proc/%d/status", pid);
    long tracer = number_after("TracerPid:", status);
    long owner = number_after("Uid:", status);
    long yama = number_after("", "/proc/sys/kernel/yama/ptrace_scope");
    if (tracer)
        return hf_fail(
            err, HF_IO, HF_NO_OFFSET,
            "cannot read the memory of process %d: process %ld is tracing it\nDetach that debugger or tracer first.",
            pid, tracer);
    if (yama >= 3)
        return hf_fail(
            err, HF_IO, HF_NO_OFFSET,
            "cannot read the memory of process %d: kernel.yama.ptrace_scope is 3, which forbids that to every user\nSet it to 1 in /etc/sysctl.d and restart the machine.",
            pid);
    if (owner != (long)geteuid())
        return hf_fail(
            err, HF_IO, HF_NO_OFFSET,
            "cannot read the memory of process %d: it belongs to another user (id %ld)\nRun heapflame with sudo. " CONTAINER_FIX,
            pid, owner);
    if (yama)
        return hf_fail(
            err, HF_IO, HF_NO_OFFSET,
            "cannot read the memory of process %d: kernel.yama.ptrace_scope is %ld\nRun heapflame with sudo, or allow it until the next restart with `sudo sysctl kernel.yama.ptrace_scope=0`. " CONTAINER_FIX,
            pid, yama);
    return hf_fail(
        err, HF_IO, HF_NO_OFFSET,
        "cannot read the memory of process %d: the system does not permit tracing it\nRun heapflame with sudo. " CONTAINER_FIX,
        pid);
}

hf_status hf_fail_on_process(hf_error *err, int pid)
{
    if (errno == EPERM || errno == EACCES)
        return fail_on_permission(err, pid);
    if (errno == ESRCH || errno == ENOENT)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "process %d is not running", pid);
    return hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot read the memory of process %d: %s", pid,
                   strerror(errno));
}

/* "7f00-7f80 rw-p 00000000 fe:01 1234    /usr/bin/node" */
static void add_mapping(hf_space *space, hf_text line)
{
    hf_mapping mapping = {0};
    uint64_t file_offset = 0;
    (void)hf_text_to_u64(&mapping.start, hf_text_split(&line, '-'), 16);
    (void)hf_text_to_u64(&mapping.end, hf_text_split(&line, ' '), 16);
    hf_text access = hf_text_split(&line, ' ');
    (void)hf_text_to_u64(&file_offset, hf_text_split(&line, ' '), 16);
    (void)hf_text_split(&line, ' ');
    mapping.is_file = !hf_text_is(hf_text_split(&line, ' '), "0");
    mapping.is_writable = hf_text_starts(access, "rw");
    hf_text path = hf_text_trim(line);

    /* The kernel's own pages, such as [vvar], are listed as readable but are not. */
    if (!hf_text_starts(access, "r") || hf_text_starts(path, "[v"))
        return;
    /* A running process can change its mappings between two lines. */
    if (space->mappings.count && mapping.start < HF_LAST(&space->mappings).end)
        return;
    HF_PUSH(&space->mappings, mapping);
    if (mapping.is_file && file_offset == 0)
        HF_PUSH(&space->files, (hf_mapped_file){hf_text_copy(path), mapping.start, mapping.end});
}

hf_status hf_space_refresh(hf_space *space, hf_error *err)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/maps", space->pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return hf_fail_on_process(err, space->pid);

    space->mappings.count = 0;
    while (space->files.count)
        hf_free(space->files.items[--space->files.count].path);
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, file)) > 0;)
        add_mapping(space, (hf_text){line, (size_t)length});
    free(line);
    (void)fclose(file);

    /* A process that has ended has no mappings while it waits for its parent. */
    errno = ESRCH;
    return space->mappings.count ? HF_OK : hf_fail_on_process(err, space->pid);
}

hf_status hf_space_of_process(hf_space **out, int pid, hf_error *err)
{
    hf_space *space = HF_NEW_ZEROED(hf_space, 1);
    space->pid = pid;
    hf_status status = hf_space_refresh(space, err);

    /* Reading takes the same permission as stopping, which the list of mappings does not. */
    char byte = 0;
    if (status == HF_OK && !hf_space_read(&byte, space, space->mappings.items[0].start, 1) &&
        errno != EFAULT)
        status = hf_fail_on_process(err, pid);
    if (status != HF_OK) {
        hf_space_free(space);
        space = NULL;
    }
    *out = space;
    return status;
}
