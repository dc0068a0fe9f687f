/* How much memory, and how many processors, a process can have. */
#ifndef HF_BASE_MACHINE_H
#define HF_BASE_MACHINE_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t bytes;       /* SIZE_MAX if nothing is known */
    const char *origin; /* what sets the bound, such as "this machine" */
} hf_memory_bound;

/*
 * The least of what other processes leave of the machine's memory and of the cgroup's, and of this
 * process's resource limits. Past that, the kernel would kill the largest, often the user's
 * program.
 */
hf_memory_bound hf_machine_memory(void);

/*
 * How much more memory a process of this machine can take now: the least that the machine, its
 * cgroups and its resource limits have left. Only Linux tells, and only the native engine asks.
 */
hf_memory_bound hf_memory_room(int64_t pid);

/* The same, from folders like /proc and /sys/fs/cgroup. */
hf_memory_bound hf_memory_room_in(const char *proc_path, const char *mount_path, int64_t pid);

/*
 * The least room in the cgroups that a file like /proc/self/cgroup names, and in those above
 * them, under a folder like /sys/fs/cgroup. SIZE_MAX if none has a limit.
 */
size_t hf_cgroup_memory(const char *membership_path, const char *mount_path);

/* The least of the processors that it may run on, and its cgroup's share of them, rounded up. */
unsigned hf_machine_processors(void);

/* As hf_cgroup_memory, for the time of how many processors. */
size_t hf_cgroup_processors(const char *membership_path, const char *mount_path);

#endif
