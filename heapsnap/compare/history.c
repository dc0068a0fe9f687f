#include "heapsnap/compare/history.h"

#include "base/bits.h"
#include "base/sort.h"
#include "heapsnap/owners/labels.h"
#include "heapsnap/owners/slots.h"

/* An owner tree on its way into the history, a level at a time. */
typedef struct {
    const hf_profile *owners;
    uint32_t *depth, *by_depth;
    uint32_t level_start, level_end;
    uint32_t *node_of;
    uint32_t *name_of; /* per frame, in the merger's names */
    uint32_t *key_of;  /* per frame of a property or a key: the name that it has as a key */
} member;

typedef struct {
    hf_profile *tree;
    member *members;
    size_t count;
    hf_strings names;
    hf_map children;  /* by parent and name */
    hf_map files;     /* by parent and path, since a file's short name depends on the others */
    hf_map presence;  /* by node: how many trees have it */
    hf_map key_users; /* by parent and key name: how many trees have that child */
    hf_sink text;
} merger;

static int by_value(const void *values, uint32_t a, uint32_t b)
{
    return HF_ORDER(((const uint32_t *)values)[a], ((const uint32_t *)values)[b]);
}

static member enrol(merger *m, const hf_profile *owners)
{
    uint32_t frame_count = hf_profile_frame_count(owners);
    member out = {.owners = owners,
                  .depth = HF_NEW_ZEROED(uint32_t, owners->node_count),
                  .level_end = 1,
                  .node_of = HF_NEW_ZEROED(uint32_t, owners->node_count),
                  .name_of = HF_NEW(uint32_t, frame_count),
                  .key_of = hf_new_indexes(frame_count)};
    for (uint32_t node = 1; node < owners->node_count; node++)
        out.depth[node] = out.depth[owners->parent[node]] + 1;
    out.by_depth = hf_sorted_range(owners->node_count, by_value, out.depth);
    for (uint32_t i = 0; i < frame_count; i++) {
        hf_frame frame = hf_profile_frame(owners, i);
        hf_label_parts parts = hf_parse_label(frame);
        out.name_of[i] = hf_strings_intern(&m->names, frame.name);
        if (!hf_text_starts(parts.slot, ".") && !hf_text_is(parts.slot, HF_KEY_SLOT))
            continue;
        hf_sink_puts(hf_sink_reset(&m->text), HF_KEY_SLOT ": ");
        hf_sink_write(&m->text, parts.kind);
        out.key_of[i] = hf_strings_intern(&m->names, hf_sink_contents(&m->text));
    }
    return out;
}

static uint32_t parent_of(const member *from, uint32_t node)
{
    return from->node_of[from->owners->parent[node]];
}

/* Moves on to the next level, notes its dictionaries, and says whether there is one. */
static bool next_level(merger *m, member *from, uint32_t depth)
{
    from->level_start = from->level_end;
    for (; from->level_end < from->owners->node_count; from->level_end++) {
        uint32_t node = from->by_depth[from->level_end];
        uint32_t frame = from->owners->frame[node];
        if (from->depth[node] > depth)
            break;
        if (from->key_of[frame] == from->name_of[frame])
            hf_map_add(&m->key_users, hf_pair(parent_of(from, node), from->key_of[frame]), 1);
    }
    return from->level_end > from->level_start;
}

/* An object that has grown into a dictionary is taken to have been one all along. */
static uint32_t agreed_name(const merger *m, const member *from, uint32_t node)
{
    uint32_t frame = from->owners->frame[node];
    uint32_t parent = parent_of(from, node);
    uint32_t key = from->key_of[frame];
    bool disputed = key != HF_NONE && hf_map_get(&m->key_users, hf_pair(parent, key)) <
                                          hf_map_get(&m->presence, parent);
    return disputed ? key : from->name_of[frame];
}

static uint32_t find_or_add(merger *m, const member *from, uint32_t node)
{
    uint32_t parent = parent_of(from, node);
    uint32_t name = agreed_name(m, from, node);
    hf_frame frame = hf_profile_node_frame(from->owners, node);
    bool is_file = frame.kind == HF_KIND_GROUP && frame.file.length;
    uint64_t file_key = is_file ? hf_pair(parent, hf_strings_intern(&m->names, frame.file)) : 0;
    uint32_t found = is_file ? hf_map_index(&m->files, file_key) : HF_NONE;
    if (found == HF_NONE)
        found = hf_map_index(&m->children, hf_pair(parent, name));
    if (found == HF_NONE) {
        frame.name = hf_strings_get(&m->names, name);
        found = hf_profile_child(m->tree, parent, hf_profile_intern(m->tree, frame));
        hf_map_put(&m->children, hf_pair(parent, name), found);
    }
    if (is_file)
        hf_map_put(&m->files, file_key, found);
    return found;
}

static void merge_level(merger *m, const member *from)
{
    for (uint32_t i = from->level_start; i < from->level_end; i++) {
        uint32_t node = from->by_depth[i];
        from->node_of[node] = find_or_add(m, from, node);
    }
    for (uint32_t i = from->level_start; i < from->level_end; i++)
        hf_map_add(&m->presence, from->node_of[from->by_depth[i]], 1);
}

static void merge(merger *m)
{
    bool more = true;
    for (uint32_t depth = 1; more; depth++) {
        more = false;
        for (size_t i = 0; i < m->count; i++)
            more |= next_level(m, &m->members[i], depth);
        for (size_t i = m->count; i-- > 0;)
            merge_level(m, &m->members[i]);
    }
}

static bool is_single(const hf_profile *owners, uint32_t node)
{
    return owners->notes[node].object_count == 1 && owners->notes[node].example_count == 1;
}

/* A holder whose old path is gone, but which the newest tree has elsewhere, goes there whole. */
static void follow_moved_objects(merger *m, const member *from)
{
    const member *newest = &m->members[m->count - 1];
    hf_map singles = {0};
    hf_bits *current = hf_bits_new(m->tree->node_count);
    for (uint32_t node = 0; node < newest->owners->node_count; node++) {
        hf_bits_add(current, newest->node_of[node]);
        if (is_single(newest->owners, node))
            hf_map_put(&singles, newest->owners->notes[node].example_ids[0] & INT64_MAX,
                       newest->node_of[node]);
    }
    hf_bits *moved = hf_bits_new(from->owners->node_count);
    for (uint32_t node = 1; node < from->owners->node_count; node++) {
        uint32_t target = HF_NONE;
        if (is_single(from->owners, node) && !hf_bits_has(current, from->node_of[node]))
            target = hf_map_index(&singles, from->owners->notes[node].example_ids[0] & INT64_MAX);
        if (target == HF_NONE && hf_bits_has(moved, from->owners->parent[node]))
            target = find_or_add(m, from, node);
        if (target != HF_NONE) {
            from->node_of[node] = target;
            hf_bits_add(moved, node);
        }
    }
    hf_free(moved);
    hf_free(current);
    hf_map_clear(&singles);
}

static void add_weights(hf_history *history, size_t index, const hf_profile *owners)
{
    for (uint32_t node = 0; node < owners->node_count; node++) {
        size_t at = history->node_of[index][node] * history->count + index;
        history->bytes[at] += owners->metrics.items[0].self[node];
        history->objects[at] += owners->notes[node].object_count;
    }
}

hf_history hf_history_new(hf_profile *const *owners, size_t count, bool same_ids)
{
    merger m = {.tree = hf_profile_new(), .members = HF_NEW(member, count), .count = count};
    for (size_t i = 0; i < count; i++)
        m.members[i] = enrol(&m, owners[i]);
    merge(&m);

    hf_history history = {.tree = m.tree, .count = count, .node_of = HF_NEW(uint32_t *, count)};
    for (size_t i = 0; i < count; i++) {
        history.node_of[i] = m.members[i].node_of;
        if (same_ids && i + 1 < count)
            follow_moved_objects(&m, &m.members[i]);
    }
    history.bytes = HF_NEW_ZEROED(int64_t, m.tree->node_count * count);
    history.objects = HF_NEW_ZEROED(int64_t, m.tree->node_count * count);
    for (size_t i = 0; i < count; i++) {
        add_weights(&history, i, owners[i]);
        hf_free(m.members[i].depth);
        hf_free(m.members[i].by_depth);
        hf_free(m.members[i].name_of);
        hf_free(m.members[i].key_of);
    }
    history.object_totals = hf_history_totals(&history, history.objects);
    hf_free(m.members);
    hf_strings_clear(&m.names);
    hf_map_clear(&m.children);
    hf_map_clear(&m.files);
    hf_map_clear(&m.presence);
    hf_map_clear(&m.key_users);
    hf_sink_free(&m.text);
    return history;
}

void hf_history_clear(hf_history *history)
{
    for (size_t i = 0; i < history->count; i++)
        hf_free(history->node_of[i]);
    hf_free(history->node_of);
    hf_free(history->bytes);
    hf_free(history->objects);
    hf_free(history->object_totals);
    hf_free(history->passing);
    hf_profile_free(history->tree);
    *history = (hf_history){0};
}

int64_t *hf_history_totals(const hf_history *history, const int64_t *own)
{
    size_t count = history->count;
    int64_t *totals = HF_NEW(int64_t, history->tree->node_count * count);
    memcpy(totals, own, history->tree->node_count * count * sizeof *totals);
    for (uint32_t node = history->tree->node_count; node-- > 1;)
        for (size_t i = 0; i < count; i++)
            totals[history->tree->parent[node] * count + i] += totals[node * count + i];
    return totals;
}
