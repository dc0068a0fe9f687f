#include "alloc/v8_tree.h"

#include "alloc/import/names.h"
#include "base/json_sniff.h"

#include <inttypes.h>

#define NO_ID (-1)

hf_v8_tree hf_v8_tree_open(hf_source *in)
{
    hf_v8_tree tree = {.json = hf_json_open(in)};
    hf_strings_intern(&tree.strings, hf_text_of(""));
    tree.depth = hf_json_enter_object(tree.json);
    return tree;
}

void hf_v8_tree_close(hf_v8_tree *tree)
{
    hf_json_close(tree->json);
    hf_strings_clear(&tree->strings);
    hf_free(tree->nodes.items);
    hf_free(tree->links.items);
    hf_map_clear(&tree->indexes);
}

static int64_t read_position(hf_json *json, int first_number)
{
    int64_t number = hf_json_integer(json);
    return number < INT32_MAX ? number + 1 - first_number : 0;
}

/* `first_number` is what the layout calls the first line and column. */
static void read_frame_field(hf_v8_tree *t, hf_v8_node *into, hf_text key, int first_number)
{
    bool is_null = hf_json_peek(t->json) == HF_JSON_NULL;
    if (!is_null && hf_text_is(key, "functionName"))
        into->name = hf_strings_intern(&t->strings, hf_json_string(t->json));
    else if (!is_null && (hf_text_is(key, "url") || hf_text_is(key, "scriptName")))
        into->url = hf_strings_intern(&t->strings, hf_json_string(t->json));
    else if (!is_null && hf_text_is(key, "lineNumber"))
        into->line = read_position(t->json, first_number);
    else if (!is_null && hf_text_is(key, "columnNumber"))
        into->column = read_position(t->json, first_number);
    else
        hf_json_skip(t->json);
}

static void read_node_field(hf_v8_tree *t, uint32_t index, hf_text key)
{
    hf_v8_node *into = &t->nodes.items[index];
    if (hf_text_is(key, "callFrame")) {
        hf_json_enter_object(t->json);
        while (hf_json_key(t->json, &key))
            read_frame_field(t, into, key, 0);
    } else if (hf_text_is(key, "children")) {
        into->in_children = hf_json_enter_array(t->json);
    } else if (hf_text_is(key, "id")) {
        into->id = hf_json_integer(t->json);
    } else if (hf_text_is(key, "parent") && hf_json_peek(t->json) == HF_JSON_NUMBER) {
        HF_PUSH(&t->links, (hf_v8_link){hf_json_integer(t->json), NO_ID, HF_NONE, index});
    } else if (hf_text_is(key, "selfSize") || hf_text_is(key, "hitCount")) {
        into->self = hf_json_integer(t->json);
        if (into->self < 0)
            hf_json_fail(t->json, "a selfSize or hitCount is negative");
    } else {
        read_frame_field(t, into, key, 1);
    }
}

static uint32_t enter_node(hf_v8_tree *t, uint32_t parent)
{
    hf_json_enter_object(t->json);
    HF_PUSH(&t->nodes, (hf_v8_node){.parent = parent, .id = NO_ID});
    return (uint32_t)t->nodes.count - 1;
}

/* Reads a node. Its children are ids, or nodes themselves. */
static void read_node(hf_v8_tree *t)
{
    for (uint32_t current = enter_node(t, HF_NONE); current != HF_NONE && hf_json_ok(t->json);) {
        hf_v8_node *open = &t->nodes.items[current];
        hf_text key;
        if (open->in_children && hf_json_item(t->json)) {
            if (hf_json_peek(t->json) == HF_JSON_NUMBER)
                HF_PUSH(&t->links, (hf_v8_link){NO_ID, hf_json_integer(t->json), current, HF_NONE});
            else
                current = enter_node(t, current);
            continue;
        }
        open->in_children = false;
        if (hf_json_key(t->json, &key))
            read_node_field(t, current, key);
        else
            current = open->parent;
    }
}

static void read_nodes(hf_v8_tree *t, bool is_nested)
{
    if (t->nodes.count)
        hf_json_fail(t->json, "the profile has two trees");
    t->is_nested = is_nested;
    if (is_nested)
        read_node(t);
    else if (hf_json_enter_array(t->json))
        while (hf_json_item(t->json))
            read_node(t);
}

bool hf_v8_tree_next_key(hf_v8_tree *tree, hf_text *key)
{
    while (tree->depth > 0) {
        if (!hf_json_key(tree->json, key))
            tree->depth--;
        else if (hf_text_is(*key, "profile") || hf_text_is(*key, "result"))
            tree->depth += hf_json_enter_object(tree->json); /* the inspector's reply, as it came */
        else if (hf_text_is(*key, "head") || hf_text_is(*key, "nodes"))
            read_nodes(tree, hf_text_is(*key, "head"));
        else
            return true;
    }
    return false;
}

static hf_status follow_links(hf_v8_tree *t, hf_error *err)
{
    for (uint32_t i = 0; i < t->nodes.count; i++)
        if (t->nodes.items[i].id != NO_ID)
            hf_map_put(&t->indexes, (uint64_t)t->nodes.items[i].id, i);
    for (size_t i = 0; i < t->links.count; i++) {
        hf_v8_link link = t->links.items[i];
        int64_t id = link.parent == HF_NONE ? link.parent_id : link.child_id;
        uint32_t found = id == NO_ID ? HF_NONE : hf_map_index(&t->indexes, (uint64_t)id);
        if (found == HF_NONE && link.parent == HF_NONE && id <= 0)
            continue; /* the root's parent */
        if (found == HF_NONE)
            return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                           "the call tree refers to node %" PRId64 ", which it does not have", id);
        if (link.parent == HF_NONE)
            t->nodes.items[link.child].parent = found;
        else
            t->nodes.items[found].parent = link.parent;
    }
    return HF_OK;
}

static uint32_t place_node(const hf_v8_tree *t, hf_profile *profile, const uint32_t *places,
                           hf_v8_node node)
{
    hf_text name = hf_strings_get(&t->strings, node.name);
    if (node.parent == HF_NONE && (!name.length || hf_text_is(name, "(root)")))
        return HF_ROOT;
    uint32_t frame = hf_intern_script_function(profile, name, hf_strings_get(&t->strings, node.url),
                                               node.line, node.column);
    return hf_profile_child(profile, node.parent == HF_NONE ? HF_ROOT : places[node.parent], frame);
}

/* In a flat list, a node may come before its parent. */
static hf_status place_nodes(uint32_t *places, const hf_v8_tree *t, hf_profile *profile,
                             hf_error *err)
{
    const hf_v8_node *nodes = t->nodes.items;
    hf_indexes waiting = {0};
    for (uint32_t i = 0; i < t->nodes.count; i++) {
        for (uint32_t up = i; up != HF_NONE && places[up] == HF_NONE; up = nodes[up].parent) {
            if (waiting.count == t->nodes.count) {
                hf_free(waiting.items);
                return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                               "node %" PRId64 " of the call tree is its own ancestor",
                               nodes[up].id);
            }
            HF_PUSH(&waiting, up);
        }
        for (; waiting.count; waiting.count--)
            places[HF_LAST(&waiting)] = place_node(t, profile, places, nodes[HF_LAST(&waiting)]);
    }
    hf_free(waiting.items);
    return HF_OK;
}

hf_status hf_v8_tree_finish(uint32_t **out, hf_v8_tree *tree, hf_profile *profile, hf_error *err)
{
    if (!tree->nodes.count)
        hf_json_fail(tree->json, "this is no profile: it has neither \"head\" nor \"nodes\"");
    *out = hf_new_indexes(tree->nodes.count);
    hf_status status = hf_json_finish(tree->json, err);
    if (status == HF_OK)
        status = follow_links(tree, err);
    return status == HF_OK ? place_nodes(*out, tree, profile, err) : status;
}

bool hf_v8_is_wrapped(hf_text head)
{
    return hf_json_head_has(head, "profile", "{") ||
           (hf_json_head_has(head, "result", "{") && hf_text_contains(head, "\"profile\""));
}
