#include "alloc/site_trend.h"

#include <math.h>

/*
 * Most files do not record their sampling interval, but their lightest stack is about one sample.
 * Where it is heavier than the longest usual interval, it is one large allocation instead.
 */
static double sample_weight(const hf_sites *sites)
{
    enum { LONGEST_USUAL_INTERVAL = 512 << 10 };
    int64_t lightest = LONGEST_USUAL_INTERVAL;
    for (size_t i = 0; i < sites->columns.count; i++)
        lightest = HF_MIN(lightest, sites->columns.items[i].lightest);
    return (double)lightest;
}

/* The standard deviation of the difference of two estimates, whose samples are Poisson counts. */
static double deviation(double sample, double a, double b)
{
    return sqrt(sample * (fabs(a) + fabs(b)));
}

hf_site_trend hf_judge_site(const hf_sites *sites, uint32_t site, int64_t noise_floor)
{
    size_t intervals = sites->columns.count - 1;
    double first = (double)hf_site_weight(sites, 0, site);
    double last = (double)hf_site_weight(sites, intervals, site);
    double growth = last - first;
    if (growth <= 0 || growth < (double)noise_floor)
        return HF_SITE_STEADY;
    double sample = sample_weight(sites);
    if (growth < 3 * deviation(sample, first, last))
        return HF_SITE_WITHIN_NOISE;
    if (intervals == 1)
        return HF_SITE_GROWING;

    double largest_step = 0;
    for (size_t i = 0; i < intervals; i++) {
        double before = (double)hf_site_weight(sites, i, site);
        double after = (double)hf_site_weight(sites, i + 1, site);
        if (before - after > HF_MAX(3 * deviation(sample, before, after), growth / 4))
            return HF_SITE_ROSE_AND_FELL;
        largest_step = HF_MAX(largest_step, after - before);
    }

    /* The later half must keep up a quarter of the average pace, and more than chance would. */
    size_t late_intervals = intervals / 2;
    double middle = (double)hf_site_weight(sites, intervals - late_intervals, site);
    double late_share = growth * (double)late_intervals / (double)intervals;
    if (last - middle < HF_MAX(late_share / 4, deviation(sample, middle, last)))
        return HF_SITE_LEVELLED_OFF;
    return largest_step > 0.9 * growth ? HF_SITE_GREW_ONCE : HF_SITE_GROWING;
}
