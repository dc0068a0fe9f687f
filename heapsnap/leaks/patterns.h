/* Recognizes what Node and browsers hold on a program's behalf: timers, listeners, promises. */
#ifndef HF_HEAPSNAP_LEAKS_PATTERNS_H
#define HF_HEAPSNAP_LEAKS_PATTERNS_H

#include "heapsnap/leaks/explain.h"

typedef struct {
    hf_sink *nature;
    hf_sink *holder;   /* may be made more telling */
    hf_sink *location; /* if it is empty, the app holds nothing, and its callback stands in */
} hf_recognition;

/* Writes nothing for a leak that is plain enough as it is. */
void hf_recognize(const hf_recognition *out, const hf_explainer *explainer, const hf_leak *leak);

#endif
