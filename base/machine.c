/* This runs before there is a memory policy, so it uses only the stack. */
#include "base/machine.h"

#include "base/text.h"

#include <fcntl.h>
#include <inttypes.h>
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

static hf_text read_in(char *buffer, size_t capacity, const char *folder, const char *file)
{
    char path[PATH_MAX + 32];
    (void)snprintf(path, sizeof path, "%s/%s", folder, file);
    return read_small_file(buffer, capacity, path);
}

/* The first word as a number, or UINT64_MAX for "max", "unlimited", "-1" or nothing. */
static uint64_t first_number(hf_text text)
{
    text = hf_text_trim(text);
    uint64_t number = 0;
    return hf_text_to_u64(&number, hf_text_split(&text, ' '), 10) ? number : UINT64_MAX;
}

/* The number after `label` on the first line that starts with it, or UINT64_MAX. */
static uint64_t number_in(const char *folder, const char *file, const char *label)
{
    char buffer[8192];
    for (hf_text lines = read_in(buffer, sizeof buffer, folder, file); lines.length;) {
        hf_text line = hf_text_split(&lines, '\n');
        if (hf_text_consume(&line, label))
            return first_number(line);
    }
    return UINT64_MAX;
}

static uint64_t or_zero(uint64_t number)
{
    return number == UINT64_MAX ? 0 : number;
}

/* What a limit leaves, or SIZE_MAX if there is no limit. */
static size_t left_of(uint64_t limit, uint64_t used)
{
    return limit >= SIZE_MAX ? SIZE_MAX : (size_t)(limit - HF_MIN(used, limit));
}

/* What one cgroup's folder allows, or SIZE_MAX. */
typedef size_t limit_reader(const char *folder, bool is_version_one);

/*
 * Past memory.high, the kernel slows a process almost to a stop. Version 1 reports the limits of
 * parents that a container cannot see as its hierarchical limit.
 */
static size_t memory_limit(const char *folder, bool is_version_one)
{
    uint64_t own = number_in(folder, is_version_one ? "memory.limit_in_bytes" : "memory.max", "");
    uint64_t other = is_version_one ? number_in(folder, "memory.stat", "hierarchical_memory_limit ")
                                    : number_in(folder, "memory.high", "");
    return left_of(HF_MIN(own, other), 0);
}

/* The kernel drops cached files before it kills, so some or all of them count as free. */
static size_t room_beside(const char *folder, bool is_version_one, bool drops_active_files)
{
    uint64_t used =
        or_zero(number_in(folder, is_version_one ? "memory.usage_in_bytes" : "memory.current", ""));
    uint64_t cached = or_zero(number_in(
        folder, "memory.stat", is_version_one ? "total_inactive_file " : "inactive_file "));
    if (drops_active_files)
        cached += or_zero(number_in(folder, "memory.stat",
                                    is_version_one ? "total_active_file " : "active_file "));
    return left_of(memory_limit(folder, is_version_one), used - HF_MIN(cached, used));
}

/*
 * For the user's program, recently read files in the page cache do not count as free: it may still
 * need them.
 */
static size_t memory_room(const char *folder, bool is_version_one)
{
    return room_beside(folder, is_version_one, false);
}

/* For heapflame itself they do count as free, since they are probably its own input. */
static size_t own_memory_room(const char *folder, bool is_version_one)
{
    return room_beside(folder, is_version_one, true);
}

static size_t processor_limit(const char *folder, bool is_version_one)
{
    char buffer[64];
    hf_text rest =
        read_in(buffer, sizeof buffer, folder, is_version_one ? "cpu.cfs_quota_us" : "cpu.max");
    uint64_t quota = or_zero(first_number(hf_text_split(&rest, ' ')));
    uint64_t period =
        or_zero(is_version_one ? number_in(folder, "cpu.cfs_period_us", "") : first_number(rest));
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
    return cgroup_limit(membership_path, mount_path, "memory", own_memory_room);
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

static hf_memory_bound least_bound(const hf_memory_bound *bounds, size_t count)
{
    hf_memory_bound least = bounds[0];
    for (size_t i = 1; i < count; i++)
        if (bounds[i].bytes < least.bytes)
            least = bounds[i];
    return least;
}

static size_t physical_memory(void)
{
    long pages = sysconf(_SC_PHYS_PAGES);
    return pages > 0 ? (size_t)pages * (size_t)sysconf(_SC_PAGESIZE) : SIZE_MAX;
}

static size_t available_memory(const char *proc_path)
{
    uint64_t available_kb = number_in(proc_path, "meminfo", "MemAvailable:");
    return available_kb < SIZE_MAX / 1024 ? (size_t)available_kb * 1024 : SIZE_MAX;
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
        {available_memory("/proc"), "this machine's free memory"},
        {hf_cgroup_memory("/proc/self/cgroup", "/sys/fs/cgroup"), "this container's cgroup"},
        {soft_limit(address_space), "`ulimit -v`"},
        {soft_limit(data), "`ulimit -d`"},
    };
    return least_bound(bounds, HF_COUNT(bounds));
}

/*
 * A container's own mount shows its limit, and ours may show those above it too. Ours says nothing
 * about a process outside our cgroup namespace, whose group is named with "/..".
 */
static size_t cgroup_room(const char *process_folder, const char *mount_path)
{
    char membership[PATH_MAX + 32];
    char its_mount[PATH_MAX + 32];
    char buffer[8192];
    (void)snprintf(membership, sizeof membership, "%s/cgroup", process_folder);
    (void)snprintf(its_mount, sizeof its_mount, "%s/root/sys/fs/cgroup", process_folder);
    size_t inside = cgroup_limit(membership, its_mount, "memory", memory_room);
    if (hf_text_contains(read_small_file(buffer, sizeof buffer, membership), ":/.."))
        return inside;
    size_t outside = cgroup_limit(membership, mount_path, "memory", memory_room);
    return HF_MIN(inside, outside);
}

static size_t resource_room(const char *process_folder, const char *limit, const char *usage)
{
    return left_of(number_in(process_folder, "limits", limit),
                   or_zero(number_in(process_folder, "status", usage)) * 1024);
}

hf_memory_bound hf_memory_room_in(const char *proc_path, const char *mount_path, int64_t pid)
{
    char process[PATH_MAX];
    (void)snprintf(process, sizeof process, "%s/%" PRId64, proc_path, pid);
    const hf_memory_bound bounds[] = {
        {available_memory(proc_path), "this machine"},
        {cgroup_room(process, mount_path), "its container's cgroup"},
        {resource_room(process, "Max address space", "VmSize:"), "its `ulimit -v`"},
        {resource_room(process, "Max data size", "VmData:"), "its `ulimit -d`"},
    };
    return least_bound(bounds, HF_COUNT(bounds));
}

hf_memory_bound hf_memory_room(int64_t pid)
{
    return hf_memory_room_in("/proc", "/sys/fs/cgroup", pid);
}
