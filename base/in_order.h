/* Work whose parts are made on several threads, and then used one at a time, in their order. */
#ifndef HF_BASE_IN_ORDER_H
#define HF_BASE_IN_ORDER_H

#include <stddef.h>

enum { HF_ORDERED_THREADS = 8 };

/* A slot holds one part. It is zeroed at first, and is used again for later parts. */
typedef struct {
    void (*make)(void *context, unsigned thread, size_t index, void *slot);
    void (*use)(void *context, void *slot);
    void (*clear)(void *slot);
    size_t slot_bytes;
    void *context;
} hf_ordered_work;

void hf_run_in_order(size_t count, hf_ordered_work work);

#endif
