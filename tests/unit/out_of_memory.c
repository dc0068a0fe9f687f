/* Fails each allocation of a command in turn, each time in a child process. */
#include "cli/command.h"
#include "cli/process.h"
#include "tests/support/check.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define CORPUS HF_SOURCE_DIR "/corpus/"
#define OLD_OUTPUT "No leak: an earlier output, which may be replaced"
#define RUN(...) fail_each_allocation((char *[]){__VA_ARGS__, "-o", "out", NULL})

static char folder[] = "/tmp/heapflame-test-XXXXXX";
static const char *const snapshots[] = {"new", "middle", "old"};

static void write_file(const char *path, hf_text contents)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    assert_int_equal(write(descriptor, contents.data, contents.length), contents.length);
    close(descriptor);
}

/* Takes over the descriptor. The caller frees the sink. */
static hf_sink read_all(int descriptor)
{
    hf_sink contents = {0};
    char part[4096];
    for (ssize_t length = 0; (length = read(descriptor, part, sizeof part)) > 0;)
        hf_sink_write(&contents, (hf_text){part, (size_t)length});
    close(descriptor);
    return contents;
}

static size_t count_files(void)
{
    size_t count = 0;
    DIR *listing = opendir(".");
    while (listing && readdir(listing))
        count++;
    assert_true(listing && closedir(listing) == 0);
    return count;
}

static _Noreturn void run_child(char **words, uint64_t failing_allocation, int messages)
{
    (void)signal(SIGSEGV, SIG_DFL); /* cmocka would go on with the next test */
    dup2(messages, STDERR_FILENO);
    hf_process_limit_memory(0);
    hf_memory_fail_allocation(failing_allocation);
    int count = 0;
    while (words[count + 1])
        count++;
    hf_invocation run = {0};
    hf_error err;
    hf_status status =
        hf_invocation_parse(&run, hf_command_named(words[0]), count, words + 1, &err);
    _exit(status == HF_OK && hf_invocation_run(&run, &err) == HF_OK ? 0 : 3);
}

/* Runs over an old output, and returns whether memory ran out. No temporary file may be left. */
static bool runs_out(char **words, uint64_t failing_allocation)
{
    write_file("out", hf_text_of(OLD_OUTPUT));
    size_t file_count = count_files();
    int messages[2];
    assert_int_equal(pipe(messages), 0);
    pid_t child = fork();
    if (child == 0)
        run_child(words, failing_allocation, messages[1]);
    close(messages[1]);
    hf_sink message = read_all(messages[0]);
    int ending = 0;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_int_equal(count_files(), file_count);
    if (ending != 0) {
        assert_text_has(hf_sink_contents(&message), "heapflame: out of memory");
        assert_true(WIFEXITED(ending) && WEXITSTATUS(ending) == HF_EXIT_FAILURE);
    }
    hf_sink_free(&message);
    return ending != 0;
}

/* Forking is slow under a sanitizer, so there the step grows with the allocation's number. */
static uint64_t next_to_fail(uint64_t allocation)
{
    const char *sanitizer = getenv("HEAPFLAME_SANITIZER");
    if (!sanitizer || !sanitizer[0])
        return allocation + 1;
    return allocation + 1 + allocation / (strcmp(sanitizer, "thread") == 0 ? 2 : 8);
}

static void fail_each_allocation(char **words)
{
    assert_false(runs_out(words, 0));
    hf_sink whole = read_all(open("out", O_RDONLY));
    size_t failure_count = 0;
    for (uint64_t number = 1; runs_out(words, number); number = next_to_fail(number)) {
        failure_count++;
        /* The new output may be in place already, if only a closing note was left to print. */
        hf_sink left = read_all(open("out", O_RDONLY));
        if (!hf_text_equal(hf_sink_contents(&left), hf_sink_contents(&whole)))
            assert_text(hf_sink_contents(&left), OLD_OUTPUT);
        hf_sink_free(&left);
    }
    assert_true(failure_count >= 7); /* the seventh is allocation 26 at most */
    hf_sink_free(&whole);
}

static void queries_of_a_snapshot_fail_cleanly(void **state)
{
    RUN("overview", "new");
    RUN("summary", "new", "--format", "markdown");
    RUN("objects", "new", "--format", "csv");
    RUN("strings", "new", "--format", "json");
    RUN("why", "new", "Session");
    RUN("show", "new", "sessions");
}

static void pictures_fail_cleanly(void **state)
{
    RUN("flame", "new", "--format", "svg", "--view", "dominators");
    RUN("flame", "new", "--format", "pprof", "--view", "allocations");
    RUN("report", "new");
}

static void comparisons_fail_cleanly(void **state)
{
    RUN("diff", "old", "new");
    RUN("leaks", "old", "middle", "new");
}

static void gates_and_exports_fail_cleanly(void **state)
{
    RUN("baseline", "old");
    RUN("check", "new", "--baseline", "old", "--max-growth", "1%");
    RUN("export", "new");
}

static void compressed_profiles_fail_cleanly(void **state)
{
    char profile[] = CORPUS "profiles/chromium.heapprofile.gz";
    RUN("flame", profile, "--format", "speedscope");
}

static int enter_folder(void **state)
{
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return -1;
    hf_sink series = read_project_file("corpus/fuzz/snapshot/seed-series");
    hf_text rest = hf_sink_contents(&series);
    for (size_t i = 0; i < HF_COUNT(snapshots); i++)
        write_file(snapshots[i], hf_text_split(&rest, '\f'));
    hf_sink_free(&series);
    return 0;
}

static int remove_folder(void **state)
{
    for (size_t i = 0; i < HF_COUNT(snapshots); i++)
        unlink(snapshots[i]);
    return unlink("out") || rmdir(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queries_of_a_snapshot_fail_cleanly),
        cmocka_unit_test(pictures_fail_cleanly),
        cmocka_unit_test(comparisons_fail_cleanly),
        cmocka_unit_test(gates_and_exports_fail_cleanly),
        cmocka_unit_test(compressed_profiles_fail_cleanly),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
