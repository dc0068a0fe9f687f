/* Puts a leak into the programmer's words. */
#ifndef HF_HEAPSNAP_LEAKS_EXPLAIN_H
#define HF_HEAPSNAP_LEAKS_EXPLAIN_H

#include "alloc/tree.h"
#include "heapsnap/heap.h"
#include "heapsnap/leaks/leaks.h"

/* Each text is NUL-terminated, and empty where there is nothing to say. */
typedef struct {
    char *holder;      /* the name to look for in the source, such as "bus._events.update" */
    char *kind;        /* "Map" */
    char *path;        /* from a file or root down to what accumulates */
    char *location;    /* "server.js:14" */
    char *whereabouts; /* "in the scope of track(), server.js:14" */
    char *nature;      /* "2,100 uncleared intervals calling sendHeartbeat (server.js:20)" */
    char *contents;    /* "each entry holds req: IncomingMessage, res: ServerResponse (7.9 kB)" */
    char *allocation;  /* where the entries were allocated, if the snapshot has stacks */
} hf_explanation;

/* What explanations are drawn from. */
typedef struct {
    const hf_history *history;
    const hf_growth *growth;
    const hf_heap *newest; /* with its owners */
    hf_children children;  /* in the history, by bytes gained */
    uint32_t *last_steps;  /* per frame: its farthest object's step in `newest`, or HF_NONE */
} hf_explainer;

hf_explainer hf_explainer_new(const hf_history *history, const hf_growth *growth,
                              const hf_heap *newest);
void hf_explainer_clear(hf_explainer *explainer);

hf_explanation hf_explain(const hf_explainer *explainer, const hf_leak *leak);
void hf_explanation_clear(hf_explanation *explanation);

#endif
