/*
 * count_often PID READS CLASS
 * Reads a running program directly, again and again, and prints a line for each heap of each read:
 * its thread's id, how many objects of the class it has, and 1 if it listens for SIGUSR1. A copy
 * that fails its checks prints "refused", and is taken again as often as the recorder would.
 */
#include "direct/direct.h"

#include <stdio.h>
#include <stdlib.h>

static hf_status print_count(hf_direct_copy *copy, size_t isolate, const char *class, hf_error *err)
{
    hf_direct_heap heap;
    if (hf_direct_build(&heap, copy, isolate, false, NULL, err) != HF_OK)
        return err->status;
    unsigned count = 0;
    for (uint32_t node = 0; node < heap.graph->node_count; node++)
        count += heap.graph->type[node] == HF_NODE_OBJECT &&
                 hf_text_is(hf_node_text(heap.graph, node), class);
    printf("%u %u %d\n", heap.thread_id, count, heap.handles_sigusr1);
    hf_graph_free(heap.graph);
    return HF_OK;
}

static hf_status read_once(hf_direct_process *process, const char *class, hf_error *err)
{
    hf_status status = HF_MALFORMED;
    size_t counted = 0;
    for (int attempt = 0; status == HF_MALFORMED && attempt < HF_DIRECT_ATTEMPTS; attempt++) {
        hf_direct_copy *copy = NULL;
        status = hf_direct_take(&copy, process, err);
        while (status == HF_OK && counted < hf_direct_isolates(copy)->count &&
               (status = print_count(copy, counted, class, err)) == HF_OK)
            counted++;
        hf_direct_copy_free(copy);
        if (status == HF_MALFORMED)
            printf("refused: %s\n", err->message);
    }
    return status;
}

int main(int count, char **words)
{
    if (count != 4)
        return 2;
    hf_error err;
    hf_direct_process *process = NULL;
    hf_status status = hf_direct_open(&process, (int)strtol(words[1], NULL, 10), &err);
    for (long left = strtol(words[2], NULL, 10); status == HF_OK && left > 0; left--)
        status = read_once(process, words[3], &err);
    hf_direct_close(process);
    if (status != HF_OK)
        (void)fprintf(stderr, "%s\n", err.message);
    return status == HF_OK ? 0 : 2;
}
