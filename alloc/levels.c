#include "alloc/levels.h"

#include "alloc/tree.h"

hf_levels hf_list_levels(const hf_profile *profile, const hf_indexes *tops,
                         hf_level_options options)
{
    const int64_t *widths = options.widths;
    hf_children children = options.levels > 1
                               ? hf_children_sorted(profile, hf_largest_first, widths)
                               : (hf_children){0};
    hf_indexes first = {0};
    for (size_t i = 0; i < tops->count; i++)
        if (widths[tops->items[i]])
            HF_PUSH(&first, tops->items[i]);
    hf_sort(first.items, first.count, hf_largest_first, widths);

    hf_levels out = {0};
    HF_ARRAY(hf_level_row) pending = {0};
    while (first.count)
        HF_PUSH(&pending, (hf_level_row){first.items[--first.count], 1});
    while (pending.count) {
        hf_level_row row = pending.items[--pending.count];
        HF_PUSH(&out.rows, row);
        if (row.level >= options.levels || !children.first)
            continue;
        for (uint32_t i = children.first[row.node + 1]; i-- > children.first[row.node];) {
            uint32_t child = children.nodes[i];
            if (widths[child] >= HF_MAX(options.least_width, 1))
                HF_PUSH(&pending, (hf_level_row){child, row.level + 1});
            else
                out.hides_narrow |= widths[child] > 0;
        }
    }
    hf_free(pending.items);
    hf_free(first.items);
    hf_children_clear(&children);
    return out;
}
