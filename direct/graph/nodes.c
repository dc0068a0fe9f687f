#include "direct/graph/nodes.h"

#include "base/in_order.h"
#include "base/limits.h"
#include "direct/graph/functions.h"
#include "direct/graph/labels.h"
#include "direct/graph/root_nodes.h"
#include "direct/graph/shapes.h"
#include "direct/graph/weak_tables.h"
#include "heapsnap/values.h"

#include <assert.h>

/* The lengths of smaller collections would fill a file, and say nothing of a leak. */
enum { LEAST_KEPT_LENGTH = 256 };

enum { PREFETCH_BYTES = 1024 };

/* What one page adds to the graph, besides the columns of its own nodes. */
typedef struct {
    hf_edge_list list;
    hf_census census;
    HF_ARRAY(hf_map_entry) lengths; /* by node */
} page_part;

typedef struct {
    hf_builder *builder;
    hf_builder_thread threads[HF_ORDERED_THREADS];
    hf_census census;
    size_t edge_capacity;
    uint16_t *tags;      /* of each node: the index of a field's rule, plus one */
    hf_map buffer_nodes; /* by address, since a SharedArrayBuffer's memory can have two owners */
} assembly;

typedef struct {
    hf_node_type type;
    hf_naming naming;
    const hf_shape *shape;
} description;

static description describe_string(hf_builder_thread *thread, hf_object string)
{
    if (hf_is_flat_string(thread->layout, string))
        return (description){
            HF_NODE_STRING, {hf_label_of(HF_LABEL_NODE, hf_node_of(string)), HF_NONE}, NULL};
    if (hf_string_shape(string) == HF_STRING_CONS)
        return (description){HF_NODE_ROPE, {HF_NAME_ROPE, HF_NONE}, NULL};
    if (hf_string_shape(string) == HF_STRING_SLICED)
        return (description){HF_NODE_SLICE, {HF_NAME_SLICE, HF_NONE}, NULL};
    hf_object actual = hf_member(&thread->objects, string, thread->layout->at.string.actual);
    return (description){HF_NODE_STRING, {hf_string_label(thread, actual), HF_NONE}, NULL};
}

static description describe_js_object(hf_builder_thread *thread, hf_object object)
{
    const hf_layout *layout = thread->layout;
    const hf_shape *shape = hf_shape_of(thread, object);
    if (hf_is_function(layout, object))
        return (description){HF_NODE_CLOSURE, hf_naming_of_function(thread, object), shape};
    if (object.type == layout->type.bound_function)
        return (description){HF_NODE_CLOSURE, {HF_NAME_BOUND, HF_NONE}, shape};
    if (object.type != layout->type.regexp)
        return (description){
            HF_NODE_OBJECT,
            shape->may_have_tag ? hf_tagged_class(thread, object, shape) : shape->class, shape};
    hf_object source = hf_member(&thread->objects, object, layout->at.regexp_source);
    return (description){HF_NODE_REGEXP, {hf_string_label(thread, source), HF_NONE}, shape};
}

/* An oddball, such as null, has its value as a number and then its spelling. */
enum { ODDBALL_SPELLING = 2 * HF_WORD_BYTES };

static description describe(hf_builder_thread *thread, hf_object object)
{
    const hf_layout *layout = thread->layout;
    const hf_objects *objects = &thread->objects;
    if (hf_is_string(layout, object))
        return describe_string(thread, object);
    if (hf_is_js_object(layout, object))
        return describe_js_object(thread, object);

    const hf_type_rule *rule = &layout->types[object.type];
    description d = {rule->node_type, {thread->shared->layout_names[rule->name], HF_NONE}, NULL};
    if (object.type == layout->type.proxy) {
        d.naming.label = HF_NAME_PROXY;
    } else if (object.type == layout->type.shared_info) {
        d.naming.label = hf_string_label(thread, hf_declared_name(objects, object));
    } else if (object.type == layout->type.script) {
        d.naming.label =
            hf_string_label(thread, hf_member(objects, object, layout->at.script.name));
    } else if (object.type == layout->type.oddball) {
        d.naming.label = hf_string_label(thread, hf_member(objects, object, ODDBALL_SPELLING));
    } else if (object.type == layout->type.symbol) {
        bool is_private = hf_is_private_symbol(layout, object);
        d.type = is_private ? HF_NODE_HIDDEN : HF_NODE_SYMBOL;
        d.naming.label = is_private ? HF_NAME_PRIVATE_SYMBOL : HF_NAME_SYMBOL;
    }
    return d;
}

/* Returns the size that the table would have without its dead entries. */
static uint64_t add_weak_entries(hf_edge_list *out, const hf_builder *builder, uint32_t table)
{
    const hf_weak_entries *weak = &builder->weak;
    size_t first = hf_first_entry_of_table(weak, table);
    size_t i = first;
    for (; i < weak->entries.count && weak->entries.items[i].table == table; i++) {
        hf_weak_entry entry = weak->entries.items[i];
        hf_add_edge(out, HF_EDGE_WEAK, hf_label_of(HF_LABEL_NUMBER, entry.slot), entry.key);
        hf_add_edge(out, HF_EDGE_WEAK, hf_label_of(HF_LABEL_NUMBER, entry.slot + 1), entry.value);
        hf_add_edge(out, HF_EDGE_INTERNAL, hf_label_of(HF_LABEL_PAIR, i), entry.value);
    }
    return hf_weak_table_bytes(builder->objects.layout, i - first);
}

/* Adds an object's edges, and returns the size that the snapshot gives it. */
static uint64_t add_edges(hf_edge_list *out, hf_builder_thread *thread, hf_object object,
                          uint64_t bytes, const hf_shape *shape)
{
    const hf_layout *layout = thread->layout;
    if (hf_is_read_only(object.page))
        return layout->habits.read_only_is_free ? 0 : bytes;
    if (object.type == layout->type.ephemeron_table) {
        uint64_t needed = add_weak_entries(out, thread->shared, hf_node_of(object));
        return HF_MIN(bytes, needed);
    }
    hf_add_edges_of(out, thread, &object, bytes, shape);
    /* It stays as a link in its registry's list, but its bytes are garbage. */
    if (hf_awaits_finalizer(&thread->objects, object))
        return 0;
    if (layout->habits.counts_external_text && hf_string_shape(object) == HF_STRING_EXTERNAL)
        bytes += (uint64_t)hf_string_length(layout, object) * hf_character_bytes(object);
    return bytes;
}

/* Objects move, so pointers count only by being there. A string's text is hashed later. */
static uint32_t hash_data(const hf_layout *layout, hf_object object, uint64_t bytes)
{
    enum { MOST_WORDS = 32 };
    uint64_t words = hf_is_string(layout, object) ? 0 : HF_MIN(bytes / HF_WORD_BYTES, MOST_WORDS);
    uint64_t tagged_words = hf_body_of(layout, object, bytes).tagged_words;
    uint64_t hash = 0;
    for (uint64_t i = 1; i < words; i++) {
        uint64_t word = hf_load64(object.bytes + i * HF_WORD_BYTES);
        hash = hf_mix(hash + (i < tagged_words && word & 1 ? 1 : word));
    }
    return (uint32_t)(hash >> 32);
}

/*
 * The `length` of an array, or the `size` of a Map or a Set, and 0 for any other object. Either is
 * behind the first word after the elements, and a table starts with its count.
 */
static uint32_t length_of(const hf_builder_thread *thread, hf_object object)
{
    const hf_layout *layout = thread->layout;
    uint64_t offset = layout->at.object.elements + (uint64_t)HF_WORD_BYTES;
    uint64_t word = hf_load64(object.bytes + offset);
    if (object.type == layout->type.array)
        return hf_is_pointer(word) ? 0 : hf_smi(word);
    const hf_field_rule *rule =
        hf_field_rule_of(layout, &layout->types[object.type], offset / HF_WORD_BYTES, HF_NO_TYPE);
    if (!rule || thread->shared->layout_names[rule->name] != HF_NAME_TABLE)
        return 0;
    hf_object table = hf_object_at(&thread->objects, word);
    return table.type == layout->type.ephemeron_table
               ? 0
               : hf_smi(hf_word_of(table, layout->at.array.items));
}

static void count_object(hf_census *census, const hf_layout *layout, hf_object object,
                         uint64_t bytes)
{
    if (hf_is_flat_string(layout, object)) {
        census->text_count++;
        census->text_bytes += (uint64_t)hf_character_bytes(object) *
                              HF_MIN(hf_string_length(layout, object), HF_CUT_STRING_UNITS);
    }
    if (hf_is_read_only(object.page))
        return;
    census->bytes += bytes;
    census->old_bytes += object.page->header.is_young ? 0 : bytes;
    if (!layout->types[object.type].is_known && hf_is_unsized(layout, object))
        census->unknown_bytes += bytes;
}

HF_INLINES_ALL static void make_part(void *context, unsigned thread_index, size_t index, void *slot)
{
    assembly *a = context;
    hf_builder_thread *thread = &a->threads[thread_index];
    const hf_builder *builder = a->builder;
    hf_page *page = &thread->objects.pages[index];
    const hf_weak_entries *weak = &builder->weak;
    hf_graph *graph = builder->graph;
    page_part *part = slot;
    hf_edge_list *list = &part->list;

    uint32_t node = page->first_node;
    size_t keyed = hf_first_entry_of_key(weak, node);
    uint64_t last_end = 0;
    HF_FOR_MARKED(pointer, page)
    {
        __builtin_prefetch(hf_bytes_at(page, pointer) + PREFETCH_BYTES);
        hf_object object = hf_object_on(&thread->objects, &thread->maps, page, pointer);
        assert(object.page); /* tracing takes the mark from anything else */
        uint64_t bytes = hf_object_bytes(&thread->objects, object);
        count_object(&part->census, thread->layout, object, bytes);
        if (pointer < last_end && !hf_is_read_only(page))
            part->census.overlap_bytes += HF_MIN(last_end - pointer, bytes);
        last_end = HF_MAX(last_end, pointer + bytes);

        description d = describe(thread, object);
        size_t first_edge = list->edges.count;
        uint64_t size = add_edges(list, thread, object, bytes, d.shape);
        for (; keyed < weak->by_key.count && weak->by_key.items[keyed] >> 32 == node; keyed++) {
            uint32_t entry = (uint32_t)weak->by_key.items[keyed];
            hf_add_edge(list, HF_EDGE_INTERNAL, hf_label_of(HF_LABEL_PAIR, entry),
                        weak->entries.items[entry].value);
        }
        uint32_t length = d.type == HF_NODE_OBJECT && d.shape ? length_of(thread, object) : 0;
        if (length >= LEAST_KEPT_LENGTH && length <= INT32_MAX)
            HF_PUSH(&part->lengths, (hf_map_entry){node, length});
        graph->type[node] = (uint16_t)d.type;
        graph->name[node] = d.naming.label;
        graph->location[node] = d.naming.location;
        graph->size.narrow[node] = (uint32_t)HF_MIN(size, HF_WIDE_ESCAPE - 1);
        graph->first_edge[node + 1] = (uint32_t)(list->edges.count - first_edge);
        if (builder->addresses)
            builder->addresses[node] = hf_address_of(object);
        if (builder->data_hashes)
            builder->data_hashes[node] = hash_data(thread->layout, object, bytes);
        node++;
    }
}

static uint32_t node_of_buffer(assembly *a, hf_buffer_memory memory)
{
    hf_builder *builder = a->builder;
    hf_graph *graph = builder->graph;
    uint64_t *known = hf_map_slot(&a->buffer_nodes, memory.address);
    if (*known != HF_MAP_ABSENT)
        return (uint32_t)*known;
    uint32_t node = graph->node_count++;
    graph->type[node] = HF_NODE_NATIVE;
    graph->name[node] = HF_NAME_BUFFER_BYTES;
    graph->location[node] = HF_NONE;
    graph->first_edge[node + 1] = 0;
    hf_wide_set(&graph->size, node, memory.bytes);
    if (builder->addresses)
        builder->addresses[node] = memory.address;
    if (builder->data_hashes)
        builder->data_hashes[node] = (uint32_t)hf_mix(memory.address);
    *known = node;
    return node;
}

static void append_edges(assembly *a, const hf_edge_list *list)
{
    hf_graph *graph = a->builder->graph;
    size_t count = graph->edge_count + list->edges.count;
    a->census.has_too_many_edges |= count > HF_MAX_ITEMS;
    if (a->census.has_too_many_edges)
        return;
    if (count > a->edge_capacity) {
        a->edge_capacity = count + count / 2;
        HF_RESIZE(graph->edge, a->edge_capacity);
        HF_RESIZE(graph->edge_name, a->edge_capacity);
    }
    uint32_t *edges = graph->edge + graph->edge_count;
    uint32_t *names = graph->edge_name + graph->edge_count;
    for (size_t i = 0; i < list->edges.count; i++) {
        edges[i] = list->edges.items[i].edge;
        names[i] = list->edges.items[i].name;
    }
    for (size_t i = 0; i < list->buffers.count; i++)
        edges[list->buffers.items[i].edge] |= node_of_buffer(a, list->buffers.items[i]);
    graph->edge_count = (uint32_t)count;
}

static void use_part(void *context, void *slot)
{
    enum { MOST_KEPT_EDGES = 1 << 17 }; /* the list of a large array is not worth keeping */
    assembly *a = context;
    page_part *part = slot;
    hf_edge_list *list = &part->list;
    append_edges(a, list);
    for (size_t i = 0; i < list->taggings.count; i++) {
        hf_tagging tagging = list->taggings.items[i];
        if (!a->tags[tagging.node])
            a->tags[tagging.node] =
                (uint16_t)(tagging.rule - a->builder->objects.layout->fields + 1);
    }
    for (size_t i = 0; i < part->lengths.count; i++)
        hf_map_put(&a->builder->graph->lengths, part->lengths.items[i].key,
                   part->lengths.items[i].value);
    a->census.bytes += part->census.bytes;
    a->census.old_bytes += part->census.old_bytes;
    a->census.unknown_bytes += part->census.unknown_bytes;
    a->census.overlap_bytes += part->census.overlap_bytes;
    a->census.text_bytes += part->census.text_bytes;
    a->census.text_count += part->census.text_count;

    part->census = (hf_census){0};
    if (list->edges.count > MOST_KEPT_EDGES)
        hf_edge_list_clear(list);
    list->edges.count = list->taggings.count = list->buffers.count = part->lengths.count = 0;
}

static void clear_part(void *slot)
{
    page_part *part = slot;
    hf_edge_list_clear(&part->list);
    hf_free(part->lengths.items);
}

/* A tag is for V8's own structures, and never replaces a name that comes from the program. */
static void apply_tags(const assembly *a)
{
    const hf_builder *builder = a->builder;
    hf_graph *graph = builder->graph;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (!a->tags[node] || graph->name[node] > HF_LABEL_MASK || hf_node_is_string(graph, node))
            continue;
        const hf_field_rule *rule = &builder->objects.layout->fields[a->tags[node] - 1];
        graph->type[node] = rule->tag_type;
        graph->name[node] = builder->layout_names[rule->tag];
    }
}

static void clear_thread(hf_builder_thread *thread)
{
    hf_sink_free(&thread->text);
    hf_map_clear(&thread->shape_of_map);
    hf_free(thread->shapes.items);
    hf_free(thread->properties.items);
    hf_map_clear(&thread->class_of_prototype);
    hf_map_clear(&thread->naming_of_shared);
    hf_map_clear(&thread->variables_of_scope);
    hf_free(thread->variables.items);
}

static void make_columns(assembly *a, size_t nodes, size_t edges)
{
    hf_builder *builder = a->builder;
    hf_graph *graph = builder->graph;
    graph->edge = HF_NEW(uint32_t, edges);
    graph->edge_name = HF_NEW(uint32_t, edges);
    graph->type = HF_NEW(uint16_t, nodes);
    graph->name = HF_NEW(uint32_t, nodes);
    graph->size.narrow = HF_NEW(uint32_t, nodes);
    graph->location = HF_NEW(uint32_t, nodes);
    graph->first_edge = HF_NEW(uint32_t, nodes + 1);
    a->edge_capacity = edges;
    a->tags = HF_NEW_ZEROED(uint16_t, nodes);
    if (builder->wants_addresses)
        builder->addresses = HF_NEW_ZEROED(uint64_t, nodes);
    if (builder->wants_hashes)
        builder->data_hashes = HF_NEW_ZEROED(uint32_t, nodes);
}

hf_status hf_make_nodes(hf_census *out, hf_builder *builder, const hf_roots *roots,
                        const hf_locals *locals, hf_traced *traced, hf_error *err)
{
    uint64_t count = hf_number_objects(&builder->objects, hf_count_root_nodes(locals));
    if (count + traced->buffers > HF_MAX_NODES)
        return hf_fail(err, HF_LIMIT, HF_NO_OFFSET,
                       "the heap has more than the limit of %d objects", HF_MAX_NODES);
    hf_graph *graph = builder->graph;
    graph->node_count = (uint32_t)count;
    hf_list_weak_entries(builder, &traced->weak_tables);

    /* An element has an edge from its array and one from the store, and an object two more. */
    assembly a = {.builder = builder};
    make_columns(&a, count + traced->buffers, traced->pointers + 2 * count);
    for (size_t i = 0; i < HF_COUNT(a.threads); i++)
        a.threads[i] = (hf_builder_thread){
            .shared = builder, .objects = builder->objects, .layout = builder->objects.layout};

    hf_edge_list root_edges = {0};
    hf_make_root_nodes(&root_edges, &a.threads[0], roots, locals);
    append_edges(&a, &root_edges);
    hf_edge_list_clear(&root_edges);
    hf_run_in_order(builder->objects.page_count,
                    (hf_ordered_work){make_part, use_part, clear_part, sizeof(page_part), &a});
    apply_tags(&a);
    HF_RESIZE(graph->edge, graph->edge_count);
    HF_RESIZE(graph->edge_name, graph->edge_count);

    for (size_t i = 0; i < HF_COUNT(a.threads); i++)
        clear_thread(&a.threads[i]);
    hf_free(a.tags);
    hf_map_clear(&a.buffer_nodes);
    *out = a.census;
    if (a.census.has_too_many_edges)
        return hf_fail(err, HF_LIMIT, HF_NO_OFFSET,
                       "the heap has more than the limit of %u references", HF_MAX_ITEMS);
    return HF_OK;
}
