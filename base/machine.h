/* How much memory this process can have. */
#ifndef HF_BASE_MACHINE_H
#define HF_BASE_MACHINE_H

#include <stddef.h>

typedef struct {
    size_t bytes;       /* SIZE_MAX if nothing is known */
    const char *origin; /* what sets the bound, such as "this machine" */
} hf_memory_bound;

/* The least of the machine's memory, its cgroup's, and the process's resource limits. */
hf_memory_bound hf_machine_memory(void);

/*
 * The tightest limit of the cgroups that a file like /proc/self/cgroup names, and of those above
 * them, under a folder like /sys/fs/cgroup. SIZE_MAX if there is none.
 */
size_t hf_cgroup_memory(const char *membership_path, const char *mount_path);

#endif
