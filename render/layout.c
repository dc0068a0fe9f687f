#include "render/layout.h"

typedef struct {
    const hf_profile *profile;
    const int64_t *widths;
} measured;

static int widest_first(const void *context, uint32_t a, uint32_t b)
{
    const measured *tree = context;
    hf_frame first = hf_profile_node_frame(tree->profile, a);
    hf_frame second = hf_profile_node_frame(tree->profile, b);
    int order = (first.kind == HF_KIND_OTHER) - (second.kind == HF_KIND_OTHER);
    order = order ? order : HF_ORDER(tree->widths[b], tree->widths[a]);
    order = order ? order : hf_text_compare(first.name, second.name);
    order = order ? order : hf_text_compare(first.file, second.file);
    return order ? order : HF_ORDER(first.line, second.line);
}

hf_layout hf_lay_out(const hf_profile *profile, hf_measure measure)
{
    int64_t *widths = hf_profile_widths(profile, measure);
    hf_children children = hf_children_sorted(profile, widest_first, &(measured){profile, widths});
    hf_layout layout = {0};
    HF_ARRAY(hf_box) pending = {0};
    HF_PUSH(&pending, (hf_box){.node = HF_ROOT, .width = widths[HF_ROOT]});
    while (pending.count) {
        hf_box box = pending.items[--pending.count];
        HF_PUSH(&layout.boxes, box);
        if (box.width)
            layout.max_depth = HF_MAX(layout.max_depth, box.depth);
        int64_t end = box.start + box.width - hf_own_width(profile, measure, box.node);
        for (uint32_t i = children.first[box.node + 1]; i-- > children.first[box.node];) {
            uint32_t child = children.nodes[i];
            end -= widths[child];
            HF_PUSH(&pending, (hf_box){child, box.depth + 1, end, widths[child]});
        }
    }
    hf_free(pending.items);
    hf_children_clear(&children);
    hf_free(widths);
    return layout;
}
