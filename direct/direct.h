/*
 * Reads a Node heap from the memory of its process, or from a core file, with no help from V8.
 * This is the only header that other folders include. Anywhere but on Linux for x86-64, opening a
 * process or a core fails and says so.
 */
#ifndef HF_DIRECT_DIRECT_H
#define HF_DIRECT_DIRECT_H

#include "alloc/profile.h"
#include "base/parallel.h"
#include "base/source.h"
#include "heapsnap/graph.h"

/* A live Node process that we may read. Holding one does nothing to the process. */
typedef struct hf_direct_process hf_direct_process;

/* The heaps of a process at one moment. It must not outlive its hf_direct_process. */
typedef struct hf_direct_copy hf_direct_copy;

/* The heap of the main thread or of one worker. */
typedef struct {
    uint64_t address; /* tells it from the others for as long as it lives */
    bool is_main;
    uint32_t thread_id; /* Node's threadId; for a worker, HF_NONE until its first graph is built */
    uint64_t
        used_bytes; /* of all but its youngest objects, with garbage that is not yet collected */
    uint64_t limit_bytes; /* what V8 lets `used_bytes` reach, or 0 if it is not known */

    /* This rises as the isolate allocates, by at most 256 kB from one look to the next. */
    uint64_t allocated_bytes;

    uint64_t mapped_bytes; /* of all its pages, used or not */
    uint64_t page_bytes;   /* what a copy of it takes */
    uint64_t live_bytes;   /* objects and Buffers, once a copy is weighed; 0 if it failed a check */
    uint64_t young_bytes;  /* the least part of that which `used_bytes` has yet to count */
    /* Its largest dead string or array that the copy before did not have, once it is weighed. */
    uint64_t missed_bytes;
    bool has_samples; /* its copy has those of V8's allocation profiler */
} hf_isolate;

/* The main thread's comes first. Its owner frees `items`. */
typedef HF_ARRAY(hf_isolate) hf_isolates;

/*
 * Checks our permission, finds the process's Node binary and gets its layout, which takes a few
 * seconds the first time that a binary is seen. The caller closes *out, which is NULL on failure.
 */
hf_status hf_direct_open(hf_direct_process **out, int pid, hf_error *err);
void hf_direct_close(hf_direct_process *process);

/* Leaves this worker, and no other, out of all later measurings and retaken copies. */
void hf_direct_ignore(hf_direct_process *process, uint64_t isolate_address);

/* Measures the heaps without stopping the process. It fails while Node has not made one yet. */
hf_status hf_direct_measure(hf_isolates *out, hf_direct_process *process, hf_error *err);

/*
 * The least that the measured heaps have allocated for young objects since the last call. It costs
 * far less than measuring, and misses much only if V8 collects several times between two calls.
 */
uint64_t hf_direct_allocation(hf_direct_process *process);

/*
 * Stops the process between two collections, copies its heaps, and lets it go on. It refuses first
 * if the copy and its graph would not fit in our memory. The caller frees *out.
 */
hf_status hf_direct_take(hf_direct_copy **out, hf_direct_process *process, hf_error *err);
void hf_direct_copy_free(hf_direct_copy *copy);

/*
 * The same for a heap that climbs: without delay, at the price of a longer pause, and into the
 * memory of *out, which is an earlier copy or NULL. A failure frees that. It also copies the
 * samples of V8's allocation profiler, if that runs.
 */
hf_status hf_direct_retake(hf_direct_copy **out, hf_direct_process *process, hf_error *err);

/*
 * The same within hf_direct_hold, before the process can change. After false, as in the middle of a
 * collection, *out is good only for its memory.
 */
bool hf_direct_retake_held(hf_direct_copy **out, hf_direct_process *process);

/*
 * Shortens that pause, by getting the memory for so many `page_bytes` while the process runs. Each
 * call gets a little of it. False if it got none.
 */
bool hf_direct_make_room(hf_direct_copy *spare, uint64_t page_bytes);

/* Runs a job, which must not print, while the process stands still if it can be stopped. */
void hf_direct_hold(hf_direct_process *process, hf_job job);

/* How much of our memory a copy takes, also while it is weighed. It may be NULL. */
uint64_t hf_direct_held_bytes(const hf_direct_copy *copy);

/* Gives that memory back, by moving the copy to a nameless file. A failure is HF_LIMIT. */
hf_status hf_direct_spill(hf_direct_copy *copy, const char *folder, hf_error *err);

/*
 * Finds the `live_bytes` and `thread_id` of each isolate in the background, leaving a processor to
 * the program. Finishing waits for that, and takes all processors. Until then, the copy may only be
 * asked whether it is weighed, or be freed.
 */
void hf_direct_start_weighing(hf_direct_copy *copy);
bool hf_direct_is_weighed(const hf_direct_copy *copy);
void hf_direct_finish_weighing(hf_direct_copy *copy);
double hf_direct_weighing_seconds(const hf_direct_copy *copy); /* of one CPU, once finished */

const hf_isolates *hf_direct_isolates(const hf_direct_copy *copy);
double hf_direct_pause_seconds(const hf_direct_copy *copy);

typedef struct {
    hf_graph *graph;         /* the caller frees it */
    hf_profile *allocations; /* of the live objects, if it has samples; the caller frees it */
    uint32_t thread_id; /* Node's threadId: 0 for the main thread, and HF_NONE if it is not known */
    bool handles_sigusr1; /* the program listens for that signal itself */
} hf_direct_heap;

/* A copy can catch a process in the middle of a change, about once in a hundred times. */
enum { HF_DIRECT_ATTEMPTS = 4 };

/*
 * Builds the graph of one isolate of the copy. That uses up the isolate's pages, so it can be done
 * once. With `carries_ids`, objects keep the ids that the last such graph of that isolate gave
 * them, which costs time and memory. HF_MALFORMED means that the copy failed a check, as it can if
 * the process was caught in the middle of a change, so another copy is worth a try.
 */
hf_status hf_direct_build(hf_direct_heap *out, hf_direct_copy *copy, size_t isolate,
                          bool carries_ids, hf_warnings *warnings, hf_error *err);

/* Whether a file starts as an ELF core file does: the magic number, and 4 as its type. */
static inline bool hf_core_sniff(hf_text head)
{
    return hf_text_starts(head, "\177ELF") && head.length > 16 && head.data[16] == 4;
}

/*
 * Reads the heap that matters in a core file: that of the thread that crashed, or else the largest.
 * `in` was opened from `path`, and only peeked at. `binary` is the Node that wrote the core. It may
 * be NULL if that Node's layout is in the cache.
 */
hf_status hf_core_read(hf_graph **out, hf_source *in, const char *path, const char *binary,
                       hf_warnings *warnings, hf_error *err);

#endif
