/* Finding a cgroup's limits, in folders laid out as Linux lays them out. */
#include "base/machine.h"
#include "tests/support/check.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int enter_scratch(void **state)
{
    *state = hf_format("/tmp/heapflame-test-XXXXXX");
    return mkdtemp(*state) ? chdir(*state) : -1;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    return remove(path);
}

static int remove_scratch(void **state)
{
    int result = chdir("/") || nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    hf_free(*state);
    return result;
}

static void put(const char *path, const char *contents)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        char *folder = hf_text_copy((hf_text){path, (size_t)(slash - path)});
        (void)mkdir(folder, 0700);
        hf_free(folder);
    }
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(contents, file) >= 0 && fclose(file) == 0);
}

static void a_tighter_parent_bounds_its_child(void **state)
{
    put("self", "0::/pods/app/main\n");
    put("fs/pods/memory.max", "9000\n");
    put("fs/pods/app/memory.max", "5000\n");
    put("fs/pods/app/main/memory.max", "max\n");
    put("fs/pods/other/memory.max", "1000\n");
    assert_int_equal(hf_cgroup_memory("self", "fs"), 5000);
}

static void a_container_finds_its_limit_at_the_top(void **state)
{
    put("self", "0::/\n");
    put("fs/memory.max", "536870912\n");
    assert_int_equal(hf_cgroup_memory("self", "fs"), 536870912);
}

static void what_other_processes_use_is_not_ours_to_take(void **state)
{
    put("self", "0::/\n");
    put("fs/memory.max", "9000\n");
    put("fs/memory.current", "8000\n");
    put("fs/memory.stat", "anon 5000\ninactive_file 1000\nactive_file 2000\n");
    assert_int_equal(hf_cgroup_memory("self", "fs"), 4000);
}

static void version_one_follows_only_the_memory_controller(void **state)
{
    put("self", "5:cpu,cpuacct:/small\n4:memory:/docker/abc\n0::/\n");
    put("fs/memory/small/memory.limit_in_bytes", "1000\n");
    put("fs/memory/memory.limit_in_bytes", "7000\n");
    assert_int_equal(hf_cgroup_memory("self", "fs"), 7000);
    put("fs/memory/docker/abc/memory.limit_in_bytes", "6000\n");
    assert_int_equal(hf_cgroup_memory("self", "fs"), 6000);
}

static void without_cgroups_there_is_no_limit(void **state)
{
    assert_int_equal(hf_cgroup_memory("self", "fs"), SIZE_MAX);
    put("self", "0::/user\n");
    put("fs/user/memory.max", "max\n");
    assert_int_equal(hf_cgroup_memory("self", "fs"), SIZE_MAX);
}

static void a_share_of_a_processor_counts_as_a_whole_one(void **state)
{
    put("self", "0::/pods/app\n");
    put("fs/pods/app/cpu.max", "max 100000\n");
    assert_int_equal(hf_cgroup_processors("self", "fs"), SIZE_MAX);
    put("fs/pods/cpu.max", "250000 100000\n");
    assert_int_equal(hf_cgroup_processors("self", "fs"), 3);

    put("self", "6:cpuset:/other\n5:cpu,cpuacct:/small\n");
    put("fs/cpu/cpu.cfs_quota_us", "-1\n");
    put("fs/cpu/small/cpu.cfs_quota_us", "100000\n");
    put("fs/cpu/small/cpu.cfs_period_us", "50000\n");
    put("fs/cpu/other/cpu.cfs_quota_us", "1000\n");
    put("fs/cpu/other/cpu.cfs_period_us", "50000\n");
    assert_int_equal(hf_cgroup_processors("self", "fs"), 2);
}

static void throttling_and_unseen_parents_are_limits_too(void **state)
{
    put("self", "0::/app\n");
    put("fs/app/memory.max", "9000\n");
    put("fs/app/memory.high", "4000\n");
    assert_int_equal(hf_cgroup_memory("self", "fs"), 4000);

    put("self", "4:memory:/docker/abc\n");
    put("fs/memory/memory.limit_in_bytes", "9223372036854771712\n");
    put("fs/memory/memory.stat", "cache 1\nhierarchical_memory_limit 3000\n");
    assert_int_equal(hf_cgroup_memory("self", "fs"), 3000);
}

static void assert_room(size_t bytes, const char *origin)
{
    hf_memory_bound room = hf_memory_room_in("proc", "fs", 7);
    assert_int_equal(room.bytes, bytes);
    assert_string_equal(room.origin, origin);
}

static void a_process_has_the_least_room_that_any_limit_leaves(void **state)
{
    assert_room(SIZE_MAX, "this machine");
    put("proc/meminfo", "MemTotal:   900 kB\nMemAvailable:   100 kB\n");
    assert_room(102400, "this machine");

    put("proc/7/status", "VmSize:\t      50 kB\nVmData:\t      10 kB\n");
    put("proc/7/limits", "Max data size       unlimited   unlimited   bytes\n"
                         "Max address space   60000       unlimited   bytes\n");
    assert_room(60000 - 51200, "its `ulimit -v`");

    /* The parent allows more, but its other children have taken most of that. */
    put("proc/7/cgroup", "0::/pod/app\n");
    put("fs/pod/app/memory.max", "5000\n");
    put("fs/pod/app/memory.current", "1000\n");
    put("fs/pod/memory.max", "9000\n");
    put("fs/pod/memory.current", "8000\n");
    put("fs/pod/memory.stat", "active_file 100\ninactive_file 500\n");
    assert_room(1500, "its container's cgroup");
    put("fs/pod/app/memory.high", "900\n");
    assert_room(0, "its container's cgroup");
}

static void a_process_in_another_container_has_that_ones_room(void **state)
{
    put("fs/memory.max", "100\n");
    put("proc/7/cgroup", "0::/../app\n");
    put("proc/7/root/sys/fs/cgroup/memory.max", "5000\n");
    put("proc/7/root/sys/fs/cgroup/memory.current", "1000\n");
    assert_room(4000, "its container's cgroup");
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, enter_scratch, remove_scratch)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_tighter_parent_bounds_its_child),
        IN_SCRATCH(a_container_finds_its_limit_at_the_top),
        IN_SCRATCH(what_other_processes_use_is_not_ours_to_take),
        IN_SCRATCH(version_one_follows_only_the_memory_controller),
        IN_SCRATCH(a_share_of_a_processor_counts_as_a_whole_one),
        IN_SCRATCH(throttling_and_unseen_parents_are_limits_too),
        IN_SCRATCH(a_process_has_the_least_room_that_any_limit_leaves),
        IN_SCRATCH(a_process_in_another_container_has_that_ones_room),
        IN_SCRATCH(without_cgroups_there_is_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
