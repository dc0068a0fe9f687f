/* Changes that are not leaks, each with the reason why not. */
#ifndef HF_HEAPSNAP_LEAKS_DISMISSED_H
#define HF_HEAPSNAP_LEAKS_DISMISSED_H

#include "heapsnap/leaks/leaks.h"

typedef enum {
    HF_DISMISSED_UNDER_FLOOR, /* it keeps growing, like a leak */
    HF_DISMISSED_PASSING,     /* see hf_find_passing */
    HF_DISMISSED_REPLACED,    /* its size stays the same */
    HF_DISMISSED_UP_AND_DOWN,
    HF_DISMISSED_SLOWED,
    HF_DISMISSED_LEVELLED_OFF,
    HF_DISMISSED_GREW_ONCE,
    HF_DISMISSED_PARTS_GREW_ONCE,
    HF_DISMISSED_OFFSET, /* other holders shrank as much */
    HF_DISMISSED_IGNORED,
    /* These are sums, with no frame. */
    HF_DISMISSED_SOURCE,
    HF_DISMISSED_CODE,
} hf_dismissal_reason;

typedef struct {
    hf_dismissal_reason reason;
    uint32_t frame; /* of the history, or HF_NONE */
    int64_t *bytes; /* per snapshot */
} hf_dismissal;

typedef HF_ARRAY(hf_dismissal) hf_dismissals;

/*
 * What moved by more than the floor, and then what keeps growing under it, each largest first.
 * `growth` is what hf_find_leaks gave for these options.
 */
hf_dismissals hf_find_dismissed(const hf_history *history, const hf_growth *growth,
                                hf_leak_options options);
void hf_dismissals_clear(hf_dismissals *dismissals);

#endif
