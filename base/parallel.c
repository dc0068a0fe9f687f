#include "base/parallel.h"

#include <pthread.h>
#include <stdbool.h>
#include <unistd.h>

static unsigned thread_count;

void hf_set_thread_count(unsigned count)
{
    thread_count = count;
}

static void *run_job(void *argument)
{
    const hf_job *job = argument;
    job->run(job->context);
    return NULL;
}

void hf_run_both(hf_job first, hf_job second)
{
    bool allowed = thread_count ? thread_count > 1 : sysconf(_SC_NPROCESSORS_ONLN) > 1;
    pthread_t thread;
    bool started = allowed && pthread_create(&thread, NULL, run_job, &second) == 0;
    run_job(&first);
    if (started)
        pthread_join(thread, NULL);
    else
        run_job(&second);
}
