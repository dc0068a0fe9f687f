#include "heapsnap/compare/lineup.h"

#include "base/bits.h"
#include "base/sort.h"
#include "heapsnap/compare/folder_shift.h"

/* An owner tree on its way into the line-up, a level at a time. */
typedef struct {
    const hf_profile *owners;
    uint32_t *depth, *by_depth;
    uint32_t level_start, level_end;
    uint32_t *node_of;
    uint32_t *name_of; /* per frame, in the merger's names */
    uint32_t *key_of;  /* per frame of a property or a key: the name that it has as a key */
    hf_folder_shift shift;
} member;

typedef struct {
    hf_profile *tree;
    member *members;
    size_t count;
    hf_lineup_basis basis;
    hf_strings names;
    hf_map children;   /* by parent and name */
    hf_map files;      /* by parent and path, since a file's short name depends on the others */
    hf_map presence;   /* by node: how many trees have it */
    hf_map key_users;  /* by parent and key name: how many trees have that child */
    hf_map name_users; /* the same by a property's own name */
    hf_sink text;
} merger;

static int by_value(const void *values, uint32_t a, uint32_t b)
{
    return HF_ORDER(((const uint32_t *)values)[a], ((const uint32_t *)values)[b]);
}

static hf_frame as_key(merger *m, hf_frame frame)
{
    frame.slot = HF_SLOT_KEY;
    frame.slot_name = (hf_text){0};
    return hf_frame_labelled(&m->text, frame);
}

static member enrol(merger *m, const hf_profile *owners, const hf_profile *newest)
{
    uint32_t frame_count = hf_profile_frame_count(owners);
    member out = {.owners = owners,
                  .depth = HF_NEW_ZEROED(uint32_t, owners->node_count),
                  .level_end = 1,
                  .node_of = HF_NEW_ZEROED(uint32_t, owners->node_count),
                  .name_of = HF_NEW(uint32_t, frame_count),
                  .key_of = hf_new_indexes(frame_count),
                  .shift = hf_find_folder_shift(owners, newest)};
    for (uint32_t node = 1; node < owners->node_count; node++)
        out.depth[node] = out.depth[owners->parent[node]] + 1;
    out.by_depth = hf_sorted_range(owners->node_count, by_value, out.depth);
    for (uint32_t i = 0; i < frame_count; i++) {
        hf_frame frame = hf_profile_frame(owners, i);
        out.name_of[i] = hf_strings_intern(&m->names, frame.name);
        if (m->basis >= HF_LINE_UP_WHOLE &&
            (frame.slot == HF_SLOT_PROPERTY || frame.slot == HF_SLOT_KEY))
            out.key_of[i] = hf_strings_intern(&m->names, as_key(m, frame).name);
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
        else if (from->key_of[frame] != HF_NONE)
            hf_map_add(&m->name_users, hf_pair(parent_of(from, node), from->name_of[frame]), 1);
    }
    return from->level_end > from->level_start;
}

/*
 * An object that has grown into a dictionary is taken to have been one all along. A property that
 * every tree names keeps its name, though a sibling may have lost the evidence for its own.
 */
static bool is_key(const merger *m, const member *from, uint32_t node)
{
    uint32_t parent = parent_of(from, node);
    uint32_t key = from->key_of[from->owners->frame[node]];
    uint32_t name = from->name_of[from->owners->frame[node]];
    return key != HF_NONE &&
           (name == key ||
            hf_map_get(&m->name_users, hf_pair(parent, name)) < hf_map_get(&m->presence, parent)) &&
           hf_map_get(&m->key_users, hf_pair(parent, key)) < hf_map_get(&m->presence, parent);
}

static uint32_t find_or_add(merger *m, const member *from, uint32_t node)
{
    uint32_t parent = parent_of(from, node);
    uint32_t name = from->name_of[from->owners->frame[node]];
    hf_frame frame = hf_profile_node_frame(from->owners, node);
    if (is_key(m, from, node)) {
        frame = as_key(m, frame);
        name = from->key_of[from->owners->frame[node]];
    } else if (hf_is_app_file(from->owners, node)) {
        frame.name = hf_shifted_name(&m->text, from->shift, frame.name);
        name = hf_strings_intern(&m->names, frame.name);
    }
    bool is_file = frame.kind == HF_KIND_GROUP && frame.file.length;
    uint64_t file_key = is_file ? hf_pair(parent, hf_strings_intern(&m->names, frame.file)) : 0;
    uint32_t found = is_file ? hf_map_index(&m->files, file_key) : HF_NONE;
    if (found == HF_NONE)
        found = hf_map_index(&m->children, hf_pair(parent, name));
    if (found == HF_NONE) {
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
        uint32_t destination = HF_NONE;
        if (is_single(from->owners, node) && !hf_bits_has(current, from->node_of[node]))
            destination =
                hf_map_index(&singles, from->owners->notes[node].example_ids[0] & INT64_MAX);
        if (destination == HF_NONE && hf_bits_has(moved, from->owners->parent[node]))
            destination = find_or_add(m, from, node);
        if (destination != HF_NONE) {
            from->node_of[node] = destination;
            hf_bits_add(moved, node);
        }
    }
    hf_free(moved);
    hf_free(current);
    hf_map_clear(&singles);
}

hf_lineup hf_line_up(hf_profile *const *trees, size_t count, hf_lineup_basis basis)
{
    merger m = {
        .tree = hf_profile_new(), .members = HF_NEW(member, count), .count = count, .basis = basis};
    for (size_t i = 0; i < count; i++)
        m.members[i] = enrol(&m, trees[i], trees[count - 1]);
    merge(&m);

    hf_lineup lineup = {m.tree, HF_NEW(uint32_t *, count)};
    for (size_t i = 0; i < count; i++) {
        lineup.node_of[i] = m.members[i].node_of;
        if (basis == HF_LINE_UP_IDS && i + 1 < count)
            follow_moved_objects(&m, &m.members[i]);
        hf_free(m.members[i].depth);
        hf_free(m.members[i].by_depth);
        hf_free(m.members[i].name_of);
        hf_free(m.members[i].key_of);
    }
    hf_free(m.members);
    hf_strings_clear(&m.names);
    hf_map_clear(&m.children);
    hf_map_clear(&m.files);
    hf_map_clear(&m.presence);
    hf_map_clear(&m.key_users);
    hf_map_clear(&m.name_users);
    hf_sink_free(&m.text);
    return lineup;
}

void hf_lineup_clear(hf_lineup *lineup, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hf_free(lineup->node_of[i]);
    hf_free(lineup->node_of);
    hf_profile_free(lineup->tree);
    *lineup = (hf_lineup){0};
}
