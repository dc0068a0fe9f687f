#include "heapsnap/survivors/sites.h"

#include <math.h>

int64_t hf_survivor_age_ms(const hf_profile_poll polls[HF_POLL_COUNT])
{
    return (hf_profile_poll_mark(&polls[HF_NEWEST_POLL]).time_ms -
            hf_profile_poll_mark(&polls[0]).time_ms) /
           4;
}

/* Per node: the one that is its site. That is itself if no code of the user's called it. */
static uint32_t *find_sites(const hf_profile *stacks)
{
    uint32_t *sites = HF_NEW_ZEROED(uint32_t, stacks->node_count);
    for (uint32_t node = 1; node < stacks->node_count; node++) {
        uint32_t above = sites[stacks->parent[node]];
        bool is_called = !hf_is_users_code(hf_profile_node_frame(stacks, node)) &&
                         hf_is_users_code(hf_profile_node_frame(stacks, above));
        sites[node] = is_called ? above : node;
    }
    return sites;
}

static void note_birth(hf_site_tally *tally, int64_t ordinal)
{
    if (ordinal && (!tally->first_ordinal || ordinal < tally->first_ordinal))
        tally->first_ordinal = ordinal;
    tally->last_ordinal = HF_MAX(tally->last_ordinal, ordinal);
}

static void note_stack(hf_site_tally *tally, uint32_t node, int64_t count)
{
    if (count <= tally->node_count)
        return;
    tally->node = node;
    tally->node_count = count;
}

/* `limits` has, for each poll, the highest ordinal that a survivor can have. */
static void tally_poll(hf_site_tallies *tallies, hf_profile *frames, const hf_profile_poll *poll,
                       size_t index, const int64_t *limits)
{
    uint32_t *sites = find_sites(poll->stacks);
    int64_t *births = HF_NEW_ZEROED(int64_t, poll->stacks->node_count);
    for (size_t i = 0; i < poll->samples.count; i++) {
        hf_sample sample = poll->samples.items[i];
        uint32_t node = sites[sample.node];
        uint32_t site = hf_profile_intern(frames, hf_profile_node_frame(poll->stacks, node));
        while (tallies->count <= site)
            HF_PUSH(tallies, (hf_site_tally){0});
        hf_site_tally *tally = &tallies->items[site];
        tally->all_bytes[index] += sample.bytes;
        tally->all_count[index]++;
        if (sample.bytes > tally->largest_bytes[index]) {
            tally->largest_bytes[index] = sample.bytes;
            tally->largest_node = node;
        }
        if (sample.ordinal <= limits[index]) {
            tally->bytes[index] += sample.bytes;
            tally->count[index]++;
        }
        tally->kept[index] += index && sample.ordinal <= limits[index - 1];
        if (index != HF_NEWEST_POLL)
            continue;
        for (size_t j = 0; j < HF_POLL_COUNT; j++)
            tally->lasting[j] += sample.ordinal <= limits[j];
        if (sample.ordinal > limits[0]) {
            note_birth(tally, sample.ordinal);
            note_stack(tally, node, ++births[node]);
        }
    }
    hf_free(births);
    hf_free(sites);
}

hf_site_tallies hf_tally_sites(hf_profile *frames, const hf_profile_poll polls[HF_POLL_COUNT])
{
    int64_t limits[HF_POLL_COUNT];
    for (size_t i = 0; i < HF_POLL_COUNT; i++)
        limits[i] = hf_ordinal_at(&polls[i].run.marks, hf_profile_poll_mark(&polls[i]).time_ms -
                                                           hf_survivor_age_ms(polls));
    hf_site_tallies tallies = {0};
    for (size_t i = 0; i < HF_POLL_COUNT; i++)
        tally_poll(&tallies, frames, &polls[i], i, limits);
    return tallies;
}

void hf_tally_add(hf_site_tally *sum, const hf_site_tally *part)
{
    for (size_t i = 0; i < HF_POLL_COUNT; i++) {
        sum->bytes[i] += part->bytes[i];
        sum->count[i] += part->count[i];
        sum->all_bytes[i] += part->all_bytes[i];
        sum->all_count[i] += part->all_count[i];
        sum->kept[i] += part->kept[i];
        sum->lasting[i] += part->lasting[i];
    }
    note_birth(sum, part->first_ordinal);
    note_birth(sum, part->last_ordinal);
    note_stack(sum, part->node, part->node_count);
}

/* Per node: whether it is called, directly or not, from a function with this frame. */
static bool *find_callees(const hf_profile *stacks, uint32_t frame)
{
    bool *is_callee = HF_NEW_ZEROED(bool, stacks->node_count);
    for (uint32_t node = 1; node < stacks->node_count; node++) {
        uint32_t parent = stacks->parent[node];
        is_callee[node] =
            stacks->frame[node] != frame && (is_callee[parent] || stacks->frame[parent] == frame);
    }
    return is_callee;
}

/* Whether `longer` has the calls of `stack` in their order, with others between them. */
static bool has_more_calls(const hf_profile *stacks, uint32_t longer, uint32_t stack)
{
    if (longer == stack || stacks->frame[longer] != stacks->frame[stack])
        return false;
    for (; longer != HF_ROOT && stack != HF_ROOT; longer = stacks->parent[longer])
        if (stacks->frame[longer] == stacks->frame[stack])
            stack = stacks->parent[stack];
    return stack == HF_ROOT && longer == HF_ROOT;
}

/* Samples of the site for each one of the thread. */
static double share_of_samples(const hf_site_tally *tally, int64_t count)
{
    return (double)(count - 1) / (double)HF_MAX(tally->last_ordinal - tally->first_ordinal, 1);
}

uint32_t hf_find_inlined(const hf_profile_poll *newest, const hf_site_tally *tally)
{
    enum { FEWEST_FOR_A_RATE = 2, RATE_FACTOR = 5 };
    const hf_profile *stacks = newest->stacks;
    uint32_t *sites = find_sites(stacks);
    bool *is_callee = find_callees(stacks, stacks->frame[tally->node]);
    hf_site_tally *callees = HF_NEW_ZEROED(hf_site_tally, stacks->node_count);
    for (size_t i = 0; i < newest->samples.count; i++) {
        uint32_t node = sites[newest->samples.items[i].node];
        note_birth(&callees[node], newest->samples.items[i].ordinal);
        callees[node].node_count += hf_is_users_code(hf_profile_node_frame(stacks, node));
    }
    double share = share_of_samples(tally, tally->all_count[HF_NEWEST_POLL] - tally->lasting[0]);
    int64_t last_quarter = tally->last_ordinal - (tally->last_ordinal - tally->first_ordinal) / 4;
    hf_site_tally best = {.node = tally->node, .node_count = FEWEST_FOR_A_RATE - 1};
    for (uint32_t node = 1; node < stacks->node_count; node++) {
        const hf_site_tally *callee = &callees[node];
        double its_share = share_of_samples(callee, callee->node_count);
        if (callee->last_ordinal < last_quarter && its_share * RATE_FACTOR > share &&
            its_share < share * RATE_FACTOR &&
            (is_callee[node] || (callee->last_ordinal < callees[tally->node].first_ordinal &&
                                 has_more_calls(stacks, node, tally->node))))
            note_stack(&best, node, callee->node_count);
    }
    hf_free(callees);
    hf_free(is_callee);
    hf_free(sites);
    return best.node;
}

/* The tail of the binomial distribution, summed from its largest term. */
double hf_chance_of_gain(int64_t arrived, int64_t left)
{
    if (arrived <= left || left < 0)
        return 1;
    double all = (double)(arrived + left);
    double logarithm = -all * log(2);
    for (int64_t i = 1; i <= left; i++)
        logarithm += log((all - (double)i + 1) / (double)i);
    double term = exp(logarithm);
    double chance = term;
    for (int64_t i = left; i > 0; i--)
        chance += term *= (double)i / (all - (double)i + 1);
    return chance;
}
