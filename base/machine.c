/* This runs before there is a memory policy, so it uses only the stack. */
#include "base/machine.h"

#include "base/text.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

/* Empty if the file cannot be read. */
static hf_text read_small_file(char *buffer, size_t capacity, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return hf_text_of("");
    ssize_t length = read(descriptor, buffer, capacity);
    close(descriptor);
    return (hf_text){buffer, length > 0 ? (size_t)length : 0};
}

/* A container may see its own group at the top of the mount, under a name that leads nowhere. */
static size_t least_limit(const char *mount_path, const char *controller, hf_text group,
                          const char *file)
{
    size_t least = SIZE_MAX;
    for (size_t length = group.length; length != HF_NOT_FOUND;
         length = hf_text_find_last(group, hf_text_of("/"))) {
        group.length = length;
        char path[PATH_MAX];
        char contents[32];
        uint64_t bytes = 0;
        (void)snprintf(path, sizeof path, "%s%s%.*s/%s", mount_path, controller,
                       HF_TEXT_ARGS(group), file);
        hf_text limit = hf_text_trim(read_small_file(contents, sizeof contents, path));
        if (hf_text_to_u64(&bytes, limit, 10) && bytes > 0 && bytes < least)
            least = (size_t)bytes;
    }
    return least;
}

size_t hf_cgroup_memory(const char *membership_path, const char *mount_path)
{
    char buffer[8192];
    size_t least = SIZE_MAX;
    for (hf_text lines = read_small_file(buffer, sizeof buffer, membership_path); lines.length;) {
        hf_text group = hf_text_split(&lines, '\n'); /* "number:controllers:/group" */
        (void)hf_text_split(&group, ':');
        hf_text controllers = hf_text_split(&group, ':');
        size_t limit = SIZE_MAX;
        if (controllers.length == 0) /* version 2 */
            limit = least_limit(mount_path, "", group, "memory.max");
        else if (hf_text_contains(controllers, "memory"))
            limit = least_limit(mount_path, "/memory", group, "memory.limit_in_bytes");
        least = HF_MIN(least, limit);
    }
    return least;
}

static size_t physical_memory(void)
{
    long pages = sysconf(_SC_PHYS_PAGES);
    return pages > 0 ? (size_t)pages * (size_t)sysconf(_SC_PAGESIZE) : SIZE_MAX;
}

static size_t soft_limit(struct rlimit limit)
{
    return limit.rlim_cur > 0 && limit.rlim_cur != RLIM_INFINITY ? (size_t)limit.rlim_cur
                                                                 : SIZE_MAX;
}

hf_memory_bound hf_machine_memory(void)
{
    struct rlimit address_space = {0};
    struct rlimit data = {0};
    (void)getrlimit(RLIMIT_AS, &address_space);
    (void)getrlimit(RLIMIT_DATA, &data);
    const hf_memory_bound bounds[] = {
        {physical_memory(), "this machine"},
        {hf_cgroup_memory("/proc/self/cgroup", "/sys/fs/cgroup"), "this container's cgroup"},
        {soft_limit(address_space), "`ulimit -v`"},
        {soft_limit(data), "`ulimit -d`"},
    };
    hf_memory_bound least = bounds[0];
    for (size_t i = 1; i < HF_COUNT(bounds); i++)
        if (bounds[i].bytes < least.bytes)
            least = bounds[i];
    return least;
}
