/*
 * Learns which field of the Heap says that a collection is under way. The script takes turns at
 * scavenges and at full collections, and stops after each turn, while we watch its Heap.
 */
#include "direct/learn/lesson.h"

enum { HEAP_FIELDS = 1024 }; /* of 32 bits */

/* The values of V8's Heap::HeapState. */
typedef enum { AT_REST, SCAVENGING, COLLECTING_ALL, STATE_COUNT } gc_state;

/* One round is enough, unless we got no processor time while the script ran. */
enum { MOST_ROUNDS = 100 };

typedef struct {
    const hf_lesson *lesson;
    gc_state turn;
    bool is_ruled_out[HEAP_FIELDS];
    int lead[HEAP_FIELDS][STATE_COUNT]; /* in a turn: sightings of its state, less the other's */
} watcher;

static void watch(void *context)
{
    watcher *w = context;
    uint32_t fields[HEAP_FIELDS];
    if (!hf_space_read(fields, w->lesson->sample.space, w->lesson->heap, sizeof fields))
        return;
    for (size_t i = 0; i < HEAP_FIELDS; i++) {
        if (fields[i] == AT_REST)
            continue;
        /* V8 may add a collection of the other kind, so that alone rules nothing out. */
        w->lead[i][w->turn] += fields[i] == w->turn ? 1 : -1;
        w->is_ruled_out[i] |= fields[i] >= STATE_COUNT || w->turn == AT_REST;
    }
}

static hf_status watch_turn(watcher *w, gc_state turn, hf_error *err)
{
    w->turn = turn;
    hf_status status = hf_node_child_resume(w->lesson->child, watch, w, err);
    w->turn = AT_REST;
    watch(w);
    return status;
}

static hf_fit fit_state(const watcher *w)
{
    hf_fit fit = {0};
    for (size_t i = 0; i < HEAP_FIELDS; i++)
        if (!w->is_ruled_out[i] && w->lead[i][SCAVENGING] > 0 && w->lead[i][COLLECTING_ALL] > 0)
            hf_fit_offer(&fit, (int64_t)(i * sizeof(uint32_t)));
    return fit;
}

hf_status hf_learn_collections(hf_lesson *lesson, hf_error *err)
{
    watcher w = {.lesson = lesson};
    hf_status status = HF_OK;
    for (int i = 0; i < MOST_ROUNDS && status == HF_OK && !hf_fit_is_unique(fit_state(&w)); i++) {
        status = watch_turn(&w, SCAVENGING, err);
        if (status == HF_OK)
            status = watch_turn(&w, COLLECTING_ALL, err);
    }
    lesson->layout->isolate.gc_state =
        (hf_heap_offset)hf_lesson_settle(lesson, fit_state(&w), "the state of the collector");
    return status;
}
