/*
 * One look at a running allocation profile. V8 keeps a sample for as long as its object lives, and
 * numbers samples in the order of their birth, so the highest number at each poll dates them all.
 *
 * A poll's file is V8's .heapprofile with two more keys: who was polled, and the marks so far.
 */
#ifndef HF_HEAPSNAP_SURVIVORS_POLL_H
#define HF_HEAPSNAP_SURVIVORS_POLL_H

#include "alloc/profile.h"
#include "heapsnap/outside/log.h"

typedef struct {
    int64_t ordinal;
    int64_t bytes; /* that it stands for */
    uint32_t node; /* of the poll's stacks */
} hf_sample;

/* What was measured at a poll, after its full collection. Sizes are 0 where they are unknown. */
typedef struct {
    int64_t time_ms; /* since sampling began */
    int64_t ordinal; /* the highest so far */
    int64_t heap_bytes, external_bytes, rss_bytes;
    int64_t native_bytes;       /* resident, and neither set aside for the heap nor external */
    int64_t allocated_bytes;    /* at least this much so far, even if no sample is left of it */
    hf_outside_reading outside; /* of a local main thread; its time and external bytes are above */
} hf_mark;

typedef HF_ARRAY(hf_mark) hf_marks;

/* What the polls of one thread share. It owns its texts and marks. */
typedef struct {
    char *id;     /* of the attachment; NULL in a profile that is no poll */
    char *name;   /* of the thread */
    char *holder; /* what keeps the largest leak, if direct reads have shown that; or NULL */
    int64_t interval_bytes;
    int64_t heap_limit_bytes, room_bytes; /* 0 if unknown */
    hf_marks marks;                       /* oldest first; the last is the poll's own */
} hf_sampling_run;

typedef struct {
    hf_sampling_run run;
    hf_profile *stacks; /* without weights */
    HF_ARRAY(hf_sample) samples;
} hf_profile_poll;

bool hf_profile_poll_sniff(hf_text head);

/* Also reads a plain .heapprofile. The caller clears *out in any case. */
hf_status hf_profile_poll_read(hf_profile_poll *out, hf_source *in, hf_error *err);
hf_status hf_profile_poll_parse(hf_profile_poll *out, hf_text text, hf_error *err);
void hf_profile_poll_clear(hf_profile_poll *poll);
void hf_sampling_run_clear(hf_sampling_run *run);

/* `profile` is a JSON object that hf_profile_poll_parse has accepted. */
void hf_profile_poll_write(hf_sink *out, const hf_sampling_run *run, hf_text profile);

static inline hf_mark hf_profile_poll_mark(const hf_profile_poll *poll)
{
    return HF_LAST(&poll->run.marks);
}

int64_t hf_highest_ordinal(const hf_profile_poll *poll);

/* False if `later` has an old sample that `earlier` lacks, as after a new start of the sampler. */
bool hf_profile_poll_continues(const hf_profile_poll *earlier, const hf_profile_poll *later);

/* The highest ordinal at a time, and the time of an ordinal. Between marks, they are estimates. */
int64_t hf_ordinal_at(const hf_marks *marks, int64_t time_ms);
int64_t hf_birth_ms(const hf_marks *marks, int64_t ordinal);

#endif
