/* The order of files whose names are numbered. */
#ifndef HF_BASE_NAME_ORDER_H
#define HF_BASE_NAME_ORDER_H

#include "base/sort.h"

/* For sorting an array of strings. Runs of digits compare as numbers, so that 9 comes before 10. */
int hf_by_natural_name(const void *names, uint32_t i, uint32_t j);

/*
 * The natural order of names that a shell has sorted, with 10 before 2. NULL if they are in that
 * order already, or in one that someone chose. The caller frees it.
 */
uint32_t *hf_undo_shell_order(const char *const *names, size_t count);

#endif
