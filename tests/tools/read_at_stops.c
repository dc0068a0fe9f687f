/*
 * read_at_stops FOLDER COMMAND...
 * Runs a Node program, and reads its heap directly each time that it sends itself SIGSTOP, into
 * FOLDER/1.heapsnapshot and so on. So the program chooses the moments, and a test needs no clock.
 */
#include "direct/direct.h"

#include "base/outfile.h"
#include "heapsnap/write.h"

#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static hf_status read_into(const char *path, hf_direct_process *process, hf_error *err)
{
    hf_direct_copy *copy = NULL;
    hf_direct_heap heap = {0};
    hf_outfile file;
    hf_status status = hf_direct_take(&copy, process, err);
    if (status == HF_OK)
        status = hf_direct_build(&heap, copy, 0, true, NULL, err);
    if (status == HF_OK)
        status = hf_outfile_open(&file, path, err);
    if (status == HF_OK) {
        hf_graph_write(&file.sink, heap.graph, NULL);
        status = hf_outfile_close(&file, status, err);
    }
    hf_graph_free(heap.graph);
    hf_direct_copy_free(copy);
    return status;
}

int main(int count, char **words)
{
    pid_t pid = 0;
    if (count < 3 || posix_spawnp(&pid, words[2], NULL, NULL, words + 2, environ) != 0)
        return 2;
    hf_direct_process *process = NULL;
    hf_error err = {0};
    hf_status status = HF_OK;
    int ending = 0;
    for (int number = 1; waitpid(pid, &ending, WUNTRACED) > 0 && WIFSTOPPED(ending); number++) {
        char *path = hf_format("%s/%d.heapsnapshot", words[1], number);
        if (!process)
            status = hf_direct_open(&process, pid, &err);
        if (status == HF_OK)
            status = read_into(path, process, &err);
        hf_free(path);
        (void)kill(pid, status == HF_OK ? SIGCONT : SIGKILL);
    }
    hf_direct_close(process);
    if (status != HF_OK)
        (void)fprintf(stderr, "%s\n", err.message);
    return status == HF_OK && ending == 0 ? 0 : 2;
}
