/* Runs the classifier over the shares of a heap's growth, and adds up what it leaves unexplained.
 */
#include "heapsnap/leaks/growth.h"
#include "heapsnap/leaks/rows.h"

static bool is_unexplained(const hf_share *share)
{
    return hf_class_of_rule(share->decision.rule) == HF_GROWTH_UNEXPLAINED;
}

/* Withdraws the dismissals of one kind if their sum keeps growing. */
static void check_sum(hf_growth *growth, bool (*is_of_kind)(const hf_evidence_row *, hf_decision),
                      bool (*keeps_growing)(const hf_evidence_row *, const hf_policy *))
{
    hf_share *shares = growth->shares.items;
    int64_t *bytes = HF_NEW_ZEROED(int64_t, growth->count);
    int64_t *lasting = HF_NEW_ZEROED(int64_t, growth->count);
    for (size_t i = 0; i < growth->shares.count; i++) {
        const hf_evidence_row *row = &shares[i].evidence;
        if (!is_of_kind(row, shares[i].decision))
            continue;
        hf_add_values(bytes, shares[i].holder.bytes, growth->count);
        /* Where ages are unknown, everything may have stayed. */
        hf_add_values(lasting, row->bytes.lasting ? row->bytes.lasting : row->bytes.present,
                      growth->count);
    }
    hf_evidence_row sum = {.count = growth->count, .bytes = {bytes, lasting}};
    bool is_growing = keeps_growing(&sum, &growth->policy);
    for (size_t i = 0; is_growing && i < growth->shares.count; i++)
        if (is_of_kind(&shares[i].evidence, shares[i].decision))
            shares[i].decision.rule = HF_RULE_NO_HOLDER;
    hf_free(lasting);
    hf_free(bytes);
}

void hf_decide_growth(hf_growth *growth)
{
    size_t count = growth->count;
    hf_share *shares = growth->shares.items;
    hf_rivals rivals = {0};
    memcpy(growth->unexplained_bytes, growth->unshared_bytes, count * sizeof(int64_t));
    for (size_t i = 0; i < growth->shares.count; i++)
        shares[i].decision = hf_classify(&shares[i].evidence, &growth->policy);
    check_sum(growth, hf_is_one_off, hf_do_one_offs_recur);
    check_sum(growth, hf_is_churn, hf_does_churn_add_up);
    for (size_t i = 0; i < growth->shares.count; i++) {
        if (is_unexplained(&shares[i]))
            hf_add_values(growth->unexplained_bytes, shares[i].holder.bytes, count);
        if (hf_is_plain_growth(shares[i].decision.rule))
            rivals.leak_bytes = HF_MAX(rivals.leak_bytes, hf_share_gain(&shares[i]));
    }
    hf_evidence_row rest = {.count = count, .bytes.present = growth->unexplained_bytes};
    growth->unexplained = hf_classify_unexplained(&rest, &growth->policy);
    if (hf_is_finding(growth->unexplained))
        rivals.unexplained_bytes = hf_gain(growth->unexplained_bytes, count);
    for (size_t i = 0; i < growth->shares.count; i++)
        shares[i].decision =
            hf_weigh(shares[i].decision, hf_share_gain(&shares[i]), rivals, &growth->policy);
}

hf_indexes hf_find_unexplained_shares(const hf_growth *growth)
{
    hf_indexes found = {0};
    int64_t *gains = HF_NEW(int64_t, growth->shares.count);
    for (uint32_t i = 0; i < growth->shares.count; i++) {
        gains[i] = hf_share_gain(&growth->shares.items[i]);
        if (growth->shares.items[i].decision.rule == HF_RULE_NO_HOLDER)
            HF_PUSH(&found, i);
    }
    hf_sort(found.items, found.count, hf_largest_first, gains);
    hf_free(gains);
    return found;
}
