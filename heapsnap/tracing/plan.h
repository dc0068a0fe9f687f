/* Chooses what to watch in the running program, so as to catch each leak being filled. */
#ifndef HF_HEAPSNAP_TRACING_PLAN_H
#define HF_HEAPSNAP_TRACING_PLAN_H

#include "heapsnap/leaks/finding.h"
#include "heapsnap/tracing/ages.h"

/* record/trace/heapflame-traps.js has a way to install each. */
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
    hf_text name;    /* in the graph's strings, or static; may be empty */
    uint32_t holder; /* the node of the object, or of the variable's scope; or HF_NONE */
    uint32_t edge;   /* of the variable or property; or HF_NONE */
} hf_probe;

/* Whether they watch the same thing, for whichever finding. */
static inline bool hf_probes_equal(hf_probe a, hf_probe b)
{
    return a.type == b.type && a.object_id == b.object_id && hf_text_equal(a.name, b.name);
}

/* By finding, and the most promising first. Its owner frees `items`. */
typedef HF_ARRAY(hf_probe) hf_probes;

hf_probes hf_plan_probes(const hf_traced_series *series, const hf_findings *findings);

#endif
