#include "heapsnap/owners/tree.h"

#include "heapsnap/owners/lists.h"
#include "heapsnap/owners/nouns.h"

enum { DEEPEST = 64, MOST_CHILDREN = 10000 };

/* A slot and a noun together. */
typedef struct {
    uint32_t noun, frame;
    bool has_name;
} label;

/* What the builder knows of a node of the profile. */
typedef struct {
    uint32_t label; /* HF_NONE for a group */
    uint32_t child_count;
    uint32_t object_count, examples[HF_EXAMPLE_COUNT]; /* the nodes that its frame names */
    uint16_t depth;
    bool in_app, is_recursive;
} place;

typedef struct {
    const hf_reach *reach;
    const hf_program *program;
    bool as_dominators;
    hf_owners out;
    HF_ARRAY(place) places;
    HF_ARRAY(label) labels;
    hf_map label_numbers;   /* by slot and noun */
    hf_pair_map placements; /* by holder's place and label */
    hf_map file_places;     /* by file */
    hf_map settled;         /* by node: the place of what is in the page */
    hf_list_walker lists;
    hf_nouns nouns;
    hf_slot_cache slots;
    hf_sink text;
} builder;

static uint32_t add_place(builder *b, uint32_t parent, uint32_t frame, uint32_t label_number)
{
    uint32_t child = hf_profile_child(b->out.profile, parent, frame);
    if (child == b->places.count) {
        place above = b->places.items[parent];
        b->places.items[parent].child_count++;
        HF_PUSH(&b->places, (place){.label = label_number,
                                    .depth = (uint16_t)(above.depth + 1),
                                    .in_app = above.in_app});
    }
    return child;
}

static uint32_t group(builder *b, uint32_t parent, hf_frame frame)
{
    return add_place(b, parent, hf_profile_intern(b->out.profile, frame), HF_NONE);
}

static uint32_t top_group(builder *b, hf_frame_type type)
{
    return group(b, HF_ROOT, hf_fixed_frame(type));
}

static uint32_t add_file(builder *b, uint32_t number)
{
    hf_file file = hf_describe_file(b->program->files, number);
    hf_origin origin = hf_origin_of_path(b->program, file.path);
    uint32_t parent = HF_ROOT;
    if (file.kind == HF_KIND_APP_CODE) {
        parent = top_group(b, HF_FRAME_APP);
        b->places.items[parent].in_app = true;
    } else if (file.kind == HF_KIND_PACKAGE_CODE) {
        parent =
            group(b, top_group(b, HF_FRAME_PACKAGES),
                  (hf_frame){.name = file.package, .type = HF_FRAME_PACKAGE, .origin = origin});
    } else {
        parent = top_group(b, HF_FRAME_RUNTIME);
    }
    return group(
        b, parent,
        (hf_frame){.name = file.name, .file = file.path, .type = HF_FRAME_FILE, .origin = origin});
}

static uint32_t place_of_file(builder *b, uint32_t number)
{
    uint64_t *known = hf_map_slot(&b->file_places, number);
    if (*known == HF_MAP_ABSENT)
        *known = add_file(b, number);
    return (uint32_t)*known;
}

static uint32_t source_text(builder *b, uint32_t holder)
{
    return group(b, holder, hf_fixed_frame(HF_FRAME_SOURCE));
}

static uint64_t label_key(hf_slot slot, uint32_t noun_number)
{
    return hf_pair(slot.name, noun_number << 4 | slot.type);
}

static uint32_t label_for(builder *b, hf_slot slot, uint32_t noun_number)
{
    uint64_t key = label_key(slot, noun_number);
    uint32_t found = hf_map_index(&b->label_numbers, key);
    if (found != HF_NONE)
        return found;
    const hf_graph *graph = b->program->graph;
    hf_frame frame = hf_frame_labelled(
        &b->text, hf_in_slot(hf_noun_frame(&b->nouns, graph, noun_number), graph, slot));
    hf_map_put(&b->label_numbers, key, b->labels.count);
    HF_PUSH(&b->labels,
            (label){noun_number, hf_profile_intern(b->out.profile, frame), slot.name != HF_NONE});
    return (uint32_t)b->labels.count - 1;
}

static uint32_t noun_at(const builder *b, uint32_t at)
{
    uint32_t number = b->places.items[at].label;
    return number == HF_NONE ? HF_NONE : b->labels.items[number].noun;
}

static bool has_colour(const builder *b, uint32_t at, hf_frame_kind colour)
{
    uint32_t noun = noun_at(b, at);
    return noun != HF_NONE && b->nouns.all.items[noun].colour == colour;
}

/*
 * Whether a node repeats the frame `at`, as the next link of a list does. For a class such as
 * Object or Array, the same class is not enough, so the slot and the holder must match too. A named
 * slot compares the holder's noun, and an unnamed one its whole label.
 */
static bool repeats(const builder *b, uint32_t at, uint32_t holder, uint32_t label_number)
{
    label wanted = b->labels.items[label_number];
    uint32_t above = b->out.profile->parent[at];
    if (!b->nouns.all.items[wanted.noun].generic)
        return noun_at(b, at) == wanted.noun;
    if (b->places.items[at].label != label_number)
        return false;
    return wanted.has_name ? noun_at(b, above) == noun_at(b, holder)
                           : b->places.items[above].label == b->places.items[holder].label;
}

/*
 * The frame above that this one would repeat, as the next link of a list does; or HF_NONE. In
 * `task.next.stream.chunks.next`, the class of `stream` tells that these are two lists.
 */
static uint32_t repeated_ancestor(const builder *b, uint32_t holder, uint32_t label_number)
{
    label wanted = b->labels.items[label_number];
    bool is_link = wanted.has_name && noun_at(b, holder) == wanted.noun;
    for (uint32_t at = holder; noun_at(b, at) != HF_NONE; at = b->out.profile->parent[at]) {
        if (repeats(b, at, holder, label_number))
            return at;
        if (is_link && !b->nouns.all.items[noun_at(b, at)].generic)
            break;
    }
    return b->places.items[holder].depth < DEEPEST ? HF_NONE : holder;
}

/* In `rows.push({[id]: row})` no object is a dictionary, but together they have as many names. */
static bool is_one_name_too_many(const builder *b, uint32_t holder, hf_slot slot, uint32_t noun)
{
    if (slot.type != HF_SLOT_PROPERTY || b->places.items[holder].child_count < MOST_CHILDREN)
        return false;
    uint32_t known = hf_map_index(&b->label_numbers, label_key(slot, noun));
    return known == HF_NONE || hf_pair_map_get(&b->placements, holder, known) == HF_NONE;
}

static uint32_t holder_of_links(const builder *b, uint32_t at, uint32_t noun)
{
    while (noun_at(b, at) == noun)
        at = b->out.profile->parent[at];
    return at;
}

/*
 * A list that is reached from both ends would be two halves, whose links change sides as it grows.
 * So a link joins the frame that the list has at its other end. An end with a name of its own, such
 * as `tail`, keeps its one link. Returns that frame, or HF_NONE.
 */
static uint32_t join_other_end(builder *b, uint32_t holder, uint32_t label_number, uint32_t edge)
{
    uint32_t other =
        b->as_dominators || edge == HF_NONE ? HF_NONE : hf_frame_along_list(&b->lists, edge);
    uint32_t noun = b->labels.items[label_number].noun;
    if (other == HF_NONE || other == holder || noun_at(b, other) != noun ||
        holder_of_links(b, other, noun) != holder_of_links(b, holder, noun))
        return HF_NONE;
    /* Until the other end has shown a second link, it may be no link at all: `head` may just be a
     * field of a plain object that holds the list. */
    if (noun_at(b, holder) == noun && !b->places.items[other].is_recursive)
        return HF_NONE;
    hf_pair_map_put(&b->placements, other, label_number, other);
    return other;
}

/* `edge` leads to the node from its holder, or is HF_NONE. */
static uint32_t place_by_edge(builder *b, uint32_t holder, hf_slot slot, uint32_t node,
                              uint32_t edge)
{
    uint32_t noun = hf_noun_of(&b->nouns, b->program, node);
    if (is_one_name_too_many(b, holder, slot, noun))
        slot = (hf_slot){HF_SLOT_KEY, HF_NONE};
    uint32_t number = label_for(b, slot, noun);
    uint32_t found = hf_pair_map_get(&b->placements, holder, number);
    if (found != HF_NONE)
        return found;
    found = join_other_end(b, holder, number, edge);
    if (found == HF_NONE)
        found = repeated_ancestor(b, holder, number);
    if (found == HF_NONE)
        found = add_place(b, holder, b->labels.items[number].frame, number);
    else if (!has_colour(b, found, HF_KIND_ENGINE))
        b->places.items[found].is_recursive = true;
    hf_pair_map_put(&b->placements, holder, number, found);
    return found;
}

static uint32_t place_under(builder *b, uint32_t holder, hf_slot slot, uint32_t node)
{
    return place_by_edge(b, holder, slot, node, HF_NONE);
}

/* Counts the node among those that its frame names. */
static uint32_t name(builder *b, uint32_t at, uint32_t node)
{
    place *own = &b->places.items[at];
    if (own->object_count < HF_EXAMPLE_COUNT)
        own->examples[own->object_count] = node;
    own->object_count++;
    hf_bits_add(b->out.named, node);
    return at;
}

static const hf_slot no_slot = {HF_SLOT_NONE, HF_NONE};

/* Engine memory is one leaf per sort under what holds it, however it nests. */
static uint32_t outside_engine(const builder *b, uint32_t at)
{
    while (has_colour(b, at, HF_KIND_ENGINE))
        at = b->out.profile->parent[at];
    return at;
}

static uint32_t place_anchor(builder *b, hf_anchor anchor)
{
    if (anchor.type == HF_ANCHOR_SOURCE)
        return source_text(b, place_of_file(b, anchor.file));
    if (anchor.file != HF_NONE)
        return place_of_file(b, anchor.file);
    if (anchor.type == HF_ANCHOR_ENGINE && b->as_dominators)
        return HF_ROOT;
    uint32_t top = top_group(b, hf_anchor_group(anchor.type));
    return anchor.type == HF_ANCHOR_PROCESS
               ? name(b, place_under(b, top, no_slot, anchor.node), anchor.node)
               : top;
}

/*
 * A scope is part of the one closure that uses it. A shared one moves up beside its closures, or
 * the first of them would seem to own it all. And one that an app's function made once, as `main`
 * does, holds variables as good as the file's own, so it goes under the file.
 */
static uint32_t place_scope(builder *b, uint32_t holder, uint32_t scope)
{
    const hf_program *program = b->program;
    uint32_t closure = program->scopes.closure[scope];
    bool shared = hf_bits_has(program->scopes.shared, scope);
    if (closure == HF_NONE)
        return holder;
    if (b->as_dominators)
        return has_colour(b, holder, HF_KIND_FUNCTION)
                   ? holder
                   : name(b, place_under(b, holder, no_slot, scope), scope);

    uint32_t file = HF_NONE;
    if ((shared || !b->places.items[holder].in_app) &&
        hf_scope_is_single(&program->scopes, program->graph, scope))
        file = hf_source_file_of_closure(program->files, program->graph, closure);
    if (file != HF_NONE && hf_describe_file(program->files, file).kind == HF_KIND_APP_CODE)
        holder = place_of_file(b, file);
    else if (!shared)
        return holder;
    else if (has_colour(b, holder, HF_KIND_FUNCTION) || has_colour(b, holder, HF_KIND_SCOPE))
        holder = b->out.profile->parent[holder];
    return name(b, place_under(b, holder, no_slot, scope), scope);
}

/* A DOM node's edges to parent, sibling and child look alike, so a tree is shown flat. */
static uint32_t head_of_dom_tree(const builder *b, uint32_t holder)
{
    uint32_t above = b->out.profile->parent[holder];
    hf_frame_type type = hf_profile_node_frame(b->out.profile, above).type;
    return type == HF_FRAME_DOCUMENT || type == HF_FRAME_DOM_NODE ? above : holder;
}

/*
 * What is in the page belongs to the page, whichever path leads to it first: a DOM node to the
 * nearest element with an id, and a mounted component to the document.
 */
static void settle_page(builder *b)
{
    const hf_program *program = b->program;
    uint32_t *containers = HF_NEW(uint32_t, program->dom.count);
    for (size_t i = 0; i < program->dom.count; i++) {
        hf_dom_node at = program->dom.items[i];
        uint32_t holder =
            at.parent == HF_NONE ? top_group(b, HF_FRAME_DOCUMENT) : containers[at.parent];
        uint32_t own = place_under(b, holder, no_slot, at.node);
        hf_map_put(&b->settled, at.node, own);
        containers[i] = hf_element_id(program->graph, at.node).length ? own : holder;
    }
    hf_free(containers);
    for (size_t i = 0; program->dom.count && i < program->components.all.count; i++) {
        hf_component component = program->components.all.items[i];
        if (component.is_mounted)
            hf_map_put(&b->settled, component.node,
                       place_under(b, top_group(b, HF_FRAME_DOCUMENT), no_slot, component.node));
    }
}

/* Fibers point to each other in all directions, so like DOM nodes they are shown flat. */
static uint32_t head_of_fibers(const builder *b, uint32_t holder)
{
    hf_frame frame = hf_profile_node_frame(b->out.profile, holder);
    uint32_t above = b->out.profile->parent[holder];
    return frame.slot == HF_SLOT_NONE &&
                   hf_profile_node_frame(b->out.profile, above).type == HF_FRAME_COMPONENT
               ? above
               : holder;
}

/* The place of a node that is in the page, or of a fiber that another leads to; else HF_NONE. */
static uint32_t place_in_page(builder *b, uint32_t holder, uint32_t parent, uint32_t node)
{
    const hf_components *components = &b->program->components;
    const hf_component *component = hf_component_of(components, node);
    if (b->as_dominators || (!component && b->program->roles[node] != HF_ROLE_DOM))
        return HF_NONE;
    uint32_t own = hf_map_index(&b->settled, node);
    if (own == HF_NONE && component && hf_component_of(components, parent))
        own = place_under(b, head_of_fibers(b, holder), no_slot, node);
    bool is_part = component && component->is_part && component->name != HF_NONE;
    return own == HF_NONE || is_part ? own : name(b, own, node);
}

static uint32_t place_value(builder *b, uint32_t holder, uint32_t index)
{
    const hf_program *program = b->program;
    hf_step step = b->reach->steps[index];
    uint32_t parent =
        step.parent == HF_NONE ? program->graph->root : b->reach->steps[step.parent].node;
    uint32_t in_page = place_in_page(b, holder, parent, step.node);
    if (in_page != HF_NONE)
        return in_page;
    hf_slot slot = hf_slot_of(&b->slots, b->reach, index);
    if (slot.type == HF_SLOT_NONE) {
        if (program->roles[parent] == HF_ROLE_CODE && step.edge != HF_NONE &&
            hf_edge_word(program->graph, step.edge) == HF_WORD_SOURCE)
            return source_text(b, outside_engine(b, holder));
        if (program->roles[parent] == HF_ROLE_BROWSER)
            holder = outside_engine(b, holder);
        else if (program->roles[parent] == HF_ROLE_DOM &&
                 program->roles[step.node] == HF_ROLE_DOM && !b->as_dominators)
            holder = head_of_dom_tree(b, holder);
    }
    bool stands_alone =
        program->roles[parent] == HF_ROLE_ROOT && hf_node_is_string(program->graph, step.node);
    if (!stands_alone && hf_is_part_of_holder(program, step.node, slot))
        return holder;
    return name(
        b, place_by_edge(b, holder, slot, step.node, step.parent == HF_NONE ? HF_NONE : step.edge),
        step.node);
}

/* A bundle's variables share a scope, but each goes under its own file. */
static uint32_t place_of_holder(builder *b, hf_step step)
{
    uint32_t file = b->program->variable_files.count && !b->as_dominators &&
                            b->reach->steps[step.parent].parent == HF_NONE
                        ? hf_map_index(&b->program->variable_files, step.edge)
                        : HF_NONE;
    return file == HF_NONE ? b->out.frame_of[b->reach->steps[step.parent].node]
                           : place_of_file(b, file);
}

static uint32_t place_step(builder *b, uint32_t index)
{
    hf_step step = b->reach->steps[index];
    uint32_t holder = HF_ROOT;
    if (step.parent != HF_NONE) {
        holder = place_of_holder(b, step);
    } else {
        hf_anchor anchor = hf_step_anchor(b->reach, step);
        holder = place_anchor(b, anchor);
        hf_role role = b->program->roles[step.node];
        bool has_frame = anchor.type == HF_ANCHOR_UNREACHABLE
                             ? role != HF_ROLE_ROOT && role != HF_ROLE_SCOPE
                             : role == HF_ROLE_REALM;
        if (!has_frame)
            return holder;
    }
    switch (b->program->roles[step.node]) {
    case HF_ROLE_STORE:
        return holder;
    case HF_ROLE_ROOT:
        return b->as_dominators && b->places.items[holder].depth > 1
                   ? holder
                   : top_group(b, hf_root_group(b->program->graph, step.node));
    case HF_ROLE_SCOPE:
        return place_scope(b, holder, step.node);
    case HF_ROLE_VALUE:
    case HF_ROLE_DOM:
        return place_value(b, holder, index);
    default:
        return place_under(b, outside_engine(b, holder), no_slot, step.node);
    }
}

static void place_all(builder *b)
{
    enum { AHEAD = 16 };
    const hf_graph *graph = b->program->graph;
    const hf_step *steps = b->reach->steps;
    for (uint32_t i = 0; i < b->reach->count; i++) {
        hf_step ahead = steps[HF_MIN(i + AHEAD, b->reach->count - 1)];
        __builtin_prefetch(&b->program->roles[ahead.node]);
        __builtin_prefetch(&b->out.frame_of[ahead.node]);
        __builtin_prefetch(&graph->type[ahead.node]);
        __builtin_prefetch(&graph->name[ahead.node]);
        __builtin_prefetch(&graph->location[ahead.node]);
        if (ahead.parent != HF_NONE && ahead.edge != HF_NONE) {
            __builtin_prefetch(&graph->edge[ahead.edge]);
            __builtin_prefetch(&graph->edge_name[ahead.edge]);
        }
        b->out.frame_of[steps[i].node] = place_step(b, i);
    }
}

/* The notes are the largest column, so they are made once the builder's tables are gone. */
static void add_notes(builder *b)
{
    hf_profile *profile = b->out.profile;
    hf_profile_enable_notes(profile);
    for (uint32_t at = 0; at < b->places.count; at++) {
        const place *from = &b->places.items[at];
        hf_heap_note *note = &profile->notes[at];
        note->recursive = from->is_recursive;
        note->object_count = from->object_count;
        note->example_count = HF_MIN(from->object_count, HF_EXAMPLE_COUNT);
        for (uint32_t i = 0; i < note->example_count; i++)
            note->example_ids[i] = hf_node_id(b->program->graph, from->examples[i]);
    }
}

static void weigh(builder *b)
{
    const hf_graph *graph = b->program->graph;
    uint32_t extra = graph->extra_native_bytes ? top_group(b, HF_FRAME_OTHER_NATIVE) : HF_ROOT;
    uint64_t *bytes = HF_NEW_ZEROED(uint64_t, b->places.count);
    bytes[extra] = graph->extra_native_bytes;
    for (uint32_t node = 0; node < graph->node_count; node++)
        bytes[b->out.frame_of[node]] += hf_wide_get(&graph->size, node);
    uint32_t metric = hf_profile_add_metric(b->out.profile, hf_text_of("bytes"), HF_UNIT_BYTES);
    for (uint32_t at = 0; at < b->places.count; at++)
        hf_profile_add(b->out.profile, metric, at, (int64_t)bytes[at]);
    hf_free(bytes);
}

hf_owners hf_owners_new(const hf_reach *reach, bool as_dominators)
{
    builder b = {.reach = reach,
                 .program = reach->program,
                 .as_dominators = as_dominators,
                 .nouns = {.skips_names = true},
                 .out = {hf_profile_new(), hf_new_indexes(reach->count), hf_bits_new(reach->count),
                         reach->program->graph}};
    b.lists = (hf_list_walker){reach->program->graph, b.out.frame_of, 2 * reach->count};
    b.out.profile->caveat =
        as_dominators
            ? "Width is retained size: what would be freed without these objects."
            : "Each object is counted once, under its nearest holder. Width is not always "
              "what removing it would free.";
    HF_PUSH(&b.places, (place){.label = HF_NONE});
    /* Expect about two nouns and two labels for each place in the source. */
    hf_map_expect(&b.nouns.by_source, 2 * b.program->graph->locations.count);
    hf_map_expect(&b.label_numbers, 2 * b.program->graph->locations.count);
    if (!as_dominators)
        settle_page(&b);
    place_all(&b);
    hf_free(b.labels.items);
    hf_map_clear(&b.label_numbers);
    hf_pair_map_clear(&b.placements);
    hf_map_clear(&b.file_places);
    hf_map_clear(&b.settled);
    hf_nouns_clear(&b.nouns);
    hf_slot_cache_clear(&b.slots);
    hf_sink_free(&b.text);

    weigh(&b);
    add_notes(&b);
    hf_free(b.places.items);
    return b.out;
}

void hf_owners_clear(hf_owners *owners)
{
    hf_profile_free(owners->profile);
    hf_free(owners->frame_of);
    hf_free(owners->named);
    *owners = (hf_owners){0};
}
