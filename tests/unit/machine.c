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

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, enter_scratch, remove_scratch)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_tighter_parent_bounds_its_child),
        IN_SCRATCH(a_container_finds_its_limit_at_the_top),
        IN_SCRATCH(version_one_follows_only_the_memory_controller),
        IN_SCRATCH(a_share_of_a_processor_counts_as_a_whole_one),
        IN_SCRATCH(without_cgroups_there_is_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
