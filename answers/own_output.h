/* Recognizes the files that heapflame writes, which a later run may replace. */
#ifndef HF_ANSWERS_OWN_OUTPUT_H
#define HF_ANSWERS_OWN_OUTPUT_H

#include <stdbool.h>

/* False for folded stacks and pprof, which say nothing of their writer, and for a file unread. */
bool hf_is_own_output(const char *path);

#endif
