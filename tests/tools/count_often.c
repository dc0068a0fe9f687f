/*
 * count_often PID READS CLASS
 * Reads a running program directly, again and again, and prints a line for each heap of each read:
 * its thread's id, how many objects of the class it has, and 1 if it listens for SIGUSR1. A read
 * that fails its checks prints "refused".
 */
#include "direct/direct.h"

#include <stdio.h>
#include <stdlib.h>

static void print_count(hf_direct_copy *copy, size_t isolate, const char *class)
{
    hf_error err;
    hf_direct_heap heap;
    if (hf_direct_build(&heap, copy, isolate, false, NULL, &err) != HF_OK) {
        printf("refused: %s\n", err.message);
        return;
    }
    unsigned count = 0;
    for (uint32_t node = 0; node < heap.graph->node_count; node++)
        count += heap.graph->type[node] == HF_NODE_OBJECT &&
                 hf_text_is(hf_node_text(heap.graph, node), class);
    printf("%u %u %d\n", heap.thread_id, count, heap.handles_sigusr1);
    hf_graph_free(heap.graph);
}

int main(int count, char **words)
{
    if (count != 4)
        return 2;
    hf_error err;
    hf_direct_process *process = NULL;
    hf_status status = hf_direct_open(&process, (int)strtol(words[1], NULL, 10), &err);
    for (long left = strtol(words[2], NULL, 10); status == HF_OK && left > 0; left--) {
        hf_direct_copy *copy = NULL;
        status = hf_direct_take(&copy, process, &err);
        for (size_t i = 0; copy && i < hf_direct_isolates(copy)->count; i++)
            print_count(copy, i, words[3]);
        hf_direct_copy_free(copy);
    }
    hf_direct_close(process);
    if (status != HF_OK)
        (void)fprintf(stderr, "%s\n", err.message);
    return status == HF_OK ? 0 : 2;
}
