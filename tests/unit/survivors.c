/* Verdicts from allocation samples, on a simulated service whose clock is a number. */
#include "live/sampling/poll_log.h"
#include "tests/support/check.h"

#include <inttypes.h>
#include <math.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, MB = 1000000 };

/* A function that allocates. Rates are in bytes a second. */
typedef struct {
    const char *name;
    double rate;
    double lifetime;      /* of its objects; 0 for ever */
    double from, until;   /* when it runs; `until` is 0 for ever */
    bool follows_traffic; /* which rises and falls once a day */
    bool is_called;       /* by the site before it */
    bool is_table;        /* it makes one array, half as large again whenever that is full */
    bool was_full;        /* its older objects were there before the sampler */
} site;

typedef struct {
    int64_t ordinal;
    size_t site;
    double death;
} sample;

typedef struct {
    const site *sites;
    size_t site_count;
    double buffer_rate;                /* of a leak that samples do not see */
    double malloc_rate;                /* of one that fills room which malloc already has */
    double page_rate, most_page_bytes; /* of memory that is mapped without malloc */
    hf_sampling_plan plan;
    uint64_t random;
    double start, now, paused;
    int64_t ordinal;
    HF_ARRAY(sample) samples;
    hf_poll_log log;
} service;

static const double pause_seconds = 0.3;

static double next_random(service *s)
{
    s->random = s->random * 6364136223846793005U + 1442695040888963407U;
    return (double)(s->random >> 11) / 0x1p53;
}

static double rate_at(site at, double time)
{
    if (time < at.from || (at.until > 0 && time >= at.until))
        return 0;
    return at.rate * (at.follows_traffic ? 1 + 0.8 * sin(time / DAY * 2 * M_PI) : 1);
}

static void allocate_for_a_second(service *s)
{
    for (size_t i = 0; i < s->site_count; i++) {
        site at = s->sites[i];
        double expected = at.is_table ? 0 : rate_at(at, s->now) / (double)s->plan.interval_bytes;
        for (double used = 0; expected > 0 && (used -= log(1 - next_random(s))) < expected;)
            HF_PUSH(&s->samples,
                    (sample){++s->ordinal, i, at.lifetime > 0 ? s->now + at.lifetime : INFINITY});
    }
    s->now++;
}

/* Collects the garbage, writes the profile as V8 would, and gives the size of the heap. */
static int64_t write_profile(hf_sink *out, service *s)
{
    double heap_bytes = 50 * MB;
    hf_sink_puts(out, "{\"head\":{\"callFrame\":{\"functionName\":\"(root)\"},\"id\":1,"
                      "\"selfSize\":0,\"children\":[");
    for (size_t i = 0; i < s->site_count; i++) {
        bool calls_next = i + 1 < s->site_count && s->sites[i + 1].is_called;
        hf_sink_printf(out,
                       "%s{\"callFrame\":{\"functionName\":\"%s\",\"url\":\"file:///app/app.js\","
                       "\"lineNumber\":%zu,\"columnNumber\":0},\"id\":%zu,\"selfSize\":0,"
                       "\"children\":[%s%s",
                       i && !s->sites[i].is_called ? "," : "", s->sites[i].name, i, i + 2,
                       calls_next ? "" : "]}", s->sites[i].is_called ? "]}" : "");
        heap_bytes += s->sites[i].was_full ? s->sites[i].rate * s->sites[i].lifetime : 0;
    }
    hf_sink_puts(out, "]},\"samples\":[");
    size_t count = 0;
    for (size_t i = 0; i < s->samples.count; i++) {
        sample kept = s->samples.items[i];
        if (kept.death < s->now)
            continue;
        hf_sink_printf(out, "%s{\"size\":%" PRId64 ",\"nodeId\":%zu,\"ordinal\":%" PRId64 "}",
                       count ? "," : "", s->plan.interval_bytes, kept.site + 2, kept.ordinal);
        heap_bytes += s->sites[kept.site].was_full ? 0 : (double)s->plan.interval_bytes;
        s->samples.items[count++] = kept;
    }
    s->samples.count = count;
    for (size_t i = 0; i < s->site_count; i++) {
        if (!s->sites[i].is_table)
            continue;
        double bytes = pow(1.5, ceil(log(s->sites[i].rate * s->now) / log(1.5)));
        hf_sink_printf(out, "%s{\"size\":%.0f,\"nodeId\":%zu,\"ordinal\":%" PRId64 "}",
                       count++ ? "," : "", bytes, i + 2, ++s->ordinal);
        heap_bytes += bytes;
    }
    hf_sink_puts(out, "]}");
    return (int64_t)heap_bytes;
}

static const hf_sampled_heap *poll_now(service *s, int64_t filled_bytes)
{
    hf_sink profile = {0};
    hf_mark mark = {(int64_t)((s->now - s->start) * 1000), .heap_bytes = write_profile(&profile, s),
                    .external_bytes = (int64_t)(s->buffer_rate * s->now),
                    .allocated_bytes = s->ordinal * s->plan.interval_bytes};
    int64_t page_bytes = (int64_t)HF_MIN(s->page_rate * s->now, s->most_page_bytes);
    mark.outside =
        (hf_outside_reading){.anonymous_bytes = mark.heap_bytes + 100 * MB + page_bytes,
                             .heap_bytes = mark.heap_bytes,
                             .arena_bytes = 100 * MB,
                             .malloc_bytes = 80 * MB + (int64_t)(s->malloc_rate * s->now)};
    hf_error err;
    hf_poll_reply reply = {hf_sink_contents(&profile), mark, pause_seconds, filled_bytes};
    assert_int_equal(hf_poll_log_add(&s->log, reply, &s->plan, &err), HF_OK);
    hf_sink_free(&profile);
    s->paused += pause_seconds;
    return &s->log.survivors;
}

static const hf_sampled_heap *poll(service *s)
{
    for (double end = s->now + hf_poll_gap_seconds(&s->log, &s->plan); s->now < end;)
        allocate_for_a_second(s);
    return poll_now(s, 0);
}

static service start(const site *sites, size_t count, bool is_endless, double time, uint64_t seed)
{
    hf_survivor_options usual = {.floor_bytes = -1};
    return (service){sites,
                     count,
                     .plan = is_endless ? hf_endless_sampling_plan(usual, INFINITY)
                                        : hf_brief_sampling_plan(usual, 2 * MINUTE),
                     seed,
                     time,
                     time,
                     .log.run = {hf_format("run"), .name = hf_format("app.js")}};
}

static void stop(service *s)
{
    hf_poll_log_clear(&s->log);
    hf_free(s->samples.items);
}

static const hf_sampled_heap *run_until(service *s, double time)
{
    while (s->now < time)
        (void)poll(s);
    return &s->log.survivors;
}

static bool is_site(const hf_sampled_heap *found, hf_site_growth growth, const char *name)
{
    return hf_text_is(hf_profile_frame(found->frames, growth.frame).name, name);
}

/* A week */

enum { HEALTHY_SITES = 3 };

static service deploy(site *sites, double time, double leak_from, uint64_t seed)
{
    sites[0] = (site){"handleRequest", 100000, 2, .follows_traffic = true};
    sites[1] = (site){"openSession", 5000, 30 * MINUTE, .follows_traffic = true};
    sites[2] = (site){"fillCache", 40.0 * MB / HOUR, .until = time + HOUR};
    sites[3] = (site){"audit", 10.0 * MB / HOUR, .from = leak_from};
    return start(sites, HEALTHY_SITES + 1, true, time, seed);
}

static void healthy_week_raises_no_alarm_and_stays_small(void **state)
{
    (void)state;
    const double deploys[] = {0, 3.3 * DAY, 7 * DAY};
    for (size_t i = 0; i + 1 < HF_COUNT(deploys); i++) {
        site sites[HEALTHY_SITES + 1];
        service s = deploy(sites, deploys[i], INFINITY, i);
        while (s.now < deploys[i + 1]) {
            hf_series_verdict verdict = poll(&s)->verdict;
            assert_int_not_equal(verdict, HF_SERIES_LEAK);
            if (s.now - s.start > 2 * DAY)
                assert_true(verdict == HF_SERIES_CLEAN && hf_poll_log_is_sure(&s.log, &s.plan));
            if (s.now - s.start > 5 * MINUTE)
                assert_true(s.paused < 0.005 * (s.now - s.start));
        }
        assert_int_equal(s.log.polls.count, HF_MOST_POLLS);
        assert_int_equal(s.log.run.marks.count, HF_MOST_MARKS);
        stop(&s);
    }
}

static void leak_of_10_mb_an_hour_is_found_within_two_hours(void **state)
{
    (void)state;
    const double onsets[] = {0, 0, 3 * HOUR, 9 * HOUR, 15 * HOUR, 25 * HOUR};
    for (size_t i = 0; i < HF_COUNT(onsets); i++) {
        site sites[HEALTHY_SITES + 1];
        service s = deploy(sites, 0, onsets[i], i);
        while (poll(&s)->verdict != HF_SERIES_LEAK)
            assert_true(s.now < onsets[i] + 2 * HOUR);
        const hf_sampled_heap *found = &s.log.survivors;
        assert_true(s.now > onsets[i] && s.now <= onsets[i] + 2 * HOUR);
        assert_true(is_site(found, found->findings.items[0], "audit"));
        stop(&s);
    }
}

static void heap_that_fills_between_two_polls_gets_last_looks(void **state)
{
    (void)state;
    enum { LIMIT = 1000 * MB, OTHERS = 50 * MB };
    site sites[] = {{"handleRequest", 100000, .lifetime = 2}, {"retry", 10 * MB, .from = INFINITY}};
    service s = start(sites, HF_COUNT(sites), true, 0, 1);
    s.log.run.heap_limit_bytes = LIMIT;
    assert_int_equal(run_until(&s, 3 * HOUR)->verdict, HF_SERIES_CLEAN);
    assert_false(hf_wants_last_look(&s.log, (OTHERS + LIMIT) / 2)); /* which may be garbage */

    sites[1].from = s.now;
    int look_count = 0;
    for (int64_t used = OTHERS; used < LIMIT; used += 10 * MB, allocate_for_a_second(&s))
        if (hf_wants_last_look(&s.log, used) && ++look_count)
            (void)poll_now(&s, used);
    const hf_sampled_heap *found = &s.log.survivors;
    assert_int_equal(look_count, 3);
    assert_true((double)HF_LAST(&s.log.run.marks).heap_bytes > 0.85 * LIMIT);
    assert_int_equal(found->verdict, HF_SERIES_LEAK);
    assert_true(is_site(found, found->findings.items[0], "retry"));
    stop(&s);
}

/* A minute */

static void leak_beside_a_cache_is_the_one_finding(void **state)
{
    (void)state;
    const site sites[] = {{"cachePage", 800000, .lifetime = 4}, {"audit", .rate = 100000}};
    service s = start(sites, HF_COUNT(sites), false, 0, 1);
    const hf_sampled_heap *found = run_until(&s, MINUTE);
    assert_int_equal(found->verdict, HF_SERIES_LEAK);
    assert_int_equal(found->findings.count, 1);
    assert_true(is_site(found, found->findings.items[0], "audit"));
    double rate = (double)hf_gain(found->findings.items[0].tally.bytes, 3) / found->seconds;
    assert_true(rate > 80000 && rate < 120000);
    assert_true(is_site(found, found->dismissed.items[0], "cachePage"));
    stop(&s);
}

static void inlined_function_keeps_its_leak_and_a_lazy_load_does_not_get_it(void **state)
{
    (void)state;
    const site inlined[] = {{"handleRequest", 800000, .lifetime = 1},
                            {"onRequest", 100000, .from = 10},
                            {"audit", 100000, .until = 10, .is_called = true}};
    const site loading[] = {{"handleRequest", 800000, .lifetime = 1},
                            {"onRequest", .rate = 100000},
                            {"load", 8000000, .from = 5, .until = 6, .is_called = true}};
    for (size_t i = 0; i < 2; i++) {
        service s = start(i ? loading : inlined, 3, false, 0, 1);
        const hf_sampled_heap *found = run_until(&s, MINUTE);
        assert_int_equal(found->findings.count, 1);
        assert_true(is_site(found, found->findings.items[0], i ? "onRequest" : "audit"));
        stop(&s);
    }
}

static void array_of_numbers_is_found_by_its_one_sample(void **state)
{
    (void)state;
    const site sites[] = {{"handleRequest", 800000, .lifetime = 1},
                          {"count", 200000, .is_table = true}};
    service s = start(sites, HF_COUNT(sites), false, 0, 1);
    const hf_sampled_heap *found = run_until(&s, MINUTE);
    assert_int_equal(found->verdict, HF_SERIES_LEAK);
    assert_true(is_site(found, found->findings.items[0], "count"));
    stop(&s);
}

static void cache_that_was_full_before_sampling_is_no_leak(void **state)
{
    (void)state;
    const site sites[] = {{"remember", 100000, 10 * MINUTE, .was_full = true}};
    service s = start(sites, HF_COUNT(sites), false, 0, 1);
    const hf_sampled_heap *found = run_until(&s, MINUTE);
    assert_int_equal(found->verdict, HF_SERIES_CLEAN);
    assert_int_equal(found->dismissed.items[0].decision.rule, HF_RULE_MOVED);
    stop(&s);
}

static void growth_that_samples_miss_is_a_suspect(void **state)
{
    (void)state;
    const site sites[] = {{"handleRequest", .rate = 800000, .lifetime = 1}};
    service s = start(sites, HF_COUNT(sites), false, 0, 1);
    s.buffer_rate = 100000;
    const hf_sampled_heap *found = run_until(&s, MINUTE);
    assert_int_equal(found->verdict, HF_SERIES_SUSPECT);
    assert_true(found->is_unseen_suspect[HF_UNSEEN_EXTERNAL] && !found->findings.count);
    stop(&s);
}

static void sites_that_leak_together_are_not_dismissed_one_by_one(void **state)
{
    (void)state;
    site sites[] = {{.name = "a"}, {.name = "b"}, {.name = "c"}, {.name = "d"},
                    {.name = "e"}, {.name = "f"}, {.name = "g"}, {.name = "h"}};
    service s = start(sites, HF_COUNT(sites), false, 0, 1);
    for (size_t i = 0; i < HF_COUNT(sites); i++)
        sites[i].rate = (double)s.plan.interval_bytes / 5;
    size_t sum_count = 0;
    while (s.now < 2 * MINUTE) {
        const hf_sampled_heap *found = poll(&s);
        if (found->findings.count != 1 || found->findings.items[0].frame != HF_NONE)
            continue;
        sum_count++;
        for (size_t i = 0; i < found->dismissed.count; i++)
            assert_true(found->dismissed.items[i].tally.count[HF_NEWEST_POLL] >= 14);
    }
    assert_true(sum_count > 0);
    stop(&s);
}

static void slow_leak_of_malloc_is_a_suspect_with_its_kind(void **state)
{
    (void)state;
    const site sites[] = {{"handleRequest", .rate = 100000, .lifetime = 1}};
    service s = start(sites, HF_COUNT(sites), true, 0, 1);
    s.malloc_rate = 10.0 * MB / HOUR;
    const hf_sampled_heap *found = run_until(&s, 2 * HOUR);
    assert_int_equal(found->verdict, HF_SERIES_SUSPECT);
    assert_true(found->outside.items[0].grows);
    assert_int_equal(found->outside.items[0].kind, HF_OUTSIDE_LEAK);
    stop(&s);
}

/* These are the figures of a service on Node 24 whose polls come 45 s apart. */
static void young_generation_that_fills_is_no_native_leak(void **state)
{
    (void)state;
    const site sites[] = {{"handleRequest", .rate = 600000, .lifetime = 1}};
    for (int leaks = 0; leaks < 2; leaks++) {
        service s = start(sites, HF_COUNT(sites), true, 0, 1);
        s.page_rate = 250000;
        s.most_page_bytes = leaks ? HUGE_VAL : 45.0 * MB;
        bool is_suspect = false;
        while (s.now < 20 * MINUTE)
            is_suspect |= poll(&s)->verdict != HF_SERIES_CLEAN;
        assert_int_equal(is_suspect, leaks);
        stop(&s);
    }
}

static void sign_test_gives_the_binomial_tail(void **state)
{
    (void)state;
    assert_true(fabs(hf_chance_of_gain(14, 0) - 1.0 / 16384) < 1e-12);
    assert_true(fabs(hf_chance_of_gain(8, 2) - (1.0 + 10 + 45) / 1024) < 1e-12);
    assert_true(hf_chance_of_gain(5, 5) >= 1);
}

/* Files */

#define HEAD "\"head\":{\"callFrame\":{\"functionName\":\"(root)\"},\"id\":1,\"children\":[]}"
#define RUN "{\"heapflame_poll\":{\"id\":\"a\",\"name\":\"b\",\"interval_bytes\":1}," HEAD

static void damaged_polls_are_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {
        RUN "}",
        RUN ",\"heapflame_marks\":[[1,1,1,1,1,1]]}",
        RUN ",\"heapflame_marks\":[[1,1,1,1,1,1,1,1,1,1,1,1,1,1]]}",
        RUN ",\"heapflame_marks\":[[2,1,1,1,1,1,1],[1,1,1,1,1,1,1]]}",
        RUN ",\"heapflame_marks\":[[1,1,-1,1,1,1,1]]}",
        "{\"heapflame_poll\":{\"id\":\"a\"}," HEAD ",\"heapflame_marks\":[[1,1,1,1,1,1,1]]}",
        "{" HEAD ",\"samples\":[{\"size\":1e300}]}",
    };
    for (size_t i = 0; i < HF_COUNT(texts); i++) {
        hf_profile_poll read;
        hf_error err;
        assert_int_equal(hf_profile_poll_parse(&read, hf_text_of(texts[i]), &err), HF_MALFORMED);
        hf_profile_poll_clear(&read);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(healthy_week_raises_no_alarm_and_stays_small),
        cmocka_unit_test(leak_of_10_mb_an_hour_is_found_within_two_hours),
        cmocka_unit_test(heap_that_fills_between_two_polls_gets_last_looks),
        cmocka_unit_test(leak_beside_a_cache_is_the_one_finding),
        cmocka_unit_test(inlined_function_keeps_its_leak_and_a_lazy_load_does_not_get_it),
        cmocka_unit_test(array_of_numbers_is_found_by_its_one_sample),
        cmocka_unit_test(cache_that_was_full_before_sampling_is_no_leak),
        cmocka_unit_test(growth_that_samples_miss_is_a_suspect),
        cmocka_unit_test(sites_that_leak_together_are_not_dismissed_one_by_one),
        cmocka_unit_test(slow_leak_of_malloc_is_a_suspect_with_its_kind),
        cmocka_unit_test(young_generation_that_fills_is_no_native_leak),
        cmocka_unit_test(sign_test_gives_the_binomial_tail),
        cmocka_unit_test(damaged_polls_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
