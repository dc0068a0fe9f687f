/*
 * An object that two variables share is counted under one of them, and an unrelated edit or a
 * renaming can change which. Two processes have no ids in common, so a gain is paired with a loss
 * that looks the same. Contents are paired before their holders, which then pair what is left.
 */
#include "gate/moves.h"

#include "base/sort.h"
#include "heapsnap/owners/labels.h"

/* Only the largest changes are compared, each with each. */
enum { MOST_COMPARED = 2000 };

/* What an item is, as numbers that are equal where the texts are. */
typedef struct {
    uint32_t item;
    uint64_t label, own_class, holder_class;
} candidate;

typedef HF_ARRAY(candidate) candidates;

static int64_t gain_of(const hf_comparison *c, uint32_t item)
{
    return hf_growth_of(c->changes[item]);
}

static int64_t loss_of(const hf_comparison *c, uint32_t item)
{
    hf_change change = c->changes[item];
    return change.before.low + change.moved_bytes - change.bytes;
}

static int by_gain(const void *c, uint32_t a, uint32_t b)
{
    return HF_ORDER(gain_of(c, b), gain_of(c, a));
}

static int by_loss(const void *c, uint32_t a, uint32_t b)
{
    return HF_ORDER(loss_of(c, b), loss_of(c, a));
}

static int children_first(const void *unused, uint32_t a, uint32_t b)
{
    (void)unused;
    return HF_ORDER(b, a);
}

/* All files are alike, and so are all sites: inlining moves allocations between any two. */
static uint64_t class_of(const hf_tally *tally, uint32_t item)
{
    hf_item_type type = tally->items.items[item].type;
    if (type != HF_ITEM_HOLDER || tally->is_profile)
        return type;
    return hf_frame_class_hash(hf_item_frame(tally, item));
}

static candidates largest(const hf_comparison *c, bool gains)
{
    const hf_tally *tally = c->tally;
    hf_indexes items = {0};
    for (uint32_t at = 1; at < tally->items.count; at++) {
        hf_item item = tally->items.items[at];
        bool changed = gains ? gain_of(c, at) > c->changes[at].unlisted_bytes : loss_of(c, at) > 0;
        if (changed && item.area <= HF_AREA_LIBRARY && item.type != HF_ITEM_GROUP &&
            c->changes[at].inclusion == HF_COUNTED)
            HF_PUSH(&items, at);
    }
    hf_sort_top(&items, MOST_COMPARED, gains ? by_gain : by_loss, c);
    hf_sort(items.items, items.count, children_first, NULL);
    candidates found = {0};
    for (size_t i = 0; i < items.count; i++) {
        uint32_t at = items.items[i];
        HF_PUSH(&found, (candidate){at, hf_text_hash(hf_item_frame(tally, at).name),
                                    class_of(tally, at), class_of(tally, tally->tree->parent[at])});
    }
    hf_free(items.items);
    return found;
}

typedef struct {
    hf_comparison *comparison;
    candidates gainers, losers;
    hf_map related; /* the pairs of a gainer and a loser whose contents have been paired */
} pairing;

/*
 * From 0, for unrelated changes, to 1. The two amounts must nearly agree, unless the loser has
 * vanished and the gainer is new. A renamed holder may also have changed its size.
 */
static double likeness(const pairing *p, candidate gainer, candidate loser)
{
    const hf_comparison *c = p->comparison;
    int64_t gain = gain_of(c, gainer.item);
    int64_t loss = loss_of(c, loser.item);
    if (gainer.own_class != loser.own_class || gain <= 0 || loss <= 0)
        return 0;
    double ratio = (double)HF_MIN(gain, loss) / (double)HF_MAX(gain, loss);
    bool replaces = !c->changes[gainer.item].is_listed && !c->changes[loser.item].bytes;
    if (replaces && hf_map_has(&p->related, hf_pair(gainer.item, loser.item)))
        return 1;
    bool looks_same = gainer.label == loser.label && gainer.holder_class == loser.holder_class;
    return ratio >= (replaces && looks_same ? 0.25 : 0.9) ? ratio : 0;
}

static void shift_path(hf_comparison *c, uint32_t item, int64_t bytes)
{
    for (; item != HF_ROOT; item = c->tally->tree->parent[item])
        c->changes[item].moved_bytes += bytes;
}

static void pair_up(pairing *p, size_t index)
{
    candidate gainer = p->gainers.items[index];
    candidate loser = {0};
    double best = 0;
    for (size_t i = 0; i < p->losers.count; i++) {
        double score = likeness(p, gainer, p->losers.items[i]);
        loser = score > best ? p->losers.items[i] : loser;
        best = HF_MAX(best, score);
    }
    if (best == 0)
        return;
    /* Leave the loser to a later gainer that resembles it more. Otherwise a leak could be excused
     * by bytes that moved elsewhere. */
    for (size_t i = index + 1; i < p->gainers.count; i++)
        if (p->gainers.items[i].label == loser.label &&
            likeness(p, p->gainers.items[i], loser) > best)
            return;
    hf_comparison *c = p->comparison;
    int64_t bytes = HF_MIN(gain_of(c, gainer.item), loss_of(c, loser.item));
    shift_path(c, gainer.item, bytes);
    shift_path(c, loser.item, -bytes);
    const uint32_t *parent = c->tally->tree->parent;
    hf_map_put(&p->related, hf_pair(parent[gainer.item], parent[loser.item]), true);
}

void hf_find_moves(hf_comparison *comparison)
{
    pairing p = {comparison, largest(comparison, true), largest(comparison, false), {0}};
    for (size_t i = 0; i < p.gainers.count; i++)
        pair_up(&p, i);
    hf_free(p.gainers.items);
    hf_free(p.losers.items);
    hf_map_clear(&p.related);
}
