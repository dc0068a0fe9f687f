#include "heapsnap/compare/align.h"

#include "alloc/copy.h"
#include "heapsnap/compare/lineup.h"

void hf_owners_align(hf_profile **trees, size_t count)
{
    hf_lineup lineup = hf_line_up(trees, count, HF_LINE_UP_WHOLE);
    for (size_t i = 0; i < count; i++) {
        const hf_profile *tree = trees[i];
        hf_copy weights = hf_copy_begin(tree);
        hf_copy frames = hf_copy_into(weights.to, lineup.tree);
        uint32_t *copies = HF_NEW_ZEROED(uint32_t, tree->node_count);
        for (uint32_t node = 0; node < tree->node_count; node++) {
            if (node != HF_ROOT)
                copies[node] =
                    hf_copy_child(&frames, copies[tree->parent[node]], lineup.node_of[i][node]);
            hf_copy_weights(&weights, copies[node], node);
            hf_copy_note(&weights, copies[node], node);
        }
        hf_free(copies);
        (void)hf_copy_end(&frames);
        hf_profile_free(trees[i]);
        trees[i] = hf_copy_end(&weights);
    }
    hf_lineup_clear(&lineup, count);
}
