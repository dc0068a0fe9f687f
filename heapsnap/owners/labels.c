#include "heapsnap/owners/labels.h"

hf_indexes hf_holder_path(const hf_profile *tree, uint32_t node)
{
    hf_indexes path = {0};
    for (; node != HF_ROOT; node = tree->parent[node])
        HF_PUSH(&path, node);
    if (path.count > 1 && hf_profile_node_frame(tree, HF_LAST(&path)).type == HF_FRAME_APP)
        path.count--;
    return path;
}

void hf_write_holder_path(hf_sink *out, const hf_profile *owners, uint32_t node)
{
    hf_indexes path = hf_holder_path(owners, node);
    for (size_t i = path.count; i-- > 0;) {
        hf_sink_write(out, hf_profile_node_frame(owners, path.items[i]).name);
        hf_sink_puts(out, i ? HF_PATH_SEPARATOR : "");
    }
    hf_free(path.items);
}

static bool is_app_class(hf_frame frame)
{
    return frame.kind == HF_KIND_OBJECT && frame.file.length && !hf_is_in_library(frame);
}

/* An expression that is being built, from the top down. */
typedef struct {
    hf_sink *out;
    size_t start;
    size_t end; /* after its last name: indexes beyond that say nothing */
    bool in_app;
} expression;

static hf_sink *restart(expression *x)
{
    x->out->length = x->start;
    return x->out;
}

static void write_slot_name(hf_sink *out, hf_frame frame)
{
    if (frame.slot == HF_SLOT_PROPERTY)
        hf_sink_write(out, frame.slot_name);
    else
        hf_frame_write_slot(out, frame);
}

/* Only what the program could write: no "(bound)", and a getter as its property. */
static void write_access(hf_sink *out, hf_frame frame)
{
    if (frame.slot == HF_SLOT_PROPERTY)
        (void)hf_text_consume(&frame.slot_name, "get ");
    if (frame.slot < HF_SLOT_BOUND)
        hf_frame_write_slot(out, frame);
}

static void extend(expression *x, hf_frame frame, hf_frame holder)
{
    bool is_empty = x->out->length == x->start;
    bool is_variable = hf_frame_is_variable(frame);
    bool ends_in_name = hf_frame_is_named(frame);
    if (frame.kind == HF_KIND_GROUP) {
        x->in_app = frame.file.length ? !hf_is_in_library(frame) : frame.type == HF_FRAME_GLOBAL;
        x->end = restart(x)->length;
        return;
    }
    if (is_variable && !is_empty && x->in_app && hf_is_in_library(holder)) {
        /* The app's variable stays, since the library's own means nothing without it. */
        x->out->length = x->end;
        hf_sink_puts(x->out, x->end > x->start ? HF_PATH_SEPARATOR : "");
        hf_frame_write_slot(x->out, frame);
    } else if (frame.slot == HF_SLOT_LOCAL && x->end > x->start) {
        x->out->length = x->end; /* a local has no name, so its function's is the one to look for */
        hf_sink_puts(x->out, HF_PATH_SEPARATOR);
        hf_sink_write(x->out, holder.class_name);
        ends_in_name = true;
    } else if (frame.slot == HF_SLOT_NONE && frame.kind == HF_KIND_FUNCTION &&
               holder.kind == HF_KIND_GROUP) {
        hf_sink_write(restart(x), frame.class_name.length ? frame.class_name : frame.name);
        ends_in_name = true;
    } else if (is_variable || (is_empty && ends_in_name)) {
        write_slot_name(restart(x), frame);
    } else if (ends_in_name && !hf_frame_is_named(holder) && is_app_class(holder)) {
        /* "Room.history" says more than "rooms[].history". */
        hf_frame_write_class(restart(x), holder);
        hf_frame_write_slot(x->out, frame);
    } else if (frame.type == HF_FRAME_DOM_NODE && holder.type == HF_FRAME_DOM_NODE &&
               !frame.detached && hf_text_contains(frame.class_name, "#")) {
        hf_frame_write_class(restart(x), frame); /* an id needs none of the elements around it */
        ends_in_name = true;
    } else if (is_empty && frame.kind != HF_KIND_SCOPE && frame.kind != HF_KIND_ENGINE) {
        hf_frame_write_class(x->out, frame);
        ends_in_name = true;
    } else {
        write_access(x->out, frame);
    }
    if (ends_in_name)
        x->end = x->out->length;
}

void hf_write_holder_name(hf_sink *out, const hf_profile *tree, uint32_t node)
{
    hf_indexes path = {0};
    for (uint32_t at = node; at != HF_ROOT; at = tree->parent[at])
        HF_PUSH(&path, at);
    expression x = {out, out->length, out->length, false};
    for (size_t i = path.count; i-- > 0;)
        extend(&x, hf_profile_node_frame(tree, path.items[i]),
               hf_profile_node_frame(tree, tree->parent[path.items[i]]));
    hf_frame last = hf_profile_node_frame(tree, node);
    if (last.slot != HF_SLOT_SYMBOL || !last.slot_name.length)
        out->length = x.end;
    if (x.end == x.start ||
        hf_text_is(hf_text_drop(hf_sink_contents(out), x.start), "module.exports")) {
        out->length = x.start;
        hf_write_holder_path(out, tree, node);
    }
    hf_free(path.items);
}
