/* What a snapshot tells of its scopes, which have no names of their own. */
#ifndef HF_HEAPSNAP_OWNERS_SCOPES_H
#define HF_HEAPSNAP_OWNERS_SCOPES_H

#include "base/bits.h"
#include "heapsnap/owners/roles.h"

typedef struct {
    uint32_t *closure;      /* per scope node: the first in the source that uses it, or HF_NONE */
    hf_bits *shared;        /* scopes that several closures or inner scopes use */
    hf_indexes outermost;   /* scopes that are directly inside their realm */
    hf_map instances;       /* by scope info: how many scopes have it */
    hf_map creators;        /* by scope info: the shared info of the function whose scope it is */
    hf_map finished_realms; /* a set; see realms.h */
} hf_scopes;

hf_scopes hf_find_scopes(const hf_graph *graph, const uint8_t *roles);
void hf_scopes_clear(hf_scopes *scopes);

/* Whether the function that made this scope has left no other, and its realm is not finished. */
bool hf_scope_is_single(const hf_scopes *scopes, const hf_graph *graph, uint32_t scope);

/* A string that names the scope's function, or else one that uses it; or HF_NONE. */
uint32_t hf_scope_name(const hf_scopes *scopes, const hf_graph *graph, uint32_t scope);

#endif
