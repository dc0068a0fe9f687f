/*
 * V8 hangs all that the stack holds on one node. Here each running function has a node of its own
 * in between, which looks like that function, so that a path says whose local variable holds a
 * leak.
 */
#include "direct/graph/root_nodes.h"

#include "direct/graph/functions.h"
#include "direct/graph/labels.h"

enum { ROOT, GC_ROOTS, STACK, FIRST_LISTED, READ_ONLY = FIRST_LISTED + HF_ROOT_KINDS, FIRST_FRAME };

typedef struct {
    hf_edge_list *out;
    hf_builder_thread *thread;
    uint32_t node;     /* whose edges are being listed */
    size_t first_edge; /* of that node */
} lister;

/* Calls of one function that follow each other, as in a recursion, share a node. */
static bool starts_frame(const hf_locals *locals, size_t index)
{
    uint64_t function = locals->items[index].function;
    return function && (!index || locals->items[index - 1].function != function);
}

uint32_t hf_count_root_nodes(const hf_locals *locals)
{
    uint32_t count = FIRST_FRAME;
    for (size_t i = 0; i < locals->count; i++)
        count += starts_frame(locals, i);
    return count;
}

static uint32_t next_index(const lister *l)
{
    return (uint32_t)(l->out->edges.count - l->first_edge + 1);
}

static void hold_node(lister *l, uint32_t node)
{
    hf_add_edge(l->out, HF_EDGE_ELEMENT, next_index(l), node);
}

static uint32_t node_of_root(const lister *l, uint64_t word)
{
    return hf_is_strong(word) ? hf_node_at(&l->thread->objects, word) : HF_NONE;
}

static void close_node(lister *l, hf_node_type type, hf_naming naming)
{
    hf_graph *graph = l->thread->shared->graph;
    graph->type[l->node] = (uint16_t)type;
    graph->name[l->node] = naming.label;
    graph->location[l->node] = naming.location;
    graph->size.narrow[l->node] = 0;
    graph->first_edge[++l->node] = (uint32_t)(l->out->edges.count - l->first_edge);
    l->first_edge = l->out->edges.count;
}

static void close_root(lister *l, const char *name)
{
    hf_label label = hf_text_label(l->thread->shared, hf_text_of(name));
    close_node(l, HF_NODE_SYNTHETIC, (hf_naming){label, HF_NONE});
}

/* Only the realms that C++ holds are starting points. Whatever holds another may be the leak. */
static void list_realms(lister *l, const hf_roots *roots)
{
    const hf_objects *objects = &l->thread->objects;
    const hf_layout *layout = objects->layout;
    hf_map seen = {0};
    const hf_words *handles = &roots->listed[HF_ROOTS_GLOBAL_HANDLES];
    for (size_t i = 0; i < handles->count; i++) {
        hf_object realm = hf_object_at(objects, handles->items[i]);
        if (realm.type != layout->type.native_context ||
            hf_map_add(&seen, hf_address_of(realm), 1) > 1)
            continue;
        hf_object start = layout->habits.user_root_is_context
                              ? realm
                              : hf_member(objects, realm, layout->at.native_context_global);
        hf_add_edge(l->out, HF_EDGE_SHORTCUT, hf_label_of(HF_LABEL_NUMBER, next_index(l)),
                    hf_node_of(start));
    }
    hf_map_clear(&seen);
}

/* A handle to a function's local is only lent to C++ for a call, so the function is its holder. */
static void list_roots(lister *l, const hf_roots *roots, const hf_locals *locals)
{
    static const char *const names[HF_ROOT_KINDS] = {
        [HF_ROOTS_STRONG] = "(Strong roots)",
        [HF_ROOTS_GLOBAL_HANDLES] = "(Global handles)",
        [HF_ROOTS_MICROTASKS] = "(Micro tasks)",
        [HF_ROOTS_LOCAL_HANDLES] = "(Handle scope)",
    };
    hf_map in_frames = {0};
    for (size_t i = 0; i < locals->count; i++)
        hf_map_put(&in_frames, locals->items[i].object, true);
    for (hf_root_kind kind = 0; kind < HF_ROOT_KINDS; kind++) {
        for (size_t i = 0; i < roots->listed[kind].count; i++) {
            uint64_t word = roots->listed[kind].items[i];
            if (kind != HF_ROOTS_LOCAL_HANDLES || !hf_map_has(&in_frames, word))
                hold_node(l, node_of_root(l, word));
        }
        close_root(l, names[kind]);
    }
    hf_map_clear(&in_frames);
}

static void list_read_only(lister *l)
{
    const hf_objects *objects = &l->thread->objects;
    for (const hf_page *page = objects->pages; page < objects->pages + objects->page_count; page++)
        for (uint32_t i = 0; hf_is_read_only(page) && i < page->node_count; i++)
            hold_node(l, page->first_node + i);
    close_root(l, "(Read-only roots)");
}

/* The outermost frame that has an object is its holder. The others were only passed it. */
static void list_frames(lister *l, const hf_locals *locals)
{
    hf_map held = {0};
    for (size_t i = 0; i < locals->count; i++) {
        hf_local local = locals->items[i];
        if (!local.function)
            continue;
        if (hf_map_add(&held, local.object, 1) == 1)
            hf_add_edge(l->out, HF_EDGE_HIDDEN, next_index(l), node_of_root(l, local.object));
        if (i + 1 == locals->count || starts_frame(locals, i + 1)) {
            hf_object function = hf_object_at(&l->thread->objects, local.function);
            close_node(l, HF_NODE_CLOSURE, hf_naming_of_function(l->thread, function));
        }
    }
    hf_map_clear(&held);
}

void hf_make_root_nodes(hf_edge_list *out, hf_builder_thread *thread, const hf_roots *roots,
                        const hf_locals *locals)
{
    lister l = {.out = out, .thread = thread};
    hold_node(&l, GC_ROOTS);
    list_realms(&l, roots);
    close_root(&l, "");

    for (uint32_t node = STACK; node < FIRST_FRAME; node++)
        hold_node(&l, node);
    close_root(&l, "(GC roots)");

    for (uint32_t node = FIRST_FRAME, end = hf_count_root_nodes(locals); node < end; node++)
        hold_node(&l, node);
    for (size_t i = 0; i < locals->count && !locals->items[i].function; i++)
        hold_node(&l, node_of_root(&l, locals->items[i].object));
    close_root(&l, "(Stack roots)");

    list_roots(&l, roots, locals);
    list_read_only(&l);
    list_frames(&l, locals);
}
