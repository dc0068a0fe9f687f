/*
 * Each step takes frames that the steps before it have left:
 *
 * 1. what another analysis has claimed, known cases, and what the user ignores;
 * 2. piles above the floor, apart among entries that last and entries that are replaced;
 * 3. piles under the floor;
 * 4. all other holders that changed by more than the floor.
 */
#include "heapsnap/leaks/growth.h"

#include "heapsnap/leaks/changes.h"
#include "heapsnap/leaks/merge.h"
#include "heapsnap/leaks/rows.h"
#include "heapsnap/leaks/turnover.h"
#include "heapsnap/verdict/shape.h"

/* A share's cells are these rows, each with a value per snapshot. */
enum { BYTES, LASTING_BYTES, OBJECTS, LASTING_OBJECTS, ROW_COUNT };

typedef struct {
    const hf_history *history;
    const hf_profile *tree;
    const hf_growth_options *options;
    size_t count;
    hf_growth *out;
    const hf_known_case **cases; /* per frame: the outermost known case that it is in, or NULL */
    hf_bits *residue;            /* may be NULL */
    /* Each frame is in one of these until a share takes it. */
    hf_bits *code, *turnover, *lasting;
} splitter;

static hf_share *share_at(const splitter *s, uint32_t index)
{
    return &s->out->shares.items[index];
}

static uint32_t add_share(splitter *s, hf_leak holder, hf_row_kind kind)
{
    size_t count = s->count;
    int64_t *cells = HF_NEW_ZEROED(int64_t, ROW_COUNT * count);
    bool is_dated = holder.pile != HF_NONE && hf_is_frame_dated(s->history, holder.pile);
    hf_evidence_row row = {
        .count = count,
        .seconds = s->options->seconds,
        .calls = s->options->calls,
        .kind = kind,
        .bytes = {cells + BYTES * count, is_dated ? cells + LASTING_BYTES * count : NULL},
        .objects = {cells + OBJECTS * count, is_dated ? cells + LASTING_OBJECTS * count : NULL},
        .heap_bytes = s->out->heap_bytes,
        .aged_entries = -1,
        .is_vague = true,
    };
    if (holder.pile != HF_NONE) {
        hf_evidence_row pile = hf_row_of_frame(s->history, holder.pile);
        row.undated_objects = pile.undated_objects;
        row.is_vague = pile.is_vague;
        row.is_container =
            pile.is_container || hf_profile_node_frame(s->tree, holder.pile).kind == HF_KIND_STRING;
    }
    if (holder.entries != HF_NONE)
        row.entries = (hf_amounts){
            holder.entry_counts,
            hf_are_entries_dated(s->history, holder.entries) ? holder.lasting_counts : NULL};
    else if (holder.pile != HF_NONE && hf_has_lengths(s->history, holder.pile))
        row.entries.present = holder.entry_counts;
    memset(holder.bytes, 0, count * sizeof *holder.bytes);
    HF_PUSH(&s->out->shares, (hf_share){.holder = holder, .evidence = row, .cells = cells});
    return (uint32_t)s->out->shares.count - 1;
}

static uint32_t add_share_at(splitter *s, uint32_t pile, hf_row_kind kind)
{
    return add_share(s, hf_leak_new(s->history, pile, HF_NONE), kind);
}

/* Compiled code comes and goes as the engine pleases, so it is no evidence of a holder's growth. */
static void take_frame(splitter *s, uint32_t index, uint32_t node)
{
    const hf_history *history = s->history;
    hf_share *share = share_at(s, index);
    size_t count = s->count;
    bool is_evidence =
        !hf_bits_has(s->code, node) || share->is_claimed || share->holder.pile == HF_NONE;
    s->out->share_of[node] = index;
    hf_bits_remove(s->turnover, node);
    hf_bits_remove(s->lasting, node);
    hf_add_values(share->holder.bytes, hf_matrix_row(history->bytes, node), count);
    if (!is_evidence)
        return;
    hf_add_values(share->cells + BYTES * count, hf_matrix_row(history->bytes, node), count);
    hf_add_values(share->cells + OBJECTS * count, hf_matrix_row(history->objects, node), count);
    if (!history->survival.objects)
        return;
    hf_add_values(share->cells + LASTING_BYTES * count,
                  hf_matrix_row(history->survival.bytes, node), count);
    hf_add_values(share->cells + LASTING_OBJECTS * count,
                  hf_matrix_row(history->survival.objects, node), count);
}

static bool is_free(const splitter *s, uint32_t node)
{
    return s->out->share_of[node] == HF_NONE;
}

/*
 * Gives each of `frames` to the nearest of the shares from `first` on that is above it. What piles
 * up takes its compiled code with it, so `in_entries`, if not NULL, tells whose code goes too.
 */
static void take_frames(splitter *s, size_t first, const hf_bits *frames, const hf_bits *in_entries)
{
    uint32_t *above = hf_new_indexes(s->tree->node_count);
    for (uint32_t i = (uint32_t)first; i < s->out->shares.count; i++) {
        const hf_leak *holder = &share_at(s, i)->holder;
        above[holder->pile] = i;
        for (size_t j = 0; j < holder->others.count; j++)
            above[holder->others.items[j]] = i;
    }
    for (uint32_t node = 1; node < s->tree->node_count; node++) {
        uint32_t parent = s->tree->parent[node];
        if (above[node] == HF_NONE)
            above[node] = above[parent];
        bool is_its_code = in_entries && hf_bits_has(s->code, node) && is_free(s, node) &&
                           hf_bits_has(in_entries, parent) &&
                           s->out->share_of[parent] == above[node];
        if (above[node] != HF_NONE && (hf_bits_has(frames, node) || is_its_code))
            take_frame(s, above[node], node);
    }
    hf_free(above);
}

/* What the history leaves out of `before`, such as room in arrays that is not in use. */
static void take_difference(splitter *s, int64_t *before, hf_row_kind kind)
{
    hf_share *share = share_at(s, add_share_at(s, HF_NONE, kind));
    int64_t *counted = HF_NEW_ZEROED(int64_t, s->count);
    for (uint32_t node = 0; node < s->tree->node_count; node++)
        hf_add_values(counted, hf_matrix_row(s->history->bytes, node), s->count);
    for (size_t i = 0; i < s->count; i++) {
        share->holder.bytes[i] = share->cells[BYTES * s->count + i] = before[i] - counted[i];
        before[i] = counted[i];
    }
    hf_free(counted);
}

static void sort_frames(splitter *s)
{
    s->turnover = hf_find_turnover(s->history, &s->options->policy);
    for (uint32_t node = 1; node < s->tree->node_count; node++) {
        uint32_t parent = s->tree->parent[node];
        hf_frame frame = hf_profile_node_frame(s->tree, node);
        const hf_known_case *own = hf_known_case_of(frame);
        if (hf_is_bound_by(own, HF_BOUND_TESTS) && !s->options->is_test)
            own = NULL;
        s->cases[node] = s->cases[parent] ? s->cases[parent] : own;
        if (hf_bits_has(s->code, parent) || hf_is_code_frame(frame)) {
            hf_bits_add(s->code, node);
            hf_bits_remove(s->turnover, node);
        } else if (!hf_bits_has(s->turnover, node)) {
            hf_bits_add(s->lasting, node);
        }
    }
}

static void take_claimed(splitter *s)
{
    hf_claim claim = s->options->claim;
    if (!claim.frames)
        return;
    uint32_t index =
        add_share_at(s, claim.pile, claim.pile == HF_NONE ? HF_ROW_OTHER : HF_ROW_PILE);
    hf_share *share = share_at(s, index);
    share->evidence.known = claim.pile == HF_NONE ? &hf_finished_realms_case : NULL;
    hf_add_values(share->holder.entry_counts, claim.entry_counts, s->count);
    share->evidence.entries.present = share->holder.entry_counts;
    share->evidence.is_vague = claim.pile == HF_NONE;
    share->is_claimed = true;
    for (uint32_t node = 1; node < s->tree->node_count; node++)
        if (hf_bits_has(claim.frames, node))
            take_frame(s, index, node);
}

/* A known case is one share, wherever in the heap it is. */
static void take_known_frame(splitter *s, const hf_known_case *known, uint32_t node, hf_map *shares)
{
    uint32_t index = hf_map_index(shares, (uintptr_t)known);
    if (index == HF_NONE) {
        index = add_share_at(s, HF_NONE, HF_ROW_OTHER);
        share_at(s, index)->evidence.known = known;
        hf_map_put(shares, (uintptr_t)known, index);
    }
    take_frame(s, index, node);
}

static void take_never_leaks(splitter *s)
{
    hf_map shares = {0};
    for (uint32_t node = 1; node < s->tree->node_count; node++)
        if (is_free(s, node) && (hf_is_bound_by(s->cases[node], HF_BOUND_ALWAYS) ||
                                 hf_is_bound_by(s->cases[node], HF_BOUND_TESTS)))
            take_known_frame(s, s->cases[node], node, &shares);
    hf_map_clear(&shares);
}

/* Code and source text that no pile has taken with it. */
static void take_warm_up(splitter *s)
{
    const hf_known_case *code = hf_known_case_of(hf_fixed_frame(HF_FRAME_CODE));
    hf_map shares = {0};
    for (uint32_t node = 1; node < s->tree->node_count; node++) {
        const hf_known_case *known = hf_bits_has(s->code, node) ? code : s->cases[node];
        if (is_free(s, node) && hf_is_bound_by(known, HF_BOUND_WARM_UP))
            take_known_frame(s, known, node, &shares);
    }
    hf_map_clear(&shares);
}

static void take_ignored(splitter *s)
{
    hf_ignore_list ignore = s->options->ignore;
    if (!ignore.count)
        return;
    uint32_t *above = hf_new_indexes(s->tree->node_count);
    for (uint32_t node = 1; node < s->tree->node_count; node++) {
        above[node] = above[s->tree->parent[node]];
        if (!is_free(s, node))
            continue;
        if (above[node] == HF_NONE && !hf_bits_has(s->code, node) &&
            hf_swing(hf_matrix_row(s->history->byte_totals, node), s->count) > 0 &&
            hf_ignores_frame(ignore, s->tree, node)) {
            above[node] = add_share_at(s, node, HF_ROW_OTHER);
            share_at(s, above[node])->evidence.is_ignored = true;
        }
        if (above[node] != HF_NONE)
            take_frame(s, above[node], node);
    }
    hf_free(above);
}

/* The shortest path to one of the browser's own objects may start in the app too. */
static bool is_apps_own(const hf_profile *tree, uint32_t node)
{
    if (hf_profile_node_frame(tree, node).origin == HF_ORIGIN_BROWSER)
        return false;
    while (tree->parent[node] != HF_ROOT)
        node = tree->parent[node];
    return hf_profile_node_frame(tree, node).type == HF_FRAME_APP;
}

static void add_pile(splitter *s, hf_leak pile, hf_row_kind kind)
{
    bool has_entries = pile.entries != HF_NONE;
    if (kind == HF_ROW_PILE && has_entries && s->residue && hf_bits_has(s->residue, pile.entries))
        kind = HF_ROW_RESIDUE;
    hf_share *share = share_at(s, add_share(s, pile, kind));
    if (has_entries && !is_apps_own(s->tree, pile.pile))
        share->evidence.known =
            hf_known_case_of_entries(hf_profile_node_frame(s->tree, pile.pile),
                                     hf_profile_node_frame(s->tree, pile.entries));
}

/*
 * The search under the floor can add the bytes around a small pile to it, until the sum passes the
 * floor. Such a pile is dropped, since the search above the floor has already rejected it.
 */
static bool is_swollen(const splitter *s, const hf_leak *pile)
{
    hf_evidence_row row = hf_row_of_frame(s->history, pile->pile);
    row.bytes.present = pile->bytes;
    return hf_keeps_growing(&row, &s->options->policy, hf_floor_of(&row, &s->options->policy));
}

static void take_piles(splitter *s, const hf_bits *frames, hf_row_kind kind, int64_t floor_bytes)
{
    hf_policy policy = s->options->policy;
    bool is_lowered = floor_bytes < policy.floor_bytes;
    policy.floor_bytes = floor_bytes;
    hf_piles piles = hf_find_piles(s->history, frames, &policy);
    size_t first = s->out->shares.count;
    for (size_t i = 0; i < piles.leaks.count; i++) {
        if (is_lowered && is_swollen(s, &piles.leaks.items[i]))
            hf_leak_clear(&piles.leaks.items[i]);
        else
            add_pile(s, piles.leaks.items[i], kind);
    }
    take_frames(s, first, frames, is_lowered ? NULL : piles.in_entries);
    hf_free(piles.leaks.items);
    hf_free(piles.in_entries);
}

/* A holder whose gain is mostly timers or connections is judged as those are. */
static void note_what_follows_load(splitter *s, size_t first)
{
    int64_t *gains = HF_NEW_ZEROED(int64_t, s->out->shares.count);
    for (uint32_t node = 1; node < s->tree->node_count; node++) {
        uint32_t index = s->out->share_of[node];
        if (index == HF_NONE || index < first || !hf_follows_load(s->cases[node]))
            continue;
        gains[index] += hf_gain(hf_matrix_row(s->history->bytes, node), s->count);
        if (2 * gains[index] > hf_share_gain(share_at(s, index)))
            share_at(s, index)->evidence.known = s->cases[node];
    }
    hf_free(gains);
}

static void take_turnover(splitter *s)
{
    const hf_policy *policy = &s->options->policy;
    int64_t least_bytes = (int64_t)(policy->brief_listed_share * (double)policy->floor_bytes);
    size_t first = s->out->shares.count;
    if (hf_bits_next(s->turnover, 0, s->tree->node_count) >= s->tree->node_count)
        return;
    take_piles(s, s->turnover, HF_ROW_TURNOVER, policy->floor_bytes);
    size_t first_other = s->out->shares.count;
    hf_matrix *bytes = hf_bytes_in(s->history, s->turnover);
    for (uint32_t node = 1; node < s->tree->node_count; node++)
        if (hf_bits_has(s->turnover, node) && !hf_bits_has(s->turnover, s->tree->parent[node]) &&
            hf_swing(hf_matrix_row(bytes, node), s->count) >= least_bytes)
            add_share_at(s, node, HF_ROW_TURNOVER);
    take_frames(s, first_other, s->turnover, NULL);
    note_what_follows_load(s, first);
    hf_matrix_free(bytes);
}

static void take_other_changes(splitter *s)
{
    size_t first = s->out->shares.count;
    hf_indexes holders = hf_find_changes(s->history, s->lasting, s->options->policy.floor_bytes);
    for (size_t i = 0; i < holders.count; i++)
        add_share_at(s, holders.items[i], HF_ROW_OTHER);
    take_frames(s, first, s->lasting, NULL);
    hf_free(holders.items);
}

static void measure_heap(splitter *s)
{
    for (uint32_t node = 1; node < s->tree->node_count; node++)
        if (hf_bits_has(s->lasting, node))
            hf_add_values(s->out->heap_bytes, hf_matrix_row(s->history->bytes, node), s->count);
}

static void measure_unshared(splitter *s)
{
    for (uint32_t node = 0; node < s->tree->node_count; node++)
        if (is_free(s, node))
            hf_add_values(s->out->unshared_bytes, hf_matrix_row(s->history->bytes, node), s->count);
}

/* Work in flight would only confuse the explanation of a leak that is around it. */
static void measure_data(splitter *s)
{
    hf_bits *data = hf_bits_new(s->tree->node_count);
    for (uint32_t node = 1; node < s->tree->node_count; node++) {
        const hf_share *share = is_free(s, node) ? NULL : share_at(s, s->out->share_of[node]);
        bool is_data = share ? share->holder.pile != HF_NONE && !share->evidence.is_ignored &&
                                   (share->evidence.kind != HF_ROW_TURNOVER ||
                                    hf_is_finding(hf_classify(&share->evidence, &s->out->policy)))
                             : hf_bits_has(s->lasting, node);
        if (is_data && !hf_bits_has(s->code, node))
            hf_bits_add(data, node);
    }
    s->out->data_bytes = hf_bytes_in(s->history, data);
    s->out->sizes = hf_size_tree_new(s->tree, s->out->data_bytes, s->history->objects);
    hf_free(data);
}

/* The absorbed share is left empty, which the classifier takes for noise. */
static void absorb_share(splitter *s, uint32_t into, uint32_t index)
{
    hf_share *share = share_at(s, index);
    size_t cell_count = ROW_COUNT * s->count;
    hf_add_values(share_at(s, into)->cells, share->cells, cell_count);
    hf_absorb_leak(&share_at(s, into)->holder, &share->holder, s->count);
    memset(share->cells, 0, cell_count * sizeof *share->cells);
    share->holder = hf_leak_new(s->history, HF_NONE, HF_NONE);
    share->evidence.entries = (hf_amounts){0};
    for (uint32_t node = 1; node < s->tree->node_count; node++)
        if (s->out->share_of[node] == index)
            s->out->share_of[node] = into;
}

/* Makes one share of the findings of a kind that grow only because one of them does. */
static void fold_consequences(splitter *s, bool of_turnover)
{
    hf_leaks leaks = {0};
    hf_indexes indexes = {0};
    for (uint32_t i = 0; i < s->out->shares.count; i++) {
        const hf_share *share = share_at(s, i);
        /* A few timers may be what keeps the keys of a large WeakMap. */
        bool is_growing =
            hf_is_finding(share->decision) || share->decision.rule == HF_RULE_BESIDE_LEAK;
        if (is_growing && !share->is_claimed &&
            (share->evidence.kind == HF_ROW_TURNOVER) == of_turnover) {
            HF_PUSH(&leaks, share->holder);
            HF_PUSH(&indexes, i);
        }
    }
    uint32_t *leaders = hf_find_leaders(&leaks, &s->out->sizes, s->options->newest,
                                        s->history->node_of[s->count - 1]);
    for (size_t i = 0; i < indexes.count; i++)
        if (leaders[i] != i)
            absorb_share(s, indexes.items[leaders[i]], indexes.items[i]);
    hf_free(leaders);
    hf_free(leaks.items);
    hf_free(indexes.items);
}

static void leave_out_passing_entries(splitter *s, hf_history *history)
{
    int64_t *before = HF_NEW_ZEROED(int64_t, s->count);
    hf_add_values(before, s->options->total_bytes, s->count);
    take_difference(s, before, HF_ROW_SPARE_ROOM);
    s->residue = hf_find_residue(history, &s->options->policy);
    if (s->residue) {
        hf_history_keep_survivors(history, s->residue);
        take_difference(s, before, HF_ROW_PASSING);
    }
    hf_free(before);
}

hf_growth hf_split_growth(hf_history *history, const hf_growth_options *options)
{
    uint32_t node_count = history->tree->node_count;
    const hf_policy *policy = &options->policy;
    hf_growth growth = {.count = history->count,
                        .policy = *policy,
                        .share_of = hf_new_indexes(node_count),
                        .heap_bytes = HF_NEW_ZEROED(int64_t, history->count),
                        .unexplained_bytes = HF_NEW_ZEROED(int64_t, history->count),
                        .unshared_bytes = HF_NEW_ZEROED(int64_t, history->count)};
    splitter s = {.history = history,
                  .tree = history->tree,
                  .options = options,
                  .count = history->count,
                  .out = &growth,
                  .cases = HF_NEW_ZEROED(const hf_known_case *, node_count),
                  .code = hf_bits_new(node_count),
                  .lasting = hf_bits_new(node_count)};
    leave_out_passing_entries(&s, history);
    sort_frames(&s);
    take_claimed(&s);
    take_never_leaks(&s);
    take_ignored(&s);
    measure_heap(&s);
    take_piles(&s, s.lasting, HF_ROW_PILE, policy->floor_bytes);
    take_turnover(&s);
    take_warm_up(&s);
    int64_t lowest_bytes = hf_lowest_floor(history->count, options->calls, policy);
    if (lowest_bytes < policy->floor_bytes)
        take_piles(&s, s.lasting, HF_ROW_PILE, lowest_bytes);
    take_other_changes(&s);
    measure_unshared(&s);
    measure_data(&s);
    hf_decide_growth(&growth);
    fold_consequences(&s, false);
    fold_consequences(&s, true);
    hf_decide_growth(&growth);

    hf_free((void *)s.cases);
    hf_free(s.residue);
    hf_free(s.code);
    hf_free(s.turnover);
    hf_free(s.lasting);
    return growth;
}

void hf_growth_clear(hf_growth *growth)
{
    for (size_t i = 0; i < growth->shares.count; i++) {
        hf_leak_clear(&growth->shares.items[i].holder);
        hf_free(growth->shares.items[i].name);
        hf_free(growth->shares.items[i].cells);
    }
    hf_free(growth->shares.items);
    hf_free(growth->share_of);
    hf_free(growth->heap_bytes);
    hf_free(growth->unexplained_bytes);
    hf_free(growth->unshared_bytes);
    hf_matrix_free(growth->data_bytes);
    hf_size_tree_clear(&growth->sizes);
    *growth = (hf_growth){0};
}
