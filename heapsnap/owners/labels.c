#include "heapsnap/owners/labels.h"

#include "heapsnap/owners/slots.h"
#include "heapsnap/owners/tree.h"

hf_label_parts hf_parse_label(hf_frame frame)
{
    hf_label_parts parts = {.kind = frame.name};
    if (frame.kind == HF_KIND_GROUP || frame.kind == HF_KIND_SCOPE)
        return parts;
    size_t colon = hf_text_find(frame.name, hf_text_of(": "));
    if (colon != HF_NOT_FOUND) {
        parts.slot = hf_text_take(frame.name, colon);
        parts.kind = hf_text_drop(frame.name, colon + 2);
    } else if (hf_text_starts(frame.name, ".") && hf_text_ends(frame.name, "()")) {
        parts.slot = hf_text_take(frame.name, frame.name.length - 2);
        parts.kind = hf_text_drop(frame.name, 1);
    }
    hf_text name = parts.slot;
    if (!hf_text_starts(name, "[") && !hf_text_starts(name, "("))
        parts.name = hf_text_consume(&name, ".") ? name : parts.slot;
    return parts;
}

bool hf_is_variable(hf_label_parts parts)
{
    return parts.name.length && !hf_text_starts(parts.slot, ".");
}

hf_text hf_bare_kind(hf_frame frame)
{
    hf_text kind = hf_parse_label(frame).kind;
    return hf_text_take(kind, hf_text_find(kind, hf_text_of("()")));
}

void hf_write_holder_path(hf_sink *out, const hf_profile *owners, uint32_t node)
{
    hf_indexes path = {0};
    for (; node != HF_ROOT; node = owners->parent[node])
        HF_PUSH(&path, node);
    if (path.count > 1 &&
        hf_text_is(hf_profile_node_frame(owners, HF_LAST(&path)).name, HF_APP_FRAME))
        path.count--;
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

static void restart(expression *x, hf_text text)
{
    x->out->length = x->start;
    hf_sink_write(x->out, text);
}

static void extend(expression *x, hf_frame frame, hf_frame holder)
{
    hf_label_parts parts = hf_parse_label(frame);
    bool is_empty = x->out->length == x->start;
    if (frame.kind == HF_KIND_GROUP) {
        x->in_app =
            frame.file.length ? !hf_is_in_library(frame) : hf_text_is(frame.name, "(global)");
        restart(x, (hf_text){0});
        x->end = x->start;
        return;
    }
    if (hf_is_variable(parts) && !is_empty && x->in_app && hf_is_in_library(holder)) {
        /* The app's variable stays, since the library's own means nothing without it. */
        x->out->length = x->end;
        hf_sink_puts(x->out, x->end > x->start ? HF_PATH_SEPARATOR : "");
        hf_sink_write(x->out, parts.slot);
    } else if (hf_text_is(parts.slot, HF_LOCAL_SLOT) && x->end > x->start) {
        x->out->length = x->end; /* a local has no name, so its function's is the one to look for */
        hf_sink_puts(x->out, HF_PATH_SEPARATOR);
        hf_sink_write(x->out, hf_bare_kind(holder));
        x->end = x->out->length;
    } else if (!parts.slot.length && frame.kind == HF_KIND_FUNCTION &&
               holder.kind == HF_KIND_GROUP) {
        restart(x, hf_bare_kind(frame));
        x->end = x->out->length;
    } else if (hf_is_variable(parts) || (is_empty && parts.name.length)) {
        restart(x, parts.name);
    } else if (parts.name.length && !hf_parse_label(holder).name.length && is_app_class(holder)) {
        /* "Room.history" says more than "rooms[].history". */
        restart(x, hf_parse_label(holder).kind);
        hf_sink_write(x->out, parts.slot);
    } else if (is_empty && frame.kind != HF_KIND_SCOPE && frame.kind != HF_KIND_ENGINE) {
        restart(x, parts.kind);
        x->end = x->out->length;
    } else {
        hf_text slot = hf_text_starts(parts.slot, "(") ? (hf_text){0} : parts.slot;
        if (hf_text_consume(&slot, ".get ")) /* a getter's closure keeps the value */
            hf_sink_putc(x->out, '.');
        hf_sink_write(x->out, slot);
    }
    if (parts.name.length)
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
    out->length = x.end;
    if (x.end == x.start ||
        hf_text_is(hf_text_drop(hf_sink_contents(out), x.start), "module.exports")) {
        out->length = x.start;
        hf_write_holder_path(out, tree, node);
    }
    hf_free(path.items);
}
