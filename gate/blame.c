#include "gate/blame.h"

/* A holder is named if it has at least one part in this many of the bytes to explain. */
enum { LEAST_SHARE = 12 };

struct hf_accounts {
    const hf_comparison *comparison;
    bool is_growth;
    hf_matrix *bytes, *objects;
    hf_size_tree sizes;
    hf_bits *openable;
};

/* An item, and the part of the bytes that it has to explain. */
typedef struct {
    uint32_t item;
    int64_t bytes;
} lead;

typedef struct {
    const hf_accounts *accounts;
    const hf_size_tree *sizes;
    const hf_tally *tally;
    int64_t floor_bytes;
    HF_ARRAY(lead) leads;
    hf_blame out;
} search;

static bool is_counted(const hf_accounts *a, uint32_t item)
{
    return a->comparison->changes[item].inclusion == HF_COUNTED &&
           hf_item_is_held(a->comparison->tally->items.items[item]);
}

static int64_t bytes_of(const hf_accounts *a, uint32_t item)
{
    hf_change change = a->comparison->changes[item];
    if (!a->is_growth)
        return change.bytes;
    return hf_growth_of(change) > change.unlisted_bytes ? hf_growth_of(change) : 0;
}

static int64_t objects_of(const hf_accounts *a, uint32_t item)
{
    int64_t before = a->is_growth ? a->comparison->changes[item].count_before : 0;
    return a->comparison->tally->items.items[item].count - before;
}

/*
 * If the earlier count is unknown, a holder with only a few objects is taken to have had them all
 * along. Otherwise Node's few lists of timers would seem to pile up.
 */
static int64_t objects_before(const hf_accounts *a, uint32_t item)
{
    enum { FEW = 4 };
    hf_change change = a->comparison->changes[item];
    if (a->is_growth && change.is_listed)
        return change.count_before;
    int64_t count = a->comparison->tally->items.items[item].count;
    return count <= FEW ? count : 0;
}

hf_accounts *hf_accounts_new(const hf_comparison *comparison, bool is_growth)
{
    const hf_tally *tally = comparison->tally;
    hf_accounts *a = HF_NEW(hf_accounts, 1);
    *a = (hf_accounts){.comparison = comparison,
                       .is_growth = is_growth,
                       .bytes = hf_matrix_new(tally->tree->node_count, 2),
                       .objects = hf_matrix_new(tally->tree->node_count, 2)};
    for (uint32_t item = 0; item < tally->items.count; item++) {
        if (!is_counted(a, item))
            continue;
        int64_t bytes = comparison->changes[item].bytes;
        hf_matrix_set(a->bytes, item, (int64_t[]){bytes - bytes_of(a, item), bytes});
        hf_matrix_set(a->objects, item,
                      (int64_t[]){objects_before(a, item), tally->items.items[item].count});
    }
    a->sizes = hf_size_tree_new(tally->tree, a->bytes, a->objects);
    a->openable = hf_find_openable(&a->sizes);
    return a;
}

void hf_accounts_free(hf_accounts *accounts)
{
    if (!accounts)
        return;
    hf_size_tree_clear(&accounts->sizes);
    hf_free(accounts->openable);
    hf_matrix_free(accounts->bytes);
    hf_matrix_free(accounts->objects);
    hf_free(accounts);
}

static void accuse(search *s, hf_culprit culprit, int64_t bytes)
{
    hf_blame *out = &s->out;
    size_t place = out->count;
    for (; place && out->charges[place - 1].bytes < bytes; place--)
        if (place < HF_MOST_CHARGES)
            out->charges[place] = out->charges[place - 1];
    int64_t entry_count = culprit.entries == HF_NONE ? 0 : objects_of(s->accounts, culprit.entries);
    if (place < HF_MOST_CHARGES)
        out->charges[place] = (hf_charge){culprit, bytes, entry_count};
    out->count = HF_MIN(out->count + 1, HF_MOST_CHARGES);
}

/*
 * A child is blamed for at most its parent's bytes. Any more that it gained came from its siblings.
 */
static void follow(search *s, lead at)
{
    bool is_holder = s->tally->items.items[at.item].type == HF_ITEM_HOLDER;
    if (is_holder && !s->tally->is_profile && !hf_bits_has(s->accounts->openable, at.item)) {
        accuse(s, hf_culprit_at(s->sizes, at.item), at.bytes);
        return;
    }
    const hf_children *children = &s->sizes->children;
    int64_t rest = at.bytes;
    for (uint32_t i = children->first[at.item]; i < children->first[at.item + 1]; i++) {
        int64_t bytes = hf_bytes_gained(s->sizes, children->nodes[i]);
        if (bytes < s->floor_bytes)
            break;
        HF_PUSH(&s->leads, (lead){children->nodes[i], is_holder ? HF_MIN(bytes, at.bytes) : bytes});
        rest -= bytes;
    }
    if (rest >= s->floor_bytes && rest > at.bytes / 2 && at.item != HF_ROOT)
        accuse(s, hf_culprit_with(s->sizes, at.item, HF_NONE), rest);
}

/* The frame that has the most objects of a class, or has gained the most. */
static void follow_class(search *s, uint32_t class_item)
{
    const hf_accounts *a = s->accounts;
    hf_text name = hf_item_frame(s->tally, class_item).name;
    uint32_t most = HF_NONE;
    for (uint32_t at = 1; at < s->tally->items.count; at++)
        if (is_counted(a, at) && objects_of(a, at) > (most == HF_NONE ? 0 : objects_of(a, most)) &&
            hf_text_equal(hf_item_frame(s->tally, at).class_name, name))
            most = at;
    if (most == HF_NONE)
        return;
    uint32_t holder = hf_is_contents(s->tally->tree, most) ? s->tally->tree->parent[most] : most;
    accuse(s, hf_culprit_with(s->sizes, holder, most), bytes_of(a, most));
}

hf_blame hf_find_blame(const hf_accounts *accounts, uint32_t item)
{
    search s = {.accounts = accounts,
                .sizes = &accounts->sizes,
                .tally = accounts->comparison->tally,
                .floor_bytes = bytes_of(accounts, item) / LEAST_SHARE + 1,
                .out.is_growth = accounts->is_growth};
    hf_item failed = s.tally->items.items[item];
    hf_indexes places = {0};
    if (failed.type == HF_ITEM_CLASS)
        follow_class(&s, item);
    else if (hf_item_is_held(failed))
        HF_PUSH(&places, item);
    else
        hf_add_files_in_bundle(&places, s.tally, item);
    for (size_t i = 0; i < places.count; i++)
        if (bytes_of(accounts, places.items[i]) >= HF_MAX(s.floor_bytes, 1))
            HF_PUSH(&s.leads, (lead){places.items[i], bytes_of(accounts, places.items[i])});
    hf_free(places.items);
    for (size_t i = 0; i < s.leads.count; i++)
        follow(&s, s.leads.items[i]);
    hf_free(s.leads.items);
    return s.out;
}
