/* Telling glibc's arenas from those of other allocators, by reading a process's memory. */
#include "system/footprint.h"
#include "tests/support/check.h"

#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ARENA_BYTES = 64 << 20, USED_BYTES = 16 << 20, HEADER_BYTES = 48 };

/* By how much the arenas grow with a region that is aligned as one, and is a single chunk. */
static int64_t arena_gain_with(bool points_to_state)
{
    int64_t before = hf_pid_footprint(getpid()).arena_bytes;
    const size_t bytes = (size_t)3 * ARENA_BYTES;
    uint8_t *reserved = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert(reserved && reserved != MAP_FAILED);
    uint8_t *start = reserved + (ARENA_BYTES - (uintptr_t)reserved % ARENA_BYTES);
    assert_int_equal(mprotect(start, USED_BYTES, PROT_READ | PROT_WRITE), 0);
    memset(start, 0, USED_BYTES);
    const uint64_t header[] = {points_to_state ? (uintptr_t)start + HEADER_BYTES : 1, USED_BYTES};
    memcpy(start, header, sizeof header);
    int64_t gain = hf_pid_footprint(getpid()).arena_bytes - before;
    assert_int_equal(munmap(reserved, bytes), 0);
    return gain;
}

static void a_region_is_an_arena_only_if_it_starts_as_one(void **state)
{
    assert_true(arena_gain_with(true) > USED_BYTES / 2);
    assert_true(arena_gain_with(false) < USED_BYTES / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_region_is_an_arena_only_if_it_starts_as_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
