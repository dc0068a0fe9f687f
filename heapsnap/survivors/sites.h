/*
 * Counts the samples of three polls by site: the nearest function of the app or of a package.
 * Samples that are younger than a quarter of the window are work in flight, and count apart.
 */
#ifndef HF_HEAPSNAP_SURVIVORS_SITES_H
#define HF_HEAPSNAP_SURVIVORS_SITES_H

#include "heapsnap/survivors/poll.h"

enum { HF_POLL_COUNT = 3, HF_NEWEST_POLL = HF_POLL_COUNT - 1 };

typedef struct {
    /* Per poll: */
    int64_t bytes[HF_POLL_COUNT], count[HF_POLL_COUNT];         /* of survivors */
    int64_t all_bytes[HF_POLL_COUNT], all_count[HF_POLL_COUNT]; /* with the young */
    int64_t largest_bytes[HF_POLL_COUNT];                       /* of one sample, young or not */
    int64_t kept[HF_POLL_COUNT];    /* survivors of the poll before that are still there */
    int64_t lasting[HF_POLL_COUNT]; /* survivors that the newest poll still has */

    uint32_t largest_node; /* the stack of the newest poll's largest sample */

    /* Of what was born in the window and is in the newest poll: */
    int64_t first_ordinal, last_ordinal; /* 0 if there is none */
    uint32_t node;                       /* the stack with the most samples, or HF_ROOT */
    int64_t node_count;
} hf_site_tally;

typedef HF_ARRAY(hf_site_tally) hf_site_tallies;

/* A site's index is that of its frame in `frames`, to which it is added. Free the items. */
hf_site_tallies hf_tally_sites(hf_profile *frames, const hf_profile_poll polls[HF_POLL_COUNT]);

void hf_tally_add(hf_site_tally *sum, const hf_site_tally *part);

/*
 * Once V8 has inlined a function, stacks lack it, and its allocations count as its caller's. This
 * finds a longer form of the tally's stack whose samples have stayed, and came at the site's rate
 * until the shorter one's began. It gives that stack's node, or else the tally's own.
 */
uint32_t hf_find_inlined(const hf_profile_poll *newest, const hf_site_tally *tally);

/* The age from which a sample is a survivor. */
int64_t hf_survivor_age_ms(const hf_profile_poll polls[HF_POLL_COUNT]);

/*
 * The sign test. If a site holds as much as before, a sample is as likely to have left as to have
 * arrived. This is the chance that so many more arrive than leave all the same.
 */
double hf_chance_of_gain(int64_t arrived, int64_t left);

#endif
