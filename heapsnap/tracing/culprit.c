#include "heapsnap/tracing/culprit.h"

#include "heapsnap/tracing/uses.h"

enum { MOST_COMPARED = 64, MOST_CALLS = 30 };

/*
 * A stack, with the frame that stores the entry and the app's innermost frame. Either may be
 * HF_NONE.
 */
typedef struct {
    hf_caught_stack stack;
    uint32_t storing, app;
    uint64_t entries;
} candidate;

static const hf_catch *catch_of(const hf_catches *all, hf_probe probe)
{
    for (size_t i = 0; i < all->catches.count; i++) {
        const hf_catch *caught = &all->catches.items[i];
        hf_text name = hf_strings_get(&all->texts, caught->name);
        if (hf_probes_equal(
                probe,
                (hf_probe){.type = caught->type, .object_id = caught->object_id, .name = name}))
            return caught;
    }
    return NULL;
}

static hf_original_line line_of(hf_locator *locator, uint32_t frame)
{
    return frame == HF_NONE ? (hf_original_line){0}
                            : hf_locate(locator, locator->catches->frames.items[frame]);
}

/* `emitter.on(...)` stores in Node's own code, where nobody can change it. */
static candidate examine(hf_locator *locator, hf_caught_stack stack)
{
    candidate out = {stack, HF_NONE, HF_NONE, 0};
    for (uint32_t frame = stack.first_frame; frame < stack.frame_end && out.app == HF_NONE;
         frame++) {
        hf_frame_kind kind = line_of(locator, frame).kind;
        if (kind != HF_KIND_RUNTIME_CODE && out.storing == HF_NONE)
            out.storing = frame;
        if (kind == HF_KIND_APP_CODE)
            out.app = frame;
    }
    return out;
}

static bool is_same_line(hf_locator *locator, uint32_t a, uint32_t b)
{
    hf_original_line first = line_of(locator, a);
    hf_original_line second = line_of(locator, b);
    return first.line == second.line && hf_text_equal(first.path, second.path);
}

/* Stacks that differ only farther out are one candidate, with the frames of the first. */
static size_t gather(candidate *out, hf_locator *locator, const hf_catch *caught, bool by_survivors)
{
    size_t count = 0;
    for (uint32_t i = caught->first_stack; i < caught->stack_end && count < MOST_COMPARED; i++) {
        candidate next = examine(locator, locator->catches->stacks.items[i]);
        size_t at = 0;
        while (at < count && !(is_same_line(locator, out[at].storing, next.storing) &&
                               is_same_line(locator, out[at].app, next.app)))
            at++;
        if (at == count)
            out[count++] = next;
        out[at].entries += by_survivors ? next.stack.kept : next.stack.added;
    }
    return count;
}

/*
 * Picks the stack with the most entries. Only a few stacks are followed across `await`, so if that
 * one lacks the app's frame, a stack with the same storing line may supply it.
 */
static candidate leading(hf_locator *locator, const candidate *all, size_t count)
{
    enum { LEAST_SHARE = 4 };
    candidate best = {.storing = HF_NONE};
    for (size_t i = 0; i < count; i++)
        if (all[i].storing != HF_NONE && all[i].entries > best.entries)
            best = all[i];
    for (size_t i = 0; i < count && best.app == HF_NONE; i++)
        if (all[i].app != HF_NONE && all[i].entries * LEAST_SHARE >= best.entries &&
            is_same_line(locator, all[i].storing, best.storing))
            best = all[i];
    return best;
}

typedef struct {
    uint64_t added, kept;
} entry_totals;

static entry_totals totals_of(const hf_catches *all, const hf_catch *caught)
{
    entry_totals totals = {0};
    for (uint32_t i = caught->first_stack; i < caught->stack_end; i++) {
        totals.added += all->stacks.items[i].added;
        totals.kept += all->stacks.items[i].kept;
    }
    return totals;
}

/* Its `storing` is HF_NONE if the probe caught nothing that stayed. */
static candidate culprit_of(hf_locator *locator, const hf_catch *caught)
{
    uint64_t kept = totals_of(locator->catches, caught).kept;
    candidate all[MOST_COMPARED];
    /* `handlers[id] = null` keeps only a slot, and `a.list = [...a.list, x]` keeps no earlier
     * value. */
    bool may_keep_none = caught->grew || caught->type == HF_PROBE_PROPERTY;
    candidate best = leading(locator, all, gather(all, locator, caught, kept || !may_keep_none));
    /* These two probes see calls from the whole program, so a single entry may be no part of the
     * leak. */
    bool is_broad = caught->type == HF_PROBE_BROWSER || caught->type == HF_PROBE_CONSTRUCTOR;
    return is_broad && best.entries < 2 ? (candidate){.storing = HF_NONE} : best;
}

static void replace_place(hf_place *place, hf_place with)
{
    hf_place_clear(place);
    *place = hf_place_copy(with);
}

static void accuse(hf_finding *finding, hf_locator *locator, candidate culprit, hf_probe_type type)
{
    finding->evidence = type == HF_PROBE_CONSTRUCTOR ? HF_EVIDENCE_CREATED : HF_EVIDENCE_TRACED;
    hf_place_clear(&finding->grows_at);
    hf_place_clear(&finding->app_code);
    for (uint32_t frame = culprit.storing; frame < culprit.stack.frame_end; frame++) {
        bool is_wanted = finding->stack.count < MOST_CALLS || frame == culprit.app;
        if (!is_wanted || line_of(locator, frame).kind == HF_KIND_RUNTIME_CODE)
            continue;
        hf_call call = hf_describe_call(locator, locator->catches->frames.items[frame]);
        if (frame == culprit.storing && type != HF_PROBE_CONSTRUCTOR) {
            replace_place(&finding->grows_at, call.place);
            hf_finding_set_package(finding, line_of(locator, frame).path);
        }
        if (frame == culprit.app)
            replace_place(&finding->app_code, call.place);
        HF_PUSH(&finding->stack, call);
    }
    culprit.stack.first_frame = culprit.storing;
    if (culprit.app == HF_NONE && type != HF_PROBE_CONSTRUCTOR)
        hf_find_uses_of_stack(finding, locator, culprit.stack);
}

/*
 * A line from the source is better than the one that makes the entries. It is also better than a
 * trace that ended before the holder's passing entries had left, such as timeouts of a minute.
 */
static bool knows_better(const hf_finding *finding, const hf_catches *all, const hf_catch *caught)
{
    entry_totals totals = totals_of(all, caught);
    bool was_too_short = finding->is_minority && 2 * totals.kept > totals.added;
    return finding->grows_at.path && (caught->type == HF_PROBE_CONSTRUCTOR || was_too_short);
}

void hf_name_culprits(hf_findings *findings, const hf_probes *plan, hf_locator *locator)
{
    for (size_t i = 0; i < plan->count; i++) {
        hf_probe probe = plan->items[i];
        hf_finding *finding = &findings->items[probe.finding];
        const hf_catch *caught = finding->stack.count ? NULL : catch_of(locator->catches, probe);
        if (!caught || knows_better(finding, locator->catches, caught))
            continue;
        candidate culprit = culprit_of(locator, caught);
        if (culprit.storing != HF_NONE)
            accuse(finding, locator, culprit, probe.type);
    }
}
