/* The verdict on three polls of one thread. Each site is a row of evidence for the classifier. */
#ifndef HF_HEAPSNAP_SURVIVORS_SURVIVORS_H
#define HF_HEAPSNAP_SURVIVORS_SURVIVORS_H

#include "heapsnap/outside/kinds.h"
#include "heapsnap/select/ignore.h"
#include "heapsnap/series/series.h"
#include "heapsnap/survivors/sites.h"

typedef struct {
    hf_ignore_list ignore;
    int64_t floor_bytes;     /* negative for the usual one */
    double patience_seconds; /* growth that has not lasted so long may be a cache that fills */
} hf_survivor_options;

typedef struct {
    hf_site_tally tally;
    hf_decision decision;
    uint32_t frame;    /* among the `frames`; HF_NONE for the sum of the sites with few samples */
    hf_indexes others; /* of a finding: the frames of the sites that grow with it */
    double chance;     /* that a site which holds no more than before would seem to gain so much */
    double grown_seconds; /* between the births of its oldest and its youngest new sample */
    bool may_be_filling;
    bool is_table; /* one large object, which is copied into ever larger ones */
} hf_site_growth;

typedef HF_ARRAY(hf_site_growth) hf_site_growths;

static inline int64_t hf_site_gain(const hf_site_growth *growth)
{
    return hf_gain(growth->tally.bytes, HF_POLL_COUNT);
}

/* Growth that no finding accounts for. */
typedef enum { HF_UNSEEN_HEAP, HF_UNSEEN_EXTERNAL, HF_UNSEEN_NATIVE, HF_UNSEEN_COUNT } hf_unseen;

typedef struct {
    hf_profile_poll polls[HF_POLL_COUNT]; /* oldest first */
    hf_profile *frames;
    hf_policy policy;
    double seconds;
    hf_site_growths findings, dismissed; /* largest first */
    int64_t unseen_bytes[HF_UNSEEN_COUNT];
    bool is_unseen_suspect[HF_UNSEEN_COUNT];
    hf_outside_shares outside;
    hf_series_verdict verdict;
    bool is_settled;
} hf_sampled_heap;

/* The caller has set `polls`, to three of one run at different times, and zeroed the rest. */
void hf_sampled_heap_judge(hf_sampled_heap *survivors, const hf_survivor_options *options);
void hf_sampled_heap_clear(hf_sampled_heap *survivors);

/* The gain over the window below which a leak would probably have been missed. */
int64_t hf_least_visible_bytes(const hf_sampled_heap *survivors);

/* The gain of the heap and of external memory that no finding accounts for. */
static inline int64_t hf_unexplained_bytes(const hf_sampled_heap *survivors)
{
    return survivors->unseen_bytes[HF_UNSEEN_HEAP] + survivors->unseen_bytes[HF_UNSEEN_EXTERNAL];
}

/* Whether the thread allocated so little in the window that a leak could not have shown. */
bool hf_sampled_heap_is_idle(const hf_sampled_heap *survivors);

/* Until the heap or the machine is full, at the window's rate; INFINITY if that is unknown. */
double hf_seconds_to_limit(const hf_sampled_heap *survivors);

/* The newest poll's stacks, with the metrics "surviving" and "live". The caller frees it. */
hf_profile *hf_surviving_profile(const hf_sampled_heap *survivors);

#endif
