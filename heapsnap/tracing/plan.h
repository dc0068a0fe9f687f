/* Chooses what to watch in the running program, so as to catch each leak being filled. */
#ifndef HF_HEAPSNAP_TRACING_PLAN_H
#define HF_HEAPSNAP_TRACING_PLAN_H

#include "heapsnap/compare/history.h"
#include "heapsnap/heap.h"
#include "heapsnap/leaks/finding.h"

/* record/trace/heapflame-tracer.js has a way to install each. */
typedef enum {
    HF_PROBE_CONTAINER,   /* cache.set(key, value), list.push(item), table[key] = value */
    HF_PROBE_PROPERTY,    /* queue.last = item */
    HF_PROBE_VARIABLE,    /* log += line; its object is a function that can see the variable */
    HF_PROBE_BROWSER,     /* window.addEventListener(...); it has a name and no object */
    HF_PROBE_CONSTRUCTOR, /* new Session(); its object is one of the entries */
    HF_PROBE_TYPE_COUNT,
} hf_probe_type;

const char *hf_probe_code(hf_probe_type type);

typedef struct {
    hf_probe_type type;
    uint32_t finding;
    uint64_t object_id;
    hf_text name; /* in the graph's strings, or static; may be empty */
} hf_probe;

/* Whether they watch the same thing, for whichever finding. */
static inline bool hf_probes_equal(hf_probe a, hf_probe b)
{
    return a.type == b.type && a.object_id == b.object_id && hf_text_equal(a.name, b.name);
}

/* By finding, and the most promising first. Its owner frees `items`. */
typedef HF_ARRAY(hf_probe) hf_probes;

/* Snapshots of one process, in which an id always means the same object. */
typedef struct {
    const hf_history *history;
    const hf_heap *newest;                    /* with its owners */
    uint64_t first_last_id, previous_last_id; /* of the first snapshot, and of the last but one */
} hf_traced_series;

hf_probes hf_plan_probes(const hf_traced_series *series, const hf_findings *findings);

#endif
