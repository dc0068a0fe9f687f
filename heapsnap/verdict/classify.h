/* Decides what a row of evidence is. These functions read their arguments and nothing else. */
#ifndef HF_HEAPSNAP_VERDICT_CLASSIFY_H
#define HF_HEAPSNAP_VERDICT_CLASSIFY_H

#include "heapsnap/verdict/evidence.h"
#include "heapsnap/verdict/policy.h"

/* In order of gravity. */
typedef enum {
    HF_GROWTH_UNEXPLAINED,
    HF_GROWTH_DISMISSED,
    HF_GROWTH_SUSPECT,
    HF_GROWTH_LEAK,
} hf_growth_class;

/* Each rule, with its class and the code that scripts know it by. */
#define HF_RULES(X)                                                                                \
    X(NOISE, UNEXPLAINED, "noise")                                                                 \
    X(NO_HOLDER, UNEXPLAINED, "no-holder")                                                         \
    X(IGNORED, DISMISSED, "ignored")                                                               \
    X(KNOWN, DISMISSED, "known-case")                                                              \
    X(MOVED, DISMISSED, "moved")                                                                   \
    X(IN_FLIGHT, DISMISSED, "in-flight")                                                           \
    X(UNDER_FLOOR, DISMISSED, "under-floor")                                                       \
    X(REPLACED, DISMISSED, "replaced")                                                             \
    X(UP_AND_DOWN, DISMISSED, "up-and-down")                                                       \
    X(LEVELLING_OFF, DISMISSED, "levelling-off")                                                   \
    X(LEVELLED_OFF, DISMISSED, "levelled-off")                                                     \
    X(GREW_ONCE, DISMISSED, "grew-once")                                                           \
    X(PARTS_GREW_ONCE, DISMISSED, "parts-grew-once")                                               \
    X(SHRANK, DISMISSED, "shrank")                                                                 \
    X(SPARE_ROOM, DISMISSED, "spare-room")                                                         \
    X(BESIDE_LEAK, DISMISSED, "beside-leak")                                                       \
    X(TOO_SMALL, DISMISSED, "too-small")                                                           \
    X(ONE_INTERVAL, SUSPECT, "one-interval")                                                       \
    X(EVICTING, SUSPECT, "evicting")                                                               \
    X(SLOWED, SUSPECT, "slowed")                                                                   \
    X(BETWEEN_STEPS, SUSPECT, "between-steps")                                                     \
    X(RESIDUE, SUSPECT, "residue")                                                                 \
    X(BOUNDED, SUSPECT, "bounded")                                                                 \
    X(BACKLOG, SUSPECT, "backlog")                                                                 \
    X(SLOW_SO_FAR, SUSPECT, "slow-so-far")                                                         \
    X(EACH_CALL_SO_FAR, SUSPECT, "each-call-so-far")                                               \
    X(UNEXPLAINED, SUSPECT, "unexplained")                                                         \
    X(KEEPS_GROWING, LEAK, "keeps-growing")                                                        \
    X(EACH_CALL, LEAK, "each-call")                                                                \
    X(SLOW, LEAK, "slow")

typedef enum {
#define HF_RULE(name, class, code) HF_RULE_##name,
    HF_RULES(HF_RULE)
#undef HF_RULE
        HF_RULE_COUNT
} hf_growth_rule;

hf_growth_class hf_class_of_rule(hf_growth_rule rule);
const char *hf_rule_code(hf_growth_rule rule);

typedef struct {
    hf_growth_rule rule;
    bool is_open;    /* more snapshots might well change the class */
    double widening; /* the factor by which intervals must grow to settle it, or 0 */
} hf_decision;

static inline bool hf_is_finding(hf_decision decision)
{
    return hf_class_of_rule(decision.rule) >= HF_GROWTH_SUSPECT;
}

hf_decision hf_classify(const hf_evidence_row *row, const hf_policy *policy);

/* Whether the row was dismissed as something that happens once. */
bool hf_is_one_off(const hf_evidence_row *row, hf_decision decision);

/*
 * Whether the sum of such rows keeps growing. If so, something keeps making new ones, and they are
 * not harmless after all.
 */
bool hf_do_one_offs_recur(const hf_evidence_row *sum, const hf_policy *policy);

/* The same for rows that go up and down, as when a leak moves from one holder to another. */
bool hf_is_churn(const hf_evidence_row *row, hf_decision decision);
bool hf_does_churn_add_up(const hf_evidence_row *sum, const hf_policy *policy);

/* The decision on all that is in no finding and no dismissal: a suspect, or noise. */
hf_decision hf_classify_unexplained(const hf_evidence_row *row, const hf_policy *policy);

/* Whether the rule is for a finding that rose above the floor, and kept what it gained. */
bool hf_is_plain_growth(hf_growth_rule rule);

/* What else grew, by how many bytes. Each is 0 if there is no such growth. */
typedef struct {
    int64_t leak_bytes;        /* the largest finding that is plain growth */
    int64_t unexplained_bytes; /* if that is a suspect */
} hf_rivals;

/* Dismisses a finding that would draw the reader's eye from the cause. */
hf_decision hf_weigh(hf_decision decision, int64_t gain_bytes, hf_rivals rivals,
                     const hf_policy *policy);

/* The lowest floor at which a holder can matter to the classifier or to the reader. */
int64_t hf_lowest_floor(size_t snapshot_count, int64_t calls, const hf_policy *policy);

#endif
