#include "alloc/import/amounts.h"

#include <math.h>

static int64_t power_of_ten(unsigned exponent)
{
    int64_t power = 1;
    while (exponent--)
        power *= 10;
    return power;
}

static void add_scaled(hf_profile *profile, uint32_t metric, uint32_t node, int64_t amount,
                       int64_t factor)
{
    if (__builtin_mul_overflow(amount, factor, &amount))
        profile->overflowed = true;
    else
        hf_profile_add(profile, metric, node, amount);
}

void hf_add_whole_amount(hf_profile *profile, uint32_t metric, uint32_t node, int64_t amount)
{
    add_scaled(profile, metric, node, amount,
               power_of_ten(profile->metrics.items[metric].unit.decimals));
}

static unsigned most_decimals(hf_unit unit)
{
    double nanoseconds = hf_unit_nanoseconds(unit);
    if (nanoseconds > 0)
        return (unsigned)lround(log10(nanoseconds));
    return strcmp(unit.name, "bytes") == 0 ? 0 : 6;
}

void hf_add_amount(hf_profile *profile, uint32_t metric, uint32_t node, double amount)
{
    if (!(fabs(amount) < 0x1p62)) {
        profile->overflowed = true;
        return;
    }
    hf_metric *column = &profile->metrics.items[metric];
    unsigned decimals = most_decimals(column->unit);
    double whole = 0;
    int64_t fraction = llround(modf(amount, &whole) * (double)power_of_ten(decimals));
    for (; decimals && fraction % 10 == 0; decimals--)
        fraction /= 10;

    for (; column->unit.decimals < decimals; column->unit.decimals++)
        for (uint32_t other = 0; other < profile->node_count; other++)
            add_scaled(profile, metric, other, column->self[other], 10 - 1);
    hf_add_whole_amount(profile, metric, node, (int64_t)whole);
    add_scaled(profile, metric, node, fraction, power_of_ten(column->unit.decimals - decimals));
}

hf_unit hf_unit_named(hf_text name)
{
    hf_unit unit = {0};
    name = hf_text_clip(name, sizeof unit.name - 1);
    if (name.length)
        memcpy(unit.name, name.data, name.length);
    return unit;
}

double hf_unit_nanoseconds(hf_unit unit)
{
    uint32_t rank = hf_time_rank(unit);
    return rank == HF_NONE ? 0 : (double)power_of_ten(9 - 3 * rank);
}
