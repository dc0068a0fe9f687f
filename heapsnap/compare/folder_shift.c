#include "heapsnap/compare/folder_shift.h"

#include "base/path.h"

typedef struct {
    hf_strings texts;
    hf_map votes; /* by shift */
    hf_folder_shift best;
    uint64_t best_votes;
} election;

/* By its group's name, which is all that a baseline has. */
bool hf_is_app_file(const hf_profile *tree, uint32_t node)
{
    uint32_t group = tree->parent[node];
    return group != HF_ROOT && tree->parent[group] == HF_ROOT &&
           hf_text_equal(hf_profile_node_frame(tree, group).name,
                         hf_fixed_frame(HF_FRAME_APP).name);
}

/* Removes the folders and the name that both paths end in. */
static hf_folder_shift difference(hf_text from, hf_text into)
{
    hf_folder_shift found = {hf_folder_part(from), hf_folder_part(into)};
    while (found.from.length && found.into.length) {
        hf_text a = hf_text_take(found.from, found.from.length - 1);
        hf_text b = hf_text_take(found.into, found.into.length - 1);
        if (!hf_text_equal(hf_base_name(a), hf_base_name(b)))
            break;
        found = (hf_folder_shift){hf_folder_part(a), hf_folder_part(b)};
    }
    return found;
}

static void vote(election *e, hf_folder_shift choice)
{
    uint32_t from = hf_strings_intern(&e->texts, choice.from);
    uint64_t votes =
        hf_map_add(&e->votes, hf_pair(from, hf_strings_intern(&e->texts, choice.into)), 1);
    bool is_none = !choice.from.length && !choice.into.length;
    if (votes > e->best_votes || (votes == e->best_votes && is_none)) {
        e->best = choice;
        e->best_votes = votes;
    }
}

hf_folder_shift hf_find_folder_shift(const hf_packed_tree *from, const hf_packed_tree *into)
{
    enum { MOST_NAMESAKES = 8 }; /* a name as common as index.js says little */
    election e = {0};
    const hf_profile *paths = from->pool->paths;
    hf_map latest = {0};
    uint32_t *namesake = hf_new_indexes(paths->node_count);
    for (uint32_t node = 0; node < into->node_count; node++) {
        uint32_t file = hf_packed_at(into, node).path;
        if (!hf_is_app_file(paths, file))
            continue;
        uint32_t name =
            hf_strings_intern(&e.texts, hf_base_name(hf_profile_node_frame(paths, file).name));
        namesake[file] = hf_map_index(&latest, name);
        hf_map_put(&latest, name, file);
    }
    for (uint32_t node = 0; node < from->node_count; node++) {
        uint32_t file = hf_packed_at(from, node).path;
        if (!hf_is_app_file(paths, file))
            continue;
        hf_text name = hf_profile_node_frame(paths, file).name;
        uint32_t other = hf_map_index(&latest, hf_strings_intern(&e.texts, hf_base_name(name)));
        for (int i = 0; other != HF_NONE && i < MOST_NAMESAKES; i++, other = namesake[other])
            vote(&e, difference(name, hf_profile_node_frame(paths, other).name));
    }
    hf_free(namesake);
    hf_map_clear(&latest);
    hf_strings_clear(&e.texts);
    hf_map_clear(&e.votes);
    return e.best;
}

hf_text hf_shifted_name(hf_sink *buffer, hf_folder_shift shift, hf_text name)
{
    if (!hf_text_equal(hf_text_take(name, shift.from.length), shift.from))
        return name;
    hf_sink_write(hf_sink_reset(buffer), shift.into);
    hf_sink_write(buffer, hf_text_drop(name, shift.from.length));
    return hf_sink_contents(buffer);
}
