#include "alloc/merge.h"

#include "alloc/copy.h"

/* The same unit with times in seconds, so that two of a kind differ only in their decimals. */
static hf_unit plain_unit(hf_unit unit)
{
    uint32_t rank = hf_time_rank(unit);
    return rank == HF_NONE ? unit : (hf_unit){"seconds", unit.decimals + 3 * rank};
}

static int64_t shifted(hf_profile *profile, int64_t weight, unsigned decimals)
{
    for (; decimals; decimals--) {
        if (__builtin_mul_overflow(weight, 10, &weight)) {
            profile->overflowed = true;
            return 0;
        }
    }
    return weight;
}

hf_status hf_profile_add_weights(hf_profile *to, uint32_t metric, const hf_metric *from,
                                 const uint32_t *targets, uint32_t count, hf_error *err)
{
    hf_metric *sum = &to->metrics.items[metric];
    hf_unit ours = plain_unit(sum->unit);
    hf_unit theirs = plain_unit(from->unit);
    if (strcmp(ours.name, theirs.name) != 0)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "its metric \"%s\" is in %s, and that of the other input is in %s\n"
                       "Draw them one at a time.",
                       from->name, from->unit.name, sum->unit.name);
    unsigned decimals = HF_MAX(ours.decimals, theirs.decimals);
    if (ours.decimals < decimals) {
        sum->unit = from->unit;
        for (uint32_t node = 0; node < to->node_count; node++)
            hf_profile_add(to, metric, node,
                           shifted(to, sum->self[node], decimals - ours.decimals) -
                               sum->self[node]);
    }
    for (uint32_t i = 0; i < count; i++)
        hf_profile_add(to, metric, targets[i],
                       shifted(to, from->self[i], decimals - theirs.decimals));
    if (to->overflowed)
        return hf_fail(err, HF_LIMIT, HF_NO_OFFSET,
                       "with this file, the metric \"%s\" adds up to more than 62 bits can hold\n"
                       "Draw fewer files at a time.",
                       from->name);
    return HF_OK;
}

static void warn_of_lone_metrics(const hf_profile *a, const hf_profile *b, hf_warnings *warnings)
{
    for (size_t i = 0; i < a->metrics.count; i++)
        if (hf_profile_find_metric(b, hf_text_of(a->metrics.items[i].name)) == HF_NONE)
            hf_warn(warnings, "only some of the files have the metric \"%s\"",
                    a->metrics.items[i].name);
}

hf_status hf_profile_merge(hf_profile *sum, const hf_profile *part, hf_warnings *warnings,
                           hf_error *err)
{
    const char *wanted = sum->metrics.items[sum->default_metric].name;
    if (hf_profile_find_metric(part, hf_text_of(wanted)) == HF_NONE)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "it measures \"%s\", which cannot be added to the first file's \"%s\"\n"
                       "Draw them one at a time.",
                       part->metrics.items[part->default_metric].name, wanted);
    warn_of_lone_metrics(sum, part, warnings);
    warn_of_lone_metrics(part, sum, warnings);
    hf_free(sum->notes);
    sum->notes = NULL;
    if (!sum->caveat)
        sum->caveat = part->caveat;

    hf_copy copy = hf_copy_into(sum, part);
    uint32_t *targets = hf_copy_nodes(&copy);

    hf_status status = HF_OK;
    for (size_t i = 0; status == HF_OK && i < part->metrics.count; i++) {
        const hf_metric *from = &part->metrics.items[i];
        uint32_t metric = hf_profile_add_metric(sum, hf_text_of(from->name), from->unit);
        status = hf_profile_add_weights(sum, metric, from, targets, part->node_count, err);
    }
    hf_free(targets);
    return status;
}
