/* Stopping a process never harms it, even if we are killed in the middle. */
#include "direct/memory/process.h"
#include "direct/memory/stop.h"
#include "tests/support/check.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STOPS = 200, NOBODY = 65534 };

/* A child that sends itself signals as fast as it can, and ends with 1 if one does not arrive. */
typedef struct {
    atomic_ulong sent, received;
    atomic_bool must_end;
    pid_t pid;
} victim;

static victim *shared;

static void count_signal(int number)
{
    shared->received++;
}

static _Noreturn void send_signals(void)
{
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    (void)prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); /* or Yama lets no sibling trace it */
    (void)signal(SIGUSR2, count_signal);
    while (!shared->must_end && shared->received == shared->sent) {
        (void)raise(SIGUSR2);
        shared->sent++;
    }
    shared->must_end = true;
    _exit(shared->received != shared->sent);
}

static void await_progress(void)
{
    for (unsigned long before = shared->sent; shared->sent == before && !shared->must_end;)
        sched_yield();
}

static int start_victim(void **state)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t pid = fork();
    if (!pid)
        send_signals();
    shared->pid = pid;
    await_progress();
    return 0;
}

static int ending_of(pid_t pid, int options)
{
    int ending = 0;
    assert_int_equal(waitpid(pid, &ending, options), pid);
    return ending;
}

static void assert_unharmed(void)
{
    shared->must_end = true;
    assert_int_equal(ending_of(shared->pid, WUNTRACED), 0);
}

static hf_status stop_for(void (*run)(void *), void *context, hf_error *err)
{
    hf_space *space = NULL;
    hf_status status = hf_space_of_process(&space, shared->pid, err);
    if (status == HF_OK)
        status = hf_while_stopped(space, (hf_job){run, context}, err);
    hf_space_free(space);
    return status;
}

static void count_moves(void *moves)
{
    unsigned long before = shared->sent;
    sched_yield();
    *(unsigned long *)moves += shared->sent - before;
}

static void a_process_stands_still_and_loses_no_signal(void **state)
{
    hf_error err;
    unsigned long moves = 0;
    for (int i = 0; i < STOPS; i++, await_progress())
        assert_ok(stop_for(count_moves, &moves, &err), &err);
    assert_int_equal(moves, 0);
    assert_unharmed();
}

static void die(void *context)
{
    (void)raise(SIGKILL);
}

static void a_process_goes_on_with_its_signals_when_we_are_killed(void **state)
{
    for (int i = 0; i < STOPS; i++, await_progress()) {
        hf_error err;
        pid_t tracer = fork();
        if (!tracer)
            _exit((int)stop_for(die, NULL, &err));
        assert_int_equal(ending_of(tracer, 0), SIGKILL);
    }
    assert_unharmed();
}

static void a_process_that_was_suspended_stays_so(void **state)
{
    hf_error err;
    unsigned long moves = 0;
    assert_int_equal(kill(shared->pid, SIGSTOP), 0);
    assert_true(WIFSTOPPED(ending_of(shared->pid, WUNTRACED)));
    unsigned long before = shared->sent;
    for (int i = 0; i < STOPS; i++)
        assert_ok(stop_for(count_moves, &moves, &err), &err);
    assert_int_equal(shared->sent, before);
    assert_int_equal(kill(shared->pid, SIGCONT), 0);
    assert_unharmed();
}

static void kill_victim(void *context)
{
    (void)kill(shared->pid, SIGKILL);
}

static void a_parent_still_learns_how_its_child_ended(void **state)
{
    hf_error err;
    assert_ok(stop_for(kill_victim, NULL, &err), &err);
    assert_int_equal(ending_of(shared->pid, 0), SIGKILL);
    assert_int_equal(stop_for(kill_victim, NULL, &err), HF_IO);
    assert_text_has(hf_text_of(err.message), "is not running");
}

/* A process that is not dumpable is closed even to its own user, but not to root. */
static void a_refusal_gives_the_fixes(void **state)
{
    hf_error *err =
        mmap(NULL, sizeof *err, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t closed = fork();
    if (!closed)
        _exit(prctl(PR_SET_DUMPABLE, 0) || raise(SIGSTOP));
    assert_true(WIFSTOPPED(ending_of(closed, WUNTRACED)));
    pid_t reader = fork();
    hf_space *space = NULL;
    if (!reader)
        _exit((!geteuid() && setuid(NOBODY)) || hf_space_of_process(&space, closed, err) != HF_IO);
    int ending = ending_of(reader, 0);
    assert_int_equal(kill(closed, SIGKILL), 0);
    assert_int_equal(ending_of(closed, 0), SIGKILL);
    assert_int_equal(ending, 0);
    assert_text_has(hf_text_of(err->message), "Run heapflame with sudo");
    assert_text_has(hf_text_of(err->message), "--cap-add SYS_PTRACE");
    assert_text_has(hf_text_of(err->message), "kubectl debug");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_process_stands_still_and_loses_no_signal, start_victim),
        cmocka_unit_test_setup(a_process_goes_on_with_its_signals_when_we_are_killed, start_victim),
        cmocka_unit_test_setup(a_process_that_was_suspended_stays_so, start_victim),
        cmocka_unit_test_setup(a_parent_still_learns_how_its_child_ended, start_victim),
        cmocka_unit_test(a_refusal_gives_the_fixes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
