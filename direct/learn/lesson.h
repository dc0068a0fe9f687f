/*
 * The steps that learn a layout. Each fills in its part, and may use the parts before it. A step
 * takes an offset only if exactly one fits the sample: a guess could give a wrong answer later.
 */
#ifndef HF_DIRECT_LEARN_LESSON_H
#define HF_DIRECT_LEARN_LESSON_H

#include "direct/learn/binary.h"
#include "direct/learn/sample.h"

typedef struct {
    hf_layout *layout;
    const hf_binary *binary; /* the file that holds V8 */
    hf_node_child *child;
    hf_sample sample;
    uint64_t heap;       /* the address of the child's Heap */
    const char *unknown; /* the first fact that could not be learned, or NULL */
} hf_lesson;

/* The values that fit a fact. Zeroed, there are none. */
typedef struct {
    int64_t value;
    bool is_found, is_ambiguous;
} hf_fit;

static inline void hf_fit_offer(hf_fit *fit, int64_t value)
{
    fit->is_ambiguous |= fit->is_found && fit->value != value;
    fit->is_found = true;
    fit->value = value;
}

static inline bool hf_fit_is_unique(hf_fit fit)
{
    return fit.is_found && !fit.is_ambiguous;
}

/* Notes that a fact is unknown, unless the condition holds. The step may then just go on. */
static inline bool hf_lesson_require(hf_lesson *lesson, bool condition, const char *fact)
{
    if (!condition && !lesson->unknown)
        lesson->unknown = fact;
    return condition;
}

/* The one value that fits, or else 0. */
static inline int64_t hf_lesson_settle(hf_lesson *lesson, hf_fit fit, const char *fact)
{
    return hf_lesson_require(lesson, hf_fit_is_unique(fit), fact) ? fit.value : 0;
}

static inline hf_offset hf_lesson_offset(hf_lesson *lesson, hf_fit fit, const char *fact)
{
    return (hf_offset)hf_lesson_settle(lesson, fit, fact);
}

/* From the binary alone. It comes first, since taking a sample needs it. */
void hf_learn_constants(hf_lesson *lesson);

void hf_learn_pages(hf_lesson *lesson);
void hf_learn_isolate(hf_lesson *lesson);
void hf_learn_objects(hf_lesson *lesson);
void hf_learn_sizes(hf_lesson *lesson);
void hf_learn_fields(hf_lesson *lesson);

/* Lets the child go on, which spoils the sample, so it comes last. */
hf_status hf_learn_collections(hf_lesson *lesson, hf_error *err);

#endif
