#include "gate/labels.h"

static bool consume_around(hf_text *text, const char *before, const char *after)
{
    hf_text inside = *text;
    if (!hf_text_consume(&inside, before) || !hf_text_ends(inside, after))
        return false;
    *text = hf_text_take(inside, inside.length - strlen(after));
    return true;
}

static hf_frame read_class(hf_text text)
{
    for (hf_frame_type type = HF_FRAME_REACTION; type < HF_FRAME_TYPE_COUNT; type++)
        if (hf_text_equal(text, hf_fixed_frame(type).name))
            return hf_fixed_frame(type);
    hf_frame frame = {.type = HF_FRAME_INSTANCE, .kind = HF_KIND_OBJECT};
    frame.detached = hf_text_consume(&text, "Detached ");
    if (consume_around(&text, "(scope of ", ")") || consume_around(&text, "(scope", ")"))
        frame = (hf_frame){.type = HF_FRAME_SCOPE, .kind = HF_KIND_SCOPE};
    else if (consume_around(&text, "", "() suspended"))
        frame = (hf_frame){.type = HF_FRAME_SUSPENDED, .kind = HF_KIND_FUNCTION};
    else if (consume_around(&text, "", "()"))
        frame = (hf_frame){.type = HF_FRAME_FUNCTION, .kind = HF_KIND_FUNCTION};
    else if (consume_around(&text, "<", "/>"))
        frame.type = HF_FRAME_COMPONENT;
    else if (hf_text_starts(text, "<"))
        frame.type = HF_FRAME_DOM_NODE;
    frame.class_name = text;
    return frame;
}

static hf_slot_type read_slot(hf_text *text)
{
    hf_sink spelling = {0};
    hf_slot_type type = HF_SLOT_ELEMENT;
    for (; type < HF_SLOT_TYPE_COUNT; type++) {
        hf_frame_write_slot(hf_sink_reset(&spelling), (hf_frame){.slot = type});
        if (hf_text_equal(*text, hf_sink_contents(&spelling)))
            break;
    }
    hf_sink_free(&spelling);
    if (type < HF_SLOT_TYPE_COUNT) {
        text->length = 0;
        return type;
    }
    if (consume_around(text, "[", "]"))
        return HF_SLOT_SYMBOL;
    if (consume_around(text, "module[", "]"))
        return HF_SLOT_MODULE_SYMBOL;
    if (hf_text_consume(text, "module."))
        return HF_SLOT_MODULE_PROPERTY;
    return hf_text_consume(text, ".") ? HF_SLOT_PROPERTY : HF_SLOT_VARIABLE;
}

hf_frame hf_read_label(hf_text label)
{
    size_t colon = hf_text_find(label, hf_text_of(": "));
    hf_frame frame = read_class(colon == HF_NOT_FOUND ? label : hf_text_drop(label, colon + 2));
    if (colon != HF_NOT_FOUND) {
        frame.slot_name = hf_text_take(label, colon);
        frame.slot = read_slot(&frame.slot_name);
    } else if (frame.type == HF_FRAME_FUNCTION) { /* a method, such as ".close()" */
        hf_text name = frame.class_name;
        hf_slot_type slot = read_slot(&name);
        if (slot != HF_SLOT_VARIABLE) {
            frame.slot = slot;
            frame.slot_name = frame.class_name = name;
        }
    }
    frame.name = label;
    return frame;
}
