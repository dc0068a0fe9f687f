/* Counts votes on many questions at once. Zeroed, a poll is empty. */
#ifndef HF_DIRECT_LEARN_POLL_H
#define HF_DIRECT_LEARN_POLL_H

#include "base/map.h"

typedef struct {
    uint64_t question;
    uint32_t choice; /* the first to reach the most votes */
    uint32_t votes, all_votes;
} hf_poll_result;

typedef struct {
    HF_ARRAY(hf_poll_result) results; /* in the order of the first vote on each question */
    hf_map result_of;                 /* by question */
    hf_map votes;                     /* by result and choice */
} hf_poll;

void hf_poll_clear(hf_poll *poll);
void hf_poll_vote(hf_poll *poll, uint64_t question, uint32_t choice);

/* NULL if nobody voted on the question. Valid until the next vote. */
const hf_poll_result *hf_poll_result_of(const hf_poll *poll, uint64_t question);

#endif
