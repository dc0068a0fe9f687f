#include "heapsnap/survivors/survivors.h"

#include "alloc/copy.h"
#include "base/sort.h"
#include "heapsnap/survivors/joining.h"

#include <math.h>

/* Hundreds of sites are tested at each poll, so chance must be a poor explanation of the whole. */
static const double most_chance = 1e-4;
/* Each half needs a gain of its own, since a load that happens once falls into only one. */
static const double most_chance_in_half = 0.02;

enum {
    FEWEST_SAMPLES = 14,      /* that can pass those tests */
    NOISE_DEVIATIONS = 4,     /* a sampled size seldom strays further than this */
    TURNOVER_ONE_IN = 8,      /* a leak loses fewer of its survivors than 1 for so many new ones */
    NATIVE_FLOOR = 10000000,  /* the allocator's own reserves move RSS by less */
    VAGUE_NATIVE_ONE_IN = 20, /* and by less than this part of it */
};

static const hf_profile_poll *newest_of(const hf_sampled_heap *s)
{
    return &s->polls[HF_NEWEST_POLL];
}

/* The whole memory */

static int64_t size_of(hf_mark mark, hf_unseen part)
{
    const int64_t sizes[] = {mark.heap_bytes, mark.external_bytes, mark.native_bytes};
    return sizes[part];
}

/* The least in the time up to each poll, since work in flight only ever adds. */
static void low_sizes(int64_t *out, const hf_sampled_heap *s, hf_unseen part)
{
    for (size_t i = 0; i < HF_POLL_COUNT; i++) {
        const hf_marks *marks = &s->polls[i].run.marks;
        int64_t since_ms = HF_LAST(marks).time_ms - hf_survivor_age_ms(s->polls);
        out[i] = INT64_MAX;
        for (size_t j = 0; j < marks->count; j++)
            if (marks->items[j].time_ms >= since_ms)
                out[i] = HF_MIN(out[i], size_of(marks->items[j], part));
    }
}

/* Memory that follows the day's traffic rises each morning, but no higher than the day before. */
static bool is_new_high(const hf_sampled_heap *s, hf_unseen part)
{
    enum { SHORTEST_WAVE_MS = 4 * 3600 * 1000, WAVE_TOP_ONE_IN = 25 };
    const hf_marks *marks = &newest_of(s)->run.marks;
    hf_mark now = HF_LAST(marks);
    /* Old marks are far apart, and may have missed the top of a wave. */
    int64_t margin_bytes = size_of(now, part) / WAVE_TOP_ONE_IN;
    int64_t until_ms =
        HF_MIN(now.time_ms - SHORTEST_WAVE_MS, hf_profile_poll_mark(&s->polls[0]).time_ms);
    for (size_t i = 0; marks->items[i].time_ms <= until_ms; i++)
        if (size_of(marks->items[i], part) + margin_bytes >= size_of(now, part))
            return false;
    return true;
}

/* One site */

static double chance_between(const hf_site_tally *tally, size_t from, size_t to, int64_t kept)
{
    return hf_chance_of_gain(tally->count[to] - kept, tally->count[from] - kept);
}

/*
 * In `ids.push(n)`, all that is allocated is the array, anew each time it is full. So its one
 * sample is always young. But V8 never misses so large an object, and chance has no part in its
 * size.
 */
static bool has_growing_table(const hf_sampled_heap *s, const hf_site_tally *tally)
{
    const int64_t *bytes = tally->largest_bytes;
    bool grows = bytes[0] >= FEWEST_SAMPLES * newest_of(s)->run.interval_bytes;
    for (size_t i = 1; i < HF_POLL_COUNT; i++)
        grows &= (double)bytes[i] >= (1 + s->policy.table_step_share) * (double)bytes[i - 1];
    return grows;
}

static hf_row_kind kind_of(const hf_site_growth *growth)
{
    const hf_site_tally *tally = &growth->tally;
    if (growth->is_table)
        return HF_ROW_PILE;
    if (growth->chance > most_chance)
        return HF_ROW_OTHER;
    int64_t arrived = 0;
    int64_t left = 0;
    for (size_t i = 1; i < HF_POLL_COUNT; i++) {
        if (chance_between(tally, i - 1, i, tally->kept[i]) > most_chance_in_half)
            return HF_ROW_OTHER;
        arrived += tally->count[i] - tally->kept[i];
        left += tally->count[i - 1] - tally->kept[i];
    }
    bool keeps_the_old = tally->lasting[0] * 2 > tally->count[0];
    return left * TURNOVER_ONE_IN > arrived && !keeps_the_old ? HF_ROW_TURNOVER : HF_ROW_PILE;
}

static bool is_ignored(hf_frame frame, hf_ignore_list ignore)
{
    return hf_ignores_name(ignore, frame.name);
}

static hf_decision decide(const hf_sampled_heap *s, const hf_site_growth *growth,
                          const hf_survivor_options *options)
{
    const hf_site_tally *tally = &growth->tally;
    bool is_sum = growth->frame == HF_NONE;
    hf_frame frame = hf_profile_frame(s->frames, is_sum ? 0 : growth->frame);
    int64_t heap_bytes[HF_POLL_COUNT];
    low_sizes(heap_bytes, s, HF_UNSEEN_HEAP);
    hf_evidence_row row = {HF_POLL_COUNT,
                           s->seconds,
                           .kind = kind_of(growth),
                           .bytes.present = tally->bytes,
                           .entries = {tally->count, tally->lasting},
                           .heap_bytes = heap_bytes,
                           .aged_entries = -1,
                           .is_vague = is_sum || !hf_is_users_code(frame),
                           .is_ignored = !is_sum && is_ignored(frame, options->ignore)};
    hf_policy policy = s->policy;
    if (growth->is_table)
        row.entries.present = row.entries.lasting = NULL;
    if (row.kind == HF_ROW_OTHER) {
        double deviation = sqrt((double)(tally->all_count[0] + tally->all_count[HF_NEWEST_POLL]));
        row.bytes.present = tally->all_bytes;
        policy.floor_bytes = HF_MAX(policy.floor_bytes, (int64_t)(NOISE_DEVIATIONS * deviation) *
                                                            newest_of(s)->run.interval_bytes);
    }
    hf_decision decision = hf_classify(&row, &policy);
    if (decision.rule == HF_RULE_BACKLOG && !is_new_high(s, HF_UNSEEN_HEAP))
        return (hf_decision){.rule = HF_RULE_IN_FLIGHT};
    /*
     * What is older than the sampler has no samples, so a full cache seems to fill. Only the heap's
     * size shows that it does not, and V8 may shrink the heap meanwhile by dropping unused code.
     */
    double heap_gain = (double)hf_gain(heap_bytes, HF_POLL_COUNT);
    double gain = (double)hf_site_gain(growth);
    if (decision.rule == HF_RULE_MOVED)
        decision.is_open = heap_gain < -policy.moved_heap_share * gain;
    else if (hf_is_finding(decision))
        decision.is_open |= heap_gain < policy.kept_gain_share * gain;
    return decision;
}

static void credit_inlined(hf_sampled_heap *s, hf_site_growth *growth,
                           const hf_survivor_options *options)
{
    growth->tally.node = hf_find_inlined(newest_of(s), &growth->tally);
    hf_frame frame = hf_profile_node_frame(newest_of(s)->stacks, growth->tally.node);
    growth->frame = hf_profile_intern(s->frames, frame);
    if (is_ignored(frame, options->ignore))
        growth->decision = (hf_decision){.rule = HF_RULE_IGNORED};
}

static void judge_site(hf_sampled_heap *s, hf_site_tally tally, uint32_t frame,
                       const hf_survivor_options *options)
{
    const hf_marks *marks = &newest_of(s)->run.marks;
    hf_site_growth growth = {tally, .frame = frame};
    growth.chance = chance_between(&tally, 0, HF_NEWEST_POLL, tally.lasting[0]);
    growth.grown_seconds =
        (double)(hf_birth_ms(marks, tally.last_ordinal) - hf_birth_ms(marks, tally.first_ordinal)) /
        1000;
    growth.decision = decide(s, &growth, options);
    /* A table that doubles is one large sample that soon dies, so its entries may tell more. */
    if (!hf_is_finding(growth.decision) && kind_of(&growth) == HF_ROW_PILE &&
        growth.decision.rule != HF_RULE_MOVED) {
        for (size_t i = 0; i < HF_POLL_COUNT; i++)
            growth.tally.bytes[i] = tally.count[i] * newest_of(s)->run.interval_bytes;
        growth.decision = decide(s, &growth, options);
    }
    if (hf_is_finding(growth.decision) && frame != HF_NONE)
        credit_inlined(s, &growth, options);
    if (!hf_is_finding(growth.decision) && has_growing_table(s, &tally)) {
        growth.is_table = true;
        growth.grown_seconds = s->seconds;
        growth.tally.node = tally.largest_node;
        memcpy(growth.tally.bytes, tally.largest_bytes, sizeof tally.largest_bytes);
        growth.decision = decide(s, &growth, options);
    }
    if (hf_is_finding(growth.decision))
        HF_PUSH(&s->findings, growth);
    else if (hf_class_of_rule(growth.decision.rule) == HF_GROWTH_DISMISSED)
        HF_PUSH(&s->dismissed, growth);
}

static bool is_in_sum(const hf_sampled_heap *s, const hf_site_tally *tally, uint32_t site,
                      const hf_survivor_options *options)
{
    return tally->count[HF_NEWEST_POLL] < FEWEST_SAMPLES &&
           !is_ignored(hf_profile_frame(s->frames, site), options->ignore);
}

/* A site that was too small to judge by itself is counted after all if the sum is a finding. */
static void judge_sum(hf_sampled_heap *s, hf_site_tally sum, const hf_survivor_options *options)
{
    size_t finding_count = s->findings.count;
    judge_site(s, sum, HF_NONE, options);
    if (s->findings.count == finding_count)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < s->dismissed.count; i++) {
        const hf_site_growth *site = &s->dismissed.items[i];
        if (!is_in_sum(s, &site->tally, site->frame, options))
            s->dismissed.items[kept++] = *site;
    }
    s->dismissed.count = kept;
}

static void judge_sites(hf_sampled_heap *s, const hf_survivor_options *options)
{
    hf_site_tallies tallies = hf_tally_sites(s->frames, s->polls);
    hf_site_tally rest = {0};
    for (uint32_t site = 0; site < tallies.count; site++) {
        const hf_site_tally *tally = &tallies.items[site];
        if (HF_MAX(tally->all_count[0], tally->all_count[HF_NEWEST_POLL]) >= FEWEST_SAMPLES ||
            has_growing_table(s, tally) ||
            is_ignored(hf_profile_frame(s->frames, site), options->ignore))
            judge_site(s, *tally, site, options);
        /* A leak of large entries, each made by many functions, shows only in their sum. */
        if (is_in_sum(s, tally, site, options))
            hf_tally_add(&rest, tally);
    }
    if (rest.count[HF_NEWEST_POLL] >= FEWEST_SAMPLES)
        judge_sum(s, rest, options);
    hf_free(tallies.items);
}

static int gravest_first(const void *context, uint32_t i, uint32_t j)
{
    const hf_site_growth *a = &((const hf_site_growth *)context)[i];
    const hf_site_growth *b = &((const hf_site_growth *)context)[j];
    int order = HF_ORDER(hf_class_of_rule(b->decision.rule), hf_class_of_rule(a->decision.rule));
    order = order ? order : HF_ORDER(a->frame == HF_NONE, b->frame == HF_NONE);
    if (!order && hf_is_finding(a->decision))
        order = HF_ORDER(hf_site_gain(b), hf_site_gain(a));
    return order ? order
                 : HF_ORDER(b->tally.all_bytes[HF_NEWEST_POLL], a->tally.all_bytes[HF_NEWEST_POLL]);
}

/* What samples cannot see */

static void subtract(int64_t *sizes, const int64_t *part)
{
    for (size_t i = 0; i < HF_POLL_COUNT; i++)
        sizes[i] -= part[i];
}

/* Just after a collection, V8 has not yet given back the pages that it freed, nor counts them. */
static int64_t heap_page_gain(const hf_sampled_heap *s)
{
    int64_t bytes[HF_POLL_COUNT];
    for (size_t i = 0; i < HF_POLL_COUNT; i++) {
        hf_mark mark = hf_profile_poll_mark(&s->polls[i]);
        bytes[i] = mark.rss_bytes ? mark.rss_bytes - mark.native_bytes - mark.external_bytes : 0;
    }
    return HF_MAX(hf_gain(bytes, HF_POLL_COUNT), 0);
}

/*
 * The most that V8's young generation can have filled up to a mark. Each poll starts it afresh in
 * the other of its two halves. The pages stay resident, but V8 no longer counts them.
 */
static int64_t young_page_bytes(const hf_marks *marks, int64_t until_ms)
{
    enum { MOST_HALF_BYTES = 64 << 20 };
    int64_t halves[2] = {0};
    for (size_t i = 0; i < marks->count && marks->items[i].time_ms <= until_ms; i++) {
        int64_t bytes =
            marks->items[i].allocated_bytes - (i ? marks->items[i - 1].allocated_bytes : 0);
        int64_t *smaller = &halves[halves[1] < halves[0]];
        *smaller = HF_MAX(*smaller, HF_MIN(bytes, MOST_HALF_BYTES));
    }
    return halves[0] + halves[1];
}

static int64_t young_page_gain(const hf_sampled_heap *s, int64_t since_ms)
{
    const hf_marks *marks = &newest_of(s)->run.marks;
    return young_page_bytes(marks, INT64_MAX) - young_page_bytes(marks, since_ms);
}

static void judge_unseen(hf_sampled_heap *s, hf_unseen part)
{
    int64_t sizes[HF_POLL_COUNT];
    low_sizes(sizes, s, part);
    for (size_t i = 0; part == HF_UNSEEN_HEAP && i < s->findings.count; i++)
        subtract(sizes, s->findings.items[i].tally.bytes);
    for (size_t i = 0; part == HF_UNSEEN_HEAP && i < s->dismissed.count; i++)
        if (s->dismissed.items[i].decision.rule == HF_RULE_IGNORED)
            subtract(sizes, s->dismissed.items[i].tally.all_bytes);
    hf_policy policy = s->policy;
    if (part == HF_UNSEEN_NATIVE)
        policy.floor_bytes =
            HF_MAX(NATIVE_FLOOR, sizes[0] / VAGUE_NATIVE_ONE_IN) / policy.vague_floors;
    hf_evidence_row row = {HF_POLL_COUNT, s->seconds, .bytes.present = sizes};
    s->unseen_bytes[part] = hf_gain(sizes, HF_POLL_COUNT);
    /* Beside a finding, what is left of the heap's growth is mostly the error of sampling. */
    bool is_error = part == HF_UNSEEN_HEAP && s->findings.count &&
                    s->unseen_bytes[part] < hf_site_gain(&s->findings.items[0]);
    is_error |= part == HF_UNSEEN_NATIVE &&
                s->unseen_bytes[part] <
                    heap_page_gain(s) + young_page_gain(s, hf_profile_poll_mark(s->polls).time_ms);
    s->is_unseen_suspect[part] =
        !is_error && hf_is_finding(hf_classify_unexplained(&row, &policy)) && is_new_high(s, part);
}

static hf_outside_reading reading_at(const hf_marks *marks, size_t index)
{
    hf_outside_reading reading = marks->items[index].outside;
    reading.time_ms = marks->items[index].time_ms;
    reading.external_bytes = marks->items[index].external_bytes;
    return reading;
}

/* From outside, those pages look like memory that native code maps. */
static void drop_young_pages(hf_outside_shares *shares, int64_t young_bytes)
{
    hf_outside_shares kept = {0};
    for (size_t i = 0; i < shares->count; i++)
        if (shares->items[i].kind != HF_OUTSIDE_MAPPED || shares->items[i].bytes > young_bytes)
            kept.items[kept.count++] = shares->items[i];
    *shares = kept;
}

/* A leak may fill room that malloc already has, and then RSS does not show it. */
static void judge_outside(hf_sampled_heap *s)
{
    const hf_marks *marks = &newest_of(s)->run.marks;
    size_t last = marks->count - 1;
    size_t span = HF_OUTSIDE_STRETCHES;
    while (span < last &&
           marks->items[last - span].time_ms > hf_profile_poll_mark(s->polls).time_ms)
        span++;
    hf_outside_log log = {
        .least_rate = (int64_t)HF_MIN(ceil(NATIVE_FLOOR / s->seconds), HF_OUTSIDE_LEAST_RATE)};
    HF_PUSH(&log.stages[HF_STAGE_UNTOUCHED], reading_at(marks, last));
    for (size_t i = HF_OUTSIDE_STRETCHES + 1; span <= last && i-- > 0;) {
        hf_outside_reading reading = reading_at(marks, last - span * i / HF_OUTSIDE_STRETCHES);
        if (reading.anonymous_bytes)
            HF_PUSH(&log.stages[HF_STAGE_COLLECTED], reading);
    }
    if (HF_LAST(marks).outside.anonymous_bytes)
        s->outside = hf_judge_outside(&log, (int64_t)((double)heap_page_gain(s) / s->seconds));
    hf_outside_log_clear(&log);
    drop_young_pages(&s->outside,
                     young_page_gain(s, marks->items[last - HF_MIN(span, last)].time_ms));
    hf_outside_share first = s->outside.items[0];
    if (first.grows && first.kind != HF_OUTSIDE_FRAGMENTATION && is_new_high(s, HF_UNSEEN_NATIVE)) {
        s->is_unseen_suspect[HF_UNSEEN_NATIVE] = true;
        s->unseen_bytes[HF_UNSEEN_NATIVE] = first.bytes;
    }
}

/* The verdict */

/* A table of numbers grows in rare steps that samples miss, and one such step is not the end. */
static bool has_unseen_step(const hf_sampled_heap *s)
{
    int64_t bytes = s->unseen_bytes[HF_UNSEEN_HEAP];
    for (size_t i = 0; i < s->dismissed.count; i++)
        if (s->dismissed.items[i].tally.lasting[1] > s->dismissed.items[i].tally.lasting[0])
            bytes -= HF_MAX(hf_site_gain(&s->dismissed.items[i]), 0);
    return bytes >= 2 * s->policy.vague_floors * s->policy.floor_bytes;
}

static void sum_up(hf_sampled_heap *s, const hf_survivor_options *options)
{
    for (hf_unseen part = 0; part < HF_UNSEEN_COUNT; part++)
        judge_unseen(s, part);
    judge_outside(s);
    bool has_unseen = false;
    for (hf_unseen part = 0; part < HF_UNSEEN_COUNT; part++)
        has_unseen |= s->is_unseen_suspect[part];
    s->verdict = s->findings.count || has_unseen ? HF_SERIES_SUSPECT : HF_SERIES_CLEAN;
    bool has_risen = has_unseen_step(s);
    for (size_t i = 0; i < s->dismissed.count; i++)
        has_risen |= s->dismissed.items[i].decision.is_open;
    s->is_settled = s->verdict == HF_SERIES_CLEAN && !(has_risen && is_new_high(s, HF_UNSEEN_HEAP));
    /* Growth that would soon end the program is an alarm, while there is still time to look. */
    double patience_seconds = HF_MIN(options->patience_seconds, hf_seconds_to_limit(s) / 2);
    for (size_t i = 0; i < s->findings.count; i++) {
        hf_site_growth *finding = &s->findings.items[i];
        if (hf_class_of_rule(finding->decision.rule) != HF_GROWTH_LEAK)
            continue;
        finding->may_be_filling = finding->grown_seconds < patience_seconds;
        s->verdict = finding->may_be_filling ? s->verdict : HF_SERIES_LEAK;
        s->is_settled |= !finding->may_be_filling && !finding->decision.is_open;
    }
}

void hf_sampled_heap_judge(hf_sampled_heap *survivors, const hf_survivor_options *options)
{
    hf_sampled_heap *s = survivors;
    hf_mark first = hf_profile_poll_mark(&s->polls[0]);
    s->frames = hf_profile_new();
    s->seconds = (double)(hf_profile_poll_mark(newest_of(s)).time_ms - first.time_ms) / 1000;
    s->policy = hf_policy_for(first.heap_bytes, options->floor_bytes);
    judge_sites(s, options);
    HF_SORT_ARRAY(&s->findings, gravest_first, s->findings.items);
    HF_SORT_ARRAY(&s->dismissed, gravest_first, s->dismissed.items);
    hf_join_findings(s);
    sum_up(s, options);
}

void hf_sampled_heap_clear(hf_sampled_heap *survivors)
{
    for (size_t i = 0; i < HF_POLL_COUNT; i++)
        hf_profile_poll_clear(&survivors->polls[i]);
    for (size_t i = 0; i < survivors->findings.count; i++)
        hf_free(survivors->findings.items[i].others.items);
    hf_free(survivors->findings.items);
    hf_free(survivors->dismissed.items);
    hf_profile_free(survivors->frames);
    *survivors = (hf_sampled_heap){0};
}

/* What follows from it */

int64_t hf_least_visible_bytes(const hf_sampled_heap *survivors)
{
    return 2 * HF_MAX(FEWEST_SAMPLES * newest_of(survivors)->run.interval_bytes,
                      survivors->policy.floor_bytes);
}

bool hf_sampled_heap_is_idle(const hf_sampled_heap *survivors)
{
    enum { MOST_IDLE_BYTES = 2000000 }; /* the readings miss most of what dies young */
    const int64_t fewest = 2 * (int64_t)FEWEST_SAMPLES;
    hf_mark first = hf_profile_poll_mark(&survivors->polls[0]);
    hf_mark last = hf_profile_poll_mark(newest_of(survivors));
    return last.ordinal - first.ordinal < fewest &&
           last.allocated_bytes - first.allocated_bytes <
               HF_MIN(fewest * newest_of(survivors)->run.interval_bytes, MOST_IDLE_BYTES);
}

static double seconds_to_fill(int64_t room_bytes, int64_t gain_bytes, double seconds)
{
    return gain_bytes > 0 ? (double)HF_MAX(room_bytes, 0) / (double)gain_bytes * seconds : INFINITY;
}

double hf_seconds_to_limit(const hf_sampled_heap *survivors)
{
    const hf_sampling_run *run = &newest_of(survivors)->run;
    int64_t gains[HF_UNSEEN_COUNT];
    int64_t all = 0;
    for (hf_unseen part = 0; part < HF_UNSEEN_COUNT; part++) {
        int64_t sizes[HF_POLL_COUNT];
        low_sizes(sizes, survivors, part);
        gains[part] = hf_gain(sizes, HF_POLL_COUNT);
        all += part != HF_UNSEEN_NATIVE || survivors->is_unseen_suspect[part] ? gains[part] : 0;
    }
    double to_heap_limit =
        seconds_to_fill(run->heap_limit_bytes - HF_LAST(&run->marks).heap_bytes,
                        run->heap_limit_bytes ? gains[HF_UNSEEN_HEAP] : 0, survivors->seconds);
    double to_no_room =
        seconds_to_fill(run->room_bytes, run->room_bytes ? all : 0, survivors->seconds);
    return HF_MIN(to_heap_limit, to_no_room);
}

hf_profile *hf_surviving_profile(const hf_sampled_heap *survivors)
{
    const hf_profile_poll *poll = newest_of(survivors);
    hf_profile *profile = hf_profile_copy(poll->stacks);
    uint32_t surviving = hf_profile_add_metric(profile, hf_text_of("surviving"), HF_UNIT_BYTES);
    uint32_t live = hf_profile_add_metric(profile, hf_text_of("live"), HF_UNIT_BYTES);
    int64_t limit = hf_ordinal_at(&poll->run.marks, hf_profile_poll_mark(poll).time_ms -
                                                        hf_survivor_age_ms(survivors->polls));
    for (size_t i = 0; i < poll->samples.count; i++) {
        hf_sample sample = poll->samples.items[i];
        hf_profile_add(profile, live, sample.node, sample.bytes);
        hf_profile_add(profile, surviving, sample.node, sample.ordinal <= limit ? sample.bytes : 0);
    }
    profile->default_metric = hf_profile_total(profile, surviving) ? surviving : live;
    return profile;
}
