#include "heapsnap/devtools/classes.h"

#include "base/privacy.h"
#include "heapsnap/devtools/detached.h"
#include "heapsnap/values.h"

/* Where a class's name comes from. With an index, this identifies the name without its text. */
typedef enum { FROM_TYPE, FROM_STRING, FROM_DETACHED_STRING, FROM_LABEL } origin;

typedef struct {
    const hf_graph *graph;
    const hf_shape_labels *labels;
    bool as_devtools;
    hf_classes *out;
    hf_map by_origin, by_name;
    hf_sink text;
} builder;

static void write_class(hf_sink *out, const hf_graph *graph, uint32_t node, bool detached,
                        bool as_devtools)
{
    hf_text name = hf_node_text(graph, node);
    /* Without the column, the name says so already. */
    if ((detached && graph->detachedness) || hf_text_consume(&name, HF_DETACHED_PREFIX))
        hf_sink_puts(out, HF_DETACHED_PREFIX);
    hf_write_public_class(out, graph, name, as_devtools || graph->type[node] != HF_NODE_OBJECT);
}

void hf_write_native_class(hf_sink *out, const hf_graph *graph, uint32_t node, bool detached)
{
    write_class(out, graph, node, detached, false);
}

static void write_type_class(hf_sink *out, const hf_graph *graph, uint32_t type)
{
    static const char *const renamed[HF_NODE_FOREIGN] = {
        [HF_NODE_HIDDEN] = "(system)",
        [HF_NODE_CODE] = "(compiled code)",
        [HF_NODE_CLOSURE] = "Function",
        [HF_NODE_REGEXP] = "RegExp",
    };
    if (type < HF_NODE_FOREIGN && renamed[type]) {
        hf_sink_puts(out, renamed[type]);
        return;
    }
    hf_sink_putc(out, '(');
    hf_sink_write(out, hf_strings_get(&graph->node_type_names, type));
    hf_sink_putc(out, ')');
}

static uint32_t class_named(builder *b, uint32_t node, origin from, uint32_t index,
                            uint32_t location)
{
    hf_sink_reset(&b->text);
    if (from == FROM_TYPE)
        write_type_class(&b->text, b->graph, index);
    else if (from == FROM_LABEL)
        hf_sink_write(&b->text, hf_strings_get(&b->labels->labels, index));
    else
        write_class(&b->text, b->graph, node, from == FROM_DETACHED_STRING, b->as_devtools);
    uint32_t name = hf_strings_intern(&b->out->names, hf_sink_contents(&b->text));
    /* Two classes may read the same once what is data in their names is hidden. */
    hf_text shown = hf_sink_contents(&b->text);
    uint64_t key = hf_pair(name, location);
    if (from == FROM_LABEL)
        key = hf_mix(~hf_pair(index, location)) >> 1;
    else if (from != FROM_TYPE &&
             (hf_text_is(shown, HF_HIDDEN_NAME) || hf_text_contains(shown, "://")))
        key = hf_mix(key ^ hf_text_hash(hf_node_text(b->graph, node))) >> 1;
    uint64_t *found = hf_map_slot(&b->by_name, key);
    if (*found == HF_MAP_ABSENT) {
        *found = b->out->classes.count;
        HF_PUSH(&b->out->classes, (hf_class){name, location});
    }
    return (uint32_t)*found;
}

static uint32_t class_of(builder *b, uint32_t node, const hf_bits *detached)
{
    const hf_graph *graph = b->graph;
    uint32_t type = graph->type[node];
    origin from = FROM_TYPE;
    uint32_t index = type;
    uint32_t location = type == HF_NODE_OBJECT ? graph->location[node] : HF_NONE;
    if (hf_is_plain_object(graph, node) && b->out->class_of[node] != HF_NONE) {
        from = FROM_LABEL;
        index = b->out->class_of[node];
    } else if (type == HF_NODE_OBJECT || type == HF_NODE_NATIVE) {
        from = hf_bits_has(detached, node) ? FROM_DETACHED_STRING : FROM_STRING;
        index = graph->name[node];
    }
    uint64_t key = hf_pair(index, (location + 1) << 2 | from);
    uint32_t found = hf_map_index(&b->by_origin, key);
    if (found == HF_NONE)
        hf_map_put(&b->by_origin, key, found = class_named(b, node, from, index, location));
    return found;
}

hf_classes *hf_classes_new(const hf_graph *graph, const hf_bits *detached, hf_class_options options)
{
    hf_shape_labels *borrowed_labels = options.borrowed_labels;
    hf_classes *classes = HF_NEW_ZEROED(hf_classes, 1);
    hf_shape_labels *labels = borrowed_labels ? borrowed_labels : &classes->labels;
    classes->class_of = HF_NEW(uint32_t, graph->node_count);
    labels->as_devtools = options.as_devtools;
    hf_label_plain_objects(classes->class_of, graph, labels, borrowed_labels != NULL);

    builder b = {
        .graph = graph, .labels = labels, .as_devtools = options.as_devtools, .out = classes};
    for (uint32_t node = 0; node < graph->node_count; node++)
        classes->class_of[node] = class_of(&b, node, detached);
    hf_map_clear(&b.by_origin);
    hf_map_clear(&b.by_name);
    hf_sink_free(&b.text);
    return classes;
}

void hf_classes_free(hf_classes *classes)
{
    if (!classes)
        return;
    hf_free(classes->class_of);
    hf_free(classes->classes.items);
    hf_strings_clear(&classes->names);
    hf_shape_labels_clear(&classes->labels);
    hf_free(classes);
}
