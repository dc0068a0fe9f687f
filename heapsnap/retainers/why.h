/* What keeps objects alive. */
#ifndef HF_HEAPSNAP_RETAINERS_WHY_H
#define HF_HEAPSNAP_RETAINERS_WHY_H

#include "base/pattern.h"
#include "heapsnap/retainers/path.h"

typedef struct {
    const hf_pattern *avoid; /* may be NULL */
    bool internals;
    size_t limit; /* of paths */
} hf_why_options;

typedef struct {
    hf_path path;
    bool forks;     /* its objects lie on many paths below the gap in this one */
    bool has_twins; /* other paths to the one object read the same */
    int64_t count, retained_bytes;
    hf_sink allocation; /* where its objects were allocated, if that is known */
    hf_sink key_path;   /* for a path through a WeakMap, what holds the key */
    int64_t key_links;  /* or else the first key, this many values earlier in a chain of them */
} hf_route;

typedef struct {
    HF_ARRAY(hf_route) routes;
    size_t omitted_count;   /* of many objects' routes */
    bool more_may_exist;    /* of one object's */
    bool avoided_nothing;   /* no name matches the pattern */
    int64_t unheld_count;   /* objects that no route leads to */
    int64_t retained_bytes; /* of all the objects together */
} hf_why;

/*
 * For several objects: a route for each group that is held alike, largest first. For one: a
 * lasting route if there is one, the shortest, and then others that share as little as they can.
 * No two routes read alike.
 */
hf_why hf_ask_why(const hf_heap *heap, const hf_indexes *nodes, hf_why_options options);
void hf_why_clear(hf_why *why);

#endif
