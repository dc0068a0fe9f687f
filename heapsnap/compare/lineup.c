#include "heapsnap/compare/lineup.h"

#include "base/bits.h"
#include "base/sort.h"
#include "heapsnap/compare/folder_shift.h"

/* An owner tree on its way into the line-up, a level at a time. */
typedef struct {
    const hf_packed_tree *packed;
    uint32_t *by_depth;
    uint32_t above_start, level_start, level_end; /* in `by_depth` */
    uint32_t *node_of;
    hf_folder_shift shift;
} member;

typedef struct {
    hf_profile *tree;
    member *members;
    size_t count;
    hf_lineup_basis basis;
    const hf_profile *paths; /* of the trees' pool */
    uint32_t *depth;         /* per path */
    uint32_t *node_at;       /* per path: its node in `tree`, for the member in hand */
    uint32_t *name_of;       /* per frame of `paths`, in `names` */
    uint32_t *key_of;        /* per frame of a property or a key: the name that it has as a key */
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

static void index_paths(merger *m)
{
    const hf_profile *paths = m->paths;
    uint32_t frame_count = hf_profile_frame_count(paths);
    m->depth = HF_NEW_ZEROED(uint32_t, paths->node_count);
    m->node_at = HF_NEW_ZEROED(uint32_t, paths->node_count);
    m->name_of = HF_NEW(uint32_t, frame_count);
    m->key_of = hf_new_indexes(frame_count);
    for (uint32_t path = 1; path < paths->node_count; path++)
        m->depth[path] = m->depth[paths->parent[path]] + 1;
    for (uint32_t i = 0; i < frame_count; i++) {
        hf_frame frame = hf_profile_frame(paths, i);
        m->name_of[i] = hf_strings_intern(&m->names, frame.name);
        if (m->basis >= HF_LINE_UP_WHOLE &&
            (frame.slot == HF_SLOT_PROPERTY || frame.slot == HF_SLOT_KEY))
            m->key_of[i] = hf_strings_intern(&m->names, as_key(m, frame).name);
    }
}

static member new_member(const merger *m, const hf_packed_tree *packed,
                         const hf_packed_tree *newest)
{
    uint32_t *depth = HF_NEW(uint32_t, packed->node_count);
    for (uint32_t node = 0; node < packed->node_count; node++)
        depth[node] = m->depth[hf_packed_at(packed, node).path];
    member out = {.packed = packed,
                  .by_depth = hf_sorted_range(packed->node_count, by_value, depth),
                  .level_end = 1,
                  .node_of = HF_NEW_ZEROED(uint32_t, packed->node_count),
                  .shift = hf_find_folder_shift(packed, newest)};
    hf_free(depth);
    return out;
}

static uint32_t path_of(const member *from, uint32_t node)
{
    return hf_packed_at(from->packed, node).path;
}

/* Makes parent_of answer for this member's level. One path may go elsewhere in another member. */
static void recall_level_above(merger *m, const member *from)
{
    for (uint32_t i = from->above_start; i < from->level_start; i++)
        m->node_at[path_of(from, from->by_depth[i])] = from->node_of[from->by_depth[i]];
}

static uint32_t parent_of(const merger *m, uint32_t path)
{
    return m->node_at[m->paths->parent[path]];
}

/* Moves on to the next level, notes its dictionaries, and says whether there is one. */
static bool next_level(merger *m, member *from, uint32_t depth)
{
    from->above_start = from->level_start;
    from->level_start = from->level_end;
    recall_level_above(m, from);
    for (; from->level_end < from->packed->node_count; from->level_end++) {
        uint32_t path = path_of(from, from->by_depth[from->level_end]);
        uint32_t frame = m->paths->frame[path];
        if (m->depth[path] > depth)
            break;
        if (m->key_of[frame] == m->name_of[frame])
            hf_map_add(&m->key_users, hf_pair(parent_of(m, path), m->key_of[frame]), 1);
        else if (m->key_of[frame] != HF_NONE)
            hf_map_add(&m->name_users, hf_pair(parent_of(m, path), m->name_of[frame]), 1);
    }
    return from->level_end > from->level_start;
}

/*
 * An object that has grown into a dictionary is taken to have been one all along. A property that
 * every tree names keeps its name, though a sibling may have lost the evidence for its own.
 */
static bool is_key(const merger *m, uint32_t path)
{
    uint32_t parent = parent_of(m, path);
    uint32_t key = m->key_of[m->paths->frame[path]];
    uint32_t name = m->name_of[m->paths->frame[path]];
    return key != HF_NONE &&
           (name == key ||
            hf_map_get(&m->name_users, hf_pair(parent, name)) < hf_map_get(&m->presence, parent)) &&
           hf_map_get(&m->key_users, hf_pair(parent, key)) < hf_map_get(&m->presence, parent);
}

static uint32_t find_or_add(merger *m, const member *from, uint32_t path)
{
    uint32_t parent = parent_of(m, path);
    uint32_t name = m->name_of[m->paths->frame[path]];
    hf_frame frame = hf_profile_node_frame(m->paths, path);
    if (is_key(m, path)) {
        frame = as_key(m, frame);
        name = m->key_of[m->paths->frame[path]];
    } else if (hf_is_app_file(m->paths, path)) {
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
    recall_level_above(m, from);
    for (uint32_t i = from->level_start; i < from->level_end; i++) {
        uint32_t node = from->by_depth[i];
        from->node_of[node] = find_or_add(m, from, path_of(from, node));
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

/* Where the newest tree has its frames, and those of few objects by their oldest. */
typedef struct {
    hf_bits *nodes;
    hf_map by_oldest_id;
} newest_places;

/*
 * A holder whose old path is gone, but which the newest tree has elsewhere, goes there whole. An
 * HTTP agent, for one, moves its sockets between `sockets` and `freeSockets`.
 */
static void follow_moved_objects(merger *m, const member *from, const newest_places *newest)
{
    hf_bits *moved = hf_bits_new(m->paths->node_count);
    for (uint32_t node = 1; node < from->packed->node_count; node++) {
        hf_packed_node one = hf_packed_at(from->packed, node);
        uint32_t destination = HF_NONE;
        if (one.oldest_id != HF_UNKNOWN_ID && !hf_bits_has(newest->nodes, from->node_of[node]))
            destination = hf_map_index(&newest->by_oldest_id, one.oldest_id);
        if (destination == HF_NONE && hf_bits_has(moved, m->paths->parent[one.path]))
            destination = find_or_add(m, from, one.path);
        if (destination != HF_NONE) {
            from->node_of[node] = m->node_at[one.path] = destination;
            hf_bits_add(moved, one.path);
        }
    }
    hf_free(moved);
}

static void follow_ids(merger *m)
{
    const member *last = &m->members[m->count - 1];
    newest_places newest = {.nodes = hf_bits_new(m->tree->node_count)};
    for (uint32_t node = 0; node < last->packed->node_count; node++) {
        uint64_t id = hf_packed_at(last->packed, node).oldest_id;
        hf_bits_add(newest.nodes, last->node_of[node]);
        if (id != HF_UNKNOWN_ID)
            hf_map_put(&newest.by_oldest_id, id, last->node_of[node]);
    }
    for (size_t i = 0; i + 1 < m->count; i++)
        follow_moved_objects(m, &m->members[i], &newest);
    hf_free(newest.nodes);
    hf_map_clear(&newest.by_oldest_id);
}

hf_lineup hf_line_up_packed(const hf_packed_tree *packed, size_t count, hf_lineup_basis basis)
{
    merger m = {.tree = hf_profile_new(),
                .members = HF_NEW(member, count),
                .count = count,
                .basis = basis,
                .paths = packed[0].pool->paths};
    index_paths(&m);
    for (size_t i = 0; i < count; i++)
        m.members[i] = new_member(&m, &packed[i], &packed[count - 1]);
    merge(&m);
    if (basis == HF_LINE_UP_IDS)
        follow_ids(&m);

    hf_lineup lineup = {m.tree, HF_NEW(uint32_t *, count)};
    for (size_t i = 0; i < count; i++) {
        lineup.node_of[i] = m.members[i].node_of;
        hf_free(m.members[i].by_depth);
    }
    hf_free(m.members);
    hf_free(m.depth);
    hf_free(m.node_at);
    hf_free(m.name_of);
    hf_free(m.key_of);
    hf_strings_clear(&m.names);
    hf_map_clear(&m.children);
    hf_map_clear(&m.files);
    hf_map_clear(&m.presence);
    hf_map_clear(&m.key_users);
    hf_map_clear(&m.name_users);
    hf_sink_free(&m.text);
    return lineup;
}

hf_lineup hf_line_up(hf_profile *const *trees, size_t count, hf_lineup_basis basis)
{
    hf_tree_pool pool = {0};
    hf_packed_tree *packed = HF_NEW(hf_packed_tree, count);
    for (size_t i = 0; i < count; i++)
        packed[i] = hf_pack_tree(&pool, trees[i]);
    hf_lineup lineup = hf_line_up_packed(packed, count, basis);
    for (size_t i = 0; i < count; i++)
        hf_packed_tree_clear(&packed[i]);
    hf_free(packed);
    hf_tree_pool_clear(&pool);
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
