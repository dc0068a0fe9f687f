/* The words and fields of a verdict from allocation samples. */
#include "alloc/tree.h"
#include "answers/findings/findings.h"
#include "answers/series/native.h"
#include "answers/series/prose.h"
#include "answers/series/rules.h"
#include "answers/series/sampled.h"
#include "answers/suggest.h"

#include <math.h>
#include <stdio.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

static const struct {
    const char *subject, *advice;
} unseen_words[] = {
    [HF_UNSEEN_HEAP] =
        {"the heap",
         "Samples miss growth that is spread over many functions, and an array or a Map that only "
         "fills room which it already has."},
    [HF_UNSEEN_EXTERNAL] = {"external memory, such as Buffers,",
                            "Samples do not see the contents of Buffers."},
    [HF_UNSEEN_NATIVE] = {"memory outside the heap", "Samples do not see native memory."},
};

static const hf_sampling_run *run_of(const hf_sampled_thread *thread)
{
    return &thread->survivors.polls[HF_NEWEST_POLL].run;
}

static hf_number_text duration_text(double seconds)
{
    static const struct {
        int seconds;
        const char *name;
    } units[] = {{DAY, "days"}, {HOUR, "hours"}, {MINUTE, "minutes"}, {1, "s"}};
    size_t i = 0;
    while (i + 1 < HF_COUNT(units) && seconds < 2 * units[i].seconds)
        i++;
    hf_number_text text;
    (void)snprintf(text.text, sizeof text.text, "%.0f %s", seconds / units[i].seconds,
                   units[i].name);
    return text;
}

static hf_number_text hourly_text(int64_t bytes, const hf_sampled_heap *s)
{
    return hf_bytes_text((int64_t)HF_MIN((double)bytes / s->seconds * HOUR, 0x1p62));
}

static hf_unseen first_unseen(const hf_sampled_heap *s)
{
    hf_unseen part = 0;
    while (part < HF_UNSEEN_COUNT && !s->is_unseen_suspect[part])
        part++;
    return part;
}

static const char *doubt_of(const hf_site_growth *finding)
{
    if (finding->decision.rule == HF_RULE_BACKLOG)
        return "its older objects are freed, as under rising load";
    return finding->may_be_filling ? "a cache may fill for this long"
                                   : hf_doubt_of(finding->decision.rule);
}

static void write_allocator(hf_sink *out, const hf_finding *finding)
{
    if (strcmp(finding->holder, "(V8 API)") == 0)
        hf_sink_puts(out, "native code");
    else if (finding->grows_at.line)
        hf_sink_printf(out, "%s (%s:%u)", finding->holder, finding->grows_at.file,
                       (unsigned)finding->grows_at.line);
    else
        hf_sink_printf(out, "%s%s", finding->holder, finding->grows_at.path ? "" : " (built in)");
}

static void write_headline(hf_sink *out, const hf_sampled_thread *thread)
{
    const hf_sampled_heap *s = &thread->survivors;
    if (s->verdict == HF_SERIES_CLEAN) {
        if (!s->is_settled)
            hf_sink_puts(out, "No verdict yet: memory has risen, and that may or may not go on.");
        else if (hf_sampled_heap_is_idle(s))
            hf_sink_puts(out, "No verdict: too little is being allocated for a leak to show.");
        else
            hf_sink_puts(out, "No leak: nothing that was allocated keeps piling up.");
        return;
    }
    hf_sink_puts(out, s->verdict == HF_SERIES_LEAK ? "Leak: " : "Suspect: ");
    if (!s->findings.count) {
        hf_unseen part = first_unseen(s);
        hf_outside_share share = s->outside.items[0];
        /* V8 counts WebAssembly memory as external. */
        bool has_kind = share.grows && (part == HF_UNSEEN_NATIVE || share.kind == HF_OUTSIDE_WASM);
        part = has_kind ? HF_UNSEEN_NATIVE : part;
        hf_sink_printf(out, "%s grows by %s an hour", unseen_words[part].subject,
                       hourly_text(has_kind ? share.bytes : s->unseen_bytes[part], s).text);
        if (has_kind)
            hf_sink_printf(out, ". It is %s.", hf_describe_outside(share.kind)->meaning);
        else
            hf_sink_puts(out, ", and the samples do not explain it.");
        return;
    }
    const hf_finding *first = &thread->findings.items[0];
    hf_sink_puts(out, "what ");
    write_allocator(out, first);
    hf_sink_printf(out, " %s piles up at %s an hour",
                   s->findings.items[0].frame == HF_NONE ? "and other functions allocate"
                                                         : "allocates",
                   hourly_text(hf_gain(first->bytes, HF_POLL_COUNT), s).text);
    if (s->verdict == HF_SERIES_SUSPECT)
        hf_sink_printf(out, ", but %s", doubt_of(&s->findings.items[0]));
    hf_sink_putc(out, '.');
    if (s->is_unseen_suspect[HF_UNSEEN_HEAP])
        hf_sink_printf(out, " The rest of the heap grows by %s an hour.",
                       hourly_text(s->unseen_bytes[HF_UNSEEN_HEAP], s).text);
    if (run_of(thread)->holder)
        hf_sink_printf(out, " It is held by %s.", run_of(thread)->holder);
}

/* Empty if nothing grows, or no limit is known. */
static void write_forecast(hf_sink *out, const hf_sampled_heap *s)
{
    double seconds = hf_seconds_to_limit(s);
    if (s->verdict != HF_SERIES_CLEAN && seconds < MINUTE)
        hf_sink_puts(out, " At this rate, memory runs out within a minute.");
    else if (s->verdict != HF_SERIES_CLEAN && isfinite(seconds))
        hf_sink_printf(out, " At this rate, memory runs out in %s.", duration_text(seconds).text);
}

char *hf_sampled_line(const hf_sampled_thread *thread)
{
    hf_sink line = {0};
    write_headline(&line, thread);
    write_forecast(&line, &thread->survivors);
    return hf_sink_take(&line);
}

static hf_table *total_sizes(const hf_sampled_heap *s)
{
    int64_t bytes[HF_POLL_COUNT];
    for (size_t i = 0; i < HF_POLL_COUNT; i++)
        bytes[i] = hf_profile_poll_mark(&s->polls[i]).heap_bytes +
                   hf_profile_poll_mark(&s->polls[i]).external_bytes;
    return hf_bytes_list(bytes, HF_POLL_COUNT);
}

static void say_verdict(hf_document *out, const hf_sampled *sampled)
{
    static const hf_column columns[] = {
        {"seconds_to_limit", NULL, HF_COLUMN_COUNT},
        {"held_by", NULL, HF_COLUMN_TEXT},
    };
    const hf_sampled_heap *s = &sampled->items[0].survivors;
    char *line = hf_sampled_line(&sampled->items[0]);
    hf_document_say(out, HF_PART_HEADLINE, "%s", line);
    hf_free(line);
    double seconds = s->verdict == HF_SERIES_CLEAN ? INFINITY : hf_seconds_to_limit(s);
    hf_add_verdict_fields(
        out, (hf_verdict_fields){hf_lacks_verdict(s) ? "none" : hf_verdict_code(s->verdict),
                                 s->is_settled, true, s->policy.floor_bytes,
                                 hf_unexplained_bytes(s), total_sizes(s), "sampling"});
    hf_document_fields(
        out, NULL, columns, HF_COUNT(columns),
        (hf_cell[]){seconds < 0x1p50 ? hf_cell_integer((int64_t)seconds) : HF_CELL_NULL,
                    hf_cell_string(run_of(&sampled->items[0])->holder)},
        HF_UNIT_BYTES);
}

static void say_findings(hf_document *out, const hf_request *request, const hf_sampled *sampled,
                         size_t limit)
{
    hf_table *table = hf_finding_table();
    for (uint32_t i = 0; i < sampled->count; i++) {
        const hf_sampled_thread *thread = &sampled->items[i];
        if (sampled->count > 1 && thread->findings.count)
            hf_document_say(out, HF_PART_PARAGRAPH, "In %s:", run_of(thread)->name);
        for (size_t j = 0; j < HF_MIN(thread->findings.count, limit); j++) {
            hf_finding finding = thread->findings.items[j];
            finding.series = i;
            hf_add_finding(out, table, request, &finding, thread->paths[HF_NEWEST_POLL]);
        }
        table->omitted_count += thread->findings.count - HF_MIN(thread->findings.count, limit);
    }
    if (table->omitted_count)
        hf_document_say(out, HF_PART_OMISSION, "and %zu more (--limit 0 shows all)",
                        table->omitted_count);
    if (sampled->items[0].findings.count)
        hf_suggest(out, request, "flame", sampled->items[0].paths[HF_NEWEST_POLL], (hf_text){0});
    hf_document_table(out, "leaks", NULL, table);
}

static const char *reason_for(const hf_site_growth *site)
{
    const hf_site_tally *tally = &site->tally;
    hf_growth_rule rule = site->decision.rule;
    if (rule == HF_RULE_MOVED)
        return "a cache that turns over: the heap is steady";
    if (rule != HF_RULE_IGNORED && tally->lasting[1] * 2 < tally->all_count[0])
        return "a cache that turns over, or work in flight";
    if (rule == HF_RULE_UNDER_FLOOR)
        return "it grew, but has too few samples to tell that from chance";
    if (rule == HF_RULE_REPLACED || rule == HF_RULE_PARTS_GREW_ONCE)
        return "it changed by no more than chance explains";
    return hf_doubt_of(rule);
}

/* A function that V8 has inlined seems to have stopped, and yet its name is on a finding. */
static bool is_listed(const hf_sampled_heap *s, const hf_site_growth *site)
{
    for (size_t i = 0; i < s->findings.count; i++)
        if (s->findings.items[i].frame == site->frame)
            return false;
    const hf_site_tally *tally = &site->tally;
    bool is_unchanged = tally->lasting[0] == tally->all_count[0] &&
                        tally->lasting[0] == tally->all_count[HF_NEWEST_POLL];
    return site->frame != HF_NONE && !is_unchanged;
}

static void add_dismissal(hf_table *table, const hf_sampled_heap *s, const hf_site_growth *site,
                          size_t index)
{
    hf_frame frame = hf_profile_frame(s->frames, site->frame);
    char *name = frame.line
                     ? hf_format("%.*s (%.*s:%u)", HF_TEXT_ARGS(frame.name),
                                 HF_TEXT_ARGS(hf_short_path(frame.file)), (unsigned)frame.line)
                     : hf_text_copy(frame.name);
    hf_table_add(table,
                 (hf_cell[]){hf_cell_string(name), hf_cell_string(reason_for(site)),
                             hf_cell_table(hf_bytes_list(site->tally.all_bytes, HF_POLL_COUNT)),
                             hf_cell_integer((int64_t)index),
                             hf_cell_string(hf_rule_code(site->decision.rule))});
    hf_free(name);
}

static hf_table *dismissal_table(const hf_sampled *sampled, size_t limit)
{
    static const hf_column columns[] = {
        {"holder", "Allocated by", HF_COLUMN_TEXT},
        {"reason", "Why it is not counted", HF_COLUMN_TEXT},
        {"bytes", "Size at each poll", HF_COLUMN_TABLE},
        {"series", NULL, HF_COLUMN_COUNT},
        {"rule", NULL, HF_COLUMN_TEXT},
    };
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    for (size_t i = 0; i < sampled->count; i++) {
        const hf_sampled_heap *s = &sampled->items[i].survivors;
        for (size_t j = 0; j < s->dismissed.count; j++)
            if (is_listed(s, &s->dismissed.items[j]))
                add_dismissal(table, s, &s->dismissed.items[j], i);
    }
    hf_table_limit(table, limit);
    return table;
}

static void say_caveats(hf_document *out, const hf_sampled_thread *thread)
{
    const hf_sampled_heap *s = &thread->survivors;
    hf_document_say(
        out, HF_PART_PARAGRAPH, "That is from a sample in every %s allocated, over the last %s.",
        hf_bytes_text(run_of(thread)->interval_bytes).text, duration_text(s->seconds).text);
    if (s->findings.count)
        hf_document_say(out, HF_PART_LINE, "%s, but a cache that is still filling looks the same.",
                        s->findings.items[0].is_table
                            ? "It is one array or table, which was enlarged again and again"
                            : "Chance would give such a gain less than once in 10,000 times");
    else
        hf_document_say(out, HF_PART_LINE,
                        "A leak of under about %s an hour would not show in that time.",
                        hourly_text(hf_least_visible_bytes(s), s).text);
    if (s->findings.count && thread->findings.items[0].stack.count)
        hf_document_say(out, HF_PART_LINE, "Each line above is where its function starts.");
    for (hf_unseen part = 0; part < HF_UNSEEN_COUNT; part++)
        if (s->is_unseen_suspect[part] && !(part == HF_UNSEEN_NATIVE && s->outside.items[0].grows))
            hf_document_say(out, HF_PART_LINE,
                            "Meanwhile %s gained %s that no finding explains. %s",
                            unseen_words[part].subject, hf_bytes_text(s->unseen_bytes[part]).text,
                            unseen_words[part].advice);
    if (!s->findings.count && s->outside.items[0].grows)
        hf_document_say(out, HF_PART_LINE,
                        "To find the line that allocates it, run `heapflame diagnose --trace`.");
    else if (s->verdict != HF_SERIES_CLEAN && !run_of(thread)->holder)
        hf_document_say(out, HF_PART_LINE,
                        "Samples show where memory was allocated. To see what holds it, run "
                        "`heapflame diagnose --pid PID --trace` on the program's own machine.");
}

static void say_threads(hf_document *out, const hf_sampled *sampled)
{
    static const hf_column columns[] = {{"name", "Thread", HF_COLUMN_TEXT},
                                        {"files", NULL, HF_COLUMN_TABLE},
                                        {"verdict", "Verdict", HF_COLUMN_TEXT},
                                        {"total_bytes", "Heap", HF_COLUMN_TABLE}};
    static const hf_column file_column = {"file", NULL, HF_COLUMN_TEXT};
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    for (size_t i = 0; i < sampled->count; i++) {
        const hf_sampled_thread *thread = &sampled->items[i];
        hf_table *files = hf_table_new(&file_column, 1);
        for (size_t j = 0; j < HF_POLL_COUNT; j++)
            hf_table_add(files, (hf_cell[]){hf_cell_string(thread->paths[j])});
        hf_table_add(table, (hf_cell[]){hf_cell_string(run_of(thread)->name), hf_cell_table(files),
                                        hf_cell_string(hf_verdict_code(thread->survivors.verdict)),
                                        hf_cell_table(total_sizes(&thread->survivors))});
    }
    table->stays_whole = true;
    hf_document_table(out, "series",
                      sampled->count > 1 ? "Each process and thread; the worst counts" : NULL,
                      table);
}

void hf_sampled_answer(hf_document *out, const hf_request *request, const hf_sampled *sampled,
                       size_t limit)
{
    say_verdict(out, sampled);
    say_findings(out, request, sampled, limit);
    hf_table *dismissed = dismissal_table(sampled, limit);
    hf_document_table(out, "dismissed", dismissed->row_count ? "Not counted" : NULL, dismissed);
    hf_add_outside(out, &(hf_outside){.shares = sampled->items[0].survivors.outside}, false);
    say_caveats(out, &sampled->items[0]);
    say_threads(out, sampled);
}
