/*
 * Runs a Node binary on one of the scripts in heapflame-calibration.js. The child has an empty
 * environment, writes no file, and dies with the thread that started it.
 */
#ifndef HF_DIRECT_LEARN_CHILD_H
#define HF_DIRECT_LEARN_CHILD_H

#include "heapsnap/graph.h"

#include <sys/types.h>

/* How to run a binary. Its owner closes the descriptors and frees the path. */
typedef struct {
    int binary;
    int root; /* the folder that it must see as "/", or -1 for ours */
    uid_t user;
    gid_t group;        /* applies only if the user is not ours */
    char *library_path; /* for LD_LIBRARY_PATH */
} hf_launch;

/* The child's limit on its old generation: a number that nothing else in its Heap is likely to be.
 */
enum { HF_CHILD_HEAP_MEBIBYTES = 1237 };

/* Zeroed, it is not running. */
typedef struct {
    pid_t pid;
    bool has_ended;
    int output, complaints; /* files in memory */
} hf_node_child;

hf_status hf_node_child_start(hf_node_child *out, const hf_launch *launch, const char *script,
                              hf_error *err);

/* Waits until the script has stopped itself. */
hf_status hf_node_child_wait(hf_node_child *child, hf_error *err);

/* Lets a stopped script go on, and calls `watch` again and again until it has stopped once more. */
hf_status hf_node_child_resume(hf_node_child *child, void (*watch)(void *context), void *context,
                               hf_error *err);

/* Reads the snapshot that a stopped script has written. The caller frees *out. */
hf_status hf_node_child_snapshot(hf_graph **out, const hf_node_child *child, hf_error *err);

/* Kills the child, and waits for it. */
void hf_node_child_end(hf_node_child *child);

#endif
