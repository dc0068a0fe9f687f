/* This runs before there is a memory policy, so it uses only the stack. */
#include "base/machine.h"

#include "base/text.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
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

/* The limit that one cgroup's folder sets, or SIZE_MAX. */
typedef size_t limit_reader(const char *folder, bool is_version_one);

/* The file's number at this position, or 0 for "max", "-1" or no file. */
static uint64_t number_in(const char *folder, const char *file, int position)
{
    char path[PATH_MAX + 32];
    char contents[64];
    (void)snprintf(path, sizeof path, "%s/%s", folder, file);
    hf_text rest = hf_text_trim(read_small_file(contents, sizeof contents, path));
    while (position-- > 0)
        (void)hf_text_split(&rest, ' ');
    uint64_t number = 0;
    return hf_text_to_u64(&number, hf_text_split(&rest, ' '), 10) ? number : 0;
}

static size_t memory_limit(const char *folder, bool is_version_one)
{
    uint64_t bytes = number_in(folder, is_version_one ? "memory.limit_in_bytes" : "memory.max", 0);
    return bytes ? (size_t)HF_MIN(bytes, SIZE_MAX) : SIZE_MAX;
}

static size_t processor_limit(const char *folder, bool is_version_one)
{
    uint64_t quota = number_in(folder, is_version_one ? "cpu.cfs_quota_us" : "cpu.max", 0);
    uint64_t period = is_version_one ? number_in(folder, "cpu.cfs_period_us", 0)
                                     : number_in(folder, "cpu.max", 1);
    return quota && period ? (size_t)((quota - 1) / period + 1) : SIZE_MAX;
}

/* A container may see its own group at the top of the mount, under a name that leads nowhere. */
static size_t least_above(const char *mount_path, const char *controller, hf_text group,
                          limit_reader *read_limit)
{
    size_t least = SIZE_MAX;
    for (size_t length = group.length; length != HF_NOT_FOUND;
         length = hf_text_find_last(group, hf_text_of("/"))) {
        group.length = length;
        char folder[PATH_MAX];
        (void)snprintf(folder, sizeof folder, "%s/%s%.*s", mount_path, controller,
                       HF_TEXT_ARGS(group));
        size_t limit = read_limit(folder, controller[0] != '\0');
        least = HF_MIN(least, limit);
    }
    return least;
}

static bool lists(hf_text controllers, const char *controller)
{
    while (controllers.length)
        if (hf_text_is(hf_text_split(&controllers, ','), controller))
            return true;
    return false;
}

static size_t cgroup_limit(const char *membership_path, const char *mount_path,
                           const char *controller, limit_reader *read_limit)
{
    char buffer[8192];
    size_t least = SIZE_MAX;
    for (hf_text lines = read_small_file(buffer, sizeof buffer, membership_path); lines.length;) {
        hf_text group = hf_text_split(&lines, '\n'); /* "number:controllers:/group" */
        (void)hf_text_split(&group, ':');
        hf_text controllers = hf_text_split(&group, ':'); /* version 2 has none */
        if (controllers.length && !lists(controllers, controller))
            continue;
        size_t limit =
            least_above(mount_path, controllers.length ? controller : "", group, read_limit);
        least = HF_MIN(least, limit);
    }
    return least;
}

size_t hf_cgroup_memory(const char *membership_path, const char *mount_path)
{
    return cgroup_limit(membership_path, mount_path, "memory", memory_limit);
}

size_t hf_cgroup_processors(const char *membership_path, const char *mount_path)
{
    return cgroup_limit(membership_path, mount_path, "cpu", processor_limit);
}

unsigned hf_machine_processors(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        count = CPU_COUNT(&allowed);
#endif
    size_t share = hf_cgroup_processors("/proc/self/cgroup", "/sys/fs/cgroup");
    return count > 1 ? (unsigned)HF_MIN((size_t)count, share) : 1;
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
