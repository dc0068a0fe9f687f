/* Two jobs at once, where two threads are allowed. */
#ifndef HF_BASE_PARALLEL_H
#define HF_BASE_PARALLEL_H

typedef struct {
    void (*run)(void *context);
    void *context;
} hf_job;

/* 0 means as many as the machine has. More than two are not used. */
void hf_set_thread_count(unsigned count);

/* Returns when both are done. They may run in turn, so neither may wait for the other to start. */
void hf_run_both(hf_job first, hf_job second);

#endif
