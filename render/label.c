#include "render/label.h"

#include "alloc/tree.h"
#include "base/escape.h"

#define SEPARATOR " · "
#define ELLIPSIS "…"

void hf_write_label_detail(hf_sink *sink, const hf_profile *profile, uint32_t node)
{
    hf_frame frame = hf_profile_node_frame(profile, node);
    if (profile->notes) {
        const hf_heap_note *note = &profile->notes[node];
        if (note->object_count > 1)
            hf_sink_printf(sink, " ×%s", hf_count_text(note->object_count).text);
        if (note->recursive)
            hf_sink_puts(sink, " " HF_MARK_RECURSIVE);
        if (note->shared)
            hf_sink_puts(sink, " " HF_MARK_SHARED);
    } else if (frame.file.length && frame.kind != HF_KIND_GROUP) {
        frame.file = hf_short_path(frame.file);
        hf_sink_putc(sink, ' ');
        hf_frame_write_location(sink, frame);
    }
}

static double character_width(uint32_t c)
{
    if (c >= 0x2000)
        return 12;
    if (c == 0xB7 || (c && c < 0x80 && strchr(" .,:;'|!/()[]-fijlrtIJ", (int)c)))
        return 4.3;
    if (c == 'm' || c == 'w' || c == 'M' || c == 'W' || c == '%' || c == '+' || c >= 0x80)
        return 10.6;
    return c >= 'A' && c <= 'Z' ? 8.4 : 7.4;
}

double hf_label_width(hf_text text)
{
    double width = 0;
    while (text.length)
        width += character_width(hf_utf8_next(&text));
    return width;
}

/* The start of a name that is too wide, unless too little of it would be left to mean anything. */
static void write_cut_name(hf_sink *sink, hf_text name, double room)
{
    room -= hf_label_width(hf_text_of(ELLIPSIS));
    size_t length = 0;
    for (hf_text rest = name; rest.length; length = name.length - rest.length) {
        room -= character_width(hf_utf8_next(&rest));
        if (room < 0)
            break;
    }
    if (length < 3)
        return;
    hf_sink_xml(sink, hf_text_take(name, length));
    hf_sink_puts(sink, ELLIPSIS);
}

void hf_write_fitted_label(hf_sink *sink, hf_text name, hf_text detail, hf_text amount, double room)
{
    double spare = room - hf_label_width(name);
    if (spare < 0) {
        write_cut_name(sink, name, room);
        return;
    }
    hf_sink_xml(sink, name);
    spare -= hf_label_width(hf_text_of(SEPARATOR)) + hf_label_width(amount);
    if (spare >= hf_label_width(detail))
        hf_sink_xml(sink, detail);
    if (spare >= 0) {
        hf_sink_puts(sink, SEPARATOR);
        hf_sink_xml(sink, amount);
    }
}
