/*
 * Files are paired first. In each file, a function whose name is unique on both sides is an anchor,
 * and shows how far the lines near it have moved. That places the anonymous functions and the
 * namesakes. A sampled profile misses functions, so being the only one left is not enough.
 */
#include "alloc/frame_match.h"

#include "base/sort.h"

#include <ctype.h>

enum { FROM, TO, SIDES, LONGEST_ENDING = 6 };

typedef struct {
    uint32_t file, name; /* indexes that both sides share */
    uint32_t line, column;
    uint32_t match; /* a frame of the other side, or HF_NONE */
} place;

typedef struct {
    hf_strings files, names;
    place *places[SIDES];
    uint32_t counts[SIDES];
    uint32_t *order[SIDES]; /* by file, line and column */
    hf_strings keys;        /* of places in TO, and then... */
    hf_indexes key_frames;  /* ...the frame of each */
} matcher;

/* Which item of each side has a key, where only one does. */
typedef struct {
    hf_map only[SIDES];
} census;

static void count_in(census *c, int side, uint64_t key, uint32_t item)
{
    uint64_t *slot = hf_map_slot(&c->only[side], key);
    *slot = *slot == HF_MAP_ABSENT ? item : HF_NONE;
}

static uint32_t only_partner(const census *c, uint64_t key)
{
    return hf_map_index(&c->only[FROM], key) == HF_NONE ? HF_NONE : hf_map_index(&c->only[TO], key);
}

static void census_clear(census *c)
{
    hf_map_clear(&c->only[FROM]);
    hf_map_clear(&c->only[TO]);
}

/* Whether a word of a path is a version, or the content hash of a bundle. */
static bool changes_between_builds(hf_text word)
{
    size_t digits = 0;
    for (size_t i = 0; i < word.length; i++)
        digits += hf_is_digit(word.data[i]);
    return digits == word.length || (digits > 0 && word.length >= 8);
}

/* A hash of the last `depth` parts of a path, without a query, versions and content hashes. */
static uint64_t ending_key(hf_text path, int depth)
{
    path = hf_text_split(&path, '?');
    uint64_t key = 0;
    for (size_t end = path.length; end > 0 && depth > 0;) {
        size_t start = end;
        while (start > 0 && isalnum((unsigned char)path.data[start - 1]))
            start--;
        hf_text word = {path.data + start, end - start};
        if (!changes_between_builds(word))
            key = hf_mix(key ^ hf_text_hash(word));
        end = start ? start - 1 : 0;
        depth -= path.data[end] == '/' || path.data[end] == '\\';
    }
    return key >> 1;
}

/* Renames each file that only FROM has to the one that only TO has with the longest same ending. */
static void pair_files(matcher *m)
{
    uint32_t count = hf_strings_count(&m->files);
    uint32_t *renamed = hf_new_indexes(count);
    unsigned *sides = HF_NEW_ZEROED(unsigned, count);
    for (int side = 0; side < SIDES; side++)
        for (uint32_t i = 0; i < m->counts[side]; i++)
            sides[m->places[side][i].file] |= 1U << side;
    for (int depth = LONGEST_ENDING; depth > 0; depth--) {
        census endings = {0};
        for (uint32_t file = 0; file < count; file++)
            if (sides[file] == 1U << FROM || sides[file] == 1U << TO)
                count_in(&endings, sides[file] == 1U << TO,
                         ending_key(hf_strings_get(&m->files, file), depth), file);
        for (uint32_t file = 0; file < count; file++) {
            if (sides[file] != 1U << FROM)
                continue;
            renamed[file] =
                only_partner(&endings, ending_key(hf_strings_get(&m->files, file), depth));
            if (renamed[file] != HF_NONE)
                sides[file] = sides[renamed[file]] = 0;
        }
        census_clear(&endings);
    }
    for (place *p = m->places[FROM]; p < m->places[FROM] + m->counts[FROM]; p++)
        p->file = renamed[p->file] == HF_NONE ? p->file : renamed[p->file];
    hf_free(sides);
    hf_free(renamed);
}

static bool join(matcher *m, uint32_t from, uint32_t to)
{
    if (to == HF_NONE || m->places[TO][to].match != HF_NONE)
        return false;
    m->places[FROM][from].match = to;
    m->places[TO][to].match = from;
    return true;
}

static void match_anchors(matcher *m)
{
    uint32_t anonymous = hf_strings_find(&m->names, hf_text_of("(anonymous)"));
    census names = {0};
    for (int side = 0; side < SIDES; side++)
        for (uint32_t i = 0; i < m->counts[side]; i++)
            count_in(&names, side, hf_pair(m->places[side][i].file, m->places[side][i].name), i);
    for (uint32_t i = 0; i < m->counts[FROM]; i++) {
        place p = m->places[FROM][i];
        if (p.name != anonymous)
            join(m, i, only_partner(&names, hf_pair(p.file, p.name)));
    }
    census_clear(&names);
}

static hf_text key_of(const place *p)
{
    return (hf_text){(const char *)p, offsetof(place, match)};
}

static bool join_at(matcher *m, uint32_t frame, place wanted)
{
    uint32_t key = hf_strings_find(&m->keys, key_of(&wanted));
    return key != HF_NONE && join(m, frame, m->key_frames.items[key]);
}

/*
 * Assumes that each function has moved by as many lines as the nearest matched one before it, or
 * after it, and looks for it there.
 */
static void match_by_shift(matcher *m, bool backwards)
{
    const place *anchor = NULL;
    for (uint32_t i = 0; i < m->counts[FROM]; i++) {
        uint32_t frame = m->order[FROM][backwards ? m->counts[FROM] - 1 - i : i];
        const place *p = &m->places[FROM][frame];
        if (p->match != HF_NONE) {
            anchor = p;
        } else if (anchor && anchor->file == p->file) {
            const place *moved = &m->places[TO][anchor->match];
            place wanted = *p;
            wanted.line += moved->line - anchor->line;
            wanted.column += p->line == anchor->line ? moved->column - anchor->column : 0;
            join_at(m, frame, wanted);
        }
    }
}

/* In files where something has moved or nothing has matched, pairs equally many namesakes. */
static void match_in_order(matcher *m)
{
    enum { STAYED = 1, MOVED = 2 };
    unsigned *seen = HF_NEW_ZEROED(unsigned, hf_strings_count(&m->files));
    uint32_t *next = hf_new_indexes(m->counts[TO]);
    hf_map first = {0};
    hf_map left[SIDES] = {0};
    for (int side = 0; side < SIDES; side++) {
        for (uint32_t i = m->counts[side]; i-- > 0;) {
            uint32_t frame = m->order[side][i];
            place p = m->places[side][frame];
            if (p.match != HF_NONE) {
                place other = m->places[!side][p.match];
                seen[p.file] |= other.line == p.line && other.column == p.column ? STAYED : MOVED;
                continue;
            }
            hf_map_add(&left[side], hf_pair(p.file, p.name), 1);
            if (side == TO) {
                next[frame] = hf_map_index(&first, hf_pair(p.file, p.name));
                hf_map_put(&first, hf_pair(p.file, p.name), frame);
            }
        }
    }
    for (uint32_t i = 0; i < m->counts[FROM]; i++) {
        place p = m->places[FROM][m->order[FROM][i]];
        uint64_t key = hf_pair(p.file, p.name);
        if (p.match != HF_NONE || seen[p.file] == STAYED ||
            hf_map_get(&left[FROM], key) != hf_map_get(&left[TO], key))
            continue;
        uint32_t partner = hf_map_index(&first, key);
        join(m, m->order[FROM][i], partner);
        hf_map_put(&first, key, next[partner]);
    }
    hf_map_clear(&left[FROM]);
    hf_map_clear(&left[TO]);
    hf_map_clear(&first);
    hf_free(next);
    hf_free(seen);
}

static int in_source_order(const void *context, uint32_t a, uint32_t b)
{
    const place *p = context;
    int order = HF_ORDER(hf_pair(p[a].file, p[a].line), hf_pair(p[b].file, p[b].line));
    return order ? order : HF_ORDER(p[a].column, p[b].column);
}

static void add_side(matcher *m, int side, const hf_profile *profile)
{
    m->counts[side] = hf_profile_frame_count(profile);
    m->places[side] = HF_NEW(place, m->counts[side]);
    for (uint32_t i = 0; i < m->counts[side]; i++) {
        hf_frame frame = hf_profile_frame(profile, i);
        m->places[side][i] =
            (place){hf_strings_intern(&m->files, frame.file),
                    hf_strings_intern(&m->names, frame.name), frame.line, frame.column, HF_NONE};
    }
}

uint32_t *hf_match_frames(const hf_profile *from, const hf_profile *to)
{
    matcher m = {0};
    add_side(&m, FROM, from);
    add_side(&m, TO, to);
    pair_files(&m);
    for (int side = 0; side < SIDES; side++)
        m.order[side] = hf_sorted_range(m.counts[side], in_source_order, m.places[side]);
    for (uint32_t i = 0; i < m.counts[TO]; i++)
        if (hf_strings_intern(&m.keys, key_of(&m.places[TO][i])) == m.key_frames.count)
            HF_PUSH(&m.key_frames, i);

    match_anchors(&m);
    match_by_shift(&m, false);
    match_by_shift(&m, true);
    for (uint32_t i = 0; i < m.counts[FROM]; i++)
        if (m.places[FROM][i].match == HF_NONE)
            join_at(&m, i, m.places[FROM][i]);
    match_in_order(&m);

    uint32_t *matches = HF_NEW(uint32_t, m.counts[FROM]);
    for (uint32_t i = 0; i < m.counts[FROM]; i++)
        matches[i] = m.places[FROM][i].match;
    for (int side = 0; side < SIDES; side++) {
        hf_free(m.places[side]);
        hf_free(m.order[side]);
    }
    hf_free(m.key_frames.items);
    hf_strings_clear(&m.keys);
    hf_strings_clear(&m.names);
    hf_strings_clear(&m.files);
    return matches;
}
