#include "direct/learn/poll.h"

void hf_poll_clear(hf_poll *poll)
{
    hf_free(poll->results.items);
    hf_map_clear(&poll->result_of);
    hf_map_clear(&poll->votes);
    *poll = (hf_poll){0};
}

void hf_poll_vote(hf_poll *poll, uint64_t question, uint32_t choice)
{
    uint64_t *index = hf_map_slot(&poll->result_of, question);
    if (*index == HF_MAP_ABSENT) {
        *index = poll->results.count;
        HF_PUSH(&poll->results, (hf_poll_result){.question = question});
    }
    hf_poll_result *result = &poll->results.items[*index];
    uint32_t votes = (uint32_t)hf_map_add(&poll->votes, hf_pair((uint32_t)*index, choice), 1);
    result->all_votes++;
    if (votes > result->votes) {
        result->votes = votes;
        result->choice = choice;
    }
}

const hf_poll_result *hf_poll_result_of(const hf_poll *poll, uint64_t question)
{
    uint32_t index = hf_map_index(&poll->result_of, question);
    return index == HF_NONE ? NULL : &poll->results.items[index];
}
