/*
 * How the tracer finds a probe's object in the running program, without its id.
 *
 * A route is a chain of references that a debugger can follow:
 *
 *     global, property "setTimeout", variable "timerListMap"
 *     pause "api", property "interceptors", property "request", property "handlers"
 *
 * record/trace/heapflame-routes.js takes the steps.
 */
#ifndef HF_HEAPSNAP_TRACING_ROUTES_H
#define HF_HEAPSNAP_TRACING_ROUTES_H

#include "heapsnap/tracing/plan.h"

typedef enum {
    HF_LEG_GLOBAL,     /* starts a route at the global object */
    HF_LEG_PAUSE,      /* starts one at a variable, read in a pause in script `number`, or in any */
    HF_LEG_PROPERTY,   /* without a name, it is the element `number` */
    HF_LEG_INTERNAL,   /* a private field, or what the debugger shows in double brackets */
    HF_LEG_VARIABLE,   /* one that the function so far can see */
    HF_LEG_ENTRY,      /* of the objects that are a Map's or Set's keys and values, that `number` */
    HF_LEG_WEAK_VALUE, /* the same among a WeakMap's values */
} hf_leg_type;

const char *hf_leg_code(hf_leg_type type);

/* One step of a route. */
typedef struct {
    hf_leg_type type;
    uint32_t number;
    hf_text name; /* in the graph's strings, or static */
} hf_leg;

typedef struct {
    HF_ARRAY(hf_leg) legs;   /* of up to three routes, the one to try first at the front */
    HF_ARRAY(hf_text) names; /* what the running code calls the object, and then its holders */
    uint32_t script; /* the id of the script with the variable, or the object's class; or 0 */
} hf_directions;

/* Gives the directions to each probe. The caller frees them. */
hf_directions *hf_find_directions(const hf_traced_series *series, const hf_probes *plan);
void hf_directions_free(hf_directions *all, size_t count);

/* The id of the function `Object`, or 0. If V8 gives it the same, the plan's ids are V8's. */
uint64_t hf_witness_id(const hf_program *program);

#endif
