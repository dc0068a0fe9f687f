/* The finding for old generations: how many, how large, and the references that keep them. */
#ifndef HF_HEAPSNAP_LEAKS_REFERENCES_H
#define HF_HEAPSNAP_LEAKS_REFERENCES_H

#include "heapsnap/generations/generations.h"
#include "heapsnap/leaks/inspection.h"

/* The generations have holds, and `leak` is their share of the growth. */
hf_finding hf_explain_generations(hf_explainer *explainer, const hf_generations *generations,
                                  const hf_leak *leak);

#endif
