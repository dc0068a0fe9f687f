/* Reading another process's memory in batches, and a copy of a heap that has to leave ours. */
#include "direct/heap/copy.h"
#include "system/folder.h"
#include "tests/support/check.h"

#include <sys/mman.h>
#include <unistd.h>

enum { BYTES = (5 << 20) + 100 }; /* several pieces, and part of a page */

static uint8_t byte_at(size_t at)
{
    return (uint8_t)(at % 251);
}

static hf_heap_copy filled_copy(void)
{
    hf_heap_copy copy = {.buffer_bytes = BYTES, .touched_bytes = BYTES};
    copy.buffer = mmap(NULL, BYTES + HF_FIELD_REACH, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(copy.buffer != MAP_FAILED);
    for (size_t at = 0; at < BYTES; at++)
        copy.buffer[at] = byte_at(at);
    return copy;
}

static void a_spilled_copy_outlasts_its_memory_and_leaves_no_file(void **state)
{
    hf_heap_copy copy = filled_copy();
    hf_error err;
    char *folder = NULL;
    assert_int_equal(hf_folder_create(&folder, ".", &err), HF_OK);
    assert_int_equal(hf_spill_buffer(&copy, folder, &err), HF_OK);
    hf_names files = hf_folder_list(folder);
    assert_int_equal(files.count, 0);
    hf_names_clear(&files);
    hf_folder_remove(folder);
    hf_free(folder);

    assert_int_equal(madvise(copy.buffer, BYTES - BYTES % HF_SYSTEM_PAGE_BYTES, MADV_DONTNEED), 0);
    size_t wrong = 0;
    for (size_t at = 0; at < BYTES; at++)
        wrong += copy.buffer[at] != byte_at(at);
    assert_int_equal(wrong, 0);
    hf_heap_copy_clear(&copy);
}

static void a_spill_that_fails_says_why(void **state)
{
    hf_heap_copy copy = filled_copy();
    hf_error err;
    assert_int_equal(hf_spill_buffer(&copy, "no such folder", &err), HF_LIMIT);
    assert_non_null(strstr(err.message, "No such file"));
    hf_heap_copy_clear(&copy);
}

static void a_read_that_fails_spoils_no_other_of_its_batch(void **state)
{
    enum { COUNT = 2500, EACH_BYTES = 24, BAD_ONE_IN = 97 }; /* several system calls' worth */
    hf_heap_copy from = filled_copy();
    uint8_t *hole = from.buffer + (1 << 20);
    assert_int_equal(mprotect(hole, HF_SYSTEM_PAGE_BYTES, PROT_NONE), 0);
    uint8_t *got = HF_NEW(uint8_t, (size_t)COUNT * EACH_BYTES);
    hf_small_read *reads = HF_NEW(hf_small_read, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        /* Every other bad one starts where it can be read. */
        const uint8_t *start = i % BAD_ONE_IN ? from.buffer + i : hole - i % 2 * EACH_BYTES / 2;
        reads[i] = (hf_small_read){got + i * EACH_BYTES, (uintptr_t)start, .bytes = EACH_BYTES};
    }
    hf_space_read_all(reads, COUNT, &(hf_space){.pid = getpid()});
    for (size_t i = 0; i < COUNT; i++) {
        assert_int_equal(reads[i].is_read, i % BAD_ONE_IN != 0);
        if (reads[i].is_read)
            assert_memory_equal(got + i * EACH_BYTES, from.buffer + i, EACH_BYTES);
    }
    hf_free(reads);
    hf_free(got);
    hf_heap_copy_clear(&from);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spilled_copy_outlasts_its_memory_and_leaves_no_file),
        cmocka_unit_test(a_spill_that_fails_says_why),
        cmocka_unit_test(a_read_that_fails_spoils_no_other_of_its_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
